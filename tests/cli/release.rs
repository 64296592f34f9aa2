//! What release 859663e did, from files that it wrote into tests/release. Programs and stored runs rely on it.

use serde_json::Value;

use crate::harness::{Desk, json_lines};

/// A scratch folder with the release's files, and the lines of one of them.
fn pins(name: &str) -> (Desk, Vec<Value>) {
    let desk = Desk::new();
    desk.copy_in("tests/release");
    let pins = json_lines(&desk.read_text(name));
    assert!(!pins.is_empty());
    (desk, pins)
}

fn command(pin: &Value) -> &str {
    pin["command"].as_str().unwrap()
}

#[test]
fn models_whose_search_has_not_changed_make_the_moves_that_they_did() {
    let (desk, pins) = pins("moves.jsonl");
    for pin in &pins {
        assert_eq!(
            desk.json(&format!("{} --repeat 1", command(pin)))["signature"],
            pin["signature"],
            "{pin}"
        );
    }
}

#[test]
fn the_linear_and_java_workloads_keep_their_signatures_and_the_whole_has_the_published_one() {
    let signatures =
        [("greedy", "359fc87e"), ("two-piece", "ba4a7d5c"), ("exact", "55be0abd"), ("java", "9aad6120")];
    let report = Desk::new().json("bench --repeat 1");
    for (place, (name, signature)) in signatures.into_iter().enumerate() {
        let result = &report["results"][place];
        assert_eq!([&result["name"], &result["signature"]], [name, signature]);
    }
    assert_eq!(report["signature"], quadrop::bench::SIGNATURE);
}

#[test]
fn every_released_json_field_is_still_there_with_its_type() {
    let (desk, pins) = pins("fields.jsonl");
    for pin in &pins {
        let output = desk.run(&format!("{} --json", command(pin)));
        let results = json_lines(&String::from_utf8_lossy(&output.stdout));
        let result = results.first().unwrap_or_else(|| panic!("{}: {output:?}", command(pin)));
        for field in pin["fields"].as_array().unwrap() {
            let (pointer, kind) = field.as_str().unwrap().rsplit_once(": ").unwrap();
            let value = result.pointer(pointer);
            let is_kept = matches!(
                (kind, value),
                ("number", Some(Value::Number(_)))
                    | ("text", Some(Value::String(_)))
                    | ("flag", Some(Value::Bool(_)))
                    | ("any", Some(_))
            );
            assert!(is_kept, "{}: {field} is now {value:?}", command(pin));
        }
    }
}

#[test]
fn games_that_the_release_stopped_resume_and_say_if_their_player_has_changed() {
    let (desk, pins) = pins("played.jsonl");
    for pin in &pins {
        let output = desk.run(&format!("{} --json", command(pin)));
        let says_so = String::from_utf8_lossy(&output.stderr).contains("go on with today's player");
        assert_eq!(says_so, pin["has_changed"] == true, "{pin}");
        let result = &json_lines(&String::from_utf8_lossy(&output.stdout))[0];
        for (field, value) in pin["result"].as_object().unwrap() {
            assert_eq!(&result[field], value, "{}: {field}", command(pin));
        }
    }
}

#[test]
fn training_that_the_release_stopped_resumes_to_its_model() {
    // The last bits of a matrix product depend on whether the CPU fuses its multiplications and additions.
    #[cfg(target_arch = "x86_64")]
    let multiplies_as_the_release_did = is_x86_feature_detected!("fma") && is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    let multiplies_as_the_release_did = false;

    let (desk, pins) = pins("trained.jsonl");
    for pin in &pins {
        assert_eq!(desk.json(command(pin))["finished"], true, "{pin}");
        if multiplies_as_the_release_did || pin["multiplies_matrices"] == false {
            assert_eq!(format!("{:08x}", crc32fast::hash(&desk.read("model"))), pin["crc32"], "{pin}");
        }
    }
}
