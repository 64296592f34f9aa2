//! The attacking search and its network's inputs, as training needs them.

use quadrop_base::error::Result;
use quadrop_game::{Bag, Piece, Rules, WIDTH};
use quadrop_model::Model;
use quadrop_simd::*;

use super::beam::Beam;
use super::children::Node;
use super::judge::{Judges, Ply, UNIT};
use super::network::{Patterns, facts, promise};

/// A search of one width on every level.
#[derive(Clone, Debug)]
pub struct Study {
    beam: Beam,
    rules: Rules,
}

impl Study {
    pub fn new(model: &Model, rules: Rules, backend: Backend) -> Result<Self> {
        let mut beam = Beam::new(Judges::of(model)?);
        beam.backend = backend;
        Ok(Self { beam, rules })
    }

    /// What the best line through the whole queue is worth, in rows of attack. `None` if no line survives.
    pub fn search(&mut self, root: &Node, (queue, bag): (&[Piece], Bag), width: usize) -> Option<f64> {
        let root = Node { earned: 0, ..*root };
        for (level, &piece) in queue.iter().enumerate() {
            let ply = Ply { rules: self.rules, piece, rest: &queue[level + 1..], bag };
            if level == 0 {
                self.beam.start(&ply, &root);
                self.beam.firsts = width;
            } else {
                self.beam.deepen(&ply, (level, width), u64::from(u32::MAX), &|| false);
            }
            self.beam.levels[level].first()?;
        }
        Some(f64::from(self.beam.levels[queue.len() - 1][0].child.value) / UNIT)
    }

    /// What a position's chain adds to the network's value.
    pub fn promise(&self, node: &Node) -> f64 {
        f64::from(promise(self.rules, node.streak)) / UNIT
    }

    /// The positions that the last search kept after `level + 1` moves, best first. The first level has every move.
    pub fn kept(&self, level: usize) -> impl ExactSizeIterator<Item = Node> {
        self.beam.levels[level].iter().map(|entry| entry.node)
    }

    /// The position after the first move of the last search's best line, which had `level + 1` moves.
    pub fn best_first(&self, level: usize) -> Node {
        self.beam.levels[0][self.beam.levels[level][0].first as usize].node
    }

    /// Appends the rows of the table that a position's board picks, and returns its facts.
    pub fn inputs(&self, node: &Node, coming: (&[Piece], Bag), rows: &mut Vec<u16>) -> [u8; 7] {
        let lifted = u32::from(node.lifted + node.waiting);
        let mut patterns = Patterns::NONE;
        with_simd!(self.beam.backend, simd => {
            let mut boards = [Wide::zero(simd); WIDTH];
            for x in 0..WIDTH {
                boards[x] = Wide::splat(simd, node.state.board.0[x]);
            }
            patterns.find(&boards, i32x16::splat(simd, lifted as i32 + 20 - self.rules.height() as i32))
        });
        rows.extend(patterns.lane(0).filter(|&row| row > 0).map(|row| row as u16));
        facts(self.rules, coming, node.state.held, node.streak, lifted).map(|fact| fact as u8)
    }
}
