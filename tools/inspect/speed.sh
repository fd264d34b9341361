#!/bin/sh
# Times `gaussip inspect` beside TShark, on a simulated call of a million frames through 20 % loss.
# Usage: speed.sh GAUSSIP AUDIO. The audio is repeated; the files take 700 MB for the while.
set -eu
gaussip=$(realpath "$1")
audio=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

seconds=5600
sox -V1 "$audio" -r 16000 -c 1 -t wav - repeat - trim 0 $seconds |
    "$gaussip" simulate - -o heard.wav --loss 20 --capture air.pcapng --keylog air.keys

measure() {
    label=$1
    shift
    env time -f "%U %S %M" -o time "$@" > /dev/null
    awk -v label="$label" -v seconds=$seconds '{
        printf "%-8s %6.2f CPU s %6.0f x real time %5.0f MB\n",
            label, $1 + $2, seconds / ($1 + $2), $3 / 1024
    }' time
}
measure tshark tshark -r air.pcapng
measure summary "$gaussip" inspect air.pcapng
measure list "$gaussip" inspect air.pcapng --list
measure audio "$gaussip" inspect air.pcapng --keylog air.keys --audio replayed.wav
measure page "$gaussip" inspect air.pcapng --keylog air.keys --html report.html
cmp heard.wav replayed.wav
