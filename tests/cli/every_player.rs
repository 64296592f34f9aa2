//! Every job takes every kind of built-in player.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines};

const PLAYERS: [(&str, &str); 3] = [
    ("survive", "--model dt20"),
    ("score", "--objective score"),
    ("attack", "--objective attack --nodes 300"),
];

/// The moves that `tbp` suggests for an I on a board that lacks only that, after `wait`.
fn suggestions(flags: &str, wait: std::time::Duration) -> Value {
    let mut board = vec![vec![Value::Null; 10]; 40];
    board[0][4..].fill("G".into());
    let start = json!({"type": "start", "hold": null, "queue": ["I", "T", "S", "Z"], "combo": 0, "back_to_back": false, "board": board});
    let mut child = Desk::new().spawn(&format!("tbp {flags}"));
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "{start}").unwrap();
    std::thread::sleep(wait);
    writeln!(input, "{}", json!({"type": "suggest"})).unwrap();
    drop(input);
    json_lines(str::from_utf8(&child.wait_with_output().unwrap().stdout).unwrap())[1]["moves"].clone()
}

#[test]
fn every_objective_is_played_analysed_timed_and_served() {
    let desk = Desk::new();
    desk.write("board.txt", "###....###");
    for (objective, player) in PLAYERS {
        for job in [
            "play --max-pieces 5",
            "analyze board.txt --queue IO",
            "estimate --steps 2 --copies 1 --replicas 2",
        ] {
            assert_eq!(desk.json(&format!("{job} {player}"))["objective"], objective, "{job}");
        }
        let timed = desk.json(&format!("bench {player} --max-pieces 16 --repeat 1"));
        assert_eq!(timed["results"][0]["settings"]["objective"], objective);
        assert_eq!(suggestions(player, Default::default()).as_array().unwrap().len(), 20, "{player}");
    }
}

#[test]
fn a_count_of_nodes_gives_the_same_suggestion_however_long_the_bot_waits() {
    let [at_once, later] =
        [0, 400].map(|wait| suggestions("--nodes 300", std::time::Duration::from_millis(wait)));
    assert_eq!(at_once, later);
}

#[test]
fn a_positions_streak_and_garbage_reach_the_analysis() {
    let desk = Desk::new();
    let analyse =
        |flags: &str| desk.json(&format!("analyze streak.json --objective attack --nodes 300 {flags}"));
    let tetris = |analysis: &Value| {
        analysis["moves"].as_array().unwrap().iter().find(|one| one["cleared"] == 4).unwrap().clone()
    };
    let stored = tetris(&analyse(""));
    assert_eq!((&stored["attack"], &stored["back_to_back"]), (&6.into(), &2.into()));
    assert_eq!(tetris(&analyse("--combo 0 --back-to-back 0"))["attack"], 4);
    assert_ne!(analyse("--garbage 0")["moves"][0]["value"], analyse("--garbage 4,8")["moves"][0]["value"]);
    assert_eq!(desk.json("analyze streak.json --no-hold --model dt20")["has_hold"], false);
    desk.refuses("analyze streak.json --combo 999", "--combo must be from 0 to 255");
}

#[test]
fn a_quiz_queue_names_the_held_piece() {
    let desk = Desk::new();
    desk.write("board.txt", "###....###");
    let analysis = desk.json("analyze board.txt --rules guideline --model dt20 --queue '[L](T)SOI'");
    assert_eq!((&analysis["held"], &analysis["queue"]), (&"L".into(), &"TSOI".into()));
}

#[test]
fn a_checkpoint_that_is_not_there_says_so_and_is_saved_before_the_first_move() {
    let desk = Desk::new();
    assert!(
        desk.notes("play --checkpoint nigth.json --max-pieces 1")
            .contains("nigth.json does not exist, so this starts a new run")
    );
    desk.write("stall.sh", r#"echo '{"type":"info"}'; read line; test -s early.json && touch saved; exit 1"#);
    desk.refuses("play --bot 'sh stall.sh' --checkpoint early.json", "ended without an answer");
    assert!(desk.path("saved").exists());
}
