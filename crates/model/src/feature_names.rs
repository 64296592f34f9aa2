//! Features by name, as people and papers spell them.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::LazyLock;

use quadrop_base::error::{Error, Result, invalid, quote};

use super::Feature;

/// The literature's other names. One that authors use for different things, such as `height`, is left out.
const ALIASES: &[(Feature, &[&str])] = &[
    (Feature::TOTAL_HEIGHT, &["aggregate_height", "agg_height", "cumulative_height", "sum_of_heights"]),
    (Feature::MAX_HEIGHT, &["maximum_height", "max_column_height", "pile_height", "wall_height"]),
    (Feature::MIN_HEIGHT, &["minimum_height"]),
    (
        Feature::LINES_CLEARED,
        &["lines", "complete_lines", "completed_lines", "cleared_lines", "removed_lines"],
    ),
    (Feature::LINES_CLEARED, &["complete_rows", "completed_rows", "rows_cleared", "rows_eliminated"]),
    (Feature::ERODED_CELLS, &["eroded_piece_cells", "eroded_pieces"]),
    (Feature::COLUMN_TRANSITIONS, &["col_transitions"]),
    (Feature::HOLES, &["number_of_holes", "num_holes", "hole_count", "buried_holes"]),
    (Feature::HOLE_DEPTH, &["hole_depths"]),
    (Feature::WELLS, &["well_sums", "cumulative_wells", "board_wells"]),
    (Feature::BUMPINESS, &["roughness"]),
    (Feature::DIVERSITY, &["pattern_diversity"]),
];

/// A name less its letter case and its word breaks.
fn squashed(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-', '_'], "")
}

static BY_NAME: LazyLock<HashMap<String, Feature>> = LazyLock::new(|| {
    let aliases = ALIASES.iter().flat_map(|&(feature, names)| names.iter().map(move |&name| (name, feature)));
    let names = Feature::all().map(|feature| (feature.name(), feature)).chain(aliases);
    names.map(|(name, feature)| (squashed(name), feature)).collect()
});

/// The feature that a name is a slip or two away from.
fn nearest(name: &str) -> Option<Feature> {
    let name = squashed(&name.chars().take(100).collect::<String>());
    let distances = BY_NAME.iter().map(|(known, &feature)| (strsim::osa_distance(&name, known), feature));
    distances.min().filter(|&(slips, _)| slips <= 3 && 4 * slips <= name.len()).map(|(_, feature)| feature)
}

/// Takes a name in any letter case, with spaces, hyphens or nothing for underscores, and the literature's usual names
/// too, such as `aggregate_height`. The error for a slip suggests the nearest name.
impl FromStr for Feature {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        BY_NAME.get(&squashed(name)).copied().ok_or_else(|| {
            let hint = match nearest(name) {
                _ if squashed(name) == "height" => "did you mean `total_height` or `max_height`?".to_owned(),
                Some(feature) => format!("did you mean `{feature}`?"),
                None => "`quadrop models` can list them, and docs/models.md defines them".to_owned(),
            };
            invalid!("{} is not a feature; {hint}", quote(name.trim()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_names_collide() {
        let aliases: usize = ALIASES.iter().map(|(_, names)| names.len()).sum();
        assert_eq!(BY_NAME.len(), Feature::all().count() + aliases);
    }

    #[test]
    fn a_slip_gets_the_nearest_name_and_a_stranger_gets_none() {
        let error = |name: &str| name.parse::<Feature>().unwrap_err().to_string();
        assert_eq!(error("holez"), "`holez` is not a feature; did you mean `holes`?");
        assert!(error("agregate_hieght").ends_with("did you mean `total_height`?"));
        assert!(error("height").ends_with("`total_height` or `max_height`?"));
        assert!(error("tetrises").ends_with("docs/models.md defines them"));
    }
}
