//! `analyze`.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};

const BOARD: &str = "######....\n";

#[test]
fn the_best_move_comes_first_with_its_cells_keys_and_features() {
    let desk = Desk::new();
    desk.write("board.txt", BOARD);
    let result = desk.json("analyze board.txt --queue I --model dellacherie --preset greedy");
    let (moves, best) = (result["moves"].as_array().unwrap(), &result["moves"][0]);
    assert!(moves.len() == 17 && moves.is_sorted_by(|a, b| number(&a["value"]) >= number(&b["value"])));
    assert_eq!(best["cells"], json!([[6, 0], [7, 0], [8, 0], [9, 0]]));
    assert_eq!(best["keys"], json!(["right", "right", "right", "drop"]));
    assert_eq!(
        json!([best["cleared"], best["after"], best["features"]["eroded_cells"]]),
        json!([1, [], 4.0])
    );
    // Four eroded cells, less 40 row transitions and 10 column transitions.
    assert_eq!(best["value"], -46.0);
    assert!(desk.text("analyze board.txt --queue I").contains("######IIII"));
}

#[test]
fn a_missing_preview_is_treated_as_unknown() {
    let desk = Desk::new();
    desk.write("board.txt", BOARD);
    let moves = |flags| desk.json(&format!("analyze board.txt --model dt20 {flags}"))["moves"].clone();
    assert_eq!(moves("--queue T --preset two-piece"), moves("--queue TZ --preview 0 --chance 1"));
    assert_ne!(moves("--queue T --preset two-piece"), moves("--queue TZ --preset two-piece"));
}

#[test]
fn the_javas_positions_get_its_features_values_and_choices() {
    let desk = Desk::new();
    let ours = json_lines(&desk.text("analyze reference-positions.jsonl --preset java --json"));
    let theirs = json_lines(&desk.read_text("reference-positions.jsonl"));
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        let name = |step: &Value| json!([step["rot"], step["col"]]);
        assert_eq!(ours["moves"].get(0).map_or(Value::Null, name), theirs["best"]);
        for logged in theirs["moves"].as_array().unwrap() {
            let own =
                ours["moves"].as_array().unwrap().iter().find(|step| name(step) == name(logged)).unwrap();
            let bonus = 10.0 * number(&logged["cleared"]).powi(2);
            assert_eq!(own["reference_features"], logged["features"]);
            assert!((number(&own["value"]) - bonus - number(&logged["value"])).abs() < 1e-9);
        }
    }
}

#[test]
fn boards_read_alike_in_any_encoding_and_from_a_pipe() {
    let desk = Desk::new();
    let moves = |file| desk.json(&format!("analyze {file} --queue T --preset greedy"))["moves"].clone();
    desk.write("clean", BOARD);
    desk.write(
        "utf16",
        "\u{feff}Title\r\n\r\nxxxxxx____\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    desk.write("json", "[\n {\"board\": [63.0], \"height\": 20.0, \"piece\": \"z\", \"note\": \"}\"}\n]\n");
    assert!(moves("utf16") == moves("clean") && moves("json") == moves("clean"));

    let mut child = desk.spawn("analyze - --queue T --preset greedy --json");
    child.stdin.take().unwrap().write_all(BOARD.as_bytes()).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&child.wait_with_output().unwrap().stdout).unwrap()["moves"],
        moves("clean")
    );
}

#[test]
fn bad_positions_are_refused_with_their_line() {
    let desk = Desk::new();
    for (contents, flags, cause) in [
        ("..........\n#########\n", "--queue T", "in, line 2: this row has 9 cells, and a row needs 10"),
        (BOARD, "", "name it with --queue"),
        (BOARD, "--queue TX", "--queue: `X` is not a piece"),
        (&BOARD.repeat(5), "--queue T --height 4", "the stack is 5 rows high, and the board has 4"),
        (
            "{\"board\":[1],\"piece\":\"T\"}\n{\"board\":[1023],\"piece\":\"T\"}",
            "",
            "in, line 2: board: row 0 is full",
        ),
        ("{\"board\":[-1],\"piece\":\"T\"}", "", "-1 is not a row mask"),
        ("{\"board\":[1],\"piece\":\"T\",\"height\":8}", "--height 9", "has height 8, and --height is 9"),
    ] {
        desk.write("in", contents);
        desk.refuses(&format!("analyze in {flags}"), cause);
    }
}
