#!/bin/sh
# How the .rbf samples were made, with sox and the release that defined version 1. Never remake
# them: they stand for the files that users hold. A new version gets new samples beside them.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Speech, digital silence, clicks and a loud sweep: every kind of frame and of code.
sox -R -D ../../assets/demo.flac -r 48000 "$work/1.wav" trim 0.15 0.15 pad 0 0.03
sox -R -D -n -r 48000 -b 16 "$work/2.wav" synth 0.002 whitenoise gain -6 pad 0.011 0.004 repeat 2
sox -R -D -n -r 48000 -b 16 "$work/3.wav" synth 0.05 sine 300-7000 gain -3
sox "$work/1.wav" "$work/2.wav" "$work/3.wav" "$work/sound.wav"

for profile in speech music classic; do
    gaussip encode "$work/sound.wav" -o "$profile-v1.rbf" --profile "$profile"
    gaussip decode "$profile-v1.rbf" -o "$work/$profile.wav"
    sox "$work/$profile.wav" "$profile-v1.flac"
done
