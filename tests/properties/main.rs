//! Every fast path against the reference simulator, on every back end, with cases that shrink.

mod auto;
mod evaluators;
mod matches;
mod mcts;
mod patterns;
mod perfect;
mod rule_sets;
mod versus;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadrop_base::{Layer, Random, Seed};
use quadrop_engine::eval::FeatureCounter;
use quadrop_engine::search::{Beam, Lookahead};
use quadrop_game::{Board, Columns, FULL_ROW, Piece, Rules};
use quadrop_jobs::check::{Case, CheckReport, CrossCheck, Plain, generate};
use quadrop_model::{Cnn, Feature, JAVA_INPUTS, Model, Network, Output, View, Weights};
use quadrop_reference::{self as reference, Grid, Measured};
use quadrop_simd::Backend;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(Seed::for_tests().0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn rules(heights: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Rules> {
    prop_oneof![3 => heights.prop_map(|height| Rules::classic(height).unwrap()), 1 => Just(Rules::REFERENCE)]
}

fn guideline() -> impl Strategy<Value = Rules> {
    any::<u64>().prop_map(|seed| generate::guideline_rules(&mut Random::new(Seed(seed), 0)))
}

/// Noise, rows that lack one cell, or any of the ragged and nearly full boards that `check` draws.
fn board(height: usize) -> impl Strategy<Value = Board> {
    let row = prop_oneof![0..FULL_ROW, (0..10).prop_map(|x| FULL_ROW ^ (1_u16 << x)), Just(FULL_ROW >> 1)];
    prop_oneof![
        prop::collection::vec(row, 0..=height).prop_map(|rows| Board::from_rows(&rows).unwrap()),
        any::<u64>().prop_map(move |seed| generate::board(&mut Random::new(Seed(seed), 0), height)),
    ]
}

fn case(rules: impl Strategy<Value = Rules>) -> impl Strategy<Value = Case> {
    let queue = Just(Piece::ALL).prop_shuffle();
    (
        rules.prop_flat_map(|rules| (Just(rules), board(rules.capacity().min(rules.lock_rows() + 2)))),
        queue,
        "uniform|bag|[iotszjl]{1,9}",
    )
        .prop_map(|((rules, board), queue, randomizer)| Case {
            rules,
            board,
            queue: std::array::from_fn(|i| queue[i % 7]),
            held: rules.has_hold().then_some(queue[3]),
            randomizer: randomizer.parse().unwrap(),
            player: None,
        })
}

fn agrees(case: &Case, model: Model, lookahead: Lookahead) -> Result<(), TestCaseError> {
    let case = Case { player: Some((model, lookahead)), ..case.clone() };
    let verdict = case.check(&Backend::available(), None, &mut CheckReport::default());
    verdict.map_err(|difference| TestCaseError::fail(difference.what))
}

fn random_layers(shapes: impl Iterator<Item = (usize, usize)>, random: &mut Random) -> Vec<Layer> {
    let mut numbers = |count, size: f64| (0..count).map(|_| random.normal() * size).collect::<Vec<_>>();
    let layer = |(inputs, units)| Layer {
        weights: (0..units).map(|_| numbers(inputs, 1.0 / inputs as f64)).collect(),
        biases: numbers(units, 0.3),
    };
    shapes.map(layer).collect()
}

fn random_network(seed: u64, hidden: &[usize], output: Output) -> Model {
    let random = &mut Random::new(Seed(seed), 0);
    let is_allowed = |feature: &Feature| output == Output::Value || !feature.is_about_the_move();
    let mut inputs: Vec<_> = Feature::all().filter(is_allowed).collect();
    random.shuffle(&mut inputs);
    inputs.truncate(1 + random.below(inputs.len()));
    let sizes = [&[inputs.len()], hidden, &[1]].concat();
    let layers = random_layers(sizes.windows(2).map(|pair| (pair[0], pair[1])), random);
    let height = 4 + random.below(12) as u32;
    let view =
        (random.below(2) == 0).then(|| View { height, depth: 1 + random.below(height as usize) as u32 });
    Model::new("random", "", Weights::Network(Network { inputs, layers, output, view }.checked().unwrap()))
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn moves_clears_keys_features_and_linear_values_match(case in case(rules(4..=24)), seed: u64) {
        agrees(&case, generate::exact_model(&mut Random::new(Seed(seed), 0)), Lookahead::GREEDY)?;
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn whole_boards_are_measured_like_placements(case in case(rules(4..=24))) {
        let height = case.rules.height();
        let mut moves = reference::moves_with_hold(case.rules.plain(), &Grid::from_masks(case.board.rows(), height), case.queue[0].plain(), None);
        moves.truncate(16);
        let columns = |step: &reference::Move| Columns::of(&Board::from_rows(&step.after.masks()).unwrap());
        for backend in Backend::available() {
            let mut counter = FeatureCounter::new(backend, Feature::all().collect());
            let counts = counter.boards(moves.iter().map(|step| (columns(step), height as u32)));
            for (lane, measured) in moves.iter().map(Measured::new).enumerate() {
                for feature in Feature::all().filter(|feature| !feature.is_about_the_move()) {
                    prop_assert!((counts.value(feature, lane) - measured.feature(feature)).abs() < 1e-9, "{}", feature);
                }
            }
        }
    }

    #[test]
    fn the_classic_features_match_on_the_drops_that_fill_no_vector(case in case(prop_oneof![rules(4..=24), guideline()]), weights in prop::array::uniform10(-3..4)) {
        agrees(&case, Model::linear(Feature::CLASSIC.into_iter().zip(weights.map(f64::from)))?, Lookahead::GREEDY)?;
    }

    #[test]
    fn the_sieve_finds_the_best_drop_and_its_score(case in case(rules(4..=14)), seed: u64) {
        let weights = generate::sieve_weights(&mut Random::new(Seed(seed), 0));
        agrees(&case, Model::linear(weights)?, Lookahead::GREEDY)?;
    }

    #[test]
    fn linear_weights_of_any_size_keep_their_values(case in case(rules(4..=24)), size in -6..11, a in -9.0..9.0, b in -9.0..9.0) {
        let size = 10_f64.powi(size);
        agrees(&case, Model::linear([(Feature::HOLES, a * size), (Feature::LANDING_HEIGHT, b * size)])?, Lookahead::GREEDY)?;
    }

    #[test]
    fn float_forward_passes_match(case in case(rules(4..=24)), seed: u64, hidden in prop::collection::vec(1..70_usize, 0..4)) {
        agrees(&case, random_network(seed, &hidden, Output::Value), Lookahead::GREEDY)?;
    }

    #[test]
    fn integer_forward_passes_match_the_float_network(case in case(rules(4..=24)), seed: u64, hidden in [1..70_usize, 1..70]) {
        agrees(&case, random_network(seed, &hidden, Output::LogRisk), Lookahead::GREEDY)?;
        agrees(&case, Model::builtin("mlp")?, Lookahead::GREEDY)?;
    }

    #[test]
    fn log_risk_networks_with_large_weights_stay_close(case in case(rules(4..=24)), seed: u64, factor in 2.0..40.0) {
        let small = random_network(seed, &[16, 16], Output::LogRisk);
        let Weights::Network(small) = small.weights() else { unreachable!() };
        let mut network = small.clone();
        network.layers[1..].iter_mut().flat_map(|layer| &mut layer.weights).flatten().for_each(|weight| *weight *= factor);
        agrees(&case, Model::new("large", "", Weights::Network(network)), Lookahead::GREEDY)?;
    }

    #[test]
    fn guideline_moves_keys_and_values_match(case in case(guideline()), name in prop::sample::select(&["dt20", "mlp", "demo"])) {
        agrees(&case, Model::builtin(name)?, Lookahead::GREEDY)?;
    }

    #[test]
    fn any_network_in_the_original_layout_matches(case in case(prop_oneof![rules(4..=24), guideline()]), seed: u64, sizes in [1..40_usize, 1..20]) {
        let shapes = [(JAVA_INPUTS.len(), sizes[0]), (sizes[0], sizes[1]), (sizes[1], 1)];
        let layers = random_layers(shapes.into_iter(), &mut Random::new(Seed(seed), 0));
        let network = Network { inputs: JAVA_INPUTS.to_vec(), layers, output: Output::Java, view: None };
        agrees(&case, Model::new("java", "", Weights::Network(network.checked()?)), Lookahead::GREEDY)?;
    }

    #[test]
    fn the_original_programs_networks_match(case in case(Just(Rules::REFERENCE))) {
        agrees(&case, Model::builtin("steady")?, Lookahead::GREEDY)?;
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn cnn_forward_passes_match(case in case(rules(4..=24)), seed: u64, height in 4..12_usize, sizes in [1..20_usize, 1..20, 1..20]) {
        let layers = random_layers(Cnn::shapes(height, sizes).into_iter(), &mut Random::new(Seed(seed), 0));
        agrees(&case, Model::new("cnn", "", Weights::Cnn(Cnn::new(height, layers)?)), Lookahead::GREEDY)?;
    }

    #[test]
    fn beam_searches_match(case in case(rules(4..=8)), seed: u64, preview in 0..4_usize, chance in 0..3_usize, widths in [1..3_usize, 1..3]) {
        let model = generate::exact_model(&mut Random::new(Seed(seed), 0));
        agrees(&case, model, Lookahead::new(preview, chance, Beam::new(&widths)?)?)?;
    }

    #[test]
    fn searches_with_hold_match(case in case(Just(Rules::guideline(4).unwrap())), seed: u64, preview in 0..3_usize, chance in 0..2_usize) {
        let model = generate::exact_model(&mut Random::new(Seed(seed), 0));
        agrees(&case, model, Lookahead::new(preview, chance, Beam::new(&[2])?)?)?;
    }

    #[test]
    fn exact_searches_match(case in case(rules(4..=12)), name in prop::sample::select(&["dt20", "lee", "mlp", "demo"]), chance in 0..2_usize) {
        agrees(&case, Model::builtin(name)?, Lookahead::new(1 - chance, chance, Beam::FULL)?)?;
    }

    #[test]
    fn the_sieve_finds_the_best_score_of_every_piece(case in case(rules(6..=14)), seed: u64) {
        let weights = generate::sieve_weights(&mut Random::new(Seed(seed), 0));
        agrees(&case, Model::linear(weights)?, Lookahead::new(0, 1, Beam::FULL)?)?;
    }

    #[test]
    fn exact_depth_two_searches_match(case in case(Just(Rules::classic(4).unwrap()))) {
        agrees(&case, Model::builtin("dellacherie")?, Lookahead::new(1, 1, Beam::FULL)?)?;
    }
}

#[test]
fn an_upright_i_that_reaches_the_top_row_is_scored_as_a_loss() {
    let board = Board::from_rows(&[1; 16]).unwrap();
    let case = Case {
        rules: Rules::REFERENCE,
        board,
        queue: [Piece::I; 8],
        held: None,
        randomizer: Default::default(),
        player: None,
    };
    agrees(&case, Model::builtin("dt20").unwrap(), Lookahead::GREEDY).unwrap();
}

#[test]
fn every_pattern_of_full_rows_clears() {
    for pattern in 1..16 {
        let rows =
            [0, 1, 2, 3].map(|y| if pattern >> y & 1 == 1 { FULL_ROW - 1 } else { FULL_ROW - 1 - (2 << y) });
        let (rules, board) = (Rules::default(), Board::from_rows(&rows).unwrap());
        let well = rules.placements(&board, Piece::I).find(|placement| placement.y() == 0).unwrap();
        let left: Vec<u16> = rows.iter().map(|row| row | 1).filter(|&row| row != FULL_ROW).collect();
        assert_eq!(
            rules.apply(&board, well).unwrap(),
            (Board::from_rows(&left).unwrap(), u32::count_ones(pattern))
        );
        let case = Case {
            rules,
            board,
            queue: [Piece::I; 8],
            held: None,
            randomizer: Default::default(),
            player: None,
        };
        agrees(&case, Model::builtin("bcts").unwrap(), Lookahead::GREEDY).unwrap();
    }
}

#[test]
fn a_check_finds_the_same_on_any_split_of_its_positions() {
    let check = CrossCheck::new().seed(Seed::for_tests());
    let (whole, parts) = (check.check(0..100), check.check(0..37).merge(check.check(37..100)));
    assert_eq!((whole.positions, whole.placements, whole.differences), (100, parts.placements, 0));
}
