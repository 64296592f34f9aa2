//! Other processes that take a share of the work.

use quadrop_base::Result;

/// Other processes that do jobs for a `Control`. Both ends must be the same release of quadrop.
///
/// ```
/// use quadrop::control::{Cluster, run_job};
/// use quadrop::{Batch, Bot, Control, Model, Result, Rules};
///
/// struct Here;
///
/// impl Cluster for Here {
///     fn map(&self, jobs: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
///         jobs.iter().map(|job| run_job(job)).collect()
///     }
///
///     fn threads(&self) -> usize {
///         1
///     }
/// }
///
/// let (batch, bot) = (Batch::new(Rules::classic(6)?).games(20), Bot::new(Model::builtin("dt10")?));
/// assert_eq!(batch.run_with(&bot, &Control::new().cluster(&Here))?.games, batch.run(&bot)?.games);
/// # Ok::<(), quadrop::Error>(())
/// ```
pub trait Cluster: Send + Sync {
    /// The result of `run_job` for each job, in order. Work that is stopped gives an I/O error.
    fn map(&self, jobs: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>>;

    /// How many jobs it can run at once.
    fn threads(&self) -> usize;
}
