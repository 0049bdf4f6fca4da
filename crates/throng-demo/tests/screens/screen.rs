//! Using the playground by what is on its screen.

use std::{
    io::{BufRead, BufReader, Lines},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use glam::Vec2;

/// Software rendering on a busy machine can be very slow.
const PATIENCE: Duration = Duration::from_secs(90);

/// A piece of text, where its middle is, and whether all of it shows.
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
    /// So many notches away from the user.
    Wheel(u8),
    /// A letter, a digit, `space` or `Return`.
    Key(&'a str),
}

impl Picture {
    pub fn at(&self, spot: Vec2) -> [u8; 3] {
        self.pixels[spot.y as usize * self.width + spot.x as usize]
    }
}

/// A window or a page. On a desktop each pixel is a point.
pub trait Screen {
    /// Those of the latest frame.
    fn labels(&self) -> Vec<Label>;

    fn picture(&self) -> Picture;

    fn send(&self, input: Input<'_>);
}

/// Kinds of pixel, as the scenes colour them.
pub type Shade = fn([u8; 3]) -> bool;
pub const RED: Shade = |[red, green, blue]| red > 200 && green < 110 && blue < 110;
pub const GREEN: Shade = |[red, green, blue]| red < 100 && green > 180 && blue < 160;
pub const WARM: Shade = |[red, green, blue]| red > 150 && green > 90 && blue < 125 && red > green;
pub const BLUE: Shade = |[red, _, blue]| blue > 180 && red < 130;
pub const PINK: Shade = |[red, green, blue]| red > 220 && green < 110 && blue > 130;
pub const LIT: Shade = |pixel| pixel.iter().any(|&part| part > 40);

impl dyn Screen + '_ {
    /// Waits for `look` to find something.
    #[track_caller]
    pub fn until<T>(&self, what: &str, look: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            let texts = || self.labels().into_iter().map(|label| label.0).collect::<Vec<String>>();
            assert!(start.elapsed() < PATIENCE, "never saw {what}, in {:?}", texts());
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

    /// Where the first label with just this text is.
    #[track_caller]
    pub fn find(&self, text: &str) -> Vec2 {
        self.until(text, || {
            self.labels().into_iter().find(|label| label.0 == text).map(|(_, x, y, _)| Vec2::new(x, y))
        })
    }

    /// The number after the last label with this text.
    #[track_caller]
    pub fn counter(&self, name: &str) -> f64 {
        self.until(name, || {
            let labels: Vec<Label> = self.labels();
            let value: &str = &labels.get(labels.iter().rposition(|label| label.0 == name)? + 1)?.0;
            value.replace(',', "").trim_end_matches(" ms").parse().ok()
        })
    }

    #[track_caller]
    pub fn expect_counter(&self, name: &str, value: f64) {
        self.expect(&format!("{name} at {value}"), || self.counter(name) == value);
    }

    /// Lets a running scene take so many steps.
    pub fn wait_steps(&self, count: f64) {
        let end: f64 = self.counter("steps") + count;
        self.expect("more steps", || self.counter("steps") >= end);
    }

    pub fn click_at(&self, spot: Vec2) {
        [Input::Move(spot), Input::Press, Input::Release].into_iter().for_each(|input| self.send(input));
    }

    pub fn click(&self, text: &str) {
        self.click_at(self.find(text));
    }

    /// Opposite corners of the view, within its captions.
    pub fn view(&self) -> [Vec2; 2] {
        let right: f32 = self.find("SETTINGS").x - 40.0;
        [Vec2::new(183.0, self.find("Throng").y + 70.0), Vec2::new(right, self.find("step, ms").y - 72.0)]
    }

    /// The pixels of the view that are of a shade.
    pub fn spots(&self, shade: Shade) -> Vec<Vec2> {
        let ([low, high], Picture { width, pixels }) = (self.view(), self.picture());
        let shaded = pixels.into_iter().enumerate().filter(|&(_, pixel)| shade(pixel));
        let spots = shaded.map(|(index, _)| Vec2::new((index % width) as f32, (index / width) as f32));
        spots.filter(|spot| spot.cmpge(low).all() && spot.cmple(high).all()).collect()
    }

    /// The middle of those, once there are some.
    pub fn middle(&self, shade: Shade) -> Vec2 {
        let spots: Vec<Vec2> =
            self.until("a shade", || Some(self.spots(shade)).filter(|spots| !spots.is_empty()));
        spots.iter().sum::<Vec2>() / spots.len() as f32
    }
}

/// A program that ends with its test.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> (Self, Lines<BufReader<ChildStdout>>) {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut child: Child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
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
