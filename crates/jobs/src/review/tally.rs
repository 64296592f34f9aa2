//! Follows the boards' values through the games, in order.

use std::cmp::Ordering;

use quadrop_base::error::Result;
use quadrop_base::keywords::Choice;
use quadrop_formats::recording::Reader;
use quadrop_game::{Columns, End, Outcome};

use super::judge::Judge;
use super::screen::Screened;
use super::{CloseCall, Ending, ReviewReport, Scale};
use crate::recording::Segment;

pub(super) const MAX_ENDINGS: usize = 1_000_000;
/// The most bars in the chart.
const BARS: u64 = 400;
/// An episode is over once this share of the way back to an empty board's value is made, this many pieces on.
const RECOVERY: (f64, u64) = (0.75, 25);
/// The next begins when the value has fallen this far from its peak.
const DIP: f64 = 0.5;
/// A board is safe within this much of an empty board's log risk.
const SAFE: f64 = 2.0;

/// A stretch of the recording's moves, as the chart draws it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bar {
    pub worst: CloseCall,
    /// The first game that was lost in it.
    pub loss: Option<Ending>,
    moves: u64,
    /// Of the values.
    sum: f64,
}

impl Bar {
    pub(super) fn mean(&self) -> f64 {
        self.sum / self.moves as f64
    }
}

/// Cuts one game into episodes of danger, and gives the worst board of each.
#[derive(Clone, Copy, Debug)]
struct Episodes {
    calm: f64,
    /// The least value of a safe board.
    safe: f64,
    /// The worst board of the episode that is under way.
    worst: Option<CloseCall>,
    /// The best value since the last one.
    peak: f64,
    safe_at: u64,
}

impl Episodes {
    fn new(calm: f64, scale: Scale) -> Self {
        let safe = if scale == Scale::Risk { calm - SAFE } else { calm / 2.0 };
        Self { calm, safe, worst: None, peak: f64::INFINITY, safe_at: 0 }
    }

    /// Returns the episode that this board ends.
    fn see(&mut self, now: CloseCall) -> Option<CloseCall> {
        if now.value >= self.safe {
            self.safe_at = now.at;
        }
        match self.worst {
            Some(worst) if worst_first(&now, &worst).is_lt() => self.worst = Some(now),
            Some(worst) => {
                let has_recovered = now.value - worst.value >= RECOVERY.0 * (self.calm - worst.value);
                self.peak = now.value;
                return self.worst.take_if(|_| has_recovered && now.at >= worst.at + RECOVERY.1);
            }
            None if now.value < self.peak - DIP => self.worst = Some(now),
            None => self.peak = self.peak.max(now.value),
        }
        None
    }
}

fn worst_first(a: &CloseCall, b: &CloseCall) -> Ordering {
    a.value.total_cmp(&b.value).then((b.height, a.game, a.at).cmp(&(a.height, b.game, b.at)))
}

pub(super) struct Tally {
    report: ReviewReport,
    chart: Vec<Bar>,
    all_moves: u64,
    worst: usize,
    /// Where the game under way stands.
    outcome: Outcome,
    /// Those of each side. A game alone has only the first.
    episodes: [Episodes; 2],
}

impl Tally {
    pub(super) fn new(reader: &Reader, all_moves: u64, judge: &Judge, worst: usize) -> Self {
        let header = &reader.header;
        let report = ReviewReport {
            player: header.player.clone(),
            settings: header.settings.clone(),
            rules: judge.rules,
            judge: Judge::name(judge.objective),
            objective: judge.objective.name(),
            scale: judge.scale,
            cut: reader.is_cut,
            preview: judge.preview,
            knew_hold: judge.rules.has_hold().then_some(true),
            empty_value: judge.calm,
            ..ReviewReport::default()
        };
        let episodes = [Episodes::new(judge.calm, judge.scale); 2];
        Self { report, chart: Vec::new(), all_moves, worst, outcome: Outcome::default(), episodes }
    }

    pub(super) fn moves(&self) -> u64 {
        self.report.pieces
    }

    pub(super) fn add(&mut self, block: &[Segment], screened: &Screened) -> Result<()> {
        let mut boards = screened.boards.iter();
        for (segment @ Segment { chunk, .. }, &outcome) in block.iter().zip(&screened.outcomes) {
            chunk.check_follows(&self.outcome)?;
            for (at, &(value, height)) in (chunk.start.pieces + 1..=outcome.pieces).zip(&mut boards) {
                let survived = !(at == outcome.pieces && outcome.end.is_loss());
                self.see(CloseCall {
                    game: chunk.game,
                    at,
                    side: None,
                    height,
                    value: if survived { value } else { 0.0 },
                    survived,
                });
            }
            self.report.knew_hold = self.report.knew_hold.map(|knew| knew && segment.is_dealt);
            self.outcome = outcome;
            if segment.ends_game {
                let ending = self.ending(segment);
                self.end_game(ending);
            }
        }
        Ok(())
    }

    pub(super) fn see(&mut self, now: CloseCall) {
        // A match says how many moves it has, and may be wrong.
        let all_moves = self.all_moves.max(self.report.pieces + 1);
        let place = (self.report.pieces * BARS.min(all_moves) / all_moves)
            .max(self.chart.len().saturating_sub(1) as u64);
        if place as usize == self.chart.len() {
            self.chart.push(Bar { worst: now, loss: None, moves: 0, sum: 0.0 });
        }
        let bar = &mut self.chart[place as usize];
        let worst = std::cmp::min_by(bar.worst, now, worst_first);
        *bar = Bar { worst, moves: bar.moves + 1, sum: bar.sum + now.value, ..*bar };
        self.measure(now);
        self.report.pieces += 1;
        if let Some(call) = self.episodes[now.side.unwrap_or(0)].see(now) {
            self.list(call);
        }
    }

    pub(super) fn measure(&mut self, now: CloseCall) {
        if self.report.highest_stack.is_none_or(|peak| now.height > peak.height) {
            self.report.highest_stack = Some(now);
        }
    }

    /// Every lost game ends in its worst danger. Those climbs would crowd out the rest, so they only fill spare places.
    fn list(&mut self, call: CloseCall) {
        let calls = &mut self.report.closest_calls;
        let is_ahead =
            |other: &CloseCall| call.survived.cmp(&other.survived).then(worst_first(other, &call)).is_lt();
        calls.insert(calls.partition_point(is_ahead), call);
        calls.truncate(self.worst);
    }

    fn ending(&mut self, segment: &Segment) -> Ending {
        let (Outcome { pieces, lines, end, board, .. }, rules) =
            (std::mem::take(&mut self.outcome), self.report.rules);
        let sight = segment.sight(segment.chunk.moves.len(), 0);
        let is_stuck = |_: &_| {
            let columns = Columns::of(&board);
            !rules.is_topped_out(&columns) && rules.moves(columns, sight.supply().hand()).next().is_none()
        };
        let piece = sight.queue.first().copied().filter(|_| end.is_loss()).filter(is_stuck);
        let (game, height) = (segment.chunk.game, board.rows().len() as u32);
        Ending { game, side: None, end, pieces, lines, height, piece, safe_at: 0 }
    }

    /// It fills in when the board was last safe.
    pub(super) fn end_game(&mut self, mut ending: Ending) {
        let Ending { game, side, end, pieces: at, lines, height, .. } = ending;
        let (own, fresh) = (side.unwrap_or(0), Episodes::new(self.report.empty_value, self.report.scale));
        let mut episodes = std::mem::replace(&mut self.episodes, [fresh; 2]);
        ending.safe_at = episodes[own].safe_at;
        if end.is_loss() {
            episodes[own].worst =
                Some(CloseCall { game, at, side, height: height as usize, value: 0.0, survived: false });
        }
        episodes.into_iter().filter_map(|own| own.worst).for_each(|call| self.list(call));
        let report = &mut self.report;
        (report.game_count, report.lines) = (report.game_count + 1, report.lines + lines);
        *match end {
            End::Cap => &mut report.capped,
            End::Unfinished => &mut report.unfinished,
            _ => &mut report.losses,
        } += 1;
        if let Some(bar) = self.chart.last_mut().filter(|_| end.is_loss()) {
            bar.loss.get_or_insert(ending);
        }
        report.endings.extend((report.endings.len() < MAX_ENDINGS).then_some(ending));
    }

    pub(super) fn finish(mut self) -> (ReviewReport, Vec<Bar>) {
        self.episodes.into_iter().filter_map(|own| own.worst).for_each(|call| self.list(call));
        self.report.closest_calls.sort_by(worst_first);
        (self.report, self.chart)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst_of_each_episode(stretches: &[(f64, usize)]) -> Vec<u64> {
        let mut episodes = Episodes::new(20.0, Scale::Risk);
        let values = stretches.iter().flat_map(|&(value, pieces)| std::iter::repeat_n(value, pieces));
        let boards = (1..).zip(values).map(|(at, value)| CloseCall {
            game: 0,
            at,
            side: None,
            height: 0,
            value,
            survived: true,
        });
        boards.filter_map(|board| episodes.see(board)).map(|call| call.at).collect()
    }

    #[test]
    fn an_episode_lasts_until_the_board_has_recovered() {
        assert_eq!(worst_of_each_episode(&[(4.0, 1), (12.0, 99), (3.0, 1), (19.0, 99)]), [101]);
        assert_eq!(worst_of_each_episode(&[(4.0, 1), (19.0, 9), (3.0, 1), (19.0, 99)]), [11]);
        assert_eq!(worst_of_each_episode(&[(4.0, 1), (19.0, 99), (3.0, 1), (19.0, 99)]), [1, 101]);
    }

    #[test]
    fn the_tail_of_a_recovery_is_no_new_episode() {
        assert_eq!(worst_of_each_episode(&[(0.0, 1), (16.0, 99), (20.0, 99)]), [1]);
    }
}
