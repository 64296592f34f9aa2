//! A person's game, by a clock that the test keeps.

use quadrop::game::Key;
use quadrop::live::{Handling, Live};
use quadrop::settings::{Settings, Side};
use quadrop::{Control, MatchRecording};

fn settings(rules: &str) -> Settings {
    let mut settings = Settings::default();
    (settings.game.rules, settings.player.model) = (Some(rules.to_owned()), Some("lee".into()));
    settings
}

#[test]
fn a_person_who_only_drops_loses_a_match_that_the_reference_accepts() {
    for rules in ["guideline", "tetrio"] {
        let (opponent, handling) = (Side::Text("attack,nodes=300".into()), Handling::default());
        let mut live = Live::against(opponent, 4.0, &settings(rules), &handling, &Control::new()).unwrap();
        for second in (1..100).map(f64::from) {
            live.tick(second).unwrap();
            live.tap([Key::Left, Key::Hold, Key::Half][second as usize % 3], second).unwrap();
            live.tap(Key::Drop, second).unwrap();
        }
        let pieces = live.position().unwrap().sides.each_ref().map(|side| side.pieces);
        assert_eq!(live.result().as_deref(), Some("You lose"));
        assert!(pieces[0] > 5 && pieces[1].abs_diff(4 * pieces[0]) <= 1, "{pieces:?}");
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, [live.start_of_record(), live.take_record()].concat()).unwrap();
        let mut recording = MatchRecording::open(&file).unwrap();
        assert_eq!(
            (recording.verify(&Control::new()).unwrap(), recording.games()[0].winner),
            (None, Some(1))
        );
    }
}

#[test]
fn a_held_shift_reaches_the_wall_and_a_hint_sees_a_perfect_clear() {
    let (folder, mut settings) = (tempfile::tempdir().unwrap(), settings("guideline"));
    std::fs::write(settings.pieces.insert(folder.path().join("pieces")), "O".repeat(9)).unwrap();
    let mut live = Live::alone(&settings, &Handling::default().das(100.0).arr(0.0), &Control::new()).unwrap();
    live.press(Key::Left, 0.0).unwrap();
    live.tick(0.11).unwrap();
    live.tap(Key::Drop, 0.12).unwrap();
    live.think().unwrap();
    assert_eq!((live.outcome().unwrap().board.rows(), live.perfect_clear().len()), (&[3, 3][..], 4));
}
