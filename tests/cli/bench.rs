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
        let report = desk.json(&format!("bench --only greedy,java --max-pieces 32 --repeat 1 {side}"));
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
    fn the_gate_fails_against_a_faster_build_and_passes_against_a_slower() {
        let line = format!("bench {SMALL} --against old --fail-under 0.97 --plot gate.svg");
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
