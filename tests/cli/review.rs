//! `review`, and the positions and traces that `replay` hands to other commands.

use std::io::Write;
use std::sync::Mutex;

use quadrop::{
    Batch, Bot, Control, Game, Limit, Lookahead, Model, Piece, Placement, Player, Randomizer, Recording,
    Review, Rules, Seed, Stop, Turn,
};
use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};

const GREEDY: &str = "play --model dt20 --preset greedy";

fn list<'a>(report: &'a Value, name: &str) -> &'a [Value] {
    report[name].as_array().unwrap()
}

/// The header and the chunks of a recording, each with its length and checksum.
fn frames(bytes: &[u8]) -> (&[u8], Vec<&[u8]>) {
    let (start, mut rest) = bytes.split_at("quadrop recording\n".len() + 1);
    let frame = || {
        let length = u32::from_le_bytes(*rest.first_chunk()?) as usize + 8;
        rest.split_off(..length)
    };
    (start, std::iter::from_fn(frame).collect())
}

/// DT-20, except that on its first safe board past `at` it makes the most holes that it can.
#[derive(Clone)]
struct Blunderer<'a> {
    bot: Bot,
    moves: u64,
    at: u64,
    made: &'a Mutex<Option<(u64, Placement)>>,
}

impl Player for Blunderer<'_> {
    fn choose(&mut self, turn: &Turn) -> Option<Placement> {
        self.moves += 1;
        let is_due = self.moves > self.at && turn.board().rows().len() == 4 && turn.queue()[0] == Piece::L;
        if !is_due || self.made.lock().unwrap().is_some() {
            return self.bot.choose(turn);
        }
        let holes = |&placement: &Placement| turn.rules().apply(turn.board(), placement).unwrap().0.holes();
        let blunder = turn.placements().max_by_key(holes)?;
        *self.made.lock().unwrap() = Some((self.moves - 1, blunder));
        Some(blunder)
    }
}

#[test]
fn one_blunder_in_a_long_game_is_the_costliest_mistake() {
    let (desk, made) = (Desk::new(), Mutex::new(None));
    let player =
        Blunderer { bot: Bot::new(Model::builtin("patterns").unwrap()), moves: 0, at: 70_000, made: &made };
    Batch::new(Rules::default())
        .limit(Limit::pieces(120_000))
        .record(desk.path("game.rec"))
        .run(&player)
        .unwrap();
    let (at, blunder) = made.lock().unwrap().unwrap();
    let report = desk.json("review game.rec");
    let first = &report["mistakes"][0];
    assert_eq!((&first["at"], &first["played"]["cells"]), (&json!(at), &json!(blunder.cells())));
    assert!(number(&first["risk_ratio"]) > 3.0 && number(&report["searched"]) < 1100.0, "{first}");
    assert_eq!(report["preview"], 0, "the judge sees no more than the player did");
}

#[test]
fn a_short_game_is_searched_in_full_so_a_longer_list_starts_alike() {
    let desk = Desk::new();
    let played = desk.json("play --model lee --preset greedy --max-pieces 1300 --record game.rec");
    let (few, many) = (desk.json("review game.rec --worst 5"), desk.json("review game.rec --worst 1000"));
    assert!(few["searched"] == played["pieces"] && number(&few["searched"]) > 1005.0, "{}", few["searched"]);
    assert_eq!(list(&few, "mistakes"), &list(&many, "mistakes")[..5]);
    let highest = list(&played, "stack_heights").iter().rposition(|count| count != 0).unwrap();
    let peak = desk.json(&format!("replay game.rec --at {}", few["highest_stack"]["at"]));
    assert!(few["highest_stack"]["height"] == highest && list(&peak, "board").len() == highest);
}

#[test]
fn a_game_is_judged_for_what_it_was_played_for() {
    let desk = Desk::new();
    for (objective, flags) in [("attack", "--nodes 20k --max-pieces 40"), ("score", "--max-pieces 80")] {
        desk.text(&format!("play --objective {objective} {flags} --record {objective}.rec"));
        let own = desk.json(&format!("review {objective}.rec --worst 80"));
        assert_eq!(
            json!([own["judge"], own["objective"], own["scale"]]),
            json!([objective, objective, "free-rows"])
        );
        assert!(list(&own, "mistakes").iter().all(|mistake| mistake["risk_ratio"].is_null()));
        let timid = desk.json(&format!("review {objective}.rec --worst 80 --objective survive"));
        assert!(list(&timid, "mistakes").len() > 3 * list(&own, "mistakes").len(), "{own}");
        assert!(!desk.text(&format!("review {objective}.rec")).contains("1 in"));
    }
    desk.refuses("review score.rec --objective attack", "attack is for guideline rules");
}

#[test]
fn a_lost_board_has_no_odds() {
    let desk = Desk::new();
    desk.text(&format!("{GREEDY} --height 8 --randomizer sz --record lost.rec"));
    let (report, text) = (desk.json("review lost.rec"), desk.text("review lost.rec"));
    let lost = list(&report, "closest_calls").iter().find(|call| call["survived"] == false).unwrap();
    assert!(
        lost["at"] == report["pieces"] && text.contains("  lost\n") && !text.contains("1 in 1.0"),
        "{text}"
    );
}

#[test]
fn every_kind_of_recording_has_calls_and_mistakes_that_replay_confirms() {
    let desk = Desk::new();
    desk.write("pieces.txt", "SZSZOTILJSZOOSZTSZLZSZJSSZZO".repeat(2));
    for flags in [
        "--height 4 --games 5",
        "--height 24 --randomizer SSZZI --model lee",
        "--rules reference --randomizer java --model steady --games 2",
        "--rules guideline --height 6 --model lee --preview 2",
        "--rules guideline --no-hold --no-tucks --height 8 --pieces pieces.txt",
        "--rules guideline --pieces pieces.txt",
    ] {
        let model = if flags.contains("--model") { "" } else { "--model dt20" };
        let played =
            desk.json(&format!("play {model} --preset greedy {flags} --max-pieces 60 --record game.rec"));
        let report = desk.json("review game.rec --worst 3");
        let keys = |game: &Value| ["game", "pieces", "lines", "end"].map(|key| game[key].clone());
        assert!(
            list(&report, "endings").iter().map(keys).eq(list(&played, "games").iter().map(keys)),
            "{flags}"
        );
        let position = |moment: &Value| {
            desk.json(&format!("replay game.rec --game {} --at {}", moment["game"], moment["at"]))
        };
        let (calls, mistakes) = (list(&report, "closest_calls"), list(&report, "mistakes"));
        assert!(!calls.is_empty() && !mistakes.is_empty(), "{flags}");
        assert!(calls.is_sorted_by_key(|call| number(&call["value"])), "{flags}");
        assert!(calls.iter().all(|call| list(&position(call), "board").len() == call["height"]), "{flags}");
        assert!(mistakes.is_sorted_by_key(|mistake| -number(&mistake["cost"])), "{flags}");
        for mistake in mistakes {
            let there = position(mistake);
            assert_eq!([&there["board"], &there["held"]], [&mistake["board"], &mistake["held"]], "{flags}");
            assert!(
                there["queue"].as_str().unwrap().starts_with(mistake["queue"].as_str().unwrap()),
                "{flags}"
            );
            assert!(number(&mistake["cost"]) > 0.0 && mistake["played"]["cells"] != mistake["best"]["cells"]);
        }
        assert_eq!(report["knew_hold"], json!((played["has_hold"] == true).then_some(true)));
        std::fs::remove_file(desk.path("game.rec")).unwrap();
    }
}

#[test]
fn the_closest_calls_are_separate_episodes_and_the_first_is_among_the_highest_stacks() {
    let desk = Desk::new();
    let played = desk.json(&format!("{GREEDY} --max-pieces 50k --record game.rec"));
    let highest = list(&played, "stack_heights").iter().rposition(|count| count != 0).unwrap() as f64;
    let report = desk.json("review game.rec --worst 20");
    let calls = list(&report, "closest_calls");
    let mut places: Vec<_> = calls.iter().map(|call| call["at"].as_u64().unwrap()).collect();
    places.sort_unstable();
    assert!(places.len() == 20 && places.windows(2).all(|pair| pair[1] - pair[0] > 25), "{places:?}");
    assert!(number(&calls[0]["height"]) >= highest - 2.0 && calls[0]["survived"] == true);
}

#[test]
fn neither_threads_nor_the_order_of_the_chunks_change_a_review() {
    let desk = Desk::new();
    desk.text(&format!("{GREEDY} --height 12 --games 8 --max-pieces 9000 --record game.rec"));
    let report = desk.json("review game.rec --threads 1");
    let bytes = desk.read("game.rec");
    let (start, mut frames) = frames(&bytes);
    frames[1..].reverse();
    desk.write("game.rec.partial", [start, &frames.concat()].concat());
    assert_eq!(desk.json("review game.rec.partial --threads 3"), report);
}

#[test]
fn a_lost_game_names_the_piece_that_had_no_move() {
    let desk = Desk::new();
    for rules in ["--height 6", "--rules guideline --height 4 --randomizer sz"] {
        desk.text(&format!("{GREEDY} {rules} --record lost.rec"));
        let (report, last) = (desk.json("review lost.rec"), desk.json("replay lost.rec --last 0"));
        assert_eq!(report["endings"][0]["piece"], last["queue"], "{rules}");
        let board = serde_json::from_value(last["board"].clone()).unwrap();
        let piece = serde_json::from_value(last["queue"].clone()).unwrap();
        let rules = if last["rules"] == "classic" { Rules::classic(6) } else { Rules::guideline(4) }.unwrap();
        assert_eq!(rules.placements(&board, piece).count(), 0);
        std::fs::remove_file(desk.path("lost.rec")).unwrap();
    }
}

#[test]
fn a_replayed_position_has_the_queue_and_the_hold_that_its_player_saw() {
    struct Watcher(Bot, Vec<(Vec<Piece>, Option<Piece>)>);
    impl Player for Watcher {
        fn preview(&self) -> usize {
            7
        }

        fn choose(&mut self, turn: &Turn) -> Option<Placement> {
            self.1.push((turn.queue().to_vec(), turn.held()));
            self.0.choose(turn)
        }
    }
    let (desk, limit) = (Desk::new(), Limit::pieces(4200));
    let bot = Bot::new(Model::builtin("dt20").unwrap()).lookahead(Lookahead::GREEDY);
    let (rules, randomizer) = (Rules::GUIDELINE, Randomizer::Uniform);
    let batch = Batch::new(rules).randomizer(randomizer.clone()).seed(Seed(5)).games(2).limit(limit);
    batch.record(desk.path("game.rec")).run(&bot).unwrap();
    let mut watcher = Watcher(bot, Vec::new());
    Game::numbered(rules, &randomizer, Seed(5), 1).play(&mut watcher, limit);
    let mut recording = Recording::open(desk.path("game.rec")).unwrap();
    for at in [0, 1, 17, 4095, 4096, 4199] {
        let position = recording.position_with_queue(1, at as u64).unwrap();
        assert_eq!((position.queue, position.held), watcher.1[at], "{at}");
    }
}

#[test]
fn a_replayed_position_pipes_into_analyze() {
    let desk = Desk::new();
    desk.text(&format!("{GREEDY} --height 10 --randomizer sz --record lost.rec"));
    let position = desk.json("replay lost.rec --last 3");
    assert_eq!(position["queue"].as_str().unwrap().len(), 4, "three pieces, and the one that had no move");
    let mut analyze = desk.spawn("analyze --height 10 --model dt20 --preset greedy --json");
    analyze.stdin.take().unwrap().write_all(position.to_string().as_bytes()).unwrap();
    let analysis: Value = serde_json::from_slice(&analyze.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(analysis["moves"][0]["after"], desk.json("replay lost.rec --last 2")["board"]);
}

#[test]
fn an_exported_trace_passes_the_check_whole_or_in_part() {
    let desk = Desk::new();
    for (file, rules) in
        ["--height 6", "--rules reference --randomizer sz", "--rules guideline"].into_iter().enumerate()
    {
        let played = desk.json(&format!("{GREEDY} {rules} --games 3 --max-pieces 150 --record {file}.rec"));
        let second = played["games"][1]["pieces"].as_u64().unwrap();
        let all = played["pieces"].as_u64().unwrap();
        for (flags, moves) in
            [("", all), ("--game 1", second), ("--game 1 --last 4", 4), ("--from 2 --to 9", 7)]
        {
            assert_eq!(desk.json(&format!("replay {file}.rec {flags} --trace out.jsonl"))["moves"], moves);
            let checked = desk.json("check --trace out.jsonl");
            assert_eq!([&checked["checked"], &checked["differences"]], [moves, 0], "{rules} {flags}");
        }
    }
    let before = desk.read("out.jsonl");
    assert_eq!(
        json_lines(&desk.read_text("out.jsonl"))[1]["board"],
        desk.json("replay 2.rec --at 2")["board"]
    );
    desk.refuses("replay 2.rec --last 0 --trace out.jsonl", "no move to write");
    desk.refuses("replay 2.rec --from 9 --to 2 --trace out.jsonl", "comes before the start");
    desk.refuses("replay 2.rec --trace ./2.rec", "would write over it");
    assert_eq!(desk.read("out.jsonl"), before);
}

#[test]
fn a_damaged_recording_is_refused_and_a_cut_or_empty_one_is_read() {
    let desk = Desk::new();
    desk.text(&format!("{GREEDY} --max-pieces 8200 --record long.rec"));
    let bytes = desk.read("long.rec");
    let (start, frames) = frames(&bytes);
    desk.write("gap.rec", [start, frames[0], frames[1], frames[3]].concat());
    desk.refuses("review gap.rec", "gap.rec: game 0, move 4097: the stored position does not follow");
    desk.refuses("replay gap.rec --trace out.jsonl", "game 0, move 4097");
    desk.write("flipped.rec", [&bytes[..999], &[!bytes[999]], &bytes[1000..]].concat());
    desk.refuses("review flipped.rec", "damaged at byte");
    desk.text(&format!("{GREEDY} --max-pieces 20 --record wrong.rec"));
    desk.lift_last_of_20_moves("wrong.rec");
    desk.refuses("review wrong.rec --html page.html", "game 0, move 20:");
    desk.refuses("review weights-v1.txt", "not a recording");
    desk.refuses("review long.rec --html ./long.rec", "would write over it");
    desk.refuses("review long.rec --worst 1001", "--worst must be from 1 to 1000");
    assert!(!desk.path("page.html").exists() && desk.read("long.rec") == bytes);

    desk.write("cut.rec", &bytes[..bytes.len() - 1]);
    let output = desk.run("review cut.rec");
    assert!(String::from_utf8_lossy(&output.stderr).contains("cut off"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("8,192  left unfinished"));
    desk.write("empty.rec", [start, frames[0]].concat());
    let report = desk.json("review empty.rec --html page.html");
    assert!(["closest_calls", "mistakes", "endings"].iter().all(|name| list(&report, name).is_empty()));
}

#[test]
fn a_stopped_review_reports_what_it_has_and_writes_no_page() {
    let (desk, stop) = (Desk::new(), Stop::default());
    desk.text(&format!("{GREEDY} --max-pieces 70k --record game.rec"));
    let control = Control::new().stop(stop.clone()).on_progress(|_| stop.request());
    let report = Review::new(desk.path("game.rec")).html(desk.path("page.html")).run_with(&control).unwrap();
    assert!(!report.finished && (1..70_000).contains(&report.pieces) && !report.closest_calls.is_empty());
    assert!(!desk.path("page.html").exists());
}

#[test]
fn a_page_with_every_list_full_stays_under_five_megabytes() {
    let desk = Desk::new();
    desk.text("play --model lee --preset greedy --height 12 --games 600 --record games.rec");
    let report = desk.json("review games.rec --worst 1000 --html page.html");
    assert!(["closest_calls", "mistakes", "endings"].iter().all(|name| list(&report, name).len() > 200));
    assert!(desk.read("page.html").len() < 2_500_000);
}
