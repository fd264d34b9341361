// The packet table. It shows one page of rows, so its cost does not grow with the capture.

const PAGE_ROWS = 25;

/** The rows that pass the filters, and the first of them on the page. */
let listed = [];
let firstListed = 0;

const word = (column, row) => facts.words[packets[column][row]];
const known = (value, format = String) => (value === ABSENT ? "" : format(value));

/** The text of each cell, in the order of the table's headings. */
const cellsOf = (row) => [
  packets.number[row],
  packets.time[row].toFixed(4),
  word("route", row),
  word("kind", row),
  known(packets.epoch[row]),
  known(packets.counter[row]),
  packets.bytes[row],
  known(packets.channel[row]),
  known(packets.rssi[row]),
  known(packets.delay[row], (delay) => (delay / 1000).toFixed(1)),
  word("control", row),
  word("status", row) + (packets.lost[row] ? `, after ${packets.lost[row]} lost` : ""),
];

function showPage(first) {
  firstListed = clamp(first, 0, Math.max(0, listed.length - 1));
  const rows = listed.slice(firstListed, firstListed + PAGE_ROWS);
  const headings = byId("packets").tHead.rows[0].cells;
  const body = byId("packets").tBodies[0];
  body.replaceChildren();
  for (const row of rows) {
    const line = body.insertRow();
    line.classList.toggle("problem", packets.problem[row] === 1);
    cellsOf(row).forEach((text, column) => {
      Object.assign(line.insertCell(), { textContent: text, className: headings[column].className });
    });
  }
  const last = firstListed + rows.length;
  byId("page").textContent = last ? `${firstListed + 1} to ${last} of ${listed.length}` : "None";
  byId("earlier").disabled = firstListed === 0;
  byId("later").disabled = last === listed.length;
}

function showPacketsFrom(time) {
  showPage(firstReaching(listed.length, (i) => packets.time[listed[i]], time));
}

function applyFilters() {
  const choice = (id) => (byId(id).value === "" ? undefined : Number(byId(id).value));
  const [route, kind, problemsOnly] = [choice("route"), choice("kind"), byId("problems").checked];
  listed = [];
  for (let row = 0; row < packets.time.length; row++) {
    if (route !== undefined && packets.route[row] !== route) continue;
    if (kind !== undefined && packets.kind[row] !== kind) continue;
    if (!problemsOnly || packets.problem[row]) listed.push(row);
  }
  showPage(0);
}

function startTable() {
  for (const column of ["route", "kind"]) {
    for (const index of new Set(packets[column])) {
      byId(column).add(new Option(facts.words[index], index));
    }
  }
  for (const id of ["route", "kind", "problems"]) byId(id).onchange = applyFilters;
  byId("earlier").onclick = () => showPage(firstListed - PAGE_ROWS);
  byId("later").onclick = () => showPage(firstListed + PAGE_ROWS);
  applyFilters();
}
