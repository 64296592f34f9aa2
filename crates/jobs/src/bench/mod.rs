//! The benchmark: fixed workloads, their speed, and a signature of every move that they made.

mod against;
mod binary;
mod report;
mod rounds;
mod sweep;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use against::SpeedComparison;
use quadrop_base::error::{Result, Setting, check_range, ensure};
use quadrop_base::text::rounded;
use quadrop_base::{Seed, files};
use quadrop_engine::search::{Beam, Bot, Lookahead};
use quadrop_engine::{AnyPlayer, Description, Player};
use quadrop_formats::speed_plot::{self, Row};
use quadrop_game::{Limit, Randomizer, Rules};
use quadrop_model::{DEFAULT_MODEL, Model, Objective};
use quadrop_run::Control;
use quadrop_simd::Backend;
use rayon::prelude::*;
pub use report::{SpeedRatio, SpeedReport};
use serde::{Serialize, Serializer};
use serde_json::json;
pub use sweep::{Sweep, SweepReport, SweepStep};

use super::conditions::deal_setters;
use super::{Conditions, Deal};

/// A workload is split into this many shares, whatever the number of threads.
const SHARES: u64 = 16;
const MAX_REPEAT: usize = 10_000;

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
    name: &'static str,
    deal: Deal,
    player: Shared,
    pieces: u64,
    /// Whether nobody named its model, so that another build's default may stand in.
    #[doc(hidden)]
    pub has_default_model: bool,
}

/// A player that threads can copy.
#[derive(Clone, Debug)]
struct Shared(Arc<Mutex<Box<dyn AnyPlayer>>>);

impl Shared {
    fn new(player: Box<dyn AnyPlayer>) -> Self {
        Self(Arc::new(Mutex::new(player)))
    }

    fn copy(&self) -> Box<dyn AnyPlayer> {
        self.0.lock().expect("no thread panics").clone()
    }
}

/// The speed of a [`Workload`]. It serialises to one of the `results` of `quadrop bench`.
///
/// ```
/// use quadrop::{Bot, Model, Rules, Workload};
///
/// let timing = Workload::new(Rules::default(), Bot::new(Model::builtin("dt20")?)).pieces(1000).time(5)?;
/// println!("{:.0} pieces/s, spread {:?}", timing.pieces_per_second(), timing.spread());
/// assert_eq!(timing.seconds.len(), 5);
/// # Ok::<(), quadrop::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The name of the workload.
    pub name: &'static str,
    /// The pieces placed in each repeat.
    pub pieces: u64,
    /// The placements that a [`Bot`] weighed in each repeat.
    pub evaluations: u64,
    /// A checksum of the moves, which is the same on every machine, back end and thread count.
    pub signature: u32,
    /// The time of each repeat, from the fastest.
    pub seconds: Vec<f64>,
    #[doc(hidden)]
    pub conditions: Conditions,
}

impl Workload {
    /// The workloads of `quadrop bench`.
    pub fn standard(backend: Backend) -> Vec<Self> {
        let exact =
            |preview, chance| Lookahead::new(preview, chance, Beam::FULL).expect("these searches are small");
        let table = [
            ("greedy", "dellacherie", Lookahead::GREEDY, 1_600_000),
            ("two-piece", "dellacherie", exact(1, 0), 64_000),
            ("exact", "dellacherie", exact(1, 1), 800),
            ("java", "steady", Lookahead::GREEDY, 160_000),
            ("mlp-greedy", "mlp", Lookahead::GREEDY, 160_000),
            ("mlp-search", "mlp", Lookahead::EXPECTIMAX, 8_000),
            ("default", DEFAULT_MODEL, Lookahead::EXPECTIMAX, 32_000),
        ];
        let workload = |(name, model, lookahead, pieces)| {
            let (rules, randomizer) = match name {
                "java" => (Rules::REFERENCE, Randomizer::Java),
                _ => (Rules::default(), Randomizer::Uniform),
            };
            let model = Model::builtin(model).expect("these models are built in");

            Self {
                name,
                deal: Deal { rules, randomizer, seed: Seed(0) },
                player: Shared::new(Box::new(Bot::build(&model, lookahead, backend))),
                pieces,
                has_default_model: name == "default",
            }
        };
        table.into_iter().map(workload).collect()
    }

    fn describe(&self) -> Description {
        self.player.copy().describe()
    }

    /// The same games with its built-in player changed.
    fn changed(&self, change: impl FnOnce(&mut Description)) -> Result<Self> {
        let mut player = self.describe();
        change(&mut player);
        Ok(Self { player: Shared::new(player.player()?), deal: self.deal.clone(), ..*self })
    }
}

impl Workload {
    /// A workload called `custom`. A built-in model gets about a second's work.
    pub fn new(rules: Rules, player: impl AnyPlayer + 'static) -> Self {
        let (pieces, player) = (usual_pieces(&player.describe()), Shared::new(Box::new(player)));
        Self { name: "custom", deal: Deal::new(rules), player, pieces, has_default_model: false }
    }

    deal_setters!();

    /// How many pieces each repeat places, over as many games as that takes. It changes the signature.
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
        let (Self { deal, player, pieces, .. }, mut timing) = (self.clone(), self.untimed()?);
        control.install(move || {
            for _ in 0..repeat {
                let start = Instant::now();
                let players =
                    vec![player.copy(); SHARES as usize].into_par_iter().enumerate().with_max_len(1);
                let shares: Vec<_> = players
                    .map(|(share, mut player)| play(&deal, &mut *player, pieces, share as u64, control))
                    .collect::<Result<_>>()?;
                if control.is_stopped() {
                    break;
                }
                timing.seconds.push(start.elapsed().as_secs_f64());
                timing.evaluations = shares.iter().map(|share| share.0).sum();
                timing.signature = signature(shares.iter().map(|share| share.1));
            }
            timing.seconds.sort_by(f64::total_cmp);
            Ok((!timing.seconds.is_empty()).then_some(timing))
        })
    }

    /// Its timing before any run.
    fn untimed(&self) -> Result<Timing> {
        let Self { name, pieces, .. } = *self;
        ensure!(pieces > 0, "{} must be at least 1", Setting("max_pieces"));
        let conditions = self.deal.played_by(&*self.player.copy())?;
        Ok(Timing { name, pieces, evaluations: 0, signature: 0, seconds: Vec::new(), conditions })
    }
}

fn usual_pieces(player: &Description) -> u64 {
    let is_linear = player.model.as_ref().is_some_and(|model| model.linear_weights().is_some());
    match player.objective() {
        Some(Objective::Score) => 16_000,
        _ if player.objective() == Some(Objective::Attack) || player.command.is_some() => 320,
        _ => ((if is_linear { 1e8 } else { 2e7 } / player.most_evaluations()) as u64).max(1),
    }
}

/// Plays one share of `pieces`, game after game. Returns its evaluations and a checksum of its moves.
fn play(
    deal: &Deal,
    player: &mut dyn Player,
    pieces: u64,
    share: u64,
    control: &Control,
) -> Result<(u64, u32)> {
    let (evaluations, mut checksum, stop) = (player.effort().evaluations, 0_u32, &control.stop);
    let mut left = pieces / SHARES + u64::from(share < pieces % SHARES);
    let mut games = (share..).step_by(SHARES as usize);
    while left > 0 && !stop.is_requested() {
        let mut game = deal.game(games.next().unwrap_or_default());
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
    Ok((player.effort().evaluations - evaluations, checksum))
}

/// Joins checksums into one.
fn signature(parts: impl Iterator<Item = u32>) -> u32 {
    crc32fast::hash(&parts.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

impl Timing {
    /// The signature of several workloads together, as `quadrop bench` prints it.
    pub fn signature_of(timings: &[Self]) -> u32 {
        signature(timings.iter().map(|timing| timing.signature))
    }

    /// Draws the speeds of several workloads as SVG.
    pub fn save_plot_of(timings: &[Self], path: impl AsRef<Path>) -> Result<()> {
        let row = |timing: &Self| Row {
            name: timing.name.to_owned(),
            caption: rounded(timing.pieces_per_second()),
            figures: timing.speeds(),
            is_bad: false,
        };
        files::write(path.as_ref(), speed_plot::speeds(&Vec::from_iter(timings.iter().map(row)))?.as_bytes())
    }

    /// The pieces a second of the slowest repeat, the median and the fastest.
    fn speeds(&self) -> [f64; 3] {
        [self.seconds[self.seconds.len() - 1], self.median_seconds(), self.seconds[0]]
            .map(|seconds| self.pieces as f64 / seconds)
    }

    fn median_seconds(&self) -> f64 {
        self.seconds[self.seconds.len() / 2].midpoint(self.seconds[(self.seconds.len() - 1) / 2])
    }

    /// The speed of the median repeat.
    pub fn pieces_per_second(&self) -> f64 {
        self.pieces as f64 / self.median_seconds()
    }

    /// The same, in placements weighed.
    pub fn evaluations_per_second(&self) -> f64 {
        self.evaluations as f64 / self.median_seconds()
    }

    /// The time of the slowest repeat less that of the fastest, as a share of the median. One repeat has none.
    pub fn spread(&self) -> Option<f64> {
        let [fastest, .., slowest] = self.seconds[..] else { return None };
        Some((slowest - fastest) / self.median_seconds())
    }
}

impl Serialize for Timing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = json!({
            "name": self.name,
            "pieces_per_second": self.pieces_per_second(),
            "evaluations_per_second": self.evaluations_per_second(),
            "spread": self.spread(),
            "seconds": self.seconds,
            "pieces": self.pieces,
            "evaluations": self.evaluations,
            "signature": format!("{:08x}", self.signature),
            "settings": self.conditions.to_json(),
        });
        fields.serialize(serializer)
    }
}
