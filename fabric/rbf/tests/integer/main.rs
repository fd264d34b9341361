//! The integer networks, against the equations in floating point.

mod classic;
mod exact;

/// A few tones and some noise, peaking below `level`.
fn sound(samples: usize, level: f64) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(7);
    let sample = |index| {
        let tones: f64 = [0.013, 0.057, 0.19].map(|step| (step * index as f64).sin()).iter().sum();
        (level * (tones + random.f64() - 0.5) / 3.5) as i16
    };
    (0..samples).map(sample).collect()
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
