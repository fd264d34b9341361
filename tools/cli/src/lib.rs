//! What the commands of the `gaussip` program share: arguments, audio files and safe outputs.
//!
//! ```
//! use gaussip::args::Force;
//! use gaussip::audio::{MonoInput, WavOutput};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("click.wav");
//! let mut output = WavOutput::new(Force::default().create(&path, &[])?, 48_000)?;
//! output.write(&[20_000; 480])?;
//! output.finish()?;
//!
//! assert_eq!(MonoInput::open(&path, 16_000)?.read_to_end()?.len(), 160);
//! # anyhow::Ok(())
//! ```

// The printing macros panic on a closed pipe; see `terminal`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod args;
pub mod audio;
pub mod clock;
pub mod input;
pub mod interrupt;
pub mod keyboard;
pub mod keys;
pub mod link;
pub mod output;
pub mod serial;
pub mod sound;
pub mod tap;
pub mod terminal;
