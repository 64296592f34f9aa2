//! The models that ship with quadrop.

use std::sync::{LazyLock, OnceLock};

use super::{Linear, Model, Network, Weights, java};

/// The model that plays unless another is named.
pub const DEFAULT_MODEL: &str = "patterns";
/// The default of earlier releases. A run that was started with it resumes with it.
pub const FORMER_DEFAULT_MODEL: &str = "mlp";
/// The weighted terms for attack.
pub const ATTACK_TERMS_MODEL: &str = "fourwide";

pub struct Builtin {
    pub name: &'static str,
    /// Who made the weights. A trained network's file adds the command.
    source: &'static str,
    weights: Origin,
    loaded: OnceLock<Model>,
}

enum Origin {
    File(&'static [u8]),
    /// A file with a network for attack under each rule set.
    Attack([&'static [u8]; 2]),
    /// Drawn from a seed.
    Drawn(fn() -> Network),
}

const fn shipped(name: &'static str, file: &'static [u8], source: &'static str) -> Builtin {
    Builtin { name, source, weights: Origin::File(file), loaded: OnceLock::new() }
}

const fn drawn(name: &'static str, draw: fn() -> Network, source: &'static str) -> Builtin {
    Builtin { name, source, weights: Origin::Drawn(draw), loaded: OnceLock::new() }
}

pub static BUILTINS: [Builtin; 15] = [
    shipped(
        "patterns",
        quadrop_models::PATTERNS,
        "The default. Trained in three runs, of which the last is: ",
    ),
    shipped("mlp", quadrop_models::MLP, "The strongest over features. Trained by: "),
    shipped("mlp8", quadrop_models::MLP8, "The 8 reference features alone. Trained by: "),
    shipped(
        "sz",
        quadrop_models::SZ,
        "For S and Z pieces alone, on 10x20. Trained in two runs, of which the second is: ",
    ),
    shipped(
        "dellacherie",
        quadrop_models::DELLACHERIE.as_bytes(),
        "Pierre Dellacherie's weights, from brunoscherrer/mdptetris",
    ),
    shipped(
        "bcts",
        quadrop_models::BCTS.as_bytes(),
        "Thiery and Scherrer's BCTS, from brunoscherrer/mdptetris",
    ),
    shipped("dt10", quadrop_models::DT10.as_bytes(), "DT-10 of Scherrer et al., JMLR 2015, trained on 10x10"),
    shipped("dt20", quadrop_models::DT20.as_bytes(), "DT-20 of Scherrer et al., JMLR 2015, trained on 10x20"),
    shipped("eltetris", quadrop_models::ELTETRIS.as_bytes(), "El-Tetris, from ielashi/eltetris"),
    shipped(
        "lee",
        quadrop_models::LEE.as_bytes(),
        "Yiyuan Lee's weights, from LeeYiyuan/tetrisai. He scores before rows clear, and we after",
    ),
    drawn("demo", java::demo, "The Java program's untrained network, drawn from Random(42)"),
    drawn(
        "steady",
        java::steady,
        "`demo` with one path rewired to a linear cost, so that it plays a few hundred pieces",
    ),
    Builtin {
        name: "attack",
        source: "A network for each rule set. Trained by: ",
        weights: Origin::Attack([quadrop_models::ATTACK_GUIDELINE, quadrop_models::ATTACK_TETRIO]),
        loaded: OnceLock::new(),
    },
    shipped(ATTACK_TERMS_MODEL, quadrop_models::FOURWIDE.as_bytes(), ""),
    shipped("score", quadrop_models::SCORE.as_bytes(), ""),
];

impl Builtin {
    /// It is read once, so that any number of players share its weights.
    pub(crate) fn model(&self) -> Model {
        let open = |file| Model::from_bytes(file).expect("a test loads every shipped model");
        let read = || {
            let model = match self.weights {
                Origin::File(file) => open(file),
                Origin::Attack(files) => {
                    let models = files.map(open);
                    let nets = models.iter().flat_map(|model| model.attack_nets()).cloned().collect();
                    Model::new("", &models.map(|model| model.source).join("; and "), Weights::Attack(nets))
                }
                Origin::Drawn(draw) => Model::new("", "", Weights::Network(draw())),
            };
            Model { name: self.name.to_owned(), source: format!("{}{}", self.source, model.source), ..model }
        };
        self.loaded.get_or_init(read).clone()
    }
}

/// The weights that shortlist the moves which a pattern network scores under a beam.
pub fn first_pass() -> &'static Linear {
    static WEIGHTS: LazyLock<Linear> = LazyLock::new(|| {
        Linear::parse(quadrop_models::FIRST_PASS).expect("every pattern network's test reads it")
    });
    &WEIGHTS
}

/// Ignores letter case and hyphens, so `DT-20` is `dt20`.
pub(crate) fn find(name: &str) -> Option<&'static Builtin> {
    let name = name.to_lowercase().replace('-', "");
    BUILTINS.iter().find(|builtin| builtin.name == name)
}

/// The end of a message about an unknown name.
pub(crate) fn names() -> String {
    let names: Vec<_> = BUILTINS.iter().map(|builtin| builtin.name).collect();
    format!("the built-in ones are {}", names.join(", "))
}
