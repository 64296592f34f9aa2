//! `--objective`: playing, analysing and training for attack and for score.

use serde_json::json;

use crate::harness::{Desk, number};

const ATTACK: &str = "play --objective attack --nodes 3000";

#[test]
fn the_attacker_sends_far_more_than_a_survivor_and_its_moves_are_legal() {
    let desk = Desk::new();
    let attacker = desk.json(&format!("{ATTACK} --max-pieces 400 --record game.rec"));
    let survivor = desk.json("play --rules guideline --model dt20 --preset greedy --max-pieces 400");
    assert!(number(&attacker["attack_per_piece"]) > 0.7 && number(&survivor["attack_per_piece"]) < 0.3);
    assert_eq!(
        json!([attacker["rules"], attacker["objective"], attacker["preview"], attacker["losses"]]),
        json!(["guideline", "attack", 5, 0])
    );
    assert_eq!(desk.json("replay game.rec --verify")["verified"], true);
    assert_eq!(desk.json("replay game.rec --at 400")["held"], attacker["games"][0]["held"]);
    assert!(desk.json("play --max-pieces 5")["attack"].is_null());
}

#[test]
fn a_run_for_any_objective_resumes_alone_to_the_same_result() {
    for player in
        ["--model attack --nodes 2000", "--model strategy-v1.txt --nodes 500", "--objective score --safety 3"]
    {
        let desk = Desk::new();
        desk.text(&format!("play {player} --max-pieces 10 --checkpoint run.json --record run.rec"));
        // Some of these stops fall inside a combo.
        (2..=6).for_each(|tens| _ = desk.text(&format!("play --checkpoint run.json --max-pieces {tens}0")));
        let resumed = desk.json("play --checkpoint run.json --max-pieces 70");
        let whole = desk.json(&format!("play {player} --max-pieces 70 --backend scalar"));
        assert_eq!(
            [&resumed["games"], &resumed["attack_per_piece"]],
            [&whole["games"], &whole["attack_per_piece"]]
        );
        desk.refuses("play --objective attack --nodes 7 --checkpoint run.json", "run.json");
    }
}

#[test]
fn an_analysis_for_attack_shows_its_plan() {
    let desk = Desk::new();
    desk.write("slot", "####......\n###...####\n####.#####");
    let line =
        "analyze slot --model strategy-v1.txt --nodes 500 --queue TOO --hold O --rate '4,0 3,1 4,1 5,1'";
    let result = desk.json(line);
    let spin = result["line"].as_array().unwrap().iter().find(|step| step["spin"] == "full").unwrap();
    assert_eq!(json!([spin["cleared"], spin["attack"]]), json!([2, 4]));
    assert_eq!(result["line"][0]["cells"], result["moves"][0]["cells"]);
    let first =
        desk.json(&format!("analyze {} --model lee --preset greedy", result["fumen"].as_str().unwrap()));
    assert_eq!((&first["board"], first["queue"].as_str().unwrap().len()), (&result["board"], 3));
    assert!(desk.text(line).contains("T-spin double"));
    assert_eq!(result["preview"], 2);
}

#[test]
fn nodes_that_are_too_few_for_guesses_go_to_the_known_pieces() {
    let desk = Desk::new();
    let scored = |nodes| {
        number(&desk.json(&format!("play --objective attack --nodes {nodes} --max-pieces 2"))["evaluations"])
    };
    assert!(scored(240_000) > 1.4 * scored(131_072));
}

#[test]
fn the_scorer_makes_tetrises_and_safety_trades_them_for_life() {
    let desk = Desk::new();
    let tall = desk.json("play --objective score --max-pieces 3000");
    assert!(number(&tall["points_per_line"]) > 320.0 && tall["losses"] == 0, "{tall}");
    let [bold, careful] = ["0.01", "10"].map(|safety| {
        desk.json(&format!("play --model score --safety {safety} --preset greedy --height 14 --games 200"))
    });
    assert!(number(&bold["points_per_line"]) > number(&careful["points_per_line"]) + 20.0);
    assert!(number(&careful["mean_lines"]) > 1.5 * number(&bold["mean_lines"]));
}

#[test]
fn tuning_repeats_on_any_threads_and_its_file_plays() {
    for (goal, flags) in [("attack", "--nodes 300 --max-pieces 40"), ("score", "--max-pieces 100")] {
        let desk = Desk::new();
        let train = format!("train ce --objective {goal} {flags} --population 4 --steps 2");
        let command =
            desk.json(&format!("{train} --threads 2 --curve curve --out mine.txt"))["command"].clone();
        let first = desk.read_text("mine.txt");
        desk.text(&format!("{} --threads 1", command.as_str().unwrap().strip_prefix("quadrop ").unwrap()));
        assert_eq!(desk.read_text("mine.txt"), first);
        assert_eq!(desk.json("play --model mine.txt --max-pieces 3")["objective"], goal);
        desk.text(&format!("train ce {flags} --population 4 --steps 2 --init mine.txt --out more.txt"));
        assert_ne!(desk.json("models more.txt")["weights"], desk.json("models mine.txt")["weights"]);
    }
}

#[test]
fn tuning_for_score_learns_what_its_start_lacks() {
    let desk = Desk::new();
    desk.write("poor.txt", "objective score\nholes -0.1\nlanding_height -0.1");
    let train =
        "train ce --objective score --init poor.txt --population 16 --max-pieces 200 --noise 2 --steps 8";
    desk.text(&format!("{train} --out better.txt"));
    let score = |model| {
        number(
            &desk.json(&format!("play --model {model} --preset greedy --games 40 --max-pieces 500"))["mean_score"],
        )
    };
    assert!(score("better.txt") > 1.4 * score("poor.txt"));
}

#[test]
fn every_objective_can_be_estimated_compared_and_timed() {
    let desk = Desk::new();
    assert!(
        number(&desk.json("estimate --objective score --preset greedy --height 6 --steps 80")["mean_lines"])
            > 1.0
    );
    let result = desk.json(
        "compare attack score dt20 --nodes 100 --safety 2 --preset greedy --height 4 --no-hold --steps 1",
    );
    let mut objectives: Vec<_> = result["ranking"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["settings"]["objective"].to_string())
        .collect();
    objectives.sort();
    assert_eq!(objectives.join(" "), r#""attack" "score" "survive""#);
    assert_eq!(
        desk.json("bench --objective attack --nodes 500 --max-pieces 32 --repeat 1")["results"][0]["pieces"],
        32
    );
}

#[test]
fn what_belongs_to_another_objective_is_refused() {
    let desk = Desk::new();
    desk.write("typo.txt", "objective attack\nhole 1");
    for (line, cause) in [
        ("play --objective attack --model dt20", "`dt20` is for --objective survive, not attack"),
        ("play --objective survive --model score", "is for --objective score"),
        ("play --objective attack --model nobody", "neither a file nor a model"),
        ("play --model nobody --nodes 5", "neither a file nor a model"),
        ("play --objective attack --rules classic", "attack is for guideline rules"),
        ("play --objective attack --beam 3", "--beam is for a model that survives or scores"),
        ("play --objective attack --nodes 5 --think 1", "cannot be used with"),
        ("play --objective attack --nodes 0", "--nodes must be from 1"),
        ("play --objective score --safety -1", "--safety must be from 0"),
        ("play --safety 2", "--safety is for --objective score"),
        ("compare dt20 lee --nodes 5", "--nodes is for --objective attack"),
        ("play --model typo.txt", "typo.txt, line 2: `hole` is not a term"),
        ("check --objective attack", "plays to survive"),
        ("train td --objective score --out x", "only the method ce"),
        ("train ga --objective attack --out x", "only the methods td and ce"),
        ("train td --objective attack --net cnn --out x", "takes no --net"),
        ("train td --init fourwide --out x", "has terms, which ce tunes"),
        ("train ce --init attack --out x", "fourwide has those for attack"),
        ("train ga --init attack --out x", "is for --objective attack, not survive"),
        ("train ce --objective score --height 8 --out x", "takes no --height"),
        ("train ce --objective score --init attack --out x", "is for --objective attack"),
        ("train ce --nodes 5 --out x", "--nodes needs another --objective"),
    ] {
        desk.refuses(line, cause);
    }
}
