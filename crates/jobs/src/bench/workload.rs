//! A fixed amount of work to be timed, with a signature of every move in it.

use std::sync::{Arc, Mutex};

use quadrop_base::error::{Result, Setting, check_range, ensure, invalid, quote};
use quadrop_engine::phase::Phase;
use quadrop_engine::search::{Beam, Lookahead};
use quadrop_engine::{AnyPlayer, Description, Player};
use quadrop_game::{Limit, Piece, Randomizer, Rules};
use quadrop_model::{DEFAULT_MODEL, Model, Objective};
use quadrop_run::{Control, parallel};
use quadrop_simd::Backend;

use super::timing::{Run, signature};
use super::{Cost, MAX_REPEAT, Profile, Timing, perfect};
use crate::conditions::deal_setters;
use crate::{Conditions, Deal, Perft};

/// A workload is split into this many shares, whatever the number of threads.
pub(super) const SHARES: u64 = 16;
pub(super) const NAMES: [&str; 10] = [
    "greedy",
    "two-piece",
    "exact",
    "java",
    "mlp-greedy",
    "mlp-search",
    "default",
    "attack",
    "perft",
    "perfect",
];
/// Those whose signature is published.
pub(super) const STANDARD: &[&str] = NAMES.split_at(7).0;
const PERFT_QUEUE: [Piece; 7] = [Piece::I, Piece::O, Piece::L, Piece::J, Piece::S, Piece::Z, Piece::T];

/// A fixed number of a player's moves, to be timed.
///
/// ```
/// use quadrop::{Backend, Bot, Model, Rules, Workload};
///
/// let mine = Workload::new(Rules::default(), Bot::new(Model::builtin("dellacherie")?)).pieces(1600).time(3)?;
/// let standard = Workload::standard(Backend::default()).remove(0).pieces(1600).time(1)?;
/// assert_eq!(mine.signature, standard.signature);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) name: &'static str,
    pub(super) deal: Deal,
    work: Work,
    pub(super) pieces: u64,
    /// Whether nobody named its model, so that another build's default may stand in.
    pub(super) has_default_model: bool,
}

#[derive(Clone, Debug)]
enum Work {
    /// The lock lets threads copy the player.
    Play(Arc<Mutex<Box<dyn AnyPlayer>>>),
    Perft(Backend),
    Perfect,
}

impl Work {
    fn of(player: Box<dyn AnyPlayer>) -> Self {
        Self::Play(Arc::new(Mutex::new(player)))
    }
}

impl Workload {
    /// A workload called `custom`. A built-in model gets about a second's work.
    pub fn new(rules: Rules, player: impl AnyPlayer + 'static) -> Self {
        Self::custom(Deal::new(rules), Box::new(player))
    }

    pub(super) fn custom(deal: Deal, player: Box<dyn AnyPlayer>) -> Self {
        let pieces = usual_pieces(&player.describe());
        Self::of("custom", deal, Work::of(player), pieces)
    }

    fn of(name: &'static str, deal: Deal, work: Work, pieces: u64) -> Self {
        Self { name, deal, work, pieces, has_default_model: name == "default" }
    }

    /// The workloads of a plain `quadrop bench`.
    pub fn standard(backend: Backend) -> Vec<Self> {
        STANDARD.iter().map(|name| Self::named(name, backend).expect("they are built in")).collect()
    }

    /// A standard workload, `attack`, `perft` or `perfect`.
    pub fn named(name: &str, backend: Backend) -> Result<Self> {
        let known = NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        let name = known.ok_or_else(|| {
            invalid!("no workload is called {}; choose from {}", quote(name), NAMES.join(", "))
        })?;
        let search = |model, lookahead| {
            Model::builtin(model).map(|model| Description::of_model(&model, lookahead, backend))
        };
        let (classic, guideline) = (Deal::new(Rules::default()), Deal::new(Rules::GUIDELINE));
        let (deal, player, pieces) = match name {
            "greedy" => (classic, search("dellacherie", Lookahead::GREEDY)?, 1_600_000),
            "two-piece" => (classic, search("dellacherie", Lookahead::new(1, 0, Beam::FULL)?)?, 64_000),
            "exact" => (classic, search("dellacherie", Lookahead::new(1, 1, Beam::FULL)?)?, 800),
            "java" => {
                let deal = Deal { randomizer: Randomizer::Java, ..Deal::new(Rules::REFERENCE) };
                (deal, search("steady", Lookahead::GREEDY)?, 160_000)
            }
            "mlp-greedy" => (classic, search("mlp", Lookahead::GREEDY)?, 160_000),
            "mlp-search" => (classic, search("mlp", Lookahead::EXPECTIMAX)?, 8_000),
            "default" => (classic, search(DEFAULT_MODEL, Lookahead::EXPECTIMAX)?, 320_000),
            "attack" => {
                let mut attacker = search("attack", Lookahead::GREEDY)?;
                // With few nodes, even a short run gets past the opening to spins and clears.
                (attacker.preview, attacker.nodes) = (5, Some(2_000));
                (guideline, attacker, 1_600)
            }
            "perfect" => return Ok(Self::of(name, guideline, Work::Perfect, 100_000)),
            _ => return Ok(Self::of(name, guideline, Work::Perft(backend), 64_000_000)),
        };
        Ok(Self::of(name, deal, Work::of(player.player()?), pieces))
    }

    deal_setters!();

    /// How many pieces each repeat places, over as many games as that takes. It changes the signature. `perft` takes the
    /// depth whose count of nodes is near this, and `perfect` solves a queue for each ten.
    #[must_use]
    pub fn pieces(self, pieces: u64) -> Self {
        Self { pieces, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Runs it from 1 to 10,000 times, on one thread.
    pub fn time(&self, repeat: usize) -> Result<Timing> {
        Ok(self.time_with(repeat, &Control::new().threads(1))?.expect("nothing can stop it"))
    }

    /// Runs it on the control's threads. `None` if a stop was requested before any repeat ended.
    pub fn time_with(&self, repeat: usize, control: &Control) -> Result<Option<Timing>> {
        control.refuse_cluster()?;
        check_range("repeat", repeat, 1..=MAX_REPEAT)?;
        let mut runs = Vec::new();
        while runs.len() < repeat {
            control.progress(runs.len() as f64 / repeat as f64, self.name);
            let Some(run) = self.run(control)? else { break };
            runs.push(run);
        }
        runs.first().map(|&first| self.timing(first, &runs)).transpose()
    }

    /// Plays it on one thread, to see where the time goes. `None` for `perft`, `perfect` or another program, and
    /// after a stop.
    pub fn profile(&self, control: &Control) -> Result<Option<Profile>> {
        let (Work::Play(player), None) = (&self.work, self.conditions()?.player.command) else {
            return Ok(None);
        };
        let play = |number| {
            let mut player = player.lock().expect("no thread panics").clone();
            let _span = Phase::Moves.enter();
            self.share(&mut *player, number, self.pieces_in(number), control).map(drop)
        };
        control.quiet().threads(1).install(|| Profile::of(|| (0..SHARES).try_for_each(play), control))
    }

    fn pieces_in(&self, share: u64) -> u64 {
        self.pieces / SHARES + u64::from(share < self.pieces % SHARES)
    }

    pub(super) fn timing(&self, whole: Run, runs: &[Run]) -> Result<Timing> {
        Ok(Timing::new(self.name, self.conditions()?, whole, runs))
    }

    /// It refuses a workload that cannot run.
    pub(super) fn conditions(&self) -> Result<Conditions> {
        ensure!(self.pieces > 0, "{} must be at least 1", Setting("max_pieces"));
        let player = self.describe();
        player.check_for(self.deal.rules)?;
        Ok(Conditions { deal: self.deal.clone(), player })
    }

    pub(super) fn describe(&self) -> Description {
        match &self.work {
            Work::Play(player) => player.lock().expect("no thread panics").describe(),
            &Work::Perft(backend) => {
                let mut description = Description::new("perft", 0);
                description.backend = Some(backend);
                description
            }
            Work::Perfect => Description::new("perfect", 10),
        }
    }

    /// The same games with its built-in player changed.
    pub(super) fn changed(&self, change: impl FnOnce(&mut Description)) -> Result<Self> {
        let mut player = self.describe();
        change(&mut player);
        let work = match self.work {
            Work::Play(_) => Work::of(player.player()?),
            Work::Perft(_) => Work::Perft(player.backend.unwrap_or_default()),
            Work::Perfect => Work::Perfect,
        };
        Ok(Self { work, deal: self.deal.clone(), ..*self })
    }

    /// The pieces that it counts the placements of, if it is `perft`. Each has about 20.
    pub(super) fn perft_queue(&self) -> Option<&'static [Piece]> {
        let depth = ((self.pieces as f64).log(20.0).round() as usize).clamp(1, PERFT_QUEUE.len());
        matches!(self.work, Work::Perft(_)).then(|| &PERFT_QUEUE[..depth])
    }

    pub(super) fn is_perfect(&self) -> bool {
        matches!(self.work, Work::Perfect)
    }

    /// Runs it once. `None` after a stop.
    pub(super) fn run(&self, control: &Control) -> Result<Option<Run>> {
        let player = self.conditions()?.player;
        let run = match &self.work {
            Work::Play(own) => {
                control.install(|| self.play(own, player.command.is_some(), control).map(Some))
            }
            &Work::Perft(backend) => {
                let perft = Perft::new(self.perft_queue().unwrap_or_default()).backend(backend);
                Ok(perft.run_with(control)?.map(|count| Run::of_perft(count.nodes, count.cost)))
            }
            Work::Perfect => control.install(|| Ok(Some(perfect::run(&self.deal, self.pieces, control)))),
        };
        match run {
            Err(error) if control.stop.explains(&error) => Ok(None),
            run => Ok(run?.filter(|_| !control.is_stopped())),
        }
    }

    /// Each share has a fresh copy of the player. But a program is started before the clock is, once for each thread.
    fn play(&self, player: &Mutex<Box<dyn AnyPlayer>>, is_program: bool, control: &Control) -> Result<Run> {
        let copy = || player.lock().expect("no thread panics").clone();
        let start = |_| {
            let mut program = copy();
            self.share(&mut *program, 0, 1, control).map(|_| program)
        };
        let programs = if is_program { rayon::current_num_threads().min(SHARES as usize) } else { 0 };
        let idle = Mutex::new((0..programs).map(start).collect::<Result<Vec<_>>>()?);
        let idle = || idle.lock().expect("no thread panics");
        let share = |number| {
            let (started, number) = (idle().pop(), number as u64);
            let mut player = started.unwrap_or_else(copy);
            let done = self.share(&mut *player, number, self.pieces_in(number), control);
            idle().extend(is_program.then_some(player));
            done
        };
        let (shares, cost) = Cost::of(|| parallel::try_map(0..SHARES as usize, share));
        let (evaluations, checksums): (Vec<_>, Vec<_>) = shares?.into_iter().unzip();
        // The processor's work for another program is not counted here.
        let cost = if is_program { Cost { seconds: cost.seconds, ..Cost::default() } } else { cost };
        Ok(Run {
            pieces: self.pieces,
            evaluations: evaluations.iter().sum(),
            signature: signature(checksums),
            cost,
        })
    }

    /// Plays one share's pieces, game after game. Returns its evaluations and a checksum of its moves.
    fn share(
        &self,
        player: &mut dyn Player,
        number: u64,
        mut left: u64,
        control: &Control,
    ) -> Result<(u64, u32)> {
        let (evaluations, mut checksum, stop) = (player.effort().evaluations, 0_u32, &control.stop);
        let mut games = (number..).step_by(SHARES as usize);
        while left > 0 && !stop.is_requested() {
            let mut game = self.deal.game(games.next().unwrap_or_default());
            game.play_while(player, Limit::pieces(left), &mut |_, placement| {
                let code =
                    u32::from_le_bytes([placement.piece as u8, placement.rotation, placement.x, placement.y]);
                checksum = (checksum.rotate_left(5) ^ code).wrapping_mul(0x9e37_79b1);
                !stop.is_requested()
            });
            player.failure().map_or(Ok(()), Err)?;
            // A player that never moves must still come to an end.
            left -= game.outcome().pieces.max(1);
        }
        player.rest();
        Ok((player.effort().evaluations - evaluations, checksum))
    }
}

pub(super) fn usual_pieces(player: &Description) -> u64 {
    let is_linear = player.model.as_ref().is_some_and(|model| model.linear_weights().is_some());
    match player.objective() {
        Some(Objective::Score) => 16_000,
        _ if player.objective() == Some(Objective::Attack) || player.command.is_some() => 320,
        _ => ((if is_linear { 1e8 } else { 2e7 } / player.most_evaluations()) as u64).max(1),
    }
}
