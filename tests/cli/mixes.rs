//! Pieces in other proportions, in every command that deals them.

use crate::harness::{Desk, number};

#[test]
fn a_mix_is_estimated_as_it_is_played() {
    let desk = Desk::new();
    let player = "--model dt10 --preset greedy --height 6 --randomizer SSZZI";
    let played = desk.json(&format!("play {player} --games 1000"));
    let estimated = desk.json(&format!("estimate {player} --steps 500 --copies 7"));
    let ratio = number(&estimated["mean_lines"]) / number(&played["mean_lines"]);
    assert!((ratio - 1.0).abs() < 0.15 && played["randomizer"] == "isszz", "{ratio}");
}

#[test]
fn a_mixed_game_is_recorded_and_resumed() {
    let desk = Desk::new();
    let play = |more: &str| desk.json(&format!("play --model dt20 --preset greedy {more}"))["games"].clone();
    play("--randomizer sz --max-pieces 20 --checkpoint run --record game");
    let resumed = play("--randomizer ZS --max-pieces 40 --checkpoint run --record game");
    assert_eq!(resumed, play("--randomizer sz --max-pieces 40"));
    assert_eq!(desk.json("replay game --verify")["verified"], true);
    desk.refuses("play --model dt20 --preset greedy --randomizer ssz --checkpoint run", "randomizer");
    desk.refuses("play --randomizer szx", "piece letters");
}

#[test]
fn every_method_trains_on_its_mix() {
    let desk = Desk::new();
    for method in [
        "td --layers 4",
        "ce --population 4",
        "ga --population 4",
        "reinforce --layers 4",
        "imitate --layers 4",
    ] {
        let train =
            |mix| desk.json(&format!("train {method} --height 5 --steps 4 --randomizer {mix} --out {mix}"));
        let (mixed, even) = (train("ssz"), train("uniform"));
        assert!(mixed["command"].as_str().unwrap().contains("--randomizer ssz"), "{mixed}");
        let value = |model| {
            desk.json(&format!("analyze --queue T --preset greedy --model ./{model}"))["moves"].clone()
        };
        assert!(
            value("ssz") != value("uniform") && !even["command"].as_str().unwrap().contains("randomizer"),
            "{method}"
        );
    }
    desk.refuses("train td --randomizer bag --out model", "independent pieces");
}

#[test]
fn an_estimate_is_not_misled_by_games_that_all_end_at_one_age() {
    let (desk, game) = (Desk::new(), "--model dt20 --preset greedy --randomizer sz");
    let played = desk.json(&format!("play {game} --games 2000"))["mean_lines"].as_f64().unwrap();
    assert_eq!(
        desk.json(&format!("estimate {game} --replicas 2 --copies 2 --steps 800"))["converged"],
        false
    );
    let estimate = desk.json(&format!("estimate {game} --seconds 1"));
    assert_eq!(estimate["method"], "played");
    assert!((estimate["mean_lines"].as_f64().unwrap() / played - 1.0).abs() < 0.15, "{estimate}");
}

#[test]
fn the_sz_player_clears_200_lines() {
    let result = Desk::new().json("play --model sz --randomizer sz --preset greedy --games 200 --seed 1000");
    assert!(
        result["losses"] == 200 && result["mean_lines"].as_f64().unwrap() > 200.0,
        "{}",
        result["mean_lines"]
    );
}
