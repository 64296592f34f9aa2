//! A game under a person's control, alone or against any player. The caller keeps the clock and the files.

mod arena;
mod danger;
mod handling;
mod view;

use quadrop_base::error::Result;
use quadrop_engine::{AnyPlayer, RankedMove};
use quadrop_formats::recording::Header;
use quadrop_game::scene::{Scene, Tile};
use quadrop_game::versus::{MatchPosition, Tempo};
use quadrop_game::{Board, Columns, Key, Outcome, Piece, Placement, Pose, Rules};
use quadrop_run::Control;

use self::arena::{Arena, Chosen, Duel, PERSON};
pub use self::danger::Danger;
pub use self::handling::Handling;
use self::handling::Repeats;
pub use self::view::View;
use crate::settings::{Settings, Side};
use crate::versus::{Ruling, header_of_match};
use crate::{Conditions, Match, Solution};

/// How many of the next pieces are shown in a game alone.
pub(crate) const PREVIEW: usize = 3;
/// How long a piece rests before it locks, at least, in seconds.
const LOCK_DELAY: f64 = 0.5;

/// A move that a person played, beside the advisor's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// Its number, from 1.
    pub number: u64,
    /// The board before it.
    pub board: Board,
    /// The move.
    pub played: Placement,
    /// The advisor's.
    pub best: Placement,
    /// Its place among the legal moves, from 1.
    pub rank: usize,
    /// The best move's value, less its own.
    pub cost: f64,
}

/// A game under a person's control. Every method that takes `now` wants the seconds of play so far, less any pauses.
///
/// ```
/// use quadrop::game::Key;
/// use quadrop::live::{Handling, Live};
/// use quadrop::{Control, settings::Settings};
///
/// let mut live = Live::alone(&Settings::default(), &Handling::default(), &Control::new())?;
/// live.tap(Key::Left, 0.1)?;
/// live.tap(Key::Drop, 0.2)?;
/// assert_eq!((live.decisions().len(), live.outcome().unwrap().pieces), (1, 1));
/// # Ok::<(), quadrop::Error>(())
/// ```
pub struct Live {
    arena: Arena,
    rules: Rules,
    advisor: Box<dyn AnyPlayer>,
    repeats: Repeats,
    header: Header,
    /// What the recording has gained since it was last taken.
    record: Vec<u8>,
    decisions: Vec<Decision>,
    preview: usize,
    /// Absent once the game is over.
    falling: Option<Falling>,
}

/// A turn that is under way.
struct Falling {
    board: Board,
    /// The rules of this move, and the moves that they allow.
    rules: Rules,
    allowed: Vec<Placement>,
    /// The same, best first, once the advisor has been asked.
    ranked: Option<Vec<RankedMove>>,
    /// The moves of a perfect clear with the pieces in sight, if the advisor has been asked and there is one.
    perfect_clear: Vec<Placement>,
    pose: Pose,
    held: Option<Piece>,
    next: Vec<Piece>,
    can_hold: bool,
    last_fall: f64,
}

impl Live {
    /// Game 0 of the settings. Their player is the advisor, who gives hints and ranks each move.
    pub fn alone(settings: &Settings, handling: &Handling, control: &Control) -> Result<Self> {
        let (conditions, advisor) = settings.resolve(None, control)?;
        let header = Header::new(conditions.game_identity(), "human", &conditions.deal.randomizer);
        let arena = Arena::Alone(Box::new(conditions.deal.game(0)), Scene::default());
        Self::new(arena, &conditions, advisor, (header, PREVIEW), handling)
    }

    /// One game of a match, under guideline rules unless the settings name others. The opponent places `pps` pieces a
    /// second, unless it names a pace of its own.
    pub fn against(
        opponent: Side<'static>,
        pps: f64,
        settings: &Settings,
        handling: &Handling,
        control: &Control,
    ) -> Result<Self> {
        let mut settings = settings.clone();
        settings.game.rules.get_or_insert(Rules::GUIDELINE.name().to_owned());
        let (conditions, advisor) = settings.resolve(None, control)?;
        let (mut games, preview) = (Match::default().pps(pps), conditions.deal.rules.table().previews);
        games.settings = Settings { player: Default::default(), machine: Default::default(), ..settings };
        let mut pairing = games.prepare(&[Side::Own(Box::new(Chosen(None, preview))), opponent], control)?;
        pairing.tempos[PERSON] = Tempo::Free;
        let header = header_of_match(&pairing.conditions, pairing.tempos);
        Self::new(
            Arena::Match(Box::new(Duel::new(pairing)?)),
            &conditions,
            advisor,
            (header, preview),
            handling,
        )
    }

    fn new(
        arena: Arena,
        conditions: &Conditions,
        advisor: Box<dyn AnyPlayer>,
        (header, preview): (Header, usize),
        handling: &Handling,
    ) -> Result<Self> {
        let (rules, repeats, (record, decisions)) =
            (conditions.deal.rules, Repeats::new(handling)?, Default::default());
        let mut live =
            Self { arena, rules, advisor, repeats, header, record, decisions, preview, falling: None };
        live.start_turn(0.0);
        Ok(live)
    }

    fn start_turn(&mut self, now: f64) {
        let (is_alone, sight) = (self.outcome().is_some(), self.sight());
        let turn = self.arena.turn(sight);
        let has_ended = is_alone && turn.is_none();
        self.falling = turn.and_then(|turn| {
            let (board, rules, allowed) = (*turn.board, turn.move_rules(), Vec::from_iter(turn.allowed()));
            let (current, mut held) = (turn.queue()[0], turn.held());
            // A match may allow the held piece while the current one cannot appear.
            let piece = allowed.first()?.piece();
            let can_hold = spawn(rules, &board, current).is_some() || held.replace(current).is_none();
            let pose = spawn(rules, &board, if can_hold { current } else { piece })?;
            let next = turn.queue()[1..].iter().copied().take(self.preview).collect();
            Some(Falling {
                board,
                rules,
                allowed,
                ranked: None,
                perfect_clear: Vec::new(),
                pose,
                held,
                next,
                can_hold,
                last_fall: now,
            })
        });
        if self.falling.is_none() && !has_ended {
            self.arena.lock(None, now, &mut self.record);
        }
    }

    /// The pieces that the advisor is shown after the current one.
    fn sight(&self) -> usize {
        self.advisor.preview().max(self.preview)
    }

    /// Has the advisor rank this turn's moves, unless it has. A front end calls it once the new piece is on the screen.
    pub fn think(&mut self) -> Result<()> {
        let sight = self.sight();
        if let Some(falling) = self.falling.as_mut().filter(|falling| falling.ranked.is_none())
            && let Some(turn) = self.arena.turn(sight)
        {
            falling.ranked = Some(self.advisor.rank_turn(&turn)?);
            let seen = turn.supply.with_preview(self.preview).queue;
            let found = Solution::glance(turn.rules, (turn.board, turn.held()), seen).ok().flatten();
            falling.perfect_clear =
                found.iter().flat_map(|found| &found.steps).map(|step| step.placement).collect();
        }
        Ok(())
    }

    /// A key that is pressed and let go.
    pub fn tap(&mut self, key: Key, now: f64) -> Result<()> {
        let Some(falling) = &mut self.falling else { return Ok(()) };
        match key {
            Key::Drop => return self.lock(now),
            Key::Hold => falling.hold(),
            Key::Down if falling.steer(key) => falling.last_fall = now,
            Key::Down => {}
            _ => _ = falling.steer(key),
        }
        Ok(())
    }

    /// A key that goes down. A shift or a soft drop repeats until it is released.
    pub fn press(&mut self, key: Key, now: f64) -> Result<()> {
        self.repeats.press(key, now);
        self.tap(key, now)
    }

    /// A key that comes up.
    pub fn release(&mut self, key: Key, now: f64) {
        self.repeats.release(key, now);
    }

    /// Lets time pass: keys repeat, the piece falls, and an opponent moves. It should be called every few milliseconds.
    pub fn tick(&mut self, now: f64) -> Result<()> {
        if let Arena::Match(duel) = &mut self.arena {
            duel.advance(now, &mut self.record);
            self.falling.take_if(|_| duel.ruling.is_some());
        }
        self.repeats.due(now).into_iter().try_for_each(|key| self.tap(key, now))?;
        let Some(falling) = &mut self.falling else { return Ok(()) };
        let waited = now - falling.last_fall;
        if waited >= self.repeats.fall_time {
            if falling.steer(Key::Down) {
                falling.last_fall = now;
            } else if waited >= LOCK_DELAY {
                self.lock(now)?;
            }
        }
        Ok(())
    }

    /// Drops the piece. Where that is no legal move, the game is lost.
    fn lock(&mut self, now: f64) -> Result<()> {
        self.think()?;
        let Some(falling) = self.falling.take() else { return Ok(()) };
        let (placement, number) = (falling.landing(), self.pieces() + 1);
        let ranked = falling.ranked.unwrap_or_default();
        if let Some(played) = ranked.iter().find(|ranked| Some(ranked.placement) == placement) {
            let (best, rank) =
                (&ranked[0], 1 + ranked.iter().filter(|other| other.value > played.value).count());
            let (board, cost) = (falling.board, best.value - played.value);
            self.decisions.push(Decision {
                number,
                board,
                played: played.placement,
                best: best.placement,
                rank,
                cost,
            });
        }
        self.arena.lock(placement, now, &mut self.record);
        self.start_turn(now);
        Ok(())
    }

    /// Ends the game where it stands. That forfeits a match.
    pub fn leave(&mut self) {
        if let Arena::Match(duel) = &mut self.arena {
            duel.end(Ruling::Forfeit(PERSON, "left the game".to_owned()), &mut self.record);
        }
        self.falling = None;
    }

    fn pieces(&self) -> u64 {
        match &self.arena {
            Arena::Alone(game, _) => game.outcome().pieces,
            Arena::Match(duel) => duel.referee.position.sides[PERSON].pieces,
        }
    }

    /// The rules of the game.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Whether no piece is left to place.
    pub fn is_over(&self) -> bool {
        self.falling.is_none()
    }

    /// Where a game alone stands.
    pub fn outcome(&self) -> Option<&Outcome> {
        if let Arena::Alone(game, _) = &self.arena { Some(game.outcome()) } else { None }
    }

    /// Where a match stands. The person's side is the first.
    pub fn position(&self) -> Option<&MatchPosition> {
        if let Arena::Match(duel) = &self.arena { Some(&duel.referee.position) } else { None }
    }

    /// A few words on how a match ended, once it has.
    pub fn result(&self) -> Option<String> {
        let Arena::Match(duel) = &self.arena else { return None };
        Some(match duel.ruling.as_ref()? {
            Ruling::Draw => "Drawn".to_owned(),
            Ruling::TopOut(PERSON) => "You lose".to_owned(),
            Ruling::TopOut(_) => "You win".to_owned(),
            Ruling::Forfeit(PERSON, _) => "You left the game".to_owned(),
            Ruling::Forfeit(_, reason) => format!("You win, since your opponent forfeits: {reason}"),
        })
    }

    /// The held piece, and the pieces after the one that falls.
    pub fn hand(&self) -> (Option<Piece>, &[Piece]) {
        self.falling.as_ref().map_or((None, &[]), |falling| (falling.held, &falling.next))
    }

    /// The person's board, with the falling piece, where it would land, and a hint if that is wanted. The hint is the
    /// advisor's move, or the first of a perfect clear.
    pub fn scene(&self, shows_hint: bool) -> Scene {
        let scene = self.arena.scene().clone();
        let Some(falling @ Falling { pose, ranked, .. }) = &self.falling else { return scene };
        let best = ranked.iter().flatten().next().map(|best| best.placement);
        let hint = falling.perfect_clear.first().copied().or(best).filter(|_| shows_hint);
        let layers = [
            (falling.landing(), Tile::Ghost(pose.piece)),
            (hint, Tile::Hint),
            (pose.placement(), Tile::Of(pose.piece)),
        ];
        let drawn = layers.into_iter().filter_map(|(placement, tile)| Some((placement?, tile)));
        drawn.fold(scene, |scene, (placement, tile)| scene.with(placement, tile))
    }

    /// The person's side, with that scene, and then any opponent's.
    pub fn views(&self, shows_hint: bool) -> Vec<View> {
        let mut views = match &self.arena {
            Arena::Alone(game, scene) => vec![View::alone(scene, game.outcome())],
            Arena::Match(duel) => duel.referee.position.sides.iter().map(View::of_side).collect(),
        };
        let (own, (held, next)) = (&mut views[0], self.hand());
        (own.cells, own.held, own.queue) = (self.scene(shows_hint).letters(), held, next.to_vec());
        views
    }

    /// The moves of a perfect clear with the pieces that the person sees. It is empty if there is none.
    pub fn perfect_clear(&self) -> &[Placement] {
        self.falling.as_ref().map_or(&[], |falling| &falling.perfect_clear)
    }

    /// The moves so far, each beside the advisor's.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// Those that the advisor would have changed, costliest first.
    pub fn mistakes(&self) -> Vec<&Decision> {
        let mut mistakes = Vec::from_iter(self.decisions.iter().filter(|decision| decision.cost > 0.0));
        mistakes.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        mistakes
    }

    #[doc(hidden)]
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The bytes that a recording starts with.
    pub fn start_of_record(&self) -> Vec<u8> {
        self.header.to_bytes()
    }

    /// The bytes that the recording has gained since the last call. A match's come when it ends.
    pub fn take_record(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.record)
    }
}

/// Where rules check no path, a piece starts in the top rows, or above the stack if that is higher.
fn spawn(rules: Rules, board: &Board, piece: Piece) -> Option<Pose> {
    match rules.steers() {
        true => rules.spawn(&Columns::of(board), piece),
        false => Some(Pose::spawn(rules, piece, board.rows().len().max(rules.height() - 2) as i32)),
    }
}

impl Falling {
    /// The legal move that dropping the piece makes.
    fn landing(&self) -> Option<Placement> {
        self.pose.dropped(&self.board).placement().filter(|landing| self.allowed.contains(landing))
    }

    /// Returns whether the piece moved. Where tucks are not allowed, it cannot slide under the stack.
    fn steer(&mut self, key: Key) -> bool {
        let columns = Columns::of(&self.board);
        let is_open =
            |m: Placement| self.rules.has_tucks() || columns.landing(m.shape(), m.x()) <= m.y.into();
        let moved = self
            .pose
            .after(self.rules, &self.board, key)
            .filter(|(pose, _)| pose.placement().is_some_and(is_open));
        moved.inspect(|&(pose, _)| self.pose = pose).is_some()
    }

    fn hold(&mut self) {
        if let Some(held) =
            self.held.filter(|_| self.can_hold).and_then(|held| spawn(self.rules, &self.board, held))
        {
            (self.held, self.pose, self.can_hold) = (Some(self.pose.piece), held, false);
        }
    }
}
