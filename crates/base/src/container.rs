//! The safetensors file that holds any trained model, of either game. docs/formats.md gives the layout.

use std::collections::{BTreeSet, HashMap};

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Layer;
use crate::error::{Place, Result, ensure, invalid, quote};
use crate::text;

/// The newest version. 2 adds the pattern network, 3 its calm tables, and 4 the network for attack. A model is written in
/// the first that holds it.
pub const VERSION: u32 = 4;
/// The one metadata entry. Several would be written in an order that varies from run to run.
const KEY: &str = "quadrop";

/// The game that a model plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Title {
    Tetris,
    Twenty48,
}

impl Title {
    fn name(self) -> &'static str {
        match self {
            Self::Tetris => "tetris",
            Self::Twenty48 => "2048",
        }
    }

    fn named(name: &str) -> Option<Self> {
        [Self::Tetris, Self::Twenty48].into_iter().find(|title| title.name().eq_ignore_ascii_case(name))
    }

    /// The error for a model of this game that was given to the other.
    pub fn misplaced(self) -> crate::error::Error {
        match self {
            Self::Tetris => invalid!("this model plays Tetris, not 2048; give it to `quadrop play`"),
            Self::Twenty48 => invalid!("this model plays 2048, not Tetris; give it to `quadrop 2048 play`"),
        }
    }
}

/// The metadata of every file, around the keys of its own kind of model.
#[derive(Serialize, Deserialize)]
struct Metadata<T> {
    version: u32,
    game: String,
    #[serde(flatten)]
    own: T,
    #[serde(default)]
    command: String,
    #[serde(default)]
    seed: Option<u64>,
}

/// A safetensors file starts with a 64-bit length and a JSON object. No text does.
pub fn recognises(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, _, _, 0, 0, 0, 0, ..] | [_, _, _, _, _, _, _, 0, b'{', b'"', ..])
}

fn damaged(cause: impl std::fmt::Display) -> crate::error::Error {
    invalid!("this safetensors file is cut short or damaged ({cause})")
}

/// The text of the metadata, for which the start of a file is enough.
fn entry(bytes: &[u8]) -> Result<String> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(rename = "__metadata__")]
        metadata: Option<HashMap<String, String>>,
    }
    let header = bytes
        .split_first_chunk()
        .and_then(|(length, rest)| rest.get(..usize::try_from(u64::from_le_bytes(*length)).ok()?));
    let header: Header = serde_json::from_slice(header.ok_or_else(|| damaged("its header is incomplete"))?)
        .map_err(damaged)?;
    header.metadata.and_then(|mut entries| entries.remove(KEY)).ok_or_else(|| {
        invalid!("this safetensors file has no `{KEY}` metadata to name its inputs; see docs/formats.md")
    })
}

fn metadata<T: DeserializeOwned>(entry: &str) -> Result<Metadata<T>> {
    text::json(entry).at(format_args!("the `{KEY}` metadata"))
}

/// The game that a file names, from its start alone.
pub fn title(start: &[u8]) -> Option<Title> {
    Title::named(&metadata::<serde_json::Value>(&entry(start).ok()?).ok()?.game)
}

pub struct Reader<'a, T> {
    pub description: T,
    /// The command that made the model.
    pub command: String,
    tensors: SafeTensors<'a>,
}

impl<'a, T: DeserializeOwned> Reader<'a, T> {
    /// The game and the version are read first, so that a newer file or another game's is named as such.
    pub fn new(bytes: &'a [u8], wanted: Title) -> Result<Self> {
        let entry = entry(bytes)?;
        let Metadata { version, game, .. } = metadata::<serde_json::Value>(&entry)?;
        match Title::named(&game) {
            Some(title) if title == wanted => {}
            Some(other) => return Err(other.misplaced()),
            None => return Err(invalid!("this model plays {}, and quadrop has no such game", quote(&game))),
        }
        ensure!(
            (1..=VERSION).contains(&version),
            "this model has format version {version}, and quadrop reads versions 1 to {VERSION}"
        );
        let Metadata { own, command, .. } = metadata(&entry)?;
        Ok(Self { description: own, command, tensors: SafeTensors::deserialize(bytes).map_err(damaged)? })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok()
    }

    /// A tensor's numbers, of `N` bytes each, and the size of its last dimension.
    pub fn words<const N: usize>(
        &self,
        name: &str,
        dtype: Dtype,
        dimensions: usize,
    ) -> Result<(&'a [[u8; N]], usize)> {
        let (tensor, width) = self.tensor(name, dimensions)?;
        ensure!(tensor.dtype() == dtype, "{name} holds {}, and it must hold {dtype}", tensor.dtype());
        Ok((tensor.data().as_chunks().0, width))
    }

    fn tensor(&self, name: &str, dimensions: usize) -> Result<(TensorView<'a>, usize)> {
        let tensor = self.tensors.tensor(name).map_err(|_| invalid!("the tensor {name} is missing"))?;
        let shape = tensor.shape();
        ensure!(shape.len() == dimensions, "{name} cannot have the shape {shape:?}");
        let width = shape[dimensions - 1];
        Ok((tensor, width))
    }

    /// Like [`Self::words`], for floats of any width. They are rounded to F32, in which a network is saved.
    fn floats(&self, name: &str, dimensions: usize) -> Result<(Vec<f64>, usize)> {
        fn each<const N: usize>(bytes: &[u8], read: fn([u8; N]) -> f32) -> Vec<f64> {
            bytes.as_chunks().0.iter().map(|&word| read(word).into()).collect()
        }
        let (tensor, width) = self.tensor(name, dimensions)?;
        let floats = match tensor.dtype() {
            Dtype::F16 => each(tensor.data(), |word| f16::from_le_bytes(word).into()),
            Dtype::BF16 => each(tensor.data(), |word| bf16::from_le_bytes(word).into()),
            Dtype::F32 => each(tensor.data(), f32::from_le_bytes),
            Dtype::F64 => each(tensor.data(), |word| f64::from_le_bytes(word) as f32),
            other => return Err(invalid!("{name} holds {other}, and it must hold F16, BF16, F32 or F64")),
        };
        ensure!(!floats.is_empty(), "{name} is empty");
        Ok((floats, width))
    }

    /// Refuses the tensors that are not `wanted`, since a model that plays without them is another model.
    pub fn refuse_extras(&self, is_wanted: impl Fn(&str) -> bool, wanted: &str) -> Result<()> {
        let mut extras: Vec<_> = self.tensors.names().into_iter().filter(|name| !is_wanted(name)).collect();
        extras.sort_unstable();
        let names: Vec<_> = extras.iter().take(8).map(|name| quote(name)).collect();
        let hint = match extras.contains(&"scale") {
            true => ". `quadrop.torch.save` folds a `scale` into the first layer",
            false => "",
        };
        ensure!(extras.is_empty(), "this file has the extra tensor {}; {wanted}{hint}", names.join(", "));
        Ok(())
    }

    pub fn layers(&self) -> Result<Vec<Layer>> {
        let number = |name: &str| {
            let (number, part) = name.strip_prefix("layers.")?.split_once('.')?;
            number
                .parse::<u8>()
                .ok()
                .filter(|n| n.to_string() == number && ["weight", "bias"].contains(&part))
        };
        self.refuse_extras(
            |name| number(name).is_some(),
            "a network has only layers.N.weight and layers.N.bias",
        )?;
        // PyTorch's `Sequential` counts the activations too, but its file does not say which they were.
        let numbers: BTreeSet<_> = self.tensors.names().into_iter().filter_map(number).collect();
        let layer = |(expected, n): (usize, u8)| {
            ensure!(
                usize::from(n) == expected,
                "layers.{n} is out of turn; number the layers 0, 1, 2 and so on, and give a ReLU no number"
            );
            let (weights, inputs) = self.floats(&format!("layers.{n}.weight"), 2)?;
            let (biases, _) = self.floats(&format!("layers.{n}.bias"), 1)?;
            Ok(Layer { weights: weights.chunks(inputs).map(<[f64]>::to_vec).collect(), biases })
        };
        numbers.into_iter().enumerate().map(layer).collect()
    }
}

/// A tensor's name, type, shape and numbers.
type Tensor = (String, Dtype, Vec<usize>, Vec<u8>);

#[derive(Default)]
pub struct Writer {
    tensors: Vec<Tensor>,
    version: Option<u32>,
}

impl Writer {
    pub fn of_layers(layers: &[Layer]) -> Self {
        let words = |numbers: &[f64]| numbers.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect();
        let mut tensors = Vec::new();
        for (n, Layer { weights, biases }) in layers.iter().enumerate() {
            let shape = vec![weights.len(), weights[0].len()];
            tensors.push((format!("layers.{n}.weight"), Dtype::F32, shape, words(&weights.concat())));
            tensors.push((format!("layers.{n}.bias"), Dtype::F32, vec![biases.len()], words(biases)));
        }
        Self { tensors, ..Self::default() }
    }

    /// Says that no earlier version holds the model.
    pub fn needs_version(&mut self, version: u32) {
        self.version = self.version.max(Some(version));
    }

    pub fn add_list(&mut self, name: String, dtype: Dtype, words: Vec<[u8; 4]>) {
        self.add(name, dtype, vec![words.len()], words.into_flattened());
    }

    pub fn add(&mut self, name: String, dtype: Dtype, shape: Vec<usize>, bytes: Vec<u8>) {
        self.tensors.push((name, dtype, shape, bytes));
    }

    pub fn finish(self, title: Title, own: impl Serialize, command: &str, seed: u64) -> Vec<u8> {
        let (game, command) = (title.name().to_owned(), command.to_owned());
        let version = self.version.unwrap_or(1);
        let metadata = Metadata { version, game, own, command, seed: Some(seed) };
        let metadata = serde_json::to_string(&metadata).expect("a description is an object");
        let views = self.tensors.iter().map(|(name, dtype, shape, bytes)| {
            let view = TensorView::new(*dtype, shape.clone(), bytes);
            (name, view.expect("the data has the shape's size"))
        });
        safetensors::serialize(views, Some(HashMap::from([(KEY.to_owned(), metadata)])))
            .expect("the tensors are well formed")
    }
}
