"""Scores pairs of clips for gaussip-bench, with measures that exist only for Python.

A request is a line with the sample rate and the number of samples, then the original and the
decoded clip as little-endian 16-bit samples. The answer is one line: the score. Speech at 16 kHz
gets wideband PESQ, and sound at 48 kHz gets ViSQOL in its audio mode.
"""

# The measures are installed only for `cargo xtask bench`, and have no type information.
# mypy: disable-error-code="import-not-found, import-untyped"

import sys
from functools import cache
from typing import Any

import numpy as np

SPEECH_HZ = 16_000


@cache
def visqol() -> Any:
    from visqol import VisqolApi  # Takes seconds to import.

    judge = VisqolApi()
    judge.create(mode="audio")
    return judge


def score(rate_hz: int, original: Any, decoded: Any) -> float:
    if rate_hz == SPEECH_HZ:
        from pesq import pesq

        return float(pesq(rate_hz, original, decoded, "wb"))
    return float(visqol().measure_from_arrays(original, decoded, rate_hz).moslqo)


def main() -> None:
    while request := sys.stdin.buffer.readline():
        rate_hz, samples = map(int, request.split())
        pair = np.frombuffer(sys.stdin.buffer.read(4 * samples), "<i2").reshape(2, -1) / 32_768
        print(score(rate_hz, pair[0], pair[1]), flush=True)


if __name__ == "__main__":
    main()
