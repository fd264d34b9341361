//! Streams a recording through a sealed call twice: once in software, and once from one board's
//! I2S pins through its RTL trainer, two nodes and the air to the other's RTL decoder and pins.
//!
//! `cargo run -p gaussip-fabric-sim --example call -- IN.wav SOFTWARE.wav RTL.wav`

mod end;

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gaussip_crypto::{Pairing, Rng};
use gaussip_fabric_sim::{Board, Setup};
use gaussip_mac::Channel;
use gaussip_node::{Config, Medium, Plan, Settings, State};
use gaussip_rbf::Profile;
use gaussip_sim::air::{Air, Place};
use gaussip_sim::{Scenario, Simulation};
use hound::{WavReader, WavWriter};

use self::end::End;

/// Silence before and after the recording, which covers the call's delay.
const MARGIN_FRAMES: usize = 8;
const DIAL_LIMIT: Duration = Duration::from_secs(2);

fn main() -> Result<()> {
    let [input, software, rtl] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        bail!("give three files: IN.wav SOFTWARE.wav RTL.wav");
    };
    let reader = WavReader::open(input).with_context(|| format!("cannot read {input}"))?;
    let spec = reader.spec();
    let profile = match (spec.sample_rate, spec.channels, spec.bits_per_sample) {
        (16_000, 1, 16) => Profile::Speech,
        (48_000, 1, 16) => Profile::Music,
        _ => bail!("{input} must be 16-bit mono, at 16 or 48 kHz"),
    };
    let samples: Vec<i16> = reader.into_samples().collect::<Result<_, _>>()?;
    for (path, heard) in [software, rtl].into_iter().zip(both_ways(profile, &samples)?) {
        let file =
            std::fs::File::create_new(path).with_context(|| format!("cannot create {path}"))?;
        let mut writer = WavWriter::new(std::io::BufWriter::new(file), spec)?;
        heard.into_iter().try_for_each(|sample| writer.write_sample(sample))?;
        writer.finalize()?;
    }
    Ok(())
}

/// What the listener's speaker plays in software, and with the RTL.
fn both_ways(profile: Profile, samples: &[i16]) -> Result<[Vec<i16>; 2]> {
    let plan = Settings { profile, ..Settings::default() }.plan()?;
    let margin = vec![0; MARGIN_FRAMES * profile.frame_samples()];
    let spoken = [&margin, samples, &margin].concat();
    Ok([in_software(plan, &spoken)?, through_the_rtl(plan, &spoken)?])
}

fn in_software(plan: Plan, spoken: &[i16]) -> Result<Vec<i16>> {
    let mut simulation = Simulation::new(Scenario::new(plan), &mut Rng::new([1; 32]));
    simulation.speak(spoken)?;
    simulation.hang_up()?;
    Ok(std::mem::take(&mut simulation.listener().speaker))
}

fn through_the_rtl(plan: Plan, spoken: &[i16]) -> Result<Vec<i16>> {
    let profile = plan.settings().profile;
    let (mut air, mut keys) = (Air::new(1), Rng::new([1; 32]));
    // A known channel spares the simulation the search.
    let medium = Medium::Radio { pinned: Some(Channel::from_index(4)) };
    let config = Config { auto_answer: true, timing: end::TIMING, ..Config::new(medium) };
    let (first, second) = Pairing::generate(&mut keys);
    let mut start = |seed: u16, pairing| {
        let board = Board::new(Setup { seed, ..Setup::default() });
        let chip = air.add_chip(Default::default(), Place::at(3.0 * f32::from(seed)));
        board.plug_radio(air.handle(chip).clone());
        End::start(board, profile, config, pairing, keys.fork())
    };
    let mut ends = [start(0, first)?, start(1, second)?];
    ends[1].node.listen();
    ends[0].node.call(ends[0].board.now(), 0, plan);

    while ends.iter().any(|end| end.node.state() != State::Connected) {
        ensure!(step(&mut air, &mut ends)? < DIAL_LIMIT, "the nodes did not connect");
    }
    ends[0].board.audio_chip().feed_microphone(spoken);
    ends[1].board.audio_chip().take_headphones();
    let finish = ends[0].board.now() + Duration::from_secs(spoken.len() as u64) / profile.rate_hz();
    while step(&mut air, &mut ends)? < finish {}

    air.assert_no_violations();
    let figures = ends.each_ref().map(|end| end.node.status().call.map(|call| call.heard));
    let complete = figures.iter().all(|heard| heard.is_some_and(|heard| heard.lost == 0));
    ensure!(complete, "packets were lost on clean air: {figures:?}");
    let heard = ends[1].board.audio_chip().take_headphones();
    Ok(heard.into_iter().map(|[left, _]| left).collect())
}

/// Gives a pass to the end that is behind, and returns the time that both had reached.
fn step(air: &mut Air, [first, second]: &mut [End; 2]) -> Result<Duration> {
    let end = std::cmp::min_by_key(first, second, |end| end.board.now());
    let now = end.board.now();
    air.advance_to(now);
    end.pass()?;
    Ok(now)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    /// `heard` at a time between its samples, through a windowed sinc.
    fn interpolate(heard: &[i16], time: f64) -> f64 {
        let nearby = time as usize - 15..=time as usize + 16;
        let term = |index: usize| {
            let angle = PI * (index as f64 - time);
            f64::from(heard[index]) * angle.sin() / angle * (angle / 32.0).cos().powi(2)
        };
        nearby.map(term).sum()
    }

    /// The signal-to-noise ratio in dB, at the delay that suits `heard` best.
    fn quality(spoken: &[i16], heard: &[i16]) -> f64 {
        let noise = |sample: &dyn Fn(usize) -> f64| -> f64 {
            spoken.iter().enumerate().map(|(i, &x)| (f64::from(x) - sample(i)).powi(2)).sum()
        };
        let whole = |lag: usize| noise(&|i| heard[i + lag].into()) as u64;
        let lag = (17..heard.len() - spoken.len() - 17).min_by_key(|&lag| whole(lag)).unwrap();
        let lags = (0..32).map(|step| lag as f64 + (f64::from(step) - 15.5) / 32.0);
        let least = lags.map(|lag| noise(&|i| interpolate(heard, i as f64 + lag)));
        10.0 * (noise(&|_| 0.0) / least.fold(f64::MAX, f64::min)).log10()
    }

    /// Wideband PESQ, by PyPI's `pesq`.
    fn pesq(python: &str, spoken: &[i16], heard: &[i16]) -> f64 {
        let script = "import json, sys, numpy, pesq\n\
            print(pesq.pesq(16000, *map(numpy.array, json.load(sys.stdin)), 'wb'))";
        let mut command = Command::new(python);
        command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let input = format!("{:?}", [spoken, heard]);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let score = child.wait_with_output().unwrap().stdout;
        String::from_utf8(score).unwrap().trim().parse().expect("the script prints a score")
    }

    #[test]
    fn speech_through_the_rtl_is_as_clean_as_in_software() {
        let wav = WavReader::new(&include_bytes!("../../tests/benches/sentence.wav")[..]).unwrap();
        let spoken: Vec<i16> = wav.into_samples().map(Result::unwrap).collect();
        let heard = both_ways(Profile::Speech, &spoken).unwrap();
        let [software, rtl] = heard.each_ref().map(|heard| quality(&spoken, heard));
        println!("{software:.1} dB in software, {rtl:.1} dB through the RTL");
        assert!(software > 15.0 && rtl > software - 1.0);

        let Ok(python) = std::env::var("GAUSSIP_PYTHON") else {
            return eprintln!("PESQ is skipped: set GAUSSIP_PYTHON, or run `cargo xtask test`");
        };
        let [software, rtl] = heard.map(|heard| pesq(&python, &spoken, &heard));
        println!("PESQ {software:.3} in software, {rtl:.3} through the RTL");
        assert!(software > 4.0 && (software - rtl).abs() <= 0.05);
    }
}
