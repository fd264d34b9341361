//! The program, run as its users run it. One module for each topic.

mod array;
mod audio_files;
mod calls;
mod files;
mod inspect;
mod pairing;
mod program;
mod simulate;
mod sound;
mod support;
mod tune;
