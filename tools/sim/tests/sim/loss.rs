use gaussip_sim::air::{Loss, LossError};

fn draw(mut loss: Loss, count: usize) -> Vec<bool> {
    (0..count).map(|_| loss.next_is_lost()).collect()
}

/// The share lost, and the mean run of losses.
fn statistics(loss: Loss) -> (f64, f64) {
    let packets = draw(loss, 200_000);
    let lost = packets.iter().filter(|&&lost| lost).count() as f64;
    let runs = packets.chunk_by(|a, b| a == b).filter(|run| run[0]).count() as f64;
    (lost / packets.len() as f64, lost / runs)
}

#[test]
fn share_and_mean_burst_are_as_asked() {
    let (share, burst) = statistics(Loss::independent(0.2, 1).unwrap());
    assert!((share - 0.2).abs() < 0.005 && (burst - 1.25).abs() < 0.02, "{share} {burst}");
    let (share, burst) = statistics(Loss::bursts(0.3, 4.0, 1).unwrap());
    assert!((share - 0.3).abs() < 0.01 && (burst - 4.0).abs() < 0.1, "{share} {burst}");
    assert_eq!(statistics(Loss::bursts(0.0, 4.0, 1).unwrap()).0, 0.0);
    assert_eq!(statistics(Loss::bursts(1.0, 4.0, 1).unwrap()).0, 1.0);
}

#[test]
fn the_seed_decides_the_losses() {
    let losses = |seed| draw(Loss::independent(0.5, seed).unwrap(), 64);
    assert_eq!(losses(1), losses(1));
    assert_ne!(losses(1), losses(2));
}

#[test]
fn impossible_processes_are_refused() {
    assert_eq!(Loss::independent(f64::NAN, 1).unwrap_err(), LossError::Share);
    assert!(Loss::bursts(0.8, 2.0, 1).unwrap_err().to_string().contains("at least 4.00 packets"));
    assert!(Loss::bursts(0.8, 4.0, 1).is_ok());
    assert!(Loss::bursts(0.1, f64::NAN, 1).is_err());
    assert_eq!(Loss::trace("1\n\n2\n").unwrap_err(), LossError::TraceLine(3));
    assert_eq!(Loss::trace("\n").unwrap_err(), LossError::EmptyTrace);
}

#[test]
fn a_trace_repeats_however_it_was_saved() {
    for text in ["1\n0\n0", "\u{FEFF}1\r\n0 \r\n\r\n0\r\n"] {
        assert_eq!(draw(Loss::trace(text).unwrap(), 5), [true, false, false, true, false]);
    }
}
