//! Tests of the native window, under Xvfb.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
    thread,
};

use tempfile::TempDir;

use crate::{
    screen::{Input, Label, Picture, Process, Screen},
    tour,
};

const PLAYGROUND: &str = env!("CARGO_BIN_EXE_throng-demo");

struct Window {
    screen_text: Arc<Mutex<String>>,
    display: String,
    _programs: [Process; 2],
    /// The folder in which Xvfb keeps its framebuffer file.
    folder: TempDir,
}

impl Window {
    fn open(scene: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        let options = "-displayfd 1 -nolisten tcp -nocursor -screen 0 1360x860x24 -fbdir".split(' ');
        let (server, mut server_output) =
            Process::start(Command::new("Xvfb").args(options).arg(folder.path()));
        let display = format!(":{}", server_output.next().unwrap().unwrap());
        let mut command = Command::new(PLAYGROUND);
        command.arg(scene).arg("--paused").env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        let (playground, frames) =
            Process::start(command.env("THRONG_TRANSCRIPT", "1").env("WINIT_X11_SCALE_FACTOR", "1"));
        let screen_text = Arc::new(Mutex::new("[]".into()));
        let latest = screen_text.clone();
        thread::spawn(move || frames.map_while(Result::ok).for_each(|frame| *latest.lock().unwrap() = frame));

        let window = Self { screen_text, display, _programs: [playground, server], folder };
        (&window as &dyn Screen).find("Play");
        window.xdotool("search --sync --onlyvisible --name Throng windowfocus --sync");
        window
    }

    fn xdotool(&self, line: &str) {
        let status = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool is installed").success(), "{line}");
    }
}

impl Screen for Window {
    fn labels(&self) -> Vec<Label> {
        serde_json::from_str(&self.screen_text.lock().unwrap()).unwrap()
    }

    /// Xvfb's file is in the format of `xwd`: a header whose fifth and sixth words are the width and height,
    /// and the pixels at the end.
    fn picture(&self) -> Picture {
        let dump = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let words: &[[u8; 4]] = dump.as_chunks().0;
        let [width, height] = [4, 5].map(|word| u32::from_be_bytes(words[word]) as usize);
        let pixels: &[[u8; 4]] = dump[dump.len() - 4 * width * height..].as_chunks().0;
        Picture { width, pixels: pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect() }
    }

    fn send(&self, input: Input<'_>) {
        self.xdotool(&match input {
            Input::Move(position) => format!("mousemove {:.0} {:.0} sleep 0.15", position.x, position.y),
            Input::Press => "mousedown 1".into(),
            Input::Release => "mouseup 1 sleep 0.15".into(),
            Input::RightClick => "click 3".into(),
            Input::Wheel(notches @ 0..) => format!("click --repeat {notches} 4"),
            Input::Wheel(notches) => format!("click --repeat {} 5", -notches),
            Input::Key(name) => format!("key {name}"),
        });
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_plays_built_in_scenes() {
    tour::built_in_scenes(&Window::open(Path::new("planets")));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_plays_a_file_and_outlives_a_bad_edit() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("ball.json");
    fs::write(&file, tour::GOOD_FILE).unwrap();
    let screen: &dyn Screen = &Window::open(&file);
    tour::one_ball(screen);
    fs::write(&file, tour::BAD_FILE).unwrap();
    screen.click("Reset");
    tour::bad_file(screen);
}

#[test]
fn without_a_window_the_cause_is_named() {
    for (line, cause) in [
        ("nowhere", "neither a file nor a built-in scene"),
        ("heap --count 250001", "from 1 to 250,000"),
        ("heap --method fast", "expected one of auto"),
        ("heap --threads 0", "from 1 to 256"),
        ("Cargo.toml --count 5", "not for files"),
    ] {
        let mut command = Command::new(PLAYGROUND);
        let output = command
            .args(line.split(' '))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(cause), "{line}: {stderr}");
    }
}
