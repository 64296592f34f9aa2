//! The one place where the engine's types become the reference simulator's.

use quadrop_base::error::{Place, Result, ensure, invalid};
use quadrop_engine::search::Lookahead;
use quadrop_game::versus::{Event, Tempo};
use quadrop_game::{Bag, Key, Piece, Placement, Randomizer, Rules, Streak};
use quadrop_reference::{self as reference, Coming, Deal, Duel, Fighter, Judge, Kind, Search};

use super::signed_cells;

/// Something that the reference simulator has a type of its own for.
pub trait Plain {
    type Form;

    fn plain(self) -> Self::Form;
}

impl Plain for Piece {
    type Form = reference::Piece;

    fn plain(self) -> Self::Form {
        reference::Piece::ALL[self as usize]
    }
}

impl Plain for Option<Piece> {
    type Form = Option<reference::Piece>;

    fn plain(self) -> Self::Form {
        self.map(Piece::plain)
    }
}

impl Plain for Bag {
    type Form = Coming;

    fn plain(self) -> Self::Form {
        Coming { pieces: self.contents().map(Piece::plain).collect(), is_bag: self.depletes() }
    }
}

impl Plain for Rules {
    type Form = reference::Rules;

    fn plain(self) -> Self::Form {
        let kind = match self.name() {
            "classic" => Kind::Classic,
            "reference" => Kind::Java,
            _ => Kind::Steered,
        };
        let (has_hold, has_tucks) = (self.has_hold(), self.has_tucks());
        let figures =
            if self.name() == Self::TETRIO.name() { &reference::TETRIO } else { &reference::GUIDELINE };
        let (locks_out, has_cleared) = (self.locks_out(), self.climbs());
        reference::Rules { kind, height: self.height(), has_hold, has_tucks, locks_out, has_cleared, figures }
    }
}

impl Plain for Tempo {
    type Form = reference::Tempo;

    fn plain(self) -> Self::Form {
        match self {
            Self::Keys => reference::Tempo::Keys,
            Self::Steady(pps) => reference::Tempo::Steady(pps),
            Self::Free => reference::Tempo::Free,
        }
    }
}

/// A side with this board and streak.
pub fn fighter(rules: reference::Rules, rows: &[u16], streak: Streak) -> Fighter {
    let Streak { combo, back_to_back, garbage_rows, .. } = streak;
    Fighter {
        combo: combo.into(),
        back_to_back,
        garbage_rows: garbage_rows.into(),
        ..Fighter::new(rules, rows)
    }
}

/// The keys before a hard drop, if they end in one and all the others steer.
impl Plain for &[Key] {
    type Form = Option<Vec<reference::Key>>;

    fn plain(self) -> Self::Form {
        let plain = |key: &Key| match key {
            Key::Cw => Some(reference::Key::Cw),
            Key::Ccw => Some(reference::Key::Ccw),
            Key::Half => Some(reference::Key::Half),
            Key::Left => Some(reference::Key::Left),
            Key::Right => Some(reference::Key::Right),
            Key::Down => Some(reference::Key::Down),
            _ => None,
        };
        self.strip_suffix(&[Key::Drop])?.iter().map(plain).collect()
    }
}

pub(super) fn search<'a>(
    rules: Rules,
    judge: Judge<'a>,
    lookahead: Lookahead,
    randomizer: &Randomizer,
    held: Option<Piece>,
) -> Search<'a> {
    let (preview, chance) = (lookahead.preview(), lookahead.chance());
    let widths = (0..=preview + chance).map(|ply| lookahead.beam().width(ply)).collect();
    let deal = match randomizer {
        Randomizer::Bag => Deal::Bag,
        Randomizer::Mix(mix) => {
            Deal::OneOf(mix.to_string().chars().flat_map(Piece::try_from).map(Piece::plain).collect())
        }
        _ => Deal::OneOf(reference::Piece::ALL.to_vec()),
    };
    Search { rules: rules.plain(), judge, preview, chance, widths, deal, held: held.plain() }
}

/// Tells the reference simulator of an event of a match. The error says what is wrong with it.
pub fn follow_event(duel: &mut Duel, event: &Event) -> Result<()> {
    let (Event::Hold { side, .. } | Event::Lock { side, .. } | Event::Rise { side, .. }) = *event;
    let (side, number) = (usize::from(side), duel.pieces[0] + duel.pieces[1] + 1);
    ensure!(side < 2, "move {number}: there is no side {side}");
    let followed = match *event {
        Event::Hold { piece, .. } => duel.hold(side, piece.plain()),
        Event::Rise { frame, ref holes, .. } => duel.rise(side, frame.into(), holes),
        Event::Lock { frame, current, piece, rotation, x, y, .. } => {
            let cells = Placement::checked(piece, rotation, x, y).map(signed_cells);
            let cells = cells.ok_or_else(|| invalid!("this {piece} is no legal move"));
            cells.and_then(|cells| duel.lock(side, frame.into(), current.plain(), piece.plain(), cells))
        }
    };
    followed.at(format_args!("move {number}"))
}
