"""Gaps in coded speech, as the crate's own codec and plain concealment leave them."""

# mypy: disable-error-code="import-not-found, import-untyped"

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy import signal

Batch = dict[str, Any]

RATE, FRAME, OVERLAP, MARGIN = 16_000, 160, 40, 48
BANDS, GAP_CUES = 16, 25
# What `gap_examples` writes for every third frame.
STRIDE = 3
RECORD = np.dtype(
    [
        ("blocks", "<f4", (STRIDE, FRAME + OVERLAP)),
        ("cues", "<f4", (BANDS, GAP_CUES)),
        ("plain", "<f4", 5 * FRAME + MARGIN),
        ("low", "<f4", (2, FRAME + 2 * MARGIN)),
    ]
)
# Samples on each side of a gap that a batch holds.
BEFORE, AFTER = 512, 768
# Each clip is used as it is, and then lower and higher, by these many twentieths.
STRETCHES = ((20,), (17, 18, 19), (21, 22, 23))
HELD_NOTES = 400


class Gaps:
    """Every gap that could start at every third frame of some recordings."""

    def __init__(self, paths: list[Path], crate: Path, random: Any) -> None:
        sounds = [sound for path in paths for sound in variants(read(path), random)]
        sounds += [held_note(random) for _ in range(HELD_NOTES)]
        clips = [at_some_level(sound, random) for sound in sounds]
        speech = np.concatenate(clips)
        command = ["cargo", "run", "--quiet", "--features", "training", "--example", "gap_examples"]
        done = subprocess.run(
            command, cwd=crate, input=speech.tobytes(), stdout=subprocess.PIPE, check=True
        )
        self.records = np.frombuffer(done.stdout, RECORD)
        self.blocks = self.records["blocks"].reshape(-1, FRAME + OVERLAP)
        heard = self.blocks[:, :FRAME].copy()
        heard[1:, :OVERLAP] += self.blocks[:-1, FRAME:]
        self.heard = heard.ravel()
        self.spoken = np.pad(speech, (OVERLAP, 0)).astype(np.float32)
        gains = [np.full(len(clip) // (STRIDE * FRAME), listening_gain(clip)) for clip in clips]
        self.gains = np.concatenate(gains).astype(np.float32)

    def draw(self, random: Any, count: int, frames: int) -> Batch:
        """`count` gaps of so many `frames`."""
        chosen = random.integers(1, len(self.records) - 4, count)
        first = STRIDE * (chosen + 1)
        around = FRAME * first[:, None] + np.arange(-BEFORE, frames * FRAME + AFTER)
        records = self.records[chosen]
        return {
            **{name: records[name] for name in ("cues", "plain", "low")},
            "spoken": self.spoken[around],
            "heard": self.heard[around],
            "next_block": self.blocks[first + frames],
            "gain": self.gains[chosen, None],
            "phase": random.integers(32, 288),
        }


def read(path: Path) -> Any:
    sound, rate = soundfile.read(path, always_2d=True)
    return signal.resample_poly(sound.mean(axis=1), RATE, rate)


def variants(sound: Any, random: Any) -> Iterator[Any]:
    """The sound, and as other voices would give it through other microphones."""
    for stretches in STRETCHES:
        changed = signal.resample_poly(sound, random.choice(stretches), 20)
        if len(stretches) > 1:
            colour = [1, random.uniform(-0.6, 0.6), random.uniform(-0.3, 0.3)]
            changed = signal.lfilter(colour, 1, changed)
            for kind, edges in (("lowpass", (0.4, 0.8)), ("highpass", (0.01, 0.04))):
                if random.random() < 0.2:
                    design = signal.butter(4, random.uniform(*edges), kind)
                    changed = signal.lfilter(*design, changed)
            if random.random() < 0.25:
                white = random.normal(size=len(changed))
                noise = signal.lfilter([1], [1, -random.uniform(0, 0.95)], white)
                changed += noise * changed.std() / noise.std() / 10 ** random.uniform(1, 2.25)
        yield changed


def held_note(random: Any) -> Any:
    """Half a second of a tone or of some harmonics, which concealment should leave whole."""
    harmonics = random.choice([1, 1, 6, 30])
    hertz = 55 * (100 if harmonics == 1 else 10) ** random.random() * np.arange(1, harmonics + 1)
    hertz = hertz[hertz < 0.45 * RATE, None]
    phases = 2 * np.pi * (hertz * np.arange(RATE // 2) / RATE + random.random(hertz.shape))
    return (np.sin(phases) / hertz ** random.uniform(0.5, 2)).sum(axis=0)


def at_some_level(sound: Any, random: Any) -> Any:
    """16-bit samples that peak between -24 and -1 dBFS, in whole records."""
    padded = np.pad(sound, (0, -len(sound) % (STRIDE * FRAME) + STRIDE * FRAME))
    peak = 2_000 * 14 ** random.random()
    return (padded * peak / (abs(padded).max() + 1e-9)).astype("<i2")


def listening_gain(clip: Any) -> float:
    """Brings the telephone band to a power of 1e7, which `hearing` takes for 79 dB SPL."""
    band = signal.lfilter(*signal.butter(2, (350, 3250), "bandpass", fs=RATE), clip)
    return float(np.sqrt(1e7 / (band.var() + 0.05 * clip.var() + 1)))
