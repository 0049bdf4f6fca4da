//! A run as a GIF.

use std::array;

use anyhow::Result;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use glam::{IVec3, Quat};
use throng_scenes::{
    Bounds, Simulation,
    palette::{self, BACKGROUND, Colour},
};

use super::{canvas::Canvas, figure};

/// About how long a frame is shown, in seconds.
const FRAME_TIME: f64 = 0.05;

/// A run that would take more is sped up.
const MAX_FRAMES: u32 = 400;

/// The palette has each of the scene's colours at this many strengths.
const SHADES: u8 = 7;

/// The entry that leaves a pixel as it was, which compresses well. The background follows it.
const UNCHANGED: u8 = 0;

/// Frames of a fixed part of a scene, which loop.
pub struct Film {
    encoder: Encoder<Vec<u8>>,
    canvas: Canvas,
    palette: Palette,
    steps_a_frame: u32,
    /// How long one is shown, in hundredths of a second.
    delay: f64,
    /// The entry that each pixel shows.
    shown: Vec<u8>,
}

impl Film {
    /// One for a run of `steps`, with its first frame. Its longer side has `size` pixels.
    pub fn new(simulation: &dyn Simulation, frame: Bounds, steps: u32, size: u16) -> Result<Self> {
        let view: Quat = figure::view(simulation);
        let corners = frame.corners().map(|corner| Bounds::point(view * corner));
        let canvas = Canvas::new(corners.into_iter().fold(Bounds::EMPTY, Bounds::union), size)?;
        let ([width, height], palette): ([u32; 2], Palette) = (canvas.size(), Palette::new());
        let mut encoder =
            Encoder::new(Vec::new(), width.try_into()?, height.try_into()?, palette.colours.as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        let real_time: u32 = ((FRAME_TIME / f64::from(simulation.time_step())).round() as u32).max(1);
        let steps_a_frame: u32 = real_time.min(steps).max(steps.div_ceil(MAX_FRAMES)).max(1);
        let seconds: f64 = f64::from(steps_a_frame) * f64::from(simulation.time_step());
        // Players slow down frames that are shorter than this.
        let delay: f64 =
            (100.0 * if steps_a_frame > real_time { FRAME_TIME } else { seconds }).clamp(2.0, 6e4);
        let shown: Vec<u8> = vec![UNCHANGED; (width * height) as usize];
        let mut film = Self { encoder, canvas, palette, steps_a_frame, delay, shown };
        film.record(0, simulation)?;
        Ok(film)
    }

    /// Adds a frame, if one is due after this step.
    pub fn record(&mut self, step: u32, simulation: &dyn Simulation) -> Result<()> {
        if !step.is_multiple_of(self.steps_a_frame) {
            return Ok(());
        }
        let [width, height]: [u32; 2] = self.canvas.size();
        let pixels = self.canvas.paint(&figure::all(simulation)?).pixels().iter();
        let changes = pixels.zip(&mut self.shown).map(|(pixel, shown)| {
            let entry: u8 = self.palette.nearest([pixel.red(), pixel.green(), pixel.blue()]);
            if std::mem::replace(shown, entry) == entry { UNCHANGED } else { entry }
        });
        let changes: Vec<u8> = changes.collect();
        // Rounding the start of each frame keeps the whole in time.
        let start = |number: u32| -> f64 { (f64::from(number) * self.delay).round() };
        let delay = (start(step / self.steps_a_frame + 1) - start(step / self.steps_a_frame)) as u16;
        let frame = Frame::from_indexed_pixels(width as u16, height as u16, changes, Some(UNCHANGED));
        Ok(self.encoder.write_frame(&Frame { delay, dispose: DisposalMethod::Keep, ..frame })?)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.encoder.into_inner()?)
    }
}

/// One for the whole film, so that what stands still does not flicker.
struct Palette {
    colours: Vec<Colour>,
    /// By a colour's upper six bits a channel, its entry once that has been looked for.
    known: Vec<u8>,
}

impl Palette {
    fn new() -> Self {
        let shades = |colour: Colour| {
            (1..=SHADES).map(move |shade| {
                let [from, to]: [IVec3; 2] = [BACKGROUND, colour].map(vector);
                let mixed: IVec3 = from + (to - from) * i32::from(shade) / i32::from(SHADES);
                array::from_fn(|channel| mixed[channel] as u8)
            })
        };
        let colours = [BACKGROUND; 2].into_iter().chain(palette::swatches().flat_map(shades));
        Self { colours: colours.collect(), known: vec![UNCHANGED; 1 << 18] }
    }

    fn nearest(&mut self, colour: Colour) -> u8 {
        let known: &mut u8 =
            &mut self.known[colour.iter().fold(0, |key, part| key << 6 | usize::from(part >> 2))];
        if *known == UNCHANGED {
            let entries = (0..=u8::MAX).zip(&self.colours).skip(1);
            let nearest = entries.min_by_key(|(_, other)| vector(**other).distance_squared(vector(colour)));
            *known = nearest.expect("the palette has the background").0;
        }
        *known
    }
}

fn vector(colour: Colour) -> IVec3 {
    colour.map(i32::from).into()
}
