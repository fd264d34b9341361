//! Microphones and speakers, on a mock device and virtual time.

use std::any::Any;
use std::cell::RefCell;
use std::f64::consts::TAU;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use gaussip::audio::Aim;
use gaussip::sound::{ArrayDevice, Callback, Device, Health, Microphone, Speaker, Stamp};
use gaussip_array::{Choice, Layout};
use gaussip_mac::TICK;

/// Aborts if a callback allocates.
#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const RATE_HZ: u32 = 16_000;
const FRAME: usize = 160;

/// A device with buffers of one tick. A speaker's sound one tick after their callback.
#[derive(Clone)]
struct Mock(Rc<RefCell<Hardware>>);

struct Hardware {
    rate_hz: u32,
    is_plugged_in: bool,
    attempts: u32,
    running: Option<(Callback, Arc<Health>)>,
}

impl Device for Mock {
    fn name(&self) -> String {
        "the mock".into()
    }

    fn prepare(&mut self) -> Result<u32> {
        let mut hardware = self.0.borrow_mut();
        hardware.attempts += 1;
        ensure!(hardware.is_plugged_in, "not found");
        Ok(hardware.rate_hz)
    }

    fn start(&mut self, callback: Callback, health: Arc<Health>) -> Result<Box<dyn Any>> {
        self.0.borrow_mut().running = Some((callback, health));
        Ok(Box::new(()))
    }
}

impl Mock {
    fn new(rate_hz: u32) -> Self {
        Self(Rc::new(RefCell::new(Hardware {
            rate_hz,
            is_plugged_in: true,
            attempts: 0,
            running: None,
        })))
    }

    fn microphone(&self) -> Microphone {
        Microphone::open(Box::new(self.clone()), RATE_HZ, at(0)).unwrap()
    }

    fn speaker(&self) -> Speaker {
        Speaker::open(Box::new(self.clone()), RATE_HZ, at(0)).unwrap()
    }

    fn unplug(&self) {
        let mut hardware = self.0.borrow_mut();
        hardware.is_plugged_in = false;
        hardware.running.take().unwrap().1.fail(anyhow!("unplugged"));
    }

    fn report_xrun(&self) {
        self.0.borrow().running.as_ref().unwrap().1.xrun();
    }

    /// Runs the callback on a buffer that holds `sound` from `first` on, and returns the buffer.
    fn call_back(&self, now: Duration, first: Duration, sound: fn(f64) -> f64) -> Vec<f32> {
        let Hardware { rate_hz, running, .. } = &mut *self.0.borrow_mut();
        let time = |index| first.as_secs_f64() + f64::from(index) / f64::from(*rate_hz);
        let mut buffer: Vec<f32> =
            (0..*rate_hz / 100).map(|index| sound(time(index)) as f32).collect();
        if let Some((callback, _)) = running {
            assert_no_alloc(|| callback(&mut buffer, Stamp { now, first }));
        }
        buffer
    }

    fn record(&self, tick: u32, sound: fn(f64) -> f64) {
        self.call_back(at(tick), at(tick) - TICK, sound);
    }

    fn play(&self, tick: u32) -> Vec<f32> {
        self.call_back(at(tick), at(tick + 1), silence)
    }
}

fn at(tick: u32) -> Duration {
    Duration::from_secs(1) + TICK * tick
}

fn silence(_: f64) -> f64 {
    0.0
}

fn tone(time: f64) -> f64 {
    0.25 * (TAU * 500.0 * time).sin()
}

fn tone_frame() -> [i16; FRAME] {
    std::array::from_fn(|index| (32_768.0 * tone(index as f64 / f64::from(RATE_HZ))) as i16)
}

fn take(microphone: &mut Microphone, tick: u32) -> Result<Vec<f32>> {
    let mut frame = [0; FRAME];
    microphone.take(at(tick), at(tick), &mut frame)?;
    Ok(frame.map(|sample| f32::from(sample) / 32_768.0).into())
}

/// Checks that `sound` is the tone at its level, in any phase, with little else.
#[track_caller]
fn assert_is_tone(sound: &[f32], rate_hz: u32) {
    let timed =
        || sound.iter().zip(0..).map(|(&x, i)| (f64::from(x), f64::from(i) / f64::from(rate_hz)));
    let along = |shift: f64| timed().map(|(x, time)| x * tone(time + shift)).sum::<f64>();
    let expected: f64 = timed().map(|(_, time)| tone(time).powi(2)).sum();
    let found = (along(0.0).powi(2) + along(0.000_5).powi(2)) / expected;
    let rest = timed().map(|(x, _)| x * x).sum::<f64>() - found;
    assert!((found / expected - 1.0).abs() < 0.02, "{rate_hz} Hz: level {}", found / expected);
    assert!(rest < found / 1_000.0, "{rate_hz} Hz: {} of other sound", rest / found);
}

#[test]
fn a_tone_passes_at_any_device_rate_with_no_allocation_in_the_callback() {
    for device_hz in [8_000, 16_000, 44_100, 48_000, 96_000] {
        let (input, output) = (Mock::new(device_hz), Mock::new(device_hz));
        let (mut microphone, mut speaker) = (input.microphone(), output.speaker());
        let (mut heard, mut played) = (Vec::new(), Vec::new());
        for tick in 0..300 {
            input.record(tick, tone);
            heard.push(take(&mut microphone, tick).unwrap());
            played.push(output.play(tick));
            speaker.put(at(tick), at(tick), &tone_frame()).unwrap();
        }
        assert_is_tone(&heard[280..].concat(), RATE_HZ);
        assert_is_tone(&played[280..].concat(), device_hz);
    }
}

#[test]
fn a_hundred_stalls_of_the_speaker_leave_no_delay_behind() {
    let output = Mock::new(48_000);
    let mut speaker = output.speaker();
    // Plays for a second, with a burst in the middle, and returns when that sounded.
    let mut second = |index: u32, stall_ticks: u32| {
        let mut played = Vec::new();
        for tick in 0..100 {
            let is_stalled = tick < stall_ticks;
            played.extend(if is_stalled {
                vec![0.0; 480]
            } else {
                output.play(100 * index + tick)
            });
            let now = at(100 * index + tick);
            speaker.put(now, now, &[if tick == 50 { 16_000 } else { 0 }; FRAME]).unwrap();
        }
        played.iter().position(|&level| level > 0.25).unwrap()
    };
    let target = second(0, 0);
    for index in 1..=100 {
        let sounded = second(index, 5);
        assert!(sounded.abs_diff(target) < 48, "stall {index}: sample {sounded}, not {target}");
    }
}

#[test]
fn delay_returns_to_target_after_the_node_itself_stalls() {
    let output = Mock::new(48_000);
    let mut speaker = output.speaker();
    let mut latencies = Vec::new();
    for tick in 0..800 {
        output.play(tick);
        let due = match tick {
            300..350 => continue,
            350 => 300..=350,
            _ => tick..=tick,
        };
        for frame in due {
            speaker.put(at(tick), at(frame), &tone_frame()).unwrap();
            latencies.push(speaker.report().latency);
        }
    }
    assert!(latencies[100..].iter().all(|&latency| latency == latencies[100]));
}

#[test]
fn recording_goes_on_after_overruns() {
    let input = Mock::new(48_000);
    let mut microphone = input.microphone();
    let mut heard = Vec::new();
    for tick in 0..500 {
        match tick % 100 {
            20 => input.report_xrun(),
            21..30 => {}
            _ => input.record(tick, tone),
        }
        heard.push(take(&mut microphone, tick).unwrap());
    }
    assert_is_tone(&heard[480..].concat(), RATE_HZ);
    let report = microphone.report();
    assert_eq!((report.xruns, report.reopened), (5, 0));
    assert!(report.latency < 2 * TICK, "{report:?}");
}

#[test]
fn a_device_that_comes_back_is_reopened_even_at_another_rate() {
    let input = Mock::new(48_000);
    let mut microphone = input.microphone();
    let mut heard = Vec::new();
    for tick in 0..10_000 {
        match tick % 500 {
            100 => input.unplug(),
            200 => {
                let mut hardware = input.0.borrow_mut();
                (hardware.is_plugged_in, hardware.rate_hz) = (true, 44_100);
            }
            _ => input.record(tick, tone),
        }
        heard.push(take(&mut microphone, tick).unwrap());
    }
    assert_is_tone(&heard[9_980..].concat(), RATE_HZ);
    assert_eq!(microphone.report().reopened, 20);
}

#[test]
fn a_device_that_stays_away_is_given_up_with_the_reason_and_without_spinning() {
    let output = Mock::new(48_000);
    let mut speaker = output.speaker();
    output.unplug();
    let error = (0..1_000).find_map(|tick| speaker.put(at(tick), at(tick), &tone_frame()).err());
    let complaint = format!("{:#}", error.unwrap());
    assert!(complaint.contains("the mock stopped working") && complaint.contains("not found"));
    assert!(output.0.borrow().attempts <= 10);
}

#[test]
fn a_device_that_hangs_without_a_word_is_given_up() {
    let mut microphone = Mock::new(48_000).microphone();
    let error = (0..6_000).find_map(|tick| take(&mut microphone, tick).err());
    assert!(format!("{:#}", error.unwrap()).contains("passes no sound"));
}

#[test]
fn only_a_microphone_of_nothing_but_zeros_is_pointed_out() {
    let faint: fn(f64) -> f64 = |time| tone(time) / 4_000.0;
    for (sound, is_pointed_out) in [(faint, false), (silence, true)] {
        let input = Mock::new(48_000);
        let mut microphone = input.microphone();
        for tick in 0..400 {
            input.record(tick, sound);
            take(&mut microphone, tick).unwrap();
        }
        assert_eq!(microphone.gives_only_zeros(), is_pointed_out);
    }
}

#[test]
fn an_array_passes_for_a_microphone_with_no_allocation_in_the_callback() {
    for device_hz in [16_000, 44_100] {
        let (input, aim) =
            (Mock::new(device_hz), Aim { layout: Layout::Ambix, choice: Choice::Loudest });
        let array = ArrayDevice::new(Box::new(input.clone()), aim, Arc::default());
        let mut microphone = Microphone::open(Box::new(array), RATE_HZ, at(0)).unwrap();
        let mut heard = Vec::new();
        for tick in 0..300 {
            let stamp = Stamp { now: at(tick), first: at(tick) - TICK };
            let time = |index| stamp.first.as_secs_f64() + f64::from(index) / f64::from(device_hz);
            let levels = (0..device_hz / 100).map(|index| tone(time(index)) as f32);
            let mut buffer: Vec<_> = levels.flat_map(|level| [level, level, 0.0, 0.0]).collect();
            assert_no_alloc(|| {
                input.0.borrow_mut().running.as_mut().unwrap().0(&mut buffer, stamp)
            });
            heard.push(take(&mut microphone, tick).unwrap());
        }
        assert_is_tone(&heard[280..].concat(), RATE_HZ);
    }
}
