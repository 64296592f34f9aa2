//! What kind of Tetris model to train, from what was asked for, the model to start from, and the method's defaults.

use quadrop_base::error::{Place, Result, Setting, ensure, invalid, quote};
use quadrop_base::keywords::choices;
use quadrop_game::Rules;
use quadrop_model::{Feature, Model, Output, Weights};
use quadrop_run::Control;

use super::trainer::Job;
use super::{Architecture, Mlp};

choices! {
    /// A kind of model to train.
    pub enum NetKind {
        /// A weighted sum of features.
        Linear = "linear",
        /// Dense layers over features.
        Mlp = "mlp",
        /// Convolutions over the raw board.
        Cnn = "cnn",
        /// A table of patterns on the raw board, and a small head. Only `td` trains one.
        Patterns = "patterns",
    }
}

/// What a method trains where the options are silent.
#[derive(Clone, Copy)]
pub(crate) struct Defaults {
    pub net: NetKind,
    pub mlp_inputs: &'static str,
    pub output: Output,
}

pub(crate) const EVOLVED: Defaults =
    Defaults { net: NetKind::Linear, mlp_inputs: "reference", output: Output::Value };
pub(crate) const POLICY: Defaults = Defaults { net: NetKind::Mlp, mlp_inputs: "mlp", output: Output::Value };
pub(crate) const RISK: Defaults = Defaults { output: Output::LogRisk, ..POLICY };

impl Job<'_> {
    pub(crate) fn layers(&self) -> Result<Option<Vec<usize>>> {
        let read = |list: &str| match &*list.trim().to_lowercase() {
            "none" | "0" | "" => Ok(Vec::new()),
            _ => list
                .split([',', 'x'])
                .map(|size| size.trim().parse())
                .collect::<Result<_, _>>()
                .map_err(|_| invalid!("{} is not a list of sizes such as 64,32, or `none`", quote(list))),
        };
        self.trainer.layers.as_deref().map(read).transpose().at(Setting("layers"))
    }

    fn starts_from_patterns(&self) -> bool {
        matches!(self.init.as_ref().map(Model::weights), Some(Weights::Patterns(_)))
    }

    /// Whether a pattern network is asked for, by name or by starting from one.
    pub(crate) fn asks_for_patterns(&self) -> bool {
        self.trainer.net.map_or(self.starts_from_patterns(), |net| net == NetKind::Patterns)
    }

    /// The shape of any model but a pattern network.
    pub(crate) fn architecture(&self, defaults: Defaults, rules: Rules) -> Result<Architecture> {
        ensure!(!self.asks_for_patterns(), "this method trains no pattern network; `train td` does");
        ensure!(
            !self.starts_from_patterns(),
            "{} names a pattern network, and {} asks for what is not a pattern network",
            Setting("init"),
            Setting("net")
        );
        let layers = self.layers()?.or(self.init.as_ref().map(Model::hidden_sizes));
        let net = self.trainer.net.unwrap_or(match &layers {
            _ if matches!(self.init.as_ref().map(Model::weights), Some(Weights::Cnn(_))) => NetKind::Cnn,
            Some(layers) if layers.is_empty() => NetKind::Linear,
            Some(_) => NetKind::Mlp,
            None => defaults.net,
        });
        if net == NetKind::Cnn {
            ensure!(defaults.output == Output::Value, "this method trains no CNN; `train imitate` does");
            ensure!(
                self.trainer.features.is_none(),
                "a CNN sees the raw board, so it takes no {}",
                Setting("features")
            );
            return Architecture::cnn(rules.height(), &layers.unwrap_or(vec![16, 16, 32]));
        }
        let layers = layers.unwrap_or(if net == NetKind::Mlp { vec![64, 32] } else { Vec::new() });
        ensure!(
            layers.is_empty() == (net == NetKind::Linear),
            "a linear model has no hidden layers, and an MLP has some"
        );
        let is_linear = net == NetKind::Linear && defaults.output == Output::Value;
        let inputs = match (&self.trainer.features, self.init.as_ref()) {
            (Some(list), _) => {
                listed_inputs(list, defaults.output, self.session.control).at(Setting("features"))?
            }
            (None, Some(init)) => init.inputs(),
            (None, None) => Feature::parse_list(if is_linear { "classic" } else { defaults.mlp_inputs })?,
        };
        if let Some(input) = defaults.output.unfit_input(&inputs) {
            return Err(invalid!(
                "this method learns the risk of a board, so its inputs cannot include the move's {input}; use {} mlp, \
                 classic or reference, or an {} model without it",
                Setting("features"),
                Setting("init")
            ));
        }
        Mlp::new(&inputs, &layers, defaults.output, rules).map(Architecture::Mlp)
    }
}

/// The features in a list. A risk belongs to a board, whichever move made it, so for a risk the set `classic`
/// stands for those of its features that describe the board.
fn listed_inputs(list: &str, output: Output, control: &Control) -> Result<Vec<Feature>> {
    let mut inputs = Feature::parse_list(list)?;
    if output == Output::LogRisk && list.split(',').any(|name| name.trim().eq_ignore_ascii_case("classic")) {
        let mut left_out = Feature::parse_list("classic")?;
        left_out.retain(|feature| feature.is_about_the_move());
        inputs.retain(|input| !left_out.contains(input));
        let names = left_out.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(" and ");
        control.warn(format_args!(
            "this method learns the risk of a board, so it leaves out the classic features of the move: {names}"
        ));
    }
    Ok(inputs)
}
