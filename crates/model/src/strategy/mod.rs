//! Weights for the objectives other than survival, and their text file.

mod terms;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use quadrop_base::error::{Error, Place, Result, Setting, ensure, invalid, quote};
use quadrop_base::files;
use quadrop_base::keywords::choices;
use quadrop_base::text::{self, Notes, printable, with_notes};

pub use self::terms::{AttackTerm, ScoreTerm};
use super::{MADE_BY, read_weights};

const VERSION: u32 = 1;
/// With this limit, no sum on a path of the attacking search overflows 32 bits.
const MAX_WEIGHT: f64 = 100.0;
const LIMIT_MB: u64 = 1;

choices! {
    /// What a player plays for. Its setting is called `objective`.
    ///
    /// ```
    /// assert_eq!("Attack".parse().ok(), Some(quadrop::Goal::Attack));
    /// ```
    pub enum Goal {
        /// As many lines as it can before a loss.
        Survive = "survive",
        /// As many points a line as it safely can.
        Score = "score",
        /// As much garbage for an opponent as it can, under guideline rules.
        Attack = "attack",
    }
}

impl Goal {
    fn terms(self) -> &'static [&'static str] {
        if self == Self::Attack { AttackTerm::NAMES } else { ScoreTerm::NAMES }
    }
}

/// The weights of an [`Attacker`](quadrop_engine::attack::Attacker) or a [`ScoreEvaluator`](quadrop_engine::eval::ScoreEvaluator).
///
/// As text they are a line that names the objective, and lines of `name weight`. A term that is left out weighs 0.
///
/// ```
/// use quadrop::{Goal, Strategy};
///
/// let strategy: Strategy = "objective attack\nattack 1\nholes -2.5".parse()?;
/// assert_eq!(strategy.goal(), Goal::Attack);
/// assert!(strategy.weights().any(|term| term == ("holes", -2.5)));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    goal: Goal,
    name: String,
    source: String,
    weights: Vec<f64>,
    warnings: Vec<String>,
}

impl Strategy {
    /// The trained weights that are built in as `attack`.
    pub fn attack() -> Self {
        Self::shipped(quadrop_models::ATTACK)
    }

    /// The trained weights that are built in as `score`.
    pub fn score() -> Self {
        Self::shipped(quadrop_models::SCORE)
    }

    /// The guesses that training starts from.
    #[doc(hidden)]
    pub fn untrained(goal: Goal) -> Self {
        Self::shipped(match goal {
            Goal::Attack => quadrop_models::ATTACK_START,
            _ => quadrop_models::SCORE_START,
        })
    }

    fn shipped(text: &str) -> Self {
        text.parse().expect("a test reads every shipped strategy")
    }

    /// The built-in one of this name, unless a file has the name too.
    #[doc(hidden)]
    pub fn builtin(name: &str) -> Option<Self> {
        match name.parse().ok().filter(|_| !Path::new(name).is_file())? {
            Goal::Attack => Some(Self::attack()),
            Goal::Score => Some(Self::score()),
            Goal::Survive => None,
        }
    }

    /// A built-in strategy or a file of one. `None` if the name is something else, such as a model.
    #[doc(hidden)]
    pub fn find(name: &str) -> Result<Option<Self>> {
        let start = text::decode(&files::start(name.as_ref())).unwrap_or_default();
        if Self::recognises(&start) && super::Model::builtin(name).is_err() {
            return Self::load(name).map(Some);
        }
        Ok(Self::builtin(name))
    }

    pub(crate) fn recognises(text: &str) -> bool {
        objective_line(text).is_some_and(|(_, word)| word.parse::<Goal>().is_ok())
    }

    /// Reads a file of at most 1 MB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let strategy = Self::from_bytes(&files::read(path, LIMIT_MB)?).in_file(path)?;
        let warnings = strategy.warnings.iter().map(|warning| format!("{name}, {warning}")).collect();
        Ok(Self { name, warnings, ..strategy })
    }

    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        text::decode(bytes)?.parse()
    }

    /// Writes the file that [`Self::load`] reads, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), self.to_string().as_bytes())
    }

    /// The same terms with other weights, rounded to four decimals and kept within the limit.
    #[doc(hidden)]
    pub fn with_weights(&self, weights: &[f64], source: &str) -> Self {
        let rounded = |weight: &f64| (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * 1e4).round() / 1e4;
        Self { weights: weights.iter().map(rounded).collect(), source: source.to_owned(), ..self.clone() }
    }

    /// What it plays for.
    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// The path of its file, or else its objective.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The command that trained it. Empty if unknown.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Each term's name and weight.
    pub fn weights(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.goal.terms().iter().copied().zip(self.weights.iter().copied())
    }

    /// What was skipped when it was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The weights in the order of the terms, if they are for this goal.
    #[doc(hidden)]
    pub fn values_for(&self, goal: Goal) -> Result<&[f64]> {
        let (name, objective) = (quote(&self.name), Setting("objective"));
        ensure!(self.goal == goal, "{name} is for {objective} {}, not {goal}", self.goal);
        Ok(&self.weights)
    }

    /// A checksum of all that decides its moves.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> String {
        let bytes: Vec<_> = self.weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        format!("{:08x}", crc32fast::hash(&bytes))
    }

    fn read(text: &str, notes: &mut Notes) -> Result<Self> {
        let (line, word) = objective_line(text)
            .ok_or_else(|| invalid!("these weights need a line `objective attack` or `objective score`"))?;
        let goal: Goal = word.parse().on_line(line)?;
        ensure!(goal != Goal::Survive, "line {line}: weights for survival name no objective");
        let find = |name: &str| {
            let plain = name.to_lowercase().replace([' ', '-'], "_");
            goal.terms().iter().copied().find(|&term| term == plain).ok_or_else(|| {
                invalid!("{} is not a term for {goal}; `quadrop models {goal}` lists them", quote(name))
            })
        };
        let mut weights = vec![None; goal.terms().len()];
        let add = |name: &str, weight: f64| {
            ensure!(weight.abs() <= MAX_WEIGHT, "{name} weighs {weight}, and the limit is ±{MAX_WEIGHT}");
            let place = goal.terms().iter().position(|&term| term == name).expect("it was found there");
            ensure!(weights[place].replace(weight).is_none(), "{name} has two weights");
            Ok(())
        };
        let others = (1..).zip(text.lines()).map(|(number, own)| if number == line { "" } else { own });
        read_weights(&others.collect::<Vec<_>>().join("\n"), VERSION, notes, find, add)?;
        ensure!(
            weights.iter().any(Option::is_some),
            "there are no weights; give a term and its weight on each line"
        );
        let source = text.lines().find_map(|line| line.strip_prefix(MADE_BY)).unwrap_or_default().to_owned();
        let weights = weights.into_iter().map(Option::unwrap_or_default).collect();
        Ok(Self { goal, name: goal.to_string(), source, weights, warnings: Vec::new() })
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

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (strategy, warnings) = with_notes(|notes| Self::read(text, notes));
        Ok(Self { warnings, ..strategy? })
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.source.is_empty() {
            writeln!(f, "{MADE_BY}{}", printable(&self.source))?;
        }
        writeln!(f, "version {VERSION}\nobjective {}", self.goal)?;
        self.weights().try_for_each(|(name, weight)| writeln!(f, "{name:<20} {weight}"))
    }
}
