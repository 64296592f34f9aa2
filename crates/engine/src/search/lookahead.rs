//! How far and how widely a search looks.

use std::fmt;
use std::str::FromStr;

use quadrop_base::error::{Error, Place, Result, ensure, invalid, quote};
use quadrop_game::{MAX_PREVIEW, Rules};

use super::width::WIDEST_AUTO;
use crate::eval;

/// The most unknown pieces that a search averages over.
const MAX_CHANCE: usize = 4;
/// The most plies that a beam can narrow: all but the last.
const MAX_WIDTHS: usize = MAX_PREVIEW + MAX_CHANCE;
/// The most boards that a ply may keep. With the next limit, this keeps a search within a few megabytes.
const MAX_BOARDS: f64 = 40_000.0;
/// The most placements that one move may score: under a second with a linear model.
const MAX_EVALUATIONS: f64 = 100e6;
/// The most simulations of a move, which keeps the tree within 20 MB.
const MAX_SIMULATIONS: u32 = 10_000;
/// The most placements of one piece, and of all seven.
const MOST_DROPS: f64 = eval::MOST_DROPS as f64;
const ALL_DROPS: f64 = eval::ALL_DROPS as f64;

/// The most that `auto` can be told to add to every danger. It then searches nearly every move at its widest.
const MAX_CAUTION: u8 = 12;

/// How many boards each ply keeps for the next.
///
/// ```
/// let beam: quadrop::Beam = "6,3".parse()?;
/// assert_eq!(beam, quadrop::Beam::new(&[6, 3])?);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Beam {
    /// A width for every ply. Zero keeps everything.
    widths: [u16; MAX_WIDTHS],
    /// Present if the width follows the danger, to which this is added.
    caution: Option<u8>,
}

impl Beam {
    /// Keeps everything, so the search is exact.
    pub const FULL: Self = Self::of(0, 0);
    /// The default, `auto`. With a model that predicts risk, it is narrow on safe boards and wide on
    /// dangerous ones. With any other model or evaluator it is 6,3.
    pub const AUTO: Self = Self { caution: Some(0), ..Self::of(6, 3) };

    pub(super) const fn of(first: u16, later: u16) -> Self {
        let mut widths = [later; MAX_WIDTHS];
        widths[0] = first;
        Self { widths, caution: None }
    }

    /// Keeps `widths[0]` first moves, then `widths[1]` boards, and so on. The last width repeats.
    pub fn new(widths: &[usize]) -> Result<Self> {
        ensure!((1..=MAX_WIDTHS).contains(&widths.len()), "a beam needs from 1 to {MAX_WIDTHS} widths");
        for width in widths {
            ensure!((1..=10_000).contains(width), "a beam's width must be from 1 to 10000, not {width}");
        }
        Ok(Self {
            widths: std::array::from_fn(|ply| widths[ply.min(widths.len() - 1)] as u16),
            caution: None,
        })
    }

    /// `auto`, widening sooner. Each step of `caution`, from 0 to 12, makes games longer and play slower.
    pub fn auto(caution: u8) -> Result<Self> {
        ensure!(caution <= MAX_CAUTION, "auto takes a caution from 0 to {MAX_CAUTION}, not {caution}");
        Ok(Self { caution: Some(caution), ..Self::AUTO })
    }

    /// Its caution, if it is `auto`.
    #[inline(always)]
    pub fn caution(self) -> Option<u8> {
        self.caution
    }

    /// How many boards `ply` keeps, counting from 0, or `None` if it keeps all.
    #[doc(hidden)]
    pub fn width(self, ply: usize) -> Option<usize> {
        Some(usize::from(self.widths[ply.min(MAX_WIDTHS - 1)])).filter(|&width| width > 0)
    }
}

/// Takes `auto`, `auto+N` for a caution of N, `full`, or widths separated by commas.
impl FromStr for Beam {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |_| {
            invalid!(
                "{} is not a beam; give `auto`, `auto+1` to `auto+{MAX_CAUTION}`, `full`, or widths such as 6,3",
                quote(text)
            )
        };
        match &*text.trim().to_lowercase() {
            "auto" => Ok(Self::AUTO),
            "full" => Ok(Self::FULL),
            word => match word.strip_prefix("auto+") {
                Some(caution) => Self::auto(caution.parse().map_err(refuse)?),
                None => {
                    let widths: Result<Vec<usize>, _> =
                        word.split(',').map(|width| width.trim().parse()).collect();
                    Self::new(&widths.map_err(refuse)?)
                }
            },
        }
    }
}

impl fmt::Display for Beam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.caution {
            Some(0) => return f.write_str("auto"),
            Some(caution) => return write!(f, "auto+{caution}"),
            None if *self == Self::FULL => return f.write_str("full"),
            None => {}
        }
        let repeats = self.widths.windows(2).rev().take_while(|pair| pair[0] == pair[1]).count();
        let widths: Vec<_> = self.widths[..MAX_WIDTHS - repeats].iter().map(u16::to_string).collect();
        f.write_str(&widths.join(","))
    }
}

/// The pieces that a search considers after the current one, and its beam.
///
/// ```
/// use quadrop::{Beam, Lookahead};
///
/// assert_eq!(Lookahead::new(1, 1, Beam::AUTO)?, Lookahead::EXPECTIMAX);
/// // Three known pieces after the current one need a beam if an unknown one is to follow.
/// assert!(Lookahead::new(3, 1, Beam::FULL).is_err());
/// assert_eq!(Lookahead::new(3, 1, Beam::new(&[8, 4])?)?.to_string(), "preview 3, chance 1, beam 8,4");
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookahead {
    preview: u8,
    chance: u8,
    beam: Beam,
    /// Zero for expectimax.
    simulations: u32,
}

impl Lookahead {
    /// The current piece alone.
    pub const GREEDY: Self = Self { preview: 0, chance: 0, beam: Beam::FULL, simulations: 0 };
    /// The current piece and the next.
    pub const TWO_PIECE: Self = Self { preview: 1, chance: 0, beam: Beam::AUTO, simulations: 0 };
    /// The current piece, the next, and the mean over the unknown one after that.
    pub const EXPECTIMAX: Self = Self { preview: 1, chance: 1, beam: Beam::AUTO, simulations: 0 };

    /// `preview` known pieces, then `chance` unknown ones. A search too large to finish is an error.
    pub fn new(preview: usize, chance: usize, beam: Beam) -> Result<Self> {
        ensure!(preview <= MAX_PREVIEW, "a preview of {preview} is too long; the limit is {MAX_PREVIEW}");
        ensure!(chance <= MAX_CHANCE, "{chance} unknown pieces are too many; the limit is {MAX_CHANCE}");
        // With one ply there is nothing to narrow.
        let beam = if preview + chance == 0 { Beam::FULL } else { beam };
        let lookahead = Self { preview: preview as u8, chance: chance as u8, beam, simulations: 0 };
        lookahead.check_size(MOST_DROPS)
    }

    /// Refuses a search that these rules make too large. Hold doubles the moves.
    #[doc(hidden)]
    pub fn check_for(self, rules: Rules) -> Result<Self> {
        self.check_size(if rules.has_hold() { 2.0 * MOST_DROPS } else { MOST_DROPS })
    }

    /// If hold makes this search too large, the same depth with the widest beam that fits.
    pub(super) fn narrowed_for_hold(self) -> Option<Self> {
        let fits = |lookahead: &Self| lookahead.check_size(2.0 * MOST_DROPS).is_ok();
        let capped = |most: u16| {
            let widths = self.beam.widths.map(|width| if width == 0 { most } else { width.min(most) });
            Self { beam: Beam { widths, caution: None }, ..self }
        };
        (!fits(&self)).then(|| (0..=13).rev().map(|power| capped(1 << power)).find(fits)).flatten()
    }

    fn check_size(self, moves: f64) -> Result<Self> {
        if self.simulations > 0 {
            return Ok(self);
        }
        let (lookahead, (boards, evaluations)) = (self, self.worst_case(moves));
        let advice = "narrow the beam, or look less far";
        ensure!(
            evaluations <= MAX_EVALUATIONS,
            "{lookahead} could score {evaluations:.1e} placements a move, and the limit is {MAX_EVALUATIONS:e}; {advice}"
        );
        ensure!(
            boards <= MAX_BOARDS,
            "{lookahead} could hold {boards} boards, and the limit is {MAX_BOARDS}; {advice}"
        );
        Ok(lookahead)
    }

    /// Monte Carlo tree search over `preview` known pieces and then unknown ones, to any depth.
    /// Each simulation scores every placement of the pieces that can come on one new board.
    pub fn mcts(preview: usize, simulations: u32) -> Result<Self> {
        ensure!(
            (1..=MAX_SIMULATIONS).contains(&simulations),
            "MCTS takes from 1 to {MAX_SIMULATIONS} simulations, not {simulations}"
        );
        Ok(Self { beam: Beam::FULL, simulations, ..Self::new(preview, 0, Beam::AUTO)? })
    }

    /// The simulations of a Monte Carlo tree search, or `None` for expectimax.
    pub fn simulations(self) -> Option<u32> {
        Some(self.simulations).filter(|&simulations| simulations > 0)
    }

    /// The most placements that the last known board leads to scoring.
    pub(super) fn evaluations_under_a_board(self) -> f64 {
        let branches =
            |ply| self.beam.width(ply).map_or(ALL_DROPS, |width| ALL_DROPS.min(7.0 * width as f64));
        let last = if self.chance == 0 { ALL_DROPS / 7.0 } else { ALL_DROPS };
        (1..self.chance()).map(|ply| branches(self.preview() + ply)).product::<f64>() * last
    }

    /// The most placements that one move can score.
    #[doc(hidden)]
    pub fn most_evaluations(self) -> f64 {
        self.simulations().map_or_else(
            || self.worst_case(MOST_DROPS).1,
            |simulations| f64::from(simulations + 1) * ALL_DROPS,
        )
    }

    /// The most boards held at once, and the most placements scored, for one move.
    fn worst_case(self, moves: f64) -> (f64, f64) {
        let beam =
            |ply| if ply <= self.preview() && self.beam.caution.is_some() { WIDEST_AUTO } else { self.beam };
        let kept = |ply, found: f64| beam(ply).width(ply).map_or(found, |width| found.min(width as f64));
        let (mut boards, mut most_boards, mut evaluations) = (1.0, 1.0, 0.0);
        for ply in 0..=self.preview() {
            most_boards = boards;
            evaluations += boards * moves;
            boards = kept(ply, boards * moves);
        }
        if self.chance > 0 {
            most_boards = boards.max(most_boards);
        }
        for ply in self.preview() + 1..=self.preview() + self.chance() {
            evaluations += boards * ALL_DROPS * moves / MOST_DROPS;
            boards *= (ALL_DROPS * moves / MOST_DROPS).min(7.0 * kept(ply, moves));
        }
        (most_boards, evaluations)
    }

    /// The same search with a preview that is no longer.
    #[doc(hidden)]
    pub fn with_preview(self, preview: usize) -> Self {
        let shorter = Self { preview: self.preview.min(preview as u8), ..self };
        if shorter.is_greedy() { Self::GREEDY } else { shorter }
    }

    /// The same depth with another beam.
    #[doc(hidden)]
    pub fn with_beam(self, beam: Beam) -> Result<Self> {
        if self.simulations > 0 { Ok(self) } else { Self::new(self.preview(), self.chance(), beam) }
    }

    /// The same depth for a queue of `known` pieces, with the preview that it lacks taken as unknown.
    #[doc(hidden)]
    pub fn for_queue(self, known: usize) -> Result<Self> {
        let missing = (1 + self.preview()).saturating_sub(known.max(1));
        if let Some(simulations) = self.simulations() {
            return Self::mcts(self.preview() - missing, simulations);
        }
        Self::new(self.preview() - missing, self.chance() + missing, self.beam)
            .at(format_args!("the queue lacks {missing} of the preview's pieces, which count as unknown"))
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn is_greedy(self) -> bool {
        self.preview | self.chance == 0 && self.simulations == 0
    }

    /// Known pieces after the current one.
    pub fn preview(self) -> usize {
        self.preview.into()
    }

    /// Unknown pieces after those.
    pub fn chance(self) -> usize {
        self.chance.into()
    }

    /// How many boards each ply keeps.
    pub fn beam(self) -> Beam {
        self.beam
    }
}

impl fmt::Display for Lookahead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::GREEDY => f.write_str("greedy"),
            Self { preview, simulations: simulations @ 1.., .. } => {
                write!(f, "MCTS, preview {preview}, {simulations} simulations")
            }
            Self { preview, chance, beam, .. } => {
                write!(f, "preview {preview}, chance {chance}, beam {beam}")
            }
        }
    }
}

quadrop_base::words! { Beam: str::parse, }
