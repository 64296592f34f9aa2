//! Long runs of `play`: a time limit, resuming from the checkpoint alone, and the summary.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::harness::{Desk, number};

const PLAY: &str = "play --model dt20 --preset greedy";

/// A result less its timings.
fn timeless(mut result: Value) -> Value {
    result.as_object_mut().unwrap().retain(|name, _| !name.contains("second"));
    result
}

#[test]
fn a_time_limit_is_a_clean_end_and_stands_in_for_the_cap_of_one_game() {
    let desk = Desk::new();
    let ends = |flags: &str| {
        let result = desk.json(&format!("play {flags}"));
        json!([result["max_pieces"], result["finished"]])
    };
    assert_eq!(ends("--seconds 0.05 --checkpoint run"), json!([0, false]));
    assert_eq!(ends("--checkpoint run"), json!([0, false]));
    assert_eq!(ends("--seconds 0.05 --games 999 --checkpoint many"), json!([1_000_000, false]));
    assert_eq!(ends("--seconds 1e9 --max-pieces 5 --seed 1 --checkpoint capped"), json!([5, true]));
    assert_eq!(ends("--seconds 0.05 --seed 1 --checkpoint capped"), json!([5, true]));
    assert!(desk.notes("play --seconds 0.05").contains("stopped on time"));
    desk.refuses("play --seconds 0", "above 0");
}

#[test]
fn a_checkpoint_alone_resumes_with_every_stored_setting() {
    let desk = Desk::new();
    desk.write("pieces.txt", "TIOSZJL".repeat(9));
    for (round, flags) in [
        "--model steady.json --preset greedy --height 8 --games 3 --seed 5 --randomizer SSZZI",
        "--model dt10 --rules guideline --no-hold --preview 0 --chance 0 --game 4",
        "--model dt20 --search mcts --simulations 2 --pieces pieces.txt",
        "--preset java",
    ]
    .iter()
    .enumerate()
    {
        let line = format!("play {flags} --max-pieces 50");
        desk.text(&format!("{line} --seconds 1e-9 --checkpoint run{round} --record parts{round}"));
        let resumed = desk.json(&format!("play --checkpoint run{round} --threads 2 --seconds 1e9"));
        assert_eq!(timeless(resumed), timeless(desk.json(&format!("{line} --record whole"))), "{flags}");
        assert_eq!(desk.read(&format!("parts{round}")), desk.read("whole"), "{flags}");
    }
}

#[test]
fn a_checkpoint_finds_its_files_from_any_folder_and_after_they_move_together() {
    let (home, elsewhere) = (Desk::new(), Desk::new());
    home.write("mine.txt", "holes -4\nlanding_height -1");
    home.text("play --model mine.txt --preset greedy --max-pieces 10 --checkpoint run --record g.rec");
    let path = shlex::try_quote(home.path("run").to_str().unwrap()).unwrap().into_owned();
    elsewhere.text(&format!("play --checkpoint {path} --max-pieces 20"));
    assert!(home.json("replay g.rec")["pieces"] == 20 && !elsewhere.path("g.rec").exists());

    for name in ["mine.txt", "run", "g.rec"] {
        elsewhere.write(name, home.read(name));
    }
    assert_eq!(elsewhere.json("play --checkpoint run --max-pieces 30")["model"], "mine.txt");
    assert_eq!([&home, &elsewhere].map(|desk| desk.json("replay g.rec")["pieces"].clone()), [20, 30]);

    std::fs::remove_file(home.path("mine.txt")).unwrap();
    home.refuses("play --checkpoint run", "mine.txt, is gone");
}

#[test]
fn a_run_that_was_recorded_goes_on_being_recorded_or_says_that_it_is_not() {
    let desk = Desk::new();
    for flags in ["10 --record g.rec", "20", "30 --record g.rec"] {
        assert_eq!(desk.notes(&format!("{PLAY} --checkpoint run --max-pieces {flags}")), "");
    }
    assert_eq!(desk.json("replay g.rec")["pieces"], 30);
    std::fs::remove_file(desk.path("g.rec")).unwrap();
    assert!(desk.notes("play --checkpoint run").contains("g.rec is gone"));
}

#[test]
fn a_version_1_checkpoint_of_a_built_in_model_resumes_alone() {
    let desk = Desk::new();
    desk.copy_in("tests/release");
    let notes = desk.notes("play --checkpoint checkpoint-v1.json");
    assert!(["--games", "--max-pieces", "--record"].iter().all(|flag| notes.contains(flag)), "{notes}");
    let resumed = desk.json("play --checkpoint checkpoint-v1.json --max-pieces 150");
    let whole = desk.json("play --model dellacherie --preset greedy --height 7 --games 3 --max-pieces 150");
    assert_eq!([&resumed["games"], &resumed["model"]], [&whole["games"], &whole["model"]]);
    assert!(resumed["clears"].is_null());
}

#[test]
fn a_checkpoint_whose_player_has_changed_keeps_its_game_and_says_so() {
    let desk = Desk::new();
    desk.copy_in("tests/release");
    let stored: Value = serde_json::from_slice(&desk.read("play-guideline.json")).unwrap();
    let stored = &stored["standing"]["games"][0];
    let resume = |cap: &Value| format!("play --checkpoint play-guideline.json --max-pieces {cap}");
    assert!(desk.notes(&resume(&stored["pieces"])).contains("go on with today's player"));
    assert_eq!(desk.json(&resume(&stored["pieces"]))["games"][0]["board"], stored["board"]);
    assert_eq!(desk.json(&resume(&520.into()))["games"][0]["pieces"], 520);
}

#[test]
fn a_stored_version_2_checkpoint_resumes_alone() {
    let desk = Desk::new();
    let whole = desk.json("play --model dellacherie --height 7 --games 3 --max-pieces 100");
    assert_eq!(timeless(desk.json("play --checkpoint checkpoint-v2.json")), timeless(whole));
}

#[test]
fn a_checkpoint_never_starts_a_program() {
    let desk = Desk::new();
    desk.text(&format!("{PLAY} --max-pieces 5 --checkpoint run"));
    let mut saved: Value = serde_json::from_slice(&desk.read("run")).unwrap();
    saved["run"]["player"] = json!({"bot": ["my-bot --fast"]});
    desk.write("run", saved.to_string());
    desk.refuses("play --checkpoint run", "add --bot 'my-bot --fast'");
}

#[test]
fn clears_are_counted_by_size_and_add_up_across_resumes() {
    let desk = Desk::new();
    desk.write("squares.txt", "OOOOO");
    let squares = "play --model dellacherie --pieces squares.txt";
    assert_eq!(desk.json(squares)["clears"], json!([0, 1, 0, 0]));
    assert!(desk.text(squares).contains("Clears: 0 single, 1 double, 0 triple, 0 tetris"));

    let line = "play --model dellacherie --preset greedy --height 7 --games 5";
    let whole = desk.json(&format!("{line} --max-pieces 300"));
    let weighed = |power| {
        (1..=4_u8)
            .map(|n| f64::from(n).powi(power) * number(&whole["clears"][usize::from(n) - 1]))
            .sum::<f64>()
    };
    let score: f64 = whole["games"].as_array().unwrap().iter().map(|game| number(&game["score"])).sum();
    assert_eq!(
        [weighed(1), 100.0 * weighed(2), number(&whole["mean_score"])],
        [number(&whole["lines"]), score, score / 5.0]
    );

    desk.text(&format!("{line} --max-pieces 77 --checkpoint run"));
    for files in ["run", "checkpoint-v1.json --record recording-v1.rec"] {
        assert_eq!(
            desk.json(&format!("{line} --max-pieces 300 --checkpoint {files}"))["clears"],
            whole["clears"]
        );
    }
}

#[test]
fn a_player_that_clears_no_line_gets_an_upper_bound_above_zero() {
    let desk = Desk::new();
    desk.write("tower.txt", "landing_height 1");
    let line = "play --model tower.txt --preset greedy --games 500 --randomizer s";
    let result = desk.json(line);
    assert!(result["lines"] == 0 && number(&result["ci95"][1]) > 0.0, "{}", result["ci95"]);
    assert!(desk.text(line).contains("interval 0.00 to 8.1e-3"));
}

#[test]
fn a_long_job_writes_plain_lines_of_progress() {
    let desk = Desk::new();
    let mut child = desk.spawn("play --max-pieces 0 --threads 1");
    let mut line = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(line.ends_with("pieces, 0 of 1 games over\n") && !line.contains(['\r', '\u{1b}']), "{line}");
}
