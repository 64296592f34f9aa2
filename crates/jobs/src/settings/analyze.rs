//! The settings of `analyze`.

use std::path::Path;

use quadrop_base::error::{Place, Result, Setting, ensure};
use quadrop_base::keywords::settings;
use quadrop_base::text::{Items, Notes};
use quadrop_game::notation::positions::{Position, Positions};
use quadrop_game::notation::queue;
use quadrop_game::{Piece, Randomizer, Rules};
use quadrop_run::Control;
use rayon::prelude::*;

use super::PlayerSettings;
use crate::{Analysis, Conditions, Question};

/// The most positions that are held at once.
const BATCH: usize = 1024;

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
        let text = (!text.is_empty()).then(|| Items::of(text.as_bytes()));
        self.run_each(Path::new("the board"), text, control, |analysis| {
            analyses.push(analysis);
            Ok(())
        })?;
        Ok(analyses)
    }

    /// Hands `each` the analyses in order. Positions are read and checked a batch at a time, so memory is constant.
    /// Errors call the text `name`.
    pub fn run_each(
        &self,
        name: &Path,
        text: Option<Items>,
        control: &Control,
        mut each: impl FnMut(Analysis) -> Result<()> + Send,
    ) -> Result<()> {
        control.refuse_cluster()?;
        let (mut deal, advisor) = self.player.advisor(control)?;
        let queue = match (&self.queue, &deal.randomizer) {
            (Some(letters), _) => {
                let mut notes = Notes::new(|note| control.warn(format_args!("{}, {note}", Setting("queue"))));
                Some(queue::read(letters, &mut notes).at(Setting("queue"))?)
            }
            (None, Randomizer::Sequence(pieces)) => Some(pieces.to_vec()),
            (None, _) => None,
        };
        // A position does not say where its bag began.
        if self.player.randomizer.is_none() {
            deal.randomizer = Randomizer::Uniform;
        }
        let conditions = Conditions { deal, player: advisor.profile.clone() };
        let items = text.unwrap_or_else(|| Items::of(b".........."));
        let mut positions = Positions::new(items, self.page, Notes::about(name, |note| control.warn(note)));
        self.player.machine.control(control).install(move || {
            while !control.is_stopped() {
                let batch = self.batch(&mut positions, &conditions, queue.as_deref()).in_file(name)?;
                if batch.is_empty() {
                    break;
                }
                for questions in
                    batch.chunks(8 * rayon::current_num_threads()).take_while(|_| !control.is_stopped())
                {
                    let answers = questions.par_iter().map(|question| advisor.answer(question));
                    answers.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(&mut each)?;
                }
            }
            Ok(())
        })
    }

    /// The positions that have arrived, so that a program at the other end of a pipe gets its answers.
    fn batch(
        &self,
        positions: &mut Positions,
        conditions: &Conditions,
        queue: Option<&[Piece]>,
    ) -> Result<Vec<Question>> {
        let mut batch = Vec::new();
        while batch.len() < BATCH
            && (batch.is_empty() || !positions.would_wait())
            && let Some(position) = positions.next().transpose()?
        {
            let line = position.line;
            let question = self.question(conditions, position, queue, positions.notes());
            batch.push(line.into_iter().fold(question, Place::on_line)?);
        }
        Ok(batch)
    }

    /// A position's own rules hold unless the settings choose others.
    fn rules(&self, usual: Rules, position: &Position) -> Result<Rules> {
        if let (Some(own), Some(given)) = (position.height, self.player.game.height) {
            ensure!(own == given, "this position has height {own}, and {} is {given}", Setting("height"));
        }
        let is_chosen = self.player.game.rules.is_some()
            || usual.height() > Rules::GUIDELINE.height()
            || usual.name() != Rules::default().name();
        let rules = position.rules.filter(|own| !is_chosen || own.name() == usual.name()).unwrap_or(usual);
        let sized = self.player.game.rules_or(rules.name(), position.height)?;
        Ok(sized.allowing(rules.has_hold(), rules.has_tucks()))
    }

    fn question(
        &self,
        conditions: &Conditions,
        mut position: Position,
        queue: Option<&[Piece]>,
        notes: &mut Notes,
    ) -> Result<Question> {
        position.queue = queue.map_or(position.queue, <[Piece]>::to_vec);
        ensure!(
            !position.queue.is_empty(),
            "there is no piece to place; name it with {}, such as TI",
            Setting("queue")
        );
        let rules = self.rules(conditions.deal.rules, &position)?;
        ensure!(
            self.hold.is_none() || rules.has_hold(),
            "{} is for guideline rules, without {}",
            Setting("hold"),
            Setting("no_hold")
        );
        position.held = self.hold.or(position.held);
        if let Some(held) = position.held.filter(|_| !rules.has_hold()) {
            let line = position.line.unwrap_or(1);
            notes.add(line, "skipped a held piece, since these rules have no hold", &held.to_string());
        }
        let mut conditions = conditions.clone();
        conditions.deal.rules = rules;
        let mut question = Question::new(conditions, position)?;
        if self.player.beam.is_none() && !rules.steers() {
            question.search_exactly();
        }
        self.rate.iter().try_for_each(|cells| question.rate(cells)).at(Setting("rate"))?;
        Ok(question)
    }
}
