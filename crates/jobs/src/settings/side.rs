//! One of several players, as a command names it.

use std::path::Path;

use quadrop_base::error::{Place, Result, Setting, ensure, invalid, quote};
use quadrop_base::keywords::Keywords;
use quadrop_model::Goal;
use quadrop_run::Control;
use quadrop_run::settings::{MachineSettings, exclusive};

use super::PlayerSettings;
use crate::AnyPlayer;

/// One of the players of a comparison or a match.
///
/// ```
/// use quadrop::settings::{CompareSettings, Keywords, Side};
/// use quadrop::{AnyPlayer, Bot, Control, Model};
///
/// let own = AnyPlayer::new(Bot::new(Model::builtin("lee")?));
/// let sides = [Side::Own(own), Side::Text("dt10,preset=greedy".into())];
/// let settings = CompareSettings::from_keywords(Keywords::default().with("height", 6).with("steps", 2))?;
/// assert_eq!(settings.run_all(&sides, &Control::new())?.ranking, [1, 0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Side {
    /// As it is typed: a model with any settings of its own after commas, such as `mlp,preview=0,beam=6,3`, or
    /// `bot=COMMAND` with any settings before it, such as `think=0.1,bot=./mine --depth 2`.
    Text(String),
    /// A player of your own.
    Own(AnyPlayer),
}

impl Side {
    pub(super) fn own(&self) -> Option<&AnyPlayer> {
        if let Self::Own(player) = self { Some(player) } else { None }
    }

    /// Says which side an error is about.
    pub(super) fn blame<T>(&self, result: Result<T>) -> Result<T> {
        match self {
            Self::Text(text) => result.at(quote(text)),
            Self::Own(_) => result,
        }
    }
}

/// The settings of several sides.
pub(super) struct Sides {
    /// If any side is a bot or attacks, the rules default to guideline for all.
    pub shared: PlayerSettings,
    /// Each side's whole settings, or `None` for a player of the user's own.
    pub each: Vec<Option<PlayerSettings>>,
}

impl PlayerSettings {
    /// Shares these settings among the sides. A bot or an attacker that is given no preview gets `far_preview`.
    pub(super) fn of_sides(
        &self,
        sides: &[Side],
        far_preview: Option<usize>,
        control: &Control,
    ) -> Result<Sides> {
        let [model, bot] = ["model", "bot"].map(Setting);
        ensure!(self.model.is_none(), "each side names its own model, so leave out {model}");
        ensure!(self.outside.bot.is_none(), "a bot is a side, written bot=COMMAND, so leave out {bot}");
        let read = |side: &Side| match side {
            Side::Text(text) => side.blame(Self::of_side(text)).map(|own| Some((own.goal(control), own))),
            Side::Own(_) => Ok(None),
        };
        let all = sides.iter().map(read).collect::<Result<Vec<_>>>()?;
        let goals: Vec<_> = all.iter().flatten().filter_map(|side| side.0).collect();
        let (has_bot, has_attacker) =
            (goals.len() < all.iter().flatten().count(), goals.contains(&Goal::Attack));
        self.refuse_other_objectives(&goals)?;
        match (has_bot, has_attacker) {
            (true, _) => {}
            (false, true) => {
                exclusive(("nodes", self.nodes.is_some()), ("think", self.outside.think.is_some()))?;
                self.outside.refuse_patience()?;
            }
            (false, false) => self.outside.refuse_strays()?,
        }
        let takes_none = |side: &Option<_>| matches!(side, Some((None | Some(Goal::Attack), _)));
        if let Some(name) = self.search_setting().filter(|_| all.iter().all(takes_none) && !self.is_java()) {
            return Err(invalid!(
                "{} is for a side that survives or scores, and there is none",
                Setting(name)
            ));
        }
        let shared = if has_bot || has_attacker { self.for_bots() } else { self.clone() };
        let whole = |(goal, own): (Option<Goal>, Self)| {
            let whole = own.over(&shared.suiting(goal));
            let sees_far = goal.is_none_or(|goal| goal == Goal::Attack);
            Self { preview: whole.preview.or(far_preview.filter(|_| sees_far)), ..whole }
        };
        let each = all.into_iter().map(|side| side.map(whole)).collect();
        Ok(Sides { shared, each })
    }

    /// What a side's model plays for. An outside bot does not say, and a model that cannot be read is refused later.
    fn goal(&self, control: &Control) -> Option<Goal> {
        let strategy = self.named_strategy(control).ok().flatten();
        self.outside.bot.is_none().then(|| strategy.map_or(Goal::Survive, |strategy| strategy.goal()))
    }

    /// Those of these shared settings that mean something to a side with this goal.
    fn suiting(&self, goal: Option<Goal>) -> Self {
        let (is_attacker, is_bot) = (goal == Some(Goal::Attack), goal.is_none());
        let mut own = if is_attacker || is_bot { self.without_search() } else { self.clone() };
        own.outside.think = self.outside.think.filter(|_| is_bot || is_attacker && self.nodes.is_none());
        own.outside.patience = self.outside.patience.filter(|_| is_bot);
        own.machine.backend = self.machine.backend.filter(|_| !is_bot);
        own.objective = self.objective.filter(|_| !is_bot);
        own.nodes = self.nodes.filter(|_| is_attacker);
        own.safety = self.safety.filter(|_| goal == Some(Goal::Score));
        own
    }

    /// Reads a [`Side::Text`].
    fn of_side(text: &str) -> Result<Self> {
        let mut keywords = Keywords::default();
        // A file's name may hold commas and `=` too, so the longest start that names a file is the model.
        let ends = text.match_indices(',').map(|comma| comma.0).chain([text.len()]);
        let file_end = ends.rev().find(|&end| Path::new(&text[..end]).is_file());
        let mut parts: Vec<String> = Vec::new();
        let mut rest = Some(text);
        if let Some(end) = file_end {
            keywords.push("model", vec![text[..end].into()]);
            rest = text.get(end + 1..);
        }
        let has_bot = text.split(',').any(|part| part.trim_start().starts_with("bot="));
        while let Some(left) = rest {
            if let Some(command) = left.trim_start().strip_prefix("bot=") {
                keywords.push("bot", vec![command.into()]);
                break;
            }
            let part;
            (part, rest) = left.split_once(',').map_or((left, None), |(part, rest)| (part, Some(rest)));
            let is_setting = part.contains('=') || part.starts_with("no-");
            match parts.last_mut() {
                None if file_end.is_none() && !(has_bot && is_setting) => parts.push(format!("model={part}")),
                // A comma that no `name=` follows belongs to the value before it, as in `beam=6,3`.
                Some(last) if !is_setting => last.extend([",", part]),
                _ => parts.push(part.trim().to_owned()),
            }
        }
        for part in &parts {
            let (name, value) = part.split_once('=').unzip();
            keywords.push(name.unwrap_or(part), value.into_iter().map(Into::into).collect());
        }
        let side = Self::from_keywords(keywords)?;
        let [threads, backend] = ["threads", "backend"].map(Setting);
        ensure!(
            side.machine == MachineSettings::default(),
            "{threads} and {backend} are for all sides at once"
        );
        Ok(side)
    }
}
