//! The settings of `analyze`.

use std::path::Path;

use rayon::prelude::*;

use super::PlayerSettings;
use crate::error::{Place, Result, Setting, ensure};
use crate::formats::positions::{self, Position};
use crate::formats::queue;
use crate::game::{Piece, Randomizer};
use crate::keywords::settings;
use crate::run::{Analysis, Control, Question, Setup};

settings! {
    /// An [`Analysis`] of each position in some text.
    ///
    /// ```
    /// use quadrop::settings::{AnalyzeSettings, Keywords};
    ///
    /// let keywords = Keywords::default().with("model", "dt20").with("queue", "IO");
    /// let analyses = AnalyzeSettings::from_keywords(keywords)?.run("###....###", &quadrop::Control::new())?;
    /// assert_eq!(analyses[0].moves[0].cleared, 1);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct AnalyzeSettings {
        /// The current piece and then the preview, such as `TIO`. It overrides a position's own.
        queue: Option<String>,
        /// The held piece, under guideline rules.
        hold: Option<Piece>,
        /// The page of a fumen, counting from 1.
        page: Option<usize>,
        /// The four cells of a move to rate, as `x,y x,y x,y x,y`. If empty, the move that a fumen shows.
        rate: Option<String>,
        /// The player and the rules.
        player: PlayerSettings,
    }
}

impl AnalyzeSettings {
    /// Analyses whatever [`Position::parse`] reads. No text at all is an empty board.
    pub fn run(&self, text: &str, control: &Control) -> Result<Vec<Analysis>> {
        let mut analyses = Vec::new();
        let text = (!text.is_empty()).then_some(text.as_bytes());
        self.run_each(Path::new("the board"), text, control, |analysis| {
            analyses.push(analysis);
            Ok(())
        })?;
        Ok(analyses)
    }

    /// Checks every position, and then hands `each` their analyses in order. Errors call the text `name`.
    pub(crate) fn run_each(
        &self,
        name: &Path,
        text: Option<&[u8]>,
        control: &Control,
        mut each: impl FnMut(Analysis) -> Result<()> + Send,
    ) -> Result<()> {
        control.refuse_cluster()?;
        let mut setup = self.player.setup(control)?;
        let queue = match (&self.queue, &setup.randomizer) {
            (Some(letters), _) => Some(queue::parse(letters).at(Setting("queue"))?),
            (None, Randomizer::Sequence(pieces)) => Some(pieces.to_vec()),
            (None, _) => None,
        };
        // A position does not say where its bag began.
        if self.player.randomizer.is_none() {
            setup.randomizer = Randomizer::Uniform;
        }
        let positions = text.map_or(Ok(vec![Position::default()]), |text| positions::parse(text, self.page));
        let question = |position: Position| match position.line {
            Some(line) => self.question(&setup, position, queue.as_deref()).on_line(line),
            None => self.question(&setup, position, queue.as_deref()),
        };
        let questions: Vec<_> =
            positions.and_then(|all| all.into_iter().map(question).collect()).in_file(name)?;
        self.player.machine.control(control).install(|| {
            for questions in
                questions.chunks(8 * rayon::current_num_threads()).take_while(|_| !control.is_stopped())
            {
                let answers = questions.par_iter().map(|question| question.answer(&setup.bot()));
                answers.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(&mut each)?;
            }
            Ok(())
        })
    }

    fn question(&self, setup: &Setup, mut position: Position, queue: Option<&[Piece]>) -> Result<Question> {
        position.queue = queue.map_or(position.queue, <[Piece]>::to_vec);
        ensure!(
            !position.queue.is_empty(),
            "there is no piece to place; name it with {}, such as TI",
            Setting("queue")
        );
        if let (Some(own), Some(given)) = (position.height, self.player.game.height) {
            ensure!(own == given, "this position has height {own}, and {} is {given}", Setting("height"));
        }
        let rules = self.player.game.rules_or(setup.rules.name(), position.height)?;
        ensure!(
            self.hold.is_none() || rules.has_hold(),
            "{} is for guideline rules, without {}",
            Setting("hold"),
            Setting("no_hold")
        );
        position.held = self.hold.or(position.held);
        let mut question = Question::new(Setup { rules, ..setup.clone() }.conditions(), position)?;
        if self.player.beam.is_none() && !rules.steers() {
            question.search_exactly();
        }
        self.rate.iter().try_for_each(|cells| question.rate(cells)).at(Setting("rate"))?;
        Ok(question)
    }
}
