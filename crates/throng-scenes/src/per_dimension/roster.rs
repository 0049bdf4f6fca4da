//! Which bodies are drawn as dots, and what never changes about those.

use throng::{BodyId, BodyKind, Error};

use super::{
    N,
    engine::{Shape, World},
};

/// A *dot* is a body that is not static, and whose one collider is a trigger ball at its origin. Large scenes
/// are mostly those, and a position is all that a frame needs to read of one.
#[derive(Default)]
pub struct Roster {
    pub dots: Vec<BodyId>,
    /// The radius of each dot, and the indexes of its body and its collider.
    pub radii: Vec<f32>,
    pub indexes: Vec<[u32; 2]>,
    pub others: Vec<BodyId>,
    /// Counts the changes to the dots.
    pub revision: u64,
}

impl Roster {
    pub fn of(world: &World) -> Result<Self, Error> {
        let mut roster = Self::default();
        world.bodies().try_for_each(|body| roster.add(world, body))?;
        roster.dots.shrink_to_fit();
        roster.radii.shrink_to_fit();
        roster.indexes.shrink_to_fit();
        Ok(roster)
    }

    pub fn add(&mut self, world: &World, body: BodyId) -> Result<(), Error> {
        let mut colliders = world.colliders_of(body)?;
        if let (Some(only), None) = (colliders.next(), colliders.next())
            && let Shape::Ball { radius } = *world.shape(only)?
            && world.is_trigger(only)?
            && world.is_collider_enabled(only)?
            && world.is_body_enabled(body)?
            && world.local_pose(only)?.0 == [0.0; N]
            && world.body_kind(body)? != BodyKind::Static
        {
            self.dots.push(body);
            self.radii.push(radius);
            self.indexes.push([body.index() as u32, only.index() as u32]);
            self.revision += 1;
        } else {
            self.others.push(body);
        }
        Ok(())
    }

    pub fn remove(&mut self, body: BodyId) {
        self.others.retain(|&other| other != body);
        if let Some(index) = self.dots.iter().position(|&dot| dot == body) {
            self.dots.remove(index);
            self.radii.remove(index);
            self.indexes.remove(index);
            self.revision += 1;
        }
    }
}
