//! Matches: two players send each other garbage, game after game.

mod recording;
mod referee;
mod report;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;

use quadrop_base::error::{Result, check_range, ensure, io_error, quote};
use quadrop_base::files::{self, Lock};
use quadrop_engine::Player;
use quadrop_game::Rules;
use quadrop_game::versus::Event;
use quadrop_run::{Control, Halt};

pub use self::recording::MatchRecording;
pub use self::referee::{Referee, Ruling};
pub use self::report::{MatchGame, MatchReport, Sprt};
use super::conditions::deal_setters;
use super::recording::make_way;
use super::{AnyPlayer, Deal};

/// Plays two players against each other under [the versus rules](quadrop_game::versus), with a game on each thread. Games come
/// in pairs, in which the players swap their pieces.
///
/// ```
/// use quadrop::versus::Attacker;
/// use quadrop::{Bot, Match, Model, Rules};
///
/// let (attacker, survivor) = (Attacker::default().nodes(2000)?, Bot::new(Model::builtin("lee")?));
/// let report = Match::new(Rules::GUIDELINE).games(2).run(&attacker, &survivor)?;
/// assert_eq!(report.wins(), [2, 0]);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Match {
    #[doc(hidden)]
    pub deal: Deal,
    games: u64,
    pub(crate) max_pieces: u64,
    sprt: Option<Sprt>,
    record: Option<PathBuf>,
}

impl Match {
    /// 100 games, under guideline rules of any height.
    pub fn new(rules: Rules) -> Self {
        Self::of(Deal::new(rules))
    }

    pub(crate) fn of(deal: Deal) -> Self {
        Self { deal, games: 100, max_pieces: 2000, sprt: None, record: None }
    }

    deal_setters!();

    /// How many games, up to a million.
    #[must_use]
    pub fn games(self, games: u64) -> Self {
        Self { games, ..self }
    }

    /// A game is drawn once a side has placed this many pieces, up to a million. The default is 2,000.
    #[must_use]
    pub fn max_pieces(self, max_pieces: u64) -> Self {
        Self { max_pieces, ..self }
    }

    /// Stops after the first pair of games at which this test has its answer.
    #[must_use]
    pub fn sprt(self, sprt: Sprt) -> Self {
        Self { sprt: Some(sprt), ..self }
    }

    /// Keeps every move, hold and row of garbage, for a [`MatchRecording`]. A file that is there is kept under
    /// another name.
    #[must_use]
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }

    /// Plays on every core.
    pub fn run(
        &self,
        a: &(impl Player + Clone + Send + 'static),
        b: &(impl Player + Clone + Send + 'static),
    ) -> Result<MatchReport> {
        self.run_with(a, b, &Control::new())
    }

    /// A player that fails or gives no legal move forfeits that game, with a warning. After a stop, the report has the
    /// games before the first that was not over.
    pub fn run_with(
        &self,
        a: &(impl Player + Clone + Send + 'static),
        b: &(impl Player + Clone + Send + 'static),
        control: &Control,
    ) -> Result<MatchReport> {
        control.refuse_cluster()?;
        self.check()?;
        let players = [AnyPlayer::new(a.clone()), AnyPlayer::new(b.clone())];
        let conditions = [self.deal.played_by(a)?, self.deal.played_by(b)?];
        let mut report = MatchReport::new(conditions, self.sprt);
        let threads = control.install(|| Ok(rayon::current_num_threads()))?.min(self.games as usize);
        let _lock = self.record.as_deref().map(Lock::on).transpose()?;
        match &self.record {
            None => self.play(&players, threads, &mut report, control, &mut |_, _| Ok(())),
            Some(path) => files::replace_with(path, |out: &mut dyn Write| {
                out.write_all(&recording::header(&report)).map_err(io_error(path))?;
                let mut keep = |game: &MatchGame, events: &[Event]| {
                    out.write_all(&recording::game(game, events)).map_err(io_error(path))
                };
                self.play(&players, threads, &mut report, control, &mut keep)?;
                make_way(path, control)
            }),
        }?;
        report.finished = report.games.len() as u64 == self.games || report.decision().is_some();
        Ok(report)
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.deal.rules.require_guideline("a match")?;
        ensure!(self.deal.is_random(), "a match needs random pieces, not a given sequence");
        check_range("games", self.games, 1..=1_000_000)?;
        check_range("max_pieces", self.max_pieces, 1..=1_000_000)
    }

    /// Adds games to the report in order, so that the threads have no say in where a test ends.
    fn play(
        &self,
        players: &[AnyPlayer; 2],
        threads: usize,
        report: &mut MatchReport,
        control: &Control,
        keep: &mut dyn FnMut(&MatchGame, &[Event]) -> Result<()>,
    ) -> Result<()> {
        let (next, wins) = (&AtomicU64::new(0), [0, 0, 0].map(AtomicU64::new));
        let show = || {
            let [a, b, draws] = wins.each_ref().map(|count| count.load(Ordering::Relaxed));
            control.progress((a + b + draws) as f64 / self.games as f64, format_args!("{a} to {b}"));
        };
        let names = report.names().map(quote);
        Halt::after(f64::INFINITY, control, show, |halt| {
            thread::scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                let mut workers = Vec::new();
                for (mut players, sender) in vec![(players.clone(), sender); threads] {
                    let work = move || {
                        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                        let games = numbers.take_while(|&game| game < self.games);
                        games
                            .map_while(|game| self.game(game, &mut players, halt))
                            .try_for_each(|game| sender.send(game).ok());
                        Ok(())
                    };
                    // A wide search must not take the cores of other games, or of its opponent.
                    workers.push(scope.spawn(|| Control::new().threads(1).install(work)));
                }
                let (mut waiting, mut kept) = (BTreeMap::new(), Ok(()));
                for (game, events) in receiver {
                    waiting.insert(game.game, (game, events));
                    while kept.is_ok()
                        && report.decision().is_none()
                        && let Some((game, events)) = waiting.remove(&(report.games.len() as u64))
                    {
                        if let Some((winner, reason)) = game.winner.zip(game.forfeit.as_ref()) {
                            control.warn(format_args!(
                                "{} forfeits game {}: {reason}",
                                names[1 - winner],
                                game.game
                            ));
                        }
                        wins[game.winner.unwrap_or(2)].fetch_add(1, Ordering::Relaxed);
                        kept = keep(&game, &events);
                        report.add(game);
                    }
                    if kept.is_err() || report.decision().is_some() {
                        halt.request();
                    }
                }
                let mut ends = workers.into_iter().map(|worker| worker.join());
                kept.and(ends.try_for_each(|end| end.unwrap_or_else(|panic| resume_unwind(panic))))
            })
        })
    }

    /// `None` if it was halted.
    fn game(
        &self,
        number: u64,
        players: &mut [AnyPlayer; 2],
        halt: &Halt,
    ) -> Option<(MatchGame, Vec<Event>)> {
        let mut referee =
            Referee::new(&self.deal, number, self.max_pieces).expect("the rules have been checked");
        loop {
            let ruling = referee.advance(players);
            // A bot that obeys a stop has not forfeited.
            if halt.is_due() {
                return None;
            } else if let Some(ruling) = ruling {
                return Some((MatchGame::new(number, &referee, ruling), referee.events));
            }
        }
    }
}
