"""How much a concealed gap disturbs a listener.

The main term follows the ideas of PESQ (ITU-T P.862): differences in loudness on a Bark scale,
which count more where sound was added, and most at their worst moment. That alone would reward
turning the gap down, so two more terms hold the waveform and the level to the original.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from gaps import BEFORE, FRAME, RATE, Batch

POINTS, HOP = 512, 256
LEAST_BAND_BARK = 0.36
WAVEFORM_WEIGHT, LEVEL_WEIGHT = 0.1, 1.0
# The mean power of a frame of speech at the listening level.
SPEECH_POWER = 1e7


def bark(hertz: Any) -> Any:
    return 6.7 * np.arcsinh(hertz / 620)


def band_edges() -> Any:
    edges = [2]
    for candidate in range(3, HOP):
        if bark(candidate * RATE / POINTS) - bark(edges[-1] * RATE / POINTS) >= LEAST_BAND_BARK:
            edges.append(candidate)
    return np.array([*edges, HOP])


EDGES = band_edges()
WIDTHS = np.diff(bark(EDGES * RATE / POINTS))
CENTRES_HZ = (EDGES[:-1] + EDGES[1:] - 1) * RATE / POINTS / 2
# From a power spectrum to power per Bark above 100 Hz, in which 1 is 0 dB SPL.
BINS = np.arange(HOP + 1)[:, None]
POOLING = ((EDGES[:-1] <= BINS) & (BINS < EDGES[1:])) * (
    1.75e-3 / WIDTHS / (1 + (100 / CENTRES_HZ) ** 4)
)
THRESHOLDS = np.maximum(0.35, 10 ** (0.8 * (CENTRES_HZ / 1_000) ** -0.8 - 1.4))
EXPONENTS = 0.23 * np.clip(6 / (bark(CENTRES_HZ) + 2), 1, 2) ** 0.15


def harm(batch: Batch, concealed: Any) -> Any:
    """One figure for each gap. `concealed` runs from its start to a frame past its end."""
    end, gain = BEFORE + concealed.shape[1], batch["gain"]
    spoken = gain * batch["spoken"]
    heard = gain * jnp.hstack([batch["heard"][:, :BEFORE], concealed, batch["heard"][:, end:]])
    moments = (end - HOP // 2) // HOP + 1
    spectra = [band_powers(sound, batch["phase"], moments) for sound in (spoken, heard)]

    wanted, got = spoken[:, BEFORE:end], heard[:, BEFORE:end]
    error_share = (((wanted - got) ** 2).sum(1) + 1e5) / ((wanted**2).sum(1) + 1e5)
    level_error = ((frame_levels(wanted) - frame_levels(got)) ** 2).sum(1)
    waveform_error = jnp.log10(error_share + 0.003)
    return disturbance(*spectra) + WAVEFORM_WEIGHT * waveform_error + LEVEL_WEIGHT * level_error


def frame_levels(sound: Any) -> Any:
    powers = (sound.reshape(len(sound), -1, FRAME) ** 2).mean(2)
    return (powers / SPEECH_POWER + 1e-6) ** 0.25


def band_powers(sound: Any, start: Any, moments: int) -> Any:
    hops = jax.lax.dynamic_slice_in_dim(sound, start, HOP * (moments + 1), 1)
    hops = hops.reshape(len(sound), moments + 1, HOP)
    spectra = jnp.fft.rfft(jnp.dstack([hops[:, :-1], hops[:, 1:]]) * np.hanning(POINTS))
    return (spectra.real**2 + spectra.imag**2) @ POOLING


def disturbance(wanted: Any, got: Any) -> Any:
    total = wanted.sum(-1, keepdims=True)
    # A listener forgives most of a change in the level of the whole.
    got = got * jnp.clip((total + 5e3) / (got.sum(-1, keepdims=True) + 5e3), 3e-4, 5) ** 0.8
    first, second = loudness(wanted), loudness(got)
    unmasked = jnp.maximum(0, abs(first - second) - 0.25 * jnp.minimum(first, second)) * WIDTHS
    ratio = power((got + 50) / (wanted + 50), 1.2)
    added = unmasked * jnp.minimum(ratio, 12) * jnp.clip(ratio / 2 - 1, 0, 1)
    quietness = power((total[..., 0] + 1e5) / SPEECH_POWER, -0.04)
    changed = jnp.sqrt((unmasked**2).sum(-1) * WIDTHS.sum() + 1e-3)
    return worst(changed * quietness, 3) / 70 + worst(added.sum(-1) * quietness, 4) / 450


def loudness(powers: Any) -> Any:
    """Zwicker's law, in sone per Bark."""
    above = power(0.5 + 0.5 * jnp.maximum(powers / THRESHOLDS, 1), EXPONENTS) - 1
    return 0.1866 * (2 * THRESHOLDS) ** EXPONENTS * above


def worst(moments: Any, background: float) -> Any:
    """The square of the sixth-power mean over a syllable, whose other moments have `background`."""
    saturated = 56 * jnp.tanh(moments / 56)
    return power((saturated**6).sum(-1) / 20 + background**6, 1 / 3)


def power(base: Any, exponent: Any) -> Any:
    """Several times faster than `**`, which is not vectorised."""
    return jnp.exp(exponent * jnp.log(base))
