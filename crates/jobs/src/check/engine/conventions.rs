//! Conventions of other programs, which make a sound engine look wrong.
//!
//! A convention has four parts: how the engine reads a question, names cells, writes boards, and counts features. We
//! answer under each combination, and name the simplest that gives exactly the engine's answers.

use quadrop_game::{Piece, Rules, WIDTH};
use quadrop_model::Feature;
use quadrop_reference::{Grid, Move};

use super::answer::{Answer, Claim};
use super::question::{Question, trimmed};

/// A change to ours, and the words for it. The first of each list changes nothing.
type Habit<F> = (&'static str, F);
type Reading = fn(&Question) -> Question;
/// Takes a cell and the height.
type Naming = fn([i32; 2], i32) -> [i32; 2];
type Writing = fn(&Question, &Move) -> Vec<u16>;
type Counting = fn(&Question, &Move, &[Feature]) -> Vec<(Feature, f64)>;

const READINGS: [Habit<Reading>; 8] = [
    ("", Question::clone),
    ("it reads `board` with the columns mirrored (bit 0 is the left column)", |asked| Question {
        board: mirrored(&asked.board),
        ..*asked
    }),
    ("it reads `board` with the rows upside down (the bottom row comes first)", |asked| Question {
        board: upside_down(&asked.board, 0),
        ..*asked
    }),
    ("it reads `board` with the rows upside down (the first is the floor's, not the ceiling's)", |asked| {
        Question { board: upside_down(&asked.board, asked.rules.height()), ..*asked }
    }),
    ("its pieces are mirrored, so that S is Z and J is L", |asked| {
        let pairs = [[Piece::S, Piece::Z], [Piece::Z, Piece::S], [Piece::J, Piece::L], [Piece::L, Piece::J]];
        let piece = pairs.iter().find(|pair| pair[0] == asked.piece).map_or(asked.piece, |pair| pair[1]);
        Question { piece, ..asked.clone() }
    }),
    ("its board has 20 rows whatever `height` says, so check it at that height alone", |asked| Question {
        rules: Rules::named(asked.rules.name(), None).unwrap_or(asked.rules),
        ..asked.clone()
    }),
    ("it has no tucks or spins, so check it with tucks turned off", |asked| Question {
        rules: asked.rules.without_tucks(),
        ..asked.clone()
    }),
    ("it drops pieces straight down, as under classic rules", |asked| Question {
        rules: Rules::classic(asked.rules.height()).unwrap_or(asked.rules),
        ..asked.clone()
    }),
];

const NAMINGS: [Habit<Naming>; 6] = [
    ("", |cell, _| cell),
    ("its `cells` have the columns mirrored (x = 0 is the left column)", |[x, y], _| {
        [WIDTH as i32 - 1 - x, y]
    }),
    ("its `cells` have the rows upside down (y = 0 is the bottom row)", |[x, y], height| [x, height - 1 - y]),
    ("its `cells` are [y, x], not [x, y]", |[x, y], _| [y, x]),
    ("its `cells` are [row, column] with the rows upside down, not [x, y]", |[x, y], height| {
        [height - 1 - y, x]
    }),
    ("its `cells` count from 1, not from 0", |[x, y], _| [x + 1, y + 1]),
];

const WRITINGS: [Habit<Writing>; 5] = [
    ("", |_, step| step.after.masks()),
    ("its `after` has the columns mirrored (bit 0 is the left column)", |_, step| {
        mirrored(&step.after.masks())
    }),
    ("its `after` has the rows upside down (the bottom row comes first)", |_, step| {
        upside_down(&step.after.masks(), 0)
    }),
    ("its `after` has the rows upside down (the first is the floor's, not the ceiling's)", |asked, step| {
        upside_down(&step.after.masks(), asked.rules.height())
    }),
    ("its `after` is taken before the clear", uncleared),
];

const COUNTINGS: [Habit<Counting>; 6] = [
    ("", |_, step, features| Claim::of(step, features).features),
    ("its features are taken before the clear (quadrop removes full rows first)", |asked, step, features| {
        let mut early = step.clone();
        (early.after, early.full_rows) =
            (Grid::from_masks(&uncleared(asked, step), asked.rules.capacity()), Vec::new());
        let pairs = Claim::of(step, features).features.into_iter().zip(Claim::of(&early, features).features);
        pairs.map(|(usual, early)| if usual.0.is_about_the_move() { usual } else { early }).collect()
    }),
    ("its `wells` is what quadrop calls `well_runs`", |_, step, features| {
        except(step, features, Feature::WELLS, Claim::of(step, &[Feature::WELL_RUNS]).features[0].1)
    }),
    ("its `wells` is what quadrop calls `well_depths`", |_, step, features| {
        except(step, features, Feature::WELLS, Claim::of(step, &[Feature::WELL_DEPTHS]).features[0].1)
    }),
    ("its `landing_height` is that of the piece's lowest row, not of its middle", |_, step, features| {
        except(
            step,
            features,
            Feature::LANDING_HEIGHT,
            step.cells.iter().map(|cell| cell[1]).min().unwrap_or(0).into(),
        )
    }),
    (
        "its `row_transitions` leaves out the empty rows above the stack (each counts 2)",
        |asked, step, features| {
            let all = Claim::of(step, &[Feature::ROW_TRANSITIONS]).features[0].1;
            let empty = asked.rules.lock_rows().saturating_sub(step.after.masks().len());
            except(step, features, Feature::ROW_TRANSITIONS, all - 2.0 * empty as f64)
        },
    ),
];

fn mirrored(rows: &[u16]) -> Vec<u16> {
    rows.iter().map(|row| row.reverse_bits() >> (16 - WIDTH)).collect()
}

/// Turns over the stack, or the first `height` rows if those are more.
fn upside_down(rows: &[u16], height: usize) -> Vec<u16> {
    trimmed((0..height.max(rows.len())).rev().map(|y| rows.get(y).copied().unwrap_or(0)).collect())
}

fn uncleared(asked: &Question, step: &Move) -> Vec<u16> {
    let mut rows = asked.board.clone();
    rows.resize(asked.rules.capacity(), 0);
    step.cells.iter().for_each(|&[x, y]| rows[y as usize] |= 1 << x);
    trimmed(rows)
}

/// Our features, with another value for one.
fn except(step: &Move, features: &[Feature], odd: Feature, value: f64) -> Vec<(Feature, f64)> {
    let usual = Claim::of(step, features).features.into_iter();
    usual.map(|(feature, usual)| (feature, if feature == odd { value } else { usual })).collect()
}

/// A convention, as an index into each of the four lists.
type Convention = [usize; 4];

fn fits(
    [reading, naming, writing, counting]: Convention,
    (asked, answer): &(Question, Answer),
    tolerance: f64,
) -> bool {
    let (read, features) = (READINGS[reading].1(asked), answer.features());
    let claim = |step: &Move| {
        let mut cells = step.cells.map(|cell| NAMINGS[naming].1(cell, read.rules.height() as i32));
        cells.sort_unstable();
        let (after, features) =
            (Some(WRITINGS[writing].1(&read, step)), COUNTINGS[counting].1(&read, step, &features));
        answer.with_attack(Claim { cells, after, features, ..Claim::of(step, &[]) }, &read, step)
    };
    answer.mismatch(&Vec::from_iter(read.moves().iter().map(claim)), tolerance).is_none()
}

/// Words for a convention that gives all the `wrong` answers, and as many of the `others` as any.
pub(super) fn explain(
    wrong: &[(Question, Answer)],
    others: &[(Question, Answer)],
    tolerance: f64,
) -> Option<String> {
    let mut conventions = vec![[0; 4]];
    // Each part is settled on the fields that it decides, which leaves few combinations to try on the rest.
    for (part, choices) in
        [READINGS.len(), NAMINGS.len(), WRITINGS.len(), COUNTINGS.len()].into_iter().enumerate()
    {
        let with = |known: Convention| {
            (0..choices).map(move |choice| std::array::from_fn(|i| if i == part { choice } else { known[i] }))
        };
        conventions = conventions.into_iter().flat_map(with).collect();
        let mut samples = wrong.to_vec();
        for claim in samples.iter_mut().flat_map(|sample| &mut sample.1.moves) {
            claim.after.take_if(|_| part < 2);
            claim.spin.take_if(|_| part < 3);
            claim.attack.take_if(|_| part < 3);
            claim.features.retain(|_| part == 3);
        }
        conventions.retain(|&convention| {
            part == 0 || samples.iter().all(|sample| fits(convention, sample, tolerance))
        });
    }
    let misses = |convention| others.iter().filter(|sample| !fits(convention, sample, tolerance)).count();
    let changes = |convention: Convention| convention.iter().filter(|&&choice| choice > 0).count();
    let (missed, _, [reading, naming, writing, counting]) = conventions
        .into_iter()
        .map(|convention| (misses(convention), changes(convention), convention))
        .min()?;
    let words = [READINGS[reading].0, NAMINGS[naming].0, WRITINGS[writing].0, COUNTINGS[counting].0];
    // One that spoils answers which were right fits by chance.
    (missed <= misses([0; 4]))
        .then(|| Vec::from_iter(words.into_iter().filter(|words| !words.is_empty())).join(", and "))
}
