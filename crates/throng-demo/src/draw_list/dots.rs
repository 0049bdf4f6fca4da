//! The bodies that are only a trigger ball. Large scenes are mostly those, and preparing them is bound by
//! memory. So a frame writes only their positions and colours, while their radii and previous positions stay
//! on the GPU.

use bytemuck::Zeroable;
use throng::Error;
use throng_scenes::{DotBatch, Simulation, palette::TRIGGERS};

use super::{
    TRIGGER_OPACITY,
    instance::{Spot, rgba},
};

#[derive(Debug, Default)]
pub struct KeptDots {
    pub spots: Vec<Spot>,
    pub radii: Vec<f32>,
    /// Whether the GPU has the radii, and earlier spots, of these same dots.
    pub are_known_to_gpu: bool,
    /// The scene's revision that the radii are of.
    revision: Option<u64>,
}

impl KeptDots {
    pub fn update(&mut self, simulation: &dyn Simulation) -> Result<(), Error> {
        let are_new = self.revision.replace(simulation.dot_revision()) != Some(simulation.dot_revision());
        if are_new {
            *self = Self { revision: self.revision, ..Self::default() };
        }
        let colours = TRIGGERS.map(|colour| rgba(colour, TRIGGER_OPACITY));
        let mut count = 0;
        simulation.for_each_dot_batch(&mut |DotBatch { positions, radii, are_overlapping }| {
            if are_new {
                self.radii.extend_from_slice(radii);
                self.spots.resize(self.radii.len(), Spot::zeroed());
            }
            for ((spot, &position), &is_overlapping) in
                self.spots[count..].iter_mut().zip(positions).zip(are_overlapping)
            {
                *spot = Spot { position, colour: colours[usize::from(is_overlapping)] };
            }
            count += positions.len();
        })
    }
}
