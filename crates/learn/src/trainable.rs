//! What a Tetris method trains: a linear model, an MLP or a CNN, behind one flat list of weights.

use quadrop_base::error::{Result, invalid};
use quadrop_base::{Random, Seed};
use quadrop_engine::eval::Window;
use quadrop_game::{Columns, Mix, Piece, Placement, Rules};
use quadrop_model::{Cnn, Model, Network, PATCH, Weights};
use quadrop_run::Stop;
use quadrop_simd::Backend;
use quadrop_training::{Adam, Grade, Net, Recipe, comma_separated};
use serde::{Deserialize, Serialize};

use super::Mlp;

/// The inputs and layers of a model, without its weights.
#[derive(Clone, Debug)]
pub enum Architecture {
    Mlp(Mlp),
    Cnn { net: Net, height: usize, sizes: [usize; 3] },
}

/// An architecture, with the game that it is trained for.
#[derive(Clone, Debug)]
pub struct Trainable {
    pub architecture: Architecture,
    pub rules: Rules,
    pub mix: Mix,
    pub seed: Seed,
    /// The weights to start from, unless they are to be random.
    pub init: Option<Vec<f32>>,
    pub backend: Backend,
}

/// All that changes while a policy learns, by imitation or by REINFORCE.
#[derive(Serialize, Deserialize)]
pub(crate) struct PolicyState {
    pub adam: Adam,
    /// The games under way.
    pub boards: Vec<Columns>,
}

impl Architecture {
    pub(crate) fn cnn(height: usize, sizes: &[usize]) -> Result<Self> {
        Network::check_hidden_sizes(sizes)?;
        let sizes = sizes
            .try_into()
            .map_err(|_| invalid!("a CNN takes three sizes: for a cell, a row and the board"))?;
        Ok(Self::Cnn { net: Net::shared(&Cnn::shapes(height, sizes)), height, sizes })
    }

    /// The weights that give `model`, which must have this shape.
    pub(crate) fn weights_of(&self, model: &Model) -> Result<Vec<f32>> {
        match (self, model.weights()) {
            (Self::Mlp(mlp), _) => mlp.parameters_of(model),
            (Self::Cnn { height, sizes, .. }, Weights::Cnn(cnn))
                if (cnn.height, cnn.sizes()) == (*height, *sizes) =>
            {
                Ok(Net::flatten(&cnn.layers))
            }
            _ => Err(invalid!("this is not a CNN of the same height and layers")),
        }
    }
}

impl Trainable {
    pub(crate) fn is_linear(&self) -> bool {
        matches!(&self.architecture, Architecture::Mlp(mlp) if mlp.is_linear())
    }

    pub(crate) fn net(&self) -> &Net {
        match &self.architecture {
            Architecture::Mlp(mlp) => &mlp.net,
            Architecture::Cnn { net, .. } => net,
        }
    }

    /// The weights to start from. Each `number` gives other random ones.
    pub(crate) fn first_weights(&self, number: u64) -> Vec<f32> {
        self.init.clone().unwrap_or_else(|| self.net().random_parameters(&mut Random::new(self.seed, number)))
    }

    /// The model that some weights make. Weights that have blown up are an error.
    pub(crate) fn model(&self, weights: &[f32]) -> Result<Model> {
        let weights = match &self.architecture {
            Architecture::Mlp(mlp) => mlp.weights(weights)?,
            Architecture::Cnn { net, height, .. } => Weights::Cnn(Cnn::new(*height, net.layers(weights))?),
        };
        Ok(Model::new("", "", weights))
    }

    pub(crate) fn file(&self, weights: &[f32], command: &str) -> Result<Vec<u8>> {
        Ok(self.model(weights)?.to_file(command, self.seed.0))
    }

    pub(crate) fn grade(&self, weights: &[f32], pieces: u64, stop: &Stop) -> Result<Grade> {
        crate::grade::grade(self.model(weights)?, self.rules, self.mix, self.seed, pieces, stop)
    }

    /// Adds what a checkpoint must agree on.
    pub(crate) fn identify(&self, recipe: Recipe) -> Recipe {
        let recipe = match &self.architecture {
            Architecture::Mlp(mlp) => mlp.identify(recipe),
            Architecture::Cnn { sizes, .. } => {
                recipe.fact("net", "cnn").fact("layers", comma_separated(sizes))
            }
        };
        let checksum = self.init.as_ref().map(|weights| {
            let bytes: Vec<u8> = weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
            format!("{:08x}", crc32fast::hash(&bytes))
        });
        recipe.fact_if("init_checksum", checksum)
    }

    /// Appends the network's inputs for each legal placement that `wanted` accepts, in order.
    pub(crate) fn push_inputs(
        &self,
        board: &Columns,
        piece: Piece,
        mut wanted: impl FnMut(Placement) -> bool,
        inputs: &mut Vec<f32>,
    ) {
        match &self.architecture {
            Architecture::Mlp(mlp) => mlp.counter(self.backend).placements(
                self.rules,
                board,
                piece,
                &mut |placement, sheet, lane| {
                    if wanted(placement) {
                        mlp.push_row(sheet, lane, inputs);
                    }
                },
            ),
            &Architecture::Cnn { height, .. } => {
                for placement in
                    self.rules.placements_on(*board, piece).filter(|&placement| wanted(placement))
                {
                    let mut child = *board;
                    child.place(placement);
                    let window = Window::new(&child, height, height);
                    for patch in (0..height).flat_map(|y| window.patches(y)) {
                        inputs.extend((0..PATCH).map(|bit| f32::from(patch >> bit & 1 == 1)));
                    }
                }
            }
        }
    }
}

/// Moves a running average this `share` of the way to some weights.
pub(crate) fn approach(average: &mut [f32], weights: &[f32], share: f32) {
    average.iter_mut().zip(weights).for_each(|(average, weight)| *average += share * (weight - *average));
}

/// Turns scores into probabilities.
pub(crate) fn softmax(scores: &mut [f64]) {
    let best = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = libm::exp(*score - best));
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
