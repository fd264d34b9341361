//! One node on a Cortex-M4F with no FPGA, in a two-way `speech` call.
//!
//! `cargo xtask cortex-m` runs two copies in QEMU and checks what each reports. Time is virtual, and
//! the radio and the converters are the host's pipes and files. All else is what a product would run.

#![no_std]
#![no_main]

mod converters;
mod meter;
mod radio;

use core::time::Duration;

use gaussip_crypto::{Pairing, Rng};
use gaussip_mac::{Station, TICK};
use gaussip_node::{Config, Endpoint, Medium, Node, Settings, drive};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};
use semihosting::fs::File;

use crate::converters::Converters;
use crate::meter::Meter;
use crate::radio::Air;

const RUN_TIME: Duration = Duration::from_secs(8);

type Phone = Node<FastNetwork, [Pairing; 1]>;

#[cortex_m_rt::entry]
fn main() -> ! {
    let is_caller = File::open(c"caller").is_ok();
    let (mut meter, air, mut converters) = (Meter::start(), Air::new(), Converters::open());
    let mut station = Station::new(&air);
    let mut node = new_node(is_caller);
    if is_caller {
        node.call(Duration::ZERO, 0, Settings::default().plan().expect("the defaults fit"));
    } else {
        node.listen();
    }

    while air.now() < RUN_TIME {
        air.sleep_until(node.poll_at().unwrap_or(Duration::MAX).min(station.poll_at()));
        let tick = air.now().as_millis() / TICK.as_millis();
        meter.count(tick, |meter| serve(&mut node, &mut station, &air, &mut converters, meter));
        run_job(&mut node, &air, &mut meter);
    }

    let heard = node.status().call.expect("the call connected").heard;
    meter.report();
    semihosting::eprintln!("received {}", heard.received);
    semihosting::eprintln!("recovered {}", heard.recovered);
    semihosting::eprintln!("concealed {}", heard.concealed);
    semihosting::process::exit(0)
}

/// A product reads its pairing from flash, and never uses the same seed twice.
#[inline(never)] // What it needs meanwhile must not stay on the stack.
fn new_node(is_caller: bool) -> Phone {
    let (caller, listener) = Pairing::generate(&mut Rng::new([0; 32]));
    let (pairing, seed) = if is_caller { (caller, [1; 32]) } else { (listener, [2; 32]) };
    let medium = Medium::Radio { pinned: Some(radio::CHANNEL) };
    let config = Config { auto_answer: true, ..Config::new(medium) };
    Node::new(config, FastNetwork::new(Profile::Speech), [pairing], Rng::new(seed))
}

#[inline(never)] // As above.
fn run_job(node: &mut Phone, air: &Air, meter: &mut Meter) {
    if let Some(job) = node.poll_job() {
        let done = meter.below_audio_priority(|| job.run());
        node.handle_done(air.now(), done);
    }
}

/// What a product does at audio priority.
#[inline(never)]
fn serve(
    node: &mut Phone,
    station: &mut Station<&Air>,
    air: &Air,
    converters: &mut Converters,
    meter: &mut Meter,
) {
    let now = air.now();
    let Ok(_traffic) = drive(station, node, now, air.interrupt());
    let mut frame = [0; MAX_FRAME_SAMPLES];
    if let Some(wanted) = node.poll_microphone(now) {
        let frame = &mut frame[..wanted.samples];
        meter.convert(|| converters.record(now, wanted.end, frame));
        node.handle_microphone(now, frame);
    }
    while let Some(played) = node.poll_speaker(now, &mut frame) {
        meter.convert(|| converters.play(&frame[..played.samples], &played));
    }
    while node.poll_event().is_some() {}
}

/// Printing the message would link the formatting of every value that a panic can show.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    if let Some(place) = info.location() {
        semihosting::eprintln!("panic at {place}");
    }
    semihosting::process::exit(1)
}
