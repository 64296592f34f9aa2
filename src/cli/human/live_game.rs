//! A game under a person's control.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use crossterm::style::Stylize;
use quadrop_base::error::Result;
use quadrop_engine::{AnyPlayer, Game, Player, RankedMove};
use quadrop_formats::recording::Chunk;
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::{Board, Columns, End, Key, Limit, Piece, Placement, Pose, Rules, Turn};
use quadrop_jobs::{Deal, Journal};

use crate::cli::tui::{self, App, Draw, Screen};

/// How many of the next pieces are shown.
const PREVIEW: usize = 3;
/// How long a piece rests before it locks, at least.
const LOCK_DELAY: Duration = Duration::from_millis(500);

/// A move that was played, beside the bot's.
pub(super) struct Decision {
    pub number: u64,
    pub board: Board,
    pub played: Placement,
    pub best: Placement,
    pub rank: usize,
    pub cost: f64,
}

pub(super) struct LiveGame {
    pub game: Game,
    pub journal: Journal,
    pub decisions: Vec<Decision>,
    rules: Rules,
    advisor: Box<dyn AnyPlayer>,
    scene: Scene,
    /// The legal moves of this turn, best first.
    ranked: Vec<RankedMove>,
    /// The falling piece. `None` once the game is over.
    pose: Option<Pose>,
    held: Option<Piece>,
    next: Vec<Piece>,
    can_hold: bool,
    fall_time: Duration,
    last_fall: Instant,
    shows_hint: bool,
    paused: bool,
}

/// Plays the move that it is given.
struct Chosen(Option<Placement>);

impl Player for Chosen {
    fn choose(&mut self, _: &Turn) -> Option<Placement> {
        self.0
    }
}

impl LiveGame {
    pub(super) fn new(
        deal: &Deal,
        advisor: Box<dyn AnyPlayer>,
        journal: Journal,
        gravity: f64,
        shows_hint: bool,
    ) -> Result<Self> {
        let mut table = Self {
            game: deal.game(0),
            journal,
            decisions: Vec::new(),
            advisor,
            rules: deal.rules,
            scene: Scene::default(),
            ranked: Vec::new(),
            pose: None,
            held: None,
            next: Vec::new(),
            can_hold: false,
            fall_time: Duration::from_secs_f64(1.0 / gravity.clamp(1e-4, 1000.0)),
            last_fall: Instant::now(),
            shows_hint,
            paused: false,
        };
        table.start_turn()?;
        Ok(table)
    }

    fn board(&self) -> &Board {
        &self.game.outcome().board
    }

    fn start_turn(&mut self) -> Result<()> {
        self.pose = None;
        let Some(turn) = self.game.turn(self.advisor.preview().max(PREVIEW), Limit::NONE) else {
            return Ok(());
        };
        let (&current, next) = turn.queue().split_first().expect("a turn has a piece");
        self.ranked = self.advisor.rank_turn(&turn)?;
        (self.held, self.next, self.can_hold) =
            (turn.held(), next.iter().copied().take(PREVIEW).collect(), true);
        if self.ranked.is_empty() {
            return self.lock(None);
        }
        (self.pose, self.last_fall) = (self.spawn(current), Instant::now());
        Ok(())
    }

    /// Where rules check no path, a piece starts in the top rows, or above the stack if that is higher.
    fn spawn(&self, piece: Piece) -> Option<Pose> {
        let (rules, stack) = (self.rules, self.board().rows().len());
        match rules.steers() {
            true => rules.spawn(&Columns::of(self.board()), piece),
            false => Some(Pose::spawn(rules, piece, stack.max(rules.height() - 2) as i32)),
        }
    }

    /// The legal move that dropping the piece from `pose` makes.
    fn landing(&self, pose: Pose) -> Option<Placement> {
        pose.dropped(self.board())
            .placement()
            .filter(|&landing| self.ranked.iter().any(|ranked| ranked.placement == landing))
    }

    /// Returns whether the piece moved. Where tucks are not allowed, it cannot slide under the stack.
    fn steer(&mut self, key: Key) -> bool {
        let columns = Columns::of(self.board());
        let is_open =
            |m: Placement| self.rules.has_tucks() || columns.landing(m.shape(), m.x()) <= m.y.into();
        let moved = self
            .pose
            .and_then(|pose| pose.after(self.rules, self.board(), key))
            .filter(|(pose, _)| pose.placement().is_some_and(is_open));
        moved.inspect(|&(pose, _)| self.pose = Some(pose)).is_some()
    }

    fn hold(&mut self) {
        let swap = self.pose.zip(self.held.filter(|_| self.can_hold).and_then(|held| self.spawn(held)));
        if let Some((current, held)) = swap {
            (self.pose, self.held, self.can_hold) = (Some(held), Some(current.piece), false);
        }
    }

    /// Makes a move, or with none loses the game.
    fn lock(&mut self, placement: Option<Placement>) -> Result<()> {
        let start = *self.game.outcome();
        if let Some(played) = self.ranked.iter().find(|ranked| Some(ranked.placement) == placement) {
            let (best, rank) =
                (&self.ranked[0], 1 + self.ranked.iter().filter(|other| other.value > played.value).count());
            let (number, cost) = (start.pieces + 1, best.value - played.value);
            self.decisions.push(Decision {
                number,
                board: start.board,
                played: played.placement,
                best: best.placement,
                rank,
                cost,
            });
            self.scene.lock(played.placement);
        }
        let moves = self.game.step(&mut Chosen(placement), Limit::NONE).into_iter().collect();
        self.journal.append(&Chunk { game: 0, start, moves, end: self.game.outcome().end })?;
        self.journal.sync()?;
        self.start_turn()
    }
}

impl App for LiveGame {
    fn screen(&mut self) -> Result<impl Draw> {
        let mut scene = self.scene.clone();
        if let Some(pose) = self.pose {
            let hint = self.ranked.first().filter(|_| self.shows_hint).map(|best| best.placement);
            let layers = [
                (self.landing(pose), Tile::Ghost(pose.piece)),
                (hint, Tile::Hint),
                (pose.placement(), Tile::Of(pose.piece)),
            ];
            for (placement, tile) in layers {
                if let Some(placement) = placement {
                    scene = scene.with(placement, tile);
                }
            }
        }
        let mut panel =
            vec![self.rules.to_string().bold().to_string(), if self.paused { "Paused" } else { "" }.into()];
        panel.extend(tui::counters(self.game.outcome()));
        panel.extend(tui::pieces("Next".to_owned(), &self.next));
        panel
            .extend(self.held.into_iter().flat_map(|held| tui::pieces("Held (c swaps)".to_owned(), &[held])));
        let help = "←→↓ move  ↑ z turn  space drop  h hint  p pause  q quit";
        Ok(Screen { scene, rows: self.rules.height(), spare_rows: 3, panel, help })
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        let Some(pose) = self.pose else { return Ok(()) };
        match key {
            KeyCode::Char('p') => (self.paused, self.last_fall) = (!self.paused, Instant::now()),
            KeyCode::Char('h') => self.shows_hint = !self.shows_hint,
            _ if self.paused => {}
            KeyCode::Char(' ') => self.lock(self.landing(pose))?,
            KeyCode::Char('c') => self.hold(),
            KeyCode::Left => _ = self.steer(Key::Left),
            KeyCode::Right => _ = self.steer(Key::Right),
            KeyCode::Up | KeyCode::Char('x') => _ = self.steer(Key::Cw),
            KeyCode::Char('z') => _ = self.steer(Key::Ccw),
            KeyCode::Down if self.steer(Key::Down) => self.last_fall = Instant::now(),
            _ => {}
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<Option<Duration>> {
        let Some(pose) = self.pose.filter(|_| self.game.outcome().end == End::Unfinished) else {
            return Ok(None);
        };
        let waited = self.last_fall.elapsed();
        if !self.paused && waited >= self.fall_time {
            if self.steer(Key::Down) {
                self.last_fall = Instant::now();
            } else if waited >= LOCK_DELAY {
                self.lock(self.landing(pose))?;
            }
        }
        Ok(Some(self.fall_time.min(Duration::from_millis(20))))
    }
}
