//! Headless Chromium, driven over the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium takes commands on descriptor 3 and answers on 4. As root it needs its sandbox off.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
exec "${CHROMIUM:-chromium}" --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --window-size=1200,1400 --remote-debugging-pipe "$@" 3<&0 4>&1 >/dev/null 2>&1"#;

pub(crate) struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    commands: u64,
    folder: TempDir,
    /// What the page has thrown, logged or asked of the network.
    pub(crate) complaints: Vec<Value>,
}

impl Browser {
    pub(crate) fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let profile = format!("--user-data-dir={}", folder.path().join("profile").display());
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "sh", &profile]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, answers, session: None, commands: 0, folder, complaints: Vec::new() };
        let mut target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        target["flatten"] = true.into();
        browser.session = Some(browser.call("Target.attachToTarget", target)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    pub(crate) fn open(&mut self, page: &str) {
        let path = self.folder.path().join(format!("{}.html", self.commands));
        std::fs::write(&path, page).unwrap();
        self.call("Page.navigate", json!({ "url": format!("file://{}", path.display()) }));
        self.wait_for("document.body?.dataset.ready");
    }

    /// The value of a JavaScript expression, in which `$` selects an element.
    pub(crate) fn evaluate(&mut self, expression: &str) -> Value {
        let expression = format!("(async ($) => {expression})((s) => document.querySelector(s))");
        let parameters = json!({
            "expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true,
        });
        let mut answer = self.call("Runtime.evaluate", parameters);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    pub(crate) fn wait_for(&mut self, condition: &str) {
        for _ in 0..1_200 {
            if self.evaluate(&format!("Boolean({condition})")) == true {
                return;
            }
            assert_eq!(self.complaints, Vec::<Value>::new());
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("still not true: {condition}");
    }

    /// Sends a mouse event at the middle of an element.
    pub(crate) fn mouse(&mut self, selector: &str, mut event: Value) {
        self.evaluate(&format!("$('{selector}').scrollIntoView({{ block: 'nearest' }})"));
        let area = self.evaluate(&format!("$('{selector}').getBoundingClientRect().toJSON()"));
        for (axis, size) in [("x", "width"), ("y", "height")] {
            event[axis] =
                (area[axis].as_f64().unwrap() + area[size].as_f64().unwrap() / 2.0).into();
        }
        self.call("Input.dispatchMouseEvent", event);
    }

    pub(crate) fn click(&mut self, selector: &str) {
        for kind in ["mousePressed", "mouseReleased"] {
            self.mouse(selector, json!({ "type": kind, "button": "left", "clickCount": 1 }));
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.commands += 1;
        let mut command = json!({ "id": self.commands, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{command}\0").expect("Chromium is installed");
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("Chromium is installed; `cargo xtask test` does that");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.commands {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            let url = message["params"]["request"]["url"].as_str().unwrap_or_default();
            let is_fault = ["Runtime.exceptionThrown", "Log.entryAdded"]
                .map(Value::from)
                .contains(&message["method"]);
            if is_fault || url.starts_with("http") {
                self.complaints.push(message);
            }
        }
    }
}

impl Drop for Browser {
    /// Chromium quits when its pipe closes, and `wait` closes it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
