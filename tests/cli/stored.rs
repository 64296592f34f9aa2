//! A file of each format version, as the version that introduced it wrote it. These must open for good.

use crate::harness::{Desk, number};

#[test]
fn stored_models_play_the_games_that_they_always_did() {
    let desk = Desk::new();
    let pieces = |file| {
        desk.json(&format!("play --model {file} --preset greedy --height 6 --games 20"))["pieces"].clone()
    };
    assert_eq!(["weights-v1.txt", "mlp-v1.safetensors", "cnn-v1.safetensors"].map(pieces), [4436, 713, 2666]);
    assert_eq!(pieces("patterns-v2.safetensors"), 174);
}

#[test]
fn a_stored_checkpoint_and_recording_resume() {
    let desk = Desk::new();
    let line = "play --model dellacherie --preset greedy --height 7 --games 5 --max-pieces 300";
    let resumed = desk.json(&format!("{line} --checkpoint checkpoint-v1.json --record recording-v1.rec"));
    assert_eq!(resumed["games"], desk.json(&format!("{line} --record fresh.rec"))["games"]);
    assert_eq!(desk.read("recording-v1.rec"), desk.read("fresh.rec"));
}

#[test]
fn a_stored_checkpoint_keeps_its_chance_share_and_an_older_one_starts_counting() {
    let desk = Desk::new();
    let line = "play --model dellacherie --height 7 --games 3 --max-pieces 150";
    let (resumed, whole) = (desk.json(&format!("{line} --checkpoint checkpoint-v2.json")), desk.json(line));
    assert_eq!([&resumed["games"], &resumed["chance_share"]], [&whole["games"], &whole["chance_share"]]);
    let older =
        "play --model dellacherie --preset greedy --height 7 --games 3 --checkpoint checkpoint-v1.json";
    assert!(desk.json(&format!("{older} --max-pieces 100"))["chance_share"].is_null());
    assert_eq!(desk.json(&format!("{older} --max-pieces 101"))["chance_share"], 0.0);
}

#[test]
fn a_stored_pattern_checkpoint_gives_the_stored_network() {
    let desk = Desk::new();
    desk.text("train td --net patterns --layers 2,2 --height 4 --steps 1 --out model --checkpoint training-patterns-v2.ckpt");
    assert!(desk.read("model") == desk.read("patterns-v2.safetensors"));
}

#[test]
fn stored_training_checkpoints_give_their_models() {
    let desk = Desk::new();
    for method in ["td", "ga --population 4", "ce --population 4", "reinforce", "imitate --teacher dt10"] {
        let name = method.split(' ').next().unwrap();
        let flags = "--features holes,max_height --layers 2 --height 4 --steps 1 --out model";
        let saved = desk.read(&format!("training-{name}-v1.ckpt"));
        assert!(
            number(
                &desk.json(&format!("train {method} {flags} --checkpoint training-{name}-v1.ckpt"))["samples"]
            ) > 0.0
        );
        assert!(desk.read(&format!("training-{name}-v1.ckpt")) == saved, "{name}");
    }
}

#[test]
fn stored_2048_checkpoints_give_the_stored_models_which_play_as_they_always_did() {
    let desk = Desk::new();
    for (name, flags, moves) in
        [("dqn", "--preset classic --episodes 1", 958), ("ntuple", "--tuples 012,456 --episodes 20", 1632)]
    {
        desk.text(&format!("2048 train {name} {flags} --checkpoint training-{name}-v1.ckpt --out model"));
        for model in ["model".to_owned(), format!("{name}-v1.safetensors")] {
            assert_eq!(desk.json(&format!("2048 play --model {model} --games 10"))["moves"], moves, "{name}");
        }
    }
}

#[test]
fn a_stored_trace_checks() {
    assert_eq!(Desk::new().json("check --trace trace-v1.jsonl")["checked"], 8);
}

#[test]
fn a_stored_network_for_attack_gives_the_values_that_it_always_did() {
    let desk = Desk::new();
    desk.copy_in("tests/large");
    let analysis = desk.json("analyze streak.json --model attack-v4.safetensors --queue I");
    assert_eq!([0, 1].map(|rank| number(&analysis["moves"][rank]["value"])), [4.44140625, 0.115234375]);
}
