//! Lists the placements that a pattern network is to score: all that are legal, or a shortlist of them.

use quadrop_game::{Columns, Hand, Piece, Placement, Rules};
use quadrop_model::{Network, PatternNet, first_pass};
use quadrop_simd::*;

use super::PatternKernel;
use crate::eval::Scored;
use crate::eval::beneath::Beneath;
use crate::eval::features::Frame;
use crate::eval::linear::{LinearKernel, Sieve};
use crate::eval::moves::{Parent, drops};
use crate::phase::Phase;

/// Which moves pass from the linear first pass to the network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortlist {
    /// Those within this much of the piece's best, in the first pass's units.
    pub slack: f64,
    /// And, for a known piece, enough of the next best to make this many.
    pub fewest: u32,
}

#[derive(Clone, Debug)]
pub struct PatternBatch {
    backend: Backend,
    pub kernel: PatternKernel,
    first_pass: Sieve,
    /// The score of an empty board of ten rows, which danger is measured from.
    pub empty_score: f64,
    /// The same for each height.
    empty_scores: [f64; PatternNet::ROWS + 1],
    /// The last batch.
    placements: Vec<Placement>,
    scores: Vec<f64>,
    /// The last few shortlists of one piece, and where the next goes.
    recent: [Recent; RECENT],
    next_recent: usize,
}

/// A search starts on a board that the search before it has already scored the next piece on.
const RECENT: usize = 4;

/// A shortlist and its scores. They depend on the key alone, so finding one changes nothing but the speed.
#[derive(Clone, Debug, Default)]
struct Recent {
    key: Option<(Piece, Columns, Rules, Frame, Shortlist)>,
    legal: u64,
    placements: Vec<Placement>,
    scores: Vec<f64>,
}

/// The part of a board that the first pass weighs.
pub(crate) struct Upper {
    rules: Rules,
    columns: Columns,
    /// The rows beneath it.
    hidden: u8,
}

impl Upper {
    /// The most rows that the sieve takes.
    const ROWS: u32 = 12;

    /// `None` unless every move is a drop onto these rows that leaves the game going. Their ceiling is the top of the
    /// view, since a drop that stands above that would waste its place on a shortlist.
    #[inline(always)]
    pub(crate) fn of(rules: Rules, frame: Frame, board: &Columns) -> Option<Self> {
        let (top, ceiling) = (board.top(), frame.hidden + frame.ceiling as u32);
        let hidden = top.saturating_sub(Self::ROWS);
        let is_covered = hidden == 0 || board.0.iter().all(|column| column << (hidden - 1) != 0);
        if top > ceiling || !is_covered || !rules.lands_on_column_tops(top) || rules.can_top_out(top) {
            return None;
        }
        let rules = Rules::classic((ceiling - hidden) as usize).ok()?;
        Some(Self { rules, columns: Columns(board.0.map(|column| column << hidden)), hidden: hidden as u8 })
    }
}

impl PatternBatch {
    pub(crate) fn new(net: &PatternNet, backend: Backend) -> Self {
        let (mut kernel, weights) = (PatternKernel::new(net, backend), first_pass());
        let wanted = weights.terms().map(|term| term.0).collect();
        let first_pass = Sieve::new(backend, &LinearKernel::new(weights), wanted)
            .filter(Sieve::is_exact)
            .expect("the first pass suits the sieve, with no weight rounded");
        let empty_scores = std::array::from_fn(|height| kernel.score_empty_board(height.max(4) as u32));
        Self {
            backend,
            kernel,
            first_pass,
            empty_score: empty_scores[net.view.height as usize],
            empty_scores,
            placements: Vec::new(),
            scores: Vec::new(),
            recent: Default::default(),
            next_recent: 0,
        }
    }

    /// The danger of an empty board as low as this frame.
    #[inline(always)]
    pub(crate) fn empty_danger(&self, frame: Frame) -> f64 {
        self.empty_score - self.empty_scores[frame.ceiling as usize]
    }

    /// Scores the moves of a hand, or with none the drops of all seven pieces. Returns how many were legal.
    #[inline(never)]
    pub(crate) fn score(
        &mut self,
        (rules, frame): (Rules, Frame),
        columns: &Columns,
        hand: Option<Hand>,
        shortlist: Option<Shortlist>,
    ) -> u64 {
        let (Some(Hand { piece, held: None }), Some(narrow)) = (hand, shortlist) else {
            return self.score_afresh((rules, frame), columns, hand, shortlist);
        };
        let key = Some((piece, *columns, rules, frame, narrow));
        if let Some(recent) = self.recent.iter().find(|recent| recent.key == key) {
            self.placements.clone_from(&recent.placements);
            self.scores.clone_from(&recent.scores);
            return recent.legal;
        }
        let legal = self.score_afresh((rules, frame), columns, hand, shortlist);
        let recent = &mut self.recent[self.next_recent];
        (recent.key, recent.legal, self.next_recent) = (key, legal, (self.next_recent + 1) % RECENT);
        recent.placements.clone_from(&self.placements);
        recent.scores.clone_from(&self.scores);
        legal
    }

    /// Finishes the scores of the last batch, if a part of the surface lies beneath the view.
    #[inline(always)]
    pub(crate) fn add_beneath(&mut self, beneath: Option<Beneath>, rules: Rules, columns: &Columns) {
        if let Some(beneath) = beneath {
            beneath.weigh_all(&columns.cut(rules.lock_rows() as u32), &self.placements, &mut self.scores);
        }
    }

    fn score_afresh(
        &mut self,
        (rules, frame): (Rules, Frame),
        columns: &Columns,
        hand: Option<Hand>,
        shortlist: Option<Shortlist>,
    ) -> u64 {
        self.placements.clear();
        let (piece, mut seen) = (hand.map(|hand| hand.piece), *columns);
        let upper = shortlist.and_then(|_| Upper::of(rules, frame, columns));
        let weighed = shortlist.zip(upper).map(|(shortlist, upper)| self.shortlist(&upper, piece, shortlist));
        let legal = if let Some(count @ 1..) = weighed {
            count
        } else {
            let _span = Phase::Moves.enter();
            match hand {
                _ if rules.lands_on_column_tops(columns.top()) => self.list_drops(rules, columns, piece),
                Some(hand) => self.placements.extend(rules.moves(*columns, hand)),
                None => self
                    .placements
                    .extend(Piece::ALL.into_iter().flat_map(|piece| rules.placements_on(*columns, piece))),
            }
            seen = columns.cut(rules.lock_rows() as u32);
            self.placements.len() as u64
        };
        let _span = Phase::Network.enter();
        self.scores.resize(self.placements.len(), 0.0);
        self.kernel.score(&seen, frame, &self.placements, &mut self.scores);
        if rules.can_top_out(columns.top()) {
            for (&placement, score) in self.placements.iter().zip(&mut self.scores) {
                *score = if rules.ends_with(columns, placement) { Network::LOSS } else { *score };
            }
        }
        legal
    }

    /// Lists the drops that pass, and returns how many were weighed.
    #[inline(always)]
    fn shortlist(&mut self, upper: &Upper, piece: Option<Piece>, shortlist: Shortlist) -> u64 {
        let _span = Phase::FirstPass.enter();
        let mut board =
            self.first_pass.admit(upper.rules, &upper.columns).expect("those rows suit the sieve");
        match piece {
            Some(piece) => self.first_pass.shortlist(&mut board, piece, shortlist, &mut self.placements),
            None => self.first_pass.shortlist_each(&mut board, shortlist.slack, &mut self.placements),
        }
        self.placements.iter_mut().for_each(|placement| placement.y += upper.hidden);
        board.evaluations
    }

    #[inline(never)]
    fn list_drops(&mut self, rules: Rules, columns: &Columns, piece: Option<Piece>) {
        let parent = Parent::new(rules, columns);
        with_simd!(self.backend, simd => for vector in piece.map_or(drops::all(), drops::of) {
            let (landings, mut drops) = (parent.land(simd, vector), vector.drops);
            let (mut legal, rows) = (landings.legal, landings.y.to_array());
            (0..LANES).for_each(|lane| drops[lane].y = rows[lane] as u8);
            if legal == u16::MAX {
                self.placements.extend_from_slice(&drops);
                continue;
            }
            while legal != 0 {
                self.placements.push(drops[legal.trailing_zeros() as usize]);
                legal &= legal - 1;
            }
        })
    }

    /// The last batch, in the order of the rules.
    #[inline(always)]
    pub(crate) fn last_scored(&self) -> impl Iterator<Item = Scored> {
        self.placements.iter().zip(&self.scores).map(|(&placement, &score)| Scored { placement, score })
    }

    /// The first of the best moves in the last batch.
    #[inline(always)]
    pub(crate) fn best(&self) -> Option<Scored> {
        let mut moves = self.last_scored();
        let first = moves.next()?;
        Some(moves.fold(first, |best, other| {
            let is_tied = other.score == best.score && other.placement.order() < best.placement.order();
            std::hint::select_unpredictable(other.score > best.score || is_tied, other, best)
        }))
    }

    /// Each piece's best score in the last batch.
    #[inline(always)]
    pub(crate) fn best_of_each(&self) -> [f64; 7] {
        let mut best = [Network::LOSS; 7];
        for Scored { placement, score } in self.last_scored() {
            let best = &mut best[placement.piece as usize];
            *best = if score > *best { score } else { *best };
        }
        best
    }
}
