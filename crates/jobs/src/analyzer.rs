//! Analyses each position of a text, as it arrives.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;

use quadrop_base::error::{Place, Result, Setting, check_range, ensure};
use quadrop_base::keywords::{Arity, Counts, Word};
use quadrop_base::options;
use quadrop_base::text::{Items, Notes};
use quadrop_engine::search::{Beam, Lookahead};
use quadrop_game::notation::positions::{Position, Positions};
use quadrop_game::notation::queue;
use quadrop_game::{MAX_ROWS, Piece, Randomizer, Rules, Streak};
use quadrop_run::{Control, parallel};

use crate::analysis::LONGEST_CHAIN;
use crate::settings::Settings;
use crate::{Analysis, Conditions, Question};

/// The most positions that are held at once.
const BATCH: usize = 1024;
/// The most rows of garbage that may wait, as in a position's file.
const MOST_WAITING: u64 = 1000;

/// A held piece, and the current piece with its preview.
type Queue = (Option<Piece>, Vec<Piece>);

options! {
    /// An [`Analysis`] of each position in some text.
    ///
    /// ```
    /// let mut analyzer = quadrop::analysis::Analyzer::default().queue("IO");
    /// analyzer.settings.player.model = Some("dt20".into());
    /// assert_eq!(analyzer.run("###....###", &quadrop::Control::new())?[0].moves[0].cleared, 1);
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Analyzer {
        /// The current piece and then the preview, such as TIO. It overrides a position's own
        queue: Option<String> = "PIECES",
        /// The held piece, under guideline or tetrio rules
        hold: Option<Piece> = "PIECE",
        /// The clears in a row so far, under guideline or tetrio rules
        combo: Option<u64>,
        /// The tetrises and spins in a row so far, under guideline or tetrio rules
        back_to_back: Option<u64>,
        /// The rows of garbage that wait, under guideline or tetrio rules: a number, or one for each attack
        garbage: Option<Counts>,
        /// How many of the bottom rows came as garbage, which pays for digging under tetrio rules
        garbage_rows: Option<u64>,
        /// The page of each fumen [default: 1]
        page: Option<usize>,
        /// Say how the move onto these four cells ranks, as 'x,y x,y x,y x,y'. Alone, it rates the move that a fumen shows
        rate: Option<Cells>,
        ..settings: Settings,
    }
}

/// The four cells of a move as they are typed. With no text, it is the move that a fumen shows.
#[derive(Clone, Debug)]
pub struct Cells(pub String);

impl Word for Cells {
    const NAME: &'static str = "CELLS";
    const ARITY: Arity = Arity::OneOr("");

    fn parse(text: &str) -> Result<Self> {
        Ok(Self(text.to_owned()))
    }

    fn word(&self) -> OsString {
        self.0.word()
    }
}

impl Analyzer {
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
        // A position may name the rules that these two are for.
        let mut settings = self.settings.clone();
        (settings.game.no_hold, settings.game.no_tucks) = (false, false);
        let (mut conditions, player) = settings.resolve(None, control)?;
        let (deal, player) = (&mut conditions.deal, Mutex::new(player));
        let queue = match (&self.queue, &deal.randomizer) {
            (Some(letters), _) => {
                let mut notes = Notes::new(|note| control.warn(format_args!("{}, {note}", Setting("queue"))));
                Some(queue::read_with_hold(letters, &mut notes).at(Setting("queue"))?)
            }
            (None, Randomizer::Sequence(pieces)) => Some((None, pieces.to_vec())),
            (None, _) => None,
        };
        // A position does not say where its bag began.
        if self.settings.game.randomizer.is_none() {
            deal.randomizer = Randomizer::Uniform;
        }
        let answer = |question: &Question| {
            let own = &question.conditions.player;
            let copy = || Ok(player.lock().expect("no thread panics").boxed());
            question.answer(&mut *if own.lookahead == conditions.player.lookahead {
                copy()
            } else {
                own.player()
            }?)
        };
        let items = text.unwrap_or_else(|| Items::of(b".........."));
        let mut positions = Positions::new(items, self.page, Notes::about(name, |note| control.warn(note)));
        self.settings.machine.control(control).install(|| {
            while !control.is_stopped() {
                let batch = self.batch(&mut positions, &conditions, queue.as_ref()).in_file(name)?;
                if batch.is_empty() {
                    break;
                }
                for questions in
                    batch.chunks(8 * rayon::current_num_threads()).take_while(|_| !control.is_stopped())
                {
                    parallel::try_map(questions, answer)?.into_iter().try_for_each(&mut each)?;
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
        queue: Option<&Queue>,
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
        if let (Some(own), Some(given)) = (position.height, self.settings.game.height) {
            ensure!(own == given, "this position has height {own}, and {} is {given}", Setting("height"));
        }
        let is_chosen = self.settings.game.rules.is_some() || usual.height() > Rules::GUIDELINE.height();
        // An attacker or another program implies guideline rules, and can play any that steer.
        let is_open = |own: Rules| usual.name() == Rules::default().name() || usual.steers() && own.steers();
        let holds = |&own: &Rules| own.name() == usual.name() || !is_chosen && is_open(own);
        let rules = position.rules.filter(holds).unwrap_or(usual);
        let sized = self.settings.game.rules_or(rules.name(), position.height)?;
        Ok(sized.allowing(rules.has_hold(), rules.has_tucks()))
    }

    fn set_streak(&self, position: &mut Position, rules: Rules, notes: &mut Notes) -> Result<()> {
        let given = |name, count: u64, most: u64| {
            rules.require_guideline(Setting(name))?;
            check_range(name, count, 0..=most).map(|()| count as u32)
        };
        if let Some(combo) = self.combo {
            position.combo = given("combo", combo, u8::MAX.into())? as u8;
        }
        if let Some(chain) = self.back_to_back {
            position.back_to_back = given("back_to_back", chain, LONGEST_CHAIN.into())?;
        }
        if let Some(rows) = self.garbage_rows {
            position.garbage_rows = given("garbage_rows", rows, MAX_ROWS as u64)? as u8;
        }
        if let Some(attacks) = &self.garbage {
            given(
                "garbage",
                attacks.iter().fold(0, |rows, &more| u64::saturating_add(rows, more)),
                MOST_WAITING,
            )?;
            position.garbage = attacks.iter().map(|&rows| rows as u32).collect();
        }
        if !rules.steers() && (position.streak() != Streak::NONE || position.waiting_garbage() > 0) {
            notes.add(
                position.line.unwrap_or(1),
                "skipped a streak or garbage, since these rules have no attack",
                rules.name(),
            );
        }
        Ok(())
    }

    fn question(
        &self,
        conditions: &Conditions,
        mut position: Position,
        queue: Option<&Queue>,
        notes: &mut Notes,
    ) -> Result<Question> {
        if let Some((held, queue)) = queue {
            (position.held, position.queue) = (held.or(position.held), queue.clone());
        }
        ensure!(
            !position.queue.is_empty(),
            "there is no piece to place; name it with {}, such as TI",
            Setting("queue")
        );
        let rules = self.rules(conditions.deal.rules, &position)?;
        ensure!(
            self.hold.is_none() || rules.has_hold(),
            "{} is for guideline rules or tetrio rules, without {}",
            Setting("hold"),
            Setting("no_hold")
        );
        position.held = self.hold.or(position.held);
        if let Some(held) = position.held.filter(|_| !rules.has_hold()) {
            let line = position.line.unwrap_or(1);
            notes.add(line, "skipped a held piece, since these rules have no hold", &held.to_string());
        }
        self.set_streak(&mut position, rules, notes)?;
        let mut conditions = conditions.clone();
        conditions.deal.rules = rules;
        let mut question = Question::new(conditions, position)?;
        if let Some(lookahead) = &mut question.conditions.player.lookahead
            && self.settings.player.beam.is_none()
            && !rules.steers()
        {
            // The beam is dropped, unless the search would then be too large.
            *lookahead = Lookahead::with_beam(*lookahead, Beam::FULL).unwrap_or(*lookahead);
        }
        question.is_as_played =
            question.conditions.player.lookahead.and_then(|own| own.beam().caution()).is_some()
                && self.settings.player.beam.is_some();
        self.rate.iter().try_for_each(|cells| question.rate(&cells.0)).at(Setting("rate"))?;
        Ok(question)
    }
}

/// Opens a file, with `-` standing for standard input. Returns the name that errors should use too.
pub fn open_or_stdin(path: &Path) -> Result<(&Path, Items<'_>)> {
    Ok(if path == "-" {
        (Path::new("standard input"), Items::new(std::io::stdin()))
    } else {
        (path, Items::open(path)?)
    })
}
