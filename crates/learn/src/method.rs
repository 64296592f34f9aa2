//! The methods that train a Tetris model, as their options.

use std::path::PathBuf;

use quadrop_model::Model;
use quadrop_training::{Named, options};

/// A way to learn, with its options. [`Trainer::new`](super::Trainer::new) takes the options alone.
///
/// ```
/// use quadrop::learn::{Genetic, Method, Td, Trainer};
///
/// let methods: [Method; 2] = [Td::new().into(), Genetic::new().population(20).into()];
/// let trainers = methods.map(|method| Trainer::new(method).seconds(10.0));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// Temporal differences.
    Td(Td),
    /// A genetic algorithm.
    Genetic(Genetic),
    /// The noisy cross-entropy method.
    CrossEntropy(CrossEntropy),
    /// A policy gradient.
    Reinforce(Reinforce),
    /// Supervised learning of another player's moves.
    Imitation(Imitation),
}

macro_rules! into_method {
    ($($name:ident),*) => {$(
        impl From<$name> for Method {
            fn from(options: $name) -> Self {
                Self::$name(options)
            }
        }
    )*};
}
into_method!(Td, Genetic, CrossEntropy, Reinforce, Imitation);

impl Method {
    /// What `quadrop train` calls it.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Td(_) => "td",
            Self::Genetic(_) => "ga",
            Self::CrossEntropy(_) => "ce",
            Self::Reinforce(_) => "reinforce",
            Self::Imitation(_) => "imitate",
        }
    }
}

options! {
    /// Learns the logarithm of the risk of losing, by temporal differences. This trains the strongest players.
    ///
    /// The default is an MLP, for 120 seconds. A step learns from 2,048 new boards, or 8,192 for a pattern network.
    ///
    /// ```
    /// use quadrop::Rules;
    /// use quadrop::learn::{Td, Trainer};
    ///
    /// let trainer = Trainer::new(Td::new().gamma(0.9)).rules(Rules::classic(4)?);
    /// let report = trainer.features("holes,max_height").layers([4]).steps(1).run()?;
    /// assert_eq!(report.curve[0].samples, 2048);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Td {
        /// The discount on the risk of each later piece, below 1. The default is 0.98, or 0.997 for a pattern network.
        gamma: f64,
        /// The learning rate at the start. It falls to zero. The default is 0.008, or 0.002 for a pattern network.
        rate: f64,
        /// Plays an eighth of the games on shorter boards, down to this height.
        shortest: usize,
        /// For a pattern network, the share of a preview's worth that the targets count, from 0, the default, to 1.
        /// More suits a search, and less suits greedy play.
        foresight: f64,
    }
}

options! {
    /// Evolves weights by selection, crossover and mutation.
    ///
    /// The default is a linear model on the classic features, for 60 seconds. A step is a generation.
    ///
    /// ```
    /// use quadrop::learn::{Genetic, Trainer};
    ///
    /// let trainer = Trainer::new(Genetic::new().population(6).mutation(0.3));
    /// println!("{}", trainer.rules(quadrop::Rules::classic(4)?).steps(2).run()?.curve[1]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Genetic {
        /// Candidates in a generation, from 4 to 2,000. The default is 100, or 40 for a network.
        population: usize,
        /// The size of a mutation at the start, as a share of the weights' size. The default is 0.2, or 0.5 for a
        /// network.
        mutation: f64,
    }
}

options! {
    /// Tunes weights by the noisy cross-entropy method.
    ///
    /// The default is a linear model on the classic features, for 60 seconds. A step is a generation.
    ///
    /// ```
    /// use quadrop::learn::{CrossEntropy, Trainer};
    ///
    /// let trainer = Trainer::new(CrossEntropy::new().population(6).noise(0.1)).features("holes,bumpiness");
    /// println!("{}", trainer.rules(quadrop::Rules::classic(4)?).steps(2).run()?.curve[1]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct CrossEntropy {
        /// Candidates in a generation, from 4 to 2,000. The default is 100, or 40 for a network.
        population: usize,
        /// The noise added to each weight at the start, as a share of the weights' size. The default is 0.2.
        noise: f64,
    }
}

options! {
    /// Learns a policy by REINFORCE with a baseline.
    ///
    /// The default is an MLP, for 300 seconds. A step is 192 rollouts of 12 pieces.
    ///
    /// ```
    /// use quadrop::learn::{NetKind, Reinforce, Trainer};
    ///
    /// let trainer = Trainer::new(Reinforce::new().rate(0.05)).net(NetKind::Linear);
    /// println!("{}", trainer.rules(quadrop::Rules::classic(4)?).steps(1).run()?.curve[0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Reinforce {
        /// The learning rate at the start. It falls to zero. The default is 0.003, or 0.1 for a linear model.
        rate: f64,
    }
}

options! {
    /// Learns to play the moves of a teacher, or of recordings. It is graded by its agreement on held-out games.
    ///
    /// The default is an MLP taught by the model `mlp`, for 120 seconds. A step learns from 128 moves.
    ///
    /// ```
    /// use quadrop::Model;
    /// use quadrop::learn::{Imitation, NetKind, Trainer};
    ///
    /// let imitation = Imitation::new().teacher(Model::builtin("dt10")?);
    /// let report = Trainer::new(imitation).net(NetKind::Linear).stages([20]).run()?;
    /// println!("{:.0}% agreement", report.curve[0].grade);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Imitation {
        /// The learning rate at the start. It falls to zero. The default is 0.005, or 0.1 for a linear model.
        rate: f64,
        ;
        teacher: Option<Named<Model>>,
        data: Vec<PathBuf>,
    }
}

impl Imitation {
    /// Learns this model's greedy moves, in place of any data.
    #[must_use]
    pub fn teacher(self, model: Model) -> Self {
        Self {
            teacher: Some(Named { text: model.name().to_owned(), value: model }),
            data: Vec::new(),
            ..self
        }
    }

    /// Learns from recordings or files of fumens, in place of a teacher.
    ///
    /// Recordings set the rules. A fumen names none, so it has the trainer's if any are given, or else guideline rules.
    #[must_use]
    pub fn data(self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { teacher: None, data: paths.into_iter().map(Into::into).collect(), ..self }
    }
}
