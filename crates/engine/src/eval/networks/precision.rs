//! Decides, as a log-risk MLP is loaded, whether 16-bit integers are fine enough for it.
//!
//! The error is measured, on boards of every height and density. A proof over the features' ranges would be too
//! loose to use: it allows `mlp` an error of 2.3, where millions of boards show none above 0.07.

use std::sync::LazyLock;

use quadrop_base::{Random, Seed};
use quadrop_game::{Columns, MAX_HEIGHT, WIDTH};
use quadrop_model::Network;
use quadrop_simd::{Backend, LANES};

use super::int_net::Rounding;
use super::{FloatNet, IntNet};
use crate::eval::FeatureCounter;

/// The most error on any probe. Values are promised within 0.1, and the rest is for boards worse than all of these.
const MOST_ERROR: f32 = 0.07;

/// Boards, each with the height of its game.
static PROBES: LazyLock<Vec<(Columns, u32)>> = LazyLock::new(|| {
    let mut random = Random::new(Seed(0), 0);
    (0..512).map(|_| probe(&mut random)).collect()
});

fn probe(random: &mut Random) -> (Columns, u32) {
    let height = 4 + random.below(MAX_HEIGHT - 3);
    let top = 1 + random.below(height);
    let (roughness, gaps) = (1 + random.below(top + 1), [0.0, 0.05, 0.2, 0.6][random.below(4)]);
    let mut columns = [0; WIDTH];
    for column in &mut columns {
        for y in 0..top - random.below(roughness) {
            *column |= u32::from(random.unit() > gaps) << (31 - y);
        }
    }
    // A full row would have cleared.
    columns[random.below(WIDTH)] &= !columns.iter().fold(!0, |full, column| full & column);
    (Columns(columns), height as u32)
}

/// The network in integers, if it has two hidden layers and those stay close to its `floats`.
///
/// Rounding down is tried first, since networks that are fine with it must keep the moves that it gives them.
pub fn in_integers(network: &Network, floats: &mut FloatNet, backend: Backend) -> Option<IntNet> {
    let mut counter = FeatureCounter::new(backend, network.inputs.iter().copied().collect());
    let mut is_close = |integers: &mut IntNet| {
        PROBES.chunks(LANES).all(|probes| {
            let counts = counter.boards(probes.iter().map(|&probe| as_seen(network, probe)));
            let (rough, fine) = (integers.forward(backend, counts, !0), floats.forward(backend, counts, !0));
            rough.iter().zip(fine).all(|(rough, fine)| (rough - fine).abs() <= MOST_ERROR)
        })
    };
    [Rounding::Down, Rounding::Nearest].into_iter().find_map(|rounding| {
        let mut integers = IntNet::new(network, rounding)?;
        is_close(&mut integers).then_some(integers)
    })
}

/// A network is never asked about a board above its view.
fn as_seen(network: &Network, (board, height): (Columns, u32)) -> (Columns, u32) {
    let height = network.view.map_or(height, |view| view.height.min(height));
    (board.cut(height), height)
}
