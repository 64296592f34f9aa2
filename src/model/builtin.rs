//! The models that ship with quadrop.

use std::sync::LazyLock;

use super::{Linear, Model, Network, Weights, java};

/// The model that plays unless another is named.
pub(crate) const DEFAULT_MODEL: &str = "patterns";
/// The default of earlier releases. A run that was started with it resumes with it.
pub(crate) const FORMER_DEFAULT_MODEL: &str = "mlp";

pub(crate) struct Builtin {
    pub name: &'static str,
    /// Who made the weights. A trained network's file adds the command.
    source: &'static str,
    weights: Origin,
}

enum Origin {
    File(&'static [u8]),
    /// Drawn from a seed.
    Drawn(fn() -> Network),
}

macro_rules! shipped {
    ($name:literal $extension:literal, $source:expr) => {
        Builtin {
            name: $name,
            source: $source,
            weights: Origin::File(include_bytes!(concat!("../../models/", $name, $extension))),
        }
    };
}

pub(crate) const BUILTINS: &[Builtin] = &[
    shipped!("patterns" ".safetensors", "The default. Trained in two runs, of which the second is: "),
    shipped!("mlp" ".safetensors", "The strongest over features. Trained by: "),
    shipped!("mlp8" ".safetensors", "The 8 reference features alone. Trained by: "),
    shipped!("sz" ".safetensors", "For S and Z pieces alone, on 10x20. Trained in two runs, of which the second is: "),
    shipped!("dellacherie" ".txt", "Pierre Dellacherie's weights, from brunoscherrer/mdptetris"),
    shipped!("bcts" ".txt", "Thiery and Scherrer's BCTS, from brunoscherrer/mdptetris"),
    shipped!("dt10" ".txt", "DT-10 of Scherrer et al., JMLR 2015, trained on 10x10"),
    shipped!("dt20" ".txt", "DT-20 of Scherrer et al., JMLR 2015, trained on 10x20"),
    shipped!("eltetris" ".txt", "El-Tetris, from ielashi/eltetris"),
    shipped!("lee" ".txt", "Yiyuan Lee's weights, from LeeYiyuan/tetrisai. He scores before rows clear, and we after"),
    Builtin {
        name: "demo",
        source: "The Java program's untrained network, drawn from Random(42)",
        weights: Origin::Drawn(java::demo),
    },
    Builtin {
        name: "steady",
        source: "`demo` with one path rewired to a linear cost, so that it plays a few hundred pieces",
        weights: Origin::Drawn(java::steady),
    },
];

impl Builtin {
    pub(crate) fn model(&self) -> Model {
        let model = match self.weights {
            Origin::File(file) => Model::from_bytes(file).expect("a test loads every shipped model"),
            Origin::Drawn(draw) => Model::new("", "", Weights::Network(draw())),
        };
        Model { name: self.name.to_owned(), source: format!("{}{}", self.source, model.source), ..model }
    }
}

/// The weights that shortlist the moves which a pattern network scores under a beam.
pub(crate) fn first_pass() -> &'static Linear {
    static WEIGHTS: LazyLock<Linear> = LazyLock::new(|| {
        Linear::parse(include_str!("../../models/first-pass.txt"))
            .expect("every pattern network's test reads it")
    });
    &WEIGHTS
}

/// Ignores letter case and hyphens, so `DT-20` is `dt20`.
pub(super) fn find(name: &str) -> Option<Model> {
    let name = name.to_lowercase().replace('-', "");
    BUILTINS.iter().find(|builtin| builtin.name == name).map(Builtin::model)
}

/// The end of a message about an unknown name.
pub(super) fn names() -> String {
    let names: Vec<_> = BUILTINS.iter().map(|builtin| builtin.name).collect();
    format!("the built-in ones are {}", names.join(", "))
}
