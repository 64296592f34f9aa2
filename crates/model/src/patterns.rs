//! The pattern network, as plain integers. docs/models.md defines the patterns.
//!
//! Its first layer is a sum of table rows, one for each of the 38 patterns on a board of 10 rows. A small
//! dense head turns that sum into a log risk. All of it is in fixed point, so a score is the same everywhere.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use quadrop_base::error::{Result, ensure};
use quadrop_simd::{Pages, zeroed_pages};

use super::{CalmNet, View};
use crate::WIDTH;

/// One row of the table. Units past a network's width are zero.
pub type TableRow = [i16; PatternNet::MAX_WIDTH];

/// Any `u16` indexes the table, so a kernel needs no bounds check. The rows past the patterns take no memory.
pub type Table = [TableRow; 1 << 16];

/// A kind of pattern. The families lie in the table in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A column's place and its cells.
    Column,
    /// The place of three neighbouring columns, and their heights.
    Window,
    /// A row's kind and its cells.
    Row,
    /// A row's place, its kind, and its counts of holes and of open cells.
    Level,
}

impl Family {
    pub const ALL: [Self; 4] = [Self::Column, Self::Window, Self::Row, Self::Level];
    /// The rows of the table.
    pub const PATTERNS: usize = Self::Level.rows().end;
    /// The patterns on one board.
    pub const ON_A_BOARD: usize = WIDTH + (WIDTH - 2) + 2 * PatternNet::ROWS;

    /// The ranges of the numbers that make up a pattern's index, most significant first.
    pub const fn digits(self) -> &'static [usize] {
        match self {
            Self::Column => &[WIDTH, 1 << PatternNet::ROWS],
            Self::Window => &[WIDTH - 2, 11, 11, 11],
            Self::Row => &[6, 1 << WIDTH],
            Self::Level => &[PatternNet::ROWS, 6, 4, 11],
        }
    }

    /// The family's rows of the table.
    pub const fn rows(self) -> Range<usize> {
        let start = if self as usize == 0 { 0 } else { Self::ALL[self as usize - 1].rows().end };
        let (mut count, mut digit) = (1, 0);
        while digit < self.digits().len() {
            count *= self.digits()[digit];
            digit += 1;
        }
        start..start + count
    }

    /// How many of its patterns a board has.
    pub const fn places(self) -> usize {
        if let Self::Row = self { PatternNet::ROWS } else { self.digits()[0] }
    }

    /// For each pattern on a board, the rows of the table that it can be.
    pub(crate) fn choices() -> impl Iterator<Item = Range<usize>> {
        Self::ALL.into_iter().flat_map(|family| {
            let (rows, size) = (family.rows(), family.rows().len() / family.places());
            (0..family.places()).map(move |place| match family {
                Self::Row => rows.clone(),
                _ => rows.start + place * size..rows.start + (place + 1) * size,
            })
        })
    }
}

/// A dense layer in fixed point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FixedLayer {
    /// `weights[unit][input]`.
    pub weights: Vec<Vec<i16>>,
    pub biases: Vec<i32>,
}

/// The table, a ReLU, a hidden layer with a clipped ReLU, and one output.
#[derive(Clone)]
pub struct PatternNet {
    table: Arc<Pages>,
    pub width: usize,
    pub hidden: FixedLayer,
    pub output: FixedLayer,
    pub view: View,
    pub calm: Option<CalmNet>,
}

impl PatternNet {
    /// The rows of a board that it sees. A shorter board stands on full rows.
    pub const ROWS: usize = 10;
    /// The most units in the table's layer, and in the hidden one.
    pub const MAX_WIDTH: usize = 64;
    pub(crate) const MAX_HIDDEN: usize = 16;
    /// What 1 is in a weight, or in the table.
    pub(crate) const ONE: f64 = 1024.0;
    /// The bits that a hidden unit drops from its sum. Its 1 is then 256, and it is clipped at nearly 128.
    pub const HIDDEN_SHIFT: u32 = 12;
    /// What 1 is in the sums of the hidden layer and of the output, and so in their biases.
    pub const SUM_SCALES: [f64; 2] =
        [Self::ONE * Self::ONE, Self::ONE * Self::ONE * Self::ONE / (1 << Self::HIDDEN_SHIFT) as f64];

    /// Checks the shapes, and that no sum can overflow on any board. `fill` writes a pattern's row.
    pub fn new(
        width: usize,
        mut fill: impl FnMut(usize, &mut [i16]),
        [hidden, output]: [FixedLayer; 2],
        view: View,
    ) -> Result<Self> {
        Self::check_sizes(&[width, hidden.biases.len()])?;
        view.check()?;
        ensure!(
            view.height as usize <= Self::ROWS,
            "a pattern network sees at most {} rows, and its view has {}",
            Self::ROWS,
            view.height
        );
        let mut table = zeroed_pages::<Table>(1);
        let rows: &mut [TableRow] = bytemuck::cast_slice_mut(&mut table);
        (0..Family::PATTERNS).for_each(|pattern| fill(pattern, &mut rows[pattern][..width]));

        let reach = reach_of_sums(|pattern| rows[pattern].map(f32::from));
        for (unit, &reach) in reach.iter().enumerate() {
            ensure!(
                reach <= f32::from(i16::MAX),
                "unit {unit} of the table could reach {reach}, which overflows 16 bits"
            );
        }
        hidden.check("the hidden layer", &reach[..width])?;
        output.check("the output layer", &vec![f32::from(i16::MAX); hidden.biases.len()])?;
        ensure!(
            output.biases.len() == 1,
            "the output layer has {} units, and it must have 1",
            output.biases.len()
        );
        Ok(Self { table: Arc::new(table), width, hidden, output, view, calm: None })
    }

    /// The same network with these tables for calm boards.
    pub fn with_calm(self, calm: CalmNet) -> Result<Self> {
        self.check_calm()?;
        Ok(Self { calm: Some(calm), ..self })
    }

    /// Refuses a network whose view is not that of the calm search.
    pub fn check_calm(&self) -> Result<()> {
        let View { height, depth } = self.view;
        ensure!(
            (height, depth) == (10, 8),
            "calm tables need a view of 10 rows and a depth of 8, and this network has {height} and {depth}"
        );
        Ok(())
    }

    pub fn check_sizes(sizes: &[usize]) -> Result<()> {
        ensure!(
            matches!(sizes, [1..=Self::MAX_WIDTH, 1..=Self::MAX_HIDDEN]),
            "a pattern network has two layers, of at most {} and {} units, and not {sizes:?}",
            Self::MAX_WIDTH,
            Self::MAX_HIDDEN
        );
        Ok(())
    }

    pub fn sizes(&self) -> [usize; 2] {
        [self.width, self.hidden.biases.len()]
    }

    #[inline(always)]
    pub fn table(&self) -> &Table {
        bytemuck::cast_slice(&self.table).first_chunk().expect("the table was made to size")
    }

    /// Each pattern's row.
    pub fn rows(&self) -> impl Iterator<Item = &[i16]> {
        self.table()[..Family::PATTERNS].iter().map(|row| &row[..self.width])
    }

    /// Hands `sink` everything that decides a score.
    pub(crate) fn feed(&self, sink: &mut dyn FnMut(&[u8])) {
        sink(&[self.view.height as u8, self.view.depth as u8]);
        self.rows().for_each(|row| sink(bytemuck::cast_slice(row)));
        for layer in [&self.hidden, &self.output] {
            sink(bytemuck::cast_slice(&layer.weights.concat()));
            sink(bytemuck::cast_slice(&layer.biases));
        }
    }
}

/// For each unit, a bound on the size of its sum over the patterns of any board.
pub(crate) fn reach_of_sums<const N: usize>(row: impl Fn(usize) -> [f32; N]) -> [f32; N] {
    let (mut lowest, mut highest) = ([0.0; N], [0.0; N]);
    // Every row of a board chooses among the same patterns, so those are read once.
    let choices: Vec<_> = Family::choices().collect();
    for alike in choices.chunk_by(|a, b| a == b) {
        let (mut low, mut high) = ([f32::MAX; N], [f32::MIN; N]);
        for row in alike[0].clone().map(&row) {
            for unit in 0..N {
                low[unit] = if row[unit] < low[unit] { row[unit] } else { low[unit] };
                high[unit] = if row[unit] > high[unit] { row[unit] } else { high[unit] };
            }
        }
        for unit in 0..N {
            lowest[unit] += alike.len() as f32 * low[unit];
            highest[unit] += alike.len() as f32 * high[unit];
        }
    }
    std::array::from_fn(|unit| f32::max(highest[unit], -lowest[unit]))
}

impl FixedLayer {
    /// Checks that the layer takes inputs with these bounds, and that its sums fit 32 bits.
    fn check(&self, name: &str, bounds: &[f32]) -> Result<()> {
        let (units, biases) = (self.weights.len(), self.biases.len());
        ensure!(units == biases, "{name} has {units} units and {biases} biases");
        for (unit, (row, &bias)) in self.weights.iter().zip(&self.biases).enumerate() {
            ensure!(
                row.len() == bounds.len(),
                "{name} takes {} inputs, and it is given {}",
                row.len(),
                bounds.len()
            );
            let terms =
                row.iter().zip(bounds).map(|(&weight, &bound)| i64::from(weight).abs() * bound as i64);
            let reach = terms.sum::<i64>() + i64::from(bias).abs();
            ensure!(
                reach <= i32::MAX.into(),
                "unit {unit} of {name} could reach {reach}, which overflows 32 bits"
            );
        }
        Ok(())
    }
}

impl PartialEq for PatternNet {
    fn eq(&self, other: &Self) -> bool {
        (&self.hidden, &self.output, self.view) == (&other.hidden, &other.output, other.view)
            && self.calm == other.calm
            && self.rows().eq(other.rows())
    }
}

/// Leaves out the table, which has two million numbers.
impl fmt::Debug for PatternNet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PatternNet")
            .field("sizes", &self.sizes())
            .field("view", &self.view)
            .finish_non_exhaustive()
    }
}
