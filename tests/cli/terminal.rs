//! `watch`, `human` and `replay` in a real terminal. These need tmux, and are run by `cargo test -- --ignored`.

use std::process::Command;

use crate::harness::{Desk, number, wait_until};

/// A tmux server of its own, running one command line in a shell.
struct Terminal(Desk);

impl Terminal {
    fn open(desk: Desk, size: [u32; 2], environment: &str, arguments: &str) -> Self {
        let quadrop = shlex::try_quote(env!("CARGO_BIN_EXE_quadrop")).unwrap();
        let script = format!(
            "before=$(stty -g); {environment} {quadrop} {arguments}; status=$?; [ \"$(stty -g)\" = \"$before\" ] && echo restored $status; read _"
        );
        desk.write("script", script);
        let (terminal, [width, height]) = (Self(desk), size.map(|n| n.to_string()));
        terminal.tmux(&["new-session", "-d", "-x", &width, "-y", &height, "sh script"]);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path("socket")).args(arguments);
        String::from_utf8(
            tmux.env_remove("NO_COLOR")
                .current_dir(self.0.path(""))
                .output()
                .expect("tmux is installed")
                .stdout,
        )
        .unwrap()
    }

    fn press(&self, keys: &str) {
        self.tmux(&[&["send-keys"], &keys.split(' ').collect::<Vec<_>>()[..]].concat());
    }

    /// Waits until the screen shows `text`, and returns it.
    fn shows(&self, text: &str) -> String {
        let capture = || self.tmux(&["capture-pane", "-p", "-S", "-"]);
        wait_until(|| capture().contains(text));
        capture()
    }

    fn has_piece_colours(&self) -> bool {
        let screen = self.tmux(&["capture-pane", "-p", "-e"]);
        [45, 220, 134, 70, 197, 69, 208].iter().any(|colour| screen.contains(&format!("38;5;{colour}m")))
    }

    fn assert_restored(&self, status: u8) {
        self.shows(&format!("restored {status}"));
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]).trim(), "0 1");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn watch_steps_runs_flat_out_and_restores_the_terminal() {
    let terminal =
        Terminal::open(Desk::new(), [80, 24], "", "watch --paused --model dt10 --preset greedy --height 7");
    terminal.shows("q quit");
    terminal.press("n n n");
    let screen = terminal.shows("Pieces 3");
    assert!(
        ["Paused", "Danger", "Next", "Best moves", "░░"].iter().all(|text| screen.contains(text))
            && terminal.has_piece_colours()
    );
    terminal.press("f");
    terminal.shows("Game over");
    terminal.press("q");
    terminal.assert_restored(0);
    let pieces = number(&terminal.0.json("play --model dt10 --preset greedy --height 7")["pieces"]) as u64;
    terminal.shows(&format!("{} pieces", pieces % 1000));
}

#[test]
#[ignore = "needs tmux"]
fn a_small_window_gets_a_message_and_ctrl_c_restores_the_terminal() {
    let terminal = Terminal::open(Desk::new(), [40, 10], "NO_COLOR=1", "watch");
    terminal.shows("too small");
    terminal.tmux(&["resize-window", "-x", "80", "-y", "24"]);
    terminal.shows("██");
    assert!(!terminal.has_piece_colours());
    terminal.press("C-c");
    terminal.assert_restored(130);
}

#[test]
#[ignore = "needs tmux"]
fn a_game_played_by_keys_is_recorded_and_reviewed() {
    let desk = Desk::new();
    desk.write("pieces", "IIOTLLLLLL");
    let terminal = Terminal::open(desk, [80, 24], "", "human --pieces pieces --gravity 0.001");
    terminal.shows("░░");
    terminal.press("Left Left Left Space Right Space Right Right Right Right Space h");
    assert!(terminal.shows("<>").contains("Lines  1"));
    terminal.press("Up Space");
    terminal.shows("Pieces 4");
    terminal.press("q");
    terminal.assert_restored(0);
    terminal.shows("Move 4 ranked");
    let (desk, line) = (&terminal.0, "train imitate --data human-1.rec --steps 1 --out model");
    assert!(desk.json("replay human-1.rec")["verified"] == true && desk.json(line)["finished"] == true);
    assert_eq!(desk.json("replay human-1.rec --at 3")["board"], serde_json::json!([0b11_0000_0000]));
}

#[test]
#[ignore = "needs tmux"]
fn gravity_alone_ends_a_game() {
    for rules in ["classic", "guideline"] {
        let terminal = Terminal::open(
            Desk::new(),
            [80, 24],
            "",
            &format!("human --rules {rules} --height 4 --gravity 100 --seed 1"),
        );
        terminal.assert_restored(0);
        terminal.shows("Game over");
        assert_eq!(terminal.0.json("replay human-1.rec")["losses"], 1);
    }
}

#[test]
#[ignore = "needs tmux"]
fn replay_steps_and_jumps() {
    let terminal = Terminal::open(Desk::new(), [80, 24], "", "replay recording-v1.rec --at 7");
    for (keys, text) in [
        ("", "Pieces 7"),
        ("Right", "Pieces 8"),
        ("4 2 Enter", "Pieces 42"),
        ("e", "Pieces 80"),
        ("]", "Game 1"),
    ] {
        terminal.press(keys);
        terminal.shows(text);
    }
    terminal.press("Escape");
    terminal.assert_restored(0);
}

#[test]
#[ignore = "needs tmux"]
fn a_watched_game_of_2048_is_the_one_that_play_plays() {
    let terminal = Terminal::open(Desk::new(), [80, 24], "", "2048 play --model random --watch");
    terminal.shows("moves/s");
    terminal.press("f");
    assert!(terminal.shows("Game over").contains("illegal"));
    terminal.press("q");
    terminal.assert_restored(0);
    terminal.shows(&format!("after {} moves", terminal.0.json("2048 play --model random")["moves"]));
}

#[test]
#[ignore = "needs tmux"]
fn a_match_is_watched_and_replayed_with_both_boards_and_their_garbage() {
    let terminal =
        Terminal::open(Desk::new(), [80, 24], "", "watch attack,nodes=1500 lee,preset=greedy --speed 500");
    let screen = terminal.shows("attack,nodes=1500 wins");
    assert!(screen.matches("Waiting").count() == 2 && terminal.has_piece_colours(), "{screen}");
    terminal.press("q");
    terminal.assert_restored(0);

    let desk = Desk::new();
    let waits = |at: &u64| desk.json(&format!("replay match-v2.rec --at {at}"))["b"]["waiting"] != 0;
    let at = (1..).find(waits).unwrap();
    let terminal = Terminal::open(desk, [80, 24], "", &format!("replay match-v2.rec --at {}", at - 1));
    terminal.shows("won by A");
    terminal.press("Right");
    terminal.shows("▐");
    terminal.press("] q");
    terminal.assert_restored(0);
}

#[test]
#[ignore = "needs tmux"]
fn the_attacker_can_be_watched_and_gives_hints() {
    for (line, text) in [
        ("watch --objective attack --nodes 500", "Attack 0"),
        ("human --objective attack --nodes 100 --hint", "<>"),
    ] {
        let terminal = Terminal::open(Desk::new(), [80, 24], "", line);
        terminal.shows(text);
        terminal.press("q");
        terminal.assert_restored(0);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_person_spars_with_keys_of_their_own_and_a_held_shift_repeats() {
    let line = "human --against attack,nodes=300 --rules tetrio --pps 2 --seed 1 --gravity 0.001 --keys left=j,drop=enter --das 0 --arr 0";
    let terminal = Terminal::open(Desk::new(), [80, 24], "", line);
    let screen = terminal.shows("enter drop");
    assert!(screen.contains("Next") && screen.lines().next().unwrap().contains("██"), "{screen}");
    // A terminal that reports releases writes these for j: up, and then down.
    terminal.tmux(&["send-keys", "-l", "\x1b[106;1:3u\x1b[106;1:1u"]);
    terminal.shows("│░░");
    terminal.press("Enter");
    terminal.shows("Pieces  3");
    terminal.press("q");
    terminal.assert_restored(0);
    terminal.shows("You left the game");
    let (desk, end) = (&terminal.0, terminal.0.json("replay human-1.rec --last 0"));
    assert!(end["a"]["pieces"] == 1 && end["a"]["board"][0].as_u64().unwrap() < 16, "{end}");
    assert_eq!(desk.json("replay human-1.rec --verify")["verified"], true);
    assert_eq!(desk.json("review human-1.rec")["sides"], serde_json::json!(["human", "attack"]));
}

#[test]
#[ignore = "needs tmux"]
fn a_terminal_that_is_closed_leaves_the_match_recorded() {
    let terminal =
        Terminal::open(Desk::new(), [80, 24], "", "human --against attack,nodes=300 --record match.rec");
    terminal.shows("q quit");
    terminal.press("Space");
    terminal.shows("Pieces  1");
    terminal.tmux(&["kill-server"]);
    wait_until(|| terminal.0.path("match.rec").exists());
    assert_eq!(terminal.0.json("replay match.rec --last 0")["a"]["pieces"], 1);
}
