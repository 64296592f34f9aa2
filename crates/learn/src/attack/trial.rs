//! How well an attacker plays, alone and under a steady stream of garbage.
//!
//! Matches are too noisy to learn from. So the opponent is only a stream of attacks and a count of the rows that it has
//! yet to dig, and a candidate scores for attack and for either side's danger, in the time that its moves would take.

use quadrop_base::error::Result;
use quadrop_base::{Random, Seed};
use quadrop_engine::Player;
use quadrop_engine::attack::Attacker;
use quadrop_game::versus::{Pace, State, Stream};
use quadrop_game::{Columns, Dealer, Piece, Randomizer, Rules, Turn};
use quadrop_run::Stop;
use quadrop_training::check_stop;

/// The previews of a match.
const PREVIEW: usize = 4;
/// The frames that count as one piece, which is about what one takes.
const PIECE_FRAMES: f64 = 30.0;
/// The rows that an opponent digs out in 30 frames.
const DIGGING: f64 = 0.75;
/// An opponent loses with this many rows left to dig.
const BURIED: f64 = 15.0;
/// The height of an opponent's own stack.
const OWN_STACK: f64 = 5.0;
/// What a win and a loss are worth, where a row of attack alone is worth 1.
const WIN: f64 = 20.0;
const LOSS: f64 = -50.0;
/// A game under garbage starts again after this many pieces, as matches are short.
const MATCH_PIECES: u64 = 200;

/// Its attack in 100 pieces alone, and its score in 3,000 frames under garbage, weighed by their pieces. A fifth of the
/// pieces are played alone, or all if there is no garbage.
pub(crate) fn fitness(
    mut attacker: Attacker,
    garbage: f64,
    pieces: u64,
    seed: Seed,
    stop: &Stop,
) -> Result<f64> {
    let alone = if garbage == 0.0 { pieces } else { pieces / 5 };
    let calm = trial(&mut attacker, 0.0, alone, seed.branch(0), stop)?;
    let pressed = trial(&mut attacker, garbage, pieces - alone, seed.branch(1), stop)?;
    let pace = (pieces - alone) as f64 * PIECE_FRAMES / pressed.frames.max(1) as f64;
    Ok(100.0 * (calm.score + pressed.score * pace) / pieces as f64)
}

#[derive(Default)]
struct Trial {
    score: f64,
    frames: u64,
}

/// Plays `pieces` under `garbage` rows for each 30 frames. As under the protocol, the player cannot see them wait.
fn trial(attacker: &mut Attacker, garbage: f64, pieces: u64, seed: Seed, stop: &Stop) -> Result<Trial> {
    let mean_gap = PIECE_FRAMES * Stream::mean_size() / garbage;
    let (mut trial, mut left, pace) = (Trial::default(), pieces, Rules::GUIDELINE.pace());
    for game in (0..).map(|game| seed.branch(game)) {
        let (mut dealer, mut random) = (Dealer::new(&Randomizer::Bag, game, 0), Random::new(game, 1));
        let mut state = State::new(Rules::GUIDELINE, game.branch(0))?.with_held(dealer.next());
        let mut queue = [(); PREVIEW + 1].map(|()| dealer.next().unwrap_or(Piece::I));
        // An opponent needs time to build its first attack.
        let (mut now, mut next_attack, mut undug) = (0, mean_gap * (1.5 + random.unit()), 0.0);
        for _ in 0..if garbage > 0.0 { left.min(MATCH_PIECES) } else { left } {
            check_stop(stop)?;
            left -= 1;
            let turn = state.turn_with(&queue, dealer.bag());
            let Some(placement) = turn.and_then(|turn| attacker.choose(&Turn { waiting: 0, ..turn })) else {
                trial.score += LOSS;
                break;
            };
            let before = Columns::of(state.board());
            let lock = state.apply(queue[0], placement)?;
            let frames = pace.spawn
                + Pace::steering(Rules::GUIDELINE, &before, placement, lock.spin)
                + pace.clearing(&lock);
            now += u64::from(frames);
            while next_attack <= now as f64 {
                state.receive(
                    Stream::SIZES[random.below(Stream::SIZES.len())],
                    next_attack as u64 + u64::from(pace.garbage),
                );
                next_attack += 2.0 * mean_gap * random.unit();
            }
            state.rise(now);
            if garbage == 0.0 {
                trial.score += f64::from(lock.attack);
            } else {
                let time = f64::from(frames) / PIECE_FRAMES;
                undug = f64::max(undug + f64::from(lock.sent()) - DIGGING * time, 0.0);
                let height = state.board().heights()[3..7].iter().fold(0, |top, &height| height.max(top));
                let lead = danger(OWN_STACK + undug) - 2.0 * danger(height as f64);
                trial.score += 0.5 * f64::from(lock.attack) + lead * time;
                if undug >= BURIED {
                    trial.score += WIN;
                    break;
                }
            }
            queue.rotate_left(1);
            queue[PREVIEW] = dealer.next().unwrap_or(Piece::I);
        }
        trial.frames += now;
        if left == 0 {
            break;
        }
    }
    Ok(trial)
}

/// A price on the height where pieces appear. It stands for the losses that a short trial happens not to meet.
fn danger(height: f64) -> f64 {
    let excess = (height - 9.0).clamp(0.0, 11.0);
    0.012 * excess * excess
}
