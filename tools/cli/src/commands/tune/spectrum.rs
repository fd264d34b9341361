//! Power spectra by Welch's method.

use std::f32::consts::PI;

use gaussip::audio::FULL_SCALE;
use realfft::RealFftPlanner;

use super::RATE_HZ;

const WINDOW: usize = 1_024;
const HOP: usize = WINDOW / 2;

/// Mean power in each band, where a full-scale sine has 1.
pub(super) struct Spectrum(Vec<f64>);

impl Spectrum {
    pub(super) fn of(pieces: &[Vec<i16>]) -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
        let (mut block, mut bands) = (fft.make_input_vec(), fft.make_output_vec());
        let gain = 4.0 / (FULL_SCALE * WINDOW as f32);
        // Half a sample off, so that no sample is weighted with zero.
        let hann = |index: usize| gain * (PI * (index as f32 + 0.5) / WINDOW as f32).sin().powi(2);
        let window: Vec<f32> = (0..WINDOW).map(hann).collect();

        let (mut power, mut count) = (vec![0.0; bands.len()], 0.0);
        for piece in pieces {
            for start in (0..=piece.len().saturating_sub(WINDOW)).step_by(HOP) {
                let samples = piece[start..].iter().chain(std::iter::repeat(&0));
                for ((slot, &sample), weight) in block.iter_mut().zip(samples).zip(&window) {
                    *slot = f32::from(sample) * weight;
                }
                fft.process(&mut block, &mut bands).expect("the FFT made these buffers");
                power
                    .iter_mut()
                    .zip(&bands)
                    .for_each(|(sum, band)| *sum += f64::from(band.norm_sqr()));
                count += 1.0;
            }
        }
        Self(power.into_iter().map(|sum| sum / count).collect())
    }

    /// The power that `other` lacks or adds, band by band, as a share of this one's.
    pub(super) fn error_of(&self, other: &Self) -> f64 {
        let difference: f64 = self.0.iter().zip(&other.0).map(|(a, b)| (a - b).abs()).sum();
        difference / self.0.iter().sum::<f64>()
    }

    /// Each band above 0 Hz, as its frequency and its level in dBFS.
    pub(super) fn levels(&self) -> impl Iterator<Item = (f64, f64)> {
        let band_hz = f64::from(RATE_HZ) / WINDOW as f64;
        let level =
            move |(band, power): (usize, &f64)| (band as f64 * band_hz, 10.0 * power.log10());
        self.0.iter().enumerate().skip(1).map(level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sine_shows_at_its_frequency_and_level() {
        let sine = (0..4_096).map(|i| (16_384.0 * (2.0 * PI * i as f32 / 16.0).sin()) as i16);
        let spectrum = Spectrum::of(&[sine.collect()]);
        let (hz, dbfs) = spectrum.levels().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!(hz == 3_000.0 && (dbfs + 6.02).abs() < 0.05, "{hz} Hz, {dbfs} dBFS");
    }
}
