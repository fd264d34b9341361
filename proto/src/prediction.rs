//! Linear prediction. Taps are for the newest value first.

/// The predictor that fits an autocorrelation best.
pub(crate) struct Fit<const ORDER: usize> {
    pub(crate) taps: [f32; ORDER],
    pub(crate) reflections: [f32; ORDER],
    /// The power that it leaves unpredicted.
    pub(crate) error: f32,
}

/// The Levinson-Durbin recursion, to as many taps as `correlation` has lags after its first.
#[inline]
pub(crate) fn levinson<const ORDER: usize>(correlation: &[f32]) -> Fit<ORDER> {
    let mut fit = Fit { taps: [0.0; ORDER], reflections: [0.0; ORDER], error: correlation[0] };
    for order in 0..correlation.len() - 1 {
        let explained: f32 = (0..order).map(|k| fit.taps[k] * correlation[order - k]).sum();
        let unexplained = correlation[order + 1] - explained;
        if unexplained.abs() >= fit.error {
            // Silence, or rounding has used up the precision; another pole would be unstable.
            break;
        }
        let reflection = unexplained / fit.error;
        lengthen(&mut fit.taps, order, reflection);
        fit.reflections[order] = reflection;
        fit.error *= 1.0 - reflection * reflection;
    }
    fit
}

/// Gives a predictor of `order` taps one more.
#[inline]
pub(crate) fn lengthen(taps: &mut [f32], order: usize, reflection: f32) {
    for near in 0..order.div_ceil(2) {
        let (far, pair) = (order - 1 - near, (taps[near], taps[order - 1 - near]));
        (taps[near], taps[far]) = (pair.0 - reflection * pair.1, pair.1 - reflection * pair.0);
    }
    taps[order] = reflection;
}
