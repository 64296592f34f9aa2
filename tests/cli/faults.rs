//! Each command that writes files is killed, or runs out of room. The last good file must always open.

use std::time::Instant;

use crate::harness::Desk;

const TETRIS: &str =
    "--features holes,max_height --height 4 --steps 3 --out model --curve curve --checkpoint run";
const PLAY: &str = "play --model model --preset greedy --max-pieces 5";

/// Each command, and one that opens what it wrote.
fn writers() -> Vec<(String, &'static str)> {
    let play = "play --model dt10 --preset greedy --height 8 --games 20 --record games --checkpoint run --plot plot.svg";
    let mut writers = vec![
        (play.to_owned(), "replay games --last 1"),
        ("check --emit trace --positions 100 --preset greedy".to_owned(), "check --trace trace"),
        ("replay recording-v1.rec --to 20 --gif game.gif".to_owned(), "replay recording-v1.rec --last 1"),
    ];
    for method in [
        "td --layers 2",
        "ga --population 4",
        "ce --population 4",
        "reinforce --layers 2",
        "imitate --layers 2",
    ] {
        writers.push((format!("train {method} {TETRIS}"), PLAY));
    }
    for method in ["ntuple --tuples 012,456 --episodes 20", "dqn --preset classic --batch 200 --episodes 1"] {
        writers
            .push((format!("2048 train {method} --out model --checkpoint run"), "2048 play --model model"));
    }
    writers
}

/// The outputs that must be whole or absent, whatever happens.
fn assert_whole(desk: &Desk, line: &str, opener: &str) {
    desk.text(opener);
    for (name, end) in
        [("plot.svg", "</svg>\n"), ("curve.svg", "</svg>\n"), ("curve.csv", "\n"), ("game.gif", ";")]
    {
        assert!(
            !desk.path(name).exists() || desk.read(name).ends_with(end.as_bytes()),
            "{name} after {line}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_kill_at_any_of_50_moments_leaves_files_that_open() {
    for (line, opener) in writers() {
        let (desk, start) = (Desk::new(), Instant::now());
        desk.text(&line);
        let length = start.elapsed();
        for moment in 0..50 {
            // Half of the runs start afresh. The others resume, and so spend their time writing.
            if moment % 2 == 0 {
                _ = std::fs::remove_file(desk.path("run"));
            }
            let mut child = desk.spawn(&line);
            std::thread::sleep(length.mul_f64((f64::from(moment) * 0.618).fract()));
            child.kill().unwrap();
            child.wait().unwrap();
            assert_whole(&desk, &line, opener);
            if desk.path("run").exists() {
                desk.text(&line);
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_is_an_error_and_keeps_the_last_good_file() {
    for (line, opener) in writers() {
        let desk = Desk::new();
        desk.text(&line);
        for blocks in [0, 1] {
            let output = desk.run_limited(&format!("-f {blocks}"), &line);
            assert!(
                output.status.code() == Some(2)
                    && String::from_utf8_lossy(&output.stderr).contains("too large"),
                "{line}: {output:?}"
            );
            assert_whole(&desk, &line, opener);
        }
        desk.text(&line);
    }
}
