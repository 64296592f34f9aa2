//! `replay` without a terminal, plots, and the help.

use serde_json::json;

use crate::harness::{Desk, json_lines, wait_until};

const PLAYER: &str = "play --model dt20 --preset greedy";

#[test]
fn a_million_pieces_take_two_megabytes_and_open_at_any_move() {
    let desk = Desk::new();
    desk.text(&format!("{PLAYER} --record game.rec"));
    assert!(desk.read("game.rec").len() < 2_100_000);
    for (flags, pieces) in [("--at 4096", 4096), ("--at 8200", 8200), ("--last 1", 999_999)] {
        let (shown, played) = (
            desk.json(&format!("replay game.rec {flags}")),
            desk.json(&format!("{PLAYER} --max-pieces {pieces}")),
        );
        assert!(
            ["pieces", "lines", "score", "board"].iter().all(|&key| shown[key] == played["games"][0][key]),
            "{flags}"
        );
    }
    desk.refuses("replay game.rec --at 2M", "has only 1,000,000 pieces");
    desk.refuses("replay game.rec --game 4", "no game 4");
    desk.refuses("replay game.rec --to 1M --gif out.gif", "the limit is 5000");
}

#[test]
fn a_given_sequence_is_recorded_with_its_holds() {
    let (desk, sequence) = (Desk::new(), "SZSZOTILJSZOOSZTSZLZ");
    desk.write("pieces", sequence);
    desk.text(&format!("{PLAYER} --rules guideline --pieces pieces --record game.rec"));
    for file in ["game.rec", "recording-v3.rec"] {
        let placed = quadrop::Recording::open(desk.path(file)).unwrap().moves(0, 0..20).unwrap();
        let (mut held, mut swaps) = (sequence.as_bytes()[0] as char, 0);
        for (at, current) in sequence[1..].char_indices() {
            let (shown, queue) =
                (desk.json(&format!("replay {file} --at {at}")), &sequence[at + 1..20.min(at + 9)]);
            assert_eq!(json!([shown["held"], shown["queue"]]), json!([held, queue]), "{file} at {at}");
            if placed[at].piece().letter() != current {
                (held, swaps) = (current, swaps + 1);
            }
        }
        let last = desk.json(&format!("replay {file} --at 19"));
        assert!(swaps > 0 && json!([last["held"], last["queue"]]) == json!([null, held]), "{last}");
    }
}

#[test]
fn both_sides_of_a_match_are_positions_that_analyze_reads() {
    let desk = Desk::new();
    let at = |pieces| desk.json(&format!("replay match-v2.rec --at {pieces}"));
    let (now, later) = (at(40), at(43));
    desk.write("position", now.to_string());
    let line = "analyze position --model dt20 --preset greedy --json";
    let analyses = json_lines(&desk.text(line));
    for (side, analysis) in ["a", "b"].into_iter().zip(&analyses) {
        assert!(["board", "queue", "held"].iter().all(|&key| analysis[key] == now[side][key]), "{analysis}");
        let placed =
            (later[side]["pieces"].as_u64().unwrap() - now[side]["pieces"].as_u64().unwrap()) as usize;
        assert!(
            later[side]["queue"]
                .as_str()
                .unwrap()
                .starts_with(&now[side]["queue"].as_str().unwrap()[placed..])
        );
    }
    assert!(analyses.len() == 2 && analyses[0]["rules"] == "guideline");
    let next_boards: Vec<_> = analyses
        .iter()
        .flat_map(|analysis| analysis["moves"].as_array().unwrap())
        .map(|m| &m["after"])
        .collect();
    let next = at(41);
    let mover = if next["a"]["pieces"] == now["a"]["pieces"] { "b" } else { "a" };
    assert!(next_boards.contains(&&next[mover]["board"]));
}

#[test]
fn a_killed_match_keeps_its_finished_games_and_a_rerun_takes_them_in() {
    let (desk, line) =
        (Desk::new(), "versus lee dt20 --preset greedy --max-pieces 30 --record m.rec --games");
    let mut child = desk.spawn(&format!("{line} 1M"));
    let kept =
        || quadrop::MatchRecording::open(desk.path("m.rec.partial")).map_or(0, |file| file.games().len());
    wait_until(|| kept() >= 2);
    desk.refuses("review recording-v1.rec --html m.rec", "in use by another running job");
    desk.refuses("bench --plot m.rec", "in use by another running job");
    let model = quadrop::Model::builtin("lee").unwrap();
    assert!(
        model.save(desk.path("m.rec")).unwrap_err().to_string().contains("in use by another running job")
    );
    child.kill().unwrap();
    child.wait().unwrap();
    desk.refuses("replay m.rec", "what it has recorded is in m.rec.partial");
    let (games, checked) = (kept(), desk.json("replay m.rec.partial"));
    assert_eq!(json!([checked["game_count"], checked["verified"]]), json!([games, true]));
    desk.text(&format!("{line} {}", games + 1));
    assert_eq!(desk.names_with("m.rec"), ["m.rec"]);
    assert!(!desk.path("m.1.rec").exists());
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_result_is_printed_although_it_cannot_be_saved() {
    let desk = Desk::new();
    for (line, key) in [
        ("versus lee dt20 --preset greedy --max-pieces 30 --games 50 --record m.rec", "games"),
        ("review recording-v1.rec --html page.html", "closest_calls"),
    ] {
        let output = desk.run_limited("-f 16", &format!("{line} --json"));
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert!(json_lines(&String::from_utf8_lossy(&output.stdout))[0][key][0].is_object(), "{output:?}");
    }
    assert!(desk.json("replay m.rec.partial")["game_count"] != 0 && !desk.path("page.html").exists());
}

#[test]
fn verifying_finds_an_illegal_move() {
    let desk = Desk::new();
    desk.text(&format!("{PLAYER} --games 2 --max-pieces 20 --record game.rec"));
    assert_eq!(
        json!(["game_count", "pieces", "verified"].map(|key| desk.json("replay game.rec")[key].clone())),
        json!([2, 40, true])
    );
    desk.lift_last_of_20_moves("game.rec");
    let output = desk.run("replay game.rec");
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stdout).contains("game 1, move 20:")
    );
}

#[test]
fn a_gif_has_two_frames_a_move_and_shows_the_cells() {
    let desk = Desk::new();
    desk.text("replay recording-v1.rec --game 1 --to 2 --gif out.gif");
    let mut decoder =
        gif::DecodeOptions::new().read_info(std::fs::File::open(desk.path("out.gif")).unwrap()).unwrap();
    let coloured_cells = || {
        Some(
            decoder.read_next_frame().unwrap()?.buffer.iter().filter(|&&colour| colour > 2).count()
                / (13 * 13),
        )
    };
    assert_eq!(std::iter::from_fn(coloured_cells).collect::<Vec<_>>(), [4, 4, 8, 8, 8]);
}

#[test]
fn a_plot_shows_both_distributions_and_keeps_a_name_as_text() {
    let desk = Desk::new();
    desk.write("<b>&.txt", desk.read("weights-v1.txt"));
    desk.text(
        "play --model '<b>&.txt' --preset greedy --height 6 --games 50 --max-pieces 300 --plot out.svg",
    );
    let svg = desk.read_text("out.svg");
    assert!(
        ["lines in a game (orange", "height of the stack", "&lt;b&gt;&amp;.txt"]
            .iter()
            .all(|text| svg.contains(text))
    );
}

#[test]
fn every_command_has_an_example_and_plain_piped_help() {
    let desk = Desk::new();
    let commands = "play analyze check bench models estimate compare versus perfect perft tbp watch human replay review completions 2048";
    for command in commands
        .split(' ')
        .map(str::to_owned)
        .chain(["td", "ga", "ce", "reinforce", "imitate"].map(|m| format!("train {m}")))
        .chain(["play", "train", "train dqn", "train ntuple"].map(|rest| format!("2048 {rest}")))
    {
        let help = desk.text(&format!("{command} --help"));
        assert!(
            help.split_once("Example").unwrap().1.contains(&format!("quadrop {command}"))
                && !help.contains('\u{1b}')
        );
    }
    assert!(desk.text("completions bash").contains("--max-pieces"));
    desk.refuses("watch", "needs a terminal");
}
