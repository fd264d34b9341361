// What the listener heard: its samples, its spectrum and its player.

const FRAME_SECONDS = 0.01;
const FFT_SIZE = 512;
const FLOOR_DB = -100;
const CEILING_DB = -25;

// The step sizes of IMA ADPCM, and how each code moves among them.
const STEPS = [
  7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73,
  80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494,
  544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499,
  2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487,
  12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
const STEP_MOVES = [-1, -1, -1, -1, 2, 4, 6, 8];

const sound = facts.sound;
const soundText = sound && byId("samples").textContent;
const player = byId("player");

/** A block starts with its predictor and step index; the low half of a byte comes first. */
function decodeAdpcm(bytes) {
  const samples = new Int16Array(sound.block_samples);
  let value = new DataView(bytes.buffer).getInt16(0, true);
  let index = bytes[2];
  for (let i = 0; i < samples.length; i++) {
    const code = (bytes[3 + (i >> 1)] >> (4 * (i & 1))) & 15;
    const step = STEPS[index];
    const size = (step >> 3) + (code & 4 && step) + (code & 2 && step >> 1) + (code & 1 && step >> 2);
    samples[i] = value = clamp(value + (code & 8 ? -size : size), -32768, 32767);
    index = clamp(index + STEP_MOVES[code & 7], 0, STEPS.length - 1);
  }
  return samples;
}

/** Blocks have one length in base64 too, so any can be decoded without the others. */
function readBlock(index) {
  const text = soundText.substring(index * sound.block_chars, (index + 1) * sound.block_chars);
  if (!text) return new Int16Array(sound.block_samples);
  return sound.exact ? new Int16Array(fromBase64(text).buffer) : decodeAdpcm(fromBase64(text));
}

function readSamples(first, count) {
  const samples = new Int16Array(count);
  for (let done = 0; done < count; ) {
    const skip = (first + done) % sound.block_samples;
    const block = readBlock(Math.floor((first + done) / sound.block_samples));
    const part = block.subarray(skip, skip + count - done);
    samples.set(part, done);
    done += part.length;
  }
  return samples;
}

/** The frame that was played at a time of the capture, if any was. */
function frameAt(time) {
  const frame = firstReaching(frames.time.length, (i) => frames.time[i], time) - 1;
  return time - frames.time[frame] < 2 * FRAME_SECONDS ? frame : undefined;
}

/** The same as a place in the sound, in seconds. */
function soundTimeAt(time) {
  const frame = frameAt(time);
  return frame === undefined ? frame : frame * FRAME_SECONDS + time - frames.time[frame];
}

function captureTimeAt(seconds) {
  const frame = Math.min(Math.floor(seconds / FRAME_SECONDS), frames.time.length - 1);
  return frames.time[frame] + seconds - frame * FRAME_SECONDS;
}

const turn = (i) => (2 * Math.PI * i) / FFT_SIZE;
const COSINES = Float32Array.from({ length: FFT_SIZE }, (_, i) => Math.cos(turn(i)));
const SINES = Float32Array.from({ length: FFT_SIZE }, (_, i) => Math.sin(turn(i)));
const REVERSED = new Uint16Array(FFT_SIZE);
for (let i = 1; i < FFT_SIZE; i++) REVERSED[i] = (REVERSED[i >> 1] >> 1) | (i & 1 && FFT_SIZE / 2);

/** The level in each frequency bin around a place in the sound, from 0 to 1. */
function spectrumAt(seconds) {
  const first = Math.max(0, Math.round(seconds * sound.rate_hz) - FFT_SIZE / 2);
  const samples = readSamples(first, FFT_SIZE);
  const re = new Float32Array(FFT_SIZE);
  const im = new Float32Array(FFT_SIZE);
  // A Hann window, scaled so that a full-scale tone gives 0 dB.
  const scale = 2 / FFT_SIZE / 32768;
  for (let i = 0; i < FFT_SIZE; i++) re[REVERSED[i]] = samples[i] * (1 - COSINES[i]) * scale;
  for (let half = 1; half < FFT_SIZE; half *= 2) {
    const stride = (FFT_SIZE / 2 / half) | 0;
    for (let a = 0; a < FFT_SIZE; a = (a + half + 1) & ~half) {
      const b = a + half;
      const twiddle = (a & (half - 1)) * stride;
      const x = re[b] * COSINES[twiddle] + im[b] * SINES[twiddle];
      const y = im[b] * COSINES[twiddle] - re[b] * SINES[twiddle];
      re[b] = re[a] - x;
      im[b] = im[a] - y;
      re[a] += x;
      im[a] += y;
    }
  }
  for (let bin = 0; bin < FFT_SIZE / 2; bin++) {
    const db = 10 * Math.log10(re[bin] ** 2 + im[bin] ** 2);
    re[bin] = clamp((db - FLOOR_DB) / (CEILING_DB - FLOOR_DB), 0, 1);
  }
  return re.subarray(0, FFT_SIZE / 2);
}

/** Builds a WAV file a slice at a time, so that the page answers meanwhile. */
async function loadPlayer() {
  const SLICE_SAMPLES = 1 << 20;
  const bytes = 2 * sound.samples;
  const parts = [
    "RIFF", Uint32Array.of(36 + bytes), "WAVEfmt ", Uint32Array.of(16), Uint16Array.of(1, 1),
    Uint32Array.of(sound.rate_hz, 2 * sound.rate_hz), Uint16Array.of(2, 16),
    "data", Uint32Array.of(bytes),
  ];
  for (let first = 0; first < sound.samples; first += SLICE_SAMPLES) {
    if (first > 0) await new Promise((resume) => setTimeout(resume));
    parts.push(new Blob([readSamples(first, Math.min(SLICE_SAMPLES, sound.samples - first))]));
  }
  player.src = URL.createObjectURL(new Blob(parts, { type: "audio/wav" }));
}
