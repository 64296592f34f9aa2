//! The weights files of brunoscherrer/mdptetris, which give features by number.
//!
//! Three lines hold a reward function, the value of a lost game and a count. That many lines follow, each with a
//! feature's number, its weight and perhaps the variance that a search of weights starts from.

use std::collections::BTreeMap;

use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::text::{self, Notes};

use super::{Feature, Linear};
use crate::WIDTH;

/// Listed once for each column, from the left.
const COLUMN_HEIGHT: i32 = 8;
/// Listed once for each pair of neighbouring columns.
const HEIGHT_DIFFERENCE: i32 = 9;
/// From this number on, a feature is the change that a move makes. Beside one, the others describe the board before
/// the move, and there is no reward.
const FIRST_CHANGE: i32 = 19;

struct Term {
    line: usize,
    number: i32,
    weight: f64,
}

/// A feature of mdptetris as a sum of ours. A constant is left out, since it changes no choice.
fn ours(number: i32) -> Option<&'static [(Feature, f64)]> {
    Some(match number {
        -14 => &[(Feature::DIVERSITY, 1.0)],
        -7 => &[(Feature::HEADROOM, 1.0)],
        -6 => &[(Feature::WELL_RUNS, 1.0)],
        -2 => &[(Feature::ROWS_WITH_HOLES, 1.0)],
        -1 => &[(Feature::HOLE_DEPTH, 1.0)],
        0 => &[],
        1 => &[(Feature::LANDING_HEIGHT, 1.0)],
        2 => &[(Feature::ERODED_CELLS, 1.0)],
        3 => &[(Feature::ROW_TRANSITIONS, 1.0)],
        4 => &[(Feature::COLUMN_TRANSITIONS, 1.0)],
        5 | 22 => &[(Feature::HOLES, 1.0)],
        6 => &[(Feature::WELLS, 1.0)],
        7 | 21 => &[(Feature::MAX_HEIGHT, 1.0)],
        10 => &[(Feature::TOTAL_HEIGHT, 1.0), (Feature::HOLES, -1.0)],
        13 | 23 => &[(Feature::LINES_CLEARED, 1.0)],
        15 => &[(Feature::MAX_HEIGHT, 1.0), (Feature::MIN_HEIGHT, -1.0)],
        17 | 19 => &[(Feature::BUMPINESS, 1.0)],
        18 | 20 => &[(Feature::TOTAL_HEIGHT, 0.1)],
        _ => return None,
    })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || ",;".contains(c)).filter(|word| !word.is_empty())
}

fn whole_number(line: &str) -> Option<i32> {
    line.trim_end_matches([',', ';']).parse().ok()
}

/// `None` unless the first numbers of the text are three lines of one whole number, and then a line of several.
pub(crate) fn parse(text: &str, notes: &mut Notes) -> Option<Result<Linear>> {
    let lines: Vec<_> = text::uncommented_lines(text).collect();
    let (titles, lines) = lines.split_at(lines.iter().position(|line| line.1.starts_with(char::is_numeric))?);
    let ([reward, loss, count], terms) = lines.split_first_chunk()?;
    let [Some(function), Some(_), Some(stated)] = [reward, loss, count].map(|line| whole_number(line.1))
    else {
        return None;
    };
    words(terms.first()?.1).nth(1)?;
    titles.iter().for_each(|&(line, title)| notes.skip(line, title));
    Some(match usize::try_from(stated) == Ok(terms.len()) {
        true => weights((reward.0, function), terms, notes),
        false => {
            Err(invalid!("line {}: this promises {stated} features, and {} follow", count.0, terms.len()))
        }
    })
}

fn term(line: usize, text: &str, notes: &mut Notes) -> Result<Term> {
    let numbers: Option<Vec<f64>> = words(text).map(|word| word.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[number, weight, ref variance @ ..]) if number.fract() == 0.0 && variance.len() <= 1 => {
            if !variance.is_empty() {
                notes.add(line, "skipped a third number, which is a variance for training", text);
            }
            Ok(Term { line, number: number as i32, weight })
        }
        _ => Err(invalid!("line {line}: {} is not a feature's number and its weight", quote(text))),
    }
}

fn weights(reward: (usize, i32), lines: &[(usize, &str)], notes: &mut Notes) -> Result<Linear> {
    let terms = lines.iter().map(|&(line, text)| term(line, text, notes)).collect::<Result<Vec<_>>>()?;
    let has_changes = terms.iter().any(|term| term.number >= FIRST_CHANGE);
    let mut sums = BTreeMap::new();
    let mut add = |feature, weight| *sums.entry(feature).or_insert(0.0) += weight;
    match reward {
        (_, 1) if !has_changes => add(Feature::LINES_CLEARED, 1.0),
        (_, 0..=2) => {}
        (line, other) => {
            return Err(invalid!("line {line}: no weight can stand for the reward function {other}"));
        }
    }
    let listed = |number| terms.iter().filter(move |term| term.number == number);
    let mut columns = (0..WIDTH).cycle();
    for &Term { line, number, weight } in &terms {
        match number {
            _ if number == 0 || has_changes && number < FIRST_CHANGE => {
                notes.add(line, "skipped a term that is the same for every move", "");
            }
            COLUMN_HEIGHT => add(Feature::HEIGHT.nth(columns.next().unwrap_or_default()), weight),
            HEIGHT_DIFFERENCE => {}
            _ => {
                let parts = ours(number)
                    .ok_or_else(|| invalid!("quadrop has nothing like mdptetris's feature {number}"));
                parts.on_line(line)?.iter().for_each(|&(feature, share)| add(feature, share * weight));
            }
        }
    }
    if let Some(Term { line, .. }) = listed(COLUMN_HEIGHT).next() {
        let count = listed(COLUMN_HEIGHT).count();
        ensure!(count == WIDTH, "line {line}: these are the heights of {count} columns, and a board has 10");
    }
    if let Some(&Term { line, weight, .. }) = listed(HEIGHT_DIFFERENCE).next() {
        ensure!(
            listed(HEIGHT_DIFFERENCE).map(|term| term.weight).eq([weight; WIDTH - 1]),
            "line {line}: feature 9 weighs each difference of heights on its own, and quadrop has only their sum, \
            `bumpiness`; give all nine one weight"
        );
        add(Feature::BUMPINESS, weight);
    }
    Linear::new(sums)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Model;

    fn read(text: &str) -> Result<Linear> {
        parse(text, &mut Notes::unheard()).unwrap()
    }

    #[test]
    fn dellacheries_file_is_the_built_in_model() {
        let weights = read("0\n-1\n6\n1 -1\n2 1\n3 -1\n4 -1\n5 -4\n6 -1\n").unwrap();
        assert_eq!(Some(weights.terms().collect()), Model::builtin("dellacherie").unwrap().linear_weights());
    }

    #[test]
    fn rewards_series_and_changes_become_the_weights_that_choose_alike() {
        let heights: String = (0..10).map(|x| format!("8 {x}\n")).collect();
        let named: String = (0..10).map(|x| format!("height_{x} {x}\n")).collect();
        for (numbered, named) in [
            (
                format!("1\n1\n20\n0 7\n{heights}{}", "9 -2\n".repeat(9)),
                named + "bumpiness -2\nlines_cleared 1",
            ),
            ("0\n-1\n2\n10 2 100\n5 -1 100".to_owned(), "total_height 2\nholes -3".to_owned()),
            ("1\n0\n3\n5 -68\n22 -4\n20 5".to_owned(), "holes -4\ntotal_height 0.5".to_owned()),
        ] {
            assert_eq!(read(&numbered).unwrap(), Linear::parse(&named).unwrap());
        }
    }

    #[test]
    fn what_no_weight_can_stand_for_is_refused() {
        for (text, message) in [
            ("0\n-1\n2\n5 -4", "line 3: this promises 2 features, and 1 follow"),
            ("0\n-1\n1\n11 -4", "line 4: quadrop has nothing like mdptetris's feature 11"),
            ("4\n-1\n1\n5 -4", "line 1: no weight can stand for the reward function 4"),
            ("0\n-1\n2\n9 -4\n9 -3", "line 4: feature 9 weighs each difference"),
            ("0\n-1\n1\n8 -4", "line 4: these are the heights of 1 columns"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
