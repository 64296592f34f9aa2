//! Linear weights, and the small text file that users keep them in.

use std::fmt;

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_base::text::Notes;

use super::weight_lines::BARE_NUMBERS;
use super::{Feature, mdptetris, read_weights};

/// The version of the weights file. A file without a `version` line is version 1.
const VERSION: u32 = 1;

/// A weight for each of some features, in the order of [`Feature::all`].
#[derive(Clone, Debug, PartialEq)]
pub struct Linear(Vec<(Feature, f64)>);

impl Linear {
    pub fn new(terms: impl IntoIterator<Item = (Feature, f64)>) -> Result<Self> {
        let mut linear = Self(Vec::new());
        for (feature, weight) in terms {
            linear.add(feature, weight)?;
        }
        ensure!(!linear.0.is_empty(), "there are no weights; give one feature a line, such as `holes -4`");
        Ok(linear)
    }

    fn add(&mut self, feature: Feature, weight: f64) -> Result<()> {
        ensure!(weight.is_finite(), "the weight of {feature} is {weight}, and it must be finite");
        ensure!(
            weight.abs() <= 1e12,
            "the weight of {feature} is {weight:e}, and the limit is 1e12 either way"
        );
        match self.0.binary_search_by_key(&feature, |term| term.0) {
            Ok(_) => return Err(invalid!("{feature} has two weights")),
            Err(at) => self.0.insert(at, (feature, weight)),
        }
        Ok(())
    }

    pub fn terms(&self) -> impl Iterator<Item = (Feature, f64)> + Clone {
        self.0.iter().copied()
    }

    /// What a certain loss is worth: far less than any board, yet finite, so that it can be averaged.
    pub fn loss(&self) -> f64 {
        -1e6 * self.largest_weight()
    }

    /// The size of the largest weight, or 1 if all are as good as 0.
    pub fn largest_weight(&self) -> f64 {
        let largest = self.terms().fold(0.0, |largest, (_, weight)| weight.abs().max(largest));
        if largest > 1e-100 { largest } else { 1.0 }
    }

    /// Reads weights that need no warning, as the shipped ones do not.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Self::read(text, &mut Notes::unheard())
    }

    /// Reads names and weights, which may be the `weights` of a larger JSON object, or mdptetris's numbered lines.
    pub(crate) fn read(text: &str, notes: &mut Notes) -> Result<Self> {
        mdptetris::parse(text, notes).unwrap_or_else(|| {
            let (mut linear, text) = (Self(Vec::new()), weights_of(text)?);
            read_weights(&text, VERSION, notes, str::parse, |feature, weight| linear.add(feature, weight))?;
            Self::new(linear.0)
        })
    }
}

/// The `weights` of an object that describes a model, on the lines where they were, or else the whole text.
fn weights_of(text: &str) -> Result<String> {
    let mut keys = ["\"weights\"", "'weights'"].into_iter().flat_map(|key| text.match_indices(key));
    let found =
        keys.find_map(|(at, key)| Some(text[at + key.len()..].trim_start().strip_prefix(':')?.trim_start()));
    let Some(rest) = found else { return Ok(text.to_owned()) };
    ensure!(rest.starts_with('{'), "{BARE_NUMBERS}");
    let (title, others) = text[..text.len() - rest.len()].split_once('{').unwrap_or_default();
    Ok(title.to_owned()
        + &"\n".repeat(others.matches('\n').count())
        + rest.split_inclusive('}').next().unwrap_or_default())
}

/// Writes the text that `Linear::parse` reads.
impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version {VERSION}")?;
        self.terms().try_for_each(|(feature, weight)| writeln!(f, "{feature:<20}{weight}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_read_alike_however_they_are_typed() {
        let clean = Linear::new([(Feature::HOLES, -4.5), (Feature::ROW_TRANSITIONS, 1.0)]).unwrap();
        for text in [
            "holes -4.5\nrow_transitions 1",
            "My weights\n\nHOLES = \u{2212}4.5  # bad\nRow Transitions: +1.0",
            "feature,weight\n\"row-transitions\",1,\n,,\nholes,-4.5",
            "holes;-4,5\nrow_transitions\t1e0",
            "DT-20\nnumberOfHoles -4.5\nrowTransitions 1",
            "weight,feature\n-4.5,holes\n1,row_transitions",
            "feature,weight,note\nholes,-4.5,checked\nrow_transitions,1,",
            &clean.to_string(),
            "const weights = {\n  holes: -4.5, // bad\n  rowTransitions: 1,\n};\nexport default weights;",
            "WEIGHTS = {'holes': -4.5, 'row_transitions': 1}",
            "static final double HOLES = -4.5f; float row_transitions = 1;",
            "self.holes = -4.5\nself.row_transitions = 1",
            r#"{"holes": "-4.5", "row_transitions": "1",}"#,
            r#"{"holes": -4.5, "row_transitions": 1}"#,
            "{'holes': -4.5, 'row_transitions': 1}",
            r#"{"name": "Lee's", "weights": {"holes": -4.5, "row_transitions": 1}}"#,
        ] {
            assert_eq!(Linear::parse(text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn bad_weights_name_their_line_and_cause() {
        for (text, message) in [
            ("holez -4", "line 1: `holez` is not a feature"),
            ("holes -4\nwells", "line 2: wells: the weight is missing"),
            ("cost 2 holes,-4\nwells,1", "line 1: `cost` is not a feature"),
            ("holes four", "line 1: holes: `four` is not a number"),
            ("holes 1,000", "line 1: holes: the comma in `1,000` is ambiguous"),
            ("holes NaN", "line 1: the weight of holes is NaN"),
            ("holes -inf", "line 1: the weight of holes is -inf"),
            ("holes 1e13", "line 1: the weight of holes is 1e13"),
            ("holes 1\n\nholes 2", "line 3: holes has two weights"),
            ("version 2\nholes 1", "line 1: this is version 2"),
            ("holes-4\nwells-1\nlanding_height -1", "line 1: `holes-4` needs a name, a space"),
            ("-4 holes\nwells -1", "line 1: `-4 holes` needs a name, a space"),
            ("holes*(-4)\nwells -1", "line 1: `holes*(-4)` needs a name, a space"),
            ("[-3.5, 2.0]", "line 1: bare numbers need names"),
            ("w = np.array([-3.5, 2.0])", "line 1: bare numbers need names"),
            ("Mine\n-3.5\n2", "line 2: bare numbers need names"),
            ("{\"holes\": 1, \"wells\": 2", "this object is cut short"),
            ("{\"holes\": null}", "line 1: holes: `null` is not a number"),
            ("{\"weights\": [1, 2]}", "bare numbers need names"),
            ("# nothing", "there are no weights"),
        ] {
            let error = Linear::parse(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
        let twice = Linear::parse("{\"holes\": 1,\n\"holes\": 2}").unwrap_err();
        assert_eq!(twice.to_string(), "line 2: holes has two weights");
    }
}
