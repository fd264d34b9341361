//! Processor time. The contestants take turns, so that a busy machine slows them alike.

use std::hint::black_box;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use gaussip::terminal;
use gaussip_proto::frame_bytes;
use gaussip_rbf::Profile;

use crate::codec::{self, Codec};
use crate::peers::Opus;
use crate::table::Table;
use crate::{clips, tick};

const SETTINGS: [(Profile, u8); 5] = [
    (Profile::Speech, 16),
    (Profile::Speech, 32),
    (Profile::Speech, 64),
    (Profile::Music, 48),
    (Profile::Music, 64),
];
const TICK_LOSS_PERCENT: [u8; 2] = [0, 20];
/// Opus is timed as `voip` at this rate, where it runs its speech coder.
const OPUS_TICK_KBIT_S: u8 = 32;

/// Each figure is from the fastest of so many passes.
const PASSES: usize = 5;
/// The clips share so many frames, each giving its middle.
const FRAMES: usize = 3_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Audio, of which 30 seconds are used
    folder: PathBuf,

    /// Other audio for the `music` profile [default: FOLDER]
    #[arg(long, value_name = "FOLDER")]
    music: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<String> {
    let speech = excerpts(&args.folder, Profile::Speech)?;
    let music = excerpts(args.music.as_ref().unwrap_or(&args.folder), Profile::Music)?;
    let progress = terminal::progress("Timing", Some(SETTINGS.len() as u64));

    let columns = ["gaussip", "LC3", "Opus", "gaussip / LC3"];
    let mut frames = Table::new("Encode and decode one frame, µs", &columns);
    for (profile, kbit_s) in progress.wrap_iter(SETTINGS.into_iter()) {
        let sound = if profile == Profile::Speech { &speech } else { &music };
        let bytes = frame_bytes(profile, kbit_s)?;
        let [ours, lc3, opus] = fastest(|| {
            let codecs = codec::all(profile, bytes)?;
            let [ours, lc3, opus] =
                codecs.map(|mut codec| frame_us(&mut *codec, profile, bytes, sound));
            Ok([ours?, lc3?, opus?])
        })?;
        let label = format!("{} kHz, {kbit_s} kbit/s", profile.rate_hz() / 1_000);
        frames.push(label, &[ours, lc3, opus, ours / lc3]);
    }

    let columns = ["Whole node", "Opus voip alone", "Node / Opus"];
    let mut ticks = Table::new("One tick of a two-way call, µs", &columns);
    let bytes = frame_bytes(Profile::Speech, OPUS_TICK_KBIT_S)?;
    for percent in TICK_LOSS_PERCENT {
        let [node, opus] = fastest(|| {
            let opus = &mut Opus::new(Profile::Speech, bytes, 0)?;
            Ok([tick::node_us(&speech, percent)?, frame_us(opus, Profile::Speech, bytes, &speech)?])
        })?;
        ticks.push(format!("{percent} % loss"), &[node, opus, node / opus]);
    }
    Ok(format!("{frames}\n{ticks}"))
}

/// Whole frames from the middle of every clip, end to end.
fn excerpts(folder: &Path, profile: Profile) -> Result<Vec<i16>> {
    let (clips, frame) = (clips::read(folder, profile)?, profile.frame_samples());
    let mut sound = Vec::new();
    for clip in &clips {
        let length = FRAMES.div_ceil(clips.len()).min(clip.samples.len() / frame) * frame;
        sound.extend(&clip.samples[(clip.samples.len() - length) / 2..][..length]);
    }
    let is_enough = sound.len() >= profile.rate_hz() as usize;
    ensure!(is_enough, "{} holds too little audio; give it a second or more", folder.display());
    Ok(sound)
}

fn fastest<const N: usize>(pass: impl Fn() -> Result<[f64; N]>) -> Result<[f64; N]> {
    (0..PASSES).try_fold([f64::INFINITY; N], |best, _| {
        let times = pass()?;
        Ok(std::array::from_fn(|index| best[index].min(times[index])))
    })
}

fn frame_us(codec: &mut dyn Codec, profile: Profile, bytes: usize, sound: &[i16]) -> Result<f64> {
    let (mut packet, mut heard) = (vec![0; bytes], vec![0; profile.frame_samples()]);
    let start = ThreadTime::now();
    for frame in sound.chunks(heard.len()) {
        let used = codec.encode(frame, &mut packet)?;
        codec.decode(&packet[..used], black_box(&mut heard))?;
    }
    Ok(1e6 * start.elapsed().as_secs_f64() / (sound.len() / heard.len()) as f64)
}
