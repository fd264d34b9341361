//! The one-use code that a person carries from one device to the other.

use core::fmt;
use core::str::FromStr;

use zeroize::ZeroizeOnDrop;

use crate::Rng;

const DIGITS: usize = 8;

/// Eight random digits. `Display` shows them as `1234-5678`, and `Debug` does not.
///
/// `FromStr` takes them as people type or paste them, with any spaces, dashes or dots.
#[derive(Clone, ZeroizeOnDrop)]
pub struct Code([u8; DIGITS]);

impl Code {
    /// Draws a code.
    pub fn generate(rng: &mut Rng) -> Self {
        // Reducing 64 bits to one digit leaves a bias below 2^-60.
        Self(core::array::from_fn(|_| b'0' + (u64::from_le_bytes(rng.bytes()) % 10) as u8))
    }

    /// The digits in ASCII: CPace's password.
    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The text was not eight digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a code is eight digits, as the other device shows it")]
pub struct CodeError;

impl FromStr for Code {
    type Err = CodeError;

    fn from_str(text: &str) -> Result<Self, CodeError> {
        // Chat programs turn a hyphen into a typographic dash or a minus sign.
        let is_dash = |c| matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}');
        let mut typed = text.chars().filter(|&c| !(c.is_whitespace() || c == '.' || is_dash(c)));
        let mut code = Self([0; DIGITS]);
        for digit in &mut code.0 {
            *digit = typed.next().filter(char::is_ascii_digit).ok_or(CodeError)? as u8;
        }
        typed.next().map_or(Ok(code), |_| Err(CodeError))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = str::from_utf8(&self.0).map_err(|_| fmt::Error)?;
        let (first, second) = digits.split_at(DIGITS / 2);
        write!(f, "{first}-{second}")
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Code").finish_non_exhaustive()
    }
}
