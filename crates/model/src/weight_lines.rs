//! A text file with a name and its weight on each line.

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::text::{self, Notes};

pub(crate) const BARE_NUMBERS: &str =
    "bare numbers need names; give each weight its feature, as in `holes -4` or {\"holes\": -4}";

/// Hands `add` what each line names, and its weight. Lines before the first weight may be a title or a header.
pub fn read_weights<T: std::fmt::Display>(
    text: &str,
    version: u32,
    notes: &mut Notes,
    find: impl Fn(&str) -> Result<T>,
    mut add: impl FnMut(T, f64) -> Result<()>,
) -> Result<()> {
    let mut has_begun = false;
    for (number, typed) in text::uncommented_lines(text) {
        let line = typed.replace(['"', '\''], "").replace(['\u{2212}', '\u{2013}'], "-");
        let line = line.trim_matches(is_separator);
        let (name, value) = split(line);
        let mut read = || {
            if name.eq_ignore_ascii_case("version") {
                let given = parse_number(value)?;
                ensure!(
                    given == f64::from(version),
                    "this is version {given}, and quadrop reads version {version}"
                );
                return Ok(());
            }
            ensure!(!is_bare(line) || has_begun, "{BARE_NUMBERS}");
            let (named, weight) = (find(name), parse_number(value));
            if named.is_err() && weight.is_err() {
                // A name and a number, though not in that order or with nothing between them.
                let letters = line.trim_matches(|c: char| !c.is_alphabetic());
                let is_weight = line.contains(char::is_numeric) && find(letters).is_ok();
                ensure!(
                    !is_weight,
                    "{} needs a name, a space and then a number, as in `holes -4`",
                    quote(line)
                );
                if !has_begun && !line.rsplit(is_separator).next().is_some_and(is_number) {
                    notes.skip(number, typed);
                    return Ok(());
                }
            }
            has_begun = true;
            let named = named?;
            let weight = weight.at(&named)?;
            add(named, weight)
        };
        if !line.is_empty() {
            read().on_line(number)?;
        }
    }
    Ok(())
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '=' | ':' | ',' | ';' | '|')
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

/// Whether a line is numbers alone, or a list of them with a label.
fn is_bare(line: &str) -> bool {
    let list = line.split_once('[').map_or(line, |(_, list)| list);
    let words = list.split(|c| is_separator(c) || "[]()".contains(c));
    words.filter(|word| !word.is_empty()).all(is_number) && line.contains(char::is_numeric)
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
