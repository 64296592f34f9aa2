//! Goes through a recording for its closest calls, its costliest moves and its endings.
//!
//! | File | Its job |
//! |---|---|
//! | `judge` | Says how safe a board is, and what a move cost |
//! | `screen` | Has it value every board, and picks the moves that deserve a search |
//! | `duel` | Does the same for both sides of a match |
//! | `tally` | Follows those values through the games: episodes, endings and the chart |
//! | `page` | The web page |

mod duel;
mod judge;
mod page;
mod report;
mod screen;
mod tally;

use std::path::{Path, PathBuf};

use quadrop_base::error::{Place, Result, check_range};
use quadrop_base::text::grouped;
use quadrop_base::{files, options};
use quadrop_formats::recording::Reader;
use quadrop_model::Objective;
use quadrop_run::{Control, parallel};

use self::judge::Judge;
pub use self::report::{CloseCall, Ending, Mistake, ReviewReport, Scale};
use self::screen::Suspect;
use self::tally::{MAX_ENDINGS, Tally};
use super::recording::{self, Segments};
use crate::{Attempt, MatchRecording, Replay};

const MAX_WORST: usize = 1000;
/// Every move is searched in a recording this short, where pieces only fall and where they are steered.
const SHORT: [u64; 2] = [5000, 2000];
/// The moves of a longer one that are searched, besides one for each that is to be listed.
const SEARCHED: usize = 1000;
/// The moves that get a second look: one in so many, or else this many.
const SECOND_LOOKS: (f64, f64) = (16.0, 50_000.0);
/// The blocks that are screened side by side.
const ROUND: usize = 16;
/// The share of the progress bar that screening takes.
const SCREENING: f64 = 0.3;

options! {
    /// Finds a recording's closest calls, the moves that a stronger search would have changed, and how its games ended.
    ///
    /// The judge is the built-in player for the game's objective. It sees the pieces that the player saw, and no more.
    /// It searches every move of a short recording, and the thousand that look worst in a long one.
    ///
    /// ```
    /// let report = quadrop::Review::new("../../tests/data/recording-v1.rec").worst(3).run()?;
    /// assert_eq!(report.endings.len() as u64, report.game_count);
    /// for mistake in &report.mistakes {
    ///     println!("move {} cost {:.1}", mistake.at + 1, mistake.cost);
    /// }
    /// # Ok::<(), quadrop::Error>(())
    /// ```
    pub struct Review {
        /// How many closest calls and mistakes to list, up to 1000 of each [default: 10]
        worst: Option<usize>,
        /// Also write a web page, which works offline
        html: Option<PathBuf>,
        /// What to judge the moves for [default: attack in a match, what the player played for, or else survive]
        objective: Option<Objective> = "NAME",
        /// Threads to use. They never change the result [default: all cores]
        threads: Option<usize>,
        ; recording: PathBuf,
    }
}

/// A recording of either kind.
enum Games {
    Alone(Box<Segments>),
    Match(Box<MatchRecording>),
}

impl Games {
    fn read(reader: Reader, control: &Control) -> Result<Self> {
        match reader.header.is_match() {
            true => MatchRecording::read(reader).map(|games| Self::Match(Box::new(games))),
            false => Segments::read_all(reader, control).map(|games| Self::Alone(Box::new(games))),
        }
    }

    fn reader(&self) -> &Reader {
        match self {
            Self::Alone(segments) => &segments.reader,
            Self::Match(recording) => &recording.reader,
        }
    }

    /// How many games there are, and how many moves.
    fn size(&self) -> (u64, u64) {
        match self {
            Self::Alone(segments) => (segments.games, segments.moves),
            Self::Match(recording) => {
                (recording.games().len() as u64, recording.games().iter().flat_map(|game| game.pieces).sum())
            }
        }
    }
}

impl Review {
    /// A review of the recording in this file.
    pub fn new(recording: impl AsRef<Path>) -> Self {
        Self::default().of(recording)
    }

    /// The same options, for the recording in this file.
    #[must_use]
    pub fn of(self, recording: impl AsRef<Path>) -> Self {
        Self { recording: recording.as_ref().to_owned(), ..self }
    }

    /// The most rows in each list.
    #[doc(hidden)]
    pub fn listed(&self) -> usize {
        self.worst.unwrap_or(10)
    }

    /// Reviews the whole recording. A damaged one is an error.
    pub fn run(&self) -> Result<ReviewReport> {
        self.run_with(&Control::new())
    }

    /// Like [`Self::run`]. If it is stopped, it reports what it has found, and writes no page.
    pub fn run_with(&self, control: &Control) -> Result<ReviewReport> {
        self.attempt(control)?.whole()
    }

    /// Like [`Self::run_with`], and a page that cannot be written comes with the report.
    #[doc(hidden)]
    pub fn attempt(&self, control: &Control) -> Result<Attempt<ReviewReport>> {
        control.refuse_cluster()?;
        check_range("worst", self.listed(), 1..=MAX_WORST)?;
        files::check_not_inputs(&self.html, [self.recording.clone()])?;
        let _lock = files::claim(&self.html)?;
        let control = &self.threads.into_iter().fold(control.clone(), Control::threads);
        let open = || recording::open(&self.recording);
        let (report, page) = control.install(|| self.review(open()?, self.html.is_some(), control))?;
        let error = self.html.as_ref().and_then(|path| {
            if page.is_none() {
                control.warn(format_args!("stopped before {} was written", path.display()));
            }
            files::write(path, page?.as_bytes()).err()
        });
        Ok(Attempt { done: report, error })
    }

    /// The web page of a recording that is open, and not of this review's own file. `None` if it is stopped.
    pub fn page(&self, replay: &Replay, control: &Control) -> Result<Option<String>> {
        check_range("worst", self.listed(), 1..=MAX_WORST)?;
        Ok(control.install(|| self.review(replay.reader()?, true, control))?.1)
    }

    fn review(
        &self,
        reader: Reader,
        has_page: bool,
        control: &Control,
    ) -> Result<(ReviewReport, Option<String>)> {
        let mut games = Games::read(reader, control)?;
        let (count, moves) = games.size();
        if games.reader().is_cut {
            control
                .warn(format_args!("{} is cut off; reading it up to the cut", games.reader().name.display()));
        }
        if count > MAX_ENDINGS as u64 {
            let most = grouped(MAX_ENDINGS as u64);
            control
                .warn(format_args!("every game is reviewed, and only the first {most} endings are listed"));
        }
        let mut judge = Judge::new(&games.reader().header, games.reader().rules, self.objective)?;
        if let Games::Match(recording) = &games {
            judge.preview = recording.previews().into_iter().fold(0, usize::max);
        }
        let mut tally = Tally::new(games.reader(), moves, &judge, self.listed());
        let is_short = moves <= SHORT[usize::from(judge.rules.steers())];
        let share = (!is_short).then(|| (SECOND_LOOKS.1 / moves as f64).clamp(SECOND_LOOKS.0.recip(), 1.0));
        let effort = (share, if is_short { usize::MAX } else { SEARCHED + self.listed() });
        let suspects = match &mut games {
            Games::Alone(segments) => self.screen(segments, effort, &judge, &mut tally, control),
            Games::Match(recording) => duel::screen(recording, effort, &judge, &mut tally, control),
        }?;
        let verdicts = search(&suspects, &judge, control)?;

        let (mut report, chart) = tally.finish();
        report.searched = verdicts.len() as u64;
        report.mistakes =
            verdicts.iter().filter(|verdict| verdict.cost >= judge.least_cost()).cloned().collect();
        report.mistakes.sort_by(|a, b| b.cost.total_cmp(&a.cost).then((a.game, a.at).cmp(&(b.game, b.at))));
        report.missed_attack =
            report.mistakes.iter().filter(|m| m.missed_attack() > Some(0)).cloned().collect();
        report.missed_attack.sort_by_key(|mistake| std::cmp::Reverse(mistake.missed_attack()));
        report.mistakes.truncate(self.listed());
        report.missed_attack.truncate(self.listed());
        if let Games::Match(recording) = &games {
            report.sides = Some(recording.players().map(str::to_owned));
        }
        report.finished = !control.is_stopped();
        let page =
            has_page.then(|| page::render(&report, &chart, &verdicts, &mut games, &mut judge, control));
        Ok((report, page.transpose()?.flatten()))
    }

    /// Hands the tally every board's value, and returns the moves that look worst.
    fn screen(
        &self,
        segments: &mut Segments,
        (share, most): (Option<f64>, usize),
        judge: &Judge,
        tally: &mut Tally,
        control: &Control,
    ) -> Result<Vec<Suspect>> {
        let (moves, mut suspects) = (segments.moves as f64, Vec::new());
        segments.counts_streaks = judge.objective == Objective::Attack;
        while !control.is_stopped() {
            let blocks = (0..ROUND).map(|_| screen::next_block(segments)).collect::<Result<Vec<_>>>()?;
            if blocks[0].is_empty() {
                break;
            }
            let screened = parallel::map(&blocks, |block| screen::screen(block, share, judge.clone()));
            for (block, screened) in blocks.iter().zip(screened) {
                let screened = screened.in_file(&segments.reader.name)?;
                tally.add(block, &screened).in_file(&segments.reader.name)?;
                suspects.extend(screened.suspects);
                suspects.sort_by(Suspect::worst_first);
                suspects.truncate(most);
            }
            control.progress(SCREENING * tally.moves() as f64 / moves.max(1.0), "screening the moves");
        }
        Ok(suspects)
    }
}

/// The judge's verdict on each move, which may be that it was the best.
fn search(suspects: &[Suspect], judge: &Judge, control: &Control) -> Result<Vec<Mistake>> {
    let mut verdicts = Vec::new();
    for round in suspects.chunks(2 * ROUND).take_while(|_| !control.is_stopped()) {
        verdicts.extend(parallel::try_map(round, |suspect| judge.verdict(&suspect.spot))?);
        let share = verdicts.len() as f64 / suspects.len() as f64;
        control.progress(SCREENING + (1.0 - SCREENING) * share, "searching the moves");
    }
    Ok(verdicts)
}
