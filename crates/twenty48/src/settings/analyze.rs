//! `quadrop 2048 analyze`.

use std::path::Path;

use quadrop_base::error::{Place, Result, quote};
use quadrop_base::keywords::settings;
use quadrop_run::Control;
use quadrop_run::settings::MachineSettings;
use serde::Serialize;

use crate::{Analysis, Bot, FourChance, Model, reader};

/// The most skipped lines that each get a warning.
const NAMED_LINES: usize = 5;

settings! {
    /// `quadrop 2048 analyze`, which makes an [`Analysis`] of a board in some text.
    ///
    /// ```
    /// use quadrop::Control;
    /// use quadrop::settings::{Analyze2048Settings, Keywords};
    ///
    /// let settings = Analyze2048Settings::from_keywords(Keywords::default().with("depth", 1))?;
    /// let report = settings.run("2 2 . .\n. . . .\n. . . .\n. . . .", &Control::new())?;
    /// assert_eq!(report.analysis.moves.len(), 3);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Analyze2048Settings {
        /// `heuristic`, `dqn`, `random`, or a model file.
        model: Option<String>,
        /// New tiles that expectimax looks past.
        depth: Option<usize>,
        /// The chance that a new tile is a 4.
        four_chance: Option<FourChance>,
        /// The back end. One board takes one thread.
        machine: MachineSettings,
    }
}

/// An analysis, and the settings that made it. It serialises to the JSON of `quadrop 2048 analyze`.
///
/// ```
/// let settings = quadrop::settings::Analyze2048Settings::default();
/// let report = settings.run("2 4 2 4 / 4 2 4 2 / 2 4 2 4 / 4 2 4 2", &quadrop::Control::new())?;
/// assert_eq!((report.model.as_str(), report.analysis.moves.len()), ("heuristic", 0));
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analyze2048Report {
    /// The board and its slides.
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The model's name.
    pub model: String,
    /// The depth of its search.
    pub depth: usize,
    /// The chance of a 4 that the search expected.
    pub four_chance: FourChance,
}

impl Analyze2048Settings {
    /// Analyses the board in `text`, and warns of each line of words that it skips.
    pub fn run(&self, text: &str, control: &Control) -> Result<Analyze2048Report> {
        self.run_named(Path::new("the board"), text.as_bytes(), control)
    }

    /// Messages call the text `name`.
    pub fn run_named(&self, name: &Path, text: &[u8], control: &Control) -> Result<Analyze2048Report> {
        control.refuse_cluster()?;
        let reader::Reading { board, skipped } = reader::read(text).in_file(name)?;
        for (line, words) in skipped.iter().take(NAMED_LINES) {
            control.warn(format_args!(
                "{}, line {line}: skipped {}, which is no row",
                name.display(),
                quote(words)
            ));
        }
        if let Some(more) = skipped.get(NAMED_LINES..).filter(|more| !more.is_empty()) {
            control.warn(format_args!("{}: skipped {} more lines of words", name.display(), more.len()));
        }
        let four_chance = self.four_chance.unwrap_or_default();
        let bot = Bot::new(Model::find(self.model.as_deref().unwrap_or("heuristic"))?);
        let bot = bot.backend(self.machine.backend.unwrap_or_default()).four_chance(four_chance);
        let mut bot = self.depth.into_iter().try_fold(bot, Bot::depth)?;
        let analysis = Analysis::of(&mut bot, board);
        Ok(Analyze2048Report {
            analysis,
            model: bot.model.name().to_owned(),
            depth: bot.depth.into(),
            four_chance,
        })
    }
}
