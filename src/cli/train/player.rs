//! The flags that say what kind of Tetris player to train.

use crate::cli::flags::{BoardFlags, MachineFlags};
use crate::error::{Place, Result, invalid, quote};
use crate::game::{Rules, Seed};
use crate::learn::Mlp;
use crate::model::{Feature, Model, Output};
use crate::text::shell_word;

/// The height that training uses unless told otherwise. Games on it end soon enough to learn from.
const HEIGHT: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
#[command(mut_arg("height", |arg| arg.help("Rows on the board, from 4 to 24 [default: 10]")))]
pub(super) struct ModelFlags {
    /// The inputs: a set (mlp, classic or reference), or names from `quadrop models --features`
    #[arg(long, value_name = "LIST")]
    features: Option<String>,
    /// The sizes of the hidden layers, or `none` for a linear model [default for a network: 64,32]
    #[arg(long, value_name = "N,N...")]
    layers: Option<String>,
    /// Start from this model, and not from random weights
    #[arg(long, value_name = "NAME|FILE")]
    init: Option<String>,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
}

impl ModelFlags {
    pub(super) fn rules(&self) -> Result<Rules> {
        let name = self.board.rules.as_deref().unwrap_or("classic");
        Rules::named(name, self.board.height.or(name.eq_ignore_ascii_case("classic").then_some(HEIGHT)))
    }

    pub(super) fn seed(&self) -> Seed {
        Seed(self.board.seed.unwrap_or_default())
    }

    fn init(&self) -> Result<Option<Model>> {
        self.init.as_deref().map(Model::find).transpose().at("--init")
    }

    /// The network that the flags describe, and its first weights if they are given.
    pub(super) fn mlp(&self, output: Output) -> Result<(Mlp, Option<Vec<f32>>)> {
        let init = self.init()?;
        let network = init.as_ref().and_then(Model::network);
        let inputs = match (&self.features, network) {
            (None, Some(network)) => network.inputs.clone(),
            (list, _) => Feature::parse_list(list.as_deref().unwrap_or("mlp")).at("--features")?,
        };
        let hidden = match (&self.layers, network) {
            (None, Some(network)) => network.hidden_sizes(),
            (list, _) => layer_sizes(list.as_deref().unwrap_or("64,32"))?,
        };
        let mlp = Mlp::new(&inputs, &hidden, output, self.rules()?)?;
        let weights = init.map(|model| mlp.parameters_of(&model)).transpose().at("--init")?;
        Ok((mlp, weights))
    }

    /// The start of the command that repeats a run of `method`.
    pub(super) fn command(&self, method: &str) -> Result<String> {
        let rules = self.rules()?;
        let mut command =
            format!("quadrop train {method} --rules {} --height {}", rules.name(), rules.height());
        for (flag, value) in [("features", &self.features), ("layers", &self.layers), ("init", &self.init)] {
            command.extend(value.iter().map(|value| format!(" --{flag} {}", shell_word(value))));
        }
        Ok(format!("{command} --seed {}", self.seed().0))
    }
}

fn layer_sizes(list: &str) -> Result<Vec<usize>> {
    if ["none", "0", ""].contains(&&*list.trim().to_lowercase()) {
        return Ok(Vec::new());
    }
    let sizes: Result<_, _> = list.split([',', 'x']).map(|size| size.trim().parse()).collect();
    sizes.map_err(|_| invalid!("--layers: {} is not a list of sizes such as 64,32, or `none`", quote(list)))
}
