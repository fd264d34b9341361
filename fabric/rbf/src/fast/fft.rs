//! A complex FFT of 80 or 240 points, four at a time.
//!
//! The points are dealt into four lanes. Each lane gets a prime-factor transform (4 x 5, or
//! 4 x 3 x 5), which needs no twiddles, and a last radix-4 pass joins the lanes.

use core::array::from_fn;
use core::ops::{Add, Mul, Sub};

use wide::f32x4;

use crate::math::cos_sin;

/// Four complex numbers.
#[derive(Clone, Copy)]
pub struct Quad {
    /// The real parts.
    pub re: f32x4,
    /// The imaginary parts.
    pub im: f32x4,
}

/// The transform of `4 * QUADS` points. `QUADS` is 20 or 60.
pub struct Fft<const QUADS: usize> {
    twiddles: [Quad; QUADS],
}

impl<const QUADS: usize> Fft<QUADS> {
    /// The prime-factor passes leave bin `k` at `k * SCRAMBLE`, modulo `QUADS`.
    const SCRAMBLE: usize =
        QUADS / 4 + QUADS / 5 + if QUADS.is_multiple_of(3) { QUADS / 3 } else { 0 };

    /// Computes the twiddles, which is best left to the compiler.
    #[expect(clippy::new_without_default, reason = "`default` cannot fill a static")]
    pub const fn new() -> Self {
        let mut twiddles = [Quad::ZERO; QUADS];
        let mut bin = 0;
        while bin < QUADS {
            twiddles[bin] = Quad::spiral(1.0, 0.0, -(bin as f64) / (4 * QUADS) as f64);
            bin += 1;
        }
        Self { twiddles }
    }

    /// Transforms `points`, which it uses as scratch space, into `bins`.
    pub fn transform(&self, points: &mut [Quad; QUADS], bins: &mut [Quad; QUADS]) {
        Self::pass(points, radix_4);
        Self::pass(points, radix_5);
        if QUADS.is_multiple_of(3) {
            Self::pass(points, radix_3);
        }
        for group in 0..QUADS / 4 {
            let rows: [Quad; 4] = from_fn(|row| {
                let bin = 4 * group + row;
                points[bin * Self::SCRAMBLE % QUADS] * self.twiddles[bin]
            });
            let re = f32x4::transpose(rows.map(|row| row.re));
            let im = f32x4::transpose(rows.map(|row| row.im));
            let joined = radix_4(from_fn(|lane| Quad { re: re[lane], im: im[lane] }));
            for (quarter, quad) in joined.into_iter().enumerate() {
                bins[group + quarter * QUADS / 4] = quad;
            }
        }
    }

    #[inline(always)]
    fn pass<const RADIX: usize>(
        points: &mut [Quad; QUADS],
        butterfly: impl Fn([Quad; RADIX]) -> [Quad; RADIX],
    ) {
        for group in 0..QUADS / RADIX {
            let places: [usize; RADIX] = from_fn(|leg| {
                let place = group * RADIX + leg * (QUADS / RADIX);
                if place < QUADS { place } else { place - QUADS }
            });
            let results = butterfly(from_fn(|leg| points[places[leg]]));
            for leg in 0..RADIX {
                points[places[leg]] = results[leg];
            }
        }
    }
}

#[inline(always)]
fn radix_3([a, b, c]: [Quad; 3]) -> [Quad; 3] {
    const SIN: f32 = cos_sin(1.0 / 3.0).1 as f32;
    let (even, odd) = (a - (b + c).scaled(0.5), (b - c).scaled(SIN).turned());
    [a + (b + c), even + odd, even - odd]
}

#[inline(always)]
fn radix_4([a, b, c, d]: [Quad; 4]) -> [Quad; 4] {
    let odd = (b - d).turned();
    [(a + c) + (b + d), (a - c) + odd, (a + c) - (b + d), (a - c) - odd]
}

#[inline(always)]
fn radix_5([a, b, c, d, e]: [Quad; 5]) -> [Quad; 5] {
    const ONE: (f64, f64) = cos_sin(0.2);
    const TWO: (f64, f64) = cos_sin(0.4);
    let (cos_1, sin_1, cos_2, sin_2) = (ONE.0 as f32, ONE.1 as f32, TWO.0 as f32, TWO.1 as f32);
    let even_1 = a + (b + e).scaled(cos_1) + (c + d).scaled(cos_2);
    let even_2 = a + (b + e).scaled(cos_2) + (c + d).scaled(cos_1);
    let odd_1 = ((b - e).scaled(sin_1) + (c - d).scaled(sin_2)).turned();
    let odd_2 = ((b - e).scaled(sin_2) - (c - d).scaled(sin_1)).turned();
    [a + (b + e) + (c + d), even_1 + odd_1, even_2 + odd_2, even_2 - odd_2, even_1 - odd_1]
}

impl Quad {
    /// Four zeros.
    pub const ZERO: Self = Self { re: f32x4::ZERO, im: f32x4::ZERO };

    /// Four numbers of one `radius`, at angles that begin at `start` and are `step` turns apart.
    pub const fn spiral(radius: f64, start: f64, step: f64) -> Self {
        let (mut re, mut im, mut lane) = ([0.0; 4], [0.0; 4], 0);
        while lane < 4 {
            let (cos, sin) = cos_sin(start + step * lane as f64);
            (re[lane], im[lane]) = ((radius * cos) as f32, (radius * sin) as f32);
            lane += 1;
        }
        Self { re: f32x4::from_array(re), im: f32x4::from_array(im) }
    }

    #[inline(always)]
    fn scaled(self, factor: f32) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// Multiplied by -i.
    #[inline(always)]
    fn turned(self) -> Self {
        Self { re: self.im, im: -self.re }
    }
}

impl Add for Quad {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Quad {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Quad {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.re * other.im + self.im * other.re,
        }
    }
}
