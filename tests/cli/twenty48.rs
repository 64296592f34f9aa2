//! `quadrop 2048`.

use serde_json::{Value, json};

#[cfg(unix)]
use crate::harness::signal;
use crate::harness::{Desk, number};

const SMALL: &str = "2048 train ntuple --tuples 0123,4567,0145,1256";

fn mean_score(desk: &Desk, flags: &str) -> f64 {
    number(&desk.json(&format!("2048 play {flags}"))["mean_score"])
}

#[test]
fn random_play_scores_what_is_published_and_its_games_add_up() {
    let result = Desk::new().json("2048 play --model random --games 3000");
    assert!(number(&result["ci95"][0]) < 1090.0 && 1090.0 < number(&result["ci95"][1]), "{}", result["ci95"]);
    let games = result["games"].as_array().unwrap();
    for game in games {
        // Each move adds a 2 or a 4, and a tile of 2^n has scored (n - 1) 2^n, less 4 for each 4 that was dealt.
        let tiles: Vec<f64> = game["board"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|row| row.as_array().unwrap())
            .map(number)
            .collect();
        let fours = tiles.iter().sum::<f64>() / 2.0 - (number(&game["moves"]) + 2.0);
        assert_eq!(
            tiles.iter().map(|tile| (tile.log2() - 1.0) * tile).sum::<f64>() - 4.0 * fours,
            number(&game["score"])
        );
    }
    let reached = games.iter().filter(|game| number(&game["max_tile"]) >= 128.0).count();
    assert_eq!(number(&result["reached"]["128"]), reached as f64 / 3000.0);
}

#[test]
fn a_game_is_the_same_alone_and_on_any_threads_and_back_end() {
    let desk = Desk::new();
    for model in ["dqn", "heuristic --depth 0", "random"] {
        let games =
            |flags: &str| desk.json(&format!("2048 play --model {model} --seed -1 {flags}"))["games"].clone();
        let batch = games("--games 5 --threads 3");
        assert_eq!(batch, games("--games 5 --threads 1 --backend scalar"));
        assert_eq!(batch[3], games("--game 3")[0]);
    }
}

#[test]
fn the_shipped_dqn_and_the_heuristic_play_well() {
    let desk = Desk::new();
    assert!(mean_score(&desk, "--games 200") > 14_000.0);
    let [shallow, deeper] =
        [0, 1].map(|depth| mean_score(&desk, &format!("--model heuristic --depth {depth} --games 20")));
    assert!(deeper > 2.0 * shallow && deeper > 15_000.0, "{shallow} {deeper}");
}

#[test]
fn ntuple_networks_learn_by_either_rule_and_gain_from_search() {
    let desk = Desk::new();
    for rule in ["td", "tc"] {
        desk.text(&format!("{SMALL} --update {rule} --episodes 600 --out model"));
        let [plain, searching] =
            [0, 1].map(|depth| mean_score(&desk, &format!("--model model --games 20 --depth {depth}")));
        assert!(plain > 4000.0 && searching > plain, "{rule}: {plain} {searching}");
    }
}

#[test]
fn the_dqn_learns() {
    let desk = Desk::new();
    desk.text("2048 train dqn --episodes 1500 --batch 128 --replay 10k --epsilon-decay 0.98 --gamma 0.9 --out model");
    let score = mean_score(&desk, "--model model --games 200");
    assert!(score > 2200.0, "{score}");
}

#[cfg(unix)]
#[test]
fn training_repeats_on_any_threads_and_resumes_after_a_signal() {
    for method in [
        format!("{SMALL} --restarts 0.5 --episodes 900"),
        "2048 train dqn --preset classic --batch 70 --corner-reward 2 --episodes 6".to_owned(),
    ] {
        let desk = Desk::new();
        let command = desk.json(&format!("{method} --threads 1 --out whole"))["command"].clone();
        let line =
            format!("{} --checkpoint run --threads 3", command.as_str().unwrap().replace("whole", "parts"));
        let child = desk.spawn(&format!("{line} --json"));
        desk.wait_for_change("parts", b"");
        signal(&child, "INT");
        serde_json::from_slice::<Value>(&child.wait_with_output().unwrap().stdout).unwrap();
        desk.text(&line);
        assert!(desk.read("parts") == desk.read("whole"), "{method}");
    }
}

#[test]
fn a_model_of_the_other_game_is_named_as_such() {
    let desk = Desk::new();
    desk.write("huge", [desk.read("ntuple-v1.safetensors"), vec![0; 17 << 20]].concat());
    for model in ["dqn", "Heuristic", "dqn-v1.safetensors", "ntuple-v1.safetensors", "huge"] {
        desk.refuses(&format!("play --model {model}"), "plays 2048, not Tetris");
    }
    for model in ["mlp", "DT-20", "mlp-v1.safetensors", "weights-v1.txt", "steady.json"] {
        desk.refuses(&format!("2048 play --model {model}"), "plays Tetris, not 2048");
    }
}

#[test]
fn bad_input_names_its_cause() {
    let desk = Desk::new();
    let model = desk.read("ntuple-v1.safetensors");
    desk.write("cut", &model[..model.len() - 9]);
    desk.write("wild", [&model[..model.len() - 4], &[0xff; 4]].concat());
    for (line, cause) in [
        ("play --model cut", "cut short"),
        ("play --model wild", "tuple "),
        ("play --model trace-v1.jsonl", "not a safetensors file"),
        ("play --model nobody", "dqn, heuristic, random"),
        ("play --depth 1", "cannot search"),
        ("play --model heuristic --depth 5", "from 0 to 4"),
        ("play --games 0", "--games must be from 1"),
        ("play --watch", "needs a terminal"),
        ("train ntuple --out x --tuples 0123456", "not a tuple"),
        ("train ntuple --out x --tuples 011", "not a tuple"),
        ("train ntuple --out x --tuples 01 --rate 1000", "diverged"),
        ("train dqn --out x --replay 5", "--replay must be"),
        ("train dqn --out x --gamma 1.5", "from 0 to 1"),
        ("train dqn --out x --episodes 0", "at least 1"),
    ] {
        desk.refuses(&format!("2048 {line}"), cause);
    }
}

#[test]
fn an_analysis_ranks_the_legal_slides_with_the_boards_that_they_leave() {
    let desk = Desk::new();
    desk.write("board", "My game\n64 32 4 2\n32 16 8 4\n16 8 4 2\n2 4 . .\n");
    for player in
        ["", "--depth 0", "--model dqn", "--model random", "--model ntuple-v1.safetensors --depth 1"]
    {
        let moves = desk.json(&format!("2048 analyze board {player}"))["moves"].as_array().unwrap().clone();
        let after = |way: &str| moves.iter().find(|slide| slide["move"] == way).unwrap()["after"].clone();
        assert_eq!(moves.len(), 2);
        assert_eq!(after("right")[3], json!([0, 0, 2, 4]));
        assert_eq!(after("down"), json!([[64, 32, 0, 0], [32, 16, 4, 2], [16, 8, 8, 4], [2, 4, 4, 2]]));
        assert!(number(&moves[0]["value"]) >= number(&moves[1]["value"]));
    }
    let warning = String::from_utf8(desk.run("2048 analyze board --depth 0").stderr).unwrap();
    assert!(warning.contains("board, line 1: skipped text: `My game`"), "{warning}");
    desk.write("slip", "2 2 . .\n2 2 O .\n. . . .\n. . . .\n");
    desk.refuses("2048 analyze slip", "slip, line 2: `O` is not a tile");
}

#[test]
fn the_chance_of_a_4_reaches_the_games_and_the_search() {
    let desk = Desk::new();
    for (chance, tile) in [("0", 2.0), ("100%", 4.0)] {
        let game = desk.json(&format!("2048 play --model random --four-chance {chance}"))["games"][0].clone();
        let tiles: Vec<Vec<f64>> = serde_json::from_value(game["board"].clone()).unwrap();
        assert_eq!(tiles.concat().iter().sum::<f64>(), tile * (number(&game["moves"]) + 2.0));
    }
    // A slide to the right leaves one empty cell, under a 4. A 2 there loses.
    desk.write("board", "4 8 16 32\n8 16 32 64\n4 32 64 128\n8 2 4 .");
    let right = |chance: &str| {
        let moves =
            desk.json(&format!("2048 analyze board --depth 1 --four-chance {chance}"))["moves"].clone();
        number(&moves.as_array().unwrap().iter().find(|slide| slide["move"] == "right").unwrap()["value"])
    };
    assert!(right("0") == 0.0 && right("1") > 0.0 && right("0.5") == right("1") / 2.0);
    desk.refuses("2048 play --four-chance 10", "from 0 to 1, not 10");
}

#[test]
fn training_takes_the_chance_of_a_4_and_its_checkpoint_refuses_another() {
    for method in ["ntuple --tuples 012", "dqn --preset classic --batch 1"] {
        let desk = Desk::new();
        let line = format!("2048 train {method} --episodes 1 --out model");
        let usual = desk.json(&format!("{line} --four-chance 0.1 --checkpoint usual"));
        let other = desk.json(&format!("{line} --four-chance 0.9 --checkpoint other"));
        assert!(
            !usual["command"].to_string().contains("four") && other["command"].to_string().contains("0.9")
        );
        assert_ne!(usual["samples"], other["samples"]);
        desk.text(&format!("{line} --checkpoint usual"));
        desk.refuses(&format!("{line} --checkpoint other"), "made with --four-chance 0.9");
        desk.refuses(&format!("{line} --checkpoint usual --four-chance 0.9"), "has --four-chance 0.9");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn work_that_memory_cannot_hold_says_how_much_it_needs() {
    let desk = Desk::new();
    desk.text("2048 train ntuple --tuples 4x6 --update td --episodes 1 --out model");
    for (megabytes, line, cause) in [
        (2000, "train ntuple --tuples 8x6 --out x", "needs 2,080 MB of memory"),
        (1000, "train dqn --replay 10M --out x", "give a smaller --replay"),
        (250, "play --model model", "this model needs 288 MB"),
    ] {
        let output = desk.run_limited(&format!("-v {}", megabytes << 10), &format!("2048 {line}"));
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}
