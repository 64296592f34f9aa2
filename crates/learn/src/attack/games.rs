//! The games that the attacker learns from. Each leaps a whole planned line at a time, with garbage between the leaps.

use quadrop_base::{Random, Seed};
use quadrop_engine::attack::{Node, Study};
use quadrop_game::versus::Stream;
use quadrop_game::{Bag, Columns, Piece, Rules, State, Streak, WIDTH};
use serde::{Deserialize, Serialize};

use super::student::Inputs;

/// The pieces in a leap, and the positions that each level of its search keeps.
const DEPTH: usize = 5;
const WIDTH_OF_BEAM: usize = 4;
/// The most rows of garbage a piece that a game gets in single attacks. One game in five gets none. With much more,
/// the network learns only to dig.
const MOST_PRESSURE: f64 = 0.4;
/// The chance of a combo or a surge in a leap, for each row a piece of pressure.
const BURST: f64 = 0.05;
/// The leaps in a game, on average, if it is not lost.
const LIFE: usize = 60;
/// The most pieces that a teacher plays for a start.
const TAUGHT: usize = 45;

/// A position as a checkpoint keeps it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Spot {
    state: State,
    streak: Streak,
    waiting: u8,
    lifted: u8,
}

impl From<Node> for Spot {
    fn from(Node { state, streak, waiting, lifted, .. }: Node) -> Self {
        Self { state, streak, waiting, lifted }
    }
}

impl From<Spot> for Node {
    fn from(Spot { state, streak, waiting, lifted }: Spot) -> Self {
        Self { state, streak, waiting, lifted, earned: 0 }
    }
}

/// A position as it is and in a mirror, and what a search from it found. That is `None` for a loss.
pub(super) struct Lesson {
    pub inputs: [Inputs; 2],
    pub value: Option<f32>,
    /// What its chain adds to the network's value.
    pub promise: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Game {
    /// Two pairs from the last search: the end of its best line and of another, and its best first move and another.
    spots: [Spot; 4],
    bag: Bag,
    /// The rows of garbage that come with each piece, on average.
    pressure: f64,
}

impl Game {
    /// It starts where `teacher` has played for a while, if there is one.
    pub(super) fn new(rules: Rules, teacher: Option<&mut Study>, random: &mut Random) -> Self {
        let held = rules.has_hold().then(|| Bag::FULL.draw(random));
        let mut bag = held.map_or(Bag::FULL, |held| Bag::FULL.without(held));
        let mut node = Node { state: State { held, ..State::default() }, ..Node::default() };
        if let Some(teacher) = teacher {
            let (mut queue, mut ahead) = (Vec::new(), bag);
            for _ in 0..random.below(TAUGHT) {
                queue.resize_with(DEPTH, || deal(&mut ahead, random));
                if teacher.search(&node, (&queue, ahead), WIDTH_OF_BEAM).is_none() {
                    break;
                }
                (node, bag) = (teacher.best_first(DEPTH - 1), bag.without(queue.remove(0)));
            }
        }
        Self {
            spots: [node.into(); 4],
            bag,
            pressure: (random.unit() * 1.25 - 0.25).max(0.0) * MOST_PRESSURE,
        }
    }

    /// Searches from each of its positions, with the same pieces and garbage, and goes on from one of them. It also
    /// says whether it can.
    pub(super) fn leap(
        &mut self,
        study: &mut Study,
        rules: Rules,
        random: &mut Random,
    ) -> ([Lesson; 4], bool) {
        let (bags, queue): (Vec<_>, Vec<_>) =
            (0..DEPTH).map(|_| (self.bag, deal(&mut self.bag, random))).unzip();
        // A level of a search knows some of the pieces to come, and the last knows none.
        let known = [0, random.below(DEPTH + 1)]
            .map(|known| (&queue[..known], *bags.get(known).unwrap_or(&self.bag)));
        // The protocol does not show the garbage that waits, and `versus` does.
        let (attack, is_seen, holes) = (self.attack(random), random.below(2) == 0, Seed(random.bits()));
        let (leader, spots) = (if random.below(8) == 0 { random.below(4) } else { 0 }, self.spots);
        let mut goes_on = false;
        let lessons = std::array::from_fn(|number| {
            let (mut node, mut holes) = (Node::from(spots[number]), Random::new(holes, 0));
            let (inputs, promise) = (inputs(study, &node, known[number / 2]), study.promise(&node) as f32);
            let risen = std::mem::take(&mut node.lifted);
            raise(&mut node, rules, risen, &mut holes);
            if is_seen {
                node.waiting = (node.waiting + attack).min(40)
            } else {
                raise(&mut node, rules, attack, &mut holes)
            }
            let value = study.search(&node, (&queue, self.bag), WIDTH_OF_BEAM).map(|value| value as f32);
            if number == leader && value.is_some() {
                let pick = |level, share: f64| {
                    let mut kept = study.kept(level);
                    let others = kept.len() - 1;
                    let place = (others as f64 * share).ceil() as usize;
                    Spot::from(kept.nth(place).expect("a share is at most 1"))
                };
                let (rival, first) = (random.unit(), random.unit().powi(3));
                self.spots = [pick(DEPTH - 1, 0.0), pick(DEPTH - 1, rival), pick(0, 0.0), pick(0, first)];
                goes_on = true;
            }
            Lesson { inputs, value, promise }
        });
        (lessons, goes_on && random.below(LIFE) > 0)
    }

    /// The rows that come during a leap: single attacks, and now and then a combo or a surge.
    fn attack(&self, random: &mut Random) -> u8 {
        let mut rows = if random.unit() < BURST * self.pressure { 6 + random.below(9) as u32 } else { 0 };
        for _ in 0..DEPTH {
            if random.unit() < self.pressure / Stream::mean_size() {
                rows += Stream::SIZES[random.below(Stream::SIZES.len())];
            }
        }
        rows.min(20) as u8
    }
}

fn deal(bag: &mut Bag, random: &mut Random) -> Piece {
    let piece = bag.draw(random);
    *bag = bag.without(piece);
    piece
}

/// Garbage from a few attacks rises, as far as a board can hold it.
fn raise(node: &mut Node, rules: Rules, rows: u8, random: &mut Random) {
    let (rows, messiness) =
        (u32::from(rows).min(32 - node.state.board.top()), rules.table().garbage.messiness);
    let mut hole = random.below(WIDTH);
    for _ in 0..rows {
        for (x, column) in node.state.board.0.iter_mut().enumerate() {
            *column = *column >> 1 | u32::from(x != hole) << 31;
        }
        if random.unit() < messiness + 0.15 * (1.0 - messiness) {
            hole = random.below(WIDTH);
        }
    }
    node.streak.raise(rows as usize);
}

fn inputs(study: &Study, node: &Node, (rest, bag): (&[Piece], Bag)) -> [Inputs; 2] {
    let twin = |piece| [Piece::I, Piece::O, Piece::T, Piece::Z, Piece::S, Piece::L, Piece::J][piece as usize];
    let state = State { board: Columns::mirrored(node.state.board), held: node.state.held.map(twin) };
    let twins: Vec<_> = rest.iter().copied().map(twin).collect();
    // Of a bag, only its size and its T and I are read.
    [(node, rest), (&Node { state, ..*node }, &twins)].map(|(node, rest)| {
        let mut rows = Vec::with_capacity(96);
        Inputs { facts: study.inputs(node, (rest, bag), &mut rows), rows }
    })
}
