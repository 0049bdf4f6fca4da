//! The lines that are drawn over a scene.

use glam::Vec3;
use throng::Error;
use throng_scenes::{Bounds, Simulation, palette};

use super::instance::{Line, Rgba, rgba};
use crate::Overlays;

/// More lines than this would be a blur, and too slow to draw.
const MAX_LINES: usize = 1_500_000;

const BOX_COLOUR: Rgba = [226, 232, 255, 150];
const CONTACT_COLOUR: Rgba = [255, 64, 160, 255];
const CELL_OPACITY: u8 = 150;

#[derive(Debug, Default)]
pub struct Lines {
    /// The edges of cells and bounding boxes. In 3D, solids in front of them hide them.
    pub edges: Vec<Line>,
    /// The contact normals and the joints. They lie inside solids, so they are drawn without a depth test.
    pub marks: Vec<Line>,
    pub cell_count: usize,
}

impl Lines {
    pub fn is_full(&self) -> bool {
        self.edges.len() + self.marks.len() >= MAX_LINES
    }

    /// Rebuilds the lines from the scene, which has run for so many `seconds` since the last call.
    pub fn update(
        &mut self,
        simulation: &dyn Simulation,
        seconds: f32,
        overlays: Overlays,
    ) -> Result<(), Error> {
        let Self { edges, marks, cell_count } = self;
        edges.clear();
        marks.clear();
        *cell_count = 0;
        let dimensions = simulation.dimensions();
        let mut outline = |mut bounds: Bounds, colour: Rgba| {
            if dimensions == 2 {
                bounds.min.z = 0.0;
            }
            if edges.len() < MAX_LINES {
                edges.extend(bounds.edges(dimensions).map(|ends| Line { ends, motion: Vec3::ZERO, colour }));
            }
        };
        if overlays.cells {
            // A cell at the edge of a grid can extend very far, and the GPU would clip its lines badly.
            let limit = simulation.view_bounds().grown(100.0 * simulation.view_bounds().size().max_element());
            simulation.for_each_cell(&mut |bounds, depth| {
                *cell_count += 1;
                if let Some(bounds) = bounds.intersection(limit).non_empty() {
                    outline(bounds, rgba(palette::hue(depth + 1), CELL_OPACITY));
                }
            });
        }
        if overlays.boxes {
            simulation.for_each_collider_view(&mut |collider| outline(collider.bounds(), BOX_COLOUR))?;
        }
        let mut mark = |line: Line| {
            if edges.len() + marks.len() < MAX_LINES {
                marks.push(line);
            }
        };
        if overlays.shows_joints(simulation.joint_count()) {
            let colour = rgba(palette::JOINT, u8::MAX);
            simulation.for_each_joint_line(&mut |line| {
                mark(Line { ends: line.ends, motion: line.velocity * seconds, colour })
            });
        }
        if overlays.contacts {
            simulation.for_each_contact(&mut |ends| {
                mark(Line { ends, motion: Vec3::ZERO, colour: CONTACT_COLOUR })
            });
        }
        Ok(())
    }
}
