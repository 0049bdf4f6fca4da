//! Drawing a scene without a window.

mod canvas;
mod figure;
mod film;

use anyhow::Result;
use throng_scenes::{Bounds, Simulation};

pub use self::film::Film;
use self::{canvas::Canvas, figure::Figure};

/// A picture that holds the whole scene. Its longer side has `size` pixels.
pub fn png(simulation: &dyn Simulation, size: u16) -> Result<Vec<u8>> {
    let figures: Vec<Figure> = figure::all(simulation)?;
    let frame: Bounds = figures.iter().map(Figure::bounds).fold(Bounds::EMPTY, Bounds::union);
    Ok(Canvas::new(frame, size)?.paint(&figures).encode_png()?)
}
