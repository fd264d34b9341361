"""Measures `gaussip separate` in simulated rooms, and prints the table of docs/array.md.

It needs numpy, scipy, soundfile and pystoi, and a folder with a minute of 16 kHz speech or more.
"""

# The scientific packages are installed only by those who measure.
# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
import itertools
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from pystoi import stoi
from scipy import fft, linalg, signal

Array = Any

RATE_HZ, SOUND_M_S, SECONDS = 16_000, 343.0, 16
MICROPHONES_M = 0.005 * np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
DISTANCE_M, APART_DEG, LEVEL, NOISE = 1.5, 50, 0.03, 0.00003
DECAYS_S = (0.0, 0.2, 0.4)
# In a box, sound that runs along the walls outlasts Eyring's formula by about this factor.
LINGERING = 1.28
FINE_STEPS = 64  # Arrivals are placed this finely within a sample.
TAPS = 512  # Of the filters that BSS-eval allows.


def response(size_m: Array, centre_m: Array, bearing_deg: float, decay_s: float) -> Array:
    """Each microphone's impulse response to a talker, by the method of image sources."""
    turn = np.radians(bearing_deg)
    talker_m = centre_m + DISTANCE_M * np.array([np.cos(turn), np.sin(turn), 0.0])
    samples = int((decay_s + 0.03) * RATE_HZ)
    reach_m = (samples - 2) / RATE_HZ * SOUND_M_S
    free_path_m = 2 / np.sum(1 / size_m)
    wall = 10 ** (-3 * LINGERING * free_path_m / (SOUND_M_S * decay_s)) if decay_s else 0.0

    spans = [np.arange(-int(reach_m / side) - 1, int(reach_m / side) + 2) for side in size_m]
    cells = np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, 3)
    images_m = cells * size_m + np.where(cells % 2, size_m - talker_m, talker_m) - centre_m
    is_heard = np.linalg.norm(images_m, axis=1) < reach_m
    images_m, bounces = images_m[is_heard], np.abs(cells[is_heard]).sum(axis=1)
    channels = []
    for microphone_m in MICROPHONES_M:
        path_m = np.linalg.norm(images_m - microphone_m, axis=1)
        late, step = np.modf(path_m / SOUND_M_S * RATE_HZ * FINE_STEPS)
        gains = np.outer([1, 0], wall**bounces / path_m) + np.outer(
            [-1, 1], late * wall**bounces / path_m
        )
        steps = step.astype(int) + [[0], [1]]
        fine = np.bincount(steps.ravel(), gains.ravel(), samples * FINE_STEPS)
        channels.append(signal.resample_poly(fine, 1, FINE_STEPS))
    # No voice has the offset that all those positive arrivals add up to.
    return signal.lfilter(*signal.butter(2, 60, "high", fs=RATE_HZ), np.array(channels))


def voices(folder: Path, random: np.random.Generator) -> Array:
    """Three talkers, each made of recordings at one level that no other has."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".wav", ".flac"))
    clips = (soundfile.read(paths[index])[0] for index in random.permutation(len(paths)))
    talkers = [np.zeros(0)] * 3
    for clip in clips:
        shortest = int(np.argmin([len(talker) for talker in talkers]))
        if len(talkers[shortest]) >= SECONDS * RATE_HZ:
            return np.array([talker[: SECONDS * RATE_HZ] for talker in talkers])
        # Everyone talks from the first moment, so that settling can be timed.
        start = np.argmax(np.abs(clip) > clip.std())
        talkers[shortest] = np.r_[talkers[shortest], clip[start:] / clip.std()]
    raise SystemExit(f"{folder} has too little speech; give it a minute or more")


def degrees_between(a: Array, b: Array) -> Array:
    return np.abs((a - b + 180) % 360 - 180)


def sirs_db(outputs: Array, talkers: Array) -> Array:
    """BSS-eval's signal-to-interference ratio of each output, for each talker as the wanted one."""
    length = fft.next_fast_len(talkers.shape[1] + 2 * TAPS, real=True)
    spectra = fft.rfft(talkers, length)
    lags = np.arange(TAPS)
    products = fft.irfft(spectra.conj()[:, None] * spectra, length)
    gram = products[:, :, lags[:, None] - lags].swapaxes(1, 2).reshape(len(talkers) * TAPS, -1)
    gram += 1e-9 * gram[0, 0] * np.eye(len(gram))
    seen = fft.irfft(spectra.conj() * fft.rfft(outputs, length)[:, None], length)
    seen = seen[:, :, lags - TAPS // 2].reshape(len(outputs), -1).T

    def explained(part: slice) -> Array:
        filters = linalg.cho_solve(linalg.cho_factor(gram[part, part]), seen[part])
        return (seen[part] * filters).sum(axis=0)

    own = np.array([explained(slice(start, start + TAPS)) for start in range(0, len(gram), TAPS)])
    return 10 * np.log10(own / (explained(slice(None)) - own)).T


@dataclass
class Result:
    """The outputs and bearings, in the order of the talkers."""

    outputs: Array
    talkers: Array
    errors_deg: Array

    def sir_db(self, start_s: int = 8, end_s: int = SECONDS) -> float:
        span = slice(start_s * RATE_HZ, end_s * RATE_HZ)
        return float(np.diag(sirs_db(self.outputs[:, span], self.talkers[:, span])).mean())

    def stoi(self) -> float:
        pairs = zip(self.talkers[:, 8 * RATE_HZ :], self.outputs[:, 8 * RATE_HZ :])
        return float(np.mean([stoi(talker, output, RATE_HZ) for talker, output in pairs]))


@dataclass
class Room:
    gaussip: Path
    scratch: Path
    random: np.random.Generator
    bearings_deg: Array
    responses: list[Array]

    def hear(self, voice: Array, place: int) -> Array:
        heard = signal.oaconvolve(voice[None], self.responses[place], axes=1)[:, : len(voice)]
        return heard * LEVEL / heard.std()

    def separate(self, heard: list[Array], places: list[int], *options: str) -> Result | None:
        """Nothing, if the talkers are miscounted."""
        mix = sum(heard) + NOISE * self.random.standard_normal(heard[0].shape)
        soundfile.write(self.scratch / "mix.wav", mix.T, RATE_HZ, "FLOAT")
        command: list[str | Path] = [
            self.gaussip,
            "separate",
            self.scratch / "mix.wav",
            "-o",
            self.scratch,
        ]
        report = json.loads(subprocess.check_output([*command, "--force", "--json", *options]))
        if len(report["files"]) != len(heard):
            return None
        found = np.array(report["bearings_deg"], float)
        errors = degrees_between(found[:, None], self.bearings_deg[places])
        orders = map(list, itertools.permutations(range(len(heard))))
        order = min(orders, key=lambda order: errors[order].trace())
        outputs = np.array([soundfile.read(report["files"][file])[0] for file in order])
        return Result(outputs, np.mean(heard, axis=1), errors[order].diagonal())

    def measure(self, speech: Array) -> Iterator[tuple[str, float]]:
        a, b, c = (self.hear(voice, place) for place, voice in enumerate(speech))
        corners_hz = self.random.permutation(np.linspace(25, 45, 4))
        gains = 10 ** (self.random.permutation(np.linspace(-1.5, 1.5, 4)) / 20)
        filters = [signal.butter(1, hz, "high", fs=RATE_HZ) for hz in corners_hz]

        def mismatched(heard: Array) -> Array:
            return gains[:, None] * [signal.lfilter(*it, row) for it, row in zip(filters, heard)]

        cases = {
            "Two talkers": [a, b],
            "Three talkers": [a, b, c],
            "One of two 10 dB softer": [a, b * 10**-0.5],
            "Mismatched microphones": [mismatched(a), mismatched(b)],
        }
        for case, heard in cases.items():
            result = self.separate(heard, list(range(len(heard))))
            yield "Counted right, %", 100.0 * (result is not None)
            if result:
                yield f"{case}, SIR in dB", result.sir_db()
                yield "Bearing error in degrees", result.errors_deg.max()
            if result and case == "Two talkers":
                yield f"{case}, STOI", result.stoi()
                warmed = [np.c_[it[:, 8 * RATE_HZ :], it[:, : 4 * RATE_HZ]] for it in heard]
                if warm := self.separate(warmed, [0, 1], "--talkers=2"):
                    yield "From 1 to 3 s, SIR in dB", result.sir_db(1, 3)
                    yield "From 1 to 3 s, dB lost", warm.sir_db(9, 11) - result.sir_db(1, 3)

        there = self.hear(speech[1], 2)[:, : 10 * RATE_HZ]
        moving = np.c_[b[:, : 6 * RATE_HZ], there[:, 6 * RATE_HZ :]]
        moved, stood = (
            self.separate([a[:, : 10 * RATE_HZ], it], [0, 2], "--talkers=2")
            for it in (moving, there)
        )
        if moved and stood:
            yield "2 to 4 s after a jump, dB lost", stood.sir_db(8, 10) - moved.sir_db(8, 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gaussip", type=Path, help="the program")
    parser.add_argument("speech", type=Path, help="a folder of mono WAV or FLAC files")
    parser.add_argument("--rooms", type=int, default=8, help="how many to draw")
    args = parser.parse_args()

    figures: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(args.rooms):
        random = np.random.default_rng(seed)
        speech, size_m = voices(args.speech, random), random.uniform([5, 4.5, 2.5], [9, 7, 3.5])
        centre_m = np.r_[size_m[:2] / 2 + random.uniform(-0.4, 0.4, 2), 1.2]
        gaps_deg = APART_DEG + (360 - 3 * APART_DEG) * random.dirichlet(np.ones(3))
        bearings_deg = random.uniform(0, 360) + np.cumsum(gaps_deg)
        gains = 10 ** (random.permutation(np.linspace(-0.5, 0.5, 4))[:, None] / 20)
        for decay_s in DECAYS_S:
            responses = [gains * response(size_m, centre_m, it, decay_s) for it in bearings_deg]
            with tempfile.TemporaryDirectory() as scratch:
                room = Room(args.gaussip.resolve(), Path(scratch), random, bearings_deg, responses)
                for name, value in room.measure(speech):
                    figures[name][decay_s].append(value)

    print("| | Free field | RT60 0.2 s | RT60 0.4 s |\n|---|---|---|---|")
    for name, rooms in figures.items():
        digits = 2 if "STOI" in name else 0 if "%" in name else 1
        worst = max if "lost" in name or "error" in name else min
        cells = [f"{np.mean(it):.{digits}f} ({worst(it):.{digits}f})" for it in rooms.values()]
        print("|", " | ".join([name, *cells]), "|")


if __name__ == "__main__":
    main()
