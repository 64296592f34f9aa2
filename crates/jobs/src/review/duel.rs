//! A match's games, as the moves of both sides in the order that they were made.

use quadrop_base::error::Result;
use quadrop_game::versus::MatchPosition;
use quadrop_game::{End, Placement};
use quadrop_run::{Control, parallel};

use super::judge::{Judge, Spot};
use super::screen::{Suspect, second_looks};
use super::tally::Tally;
use super::{CloseCall, Ending, SCREENING};
use crate::recording::Sight;
use crate::{MatchGame, MatchRecording};

/// A game just before a move, or at its end.
pub(super) struct Moment<'a> {
    pub game: &'a MatchGame,
    pub position: &'a MatchPosition,
    /// The side that moves. At the end it is the loser, if there is one.
    pub side: usize,
    pub sight: Sight,
    pub played: Option<Placement>,
}

impl Moment<'_> {
    pub(super) fn is_lost(&self) -> bool {
        self.played.is_none() && self.game.winner.is_some()
    }

    /// The board of the side that moves.
    pub(super) fn call(&self, judge: &Judge) -> CloseCall {
        self.call_of(self.side, judge)
    }

    fn call_of(&self, side: usize, judge: &Judge) -> CloseCall {
        let (board, survived) =
            (self.position.sides[side].state.board(), !self.is_lost() || side != self.side);
        let (game, at, side, height) =
            (self.game.game, self.position.pieces(), Some(side), board.rows().len());
        CloseCall {
            game,
            at,
            side,
            height,
            value: if survived { judge.free_rows(board) } else { 0.0 },
            survived,
        }
    }

    pub(super) fn spot(&self) -> Option<Spot> {
        let (game, at, board) =
            (self.game.game, self.position.pieces(), *self.position.sides[self.side].state.board());
        Some(Spot { game, at, side: Some(self.side), board, sight: self.sight.clone(), played: self.played? })
    }
}

/// Visits each moment of a game.
pub(super) fn walk(
    recording: &mut MatchRecording,
    game: &MatchGame,
    mut visit: impl FnMut(Moment),
) -> Result<()> {
    let (mut dealings, previews) = (recording.dealings(game.game), recording.previews());
    let mut see = |position: &MatchPosition, side: usize, played: Option<Placement>| {
        let (state, dealing) = (&position.sides[side].state, &mut dealings[side]);
        let turns =
            Vec::from_iter(dealing.iter().flat_map(|dealing| dealing.coming()).take(1 + previews[side]));
        dealing.take_if(|dealing| played.is_some_and(|played| dealing.follow(played).is_none()));
        // A seed that is not this game's leaves only the piece that was placed.
        let mut sight = if dealing.is_some() { Sight::of(&turns) } else { Sight::placing(played) };
        (sight.streak, sight.waiting) = (state.streak(), state.waiting_garbage());
        visit(Moment { game, position, side, sight, played });
    };
    let last = recording.follow(game.game, |position, side, played| {
        see(position, side, Some(played));
        true
    })?;
    see(&last, game.winner.map_or(0, |winner| 1 - winner), None);
    Ok(())
}

/// Hands the tally every board, and returns the `most` moves that look worst. With no `share`, all are to be searched.
pub(super) fn screen(
    recording: &mut MatchRecording,
    (share, most): (Option<f64>, usize),
    judge: &Judge,
    tally: &mut Tally,
    control: &Control,
) -> Result<Vec<Suspect>> {
    let (games, mut suspects) = (recording.games().to_vec(), Vec::new());
    for game in games.iter().take_while(|_| !control.is_stopped()) {
        let (mut falls, mut last) = (Vec::<(f64, Spot)>::new(), [None::<usize>; 2]);
        walk(recording, game, |moment| {
            let call = moment.call(judge);
            if let Some(before) = last[moment.side].replace(falls.len()) {
                falls[before].0 -= call.value;
            }
            match moment.spot() {
                Some(spot) => {
                    falls.push((call.value, spot));
                    tally.see(call);
                }
                None => {
                    [0, 1].into_iter().for_each(|side| tally.measure(moment.call_of(side, judge)));
                    tally.end_game(ending(&moment));
                }
            }
        })?;
        let looks = second_looks(falls, share);
        let rounds = parallel::map(looks.chunks(64), |looks| {
            let mut judge = judge.clone();
            Vec::from_iter(
                looks.iter().map(|(fall, spot)| Suspect::new(spot.clone(), *fall, share.map(|_| &mut judge))),
            )
        });
        suspects.extend(rounds.into_iter().flatten());
        suspects.sort_by(Suspect::worst_first);
        suspects.truncate(most);
        control.progress(SCREENING * (game.game + 1) as f64 / games.len() as f64, "screening the moves");
    }
    Ok(suspects)
}

fn ending(moment @ Moment { game, position, side, sight, .. }: &Moment) -> Ending {
    let end = match (game.winner, &game.forfeit) {
        (None, _) => End::Cap,
        (_, None) => End::TopOut,
        (_, Some(_)) => End::Forfeit,
    };
    let state = &position.sides[*side].state;
    let is_stuck = state.turn(&sight.queue).is_some_and(|turn| turn.allowed().next().is_none());
    Ending {
        game: game.game,
        side: moment.is_lost().then_some(*side),
        end,
        pieces: position.pieces(),
        lines: position.sides.iter().map(|side| side.lines).sum(),
        height: state.board().rows().len() as u32,
        piece: sight.queue.first().copied().filter(|_| is_stuck),
        safe_at: 0,
    }
}
