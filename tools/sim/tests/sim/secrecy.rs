//! What a node refuses to play.

use gaussip_crypto::{Pairing, Rng};
use gaussip_mac::{FrameBuffer, fcs};
use gaussip_node::{Node, Settings, State};
use gaussip_rbf::{FastNetwork, Profile};

use crate::support::*;

/// Changes each audio packet that either node hears, and gives it a good FCS again.
fn tamper(world: &mut gaussip_sim::World, mut change: impl FnMut(&mut FrameBuffer) + 'static) {
    let listener = world.pairs[0][LISTENER].chip;
    world.air.add_hook(move |delivery| {
        if let (true, true, Some(heard)) =
            (is_audio(delivery), delivery.receiver == listener, &mut delivery.heard)
        {
            heard.frame.truncate(heard.frame.len() - fcs::LEN);
            change(&mut heard.frame);
            fcs::append(&mut heard.frame).unwrap();
        }
    });
}

#[test]
fn a_node_with_the_wrong_key_plays_nothing_and_never_replies() {
    let setup = drifting(1, 0.0);
    let mut world = idle(1, setup);
    let mut rng = Rng::new([9; 32]);
    let (stranger, _) = Pairing::generate(&mut rng);
    world.pairs[0][LISTENER].node =
        Node::new(setup.config, FastNetwork::new(Profile::Speech), [stranger], rng);
    world.pairs[0][CALLER].microphone.extend(tone(300.0, 32_000));
    world.dial(0, Settings::default().plan().unwrap());
    world.run_for(ms(2_000));

    let [caller, listener] = &world.pairs[0];
    assert_eq!((caller.node.state(), listener.node.state()), (State::Dialling, State::Listening));
    assert!(listener.speaker.is_empty() && listener.node.status().dropped.foreign > 0);
    assert_eq!(world.air.usage(listener.chip).frames, 0);
}

#[test]
fn a_packet_with_a_flipped_bit_is_dropped_and_counted() {
    let mut world = connected(1, drifting(1, 0.0), Settings::default());
    let before = call(&world.pairs[0][LISTENER]).heard.packets;
    let mut random = fastrand::Rng::with_seed(1);
    tamper(&mut world, move |frame| frame[random.usize(12..115)] ^= 1 << random.u32(..8));
    world.run_for(ms(500));

    let listener = &world.pairs[0][LISTENER];
    assert!(call(listener).heard.packets <= before + 1);
    assert!(listener.node.status().dropped.forged >= 49);
}

#[test]
fn a_replayed_packet_is_dropped_and_counted() {
    let mut world = connected(1, drifting(1, 0.0), Settings::default());
    let before = call(&world.pairs[0][LISTENER]).heard.packets;
    let mut first = None;
    tamper(&mut world, move |frame| *frame = first.get_or_insert(frame.clone()).clone());
    world.run_for(ms(500));

    let listener = &world.pairs[0][LISTENER];
    assert!(call(listener).heard.packets <= before + 2);
    assert!(listener.node.status().dropped.replayed >= 48);
}
