//! A bot's side of the Tetris Bot Protocol.

use std::time::Duration;

use quadrop_base::Instant;
use quadrop_base::error::{Result, ensure, invalid};
use quadrop_engine::{AnyPlayer, Player, Suggestion};
use quadrop_formats::tbp::{Played, Request};
use quadrop_game::{
    Bag, Board, Clearing, Columns, Piece, Placement, Pose, Rules, Spin, State, Streak, Supply, Turn, WIDTH,
    fill_hold,
};
use quadrop_run::Control;
use serde_json::{Value, json};

use crate::settings::Settings;

/// How many moves a suggestion lists.
const SUGGESTED: usize = 20;
const MAX_QUEUE: usize = 10_000;

/// The longest that a `suggest` waits for a player that ponders. Referees allow 500 ms.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

/// A bot of the Tetris Bot Protocol that is handed its messages one by one. [`serve_tbp`](super::serve_tbp) has streams.
///
/// ```
/// use quadrop::live::TbpBot;
/// use quadrop::{Control, settings::Settings};
///
/// let mut bot = TbpBot::named(&Settings::default(), &Control::new())?;
/// assert_eq!(bot.answer(r#"{"type": "rules"}"#)?.unwrap()["type"], "ready");
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct TbpBot<'a> {
    player: Box<dyn AnyPlayer + 'a>,
    rules: Rules,
    /// Absent between games.
    game: Option<TbpGame>,
    /// When the position last changed, and the player's evaluations then.
    changed: (Instant, u64),
    /// The latest chain, which outlasts a `stop`.
    chain: u32,
}

/// A game as the front end has told it.
struct TbpGame {
    /// A front end may play a piece in any of 40 rows.
    pub state: State<Board>,
    pub streak: Streak,
    pub queue: Vec<Piece>,
    /// What can follow the queue.
    pub bag: Bag,
}

impl<'a> TbpBot<'a> {
    /// It refuses rules that the protocol or the player lacks.
    pub fn new(player: Box<dyn AnyPlayer + 'a>, rules: Rules) -> Result<Self> {
        rules.require_guideline("the protocol")?;
        player.describe().check_for(rules)?;
        Ok(Self {
            changed: (Instant::now(), player.effort().evaluations),
            player,
            rules,
            game: None,
            chain: 0,
        })
    }

    /// The bot of `quadrop tbp` with these flags.
    pub fn named(settings: &Settings, control: &Control) -> Result<Self> {
        let (conditions, player) = settings.for_protocol()?.resolve(None, control)?;
        Self::new(player, conditions.deal.rules)
    }

    /// What a bot says first.
    pub fn info() -> Value {
        let (version, features) = (env!("CARGO_PKG_VERSION"), ["randomizer", "move_info"]);
        json!({"type": "info", "name": "quadrop", "version": version, "author": "The quadrop authors", "features": features})
    }

    /// The reply to a message in JSON, if it has one. After an error the bot is as it was, except that a bad `start` ends
    /// the game.
    pub fn answer(&mut self, message: &str) -> Result<Option<Value>> {
        self.handle(Request::parse(message.as_bytes())?)
    }

    #[doc(hidden)]
    pub fn handle(&mut self, request: Request) -> Result<Option<Value>> {
        match request {
            Request::Rules => Ok(Some(json!({"type": "ready"}))),
            Request::Suggest => Ok(Some(self.suggest())),
            Request::Unknown => Ok(None),
            request => {
                self.changed = (Instant::now(), self.player.effort().evaluations);
                self.chain = self.game.as_ref().map_or(self.chain, |game| game.streak.back_to_back);
                TbpGame::follow(&mut self.game, self.rules, self.chain, request).map(|()| None)
            }
        }
    }

    /// Lets the player think about the position until the next request.
    pub(super) fn ponder(&mut self, is_interrupted: &dyn Fn() -> bool) {
        self.with_turn(|player, turn| player.ponder(turn, is_interrupted));
    }

    /// `None` if there is no game, or no piece to place.
    fn with_turn<T>(&mut self, work: impl FnOnce(&mut dyn Player, &Turn) -> T) -> Option<T> {
        let TbpGame { state: State { board, held }, queue, bag, streak } = self.game.as_ref()?;
        let (mut queue, mut held, columns) =
            (queue.clone(), held.filter(|_| self.rules.has_hold()), Columns::of(board));
        if self.rules.has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        let turn = Turn::alone(self.rules, board, &columns, Supply { queue: &queue, held, bag: *bag });
        (!queue.is_empty()).then(|| work(&mut *self.player, &Turn { streak: *streak, ..turn }))
    }

    /// A front end waits for this reply, so there is one even with no game or no move.
    fn suggest(&mut self) -> Value {
        let asked = Instant::now();
        let answer = self.with_turn(|player, turn| {
            let suggestion = player.suggest(turn, &|| asked.elapsed() >= LONGEST_WAIT).unwrap_or_default();
            let moves = suggestion.moves.iter().take(SUGGESTED).map(|&placement| suggested(turn, placement));
            (if suggestion.moves.is_empty() { last_resorts(turn) } else { moves.collect() }, suggestion)
        });
        let (moves, Suggestion { depth, remark, .. }) = answer.unwrap_or_default();
        let nodes = self.player.effort().evaluations - self.changed.1;
        let nps = (nodes as f64 / self.changed.0.elapsed().as_secs_f64().max(1e-9)).round();
        let extra = remark
            .or_else(|| Some(format!("plays to {}, and not to attack", self.player.describe().objective()?)));
        let info = json!({"nodes": nodes, "nps": nps, "depth": depth, "extra": extra.unwrap_or_default()});
        json!({"type": "suggestion", "moves": moves, "move_info": info})
    }
}

/// A referee wants a spin that some way of making the move has. One that clears nothing is not worth its keys.
fn suggested(turn: &Turn, placement: Placement) -> Played {
    let is_drop = turn.columns.landing(placement.shape(), placement.x()) == placement.y() as u32;
    let is_plain = is_drop && { *turn.columns }.place(placement).lines == 0 && turn.columns.top() < 17;
    let spin = if is_plain { Spin::None } else { Spin::best(turn.rules, turn.columns, placement) };
    Played { location: Pose::from(placement).into(), spin }
}

/// The moves that lose under our rules, and that a referee may allow.
fn last_resorts(turn: &Turn) -> Vec<Played> {
    Turn { is_match: true, ..*turn }
        .last_resorts()
        .take(SUGGESTED)
        .map(|route| Played { location: route.pose.into(), spin: route.spin })
        .collect()
}

impl TbpGame {
    /// Follows a request that has no reply. `chain` is the latest one.
    fn follow(game: &mut Option<Self>, rules: Rules, chain: u32, request: Request) -> Result<()> {
        let no_game = || invalid!("no game has been started");
        match request {
            Request::Start(start) => {
                *game = None;
                ensure!(start.queue.len() <= MAX_QUEUE, "the queue is longer than the limit of {MAX_QUEUE}");
                *game = Some(TbpGame {
                    state: State { board: start.board()?, held: start.hold },
                    streak: start.streak(chain),
                    bag: start.bag(),
                    queue: start.queue,
                });
            }
            Request::Stop => *game = None,
            Request::Play { played } => {
                game.as_mut().ok_or_else(no_game)?.play(rules, played.location.into(), played.spin)?
            }
            Request::NewPiece { piece } => {
                let game = game.as_mut().ok_or_else(no_game)?;
                ensure!(game.queue.len() < MAX_QUEUE, "the queue is longer than the limit of {MAX_QUEUE}");
                game.queue.push(piece);
                game.bag = game.bag.without(piece);
            }
            Request::Rules | Request::Suggest | Request::Quit | Request::Unknown => {}
        }
        Ok(())
    }

    /// The front end's rules may differ from ours, so any move onto empty cells is followed.
    fn play(&mut self, rules: Rules, pose: Pose, spin: Spin) -> Result<()> {
        let placement = pose
            .placement()
            .filter(|m| pose.fits(&self.state.board) && m.cells().iter().all(|&[_, y]| y < 40));
        let placement = placement.ok_or_else(|| {
            invalid!("the {} that was played is not on empty cells of the board", pose.piece)
        })?;
        if self.queue.first() != Some(&pose.piece) {
            ensure!(
                self.state.held.or(self.queue.get(1).copied()) == Some(pose.piece),
                "the {} that was played is neither the current piece nor the held one",
                pose.piece
            );
            fill_hold(&mut self.queue, &mut self.state.held);
        }
        // Once the queue has run out, the held piece is the last.
        let current = if self.queue.is_empty() { self.state.held.take() } else { Some(self.queue.remove(0)) };
        let rows_dug = |y: &usize| {
            let cells = placement.cells().into_iter().filter(|cell| cell[1] == *y).count();
            self.state.board.row(*y).count_ones() as usize + cells == WIDTH
        };
        let dug = (0..self.streak.garbage_rows.into()).filter(rows_dug).count() as u32;
        let lines = self.state.apply(current.expect("the piece is in the queue or the hold"), placement);
        self.streak.count(
            rules,
            Clearing { lines, dug, spin, is_perfect_clear: self.state.board.rows().is_empty() },
        );
        Ok(())
    }
}
