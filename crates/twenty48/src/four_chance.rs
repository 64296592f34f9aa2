//! The odds of a new tile.

use std::fmt;
use std::str::FromStr;

use quadrop_base::error::{Error, Result, ensure, invalid, quote};
use quadrop_base::keywords::words;
use serde::{Deserialize, Serialize};

const BILLION: u32 = 1_000_000_000;

/// The chance that a new tile is a 4 and not a 2, to nine decimal places. The default is 0.1.
///
/// ```
/// use quadrop::twenty48::FourChance;
///
/// assert_eq!("25%".parse::<FourChance>()?, FourChance::new(0.25)?);
/// assert_eq!(f64::from(FourChance::default()), 0.1);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct FourChance {
    billionths: u32,
}

impl Default for FourChance {
    fn default() -> Self {
        Self { billionths: BILLION / 10 }
    }
}

impl FourChance {
    /// A chance from 0 to 1.
    pub fn new(chance: f64) -> Result<Self> {
        ensure!((0.0..=1.0).contains(&chance), "the chance of a 4 must be from 0 to 1, not {chance}");
        Ok(Self { billionths: (chance * f64::from(BILLION)).round() as u32 })
    }

    /// Whether a draw from all the `u64`s makes a 4.
    #[inline(always)]
    pub(crate) fn is_met_by(self, draw: u64) -> bool {
        (u128::from(draw) * u128::from(BILLION)) >> 64 < self.billionths.into()
    }

    /// The chances of a 2 and of a 4.
    pub(crate) fn odds(self) -> [f32; 2] {
        [1.0 - f64::from(self), self.into()].map(|chance| chance as f32)
    }

    /// `None` for the default, which commands and checkpoints leave unsaid.
    #[doc(hidden)]
    pub fn if_unusual(self) -> Option<Self> {
        (self != Self::default()).then_some(self)
    }
}

impl From<FourChance> for f64 {
    fn from(chance: FourChance) -> Self {
        f64::from(chance.billionths) / f64::from(BILLION)
    }
}

impl TryFrom<f64> for FourChance {
    type Error = Error;

    fn try_from(chance: f64) -> Result<Self> {
        Self::new(chance)
    }
}

/// Takes `0.25` or `25%`.
impl FromStr for FourChance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
        let number = number.trim().parse::<f64>();
        Self::new(
            number.map_err(|_| invalid!("{} is not a chance, such as 0.1 or 10%", quote(text)))? / whole,
        )
    }
}

impl fmt::Display for FourChance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

words! { FourChance as "P": str::parse, }
