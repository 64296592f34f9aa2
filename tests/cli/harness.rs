//! Runs the command in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;

/// A scratch folder that starts with a copy of tests/data.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.copy_in("tests/data");
        desk
    }

    /// Copies the files of one of the project's folders.
    pub fn copy_in(&self, folder: &str) {
        for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            let path = entry.unwrap().path();
            std::fs::copy(&path, self.0.path().join(path.file_name().unwrap())).unwrap();
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn spawn(&self, line: &str) -> Child {
        let words = shlex::split(line.trim_start_matches("quadrop ")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_quadrop"));
        command.args(words).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run(&self, line: &str) -> Output {
        self.spawn(line).wait_with_output().unwrap()
    }

    /// Runs a command under a limit, as the shell's `ulimit` takes it.
    #[cfg(unix)]
    pub fn run_limited(&self, limit: &str, line: &str) -> Output {
        let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_quadrop")])
            .current_dir(self.0.path())
            .output()
            .unwrap()
    }

    /// The standard error of a command that must succeed.
    pub fn notes(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// The names in the folder that contain `part`, in order.
    pub fn names_with(&self, part: &str) -> Vec<String> {
        let names = std::fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = names.map(|name| name.to_string_lossy().into_owned()).collect();
        names.retain(|name| name.contains(part));
        names.sort();
        names
    }

    /// The standard output of a command that must succeed.
    pub fn text(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// Asserts that a command is refused as bad input, with `cause` in its message.
    pub fn refuses(&self, line: &str, cause: &str) {
        let output = self.run(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains(cause),
            "{line}: {:?} {message}",
            output.status
        );
    }

    /// Makes a recording's last move float 16 rows up. Its chunk is 35 bytes of position and 20 moves.
    pub fn lift_last_of_20_moves(&self, name: &str) {
        let mut bytes = self.read(name);
        let end = bytes.len() - 4;
        bytes[end - 1] += 16 << 1;
        let checksum = crc32fast::hash(&bytes[end - 75..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
        self.write(name, bytes);
    }

    /// Waits until a file exists with other contents than `old`.
    pub fn wait_for_change(&self, name: &str, old: &[u8]) {
        wait_until(|| std::fs::read(self.path(name)).is_ok_and(|new| new != old));
    }
}

/// The deadline only ends a test that would hang.
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("it never happened");
}

/// Sends a signal by its name.
#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    use rustix::process::{Pid, Signal, kill_process};
    let signals = [
        ("INT", Signal::INT),
        ("TERM", Signal::TERM),
        ("HUP", Signal::HUP),
        ("STOP", Signal::STOP),
        ("CONT", Signal::CONT),
    ];
    kill_process(Pid::from_child(child), signals.iter().find(|signal| signal.0 == name).unwrap().1).unwrap();
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
