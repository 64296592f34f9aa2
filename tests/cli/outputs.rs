//! No run destroys a recording that it did not make, or writes to the files of another running job.

use std::process::Child;

use crate::harness::{Desk, wait_until};

const PLAY: &str = "play --model dt20 --preset greedy";
const TRAIN: &str = "train ce --height 4 --population 4";

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Starts an endless game, and waits until it has recorded some moves in `g.rec.partial`.
fn start_recording(desk: &Desk, flags: &str) -> Child {
    let child = desk.spawn(&format!("{PLAY} --max-pieces 0 --threads 1 --record g.rec {flags}"));
    wait_until(|| desk.path("g.rec.partial").metadata().is_ok_and(|file| file.len() > 1000));
    child
}

#[test]
fn another_runs_recording_is_kept_and_its_place_is_named() {
    for other in ["--max-pieces 10", "--max-pieces 10 --checkpoint typo", "--max-pieces 200 --seed 1"] {
        let desk = Desk::new();
        desk.text(&format!("{PLAY} --max-pieces 100 --record keep.rec"));
        let old = desk.read("keep.rec");
        assert!(desk.notes(&format!("{PLAY} {other} --record keep.rec")).contains("kept as keep.1.rec"));
        assert!(desk.read("keep.1.rec") == old && desk.read("keep.rec") != old, "{other}");
    }
}

#[test]
fn runs_that_repeat_pile_up_no_copies() {
    let desk = Desk::new();
    desk.write("keep.rec", "");
    for flags in ["10", "10", "4096", "4200", "4200 --games 2"] {
        assert!(!desk.notes(&format!("{PLAY} --record keep.rec --max-pieces {flags}")).contains("warning"));
    }
    assert_eq!(desk.names_with("keep"), ["keep.rec"]);
    for seed in [1, 2, 1, 2, 1] {
        desk.text(&format!("{PLAY} --max-pieces 10 --seed {seed} --record keep.rec"));
    }
    assert_eq!(desk.names_with("keep"), ["keep.1.rec", "keep.2.rec", "keep.3.rec", "keep.rec"]);
}

#[test]
fn a_file_that_is_no_recording_is_kept_too() {
    let desk = Desk::new();
    desk.write("notes", "mine");
    desk.text(&format!("{PLAY} --max-pieces 10 --record notes"));
    assert_eq!(desk.read_text("notes.1"), "mine");
}

#[test]
fn a_killed_runs_moves_are_kept_from_the_next_run_with_or_without_a_checkpoint() {
    for next in ["", "--checkpoint run"] {
        let desk = Desk::new();
        desk.text(&format!("{PLAY} --max-pieces 10 --record g.rec --checkpoint run"));
        kill(start_recording(&desk, ""));
        let left = desk.read("g.rec.partial");
        assert!(
            desk.notes(&format!("{PLAY} --max-pieces 20 --record g.rec {next}")).contains("kept as g.1.rec")
        );
        assert!(desk.read("g.1.rec") == left && desk.json("replay g.rec")["pieces"] == 20);
    }
}

#[test]
fn an_unfinished_recording_goes_once_a_run_has_repeated_it() {
    let desk = Desk::new();
    desk.text(&format!("{PLAY} --max-pieces 10 --record short.rec"));
    desk.write("game.rec.partial", desk.read("short.rec"));
    desk.text(&format!("{PLAY} --max-pieces 20 --record game.rec"));
    assert_eq!(desk.names_with("game."), ["game.rec"]);
}

#[test]
fn a_run_resumes_from_its_recording_after_that_was_set_aside() {
    let desk = Desk::new();
    desk.text(&format!("{PLAY} --max-pieces 100 --record g.rec --checkpoint run"));
    desk.text(&format!("{PLAY} --max-pieces 10 --record g.rec --checkpoint typo"));
    desk.text("play --checkpoint run --max-pieces 150");
    desk.text(&format!("{PLAY} --max-pieces 150 --record whole.rec"));
    assert_eq!(desk.read("g.rec"), desk.read("whole.rec"));
}

#[test]
fn no_other_output_replaces_a_recording() {
    let desk = Desk::new();
    desk.write("keep", desk.read("recording-v1.rec"));
    for line in ["play --plot", "train ce --out", "check --emit", "replay recording-v1.rec --to 2 --gif"] {
        desk.refuses(&format!("{line} keep"), "keep: this is a recording");
    }
    assert_eq!(desk.read("keep"), desk.read("recording-v1.rec"));
}

#[test]
fn a_second_job_on_any_output_is_refused_until_the_first_is_killed() {
    let desk = Desk::new();
    let jobs = [
        start_recording(&desk, "--checkpoint run --plot plot.svg"),
        desk.spawn(&format!(
            "{TRAIN} --threads 1 --stages 1,1e9 --steps 1000000001 --out model --curve curve"
        )),
    ];
    desk.wait_for_change("curve.svg", b"");
    let seconds = [
        format!("{PLAY} --max-pieces 5 --record ./g.rec"),
        format!("{PLAY} --max-pieces 5 --checkpoint run"),
        format!("{PLAY} --max-pieces 5 --plot plot.svg"),
        format!("{TRAIN} --steps 1 --out model"),
        format!("{TRAIN} --steps 1 --out other --curve curve"),
        "2048 train ntuple --tuples 01 --episodes 1 --out model".to_owned(),
        "check --preset greedy --model dt20 --positions 1 --emit model".to_owned(),
    ];
    let outputs = seconds.clone().map(|line| desk.run(&line));
    jobs.into_iter().for_each(kill);
    for (line, output) in seconds.iter().zip(outputs) {
        let is_refused = String::from_utf8_lossy(&output.stderr).contains("in use by another running job");
        assert!(is_refused && output.status.code() == Some(2), "{line}: {output:?}");
        desk.text(line);
    }
    assert_eq!(desk.names_with("lock"), [""; 0]);
}

#[test]
fn a_read_only_output_is_refused_at_the_start() {
    let desk = Desk::new();
    desk.write("mine", "holes -1");
    let mut permissions = desk.path("mine").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(desk.path("mine"), permissions).unwrap();
    for line in ["train ce --steps 1e9 --out", "play --max-pieces 0 --record", "play --max-pieces 0 --plot"] {
        desk.refuses(&format!("{line} mine"), "mine: this file is read-only");
    }
    assert_eq!(desk.read_text("mine"), "holes -1");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_is_yet_to_be_made_is_followed() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("disk")).unwrap();
    for (link, target) in [("first", "disk/second"), ("disk/second", "real"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, desk.path(link)).unwrap();
    }
    desk.refuses(&format!("{PLAY} --record first --checkpoint disk/real"), "two of this run's files");
    desk.refuses(&format!("{PLAY} --record loop"), "leads back to itself");
    for pieces in [9, 5] {
        desk.text(&format!("{PLAY} --max-pieces {pieces} --record first"));
    }
    assert!(desk.path("first").is_symlink() && desk.path("disk/second").is_symlink());
    assert_eq!(
        ["real", "real.1"].map(|name| desk.json(&format!("replay disk/{name}"))["pieces"].clone()),
        [5, 9]
    );
}
