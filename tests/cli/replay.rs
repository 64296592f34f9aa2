//! `replay` without a terminal, plots, and the help.

use serde_json::json;

use crate::harness::Desk;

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
    let commands = "play analyze check bench models estimate compare versus perft tbp watch human replay review completions 2048";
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
