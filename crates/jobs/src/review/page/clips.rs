//! The moves around the page's moments.

use quadrop_base::error::{Place, Result};
use quadrop_game::notation::fumen;
use quadrop_game::scene::Scene;
use quadrop_game::{Board, Outcome, Placement, WIDTH};
use quadrop_run::Control;
use serde::Serialize;

use crate::MatchRecording;
use crate::recording::{Segment, Segments, Sight};
use crate::review::Games;
use crate::review::duel::{self, Moment};
use crate::review::judge::{Judge, Spot};

/// Moves before a clip that are played to give its cells their colours.
const COLOURED_MOVES: u64 = 100;

/// A piece's letter, its cells as 10y + x, and the end of the fumen of a board with this move on it.
pub(super) type Drawn = (char, [usize; 4], String);

pub(super) fn drawn(placement: Placement) -> Drawn {
    // A fumen of one page is the field, and then three digits for the piece. It has none above row 23.
    let digits = fumen::encode(&Board::default(), &[placement]).map(|code| code[code.len() - 3..].to_owned());
    (placement.piece().letter(), placement.cells().map(|[x, y]| WIDTH * y + x), digits.unwrap_or_default())
}

/// A board's value, the queue, the held piece, the move that was made, and what a match adds.
#[derive(Serialize)]
struct Frame(
    f32,
    String,
    String,
    Option<Drawn>,
    #[serde(skip_serializing_if = "Option::is_none")] Option<Contest>,
);

impl Frame {
    fn new(value: f64, sight: &Sight, played: Option<Placement>, contest: Option<Contest>) -> Self {
        let (queue, held) = (sight.queue.iter().map(|piece| piece.letter()), sight.held.map(char::from));
        let value = ((value * 100.0).round() / 100.0) as f32;
        Self(value, queue.collect(), held.into_iter().collect(), played.map(drawn), contest)
    }
}

#[derive(Serialize)]
struct Contest {
    /// The side that moves, and the rows that wait for each.
    side: usize,
    waiting: [u32; 2],
    /// Both boards, where they do not follow from the moves before.
    #[serde(skip_serializing_if = "Option::is_none")]
    boards: Option<[String; 2]>,
}

/// Some consecutive positions of one game.
#[derive(Default, Serialize)]
pub(super) struct Clip {
    #[serde(serialize_with = "as_text")]
    game: u64,
    from: u64,
    #[serde(skip)]
    to: u64,
    /// The moves before it in the whole recording.
    offset: u64,
    /// The first board of a game alone.
    cells: String,
    frames: Vec<Frame>,
    /// Whether its last board is a lost game's.
    lost: bool,
    /// The moves at the `moments` that are to be searched.
    #[serde(skip)]
    pub spots: Vec<Spot>,
    /// The last board that was reached, and its value.
    #[serde(skip)]
    now: Option<(Scene, f64)>,
}

fn as_text<S: serde::Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

/// Reads the recording again, for each game and range of piece counts that is `wanted`. Clips that meet are joined.
pub(super) fn cut(
    games: &mut Games,
    judge: &mut Judge,
    mut wanted: Vec<(u64, [u64; 2])>,
    moments: &[(u64, u64)],
    control: &Control,
) -> Result<Vec<Clip>> {
    wanted.sort_unstable();
    let mut clips = Vec::<Clip>::new();
    for (game, [from, to]) in wanted {
        match clips.last_mut().filter(|last| last.game == game && from <= last.to + 1) {
            Some(last) => last.to = last.to.max(to),
            None => clips.push(Clip { game, from, to, ..Clip::default() }),
        }
    }
    match games {
        Games::Alone(segments) => fill(&mut clips, segments, judge, moments, control),
        Games::Match(recording) => fill_from_match(&mut clips, recording, judge, moments, control),
    }?;
    Ok(clips)
}

fn fill_from_match(
    mut clips: &mut [Clip],
    recording: &mut MatchRecording,
    judge: &Judge,
    moments: &[(u64, u64)],
    control: &Control,
) -> Result<()> {
    let mut offset = 0;
    for game in recording.games().to_vec().iter().take_while(|_| !control.is_stopped()) {
        let own =
            clips.split_off_mut(..clips.partition_point(|clip| clip.game == game.game)).unwrap_or_default();
        let mut expected = [Board::default(); 2];
        if !own.is_empty() {
            duel::walk(recording, game, |moment| {
                let (at, boards) = (
                    moment.position.pieces(),
                    moment.position.sides.each_ref().map(|side| *side.state.board()),
                );
                let place = own.partition_point(|clip| clip.to < at);
                if let Some(clip) = own.get_mut(place).filter(|clip| clip.from <= at) {
                    clip.offset = offset + clip.from;
                    clip.add_contest(&moment, at == clip.from || boards != expected, judge);
                    clip.spots.extend(moment.spot().filter(|_| moments.contains(&(game.game, at))));
                }
                expected = boards;
                moment.played.map(|played| expected[moment.side].place(played));
            })?;
        }
        offset += game.pieces.iter().sum::<u64>();
    }
    Ok(())
}

fn fill(
    clips: &mut [Clip],
    segments: &mut Segments,
    judge: &mut Judge,
    moments: &[(u64, u64)],
    control: &Control,
) -> Result<()> {
    segments.rewind()?;
    while !control.is_stopped()
        && let Some(segment) = segments.next_segment()?
    {
        let (chunk, mut positions) = (&segment.chunk, Vec::new());
        let (start, end) = (chunk.start.pieces, chunk.start.pieces + chunk.moves.len() as u64);
        let first = clips.partition_point(|clip| (clip.game, clip.to) < (chunk.game, start));
        let is_near = |clip: &&mut Clip| clip.game == chunk.game && clip.from <= end + COLOURED_MOVES;
        for clip in clips[first..].iter_mut().take_while(is_near) {
            if positions.is_empty() {
                let last = chunk.replay(judge.rules, |before, _| positions.push(*before));
                positions.extend(Some(last.in_file(&segments.reader.name)?).filter(|_| segment.ends_game));
            }
            let wanted = clip.from.saturating_sub(COLOURED_MOVES)..=clip.to;
            for position in positions.iter().filter(|position| wanted.contains(&position.pieces)) {
                clip.add(&segment, position, judge, moments);
            }
        }
    }
    Ok(())
}

impl Clip {
    pub(super) fn holds(&self, game: u64, at: u64) -> bool {
        self.game == game && (self.from..=self.to).contains(&at)
    }

    fn add_contest(&mut self, moment: &Moment, has_new_boards: bool, judge: &Judge) {
        let sides = moment.position.sides.each_ref();
        let boards = has_new_boards.then(|| sides.map(|side| side.scene.letters()));
        let contest =
            Contest { side: moment.side, waiting: sides.map(|side| side.state.waiting_garbage()), boards };
        self.lost = moment.is_lost();
        self.frames.push(Frame::new(moment.call(judge).value, &moment.sight, moment.played, Some(contest)));
    }

    fn add(&mut self, segment: &Segment, position: &Outcome, judge: &mut Judge, moments: &[(u64, u64)]) {
        let Outcome { pieces: at, board, .. } = *position;
        let index = (at - segment.chunk.start.pieces) as usize;
        let played = segment.chunk.moves.get(index).copied();
        let (scene, value) = self.now.get_or_insert_with(|| (Scene::of(&board), judge.calm));
        self.lost = played.is_none() && segment.chunk.end.is_loss();
        *value = if self.lost { 0.0 } else { *value };
        if at == self.from {
            self.cells = scene.letters();
            self.offset = segment.offset + index as u64;
        }
        if at >= self.from {
            let sight = segment.sight(index, judge.preview);
            self.frames.push(Frame::new(*value, &sight, played, None));
            let at_moment = played.filter(|_| moments.contains(&(self.game, at)));
            self.spots.extend(at_moment.map(|played| Spot {
                game: self.game,
                at,
                side: None,
                board,
                sight,
                played,
            }));
        }
        if let Some(played) = played {
            scene.lock(played);
            *value = judge.value_after(&board, played).0;
        }
    }
}
