// The timeline: its view of the capture, and the ways to move that view.

const CAPTION_HEIGHT = 26;
const AXIS_HEIGHT = 24;
const OUTCOMES = ["received", "recovered", "concealed"];
const SHORTEST_SPAN = 0.2;
const WHOLE_SPAN = Math.max(facts.duration_s, frames.time.at(-1) ?? 0, SHORTEST_SPAN);

const canvas = byId("timeline");
const view = {
  start: 0,
  span: WHOLE_SPAN,
  width: 1,
  stream: Number(byId("stream").value),
  x: (time) => ((time - view.start) / view.span) * view.width,
  time: (x) => view.start + (x / view.width) * view.span,
};

function drawTimeline() {
  const lanes = LANES.filter((lane) => lane.isShown?.(view) ?? true);
  const height = lanes.reduce((sum, lane) => sum + CAPTION_HEIGHT + lane.height, AXIS_HEIGHT);
  view.width = Math.max(1, canvas.clientWidth);
  canvas.width = view.width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  for (const lane of lanes) {
    pen.translate(0, CAPTION_HEIGHT);
    drawLane(pen, lane);
    pen.translate(0, lane.height);
  }
  drawAxis(pen);
  byId("range").textContent = `${view.start.toFixed(2)} to ${(view.start + view.span).toFixed(2)} s`;
  placeCursor();
}

function drawLane(pen, lane) {
  pen.save();
  pen.beginPath();
  pen.roundRect(0, 0, view.width, lane.height, 6);
  pen.fillStyle = colour("well");
  pen.fill();
  pen.clip();
  const scale = lane.draw(pen, view, lane.height) ?? "";
  pen.restore();
  pen.fillStyle = colour("ink");
  pen.fillText(lane.name, 0, -7);
  pen.fillStyle = colour("muted");
  pen.fillText(scale, view.width - pen.measureText(scale).width, -7);
}

function drawAxis(pen) {
  const step = roundUp((view.span * 80) / view.width);
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  pen.fillStyle = colour("muted");
  for (let tick = Math.ceil(view.start / step); view.x(tick * step) < view.width - 36; tick++) {
    const x = Math.round(view.x(tick * step));
    pen.fillRect(x, 4, 1, 14);
    pen.fillText(`${(tick * step).toFixed(digits)} s`, x + 5, 18);
  }
}

let drawingIsDue = false;

function show(start, span) {
  view.span = clamp(span, SHORTEST_SPAN, WHOLE_SPAN);
  view.start = clamp(start, 0, WHOLE_SPAN - view.span);
  if (drawingIsDue) return;
  drawingIsDue = true;
  requestAnimationFrame(() => {
    drawingIsDue = false;
    drawTimeline();
  });
}

const redraw = () => show(view.start, view.span);
const pan = (seconds) => show(view.start + seconds, view.span);

/** Zooms about a point, given as a share of the width. */
function zoom(factor, anchor = 0.5) {
  const span = clamp(view.span * factor, SHORTEST_SPAN, WHOLE_SPAN);
  show(view.start + (view.span - span) * anchor, span);
}

let cursorTime;

function placeCursor() {
  const x = view.x(cursorTime);
  byId("cursor").hidden = !(x >= 0 && x <= view.width);
  byId("cursor").style.left = `${x}px`;
}

/** Moves the cursor, the player and the table to a time. */
function goTo(time) {
  cursorTime = time;
  placeCursor();
  showPacketsFrom(time);
  const seconds = sound ? soundTimeAt(Math.max(time, frames.time[0] + MICROSECOND)) : undefined;
  if (seconds !== undefined) player.currentTime = seconds;
}

function followPlayer() {
  cursorTime = captureTimeAt(player.currentTime);
  if (cursorTime < view.start || cursorTime > view.start + view.span) show(cursorTime, view.span);
  placeCursor();
  if (!player.paused) requestAnimationFrame(followPlayer);
}

/** Says what lies under the pointer: the frame played, and the next packet if it is near. */
function showReadout(x) {
  const [time, rows, readout] = [view.time(x), rowsOf(view.stream), byId("readout")];
  const row = rows[firstReaching(rows.length, (at) => packets.time[rows[at]], time)];
  const parts = [`${time.toFixed(2)} s`];
  if (hasSound(view)) parts.push(OUTCOMES[frames.outcome[frameAt(time)]]);
  if (packets.time[row] - time < BRIDGED_SECONDS) {
    parts.push(
      `packet ${packets.number[row]}`,
      known(packets.channel[row], (channel) => `channel ${channel}`),
      known(packets.rssi[row], (dbm) => `${dbm} dBm`),
      known(packets.delay[row], (delay) => `${(delay / 1000).toFixed(1)} ms late`),
    );
  }
  readout.textContent = parts.filter(Boolean).join(" · ");
  readout.hidden = false;
  readout.style.left = `${clamp(x - readout.offsetWidth / 2, 0, view.width - readout.offsetWidth)}px`;
}

function watchPointer() {
  let grip;
  canvas.onpointerdown = (event) => {
    grip = { x: event.offsetX, start: view.start, moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    showReadout(event.offsetX);
    if (!grip) return;
    grip.moved ||= Math.abs(event.offsetX - grip.x) > 3;
    if (grip.moved) show(grip.start - ((event.offsetX - grip.x) / view.width) * view.span, view.span);
  };
  canvas.onpointerup = (event) => {
    if (grip && !grip.moved) goTo(view.time(event.offsetX));
    grip = undefined;
  };
  canvas.onpointercancel = () => (grip = undefined);
  canvas.onpointerleave = () => (byId("readout").hidden = true);
  canvas.onwheel = (event) => {
    // With all in view there is nothing to zoom out to, so the page scrolls.
    if (event.deltaY > 0 && view.span === WHOLE_SPAN) return;
    event.preventDefault();
    zoom(1.002 ** event.deltaY, event.offsetX / view.width);
    pan((event.deltaX / view.width) * view.span);
  };
}

function showFinding({ time, stream }) {
  if (stream) view.stream = Number((byId("stream").value = stream));
  const span = Math.min(WHOLE_SPAN / 2, 4);
  show(Number(time) - span / 4, span);
  goTo(Number(time));
  canvas.scrollIntoView({ behavior: "smooth", block: "nearest" });
}

function startTimeline() {
  const keys = {
    "+": () => zoom(0.5),
    "-": () => zoom(2),
    0: () => show(0, WHOLE_SPAN),
    ArrowLeft: () => pan(-view.span / 4),
    ArrowRight: () => pan(view.span / 4),
  };
  canvas.onkeydown = (event) => keys[event.key]?.();
  byId("zoom-in").onclick = keys["+"];
  byId("zoom-out").onclick = keys["-"];
  byId("zoom-all").onclick = keys[0];
  byId("stream").onchange = (event) => {
    view.stream = Number(event.target.value);
    redraw();
  };
  for (const button of document.querySelectorAll("button[data-time]")) {
    button.onclick = () => showFinding(button.dataset);
  }
  watchPointer();
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  drawTimeline();
  if (sound) {
    player.onplay = followPlayer;
    loadPlayer();
  }
}
