//! Guideline rules: `perft`, `tbp`, fumen, and the other commands under them.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};

/// A T-spin double slot, with its overhang in column 3.
const SLOT: [u16; 3] = [0b11_1110_1111, 0b11_1100_0111, 0b00_0000_1111];

fn start(rows: &[u16], queue: &str, hold: Option<&str>) -> String {
    let row = |y: usize| {
        (0..10).map(|x| rows.get(y).is_some_and(|row| row >> x & 1 == 1).then_some("G")).collect::<Vec<_>>()
    };
    let (board, queue): (Vec<_>, Vec<_>) = ((0..40).map(row).collect(), queue.chars().collect());
    json!({"type": "start", "hold": hold, "queue": queue, "combo": 0, "back_to_back": false, "board": board})
        .to_string()
}

const SUGGEST: &str = r#"{"type": "suggest"}"#;

/// The surviving bot's replies after its `info`, and its warnings. The attacker must warn alike, and answer as often.
fn converse(lines: &[&str]) -> (Vec<Value>, String) {
    let [surviving, attacking] =
        ["tbp --objective survive", "tbp --nodes 1000"].map(|bot| talk_to(bot, lines));
    let shape = |(replies, warnings): &(Vec<Value>, String)| {
        let has_moves = |reply: &Value| reply["moves"].as_array().map(Vec::is_empty);
        (replies.iter().map(has_moves).collect::<Vec<_>>(), warnings.lines().count())
    };
    assert_eq!(shape(&surviving), shape(&attacking));
    surviving
}

fn talk_to(bot: &str, lines: &[&str]) -> (Vec<Value>, String) {
    let desk = Desk::new();
    let mut child = desk.spawn(bot);
    child.stdin.take().unwrap().write_all((lines.join("\n") + "\n").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let replies = json_lines(&String::from_utf8(output.stdout).unwrap());
    assert!(output.status.success() && replies[0]["type"] == "info");
    (replies[1..].to_vec(), String::from_utf8(output.stderr).unwrap())
}

fn suggested_pieces(reply: &Value) -> String {
    let pieces =
        reply["moves"].as_array().unwrap().iter().map(|step| step["location"]["type"].as_str().unwrap());
    pieces.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[test]
fn perft_matches_the_published_counts_on_every_backend() {
    let desk = Desk::new();
    for backend in quadrop::Backend::available() {
        for (queue, nodes) in [("I", 17), ("IO", 153), ("IOL", 5266), ("IOLJ", 188_374), ("IOLJS", 3_497_187)]
        {
            assert_eq!(desk.json(&format!("perft {queue} --backend {backend}"))["nodes"], nodes);
        }
    }
    assert_eq!(desk.json("perft IOLJSZ")["nodes"], 67_002_200);
    assert_eq!(desk.json("perft IIIIII")["nodes"], 33_325_345);
    desk.refuses("perft IOLJSZTIO", "from 1 to 8 pieces");
}

#[test]
fn perft_starts_on_a_board_and_divides_by_the_first_move() {
    let desk = Desk::new();
    desk.write("gap.txt", "....######\n");
    let report = desk.json("perft IOL --board gap.txt --divide");
    let branches = report["divide"].as_array().unwrap();
    assert_eq!(report["nodes"], branches.iter().map(|branch| branch["nodes"].as_u64().unwrap()).sum::<u64>());
    let clear = branches.iter().find(|branch| branch["cells"] == json!([[0, 0], [1, 0], [2, 0], [3, 0]]));
    assert_eq!(clear.unwrap()["nodes"], desk.json("perft OL")["nodes"]);
    assert!(desk.text("perft I --board gap.txt --divide").contains("0,0 1,0 2,0 3,0"));

    desk.write("two.jsonl", "{\"board\": [1]}\n{\"board\": [2]}");
    desk.refuses("perft I --board two.jsonl", "two.jsonl: --board takes a file with exactly one board");
    desk.write("tall.txt", "#.........\n".repeat(25));
    desk.refuses("perft I --board tall.txt", "tall.txt");
}

#[test]
fn a_t_spin_is_found_with_its_keys_and_rated() {
    let desk = Desk::new();
    desk.write("slot", json!({"board": SLOT, "piece": "T"}).to_string());
    let result = desk.json("analyze slot --rules guideline --preset greedy --rate '4,0 3,1 4,1 5,1'");
    let (best, keys) = (&result["moves"][0], result["moves"][0]["keys"].as_array().unwrap());
    assert_eq!(
        json!([best["cleared"], best["spin"], result["rated"]["rank"], result["rated"]["cost"]]),
        json!([2, "full", 1, 0.0])
    );
    assert!(keys.contains(&json!("down")) && ["cw", "ccw"].contains(&keys[keys.len() - 2].as_str().unwrap()));
    let rated = &desk.json("analyze slot --preset greedy --rate '0,3 1,3 2,3 1,4'")["rated"];
    assert!(number(&rated["rank"]) > 1.0 && number(&rated["cost"]) > 0.0);
    for flags in ["", "--rules guideline --no-tucks"] {
        desk.refuses(&format!("analyze slot {flags} --rate '4,0 3,1 4,1 5,1'"), "T cannot come to rest on");
    }
}

#[test]
fn open_drops_take_the_fewest_keys_with_turns_first() {
    let result = Desk::new().json("analyze --rules guideline --queue L --hold I --preset greedy");
    let moves = result["moves"].as_array().unwrap();
    let keys = |cells: Value| &moves.iter().find(|step| step["cells"] == cells).unwrap()["keys"];
    assert_eq!(moves.len(), 34 + 17);
    assert_eq!(
        *keys(json!([[0, 0], [0, 1], [0, 2], [0, 3]])),
        json!(["hold", "ccw", "left", "left", "left", "left", "drop"])
    );
    assert_eq!(*keys(json!([[3, 2], [4, 0], [4, 1], [4, 2]])), json!(["ccw", "drop"]));
}

#[test]
fn a_game_with_hold_resumes_and_verifies() {
    let desk = Desk::new();
    let line = "play --rules guideline --preset two-piece --model dt20";
    desk.text(&format!("{line} --max-pieces 77 --checkpoint run --record game.rec"));
    let resumed = desk.json(&format!("{line} --max-pieces 300 --checkpoint run --record game.rec"));
    assert_eq!(resumed["games"], desk.json(&format!("{line} --max-pieces 300"))["games"]);
    assert!(resumed["randomizer"] == "bag" && resumed["games"][0]["held"].is_string());
    assert_eq!(desk.json("replay game.rec")["verified"], true);
    desk.write("pieces", "OOOOO");
    assert_eq!(desk.json(&format!("{line} --pieces pieces"))["pieces"], 5);
}

#[test]
fn estimates_and_traces_work_under_guideline_rules() {
    let desk = Desk::new();
    let player = "--rules guideline --height 4 --model lee --preset greedy --randomizer uniform";
    let played = number(&desk.json(&format!("play {player} --games 400"))["mean_lines"]);
    let estimated = number(&desk.json(&format!("estimate {player} --steps 200 --copies 7"))["mean_lines"]);
    assert!((estimated / played - 1.0).abs() < 0.2, "{played} {estimated}");
    desk.text(&format!("check --emit trace --positions 300 {player}"));
    assert_eq!(desk.json("check --trace trace")["checked"], 300);
}

#[test]
fn the_bot_suggests_a_labelled_spin_and_follows_any_move() {
    let worst =
        r#"{"type":"play","move":{"location":{"type":"O","orientation":"west","x":9,"y":2},"spin":"none"}}"#;
    let new_piece = r#"{"type":"new_piece","piece":"L"}"#;
    let (replies, warnings) = converse(&[
        r#"{"type":"rules","more":1}"#,
        &start(&SLOT, "TO", None),
        SUGGEST,
        worst,
        new_piece,
        SUGGEST,
    ]);
    let spin = json!({"location": {"type": "T", "orientation": "south", "x": 4, "y": 1}, "spin": "full"});
    assert!(
        replies[0]["type"] == "ready"
            && replies[1]["moves"].as_array().unwrap().contains(&spin)
            && warnings.is_empty()
    );
    assert!(number(&replies[1]["move_info"]["nodes"]) > 0.0);
    assert_eq!(suggested_pieces(&replies[2]), "LT");
}

#[test]
fn empty_and_one_piece_queues_and_a_second_start_work() {
    let new_piece = r#"{"type":"new_piece","piece":"I"}"#;
    let (replies, warnings) =
        converse(&[&start(&[], "", None), SUGGEST, new_piece, SUGGEST, &start(&[], "S", Some("O")), SUGGEST]);
    assert_eq!(replies.iter().map(suggested_pieces).collect::<Vec<_>>(), ["", "I", "OS"]);
    assert!(replies[1]["moves"].as_array().unwrap().len() == 17 && warnings.is_empty());
}

#[test]
fn cells_above_the_visible_rows_are_played_around() {
    let (replies, _) = converse(&[&start(&[0b11; 39], "IT", None), SUGGEST]);
    let moves = replies[0]["moves"].as_array().unwrap();
    assert!(moves.len() == 20 && moves.iter().all(|step| number(&step["location"]["x"]) >= 2.0));
}

#[test]
fn the_bot_attacks_by_default_and_counts_on_the_streak_that_it_is_told() {
    for (back_to_back, attack) in [("false", 4), ("true", 5)] {
        let start = start(&SLOT, "T", Some("O"))
            .replace("\"back_to_back\":false", &format!("\"back_to_back\":{back_to_back}"));
        let (replies, _) = talk_to("tbp --model strategy-v1.txt", &[&start, SUGGEST]);
        assert_eq!(replies[0]["moves"][0]["spin"], "full");
        assert!(replies[0]["move_info"]["extra"].as_str().unwrap().starts_with(&format!("{attack} attack")));
    }
    let (replies, _) = talk_to("tbp", &[&start(&[], "TIOSZ", None), SUGGEST]);
    assert!(replies[0]["move_info"]["extra"].as_str().unwrap().contains("attack in the next"));
}

#[test]
fn the_bot_offers_a_last_resort_where_our_rules_see_a_loss() {
    // Only the space above the visible rows is left. Then the O cannot appear, and the held I can.
    let blocked = [[0b01_1111_1111; 19].as_slice(), &[0b11_0000, 0, 0b11_0000]].concat();
    let (replies, _) = converse(&[
        &start(&[0b01_1111_1111; 20], "OO", None),
        SUGGEST,
        &start(&blocked, "OO", Some("I")),
        SUGGEST,
    ]);
    assert_eq!(replies.iter().map(suggested_pieces).collect::<Vec<_>>(), ["O", "I"]);
    assert_eq!(replies[0]["moves"].as_array().unwrap().len(), 9);
}

#[test]
fn the_bot_carries_on_after_bad_lines_and_stops_at_quit() {
    let (long, blocked) = (
        "x".repeat(3 << 20),
        r#"{"type":"play","move":{"location":{"type":"T","orientation":"north","x":0,"y":0}}}"#,
    );
    let lines = [
        "{",
        &long,
        r#"{"type":"chat"}"#,
        &start(&[], "T", None),
        blocked,
        "",
        SUGGEST,
        r#"{"type":"quit"}"#,
        SUGGEST,
    ];
    let (replies, warnings) = converse(&lines);
    assert_eq!(replies.iter().map(suggested_pieces).collect::<Vec<_>>(), ["T"]);
    let numbers: Vec<_> = warnings.lines().map(|line| line.split(' ').nth(2).unwrap()).collect();
    assert_eq!(numbers, ["1", "2", "5"]);
}

#[test]
fn a_recommended_line_is_a_fumen_that_analyze_reads() {
    let desk = Desk::new();
    desk.write("slot", json!({"board": SLOT, "queue": "TL"}).to_string());
    let first = desk.json("analyze slot --preset two-piece");
    let url = format!("'https://example.org/?{} '", first["fumen"].as_str().unwrap());
    let again = desk.json(&format!("analyze {url} --preset two-piece --rate"));
    assert!(again["moves"] == first["moves"] && again["rated"]["rank"] == 1);
    assert_eq!(
        desk.json(&format!("analyze {url} --page 2 --preset greedy"))["board"],
        first["moves"][0]["after"]
    );
}

/// The codes and their pages in tests/data come from the npm package tetris-fumen 1.1.3.
#[test]
fn fumens_of_another_encoder_decode_to_its_pages() {
    let desk = Desk::new();
    for case in json_lines(&desk.read_text("fumens.jsonl")) {
        for (page, board) in (1..).zip(case["boards"].as_array().unwrap()) {
            let line = format!(
                "analyze '{}' --page {page} --queue O --rules guideline --preset greedy",
                case["code"].as_str().unwrap()
            );
            assert_eq!(desk.json(&line)["board"], *board);
        }
    }
}

#[test]
fn a_recording_exports_to_a_fumen_that_imitation_learns_from() {
    let desk = Desk::new();
    desk.text("play --rules guideline --no-hold --model dellacherie --preset greedy --max-pieces 1500 --record game.rec");
    desk.write("game.txt", desk.text("replay game.rec --to 1500 --fumen"));
    let result = desk.json("train imitate --data game.txt --net linear --steps 200 --out model");
    assert!(number(&result["agreement_percent"]) > 85.0, "{result}");
    desk.refuses("train imitate --data game.txt --rules classic --out model", "game.txt, line 1: fumen page");
}
