//! A beam search: each piece takes the best distinct positions of one level to those of the next.

use std::cmp::Reverse;

use quadrop_game::{Piece, Placement};
use quadrop_model::AttackNet;
use quadrop_simd::{Backend, with_simd};

use super::children::{Child, Keeper, Moves, Node};
use super::judge::{Judges, Ply};
use super::network::{Network, Patterns};

/// A position has about this many moves or more, which turns a count of nodes into a width.
const MOVES: u64 = 44;
/// Positions between two looks at the clock.
const BETWEEN_LOOKS: usize = 32;

/// A position in the beam, and how it was reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub node: Node,
    pub child: Child,
    /// Its place in the level before.
    pub parent: u32,
    /// The place of its first move in the first level.
    pub first: u32,
}

/// The best children of a level so far.
#[derive(Clone, Debug, Default)]
struct Shortlist {
    width: usize,
    bar: i32,
    parent: u32,
    /// If given, no other move is kept.
    only: Option<Placement>,
    children: Vec<(Child, u32)>,
    /// The hash and the best value of positions that were kept. A clash only lets a repeat through.
    seen: Vec<(u32, i32)>,
}

impl Shortlist {
    fn reset(&mut self, width: usize) {
        (self.width, self.bar) = (width, i32::MIN);
        self.children.clear();
        self.children.reserve(2 * width);
        self.seen.clear();
        self.seen.resize(8 * width, (0, i32::MIN));
    }

    #[inline(always)]
    fn slot(seen: &[(u32, i32)], hash: u32) -> usize {
        ((u64::from(hash.wrapping_mul(0x9e37_79b1)) * seen.len() as u64) >> 32) as usize
    }

    /// No two children tie, so the result does not depend on how a sort works.
    #[inline(always)]
    fn order(&(child, parent): &(Child, u32)) -> (Reverse<i32>, u64) {
        (Reverse(child.value), u64::from(parent) << 32 | u64::from(child.placement.order()))
    }

    /// Drops the children that a better path has reached since, and then all but the best.
    #[inline(never)]
    fn trim(&mut self) {
        self.children.retain(|(child, _)| {
            let (hash, value) = self.seen[Self::slot(&self.seen, child.hash)];
            hash != child.hash || value <= child.value
        });
        if self.children.len() > self.width {
            self.bar = self.children.select_nth_unstable_by_key(self.width - 1, Self::order).1.0.value;
            self.children.truncate(self.width);
        }
    }
}

impl Keeper for Shortlist {
    #[inline(always)]
    fn bar(&self) -> i32 {
        self.bar
    }

    #[inline(always)]
    fn keep(&mut self, child: Child) {
        let slot = Self::slot(&self.seen, child.hash);
        let seen = &mut self.seen[slot];
        if (seen.0 != child.hash || seen.1 < child.value)
            && self.only.is_none_or(|only| only == child.placement)
        {
            *seen = (child.hash, child.value);
            self.children.push((child, self.parent));
            if self.children.len() == 2 * self.width {
                self.trim();
            }
        }
    }
}

/// The levels of a search, and its buffers.
#[derive(Clone, Debug)]
pub(super) struct Beam {
    judges: Judges,
    pub backend: Backend,
    /// Level n holds positions after n + 1 moves, best first.
    pub levels: Vec<Vec<Entry>>,
    /// The moves that have ever been scored.
    pub nodes: u64,
    /// If given, the first move.
    pub only: Option<Placement>,
    /// A line whose positions are kept whatever their values, and the place of its latest.
    pub escort: Vec<Placement>,
    escorted: usize,
    /// The most positions of the first level that are expanded.
    pub firsts: usize,
    shortlist: Shortlist,
    moves: Box<Moves>,
    patterns: Box<Patterns>,
}

impl Beam {
    pub(super) fn new(judges: Judges) -> Self {
        let (backend, shortlist, levels) = Default::default();
        Self {
            judges,
            backend,
            levels,
            nodes: 0,
            only: None,
            escort: Vec::new(),
            escorted: 0,
            firsts: usize::MAX,
            shortlist,
            moves: Moves::new(),
            patterns: Box::new(Patterns::NONE),
        }
    }

    /// How many positions `nodes` can expand.
    pub(super) fn width(nodes: u64) -> usize {
        nodes.div_ceil(MOVES).max(1) as usize
    }

    /// Fills the first level with every move from `root`.
    pub(super) fn start(&mut self, ply: &Ply, root: &Node) {
        self.shortlist.reset(256);
        self.shortlist.only = self.only;
        self.expand(ply, root, 0);
        self.shortlist.only = None;
        self.finish(0, ply.piece, Some(root));
        self.keep_escort(ply, 0, root);
    }

    /// Fills `level` with the best `width` children of the level before, whose best positions are expanded until
    /// `nodes` are spent. False if it was interrupted.
    pub(super) fn deepen(
        &mut self,
        ply: &Ply,
        (level, width): (usize, usize),
        nodes: u64,
        is_interrupted: &dyn Fn() -> bool,
    ) -> bool {
        self.shortlist.reset(width);
        let end = self.nodes + nodes;
        for parent in 0..self.levels[level - 1].len().min(self.firsts) {
            if parent % BETWEEN_LOOKS == 0 && is_interrupted() {
                return false;
            }
            let node = self.levels[level - 1][parent].node;
            self.expand(ply, &node, parent);
            if self.nodes >= end {
                break;
            }
        }
        self.finish(level, ply.piece, None);
        if level < self.escort.len() {
            let from = self.levels[level - 1][self.escorted].node;
            self.keep_escort(ply, level, &from);
        }
        true
    }

    /// Finds the escorted line's next position in `level`, or adds it there.
    fn keep_escort(&mut self, ply: &Ply, level: usize, from: &Node) {
        let (Some(&placement), mut state) = (self.escort.get(level), from.state) else { return };
        state.apply(ply.piece, placement);
        let place = self.levels[level].iter().position(|entry| entry.node.state == state).or_else(|| {
            let first = self.levels[level.checked_sub(1)?][self.escorted].first;
            self.shortlist.reset(1);
            self.shortlist.only = Some(placement);
            self.expand(ply, from, self.escorted);
            self.shortlist.only = None;
            let (&(child, parent), entries) = (self.shortlist.children.first()?, &mut self.levels[level]);
            let place = entries.partition_point(|entry| entry.child.value >= child.value);
            entries.insert(place, Entry { node: from.after(ply.piece, &child), child, parent, first });
            Some(place)
        });
        match place {
            Some(place) => self.escorted = place,
            None => self.escort.clear(),
        }
    }

    #[inline(never)]
    fn expand(&mut self, ply: &Ply, node: &Node, parent: usize) {
        let Self { backend, shortlist, moves, patterns, .. } = self;
        shortlist.parent = parent as u32;
        self.nodes += match &mut self.judges {
            Judges::Terms(terms) => {
                with_simd!(*backend, simd => moves.expand((simd, *backend), (ply, &mut **terms), node, shortlist))
            }
            Judges::Networks(nets) => {
                let mut net = Network::new(AttackNet::for_rules(nets, ply.rules.name()), patterns, ply);
                with_simd!(*backend, simd => moves.expand((simd, *backend), (ply, &mut net), node, shortlist))
            }
        } as u64;
    }

    fn finish(&mut self, level: usize, piece: Piece, root: Option<&Node>) {
        self.shortlist.trim();
        self.shortlist.children.sort_unstable_by_key(Shortlist::order);
        if self.levels.len() == level {
            self.levels.push(Vec::new());
        }
        let (before, rest) = self.levels.split_at_mut(level);
        rest[0].clear();
        rest[0].reserve(self.shortlist.width);
        for (place, &(child, parent)) in (0..).zip(&self.shortlist.children) {
            let (from, first) = root.map(|root| (root, place)).unwrap_or_else(|| {
                let entry = &before[level - 1][parent as usize];
                (&entry.node, entry.first)
            });
            rest[0].push(Entry { node: from.after(piece, &child), child, parent, first });
        }
    }
}
