//! The learned attacker: its strength, its training, its perfect clears, round robins, and the review of a match.

use serde_json::{Value, json};

use crate::harness::{Desk, json_lines, number};

#[test]
fn the_networks_beat_the_weighted_terms_under_both_rule_sets() {
    for rules in ["guideline", "tetrio"] {
        let result =
            Desk::new().json(&format!("versus attack fourwide --rules {rules} --nodes 1000 --games 20"));
        assert!(number(&result["share"]) >= 0.65, "{rules}: {}", result["wins"]);
    }
}

#[test]
fn training_repeats_on_any_threads_and_after_a_stop_and_its_file_plays() {
    let (desk, train) = (Desk::new(), "train td --objective attack --rules tetrio --steps 2");
    let command =
        desk.json(&format!("{train} --threads 2 --checkpoint run.ckpt --out mine"))["command"].clone();
    let first = desk.read("mine");
    desk.text(&format!("{} --threads 1", command.as_str().unwrap()));
    desk.text(&format!("{train} --checkpoint run.ckpt --out resumed"));
    assert!(desk.read("mine") == first && desk.read("resumed") == first);
    assert_eq!(
        desk.json("play --model mine --rules tetrio --nodes 100 --max-pieces 3")["objective"],
        "attack"
    );
    assert!(desk.text("models mine").contains("for tetrio rules"));
    desk.write("cut", &first[..first.len() - 64]);
    desk.refuses("play --model cut", "cut");
}

#[test]
fn a_perfect_clear_in_the_queue_is_taken_however_narrow_the_beam() {
    let desk = Desk::new();
    for flags in ["", "--nodes 1", "--nodes 1 --rules tetrio"] {
        let result = desk
            .json(&format!("analyze perfect-clear.txt --objective attack --hold T --queue ISZOL {flags}"));
        let moves = result["perfect_clear"]["solution"].as_array().unwrap().len();
        assert_eq!((moves, &result["line"][moves - 1]["after"]), (4, &json!([])), "{flags}");
    }
    let text =
        desk.text("analyze perfect-clear.txt --rules guideline --preset greedy --hold T --queue ISZOL");
    assert!(text.contains("There is a perfect clear in 4"), "{text}");
    let none = desk.json("analyze perfect-clear.txt --rules guideline --preset greedy --queue OOOOO");
    assert_eq!(none.get("perfect_clear"), Some(&Value::Null));

    let board = Vec::from_iter(
        desk.read_text("perfect-clear.txt")
            .lines()
            .rev()
            .map(|row| Vec::from_iter(row.chars().map(|cell| (cell == '#').then_some("G")))),
    );
    let start = json!({"type": "start", "board": board, "hold": "T", "queue": ["I", "S", "Z", "O", "L"]});
    let mut bot = desk.spawn("tbp --nodes 1");
    std::io::Write::write_all(
        bot.stdin.as_mut().unwrap(),
        format!("{start}\n{{\"type\": \"suggest\"}}\n").as_bytes(),
    )
    .unwrap();
    let reply = json_lines(&String::from_utf8(bot.wait_with_output().unwrap().stdout).unwrap()).remove(1);
    let attack: u32 =
        reply["move_info"]["extra"].as_str().unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(attack >= 10, "{reply}");
}

#[test]
fn a_checkpoint_of_the_releases_attacker_keeps_its_games_and_goes_on_with_the_network() {
    for flags in ["", "--objective attack --nodes 500 --games 2"] {
        let desk = Desk::new();
        desk.copy_in("tests/release");
        let before = desk.json("replay play-attack.rec --game 1 --at 40")["board"].clone();
        let notes = desk.notes(&format!(
            "play {flags} --checkpoint play-attack.json --record play-attack.rec --max-pieces 50"
        ));
        assert!(notes.contains("has changed"), "{notes}");
        assert_eq!(desk.json("replay play-attack.rec --game 1 --at 40")["board"], before);
        assert_eq!(desk.json("replay play-attack.rec --verify")["pieces"], 100);
    }
}

#[test]
fn a_round_robin_ranks_by_elo_and_leaves_open_the_end_that_it_cannot_know() {
    let desk = Desk::new();
    desk.write("tower.txt", "landing_height 1");
    let line = "versus tower.txt attack lee --nodes 300 --preset greedy --games 4";
    let result = desk.json(line);
    let column = |name: &str| {
        json!(Vec::from_iter(result["ranking"].as_array().unwrap().iter().map(|row| &row[name])))
    };
    assert_eq!(
        (column("player"), column("share")),
        (json!(["attack", "lee", "tower.txt"]), json!([1.0, 0.5, 0.0]))
    );
    // Eight wins and a draw are a share of 17/18, and Wilson's interval for four pairs of four starts at 0.5101.
    let (elo, ci95) = (column("elo"), column("ci95"));
    assert!(
        (number(&elo[0]) - 328.1).abs() < 0.1 && elo[1] == 0.0 && (number(&ci95[0][0]) - 4.7).abs() < 0.1,
        "{result}"
    );
    assert!(ci95[0][1].is_null() && ci95[2][0].is_null() && number(&ci95[1][0]) < -100.0, "{ci95}");
    assert_eq!(
        json!([result["pairs"][2]["players"], result["pairs"][2]["wins"]]),
        json!([["attack", "lee"], [4, 0]])
    );
    desk.refuses(&format!("{line} --sprt"), "not for a round robin");
}

#[test]
fn the_review_of_a_match_finds_the_attack_that_a_survivor_missed_and_its_loss() {
    let desk = Desk::new();
    let played = desk.json(
        "versus attack,nodes=2000 lee,preview=4,chance=0,beam=1 --games 1 --rules tetrio --record match.rec",
    );
    let report = desk.json("review match.rec --worst 12 --html match.html");
    let pieces = number(&played["games"][0]["pieces"][0]) + number(&played["games"][0]["pieces"][1]);
    assert_eq!(
        json!([report["judge"], report["losses"], report["endings"][0]["side"]]),
        json!(["attack", 1, 1])
    );
    assert_eq!([number(&report["pieces"]), number(&report["searched"])], [pieces; 2]);
    for mistake in
        report["mistakes"].as_array().unwrap().iter().chain(report["missed_attack"].as_array().unwrap())
    {
        let position = desk.json(&format!("replay match.rec --at {}", mistake["at"]));
        let side = &position[["a", "b"][mistake["side"].as_u64().unwrap() as usize]];
        assert_eq!(
            [&mistake["board"], &mistake["held"], &mistake["garbage"]],
            [&side["board"], &side["held"], &side["waiting"]]
        );
        assert!(side["queue"].as_str().unwrap().starts_with(mistake["queue"].as_str().unwrap()));
    }
    let missed = report["missed_attack"].as_array().unwrap();
    assert!(missed.iter().any(|own| own["side"] == 1 && number(&own["missed_attack"]) >= 2.0), "{report}");
    assert!(number(&report["highest_stack"]["height"]) >= number(&report["endings"][0]["height"]));
    assert_eq!(desk.json("review match-v2.rec --objective survive")["judge"], "patterns");
}
