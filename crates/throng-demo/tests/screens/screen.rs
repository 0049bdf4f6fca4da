//! Drives the playground as a user would, through the text and the pixels on its screen.

use std::{
    io::{BufRead, BufReader, Lines},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use glam::Vec2;
use throng_scenes::BUILT_IN;

/// How long to wait for anything. Software rendering on a busy machine can be very slow.
const TIMEOUT: Duration = Duration::from_secs(90);

/// A piece of text, the x and y of its centre, and whether all of it is visible.
pub type Label = (String, f32, f32, bool);

pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Move(Vec2),
    Press,
    Release,
    RightClick,
    /// Turns the wheel this many notches away from the user, or towards them if it is negative.
    Wheel(i8),
    /// A letter, a digit, `space` or `Return`.
    Key(&'a str),
}

impl Picture {
    pub fn at(&self, position: Vec2) -> [u8; 3] {
        self.pixels[position.y as usize * self.width + position.x as usize]
    }
}

/// A window or a page. Except on an emulated phone, a pixel is one point.
pub trait Screen {
    /// The labels of the latest frame.
    fn labels(&self) -> Vec<Label>;

    fn picture(&self) -> Picture;

    fn send(&self, input: Input<'_>);
}

/// A test of whether a pixel has one of the colours that scenes use.
pub type ColourFilter = fn([u8; 3]) -> bool;
pub const RED: ColourFilter = |[red, green, blue]| red > 200 && green < 110 && blue < 110;
pub const GREEN: ColourFilter = |[red, green, blue]| red < 100 && green > 180 && blue < 160;
pub const WARM: ColourFilter = |[red, green, blue]| red > 150 && green > 90 && blue < 125 && red > green;
pub const BLUE: ColourFilter = |[red, _, blue]| blue > 180 && red < 130;
pub const PINK: ColourFilter = |[red, green, blue]| red > 220 && green < 110 && blue > 130;
pub const NOT_BACKGROUND: ColourFilter = |pixel| pixel.iter().any(|&part| part > 40);

impl dyn Screen + '_ {
    /// Polls `look` until it finds something. Panics, naming `what`, if that takes too long.
    #[track_caller]
    pub fn until<T>(&self, what: &str, look: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            let texts = || self.labels().into_iter().map(|label| label.0).collect::<Vec<String>>();
            assert!(start.elapsed() < TIMEOUT, "never saw {what}, in {:?}", texts());
            thread::sleep(Duration::from_millis(30));
        }
    }

    #[track_caller]
    pub fn expect(&self, what: &str, holds: impl Fn() -> bool) {
        self.until(what, || holds().then_some(()));
    }

    #[track_caller]
    pub fn expect_text(&self, part: &str) {
        self.expect(part, || self.has_text(part));
    }

    pub fn has_text(&self, part: &str) -> bool {
        self.labels().iter().any(|label| label.0.contains(part))
    }

    /// Waits for a label with exactly this text, and returns the centre of the first one.
    #[track_caller]
    pub fn find(&self, text: &str) -> Vec2 {
        self.until(text, || {
            self.labels().into_iter().find(|label| label.0 == text).map(|(_, x, y, _)| Vec2::new(x, y))
        })
    }

    /// The number in the label that follows the last label with the text `name`.
    #[track_caller]
    pub fn counter(&self, name: &str) -> f64 {
        self.until(name, || {
            let labels = self.labels();
            let value = &labels.get(labels.iter().rposition(|label| label.0 == name)? + 1)?.0;
            value.replace(',', "").trim_end_matches(" ms").parse().ok()
        })
    }

    #[track_caller]
    pub fn expect_counter(&self, name: &str, value: f64) {
        self.expect(&format!("{name} at {value}"), || self.counter(name) == value);
    }

    /// Waits until a running scene has taken `count` more steps.
    pub fn wait_steps(&self, count: f64) {
        let end = self.counter("steps") + count;
        self.expect("more steps", || self.counter("steps") >= end);
    }

    pub fn click_at(&self, position: Vec2) {
        [Input::Move(position), Input::Press, Input::Release].into_iter().for_each(|input| self.send(input));
    }

    pub fn click(&self, text: &str) {
        self.click_at(self.find(text));
    }

    /// Scrolls to the end of the list of scenes that this one is nearer to, and clicks on it.
    pub fn pick(&self, name: &str) {
        let is_3d = BUILT_IN.iter().any(|scene| scene.name == name && scene.is_3d());
        let list: Vec<_> =
            BUILT_IN.iter().filter(|scene| scene.is_3d() == is_3d).map(|scene| scene.name).collect();
        let is_near_top = list[..list.len() / 2].contains(&name);
        let (end, notches) = if is_near_top { (list[0], 10) } else { (list[list.len() - 1], -10) };
        let tab = self.find(if is_3d { "3D" } else { "2D" });
        self.click_at(tab);
        self.find(list[list.len() / 2]);
        self.send(Input::Move(tab + Vec2::new(0.0, 100.0)));
        self.send(Input::Wheel(notches));
        self.expect(end, || self.labels().iter().any(|label| label.0 == end && label.3));
        self.click(name);
    }

    /// The top left and bottom right corners of the view, without its captions.
    pub fn view(&self) -> [Vec2; 2] {
        let right = self.find("SETTINGS").x - 40.0;
        [Vec2::new(183.0, self.find("Throng").y + 70.0), Vec2::new(right, self.find("step, ms").y - 72.0)]
    }

    /// The positions of the pixels in the view that pass `filter`.
    pub fn pixels_of(&self, filter: ColourFilter) -> Vec<Vec2> {
        let [low, high] = self.view();
        let Picture { width, pixels } = self.picture();
        let matching = pixels.into_iter().enumerate().filter(|&(_, pixel)| filter(pixel));
        let positions = matching.map(|(index, _)| Vec2::new((index % width) as f32, (index / width) as f32));
        positions.filter(|position| position.cmpge(low).all() && position.cmple(high).all()).collect()
    }

    /// Waits for pixels in the view that pass `filter`, and returns their mean position.
    pub fn centroid(&self, filter: ColourFilter) -> Vec2 {
        let found = self
            .until("pixels of the colour", || Some(self.pixels_of(filter)).filter(|found| !found.is_empty()));
        found.iter().sum::<Vec2>() / found.len() as f32
    }
}

/// A child process that is stopped when it is dropped.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> (Self, Lines<BufReader<ChildStdout>>) {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let output = BufReader::new(child.stdout.take().unwrap());
        (Self(child), output.lines())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets Xvfb remove its socket.
        Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
        self.0.wait().unwrap();
    }
}
