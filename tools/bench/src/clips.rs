//! The audio files of a folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gaussip::audio::MonoInput;
use gaussip_rbf::Profile;

const EXTENSIONS: [&str; 7] = ["wav", "flac", "ogg", "mp3", "m4a", "aif", "aiff"];

pub(crate) struct Clip {
    pub(crate) path: PathBuf,
    pub(crate) samples: Vec<i16>,
}

/// The audio files in `folder`, in the order of their names, as mono at the profile's rate.
pub(crate) fn read(folder: &Path, profile: Profile) -> Result<Vec<Clip>> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|one| Ok(one?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read the folder {}", folder.display()))?;
    paths.retain(|path| is_audio(path));
    paths.sort();
    let kinds = EXTENSIONS.join(", ");
    ensure!(!paths.is_empty(), "{} holds no audio; put in files of {kinds}", folder.display());
    let read = |path: PathBuf| {
        Ok(Clip { samples: MonoInput::open(&path, profile.rate_hz())?.read_to_end()?, path })
    };
    paths.into_iter().map(read).collect()
}

/// Hidden files are left out: macOS keeps a file's attributes in one with the same extension.
fn is_audio(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let extension = path.extension().unwrap_or_default();
    !is_hidden && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_audio_is_read_and_a_folder_without_any_is_named() -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("notes.txt"), "text")?;
        fs::write(folder.path().join("._talk.FLAC"), "attributes")?;
        let refusal = read(folder.path(), Profile::Speech).err().context("no refusal")?;
        assert!(refusal.to_string().contains("holds no audio"));

        let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/assets/demo.flac");
        fs::copy(demo, folder.path().join("talk.FLAC"))?;
        assert_eq!(read(folder.path(), Profile::Speech)?.len(), 1);
        Ok(())
    }
}
