//! Linear weights, and the small text file that users keep them in.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use super::Feature;
use crate::error::{Place, Result, ensure, invalid, quote};
use crate::text;

/// The version of the weights file. A file without a `version` line is version 1.
const VERSION: u32 = 1;

/// A weight for each of some features, in the order of [`Feature::all`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Linear(Vec<(Feature, f64)>);

impl Linear {
    pub(crate) fn new(terms: impl IntoIterator<Item = (Feature, f64)>) -> Result<Self> {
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

    pub(crate) fn terms(&self) -> impl Iterator<Item = (Feature, f64)> + Clone {
        self.0.iter().copied()
    }

    /// What a certain loss is worth: far less than any board, yet finite, so that it can be averaged.
    pub(crate) fn loss(&self) -> f64 {
        -1e6 * self.largest_weight()
    }

    /// The size of the largest weight, or 1 if all are as good as 0.
    pub(crate) fn largest_weight(&self) -> f64 {
        let largest = self.terms().fold(0.0, |largest, (_, weight)| weight.abs().max(largest));
        if largest > 1e-100 { largest } else { 1.0 }
    }

    /// Reads lines of `name weight`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut linear = Self(Vec::new());
        for (number, line) in text::uncommented_lines(text) {
            linear.read_line(line).on_line(number)?;
        }
        Self::new(linear.0)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let line = line.replace(['"', '\''], "").replace(['\u{2212}', '\u{2013}'], "-");
        let line = line.trim_matches(is_separator);
        if line.is_empty() {
            return Ok(());
        }
        let (name, value) = split(line);
        let (feature, weight) = (name.parse::<Feature>(), parse_number(value));
        if name.eq_ignore_ascii_case("version") {
            let version = weight?;
            ensure!(
                version == f64::from(VERSION),
                "this is version {version}, and quadrop reads version {VERSION}"
            );
            return Ok(());
        }
        let ends_in_a_number =
            line.rsplit(is_separator).next().is_some_and(|word| word.parse::<f64>().is_ok());
        // A title or a header names no feature and gives no number.
        if self.0.is_empty() && feature.is_err() && weight.is_err() && !ends_in_a_number {
            return Ok(());
        }
        let feature = feature?;
        self.add(feature, weight.at(feature)?)
    }

    /// Reads an object such as `{"holes": -4}`.
    pub(crate) fn parse_json(text: &str) -> Result<Self> {
        text::json(text)
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '=' | ':' | ',' | ';' | '|')
}

/// Splits a line where its number starts, or else at its first separator.
fn split(line: &str) -> (&str, &str) {
    let starts_number = |c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.');
    let mut breaks = line.match_indices(is_separator).map(|(at, _)| at);
    let at = breaks
        .clone()
        .find(|&at| line[at..].trim_start_matches(is_separator).starts_with(starts_number))
        .or_else(|| breaks.next())
        .unwrap_or(line.len());
    (&line[..at], line[at..].trim_start_matches(is_separator))
}

/// Takes a decimal point, or a decimal comma where it cannot be a thousands separator.
fn parse_number(text: &str) -> Result<f64> {
    let groups_thousands = text.split_once(',').is_some_and(|(whole, rest)| {
        rest.len() == 3 && whole.trim_start_matches(['-', '+']).parse().is_ok_and(|whole: u32| whole > 0)
    });
    ensure!(!groups_thousands, "the comma in {} is ambiguous; use a decimal point", quote(text));
    ensure!(!text.is_empty(), "the weight is missing");
    text.replace(',', ".").parse().map_err(|_| invalid!("{} is not a number", quote(text)))
}

/// Writes the text that [`Linear::parse`] reads.
impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version {VERSION}")?;
        self.terms().try_for_each(|(feature, weight)| writeln!(f, "{feature:<20}{weight}"))
    }
}

/// Written by hand, because a map would quietly keep the last of two weights for one feature.
impl<'de> Deserialize<'de> for Linear {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Terms;

        impl<'de> Visitor<'de> for Terms {
            type Value = Linear;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of feature names and weights")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Linear, A::Error> {
                use serde::de::Error;
                let mut linear = Linear(Vec::new());
                while let Some(name) = map.next_key::<String>()? {
                    let feature = name.parse().map_err(A::Error::custom)?;
                    linear.add(feature, map.next_value()?).map_err(A::Error::custom)?;
                }
                Linear::new(linear.0).map_err(A::Error::custom)
            }
        }

        deserializer.deserialize_map(Terms)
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
            &clean.to_string(),
        ] {
            assert_eq!(Linear::parse(text).unwrap(), clean, "{text}");
        }
        assert_eq!(Linear::parse_json(r#"{"holes": -4.5, "row_transitions": 1}"#).unwrap(), clean);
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
            ("# nothing", "there are no weights"),
        ] {
            let error = Linear::parse(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
        let twice = Linear::parse_json("{\"holes\": 1,\n\"holes\": 2}").unwrap_err();
        assert_eq!(twice.to_string(), "line 2: holes has two weights");
    }
}
