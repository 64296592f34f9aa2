//! What evaluators make of a board.

use quadrop::model::{Feature, Output};
use quadrop::{Board, Bot, Model, Piece, Rules};
use quadrop_base::Layer;
use quadrop_model::{Network, Weights};

#[test]
fn a_network_that_integers_would_spoil_keeps_its_values() {
    let layer = |(weight, bias)| Layer { weights: vec![vec![weight]], biases: vec![bias] };
    for gain in [1.5, 5.0, 500.0] {
        let layers = [(1.0, 0.0), (1.0, 0.0), (gain, -10.0)].map(layer).into();
        let network = Network { inputs: vec![Feature::WELLS], layers, output: Output::LogRisk, view: None };
        let mut bot = Bot::new(Model::new("", "", Weights::Network(network)));
        for ranked in bot.rank(Rules::default(), &Board::from_rows(&[0b110]).unwrap(), &[Piece::L]).unwrap() {
            let exact = 10.0 - gain * ranked.feature(Feature::WELLS);
            assert!((ranked.value - exact).abs() < 0.07, "{} for {exact}", ranked.value);
        }
    }
}
