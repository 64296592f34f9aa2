//! The speed of one workload.

use quadrop_base::text::joined;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Cost, Profile};
use crate::Conditions;

/// The speed of a [`Workload`](super::Workload). It serialises to one of the `results` of `quadrop bench`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The name of the workload.
    pub name: &'static str,
    /// The pieces placed in each repeat, or the nodes of a perft.
    pub pieces: u64,
    /// The placements that the player weighed in each repeat, if it counts them.
    pub evaluations: u64,
    /// A checksum of the moves, which is the same on every machine, back end and thread count.
    pub signature: u32,
    /// The time of each repeat, from the fastest.
    pub seconds: Vec<f64>,
    /// The median of the repeats, by each measure.
    pub median: Cost,
    /// Where the time went, if that was asked for.
    pub profile: Option<Profile>,
    #[doc(hidden)]
    pub conditions: Conditions,
}

/// What one run did.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub pieces: u64,
    pub evaluations: u64,
    pub signature: u32,
    pub cost: Cost,
}

/// Joins checksums into one.
pub(super) fn signature(parts: impl IntoIterator<Item = u32>) -> u32 {
    crc32fast::hash(&parts.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

impl Run {
    pub(super) fn of_perft(nodes: u64, cost: Cost) -> Self {
        Self { pieces: nodes, evaluations: nodes, signature: crc32fast::hash(&nodes.to_le_bytes()), cost }
    }
}

impl Timing {
    /// That of `whole`, at the speeds of `runs`, which may be shorter. With none it has its own speed.
    pub(super) fn new(name: &'static str, conditions: Conditions, whole: Run, runs: &[Run]) -> Self {
        let Run { pieces, evaluations, signature, .. } = whole;
        let runs = if runs.is_empty() { &[whole] } else { runs };
        let costs: Vec<_> =
            runs.iter().map(|run| run.cost.times(pieces as f64 / run.pieces as f64)).collect();
        let mut seconds: Vec<_> = costs.iter().map(|cost| cost.seconds).collect();
        seconds.sort_by(f64::total_cmp);
        Self {
            name,
            pieces,
            evaluations,
            signature,
            seconds,
            median: Cost::median(&costs),
            profile: None,
            conditions,
        }
    }

    /// The pieces a second of the slowest repeat, the median and the fastest.
    pub(super) fn speeds(&self) -> [f64; 3] {
        [self.seconds[self.seconds.len() - 1], self.median.seconds, self.seconds[0]]
            .map(|seconds| self.pieces as f64 / seconds)
    }

    /// The speed of the median repeat.
    pub fn pieces_per_second(&self) -> f64 {
        self.pieces as f64 / self.median.seconds
    }

    /// The same, in placements weighed.
    pub fn evaluations_per_second(&self) -> f64 {
        self.evaluations as f64 / self.median.seconds
    }

    /// The time of the slowest repeat less that of the fastest, as a share of the median. One repeat has none.
    pub fn spread(&self) -> Option<f64> {
        let [fastest, .., slowest] = self.seconds[..] else { return None };
        Some((slowest - fastest) / self.median.seconds)
    }
}

impl Serialize for Timing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let speeds = json!({
            "name": self.name,
            "pieces_per_second": self.pieces_per_second(),
            "evaluations_per_second": self.evaluations_per_second(),
            "spread": self.spread(),
        });
        // The list of all times takes the place of the median's.
        let rest = json!({
            "seconds": self.seconds,
            "pieces": self.pieces,
            "evaluations": self.evaluations,
            "signature": format!("{:08x}", self.signature),
            "profile": self.profile,
            "settings": self.conditions.to_json(),
        });
        joined([speeds, json!(self.median), rest]).serialize(serializer)
    }
}
