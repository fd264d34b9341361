//! Joins a node to your own radio and audio. Here the radio is a queue and the microphone a buzz.

use std::{convert::Infallible, sync::mpsc, time::Duration};

use gaussip_crypto::{Pairing, Rng};
use gaussip_mac::{Channel, FrameBuffer, Radio, RadioEvent, Reception, Station, fcs};
use gaussip_node::{Config, Endpoint, Medium, Node, Settings, drive};
use gaussip_rbf::{FastNetwork, MAX_FRAME_SAMPLES, Profile};

/// The events of this radio, a way to add to them and to the peer's, and the frame to send.
struct MyRadio(mpsc::Receiver<RadioEvent>, [mpsc::Sender<RadioEvent>; 2], FrameBuffer);

#[rustfmt::skip]
impl Radio for MyRadio {
    type Error = Infallible;
    const TRIGGER_TO_AIR: Duration = Duration::ZERO;
    const TUNE_TIME: Duration = Duration::ZERO;
    fn restart(&mut self) -> Result<(), Infallible> { Ok(()) }
    fn check(&mut self) -> Result<(), Infallible> { Ok(()) }
    fn tune(&mut self, _: Channel) -> Result<(), Infallible> { Ok(()) }
    fn energy(&mut self) -> Result<i8, Infallible> { Ok(-90) }
    fn poll(&mut self) -> Result<Option<RadioEvent>, Infallible> { Ok(self.0.try_recv().ok()) }
    fn load(&mut self, frame: &[u8]) -> Result<(), Infallible> {
        self.2 = frame.iter().copied().chain(fcs::compute(frame)).collect();
        Ok(())
    }
    fn trigger(&mut self) -> Result<(), Infallible> {
        let reception = Reception { frame: self.2.clone(), rssi_dbm: -50, lqi: 255 };
        let _ = self.1[0].send(RadioEvent::Sent).and(self.1[1].send(RadioEvent::Received(reception)));
        Ok(())
    }
}

/// One pass of the firmware's main loop.
fn step(node: &mut Node<FastNetwork, [Pairing; 1]>, station: &mut Station<MyRadio>, now: Duration) {
    // Pass the time at which the radio's interrupt line rose. This radio has none, so it is polled.
    let Ok(_traffic) = drive(station, node, now, Some(now));

    // With real converters, put `gaussip_proto::drift` between them and these frames.
    let mut frame: [i16; MAX_FRAME_SAMPLES] = std::array::from_fn(|n| n as i16 % 80 * 100);
    if let Some(wanted) = node.poll_microphone(now) {
        node.handle_microphone(now, &mut frame[..wanted.samples]);
    }
    while let Some(played) = node.poll_speaker(now, &mut frame) {
        let _for_the_speaker = (played.start, &frame[..played.samples]);
    }
    // A job takes longer than a tick on a small processor: there, run it at a lower priority.
    if let Some(job) = node.poll_job() {
        node.handle_done(now, job.run());
    }
    while let Some(_event) = node.poll_event() {}
}

fn main() {
    let mut rng = Rng::new([7; 32]); // Use a true random seed, and never the same one twice.
    let medium = Medium::Radio { pinned: Some(Channel::LAST) };
    let config = Config { auto_answer: true, ..Config::new(medium) };
    let mut nodes = <[_; 2]>::from(Pairing::generate(&mut rng))
        .map(|pairing| Node::new(config, FastNetwork::new(Profile::Speech), [pairing], rng.fork()));
    let ((to_a, a), (to_b, b)) = (mpsc::channel(), mpsc::channel());
    let mut stations = [(a, [to_a.clone(), to_b.clone()]), (b, [to_b, to_a])]
        .map(|(events, senders)| Station::new(MyRadio(events, senders, FrameBuffer::new())));

    nodes[0].call(Duration::ZERO, 0, Settings::default().plan().expect("the defaults fit"));
    nodes[1].listen();
    for now in (0..1_000_000).step_by(50).map(Duration::from_micros) {
        nodes.iter_mut().zip(&mut stations).for_each(|(node, station)| step(node, station, now));
    }
    let heard = nodes[1].status().call.expect("the call connects").heard;
    println!("in one second the listener played {} frames", heard.received);
}
