//! Complex numbers, vectors and Hermitian matrices, each four at a time.

use core::array::from_fn;
use core::ops::{Add, Mul, Sub};

use wide::f32x4;

/// Four complex numbers: one bin of four signals, or four bins of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Complex {
    pub(super) re: f32x4,
    pub(super) im: f32x4,
}

impl Complex {
    pub(super) const ZERO: Self = Self { re: f32x4::ZERO, im: f32x4::ZERO };

    #[inline(always)]
    pub(super) fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    /// Multiplied by -i.
    #[inline(always)]
    pub(super) fn turned(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    #[inline(always)]
    pub(super) fn power(self) -> f32x4 {
        self.dot(self)
    }

    /// The real part of the product with the conjugate of `other`.
    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x4 {
        self.re * other.re + self.im * other.im
    }

    /// The [`dot`](Self::dot) product of each lane with the first.
    #[inline(always)]
    pub(super) fn with_first(self) -> f32x4 {
        self.re * self.re.to_array()[0] + self.im * self.im.to_array()[0]
    }

    /// The product with the conjugate of `other`.
    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        Self { re: self.dot(other), im: self.im * other.re - self.re * other.im }
    }

    /// Turns four bins of four signals into four signals of four bins, and back.
    #[inline(always)]
    pub(super) fn transpose(rows: [Self; 4]) -> [Self; 4] {
        let re = f32x4::transpose(from_fn(|row| rows[row].re));
        let im = f32x4::transpose(from_fn(|row| rows[row].im));
        from_fn(|row| Self { re: re[row], im: im[row] })
    }
}

impl Add for Complex {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let Self { re, im } = self;
        Self { re: re * other.re - im * other.im, im: re * other.im + im * other.re }
    }
}

impl Mul<f32x4> for Complex {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x4) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }
}

/// Pressure and the two gradients.
pub(super) type Vector = [Complex; 3];

/// A Hermitian matrix over pressure (p) and the gradients (x, y), as its upper triangle.
#[derive(Clone, Copy, Default)]
pub(super) struct Hermitian {
    pub(super) pp: f32x4,
    pub(super) xx: f32x4,
    pub(super) yy: f32x4,
    pub(super) px: Complex,
    pub(super) py: Complex,
    pub(super) xy: Complex,
}

impl Hermitian {
    #[inline(always)]
    pub(super) fn diagonal(pp: f32x4, gradients: f32x4) -> Self {
        Self { pp, xx: gradients, yy: gradients, ..Self::default() }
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
            p * self.pp + self.px * x + self.py * y,
            p.cross(self.px) + x * self.xx + self.xy * y,
            p.cross(self.py) + x.cross(self.xy) + y * self.yy,
        ]
    }

    /// This matrix times `middle` times this matrix.
    #[inline(always)]
    pub(super) fn around(&self, middle: &Self) -> Self {
        let real = |re| Complex { re, im: f32x4::ZERO };
        let column = |column: Vector| self.apply(&middle.apply(&column));
        let p = column([real(self.pp), self.px.conj(), self.py.conj()]);
        let x = column([self.px, real(self.xx), self.xy.conj()]);
        let y = column([self.py, self.xy, real(self.yy)]);
        Self { pp: p[0].re, xx: x[1].re, yy: y[2].re, px: x[0], py: y[0], xy: y[1] }
    }

    /// The inverse of a positive definite matrix, by elimination: cofactors would lose the
    /// determinant of a nearly singular one to rounding.
    #[inline(always)]
    pub(super) fn inverse(&self) -> Self {
        let first = f32x4::ONE / self.pp;
        let (a, b) = (self.px * first, self.py * first);
        let second = f32x4::ONE / (self.xx - a.dot(self.px));
        let rest = self.xy - self.py.cross(a);
        let c = rest * second;
        let yy = f32x4::ONE / (self.yy - b.dot(self.py) - c.dot(rest));
        let d = a * c - b;
        let (py, xy) = (d * yy, c * -yy);
        Self {
            pp: first + a.power() * second + d.dot(py),
            xx: second - c.dot(xy),
            yy,
            px: d.cross(xy) - a * second,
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
        Self { pp, xx, yy, px: self.px * factor, py: self.py * factor, xy: self.xy * factor }
    }
}
