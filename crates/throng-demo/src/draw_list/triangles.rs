//! The triangles of meshes, height fields, hulls, cylinders and cones.

use throng::{ColliderId, Error};
use throng_scenes::{ColliderView, PartView, ShapeView, Simulation};

use super::instance::{Pose, Rgba, ShapeInstance, Triangle};

#[derive(Debug, Default)]
pub struct Triangles {
    /// These two are listed anew for each frame.
    pub opaque: Vec<Triangle>,
    pub translucent: Vec<Triangle>,
    /// Those of the levels that stand still. They may be millions, so they are kept until one of those
    /// changes.
    pub standing: Vec<Triangle>,
    /// Whether the GPU has those.
    pub is_standing_uploaded: bool,
    /// The levels that stand still now, and those that are listed.
    levels: [Vec<(ColliderId, Pose, Rgba)>; 2],
}

impl Triangles {
    pub fn clear(&mut self) {
        self.opaque.clear();
        self.translucent.clear();
        self.levels[0].clear();
    }

    /// Adds a collider that is made of triangles. The `instance` has its poses and its colour.
    pub fn add(&mut self, collider: &ColliderView<'_>, instance: ShapeInstance) {
        let is_level = matches!(collider.shape, ShapeView::Parts(parts) if parts.is_level());
        if collider.is_translucent {
            list(collider, instance, &mut self.translucent);
        } else if is_level && instance.pose == instance.previous {
            self.levels[0].push((collider.id, instance.pose, instance.colour));
        } else {
            list(collider, instance, &mut self.opaque);
        }
    }

    /// Lists the levels that stand still again, if they have changed.
    pub fn finish(&mut self, simulation: &dyn Simulation) -> Result<(), Error> {
        let [now, listed] = &mut self.levels;
        if now == listed {
            return Ok(());
        }
        listed.clone_from(now);
        self.standing.clear();
        self.is_standing_uploaded = false;
        let mut levels = now.iter().peekable();
        simulation.for_each_collider_view(&mut |collider| {
            if let Some(&(_, pose, colour)) = levels.next_if(|level| level.0 == collider.id) {
                list(
                    collider,
                    ShapeInstance { pose, previous: pose, size: [0.0; 4], colour },
                    &mut self.standing,
                );
            }
        })
    }
}

fn list(collider: &ColliderView<'_>, instance: ShapeInstance, triangles: &mut Vec<Triangle>) {
    let ShapeView::Parts(parts) = collider.shape else { return };
    parts.for_each_part(&mut |part| {
        if let PartView::Triangle { corners: [first, second, third], edges } = part {
            let bits: u8 = (0..3).map(|edge| u8::from(edges[edge]) << edge).sum();
            let shape = ShapeInstance { size: first.extend(bits.into()).into(), ..instance };
            triangles.push(Triangle { shape, other_corners: [second, third] });
        }
    });
}
