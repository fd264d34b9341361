//! Complex vectors and Hermitian matrices, for four bins at a time.

use core::ops::{Add, Mul, Sub};

use gaussip_rbf::fourier::Quad;
use wide::f32x4;

/// What filtering needs of complex numbers, beyond what a transform does.
pub(super) trait Complex: Copy {
    fn conj(self) -> Self;

    fn times(self, factor: f32x4) -> Self;

    /// The real part of the product with the conjugate of `other`.
    fn dot(self, other: Self) -> f32x4;

    /// The product with the conjugate of `other`.
    fn cross(self, other: Self) -> Self;

    #[inline(always)]
    fn power(self) -> f32x4 {
        self.dot(self)
    }
}

impl Complex for Quad {
    #[inline(always)]
    fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    #[inline(always)]
    fn times(self, factor: f32x4) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x4 {
        self.re * other.re + self.im * other.im
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self {
        Self { re: self.dot(other), im: self.im * other.re - self.re * other.im }
    }
}

/// Pressure and the two gradients.
pub(super) type Vector = [Quad; 3];

/// A Hermitian matrix over pressure (p) and the gradients (x, y), as its upper triangle.
#[derive(Clone, Copy)]
pub(super) struct Hermitian {
    pub(super) pp: f32x4,
    pub(super) xx: f32x4,
    pub(super) yy: f32x4,
    pub(super) px: Quad,
    pub(super) py: Quad,
    pub(super) xy: Quad,
}

impl Hermitian {
    pub(super) const ZERO: Self = Self::diagonal(f32x4::ZERO, f32x4::ZERO);

    #[inline(always)]
    pub(super) const fn diagonal(pp: f32x4, gradients: f32x4) -> Self {
        Self { pp, xx: gradients, yy: gradients, px: Quad::ZERO, py: Quad::ZERO, xy: Quad::ZERO }
    }

    /// The vector times its conjugate transpose.
    #[inline(always)]
    pub(super) fn outer(&[p, x, y]: &Vector) -> Self {
        let (pp, xx, yy) = (p.power(), x.power(), y.power());
        Self { pp, xx, yy, px: p.cross(x), py: p.cross(y), xy: x.cross(y) }
    }

    #[inline(always)]
    pub(super) fn trace(&self) -> f32x4 {
        self.pp + self.xx + self.yy
    }

    /// The trace of the product of the two.
    #[inline(always)]
    pub(super) fn dot(&self, other: &Self) -> f32x4 {
        let upper = self.px.dot(other.px) + self.py.dot(other.py) + self.xy.dot(other.xy);
        self.pp * other.pp + self.xx * other.xx + self.yy * other.yy + upper + upper
    }

    #[inline(always)]
    pub(super) fn apply(&self, &[p, x, y]: &Vector) -> Vector {
        [
            p.times(self.pp) + self.px * x + self.py * y,
            p.cross(self.px) + x.times(self.xx) + self.xy * y,
            p.cross(self.py) + x.cross(self.xy) + y.times(self.yy),
        ]
    }

    /// This matrix times `middle` times this matrix.
    #[inline(always)]
    pub(super) fn around(&self, middle: &Self) -> Self {
        let real = |re| Quad { re, im: f32x4::ZERO };
        let p = self.apply(&middle.apply(&[real(self.pp), self.px.conj(), self.py.conj()]));
        let x = self.apply(&middle.apply(&[self.px, real(self.xx), self.xy.conj()]));
        let y = self.apply(&middle.apply(&[self.py, self.xy, real(self.yy)]));
        Self { pp: p[0].re, xx: x[1].re, yy: y[2].re, px: x[0], py: y[0], xy: y[1] }
    }

    /// The inverse of a positive definite matrix, by elimination: cofactors would lose the
    /// determinant of a nearly singular one to rounding.
    #[inline(always)]
    pub(super) fn inverse(&self) -> Self {
        let first = f32x4::ONE / self.pp;
        let (a, b) = (self.px.times(first), self.py.times(first));
        let second = f32x4::ONE / (self.xx - a.dot(self.px));
        let rest = self.xy - self.py.cross(a);
        let c = rest.times(second);
        let yy = f32x4::ONE / (self.yy - b.dot(self.py) - c.dot(rest));
        let d = a * c - b;
        let (py, xy) = (d.times(yy), c.times(-yy));
        Self {
            pp: first + a.power() * second + d.dot(py),
            xx: second - c.dot(xy),
            yy,
            px: d.cross(xy) - a.times(second),
            py,
            xy,
        }
    }
}

impl Add for Hermitian {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (pp, xx, yy) = (self.pp + other.pp, self.xx + other.xx, self.yy + other.yy);
        Self { pp, xx, yy, px: self.px + other.px, py: self.py + other.py, xy: self.xy + other.xy }
    }
}

impl Sub for Hermitian {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (pp, xx, yy) = (self.pp - other.pp, self.xx - other.xx, self.yy - other.yy);
        Self { pp, xx, yy, px: self.px - other.px, py: self.py - other.py, xy: self.xy - other.xy }
    }
}

impl Mul<f32x4> for Hermitian {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x4) -> Self {
        let (pp, xx, yy) = (self.pp * factor, self.xx * factor, self.yy * factor);
        Self {
            pp,
            xx,
            yy,
            px: self.px.times(factor),
            py: self.py.times(factor),
            xy: self.xy.times(factor),
        }
    }
}
