//! What a player values: feature names, weights, and the files that hold them.

mod attack_net;
mod builtin;
mod calm;
mod cnn;
mod feature;
mod feature_names;
mod fixed_point;
mod java;
mod linear;
mod mdptetris;
mod network;
mod patterns;
mod tensor_file;
mod terms;
mod weight_lines;

use std::path::Path;
use std::sync::Arc;

pub use attack_net::{AttackNet, AttackRow};
pub use builtin::{ATTACK_TERMS_MODEL, DEFAULT_MODEL, FORMER_DEFAULT_MODEL, first_pass};
pub use calm::{CalmNet, CalmSteps, NarrowRow, SurfaceRow};
pub use cnn::{Cnn, PATCH};
pub use feature::{Feature, FeatureSet, Set};
pub use java::{JAVA_DIVISORS, JAVA_INPUTS, java_bonus};
pub use linear::Linear;
pub use network::{Network, Output, View};
pub use patterns::{Family, FixedLayer, PatternNet, Table};
use quadrop_base::container::{self, Title};
use quadrop_base::error::{Place, Result, Setting, ensure, invalid, quote};
use quadrop_base::text::{self, Notes, with_notes};
use quadrop_base::{Layer, files};
pub use terms::{AttackTerm, Objective, ScoreTerm, Terms};
pub use weight_lines::read_weights;

/// Columns on every board.
pub const WIDTH: usize = 10;
/// The most rows that features are counted on, and the tallest classic board.
pub const MAX_HEIGHT: usize = 24;

/// The comment in a weights file that gives its source.
const MADE_BY: &str = "# Made by: ";
/// The largest model file.
const LIMIT_MB: u64 = 16;

/// A way to value placements, for survival, score or attack: weights or a network. Cloning one is cheap.
///
/// ```
/// use quadrop::model::Feature;
/// use quadrop::Model;
///
/// let published = Model::builtin("dellacherie")?;
/// let mine = Model::linear([(Feature::HOLES, -4.0), (Feature::LANDING_HEIGHT, -1.0)])?;
/// assert_ne!(published.name(), mine.name());
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    name: String,
    source: String,
    weights: Arc<Weights>,
    warnings: Arc<[String]>,
}

#[derive(Debug, PartialEq)]
pub enum Weights {
    Linear(Linear),
    Network(Network),
    Cnn(Cnn),
    Patterns(PatternNet),
    Terms(Terms),
    /// One for each of some rule sets. The first also plays under any others.
    Attack(Vec<AttackNet>),
}

impl Weights {
    /// The features that must be counted, and the part of a tall board that they are counted on.
    pub fn reads(&self) -> (FeatureSet, Option<View>) {
        match self {
            Self::Linear(linear) => (linear.terms().map(|term| term.0).collect(), None),
            Self::Network(Network { inputs, view, .. }) => {
                (inputs.iter().copied().chain(view.map(|_| Feature::HEADROOM)).collect(), *view)
            }
            Self::Terms(_) | Self::Attack(_) => (FeatureSet::default(), None),
            Self::Cnn(cnn) => (FeatureSet::default(), Some(cnn.view())),
            Self::Patterns(net) => (FeatureSet::default(), Some(net.view)),
        }
    }

    /// Whether the output is a log risk.
    pub fn predicts_risk(&self) -> bool {
        matches!(self, Self::Patterns(_) | Self::Network(Network { output: Output::LogRisk, .. }))
    }
}

impl Model {
    #[doc(hidden)]
    pub fn new(name: &str, source: &str, weights: Weights) -> Self {
        let (name, source) = (name.to_owned(), source.to_owned());
        Self { name, source, weights: Arc::new(weights), warnings: Arc::default() }
    }

    #[doc(hidden)]
    pub fn of_terms(terms: Terms, source: &str) -> Self {
        Self::new(&terms.objective.to_string(), source, Weights::Terms(terms))
    }

    /// The guesses that training for score or for attack starts from.
    #[doc(hidden)]
    pub fn untrained(objective: Objective) -> Self {
        let is_attack = objective == Objective::Attack;
        let text = if is_attack { quadrop_models::ATTACK_START } else { quadrop_models::SCORE_START };
        Self::from_bytes(text.as_bytes()).expect("a test loads every shipped model")
    }

    /// What it plays for.
    pub fn objective(&self) -> Objective {
        match self.weights() {
            Weights::Terms(terms) => terms.objective,
            Weights::Attack(_) => Objective::Attack,
            _ => Objective::Survive,
        }
    }

    /// Refuses a model that plays for something else.
    #[doc(hidden)]
    pub fn require(&self, objective: Objective) -> Result<()> {
        let (name, own) = (quote(&self.name), self.objective());
        ensure!(own == objective, "{name} is for {} {own}, not {objective}", Setting("objective"));
        Ok(())
    }

    /// The weights of a model for score or for attack.
    #[doc(hidden)]
    pub fn terms_for(&self, objective: Objective) -> Result<&Terms> {
        self.require(objective)?;
        if let Weights::Terms(terms) = self.weights() {
            Ok(terms)
        } else {
            Err(invalid!(
                "{} is a network, and has no terms; {ATTACK_TERMS_MODEL} has those for attack",
                quote(&self.name)
            ))
        }
    }

    /// The name and the weight of each feature or term, unless it is a network.
    pub fn named_weights(&self) -> Option<Vec<(&'static str, f64)>> {
        match self.weights() {
            Weights::Linear(linear) => {
                Some(linear.terms().map(|(feature, weight)| (feature.name(), weight)).collect())
            }
            Weights::Terms(terms) => Some(terms.named().collect()),
            _ => None,
        }
    }

    /// A model that ships with quadrop. `quadrop models` lists them.
    ///
    /// A build for WebAssembly has no networks. There, the error is an [`Io`](quadrop_base::Error::Io) that names the file
    /// in models/ to [supply](Self::supply).
    pub fn builtin(name: &str) -> Result<Self> {
        let unknown = || invalid!("no model is called {}; {}", quote(name), builtin::names());
        builtin::find(name).ok_or_else(unknown)?.model()
    }

    /// Gives a build for WebAssembly the contents of one of its networks' files.
    pub fn supply(file: &str, bytes: &[u8]) -> Result<()> {
        let model = Self::from_bytes(bytes).at(file)?;
        builtin::supplied().push((file.to_owned(), model));
        Ok(())
    }

    /// The name of every model that ships with quadrop, whatever it plays for, starting with the default.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::BUILTINS.iter().map(|builtin| builtin.name)
    }

    /// Whether a model of this name ships with quadrop.
    pub fn is_builtin(name: &str) -> bool {
        builtin::find(name).is_some()
    }

    /// Every model that ships with quadrop and plays to survive, starting with the default.
    pub fn builtins() -> impl Iterator<Item = Self> {
        builtin::BUILTINS
            .iter()
            .flat_map(builtin::Builtin::model)
            .filter(|model| model.objective() == Objective::Survive)
    }

    /// A weighted sum of features. Higher is better. A [`Feature`] parses from any name that a weights file takes.
    pub fn linear(weights: impl IntoIterator<Item = (Feature, f64)>) -> Result<Self> {
        Ok(Self::new("linear", "", Weights::Linear(Linear::new(weights)?)))
    }

    /// Reads a weights file, a safetensors network, or a network in the original Java program's JSON layout.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // An n-tuple network is far past the limit, and its size is not what is wrong with it.
        let bytes =
            files::read(path, LIMIT_MB).or_else(|error| match container::title(&files::start(path)) {
                Some(Title::Twenty48) => Err(Title::Twenty48.misplaced()).in_file(path),
                _ => Err(error),
            })?;
        let model = Self::from_bytes(&bytes).in_file(path)?;
        let name = path.display().to_string();
        let warnings = model.warnings.iter().map(|warning| format!("{name}, {warning}")).collect();
        Ok(Self { name, warnings, ..model })
    }

    /// Reads the contents of any file that [`Model::load`] takes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        files::check_size(bytes.len() as u64, LIMIT_MB)?;
        if container::recognises(bytes) {
            let (weights, source) = tensor_file::read(bytes)?;
            return Ok(Self::new("network", &source, weights));
        }
        ensure!(
            !(bytes.starts_with(b"quadrop ") && bytes.contains(&0)),
            "this is a recording or a checkpoint, and not a model"
        );
        let text = text::decode(bytes)?;
        let (model, warnings) = with_notes(|notes| Self::from_text(&text, notes));
        Ok(Self { warnings: warnings.into(), ..model? })
    }

    fn from_text(text: &str, notes: &mut Notes) -> Result<Self> {
        let object = text::lines(text).find(|(_, line)| line.starts_with('{'));
        let Some((first, _)) = object.filter(|_| java::recognises(text)) else {
            let source = text.lines().find_map(|line| line.strip_prefix(MADE_BY)).unwrap_or_default();
            return Ok(match Terms::recognises(text) {
                true => Self::of_terms(Terms::read(text, notes)?, source),
                false => Self::new("linear", source, Weights::Linear(Linear::read(text, notes)?)),
            });
        };
        // What stands above JSON is a title, and blank lines in its place keep the line numbers.
        let (title, json) = text.split_at(text.split_inclusive('\n').take(first - 1).map(str::len).sum());
        let refuse = |_, _| Err(invalid!("this weight stands outside the JSON object below it"));
        read_weights(title, 1, notes, str::parse::<Feature>, refuse)?;
        let json = "\n".repeat(first - 1) + json;
        Ok(Self::new("network", "", Weights::Network(java::parse(&json)?)))
    }

    /// What its file held that was skipped, such as a title. Each names its line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The built-in model with this name, or else the file at this path.
    pub fn find(name: &str) -> Result<Self> {
        builtin::find(name).map(builtin::Builtin::model).unwrap_or_else(|| {
            ensure!(
                Path::new(name).exists(),
                "{} is neither a file nor a model; {}",
                quote(name),
                builtin::names()
            );
            Self::load(name)
        })
    }

    /// The built-in name, or the path that the model was read from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same model, which results call by another name.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Where the weights came from: a publication, or the command that trained them. Empty if unknown.
    pub fn source(&self) -> &str {
        &self.source
    }

    #[doc(hidden)]
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    #[doc(hidden)]
    pub fn network(&self) -> Option<&Network> {
        match self.weights() {
            Weights::Network(network) => Some(network),
            _ => None,
        }
    }

    /// The tables for calm boards, if it is a pattern network that has them.
    #[doc(hidden)]
    pub fn calm(&self) -> Option<&CalmNet> {
        if let Weights::Patterns(net) = self.weights() { net.calm.as_ref() } else { None }
    }

    /// Its networks for attack, if it has any.
    #[doc(hidden)]
    pub fn attack_nets(&self) -> &[AttackNet] {
        if let Weights::Attack(nets) = self.weights() { nets } else { &[] }
    }

    /// The network, if it has the original Java program's layout.
    #[doc(hidden)]
    pub fn java_network(&self) -> Option<&Network> {
        self.network().filter(|network| network.output == Output::Java)
    }

    /// Its kind and the sizes of its layers, such as `MLP 51-32-32-1`.
    pub fn shape(&self) -> String {
        let hidden: String = self.hidden_sizes().iter().map(|size| format!("{size}-")).collect();
        match self.weights() {
            Weights::Linear(_) => "linear".to_owned(),
            Weights::Terms(terms) => format!("{} terms", terms.weights.len()),
            Weights::Network(network) => format!("MLP {}-{hidden}1", network.inputs.len()),
            Weights::Cnn(_) => format!("CNN {hidden}1"),
            Weights::Patterns(_) => format!("patterns {hidden}1"),
            Weights::Attack(_) => format!("attack patterns {hidden}1"),
        }
    }

    /// The weights of a linear model, as [`Model::linear`] takes them.
    pub fn linear_weights(&self) -> Option<Vec<(Feature, f64)>> {
        if let Weights::Linear(linear) = self.weights() { Some(linear.terms().collect()) } else { None }
    }

    /// Writes the file that [`Model::load`] reads, atomically: text for linear weights, and safetensors for a network.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), &self.to_bytes())
    }

    /// What [`Model::save`] writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_file(&self.source, 0)
    }

    /// The features that it reads. A network that sees the raw board has none.
    pub fn inputs(&self) -> Vec<Feature> {
        match self.weights() {
            Weights::Linear(linear) => linear.terms().map(|term| term.0).collect(),
            Weights::Network(network) => network.inputs.clone(),
            Weights::Cnn(_) | Weights::Patterns(_) | Weights::Terms(_) | Weights::Attack(_) => Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn hidden_sizes(&self) -> Vec<usize> {
        match self.weights() {
            Weights::Linear(_) | Weights::Terms(_) => Vec::new(),
            Weights::Network(network) => network.hidden_sizes(),
            Weights::Cnn(cnn) => cnn.sizes().to_vec(),
            Weights::Patterns(net) => net.sizes().to_vec(),
            Weights::Attack(_) => vec![AttackNet::UNITS],
        }
    }

    /// The contents of this model's file, which names the command and seed that made it.
    #[doc(hidden)]
    pub fn to_file(&self, command: &str, seed: u64) -> Vec<u8> {
        match self.weights() {
            Weights::Linear(linear) => format!("{MADE_BY}{command}\n{linear}").into_bytes(),
            Weights::Terms(terms) => format!("{MADE_BY}{}\n{terms}", text::printable(command)).into_bytes(),
            Weights::Network(network) if network.output == Output::Java => java::write(network),
            Weights::Network(network) => tensor_file::write_mlp(network, command, seed),
            Weights::Cnn(cnn) => tensor_file::write_cnn(cnn, command, seed),
            Weights::Patterns(net) => tensor_file::write_patterns(net, command, seed),
            Weights::Attack(nets) => tensor_file::write_attack(nets, command, seed),
        }
    }

    /// A checksum of the weights. The name and the source are left out, and so are a pattern network's calm tables,
    /// which are made from its weights and belong to its search.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> String {
        let mut crc = crc32fast::Hasher::new();
        match self.weights() {
            Weights::Linear(linear) => {
                for (feature, weight) in linear.terms() {
                    crc.update(feature.name().as_bytes());
                    crc.update(&weight.to_le_bytes());
                }
            }
            Weights::Network(network) => network.feed(&mut |bytes| crc.update(bytes)),
            Weights::Terms(terms) => {
                terms.weights.iter().for_each(|weight| crc.update(&weight.to_le_bytes()))
            }
            Weights::Patterns(net) => net.feed(&mut |bytes| crc.update(bytes)),
            Weights::Attack(nets) => {
                for net in nets {
                    crc.update(&net.frame_cost.to_le_bytes());
                    crc.update(&tensor_file::bytes(net.rows().as_flattened()));
                }
            }
            Weights::Cnn(cnn) => {
                cnn.layers.iter().flat_map(Layer::numbers).for_each(|x| crc.update(&x.to_le_bytes()))
            }
        }
        format!("{:08x}", crc.finalize())
    }
}

/// Reads the text of a weights file.
impl std::str::FromStr for Model {
    type Err = quadrop_base::Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text.as_bytes())
    }
}
