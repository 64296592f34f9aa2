//! Runs that are stopped, killed and resumed.

use serde_json::Value;

#[cfg(unix)]
use crate::harness::signal;
use crate::harness::{Desk, number};

const BATCH: &str = "play --model dt10 --preset greedy --height 11 --games 40 --max-pieces 50k";

fn moves_only(result: &Value) -> [&Value; 3] {
    ["games", "stack_heights", "evaluations"].map(|key| &result[key])
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_like_an_unbroken_one() {
    let desk = Desk::new();
    let unbroken = desk.json(&format!("{BATCH} --record whole.rec"));
    let line = format!("{BATCH} --record broken.rec --checkpoint run.json");
    for round in 0..3 {
        let old = std::fs::read(desk.path("run.json")).unwrap_or_default();
        let mut child = desk.spawn(&format!("{line} --backend scalar --threads {}", 1 + round));
        desk.wait_for_change("run.json", &old);
        std::thread::sleep(std::time::Duration::from_millis(30 * round));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(moves_only(&desk.json(&line)), moves_only(&unbroken));
    assert!(desk.read("broken.rec") == desk.read("whole.rec") && !desk.path("broken.rec.partial").exists());
}

#[cfg(unix)]
#[test]
fn a_signal_saves_and_reports_what_was_played() {
    for name in ["INT", "TERM"] {
        let desk = Desk::new();
        let child = desk.spawn("play --max-pieces 0 --checkpoint run.json --json");
        desk.wait_for_change("run.json", b"");
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        let game = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["games"][0];
        assert_eq!((output.status.code(), game["end"].as_str()), (Some(130), Some("unfinished")));
        let line = format!("play --max-pieces {}", number(&game["pieces"]) + 20.0);
        assert_eq!(
            moves_only(&desk.json(&format!("{line} --checkpoint run.json"))),
            moves_only(&desk.json(&line))
        );
    }
}

#[test]
fn a_finished_run_goes_on_with_a_higher_cap_and_more_games() {
    let desk = Desk::new();
    let line = "play --model dt20 --preset two-piece --randomizer bag";
    desk.text(&format!("{line} --max-pieces 333 --games 2 --checkpoint run.json --record parts.rec"));
    let resumed =
        desk.json(&format!("{line} --max-pieces 5000 --games 3 --checkpoint run.json --record parts.rec"));
    let unbroken = desk.json(&format!("{line} --max-pieces 5000 --games 3 --record whole.rec"));
    assert_eq!(moves_only(&resumed), moves_only(&unbroken));
    assert_eq!(desk.read("parts.rec"), desk.read("whole.rec"));
}

#[test]
fn a_checkpoint_of_another_run_is_refused_and_left_whole() {
    let desk = Desk::new();
    let line = "play --max-pieces 50 --checkpoint run.json";
    desk.text(&format!("{line} --games 2"));
    let saved = desk.read_text("run.json");
    for (flags, cause) in [
        ("--games 2 --height 12", "has height 20, and this run has 12"),
        ("--games 2 --rules reference", "has rules classic"),
        ("--games 2 --model dt10", "has model checksum"),
        ("--games 2 --beam 3", "has beam"),
        ("--games 2 --seed 1", "has seed 0"),
        ("--games 1", "holds 2 games"),
        ("--games 2 --record late.rec", "were not recorded"),
    ] {
        desk.refuses(&format!("{line} {flags}"), cause);
        assert_eq!(desk.read_text("run.json"), saved);
    }
    for (contents, cause) in [
        (saved[..saved.len() / 2].to_owned(), "run.json, line 1: EOF"),
        (saved.replace("\"pieces\":50", "\"pieces\":51"), "damaged"),
        (saved.replace("\"version\":2", "\"version\":3"), "format version 3"),
        ("my notes".to_owned(), "not a checkpoint"),
    ] {
        desk.write("run.json", &contents);
        desk.refuses(&format!("{line} --games 2"), cause);
        assert_eq!(desk.read_text("run.json"), contents);
    }
}

#[cfg(unix)]
#[test]
fn training_that_is_stopped_and_killed_ends_like_an_unbroken_run() {
    let desk = Desk::new();
    let line = "train td --height 6 --layers 8,8 --features reference --steps 200";
    let resumable = format!("{line} --out broken --checkpoint run.ckpt");
    let child = desk.spawn(&resumable);
    desk.wait_for_change("broken", b"");
    signal(&child, "TERM");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));

    let saved = desk.read("run.ckpt");
    let mut child = desk.spawn(&format!("{resumable} --threads 1"));
    desk.wait_for_change("run.ckpt", &saved);
    child.kill().unwrap();
    child.wait().unwrap();
    desk.refuses(&format!("{resumable} --seed 1"), "was made with --seed 0, and this run has --seed 1");
    desk.text(&resumable);
    desk.text(&format!("{line} --out whole --threads 3"));
    assert_eq!(desk.read("broken"), desk.read("whole"));
}
