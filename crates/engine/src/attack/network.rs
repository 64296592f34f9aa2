//! Values moves with a table of patterns. docs/models.md defines them.
//!
//! Each pattern of a board picks a row of the table, and so do a few facts about the hand, the streak and the queue.
//! The rows add up to 32 units, whose positive parts are weighed. The facts pick the weights too, which is how a slot
//! comes to be worth more with a T in the hold.
//!
//! A column has its bottom row in the highest bit. The patterns of sixteen boards are found at once, a board in each lane.

use quadrop_game::versus::Pace;
use quadrop_game::{Bag, Piece, Rules, Streak, WIDTH};
use quadrop_model::{AttackNet, AttackRow};
use quadrop_simd::*;

use super::judge::{Batch, Boards, Counts, Judge, Ply};
use super::terms::rows_lacking;

/// The patterns that every board has: six windows and a column for each column. Then come its lines.
const FIXED: usize = 7 * WIDTH;
/// The longest chain that the network tells from a longer one, and what a row of a surge is worth before it is sent.
/// That is less than a row, or no surge would ever be sent.
const LONGEST_CHAIN: u32 = 15;
const SURGE_WORTH: i32 = AttackNet::ROW * 13 / 16;
/// The most rows of attack that are counted, which keeps every sum within 32 bits.
const MOST_ROWS: u32 = 1 << 16;

/// The rows of the table that sixteen boards pick.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub(super) struct Patterns {
    rows: [[u16; LANES]; FIXED + 32],
    len: usize,
}

/// Where the patterns for all but the board lie, from [`AttackNet::FACTS`].
pub(super) type Facts = [usize; 7];

pub(super) fn facts(
    rules: Rules,
    (rest, bag): (&[Piece], Bag),
    held: Option<Piece>,
    streak: Streak,
    lifted: u32,
) -> Facts {
    let Streak { combo, back_to_back, garbage_rows, .. } = rules.table().attack.essence(streak);
    // Its place among the known pieces, or else about how long it will take to come.
    let wait = |wanted| match rest.iter().position(|&piece| piece == wanted) {
        Some(place) => place.min(5),
        None if !bag.depletes() => 6 + (rest.len() + 4).min(9),
        None => {
            6 + (rest.len() + if bag.holds(wanted) { bag.len().div_ceil(2) } else { bag.len() + 4 }).min(9)
        }
    };
    let code = |piece: Option<Piece>| piece.map_or(7, |piece| piece as usize);
    [
        8 * code(held) + code(rest.first().copied()),
        64 + wait(Piece::T),
        80 + wait(Piece::I),
        96 + usize::from(combo.min(23)),
        120 + back_to_back.min(LONGEST_CHAIN) as usize,
        136 + lifted.min(15) as usize,
        152 + usize::from(garbage_rows.min(7)),
    ]
}

/// What a chain is worth beside the network's value.
#[inline(always)]
pub(super) fn promise(rules: Rules, streak: Streak) -> i32 {
    SURGE_WORTH * rules.table().attack.surge(streak.back_to_back).min(MOST_ROWS) as i32
}

/// Rows `from` to `to` of a slice, with the lowest in the highest bit, and then `before` in front of those.
#[inline(always)]
fn push<S: Simd>(before: Narrow<S>, slice: Narrow<S>, from: i32, to: i32) -> Narrow<S> {
    let rows = (to + 1 - from) as u32;
    before << rows | slice >> (4 - to) as u32 & ((1 << rows) - 1)
}

#[inline(always)]
fn narrowed<S: Simd>(wide: Wide<S>) -> Narrow<S> {
    let (low, high) = wide.split();
    low.narrow(high)
}

impl Patterns {
    pub(super) const NONE: Self = Self { rows: [[0; _]; _], len: 0 };

    /// `lifted` is how far each board stands above the floor of one that is 20 rows high.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&mut self, boards: &Boards<S>, lifted: Counts<S>) {
        let simd = lifted.simd;
        let [one, two, three] = apart!(simd, rows_lacking(boards));
        let gaps = [(one | three) >> 3, (two | three) >> 3];
        let none = Wide::zero(simd);
        let (mut stack, mut holes, mut roofed, mut lids) = (none, none, none, none);
        for x in 0..WIDTH {
            let below = boards[x].and_below();
            let hole = below & !boards[x];
            (stack, holes, roofed) = (stack | below, holes | hole, roofed | hole & boards[x] << 1);
            lids |= boards[x] & hole.and_above();
            let rows = &mut self.rows.as_chunks_mut().0[x];
            apart!(simd, around(boards, gaps, x, [below, hole], lifted, rows));
        }
        let top = stack.to_array().into_iter().fold(0, |all, own| all | own).count_ones();
        for half in 0..top.div_ceil(16) {
            let mut planes = [Narrow::zero(simd); 16];
            for x in 0..WIDTH {
                planes[x] = narrowed(boards[x] << (16 * half) >> 16);
            }
            for (x, flag) in [(10, holes), (11, roofed), (12, lids)] {
                planes[x] = narrowed(flag << (16 * half) >> 16);
            }
            apart!(simd, turn_over(&mut planes));
            for y in 0..16 {
                self.rows[FIXED + 16 * (half as usize % 2) + y] = planes[15 - y].to_array();
            }
        }
        self.len = FIXED + top as usize;
    }

    /// The rows that one board picks. Its empty lines, which pick a row of zeros, may be among them.
    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> impl Iterator<Item = usize> {
        self.rows[..self.len].iter().map(move |rows| rows[lane % LANES].into())
    }
}

/// The patterns at the top of column `x`. A *slice* is eight rows of a column, from 3 below that top to 4 above it.
///
/// ```text
///  3    #.#                                    # is a cell that is read
///  2    #.#     #.#+      .##                  + is how many cells its row lacks
///  1    #.#     #.#+     #.##        .#
///  0    #.#+    #.#+     #.##+       .#
/// -1    # #                ##         ##+
/// -2                                 ## +
/// -3                                 ##
///      shape    slot     side       deep       The last two are read to the left as well.
/// ```
#[inline(always)]
fn around<S: Simd>(
    boards: &Boards<S>,
    gaps: [Wide<S>; 2],
    x: usize,
    [below, hole]: [Wide<S>; 2],
    lifted: Counts<S>,
    rows: &mut [[u16; LANES]; 7],
) {
    let simd = lifted.simd;
    let (height, none) = (below.count_ones().min(28), Narrow::zero(simd));
    let mut slices = [!none; 5];
    for (slice, x) in slices.iter_mut().zip(x as i32 - 2..) {
        if let Some(&column) = boards.get(x as usize) {
            *slice = narrowed(((column >> 3 | 7 << 29) << height) >> 24);
        }
    }
    let [far_left, left, own, right, far_right] = slices;
    let (odd, even) = (narrowed((gaps[0] << height) >> 24), narrowed((gaps[1] << height) >> 24));

    let lacks = push(push(none, odd, 0, 0), even, 0, 0);
    let under = push(none, own, -3, -2);
    let deep = push(push(under, odd, -2, -1), even, -2, -1);
    let windows = [
        push(push(lacks, left, -1, 3), right, -1, 3),
        push(push(push(push(none, odd, 0, 2), even, 0, 2), left, 0, 2), right, 0, 2),
        push(push(push(lacks, left, 0, 1), right, -1, 2), far_right, -1, 2),
        push(push(push(lacks, right, 0, 1), left, -1, 2), far_left, -1, 2),
        push(push(deep, right, -3, 1), far_right, -1, -1),
        push(push(deep, left, -3, 1), far_left, -1, -1),
    ];
    for kind in 0..6 {
        rows[kind] = (windows[kind] + (AttackNet::WINDOWS.start + (kind << 12)) as u16).to_array();
    }
    let column = (height + lifted.bitcast::<Wide<S>>()).min(23) << 4 | hole.count_ones().min(3);
    rows[6] = ((narrowed(column) | under << 2) + (AttackNet::COLUMNS.start + 24 * 16 * x) as u16).to_array();
}

/// Transposes the 16 by 16 bits in each lane.
#[inline(always)]
fn turn_over<S: Simd>(planes: &mut [Narrow<S>; 16]) {
    for (step, mask) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
        for pair in 0..8 {
            let low = pair / step * 2 * step + pair % step;
            let swapped = (planes[low] >> step as u32 ^ planes[low + step]) & mask;
            planes[low + step] ^= swapped;
            planes[low] ^= swapped << step as u32;
        }
    }
}

/// What some facts add to the units, and the weights of those.
#[inline(always)]
fn start<S: Simd>(simd: S, table: &[AttackRow; 1 << 16], facts: Facts) -> [i16x32<S>; 2] {
    let [mut units, mut weights] = [i16x32::splat(simd, 0); 2];
    for fact in facts {
        units += i16x32::load_array_ref(simd, &table[AttackNet::FACTS.start + fact % 256]);
        weights += i16x32::load_array_ref(simd, &table[AttackNet::FACTS.end + fact % 256]);
    }
    [units, weights]
}

/// A network, with what the moves of one ply share.
pub(super) struct Network<'a> {
    net: &'a AttackNet,
    patterns: &'a mut Patterns,
    /// Those of a position with nothing held, no streak and no garbage.
    facts: Facts,
}

impl<'a> Network<'a> {
    pub(super) fn new(net: &'a AttackNet, patterns: &'a mut Patterns, ply: &Ply) -> Self {
        Self { net, patterns, facts: facts(ply.rules, (ply.rest, ply.bag), None, Streak::NONE, 0) }
    }

    #[inline(always)]
    fn facts<S: Simd>(&self, batch: &Batch<S>, held: Option<Piece>, streak: Streak, lifted: i32) -> Facts {
        let mut own = facts(batch.ply.rules, (&[], Bag::ENDLESS), held, streak, lifted as u32);
        (own[0], own[1], own[2]) = (own[0] & !7 | self.facts[0] & 7, self.facts[1], self.facts[2]);
        own
    }
}

impl Judge for Network<'_> {
    /// Each position's value.
    type Scores<S: Simd> = Counts<S>;

    #[inline(always)]
    fn score<S: Simd>(&mut self, batch: &Batch<S>) -> (Counts<S>, Counts<S>) {
        let (&Batch { ply, node, hand, lifted, .. }, table) = (batch, self.net.table());
        let (simd, streak, waiting) = (lifted.simd, batch.quiet.1, i32::from(node.lifted + node.waiting));
        wide_apart!(simd, self.patterns.find(&batch.boards, lifted + (20 - ply.rules.height() as i32)));
        let quiet = [
            start(simd, table, self.facts(batch, hand.held, streak, waiting)),
            start(simd, table, self.facts(batch, Some(hand.piece), streak, waiting)),
        ];
        let (mut values, promised) = ([0; LANES], promise(ply.rules, streak));
        for (lane, &placement) in batch.placements.iter().enumerate().take(LANES) {
            let (mut own, mut promised) = (quiet[usize::from(placement.piece != hand.piece)], promised);
            if batch.clears >> lane & 1 == 1 {
                let streak = batch.locks[lane].1;
                own = start(simd, table, self.facts(batch, hand.held_after(placement), streak, lifted[lane]));
                promised = promise(ply.rules, streak);
            }
            let [mut units, weights] = own;
            for row in self.patterns.lane(lane) {
                units += i16x32::load_array_ref(simd, &table[row]);
            }
            let products = units.max(0).pairwise_dot_product(weights).to_array();
            values[lane] = promised + (products.into_iter().fold(0, i32::wrapping_add) >> 9);
        }
        let values = Counts::load_array(simd, values);
        (values, values)
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, values: &Counts<S>, batch: &Batch<S>, lane: usize) -> (i32, i32) {
        let (rules, placement, (lock, _)) = (batch.ply.rules, batch.placements[lane], batch.lock(lane));
        let mut earned = AttackNet::ROW * lock.attack.min(MOST_ROWS) as i32;
        if self.net.frame_cost > 0 {
            let steering = Pace::steering(rules, &batch.node.state.board, placement, lock.spin);
            earned -= self.net.frame_cost * (steering + rules.pace().clearing(lock)) as i32;
        }
        (earned + values[lane], earned)
    }
}
