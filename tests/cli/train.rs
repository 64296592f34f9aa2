//! `train`.

use serde_json::Value;

#[cfg(unix)]
use crate::harness::signal;
use crate::harness::{Desk, number};

fn mean_lines(desk: &Desk, model: &str) -> f64 {
    number(
        &desk.json(&format!("play --model {model} --preset greedy --height 6 --games 200 --seed 99"))["mean_lines"],
    )
}

/// Random weights clear less than a line on six rows, and Dellacherie's about 35.
fn assert_learns(method: &str, lines: f64) {
    let desk = Desk::new();
    desk.text(&format!("train {method} --height 6 --out model"));
    let reached = mean_lines(&desk, "model");
    assert!(reached > lines, "{method}: {reached}");
}

#[test]
fn td_learns() {
    assert_learns("td --layers 16,16 --steps 120", 30.0);
}

#[test]
fn td_learns_a_pattern_network() {
    assert_learns("td --net patterns --layers 16,8 --steps 40 --stages 20,20", 30.0);
}

#[cfg(unix)]
#[test]
fn a_pattern_network_is_the_same_on_any_threads_and_after_a_stop() {
    let desk = Desk::new();
    let line = "train td --net patterns --layers 20,4 --height 5 --shortest 4 --foresight 0.5 --steps 6 --stages 2,2,2";
    desk.text(&format!("{line} --out whole --threads 1"));
    let resumable = format!("{line} --out resumed --checkpoint run.ckpt --threads 3");
    let child = desk.spawn(&resumable);
    desk.wait_for_change("resumed", b"");
    signal(&child, "INT");
    child.wait_with_output().unwrap();
    assert_eq!(desk.json(&resumable)["finished"], true);
    assert!(desk.read("resumed") == desk.read("whole"));
    desk.refuses(&resumable.replace("--foresight 0.5", "--foresight 0.4"), "--foresight");
}

#[test]
fn a_pattern_network_trains_on_from_another() {
    let desk = Desk::new();
    desk.text("train td --init patterns --height 6 --steps 1 --rate 1e-6 --out further");
    assert_eq!(desk.json("models further")["shape"], "patterns 64-16-1");
    assert!(mean_lines(&desk, "further") > 0.8 * mean_lines(&desk, "patterns"));
}

#[test]
fn cross_entropy_learns() {
    assert_learns("ce --population 40 --steps 15", 25.0);
}

#[test]
fn the_genetic_algorithm_learns_linear_weights_and_a_network() {
    assert_learns("ga --population 40 --steps 15", 25.0);
    assert_learns("ga --layers 8 --population 40 --steps 20", 8.0);
}

#[test]
fn reinforce_learns_linear_weights_and_a_network() {
    assert_learns("reinforce --net linear --steps 100", 20.0);
    assert_learns("reinforce --layers 16 --steps 250", 20.0);
}

#[test]
fn imitation_learns_a_network_and_a_cnn() {
    assert_learns("imitate --layers 16 --steps 200", 25.0);
    assert_learns("imitate --net cnn --layers 8,8,16 --steps 400 --rate 0.01", 6.0);
}

#[test]
fn a_timed_run_of_each_method_repeats_exactly_on_other_threads() {
    let desk = Desk::new();
    for method in [
        "td --layers 4,4",
        "ga --population 6",
        "ce --population 6",
        "reinforce --layers 4",
        "imitate --layers 4",
    ] {
        let timed = desk.json(&format!("train {method} --height 5 --seconds 0.4 --out model --threads 1"));
        let first = desk.read("model");
        desk.text(&format!("{} --threads 3", timed["command"].as_str().unwrap()));
        assert!(desk.read("model") == first, "{method}");
        assert!(
            timed["command"]
                .as_str()
                .unwrap()
                .starts_with(desk.json("models model")["source"].as_str().unwrap())
        );
    }
}

#[test]
fn a_stored_version_2_checkpoint_resumes_only_its_own_run() {
    let desk = Desk::new();
    let line = "train ce --population 4 --features holes,max_height --height 4 --steps 3";
    let saved = desk.read("training-ce-v2.ckpt");
    let resumable = format!("{line} --out resumed --checkpoint training-ce-v2.ckpt");
    desk.refuses(&format!("{resumable} --noise 0.3"), "made with --noise 0.2, and this run has --noise 0.3");
    desk.text(&resumable);
    desk.text(&format!("{line} --out whole"));
    assert!(desk.read("resumed") == desk.read("whole") && desk.read("training-ce-v2.ckpt") == saved);
}

#[test]
fn a_version_1_checkpoint_refuses_other_settings_and_is_saved_again_as_version_2() {
    let desk = Desk::new();
    desk.copy_in("tests/release");
    let line = "train ga --population 8 --height 5 --steps 30 --out model --checkpoint train-ga.ckpt";
    desk.refuses(&format!("{line} --seed 1"), "made with --seed 0, and this run has --seed 1");
    desk.text(line);
    let model = desk.read("model");
    assert!(desk.read("train-ga.ckpt").starts_with(b"quadrop training\n\x02"));
    desk.text(line);
    assert!(desk.read("model") == model);
}

#[test]
fn the_curve_is_written_as_csv_and_svg() {
    let desk = Desk::new();
    desk.text("train ce --height 5 --population 10 --steps 6 --out model --curve curve.csv");
    let csv = desk.read_text("curve.csv");
    assert!(
        csv.starts_with("steps,samples,seconds,median_pieces,estimated_lines,") && csv.lines().count() == 7
    );
    assert!(desk.read_text("curve.svg").contains("<polyline"));
}

#[test]
fn training_can_start_from_a_model() {
    let desk = Desk::new();
    desk.text("train td --init mlp --height 6 --steps 1 --rate 1e-6 --out risk");
    desk.text("train reinforce --init dt10 --height 6 --steps 1 --rate 1e-6 --out linear");
    for (model, start) in [("risk", "mlp"), ("linear", "dt10")] {
        assert!((mean_lines(&desk, model) / mean_lines(&desk, start) - 1.0).abs() < 0.15, "{model}");
    }
    desk.refuses("train td --init mlp --layers 8,8 --out model", "--init: this model has other layers");
}

#[test]
fn td_takes_the_classic_features_of_the_board_and_names_those_left_out() {
    let desk = Desk::new();
    let output = desk.run("train td --features classic --layers 2 --height 4 --steps 1 --out model");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("landing_height and eroded_cells"),
        "{output:?}"
    );
    assert_eq!(desk.json("models model")["shape"], "MLP 8-2-1");
}

#[test]
fn a_run_that_diverges_says_so_and_keeps_the_model_it_had() {
    let desk = Desk::new();
    desk.write("model", "holes -1");
    desk.refuses(
        "train td --height 5 --rate 1e9 --steps 100 --out model --checkpoint run",
        "training diverged",
    );
    assert!(desk.read_text("model") == "holes -1" && !desk.path("run").exists());
}

#[test]
fn imitation_recovers_a_recorded_players_choices() {
    let desk = Desk::new();
    desk.text("play --model dellacherie --preset greedy --height 7 --games 30 --record games.rec");
    let result = desk.json("train imitate --data games.rec --net linear --steps 600 --out model");
    assert!(number(&result["agreement_percent"]) > 90.0, "{result}");
    desk.refuses(
        "train imitate --data games.rec --height 9 --out model",
        "were played under classic rules on 10x7",
    );
    desk.refuses("train imitate --data games.rec --out games.rec", "would write over it");
}

#[test]
fn a_cut_recording_is_read_up_to_the_cut_and_an_illegal_move_is_refused() {
    let desk = Desk::new();
    desk.text("play --model dt10 --preset greedy --games 3 --max-pieces 20 --record games.rec");
    let mut bytes = desk.read("games.rec");
    desk.write("cut.rec", &bytes[..bytes.len() - 9]);
    let output = desk.run("train imitate --data cut.rec --steps 2 --out model --json");
    assert!(String::from_utf8_lossy(&output.stderr).contains("cut.rec is cut off"));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["finished"], true);

    *bytes.last_mut().unwrap() ^= 1;
    desk.write("bad.rec", &bytes);
    desk.refuses("train imitate --data bad.rec --out model", "bad.rec: this recording is damaged at byte");
    desk.lift_last_of_20_moves("games.rec");
    desk.refuses("train imitate --data games.rec --out model", "games.rec: game 2, move 20:");
}

#[test]
fn bad_settings_are_refused_before_any_work() {
    let desk = Desk::new();
    for (flags, cause) in [
        ("td --features holez", "`holez` is not a feature"),
        ("td --features holes,landing_height", "use --features mlp"),
        ("ga --population 3", "--population must be from 4 to 2000"),
        ("td --layers 9999", "from 1 to 512"),
        ("td --net cnn", "trains no CNN"),
        ("td --net patterns --layers 65,16", "at most 64 and 16 units"),
        ("td --net patterns --layers 32", "has two layers"),
        ("td --net patterns --height 11", "at most 10 rows"),
        ("td --net patterns --features holes", "takes no --features"),
        ("td --net patterns --init mlp", "only from another"),
        ("td --init patterns --layers 8,8", "has other layers"),
        ("td --net mlp --init patterns", "not a pattern network"),
        ("ce --net patterns", "trains no pattern network"),
        ("imitate --init patterns", "trains no pattern network"),
        ("td --net patterns --foresight 1.5", "from 0 to 1"),
        ("td --foresight 0.5", "needs --net patterns"),
        ("td --gamma 1", "below 1"),
        ("ga --seconds 0", "a number above 0"),
        ("ce --steps 5 --stages 2,2", "add up to --steps"),
        ("imitate --net cnn --layers 4", "three sizes"),
        ("imitate --data steady.json", "not a recording"),
        ("ce --checkpoint steady.json", "not a checkpoint"),
    ] {
        desk.refuses(&format!("train {flags} --out model"), cause);
    }
    assert!(!desk.path("model").exists());
}

#[test]
fn a_checkpoint_that_does_not_exist_starts_a_new_run_and_is_saved_at_once() {
    for method in ["train ce --height 4 --population 4", "2048 train ntuple --tuples 01"] {
        let desk = Desk::new();
        let line = format!("{method} --steps 2 --out model --checkpoint nigth");
        assert!(desk.notes(&line).contains("nigth does not exist, so this starts a new run"));
        assert!(!desk.notes(&line).contains("new run"));
    }
    // The first step would take minutes.
    let desk = Desk::new();
    let line = "train ce --objective score --max-pieces 1M --population 2000 --out model --checkpoint run";
    let mut child = desk.spawn(&format!("{line} --threads 1"));
    desk.wait_for_change("run", b"");
    child.kill().unwrap();
    child.wait().unwrap();
    desk.refuses(&format!("{line} --seed 1"), "made with --seed 0");
}

#[cfg(unix)]
#[test]
fn a_run_that_cannot_save_prints_its_result_and_then_fails() {
    let desk = Desk::new();
    for method in ["train ce --height 4 --population 4", "2048 train ntuple --tuples 01"] {
        let output =
            desk.run_limited("-f 0", &format!("{method} --steps 3 --out model --checkpoint run --json"));
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(result["finished"] == true && result["steps"] == 3 && result["out"].is_null(), "{result}");
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains("error: model")
        );
    }
}
