//! A batch with its defaults filled in, and the threads or the cluster that play it.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use quadrop_base::error::{Result, Setting, ensure};
use quadrop_engine::AnyPlayer;
use quadrop_formats::checkpoint::{BatchState, Words};
use quadrop_game::Limit;
use quadrop_run::{Cluster, Control, Halt};

use super::ledger::{Ledger, OnGame};
use super::{Attempt, Batch};
use crate::{Conditions, Task, spread};

pub(crate) struct Plan {
    pub conditions: Conditions,
    pub first_game: u64,
    pub games: u64,
    /// With none, time may stand in for it.
    pub limit: Option<Limit>,
    pub seconds: Option<f64>,
    pub checkpoint: Option<PathBuf>,
    pub record: Option<PathBuf>,
    /// The settings that made the player, for the checkpoint to store.
    pub player: Option<Words>,
}

impl Plan {
    /// Some games, with no file and no clock.
    pub(crate) fn new(conditions: Conditions, first_game: u64, games: u64, limit: Option<Limit>) -> Self {
        Self {
            conditions,
            first_game,
            games,
            limit,
            seconds: None,
            checkpoint: None,
            record: None,
            player: None,
        }
    }

    /// The time, if it stands in for the limit. Several games keep theirs, or the first few might take all of the time.
    pub(super) fn seconds_for_limit(&self) -> Option<f64> {
        self.seconds.filter(|_| self.limit.is_none() && self.games == 1)
    }

    pub(super) fn cap(&self) -> Limit {
        self.limit
            .unwrap_or(self.seconds_for_limit().map_or(Limit::pieces(Batch::USUAL_CAP), |_| Limit::NONE))
    }

    pub(crate) fn play_here(
        &self,
        player: &dyn AnyPlayer,
        control: &Control,
        on_game: OnGame,
    ) -> Result<Attempt<BatchState>> {
        let player = Mutex::new(player.boxed());
        control.install(|| {
            let ledger = Mutex::new(Ledger::open(self, control, on_game)?);
            let work = |halt: &Halt| {
                rayon::broadcast(|_| {
                    let mut player = player.lock().expect("no thread panics").clone();
                    self.work(&mut *player, &ledger, halt).inspect_err(|_| halt.request())
                })
            };
            let results = Halt::after(self.seconds.unwrap_or(f64::INFINITY), control, || (), work);
            // Even after an error, such as a closed pipe, what was played is kept.
            let (done, saved) = ledger.into_inner().expect("a panic has already been passed on").close();
            Ok(Attempt { done, error: results.into_iter().chain([saved]).find_map(Result::err) })
        })
    }

    /// Plays on a cluster, in enough jobs that a long game holds up few others.
    pub(super) fn play_on(&self, cluster: &dyn Cluster) -> Result<BatchState> {
        ensure!(
            self.checkpoint.is_none() && self.record.is_none(),
            "games on a cluster take no checkpoint or record"
        );
        ensure!(self.seconds.is_none(), "games on a cluster take no {}", Setting("seconds"));
        let start = Instant::now();
        let each = self.games.div_ceil(16 * cluster.threads().max(1) as u64);
        let task = |done: u64| {
            let (first_game, games) = (self.first_game + done, each.min(self.games - done));
            (&self.conditions, Task::Games { first_game, games, cap: self.cap().pieces })
        };
        let mut all = BatchState::new(self.conditions.deal.rules);
        for part in spread::<BatchState>(cluster, (0..self.games).step_by(each as usize).map(task))? {
            all.add_counts(&part);
            all.games.extend(part.games);
        }
        Ok(BatchState { seconds: start.elapsed().as_secs_f64(), ..all })
    }
}
