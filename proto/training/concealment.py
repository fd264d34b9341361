"""Trains the two networks that refine the concealment of speech.

    pip install jax optax scipy soundfile
    python proto/training/concealment.py FOLDER...

Reads every WAV and FLAC file in the folders, and rewrites the weights in src/conceal/refiner.
The weights in use have no influence on the result, and are no part of any format.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax
from gaps import Batch, Gaps
from hearing import harm
from refiner import Networks, conceal, initial_networks, to_bytes

CRATE = Path(__file__).resolve().parents[1]
# The lengths of gap that steps take in turn, in frames: about as common as they are on the air.
LENGTHS = (1, 2, 1, 4, 1, 2)
BATCH = 96
PEAK_RATE, WARM_UP_STEPS, WEIGHT_DECAY = 0.012, 50, 0.01
REPORT_STEPS = 600


@partial(jax.jit, static_argnums=2)
def slope(networks: Networks, batch: Batch, frames: int) -> Any:
    """The mean harm of a batch of gaps of so many frames, and its gradient."""

    def mean_harm(networks: Networks) -> Any:
        return harm(batch, conceal(networks, batch, frames)).mean()

    return jax.value_and_grad(mean_harm)(networks)


def train(gaps: Gaps, steps: int, random: Any) -> Networks:
    rate = optax.join_schedules(
        [
            optax.linear_schedule(0.0, PEAK_RATE, WARM_UP_STEPS),
            optax.linear_schedule(PEAK_RATE, 0.0, steps - WARM_UP_STEPS),
        ],
        [WARM_UP_STEPS],
    )
    adam = optax.adamw(rate, b2=0.98, weight_decay=WEIGHT_DECAY)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), adam)

    def descend(networks: Networks, state: Any, gradient: Networks) -> Any:
        change, state = optimiser.update(gradient, state, networks)
        return optax.apply_updates(networks, change), state

    compiled_descend = jax.jit(descend)
    networks = initial_networks(random)
    state, total = optimiser.init(networks), 0.0
    for step in range(1, steps + 1):
        frames = LENGTHS[step % len(LENGTHS)]
        mean, gradient = slope(networks, gaps.draw(random, BATCH, frames), frames)
        networks, state = compiled_descend(networks, state, gradient)
        total += float(mean)
        if step % REPORT_STEPS == 0:
            print(f"step {step} of {steps}: harm {total / REPORT_STEPS:.4f}", flush=True)
            total = 0.0
    return networks


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--steps", type=int, default=12_000)
    arguments = parser.parse_args()
    found = [path for folder in arguments.folders for path in sorted(folder.rglob("*"))]
    paths = [path for path in found if path.suffix.lower() in (".wav", ".flac")]
    if not paths:
        parser.error("no WAV or FLAC file in those folders")

    random = np.random.default_rng(0)
    networks = train(Gaps(paths, CRATE, random), arguments.steps, random)
    for name, layers in networks.items():
        (CRATE / f"src/conceal/refiner/{name}.weights").write_bytes(to_bytes(layers))


if __name__ == "__main__":
    main()
