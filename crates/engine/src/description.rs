//! What a player says about itself. That of a built-in player is enough to make the player again.

use quadrop_base::error::{Result, invalid, quote};
use quadrop_game::{MAX_PREVIEW, Rules};
use quadrop_model::{ATTACK_TERMS_MODEL, Model, Objective, Output};
use quadrop_simd::Backend;

use crate::AnyPlayer;
use crate::attack::Attacker;
use crate::search::{Bot, Lookahead};

/// A player's name, and whatever it knows to decide its moves.
///
/// ```
/// use quadrop::{Bot, Lookahead, Model, Player};
///
/// let mut description = Bot::new(Model::builtin("dt20")?).describe();
/// description.lookahead = Some(Lookahead::TWO_PIECE);
/// assert_eq!(description.player()?.preview(), 1);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Description {
    /// The model's name, a program's command, or else the name of the player's type.
    pub name: String,
    /// The pieces that it sees after the current one.
    pub preview: usize,
    /// The most that it uses, if it is shown more.
    pub sight: usize,
    /// What its values mean, if it gives any.
    pub output: Option<Output>,
    /// A built-in player's model.
    pub model: Option<Model>,
    /// The instruction set that the model runs on.
    pub backend: Option<Backend>,
    /// A [`Bot`]'s search.
    pub lookahead: Option<Lookahead>,
    /// For score, the price on risk.
    pub safety: Option<f64>,
    /// For attack, the moves that are scored for each one that is made.
    pub nodes: Option<u64>,
    /// The seconds for each move, of an attacker or of another program.
    pub think: Option<f64>,
    /// The command that starts the player, if it is another program.
    pub command: Option<String>,
}

impl Description {
    /// A player of which nothing more is known.
    pub fn new(name: &str, preview: usize) -> Self {
        let preview = preview.min(MAX_PREVIEW);
        Self { name: name.to_owned(), preview, sight: preview, ..Self::default() }
    }

    /// That of a [`Bot`] with this model, which need not be made.
    pub fn of_model(model: &Model, lookahead: Lookahead, backend: Backend) -> Self {
        let output = Some(if model.weights().predicts_risk() { Output::LogRisk } else { Output::Value });
        let known = Self::new(model.name(), lookahead.preview());
        Self {
            output,
            model: Some(model.clone()),
            backend: Some(backend),
            lookahead: Some(lookahead),
            ..known
        }
    }

    /// The built-in player that it describes. A [`Bot`] takes its preview from the lookahead.
    pub fn player(&self) -> Result<Box<dyn AnyPlayer>> {
        let model = self.model.as_ref().ok_or_else(|| invalid!("{} is not a model", quote(&self.name)))?;
        let backend = self.backend.unwrap_or_default();
        if model.objective() == Objective::Attack {
            let attacker = Attacker::new(model)?.backend(backend).with_preview(self.preview)?;
            let attacker = self.nodes.into_iter().try_fold(attacker, Attacker::nodes)?;
            return Ok(Box::new(self.think.into_iter().try_fold(attacker, Attacker::seconds)?));
        }
        let bot = Bot::build(model, self.lookahead.unwrap_or(Lookahead::GREEDY), backend);
        Ok(Box::new(self.safety.into_iter().try_fold(bot, Bot::safety)?))
    }

    /// What its model plays for.
    pub fn objective(&self) -> Option<Objective> {
        self.model.as_ref().map(Model::objective)
    }

    /// Refuses rules that the player cannot play, or that make its search too large.
    pub fn check_for(&self, rules: Rules) -> Result<()> {
        if self.objective() == Some(Objective::Attack) {
            rules.require_guideline("attack")?;
        }
        self.lookahead.map_or(Ok(()), |lookahead| lookahead.check_for(rules).map(drop))
    }

    /// About the most placements that one move can score.
    pub fn most_evaluations(&self) -> f64 {
        self.nodes.map_or_else(
            || self.lookahead.unwrap_or(Lookahead::GREEDY).most_evaluations(),
            |nodes| nodes as f64,
        )
    }

    /// What a checkpoint knows its model by. The built-in attacker keeps the checksum of its terms, so that its runs go
    /// on when its networks change.
    pub fn checksum(&self) -> Option<String> {
        let terms = || Model::builtin(ATTACK_TERMS_MODEL).expect("it is built in");
        self.model.as_ref().map(|model| {
            if model.name() == "attack" && !model.attack_nets().is_empty() {
                terms().fingerprint()
            } else {
                model.fingerprint()
            }
        })
    }

    /// Changes whenever the moves do of a player whose settings and weights are the same. A checkpoint keeps it, so that a
    /// run can say when it goes on with a player that has changed.
    pub fn revision(&self) -> u32 {
        if let Some(model) = self.model.as_ref().filter(|model| !model.attack_nets().is_empty()) {
            return u32::from_str_radix(&model.fingerprint(), 16).expect("a checksum is hexadecimal");
        }
        let (Some(model), Some(Output::LogRisk)) = (&self.model, self.output) else { return 0 };
        let is_auto = self.lookahead.is_some_and(|lookahead| lookahead.beam().caution().is_some());
        1 + model.calm().filter(|_| is_auto).map_or(0, |calm| calm.checksum() >> 1)
    }
}
