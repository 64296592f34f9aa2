//! One replica of the weighted ensemble: weighted copies of a game, resampled after every piece so
//! that each level of danger keeps the same number. Resampling preserves every expected weight.

use quadrop_base::Random;
use quadrop_base::error::Result;
use quadrop_engine::{BareTurn, Player, Sealed};
use quadrop_game::{Bag, MAX_PREVIEW, Piece, Rules, State, Streak, Supply};
use quadrop_run::budget::Halt;
use quadrop_simd::LANES;
use serde::{Deserialize, Serialize};

use super::danger::{BinBy, BoardDanger, ModelDanger};
use crate::Conditions;

/// Copies lighter than this are dropped, before they underflow.
const LEAST_WEIGHT: f64 = 1e-100;

/// Weighted totals over some steps.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Flow {
    pub lines: f64,
    pub losses: f64,
    /// Plain counts: the copies that were given a piece, and those that had a legal move and made none.
    pub pieces: u32,
    pub forfeits: u32,
}

/// What a replica has seen, with one entry a step.
pub type History = Vec<Flow>;

#[derive(Clone, Copy, Debug)]
struct Walker {
    state: State,
    streak: Streak,
    /// The pieces already seen. The last slot in use is dealt at the start of a step.
    queue: [Piece; MAX_PREVIEW + 1],
    bag: Bag,
    weight: f64,
    bin: i16,
}

pub struct Replica {
    rules: Rules,
    preview: usize,
    first_bag: Bag,
    /// Absent when the player's own scores give the bins.
    danger: Option<BoardDanger>,
    own_danger: ModelDanger,
    copies: usize,
    random: Random,
    walkers: Vec<Walker>,
    spare: Vec<Walker>,
    pub history: History,
    /// The moves made, with those of a step that was given up.
    pub moves: u64,
}

impl Replica {
    pub(crate) fn new(conditions: &Conditions, bins: BinBy, copies: usize, index: u64) -> Self {
        let mut replica = Self {
            rules: conditions.deal.rules,
            preview: conditions.player.preview,
            first_bag: conditions.deal.randomizer.first_bag(),
            danger: (bins == BinBy::Board).then(|| BoardDanger::new(conditions)),
            own_danger: ModelDanger::new(conditions),
            copies,
            random: Random::new(conditions.deal.seed, index),
            walkers: Vec::new(),
            spare: Vec::new(),
            history: History::default(),
            moves: 0,
        };
        replica.walkers = (0..copies).map(|_| replica.new_game(1.0 / copies as f64)).collect();
        replica
    }

    fn new_game(&mut self, weight: f64) -> Walker {
        let mut walker = Walker {
            state: State::default(),
            streak: Streak::NONE,
            queue: [Piece::I; _],
            bag: self.first_bag,
            weight,
            bin: i16::MIN,
        };
        walker.state.held = self.rules.has_hold().then_some(Piece::I);
        for piece in walker.state.held.iter_mut().chain(&mut walker.queue[..self.preview]) {
            *piece = walker.bag.draw(&mut self.random);
            walker.bag = walker.bag.without(*piece);
        }
        walker
    }

    /// The history of a run, which is cut short if it is halted.
    pub(crate) fn run(mut self, player: &mut dyn Player, steps: u64, halt: &Halt) -> History {
        _ = (0..steps).all(|_| self.step(player, halt).expect("a model cannot fail"));
        self.history
    }

    /// The moves in the next step.
    pub(super) fn width(&self) -> usize {
        self.walkers.len()
    }

    /// Plays one piece in every copy, and returns whether it got through them. If not, it cannot go on.
    pub(super) fn step(&mut self, player: &mut dyn Player, halt: &Halt) -> Result<bool> {
        let mut flow = Flow { pieces: self.walkers.len() as u32, ..Flow::default() };
        let mut sevenths = [0, 1, 2, 3, 4, 5, 6];
        for i in 0..self.walkers.len() {
            if halt.is_due() {
                return Ok(false);
            }
            self.moves += 1;
            // Copies of one game lie side by side. Each gets a fair draw, and together they get all seven.
            if i % 7 == 0 {
                self.random.shuffle(&mut sevenths);
            }
            let mut walker = self.walkers[i];
            let count = walker.bag.len();
            let draw = (sevenths[i % 7] * count + self.random.below(count)) / 7;
            if !self.advance(player, &mut walker, draw, &mut flow) {
                if let Some(failure) = player.failure() {
                    return halt.fail(failure).map(|()| false);
                }
                flow.losses += walker.weight;
                walker = self.new_game(walker.weight);
            }
            self.walkers[i] = walker;
        }
        self.history.push(flow);
        if let Some(danger) = &mut self.danger {
            for walkers in self.walkers.chunks_mut(LANES) {
                let dangers = danger.of(walkers.iter().map(|walker| walker.state.board));
                walkers.iter_mut().zip(dangers).for_each(|(walker, danger)| walker.bin = danger as i16);
            }
        }
        self.resample();
        Ok(true)
    }

    /// Deals piece number `draw` of the bag and makes a move. Returns whether the game goes on.
    fn advance(&self, player: &mut dyn Player, walker: &mut Walker, draw: usize, flow: &mut Flow) -> bool {
        let piece = walker.bag.nth(draw);
        walker.queue[self.preview] = piece;
        walker.bag = walker.bag.without(piece);
        let supply =
            Supply { queue: &walker.queue[..=self.preview], held: walker.state.held, bag: walker.bag };
        let turn =
            BareTurn { rules: self.rules, columns: &walker.state.board, supply, streak: walker.streak };
        let Some((placement, score)) = player.choose_scored(turn) else {
            let is_forfeit = !player.is_trusted(Sealed)
                && self.rules.moves(walker.state.board, supply.hand()).next().is_some();
            flow.forfeits += u32::from(is_forfeit);
            return false;
        };
        // A bot that searches by expectimax takes no notice of the streak, unless that lets a piece appear higher.
        if self.rules.steers() && !(player.is_trusted(Sealed) && self.rules.locks_out()) {
            walker.streak.lock(self.rules, &walker.state.board, placement);
        }
        walker.bin = self.own_danger.of(&walker.state.board, score).floor() as i16;
        let clear = walker.state.apply(walker.queue[0], placement);
        walker.queue.copy_within(1.., 0);
        flow.lines += walker.weight * f64::from(clear.lines);
        !self.rules.is_topped_out(&walker.state.board)
    }

    fn resample(&mut self) {
        self.walkers.sort_by_key(|walker| walker.bin);
        // Nothing is learned from boards that are rare for being safe, so the safest share one bin.
        let mut weight = 0.0;
        let common = self.walkers.iter().find(|walker| {
            weight += walker.weight;
            weight >= 0.3
        });
        let floor = common.map_or(i16::MIN, |walker| walker.bin);

        self.spare.clear();
        for bin in self.walkers.chunk_by(|a, b| a.bin.max(floor) == b.bin.max(floor)) {
            let crowd = if self.danger.is_some() { 1 } else { self.own_danger.crowd(bin[0].bin.max(floor)) };
            let share = bin.iter().map(|walker| walker.weight).sum::<f64>() / (crowd * self.copies) as f64;
            if share < LEAST_WEIGHT {
                continue;
            }
            let mut owed = self.random.unit();
            for walker in bin {
                owed += walker.weight / share;
                while owed >= 1.0 {
                    self.spare.push(Walker { weight: share, ..*walker });
                    owed -= 1.0;
                }
            }
        }
        std::mem::swap(&mut self.walkers, &mut self.spare);
    }
}
