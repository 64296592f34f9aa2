//! The weights of the players for attack and for score, and their text.

mod names;

use std::fmt;

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::keywords::choices;
use quadrop_base::text::{self, Notes};

pub use self::names::{AttackTerm, ScoreTerm};
use super::read_weights;

const VERSION: u32 = 1;
/// With this limit, no sum on a path of the attacking search overflows 32 bits.
const MAX_WEIGHT: f64 = 100.0;

choices! {
    /// What a player plays for.
    pub enum Objective {
        /// As many lines as it can before a loss.
        Survive = "survive",
        /// As many points a line as it safely can.
        Score = "score",
        /// As much garbage for an opponent as it can, under guideline or tetrio rules.
        Attack = "attack",
    }
}

impl Objective {
    fn terms(self) -> &'static [&'static str] {
        if self == Self::Attack { AttackTerm::NAMES } else { ScoreTerm::NAMES }
    }
}

/// A weight for each term of an objective. As text they are a line that names the objective, and lines of
/// `name weight`. A term that is left out weighs 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub objective: Objective,
    pub weights: Vec<f64>,
}

impl Terms {
    pub(crate) fn recognises(text: &str) -> bool {
        objective_line(text).is_some_and(|(_, word)| word.parse::<Objective>().is_ok())
    }

    /// The same terms with other weights, rounded to four decimals and kept within the limit.
    pub fn with_weights(&self, weights: &[f64]) -> Self {
        let rounded = |weight: &f64| (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * 1e4).round() / 1e4;
        Self { weights: weights.iter().map(rounded).collect(), objective: self.objective }
    }

    /// Each term's name and weight.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.objective.terms().iter().copied().zip(self.weights.iter().copied())
    }

    pub(crate) fn read(text: &str, notes: &mut Notes) -> Result<Self> {
        let (line, word) = objective_line(text)
            .ok_or_else(|| invalid!("these weights need a line `objective attack` or `objective score`"))?;
        let objective: Objective = word.parse().on_line(line)?;
        ensure!(objective != Objective::Survive, "line {line}: weights for survival name no objective");
        let find = |name: &str| {
            let plain = name.to_lowercase().replace([' ', '-'], "_");
            objective.terms().iter().copied().find(|&term| term == plain).ok_or_else(|| {
                invalid!(
                    "{} is not a term for {objective}; `quadrop models {objective}` lists them",
                    quote(name)
                )
            })
        };
        let mut weights = vec![None; objective.terms().len()];
        let add = |name: &str, weight: f64| {
            ensure!(weight.abs() <= MAX_WEIGHT, "{name} weighs {weight}, and the limit is ±{MAX_WEIGHT}");
            let place = objective.terms().iter().position(|&term| term == name).expect("it was found there");
            ensure!(weights[place].replace(weight).is_none(), "{name} has two weights");
            Ok(())
        };
        let others = (1..).zip(text.lines()).map(|(number, own)| if number == line { "" } else { own });
        read_weights(&others.collect::<Vec<_>>().join("\n"), VERSION, notes, find, add)?;
        ensure!(
            weights.iter().any(Option::is_some),
            "there are no weights; give a term and its weight on each line"
        );
        let weights = weights.into_iter().map(Option::unwrap_or_default).collect();
        Ok(Self { objective, weights })
    }
}

/// The number of the first line that is `objective` and one word, and that word.
fn objective_line(text: &str) -> Option<(usize, &str)> {
    text::uncommented_lines(text).find_map(|(number, line)| {
        let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let (key, word) = (words.next()?, words.next()?);
        (key.eq_ignore_ascii_case("objective") && words.next().is_none()).then_some((number, word))
    })
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version {VERSION}\nobjective {}", self.objective)?;
        self.named().try_for_each(|(name, weight)| writeln!(f, "{name:<20} {weight}"))
    }
}
