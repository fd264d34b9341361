#!/bin/sh
# Makes the sample call: a tone of 440 Hz for 1.5 s, with every tenth packet lost and a run of
# three more. The tests open it, so make it again only to go with a new version of a format.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

sox -D -n -r 16000 -b 16 "$scratch/tone.wav" synth 1.5 sine 440 vol 0.25
seq 0 299 | awk '{ print ($1 < 140 && $1 % 10 == 5) || ($1 >= 70 && $1 < 73) }' > "$scratch/trace"
cargo run --quiet --package gaussip -- simulate "$scratch/tone.wav" -o "$scratch/heard.wav" \
    --loss-trace "$scratch/trace" --capture call.pcapng --keylog call.keys --force
