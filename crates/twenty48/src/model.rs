//! The players of 2048, and their files. docs/formats.md gives the layouts.

use std::path::Path;
use std::sync::Arc;

use quadrop_base::container::{self, Reader, Title, Writer};
use quadrop_base::error::{Place, Result, ensure, invalid, quote};
use quadrop_base::{Layer, Seed, files};
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::Tuple;
use super::memory::Need;
use super::ntuple::NTuple;
use super::q_network::QNetwork;
use super::table::Sparse;

/// The names of the built-in players.
pub const BUILTINS: [&str; 3] = ["dqn", "heuristic", "random"];

const LIMIT_MB: u64 = 2048;

/// A way to value moves: a heuristic, a deep Q-network or an n-tuple network. Cloning one is cheap.
///
/// ```
/// let model = quadrop::twenty48::Model::builtin("dqn")?;
/// assert!(model.source().contains("quadrop 2048 train dqn"));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    #[doc(hidden)]
    pub name: String,
    #[doc(hidden)]
    pub source: String,
    pub(crate) weights: Arc<Weights>,
}

#[derive(Debug)]
pub(crate) enum Weights {
    Random,
    Heuristic,
    Dqn(QNetwork),
    NTuple(NTuple),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Description {
    Dqn {
        #[serde(default)]
        symmetric: bool,
    },
    NTuple {
        tuples: Vec<String>,
    },
}

impl Model {
    pub(crate) fn unnamed(weights: Weights) -> Self {
        Self { name: String::new(), source: String::new(), weights: Arc::new(weights) }
    }

    /// A model that ships with quadrop: `dqn`, `heuristic` or `random`.
    pub fn builtin(name: &str) -> Result<Self> {
        let (source, model) = match &*name.to_lowercase() {
            "dqn" => ("Trained by: ", Self::from_bytes(quadrop_models::DQN)?),
            "heuristic" => {
                ("Room, pairs and order, after nneonneo/2048-ai", Self::unnamed(Weights::Heuristic))
            }
            "random" => ("Any legal move", Self::unnamed(Weights::Random)),
            _ => return Err(invalid!("no model is called {}; {}", quote(name), builtin_names())),
        };
        Ok(Self { name: name.to_lowercase(), source: format!("{source}{}", model.source), ..model })
    }

    /// Reads a file that a [`Trainer`](super::Trainer) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let model = Self::from_bytes(&files::read(path, LIMIT_MB)?).in_file(path)?;
        Ok(Self { name: path.display().to_string(), ..model })
    }

    /// The built-in model with this name, or else the file at this path.
    pub fn find(name: &str) -> Result<Self> {
        if BUILTINS.contains(&&*name.to_lowercase()) {
            return Self::builtin(name);
        }
        let exists = Path::new(name).exists();
        if !exists && quadrop_model::Model::builtin(name).is_ok() {
            return Err(Title::Tetris.misplaced()).at(quote(name));
        }
        ensure!(exists, "{} is neither a file nor a model; {}", quote(name), builtin_names());
        Self::load(name)
    }

    /// The built-in name, or the path that the model was read from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the model came from, such as the command that trained it.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Reads the contents of any file that [`Model::load`] takes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if !container::recognises(bytes) {
            return Err(match quadrop_model::Model::from_bytes(bytes).is_ok() {
                true => Title::Tetris.misplaced(),
                false => invalid!("this is not a safetensors file, such as `quadrop 2048 train` writes"),
            });
        }
        let file = Reader::new(bytes, Title::Twenty48)?;
        let weights = match &file.description {
            Description::Dqn { symmetric } => Weights::Dqn(QNetwork::new(&file.layers()?, *symmetric)?),
            Description::NTuple { tuples } => {
                let tuples = Tuple::parse_list(&tuples.join(","))?;
                // The file's weights are copied once on their way into the tables.
                let needed = Tuple::table_bytes(&tuples) + 2 * bytes.len();
                Need { bytes: needed, what: "this model", remedy: "allow it more" }.check(bytes.len())?;
                let table = |(n, tuple): (usize, &Tuple)| {
                    let (indices, _) = file.words(&format!("tuples.{n}.index"), Dtype::U32, 1)?;
                    let (values, _) = file.words(&format!("tuples.{n}.value"), Dtype::F32, 1)?;
                    Ok(Sparse {
                        length: tuple.entries(),
                        indices: indices
                            .iter()
                            .map(|&word| tuple.shuffle(u32::from_le_bytes(word)))
                            .collect(),
                        values: values.iter().map(|&word| f32::from_le_bytes(word)).collect(),
                    })
                };
                let tables: Vec<_> = tuples.iter().enumerate().map(table).collect::<Result<_>>()?;
                Weights::NTuple(NTuple::new(&tuples, &tables)?)
            }
        };
        Ok(Self { name: "network".to_owned(), source: file.command, ..Self::unnamed(weights) })
    }

    #[doc(hidden)]
    pub fn shape(&self) -> String {
        match &*self.weights {
            Weights::Random | Weights::Heuristic => "fixed".to_owned(),
            Weights::Dqn(_) => "MLP 192-256-128-4".to_owned(),
            Weights::NTuple(network) => {
                format!("tuples {}", quadrop_training::comma_separated(&network.tuples))
            }
        }
    }
}

fn builtin_names() -> String {
    format!("the built-in ones are {}", BUILTINS.join(", "))
}

pub(crate) fn dqn_file(layers: &[Layer], symmetric: bool, command: &str, seed: Seed) -> Vec<u8> {
    Writer::of_layers(layers).finish(Title::Twenty48, Description::Dqn { symmetric }, command, seed.0)
}

pub(crate) fn ntuple_file(tuples: &[Tuple], tables: &[Sparse], command: &str, seed: Seed) -> Result<Vec<u8>> {
    let mut file = Writer::default();
    for (n, (tuple, table)) in tuples.iter().zip(tables).enumerate() {
        table.check()?;
        let (indices, values) = (table.indices.iter(), table.values.iter());
        file.add_list(
            format!("tuples.{n}.index"),
            Dtype::U32,
            indices.map(|&index| tuple.shuffle(index).to_le_bytes()).collect(),
        );
        file.add_list(
            format!("tuples.{n}.value"),
            Dtype::F32,
            values.map(|value| value.to_le_bytes()).collect(),
        );
    }
    let tuples = tuples.iter().map(Tuple::to_string).collect();
    Ok(file.finish(Title::Twenty48, Description::NTuple { tuples }, command, seed.0))
}
