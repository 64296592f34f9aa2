//! The models that ship with quadrop.

use std::io::ErrorKind;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};

use quadrop_base::error::{Error, Result};
use quadrop_models as files;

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
    Text(&'static str),
    Trained(&'static files::Network),
    /// A file with a network for attack under each rule set.
    Attack([&'static files::Network; 2]),
    /// Drawn from a seed.
    Drawn(fn() -> Network),
}

const fn shipped(name: &'static str, text: &'static str, source: &'static str) -> Builtin {
    Builtin { name, source, weights: Origin::Text(text), loaded: OnceLock::new() }
}

const fn trained(name: &'static str, file: &'static files::Network, source: &'static str) -> Builtin {
    Builtin { name, source, weights: Origin::Trained(file), loaded: OnceLock::new() }
}

const fn drawn(name: &'static str, draw: fn() -> Network, source: &'static str) -> Builtin {
    Builtin { name, source, weights: Origin::Drawn(draw), loaded: OnceLock::new() }
}

pub static BUILTINS: [Builtin; 15] = [
    trained("patterns", &files::PATTERNS, "The default. Trained in three runs, of which the last is: "),
    trained("mlp", &files::MLP, "The strongest over features. Trained by: "),
    trained("mlp8", &files::MLP8, "The 8 reference features alone. Trained by: "),
    trained(
        "sz",
        &files::SZ,
        "For S and Z pieces alone, on 10x20. Trained in two runs, of which the second is: ",
    ),
    shipped("dellacherie", files::DELLACHERIE, "Pierre Dellacherie's weights, from brunoscherrer/mdptetris"),
    shipped("bcts", files::BCTS, "Thiery and Scherrer's BCTS, from brunoscherrer/mdptetris"),
    shipped("dt10", files::DT10, "DT-10 of Scherrer et al., JMLR 2015, trained on 10x10"),
    shipped("dt20", files::DT20, "DT-20 of Scherrer et al., JMLR 2015, trained on 10x20"),
    shipped("eltetris", files::ELTETRIS, "El-Tetris, from ielashi/eltetris"),
    shipped(
        "lee",
        files::LEE,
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
        weights: Origin::Attack([&files::ATTACK_GUIDELINE, &files::ATTACK_TETRIO]),
        loaded: OnceLock::new(),
    },
    shipped(ATTACK_TERMS_MODEL, files::FOURWIDE, ""),
    shipped("score", files::SCORE, ""),
];

/// The networks that a build has left out, and has since been given.
pub(crate) fn supplied() -> MutexGuard<'static, Vec<(String, Model)>> {
    static SUPPLIED: Mutex<Vec<(String, Model)>> = Mutex::new(Vec::new());
    SUPPLIED.lock().expect("nothing panics while it is held")
}

fn open(&files::Network { file, bytes }: &files::Network) -> Result<Model> {
    let given = || supplied().iter().find(|given| given.0 == file).map(|given| given.1.clone());
    let absent = || Error::Io { path: file.into(), cause: ErrorKind::NotFound.into() };
    bytes.map_or_else(|| given().ok_or_else(absent), Model::from_bytes)
}

impl Builtin {
    /// It is read once, so that any number of players share its weights.
    pub(crate) fn model(&self) -> Result<Model> {
        if let Some(model) = self.loaded.get() {
            return Ok(model.clone());
        }
        let model = match self.weights {
            Origin::Text(text) => Model::from_bytes(text.as_bytes())?,
            Origin::Trained(file) => open(file)?,
            Origin::Attack([one, other]) => {
                let models = [open(one)?, open(other)?];
                let nets = models.iter().flat_map(|model| model.attack_nets()).cloned().collect();
                Model::new("", &models.map(|model| model.source).join("; and "), Weights::Attack(nets))
            }
            Origin::Drawn(draw) => Model::new("", "", Weights::Network(draw())),
        };
        let (name, source) = (self.name.to_owned(), format!("{}{}", self.source, model.source));
        Ok(self.loaded.get_or_init(|| Model { name, source, ..model }).clone())
    }
}

/// The weights that shortlist the moves which a pattern network scores under a beam.
pub fn first_pass() -> &'static Linear {
    static WEIGHTS: LazyLock<Linear> =
        LazyLock::new(|| Linear::parse(files::FIRST_PASS).expect("every pattern network's test reads it"));
    &WEIGHTS
}

/// Ignores letter case and hyphens, so `DT-20` is `dt20`.
pub(crate) fn find(name: &str) -> Option<&'static Builtin> {
    let name = name.to_lowercase().replace('-', "");
    BUILTINS.iter().find(|builtin| builtin.name == name)
}

/// The end of a message about an unknown name.
pub(crate) fn names() -> String {
    let names: Vec<_> = Model::builtin_names().collect();
    format!("the built-in ones are {}", names.join(", "))
}
