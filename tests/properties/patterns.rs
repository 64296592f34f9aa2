//! The pattern network's kernel, shortlists and cuts.

use std::sync::LazyLock;

use quadrop_engine::eval::{ModelEvaluator, Scorer, Shortlist};
use quadrop_engine::search::Bot;
use quadrop_game::{Hand, Supply};
use quadrop_model::{Family, FixedLayer, Output, PatternNet};
use quadrop_reference::Judge;

use super::*;

/// A table of noise, in which any wrong index shows. Its numbers are nearly as large as the limits allow.
fn noise(width: usize, hidden: usize, view: View) -> Model {
    let random = &mut Random::new(Seed(width as u64), 0);
    let mut numbers = |count, most: usize| -> Vec<i16> {
        (0..count).map(|_| (random.below(2 * most + 1) as i32 - most as i32) as i16).collect()
    };
    let table = numbers(Family::PATTERNS * width, 860);
    let mut layer = |units, inputs, most| FixedLayer {
        weights: (0..units).map(|_| numbers(inputs, most)).collect(),
        biases: numbers(units, 30_000).into_iter().map(i32::from).collect(),
    };
    let head = [layer(hidden, width, (64_000 / width).min(32_767)), layer(1, hidden, 4000)];
    let fill = |pattern: usize, row: &mut [i16]| row.copy_from_slice(&table[pattern * width..][..width]);
    Model::new("noise", "", Weights::Patterns(PatternNet::new(width, fill, head, view).unwrap()))
}

/// The shipped network comes first.
static MODELS: LazyLock<[Model; 4]> = LazyLock::new(|| {
    [
        Model::builtin("patterns").unwrap(),
        noise(64, 16, View { height: 10, depth: 8 }),
        noise(33, 5, View { height: 10, depth: 3 }),
        noise(2, 16, View { height: 6, depth: 6 }),
    ]
});

fn any_rules() -> impl Strategy<Value = Rules> {
    prop_oneof![2 => rules(4..=24), 1 => rules(8..=12), 1 => guideline()]
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn pattern_forward_passes_match_to_the_last_bit(case in case(any_rules()), model in 0..4_usize) {
        let case = Case { player: Some((MODELS[model].clone(), Lookahead::GREEDY)), ..case };
        let verdict = case.check(&Backend::available(), Some(0.0), &mut CheckReport::default());
        verdict.map_err(|difference| TestCaseError::fail(difference.what))?;
    }

    #[test]
    fn a_shortlist_holds_legal_moves_with_their_true_scores(case in case(any_rules()), slack in 0.0..3.0, fewest in 1..5_u32) {
        let (model, columns, piece) = (&MODELS[1], Columns::of(&case.board), case.queue[0]);
        let grid = Grid::from_masks(case.board.rows(), case.rules.capacity());
        let (judge, moves) = (Judge::new(model, case.rules.plain(), &grid), reference::moves_with_hold(case.rules.searched().plain(), &grid, piece.plain(), None));
        let on = |backend| {
            let mut scorer = Scorer::of_model(ModelEvaluator::new(model, backend));
            scorer.start(case.rules, &columns);
            scorer.score(&columns, piece.into(), Some(Shortlist { slack, fewest }));
            scorer.last_scored(piece).collect::<Vec<_>>()
        };
        let lists: Vec<_> = Backend::available().into_iter().map(on).collect();
        prop_assert!(lists.iter().all(|list| *list == lists[0]) && lists[0].len() >= moves.len().min(fewest as usize));
        for scored in &lists[0] {
            let step = moves.iter().find(|step| step.cells == quadrop_jobs::check::signed_cells(scored.placement));
            prop_assert_eq!(step.map(|step| if step.over { Network::LOSS } else { judge.value(step) }), Some(scored.score));
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn exact_searches_with_cuts_match(case in case(prop_oneof![rules(4..=12), Just(Rules::guideline(4).unwrap())]), chance in 0..2_usize) {
        agrees(&case, MODELS[0].clone(), Lookahead::new(1 - chance, chance, Beam::FULL)?)?;
    }

    #[test]
    fn exact_depth_two_searches_with_cuts_match(case in case(Just(Rules::classic(4).unwrap()))) {
        agrees(&case, MODELS[0].clone(), Lookahead::new(1, 1, Beam::FULL)?)?;
    }
}

/// On boards too large for the reference's search: every path is scored, with nothing cut, merged or sorted.
#[test]
fn cuts_save_most_of_an_exact_search_and_change_no_bit_of_it() {
    let (rules, random) = (Rules::classic(10).unwrap(), &mut Random::new(Seed::for_tests(), 0));
    let mut bot = Bot::new(MODELS[0].clone()).lookahead(Lookahead::new(1, 1, Beam::FULL).unwrap());
    let (mut uncut, mut board) =
        (Scorer::of_model(ModelEvaluator::new(&MODELS[0], Backend::default())), Columns::default());
    let pieces: Vec<_> = (0..31).map(|_| Piece::ALL[random.below(7)]).collect();
    for queue in pieces.windows(2) {
        uncut.start(rules, &board);
        let mut paths = Vec::new();
        for first in rules.moves(board, Hand::from(queue[0])) {
            let mut child = board;
            child.place(first);
            for second in rules.moves(child, Hand::from(queue[1])) {
                let mut leaf = child;
                leaf.place(second);
                paths.push(quadrop_engine::eval::Scored {
                    placement: first,
                    score: Output::LogRisk.average(&uncut.best_of_each(&leaf, None)),
                });
            }
        }
        let best = bot.best(rules, &board, Supply::plain(queue));
        assert_eq!(best, paths.into_iter().max_by(quadrop_engine::eval::preference));
        board.place(best.unwrap().placement);
    }
    assert!(2 * bot.evaluations() < uncut.evaluations());
}
