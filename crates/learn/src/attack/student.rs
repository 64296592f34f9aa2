//! The attacker's network in floats, and how it learns from a pair of positions.

use quadrop_base::Random;
use quadrop_base::error::{Result, ensure};
use quadrop_model::AttackNet;
use quadrop_training::checkpoint::packed;
use serde::{Deserialize, Serialize};

const UNITS: usize = AttackNet::UNITS;
type Row = [f32; UNITS];

/// How much of its partner's error is taken off a position's own. The two were dealt the same pieces and garbage, so
/// most of their luck is shared. Only the gap between two positions ever decides a move.
const SHARED: f32 = 0.7;
/// The rate of the weights, as a share of that of the units.
const WEIGHT_RATE: f32 = 0.03;

/// What a position picks of the table.
#[derive(Clone, Debug, Default)]
pub(super) struct Inputs {
    pub rows: Vec<u16>,
    pub facts: [u8; 7],
}

impl Inputs {
    fn unit_rows(&self) -> impl Iterator<Item = usize> {
        let facts = self.facts.iter().map(|&fact| AttackNet::FACTS.start + usize::from(fact));
        self.rows.iter().map(|&row| row.into()).chain(facts)
    }

    fn weight_rows(&self) -> impl Iterator<Item = usize> {
        self.facts.iter().map(|&fact| AttackNet::FACTS.end + usize::from(fact))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Student {
    #[serde(with = "packed")]
    table: Vec<f32>,
    /// How often each row has been changed. A row's steps shrink with the root of that, so a rare pattern learns fast.
    #[serde(with = "packed")]
    visits: Vec<u32>,
}

impl Student {
    /// The patterns that are rare start at 0, so that one which is never met does no harm.
    pub(super) fn new(random: &mut Random) -> Self {
        let entry = |place: usize| match place / UNITS {
            row if row >= AttackNet::FACTS.end => {
                if place.is_multiple_of(2) {
                    0.035
                } else {
                    -0.035
                }
            }
            row if row >= AttackNet::COLUMNS.start => 0.02 + 0.05 * random.normal() as f32,
            _ => 0.0,
        };
        Self { table: (0..AttackNet::ROWS * UNITS).map(entry).collect(), visits: vec![0; AttackNet::ROWS] }
    }

    /// One that goes on from a network, as if that had met each of its patterns a thousand times.
    pub(super) fn of(net: &AttackNet) -> Self {
        let entries =
            net.rows().iter().enumerate().flat_map(|(row, own)| own.map(|entry| f32::from(entry) / one(row)));
        let visits = net.rows().iter().map(|row| if *row == [0; _] { 0 } else { 1000 });
        Self { table: entries.collect(), visits: visits.collect() }
    }

    pub(super) fn rounded(&self, rules: &str, frame_cost: i32) -> Result<AttackNet> {
        let rows = self.table.as_chunks::<UNITS>().0;
        ensure!(rows.len() == self.visits.len(), "the table is cut short");
        let is_sound = self.table.iter().fold(true, |is_sound, entry| is_sound & (entry.abs() < 30.0));
        ensure!(is_sound, "a weight has grown past its limit of 30");
        let round =
            |(row, own): (usize, &Row)| own.map(|entry| (entry * one(row) + 0.5_f32.copysign(entry)) as i16);
        AttackNet::new(rules, frame_cost, rows.iter().enumerate().map(round))
    }

    fn sum(&self, rows: impl Iterator<Item = usize>) -> Row {
        let (table, mut sum) = (self.table.as_chunks::<UNITS>().0, [0.0; UNITS]);
        rows.for_each(|row| sum.iter_mut().zip(&table[row]).for_each(|(sum, entry)| *sum += entry));
        sum
    }

    fn add(&mut self, rows: impl Iterator<Item = usize>, slope: Row, rate: f32) {
        let table = self.table.as_chunks_mut::<UNITS>().0;
        for row in rows {
            self.visits[row] = self.visits[row].saturating_add(1);
            let step = rate / (self.visits[row] as f32 + 100.0).sqrt();
            table[row].iter_mut().zip(slope).for_each(|(entry, slope)| *entry += step * slope);
        }
    }

    /// Moves two positions toward their targets, and returns the square of the error in the gap between them.
    pub(super) fn learn(&mut self, pair: [(&Inputs, f32); 2], rate: f32) -> f32 {
        let passes = pair.map(|(inputs, target)| {
            let (units, weights) =
                (self.sum(inputs.unit_rows()).map(|unit| unit.max(0.0)), self.sum(inputs.weight_rows()));
            (
                units,
                weights,
                target - units.iter().zip(weights).map(|(unit, weight)| unit * weight).sum::<f32>(),
            )
        });
        for (own, (inputs, _)) in pair.into_iter().enumerate() {
            let (units, weights, error) = passes[own];
            let error = error - SHARED * passes[1 - own].2;
            let slope = std::array::from_fn(|i| if units[i] > 0.0 { error * weights[i] } else { 0.0 });
            self.add(inputs.unit_rows(), slope, rate);
            self.add(inputs.weight_rows(), units.map(|unit| error * unit), WEIGHT_RATE * rate);
        }
        (passes[0].2 - passes[1].2).powi(2)
    }
}

/// What 1 is in a row of the rounded table.
fn one(row: usize) -> f32 {
    if row < AttackNet::FACTS.end { AttackNet::UNIT } else { AttackNet::WEIGHT }
}
