//! The flags that say what kind of Tetris player to train.

use clap::ValueEnum;

use super::SessionFlags;
use crate::cli::flags::{BoardFlags, MachineFlags, name_of};
use crate::error::{Place, Result, ensure, invalid, quote};
use crate::game::{Rules, Seed};
use crate::learn::{Mlp, Shape, Student};
use crate::model::{Feature, Model, Output, Weights};
use crate::run::rules_flags;
use crate::text::shell_word;

/// The height that training uses unless told otherwise. Games on it end soon enough to learn from.
const HEIGHT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum NetKind {
    /// A weighted sum of features
    Linear,
    /// Dense layers over features
    Mlp,
    /// Convolutions over the raw board
    Cnn,
    /// A table of patterns on the raw board, and a small head. Only `train td` trains one
    Patterns,
}

/// What a method trains where the flags are silent.
pub(super) struct Defaults {
    pub net: NetKind,
    pub mlp_inputs: &'static str,
    pub output: Output,
}

/// The game, the model to start from, and the start of the command that repeats the run.
pub(super) struct Start {
    pub rules: Rules,
    pub seed: Seed,
    pub init: Option<Model>,
    pub command: String,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
#[command(mut_arg("height", |arg| arg.help("Rows on the board, from 4 to 24 [default: 10]")))]
pub(super) struct ModelFlags {
    /// The kind of model
    #[arg(long, ignore_case = true)]
    net: Option<NetKind>,
    /// The inputs: a set (mlp, classic or reference), or names from `quadrop models --features`
    #[arg(long, value_name = "LIST")]
    features: Option<String>,
    /// The sizes of the hidden layers, or `none` [default: 64,32 for an MLP, 16,16,32 for a CNN, 64,16 for patterns]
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
    /// The student that the flags describe, and the start of the command that repeats its run.
    /// `recorded` gives the rules of the data, if there is any.
    pub(super) fn student(
        &self,
        method: &str,
        session: &SessionFlags,
        defaults: Defaults,
        recorded: Option<Rules>,
    ) -> Result<(Student, String)> {
        let Start { rules, seed, init, command } = self.start(method, session, recorded)?;
        let shape = self.shape(&defaults, rules, init.as_ref())?;
        let init = init.map(|model| shape.weights_of(&model)).transpose().at("--init")?;
        let backend = self.machine.backend.unwrap_or_default();
        Ok((Student { shape, rules, seed, init, backend }, command))
    }

    /// What the flags say of any kind of model.
    pub(super) fn start(
        &self,
        method: &str,
        session: &SessionFlags,
        recorded: Option<Rules>,
    ) -> Result<Start> {
        session.refuse_to_overwrite(self.init.iter().map(Into::into))?;
        let (rules, seed) = (self.rules(recorded)?, Seed(self.board.seed.unwrap_or_default()));
        let init = self.init.as_deref().map(Model::find).transpose().at("--init")?;
        let mut command = format!("quadrop train {method} {}", rules_flags(rules));
        let net = self.net.map(name_of);
        for (flag, value) in
            [("net", &net), ("features", &self.features), ("layers", &self.layers), ("init", &self.init)]
        {
            command.extend(value.iter().map(|value| format!(" --{flag} {}", shell_word(value))));
        }
        Ok(Start { rules, seed, init, command: format!("{command} --seed {}", seed.0) })
    }

    /// Whether the flags ask for a pattern network, by name or by starting from one.
    pub(super) fn asks_for_patterns(&self, init: Option<&Model>) -> bool {
        let starts_from_one = init.is_some_and(|model| matches!(model.weights(), Weights::Patterns(_)));
        self.net.map_or(starts_from_one, |net| net == NetKind::Patterns)
    }

    /// The sizes of a pattern network's layers, if they are given.
    pub(super) fn pattern_sizes(&self) -> Result<Option<Vec<usize>>> {
        ensure!(self.features.is_none(), "a pattern network sees the raw board, so it takes no --features");
        self.layers.as_deref().map(layer_sizes).transpose()
    }

    pub(super) fn fumen_rules(&self) -> Result<Rules> {
        self.board.rules("guideline", None)
    }

    fn rules(&self, recorded: Option<Rules>) -> Result<Rules> {
        let name = self.board.rules.as_deref().unwrap_or(recorded.unwrap_or_default().name());
        let usual = name.eq_ignore_ascii_case("classic").then_some(recorded.map_or(HEIGHT, Rules::height));
        let rules = self.board.rules(name, usual.or(recorded.map(Rules::height)))?;
        let recorded = recorded.unwrap_or(rules);
        ensure!(
            recorded == rules,
            "the recordings were played under {recorded}, and the flags ask for {rules}"
        );
        Ok(rules)
    }

    fn shape(&self, defaults: &Defaults, rules: Rules, init: Option<&Model>) -> Result<Shape> {
        ensure!(!self.asks_for_patterns(init), "this method trains no pattern network; `train td` does");
        let is_from_patterns = init.is_some_and(|model| matches!(model.weights(), Weights::Patterns(_)));
        ensure!(
            !is_from_patterns,
            "--init names a pattern network, and --net asks for what is not a pattern network"
        );
        let (own_inputs, own_layers) = (init.map(Model::inputs), init.map(Model::hidden_sizes));
        let layers = self.layers.as_deref().map(layer_sizes).transpose()?.or(own_layers);
        let net = self.net.unwrap_or(match &layers {
            _ if init.is_some_and(|model| matches!(model.weights(), Weights::Cnn(_))) => NetKind::Cnn,
            Some(layers) if layers.is_empty() => NetKind::Linear,
            Some(_) => NetKind::Mlp,
            None => defaults.net,
        });
        if net == NetKind::Cnn {
            ensure!(defaults.output == Output::Value, "this method trains no CNN; `train imitate` does");
            ensure!(self.features.is_none(), "a CNN sees the raw board, so it takes no --features");
            return Shape::cnn(rules.height(), &layers.unwrap_or(vec![16, 16, 32]));
        }
        let layers = layers.unwrap_or(if net == NetKind::Mlp { vec![64, 32] } else { Vec::new() });
        ensure!(
            layers.is_empty() == (net == NetKind::Linear),
            "a linear model has no hidden layers, and an MLP has some"
        );
        let usual = if net == NetKind::Linear && defaults.output == Output::Value {
            "classic"
        } else {
            defaults.mlp_inputs
        };
        let inputs = match (&self.features, own_inputs) {
            (None, Some(own)) => own,
            (list, _) => Feature::parse_list(list.as_deref().unwrap_or(usual)).at("--features")?,
        };
        if let Some(input) = defaults.output.unfit_input(&inputs) {
            return Err(invalid!(
                "this method learns the risk of a board, so its inputs cannot include the move's {input}; use --features mlp or reference, or an --init model without it"
            ));
        }
        Mlp::new(&inputs, &layers, defaults.output, rules).map(Shape::Mlp)
    }
}

fn layer_sizes(list: &str) -> Result<Vec<usize>> {
    if ["none", "0", ""].contains(&&*list.trim().to_lowercase()) {
        return Ok(Vec::new());
    }
    let sizes: Result<_, _> = list.split([',', 'x']).map(|size| size.trim().parse()).collect();
    sizes.map_err(|_| invalid!("--layers: {} is not a list of sizes such as 64,32, or `none`", quote(list)))
}
