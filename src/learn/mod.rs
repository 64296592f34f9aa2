//! Ways to learn a player: one file a method, over one network trainer and one run loop.

mod adam;
mod checkpoint;
mod curve;
mod grade;
mod mlp;
mod net;
mod session;
mod td;

pub(crate) use curve::Point;
pub(crate) use mlp::Mlp;
pub(crate) use session::{Ending, Learner, Report, Session};
pub(crate) use td::Td;
