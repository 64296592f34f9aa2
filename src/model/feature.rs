//! The names and ranges of the features. docs/models.md defines them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::error::{Error, Result, ensure, invalid, quote};

/// A number that describes a move, or the board that it leaves.
///
/// ```
/// assert_eq!("row_transitions".parse::<quadrop::Feature>()?, quadrop::Feature::ROW_TRANSITIONS);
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
}

macro_rules! families {
    ($($(#[$doc:meta])* $visibility:vis $constant:ident = $name:literal * $members:literal in $counts:expr;)*) => {
        const FAMILIES: &[Family] = &[$(Family { name: $name, members: $members, counts: $counts }),*];

        impl Feature {
            $($(#[$doc])* $visibility const $constant: Self = Self::first_of($name);)*
        }
    };
}

families! {
    /// The height of the middle of the piece, before lines clear.
    pub LANDING_HEIGHT = "landing_height" * 1 in 0..=46;
    /// Lines cleared, times the piece's cells in them.
    pub ERODED_CELLS = "eroded_cells" * 1 in 0..=16;
    /// Changes between filled and empty along the rows. The walls are filled.
    pub ROW_TRANSITIONS = "row_transitions" * 1 in 0..=240;
    /// Changes between filled and empty up the columns. The floor is filled.
    pub COLUMN_TRANSITIONS = "column_transitions" * 1 in 0..=250;
    /// Empty cells with a filled cell somewhere above.
    pub HOLES = "holes" * 1 in 0..=230;
    /// For each empty cell between two filled ones, 1 plus the unbroken empty cells below it.
    pub WELLS = "wells" * 1 in 0..=1500;
    /// For each vertical run of empty cells, d(d+1)/2, with d counted down from its highest well cell.
    pub WELL_RUNS = "well_runs" * 1 in 0..=1500;
    /// Filled cells above their column's lowest hole.
    pub HOLE_DEPTH = "hole_depth" * 1 in 0..=230;
    /// Rows that hold a hole.
    pub ROWS_WITH_HOLES = "rows_with_holes" * 1 in 0..=23;
    /// How many of the steps -2 to 2 occur between neighbouring columns.
    pub DIVERSITY = "diversity" * 1 in 0..=5;
    /// The sum of the column heights.
    pub TOTAL_HEIGHT = "total_height" * 1 in 0..=240;
    /// The sum of the height differences between neighbouring columns.
    pub BUMPINESS = "bumpiness" * 1 in 0..=216;
    /// The height of the tallest column.
    pub MAX_HEIGHT = "max_height" * 1 in 0..=24;
    /// Always 0, since lines clear first. The Java program's networks have an input for it.
    pub FULL_ROWS = "full_rows" * 1 in 0..=0;
    /// The variance of the column heights.
    pub HEIGHT_VARIANCE = "height_variance" * 1 in 0..=14400;
    /// The most empty cells in one column.
    pub EMPTIEST_COLUMN = "emptiest_column" * 1 in 0..=24;
    /// The sum of how far each column lies below both of its neighbours.
    pub WELL_DEPTHS = "well_depths" * 1 in 0..=120;
    /// Lines that the move cleared.
    pub LINES_CLEARED = "lines_cleared" * 1 in 0..=4;
    /// The height of the lowest column.
    pub MIN_HEIGHT = "min_height" * 1 in 0..=24;
    /// The most rows from a column's top cell down to a hole in it.
    pub DEEPEST_HOLE = "deepest_hole" * 1 in 0..=23;
    pub(crate) HEADROOM = "headroom" * 1 in -20..=24;
    pub(crate) ROOF_ROWS = "roof_rows" * 1 in 0..=23;
    pub(crate) ROOF_HEIGHT = "roof_height" * 1 in 0..=24;
    pub(crate) ROOF_GAPS = "roof_gaps" * 1 in 0..=207;
    pub(crate) ROOF_ROWS_WITH_HOLES = "roof_rows_with_holes" * 1 in 0..=22;
    pub(crate) HOLE_ROW_GAPS = "hole_row_gaps" * 1 in 0..=230;
    pub(crate) HIGHEST_HOLE = "highest_hole" * 1 in 0..=23;
    pub(crate) HIGHEST_HOLE_GAPS = "highest_hole_gaps" * 1 in 0..=10;
    pub(crate) LID_ROWS = "lid_rows" * 1 in 0..=23;
    pub(crate) LID_HEIGHT = "lid_height" * 1 in 0..=24;
    pub(crate) LID_GAPS = "lid_gaps" * 1 in 0..=207;
    pub(crate) READY_ROWS = "ready_rows" * 3 in 0..=24;
    pub(crate) HEIGHT = "height" * 10 in 0..=24;
    pub(crate) STEP = "step" * 9 in 0..=3;
    pub(crate) PERCH = "perch" * 7 in 0..=24;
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
    pub(crate) const SLOTS: usize = 128;

    /// The ten features of the research literature, in the order of mdptetris traces.
    pub(crate) const CLASSIC: [Self; 10] = {
        let mut features = [Self(0); 10];
        let mut i = 0;
        while i < 10 {
            features[i] = Self::LANDING_HEIGHT.nth(i);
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
    pub(crate) const fn index(self) -> usize {
        self.0 as usize % Self::SLOTS
    }

    /// Member `n` of the series that starts with this feature.
    #[inline(always)]
    pub(crate) const fn nth(self, n: usize) -> Self {
        Self(self.0 + n as u8)
    }

    /// The first member of this feature's series, and this one's number in it.
    pub(crate) fn series(self) -> (Self, usize) {
        let (mut first, mut family) = (0, 0);
        while first + FAMILIES[family].members <= self.0 {
            first += FAMILIES[family].members;
            family += 1;
        }
        (Self(first), usize::from(self.0 - first))
    }

    fn family(self) -> &'static Family {
        let mut end = 0;
        let holds = |family: &&Family| {
            end += family.members;
            self.0 < end
        };
        FAMILIES.iter().find(holds).expect("every feature has a family")
    }

    /// The kernels count in whole numbers. The feature is its count divided by this.
    pub(crate) fn denominator(self) -> f64 {
        match self {
            Self::LANDING_HEIGHT => 2.0,
            Self::HEIGHT_VARIANCE => 100.0,
            _ => 1.0,
        }
    }

    /// The least and the greatest count on any board.
    pub(crate) fn counts(self) -> RangeInclusive<i16> {
        self.family().counts.clone()
    }

    /// Whether this describes the move, where the others describe the board that it leaves.
    pub(crate) fn is_about_the_move(self) -> bool {
        matches!(self, Self::LANDING_HEIGHT | Self::ERODED_CELLS | Self::LINES_CLEARED)
    }

    /// Reads names separated by commas. A series' name, such as `height`, stands for all of it, and
    /// `classic`, `reference` and `mlp` for those sets.
    pub(crate) fn parse_list(list: &str) -> Result<Vec<Self>> {
        let mut features = Vec::new();
        for name in list.split(',').map(plain_name) {
            let series: Vec<_> = Self::all().filter(|feature| feature.family().name == name).collect();
            features.extend(match &*name {
                "classic" => Self::CLASSIC.to_vec(),
                "reference" => super::JAVA_INPUTS.to_vec(),
                "mlp" => Self::parse_list(MLP_INPUTS)?,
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
            seen = seen.with(feature, 1);
        }
        Ok(())
    }
}

/// The inputs of the shipped network.
const MLP_INPUTS: &str = "row_transitions,column_transitions,holes,well_runs,hole_depth,rows_with_holes,\
    diversity,bumpiness,well_depths,min_height,deepest_hole,headroom,roof_rows,roof_height,roof_gaps,\
    roof_rows_with_holes,hole_row_gaps,highest_hole,highest_hole_gaps,lid_rows,lid_height,lid_gaps,\
    ready_rows,height,step,perch";

fn plain_name(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

/// Takes a name in any letter case, with spaces or hyphens for underscores.
impl FromStr for Feature {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = plain_name(name);
        Self::all().find(|feature| feature.name() == plain).ok_or_else(|| {
            invalid!("{} is not a feature; `quadrop models --features` lists them", quote(name.trim()))
        })
    }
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
pub(crate) struct FeatureSet(u128);

impl FeatureSet {
    pub(crate) const fn of(features: &[Feature]) -> Self {
        let (mut set, mut i) = (Self(0), 0);
        while i < features.len() {
            set = set.with(features[i], 1);
            i += 1;
        }
        set
    }

    /// Adds `count` features in a row, starting at `first`.
    pub(crate) const fn with(self, first: Feature, count: u32) -> Self {
        Self(self.0 | ((1 << count) - 1) << first.0)
    }

    #[inline(always)]
    pub(crate) fn has(self, feature: Feature) -> bool {
        self.has_any(feature, 1)
    }

    /// Whether the set holds any of `count` features in a row, starting at `first`.
    #[inline(always)]
    pub(crate) fn has_any(self, first: Feature, count: u32) -> bool {
        self.meets(Self(0).with(first, count))
    }

    pub(crate) fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self(0), |set, feature| set.with(feature, 1))
    }
}
