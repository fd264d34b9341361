// The lanes of the timeline. Each draws itself into a box whose origin is its top left corner.

const BRIDGED_SECONDS = 0.3;
const OUTCOME_COLOURS = ["good", "fair", "bad"];
const HEAT = [[8, 10, 24], [38, 24, 92], [122, 40, 130], [214, 72, 96], [251, 154, 74], [253, 244, 190]];
const PALETTE = Uint32Array.from({ length: 256 }, (_, level) => {
  const place = (level / 256) * (HEAT.length - 1);
  const [low, high] = HEAT.slice(Math.floor(place));
  const parts = low.map((part, i) => part + (high[i] - part) * (place % 1));
  return new Uint32Array(Uint8Array.of(...parts, 255).buffer)[0];
});

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** The nearest edge between two of the screen's pixels, where neighbours meet without a seam. */
const snap = (x) => Math.round(x * devicePixelRatio) / devicePixelRatio;

/** The first of 1, 2, 5, 10, 20... that reaches `value`. */
function roundUp(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * [1, 2, 5, 10].find((factor) => factor * decade >= value);
}

/** Equal stretches of time that cover the view, each at least `pixels` wide and a frame long. */
class Bins {
  constructor(view, pixels) {
    this.seconds = FRAME_SECONDS * Math.ceil((view.span * pixels) / view.width / FRAME_SECONDS);
    this.first = Math.floor(view.start / this.seconds);
    this.length = Math.ceil(view.span / this.seconds) + 1;
    this.width = (this.seconds / view.span) * view.width;
    this.left = view.x(this.first * this.seconds);
  }

  /** Typed arrays ignore writes out of range, so callers need no check. */
  array(value = 0) {
    return new Float32Array(this.length).fill(value);
  }

  at(time) {
    return Math.floor(time / this.seconds) - this.first;
  }

  fill(pen, bin, top, height) {
    const left = snap(this.left + bin * this.width);
    const right = snap(this.left + (bin + 1) * this.width);
    pen.fillRect(left, top, right - left - (this.width > 5), height);
  }
}

const rowsByStream = new Map();

/** The rows of the packets that a stream's receiver got, in the order of time. */
function rowsOf(stream) {
  if (!rowsByStream.has(stream)) {
    const rows = [];
    packets.stream.forEach((number, row) => number === stream && rows.push(row));
    rowsByStream.set(stream, rows.sort((a, b) => packets.time[a] - packets.time[b]));
  }
  return rowsByStream.get(stream);
}

/** Calls `visit` with the index of each of a rising series' times that is in view, or nearly. */
function eachInView(view, length, timeAt, visit) {
  const margin = view.span / 50;
  const end = firstReaching(length, timeAt, view.start + view.span + margin);
  for (let at = firstReaching(length, timeAt, view.start - margin); at < end; at++) visit(at);
}

function eachPacket(view, visit) {
  const rows = rowsOf(view.stream);
  const timeAt = (at) => packets.time[rows[at]];
  eachInView(view, rows.length, timeAt, (at) => visit(rows[at], timeAt(at)));
}

function drawSpectrogram(pen, view, laneHeight) {
  const [width, height] = [view.width, FFT_SIZE / 2];
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let x = 0; x < width; x++) {
    const seconds = soundTimeAt(view.time(x + 0.5));
    const levels = seconds === undefined ? new Float32Array(height) : spectrumAt(seconds);
    for (let bin = 0; bin < height; bin++) {
      pixels[(height - 1 - bin) * width + x] = PALETTE[Math.floor(levels[bin] * 255)];
    }
  }
  const picture = new OffscreenCanvas(width, height);
  picture.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(picture, 0, 0, width, laneHeight);
  return `0 to ${sound.rate_hz / 2000} kHz`;
}

function drawOutcomes(pen, view, height) {
  const bins = new Bins(view, 2);
  const counts = OUTCOME_COLOURS.map(() => bins.array());
  const timeAt = (frame) => frames.time[frame];
  eachInView(view, frames.time.length, timeAt, (frame) => {
    counts[frames.outcome[frame]][bins.at(timeAt(frame))] += 1;
  });
  const colours = OUTCOME_COLOURS.map(colour);
  for (let bin = 0; bin < bins.length; bin++) {
    const total = counts.reduce((sum, count) => sum + count[bin], 0);
    let top = 0;
    for (let outcome = counts.length - 1; outcome >= 0; outcome--) {
      if (!counts[outcome][bin]) continue;
      // One bad frame among thousands must still show.
      const share = outcome ? Math.max(3, (height * counts[outcome][bin]) / total) : height - top;
      pen.fillStyle = colours[outcome];
      bins.fill(pen, bin, top, share);
      top += share;
    }
  }
}

function drawLoss(pen, view, height) {
  const bins = new Bins(view, 12);
  const [arrived, lost] = [bins.array(), bins.array()];
  eachPacket(view, (_, time) => (arrived[bins.at(time)] += 1));
  losses.time.forEach((start, gap) => {
    if (losses.stream[gap] !== view.stream) return;
    const seconds = Math.max(1, losses.duration[gap]) * MICROSECOND;
    const last = Math.min(bins.at(start + seconds), bins.length - 1);
    for (let bin = Math.max(0, bins.at(start)); bin <= last; bin++) {
      const left = (bins.first + bin) * bins.seconds;
      const shared = Math.min(start + seconds, left + bins.seconds) - Math.max(start, left);
      lost[bin] += (losses.count[gap] * shared) / seconds;
    }
  });
  const percents = lost.map((count, bin) => (count > 0 ? (100 * count) / (count + arrived[bin]) : 0));
  const top = Math.min(100, roundUp(Math.max(10, ...percents)));
  pen.fillStyle = colour("violet");
  percents.forEach((percent, bin) => bins.fill(pen, bin, height, (-height * percent) / top));
  return `0 to ${top} %`;
}

/** Draws a column as a line through each bin's range, on the scale that `scaleFor` picks. */
function drawRange(pen, view, height, column, scaleFor) {
  const bins = new Bins(view, 2);
  const [lows, highs] = [bins.array(Infinity), bins.array(-Infinity)];
  eachPacket(view, (row, time) => {
    if (column[row] === ABSENT) return;
    const bin = bins.at(time);
    lows[bin] = Math.min(lows[bin], column[row]);
    highs[bin] = Math.max(highs[bin], column[row]);
  });
  if (!highs.some(Number.isFinite)) return "not known";
  // A few lost packets do not break the line.
  for (let bin = 0, last = -Infinity; bin < bins.length; bin++) {
    if (!Number.isFinite(highs[bin])) continue;
    if ((bin - last) * bins.seconds < BRIDGED_SECONDS) {
      [lows, highs].forEach((values) => values.fill(lows[last], last + 1, bin));
    }
    last = bin;
  }
  const { bottom, top, label } = scaleFor(Math.min(...lows), Math.max(...highs));
  const y = (value) => 3 + ((height - 6) * (top - value)) / (top - bottom);
  pen.fillStyle = colour("accent");
  highs.forEach((high, bin) => {
    if (!Number.isFinite(high)) return;
    pen.globalAlpha = 0.18;
    bins.fill(pen, bin, y(high), height - y(high));
    pen.globalAlpha = 1;
    bins.fill(pen, bin, y(high) - 1, y(lows[bin]) - y(high) + 2);
  });
  return label;
}

function drawDelay(pen, view, height) {
  return drawRange(pen, view, height, packets.delay, (_, highest) => {
    const top = roundUp(Math.max(1000, highest));
    return { bottom: 0, top, label: `0 to ${top / 1000} ms` };
  });
}

function drawSignal(pen, view, height) {
  const scale = drawRange(pen, view, height, packets.rssi, (lowest, highest) => {
    const [bottom, top] = [10 * Math.floor(lowest / 10) - 10, 10 * Math.ceil(highest / 10) + 10];
    return { bottom, top, label: `${bottom} to ${top} dBm` };
  });
  const stays = [];
  eachPacket(view, (row, time) => {
    const channel = packets.channel[row];
    if (channel !== stays.at(-1)?.channel) stays.push({ channel, x: stays.length ? view.x(time) : -2 });
  });
  pen.fillStyle = colour("ink");
  stays.forEach(({ channel, x }, stay) => {
    pen.fillRect(snap(x), 0, 1, height);
    const left = Math.max(x, 0) + 7;
    const room = (stays[stay + 1]?.x ?? view.width) - left;
    const label = [`channel ${channel}`, `${channel}`].find((text) => pen.measureText(text).width < room);
    if (label && channel !== ABSENT) pen.fillText(label, left, height - 7);
  });
  return scale;
}

const hasSound = (view) => sound?.stream === view.stream;

/** A network has no signal strength, and one channel. */
function hasSignal(view) {
  const rows = rowsOf(view.stream);
  const channel = packets.channel[rows[0]];
  return rows.some((row) => packets.rssi[row] !== ABSENT || packets.channel[row] !== channel);
}

/** `draw` returns the lane's scale, in words. */
const LANES = [
  { name: "Spectrogram", height: 150, draw: drawSpectrogram, isShown: hasSound },
  { name: "Frames played", height: 26, draw: drawOutcomes, isShown: hasSound },
  { name: "Packets lost", height: 48, draw: drawLoss },
  { name: "Delay beyond the quickest packet", height: 40, draw: drawDelay },
  { name: "Signal", height: 48, draw: drawSignal, isShown: hasSignal },
];
