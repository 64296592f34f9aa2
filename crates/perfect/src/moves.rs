//! The resting places of a piece inside a field.
//!
//! One word holds every position of an orientation, by the lower left corner of its cells, so a key is a shift of that
//! word. Most fields need only straight drops. Keys are tried while some resting place is still unreached.

use quadrop_game::{Piece, Placement, Rules, WAYS, WIDTH};

use crate::field::{Field, Word};

/// One try of a turn, for all positions at once.
#[derive(Clone)]
struct Kick<W> {
    /// The rotation of the word that makes the move.
    shift: u32,
    /// The positions that it leaves between the walls and above the floor.
    inside: W,
    /// Those of them that it leaves in the word. The rest go to the open sky.
    stored: W,
}

#[derive(Clone)]
struct Orientation<W> {
    /// The piece's cells in the corner of the field, and the bit and the row of each.
    cells: W,
    offsets: [(u32, usize); 4],
    height: u32,
    /// The positions between the walls.
    inside: W,
    /// The turns into it: the orientation before, and the kicks in order.
    turns: Vec<(usize, Vec<Kick<W>>)>,
}

#[derive(Clone)]
pub(crate) struct Moves<W> {
    orientations: [[Orientation<W>; 4]; 7],
    has_tucks: bool,
}

impl<W: Word> Orientation<W> {
    fn new(rules: Rules, piece: Piece, to: usize) -> Self {
        let (shape, table) = (&piece.shapes()[to % piece.shapes().len()], rules.table());
        let (stride, last) = (W::STRIDE as i32, WIDTH as i32 - i32::from(shape.width));
        let kick = |kick: &quadrop_game::Kick| {
            let column = |x: i32| W::columns(x.clamp(0, WIDTH as i32) as u32);
            let row = |y: i32| W::rows(y.clamp(0, stride) as u32);
            let inside = column(last + 1 - kick.right) & !column(-kick.right) & !row(-kick.up);
            let shift = (kick.right * stride + kick.up).rem_euclid(W::BITS as i32) as u32;
            Kick { shift, inside, stored: inside & row(stride - kick.up) }
        };
        let turn = |way: usize| {
            let from = (to + 4 - WAYS[way]) % 4;
            (from, table.kicks[usize::from(piece == Piece::I)][from][way].iter().map(kick).collect())
        };
        let ways = if piece == Piece::O { 0 } else { 2 + usize::from(table.has_half_turns) };
        let offsets = shape.cells.map(|[x, y]| (u32::from(x) * W::STRIDE + u32::from(y), y.into()));
        Self {
            cells: offsets.iter().fold(W::ZERO, |cells, &(bit, _)| cells | W::from(1) << bit),
            offsets,
            height: shape.height.into(),
            inside: W::columns(last as u32 + 1),
            turns: (0..ways).map(turn).collect(),
        }
    }
}

impl<W: Word> Moves<W> {
    pub(crate) fn new(rules: Rules) -> Self {
        let orientations =
            Piece::ALL.map(|piece| std::array::from_fn(|to| Orientation::new(rules, piece, to)));
        Self { orientations, has_tucks: rules.has_tucks() }
    }

    pub(crate) fn cells(&self, Placement { piece, rotation, x, y }: Placement) -> W {
        self.orientations[piece as usize][usize::from(rotation)].cells
            << (u32::from(x) * W::STRIDE + u32::from(y))
    }

    /// Visits each move, with its cells.
    #[inline(always)]
    pub(crate) fn for_each(&self, field: Field<W>, piece: Piece, mut visit: impl FnMut(Placement, W)) {
        for (rotation, mut places) in (0..).zip(self.resting_places(field, piece)) {
            let cells = self.orientations[piece as usize][usize::from(rotation)].cells;
            while places != W::ZERO {
                let bit = places.first();
                places = places & (places - W::from(1));
                let (x, y) = ((bit / W::STRIDE) as u8, (bit % W::STRIDE) as u8);
                visit(Placement { piece, rotation, x, y }, cells << bit);
            }
        }
    }

    fn resting_places(&self, field: Field<W>, piece: Piece) -> [W; 4] {
        let (orientations, rotations) = (&self.orientations[piece as usize], piece.shapes().len());
        let rows = field.open_rows();
        let filled = W::repeat(rows) ^ field.0;
        // A cell that is `y` above a piece's corner cannot meet the rows under `y`, which would spill into the next column.
        let from_row = [0, 1, 2, 3].map(|y| filled & !W::rows(y));
        let (mut free, mut reached, mut resting) = ([W::ZERO; 4], [W::ZERO; 4], [W::ZERO; 4]);
        let mut missed = W::ZERO;
        for (turns, own) in orientations.iter().enumerate().take(rotations) {
            let blocked = own.offsets.iter().fold(W::ZERO, |all, &(bit, y)| all | from_row[y & 3] >> bit);
            let fall = |shade: W, step: u32| shade | (shade & !W::rows(1 << step)) >> (1 << step);
            free[turns] = own.inside & !blocked;
            reached[turns] = own.inside & !(0..W::LINES.ilog2()).fold(blocked, fall);
            resting[turns] = free[turns] & (blocked << 1 | W::FLOOR) & W::repeat(rows >> (own.height - 1));
            missed = missed | resting[turns] & !reached[turns];
        }
        if missed != W::ZERO && self.has_tucks {
            reached = flood(orientations, rotations, free, reached, &resting);
        }
        std::array::from_fn(|turns| resting[turns] & reached[turns])
    }
}

/// Presses keys until all of `wanted` is reached, or nothing more is. Orientations of one shape are joined in the end.
fn flood<W: Word>(
    orientations: &[Orientation<W>; 4],
    rotations: usize,
    free: [W; 4],
    dropped: [W; 4],
    wanted: &[W; 4],
) -> [W; 4] {
    let shape = |turns: usize| turns & (rotations - 1);
    let free: [W; 4] = std::array::from_fn(|turns| free[shape(turns)]);
    let slid: [W; 4] = std::array::from_fn(|turns| slide(free[turns], dropped[turns]));
    let mut reached: [W; 4] = std::array::from_fn(|turns| slid[shape(turns)]);
    // The positions from which the turns have been tried.
    let mut tried = [W::ZERO; 4];
    loop {
        let mut joined = [W::ZERO; 4];
        (0..4).for_each(|turns| joined[shape(turns)] = joined[shape(turns)] | reached[turns]);
        if tried == reached || (0..4).all(|turns| wanted[turns] & !joined[turns] == W::ZERO) {
            return joined;
        }
        let fresh: [W; 4] = std::array::from_fn(|turns| reached[turns] ^ tried[turns]);
        tried = reached;
        for (to, own) in orientations.iter().enumerate() {
            let (unreached, mut arrivals) = (free[to] ^ reached[to], W::ZERO);
            if unreached == W::ZERO {
                continue;
            }
            for (from, kicks) in &own.turns {
                let mut waiting = fresh[from & 3];
                for Kick { shift, inside, stored } in kicks {
                    if waiting == W::ZERO {
                        break;
                    }
                    let moved = (waiting & *stored).rotated(*shift);
                    arrivals = arrivals | moved;
                    waiting = waiting & !*inside | (moved & !free[to]).rotated(W::BITS - shift);
                }
            }
            if arrivals & unreached != W::ZERO {
                reached[to] = slide(free[to], reached[to] | arrivals & unreached);
            }
        }
    }
}

/// Adds all that shifts and soft drops lead to.
#[inline(always)]
fn slide<W: Word>(free: W, mut reached: W) -> W {
    loop {
        let more =
            reached | free & (reached << W::STRIDE | reached >> W::STRIDE | (reached & !W::FLOOR) >> 1);
        if more == reached {
            return reached;
        }
        reached = more;
    }
}

#[cfg(test)]
mod tests {
    use quadrop_base::{Random, Seed};
    use quadrop_game::{Board, FULL_ROW};

    use super::*;

    fn agrees<W: Word>(rules: Rules) {
        let moves = Moves::<W>::new(rules);
        for number in 0..1500 {
            let random = &mut Random::new(Seed::for_tests(), number);
            let (lines, density) = (1 + random.below(W::LINES as usize), 1 + random.below(5));
            let mut row =
                |_| (0..WIDTH).map(|x| u16::from(random.below(10) < density) << x).sum::<u16>() % FULL_ROW;
            let board = Board::from_rows(&Vec::from_iter((0..lines).map(&mut row))).unwrap();
            for piece in Piece::ALL {
                let is_inside = |placement: &Placement| placement.cells().iter().all(|&[_, y]| y < lines);
                let mut found = Vec::new();
                moves.for_each(Field::of(&board, lines), piece, |placement, _| found.push(placement));
                let right = Vec::from_iter(rules.placements(&board, piece).filter(is_inside));
                assert_eq!(found, right, "{piece} in {lines} lines under {rules}\n{board}");
            }
        }
    }

    #[test]
    fn both_words_have_the_games_own_moves_in_any_cave() {
        for rules in [Rules::GUIDELINE, Rules::TETRIO, Rules::GUIDELINE.without_tucks(), Rules::default()] {
            agrees::<u64>(rules);
            agrees::<u128>(rules);
        }
    }
}
