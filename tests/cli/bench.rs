//! `bench` against another side, and its sweeps. No test here depends on a real time.

use serde_json::{Value, json};

use crate::harness::{Desk, number};

const QUADROP: &str = env!("CARGO_BIN_EXE_quadrop");
const SMALL: &str = "--only greedy --max-pieces 32";

fn column(report: &Value, pointer: &str) -> Value {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result.pointer(pointer).unwrap().clone())
        .collect()
}

#[test]
fn one_repeat_claims_no_spread() {
    let desk = Desk::new();
    assert_eq!(column(&desk.json(&format!("bench {SMALL} --repeat 1")), "/spread"), json!([null]));
    assert!(!desk.text(&format!("bench {SMALL} --repeat 1 --plot speeds.svg")).contains('%'));
    assert!(desk.read_text("speeds.svg").contains("greedy"));
    assert!(desk.text(&format!("bench {SMALL} --repeat 2")).contains('%'));
}

#[test]
fn another_side_adds_a_ratio_to_the_usual_results() {
    let desk = Desk::new();
    let alone = desk.json("bench --only greedy,java --max-pieces 32 --repeat 1");
    for side in [format!("--against '{QUADROP}'"), "--against-backend scalar".to_owned()] {
        let report = desk.json(&format!("bench --only java,greedy --max-pieces 32 --repeat 9 {side}"));
        assert_eq!(report["signature"], alone["signature"]);
        assert_eq!(column(&report, "/evaluations"), column(&alone, "/evaluations"));
        assert_eq!(column(&report, "/same_moves"), json!([true, true]));
        let result = &report["results"][0];
        assert!([&result["ci95"][0], &result["ratio"], &result["ci95"][1]].map(number).is_sorted());
    }
    let report = desk.json(&format!("bench {SMALL} --repeat 1 --against-backend scalar"));
    assert_eq!(column(&report, "/theirs/settings/backend"), json!(["scalar"]));
}

#[test]
fn a_result_has_its_time_on_a_processor_and_both_counts_or_neither() {
    let report = Desk::new().json("bench --only greedy,attack,perft --max-pieces 400 --repeat 2");
    assert_eq!(column(&report, "/pieces"), json!([400, 400, 153]));
    assert_eq!(column(&report, "/settings/objective"), json!(["survive", "attack", null]));
    for result in report["results"].as_array().unwrap() {
        assert!(
            result["seconds"].is_array() && (cfg!(windows) || number(&result["cpu_seconds"]) > 0.0),
            "{result}"
        );
        assert_eq!(result.get("cycles").unwrap().is_u64(), result.get("instructions").unwrap().is_u64());
    }
}

#[test]
fn a_profile_finds_time_in_just_the_phases_that_a_player_has() {
    let line = "bench --only greedy,mlp-greedy,default,attack,perft --max-pieces 320 --repeat 1";
    let (plain, report) = (Desk::new().json(line), Desk::new().json(&format!("{line} --profile")));
    assert_eq!(report["signature"], plain["signature"]);
    let profiles = column(&report, "/profile");
    for (row, has, lacks) in [
        (0, "first_pass", None),
        (1, "network", Some("first_pass")),
        (2, "first_pass", None),
        (2, "network", None),
        (3, "moves", Some("first_pass")),
    ] {
        let share = |phase: &str| number(&profiles[row][phase]);
        assert!(share(has) > 0.0 && lacks.is_none_or(|phase| share(phase) == 0.0), "{profiles}");
        assert!(
            (["moves", "first_pass", "network", "search"].map(share).iter().sum::<f64>() - 1.0).abs() < 1e-9
        );
    }
    assert!(profiles[4].is_null() && plain["results"][0]["profile"].is_null());
}

#[test]
fn every_kind_of_player_and_perft_can_be_gated_against_another_build() {
    for work in [
        "--only attack".to_owned(),
        "--only perft".to_owned(),
        "--only perfect".to_owned(),
        "--objective score --safety 3".to_owned(),
        "--objective attack --nodes 300".to_owned(),
        format!("--bot \"'{QUADROP}' tbp --model dt10 --preset greedy\""),
    ] {
        let alone = Desk::new().json(&format!("bench {work} --max-pieces 16 --repeat 1"));
        let report = Desk::new()
            .json(&format!("bench {work} --max-pieces 16 --against '{QUADROP}' --fail-under 1e-9"));
        let result = &report["results"][0];
        assert!(result["verdict"] == "pass" && result["same_moves"] == true, "{result}");
        assert_eq!(report["signature"], alone["signature"], "{work}");
        // The time that another program spends on a processor is not known.
        assert!(cfg!(windows) || result["cpu_seconds"].is_null() == work.starts_with("--bot"));
    }
}

#[test]
fn a_gate_with_too_few_rounds_or_no_time_is_inconclusive_and_takes_no_more() {
    let desk = Desk::new();
    for (limit, rounds) in [("--max-pieces 32 --repeat 3", 3), ("--seconds 1e-9", 0)] {
        let line = format!("bench --only greedy,java --against-backend scalar --fail-under 1e-9 {limit}");
        let output = desk.run(&format!("{line} --json"));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert_eq!(column(&report, "/verdict"), json!(["inconclusive", "inconclusive"]));
        assert_eq!(column(&report, "/rounds"), json!([rounds, rounds]));
        assert_eq!(column(&report, "/ci95"), json!([null, null]));
        assert_eq!(report["signature"].is_null(), rounds == 0);
        assert!(String::from_utf8(desk.run(&line).stdout).unwrap().contains("Inconclusive: greedy, java"));
    }
}

#[test]
fn a_workload_that_would_outlast_the_seconds_is_compared_in_part_and_says_so() {
    let report = Desk::new()
        .json("bench --only greedy --max-pieces 1e15 --against-backend scalar --seconds 600 --repeat 1");
    assert!(report["signature"].is_null() && number(&report["results"][0]["pieces"]) < 1e15);
    assert!(report["results"][0]["note"].as_str().unwrap().contains("there was time for only"));
}

#[test]
fn a_sweep_has_a_result_for_each_step() {
    let desk = Desk::new();
    let report =
        desk.json("bench --sweep depth --model dt20 --beam 2 --max-pieces 2 --repeat 2 --plot depth.svg");
    assert_eq!(column(&report, "/depth"), json!([0, 1, 2, 3]));
    assert_eq!(column(&report, "/settings/chance"), json!([0, 0, 1, 2]));
    assert!(
        column(&report, "/evaluations").as_array().unwrap().iter().map(number).is_sorted_by(|a, b| a < b)
    );
    assert!(desk.read_text("depth.svg").contains("custom (dt20)"));

    let report =
        desk.json(&format!("bench {SMALL} --sweep threads --threads 6 --repeat 1 --plot threads.svg"));
    assert_eq!(column(&report, "/threads"), json!([1, 2, 4, 6]));
    assert_eq!(column(&report, "/signature"), json!([&report["results"][0]["signature"]; 4].to_vec()));
    assert!(desk.read_text("threads.svg").contains("perfect"));
}

#[test]
fn flags_that_cannot_work_are_refused_before_any_work() {
    for (flags, cause) in [
        ("--fail-under 0.97", "--against"),
        ("--against a --against-backend scalar", "cannot be used"),
        ("--against a --sweep depth", "cannot be used"),
        ("--against-backend scalar --timeout 1", "cannot be used"),
        ("--sweep depth --only perft", "no depth to sweep"),
        ("--against-backend scalar --fail-under 0", "above 0"),
        ("--against-backend scalar --repeat 0", "--repeat must be"),
        ("--sweep depth --search mcts", "MCTS"),
        ("--plot absent/plot.svg", "does not exist"),
        ("--against steady.json --plot steady.json", "write over"),
        ("--against ./absent --only greedy", "could not start `./absent`"),
    ] {
        Desk::new().refuses(&format!("bench {flags}"), cause);
    }
}

#[cfg(unix)]
mod other_builds {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;
    use crate::harness::{signal, wait_until};

    /// A folder with a build called `old`, which is a script that can run `$QUADROP`.
    fn with_build(script: &str) -> Desk {
        let desk = Desk::new();
        desk.write("script", format!("#!/bin/sh\nQUADROP='{QUADROP}'\n{script}\n"));
        std::fs::set_permissions(desk.path("script"), PermissionsExt::from_mode(0o755)).unwrap();
        // A file that this process has had open could still be so in another test's fork, and would then not start.
        assert!(
            Command::new("cp")
                .args(["script", "old"].map(|name| desk.path(name)))
                .status()
                .unwrap()
                .success()
        );
        desk
    }

    /// A build that says what it likes about one field.
    fn claiming(field: &str, value: &str) -> Desk {
        with_build(&format!(r#""$QUADROP" "$@" | sed 's/"{field}":[^,]*/"{field}":{value}/g'"#))
    }

    #[test]
    fn a_build_that_reports_only_the_clock_is_compared_by_that() {
        let desk =
            with_build(r#""$QUADROP" "$@" | sed -E 's/"(cpu_seconds|cycles|instructions)":[^,]*,//g'"#);
        let measure = |flags: &str| {
            desk.json(&format!("bench {SMALL} --repeat 1 {flags}"))["results"][0]["measure"].clone()
        };
        assert_eq!(measure("--against old"), "wall");
        assert_ne!(measure("--against-backend scalar"), "wall");
        assert_eq!(measure("--against-backend scalar --threads 2"), "wall");
        desk.refuses(&format!("bench {SMALL} --against old --measure cpu"), "the other side does not report");
    }

    #[test]
    fn a_plot_is_locked_from_the_start_and_one_that_cannot_be_saved_costs_no_result() {
        let desk = with_build(r#"touch started; until [ -e go ]; do sleep 0.01; done; exec "$QUADROP" "$@""#);
        std::fs::create_dir(desk.path("plots")).unwrap();
        let child =
            desk.spawn(&format!("bench {SMALL} --against old --timeout 1000 --repeat 1 --plot plots/a.svg"));
        wait_until(|| desk.path("started").exists());
        let second = desk.run(&format!("bench {SMALL} --plot plots/a.svg"));
        std::fs::remove_dir_all(desk.path("plots")).unwrap();
        desk.write("go", "");
        let first = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&second.stderr).contains("in use by another running job"));
        assert!(
            first.status.code() == Some(2) && String::from_utf8_lossy(&first.stdout).contains("Signature")
        );
    }

    #[test]
    fn the_gate_fails_against_a_faster_build_and_passes_against_a_slower() {
        let line = format!("bench {SMALL} --against old --fail-under 0.97 --measure wall --plot gate.svg");
        let desk = claiming("pieces_per_second", "1e15");
        let output = desk.run(&line);
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.code() == Some(1) && text.contains("under 0.97 in greedy"), "{text}");
        assert!(desk.read_text("gate.svg").contains("the gate is 0.97"));
        assert!(claiming("pieces_per_second", "1e-3").text(&line).contains("Passed"));
    }

    #[test]
    fn other_moves_are_reported() {
        let report =
            claiming("signature", "\"00000000\"").json(&format!("bench {SMALL} --against old --repeat 1"));
        assert_eq!(column(&report, "/same_moves"), json!([false]));
    }

    #[test]
    fn a_build_with_another_default_model_plays_that_on_both_sides_unless_one_is_named() {
        let desk = with_build(
            r#"case "$*" in
                *patterns*) echo "error: no model is called patterns" >&2; exit 2;;
                *--model*) exec "$QUADROP" "$@";;
                *) exec "$QUADROP" "$@" --model dt10;;
            esac"#,
        );
        let result = &desk.json("bench --only default --max-pieces 2 --against old --repeat 1")["results"][0];
        assert!(result["settings"]["model"] == "dt10" && result["same_moves"] == true, "{result}");
        assert!(result["note"].as_str().unwrap().contains("cannot play patterns"));
        desk.refuses("bench --model patterns --max-pieces 2 --against old", "no model is called patterns");
    }

    #[test]
    fn a_build_that_is_broken_or_not_quadrop_is_named() {
        for (script, cause) in [
            ("echo usage: old FILE", "is it a build of quadrop?"),
            ("echo '{\"results\": []}'", "is it a build of quadrop?"),
            ("exit 0", "ended without an answer"),
            ("echo 'panicked at bench.rs' >&2; kill -ABRT $$", "panicked at bench.rs"),
        ] {
            with_build(script).refuses(&format!("bench {SMALL} --against old"), cause);
        }
        with_build("sleep 1000")
            .refuses(&format!("bench {SMALL} --against old --timeout 0.1"), "no answer in 0.1 s");
        claiming("pieces_per_second", "0")
            .refuses(&format!("bench {SMALL} --against old"), "build of quadrop?");
    }

    #[test]
    fn an_interrupt_does_not_wait_for_the_other_build() {
        let desk = with_build("touch started; sleep 1000");
        let child = desk.spawn(&format!("bench {SMALL} --against old --timeout 1000 --fail-under 0.97"));
        wait_until(|| desk.path("started").exists());
        signal(&child, "INT");
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(130) && !String::from_utf8_lossy(&output.stdout).contains("Passed")
        );
    }
}
