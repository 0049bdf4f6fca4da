//! The instances of the bodies that are only a trigger ball. They are kept from frame to frame, and each
//! frame writes only their positions and colours.

use bytemuck::Zeroable;
use throng::Error;
use throng_scenes::{DotBatch, Simulation, palette::TRIGGERS};

use super::{
    TRIGGER_OPACITY,
    instance::{Dot, rgba},
};

#[derive(Debug, Default)]
pub struct KeptDots {
    /// The scene's revision that the first dots of the list are of.
    revision: Option<u64>,
}

impl KeptDots {
    /// Leaves just the scene's dots in the list.
    pub fn update(&mut self, simulation: &dyn Simulation, dots: &mut Vec<Dot>) -> Result<(), Error> {
        let is_new = self.revision.replace(simulation.dot_revision()) != Some(simulation.dot_revision());
        let colours = TRIGGERS.map(|colour| rgba(colour, TRIGGER_OPACITY));
        let mut count = 0;
        simulation.for_each_dot_batch(&mut |DotBatch { positions, radii, are_overlapping }| {
            if is_new {
                dots.truncate(count);
                dots.extend(positions.iter().zip(radii).map(|(&position, &radius)| Dot {
                    position,
                    radius,
                    ..Dot::zeroed()
                }));
            }
            for ((dot, &position), &is_overlapping) in
                dots[count..].iter_mut().zip(positions).zip(are_overlapping)
            {
                dot.previous = std::mem::replace(&mut dot.position, position);
                dot.colour = colours[usize::from(is_overlapping)];
            }
            count += positions.len();
        })?;
        dots.truncate(count);
        Ok(())
    }
}
