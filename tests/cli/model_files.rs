//! Weights and tensors, as other tools write them.

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use crate::harness::Desk;
use crate::readers::results;

#[test]
fn numbered_weights_and_the_literatures_names_are_read() {
    let desk = Desk::new();
    for (text, weights) in [
        (
            "0\n-1\n3\n1 -2\n3 -1.5\n5 -6\n",
            json!({"landing_height": -2.0, "row_transitions": -1.5, "holes": -6.0}),
        ),
        (
            r#"{"aggregate_height": -0.6, "complete_lines": 0.8, "holes": -0.4, "bumpiness": -0.2}"#,
            json!({"total_height": -0.6, "lines_cleared": 0.8, "holes": -0.4, "bumpiness": -0.2}),
        ),
        (&desk.text("models lee --json"), desk.json("models lee")["weights"].clone()),
    ] {
        desk.write("weights", text);
        assert_eq!(desk.json("models weights")["weights"], weights);
    }
}

#[test]
fn weights_that_do_not_parse_are_refused_with_the_way_out() {
    let desk = Desk::new();
    for (text, cause) in [
        ("holes-4\nwells-1\nlanding_height -1", "weights, line 1: `holes-4` needs a name, a space"),
        ("[-3.5, 2.0, -1.25, -0.5]", "bare numbers need names"),
        (r#"{"weights": [-3.5, 2.0]}"#, "bare numbers need names"),
        (r#"{"bumpyness": -1}"#, "did you mean `bumpiness`?"),
    ] {
        desk.write("weights", text);
        desk.refuses("models weights", cause);
    }
}

#[test]
fn the_title_of_a_weights_file_is_named_and_a_comment_is_not() {
    let desk = Desk::new();
    for text in ["# tuned\nMy weights\nholes -4", "# tuned\nMy weights\n{\"holes\": -4}"] {
        desk.write("weights", text);
        for command in ["models weights", "play --model weights --preset greedy --max-pieces 1"] {
            assert_eq!(results(&desk, command).1, "warning: weights, line 2: skipped text: `My weights`\n");
        }
    }
}

/// Writes `net`, whose output is 0.25 less 1.5 for each hole, with more tensors of one number.
fn write_network(desk: &Desk, dtype: Dtype, more: &[&str]) {
    let bytes = |number: f32| match dtype {
        Dtype::F16 => f16::from_f32(number).to_le_bytes().to_vec(),
        Dtype::BF16 => bf16::from_f32(number).to_le_bytes().to_vec(),
        Dtype::F64 => f64::from(number).to_le_bytes().to_vec(),
        _ => number.to_le_bytes().to_vec(),
    };
    let (weight, bias) = (bytes(-1.5), bytes(0.25));
    let view = |name: &str| match name.ends_with("weight") {
        true => TensorView::new(dtype, vec![1, 1], &weight).unwrap(),
        false => TensorView::new(dtype, vec![1], &bias).unwrap(),
    };
    let tensors = ["layers.0.weight", "layers.0.bias"].iter().chain(more).map(|name| (name, view(name)));
    let about = json!({"version": 1, "game": "tetris", "inputs": ["holes"], "output": "value"});
    desk.write(
        "net",
        safetensors::serialize(tensors, Some([("quadrop".to_owned(), about.to_string())].into())).unwrap(),
    );
}

#[test]
fn floats_of_every_width_give_the_same_values() {
    let desk = Desk::new();
    for dtype in [Dtype::F16, Dtype::BF16, Dtype::F32, Dtype::F64] {
        write_network(&desk, dtype, &[]);
        let result = desk.json("analyze --queue T --model net --preset greedy");
        assert_eq!(json!([result["moves"][0]["value"], result["moves"][33]["value"]]), json!([0.25, -2.75]));
    }
    write_network(&desk, Dtype::I32, &[]);
    desk.refuses("models net", "layers.0.weight holds I32");
}

#[test]
fn an_extra_or_a_missing_tensor_is_called_by_its_own_name() {
    let desk = Desk::new();
    for (more, cause) in [
        (&["scale"][..], "the extra tensor `scale`"),
        (
            &["norm.weight", "layers.0.running_mean"],
            "the extra tensor `layers.0.running_mean`, `norm.weight`",
        ),
        (&["layers.1.weight"], "the tensor layers.1.bias is missing"),
        (&["layers.2.weight", "layers.2.bias"], "layers.2 is out of turn"),
    ] {
        write_network(&desk, Dtype::F32, more);
        desk.refuses("models net", cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_plot_holds_no_character_that_xml_forbids() {
    let (desk, name) = (Desk::new(), "a\u{ffff}\u{fffe}\u{1}<&b");
    desk.write(name, "holes -1");
    desk.text(&format!("play --model '{name}' --preset greedy --max-pieces 5 --plot plot.svg"));
    assert!(desk.read_text("plot.svg").contains(r"a\u{ffff}\u{fffe}\u{1}&lt;&amp;b"));
}
