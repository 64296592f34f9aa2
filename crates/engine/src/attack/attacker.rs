//! The attacking player.

use std::cmp::Reverse;
use std::time::Duration;

use quadrop_base::error::{Result, check_range};
use quadrop_base::{Instant, Random};
use quadrop_game::{Bag, Columns, LockResult, MAX_PREVIEW, MAX_ROWS, Piece, Placement, State, Streak, Turn};
use quadrop_model::{Model, Network, Output};
use quadrop_simd::Backend;

use super::beam::{Beam, Entry};
use super::children::Node;
use super::escort::Escort;
use super::judge::{Judges, Ply, UNIT};
use crate::{Description, Effort, Player, RankedMove, Suggestion};

const DEFAULT_NODES: u64 = 50_000;
const MAX_NODES: u64 = 1 << 24;
/// A search by the clock starts with this many nodes, and has four times as many each time that it starts again.
const FIRST_NODES: u64 = 1 << 12;
/// The known pieces get this many nodes before any go to guesses at the pieces after them.
const KNOWN_NODES: u64 = 1 << 17;
/// The fewest nodes that a guess gets. Guesses come in sevens.
const GUESS_NODES: u64 = KNOWN_NODES / 8;
/// The pieces in a guess.
const GUESSED: usize = 3;
/// The most pieces of a queue that are searched.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug)]
enum Budget {
    /// The default nodes, and whatever more it gets to while it ponders.
    Usual,
    Nodes(u64),
    Time(Duration),
}

/// A turn that is being searched ever more widely.
#[derive(Clone, Debug)]
struct Thought {
    turn: (Columns, Option<Piece>, Vec<Piece>, Bag, Streak, u32),
    /// The nodes of the next search, unless the widest is done.
    next: Option<u64>,
    /// When a budget of time is spent.
    end: Option<Instant>,
}

/// A move of a [`Plan`].
///
/// ```
/// use quadrop::versus::{Attacker, State};
/// use quadrop::{Piece, Rules, Seed};
///
/// let (state, mut attacker) = (State::new(Rules::GUIDELINE, Seed(1))?, Attacker::default());
/// let plan = attacker.plan(&state.turn(&[Piece::O; 5]).unwrap());
/// assert_eq!(plan.line.iter().map(|planned| planned.lock.attack).sum::<u32>(), 10);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlannedMove {
    /// Where the piece goes.
    pub placement: Placement,
    /// What it clears and sends.
    pub lock: LockResult,
    /// The value of the best path through this move, at `depth`. Only values of one depth compare.
    pub value: f64,
    /// How many moves long that path was when it was last in the beam.
    pub depth: usize,
}

/// What a search found.
///
/// ```
/// use quadrop::versus::{Attacker, State};
/// use quadrop::{Piece, Rules, Seed};
///
/// let (state, mut attacker) = (State::new(Rules::GUIDELINE, Seed(1))?, Attacker::default());
/// let plan = attacker.plan(&state.turn(&[Piece::O, Piece::T, Piece::I]).unwrap());
/// assert_eq!((plan.moves.len(), plan.line.len()), (9, 3));
/// assert_eq!(plan.line[0].placement, plan.moves[0].placement);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The first moves, best first. Of two that lead to the same position, only the better is here.
    pub moves: Vec<PlannedMove>,
    /// The best first move, and then one for each known piece that it survives. They are placed as if no garbage rose.
    pub line: Vec<PlannedMove>,
    /// The moves that were scored.
    pub nodes: u64,
}

/// A player that searches the whole known queue, with hold, for attack. It plays guideline and tetrio rules.
///
/// ```
/// use quadrop::versus::Attacker;
/// use quadrop::{Game, Limit, Rules, Seed};
///
/// let mut attacker = Attacker::default().nodes(1000)?.with_preview(4)?;
/// assert_eq!(Game::new(Rules::GUIDELINE, Seed(1)).play(&mut attacker, Limit::pieces(20)).pieces, 20);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Attacker {
    model: Model,
    budget: Budget,
    /// With none, it asks for 5 and uses all that it is shown.
    preview: Option<usize>,
    thought: Option<Thought>,
    beam: Beam,
    escort: Escort,
    /// For each first move, the depth that its best path reached, and the value there.
    ranks: Vec<(usize, i64)>,
    /// For each first move, its best value under one guess.
    guessed: Vec<i32>,
    order: Vec<usize>,
    plan: Plan,
}

impl Attacker {
    /// With a model for attack. It searches 50,000 nodes a move, and asks for 5 previews.
    pub fn new(model: &Model) -> Result<Self> {
        let (preview, thought, escort, ranks, guessed, order, plan) = Default::default();
        let (beam, model) = (Beam::new(Judges::of(model)?), model.clone());
        Ok(Self { model, budget: Budget::Usual, preview, thought, beam, escort, ranks, guessed, order, plan })
    }

    /// Scores about this many moves for each one that it makes, up to 2²⁴. Its choices are then the same on every CPU.
    pub fn nodes(self, nodes: u64) -> Result<Self> {
        check_range("nodes", nodes, 1..=MAX_NODES)?;
        Ok(Self { budget: Budget::Nodes(nodes), ..self })
    }

    /// Searches for this long a move, up to a minute, in place of a count of nodes. It stops early at 2²⁴ nodes.
    pub fn seconds(self, seconds: f64) -> Result<Self> {
        check_range("think", seconds, 0.0..=60.0)?;
        Ok(Self { budget: Budget::Time(Duration::from_secs_f64(seconds)), ..self })
    }

    /// Uses this many pieces after the current one, up to 7.
    pub fn with_preview(self, preview: usize) -> Result<Self> {
        check_range("preview", preview, 0..=MAX_PREVIEW)?;
        Ok(Self { preview: Some(preview), ..self })
    }

    /// The instruction set. It never changes a value.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.beam.backend = backend;
        self
    }

    /// Searches up to 16 pieces of the turn's queue. The plan is empty if there is no legal move.
    pub fn plan(&mut self, turn: &Turn) -> &Plan {
        self.think(turn, false);
        &self.plan
    }

    /// The plan that starts with `first`. Under a budget of time, it gets its share among the legal moves.
    pub fn plan_from(&mut self, turn: &Turn, first: Placement) -> &Plan {
        let budget = self.budget;
        if let Budget::Time(time) = budget {
            self.budget = Budget::Time(time / turn.placements().count().max(1) as u32);
        }
        self.beam.only = Some(first);
        self.think(turn, false);
        (self.beam.only, self.budget) = (None, budget);
        &self.plan
    }

    /// The most pieces after the current one that it uses.
    fn sight(&self) -> usize {
        self.preview.unwrap_or(MAX_DEPTH - 1)
    }

    /// Searches a turn ever more widely, from where an earlier call left it, until it is interrupted or
    /// `within_budget` has spent its budget. An interrupted search leaves the last plan.
    fn widen(&mut self, turn: &Turn, within_budget: bool, is_interrupted: &dyn Fn() -> bool) {
        let key =
            (*turn.columns, turn.held(), turn.queue().to_vec(), turn.supply.bag, turn.streak, turn.waiting);
        let mut thought = self.thought.take().filter(|thought| thought.turn == key).unwrap_or_else(|| {
            let end = if let Budget::Time(time) = self.budget { Some(Instant::now() + time) } else { None };
            self.plan.nodes = 0;
            self.search(turn, FIRST_NODES, false, &|| false);
            Thought { turn: key, next: Some(4 * FIRST_NODES), end }
        });
        let end = thought.end.filter(|_| within_budget);
        let is_over = || is_interrupted() || end.is_some_and(|end| Instant::now() >= end);
        while let Some(nodes) = thought.next
            && !(within_budget && end.is_none() && nodes / 4 >= DEFAULT_NODES)
            && !is_over()
            && self.search(turn, nodes, false, &is_over)
        {
            thought.next = Some(4 * nodes).filter(|&next| next <= MAX_NODES);
        }
        self.thought = Some(thought);
    }

    /// Makes a new plan, with the whole budget.
    fn think(&mut self, turn: &Turn, only_best: bool) {
        (self.thought, self.plan.nodes) = (None, 0);
        match self.budget {
            Budget::Usual => _ = self.search(turn, DEFAULT_NODES, only_best, &|| false),
            Budget::Nodes(nodes) => _ = self.search(turn, nodes, only_best, &|| false),
            Budget::Time(_) => self.widen(turn, true, &|| false),
        }
        self.thought = None;
    }

    /// Makes a new plan, unless it is interrupted. With `only_best`, it stops once the first move is settled.
    fn search(
        &mut self,
        turn: &Turn,
        nodes: u64,
        only_best: bool,
        is_interrupted: &dyn Fn() -> bool,
    ) -> bool {
        let supply = turn.supply.with_preview(self.sight());
        let (turn, rules, start) = (&Turn { supply, ..*turn }, turn.rules, self.beam.nodes);
        if !rules.steers() {
            self.plan = Plan::default();
            return true;
        }
        let queue = turn.queue();
        let root = Node {
            state: State { board: *turn.columns, held: turn.held() },
            streak: rules.table().attack.essence(turn.streak),
            waiting: turn.waiting.min(MAX_ROWS as u32) as u8,
            ..Node::default()
        };
        // Guesses only choose between first moves.
        let can_guess = nodes >= KNOWN_NODES + 7 * GUESS_NODES && self.beam.only.is_none();
        let known_nodes = if can_guess { KNOWN_NODES.max(nodes / 4) } else { nodes };
        let ply =
            |level: usize| Ply { rules, piece: queue[level], rest: &queue[level + 1..], bag: supply.bag };
        self.beam.escort = self.escort.line(turn, self.beam.only.filter(|&first| turn.allows(first)));
        self.beam.start(&ply(0), &root);
        if self.beam.levels[0].is_empty() {
            self.plan = Plan::default();
            return true;
        }
        self.ranks.clear();
        self.ranks.extend(self.beam.levels[0].iter().map(|entry| (1, entry.child.value.into())));

        let is_settled = |level: &[Entry]| level.iter().all(|entry| entry.first == level[0].first);
        let (mut depth, mut is_whole) = (1, true);
        while depth < queue.len() && !(only_best && is_settled(&self.beam.levels[depth - 1])) {
            let left = (start + known_nodes).saturating_sub(self.beam.nodes);
            let share = left / (queue.len() - depth) as u64;
            // The first levels cannot use their share, so the width allows for what they leave.
            let width = Beam::width(known_nodes / (queue.len() as u64 - 2).max(1));
            is_whole = self.beam.deepen(&ply(depth), (depth, width), share, is_interrupted);
            if !is_whole || self.beam.levels[depth].is_empty() {
                break;
            }
            depth += 1;
            for entry in self.beam.levels[depth - 1].iter().rev() {
                self.ranks[entry.first as usize] = (depth, entry.child.value.into());
            }
        }
        if can_guess && is_whole && depth == queue.len() && !is_settled(&self.beam.levels[depth - 1]) {
            is_whole = self.guess(turn, depth, nodes - known_nodes, is_interrupted);
        }
        self.plan.nodes += self.beam.nodes - start;
        if is_whole {
            self.write_plan(turn, &root, depth, only_best);
        }
        is_whole
    }

    /// Carries the beam on through several draws of the pieces that may follow, and gives each first move that is
    /// still in it the mean of its best values. False if it was interrupted.
    fn guess(&mut self, turn: &Turn, depth: usize, nodes: u64, is_interrupted: &dyn Fn() -> bool) -> bool {
        let guesses = (nodes / GUESS_NODES).min(21) / 7 * 7;
        let share = nodes / guesses / GUESSED as u64;
        let mut random = Random::new(turn.columns.seed(), 0);
        self.ranks.iter_mut().filter(|rank| rank.0 == depth).for_each(|rank| *rank = (depth + GUESSED, 0));
        for guess in 0..guesses as usize {
            let (mut bag, mut last) = (turn.supply.bag, depth - 1);
            for level in depth..depth + GUESSED {
                // The nearest piece matters most, so it takes each of its values in turn.
                let piece = if level == depth { bag.nth(guess % bag.len()) } else { bag.draw(&mut random) };
                bag = bag.without(piece);
                let ply = Ply { rules: turn.rules, piece, rest: &[], bag };
                if !self.beam.deepen(&ply, (level, Beam::width(share)), share, is_interrupted) {
                    return false;
                }
                if self.beam.levels[level].is_empty() {
                    break;
                }
                last = level;
            }
            // A first move that has left the beam is worth no more than the worst that stayed.
            let level = &self.beam.levels[last];
            self.guessed.clear();
            self.guessed.resize(self.ranks.len(), level[level.len() - 1].child.value);
            level.iter().rev().for_each(|entry| self.guessed[entry.first as usize] = entry.child.value);
            for (rank, &value) in self.ranks.iter_mut().zip(&self.guessed).filter(|(rank, _)| rank.0 > depth)
            {
                rank.1 += i64::from(value);
            }
        }
        self.ranks.iter_mut().filter(|rank| rank.0 > depth).for_each(|rank| rank.1 /= guesses as i64);
        true
    }

    fn write_plan(&mut self, turn: &Turn, root: &Node, depth: usize, only_best: bool) {
        let Self { beam, ranks, order, plan, .. } = self;
        let planned = |from: &Node, entry: &Entry| {
            let ((depth, value), placement) = (ranks[entry.first as usize], entry.child.placement);
            PlannedMove {
                placement,
                lock: from.lock(turn.rules, placement),
                value: value as f64 / UNIT,
                depth,
            }
        };
        order.clear();
        order.extend(0..ranks.len());
        order.sort_unstable_by_key(|&first| (Reverse(ranks[first]), first));
        order.truncate(if only_best { 1 } else { usize::MAX });
        plan.moves.clear();
        plan.moves.extend(order.iter().map(|&first| planned(root, &beam.levels[0][first])));

        plan.line.clear();
        let mut entry = beam.levels[depth - 1].iter().find(|entry| entry.first as usize == order[0]);
        for level in (0..depth).rev() {
            let Some(last) = entry else { break };
            entry = level.checked_sub(1).map(|before| &beam.levels[before][last.parent as usize]);
            plan.line.push(planned(entry.map_or(root, |parent| &parent.node), last));
        }
        plan.line.reverse();
    }
}

/// With the built-in networks.
impl Default for Attacker {
    fn default() -> Self {
        Self::new(&Model::builtin("attack").expect("it is built in")).expect("these weights are for attack")
    }
}

impl Player for Attacker {
    fn preview(&self) -> usize {
        self.preview.unwrap_or(5)
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.think(turn, true);
        self.plan.moves.first().map(|best| best.placement)
    }

    /// Each move gets the whole budget of nodes, or its share of the time. One whose line ends early is a loss.
    fn rank_turn(&mut self, turn: &Turn) -> Result<Vec<RankedMove>> {
        turn.rules.require_guideline("attack")?;
        let search = |first| {
            let plan = self.plan_from(turn, first);
            (first, plan.line.len(), plan.moves.first().map_or(Network::LOSS, |own| own.value))
        };
        let found: Vec<_> = turn.placements().map(search).collect();
        let reach = found.iter().map(|found| found.1).max().unwrap_or(0);
        let value =
            |first| found.iter().find(|found| (found.0, found.1) == (first, reach)).map(|found| found.2);
        Ok(RankedMove::all(turn, |first| value(first).unwrap_or(Network::LOSS)))
    }

    fn line(&mut self, turn: &Turn, first: Placement) -> Vec<Placement> {
        self.plan_from(turn, first).line.iter().map(|planned| planned.placement).collect()
    }

    /// Given a count of nodes, it does not ponder, so that its moves repeat exactly.
    fn ponder(&mut self, turn: &Turn, is_interrupted: &dyn Fn() -> bool) {
        if !matches!(self.budget, Budget::Nodes(_)) {
            self.widen(turn, false, is_interrupted);
        }
    }

    fn suggest(&mut self, turn: &Turn, is_late: &dyn Fn() -> bool) -> Result<Suggestion> {
        match self.budget {
            Budget::Nodes(_) => self.think(turn, false),
            _ => self.widen(turn, true, is_late),
        }
        let Plan { moves, line, .. } = &self.plan;
        let attack: u32 = line.iter().map(|planned| planned.lock.attack).sum();
        Ok(Suggestion {
            moves: moves.iter().map(|planned| planned.placement).collect(),
            depth: moves.first().map_or(0, |best| best.depth),
            remark: Some(format!("{attack} attack in the next {} pieces", line.len())),
        })
    }

    fn describe(&self) -> Description {
        let (nodes, think) = match self.budget {
            Budget::Usual => (Some(DEFAULT_NODES), None),
            Budget::Nodes(nodes) => (Some(nodes), None),
            Budget::Time(time) => (None, Some(time.as_secs_f64())),
        };
        let (model, backend, output) =
            (Some(self.model.clone()), Some(self.beam.backend), Some(Output::Value));
        Description {
            model,
            backend,
            output,
            nodes,
            think,
            sight: self.sight(),
            ..Description::new(self.model.name(), self.preview())
        }
    }

    fn effort(&self) -> Effort {
        Effort { evaluations: self.beam.nodes, chance_moves: 0 }
    }
}
