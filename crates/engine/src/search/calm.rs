//! The narrowest width of the `auto` beam, which makes nearly all of a game's moves.
//!
//! ```text
//! current piece   its 2 best drops, by the surface tables
//! next piece      its 2 best drops on each: 4 boards, of which the narrow network keeps one for each first move
//! unknown piece   the best drop of each of the 7 on both: 14 boards, whose risks are averaged
//! ```
//!
//! A held piece adds two drops to each known ply, and the best two first moves go on. No ply has a tuck.

use quadrop_game::{Bag, Columns, Hand, Piece, Placement, Rules, Supply};
use quadrop_model::{CalmNet, PatternNet};
use quadrop_simd::{Backend, LANES};

use super::first_moves::PREVIEW_POWER;
use crate::eval::calm::{Boards, Drops, Shortlists};
use crate::eval::{ALL_DROPS, ModelEvaluator, drops_of};
use crate::phase::Phase;

/// The tallest stack that it searches from, and the rows that must be free above one. Its tables cannot tell a tower
/// from a step, and near the ceiling there is no room to mend one.
const TALLEST: usize = 8;
const FREE_ROWS: usize = 6;
/// How near its limit a danger gets a second opinion, and how much more the wide network must see to overrule it.
const NEAR_LIMIT: f64 = 6.0;
const MOST_ERROR: f64 = 1.0;
/// What a step of danger adds to the bits of an `f32`, to multiply it by about e to that step times [`PREVIEW_POWER`].
/// The result is exact at powers of two, and a straight line between them.
const RISK_BITS: i32 = (PREVIEW_POWER * std::f64::consts::LOG2_E / CalmNet::ONE * (1 << 23) as f64) as i32;

/// A first move, with its risk summed over the bag.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weighed {
    /// It and its best second move, which have no rows yet, and the danger of the board that they leave.
    path: [Placement; 2],
    danger: i32,
    risk: f32,
}

impl Weighed {
    #[inline(always)]
    pub(super) fn placement(self, root: &Columns) -> Placement {
        landed(root, self.path[0])
    }

    /// The narrow network can take a bad board of a rare shape for a fair one. So unless a path is far within the
    /// `limit`, the wide network is asked too.
    #[inline(always)]
    pub(super) fn is_doubted(self, root: &Columns, limit: f64, wide: &mut ModelEvaluator) -> bool {
        let danger = f64::from(self.danger) / CalmNet::ONE;
        danger >= limit - NEAR_LIMIT && {
            let mut board = *root;
            board.place(self.placement(root));
            wide.danger_after(&board, landed(&board, self.path[1])) >= danger + MOST_ERROR
        }
    }

    pub(super) fn danger(self, bag: Bag) -> f64 {
        libm::log(f64::from(self.risk) / bag.len() as f64) / PREVIEW_POWER
    }
}

#[inline(always)]
fn landed(board: &Columns, drop: Placement) -> Placement {
    Placement { y: board.landing(drop.shape(), drop.x()) as u8, ..drop }
}

/// The first moves of a search, whose boards lie in a run of lanes. The search before usually leaves them ready, since
/// they were its second moves.
#[derive(Clone, Copy, Debug)]
struct Start {
    root: Columns,
    hand: Hand,
    /// Which [`Calm::known`] has the boards, and the lane of the first.
    set: usize,
    lane: usize,
    /// The one whose shortlists are made.
    listed: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Calm {
    net: CalmNet,
    backend: Backend,
    start: Option<Start>,
    /// The boards of the two known plies, which change places from move to move, and of the unknown one.
    known: [Boards; 2],
    leaves: Boards,
    /// The shortlists of the root, of each first move's board, and of the two boards that go on.
    on_root: Shortlists,
    on_firsts: [Shortlists; 4],
    on_seconds: [Shortlists; 2],
    drops: [Drops; 2],
}

/// The different pieces of a hand, and how many drops those have on their shortlists.
#[inline(always)]
fn pieces(Hand { piece, held }: Hand) -> ([Piece; 2], usize) {
    let other = held.unwrap_or(piece);
    ([piece, other], if other == piece { 2 } else { 4 })
}

impl Calm {
    pub(super) fn new(net: &CalmNet, backend: Backend) -> Self {
        let (known, leaves, on_root, on_firsts, on_seconds, drops) = Default::default();
        Self { net: net.clone(), backend, start: None, known, leaves, on_root, on_firsts, on_seconds, drops }
    }

    /// Whether every drop that stays within ten rows is a legal move that leaves the game going, on each ply.
    #[inline(always)]
    pub(super) fn suits(rules: Rules, root: &Columns) -> bool {
        let (top, least) = (root.top() as usize, PatternNet::ROWS + if rules.steers() { 4 } else { 0 });
        top <= TALLEST && rules.height() >= least.max(top + FREE_ROWS)
    }

    /// The two first moves that it compares, best first. There are none if the best path through the known pieces has
    /// a danger of `limit` or more, or if both leave a drop that does not fit in ten rows. It adds the drops that it
    /// weighs to `evaluations`.
    #[inline(always)]
    pub(super) fn search(
        &mut self,
        root: &Columns,
        supply: Supply,
        limit: f64,
        evaluations: &mut u64,
    ) -> Option<[Weighed; 2]> {
        match supply.held {
            None => self.search_with::<2>(root, supply, limit, evaluations),
            Some(_) => self.search_with::<4>(root, supply, limit, evaluations),
        }
    }

    /// `SECONDS` is how many second moves follow each first one.
    #[inline(never)]
    fn search_with<const SECONDS: usize>(
        &mut self,
        root: &Columns,
        supply: Supply,
        limit: f64,
        evaluations: &mut u64,
    ) -> Option<[Weighed; 2]> {
        let (next, backend) = (supply.queue[1], self.backend);
        let hand = Hand { piece: supply.queue[0], held: supply.held.filter(|_| SECONDS > 2) };

        // Step 1. Make the first moves, and the shortlists on their boards.
        let span = Phase::FirstPass.enter();
        let Start { set, lane, listed, .. } = match self.start.take() {
            Some(start) if is_same(&start.root, root) && start.hand == hand => start,
            _ => self.start_afresh(root, hand),
        };
        let (own, count) = pieces(hand);
        let [even, odd] = &mut self.known;
        let (firsts, seconds) = if set == 0 { (&*even, odd) } else { (&*odd, even) };
        for other in 1..count {
            let first = (listed ^ other) % 4;
            self.on_firsts[first].make(backend, &self.net, firsts, lane + first);
        }
        drop(span);

        // Step 2. Make the second moves, and score them. Playing the held piece holds the current one.
        let span = Phase::Network.enter();
        let hand_after =
            |first: usize| Hand { piece: next, held: if first < 2 { hand.held } else { Some(hand.piece) } };
        for first in 0..count {
            let (shortlists, own) = (&self.on_firsts[first % 4], pieces(hand_after(first)).0);
            for pair in 0..SECONDS / 2 {
                shortlists.list_two(
                    own[pair % 2],
                    lane + first,
                    &mut self.drops[0],
                    first * SECONDS / 2 + pair,
                );
                *evaluations += drops_of(own[pair % 2]);
            }
        }
        let mut dangers = [[0; 4]; 4];
        seconds.follow(backend, firsts, &self.drops[0]);
        seconds.dangers(backend, &self.net, &mut dangers[..count * SECONDS / 4]);
        drop(span);

        // Step 3. Keep each first move's best board, and the best two of those. A key is a danger and then a lane.
        let (dangers, mut kept) = (dangers.as_flattened(), [i32::MAX; 2]);
        for first in 0..count {
            let keys = (first * SECONDS..(first + 1) * SECONDS)
                .map(|lane| dangers[lane % LANES] * LANES as i32 + lane as i32);
            let key = keys.fold(i32::MAX, i32::min);
            kept = [kept[0].min(key), kept[0].max(key).min(kept[1])];
        }
        *evaluations += drops_of(own[0]) + if count > 2 { drops_of(own[1]) } else { 0 };
        if f64::from(kept[0] >> 4) >= limit * CalmNet::ONE || kept[1] >> 4 == Boards::MOST_DANGER {
            return None;
        }
        let (known, kept) = (kept.map(|key| key >> 4), kept.map(|key| key as usize % LANES));

        // Step 4. Make each unknown piece's best drop on both boards, and score them.
        let span = Phase::FirstPass.enter();
        for half in 0..2 {
            self.on_seconds[half].make(backend, &self.net, seconds, kept[half]);
            self.on_seconds[half].list_each(kept[half], &mut self.drops[1], half);
        }
        drop(span);
        let span = Phase::Network.enter();
        let mut dangers = [[0; 4]; 4];
        self.leaves.follow(backend, seconds, &self.drops[1]);
        self.leaves.dangers(backend, &self.net, &mut dangers);
        *evaluations += 2 * ALL_DROPS as u64;
        drop(span);

        // Step 5. Sum the risks over the bag.
        let paths = kept.map(|lane| (lane / SECONDS, lane % SECONDS));
        let weighed = [0, 1].map(|half| {
            let (first, second) = paths[half];
            let held = if second < 2 { hand_after(first).held } else { Some(next) };
            let risk = risk(&dangers.as_flattened().as_chunks().0[half], held, supply.bag);
            let reply =
                self.on_firsts[first % 4].placement(pieces(hand_after(first)).0[second / 2 % 2], second);
            Weighed {
                path: [self.on_root.placement(own[first / 2 % 2], first), reply],
                danger: known[half],
                risk,
            }
        });
        let best = usize::from(weighed[1].risk < weighed[0].risk);
        if weighed[best].risk >= power(Boards::MOST_DANGER) {
            return None;
        }

        // Step 6. Leave the next search its first moves.
        let (first, second) = paths[best];
        self.on_root = self.on_firsts[first % 4];
        self.on_firsts[second % 4] = self.on_seconds[best];
        let root = firsts.board(lane + first);
        self.start = Some(Start {
            root,
            hand: hand_after(first),
            set: 1 - set,
            lane: first * SECONDS,
            listed: second,
        });
        Some([weighed[best], weighed[1 - best]])
    }

    #[inline(never)]
    fn start_afresh(&mut self, root: &Columns, hand: Hand) -> Start {
        let (backend, mut drops) = (self.backend, Drops::default());
        self.leaves.start_with(backend, root);
        self.on_root.make(backend, &self.net, &self.leaves, 0);
        for (pair, piece) in pieces(hand).0.into_iter().enumerate() {
            self.on_root.list_two(piece, 0, &mut drops, pair);
        }
        self.known[0].follow(backend, &self.leaves, &drops);
        self.on_firsts[0].make(backend, &self.net, &self.known[0], 0);
        Start { root: *root, hand, set: 0, lane: 0, listed: 0 }
    }
}

/// `==` would call the system's `memcmp`.
#[inline(always)]
fn is_same(a: &Columns, b: &Columns) -> bool {
    a.0.iter().zip(b.0).fold(0, |differences, (a, b)| differences | a ^ b) == 0
}

/// The sum over the bag of a power of each piece's risk. The held piece is played in place of any that is worse.
#[inline(always)]
fn risk(dangers: &[i32; 8], held: Option<Piece>, bag: Bag) -> f32 {
    let (swapped, counts) = (held.map_or(i32::MAX, |held| dangers[held as usize]), bag.counts());
    let risks: [f32; 8] =
        std::array::from_fn(|piece| power(dangers[piece].min(swapped)) * f32::from(counts[piece]));
    let [a, b, c, d] = std::array::from_fn(|i| risks[i] + risks[i + 4]);
    (a + c) + (b + d)
}

#[inline(always)]
fn power(danger: i32) -> f32 {
    f32::from_bits(1_f32.to_bits().wrapping_add_signed(danger.wrapping_mul(RISK_BITS)))
}
