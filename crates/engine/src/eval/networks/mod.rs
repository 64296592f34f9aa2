//! Forward passes: of MLPs over feature counts, and of the CNN and the pattern network over boards.

mod cnn;
mod float_net;
mod int_net;
mod patterns;
mod precision;

pub(super) use cnn::CnnKernel;
pub use cnn::Window;
pub(super) use float_net::FloatNet;
pub(super) use int_net::IntNet;
pub(super) use patterns::PatternBatch;
pub(super) use patterns::Upper;
pub use patterns::{Shortlist, patterns_of};
pub(super) use precision::in_integers;
