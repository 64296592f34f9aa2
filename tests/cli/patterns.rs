//! The shipped pattern network's moves, and a pattern network's file, whole and damaged.

use serde_json::{Value, json};

use crate::harness::Desk;

const SAMPLE: &str = "patterns-v2.safetensors";

fn edit(desk: &Desk, change: impl FnOnce(&mut Value, &mut Vec<u8>)) {
    edit_file(desk, SAMPLE, change);
}

/// Writes a model as `edited`, with another header and other data.
pub fn edit_file(desk: &Desk, name: &str, change: impl FnOnce(&mut Value, &mut Vec<u8>)) {
    let bytes = desk.read(name);
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let (mut header, mut data) = (serde_json::from_slice(header).unwrap(), data.to_vec());
    change(&mut header, &mut data);
    let header = header.to_string();
    desk.write("edited", [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat());
}

/// Sets every 16 bits of a tensor.
pub fn fill(header: &Value, data: &mut [u8], name: &str, number: i16) {
    let [start, end] = [0, 1].map(|i| header[name]["data_offsets"][i].as_u64().unwrap() as usize);
    data[start..end].as_chunks_mut().0.fill(number.to_le_bytes());
}

/// A named model keeps its moves.
#[test]
fn the_shipped_network_makes_the_moves_that_it_was_measured_with() {
    for (flags, signature) in [
        ("--only default", "02f1078e"),
        ("--model patterns --max-pieces 320 --preset greedy --height 10", "4ab57aee"),
        ("--model patterns --max-pieces 320 --height 6", "6f5acb8e"),
        ("--model patterns --max-pieces 320 --beam 6,3", "9626e3de"),
        ("--model patterns --max-pieces 320 --preset two-piece", "d29dac83"),
        ("--model patterns --max-pieces 320 --rules guideline", "5c1f15b9"),
        ("--model patterns --max-pieces 320 --rules reference", "8255ab36"),
        ("--model patterns --max-pieces 16 --beam full", "8527428e"),
    ] {
        assert_eq!(Desk::new().json(&format!("bench --repeat 1 {flags}"))["signature"], signature, "{flags}");
    }
}

#[test]
fn a_network_whose_sums_could_overflow_is_refused() {
    let desk = Desk::new();
    edit(&desk, |header, data| fill(header, data, "table", 863));
    desk.refuses(
        "play --model edited",
        "edited: unit 0 of the table could reach 32794, which overflows 16 bits",
    );
    edit(&desk, |header, data| {
        fill(header, data, "table", 862);
        fill(header, data, "hidden.weight", i16::MIN);
        fill(header, data, "hidden.bias", 1000);
    });
    desk.refuses("play --model edited", "of the hidden layer could reach");
    edit(&desk, |header, data| fill(header, data, "output.bias", i16::MAX));
    desk.refuses("play --model edited", "of the output layer could reach");
    // The largest table that fits plays, and agrees with the reference.
    edit(&desk, |header, data| fill(header, data, "table", 862));
    assert_eq!(desk.json("check --model edited --positions 20")["differences"], 0);
}

#[test]
fn a_damaged_network_is_refused_with_the_cause() {
    let desk = Desk::new();
    for (name, key, value, cause) in [
        ("table", "shape", json!([14_836, 4]), "table has 14836 rows, and it needs 29672"),
        ("table", "shape", json!([59_344]), "table cannot have the shape"),
        ("table", "dtype", json!("F16"), "table holds F16, and it must hold I16"),
        ("hidden.weight", "shape", json!([1, 4]), "the hidden layer has 1 units and 2 biases"),
        ("output.weight", "shape", json!([2, 1]), "the output layer has 2 units and 1 biases"),
    ] {
        edit(&desk, |header, _| header[name][key] = value);
        desk.refuses("play --model edited", cause);
    }
    for (old, new, cause) in [
        ("\"version\":2", "\"version\":99", "format version 99"),
        ("\"height\":4", "\"height\":11", "sees at most 10 rows"),
        ("\"depth\":2", "\"depth\":0", "a view needs"),
        ("\"view\"", "\"vista\"", "needs a `view`"),
        ("log-risk", "value", "its output is a log risk"),
    ] {
        edit(&desk, |header, _| {
            let entry = &mut header["__metadata__"]["quadrop"];
            *entry = entry.as_str().unwrap().replace(old, new).into();
        });
        desk.refuses("play --model edited", cause);
    }
    edit(&desk, |_, data| data.truncate(data.len() / 2));
    desk.refuses("play --model edited", "cut short or damaged");
    edit(&desk, |_, data| data.resize(17 << 20, 0));
    desk.refuses("play --model edited", "larger than the limit of 16 MB");
}
