//! `versus`, and the recordings of its matches.

use serde_json::{Value, json};

use crate::harness::{Desk, number};

const WEAK: &str = "lee,preset=greedy";

#[test]
fn an_attacker_beats_a_survivor_alike_on_any_threads() {
    let (desk, line) = (Desk::new(), format!("versus attack,nodes=1500 {WEAK} --games 6"));
    let result = desk.json(&format!("{line} --threads 2"));
    assert_eq!(
        json!([result["wins"], result["draws"], result["a"]["settings"]["preview"]]),
        json!([[6, 0], 0, 4])
    );
    assert!((number(&result["ci95"][0]) - 0.4385).abs() < 1e-3 && result["ci95"][1] == 1.0, "{result}");
    assert!(number(&result["a"]["attack_per_piece"]) > 2.0 * number(&result["b"]["attack_per_piece"]));
    assert_eq!(result["games"], desk.json(&format!("{line} --threads 1"))["games"]);
}

#[test]
fn equal_players_split_each_pair_of_games() {
    let result = Desk::new().json("versus strategy-v1.txt strategy-v1.txt --nodes 300 --height 8 --games 8");
    for [first, second] in result["games"].as_array().unwrap().as_chunks().0 {
        assert_eq!(number(&first["winner"]) + number(&second["winner"]), 1.0);
        assert_eq!([&first["attack"][0], &first["pieces"][1]], [&second["attack"][1], &second["pieces"][0]]);
    }
}

#[test]
fn a_sequential_test_stops_at_the_first_pair_that_settles_it() {
    let desk = Desk::new();
    desk.write("tower.txt", "landing_height 1");
    // Each pair that is won adds ln(0.5715 / 0.4285) = 0.288, and the bound is 2.944.
    for (sides, wins, accepted) in [("dt20 tower.txt", [22, 0], 50.0), ("tower.txt dt20", [0, 22], -50.0)] {
        let result = desk.json(&format!("versus {sides} --preset greedy --sprt"));
        assert_eq!(
            json!([result["wins"], result["sprt"]["accepted"], result["finished"]]),
            json!([wins, accepted, true])
        );
    }
    let given = desk.json("versus dt20 tower.txt --preset greedy --games 2 --sprt -20,20");
    assert_eq!(given["sprt"]["elo"], json!([-20.0, 20.0]));
}

#[test]
fn a_recording_keeps_the_garbage_and_the_holds() {
    let desk = Desk::new();
    let result = desk.json(&format!("versus attack,nodes=1500 {WEAK} --games 2 --record match.rec"));
    assert_eq!(desk.json("replay match.rec --verify")["wins"], result["wins"]);
    let at = |last: u64| desk.json(&format!("replay match.rec --game 1 --last {last}"));
    let (end, game) = (at(0), &result["games"][1]);
    assert_eq!(json!([end["a"]["attack"], end["b"]["attack"]]), game["attack"]);
    let cells = |side: &Value| {
        side["board"].as_array().unwrap().iter().map(|row| row.as_u64().unwrap().count_ones()).sum::<u32>()
    };
    let garbage =
        f64::from(cells(&end["b"])) + 10.0 * number(&end["b"]["lines"]) - 4.0 * number(&end["b"]["pieces"]);
    assert!(garbage > 0.0 && garbage % 9.0 == 0.0 && end["a"]["held"].is_string(), "{end}");
    assert!((0..30).any(|last| at(last)["b"]["waiting"] != 0));

    desk.refuses("train imitate --data match.rec --out x", "recording of a match");
    desk.refuses("replay match.rec --fumen", "is a match");
    desk.refuses("replay match.rec --game 2", "no game 2");
    let whole = desk.read("match.rec");
    desk.write("cut.rec", &whole[..whole.len() - 9]);
    assert!(
        desk.json("replay cut.rec")["game_count"] == 1 && desk.notes("replay cut.rec").contains("cut off")
    );
    let again = desk.notes(&format!("versus {WEAK} {WEAK} --games 2 --max-pieces 5 --record match.rec"));
    assert!(again.contains("match.1.rec") && desk.read("match.1.rec") == whole, "{again}");
}

#[test]
fn the_stored_match_opens_and_a_changed_event_is_found() {
    let desk = Desk::new();
    assert_eq!(desk.json("replay match-v2.rec")["verified"], true);
    let mut bytes = desk.read("match-v2.rec");
    let length = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let start = 19 + length(&bytes, 19) + 8;
    let payload = start + 4..start + 4 + length(&bytes, start);
    // The first piece now locks in the air.
    let row =
        payload.start + bytes[payload.clone()].windows(3).position(|key| key == b"\xa1y\0").unwrap() + 2;
    bytes[row] = 5;
    let crc = crc32fast::hash(&bytes[payload.clone()]).to_le_bytes();
    bytes[payload.end..payload.end + 4].copy_from_slice(&crc);
    desk.write("wrong.rec", bytes);
    let output = desk.run("replay wrong.rec --verify");
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stdout).contains("game 0, move 1")
    );
    desk.refuses("replay wrong.rec --at 5", "cannot come to rest");
}

#[test]
fn the_attacking_protocol_bot_plays_a_match() {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_quadrop")).unwrap();
    let bot = shlex::try_quote(&format!("patience=60,bot={program} tbp --nodes 1000")).unwrap().into_owned();
    let result = Desk::new().json(&format!("versus {bot} {WEAK} --games 2 --threads 1"));
    assert!(result["a"]["forfeits"] == 0 && number(&result["a"]["attack_per_piece"]) > 0.2, "{result}");
}

#[cfg(unix)]
#[test]
fn a_bot_that_breaks_the_protocol_or_the_rules_forfeits_and_the_match_goes_on() {
    let floating =
        r#"{"type":"suggestion","moves":[{"location":{"type":"T","orientation":"north","x":4,"y":9}}]}"#;
    for (answer, reason) in [
        ("echo dying >&2; exit 3".to_owned(), "dying"),
        ("echo nonsense".to_owned(), "`nonsense`"),
        (format!("echo '{floating}'"), "gave none"),
    ] {
        let desk = Desk::new();
        let script = format!(
            r#"echo '{{"type":"info"}}'; while read -r line; do case "$line" in
            *'"rules"'*) echo '{{"type":"ready"}}';; *'"suggest"'*) {answer};; esac; done"#
        );
        desk.write("bot.sh", script);
        let result = desk.json(&format!("versus {WEAK} 'bot=sh bot.sh' --games 3"));
        assert_eq!(json!([result["wins"], result["b"]["forfeits"]]), json!([[3, 0], 3]));
        assert!(result["games"][2]["forfeit"].as_str().unwrap().contains(reason), "{result}");
    }
}

#[test]
fn a_match_that_cannot_be_played_is_refused() {
    let desk = Desk::new();
    desk.write("queue.txt", "TSZ");
    for (line, cause) in [
        ("versus lee dt20 --rules classic", "guideline rules"),
        ("versus lee,height=8 dt20", "both sides play one game"),
        ("versus lee,pieces=queue.txt dt20", "both sides play one game"),
        ("versus attack attack --beam 4", "--beam is for a model that survives or scores"),
        ("versus attack attack --nodes 9 --think 1", "cannot be used with"),
        ("versus lee dt20 --games 0", "--games must be from 1"),
        ("versus lee dt20 --sprt 50,0", "a lower Elo and then a higher"),
        ("versus lee bot=./missing", "could not start"),
        ("watch lee dt20", "needs a terminal"),
    ] {
        desk.refuses(line, cause);
    }
}

#[test]
fn a_match_of_draws_shows_that_there_is_no_lead() {
    let result = Desk::new().json(&format!("versus {WEAK} dt20,preset=greedy --max-pieces 5 --sprt 0,50"));
    assert_eq!(json!([result["pentanomial"], result["sprt"]["accepted"]]), json!([[0, 0, 20, 0, 0], 0.0]));
}
