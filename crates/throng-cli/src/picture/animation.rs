//! Records a run as an animated GIF.

use std::array;

use anyhow::Result;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use glam::IVec3;
use throng_scenes::{
    Bounds, Simulation,
    palette::{self, BACKGROUND, Colour},
};

use super::{canvas::Canvas, framing::in_view, primitive};

/// About how long a frame is shown, in seconds.
const FRAME_TIME: f64 = 0.05;

/// A run that would take more frames than this is sped up.
const MAX_FRAMES: u32 = 400;

/// The palette has this many blends of each of the scene's colours with the background.
const SHADES: u8 = 7;

/// The transparent palette entry. It leaves a pixel as it was in the previous frame, which compresses well.
/// The next entry is the background.
const UNCHANGED: u8 = 0;

/// Encodes a looping GIF of a fixed part of a scene.
pub struct GifRecorder {
    encoder: Encoder<Vec<u8>>,
    canvas: Canvas,
    palette: Palette,
    steps_per_frame: u32,
    /// How long a frame is shown, in hundredths of a second.
    delay: f64,
    /// The palette entry that each pixel shows after the frames so far.
    shown: Vec<u8>,
}

impl GifRecorder {
    /// Starts a GIF of the region `frame` for a run of `steps` steps, and records its first frame. The
    /// picture's longer side has `size` pixels.
    pub fn new(
        simulation: &dyn Simulation,
        frame: Bounds,
        is_flipped: bool,
        steps: u32,
        size: u16,
    ) -> Result<Self> {
        let canvas = Canvas::new(in_view(simulation, frame), size, is_flipped)?;
        let [width, height] = canvas.size();
        let palette = Palette::new();
        let mut encoder =
            Encoder::new(Vec::new(), width.try_into()?, height.try_into()?, palette.colours.as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        let real_time_steps = ((FRAME_TIME / f64::from(simulation.time_step())).round() as u32).max(1);
        let steps_per_frame = real_time_steps.min(steps).max(steps.div_ceil(MAX_FRAMES)).max(1);
        let seconds = f64::from(steps_per_frame) * f64::from(simulation.time_step());
        // GIF players slow down frames that are shorter than two hundredths of a second.
        let delay =
            (100.0 * if steps_per_frame > real_time_steps { FRAME_TIME } else { seconds }).clamp(2.0, 6e4);
        let shown = vec![UNCHANGED; (width * height) as usize];
        let mut recorder = Self { encoder, canvas, palette, steps_per_frame, delay, shown };
        recorder.record(0, simulation)?;
        Ok(recorder)
    }

    /// Adds a frame, if one is due after this step.
    pub fn record(&mut self, step: u32, simulation: &dyn Simulation) -> Result<()> {
        if !step.is_multiple_of(self.steps_per_frame) {
            return Ok(());
        }
        let [width, height] = self.canvas.size();
        let pixels = self.canvas.paint(&primitive::of_scene(simulation)?).pixels().iter();
        let changes = pixels.zip(&mut self.shown).map(|(pixel, shown)| {
            let entry = self.palette.nearest([pixel.red(), pixel.green(), pixel.blue()]);
            if std::mem::replace(shown, entry) == entry { UNCHANGED } else { entry }
        });
        let changes: Vec<u8> = changes.collect();
        // Rounding each frame's start time, rather than its length, keeps the errors from adding up.
        let start = |number: u32| (f64::from(number) * self.delay).round();
        let delay = (start(step / self.steps_per_frame + 1) - start(step / self.steps_per_frame)) as u16;
        let frame = Frame::from_indexed_pixels(width as u16, height as u16, changes, Some(UNCHANGED));
        Ok(self.encoder.write_frame(&Frame { delay, dispose: DisposalMethod::Keep, ..frame })?)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.encoder.into_inner()?)
    }
}

/// One palette serves all frames, so that things at rest do not flicker.
struct Palette {
    colours: Vec<Colour>,
    /// A cache of the nearest entry to each colour, indexed by the upper six bits of each channel.
    /// [`UNCHANGED`] marks a colour that has not been looked up yet.
    cached: Vec<u8>,
}

impl Palette {
    fn new() -> Self {
        let shades = |colour: Colour| {
            (1..=SHADES).map(move |shade| {
                let [from, to] = [BACKGROUND, colour].map(vector);
                let mixed = from + (to - from) * i32::from(shade) / i32::from(SHADES);
                array::from_fn(|channel| mixed[channel] as u8)
            })
        };
        let colours = [BACKGROUND; 2].into_iter().chain(palette::swatches().flat_map(shades));
        Self { colours: colours.collect(), cached: vec![UNCHANGED; 1 << 18] }
    }

    fn nearest(&mut self, colour: Colour) -> u8 {
        let cached =
            &mut self.cached[colour.iter().fold(0, |key, channel| key << 6 | usize::from(channel >> 2))];
        if *cached == UNCHANGED {
            let entries = (0..=u8::MAX).zip(&self.colours).skip(1);
            let nearest = entries.min_by_key(|(_, other)| vector(**other).distance_squared(vector(colour)));
            *cached = nearest.expect("the palette has the background").0;
        }
        *cached
    }
}

fn vector(colour: Colour) -> IVec3 {
    colour.map(i32::from).into()
}
