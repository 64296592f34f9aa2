//! Tetrio rules, wherever guideline rules go.

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};

#[test]
fn recorded_positions_agree_and_a_wrong_spin_attack_or_chain_is_found() {
    let desk = Desk::new();
    let report = desk.json("check --trace tetrio-positions.jsonl --rules tetrio");
    assert!(report["differences"] == 0 && number(&report["checked"]) > 300.0, "{report}");
    let first = json_lines(&desk.read_text("tetrio-positions.jsonl")).remove(0);
    let triple = first["moves"].as_array().unwrap().iter().position(|own| own["cleared"] == 3).unwrap();
    for (field, wrong) in
        [("spin", json!("mini")), ("attack", json!(17)), ("combo", json!(0)), ("back_to_back", json!(1))]
    {
        let mut position = first.clone();
        position["moves"][triple][field] = wrong;
        desk.write("wrong.jsonl", position.to_string());
        assert_eq!(desk.run("check --trace wrong.jsonl --rules tetrio").status.code(), Some(1), "{field}");
    }
}

#[test]
fn an_analysis_has_every_recorded_move_with_its_attack_for_any_player() {
    let desk = Desk::new();
    let results = |position: &Value| {
        let result = |own: &Value| {
            let mut cells: Vec<_> = own["cells"].as_array().unwrap().iter().map(Value::to_string).collect();
            cells.sort();
            json!([cells, own["cleared"], own["attack"], own["combo"], own["back_to_back"]]).to_string()
        };
        std::collections::BTreeSet::from_iter(position["moves"].as_array().unwrap().iter().map(result))
    };
    let recorded = json_lines(&desk.read_text("tetrio-positions.jsonl"));
    for player in ["--objective attack --nodes 100", "--model lee --preset greedy", "--preset greedy"] {
        let ours =
            json_lines(&desk.text(&format!("analyze tetrio-positions.jsonl --rules tetrio {player} --json")));
        assert_eq!(
            Vec::from_iter(ours.iter().map(results)),
            Vec::from_iter(recorded.iter().map(results)),
            "{player}"
        );
    }
}

#[test]
fn a_position_that_cannot_occur_is_refused() {
    let desk = Desk::new();
    desk.write("deep.json", r#"{"board": [511], "piece": "T", "garbage_rows": 2}"#);
    desk.write("minus.json", r#"{"board": [511], "piece": "T", "combo": -1}"#);
    desk.refuses("analyze deep.json --rules tetrio", "garbage_rows is 2, and the stack is only 1 rows high");
    desk.refuses("analyze minus.json --rules tetrio", "combo");
    desk.refuses("analyze perfect-clear.txt --queue T --rules tetrio --garbage-rows 5", "only 4 rows high");
}

#[test]
fn a_game_that_climbs_past_the_visible_rows_is_played_out_and_verified() {
    let desk = Desk::new();
    desk.write("tower.txt", "landing_height 1");
    for height in [4, 20] {
        let line = format!(
            "play --rules tetrio --height {height} --model tower.txt --preset greedy --games 30 --record {height}.rec"
        );
        let games = desk.json(&line)["games"].as_array().unwrap().clone();
        assert!(
            games
                .iter()
                .all(|game| game["end"] == "top-out" && game["board"].as_array().unwrap().len() > height + 1)
        );
        assert_eq!(desk.json(&format!("replay {height}.rec --verify"))["verified"], true);
    }
}

#[test]
fn a_match_keeps_each_sides_pace_and_is_verified() {
    let desk = Desk::new();
    for (rules, frames) in [("tetrio", 600), ("guideline", 625)] {
        let line = format!(
            "versus attack,pps=4 attack --pps 2 --rules {rules} --nodes 200 --games 1 --max-pieces 40 --record {rules}.rec"
        );
        let result = desk.json(&line);
        assert_eq!(
            json!([result["games"][0]["pieces"], result["games"][0]["frames"]]),
            json!([[40, 20], frames])
        );
        assert_eq!(desk.json(&format!("replay {rules}.rec --verify"))["verified"], true);
    }
    assert_eq!(desk.json("versus lee lee --rules tetrio --games 1 --max-pieces 1")["a"]["pps"], 2.5);
    assert_eq!(desk.json("replay match-tetrio-v2.rec --verify")["verified"], true);
    desk.refuses("versus lee,pps=0 lee", "--pps must be from 0.1");
    desk.refuses("compare lee,pps=1 lee", "pps is for a match");
}

#[test]
fn the_protocol_carries_the_chain_and_the_garbage_rows() {
    let (desk, program) = (Desk::new(), shlex::try_quote(env!("CARGO_BIN_EXE_quadrop")).unwrap());
    let bot = format!("patience=60,bot={program} tbp --rules tetrio --nodes 500");
    let play =
        |player: &str| desk.json(&format!("play {player} --rules tetrio --max-pieces 80"))["games"].clone();
    let outside =
        format!("--patience 60 --bot {}", shlex::try_quote(&bot["patience=60,bot=".len()..]).unwrap());
    assert_eq!(play(&outside), play("--model attack --nodes 500"));
    let result = desk.json(&format!(
        "versus {} fourwide,nodes=200 --rules tetrio --games 2",
        shlex::try_quote(&bot).unwrap()
    ));
    assert!(result["a"]["forfeits"] == 0 && number(&result["a"]["attack_per_piece"]) > 0.4, "{result}");
}

#[test]
fn an_engine_that_knows_only_guideline_rules_is_caught() {
    let desk = Desk::new();
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_quadrop")).unwrap();
    let check = |rules: &str| {
        let engine =
            format!("{program} analyze --json --model lee --preset greedy --threads 1 --rules {rules}");
        desk.run(&format!(
            "check --rules tetrio --streaks --positions 60 --engine {}",
            shlex::try_quote(&engine).unwrap()
        ))
    };
    let right = check("tetrio");
    assert_eq!((right.status.code(), check("guideline").status.code()), (Some(0), Some(1)), "{right:?}");
}

#[test]
fn a_position_keeps_its_own_rules_for_an_attacker_and_its_chain_is_limited() {
    let desk = Desk::new();
    desk.write("own.json", r#"{"board": [511], "queue": "TI", "rules": "tetrio"}"#);
    let rules = |flags| desk.json(&format!("analyze own.json --nodes 100 {flags}"))["rules"].clone();
    let all = ["--objective attack", "--model fourwide", "--model attack --rules guideline"].map(rules);
    assert_eq!(all, ["tetrio", "tetrio", "guideline"]);
    desk.write("long.json", r#"{"board": [], "queue": "T", "rules": "tetrio", "back_to_back": 4000000000}"#);
    desk.refuses("analyze long.json", "must be from 0 to 1000000");
}
