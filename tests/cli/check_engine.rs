//! `check --engine`, on the example engine and on copies of it with faults planted.
#![cfg(unix)]

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Desk, signal, wait_until};

const EXAMPLE: &str = include_str!("../../examples/engine.py");
const STEERED: &str = include_str!("../data/steered-engine.py");
const CHECK: &str = "check --engine 'python3 engine.py'";
/// The example's last line, which answers.
const PRINT: &str = "    print(json.dumps(";

fn planted(source: &str, changes: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    let change = |source: String, (old, new): &(&str, &str)| {
        assert_eq!(source.matches(old).count(), 1, "{old}");
        source.replace(old, new)
    };
    desk.write("engine.py", changes.iter().fold(source.to_owned(), change));
    desk
}

fn differs(desk: &Desk, line: &str) -> Value {
    let output = desk.run(&format!("{line} --json"));
    assert_eq!(output.status.code(), Some(1), "{}\n{output:?}", desk.read_text("engine.py"));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn cells(difference: &Value) -> u32 {
    difference["position"]["board"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row.as_u64().unwrap().count_ones())
        .sum()
}

#[test]
fn the_example_passes_and_what_was_compared_is_named() {
    let result = planted(EXAMPLE, &[]).json(&format!("{CHECK} --positions 200"));
    assert!(
        result["differences"] == 0 && result["positions"] == 200 && result["checked"].as_u64() > Some(2000)
    );
    let compared =
        "after bumpiness cells cleared column_transitions eroded_cells holes landing_height row_transitions";
    assert_eq!(result["compared"], json!(Vec::from_iter(compared.split(' '))));
}

#[test]
fn each_planted_bug_is_found_and_shrunk_to_the_fewest_cells() {
    let all_full = "full = [y for y, row in enumerate(rows) if row == FULL]";
    let adjacent = format!("{all_full}; full = [y for i, y in enumerate(full) if y == full[0] + i]");
    for (old, new, what, fewest) in [
        ("range(WIDTH - max(", "range(WIDTH - 1 - max(", "lacks the move", 0),
        ("J=\"###/#..\"", "J=\"###/.#.\"", "not legal", 0),
        ("[FULL, *rows, 0]", "[0, *rows, 0]", "`column_transitions`", 0),
        ("for _, y in cells)) / 2", "for _, y in cells)) // 2", "`landing_height`", 0),
        ("abs(left - right)", "max(0, left - right)", "`bumpiness`", 0),
        ("all(y < height for", "all(y < height - 1 for", "lacks the move", 1),
        ("[FULL, *rows, 0]", "[FULL, *rows]", "`column_transitions`", 1),
        ("tops, found = heights(board), []", "tops, found = heights(board[:15]), []", "not legal", 1),
        ("max(tops[left + x] - y for", "max(tops[left + x] for", "not legal", 1),
        ("len(full) * sum(", "sum(", "`eroded_cells`", 16),
        (" + [0] * len(full)", "", "`row_transitions`", 6),
        ("if row == FULL]", "if row == FULL and y > 0]", "`cleared`", 6),
        ("if row == FULL]", "if row == FULL][:3]", "`cleared`", 36),
        (all_full, &adjacent, "`cleared`", 17),
    ] {
        let difference =
            &differs(&planted(EXAMPLE, &[(old, new)]), &format!("{CHECK} --height 20"))["first_difference"];
        assert!(difference["what"].as_str().unwrap().contains(what), "{new}: {difference}");
        assert_eq!(
            (cells(difference), &difference["convention"]),
            (fewest, &Value::Null),
            "{new}: {difference}"
        );
    }
}

#[test]
fn a_known_convention_is_named() {
    let mirror = "[int(f'{row:010b}'[::-1], 2) for row in ";
    let [read_mirrored, write_mirrored] =
        [format!("moves({mirror}asked['board']]"), format!("\"after\": {mirror}after]")];
    let cases: [(&[_], &[_]); 7] = [
        (
            &[("\"cells\": cells", "\"cells\": [(x, height - 1 - y) for x, y in cells]")],
            &["`cells` have the rows upside down"],
        ),
        (&[("moves(asked[\"board\"]", "moves(asked['board'][::-1]")], &["`board` with the rows upside down"]),
        (
            &[("moves(asked[\"board\"]", &*read_mirrored), ("\"after\": after", &write_mirrored)],
            &["`board` with the columns mirrored", "`after` has the columns mirrored"],
        ),
        (&[("\"after\": after", "\"after\": after[::-1]")], &["`after` has the rows upside down"]),
        (&[("describe(after)", "describe(rows)")], &["before the clear"]),
        (&[("\"cells\": cells", "\"cells\": [(y, x) for x, y in cells]")], &["[y, x]"]),
        (&[("asked[\"height\"]", "max(20, len(asked['board']))")], &["20 rows"]),
    ];
    for (changes, parts) in cases {
        let result = differs(&planted(EXAMPLE, changes), CHECK);
        let words = result["first_difference"]["convention"]
            .as_str()
            .unwrap_or_else(|| panic!("{parts:?}: {result}"));
        assert!(parts.iter().all(|part| words.contains(part)), "{parts:?}: {words}");
        assert_eq!(words.split(", and ").count(), parts.len(), "{words}");
    }
}

#[test]
fn an_engine_is_checked_under_every_rule_set_and_a_wrong_kick_is_found() {
    let desk = planted(STEERED, &[]);
    for flags in ["reference", "guideline --height 8", "guideline --height 6 --no-tucks"] {
        assert_eq!(desk.json(&format!("{CHECK} --positions 40 --rules {flags}"))["differences"], 0);
    }
    let desk = planted(STEERED, &[("(0, -2 * b), (a, -2 * b)]", "(0, -2 * b)]")]);
    let difference = &differs(&desk, &format!("{CHECK} --rules guideline --height 8"))["first_difference"];
    assert!(difference["position"]["rules"] == "guideline" && cells(difference) <= 4, "{difference}");
}

#[test]
fn a_wrong_spin_or_attack_is_found_and_a_streak_is_sent_only_on_request() {
    let line = format!("{CHECK} --rules guideline --height 8");
    let result = planted(STEERED, &[]).json(&format!("{line} --positions 200 --streaks"));
    assert_eq!(result["compared"], json!(["after", "attack", "cells", "over", "spin"]));
    for (old, new, flags, what) in [
        ("2 if is_full else 1", "2", "", r#"`spin` is "mini" in quadrop and "full""#),
        ("2 * lines if", "lines if", "", "`attack`"),
        ("combo // 2", "combo // 3", "--streaks", "`attack`"),
    ] {
        let difference =
            &differs(&planted(STEERED, &[(old, new)]), &format!("{line} {flags}"))["first_difference"];
        assert!(difference["what"].as_str().unwrap().contains(what), "{new}: {difference}");
        assert_eq!(difference["position"].get("combo").is_some(), flags == "--streaks");
        assert!(difference["convention"].is_null(), "{difference}");
    }
}

#[test]
fn a_move_that_an_engine_lacks_comes_with_its_keys() {
    let desk = planted(EXAMPLE, &[("range(WIDTH - max(", "range(1, WIDTH - max(")]);
    let difference = &differs(&desk, &format!("{CHECK} --height 20"))["first_difference"];
    let keys = difference["keys"].as_array().unwrap();
    assert!(
        difference["their_move"].is_null()
            && keys.ends_with(&["left", "left", "left", "drop"].map(Value::from))
    );
    assert!(
        String::from_utf8(desk.run(&format!("{CHECK} --height 20")).stdout)
            .unwrap()
            .contains("left left drop")
    );

    let desk = planted(STEERED, &[("(tucks or not is_covered)", "not is_covered")]);
    let difference = &differs(&desk, &format!("{CHECK} --rules guideline --height 8"))["first_difference"];
    assert!(difference["keys"].as_array().unwrap().contains(&json!("down")), "{difference}");
}

#[test]
fn a_difference_shows_both_answers_and_its_command_repeats_it() {
    let desk = planted(EXAMPLE, &[("if row == FULL]", "if row == FULL and y > 0]")]);
    let first = differs(&desk, &format!("{CHECK} --seed 5"));
    let command = first["command"].as_str().unwrap();
    assert_eq!(differs(&desk, command)["first_difference"], first["first_difference"]);
    let text = String::from_utf8(desk.run(command).stdout).unwrap();
    for field in ["position", "our_move", "their_move"] {
        assert!(text.contains(&first["first_difference"][field].to_string()), "{text}");
    }
    assert!(text.contains(command) && text.contains("IIII"), "{text}");
}

#[test]
fn a_fault_that_needs_earlier_positions_is_repeated_with_them() {
    let desk = planted(
        EXAMPLE,
        &[
            ("for line in sys.stdin:", "for count, line in enumerate(sys.stdin):"),
            ("asked[\"piece\"])", "asked['piece'])[: 99 * (count < 3)]"),
        ],
    );
    let first = differs(&desk, CHECK);
    assert_eq!(first["first_difference"]["needs_earlier_positions"], true);
    assert_eq!(
        differs(&desk, first["command"].as_str().unwrap())["first_difference"],
        first["first_difference"]
    );
}

#[test]
fn order_is_free_and_an_unknown_name_is_reported() {
    let changes = [
        (
            "\"cells\": cells, \"cleared\": len(full)",
            "'Cells': cells[::-1], 'spin': 0, 'cleared': 1.0 * len(full)",
        ),
        ("asked[\"piece\"])", "asked['piece'])[::-1]"),
        ("\"holes\"", "'gaps_of_mine'"),
    ];
    let output = planted(EXAMPLE, &changes).run(&format!("{CHECK} --positions 20"));
    let [text, warning] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success() && text.contains("cleared") && !text.contains("holes"), "{text}");
    assert!(warning.contains("`gaps_of_mine`, `spin`"), "{warning}");
}

/// The example, with `fault` run before each answer. It first writes its process id, and a line of standard error.
fn faulty(fault: &str) -> Desk {
    let start =
        "import os, time; open('pid', 'w').write(str(os.getpid())); print('last words', file=sys.stderr)";
    planted(EXAMPLE, &[(PRINT, &format!("    {start}\n    {fault}\n{PRINT}"))])
}

fn assert_gone(desk: &Desk) {
    let is_alive = format!("import os; os.kill({}, 0)", desk.read_text("pid"));
    assert!(!Command::new("python3").args(["-c", &is_alive]).output().unwrap().status.success());
}

#[test]
fn a_broken_engine_gets_an_error_with_the_position_and_is_ended() {
    for (fault, flags, cause) in [
        ("1 / 0", "", "ZeroDivisionError"),
        ("os.abort()", "", "ended without an answer"),
        ("time.sleep(1000)", "--timeout 2", "no answer in 2 s"),
        ("while True: print('x' * 9999, end='')", "", "a line of over"),
        ("while True: print('{\"moves\": []}')", "", "more lines than"),
        ("print('ready', flush=True); time.sleep(1000)", "", "`ready`, and it is not one line of JSON"),
        ("print('[]')", "", "`moves`"),
        ("print('{\"moves\": [{\"cells\": [[0, 0]]}]}')", "", "length"),
    ] {
        let desk = faulty(fault);
        let output = desk.run(&format!("{CHECK} {flags}"));
        let message = String::from_utf8_lossy(&output.stderr);
        let has_all = [cause, "at position ", "{\"rules\":\"classic\"", "last words"]
            .iter()
            .all(|part| message.contains(part));
        assert!(output.status.code() == Some(2) && has_all, "{fault}: {message}");
        assert_gone(&desk);
    }
}

#[test]
fn an_interrupt_ends_an_engine_that_hangs() {
    let desk = faulty("time.sleep(1000)");
    let child = desk.spawn(&format!("{CHECK} --timeout 1000"));
    wait_until(|| std::fs::read(desk.path("pid")).is_ok_and(|pid| !pid.is_empty()));
    signal(&child, "INT");
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert_gone(&desk);
}

#[test]
fn a_bad_command_or_flag_is_refused() {
    let desk = planted(EXAMPLE, &[]);
    desk.refuses(&format!("{CHECK} --streaks"), "--streaks is for guideline rules");
    desk.refuses("check --timeout 1", "--timeout is for --engine");
    desk.refuses("check --engine ./absent", "could not start");
    desk.refuses(&format!("{CHECK} --model dt20"), "takes no model");
    desk.refuses(&format!("{CHECK} --rules guideline"), "knows only classic rules");
}
