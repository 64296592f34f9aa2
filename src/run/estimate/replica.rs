//! One replica of the weighted ensemble: weighted copies of a game, resampled after every piece so
//! that each level of danger keeps the same number. Resampling preserves every expected weight.

use serde::{Deserialize, Serialize};

use super::danger::{BINS_PER_LOG_RISK, Bins, BoardDanger};
use crate::game::{Bag, BareTurn, MAX_PREVIEW, Piece, Player, Random, Rules, State, Supply};
use crate::run::Conditions;
use crate::simd::LANES;

/// Copies lighter than this are dropped, before they underflow.
const LEAST_WEIGHT: f64 = 1e-100;

/// Weighted totals over some steps.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Flow {
    pub lines: f64,
    pub losses: f64,
}

/// What a replica has seen.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct History {
    /// One entry a step.
    pub flows: Vec<Flow>,
    pub pieces: u64,
}

#[derive(Clone, Copy, Debug)]
struct Walker {
    state: State,
    /// The pieces already seen. The last slot in use is dealt at the start of a step.
    queue: [Piece; MAX_PREVIEW + 1],
    bag: Bag,
    weight: f64,
    bin: i16,
}

pub(crate) struct Replica<P> {
    rules: Rules,
    preview: usize,
    first_bag: Bag,
    player: P,
    /// Absent when the player's own scores give the bins.
    danger: Option<BoardDanger>,
    copies: usize,
    random: Random,
    walkers: Vec<Walker>,
    spare: Vec<Walker>,
    pub history: History,
}

impl<P: Player> Replica<P> {
    pub(crate) fn new(conditions: &Conditions, player: P, bins: Bins, copies: usize, index: u64) -> Self {
        let mut replica = Self {
            rules: conditions.deal.rules,
            preview: conditions.player.preview,
            first_bag: conditions.deal.randomizer.first_bag(),
            player,
            danger: (bins == Bins::Board).then(|| BoardDanger::new(conditions)),
            copies,
            random: Random::new(conditions.deal.seed, index),
            walkers: Vec::new(),
            spare: Vec::new(),
            history: History::default(),
        };
        replica.walkers = (0..copies).map(|_| replica.new_game(1.0 / copies as f64)).collect();
        replica
    }

    fn new_game(&mut self, weight: f64) -> Walker {
        let mut walker = Walker {
            state: State::default(),
            queue: [Piece::I; _],
            bag: self.first_bag,
            weight,
            bin: i16::MIN,
        };
        walker.state.held = self.rules.has_hold().then_some(Piece::I);
        for piece in walker.state.held.iter_mut().chain(&mut walker.queue[..self.preview]) {
            *piece = self.random.piece(walker.bag);
            walker.bag = walker.bag.without(*piece);
        }
        walker
    }

    /// Plays one piece in every copy.
    pub(crate) fn step(&mut self) {
        let mut flow = Flow::default();
        let mut sevenths = [0, 1, 2, 3, 4, 5, 6];
        for i in 0..self.walkers.len() {
            // Copies of one game lie side by side. Each gets a fair draw, and together they get all seven.
            if i % 7 == 0 {
                self.random.shuffle(&mut sevenths);
            }
            let mut walker = self.walkers[i];
            let count = walker.bag.len();
            let draw = (sevenths[i % 7] * count + self.random.below(count)) / 7;
            if !self.advance(&mut walker, draw, &mut flow) {
                flow.losses += walker.weight;
                walker = self.new_game(walker.weight);
            }
            self.walkers[i] = walker;
        }
        self.history.pieces += self.walkers.len() as u64;
        self.history.flows.push(flow);
        if let Some(danger) = &mut self.danger {
            for walkers in self.walkers.chunks_mut(LANES) {
                let dangers = danger.of(walkers.iter().map(|walker| walker.state.board));
                walkers.iter_mut().zip(dangers).for_each(|(walker, danger)| walker.bin = danger as i16);
            }
        }
        self.resample();
    }

    /// Deals piece number `draw` of the bag and makes a move. Returns whether the game goes on.
    fn advance(&mut self, walker: &mut Walker, draw: usize, flow: &mut Flow) -> bool {
        let piece = walker.bag.nth(draw);
        walker.queue[self.preview] = piece;
        walker.bag = walker.bag.without(piece);
        let supply =
            Supply { queue: &walker.queue[..=self.preview], held: walker.state.held, bag: walker.bag };
        let turn = BareTurn { rules: self.rules, columns: &walker.state.board, supply };
        let Some((placement, score)) = self.player.choose_scored(turn) else {
            return false;
        };
        let clear = walker.state.apply(walker.queue[0], placement);
        walker.queue.copy_within(1.., 0);
        flow.lines += walker.weight * f64::from(clear.lines);
        walker.bin = (-score * BINS_PER_LOG_RISK).clamp(-200.0, 0.0).floor() as i16;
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
            let share = bin.iter().map(|walker| walker.weight).sum::<f64>() / self.copies as f64;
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
