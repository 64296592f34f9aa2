//! `check`.

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};

/// Spoils one value of one line of a trace, and returns the report of the difference.
fn spoiled(desk: &Desk, file: &str, index: usize, pointer: &str, value: Value) -> String {
    let mut lines = json_lines(&desk.read_text(file));
    *lines[index].pointer_mut(pointer).unwrap() = value;
    desk.write("spoiled", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    let output = desk.run("check --trace spoiled");
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.code() == Some(1) && report.contains(&format!("line {}:", index + 1)),
        "{pointer}: {report}"
    );
    report
}

#[test]
fn the_engine_agrees_with_the_reference() {
    let result = Desk::new().json("check --positions 2000 --seed 7");
    assert!(
        result["differences"] == 0
            && number(&result["checked"]) > 20_000.0
            && number(&result["searches"]) > 1000.0
    );
}

#[test]
fn a_difference_comes_with_the_command_that_repeats_it() {
    // With no tolerance, integer inference differs from the float network.
    let desk = Desk::new();
    let report = |line: &str| {
        let output = desk.run(&format!("{line} --json"));
        assert_eq!(output.status.code(), Some(1));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let first = report("check --model mlp --tolerance 0 --positions 20 --seed 3");
    assert_eq!(report(first["command"].as_str().unwrap())["first_difference"], first["first_difference"]);
}

#[test]
fn recorded_positions_and_games_are_reproduced_on_every_backend() {
    let desk = Desk::new();
    for backend in quadrop::Backend::available() {
        for file in ["classic-positions", "reference-positions", "reference-games"] {
            let result = desk.json(&format!("check --trace {file}.jsonl --backend {backend}"));
            assert!(result["differences"] == 0 && number(&result["checked"]) > 50.0, "{file}");
        }
    }
}

#[test]
fn any_wrong_result_in_a_recorded_layout_is_found() {
    let desk = Desk::new();
    for (file, pointer, value, cause) in [
        ("classic-positions", "/moves/0/features/5", json!(999), "wells after"),
        ("classic-positions", "/moves/0/cells/0/1", json!(23), "not a legal move"),
        ("classic-positions", "/moves", json!([]), "the trace lacks"),
        ("reference-positions", "/moves/0/value", json!(77), "the value of"),
        ("reference-positions", "/moves/0/row", json!(-5), "the row of"),
        ("reference-positions", "/best", json!(null), "chosen for"),
        ("reference-games", "/moves/3/1", json!(9), "of move 4"),
        ("reference-games", "/score", json!(1), "[placed, lines, score]"),
        ("reference-games", "/end", json!("no-move"), "the end"),
    ] {
        assert!(spoiled(&desk, &format!("{file}.jsonl"), 0, pointer, value).contains(cause), "{pointer}");
    }
}

#[test]
fn an_emitted_trace_checks_and_a_spoiled_one_shows_the_boards() {
    let desk = Desk::new();
    for flags in ["--preset java", "--model dt10 --preset greedy --height 5"] {
        desk.text(&format!("check --emit trace --positions 200 {flags}"));
        assert_eq!(desk.json("check --trace trace")["checked"], 200);
    }
    let report = spoiled(&desk, "trace", 2, "/after", json!([1, 0, 513]));
    assert!(
        report.contains("before         engine         trace") && report.contains("#........#"),
        "{report}"
    );
    assert!(spoiled(&desk, "trace", 2, "/features/holes", json!(50)).contains("holes after"));
    assert!(spoiled(&desk, "trace", 2, "/score", json!(1)).contains("score"));
}

#[test]
fn every_kind_of_player_emits_a_trace_that_checks() {
    let desk = Desk::new();
    let bot = format!("--bot \"'{}' tbp --model dt10 --preset greedy\"", env!("CARGO_BIN_EXE_quadrop"));
    for player in ["--objective score", "--objective attack --nodes 300", &bot] {
        assert_eq!(desk.json(&format!("check --emit trace --positions 30 {player}"))["emitted"], 30);
        assert_eq!(desk.json("check --trace trace")["checked"], 30, "{player}");
    }
}

#[cfg(unix)]
#[test]
fn a_bot_that_breaks_down_fails_the_trace() {
    let desk = Desk::new();
    desk.write("bot.sh", r#"echo '{"type": "info"}'"#);
    desk.refuses("check --emit trace --bot 'sh bot.sh'", "ended without an answer");
    assert!(!desk.path("trace").exists());
}

#[test]
fn a_trace_that_checks_nothing_is_refused() {
    let desk = Desk::new();
    for (contents, cause) in [
        ("", "JSON Lines"),
        ("{\"rules\": \"classic\"}", "no move to check"),
        ("{\"height\": 8}\n{\"piece\": \"T\"}", "line 2: a move needs both"),
        (
            "{\"piece\":\"O\",\"cells\":[[0,0],[1,0],[0,1],[1,1]],\"features\":{\"holez\":0}}",
            "`holez` is not a feature",
        ),
    ] {
        desk.write("trace", contents);
        desk.refuses("check --trace trace", cause);
    }
}
