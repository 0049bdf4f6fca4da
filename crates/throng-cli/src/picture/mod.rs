//! Draws a scene without a window, as a PNG or an animated GIF.

mod animation;
mod canvas;
mod framing;
mod primitive;

use anyhow::Result;
use throng_scenes::{Bounds, Simulation};

pub use self::{animation::GifRecorder, framing::Framing};
use self::{canvas::Canvas, primitive::Primitive};

/// Returns a PNG of the region that was asked for, or else of the whole scene, with `size` pixels on its
/// longer side.
pub fn png(simulation: &dyn Simulation, framing: &Framing, size: u16) -> Result<Vec<u8>> {
    let primitives = primitive::of_scene(simulation)?;
    let frame = match framing.region(simulation.dimensions())? {
        Some(region) => framing::in_view(simulation, region),
        None => primitives.iter().map(Primitive::bounds).fold(Bounds::EMPTY, Bounds::union),
    };
    Ok(Canvas::new(frame, size, framing.flip_y)?.paint(&primitives).encode_png()?)
}
