//! The review's page in headless Chromium, which must be on the PATH. These are run by `cargo test -- --ignored`.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use quadrop::Position;
use serde_json::{Value, json};

use crate::harness::{Desk, number, wait_until};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --remote-debugging-pipe";

/// A page, driven by the DevTools protocol.
struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
}

impl Browser {
    fn open(desk: &Desk, page: &str) -> Self {
        // The protocol runs on descriptors 3 and 4. Chromium does not start as root with its sandbox.
        let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
        let script = format!("exec chromium {FLAGS} {sandbox} --user-data-dir=profile 3<&0 4>&1 >log 2>&1");
        let mut command = Command::new("sh");
        command.args(["-c", &script]).current_dir(desk.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, answers, session: None, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached =
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1200);
        browser.call("Page.navigate", json!({"url": format!("file://{}", desk.path(page).display())}));
        wait_until(|| browser.value("location.protocol + document.readyState") == "file:complete");
        browser
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": parameters});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        _ = write!(self.child.stdin.as_ref().unwrap(), "{request}\0");
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("chromium is installed, and starts");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn value(&mut self, expression: &str) -> Value {
        let mut answer =
            self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    fn text(&mut self, selector: &str) -> String {
        let text = self.value(&format!(
            "(node => node.value ?? node.textContent)(document.querySelector('{selector}'))"
        ));
        text.as_str().unwrap().to_owned()
    }

    /// The cells of a board's move, as the command's JSON has them.
    fn moved(&mut self, board: &str) -> Value {
        let cell = "rect => [Math.floor(rect.x.baseVal.value), data.rows - Math.ceil(rect.y.baseVal.value)]";
        self.value(&format!("[...document.querySelectorAll('#{board} .moved')].map({cell})"))
    }

    fn resize(&mut self, width: u32) {
        let screen = json!({"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Clicks near the bottom of an element, this share of the way across it.
    fn click(&mut self, selector: &str, across: f64) {
        let area =
            self.value(&format!("document.querySelector('{selector}').getBoundingClientRect().toJSON()"));
        let (x, y) = (number(&area["left"]) + across * number(&area["width"]), number(&area["bottom"]) - 3.0);
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key}));
    }

    /// Asserts that the fumen is of the position that the page's own command names, and returns that position.
    fn position(&mut self, desk: &Desk) -> Value {
        let position = desk.json(&self.text("#command"));
        assert_eq!(json!(Position::from_fumen(&self.text("#fumen"), 1).unwrap().board), position["board"]);
        position
    }

    fn assert_was_quiet_and_offline(&self) {
        let of_kind = |kind| self.events.iter().filter(move |event| event["method"] == kind);
        for kind in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"] {
            assert_eq!(of_kind(kind).next(), None);
        }
        let urls = of_kind("Network.requestWillBeSent").map(|event| &event["params"]["request"]["url"]);
        let urls: Vec<_> = urls.filter(|url| *url != "data:,").collect();
        assert!(urls.len() == 1 && urls[0].as_str().unwrap().starts_with("file:"), "{urls:?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends when its pipe closes, and `wait` closes it.
        _ = self.child.wait();
    }
}

#[test]
#[ignore = "needs chromium"]
fn clicks_and_keys_show_the_boards_of_the_recording() {
    let desk = Desk::new();
    desk.text("play --model lee --preset greedy --rules guideline --height 8 --games 3 --max-pieces 900 --record game.rec");
    let report = desk.json("review game.rec --html page.html");
    let mut browser = Browser::open(&desk, "page.html");
    assert_eq!(browser.position(&desk)["pieces"], report["closest_calls"][0]["at"]);

    browser.click("#show-mistakes", 0.5);
    browser.click("#list li:nth-child(3) button", 0.5);
    browser.press("k");
    let mistake = &report["mistakes"][1];
    assert_eq!(browser.position(&desk)["board"], mistake["board"]);
    assert_eq!(
        [&browser.moved("played"), &browser.moved("best")],
        [&mistake["played"]["cells"], &mistake["best"]["cells"]]
    );
    let shown = Position::from_fumen(&browser.text("#fumen"), 1).unwrap().shown.unwrap();
    assert_eq!(json!(shown.cells()), mistake["played"]["cells"]);
    browser.click("#copy-fumen", 0.5);
    wait_until(|| browser.value("document.getElementById('copy-fumen').textContent") != "Copy");

    let at = mistake["at"].as_u64().unwrap();
    for (key, at) in [("ArrowRight", at + 1), ("ArrowLeft", at), ("ArrowLeft", at - 1)] {
        browser.press(key);
        assert_eq!(browser.position(&desk)["pieces"], at);
    }
    browser.click("#chart", 0.002);
    (0..20).for_each(|_| browser.press("ArrowLeft"));
    assert_eq!(["game", "pieces"].map(|key| browser.position(&desk)[key].take()), [0, 0]);
    browser.click("#chart", 0.99);
    assert_eq!(browser.position(&desk)["game"], 2);
    browser.click("#show-endings", 0.5);
    assert_ne!(browser.position(&desk)["end"], "unfinished");

    browser.resize(360);
    assert_eq!(browser.value("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.assert_was_quiet_and_offline();
}

#[test]
#[ignore = "needs chromium"]
fn names_stay_text() {
    let desk = Desk::new();
    let (model, file) = ("</script><img src=x onerror=alert(1)>.txt", "<!--<script>{data}&amp;\".rec");
    std::fs::create_dir(desk.path("<")).unwrap();
    desk.write(model, desk.read("weights-v1.txt"));
    desk.text(&format!("play --model '{model}' --preset greedy --max-pieces 9 --record '{file}'"));
    let report = desk.json(&format!("review '{file}' --html page.html"));
    let mut browser = Browser::open(&desk, "page.html");
    assert_eq!(browser.text("#file"), file);
    assert!(report["player"] == model && browser.text("#about").contains(model));
    assert_eq!(browser.value("document.images.length"), 0);
    browser.position(&desk);
    browser.assert_was_quiet_and_offline();
}

#[test]
#[ignore = "needs chromium"]
fn the_page_says_what_it_shows_and_where_it_stops() {
    let desk = Desk::new();
    desk.text("play --model lee --preset greedy --rules guideline --height 4 --games 300 --record whole.rec");
    let whole = desk.read("whole.rec");
    desk.write("game.rec", &whole[..whole.len() - 1]);
    let report = desk.json("review game.rec --html page.html");
    let mut browser = Browser::open(&desk, "page.html");
    assert_eq!(browser.value("document.getElementById('cut').hidden"), false);
    assert!(number(&browser.value("document.querySelectorAll('#marks .endings').length")) > 200.0);

    // A click picks the nearest mark, although its neighbours overlap it.
    let click = "(({ x, y, width, height }) => $('chart').onclick({ clientX: x + width / 2, clientY: y + height / 2 }))";
    for index in [20, 21] {
        let mark = format!(
            "$('marks').children[marks.findIndex((m) => m.name === 'endings' && m.index === {index})]"
        );
        browser.value(&format!("{click}({mark}.getBoundingClientRect())"));
        let position = browser.position(&desk);
        assert!(position["game"] == index && browser.text("#state").ends_with("lost"), "{position}");
        assert_eq!(
            desk.json(&format!("analyze '{}' --rules guideline --height 4", browser.text("#fumen")))["held"],
            position["held"]
        );
    }
    browser.value("step(-1e6)");
    assert!(number(&browser.position(&desk)["pieces"]) <= number(&report["endings"][21]["safe_at"]));
    browser.value("show(positions.find((p) => p.at > 0 && !isNext(positions[p.index - 1], p)))");
    assert!(browser.text("#edge").contains("no earlier moves"));
    browser.value("show(positions.find((p) => p.played && p.played[0] !== p.queue[0]))");
    assert_eq!(browser.text("#played-title"), "Played, from hold");

    browser.click("#show-calls", 0.5);
    assert!(browser.text("#state").ends_with(&browser.text("#list b")));
    browser.click("#show-mistakes", 0.5);
    assert!(number(&browser.value("$('verdict').getBoundingClientRect().bottom + scrollY")) < 600.0);
    browser.value("$('fumen').value = ''");
    browser.press("c");
    assert_eq!(browser.value("$('copy-fumen').textContent"), "No fumen");
    browser.assert_was_quiet_and_offline();
}
