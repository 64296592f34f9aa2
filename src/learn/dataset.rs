//! The moves that imitation learns from: recorded ones, or a live teacher's.

use std::path::{Path, PathBuf};

use super::checkpoint::Identity;
use crate::error::{Place, Result, ensure, invalid};
use crate::formats::fumen;
use crate::formats::recording::Recording;
use crate::game::{Bag, Columns, Placement, Random, Rules, Supply};
use crate::model::Model;
use crate::run::{Control, Setup};
use crate::search::Bot;
use crate::{files, text};

/// The most recorded moves, which take 44 bytes each in memory.
const MAX_MOVES: u64 = 50_000_000;
/// Held-out moves that agreement is measured on.
const TEST_MOVES: usize = 2000;
/// One move in this many of a teacher's game is random, so that the model sees how to recover.
const SLIP_ODDS: usize = 8;

/// A board, and the move that was chosen on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    pub board: Columns,
    pub choice: Placement,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Teacher(Model),
    Recorded(Vec<Example>),
}

#[derive(Clone, Debug)]
pub(crate) struct Dataset {
    pub source: Source,
    /// Moves that training never sees.
    pub held_out: Vec<Example>,
}

impl Dataset {
    /// A greedy teacher. The held-out moves are from its own games, with no slips.
    pub(crate) fn from_teacher(setup: &Setup) -> Self {
        let (mut bot, mut random, mut board) =
            (setup.bot(), Random::new(setup.seed.branch(u64::MAX - 1), 0), Columns::default());
        let held_out =
            (0..TEST_MOVES).map(|_| teach(&mut bot, setup.rules, &mut board, &mut random, false)).collect();
        Self { source: Source::Teacher(setup.model.clone()), held_out }
    }

    /// Adds what a checkpoint must agree on.
    pub(super) fn identify(&self, identity: Identity) -> Identity {
        match &self.source {
            Source::Teacher(model) => identity.with("teacher_checksum", model.fingerprint()),
            Source::Recorded(examples) => {
                let mut crc = crc32fast::Hasher::new();
                examples
                    .iter()
                    .for_each(|Example { choice: m, .. }| crc.update(&[m.piece as u8, m.rotation, m.x, m.y]));
                identity
                    .with("data_checksum", format!("{:08x}", crc.finalize()))
                    .with("data_moves", examples.len())
            }
        }
    }
}

/// Recorded moves, and the rules that they were played under.
pub(crate) struct Recorded {
    pub(super) dataset: Dataset,
    pub rules: Rules,
}

impl Recorded {
    /// Reads recordings, which must share their rules. A fumen names no rules, so it is taken to have `fumen_rules`.
    pub(crate) fn load(paths: &[PathBuf], fumen_rules: Rules, control: &Control) -> Result<Self> {
        let (mut games, mut rules, mut moves) = (Vec::new(), None, 0);
        for path in paths {
            if let Some(codes) = fumen_text(path)? {
                let rules = *rules.get_or_insert(fumen_rules);
                for (line, code) in text::lines(&codes).filter(|(_, line)| fumen::recognises(line)) {
                    games.push(fumen_game(code, rules).on_line(line).in_file(path)?);
                    moves += games.last().map_or(0, |game| game.len() as u64);
                }
                continue;
            }
            let (mut recording, name) = (Recording::open(path)?, path.display());
            let (own, first) = (recording.rules, *rules.get_or_insert(recording.rules));
            ensure!(
                own == first,
                "{name}: this was played under {own}, and the recordings before it under {first}"
            );
            if recording.is_cut {
                control.warn(format_args!("{name} is cut off; reading it up to the cut"));
            }
            for last in recording.games() {
                moves += last.reach();
                ensure!(
                    moves <= MAX_MOVES,
                    "{name}: the recordings hold more than the limit of {MAX_MOVES} moves"
                );
                let mut game = Vec::with_capacity(last.reach() as usize);
                recording.replay(last.game, |before, choice| {
                    game.push(Example { board: Columns::of(&before.board), choice })
                })?;
                games.extend((!game.is_empty()).then_some(game));
            }
        }
        let rules = rules
            .filter(|_| moves >= 2)
            .ok_or_else(|| invalid!("the recordings hold fewer than two moves"))?;
        // The last tenth of the games, unless they hold most of the moves.
        let mut tail: usize = games[games.len() - games.len().div_ceil(10)..].iter().map(Vec::len).sum();
        if 2 * tail as u64 > moves {
            control.warn(
                "there are too few games to hold whole ones out, so the last tenth of the moves is held out",
            );
            tail = moves.div_ceil(10) as usize;
        }
        let mut examples: Vec<_> = games.into_iter().flatten().collect();
        let held_out = examples
            .split_off(examples.len() - tail)
            .into_iter()
            .step_by(tail.div_ceil(TEST_MOVES))
            .collect();
        Ok(Self { dataset: Dataset { source: Source::Recorded(examples), held_out }, rules })
    }
}

/// The text of a file of fumens, or `path` itself if it is a code. `None` for anything else.
fn fumen_text(path: &Path) -> Result<Option<String>> {
    let text = match path.to_str().filter(|code| !path.exists() && fumen::recognises(code)) {
        Some(code) => Some(code.to_owned()),
        None => text::decode(&files::read(path, 256)?).ok(),
    };
    Ok(text.filter(|text| fumen::recognises(text)))
}

fn fumen_game(code: &str, rules: Rules) -> Result<Vec<Example>> {
    let mut game = Vec::new();
    for (number, page) in (1..).zip(fumen::decode(code)?) {
        let Some(choice) = page.piece.filter(|_| page.locks) else { continue };
        let board = page.board().and_then(|board| rules.apply(&board, choice).map(|_| Columns::of(&board)));
        game.push(Example { board: board.at(format_args!("fumen page {number}"))?, choice });
    }
    ensure!(!game.is_empty(), "no page of this fumen places a piece");
    Ok(game)
}

/// Deals a piece, asks the teacher, and moves on. A lost game starts again.
pub(super) fn teach(
    teacher: &mut Bot,
    rules: Rules,
    board: &mut Columns,
    random: &mut Random,
    slips: bool,
) -> Example {
    loop {
        let piece = random.piece(Bag::ENDLESS);
        let best =
            teacher.best(rules, board, Supply::plain(&[piece])).filter(|_| !rules.is_topped_out(board));
        let Some(best) = best else {
            *board = Columns::default();
            continue;
        };
        let example = Example { board: *board, choice: best.placement };
        let mut played = best.placement;
        if slips && random.below(SLIP_ODDS) == 0 {
            // The lower of two random moves: a slip, not a disaster.
            let moves: Vec<_> = rules.placements_on(*board, piece).collect();
            let [a, b] = [(); 2].map(|()| moves[random.below(moves.len())]);
            played = if a.y <= b.y { a } else { b };
        }
        board.place(played);
        return example;
    }
}
