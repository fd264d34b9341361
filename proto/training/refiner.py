"""The part of src/conceal/refiner that gradients must pass through, on batches of gaps."""

# mypy: disable-error-code="import-not-found, import-untyped"

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from gaps import BANDS, BEFORE, FRAME, GAP_CUES, MARGIN, OVERLAP, Batch

Layers = dict[str, Any]
Networks = dict[str, Layers]

WIDTH, MIXERS, POINTS = 32, 2, FRAME + 2 * MARGIN
CENTRES = np.array([0, 1, 2, 3, 4, 5, 7, 9, 11, 14, 18, 23, 30, 39, 50, 64])
GAP_KNOTS, REJOIN_KNOTS = (0, 40, 80, 160, 320, 480, 800), (0, 16, 36, 64, 104, 160)
REJOIN_WINDOWS = ((-8, 32, 32), (24, 32, 32), (0, 64, 64), (64, 48, 48))
FIRST_ALONE, SECOND_ALONE = (1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)
# Outputs are trained at this scale, so that they move more slowly than the other weights.
OUTPUT_SCALE = 0.5


def hats(knots: Any, places: Any) -> Any:
    """Each knot's share of a line through all knots, at the `places`."""
    return np.stack([np.interp(places, knots, row) for row in np.eye(len(knots))])


def smooth_step(x: Any) -> Any:
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)


def window(rise: int, fall: int, length: int) -> Any:
    places = np.arange(length) + 0.5
    return smooth_step(places / rise) * smooth_step((length - places) / fall)


def band_shares(points: int) -> Any:
    bins = np.arange(points // 2 + 1)
    return hats(CENTRES * points // 128, bins) * (bins < points // 2)


def known_half() -> Any:
    """Projects the overlap at a block's start onto the half that the block holds."""
    places = (np.arange(OVERLAP) + 0.5) / OVERLAP
    falling = np.exp(-0.5 * (places / 0.8) ** 2) - np.exp(-0.5 / 0.8**2)
    rise = falling[::-1] / np.hypot(falling, falling[::-1])
    return np.outer(rise, rise) * (np.eye(OVERLAP) - np.eye(OVERLAP)[::-1])


def initial_networks(random: Any) -> Networks:
    """Random networks that start near a plain fade, and a plain cross-fade."""

    def layers(cues: int, gains: Sequence[tuple[float, float]]) -> Layers:
        def draw(rows: int, columns: int, size: float) -> Any:
            return random.normal(size=(rows, columns)) * size / np.sqrt(rows)

        biases = np.ravel([(first, 0, second, 0) for first, second in gains]) / OUTPUT_SCALE
        return {
            "input": [draw(cues, WIDTH, 1), draw(BANDS, WIDTH, 1)],
            "mixers": [
                [draw(WIDTH, WIDTH, 0.7), draw(2, WIDTH, 0.7), draw(WIDTH, WIDTH, 0.5)]
                + [np.zeros(WIDTH)]
                for _ in range(MIXERS)
            ],
            "output": [draw(WIDTH, len(biases), 0.02), np.tile(biases, (BANDS, 1))],
        }

    networks = {
        "gap": layers(GAP_CUES, [(1, 0), (0.9, 0), (0.8, 0), (0.6, 0), (0.5, 0), (0.4, 0)]),
        "rejoin": layers(4 * len(REJOIN_WINDOWS) + 2, [(0.7, 0.3), (0.2, 0.8), (0, 1), (0, 1)]),
    }
    return dict(jax.tree.map(jnp.asarray, networks))


def to_bytes(layers: Layers) -> bytes:
    outputs = [OUTPUT_SCALE * matrix for matrix in layers["output"]]
    matrices = jax.tree.leaves([layers["input"], layers["mixers"], outputs])
    return b"".join(np.asarray(matrix, "<f4").tobytes() for matrix in matrices)


def run(layers: Layers, cues: Any) -> Any:
    """Gains by gap, knot, part and band."""
    bands = jax.nn.relu(cues @ layers["input"][0] + layers["input"][1])
    for own, (from_below, from_above), mean, bias in layers["mixers"]:
        mixed = jnp.pad(bands @ own, ((0, 0), (1, 1), (0, 0)))
        neighbours = from_below * mixed[:, :-2] + from_above * mixed[:, 2:]
        bands += jax.nn.relu(mixed[:, 1:-1] + neighbours + (bands.mean(1) @ mean + bias)[:, None])
    outputs = OUTPUT_SCALE * (bands @ layers["output"][0] + layers["output"][1])
    return outputs.transpose(0, 2, 1).reshape(len(cues), -1, 4, BANDS)


def fixed(gains: Sequence[float], count: int) -> Any:
    return jnp.broadcast_to(np.array(gains)[:, None], (count, 1, 4, BANDS))


def blend(segments: Sequence[Any], knots: Sequence[int], gains: Any, time: int) -> Any:
    shares = hats(knots, time + np.arange(FRAME))
    used = np.flatnonzero(shares.any(1))
    taper = window(MARGIN // 2, MARGIN // 2, POINTS)
    spectra = 0
    for index, segment in enumerate(segments):
        real, imaginary = (gains[:, used, 2 * index + k] @ band_shares(POINTS) for k in (0, 1))
        spectra += jnp.fft.rfft(segment * taper)[:, None] * jax.lax.complex(real, imaginary)
    return (jnp.fft.irfft(spectra)[..., MARGIN:-MARGIN] * shares[used]).sum(1)


def rejoin_cues(real: Any, made_up: Any, frames: int) -> Any:
    def spectra(segment: Any) -> Any:
        cuts = [
            segment[:, MARGIN + start :][:, : rise + fall] * window(rise, fall, rise + fall)
            for start, rise, fall in REJOIN_WINDOWS
        ]
        padded = [jnp.pad(cut, ((0, 0), (0, 128 - cut.shape[1]))) for cut in cuts]
        return jnp.fft.rfft(jnp.stack(padded, 1))

    first, second = spectra(real), spectra(made_up)
    cross = first * second.conj()
    terms = ((first * first.conj()).real, (second * second.conj()).real, cross.real, cross.imag)
    own, other, re, im = (term @ band_shares(128).T for term in terms)
    scale = 1 / ((own + other).mean((1, 2), keepdims=True) + 1)
    own, other = own * scale + 1e-7, other * scale + 1e-7
    norm, level = 2 * scale / jnp.sqrt(own * other), jnp.log(own).mean(1, keepdims=True)
    compared = [(jnp.log(own) - level) / 1.5, jnp.log(other / own) / 1.5, re * norm - 1, im * norm]
    by_comparison = jnp.stack(compared, 2).reshape(len(real), -1, BANDS)
    length = jnp.full_like(level, np.log2(frames) - 1)
    return jnp.hstack([level / 4 + 1, by_comparison, length]).transpose(0, 2, 1)


def conceal(networks: Networks, batch: Batch, frames: int) -> Any:
    """Gaps of so many `frames`, each with the frame that ends it."""
    count, length = len(batch["cues"]), frames * FRAME
    gains = jnp.hstack([fixed(FIRST_ALONE, count), run(networks["gap"], batch["cues"])])
    plain = jnp.hstack([batch["heard"][:, BEFORE - MARGIN : BEFORE], batch["plain"]])
    made = []
    for frame in range(frames + 1):
        low = [batch["low"][:, frame]] if frame < batch["low"].shape[1] else []
        segment = plain[:, frame * FRAME :][:, :POINTS]
        made.append(blend([segment, *low], GAP_KNOTS, gains, frame * FRAME))
    forwards = jnp.hstack(made)

    guess, block = forwards[:, length:][:, :OVERLAP], batch["next_block"]
    head = block[:, :OVERLAP] + guess - guess @ known_half()
    played = forwards[:, length - MARGIN : length]
    real = jnp.hstack([played, head, block[:, OVERLAP:], jnp.zeros((count, MARGIN - OVERLAP))])
    made_up = jnp.pad(forwards[:, length - MARGIN :], ((0, 0), (0, MARGIN)))
    learned = run(networks["rejoin"], jax.lax.stop_gradient(rejoin_cues(real, made_up, frames)))
    gains = jnp.hstack([fixed(FIRST_ALONE, count), learned, fixed(SECOND_ALONE, count)])
    return jnp.hstack([forwards[:, :length], blend([made_up, real], REJOIN_KNOTS, gains, 0)])
