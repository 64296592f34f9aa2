//! The models that ship with quadrop.

use super::{Model, Weights, java};

/// The model that plays unless another is named.
pub(crate) const DEFAULT_MODEL: &str = "dt20";

pub(crate) struct Builtin {
    pub name: &'static str,
    /// Who made the weights. A trained network's file adds the command.
    source: &'static str,
    /// The model's file, unless it is the Java's demo network, which is drawn from its seed.
    file: Option<&'static [u8]>,
}

macro_rules! shipped {
    ($name:literal $extension:literal, $source:expr) => {
        Builtin {
            name: $name,
            source: $source,
            file: Some(include_bytes!(concat!("../../models/", $name, $extension))),
        }
    };
}

pub(crate) const BUILTINS: &[Builtin] = &[
    shipped!("dellacherie" ".txt", "Pierre Dellacherie's weights, from brunoscherrer/mdptetris"),
    shipped!("bcts" ".txt", "Thiery and Scherrer's BCTS, from brunoscherrer/mdptetris"),
    shipped!("dt10" ".txt", "DT-10 of Scherrer et al., JMLR 2015, trained on 10x10"),
    shipped!("dt20" ".txt", "DT-20 of Scherrer et al., JMLR 2015, trained on 10x20"),
    shipped!("eltetris" ".txt", "El-Tetris, from ielashi/eltetris"),
    shipped!("lee" ".txt", "Yiyuan Lee's weights, from LeeYiyuan/tetrisai. He scores before rows clear, and we after"),
    Builtin { name: "demo", source: "The Java program's untrained network, drawn from Random(42)", file: None },
];

impl Builtin {
    pub(crate) fn model(&self) -> Model {
        let model = match self.file {
            Some(file) => Model::from_bytes(file).expect("a test loads every shipped model"),
            None => Model::new("", "", Weights::Network(java::demo())),
        };
        Model { name: self.name.to_owned(), source: format!("{}{}", self.source, model.source), ..model }
    }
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

/// The second network of the Java program's recorded games, which the benchmark plays too.
pub(crate) fn steady() -> Model {
    Model::new("steady", "", Weights::Network(java::steady()))
}
