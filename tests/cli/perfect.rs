//! `quadrop perfect`.

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines};

/// The opener that has a perfect clear for 711 of the 840 queues `I,*p4`.
const OPENER: &str = "4\nXXXXX_____\nXXXXXX____\nXXXXXXX___\nXXXXXX____";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("field.txt", OPENER);
    desk
}

fn without_times(mut report: Value) -> Value {
    report
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["seconds", "cpu_seconds", "cycles", "instructions"].contains(&&**key));
    report
}

#[test]
fn every_count_of_solution_finder_is_given_from_its_own_line() {
    let desk = Desk::new();
    let counts =
        |text: &str| Vec::from_iter(json_lines(text).iter().map(|one| json!([one["solved"], one["total"]])));
    assert_eq!(
        counts(&desk.text("perfect perfect-percent.jsonl --json")),
        counts(&desk.read_text("perfect-percent.jsonl"))
    );
}

#[test]
fn one_queue_gets_boards_keys_and_a_fumen_or_a_certain_no() {
    let desk = desk();
    desk.write("two.txt", "######....\n######....");
    let report = desk.json("perfect two.txt --queue soo");
    let step = |x: usize, cleared, keys| json!({"piece": "O", "cells": [[x, 0], [x, 1], [x + 1, 0], [x + 1, 1]], "cleared": cleared, "keys": keys});
    let steps = [
        step(6, 0, json!(["hold", "right", "right", "drop"])),
        step(8, 2, json!(["right", "right", "right", "right", "drop"])),
    ];
    assert_eq!((&report["solution"], &report["lines"]), (&json!(steps), &json!(2)));
    let fumen = report["fumen"].as_str().unwrap();
    assert_eq!(desk.json(&format!("perfect {fumen}"))["fumen"], fumen);
    let text = desk.text("perfect two.txt --queue SOO");
    assert!(["######OO..", "right*4 drop", fumen].iter().all(|part| text.contains(part)), "{text}");

    let none = desk.json("perfect two.txt --queue SOO --no-hold");
    assert!(
        none["solution"].is_null() && none["solved"] == 0 && none["failures"] == json!(["SOO"]),
        "{none}"
    );
    for held in ["--queue SO --hold O", "--queue '#Q=[O](S)O'"] {
        assert_eq!(desk.json(&format!("perfect two.txt {held}"))["solved"], 1);
    }
    assert_eq!(desk.json("perfect --queue OOOOOIIIIJJ")["lines"], 2);
    assert_eq!(desk.json("perfect --queue OOOOOIIIIJJ --lines 4")["lines"], 4);
}

#[test]
fn field_and_pattern_files_read_alike_however_they_are_saved() {
    let desk = desk();
    desk.write("patterns.txt", "I, *p4");
    desk.write(
        "saved.txt",
        format!("\u{feff}# An opener\r\n\r\n{}\r\n", OPENER.to_lowercase().replace('\n', "\r\n")),
    );
    desk.write("full.txt", OPENER.replace('4', "5 # lines") + "\nXXXXXXXXXX");
    desk.write(
        "split",
        "\u{feff}# Two halves\r\n\r\ni,[^t]p4 # no T\r\nIT[^T]P3; I[^T]p1,T,[^T]p2;I,*p4\r\n",
    );
    desk.write("position.json", r#"{"board": [63, 127, 63, 31], "lines": 4, "queue": "*p4", "held": "I"}"#);
    for line in [
        "field.txt --queue patterns.txt",
        "saved.txt --queue I*p4",
        "full.txt --queue patterns.txt",
        "position.json",
    ] {
        let report = desk.json(&format!("perfect {line}"));
        assert_eq!(
            json!([report["solved"], report["total"], report["heights"]]),
            json!([711, 840, [4]]),
            "{line}"
        );
    }
    // Only the queues that repeat a piece around the T are new.
    assert_eq!(desk.json("perfect field.txt --queue split")["total"], 840 + 60);
    assert_eq!(desk.notes("perfect field.txt --queue patterns.txt"), "");
    assert!(desk.notes("perfect full.txt --queue patterns.txt").contains("line 6: cleared a full row"));
    assert!(desk.notes(&format!("perfect --queue {}", "O".repeat(22))).contains("after the 21st"));
    assert!(desk.text("perfect field.txt --queue I*p4").contains("711 of 840 (84.64%)"));
}

#[test]
fn results_are_the_same_on_any_number_of_threads() {
    let desk = desk();
    for flags in ["", "--all", "--seen 2"] {
        let report = |threads| {
            without_times(desk.json(&format!("perfect field.txt --queue *p5 {flags} --threads {threads}")))
        };
        assert_eq!(report(1), report(3), "{flags}");
    }
}

#[test]
fn seeing_more_never_hurts_and_seeing_all_is_the_plain_count() {
    let desk = desk();
    let chance = |seen| {
        desk.json(&format!("perfect field.txt --queue I*p4 --seen {seen}"))["chance"].as_f64().unwrap()
    };
    let chances = [1, 2, 3, 5].map(chance);
    assert!(chances.is_sorted() && chances[1] < chances[3] && chances[3] == 711.0 / 840.0, "{chances:?}");
    assert!(
        desk.text("perfect field.txt --queue IT[^T]p3 --seen 2")
            .contains("Seeing 2 of the pieces, best play solves")
    );
}

#[test]
fn a_board_that_cannot_be_cleared_is_told_why() {
    let desk = desk();
    desk.write("odd.txt", "###.......");
    for (line, reason) in [
        ("odd.txt --queue *p7", "3 cells, an odd number"),
        ("field.txt --queue *p3", "needs 4 pieces, and the queue and the hold have 3"),
        ("field.txt --queue *p7 --lines 5", "a 5-line clear has 26 cells to fill"),
        ("field.txt --queue *p7 --lines 2", "the stack is 4 rows high"),
    ] {
        let report = desk.json(&format!("perfect {line}"));
        assert!(report["solved"] == 0 && report["reason"].as_str().unwrap().contains(reason), "{report}");
    }
}

#[test]
fn bad_questions_name_their_place_and_cause() {
    let desk = desk();
    desk.write("patterns.txt", "*p2\n\nT,X");
    desk.write("tall.txt", "12\nXX________");
    for (line, cause) in [
        ("", "has no pieces; give --queue"),
        ("--queue *!*!", "25,401,600 queues, and the limit is 10,000,000"),
        ("--queue [SZ", "--queue: `[SZ` has no `]`"),
        ("--queue [SZ]p3", "`[SZ]p3` needs a number from 1 to 2"),
        ("--queue [SS]", "S stands twice"),
        ("--queue [^IOTSZJL]", "leaves no piece"),
        ("--queue T;TI", "`TI` has 2 pieces, and the queues before it have 1"),
        ("--queue '*\u{1b}'", "`\\u{1b}` is not a piece"),
        ("--queue patterns.txt", "patterns.txt, line 3: `X` is not a piece"),
        ("--queue missing.txt", "missing.txt: "),
        ("--queue T --lines 9", "--lines must be from 1 to 8"),
        ("tall.txt --queue T", "asks for 12 lines"),
        ("--queue T --seen 0", "--seen must be from 1"),
        ("--queue T --seen 1 --all", "--all cannot be used with --seen"),
        ("--queue T --hold I --no-hold", "--hold cannot be used with --no-hold"),
        ("--queue T --rules classic", "is for guideline rules or tetrio rules"),
    ] {
        desk.refuses(&format!("perfect {line}"), cause);
    }
}

#[test]
fn a_long_search_reports_progress_and_obeys_a_stop() {
    let stop = quadrop::Stop::default();
    let control = quadrop::Control::new().threads(1).stop(stop.clone()).on_progress(|_| stop.request());
    let endless = quadrop::PerfectClear::default().queue("IOTSZJL*p4").lines(4).all(true);
    assert!(endless.run_with(&Default::default(), &control).unwrap().is_none());
}
