//! The mean lines of a whole game, from games of which some were stopped before they were lost.
//!
//! No game is lost in its first pieces. The risk then rises, and levels off once the stack has forgotten that it
//! started empty. All lines over all losses would count those safe pieces again for every game that was stopped.

use quadrop_game::{Outcome, Rules};
use quadrop_run::stats::{Ratio, UNSEEN_EVENTS, joint_ci95, poisson_ci95};

use crate::Deal;

/// With this many losses, the games' own spread gives a fair interval.
pub(super) const MANY_LOSSES: u64 = 30;
/// With this many losses for each game that was stopped, it hardly matters how those would have gone on.
pub(super) const LOSSES_PER_STOP: u64 = 10;
/// With fewer lines than this, their count is as much a matter of luck as that of the losses.
const MANY_LINES: u64 = 30;
/// A piece has four cells, and a line takes ten.
const LINES_PER_PIECE: f64 = 0.4;

/// About the pieces in which a stack forgets that it started empty. It wanders up by chance, which takes a time that grows
/// with the square of the height.
pub(super) fn settling(rules: Rules) -> u64 {
    (rules.height() as u64).pow(2)
}

/// The pieces after which the risk is level, if it is known to level off. Under an uneven mix a stack may rise for ever.
pub(crate) fn steady_after(deal: &Deal) -> Option<u64> {
    (deal.is_random() && !deal.is_uneven()).then(|| settling(deal.rules))
}

/// The mean, if the games can tell it, and its 95% interval. Without a mean that is from a lower bound up.
pub(crate) fn mean_lines(games: &[Outcome], steady_after: Option<u64>) -> (Option<f64>, [f64; 2]) {
    let lines = games.iter().map(|game| game.lines).sum::<u64>();
    let losses = games.iter().filter(|game| game.end.is_loss()).count() as u64;
    let per = |counts: fn(&Outcome) -> bool| {
        let pairs = Vec::from_iter(games.iter().map(|game| (game.lines as f64, f64::from(counts(game)))));
        let count = games.iter().filter(|game| counts(game)).count() as u64;
        lines_per_end(lines, count, (losses >= MANY_LOSSES).then(|| Ratio::of_sums(&pairs)).flatten())
    };
    // A game that was stopped has some life left, and no more than a new one. So the mean lies between these two.
    let (per_game, per_loss) = (per(|_| true), per(|game| game.end.is_loss()));
    let stopped = games.len() as u64 - losses;
    let is_nearly_whole = losses >= (LOSSES_PER_STOP * stopped).max(1);
    match steady_after.filter(|_| stopped > 0).and_then(|settling| extrapolate(games, settling)) {
        Some((mean, [low, high], late_losses)) if late_losses >= MANY_LOSSES || !is_nearly_whole => {
            ((late_losses > 0).then_some(mean), [low.min(per_loss[0]).max(per_game[0]).min(mean), high])
        }
        _ if is_nearly_whole => (Some(lines as f64 / losses as f64), [per_game[0], per_loss[1]]),
        _ => (None, [per_game[0], f64::INFINITY]),
    }
}

/// The 95% interval on lines over a count of the ends of games. The games' spread is used if it is given.
pub(super) fn lines_per_end(lines: u64, ends: u64, spread: Option<Ratio>) -> [f64; 2] {
    let [least_lines, most_lines] = if lines < MANY_LINES { poisson_ci95(lines) } else { [lines as f64; 2] };
    if ends == 0 {
        return [least_lines / UNSEEN_EVENTS, f64::INFINITY];
    }
    // Lengths vary no more than those of games that are lost at a steady rate, whose ends are a Poisson count.
    let [fewest, most] = poisson_ci95(ends);
    let counted = [least_lines / most, most_lines / fewest];
    // Games that all came out alike have no spread, which does not show that the next one will.
    match spread.filter(|ratio| ratio.error > 1e-9).map(Ratio::ci95) {
        Some(spread) if lines >= MANY_LINES => spread,
        Some([low, high]) if lines > 0 => [low.min(counted[0]), high.max(counted[1])],
        _ => counted,
    }
}

/// Takes each game as it was played until the risk is level, and gives those that got that far the mean life from there.
/// Returns the mean, its interval, and the losses that it rests on. With none of those, only the low end counts.
fn extrapolate(games: &[Outcome], settling: u64) -> Option<(f64, [f64; 2], u64)> {
    let oldest = games.iter().map(|game| game.pieces).max().filter(|&oldest| oldest >= 2 * settling)?;
    let start = (oldest / 2).min(4 * settling);
    // A time limit stops a game on each thread, at any age. Those that were young are left out, if they are few.
    let known = Vec::from_iter(games.iter().filter(|game| game.end.is_loss() || game.pieces > start));
    let lost_after = |age: u64| games.iter().filter(move |game| game.end.is_loss() && game.pieces > age);
    let after = |age: u64| {
        let pieces: f64 = games.iter().map(|game| game.pieces.saturating_sub(age) as f64).sum();
        (pieces, lost_after(age).count() as f64)
    };
    let ((pieces, losses), later) = (after(start), after(start.midpoint(oldest).min(2 * start)));
    // If the risk is level, the later pieces have their share of the losses, to within three standard errors.
    let share = later.0 / pieces;
    let drifts = (later.1 - share * losses).powi(2) > 9.0 * (losses * share * (1.0 - share)).max(1.0);
    if drifts || (games.len() - known.len()).pow(2) > games.len() {
        return None;
    }

    // The cells on a lost board never become lines. They are at most a board full.
    let left = lost_after(start).map(|game| LINES_PER_PIECE * game.pieces as f64 - game.lines as f64);
    let left = if losses > 0.0 { left.sum::<f64>() / losses } else { (settling as f64).sqrt() };
    let lines = |game: &Outcome, losses: f64| match game.pieces > start {
        true => LINES_PER_PIECE * (start as f64 + pieces / losses) - left,
        false => game.lines as f64,
    };
    let mean_if =
        |losses: f64| known.iter().map(|game| lines(game, losses)).sum::<f64>() / known.len() as f64;
    let [fewest, most] = if losses > 0.0 { poisson_ci95(losses as u64) } else { [0.0, UNSEEN_EVENTS] };
    let usual = if losses > 0.0 { losses } else { most };
    let mean = Some(mean_if(usual)).filter(|&mean| mean > 0.0)?;
    let spread = Ratio::of_sums(&Vec::from_iter(known.iter().map(|game| (lines(game, usual), 1.0))));
    let ci95 = joint_ci95(mean, [most, fewest].map(mean_if), spread.map_or([mean; 2], Ratio::ci95));
    Some((mean, ci95, losses as u64))
}

#[cfg(test)]
mod tests {
    use quadrop_base::{Random, Seed};
    use quadrop_game::End;

    use super::*;

    /// A game that would be lost after `life` pieces, with ten lines' worth of cells on its board.
    fn game(life: u64, cap: u64) -> Outcome {
        let mut game = Outcome::default().ending(if life <= cap { End::TopOut } else { End::Cap });
        game.pieces = life.min(cap);
        game.lines = (4 * game.pieces / 10).saturating_sub(if life <= cap { 10 } else { 3 });
        game
    }

    /// Of 200 batches, how many cover the truth and how many give a mean. A life is 100 pieces, a time of mean 100 in which
    /// the risk rises, and a time of mean `steady`.
    fn trials(steady: f64, games: usize, cap: impl Fn(&mut Random) -> u64) -> (usize, usize) {
        let (mut random, truth) = (Random::new(Seed(1), 0), 0.4 * (200.0 + steady) - 10.4);
        let results = Vec::from_iter((0..200).map(|_| {
            let mut play = || {
                let life = 100.5 - 100.0 * (1.0 - random.unit()).ln() - steady * (1.0 - random.unit()).ln();
                game(life as u64, cap(&mut random))
            };
            mean_lines(&Vec::from_iter((0..games).map(|_| play())), Some(400))
        }));
        let covered = results.iter().filter(|(_, [low, high])| (*low..=*high).contains(&truth)).count();
        (covered, results.iter().filter(|result| result.0.is_some()).count())
    }

    #[test]
    fn the_interval_covers_the_mean_of_a_whole_game_whatever_the_cap() {
        for steady in [30.0, 250.0, 1300.0, 50_000.0] {
            for games in [1, 3, 12, 50, 600] {
                for cap in [90, 200, 500, 800, 2000, 20_000, u64::MAX] {
                    let (covered, _) = trials(steady, games, |_| cap);
                    assert!(covered >= 181, "{games} games of {steady}, capped at {cap}: {covered}");
                }
                let (covered, _) = trials(steady, games, |random| random.below(5000) as u64);
                assert!(covered >= 181, "{games} games of {steady}, stopped at any age: {covered}");
            }
        }
    }

    #[test]
    fn there_is_a_mean_once_games_outlast_their_safe_start() {
        assert_eq!(trials(1300.0, 600, |_| 500).1, 0);
        let (covered, given) = trials(1300.0, 600, |_| 1000);
        assert!(covered < 200 && given > 195, "{covered} {given}");
    }

    #[test]
    fn a_risk_that_still_rises_gives_no_mean() {
        let games = Vec::from_iter((0..2000).map(|game_number| game(900 + game_number / 4, 1000)));
        let (mean, [low, _]) = mean_lines(&games, Some(400));
        assert!(mean.is_none() && (380.0..400.0).contains(&low), "{mean:?} {low}");
    }

    fn ci95(lines: impl IntoIterator<Item = u64>) -> [f64; 2] {
        let lost = |lines| {
            let mut game = Outcome::default().ending(End::TopOut);
            game.lines = lines;
            game
        };
        mean_lines(&lines.into_iter().map(lost).collect::<Vec<_>>(), None).1
    }

    #[test]
    fn games_with_no_line_have_an_upper_bound_that_falls_as_they_add_up() {
        let [one, ten, thousand] = [1, 10, 1000].map(|games| ci95(vec![0; games]));
        assert_eq!([one[0], ten[0], thousand[0]], [0.0; 3]);
        // A thousand games all miss an event of 3 in 1,000 one time in twenty.
        assert!(one[1] > ten[1] && ten[1] > 0.3 && (0.003..0.005).contains(&thousand[1]));
    }

    #[test]
    fn a_single_line_is_not_taken_for_a_known_rate() {
        for games in [20, 200] {
            let [low, high] =
                ci95((0..games).map(|game| u64::from(game == 0))).map(|mean| mean * games as f64);
            assert!(low < 0.03 && high > 5.5, "{games}: {low} to {high}");
        }
    }

    #[test]
    fn games_that_are_all_alike_leave_an_interval() {
        let [low, high] = ci95([7; 49]);
        assert!(low < 6.0 && high > 8.0, "{low} to {high}");
    }
}
