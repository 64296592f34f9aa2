//! One table of the features, with the name, the range and the sets of each. docs/models.md defines them.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use quadrop_base::error::{Result, ensure};

/// A number that describes a move, or the board that it leaves.
///
/// ```
/// assert_eq!("row_transitions".parse::<quadrop::model::Feature>()?, quadrop::model::Feature::ROW_TRANSITIONS);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(u8);

/// One feature, or a numbered series such as `height_0` to `height_9`.
struct Family {
    name: &'static str,
    members: u8,
    /// Bounds on the count, on any board.
    counts: RangeInclusive<i16>,
    /// A bit for each [`Set`] that it is in.
    sets: u8,
}

/// Features that are asked for together, or counted together.
#[derive(Clone, Copy, Debug)]
pub enum Set {
    /// The ten of the research literature.
    Classic,
    /// The inputs of the shipped MLP.
    Mlp,
    /// Those that describe the move, where the others describe the board that it leaves.
    Move,
    /// Those that one pass over the column heights gives.
    HeightSums,
    /// Those about the rows that cover any hole.
    Roof,
    /// Those about the highest holes, and the rows that cover them.
    Lid,
}

macro_rules! families {
    ($($(#[$doc:meta])* $visibility:vis $constant:ident = $name:literal * $members:literal in $counts:expr, [$($set:ident),*];)*) => {
        const FAMILIES: &[Family] = &[$(
            Family { name: $name, members: $members, counts: $counts, sets: 0 $(| 1 << Set::$set as u8)* }
        ),*];

        impl Feature {
            $($(#[$doc])* $visibility const $constant: Self = Self::first_of($name);)*
        }
    };
}

// CONSTANT = "name" * members in the range of its count, [its sets];
families! {
    /// The height of the middle of the piece, before lines clear.
    pub LANDING_HEIGHT = "landing_height" * 1 in 0..=46, [Classic, Move];
    /// Lines cleared, times the piece's cells in them.
    pub ERODED_CELLS = "eroded_cells" * 1 in 0..=16, [Classic, Move];
    /// Changes between filled and empty along the rows. The walls are filled.
    pub ROW_TRANSITIONS = "row_transitions" * 1 in 0..=240, [Classic, Mlp];
    /// Changes between filled and empty up the columns. The floor is filled.
    pub COLUMN_TRANSITIONS = "column_transitions" * 1 in 0..=250, [Classic, Mlp];
    /// Empty cells with a filled cell somewhere above.
    pub HOLES = "holes" * 1 in 0..=230, [Classic, Mlp];
    /// For each empty cell between two filled ones, 1 plus the unbroken empty cells below it.
    pub WELLS = "wells" * 1 in 0..=1500, [Classic];
    /// For each vertical run of empty cells, d(d+1)/2, with d counted down from its highest well cell.
    pub WELL_RUNS = "well_runs" * 1 in 0..=1500, [Classic, Mlp];
    /// Filled cells above their column's lowest hole.
    pub HOLE_DEPTH = "hole_depth" * 1 in 0..=230, [Classic, Mlp];
    /// Rows that hold a hole.
    pub ROWS_WITH_HOLES = "rows_with_holes" * 1 in 0..=23, [Classic, Mlp];
    /// How many of the steps -2 to 2 occur between neighbouring columns.
    pub DIVERSITY = "diversity" * 1 in 0..=5, [Classic, Mlp];
    /// The sum of the column heights.
    pub TOTAL_HEIGHT = "total_height" * 1 in 0..=240, [HeightSums];
    /// The sum of the height differences between neighbouring columns.
    pub BUMPINESS = "bumpiness" * 1 in 0..=216, [Mlp, HeightSums];
    /// The height of the tallest column.
    pub MAX_HEIGHT = "max_height" * 1 in 0..=24, [];
    /// Always 0, since lines clear first. The original Java program's networks have an input for it.
    pub FULL_ROWS = "full_rows" * 1 in 0..=0, [];
    /// The variance of the column heights.
    pub HEIGHT_VARIANCE = "height_variance" * 1 in 0..=14400, [HeightSums];
    /// The most empty cells in one column.
    pub EMPTIEST_COLUMN = "emptiest_column" * 1 in 0..=24, [];
    /// The sum of how far each column lies below both of its neighbours.
    pub WELL_DEPTHS = "well_depths" * 1 in 0..=120, [Mlp, HeightSums];
    /// Lines that the move cleared.
    pub LINES_CLEARED = "lines_cleared" * 1 in 0..=4, [Move];
    /// The height of the lowest column.
    pub MIN_HEIGHT = "min_height" * 1 in 0..=24, [Mlp, HeightSums];
    /// The most rows from a column's top cell down to a hole in it.
    pub DEEPEST_HOLE = "deepest_hole" * 1 in 0..=23, [Mlp];
    pub HEADROOM = "headroom" * 1 in -20..=24, [Mlp];
    pub ROOF_ROWS = "roof_rows" * 1 in 0..=23, [Mlp, Roof];
    pub ROOF_HEIGHT = "roof_height" * 1 in 0..=24, [Mlp, Roof];
    pub ROOF_GAPS = "roof_gaps" * 1 in 0..=207, [Mlp, Roof];
    pub ROOF_ROWS_WITH_HOLES = "roof_rows_with_holes" * 1 in 0..=22, [Mlp, Roof];
    pub HOLE_ROW_GAPS = "hole_row_gaps" * 1 in 0..=230, [Mlp, Roof];
    pub HIGHEST_HOLE = "highest_hole" * 1 in 0..=23, [Mlp, Lid];
    pub HIGHEST_HOLE_GAPS = "highest_hole_gaps" * 1 in 0..=10, [Mlp, Lid];
    pub LID_ROWS = "lid_rows" * 1 in 0..=23, [Mlp, Lid];
    pub LID_HEIGHT = "lid_height" * 1 in 0..=24, [Mlp, Lid];
    pub LID_GAPS = "lid_gaps" * 1 in 0..=207, [Mlp, Lid];
    pub READY_ROWS = "ready_rows" * 3 in 0..=24, [Mlp];
    pub HEIGHT = "height" * 10 in 0..=24, [Mlp];
    pub STEP = "step" * 9 in 0..=3, [Mlp];
    pub PERCH = "perch" * 7 in 0..=24, [Mlp];
}

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let names = |family: &'static Family| {
        (0..family.members).map(|i| match family.members {
            1 => family.name.to_owned(),
            _ => format!("{}_{i}", family.name),
        })
    };
    FAMILIES.iter().flat_map(names).collect()
});

impl Feature {
    /// More than any feature's index.
    #[doc(hidden)]
    pub const SLOTS: usize = 128;

    /// The ten features of the research literature, in the order of mdptetris traces.
    #[doc(hidden)]
    pub const CLASSIC: [Self; 10] = {
        let (mut features, mut left, mut i) = ([Self(0); 10], FeatureSet::named(Set::Classic).0, 0);
        while left != 0 {
            features[i] = Self(left.trailing_zeros() as u8);
            left &= left - 1;
            i += 1;
        }
        features
    };

    const fn first_of(name: &str) -> Self {
        let (mut family, mut index) = (0, 0);
        while !FAMILIES[family].name.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            index += FAMILIES[family].members;
            family += 1;
        }
        Self(index)
    }

    /// Every feature.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u8).map(Self)
    }

    /// The name that files and reports use.
    pub fn name(self) -> &'static str {
        &NAMES[self.index()]
    }

    #[inline(always)]
    #[doc(hidden)]
    pub const fn index(self) -> usize {
        self.0 as usize % Self::SLOTS
    }

    /// Member `n` of the series that starts with this feature.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn nth(self, n: usize) -> Self {
        Self(self.0 + n as u8)
    }

    /// The first member of this feature's series, and this one's number in it.
    #[doc(hidden)]
    pub fn series(self) -> (Self, usize) {
        let first = self.family().1;
        (first, usize::from(self.0 - first.0))
    }

    /// This feature's row of the table, and the first feature of that row.
    const fn family(self) -> (&'static Family, Self) {
        let (mut first, mut family) = (0, 0);
        while first + FAMILIES[family].members <= self.0 {
            first += FAMILIES[family].members;
            family += 1;
        }
        (&FAMILIES[family], Self(first))
    }

    /// The kernels count in whole numbers. The feature is its count divided by this.
    #[doc(hidden)]
    pub fn denominator(self) -> f64 {
        match self {
            Self::LANDING_HEIGHT => 2.0,
            Self::HEIGHT_VARIANCE => 100.0,
            _ => 1.0,
        }
    }

    /// The least and the greatest count on any board.
    #[doc(hidden)]
    pub fn counts(self) -> RangeInclusive<i16> {
        self.family().0.counts.clone()
    }

    /// Whether this describes the move, where the others describe the board that it leaves.
    #[doc(hidden)]
    pub fn is_about_the_move(self) -> bool {
        const { FeatureSet::named(Set::Move) }.has(self)
    }

    /// Reads names separated by commas. A series' name, such as `height`, stands for all of it, and
    /// `classic`, `reference` and `mlp` for those sets.
    #[doc(hidden)]
    pub fn parse_list(list: &str) -> Result<Vec<Self>> {
        let mut features = Vec::new();
        for name in list.split(',').map(plain_name) {
            let series: Vec<_> = Self::all().filter(|feature| feature.family().0.name == name).collect();
            features.extend(match &*name {
                "classic" => Self::CLASSIC.to_vec(),
                "reference" => super::JAVA_INPUTS.to_vec(),
                "mlp" => Self::all().filter(|&feature| FeatureSet::named(Set::Mlp).has(feature)).collect(),
                _ if series.is_empty() => vec![name.parse()?],
                _ => series,
            });
        }
        Self::check_distinct(&features)?;
        Ok(features)
    }

    pub(crate) fn check_distinct(features: &[Self]) -> Result<()> {
        let mut seen = FeatureSet::default();
        for &feature in features {
            ensure!(!seen.has(feature), "the feature {feature} is given twice");
            seen = seen.with(feature);
        }
        Ok(())
    }
}

fn plain_name(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A set of features, so that the kernel can skip those that a model does not read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureSet(u128);

impl FeatureSet {
    pub const fn of(features: &[Feature]) -> Self {
        let (mut set, mut i) = (Self(0), 0);
        while i < features.len() {
            set = set.with(features[i]);
            i += 1;
        }
        set
    }

    /// Every member of the series that starts with `first`.
    pub const fn series(first: Feature) -> Self {
        Self(((1 << first.family().0.members) - 1) << first.0)
    }

    /// The features that the table puts in `set`.
    pub const fn named(set: Set) -> Self {
        let (mut features, mut first, mut i) = (Self(0), Feature(0), 0);
        while i < FAMILIES.len() {
            if FAMILIES[i].sets >> set as u8 & 1 == 1 {
                features = features.union(Self::series(first));
            }
            first = first.nth(FAMILIES[i].members as usize);
            i += 1;
        }
        features
    }

    #[inline(always)]
    pub const fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature.0)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn has(self, feature: Feature) -> bool {
        self.meets(Self(0).with(feature))
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self(0), Self::with)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Model;

    #[test]
    fn the_mlp_set_is_the_shipped_networks_inputs() {
        assert_eq!(Feature::parse_list("mlp").unwrap(), Model::builtin("mlp").unwrap().inputs());
    }

    #[test]
    fn a_series_holds_its_members_and_no_others() {
        let steps: FeatureSet =
            Feature::all().filter(|feature| feature.name().starts_with("step_")).collect();
        assert_eq!(FeatureSet::series(Feature::STEP), steps);
        assert_eq!(Feature::STEP.nth(8).series(), (Feature::STEP, 8));
    }
}
