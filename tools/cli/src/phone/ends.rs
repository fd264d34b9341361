//! Where a call's sound comes from and goes to, as the user names it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A value of `--input` or `--output`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum End {
    None,
    /// With no name, the default device.
    Device(Option<String>),
    /// A file or a pipe.
    Path(PathBuf),
}

impl From<OsString> for End {
    fn from(text: OsString) -> Self {
        match text.to_str().map(|text| text.strip_prefix("device:").ok_or(text)) {
            Some(Err("none")) => Self::None,
            Some(Ok("")) => Self::Device(None),
            Some(Ok(name)) => Self::Device(Some(name.into())),
            _ => Self::Path(text.into()),
        }
    }
}

impl End {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::None | Self::Device(_) => None,
        }
    }

    pub(crate) fn is_device(&self) -> bool {
        matches!(self, Self::Device(_))
    }
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Ends {
    /// What to send: an audio file, `-`, `device:NAME` or `none` [default: the microphone, or none
    /// if --output is a file or pipe]
    #[arg(short, long, value_name = "SOURCE")]
    input: Option<End>,

    /// Where the peer's sound goes: a WAV file, `-`, `device:NAME` or `none` [default: the speaker,
    /// or none if --input is a file or pipe]
    #[arg(short, long, value_name = "SINK")]
    output: Option<End>,

    /// Keep the microphone open while the peer talks; with a loudspeaker, that howls
    #[arg(long)]
    pub(crate) headphones: bool,
}

impl Ends {
    pub(crate) fn input(&self) -> End {
        chosen_or_default(&self.input, &self.output)
    }

    pub(crate) fn output(&self) -> End {
        chosen_or_default(&self.output, &self.input)
    }
}

fn chosen_or_default(chosen: &Option<End>, other: &Option<End>) -> End {
    match (chosen, other) {
        (Some(chosen), _) => chosen.clone(),
        (None, Some(End::Path(_))) => End::None,
        (None, _) => End::Device(None),
    }
}
