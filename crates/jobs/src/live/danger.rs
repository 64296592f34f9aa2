//! How near a board is to a loss, for a spectator.

use quadrop_base::error::Result;
use quadrop_engine::Player;
use quadrop_engine::search::Bot;
use quadrop_game::{Board, Columns, Piece, Rules, Supply};
use quadrop_model::{DEFAULT_MODEL, Model, Objective};

/// Places a model's opinion of a board between that of an empty one and that of a dreadful one.
///
/// ```
/// use quadrop::{Board, Bot, Model, Rules};
///
/// let mut danger = quadrop::live::Danger::new(&Bot::new(Model::builtin("dt20")?), Rules::default())?;
/// assert!(danger.of(&Board::default()) < danger.of(&"####.#####\n#.########\n#####.####".parse()?));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Danger {
    bot: Bot,
    rules: Rules,
    calm: f64,
    dreadful: f64,
}

impl Danger {
    /// The model is the player's own if that plays to survive.
    pub fn new(player: &dyn Player, rules: Rules) -> Result<Self> {
        let own = player.describe().model.filter(|model| model.objective() == Objective::Survive);
        let bot = Bot::new(own.map_or_else(|| Model::builtin(DEFAULT_MODEL), Ok)?);
        let mut danger = Self { bot, rules, calm: 0.0, dreadful: 0.0 };
        let holey: Vec<u16> = (0..rules.height() - 2).map(|y| !(0b10_0001 << (y * 3 % 5)) & 0x3ff).collect();
        [danger.calm, danger.dreadful] =
            [Board::default(), Board::from_rows(&holey)?].map(|board| danger.value(&board));
        Ok(danger)
    }

    fn value(&mut self, board: &Board) -> f64 {
        let best = self.bot.best(self.rules, &Columns::of(board), Supply::plain(&[Piece::T]));
        best.map_or(f64::MIN, |best| best.score)
    }

    /// From 0 to 1.
    pub fn of(&mut self, board: &Board) -> f64 {
        let span = (self.calm - self.dreadful).abs().max(f64::MIN_POSITIVE);
        ((self.calm - self.value(board)) / span).clamp(0.0, 1.0)
    }
}
