//! The default search as users meet it: its dial, what `analyze` shows of it, and its tables' training and file.

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};
use crate::patterns::{edit_file, fill};

const SAMPLE: &str = "patterns-v3.safetensors";

#[test]
fn nearly_every_move_averages_over_the_unknown_piece() {
    for rules in ["classic", "guideline", "reference"] {
        let result = Desk::new().json(&format!("play --rules {rules} --max-pieces 20k"));
        assert!(result["pieces"] == 20_000 && number(&result["chance_share"]) > 0.999, "{result}");
    }
}

#[test]
fn caution_buys_a_wider_search() {
    let desk = Desk::new();
    let work = ["auto", "AUTO+4", "auto+8", "auto+12"].map(|beam| {
        let result = desk.json(&format!("play --max-pieces 200 --beam {beam}"));
        assert_eq!(result["beam"], beam.to_lowercase());
        number(&result["evaluations"])
    });
    assert!(work.is_sorted_by(|a, b| a < b), "{work:?}");
    desk.refuses("play --beam auto+13", "a caution from 0 to 12, not 13");
    desk.refuses("play --beam auto+x", "is not a beam");
}

#[test]
fn a_low_guideline_board_is_no_crisis() {
    let work = |height| {
        number(
            &Desk::new().json(&format!("play --rules guideline --height {height} --max-pieces 2000"))["evaluations"],
        )
    };
    assert!(work(4) < 2.0 * work(20));
}

#[test]
fn a_free_tetris_beside_a_tower_is_taken() {
    let desk = Desk::new();
    desk.write("tower.txt", "#.........\n".repeat(10) + &"#########.\n".repeat(4));
    for flags in ["", "--beam auto", "--preset greedy", "--model mlp", "--rules guideline --no-hold"] {
        assert_eq!(
            desk.json(&format!("analyze tower.txt --queue IO {flags}"))["moves"][0]["cleared"],
            4,
            "{flags}"
        );
    }
}

#[test]
fn analyze_shows_the_moves_that_play_chose() {
    for height in [20, 8] {
        let desk = Desk::new();
        desk.text(&format!("play --height {height} --max-pieces 61 --record game.rec"));
        desk.text("replay game.rec --trace moves.jsonl");
        let moves = json_lines(&desk.read_text("moves.jsonl"));
        let letter = |line: &Value| line["piece"].as_str().unwrap().to_owned();
        let position = |run: &[Value]| {
            format!(
                "{}
",
                json!({"board": run[0]["after"], "queue": letter(&run[1]) + &letter(&run[2])})
            )
        };
        desk.write("positions.jsonl", String::from_iter(moves[1..].windows(3).map(position)));
        let analyses =
            json_lines(&desk.text(&format!("analyze positions.jsonl --height {height} --beam auto --json")));
        assert_eq!(analyses.len(), 59);
        for (analysis, played) in analyses.iter().zip(&moves[2..]) {
            assert!(
                analysis["moves"][0]["cells"] == played["cells"] && number(&analysis["compared"]) >= 1.0,
                "{played}"
            );
        }
    }
    let desk = Desk::new();
    assert!(
        desk.text("analyze white-garbage.txt --queue TO --beam auto")
            .contains("Play chooses among the first")
    );
    assert!(desk.json("analyze white-garbage.txt --queue TO")["compared"].is_null());
}

#[test]
fn the_releases_default_checkpoint_goes_on_with_todays_player() {
    let desk = Desk::new();
    let line = "play --games 2 --checkpoint checkpoint-patterns-v2.json --max-pieces";
    assert!(desk.notes(&format!("{line} 400")).contains("go on with today's player"));
    assert!(!desk.notes(&format!("{line} 500")).contains("today's player"));
    let result = desk.json(&format!("{line} 500"));
    assert!(result["model"] == "patterns" && result["pieces"] == 1000, "{result}");
}

#[test]
fn distilling_learns_and_repeats_and_leaves_the_network_alone() {
    let desk = Desk::new();
    let report = desk.json("train distil --steps 3 --out fast --threads 2");
    assert!(number(&report["agreement_percent"]) > 60.0, "{report}");
    let first = desk.read("fast");
    desk.text(&format!("{} --threads 1 --checkpoint run", report["command"].as_str().unwrap()));
    assert!(first == desk.read("fast"));
    let games =
        |model| desk.json(&format!("play --model {model} --preset greedy --max-pieces 300"))["games"].clone();
    assert_eq!(games("fast"), games("patterns"));
    assert_eq!(desk.json("play --model fast --max-pieces 5000")["pieces"], 5000);
    for (flags, cause) in [
        ("--init mlp", "distil is for a pattern network"),
        ("--init patterns-v2.safetensors", "need a view of 10 rows"),
        ("--height 8", "distil trains under classic rules on 10x10"),
        ("--layers 4,4", "it takes no --layers"),
    ] {
        desk.refuses(&format!("train distil --out other {flags}"), cause);
    }
}

#[test]
fn stored_tables_play_as_they_did_and_damaged_ones_are_refused() {
    let desk = Desk::new();
    desk.copy_in("tests/calm");
    assert_eq!(
        desk.json(&format!("bench --repeat 1 --max-pieces 320 --model {SAMPLE}"))["signature"],
        "f3109009"
    );
    let refused = |cause, change: &dyn Fn(&mut Value, &mut Vec<u8>)| {
        edit_file(&desk, SAMPLE, change);
        desk.refuses("play --model edited", cause);
    };
    refused("surface holds 86, and the limit is 85", &|header, data| fill(header, data, "surface", 86));
    refused("narrow holds a number of size 32768", &|header, data| fill(header, data, "narrow", i16::MIN));
    refused("need 32 and 16 columns, not 32 and 8", &|header, _| {
        header["narrow"]["shape"] = json!([29_488, 8])
    });
    refused("surface holds I8", &|header, _| header["surface"]["dtype"] = json!("I8"));
    refused("need a view of 10 rows and a depth of 8", &|header, _| {
        let entry = &mut header["__metadata__"]["quadrop"];
        *entry = entry.as_str().unwrap().replace("\"depth\":8", "\"depth\":7").into();
    });
}

/// The stored network is poor, so its games can be played out. Its safest bins are crowded, as the default's are.
#[test]
fn the_estimate_on_a_board_taller_than_the_view_agrees_with_play() {
    let desk = Desk::new();
    desk.copy_in("tests/calm");
    let played = desk.json(&format!("play --model {SAMPLE} --height 12 --games 1500 --max-pieces 0"));
    let estimate =
        desk.json(&format!("estimate --model {SAMPLE} --height 12 --copies 1 --replicas 8 --steps 300"));
    let ratio = number(&estimate["mean_lines"]) / number(&played["mean_lines"]);
    assert!(estimate["bins"] == "model" && (0.88..1.12).contains(&ratio), "{ratio}: {estimate}");
}
