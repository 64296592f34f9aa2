//! `--bot`: programs that speak the Tetris Bot Protocol.

use serde_json::Value;

use crate::harness::Desk;

const MODEL: &str = "--model dt20 --preset greedy";

/// A word for a command line: `before`, and then the command that runs quadrop as a bot.
fn quadrop_tbp(before: &str, flags: &str) -> String {
    let program = shlex::try_quote(env!("CARGO_BIN_EXE_quadrop")).unwrap();
    shlex::try_quote(&format!("{before}{program} tbp {MODEL} {flags} --threads 1")).unwrap().into_owned()
}

#[test]
fn a_model_behind_the_protocol_makes_the_same_moves_in_every_job() {
    let desk = Desk::new();
    for (job, game, fields) in [
        ("play --games 2 --max-pieces 25", "--height 5", &["games"][..]),
        ("play --max-pieces 25", "--height 4 --no-hold", &["games"]),
        ("estimate --steps 8 --copies 1 --replicas 2", "--height 4", &["lower_bound", "pieces"]),
    ] {
        // An estimate deals afresh at each step, so its pieces depend on the preview.
        let preview = if job.starts_with("estimate") { 0 } else { 5 };
        let flag = if preview == 0 { "--preview 0" } else { "" };
        let theirs = desk.json(&format!("{job} {game} {flag} --bot {}", quadrop_tbp("", game)));
        let ours = desk.json(&format!("{job} {game} --rules guideline {MODEL}"));
        assert!(fields.iter().all(|&field| theirs[field] == ours[field]), "{theirs}\n{ours}");
        assert_eq!((&theirs["rules"], &theirs["preview"]), (&"guideline".into(), &preview.into()));
    }
}

#[test]
fn a_bot_is_analysed_and_timed_as_a_model_is() {
    let (desk, bot) = (Desk::new(), quadrop_tbp("", ""));
    desk.write("board.txt", "###....###");
    let analysis = desk.json(&format!("analyze board.txt --queue IO --no-hold --bot {bot}"));
    assert_eq!((&analysis["moves"][0]["cleared"], &analysis["moves"][0]["value"]), (&1.into(), &Value::Null));
    let signature =
        |player: &str| desk.json(&format!("bench {player} --max-pieces 32 --repeat 1"))["signature"].clone();
    assert_eq!(signature(&format!("--bot {bot}")), signature(&format!("--rules guideline {MODEL}")));
}

#[test]
fn a_bot_is_ranked_beside_models_and_takes_none_of_their_search() {
    let side = quadrop_tbp("preview=2,patience=60,bot=", "--height=4 --beam=2,1 --no-hold");
    let line =
        format!("compare {side} lee --preset greedy --rules classic --height 4 --randomizer sz --steps 1");
    let result = Desk::new().json(&line);
    let (bot, model) = (&result["a"], &result["b"]);
    assert!(bot["settings"]["model"].as_str().unwrap().contains("--height=4 --beam=2,1"), "{result}");
    assert_eq!((&bot["settings"]["preview"], &model["settings"]["preview"]), (&2.into(), &0.into()));
    assert_eq!((&bot["losses"], &result["command"]), (&32.into(), &Value::Null));
}

#[test]
fn what_cannot_go_with_a_bot_is_refused() {
    let desk = Desk::new();
    for (line, cause) in [
        ("compare dt10 dt20 --bot x", "written bot=COMMAND"),
        ("compare dt10,bot=x dt20", "--model is for a model"),
        ("play --bot x --beam 3", "--beam is for a model"),
        ("play --think 1", "--think is for an outside bot"),
        ("play --bot x --think -1", "--think must be from 0"),
        ("estimate --bot x --preview 8", "--preview must be from 0 to 7"),
        ("play --bot ./missing --record new.rec", "could not start `./missing`"),
    ] {
        desk.refuses(line, cause);
    }
    assert!(!desk.path("new.rec").exists());
}

#[cfg(unix)]
mod scripts {
    use std::process::Command;

    use super::*;
    use crate::harness::{json_lines, signal, wait_until};

    /// Lays O pieces side by side, with `$x` for the column.
    const LAY: &str = r#"echo '{"type":"suggestion","moves":[{"location":{"type":"I","orientation":"east","x":99999,"y":0}},'\
        '{"location":{"type":"O","orientation":"north","x":'$x',"y":0},"spin":"none"}]}'"#;
    const PLAY: &str = "play --bot 'sh bot.sh' --rules classic --randomizer o --threads 1";

    /// A desk with a bot that logs what it hears, and runs `answer` at each `suggest`, of which it has had `$asked`.
    fn desk_with(answer: &str) -> Desk {
        let desk = Desk::new();
        let script = format!(
            r#"echo $$ > pid; echo '{{"type":"info"}}'; asked=0
            while read -r line; do
                echo "$line" >> heard
                case "$line" in
                    *'"rules"'*) echo '{{"type":"news"}}'; echo '{{"type":"ready"}}';;
                    *'"start"'*) x=0;;
                    *'"play"'*) x=$((x + 2));;
                    *'"suggest"'*) asked=$((asked + 1)); {answer};;
                esac
            done"#
        );
        desk.write("bot.sh", script);
        desk
    }

    fn assert_gone(desk: &Desk) {
        let probe = Command::new("sh").args(["-c", &format!("kill -0 {}", desk.read_text("pid"))]).output();
        assert!(!probe.unwrap().status.success());
    }

    #[test]
    fn a_running_game_is_told_move_by_move_and_an_empty_answer_is_asked_again() {
        let desk = desk_with(&format!(
            r#"if [ $asked = 1 ]; then echo '{{"type":"suggestion","moves":[]}}'; else {LAY}; fi"#
        ));
        assert_eq!(desk.json(&format!("{PLAY} --max-pieces 2 --games 2"))["capped"], 2);
        let heard = json_lines(&desk.read_text("heard"));
        let kinds: Vec<_> = heard.iter().map(|message| message["type"].as_str().unwrap()).collect();
        let game = "suggest play new_piece suggest play stop";
        assert!(
            kinds
                .join(" ")
                .starts_with(&format!("rules start suggest {game} start suggest play new_piece suggest"))
        );
        assert_eq!((heard[1]["board"].as_array().unwrap().len(), &heard[1]["hold"]), (40, &Value::Null));
    }

    #[test]
    fn a_bot_that_insists_on_holding_can_play_without_hold() {
        let other = LAY.replace("\"O\"", "\"T\"");
        let desk =
            desk_with(&format!(r#"if tail -n 2 heard | grep -q '"hold":"O"'; then {LAY}; else {other}; fi"#));
        assert_eq!(desk.json(&format!("{PLAY} --max-pieces 1"))["games"][0]["end"], "cap");
    }

    #[test]
    fn illegal_moves_are_counted_as_forfeits() {
        let desk = desk_with(&LAY.replace("'$x'", "0"));
        let played = desk.json(&format!("{PLAY} --games 3 --record games.rec"));
        assert_eq!((&played["forfeits"], &played["games"][2]["end"]), (&3.into(), &"forfeit".into()));
        assert_eq!(desk.json("replay games.rec --verify")["losses"], 3);
        let estimated =
            desk.json(&format!("{} --steps 4 --copies 1 --replicas 2", PLAY.replace("play", "estimate")));
        assert_eq!(estimated["forfeits"], 4);
    }

    #[test]
    fn a_bot_that_breaks_down_is_named_and_ended_and_finished_games_are_kept() {
        for (fault, cause) in [
            ("echo oops >&2; exit 3", "oops"),
            ("echo thinking...", "`thinking...`, which is not a message"),
            (r#"echo '{"type":"suggestion"}'"#, "missing field `moves`"),
            (r#"echo '{"type":"error","reason":"tired"}'"#, "refused to play: `tired`"),
        ] {
            let desk = desk_with(&format!("if [ $asked -le 3 ]; then {LAY}; else {fault}; fi"));
            let output = desk.run(&format!("{PLAY} --max-pieces 2 --games 5 --json"));
            let (report, error) = (
                json_lines(str::from_utf8(&output.stdout).unwrap()),
                String::from_utf8(output.stderr).unwrap(),
            );
            assert!(output.status.code() == Some(2) && error.contains(cause), "{fault}: {error}");
            assert_eq!((&report[0]["capped"], &report[0]["losses"]), (&1.into(), &0.into()));
            assert_gone(&desk);
            desk.refuses("estimate --bot 'sh bot.sh' --rules classic --randomizer o --steps 9", cause);
            desk.refuses("compare 'bot=sh bot.sh' 'bot=sh bot.sh' --rules classic --randomizer o", cause);
        }
        Desk::new().refuses("play --bot 'sleep 1000' --patience 0.1", "no answer in 0.1 s");
        Desk::new().refuses(r#"play --bot "yes '{\"type\":\"news\"}'" --patience 0.1"#, "0.1 s");
    }

    #[test]
    fn a_suspended_job_does_not_blame_its_bot_for_the_time() {
        let desk = desk_with(&format!("touch asked; while [ ! -e resumed ]; do sleep 0.01; done; {LAY}"));
        let child = desk.spawn(&format!("{PLAY} --max-pieces 1 --patience 3"));
        wait_until(|| desk.path("asked").exists());
        signal(&child, "STOP");
        std::thread::sleep(std::time::Duration::from_millis(3200));
        signal(&child, "CONT");
        desk.write("resumed", "");
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    #[test]
    fn a_hang_up_that_was_ignored_at_the_start_stays_ignored() {
        let desk = desk_with(&format!("touch asked; while [ ! -e hung-up ]; do sleep 0.01; done; {LAY}"));
        let mut command = std::process::Command::new("nohup");
        command
            .arg(env!("CARGO_BIN_EXE_quadrop"))
            .args(shlex::split(PLAY).unwrap())
            .args(["--max-pieces", "2"]);
        let child = command.current_dir(desk.path("")).stdout(std::process::Stdio::piped()).spawn().unwrap();
        wait_until(|| desk.path("asked").exists());
        signal(&child, "HUP");
        desk.write("hung-up", "");
        assert!(child.wait_with_output().unwrap().status.success());
    }

    #[test]
    fn a_signal_ends_the_wait_for_a_stalled_bot_and_the_bot() {
        for (job, name) in [
            ("play --bot 'sh bot.sh'", "INT"),
            ("play --bot 'sh bot.sh'", "HUP"),
            ("estimate --bot 'sh bot.sh' --steps 9", "TERM"),
            ("compare 'bot=sh bot.sh' lee,preset=greedy --steps 1", "INT"),
        ] {
            let desk = desk_with("touch stalled; sleep 1000");
            let child = desk.spawn(&format!(
                "{job} --rules classic --height 4 --preview 0 --patience 1000 --threads 1 --json"
            ));
            wait_until(|| desk.path("stalled").exists());
            signal(&child, name);
            let output = child.wait_with_output().unwrap();
            assert!(
                output.status.code() == Some(130) && output.stdout.starts_with(b"{"),
                "{job}: {output:?}"
            );
            assert_gone(&desk);
        }
    }
}

#[test]
fn a_crashed_bots_errors_keep_their_lines_and_stay_text() {
    let desk = Desk::new();
    desk.write("crash.sh", "printf 'one\\n\\033two\\n' >&2");
    desk.refuses("play --bot 'sh crash.sh'", "standard error:\n  one\n  \\u{1b}two");
}
