//! A player that breaks down in the middle of a batch.

use quadrop::{Batch, Control, End, Error, Limit, Placement, Player, Recording, Rules, Turn};

/// Plays the lowest move, until it has made `moves_left`.
#[derive(Clone)]
struct Fragile {
    moves_left: u64,
}

impl Player for Fragile {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.moves_left = self.moves_left.checked_sub(1)?;
        turn.placements().min_by_key(|placement| placement.y())
    }

    fn failure(&mut self) -> Option<Error> {
        (self.moves_left == 0).then(|| Error::Invalid("it broke".to_owned()))
    }
}

#[test]
fn a_failure_is_no_loss_and_keeps_the_finished_games() -> quadrop::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [record, checkpoint] = ["games.rec", "run.json"].map(|name| folder.path().join(name));
    let plain = Batch::new(Rules::classic(20)?).games(4).limit(Limit::pieces(10));
    let batch = plain.clone().record(&record).checkpoint(checkpoint);

    let mut finished = Vec::new();
    let result = batch.run_each(&Fragile { moves_left: 25 }, &Control::new().threads(1), |game| {
        finished.push(game.game);
        Ok(())
    });
    assert_eq!((result.unwrap_err().to_string().as_str(), &finished[..]), ("it broke", &[0, 1][..]));
    let recorded: Vec<_> =
        Recording::open(&record)?.games().iter().map(|game| (game.pieces, game.end)).collect();
    assert_eq!(recorded, [(10, End::Cap), (10, End::Cap), (5, End::Unfinished)]);

    let sound = Fragile { moves_left: u64::MAX };
    assert_eq!(batch.run(&sound)?.games, plain.run(&sound)?.games);
    Ok(())
}
