//! What part of a scene a picture shows, and which way up.

use anyhow::{Result, ensure};
use clap::Args;
use glam::Vec3;
use throng_scenes::{Bounds, Simulation};

use super::primitive;

#[derive(Args)]
pub struct Framing {
    /// The region that pictures show, by two opposite corners: X,Y,X,Y in 2D, and X,Y,Z,X,Y,Z in 3D
    #[arg(long, value_name = "CORNERS", value_delimiter = ',', allow_hyphen_values = true, action = clap::ArgAction::Set)]
    region: Vec<f32>,
    /// Draw y pointing down, for a world in screen coordinates
    #[arg(long)]
    pub flip_y: bool,
}

impl Framing {
    /// The region that was asked for, in the world.
    pub fn region(&self, dimensions: usize) -> Result<Option<Bounds>> {
        let count = self.region.len();
        if count == 0 {
            return Ok(None);
        }
        ensure!(
            count == 2 * dimensions,
            "--region needs {} numbers in {dimensions}D, not {count}",
            2 * dimensions
        );
        ensure!(self.region.iter().all(|x| x.abs() <= 1e30), "--region needs finite numbers, within ±1e30");
        let corner = |at: &[f32]| Bounds::point(Vec3::new(at[0], at[1], at.get(2).copied().unwrap_or(0.0)));
        let region = self.region.chunks(dimensions).map(corner).fold(Bounds::EMPTY, Bounds::union);
        ensure!(region.size().x > 0.0 && region.size().y > 0.0, "--region needs a width and a height");
        Ok(Some(region))
    }
}

/// The part of the picture's plane that a `region` of the world covers.
pub fn in_view(simulation: &dyn Simulation, region: Bounds) -> Bounds {
    let view = primitive::view(simulation);
    region.corners().map(|corner| Bounds::point(view * corner)).into_iter().fold(Bounds::EMPTY, Bounds::union)
}
