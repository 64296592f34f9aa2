//! The methods that train a 2048 model, as their options.

use quadrop_base::keywords::choices;
use quadrop_training::options;

/// A way to learn, with its options. [`Trainer::new`](super::Trainer::new) takes the options alone.
///
/// ```
/// use quadrop::twenty48::{Dqn, Method, NTupleTd, Trainer};
///
/// let methods: [Method; 2] = [Dqn::new().into(), NTupleTd::new().into()];
/// let trainers = methods.map(|method| Trainer::new(method).seconds(60.0));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// Deep Q-learning.
    Dqn(Dqn),
    /// Temporal differences on an n-tuple network.
    NTupleTd(NTupleTd),
}

impl From<Dqn> for Method {
    fn from(options: Dqn) -> Self {
        Self::Dqn(options)
    }
}

impl From<NTupleTd> for Method {
    fn from(options: NTupleTd) -> Self {
        Self::NTupleTd(options)
    }
}

choices! {
    /// The settings that a [`Dqn`] starts from. docs/2048.md lists them.
    ///
    /// ```
    /// assert_eq!(quadrop::twenty48::DqnPreset::Tuned.to_string(), "tuned");
    /// ```
    pub enum DqnPreset {
        /// What measured best.
        Tuned = "tuned",
        /// The published configuration.
        Classic = "classic",
    }
}

options! {
    /// Trains a deep Q-network, 192 → 256 → 128 → 4.
    ///
    /// The default is 70,000 games, or 1,000 with the classic preset. The tuned preset learns the risk of losing,
    /// unless a reward is given.
    ///
    /// ```
    /// use quadrop::twenty48::{Dqn, DqnPreset, Trainer};
    ///
    /// let report = Trainer::new(Dqn::new().preset(DqnPreset::Classic).batch(8)).steps(1).run()?;
    /// println!("{}", report.curve[0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Dqn {
        /// The settings that the others override. The default is the tuned ones.
        preset: DqnPreset,
        /// The discount on each later reward, up to 1.
        gamma: f64,
        /// The learning rate at the start.
        rate: f64,
        /// Boards in a batch, up to 4,096.
        batch: usize,
        /// Boards that the replay holds, up to 10 million.
        replay: usize,
        /// Games between copies to the target network.
        target_every: u64,
        /// The chance of a random move starts at 1, and is multiplied by this after each game.
        epsilon_decay: f64,
        /// The least chance of a random move.
        least_epsilon: f64,
        /// The reward for each point scored. The default is 1.
        merge_reward: f64,
        /// The reward for ending a game with 2048 or more. The default is 10,000.
        win_reward: f64,
        /// The reward for each move that leaves the largest tile in a corner. The default is 0.
        corner_reward: f64,
        /// The reward for each move that the game survives. The default is 0.
        survival_reward: f64,
        /// The network learns this many times log2(1 + a move's rewards). The default is 0.1.
        reward_scale: f64,
    }
}

choices! {
    /// How an error moves the weights of an n-tuple network.
    ///
    /// ```
    /// assert_eq!("tc".parse().ok(), Some(quadrop::twenty48::UpdateRule::Tc));
    /// ```
    pub enum UpdateRule {
        /// Temporal coherence: each weight's rate falls as its errors cancel out.
        Tc = "tc",
        /// Plain TD(0), which is faster and takes a third of the memory.
        Td = "td",
    }
}

options! {
    /// Trains an n-tuple network, by temporal differences on the boards that slides leave.
    ///
    /// The default is 100,000 games, and takes up to 1.5 GB of memory.
    ///
    /// ```
    /// use quadrop::twenty48::{NTupleTd, Trainer, UpdateRule};
    ///
    /// let method = NTupleTd::new().tuples("0123,4567").update(UpdateRule::Td);
    /// println!("{}", Trainer::new(method).stages([20]).run()?.curve[0]);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct NTupleTd {
        /// How an error moves the weights. The default is temporal coherence.
        update: UpdateRule,
        /// The learning rate, shared among a board's weights. The default is 0.5, or 0.1 for plain TD(0).
        rate: f64,
        /// The share of games that start where the last one made its largest tile, which speeds the learning of
        /// late play. The default is 0.
        restarts: f64,
        ;
        tuples: Option<String>,
    }
}

impl NTupleTd {
    /// `4x6`, which is the default, `8x6`, or up to 16 tuples of up to 6 cells, which are numbered 0 to f row by
    /// row: `0123,4567,0145`.
    #[must_use]
    pub fn tuples(self, list: impl Into<String>) -> Self {
        Self { tuples: Some(list.into()), ..self }
    }
}
