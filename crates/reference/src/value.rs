//! What a model makes of a move, in plain `f64`.

use quadrop_base::Layer;
use quadrop_model::{Cnn, Feature, Model, Network, Output, Weights};

use super::{Grid, Measured, Move, Rules, patterns};

/// A model, and the part of the board that it is shown during one search.
pub struct Judge<'a> {
    weights: &'a Weights,
    hidden_rows: usize,
    ceiling: usize,
    /// The risk of what the hidden rows held at first, if a model of risk cannot see the whole surface.
    beneath: Option<f64>,
}

impl<'a> Judge<'a> {
    pub fn new(model: &'a Model, rules: Rules, root: &Grid) -> Self {
        Self::with_ceiling(model, rules, root, rules.height)
    }

    /// The same for a network that takes the board to have this many rows.
    pub(crate) fn with_ceiling(model: &'a Model, rules: Rules, root: &Grid, rows: usize) -> Self {
        let (mut hidden_rows, mut ceiling) = (0, rules.field());
        let top = root.stack_height().min(rules.field());
        let height = rows.max(top);
        let view = match model.weights() {
            Weights::Linear(_) | Weights::Terms(_) | Weights::Attack(_) => None,
            Weights::Network(network) => network.view,
            Weights::Cnn(cnn) => Some(cnn.view()),
            Weights::Patterns(net) => Some(net.view),
        };
        if let Some(view) = view {
            ceiling = height.min(view.height as usize);
            while top > hidden_rows + view.depth as usize && hidden_rows + ceiling < height {
                hidden_rows += 1;
            }
        }
        let floor = hidden_rows.min(root.stack_height().min(32).saturating_sub(8)) as i32;
        let is_below = |x: i32| (floor - 1..32).all(|y| !root.is_filled([x, y]));
        let beneath = (model.weights().predicts_risk() && (0..10).filter(|&x| is_below(x)).count() > 2)
            .then(|| risk_beneath(root, hidden_rows));
        Self { weights: model.weights(), hidden_rows, ceiling, beneath }
    }

    pub(crate) fn top_of_view(&self) -> usize {
        self.hidden_rows + self.ceiling
    }

    /// To a pattern network: on the height that it was trained on, and on that of its view now.
    pub(crate) fn values_of_empty_board(&self) -> [f64; 2] {
        let Weights::Patterns(net) = self.weights else {
            unreachable!("only a pattern network's widths have a twin")
        };
        [net.view.height as usize, self.ceiling]
            .map(|rows| -patterns::log_risk(net, &Grid::from_masks(&[], 10), 0, rows))
    }

    /// The value of the last move of a path. Higher is better.
    pub fn value(&self, step: &Move) -> f64 {
        if step.seen().stack_height() > self.hidden_rows + self.ceiling {
            return Network::OUT_OF_VIEW;
        }
        let beneath =
            self.beneath.map_or(0.0, |before| before - risk_beneath(&step.seen(), self.hidden_rows));
        self.value_in_view(step) + beneath
    }

    fn value_in_view(&self, step: &Move) -> f64 {
        let measured = || Measured::through_view(step, self.hidden_rows, self.ceiling);
        match self.weights {
            Weights::Linear(linear) => {
                let measured = measured();
                linear.terms().map(|(feature, w)| w * measured.feature(feature)).sum()
            }
            Weights::Terms(_) | Weights::Attack(_) => {
                unreachable!("only a model that plays to survive is checked")
            }
            Weights::Cnn(cnn) => convolve(cnn, &step.seen(), self.hidden_rows, self.ceiling),
            Weights::Patterns(net) => -patterns::log_risk(net, &step.seen(), self.hidden_rows, self.ceiling),
            Weights::Network(network) => match network.output {
                Output::Value => forward(network, &measured()),
                Output::LogRisk => -forward(network, &measured()),
                Output::Java => forward(network, &measured()) + self.gain(step),
            },
        }
    }

    /// What an earlier move adds to the value of a path.
    pub(crate) fn gain(&self, step: &Move) -> f64 {
        let measured = Measured::new(step);
        match self.weights {
            Weights::Linear(linear) => (linear.terms())
                .filter(|term| {
                    [Feature::LANDING_HEIGHT, Feature::ERODED_CELLS, Feature::LINES_CLEARED].contains(&term.0)
                })
                .map(|(feature, weight)| weight * measured.feature(feature))
                .sum(),
            Weights::Network(network) if network.output == Output::Java => {
                10.0 * measured.feature(Feature::LINES_CLEARED).powi(2)
            }
            _ => 0.0,
        }
    }

    pub(crate) fn loss(&self) -> f64 {
        match self.weights {
            Weights::Linear(linear) => linear.loss(),
            _ => Network::LOSS,
        }
    }

    fn output(&self) -> Option<Output> {
        match self.weights {
            Weights::Network(network) => Some(network.output),
            Weights::Patterns(_) => Some(Output::LogRisk),
            _ => None,
        }
    }

    pub(crate) fn is_java(&self) -> bool {
        self.output() == Some(Output::Java)
    }

    /// The value of a board from the best value of each piece that can come.
    pub(crate) fn average(&self, values: &[f64]) -> f64 {
        let count = values.len() as f64;
        if self.output() == Some(Output::LogRisk) {
            return -(values.iter().map(|value| (-value).exp().min(1.0)).sum::<f64>() / count).ln();
        }
        values.iter().sum::<f64>() / count
    }
}

/// A sixteenth for each cell in the lowest rows, and 1 for each hole beneath such a cell.
fn risk_beneath(grid: &Grid, rows: usize) -> f64 {
    let cost = |x: usize, y: usize| match grid.rows[y][x] {
        true => 0.0625,
        false => f64::from((y..rows).any(|above| grid.rows[above][x])),
    };
    (0..10).flat_map(|x| (0..rows).map(move |y| cost(x, y))).sum()
}

fn forward(network: &Network, measured: &Measured) -> f64 {
    let mut signals: Vec<f64> = network.inputs.iter().map(|&input| measured.feature(input)).collect();
    if network.output == Output::Java {
        let divisors = [20.0, 10.0, 20.0, 20.0, 4.0, 400.0, 20.0, 20.0];
        signals.iter_mut().zip(divisors).for_each(|(signal, divisor)| *signal /= divisor);
    }
    through(&network.layers, signals)
}

fn dense(layer: &Layer, signals: &[f64]) -> Vec<f64> {
    let unit = |(weights, bias): (&Vec<f64>, &f64)| {
        bias + weights.iter().zip(signals).map(|(w, x)| w * x).sum::<f64>()
    };
    layer.weights.iter().zip(&layer.biases).map(unit).collect()
}

fn relu(signals: Vec<f64>) -> Vec<f64> {
    signals.into_iter().map(|signal| signal.max(0.0)).collect()
}

/// Dense layers with ReLU between them.
fn through(layers: &[Layer], signals: Vec<f64>) -> f64 {
    layers[1..].iter().fold(dense(&layers[0], &signals), |signals, layer| dense(layer, &relu(signals)))[0]
}

/// The CNN's top row is the ceiling. Everything below the first row that it is shown is filled.
fn convolve(cnn: &Cnn, board: &Grid, hidden_rows: usize, ceiling: usize) -> f64 {
    let seen = Grid { rows: board.rows[hidden_rows..].to_vec() };
    let cell = |x: i32, y: i32| {
        let patch: Vec<f64> = (0..9).map(|i| seen.is_filled([x + i % 3 - 1, y + i / 3 - 1]).into()).collect();
        relu(dense(&cnn.layers[0], &patch))
    };
    let row = |y| relu(dense(&cnn.layers[1], &(0..10).flat_map(|x| cell(x, y)).collect::<Vec<_>>()));
    through(&cnn.layers[2..], (ceiling as i32 - cnn.height as i32..ceiling as i32).flat_map(row).collect())
}
