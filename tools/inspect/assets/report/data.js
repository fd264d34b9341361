// The capture's data. The scripts of this folder are joined into one module.

const byId = (id) => document.getElementById(id);
const facts = JSON.parse(byId("facts").dataset.json);

/** Stands in a column for a value that a row lacks. */
const ABSENT = facts.absent;
const MICROSECOND = 1e-6;

function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** A column is the differences between its values, as zigzag varints, deflated. */
async function readColumn(element) {
  const packed = new Blob([fromBase64(element.textContent)]).stream();
  const inflated = new Response(packed.pipeThrough(new DecompressionStream("deflate")));
  const bytes = new Uint8Array(await inflated.arrayBuffer());
  const values = new Float64Array(Number(element.dataset.length));
  for (let row = 0, at = 0, value = 0; row < values.length; row++) {
    let zigzag = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      zigzag += (bytes[at] & 127) * scale;
      more = bytes[at++] > 127;
    }
    value += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
    values[row] = value;
  }
  return values;
}

async function readTable(name) {
  const elements = [...document.querySelectorAll(`script[data-table="${name}"]`)];
  const read = async (element) => [element.dataset.column, await readColumn(element)];
  const table = Object.fromEntries(await Promise.all(elements.map(read)));
  table.time = table.time.map((time) => time * MICROSECOND);
  return table;
}

const [packets, losses, frames] = await Promise.all(["packets", "losses", "frames"].map(readTable));

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The first index below `length` whose value, which rises with it, reaches `target`. */
function firstReaching(length, valueAt, target) {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >> 1;
    if (valueAt(middle) < target) low = middle + 1;
    else high = middle;
  }
  return low;
}
