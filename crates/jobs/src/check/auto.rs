//! The default search against its naive twin.

use quadrop_engine::Player;
use quadrop_engine::eval::Scored;
use quadrop_engine::search::{Bot, Lookahead};
use quadrop_game::Turn;
use quadrop_model::{Model, Weights};
use quadrop_reference::{AutoSearch, Comparison, Grid};

use super::{Plain, Scene, Verdict, signed_cells};

/// The calm search adds its risks in single precision.
const TOLERANCE: f64 = 1e-5;

/// The caution of a player whose search has that twin.
pub(super) fn caution_of(model: &Model, lookahead: Lookahead) -> Option<u8> {
    let is_usual = (lookahead.preview(), lookahead.chance()) == (1, 1);
    lookahead.beam().caution().filter(|_| is_usual && matches!(model.weights(), Weights::Patterns(_)))
}

/// Checks the moves that each bot compares in a turn, their scores and its choice. The bots differ only in their back
/// ends. It gives the twin's comparison too.
pub fn check_auto(bots: &mut [Bot], turn: &Turn) -> (Comparison, Verdict) {
    let (player, Turn { rules, board, supply, .. }) = (bots[0].describe(), *turn);
    let (model, lookahead) = player.model.zip(player.lookahead).expect("a bot of a model has both");
    let caution = caution_of(&model, lookahead).expect("the caller has asked");
    let grid = Grid::from_masks(board.rows(), rules.capacity());
    let search = AutoSearch::new(&model, rules.searched().plain(), &grid, supply.bag.plain());
    let twin = search.compare([0, 1].map(|i| supply.queue[i].plain()), supply.held.plain(), caution);

    let scene = Scene { before: board.rows(), ours: None, theirs: None, other: "reference" };
    let verdict = bots.iter_mut().try_for_each(|bot| {
        let backend = bot.describe().backend.unwrap_or_default();
        let (queue, hand, name) = (supply.queue, supply.hand(), model.name());
        let what = format!("{name} ({lookahead}) on {backend}, for {hand} of {queue:?} under {rules}");
        // Choosing comes first, so that it meets whatever the bot's last move left for it.
        let choice = bot.choose(&Turn { rules: rules.searched(), ..*turn });
        let (best, compared) = (bot.best(rules, turn.columns, supply), bot.compared(turn));
        scene.same(
            format_args!("the move of {what}"),
            choice,
            compared.first().map(|first| first.placement),
        )?;
        scene.same(format_args!("the best score of {what}"), best, compared.first().copied())?;
        scene.same(
            format_args!("how many moves are compared by {what}"),
            compared.len(),
            twin.moves.len(),
        )?;
        // Moves whose scores are equal may come in either order.
        compared.iter().zip(&twin.moves).try_for_each(|(&Scored { placement, score }, in_its_place)| {
            let cells = signed_cells(placement);
            let own = twin
                .moves
                .iter()
                .find(|(step, _)| (step.piece, step.cells) == (placement.piece.plain(), cells));
            scene.same(
                format_args!("a move that is compared by {what}"),
                cells,
                own.unwrap_or(in_its_place).0.cells,
            )?;
            let what = format_args!("the score of {cells:?} to {what}");
            own.into_iter()
                .chain([in_its_place])
                .try_for_each(|theirs| scene.close(what, score, theirs.1, TOLERANCE))
        })
    });
    (twin, verdict)
}
