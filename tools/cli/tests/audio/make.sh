#!/bin/sh
# Makes the files in this folder: a quarter second of the tests' glide, as FFmpeg and SoX write it.
set -eu
cd "$(dirname "$0")"
glide() {
    rate=$1
    shift
    ffmpeg -v error -y -f lavfi -i "aevalsrc=10000/32768*sin(2*PI*(200+500*t)*t):s=$rate:d=0.25" \
        -bitexact "$@"
}
glide 8000 -c:a pcm_u8 8-bit.wav
glide 8000 -c:a pcm_s24le -af 'pan=stereo|c0=c0|c1=c0' -metadata title=Glide 24-bit-stereo.wav
glide 8000 -c:a pcm_s32le 32-bit.wav
glide 8000 -c:a pcm_f32le float.wav
glide 8000 -f wav - >ffmpeg-pipe.wav
glide 8000 -f s16le - | sox -V1 -t s16 -r 8000 -c 1 - -t wav - | cat >sox-pipe.wav
glide 8000 glide.aiff
glide 22050 -frame_size 1024 -metadata_header_padding 0 glide.flac
glide 44100 -page_duration 50000 glide.ogg
glide 44100 glide.mp3
glide 44100 -movflags +faststart glide.m4a
# Its first frames are its largest, so a length guessed from them is too short.
ffmpeg -v error -y -f lavfi -i anoisesrc=r=44100:d=0.5:seed=1 -af apad=whole_dur=2 -q:a 9 \
    -bitexact -write_xing 0 untagged-variable-rate.mp3
