//! Makes a position smaller while it still shows a difference.

use std::collections::HashSet;

use quadrop_base::error::Result;
use quadrop_game::{FULL_ROW, Piece, WIDTH};

use super::question::{Question, trimmed};
use super::{Fault, Session};

/// The most positions that are tried.
const MOST_TRIES: usize = 10_000;
/// On a board with no more cells than this, the many small steps are tried too.
const FEW_CELLS: usize = 30;

/// Tries smaller positions, boldest first, and starts again from each one that the engine gets wrong. When they run out,
/// no row, column, cell or pair of cells can go, even with another piece to place.
pub(super) fn shrink(smallest: &mut Fault, session: &mut Session) -> Result<()> {
    let (mut waiting, mut tried) = (smaller(&smallest.question).into_iter(), HashSet::new());
    while let Some(question) = waiting.find(|question| tried.insert(question.clone()))
        && tried.len() <= MOST_TRIES
        && !session.control.is_stopped()
    {
        session.control.progress(1.0, format_args!("shrinking: {} cells", smallest.question.cell_count()));
        if let Some(fault) = session.fault(question)? {
            waiting = smaller(&fault.question).into_iter();
            *smallest = fault;
        }
    }
    Ok(())
}

fn cells(board: &[u16]) -> Vec<(usize, usize)> {
    let all = (0..board.len()).rev().flat_map(|y| (0..WIDTH).map(move |x| (x, y)));
    all.filter(|&(x, y)| board[y] >> x & 1 == 1).collect()
}

/// Fewer cells are better, then lower ones, then ones further left.
fn size(board: &[u16]) -> (usize, usize, usize) {
    cells(board).iter().fold((0, 0, 0), |sums, (x, y)| (sums.0 + 1, sums.1 + y, sums.2 + x))
}

fn smaller(question: &Question) -> Vec<Question> {
    let Question { board, piece, .. } = question;
    let (filled, height) = (cells(board), board.len());
    let masked = |mask: &dyn Fn(usize) -> u16| Vec::from_iter((0..height).map(|y| board[y] & mask(y)));
    let flipped = |cells: &[(usize, usize)]| {
        let mut rows = board.clone();
        cells.iter().for_each(|&(x, y)| rows[y] ^= 1 << x);
        rows
    };
    let any_piece =
        |board: Vec<u16>| [*piece].into_iter().chain(Piece::ALL).map(move |piece| (board.clone(), piece));

    let mut bold = Vec::new();
    // A few rows alone, on the floor or where they are.
    for count in 1..=4 {
        bold.extend(board.windows(count).map(<[u16]>::to_vec));
    }
    bold.extend((0..height).map(|kept| masked(&|y| if y == kept { FULL_ROW } else { 0 })));
    bold.extend((0..WIDTH).map(|x| masked(&|_| 1 << x)));
    // A row or a column less.
    bold.extend((0..height).map(|y| [&board[..y], &board[y + 1..]].concat()));
    bold.extend((0..height).map(|gone| masked(&|y| if y == gone { 0 } else { FULL_ROW })));
    bold.extend((0..WIDTH).map(|x| masked(&|_| !(1 << x))));
    bold.extend(filled.iter().map(|&cell| flipped(&[cell])));
    let mut steps: Vec<_> =
        any_piece(Vec::new()).chain(bold.into_iter().map(|board| (board, *piece))).collect();

    if filled.len() <= FEW_CELLS {
        let alone = filled.iter().map(|&(x, kept)| masked(&|y| u16::from(y == kept) << x));
        let pairs = filled.iter().enumerate().flat_map(|(i, &a)| filled[..i].iter().map(move |&b| [a, b]));
        let rows = board.iter().map(|&row| vec![row]);
        steps
            .extend(alone.chain(rows).chain(filled.iter().map(|&cell| flipped(&[cell]))).flat_map(any_piece));
        steps.extend(pairs.flat_map(|pair| {
            // Two neighbours less may be the room that another piece needs.
            let touch = pair[0].0.abs_diff(pair[1].0) + pair[0].1.abs_diff(pair[1].1) <= 2;
            any_piece(flipped(&pair)).take(if touch { usize::MAX } else { 1 })
        }));
        // These keep the count, and may let a cell go afterwards.
        let lowered = filled.iter().filter(|&&(x, y)| y > 0 && !filled.contains(&(x, y - 1)));
        steps.extend(lowered.map(|&(x, y)| (flipped(&[(x, y), (x, y - 1)]), *piece)));
    }
    let limit = size(board);
    let questions =
        steps.into_iter().map(|(board, piece)| Question { board: trimmed(board), piece, ..*question });
    let calm = Question { streak: question.streak.and(Some(Default::default())), ..question.clone() };
    let calm = Some(calm).filter(|calm| calm != question);
    calm.into_iter()
        .chain(questions.filter(|smaller| size(&smaller.board) < limit && smaller.is_valid()))
        .collect()
}
