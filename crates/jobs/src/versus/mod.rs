//! Matches: two players send each other garbage, game after game.

mod recording;
mod referee;
mod report;
mod round_robin;

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;

use quadrop_base::error::{Result, Setting, check_range, ensure, quote};
use quadrop_base::options;
use quadrop_engine::AnyPlayer;
use quadrop_game::Rules;
use quadrop_game::versus::{Event, Tempo};
use quadrop_run::{Control, Halt};

pub use self::recording::MatchRecording;
pub(crate) use self::recording::{frames_of_game, header_of_match};
pub use self::referee::{Referee, Ruling};
pub use self::report::{MatchGame, MatchReport, Sprt};
pub use self::round_robin::{RoundRobin, Standing};
use super::{Attempt, Conditions, Deal, Journal};
use crate::conditions::deal_setters;
use crate::settings::{Entrant, Settings, Side};

pub type Players<'a> = [Box<dyn AnyPlayer + 'a>; 2];

/// Two sides that are ready to play.
#[derive(Clone)]
pub struct Pairing<'a> {
    pub conditions: [Conditions; 2],
    pub players: Players<'a>,
    pub tempos: [Tempo; 2],
}

options! {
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
    pub struct Match {
        /// How many games, up to a million [default: 100, or with a test at most 10k]
        games: Option<u64>,
        /// A game is drawn once a side has placed this many pieces, up to a million [default: 2000]
        max_pieces: Option<u64>,
        /// Stop once a sequential test can tell which of these two is nearer A's lead in Elo [alone: -50,50]
        sprt: Option<Sprt> = "LOW,HIGH",
        /// Pieces that each side places in a second, from 0.1 to 60. A side can have its own, as in attack,pps=3
        /// [default: 2.5 under tetrio rules; under guideline rules, as its keys and clears allow]
        pps: Option<f64> = "X",
        /// Record every game as it ends. A file that is there is kept under another name
        record: Option<PathBuf>,
        ..settings: Settings,
    }
}

impl Match {
    /// 100 games, under guideline or tetrio rules of any height.
    pub fn new(rules: Rules) -> Self {
        Self { settings: Settings::of(rules), ..Self::default() }
    }

    deal_setters!(settings.game);

    /// Plays on every core.
    pub fn run(&self, a: &dyn AnyPlayer, b: &dyn AnyPlayer) -> Result<MatchReport> {
        self.run_with(a, b, &Control::new())
    }

    /// A player that fails or gives no legal move forfeits that game, with a warning. After a stop, the report has the
    /// games before the first that was not over.
    pub fn run_with(&self, a: &dyn AnyPlayer, b: &dyn AnyPlayer, control: &Control) -> Result<MatchReport> {
        self.attempt(&[Side::Own(a.boxed()), Side::Own(b.boxed())], control)?.whole()
    }

    /// The same for sides that may be named, and then share the settings that suit them. An error in the middle of the
    /// match comes with the games so far.
    pub fn attempt(&self, sides: &[Side; 2], control: &Control) -> Result<Attempt<MatchReport>> {
        let control = &self.settings.machine.control(control);
        self.contest(self.prepare(sides, control)?, control)
    }

    fn contest(
        &self,
        Pairing { conditions, players, tempos }: Pairing,
        control: &Control,
    ) -> Result<Attempt<MatchReport>> {
        let mut report = MatchReport::new(conditions, tempos, self.sprt);
        let threads = control.install(|| Ok(rayon::current_num_threads()))?.min(self.most_games() as usize);
        let start =
            |path: &PathBuf| Journal::start(path, header_of_match(&report.conditions, tempos), control);
        let mut journal = self.record.as_ref().map(start).transpose()?;
        let played = self.play(&players, threads, &mut report, control, &mut |game, events| {
            journal.as_mut().map_or(Ok(()), |journal| journal.append_frames(&frames_of_game(game, events)))
        });
        let saved = journal.map_or(Ok(()), |journal| journal.finish(control));
        report.finished = report.games.len() as u64 == self.most_games() || report.decision().is_some();
        Ok(Attempt { done: report, error: played.and(saved).err() })
    }

    /// The sides, once they are known to play one game that suits a match.
    #[doc(hidden)]
    pub fn prepare<'a>(&self, sides: &[Side<'a>; 2], control: &Control) -> Result<Pairing<'a>> {
        let Ok(entrants) = self.enter(sides, control)?.try_into() else {
            unreachable!("each side enters once")
        };
        self.pair(entrants)
    }

    fn pair<'a>(&self, [a, b]: [Entrant<'a>; 2]) -> Result<Pairing<'a>> {
        let tempo = |side: &Entrant| Tempo::of(side.conditions.deal.rules, side.pps.or(self.pps));
        Ok(Pairing {
            tempos: [tempo(&a)?, tempo(&b)?],
            conditions: [a.conditions, b.conditions],
            players: [a.player, b.player],
        })
    }

    fn enter<'a>(&self, sides: &[Side<'a>], control: &Control) -> Result<Vec<Entrant<'a>>> {
        control.refuse_cluster()?;
        check_range("games", self.most_games(), 1..=1_000_000)?;
        check_range("max_pieces", self.cap(), 1..=1_000_000)?;
        let deal = self.settings.deal(true, control)?;
        deal.rules.require_guideline("a match")?;
        ensure!(deal.is_random(), "a match needs random pieces, not a given sequence");
        let entrants = self.settings.enter(sides, Some(deal.rules.table().previews), control)?;
        for side in &entrants {
            Tempo::of(deal.rules, side.pps.or(self.pps))?;
            side.settings.refuse_to_overwrite_inputs([&self.record])?;
            let [rules, seed] = ["rules", "seed"].map(Setting);
            ensure!(
                side.conditions.deal == deal,
                "both sides play one game, so give its {rules}, {seed} and the like to the match"
            );
        }
        Ok(entrants)
    }

    fn most_games(&self) -> u64 {
        self.games.unwrap_or(if self.sprt.is_some() { 10_000 } else { 100 })
    }

    fn cap(&self) -> u64 {
        self.max_pieces.unwrap_or(2000)
    }

    /// Adds games to the report in order, so that the threads have no say in where a test ends.
    fn play(
        &self,
        players: &Players,
        threads: usize,
        report: &mut MatchReport,
        control: &Control,
        keep: &mut dyn FnMut(&MatchGame, &[Event]) -> Result<()>,
    ) -> Result<()> {
        let (next, wins) = (&AtomicU64::new(0), [0, 0, 0].map(AtomicU64::new));
        let show = || {
            let [a, b, draws] = wins.each_ref().map(|count| count.load(Ordering::Relaxed));
            control.progress((a + b + draws) as f64 / self.most_games() as f64, format_args!("{a} to {b}"));
        };
        let (names, deal, tempos) =
            (report.names().map(quote), &report.conditions[0].deal.clone(), report.tempos);
        Halt::after(f64::INFINITY, control, show, |halt| {
            thread::scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                let mut workers = Vec::new();
                for (mut players, sender) in vec![(players.clone(), sender); threads] {
                    let work = move || {
                        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                        let games = numbers.take_while(|&game| game < self.most_games());
                        games
                            .map_while(|game| self.game((deal, tempos), game, &mut players, halt))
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
        (deal, tempos): (&Deal, [Tempo; 2]),
        number: u64,
        players: &mut Players,
        halt: &Halt,
    ) -> Option<(MatchGame, Vec<Event>)> {
        let mut referee =
            Referee::new(deal, tempos, number, self.cap()).expect("the rules have been checked");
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
