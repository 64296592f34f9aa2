//! Mistakes that would otherwise pass in silence, or lose a file.

use crate::harness::{Desk, number};

fn warnings(desk: &Desk, line: &str) -> String {
    String::from_utf8(desk.run(line).stderr).unwrap()
}

#[test]
fn training_never_writes_over_its_first_model() {
    let desk = Desk::new();
    desk.write("first.csv", "holes -1");
    for method in ["td", "ga", "ce", "reinforce", "imitate"] {
        for outputs in
            ["--out first.csv", "--out model --curve first", "--out model --checkpoint ./first.csv"]
        {
            desk.refuses(&format!("train {method} --init first.csv {outputs}"), "would write over it");
        }
    }
    assert_eq!(desk.read_text("first.csv"), "holes -1");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::new();
    desk.write("real", "old");
    std::fs::set_permissions(desk.path("real"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("real", desk.path("link")).unwrap();
    desk.text("play --max-pieces 5 --record link");
    assert!(desk.path("link").is_symlink() && desk.json("replay real")["pieces"] == 5);
    assert_eq!(desk.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn models_reads_its_file_once_so_a_pipe_will_do() {
    let desk = Desk::new();
    let mut child = desk.spawn("models /dev/stdin");
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"holes -4").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("holes"), "{output:?}");
}

#[test]
fn analyze_reads_what_it_prints() {
    let desk = Desk::new();
    desk.write("board", "##....####");
    for (rules, more) in [("classic", ""), ("guideline", "--hold T")] {
        let first = desk.json(&format!("analyze board --queue OI --chance 0 --rules {rules} {more}"));
        desk.write("printed", first.to_string());
        assert_eq!(desk.json(&format!("analyze printed --chance 0 --rules {rules}")), first);
    }
}

#[test]
fn a_recording_remembers_rules_without_hold_or_tucks() {
    let desk = Desk::new();
    desk.text("play --rules guideline --no-hold --no-tucks --preset greedy --max-pieces 20 --record game");
    assert!(desk.text("replay game").contains("without hold without tucks"));
}

#[test]
fn an_unconverged_estimate_claims_no_more_than_plain_play_proves() {
    let result = Desk::new().json("estimate --model dt10 --preset greedy --steps 100 --copies 1e1");
    assert!(result["converged"] == false && result["mean_lines"].is_null(), "{result}");
    assert!(number(&result["lower_bound"]) < number(&result["pieces"]), "{result}");
}

#[test]
fn likely_slips_get_a_warning() {
    let desk = Desk::new();
    desk.write("dt20", "holes -1");
    desk.write("trace", r#"{"piece": "O", "cells": [[0,0],[1,0],[0,1],[1,1]], "clered": 1}"#);
    for (line, warning) in [
        ("play --model dt20 --max-pieces 1", "./dt20"),
        ("play --pieces 1000", "--max-pieces"),
        ("play --max-pieces 1 --plot plot.png", "writes SVG"),
        ("check --trace trace", "`clered`"),
    ] {
        assert!(warnings(&desk, line).contains(warning), "{line}");
    }
    for sample in ["trace-v1", "classic-positions", "reference-positions"] {
        assert_eq!(warnings(&desk, &format!("check --trace {sample}.jsonl")), "");
    }
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let desk = Desk::new();
    desk.write("board", "##....####");
    for (line, cause) in [
        ("compare dt10,backend=scalar dt20", "all sides"),
        ("tbp --randomizer bag", "front end"),
        ("tbp --threads 0", "--threads"),
        ("analyze board --queue O --preview 5", "the queue lacks 5"),
        ("analyze board --queue O --rate", "shows no move"),
        ("play --model recording-v1.rec", "not a model"),
    ] {
        desk.refuses(line, cause);
    }
    assert_eq!(desk.json("models dqn")["shape"], "MLP 192-256-128-4");
}
