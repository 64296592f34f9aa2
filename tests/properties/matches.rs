//! A match's time and garbage against the reference simulator, and the moves that only a match allows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use quadrop_base::Seed;
use quadrop_engine::attack::Attacker;
use quadrop_engine::{AnyPlayer, Player};
use quadrop_game::versus::{Event, State, Tempo};
use quadrop_game::{Board, Piece, Placement, Randomizer, Rules, Turn};
use quadrop_jobs::check::{Plain, follow_event};
use quadrop_jobs::{Deal, Referee, Ruling, TbpPlayer};
use quadrop_reference::Duel;
use quadrop_simd::Backend;

use super::rule_sets::{ODD, plain, with_deep_stack};

/// Under tetrio rules the sides differ, and are slow enough to reach the margin.
fn tempos(rules: Rules) -> [Tempo; 2] {
    if rules.locks_out() { [Tempo::Keys; 2] } else { [0.3, 0.37].map(Tempo::Steady) }
}

fn play(rules: Rules, game: u64, player: impl Player + Clone + Send + Sync + 'static) -> (Referee, Ruling) {
    let deal = Deal { rules, randomizer: Randomizer::Bag, seed: Seed::for_tests() };
    let mut referee = Referee::new(&deal, tempos(rules), game, 80).unwrap();
    let mut players: [Box<dyn AnyPlayer>; 2] = [Box::new(player.clone()), Box::new(player)];
    let ruling = with_deep_stack(|| {
        std::iter::repeat_with(|| referee.advance(&mut players)).flatten().next().unwrap()
    });
    (referee, ruling)
}

fn attacker() -> Attacker {
    Attacker::default().nodes(600).unwrap()
}

fn follow(rules: Rules, events: &[Event]) -> quadrop::Result<Duel> {
    let mut duel = Duel::new(plain(rules), tempos(rules).map(Tempo::plain));
    events.iter().try_for_each(|event| follow_event(&mut duel, event)).map(|()| duel)
}

#[test]
fn every_backend_plays_the_same_match_with_the_references_frames_and_garbage() {
    for rules in [Rules::GUIDELINE, Rules::TETRIO, ODD] {
        let (mut risen, mut cancelled) = (0, 0);
        for game in [0, 2, 4, 6] {
            let on = |backend| play(rules, game, attacker().backend(backend)).0;
            let referees: Vec<_> = Backend::available()
                .into_iter()
                .rev()
                .take(if game == 0 { usize::MAX } else { 1 })
                .map(on)
                .collect();
            let Referee { events, position, .. } = &referees[0];
            assert!(referees.iter().all(|other| other.events == *events));
            let (duel, sides) = (follow(rules, events).unwrap(), position.sides.each_ref());
            assert_eq!(duel.attack, sides.map(|side| side.attack));
            let rows =
                |event: &Event| if let Event::Rise { holes, .. } = event { holes.len() as u64 } else { 0 };
            let rows: u64 = events.iter().map(rows).sum();
            let unanswered: u64 =
                sides.iter().map(|side| side.attack - u64::from(side.state.waiting_garbage())).sum();
            (risen, cancelled) = (risen + rows, cancelled + (unanswered - rows) / 2);
        }
        assert!(risen > 10 && cancelled > 0, "{risen} and {cancelled} under {rules}");
    }
}

#[test]
fn the_reference_notices_an_event_that_is_a_frame_late_and_garbage_that_never_rises() {
    let events = play(ODD, 0, attacker()).0.events;
    let rise = events.iter().position(|event| matches!(event, Event::Rise { .. })).unwrap();
    for (at, complaint) in [(rise, "in which no move ends"), (5, "its keys end in frame")] {
        let mut late = events.clone();
        let (Event::Lock { frame, .. } | Event::Rise { frame, .. }) = &mut late[at] else { unreachable!() };
        *frame += 1;
        assert!(follow(ODD, &late).err().unwrap().to_string().contains(complaint));
    }
    let without = [&events[..rise], &events[rise + 1..]].concat();
    assert!(follow(ODD, &without).err().unwrap().to_string().contains("has not risen"));
}

#[test]
fn the_hole_moves_within_an_attack_as_often_as_the_table_says() {
    for (rules, expected) in [(Rules::GUIDELINE, 1100..=1300), (ODD, 4000..=4000), (Rules::TETRIO, 0..=0)] {
        let moves = |seed| {
            let mut state = State::new(rules, Seed(seed)).unwrap();
            state.receive(21, 0);
            state.rise(0).windows(2).filter(|pair| pair[0] != pair[1]).count()
        };
        assert!(expected.contains(&(0..200).map(moves).sum::<usize>()));
    }
}

/// Makes the highest move that the referee takes.
#[derive(Clone)]
struct Climber;

impl Player for Climber {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        turn.allowed().max_by_key(|placement| placement.y())
    }
}

/// Knows only the moves that a search does, and counts the turns on which it has none.
#[derive(Clone, Default)]
struct Cornered(Arc<AtomicU32>);

impl Player for Cornered {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        let choice = turn.placements().max_by_key(|placement| placement.y());
        self.0.fetch_add(choice.is_none().into(), Ordering::Relaxed);
        choice
    }
}

/// The events of some games on four rows, each of which must end in a top-out.
fn top_outs(player: impl Player + Clone + Send + Sync + 'static) -> Vec<Event> {
    let rules = Rules::guideline(4).unwrap();
    let events = |game: u64| {
        let (referee, ruling) = play(rules, 2 * game, player.clone());
        assert!(matches!(ruling, Ruling::TopOut(_)), "{ruling:?}");
        follow(rules, &referee.events).unwrap();
        referee.events
    };
    (0..40).flat_map(events).collect()
}

#[test]
fn a_piece_may_lock_above_the_visible_rows_in_a_match() {
    assert!(top_outs(Climber).iter().any(|event| matches!(event, Event::Lock { y: 4.., .. })));
}

#[test]
fn a_player_whose_search_finds_no_move_plays_on_while_the_match_allows_one() {
    let player = Cornered::default();
    top_outs(player.clone());
    assert!(player.0.load(Ordering::Relaxed) > 0);
}

#[test]
fn an_outside_bot_may_play_its_held_piece_while_the_current_one_cannot_appear() {
    let board = Board::from_rows(&[1 << 6; 22]).unwrap();
    let mut state =
        State::new(Rules::GUIDELINE, Seed(1)).unwrap().with_board(board).with_held(Some(Piece::O));
    let mut bot = TbpPlayer::new(format!("\"{}\" tbp", env!("CARGO_BIN_EXE_quadrop")));
    let placement = bot.choose(&state.turn(&[Piece::I, Piece::T]).unwrap()).unwrap();
    state.apply(Piece::I, placement).unwrap();
    assert_eq!((placement.piece(), state.held()), (Piece::O, Some(Piece::I)));
}
