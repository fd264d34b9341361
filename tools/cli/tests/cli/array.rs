//! `separate`, and `--talker`.

use std::fs;
use std::path::Path;

use gaussip::audio::MonoInput;
use hound::{SampleFormat, WavSpec, WavWriter};
use serde_json::{Value, json};

use crate::support::{Scratch, snr_db};

/// Not a whole number of frames.
const SAMPLES: usize = 56_007;
const BEARINGS_DEG: [f32; 2] = [-31.0, 41.0];
/// The time that sound takes to cross a millimetre, in samples.
const SAMPLES_A_MM: f32 = 16.0 / 343.0;

/// Two talkers in the open air, both cut from the built-in clip.
pub(crate) struct Scene([Vec<i16>; 2]);

impl Scene {
    pub(crate) fn new() -> Self {
        let clip = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo.flac");
        let clip = MonoInput::open(&clip, 16_000).unwrap().read_to_end().unwrap();
        let cut = |start: usize| clip[start..][..SAMPLES].iter().map(|sample| sample / 2).collect();
        Self([cut(0), cut(clip.len() - SAMPLES)])
    }

    /// The sum over the talkers of `level`, which is given a bearing and five samples around `n`.
    fn sum(&self, n: usize, level: impl Fn(f32, [f32; 5]) -> f32) -> f32 {
        let near = |talker: &[i16]| {
            let at = |step: usize| talker.get((n + step).wrapping_sub(2)).copied().unwrap_or(0);
            std::array::from_fn(|step| f32::from(at(step)) / 32_768.0)
        };
        self.0
            .iter()
            .zip(BEARINGS_DEG)
            .map(|(it, degrees)| level(degrees.to_radians(), near(it)))
            .sum()
    }

    /// What microphones at `places_deg` on a circle hear.
    fn circle(&self, radius_mm: f32, places_deg: [f32; 4]) -> Vec<[f32; 4]> {
        let hear = |n, place_deg: f32| {
            self.sum(n, |bearing, [a, b, c, d, e]| {
                let lead = radius_mm * SAMPLES_A_MM * (bearing - place_deg.to_radians()).cos();
                c + lead * (8.0 * (d - b) + a - e) / 12.0 + lead * lead * (b + d - 2.0 * c) / 2.0
            })
        };
        (0..SAMPLES).map(|n| places_deg.map(|place| hear(n, place))).collect()
    }

    pub(crate) fn usual(&self) -> Vec<[f32; 4]> {
        self.circle(5.0, [0.0, 180.0, 90.0, -90.0])
    }

    fn ambix(&self) -> Vec<[f32; 4]> {
        let gains: [fn(f32) -> f32; 4] = [|_| 1.0, f32::sin, |_| 0.0, f32::cos];
        (0..SAMPLES).map(|n| gains.map(|gain| self.sum(n, |at, near| gain(at) * near[2]))).collect()
    }

    /// Whether `heard` is `talker` alone and in time, once the first second has passed. The bass is
    /// left out, since the array shifts its phase.
    pub(crate) fn is_talker(&self, talker: usize, heard: &[i16]) -> bool {
        let slopes = |samples: &[i16]| -> Vec<i16> {
            samples[16_000..].windows(2).map(|pair| pair[1] - pair[0]).collect()
        };
        heard.len() > SAMPLES / 2 && snr_db(&slopes(&self.0[talker]), &slopes(heard)) > 8.0
    }
}

pub(crate) fn write<const N: usize>(scratch: &Scratch, name: &str, samples: &[[f32; N]]) {
    let (channels, sample_format) = (N as u16, SampleFormat::Float);
    let spec = WavSpec { channels, sample_rate: 16_000, bits_per_sample: 32, sample_format };
    let mut writer = WavWriter::create(scratch.path(name), spec).unwrap();
    samples.as_flattened().iter().for_each(|&level| writer.write_sample(level).unwrap());
    writer.finalize().unwrap();
}

fn report(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.succeeds(&format!("{arguments} --json --force"))).unwrap()
}

#[test]
fn each_kind_of_array_gives_both_talkers_and_their_bearings() {
    let (scratch, scene) = (Scratch::new(), Scene::new());
    let turned = scene.circle(9.0, [180.0, 90.0, 0.0, -90.0]);
    for (samples, options) in [
        (scene.usual(), ""),
        (turned, "--radius 9 --order -x,+y,+x,-y"),
        (scene.ambix(), "--ambix"),
    ] {
        write(&scratch, "in.wav", &samples);
        let report = report(&scratch, &format!("separate in.wav -o out {options}"));
        assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 2, "{options}: {report}");
        for file in 0..2 {
            let bearing = report["bearings_deg"][file].as_f64().unwrap() as f32;
            let talker = usize::from(bearing > 0.0);
            let heard = scratch.read_wav(&format!("out/talker-{}.wav", file + 1), 16_000);
            assert!((bearing - BEARINGS_DEG[talker]).abs() < 2.0, "{options}: {report}");
            assert!(heard.len() == SAMPLES && scene.is_talker(talker, &heard), "{options}");
        }
    }
}

#[test]
fn a_second_run_needs_force_and_leaves_no_talker_of_the_first() {
    let scratch = Scratch::new();
    write(&scratch, "<b>.wav", &Scene::new().usual());
    let three = report(&scratch, "separate <b>.wav -o out --talkers 3");
    assert_eq!(three["bearings_deg"][2], json!(null));
    scratch.fails("separate <b>.wav -o out", 1, "pass --force");

    let table =
        scratch.succeeds("separate <b>.wav -o out --method paper --html out/page.html --force");
    assert_eq!(table.matches("talker-").count(), 2, "{table}");
    assert!(!scratch.path("out/talker-3.wav").exists());
    assert_eq!(scratch.read_wav("out/talker-2.wav", 16_000).len(), SAMPLES);
    let page = String::from_utf8(scratch.read("out/page.html")).unwrap();
    assert!(page.contains("<h1>&lt;b&gt;.wav</h1>") && !page.contains("NaN"));
    assert!(page.matches("<circle").count() > 100);
}

#[test]
fn input_that_is_no_array_is_named_and_leaves_nothing() {
    let (scratch, scene) = (Scratch::new(), Scene::new());
    let usual = scene.usual();
    let changed = |change: fn([f32; 4]) -> [f32; 4]| usual.iter().copied().map(change).collect();
    let refuses = |complaint| {
        scratch.fails("separate in.wav -o out", 1, complaint);
        scratch.fails("simulate in.wav -o out.wav --talker 0", 1, complaint);
        assert_eq!(scratch.names(), ["in.wav"]);
    };
    for (samples, complaint) in [
        (changed(|[a, b, _, d]| [a, b, 0.0, d]), "channel 3 is dead"),
        (changed(|[a, b, c, _]| [a, b, c, b]), "channel 4 is a duplicate of channel 2"),
        (scene.ambix(), "pass --ambix"),
    ] {
        write(&scratch, "in.wav", &samples);
        refuses(complaint);
    }
    write(&scratch, "in.wav", &[[0.1; 2]; 100]);
    refuses("2 channels, too few");
    write(&scratch, "in.wav", &[[0.1; 6]; 100]);
    refuses("6 channels");

    write(&scratch, "in.wav", &[[0.0; 4]; 100]);
    scratch.fails("separate in.wav -o out", 1, "is silent");
    scratch.fails("separate in.wav -o out --radius 50", 2, "2 to 25 mm");
    scratch.fails("separate in.wav -o out --order x,x,y,-y", 2, "once");
    scratch.fails("simulate in.wav -o out.wav --talker left", 2, "loudest");
    scratch.fails("simulate in.wav -o out.wav --ambix", 2, "need --talker");
    scratch.fails("simulate in.wav -o out.wav --talker 0 --profile music", 2, "16 kHz");
}

#[test]
fn a_simulated_call_carries_the_chosen_talker_within_57_ms_and_still_has_copies() {
    let (scratch, scene) = (Scratch::new(), Scene::new());
    write(&scratch, "in.wav", &scene.usual());
    for (talker, bearing) in [(0, -20), (1, 45)] {
        scratch.succeeds(&format!("simulate in.wav -o out.wav --talker {bearing} --force"));
        let heard = scratch.read_wav("out.wav", 16_000);
        assert!(heard.len() == SAMPLES && scene.is_talker(talker, &heard));
    }
    fs::write(scratch.path("pairs.txt"), "0\n".repeat(40) + "1\n1\n0\n").unwrap();
    let report =
        report(&scratch, "simulate in.wav -o out.wav --talker loudest --loss-trace pairs.txt");
    assert!((47.0..=57.0).contains(&report["delay_ms"].as_f64().unwrap()), "{report}");
    assert!(report["recovered"].as_u64() > report["concealed"].as_u64(), "{report}");
}
