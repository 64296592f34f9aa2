//! A bot's side of the Tetris Bot Protocol.

use std::time::Instant;

use quadrop_base::error::{Result, ensure, invalid};
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_formats::tbp::{Request, Suggested};
use quadrop_game::{Bag, Board, Hand, Piece, Pose, Route, Rules, Spin, State, Streak, Supply, fill_hold};
use serde_json::{Value, json};

/// How many moves a suggestion lists.
pub(crate) const SUGGESTED: usize = 20;
const MAX_QUEUE: usize = 10_000;

pub struct TbpBot {
    bot: Bot,
    rules: Rules,
    lookahead: Lookahead,
    /// Absent between games.
    game: Option<TbpGame>,
}

/// A game as the front end has told it.
pub(crate) struct TbpGame {
    /// A front end may play a piece in any of 40 rows.
    pub state: State<Board>,
    pub streak: Streak,
    pub queue: Vec<Piece>,
    /// What can follow the queue.
    pub bag: Bag,
}

impl TbpBot {
    pub fn new(setup: &super::Setup) -> Self {
        Self { bot: setup.bot(), rules: setup.rules, lookahead: setup.lookahead, game: None }
    }

    /// What a bot says first.
    pub(crate) fn info() -> Value {
        let (version, features) = (env!("CARGO_PKG_VERSION"), ["randomizer", "move_info"]);
        json!({"type": "info", "name": "quadrop", "version": version, "author": "The quadrop authors", "features": features})
    }

    /// The reply, if the request has one. After an error the bot is as it was, except that a bad `start` ends the game.
    pub fn handle(&mut self, request: Request) -> Result<Option<Value>> {
        match request {
            Request::Rules => Ok(Some(json!({"type": "ready"}))),
            Request::Suggest => Ok(Some(self.suggest())),
            request => TbpGame::follow(&mut self.game, request).map(|()| None),
        }
    }

    /// A front end waits for this reply, so there is one even with no game or no move.
    fn suggest(&mut self) -> Value {
        let (start, evaluations) = (Instant::now(), self.bot.evaluations());
        let moves = self.moves().unwrap_or_default();
        let nodes = self.bot.evaluations() - evaluations;
        let nps = (nodes as f64 / start.elapsed().as_secs_f64().max(1e-9)).round();
        let depth = 1 + self.lookahead.preview() + self.lookahead.chance();
        let info = json!({"nodes": nodes, "nps": nps, "depth": depth, "extra": "plays for survival, not for attack"});
        json!({"type": "suggestion", "moves": moves, "move_info": info})
    }

    fn moves(&mut self) -> Option<Vec<Suggested>> {
        let TbpGame { state: State { board, held }, queue, bag, .. } = self.game.as_ref()?;
        let (mut queue, mut held) = (queue.clone(), held.filter(|_| self.rules.has_hold()));
        if self.rules.has_hold() {
            fill_hold(&mut queue, &mut held);
        }
        // Taking a missing preview as unknown would be slow, so a short queue gets a shallower search.
        let preview = self.lookahead.preview().min(queue.len().checked_sub(1)?);
        let supply = Supply { queue: &queue, held, bag: *bag };
        let ranked =
            self.bot.rank_as(self.lookahead.with_preview(preview), self.rules, board, supply).ok()?;
        if ranked.is_empty() && self.rules.steers() {
            return Some(last_resorts(self.rules, board, supply.hand()));
        }
        let routes =
            ranked.iter().take(SUGGESTED).filter_map(|ranked| self.rules.route(board, ranked.placement));
        Some(routes.map(suggested).collect())
    }
}

fn suggested(route: Route) -> Suggested {
    Suggested { location: route.pose.into(), spin: route.spin }
}

/// The moves that lose under our rules, and that a referee may allow.
pub(crate) fn last_resorts(rules: Rules, board: &Board, Hand { piece, held }: Hand) -> Vec<Suggested> {
    let pieces = [piece].into_iter().chain(held.filter(|&held| held != piece));
    rules.last_resorts(board, pieces).into_iter().take(SUGGESTED).map(suggested).collect()
}

impl TbpGame {
    /// Follows a request that has no reply.
    pub(crate) fn follow(game: &mut Option<Self>, request: Request) -> Result<()> {
        let no_game = || invalid!("no game has been started");
        match request {
            Request::Start(start) => {
                *game = None;
                ensure!(start.queue.len() <= MAX_QUEUE, "the queue is longer than the limit of {MAX_QUEUE}");
                *game = Some(TbpGame {
                    state: State { board: start.board()?, held: start.hold },
                    streak: start.streak(),
                    bag: start.bag(),
                    queue: start.queue,
                });
            }
            Request::Stop => *game = None,
            Request::Play { played } => {
                game.as_mut().ok_or_else(no_game)?.play(played.location.into(), played.spin)?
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
    fn play(&mut self, pose: Pose, spin: Spin) -> Result<()> {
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
        let lines = self.state.apply(current.expect("the piece is in the queue or the hold"), placement);
        self.streak.count(lines, spin, false);
        Ok(())
    }
}
