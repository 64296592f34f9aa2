//! Random boards and models that reach the corners which play seldom does.

use quadrop_base::{Random, Seed};
use quadrop_engine::Game;
use quadrop_engine::search::Bot;
use quadrop_game::{Board, FULL_ROW, Limit, Rules, WIDTH};
use quadrop_model::{Feature, Model};

pub fn guideline_rules(random: &mut Random) -> Rules {
    let rules =
        [Rules::GUIDELINE, Rules::TETRIO][random.below(2)].lowered(random.below(24).saturating_sub(7) as u8);
    [rules, rules, rules.without_hold(), rules.without_tucks()][random.below(4)]
}

pub fn board(random: &mut Random, height: usize) -> Board {
    // Half of all stacks come within four rows of the top.
    let top = if random.below(2) == 0 { height - random.below(5) } else { random.below(height + 1) };
    let mut rows = vec![0; top];
    match random.below(4) {
        0 => ragged(random, &mut rows, top, 2),
        1 => ragged(random, &mut rows, 4, 12),
        2 => nearly_full(random, &mut rows),
        _ => rows
            .fill_with(|| (random.bits() & random.bits() | random.bits() & random.bits()) as u16 & FULL_ROW),
    }
    unclear(random, &mut rows);
    Board::from_rows(&rows).expect("no row is full, and there are few enough")
}

/// Opens a cell of each row that is full.
pub(super) fn unclear(random: &mut Random, rows: &mut [u16]) {
    rows.iter_mut().filter(|row| **row == FULL_ROW).for_each(|row| *row ^= 1 << random.below(WIDTH));
}

/// Columns that fall up to `spread` short of the top, with one cell in `solidity` left empty.
fn ragged(random: &mut Random, rows: &mut [u16], spread: usize, solidity: usize) {
    for x in 0..WIDTH {
        let height = rows.len().saturating_sub(random.below(spread + 1));
        rows[..height].iter_mut().for_each(|row| *row |= u16::from(random.below(solidity) > 0) << x);
    }
}

/// Rows that lack a shaft and little else, so that one piece can clear several, adjacent or not.
fn nearly_full(random: &mut Random, rows: &mut [u16]) {
    let shaft = random.below(WIDTH);
    for row in rows {
        let stray = if random.below(3) == 0 { 1 << random.below(WIDTH) } else { 0 };
        *row = FULL_ROW & !(1 << shaft | stray);
    }
}

/// Whole weights on whole or half features. Both sides add them exactly, so a beam's ties fall alike.
pub fn exact_model(random: &mut Random) -> Model {
    let mut features: Vec<_> =
        Feature::all().filter(|&feature| feature != Feature::HEIGHT_VARIANCE).collect();
    random.shuffle(&mut features);
    features.truncate(1 + random.below(8));
    features.extend(
        [Feature::LANDING_HEIGHT, Feature::ERODED_CELLS].into_iter().filter(|_| random.below(2) == 0),
    );
    features.sort_unstable();
    features.dedup();
    let reach = [3, 100_000][random.below(2)];
    let weights =
        features.into_iter().map(|feature| (feature, random.below(2 * reach + 1) as f64 - reach as f64));
    Model::linear(weights).expect("the weights are finite and distinct")
}

/// Whole weights on the features of Dellacherie, BCTS or DT, which the sieve can take:
/// small ones that tie often, large ones that it must round, or a mix.
pub fn sieve_weights(random: &mut Random) -> Vec<(Feature, f64)> {
    let left_out: &[Feature] = match random.below(3) {
        0 => &Feature::CLASSIC[6..],
        1 => &[Feature::LINES_CLEARED, Feature::WELL_RUNS, Feature::DIVERSITY],
        _ => &[Feature::LINES_CLEARED, Feature::WELLS],
    };
    let features = Feature::CLASSIC
        .into_iter()
        .chain([Feature::LINES_CLEARED])
        .filter(|feature| !left_out.contains(feature));
    let reaches = [[3; 3], [100_000; 3], [0, 30, 100_000]][random.below(3)];
    let weight = |feature| {
        let reach = reaches[random.below(3)];
        let weight = random.below(2 * reach + 1) as f64 - reach as f64;
        (
            feature,
            if [Feature::WELLS, Feature::WELL_RUNS].contains(&feature) { -weight.abs() } else { weight },
        )
    };
    features.map(weight).collect()
}

/// The board of a short game of a fair player.
pub(super) fn played_board(random: &mut Random, rules: Rules) -> Board {
    let mut bot = Bot::new(Model::builtin("lee").expect("it is built in"));
    Game::new(rules, Seed(random.bits())).play(&mut bot, Limit::pieces(random.below(100) as u64)).board
}
