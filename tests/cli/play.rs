//! `play`, `bench` and `models`.

use std::io::BufRead;

use serde_json::json;

use crate::harness::{Desk, json_lines, number};

const SHORT: &str = "play --model dt10 --preset greedy --height 6";

#[test]
fn the_default_player_searches_to_depth_two_and_conserves_cells() {
    let result = Desk::new().json("play --max-pieces 2k");
    let (game, settings) =
        (&result["games"][0], ["model", "preview", "chance", "height"].map(|key| &result[key]));
    let cells: u32 =
        game["board"].as_array().unwrap().iter().map(|row| row.as_u64().unwrap().count_ones()).sum();
    assert_eq!(json!(settings), json!(["patterns", 1, 1, 20]));
    assert!(number(&result["chance_share"]) > 0.99, "{result}");
    assert_eq!((&game["end"], 10.0 * number(&game["lines"]) + f64::from(cells)), (&json!("cap"), 8000.0));
    assert_eq!(result["stack_heights"].as_array().unwrap().iter().map(number).sum::<f64>(), 2000.0);
}

#[test]
fn the_chance_share_counts_only_the_moves_that_averaged() {
    let share = |flags| Desk::new().json(&format!("play --max-pieces 300 {flags}"))["chance_share"].clone();
    assert_eq!(["--preset greedy", "--preset two-piece", "--beam 1"].map(share), [0.0; 3]);
    assert_eq!(
        ["--rules guideline", "--rules reference", "--search mcts --preview 0 --simulations 4"].map(share),
        [1.0; 3]
    );
    // An MLP has no first pass, so on a calm board it weighs one move and has nothing to average.
    let mlp = number(&Desk::new().json("play --max-pieces 3000 --model mlp --height 10")["chance_share"]);
    assert!(0.0 < mlp && mlp < 0.2, "{mlp}");
}

#[test]
fn the_java_preset_loses_after_ten_pieces_unless_it_is_capped() {
    let desk = Desk::new();
    let summary =
        |line| json!(["pieces", "lines", "end"].map(|key| desk.json(line)["games"][0][key].clone()));
    assert_eq!(summary("play --preset java"), json!([10, 0, "top-out"]));
    assert_eq!(summary("play --preset java --max-pieces 9"), json!([9, 0, "cap"]));
    assert_eq!(summary("play --preset java --max-pieces 10"), json!([10, 0, "top-out"]));
}

#[test]
fn games_are_the_same_on_any_threads_and_alone() {
    let desk = Desk::new();
    for flags in [
        "--seed 0",
        "--seed 18446744073709551615 --randomizer bag",
        "--randomizer java --search mcts --simulations 2",
    ] {
        let games = |more: &str| desk.json(&format!("{SHORT} {flags} {more}"))["games"].clone();
        let batch = games("--games 12 --threads 1");
        assert_eq!(batch, games("--games 12 --threads 5 --backend scalar"));
        assert_eq!(batch[7], games("--game 7")[0]);
        assert_ne!(batch[7]["board"], batch[8]["board"]);
    }
}

#[test]
fn published_players_reach_the_mdptetris_figures() {
    let desk = Desk::new();
    for (model, mean, error) in
        [("dellacherie", 2284.0, 69.0_f64), ("bcts", 3636.0, 115.0), ("dt10", 5104.0, 165.0)]
    {
        let ours = number(
            &desk.json(&format!("play --model {model} --preset greedy --height 10 --games 200"))["mean_lines"],
        );
        assert!((ours - mean).abs() < 3.0 * error.hypot(ours / 200_f64.sqrt()), "{model}: {ours}");
    }
}

#[test]
fn capped_games_never_pass_for_a_mean() {
    let desk = Desk::new();
    let line = format!("{SHORT} --games 400 --max-pieces 100");
    let result = desk.json(&line);
    assert_eq!(number(&result["losses"]) + number(&result["capped"]), 400.0);
    assert!(number(&result["ci95"][0]) > number(&result["mean_lines"]));
    assert!(
        !desk.text(&line).contains("Mean")
            && desk.text(&format!("{SHORT} --games 40")).contains("Mean lines")
    );

    let unbeaten = desk.json("play --preset greedy --max-pieces 1e3");
    assert!(
        unbeaten["lines_per_loss"].is_null()
            && unbeaten["ci95"].is_null()
            && number(&unbeaten["lower_bound"]) > 100.0
    );
}

#[test]
fn jsonl_streams_the_same_games() {
    let desk = Desk::new();
    let mut streamed = json_lines(&desk.text(&format!("{SHORT} --games 20 --jsonl")));
    streamed.sort_by_key(|game| game["game"].as_u64());
    assert_eq!(json!(streamed), desk.json(&format!("{SHORT} --games 20"))["games"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    let mut child = desk.spawn(&format!("{SHORT} --games 10M --jsonl"));
    std::io::BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn given_pieces_are_played_to_their_end() {
    let desk = Desk::new();
    desk.write("pieces.txt", "\u{feff}Five squares\r\n\r\no, o, o\r\nOO\r\n");
    let game = &desk.json("play --model dellacherie --pieces pieces.txt")["games"][0];
    assert_eq!(json!([game["pieces"], game["lines"], game["score"], game["board"]]), json!([5, 2, 400, []]));
}

#[test]
fn a_printed_model_plays_like_the_built_in_one() {
    let desk = Desk::new();
    desk.write("mine.txt", desk.text("models bcts"));
    let games = |model| {
        desk.json(&format!("play --model {model} --height 6 --games 5 --preset greedy"))["games"].clone()
    };
    assert_eq!(games("mine.txt"), games("BCTS"));
    assert_eq!(games("steady.json"), games("steady"));
}

#[test]
fn every_model_names_its_source_and_trained_ones_their_command() {
    for model in Desk::new().json("models")["models"].as_array().unwrap() {
        let (name, source) = (model["name"].as_str().unwrap(), model["source"].as_str().unwrap());
        let is_repeatable = source.contains("quadrop train ") && source.contains("--steps");
        assert!(
            source.len() > 20 && ["patterns", "mlp", "mlp8", "sz"].contains(&name) == is_repeatable,
            "{name}: {source}"
        );
    }
}

#[test]
fn the_bench_signature_depends_on_the_moves_alone() {
    let desk = Desk::new();
    let signature =
        |flags| desk.json(&format!("bench --repeat 1 --max-pieces 32 {flags}"))["signature"].clone();
    assert_eq!(signature(""), signature("--threads 3 --backend scalar"));
    assert_ne!(signature("--model dt10"), signature("--model dt10 --seed 1"));
}

#[test]
fn bad_input_exits_2_with_its_place_and_cause() {
    let desk = Desk::new();
    desk.write("nan.txt", "holes -4\nwells nan\n");
    desk.write("escape.txt", "holes -4\n\u{1b}[2Jwells 1\n");
    desk.write("pieces.txt", "TIO\nTQO\n");
    desk.write("narrow.json", desk.read_text("steady.json").replacen("\"b3\":[", "\"b3\":[1,", 1));
    desk.write("cut.safetensors", &desk.read("mlp-v1.safetensors")[..500]);
    std::fs::File::create(desk.path("huge")).unwrap().set_len(1 << 30).unwrap();
    for (line, cause) in [
        ("play --model nan.txt", "nan.txt, line 2: the weight of wells is NaN"),
        ("play --model escape.txt", "`\\u{1b}[2Jwells` is not a feature"),
        ("play --model narrow.json", "narrow.json: w3[0] has 1 weights, and b3 has 2"),
        ("play --model cut.safetensors", "cut.safetensors: this safetensors file is cut short"),
        ("play --model huge", "larger than the limit of 16 MB"),
        ("play --model dt30", "neither a file nor a model"),
        ("play --pieces pieces.txt", "pieces.txt, line 2: `Q` is not a piece"),
        ("play --height 25", "from 4 to 24"),
        ("play --rules reference --height 10", "reference rules have 20 rows"),
        ("play --preview 3 --chance 2 --beam full", "the limit is"),
        ("play --search mcts --beam 3", "not --chance or --beam"),
        ("play --games 0", "--games must be from 1"),
        ("play --games 2 --game 1", "cannot be used with"),
        ("play --threads 0", "--threads must be"),
        ("play --backend mmx", "no back end `mmx`"),
        ("play --record a --checkpoint ./a", "two of this run's files"),
        ("play --model steady.json --record steady.json", "would write over it"),
        ("play --record nowhere/a", "does not exist"),
        ("bench --only fast", "no workload is called"),
    ] {
        desk.refuses(line, cause);
    }
}

#[test]
fn a_wide_search_gives_the_same_moves_and_counts_on_any_threads() {
    let desk = Desk::new();
    for search in [
        "dt10 --beam full",
        "dt10 --preview 0 --chance 2 --beam 20",
        "dt10 --preview 3 --chance 0 --beam full --height 8",
        "patterns --beam full",
        "patterns --beam 30,200",
    ] {
        let play = |threads| {
            let result = desk.json(&format!("play --model {search} --max-pieces 12 --threads {threads}"));
            [result["games"].clone(), result["evaluations"].clone()]
        };
        assert_eq!(play(1), play(3), "{search}");
    }
}
