//! Draws a scene without a window, as a PNG or an animated GIF.

mod animation;
mod canvas;
mod primitive;

use anyhow::Result;
use throng_scenes::{Bounds, Simulation};

pub use self::animation::GifRecorder;
use self::{canvas::Canvas, primitive::Primitive};

/// Returns a PNG of the whole scene, with `size` pixels on its longer side.
pub fn png(simulation: &dyn Simulation, size: u16) -> Result<Vec<u8>> {
    let primitives = primitive::of_scene(simulation)?;
    let frame = primitives.iter().map(Primitive::bounds).fold(Bounds::EMPTY, Bounds::union);
    Ok(Canvas::new(frame, size)?.paint(&primitives).encode_png()?)
}
