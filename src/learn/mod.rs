//! Ways to learn a player: one file a method, over one network trainer and one run loop.

mod adam;
mod ce;
pub(crate) mod checkpoint;
mod curve;
mod fitness;
mod foresight;
mod ga;
mod grade;
mod imitate;
mod lessons;
mod mlp;
mod net;
mod patterns;
mod reinforce;
mod self_play;
mod session;
mod student;
mod td;

pub(crate) use adam::Adam;
pub(crate) use ce::CrossEntropy;
pub(crate) use curve::{Measures, Point, paths as curve_paths};
pub(crate) use ga::Genetic;
pub(crate) use grade::Grade;
pub(crate) use imitate::Imitate;
pub(crate) use lessons::Lessons;
pub(crate) use mlp::Mlp;
pub(crate) use net::{Net, Tape, huber};
pub(crate) use patterns::PatternTd;
pub(crate) use reinforce::Reinforce;
pub(crate) use self_play::SelfPlay;
pub(crate) use session::{Ending, Learner, Report, Session, Work};
pub(crate) use student::{Shape, Student};
pub(crate) use td::Td;

/// A list as a setting takes it.
pub(crate) fn comma_separated(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}
