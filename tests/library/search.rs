//! A bot's searches keep to their limits, and know the odds of the pieces.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use quadrop::*;

#[test]
fn a_search_that_hold_makes_too_large_is_narrowed_in_play() {
    let bot = |beam| Bot::new(Model::builtin("dt20").unwrap()).lookahead(Lookahead::new(3, 0, beam).unwrap());
    let (mut full, mut widest) = (bot(Beam::FULL), bot(Beam::new(&[8192]).unwrap()));
    assert!(full.rank(Rules::GUIDELINE, &Board::default(), &Piece::ALL).is_err());
    let play = |bot: &mut Bot| {
        let pieces = Randomizer::Sequence([Piece::T, Piece::J, Piece::L, Piece::S, Piece::Z].into());
        (
            Game::numbered(Rules::GUIDELINE, &pieces, Seed(0), 0).step(bot, Limit::NONE).unwrap(),
            bot.evaluations(),
        )
    };
    assert_eq!(play(&mut full), play(&mut widest));
}

/// Counts its copies.
struct Flat(Arc<AtomicUsize>);

impl Clone for Flat {
    fn clone(&self) -> Self {
        self.0.fetch_add(1, Ordering::Relaxed);
        Self(self.0.clone())
    }
}

impl Evaluate for Flat {
    fn evaluate(&mut self, _: &Afterstates, _: &mut [f64]) {}
}

#[test]
fn a_short_queue_does_not_rebuild_the_bot_at_each_call() {
    let copies = Arc::default();
    let mut bot = Bot::new(Flat(Arc::clone(&copies))).lookahead(Lookahead::TWO_PIECE);
    for calls in 1..=3 {
        bot.rank(Rules::default(), &Board::default(), &[Piece::O]).unwrap();
        assert_eq!((copies.load(Ordering::Relaxed), bot.evaluations()), (1, calls * 9 * 162));
    }
}

#[test]
fn a_mix_deals_its_proportions() {
    struct Counter([f64; 7]);

    impl Player for Counter {
        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            self.0[turn.queue()[0] as usize] += 1.0;
            turn.placements().next()
        }
    }

    let (mix, mut counter) = ("SSZZI".parse().unwrap(), Counter([0.0; 7]));
    for game in 0..1000 {
        Game::numbered(Rules::default(), &Randomizer::Mix(mix), Seed(1), game)
            .play(&mut counter, Limit::pieces(4));
    }
    for (piece, count) in Piece::ALL.into_iter().zip(counter.0) {
        assert!((count / 4000.0 - mix.chance(piece)).abs() <= 0.1 * mix.chance(piece), "{piece}: {count}");
    }
}
