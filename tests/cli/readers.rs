//! Boards, fumens, opening books and traces, as other Tetris tools write them.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines};

const PLAYER: &str = "--model dt20 --preset greedy";

/// The lines of JSON that a command prints, and its warnings.
pub fn results(desk: &Desk, line: &str) -> (Vec<Value>, String) {
    let output = desk.run(&format!("{line} --json"));
    assert!(output.status.success(), "{line}: {output:?}");
    (json_lines(&String::from_utf8(output.stdout).unwrap()), String::from_utf8(output.stderr).unwrap())
}

/// Some fields of each position in a text, and the warnings.
fn analyzed(text: &str, flags: &str, fields: &[&str]) -> (Value, String) {
    let desk = Desk::new();
    desk.write("in", text);
    let (positions, warnings) = results(&desk, &format!("analyze in {PLAYER} {flags}"));
    let picked = |position: &Value| fields.iter().map(|&field| position[field].clone()).collect::<Value>();
    (positions.iter().map(picked).collect(), warnings)
}

#[test]
fn boards_of_other_tools_are_read_and_what_is_skipped_is_named() {
    let rows: Vec<_> = [vec!["0000000000"; 18], vec!["0000000011", "0000001111"]].concat();
    let lists: Vec<_> =
        rows.iter().map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(",")).collect();
    for (text, board, warning) in [
        ("##....####\n###..#####  <- here".to_owned(), json!([999, 963]), "line 2: skipped text: `<- here`"),
        ("board = ##....####\n###..#####".to_owned(), json!([999, 963]), "line 1: skipped text: `board =`"),
        (rows.concat() + "|19|0|2|4|X....|", json!([960, 768]), "line 1: skipped text: `19|0|2|4|X....`"),
        (
            "3\nXXX_______\nXXXX_____X\nXXXXX___XX".to_owned(),
            json!([799, 527, 7]),
            "line 1: skipped text: `3`",
        ),
        (lists.join(";"), json!([960, 768]), ""),
        (format!("'[[{}]]'", lists.join("], [")), json!([960, 768]), ""),
    ] {
        let expected = if warning.is_empty() { String::new() } else { format!("warning: in, {warning}\n") };
        assert_eq!(analyzed(&text, "--queue T", &["board"]), (json!([[board]]), expected));
    }
}

#[test]
fn files_as_people_save_them_give_the_board_that_they_show() {
    let desk = Desk::new();
    for (file, board) in [
        ("white-garbage.txt", json!([895, 28, 8])),
        ("titled-matrix.txt", json!([775, 768])),
        ("protocol-start.json", json!([511, 511, 511, 511, 1])),
    ] {
        assert_eq!(desk.json(&format!("analyze {file} --queue T {PLAYER}"))["board"], board);
    }
    let lee = json!({"lines_cleared": 0.76, "holes": -0.36, "total_height": -0.51, "bumpiness": -0.18});
    for file in ["weights-from-code.txt", "weights-quoted.json"] {
        assert_eq!(desk.json(&format!("models {file}"))["weights"], lee);
    }
}

#[test]
fn a_fumen_above_the_visible_rows_is_from_a_guideline_game() {
    let code = quadrop::Board::from_rows(&[1; 22]).unwrap().to_fumen(&[]).unwrap();
    assert_eq!(analyzed(&code, "--queue T", &["rules"]).0, json!([["guideline"]]));
    assert_eq!(analyzed(&code, "--queue T --height 24", &["rules"]).0, json!([["classic"]]));
}

#[test]
fn what_looks_like_data_and_does_not_parse_is_refused_with_its_line() {
    let desk = Desk::new();
    for (text, cause) in [
        ("aa....bbbb\n###..#####", "line 1: `a` is not a cell"),
        ("[[[", "line 1: this matrix has no closing bracket"),
        ("\"board\": [1]}\n{\"board\": [3]}", "line 1: `\\\"board\\\": [1]}` is not a JSON object"),
        ("{\"board\": [3]}\nXX....XXXX", "line 2: `XX....XXXX` is not a JSON object"),
        ("v115@bhC8QeAgH\n115@bhC8QeAgH", "line 2: `115@bhC8QeAgH` is not a whole fumen"),
        ("v115@bhC8QeAgH\n\nv115@bhC8Qe", "line 3: fumen page 1: the code is cut short"),
    ] {
        desk.write("in", text);
        desk.refuses(&format!("analyze in --queue T {PLAYER}"), cause);
    }
}

#[test]
fn every_fumen_of_a_file_is_a_position() {
    for (text, skipped) in [
        ("v115@RhB8HeD8PeAgH\nv115@bhC8QeAgH", 0),
        ("# first\nv115@RhB8HeD8PeAgH\n\n# second\nv115@bhC8QeAgH", 2),
        ("TSTs\nv115@RhB8He\nD8PeAgH\nbag\n# v115@vhAAgH\nv115@bhC8QeAgH then TSD", 4),
        ("[\"https://example.org/?v115@RhB8HeD8PeAgH&x=1\",\"v115@bhC8QeAgH\"]", 0),
    ] {
        let (boards, warnings) = analyzed(text, "--queue T", &["board"]);
        assert_eq!(
            (boards, warnings.lines().count()),
            (json!([[[15, 3]], [[7]]]), skipped),
            "{text}: {warnings}"
        );
    }
}

#[test]
fn a_fumens_full_rows_clear_with_a_warning() {
    let (boards, warnings) = analyzed("v115@RhB8HezhF8JeAgH", "--queue T", &["board"]);
    assert!(boards == json!([[[3]]]) && warnings.contains("cleared the full rows"), "{boards} {warnings}");
    // The O that rests on the full row comes down with it.
    let (rated, _) = analyzed("v115@bhJ8JeTEJ", "--rate", &["rated"]);
    assert_eq!(rated[0][0]["cells"], json!([[0, 0], [0, 1], [1, 0], [1, 1]]));
}

#[test]
fn a_quiz_goes_on_from_page_to_page() {
    let quiz = "v115@vhCxOYYAFLDmClcJSAVDEHBEooRBUoAVBJ3jFDTtBA?AA";
    for (page, hand) in [(1, json!([null, "TIOSZ"])), (2, json!(["T", "OSZ"])), (3, json!(["T", "SZ"]))] {
        assert_eq!(
            analyzed(quiz, &format!("--rules guideline --page {page}"), &["held", "queue"]).0[0],
            hand
        );
    }
    assert!(analyzed(quiz, "--page 2", &[]).1.contains("skipped a held piece"));
}

#[test]
fn a_piece_that_has_not_locked_yet_is_queued_once() {
    assert_eq!(analyzed("v115@vhCVQnVwBRmB", "", &["queue"]).0, json!([["TI"]]));
}

#[test]
fn rating_a_spin_says_which_rules_it_needs() {
    let (desk, line) = (Desk::new(), format!("analyze 'v115@HhB8HeA8CeH8AeG8JeFKJ' {PLAYER} --rate"));
    desk.refuses(&line, "needs --rules guideline");
    assert_eq!(desk.json(&format!("{line} --rules guideline"))["rated"]["rank"], 1);
}

#[test]
fn a_position_carries_its_queue_hold_rules_and_height() {
    let replayed = json!({
        "game": 0, "pieces": 57, "lines": 20, "score": 2000, "end": "unfinished", "board": [3],
        "queue": "SZL", "held": "T", "rules": "guideline", "height": 10,
    });
    let fields = ["queue", "held", "rules", "height"];
    for flags in ["", "--height 10"] {
        let expected = (json!([["SZL", "T", "guideline", 10]]), String::new());
        assert_eq!(analyzed(&replayed.to_string(), flags, &fields), expected);
    }
    assert_eq!(
        analyzed(&replayed.to_string(), "--rules classic", &fields).0,
        json!([["SZL", null, "classic", 10]])
    );
    let (queue, warnings) =
        analyzed(r#"{"board": [], "queue": "", "piece": "T", "next": "I"}"#, "", &["queue"]);
    assert!(queue == json!([["T"]]) && warnings.contains("does not use: `next`"), "{warnings}");
}

/// Nothing can be held back, since the input has not ended.
#[test]
fn positions_are_answered_as_they_arrive_even_in_one_json_list() {
    let desk = Desk::new();
    let mut child = desk.spawn(&format!("analyze - {PLAYER} --json"));
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (mark, row) in [('[', 1), (',', 3), (',', 7)] {
        write!(input, r#"{mark}{{"board": [{row}], "piece": "O"}}"#).unwrap();
        assert_eq!(json_lines(&answers.next().unwrap().unwrap())[0]["board"], json!([row]));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_piece_list_may_have_a_title_and_numbers() {
    let desk = Desk::new();
    desk.write("pieces", "List\n1. T\n2. O\n");
    let (played, warnings) = results(&desk, &format!("play --pieces pieces {PLAYER}"));
    assert_eq!(
        (&played[0]["pieces"], &*warnings),
        (&json!(2), "warning: pieces, line 1: skipped text: `List`\n")
    );
}

#[test]
fn imitation_skips_a_books_diagrams_and_learns_a_trace_as_it_does_a_recording() {
    let (desk, train) = (Desk::new(), "train imitate --net linear --steps 2 --out model --data");
    desk.write("book", "v115@vhBTJJRwB\nv115@bhB8ReAgH\nv115@vhBTJJRwB\n");
    assert!(results(&desk, &format!("{train} book")).1.contains("book, line 2: skipped a diagram"));

    let learned = |data: &str| {
        desk.text(&format!("{train} {data}"));
        desk.json("models model")["weights"].clone()
    };
    desk.text(&format!("play {PLAYER} --height 10 --max-pieces 40 --record game.rec"));
    desk.text(&format!("check --emit trace --positions 40 {PLAYER} --height 10"));
    assert_eq!(learned("trace"), learned("game.rec"));
    desk.write("headless", desk.read_text("trace").split_once('\n').unwrap().1);
    assert_eq!(learned("headless --height 10"), learned("game.rec"));

    for data in ["reference-games.jsonl", "reference-positions.jsonl"] {
        assert!(desk.text(&format!("{train} {data} --json")).contains("--rules reference"));
    }
    desk.write("floats", r#"{"piece": "O", "cells": [[0,1],[1,1],[0,2],[1,2]]}"#);
    desk.refuses(
        &format!("{train} floats"),
        "floats, line 1: O on [[0, 1], [1, 1], [0, 2], [1, 2]] is not a legal",
    );
    desk.refuses(
        &format!("{train} classic-positions.jsonl"),
        "line 1: this lists a piece's moves, and chooses none",
    );
}

#[test]
fn a_trace_may_say_that_a_game_ended_but_only_if_it_could_have() {
    let desk = Desk::new();
    // This leaves only shafts one cell wide, so an I has a move and an O has none.
    let last = |over| {
        let cells = json!([[8, 0], [8, 1], [8, 2], [8, 3]]);
        json!({"height": 4, "board": [85, 85, 85, 85], "piece": "I", "cells": cells, "over": over})
    };
    let upright = json!({"piece": "I", "cells": [[1, 0], [1, 1], [1, 2], [1, 3]]});
    for (lines, difference) in [
        (vec![last(true)], ""),
        (vec![last(false), upright.clone()], ""),
        (vec![last(true), json!({"piece": "O", "cells": null})], ""),
        (vec![last(false), json!({"piece": "O", "over": true})], ""),
        (vec![last(false), json!({"piece": "I", "cells": null})], "the trace has no move for I"),
        (vec![last(true), upright], "the game is already lost"),
        (
            vec![json!({"piece": "O", "cells": [[0, 0], [1, 0], [0, 1], [1, 1]], "over": true})],
            "ends the game",
        ),
    ] {
        desk.write("trace", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        let output = desk.run("check --trace trace");
        let report = String::from_utf8_lossy(&output.stdout);
        let status = i32::from(!difference.is_empty());
        assert!(output.status.code() == Some(status) && report.contains(difference), "{lines:?}: {output:?}");
    }
    desk.write("trace", format!("My log\n{}", last(true)));
    assert!(results(&desk, "check --trace trace").1.contains("line 1: skipped text: `My log`"));
}
