//! One of several players, as a command names it.

use std::path::Path;

use quadrop_base::error::{Place, Result, Setting, ensure, quote};
use quadrop_base::keywords::{Keywords, Options, Word};
use quadrop_engine::AnyPlayer;
use quadrop_model::Model;
use quadrop_run::Control;

use super::{Kind, ModelChoice, Settings};
use crate::Conditions;

/// The most sides in a grid.
const MAX_GRID: usize = 256;
/// The start of the one setting of a side that belongs to a match, and not to its player.
const PPS: &str = "pps=";

/// One of the players of a comparison or a match.
///
/// ```
/// use quadrop::settings::Side;
/// use quadrop::{Bot, Comparison, Control, Model, Rules};
///
/// let sides = [Side::Own(Box::new(Bot::new(Model::builtin("lee")?))), Side::Text("dt10,preset=greedy".into())];
/// let report = Comparison::new(Rules::classic(6)?).steps(2).attempt(&sides, &Control::new())?.done;
/// assert_eq!(report.sides.len(), 2);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Side<'a> {
    /// As it is typed: a model with any settings of its own after commas, such as `mlp,preview=0,beam=6,3`, or
    /// `bot=COMMAND` with any settings before it, such as `think=0.1,bot=./mine --depth 2`.
    Text(String),
    /// A model that is loaded, which plays with the shared settings.
    Model(Model),
    /// A player of your own.
    Own(Box<dyn AnyPlayer + 'a>),
}

/// A side that is ready to play.
#[derive(Clone)]
pub(crate) struct Entrant<'a> {
    pub name: String,
    pub conditions: Conditions,
    pub player: Box<dyn AnyPlayer + 'a>,
    /// Its whole settings.
    pub settings: Settings,
    /// Its own pace in a match.
    pub pps: Option<f64>,
}

impl Side<'_> {
    /// A side for each choice among the values that it lists between bars. A file's name and a bot's command stay whole.
    pub(crate) fn grid(&self) -> Result<Vec<Self>> {
        let Self::Text(text) = self else { return Ok(vec![self.clone()]) };
        let (file, settings, bot) = split(text);
        if !settings.iter().any(|setting| setting.contains('|')) {
            return Ok(vec![self.clone()]);
        }
        let mut grid = vec![Vec::from_iter(file.map(str::to_owned))];
        for setting in &settings {
            let (name, values) = setting.split_at(setting.find('=').map_or(0, |sign| sign + 1));
            let name = if name == "model=" { "" } else { name };
            let choices = |start: &Vec<String>| {
                Vec::from_iter(
                    values
                        .split('|')
                        .map(|value| [&start[..], &[format!("{name}{}", value.trim())]].concat()),
                )
            };
            grid = grid.iter().flat_map(choices).take(MAX_GRID + 1).collect();
        }
        ensure!(grid.len() <= MAX_GRID, "{}: a grid may have {MAX_GRID} sides at most", quote(text));
        let bot = bot.map_or(String::new(), |command| format!(",bot={command}"));
        Ok(grid.iter().map(|settings| Self::Text(settings.join(",") + &bot)).collect())
    }

    /// The pace that it names for a match.
    fn pps(&self) -> Result<Option<f64>> {
        let Self::Text(text) = self else { return Ok(None) };
        let parts = split(text).1;
        parts.iter().find_map(|part| part.strip_prefix(PPS)).map(f64::parse).transpose().at(Setting("pps"))
    }

    /// Says which side an error is about.
    fn blame<T>(&self, result: Result<T>) -> Result<T> {
        if let Self::Text(text) = self { result.at(quote(text)) } else { result }
    }

    /// The settings that are its own, its model, and its kind. Sides that name one file share its weights.
    fn open(
        &self,
        loaded: &mut Vec<Model>,
        control: &Control,
    ) -> Result<(Keywords, Option<ModelChoice>, Kind)> {
        let (own, mut player) = match self {
            Self::Own(_) => return Ok((Keywords::default(), None, Kind::Own)),
            Self::Model(model) => {
                (Keywords::default(), Settings::default().player.model(model.clone().into()))
            }
            Self::Text(text) => {
                read(text).and_then(|own| Ok((own.clone(), Settings::from_keywords(own)?.player)))?
            }
        };
        if let Some(ModelChoice::Named(name)) = &player.model {
            let known = loaded.iter().find(|model| model.name() == name).cloned();
            let model = known.map_or_else(|| ModelChoice::from(&**name).load(control), Ok)?;
            loaded.push(model.clone());
            player.model = Some(model.into());
        }
        let kind = player.load(control)?;
        Ok((own, player.model, kind))
    }
}

impl Settings {
    /// Shares these settings among the sides that they suit. If any side is a program or attacks, or in a match, the
    /// rules default to guideline for all. There, such a side sees `match_preview` unless it is given a preview.
    pub(crate) fn enter<'a>(
        &self,
        sides: &[Side<'a>],
        match_preview: Option<usize>,
        control: &Control,
    ) -> Result<Vec<Entrant<'a>>> {
        let [model, bot] = ["model", "bot"].map(Setting);
        ensure!(self.player.model.is_none(), "each side names its own model, so leave out {model}");
        ensure!(self.player.bot.is_none(), "a bot is a side, written bot=COMMAND, so leave out {bot}");
        let mut loaded = Vec::new();
        let opened = sides
            .iter()
            .map(|side| side.blame(side.open(&mut loaded, control)))
            .collect::<Result<Vec<_>>>()?;
        let kinds: Vec<_> = opened.iter().map(|side| side.2).collect();
        // The Java program's preset names a game too, which suits any side.
        Kind::refuse_unused(
            &kinds,
            &self.keywords().keeping(|name| name != "preset" || !self.player.is_java()),
        )?;
        let wants_guideline = match_preview.is_some() || kinds.iter().any(|kind| kind.wants_guideline());
        let shared = Self { game: self.whole_game(wants_guideline), ..self.clone() };
        let enter = |(side, (own, model, kind)): (&Side<'a>, (Keywords, Option<ModelChoice>, Kind))| {
            let inherits = |name: &str| match name {
                _ if own.has(name) || !kind.takes(name) => false,
                // A side's own budget outranks a shared one of the other kind, and its own preset a shared depth.
                "nodes" => !own.has("think"),
                "think" => {
                    let is_for_a_bot = kinds.contains(&Kind::Program) && self.player.nodes.is_some();
                    !(own.has("nodes") || kind.takes("nodes") && is_for_a_bot)
                }
                "preview" | "chance" => !own.has("preset"),
                // This may be a sequence, which is no word.
                "randomizer" => false,
                _ => true,
            };
            let mut settings =
                side.blame(Self::from_keywords(shared.keywords().keeping(inherits).and(own.clone())))?;
            settings.game.randomizer = settings.game.randomizer.or(shared.game.randomizer.clone());
            settings.player.model = model;
            settings.player.preview =
                settings.player.preview.or(match_preview.filter(|_| kind.wants_guideline()));
            let own = if let Side::Own(player) = side { Some(&**player) } else { None };
            let (conditions, player) = side.blame(settings.resolve(own, control))?;
            let name = if let Side::Text(text) = side { text } else { &conditions.player.name }.clone();
            let pps = side.blame(side.pps())?;
            ensure!(pps.is_none() || match_preview.is_some(), "{}: pps is for a match", quote(&name));
            Ok(Entrant { name, conditions, player, settings, pps })
        };
        sides.iter().zip(opened).map(enter).collect()
    }
}

/// The file that a [`Side::Text`] starts with, its settings, and the command that it ends with.
fn split(text: &str) -> (Option<&str>, Vec<String>, Option<&str>) {
    // A file's name may hold commas and `=` too, so the longest start that names a file is the model.
    let ends = text.match_indices(',').map(|comma| comma.0).chain([text.len()]);
    let file_end = ends.rev().find(|&end| Path::new(&text[..end]).is_file());
    let mut parts: Vec<String> = Vec::new();
    let (file, mut rest) =
        file_end.map_or((None, Some(text)), |end| (Some(&text[..end]), text.get(end + 1..)));
    let has_bot = text.split(',').any(|part| part.trim_start().starts_with("bot="));
    while let Some(left) = rest {
        if let Some(command) = left.trim_start().strip_prefix("bot=") {
            return (file, parts, Some(command));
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
    (file, parts, None)
}

/// Reads a [`Side::Text`].
fn read(text: &str) -> Result<Keywords> {
    let (mut keywords, (file, parts, bot)) = (Keywords::default(), split(text));
    for (name, value) in [("model", file), ("bot", bot)] {
        value.into_iter().for_each(|value| keywords.push(name, vec![value.into()]));
    }
    for part in parts.iter().filter(|part| !part.starts_with(PPS)) {
        let (name, value) = part.split_once('=').unzip();
        keywords.push(name.unwrap_or(part), value.into_iter().map(Into::into).collect());
    }
    Settings::from_keywords(keywords.clone())?;
    let [threads, backend] = ["threads", "backend"].map(Setting);
    ensure!(
        !keywords.has("threads") && !keywords.has("backend"),
        "{threads} and {backend} are for all sides at once"
    );
    Ok(keywords)
}
