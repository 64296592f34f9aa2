//! A program that uses the whole public API of release 859663e, and builds against that commit too. Add to it at each
//! release, and change none of it.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use quadrop::{
    Backend, Beam, Board, Bot, End, Error, Feature, Game, Key, Limit, Lookahead, Model, Outcome, Piece,
    Placement, Player, Randomizer, RankedMove, Result, Rules, Seed, Turn,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! implements {
    ($($type:ty: [$($bounds:tt)*];)*) => {$(
        const _: fn() = || {
            fn check<T: Debug + Send + Sync + Unpin + $($bounds)*>() {}
            check::<$type>();
        };
    )*};
}

implements! {
    Backend: [Copy + Default + Eq + Display + FromStr<Err = Error>];
    Beam: [Copy + Eq + Hash + Display + FromStr<Err = Error>];
    Board: [Copy + Default + Eq + Hash + Display + Serialize + DeserializeOwned + TryFrom<Vec<u16>, Error = Error>];
    Bot: [Clone + Player];
    End: [Copy + Default + Eq + Hash + Display + Serialize + DeserializeOwned];
    Error: [std::error::Error];
    Feature: [Copy + Ord + Hash + Display + FromStr<Err = Error>];
    Game: [Clone];
    Key: [Copy + Eq + Hash + Display + Serialize + DeserializeOwned];
    Limit: [Copy + Eq];
    Lookahead: [Copy + Eq + Hash + Display];
    Model: [Clone];
    Outcome: [Copy + Default + Eq + Serialize + DeserializeOwned];
    Piece: [Copy + Ord + Hash + Display + Serialize + DeserializeOwned + Into<char> + TryFrom<char, Error = Error>];
    Placement: [Copy + Eq + Hash];
    Randomizer: [Clone + Default + Eq];
    RankedMove: [Clone + PartialEq];
    Rules: [Copy + Default + Eq + Hash + Display];
    Seed: [Copy + Default + Eq + Hash + Serialize + DeserializeOwned];
    Turn<'static>: [Copy];
}

const _: [Limit; 2] = [Limit::NONE, Limit::pieces(1)];
const _: char = Piece::ALL[0].letter();

#[test]
fn boards_pieces_and_rules() -> Result<()> {
    let board = Board::from_rows(&[0b11_1111_0000])?;
    let seen: (&[u16], bool, u32) = (board.rows(), board.is_filled(4, 0), board.cell_count());
    assert_eq!(seen, (&[1008][..], true, 6));
    assert_eq!(Piece::ALL, [Piece::I, Piece::O, Piece::T, Piece::S, Piece::Z, Piece::J, Piece::L]);

    let rules = Rules::classic(10)?;
    let flat: Placement = rules.placements(&board, Piece::I).next().unwrap();
    let place: [usize; 3] = [flat.rotation(), flat.x(), flat.y()];
    assert_eq!(
        (flat.piece(), place, flat.cells()),
        (Piece::I, [0; 3], [[0_usize, 0], [1, 0], [2, 0], [3, 0]])
    );
    assert_eq!(rules.apply(&board, flat)?, (Board::default(), 1_u32));
    assert_eq!(rules.keys(&board, flat), Some(vec![Key::Left, Key::Left, Key::Left, Key::Drop]));
    assert_eq!(
        [Key::Hold, Key::Cw, Key::Ccw, Key::Right, Key::Down].map(|key| key.to_string()).concat(),
        "holdcwccwrightdown"
    );
    assert_eq!(
        (Rules::guideline(20)?, Rules::REFERENCE.name(), rules.height()),
        (Rules::GUIDELINE, "reference", 10_usize)
    );
    assert!(!Rules::GUIDELINE.without_tucks().without_hold().has_hold());
    Ok(())
}

#[test]
fn models_and_errors() -> Result<()> {
    let features = [
        Feature::LANDING_HEIGHT,
        Feature::ERODED_CELLS,
        Feature::ROW_TRANSITIONS,
        Feature::COLUMN_TRANSITIONS,
        Feature::HOLES,
        Feature::WELLS,
        Feature::WELL_RUNS,
        Feature::HOLE_DEPTH,
        Feature::ROWS_WITH_HOLES,
        Feature::DIVERSITY,
        Feature::TOTAL_HEIGHT,
        Feature::BUMPINESS,
        Feature::MAX_HEIGHT,
        Feature::FULL_ROWS,
        Feature::HEIGHT_VARIANCE,
        Feature::EMPTIEST_COLUMN,
        Feature::WELL_DEPTHS,
        Feature::LINES_CLEARED,
        Feature::MIN_HEIGHT,
        Feature::DEEPEST_HOLE,
    ];
    assert!(Feature::all().take(20).eq(features));
    assert_eq!(Feature::HOLES.name().parse::<Feature>()?, Feature::HOLES);
    assert_eq!(Model::linear([(Feature::HOLES, -1.0)])?.name(), "linear");
    assert_eq!(Model::from_bytes(b"holes -1")?.source(), "");
    let Err(Error::Io { path, cause }) = Model::load("absent") else { panic!("the file is absent") };
    assert_eq!((path, cause.kind()), (PathBuf::from("absent"), std::io::ErrorKind::NotFound));
    let refusals = [
        Model::builtin("nobody").err(),
        Rules::classic(3).err(),
        Lookahead::new(9, 0, Beam::AUTO).err(),
        Beam::new(&[0]).err(),
    ];
    assert!(
        refusals.iter().all(|error| matches!(error, Some(Error::Invalid(text)) if !String::is_empty(text)))
    );
    Ok(())
}

#[test]
fn searches() -> Result<()> {
    let search = Lookahead::new(1, 1, Beam::AUTO)?;
    assert_eq!(
        (search, search.preview(), search.chance(), search.beam()),
        (Lookahead::EXPECTIMAX, 1_usize, 1_usize, Beam::AUTO)
    );
    assert_eq!((Lookahead::mcts(0, 8)?.simulations(), Lookahead::GREEDY.beam()), (Some(8_u32), Beam::FULL));
    let scalar: Backend = Backend::available()[0];
    assert_eq!(scalar.name(), "scalar");

    let new: fn(Model) -> Bot = Bot::new;
    let mut bot: Bot = new(Model::builtin("dt20")?).lookahead(Lookahead::TWO_PIECE).backend(scalar);
    let moves: Vec<RankedMove> =
        bot.rank(Rules::default(), &Board::from_rows(&[1008])?, &[Piece::I, Piece::O])?;
    let RankedMove { placement, value, cleared, after, .. } = moves[0];
    assert_eq!((placement.x(), f64::is_finite(value), cleared, after), (0, true, 1_u32, Board::default()));
    assert_eq!((moves[0].feature(Feature::LINES_CLEARED), bot.evaluations() > 0_u64), (1.0_f64, true));
    Ok(())
}

struct Adviser(Bot);

impl Player for Adviser {
    fn preview(&self) -> usize {
        1
    }

    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        let seen: (Rules, &Board, &[Piece], Option<Piece>) =
            (turn.rules(), turn.board(), turn.queue(), turn.held());
        assert_eq!((seen.2.len(), seen.3), (2, None));
        let best = self.0.rank_turn(turn).ok()?[0].placement;
        assert_eq!(turn.keys(best), seen.0.keys(seen.1, best));
        turn.placements().find(|&placement| placement == best)
    }
}

#[test]
fn games() -> Result<()> {
    let mut player: Box<dyn Player> = Box::new(Adviser(Bot::new(Model::builtin("dt20")?)));
    let mut game = Game::new(Rules::classic(20)?, Seed(7)).with_board(Board::default())?;
    let first: Option<Placement> = game.step(&mut *player, Limit::NONE);
    assert_eq!((first.is_some(), game.outcome().end), (true, End::Unfinished));
    let Outcome { pieces, lines, score, end, board, held, .. } =
        game.play(&mut &mut player, Limit::pieces(100));
    assert_eq!(
        (pieces, 10 * lines + u64::from(board.cell_count()), end, held),
        (100, 400, End::Cap, None::<Piece>)
    );
    assert!(score >= 100 * lines && End::TopOut.is_loss() && End::NoMove.is_loss());

    let all = [
        Randomizer::Uniform,
        Randomizer::Bag,
        Randomizer::Java,
        Randomizer::Sequence(Arc::from([Piece::T; 9])),
    ];
    assert_eq!(all.each_ref().map(Randomizer::name), ["uniform", "bag", "java", "sequence"]);
    let mut given = Game::numbered(Rules::default(), &all[3], Seed::default(), Seed(0).0);
    assert_eq!(given.play(&mut player, Limit::pieces(5)).pieces, 5);
    Ok(())
}
