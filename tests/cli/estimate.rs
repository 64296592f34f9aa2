//! `estimate` and `compare`.

use serde_json::Value;

use crate::harness::{Desk, number};

fn interval(result: &Value) -> [f64; 2] {
    [0, 1].map(|end| number(&result["ci95"][end]))
}

#[test]
fn estimates_agree_with_games_played_out() {
    let desk = Desk::new();
    for player in [
        "--model dt10 --preset greedy --height 4",
        "--model dellacherie --preset greedy --height 7",
        "--model mlp --preset greedy --height 6",
        "--model bcts --preset two-piece --height 4 --randomizer bag",
        "--model lee --preset greedy --height 12",
    ] {
        let played = interval(&desk.json(&format!("play {player} --games 400")));
        let estimated =
            interval(&desk.json(&format!("estimate {player} --steps 500 --copies 7 --replicas 8")));
        let overlaps = estimated[0] < played[1] && played[0] < estimated[1];
        assert!(overlaps && estimated[1] < 1.8 * estimated[0], "{player}: {played:?} {estimated:?}");
    }
}

#[test]
fn a_timed_estimate_repeats_exactly_on_other_threads() {
    let desk = Desk::new();
    let timed = desk.json("estimate --preset greedy --height 6 --copies 2 --replicas 3 --seconds 0.3");
    assert_eq!(desk.json(&format!("{} --threads 3", timed["command"].as_str().unwrap())), timed);
}

#[test]
fn without_a_loss_there_is_only_a_lower_bound() {
    let output = Desk::new().run("estimate --model dt20 --preset greedy --steps 12 --json");
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(result["mean_lines"].is_null() && result["ci95"].is_null() && result["converged"] == false);
    assert!(
        number(&result["lower_bound"]) > 0.0
            && String::from_utf8_lossy(&output.stderr).contains("not converged")
    );
}

#[test]
fn compare_plays_short_games_and_estimates_long_ones() {
    let desk = Desk::new();
    let short = desk.json("compare dt10,preview=1,beam=4,2 dt10 --preset greedy --height 5 --steps 4");
    assert!(
        short["method"] == "played" && interval(&short)[0] > 1.0 && short["a"]["settings"]["beam"] == "4,2"
    );
    let long = desk.json("compare dellacherie dt20 --preset greedy --height 10 --steps 200");
    assert!(long["method"] == "estimated" && interval(&long)[1] < 1.0);
    desk.refuses("compare dt10,depth=2 dt20", "`dt10,depth=2`: there is no setting called `depth`");
    desk.refuses("estimate --model dt20 --bins model", "predicts no risk");
}

#[test]
fn the_shipped_network_beats_dt20_on_short_and_tall_boards() {
    let desk = Desk::new();
    for (height, steps) in [(6, 30), (11, 242)] {
        let result =
            desk.json(&format!("compare mlp dt20 --preset greedy --height {height} --steps {steps}"));
        assert!(interval(&result)[0] > 1.0, "{result}");
    }
}

/// A step here is very long, so this would hang if a job looked at the clock only between steps.
#[test]
fn a_slow_player_is_stopped_within_its_first_step_and_claims_nothing() {
    let desk = Desk::new();
    let result = desk.json("estimate --model dt20 --beam full --copies 1000 --replicas 256 --seconds 0.01");
    assert_eq!((&result["steps"], &result["converged"]), (&0.into(), &false.into()));
    assert!(result["mean_lines"].is_null() && result["ci95"].is_null() && result["command"].is_null());
    let result =
        desk.json("compare dt20 dt10 lee --search mcts --simulations 500 --threads 1 --seconds 0.01");
    assert!(result["converged"] == false && result["ranking"][0]["beats_next"] == false, "{result}");
}

#[test]
fn a_short_run_says_how_long_it_needs_and_prints_no_interval() {
    let output = Desk::new().run("estimate --model lee --preset greedy --height 4 --steps 20 --replicas 4");
    let [text, warning] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(text.contains("not converged") && !text.contains("95%"), "{text}");
    assert!(warning.contains("try --steps 32, which would take at least"), "{warning}");
}

#[test]
fn an_estimate_that_has_not_converged_gives_no_mean_and_no_rank() {
    let (desk, line) = (Desk::new(), "compare dt10 dt20 --preset greedy --height 12 --steps 60");
    let result = desk.json(line);
    assert!(
        result["ratio"].is_null() && result["ci95"].is_null() && result["converged"] == false,
        "{result}"
    );
    for (side, row) in result["ranking"].as_array().unwrap().iter().enumerate() {
        assert!(["rank", "mean_lines", "ci95"].iter().all(|name| row[name].is_null()), "{row}");
        assert!(
            row["side"] == side
                && number(&row["lower_bound"]) < 24.0
                && number(&row["pieces_per_second"]) > 0.0
        );
    }
    assert!(desk.text(&format!("{line} --csv")).contains("\n,dt10,,,,"));
    assert!(desk.text(line).contains("Too early to call. There is no ratio"));
}

/// Its games average 595 lines, and none is lost in so few pieces.
#[test]
fn many_short_runs_are_no_evidence_of_a_long_life() {
    let (desk, lee) = (Desk::new(), "--model lee --preset greedy");
    let estimated = desk.json(&format!("estimate {lee} --steps 60 --replicas 256 --copies 1"));
    let played = desk.json(&format!("play {lee} --games 500 --max-pieces 60"));
    for result in [estimated, played] {
        assert!(
            result["ci95"].is_null() && (15.0..24.0).contains(&number(&result["lower_bound"])),
            "{result}"
        );
    }
}

#[test]
fn a_player_that_cannot_lose_is_not_told_to_try_more_steps() {
    let notes = Desk::new()
        .notes("estimate --model dt20 --preset greedy --randomizer o --height 4 --steps 320 --copies 1");
    assert!(notes.contains("no copy lost; more steps are not likely to help"), "{notes}");
}
