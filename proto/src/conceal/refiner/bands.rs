//! The bands in which the networks see and shape a spectrum.

use microfft::Complex32;

pub(super) const BANDS: usize = 16;
/// In units of 125 Hz. Each band is a triangle that ends at its neighbours' centres.
const CENTRES: [usize; BANDS] = [0, 1, 2, 3, 4, 5, 7, 9, 11, 14, 18, 23, 30, 39, 50, 64];

/// Visits each bin below half the sample rate of a transform of `points`, with the band at or
/// below it and the share of the bin that belongs to the band above.
#[inline(always)]
pub(super) fn for_each_bin(points: usize, mut visit: impl FnMut(usize, usize, f32)) {
    let bins_a_unit = points / 2 / CENTRES[BANDS - 1];
    for band in 0..BANDS - 1 {
        let (start, end) = (CENTRES[band] * bins_a_unit, CENTRES[band + 1] * bins_a_unit);
        let step = 1.0 / (end - start) as f32;
        (start..end).for_each(|bin| visit(bin, band, (bin - start) as f32 * step));
    }
}

/// One `bin` of each of two real signals that were transformed as the parts of a complex one.
#[inline(always)]
pub(super) fn unpair<const POINTS: usize>(
    both: &[Complex32; POINTS],
    bin: usize,
) -> [Complex32; 2] {
    let (own, mirror) = (both[bin] * 0.5, both[(POINTS - bin) % POINTS].conj() * 0.5);
    let difference = own - mirror;
    [own + mirror, Complex32::new(difference.im, -difference.re)]
}
