//! A microphone and a speaker on a clock of their own, made of the host's files.
//!
//! The microphone reads `microphone`. The frames that enter and leave the node go to `spoken` and
//! `heard`, each at its place in the stream. All three hold 16-bit little-endian samples.

use core::time::Duration;

use gaussip_node::Played;
use gaussip_proto::drift::{Microphone, Speaker};
use gaussip_rbf::Profile;
use semihosting::fs::File;
use semihosting::io::{Read, Write};

const RATE_HZ: u32 = Profile::Speech.rate_hz();
const FRAME_SAMPLES: usize = Profile::Speech.frame_samples();

/// The converters run 48 ppm slow, so both resamplers have work.
const SAMPLE_PERIOD: Duration = Duration::from_nanos(62_503);

/// A frame and a half.
const BRIDGE_SAMPLES: usize = 256;

pub(crate) struct Converters {
    microphone: Microphone<BRIDGE_SAMPLES>,
    speaker: Speaker<BRIDGE_SAMPLES>,
    /// When the next sample is taken, and when the next sounds.
    records_at: Option<Duration>,
    plays_at: Option<Duration>,
    input: File,
    spoken: File,
    heard: File,
}

impl Converters {
    pub(crate) fn open() -> Self {
        let [input, spoken, heard] =
            [File::open(c"microphone"), File::create(c"spoken"), File::create(c"heard")]
                .map(|file| file.expect("the host has this file"));
        Self {
            microphone: Microphone::new(RATE_HZ),
            speaker: Speaker::new(RATE_HZ),
            records_at: None,
            plays_at: None,
            input,
            spoken,
            heard,
        }
    }

    /// Fills `frame` with the sound that ended at `end`.
    #[inline(never)]
    pub(crate) fn record(&mut self, now: Duration, end: Duration, frame: &mut [i16]) {
        let records_at = self.records_at.get_or_insert(end - SAMPLE_PERIOD * FRAME_SAMPLES as u32);
        while *records_at <= now {
            let waiting = (now - *records_at).as_nanos() as u32 / SAMPLE_PERIOD.as_nanos() as u32;
            let bytes = &mut [[0; 2]; FRAME_SAMPLES][..FRAME_SAMPLES.min(waiting as usize + 1)];
            self.input.read_exact(bytes.as_flattened_mut()).expect("the input outlasts the call");
            let samples = &mut frame[..bytes.len()];
            samples.iter_mut().zip(bytes).for_each(|(to, from)| *to = i16::from_le_bytes(*from));
            *records_at += SAMPLE_PERIOD * samples.len() as u32;
            self.microphone.push(samples, *records_at - SAMPLE_PERIOD);
        }
        self.microphone.take(end, frame);
        append(&mut self.spoken, frame);
    }

    /// Sounds `frame`.
    #[inline(never)]
    pub(crate) fn play(&mut self, frame: &[i16], played: &Played) {
        self.speaker.put(frame, played.start);
        let plays_at = self.plays_at.get_or_insert(played.start - gaussip_proto::drift::LOOK_AHEAD);
        self.speaker.pull(*plays_at, &mut [0; FRAME_SAMPLES]);
        *plays_at += SAMPLE_PERIOD * FRAME_SAMPLES as u32;
        append(&mut self.heard, &frame[played.audio.clone()]);
    }
}

fn append(file: &mut File, samples: &[i16]) {
    let bytes = &mut [[0; 2]; FRAME_SAMPLES][..samples.len()];
    bytes.iter_mut().zip(samples).for_each(|(to, from)| *to = from.to_le_bytes());
    file.write_all(bytes.as_flattened()).expect("the host takes the samples");
}
