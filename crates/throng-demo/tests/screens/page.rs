//! Tests of the web page. It is served by the README's command, and driven in headless Chromium through
//! WebDriver.

use std::{os::unix::fs::MetadataExt, process::Command, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec2;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    screen::{Input, Label, NOT_BACKGROUND, Picture, Process, Screen, WARM},
    tour,
};

const FLAGS: &str = "--headless --enable-unsafe-swiftshader --no-first-run --disable-quic \
                     --disable-sync --no-proxy-server --disable-background-networking \
                     --disable-component-update";

struct Page {
    agent: ureq::Agent,
    session: String,
    site: String,
    mouse: std::cell::Cell<Vec2>,
    _programs: [Process; 2],
    _profile: TempDir,
}

/// Starts a program and waits for a line of its output that contains `prefix`. Returns the process, and the
/// word after `prefix`.
fn start_and_read_word(command: &mut Command, prefix: &str) -> (Process, String) {
    let (process, lines) = Process::start(command);
    let mut lines = lines.map_while(Result::ok);
    let word = lines.find_map(|line| {
        Some(line.split_once(prefix)?.1.split(' ').next()?.trim_end_matches('.').to_owned())
    });
    // Keep reading, so that the program never blocks on a full pipe.
    thread::spawn(move || lines.count());
    (process, word.unwrap_or_else(|| panic!("{command:?} ended early")))
}

impl Page {
    fn open(flag: &str) -> Self {
        let mut cargo = Command::new(env!("CARGO"));
        // The inner Cargo would take the variables that were set for this test as changed settings, and
        // rebuild everything.
        for (name, _) in std::env::vars()
            .filter(|(name, _)| name.starts_with("CARGO_PKG") || name.starts_with("CARGO_MANIFEST"))
        {
            cargo.env_remove(name);
        }
        let (server, site) = start_and_read_word(cargo.args(["xtask", "web", "--port", "0"]), "Open ");
        let (driver, port) =
            start_and_read_word(Command::new("chromedriver").arg("--port=0"), "successfully on port ");

        let profile = TempDir::new().unwrap();
        let mut flags: Vec<String> =
            FLAGS.split(' ').chain(flag.split_whitespace()).map(String::from).collect();
        flags.push(format!("--user-data-dir={}", profile.path().display()));
        // Chromium cannot use its sandbox when it runs as root.
        flags.extend((profile.path().metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let mut page = Self {
            agent: ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into(),
            session: format!("http://127.0.0.1:{port}/session"),
            site,
            mouse: Default::default(),
            _programs: [server, driver],
            _profile: profile,
        };
        let started =
            page.post("", json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}}));
        page.session = format!("{}/{}", page.session, started["sessionId"].as_str().unwrap());
        page.resize(1280, 760, false);
        page
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send_json(body).unwrap();
        let mut answer: Value = response.body_mut().read_json().unwrap();
        assert!(response.status().is_success(), "{path}: {answer}");
        answer["value"].take()
    }

    fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": parameters}))
    }

    fn resize(&self, width: u32, height: u32, is_phone: bool) {
        let scale = if is_phone { 2 } else { 1 };
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": scale, "mobile": is_phone});
        self.devtools("Emulation.setDeviceMetricsOverride", metrics);
        self.devtools(
            "Emulation.setTouchEmulationEnabled",
            json!({"enabled": is_phone, "maxTouchPoints": 2}),
        );
    }

    fn visit(&self, query: &str) {
        self.post("/url", json!({"url": format!("{}{query}&transcript", self.site)}));
    }

    fn script(&self, script: &str, arguments: Value) -> Value {
        self.post("/execute/sync", json!({"script": script, "args": arguments}))
    }

    fn text(&self, expression: &str) -> String {
        self.script(&format!("return {expression}"), json!([])).as_str().unwrap_or_default().into()
    }

    fn drop_file(&self, name: &str, text: &str) {
        let script = "const dataTransfer = new DataTransfer();
                      dataTransfer.items.add(new File([arguments[1]], arguments[0]));
                      throng.canvas().dispatchEvent(new DragEvent('drop', {dataTransfer}));";
        self.script(script, json!([name, text]));
    }

    /// Puts fingers down at the first set of positions, moves them through the other sets, and lifts them.
    fn touch(&self, path: &[&[Vec2]]) {
        let kinds = ["touchStart"].into_iter().chain(std::iter::repeat("touchMove"));
        for (kind, fingers) in kinds.zip(path.iter().copied()).chain([("touchEnd", &[][..])]) {
            let points = fingers.iter().enumerate().map(|(id, at)| json!({"id": id, "x": at.x, "y": at.y}));
            self.devtools(
                "Input.dispatchTouchEvent",
                json!({"type": kind, "touchPoints": points.collect::<Value>()}),
            );
            if path.len() > 1 || kind == "touchEnd" {
                self.next_frames();
            }
        }
    }

    fn next_frames(&self) {
        let script = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))";
        self.post("/execute/async", json!({"script": script, "args": []}));
    }
}

impl Screen for Page {
    fn labels(&self) -> Vec<Label> {
        serde_json::from_str(&self.text("throng.transcript ?? '[]'")).unwrap()
    }

    fn picture(&self) -> Picture {
        let screenshot = self.devtools("Page.captureScreenshot", json!({"optimizeForSpeed": true}));
        let png = BASE64_STANDARD.decode(screenshot["data"].as_str().unwrap()).unwrap();
        let pixmap = tiny_skia::Pixmap::decode_png(&png).unwrap();
        let pixels = pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        Picture { width: pixmap.width() as usize, pixels: pixels.collect() }
    }

    fn send(&self, input: Input<'_>) {
        let button = |kind: &str, button: u8| json!({"type": kind, "button": button});
        let (source, actions) = match input {
            Input::Move(position) => {
                self.mouse.set(position.round());
                ("pointer", json!([{"type": "pointerMove", "x": position.x as i32, "y": position.y as i32}]))
            }
            Input::Press => ("pointer", json!([button("pointerDown", 0)])),
            Input::Release => ("pointer", json!([button("pointerUp", 0)])),
            Input::RightClick => ("pointer", json!([button("pointerDown", 2), button("pointerUp", 2)])),
            Input::Wheel(notches) => {
                let [x, y]: [i32; 2] = self.mouse.get().as_ivec2().into();
                let delta = -40 * i32::from(notches);
                ("wheel", json!([{"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": delta}]))
            }
            Input::Key(name) => {
                let key = name.replace("space", " ").replace("Return", "\u{e007}");
                ("key", json!([{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}]))
            }
        };
        self.post("/actions", json!({"actions": [{"type": source, "id": source, "actions": actions}]}));
        if !matches!(input, Input::Press) {
            self.next_frames();
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // This closes the browser, if one opened.
        drop(self.agent.delete(&self.session).call());
    }
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn the_page_plays_built_in_scenes() {
    let page = Page::open("");
    page.visit("?scene=planets&paused");
    tour::built_in_scenes(&page);
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn the_url_keeps_the_settings_and_files_can_be_dropped() {
    let page = Page::open("");
    let screen: &dyn Screen = &page;
    page.visit("?scene=mixed&count=50&method=fastest&paused");
    screen.expect_counter("bodies", 51.0);
    screen.expect_text("method=fastest: expected one of");
    screen.click("bvh");
    screen.click("cells");
    let shared = "?scene=mixed&count=50&method=bvh&show=cells&paused=yes";
    screen.expect(shared, || page.text("location.search") == shared);
    page.visit(shared);
    screen.click("Step");
    screen.expect("the tree of 50 bodies", || (99.0..=110.0).contains(&screen.counter("cells drawn")));
    screen.click("cells");

    page.drop_file("ball.json", &format!("\u{feff}{}", tour::GOOD_FILE));
    tour::one_ball(screen);
    page.drop_file("bad.json", tour::BAD_FILE);
    tour::bad_file(screen);
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn the_list_opens_at_the_running_scene() {
    let page = Page::open("");
    let screen: &dyn Screen = &page;
    page.resize(1366, 620, false);
    page.visit("?scene=water-wheel-3d&count=100&paused");
    let times_named = || screen.labels().iter().filter(|label| label.0 == "water-wheel-3d").count();
    screen.expect("the last scene in the list", || times_named() == 1 && screen.has_text("dam-break-3d"));
    screen.click("2D");
    screen.find("triggers");
    assert_eq!(times_named(), 0);
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn a_phone_plays_by_touch() {
    let page = Page::open("");
    let screen: &dyn Screen = &page;
    page.resize(400, 800, true);
    page.visit("?scene=heap&paused");
    let tap = |text: &str| page.touch(&[&[screen.find(text)]]);
    tap("Scenes");
    tap("planets");
    screen.expect_text("circular orbits");
    screen.expect_text("Two\u{a0}fingers");
    page.touch(&[&[Vec2::new(100.0, 400.0)]]);

    let sun = || page.picture().pixels.into_iter().filter(|&pixel| pixel == [255, 224, 130]).count();
    let small = screen.until("the sun", || Some(sun()).filter(|&pixels| pixels > 200));
    let apart = |gap: f32| [Vec2::new(200.0 - gap, 450.0), Vec2::new(200.0 + gap, 450.0)];
    page.touch(&[&apart(40.0), &apart(60.0), &apart(80.0), &apart(120.0)]);
    screen.expect("a larger sun", || sun() > 3 * small);
    tap("Plot");
    screen.expect_counter("bodies", 802.0);
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn an_index_that_would_freeze_the_page_says_so_and_pauses() {
    let page = Page::open("");
    let screen: &dyn Screen = &page;
    page.visit("?scene=swirl&count=50000&method=brute");
    screen.expect_text("would freeze the playground for about");
    screen.expect_counter("steps", 0.0);
    let beside_brute = screen.labels().into_iter().skip_while(|label| label.0 != "brute").nth(1).unwrap().0;
    assert!(beside_brute.starts_with("about"), "{beside_brute}");
    screen.click("auto");
    screen.wait_steps(2.0);
    assert!(!screen.has_text("would freeze"));
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn the_controls_and_captions_suit_the_scene() {
    let page = Page::open("");
    let screen: &dyn Screen = &page;
    page.visit("?scene=fountain&count=1200&pour-rate=500&paused");
    screen.expect_text("The pour rate is now 10,");
    screen.click("Dismiss");
    screen.send(Input::Move(screen.view()[0]));
    let shared = "?scene=fountain&count=1200&pour-rate=10&paused=yes";
    screen.expect(shared, || page.text("location.search") == shared);
    screen.click("Step");
    screen.expect_counter("particles", 10.0);

    // A disabled button is dimmer.
    let brightness = || {
        let picture = page.picture();
        let middle = screen.find("Throw");
        (-15..15).map(|x| picture.at(middle + Vec2::X * x as f32)[0]).max().unwrap()
    };
    let enabled = brightness();
    screen.pick("triggers-sparse");
    screen.expect("a dim Throw", || brightness() < enabled - 40);

    // The ball misses the floor. Fit must leave it out, and Reset must show where it starts.
    page.drop_file("miss.json", &tour::GOOD_FILE.replace("[0, 0.7]", "[7, 4]"));
    screen.expect_text("miss.json");
    let start = screen.centroid(WARM);
    screen.click("Play");
    screen.wait_steps(180.0);
    screen.click("Pause");
    screen.click("Fit");
    let [low, high] = screen.view();
    screen.expect("a wide floor", || {
        let floor = screen.pixels_of(NOT_BACKGROUND);
        floor.iter().any(|position| position.x < low.x.midpoint(high.x) - 200.0)
            && screen.pixels_of(WARM).is_empty()
    });
    screen.click("Reset");
    screen.expect("the ball where it was", || screen.centroid(WARM).distance(start) < 2.0);

    page.drop_file("still.json", &tour::GOOD_FILE.replacen('{', r#"{"time_step": 0, "#, 1));
    screen.expect_text("still.json");
    screen.click("Play");
    screen.wait_steps(10.0);
    screen.expect_text("time stands still");
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn small_screens_cut_nothing_off() {
    const PANEL: [u8; 3] = [23, 26, 36];
    let page = Page::open("");
    let screen: &dyn Screen = &page;
    page.visit("?scene=triggers&paused");
    screen.click("Step");
    for (width, height) in [(1366, 620), (390, 664), (320, 568), (740, 360)] {
        page.resize(width, height, false);
        page.next_frames();
        let has_tabs = width < 900;
        let open = |tab: &str| {
            if has_tabs {
                let beside = screen.find(tab) + Vec2::new(0.0, 9.0);
                assert_ne!(page.picture().at(beside), PANEL, "{tab} looks like plain text at {width}");
                screen.click(tab);
            }
        };
        let expect_whole = |text: &str| {
            let is_whole = || screen.labels().iter().any(|label| label.0.contains(text) && label.3);
            screen.expect(&format!("all of `{text}` at {width}"), is_whole);
        };
        expect_whole("physics engine");

        open("Scenes");
        expect_whole("Open a scene file");
        assert!(!screen.has_text("water-wheel"), "the list should need scrolling at {width}");
        screen.send(Input::Move(Vec2::ONE));
        let row = screen.find("triggers").y;
        screen.expect("a scroll bar", || {
            let picture = page.picture();
            (160..172).any(|x| picture.at(Vec2::new(x as f32, row))[0] > 100)
        });

        open("Plot");
        screen.expect_counter("bodies", 1000.0);
        screen.find("allocations");
        let cut: Vec<Label> = screen
            .labels()
            .into_iter()
            .skip_while(|label| label.0 != "step, ms")
            .filter(|label| !label.3)
            .collect();
        assert!(cut.is_empty(), "{cut:?} at {width}");
        open("Plot");
    }
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn a_browser_without_webgl2_is_told_so() {
    let page = Page::open("--disable-3d-apis");
    page.visit("?scene=heap");
    assert!(page.text("document.body.innerText").contains("needs WebGL2"));
    assert!(page.picture().pixels.into_iter().filter(|&pixel| NOT_BACKGROUND(pixel)).count() > 500);
}
