//! What a comparison found, in order of survival.

use std::path::Path;

use quadrop_base::error::Result;
use quadrop_base::files;
use quadrop_base::text::joined;
use quadrop_run::plot::{self, Life};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::Estimate;

/// What a [`Comparison`](crate::Comparison) found. It serialises to the JSON of `quadrop compare`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComparisonReport {
    /// The first player's mean lines over the second's, and its 95% interval. There is none until both have converged
    /// and the second has cleared a line.
    pub ratio: Option<(f64, [f64; 2])>,
    /// Each player's name, in the order given.
    pub names: Vec<String>,
    /// Each player's own figures, likewise.
    pub sides: Vec<Estimate>,
    /// Indexes into `sides`, from the most mean lines down. One that has not converged comes before those that its lower
    /// bound beats, and otherwise last. [`Self::rank`] says which places are known.
    pub ranking: Vec<usize>,
    /// The steps that the models took, which repeat their figures.
    pub steps: u64,
    /// The command that repeats it, if every side is a model that was named.
    pub command: Option<String>,
}

impl ComparisonReport {
    pub(super) fn new(names: Vec<String>, sides: Vec<Estimate>, steps: u64, command: Option<String>) -> Self {
        let merit = |side: &Estimate| {
            let beaten =
                sides.iter().filter(|other| side.beats(other)).map(|other| other.mean_lines.next_up());
            if side.doubt.is_none() { side.mean_lines } else { beaten.fold(-1.0, f64::max) }
        };
        let mut ranking = Vec::from_iter(0..sides.len());
        ranking.sort_by(|&a, &b| merit(&sides[b]).total_cmp(&merit(&sides[a])));
        Self { ratio: sides[0].over(&sides[1]), names, sides, ranking, steps, command }
    }

    /// The rank, from 1, of the player in this place of the ranking. There is none until it has converged, nor while one
    /// that has not could be on either side of it.
    pub fn rank(&self, place: usize) -> Option<usize> {
        let own = &self.sides[*self.ranking.get(place)?];
        self.sides.iter().all(|side| side.doubt.is_none() || side.beats(own)).then_some(place + 1)
    }

    /// Whether the player in this place of the ranking is shown to beat the next, if there is one.
    pub fn beats_next(&self, place: usize) -> Option<bool> {
        let next = &self.sides[*self.ranking.get(place + 1)?];
        Some(self.sides[self.ranking[place]].beats(next))
    }

    /// Draws each player's life against its speed, as SVG.
    pub fn save_plot(&self, path: impl AsRef<Path>) -> Result<()> {
        let life = |&side: &usize| {
            let Estimate { mean_lines, ci95, pieces_per_second, .. } = self.sides[side];
            Life { name: &self.names[side], pieces_per_second, mean_lines, ci95 }
        };
        let (title, lives) = (self.shared_games(), Vec::from_iter(self.ranking.iter().map(life)));
        files::write(path.as_ref(), plot::lives(&title.unwrap_or_default(), &lives)?.as_bytes())
    }

    /// The rules and the pieces in words, if all sides had the same.
    #[doc(hidden)]
    pub fn shared_games(&self) -> Option<String> {
        let first = &self.sides[0].plan.conditions.deal;
        self.sides.iter().all(|side| side.plan.conditions.deal == *first).then(|| first.to_string())
    }

    /// `played`, `estimated`, or `mixed` if there are sides of both kinds.
    #[doc(hidden)]
    pub fn method(&self) -> &'static str {
        let first = self.sides[0].method();
        if self.sides.iter().all(|side| side.method() == first) { first } else { "mixed" }
    }

    /// The JSON of each place in the ranking.
    #[doc(hidden)]
    pub fn rows(&self) -> impl Iterator<Item = Value> {
        self.ranking.iter().enumerate().map(|(place, &side)| {
            let standing = json!({
                "rank": self.rank(place),
                "player": self.names[side],
                "side": side,
                "beats_next": self.beats_next(place),
                "pieces_per_second": self.sides[side].pieces_per_second,
            });
            joined([standing, self.side_json(side)])
        })
    }

    fn side_json(&self, side: usize) -> Value {
        joined([self.sides[side].figures(), json!({"settings": self.sides[side].plan.conditions.to_json()})])
    }
}

impl Serialize for ComparisonReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pair = json!({
            "ratio": self.ratio.map(|ratio| ratio.0),
            "ci95": self.ratio.map(|ratio| ratio.1),
            "a": self.side_json(0),
            "b": self.side_json(1),
        });
        let all = json!({
            "ranking": self.rows().collect::<Vec<_>>(),
            "method": self.method(),
            "converged": self.sides.iter().all(|side| side.doubt.is_none()),
            "steps": self.steps,
            "command": self.command,
        });
        joined((self.sides.len() == 2).then_some(pair).into_iter().chain([all])).serialize(serializer)
    }
}
