//! Boards and moves as plain text.

use quadrop_game::{Board, Key, Placement, WIDTH};

/// A board with some cells picked out, and lines of text above it.
pub(super) struct Picture<'a> {
    pub captions: Vec<String>,
    pub rows: &'a [u16],
    pub marks: Vec<([usize; 2], char)>,
}

impl<'a> Picture<'a> {
    /// A board with a move on it, in the piece's letter.
    pub(super) fn of_move(caption: String, board: &'a Board, placement: Placement) -> Self {
        let marks = placement.cells().map(|cell| (cell, placement.piece().letter())).to_vec();
        Self { captions: vec![caption], rows: board.rows(), marks }
    }

    fn height(&self) -> usize {
        self.marks.iter().map(|([_, y], _)| y + 1).fold(self.rows.len(), usize::max)
    }

    fn row(&self, y: usize) -> String {
        let cell = |x| match self.marks.iter().find(|mark| mark.0 == [x, y]) {
            Some(&(_, mark)) => mark,
            None if self.rows.get(y).is_some_and(|row| row >> x & 1 == 1) => '#',
            None => '.',
        };
        (0..WIDTH).map(cell).collect()
    }
}

/// Draws the pictures with their floors level, and with the row numbers on the left.
pub(super) fn side_by_side(pictures: &[Picture]) -> String {
    let line = |label: String, part: &dyn Fn(&Picture) -> String| {
        let parts: String = pictures.iter().map(|picture| format!("{:<15}", part(picture))).collect();
        format!("{label:>2} {}", parts.trim_end())
    };
    let captions = pictures.iter().map(|picture| picture.captions.len()).max().unwrap_or(0);
    let height = pictures.iter().map(Picture::height).fold(1, usize::max).min(64);
    let captions =
        (0..captions).map(|i| line(String::new(), &|p| p.captions.get(i).cloned().unwrap_or_default()));
    let rows = (0..height).rev().map(|y| line(y.to_string(), &|picture| picture.row(y)));
    captions
        .chain(rows)
        .chain([line(String::new(), &|_| "0123456789".to_owned())])
        .collect::<Vec<_>>()
        .join("\n")
}

/// Draws any number of pictures, five abreast.
pub(super) fn in_rows<'a>(pictures: impl Iterator<Item = Picture<'a>>) -> String {
    Vec::from_iter(pictures).chunks(5).map(side_by_side).collect::<Vec<_>>().join("\n\n")
}

/// A move's cells, as `x,y x,y x,y x,y`.
pub(super) fn cell_list(placement: Placement) -> String {
    placement.cells().map(|[x, y]| format!("{x},{y}")).join(" ")
}

/// Key presses, with a long run of one key as `down*18`.
pub(super) fn key_list(keys: &[Key]) -> String {
    let run = |keys: &[Key]| match keys.len() {
        4.. => format!("{}*{}", keys[0], keys.len()),
        count => vec![keys[0].to_string(); count].join(" "),
    };
    keys.chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(" ")
}
