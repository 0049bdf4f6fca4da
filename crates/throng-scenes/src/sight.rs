//! What there is to see of a running scene. It is the same in both dimensions: a 2D scene lies at z = 0.

use glam::{Quat, Vec3};
use throng::{ColliderId, Error};

use crate::{Appearance, Bounds};

/// Looking at a running scene.
pub trait Drawable {
    /// Calls `visit` with each enabled collider.
    fn for_each_collider_view(&self, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error>;

    /// Calls `visit` with the particles, a few hundred at a time, in an order that changes.
    fn for_each_particle_batch(&self, visit: &mut dyn FnMut(&[ParticleView]));

    /// The same, one at a time.
    fn for_each_particle_view(&self, visit: &mut dyn FnMut(&ParticleView)) {
        self.for_each_particle_batch(&mut |grains| grains.iter().for_each(&mut *visit));
    }

    /// Calls `visit` with the two ends of each contact's normal.
    fn for_each_contact(&self, visit: &mut dyn FnMut([Vec3; 2]));

    /// Calls `visit` with each cell or node of the spatial index, and its depth.
    fn for_each_cell(&self, visit: &mut dyn FnMut(Bounds, u32));

    /// Where a camera should look: about what moves, as the scene began.
    fn view_bounds(&self) -> Bounds;

    /// The box round all that there is now, or the stage if there is nothing.
    fn bounds(&self) -> Result<Bounds, Error> {
        let mut all: Bounds = Bounds::EMPTY;
        self.for_each_collider_view(&mut |model| all = all.union(model.bounds()))?;
        self.for_each_particle_view(&mut |grain| {
            all = all.union(Bounds::point(grain.position).grown(grain.radius))
        });
        Ok(all.framed(self.view_bounds()))
    }

    /// The same, without what has fallen past the stage and past all that could stop it.
    fn bounds_in_play(&self) -> Result<Bounds, Error>;
}

/// A collider, where it is in the world.
#[derive(Clone, Copy, Debug)]
pub struct ColliderView<'a> {
    /// Its handle.
    pub id: ColliderId,
    /// Its shape.
    pub shape: ShapeView<'a>,
    /// That of the shape's origin.
    pub position: Vec3,
    /// A trigger ball's may be left out, as it would not show.
    pub rotation: Quat,
    /// What decides its colour.
    pub appearance: Appearance,
    /// Whether its body sleeps.
    pub is_asleep: bool,
    /// Whether it is a trigger that other things should show through: a static one, or one beside other colliders.
    pub is_translucent: bool,
    /// Whether it is a slab at the edge of the stage, of which only the [backdrops](is_backdrop) are opaque.
    pub is_wall: bool,
}

/// A shape of either dimension.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "they are those of the engine's shapes; a segment is a capsule of no radius")]
pub enum ShapeView<'a> {
    Ball { radius: f32 },
    Cuboid { half_extents: Vec3 },
    Capsule { a: Vec3, b: Vec3, radius: f32 },
    Polygon(&'a [[f32; 2]]),
}

/// A particle.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "they are the particle's own")]
pub struct ParticleView {
    pub position: Vec3,
    pub radius: f32,
    pub velocity: Vec3,
}

impl ColliderView<'_> {
    /// Takes a point from the shape's frame to the world's.
    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    /// The least upright box that holds it. That of a round shape has depth even in 2D.
    pub fn bounds(&self) -> Bounds {
        match self.shape {
            ShapeView::Ball { radius } => Bounds::point(self.position).grown(radius),
            ShapeView::Cuboid { half_extents } => {
                let reach: Vec3 = glam::Mat3::from_quat(self.rotation).abs() * half_extents;
                Bounds { min: self.position - reach, max: self.position + reach }
            }
            ShapeView::Capsule { a, b, radius } => {
                Bounds::point(self.to_world(a)).union(Bounds::point(self.to_world(b))).grown(radius)
            }
            ShapeView::Polygon(vertices) => (vertices.iter())
                .map(|&[x, y]| Bounds::point(self.to_world(Vec3::new(x, y, 0.0))))
                .fold(Bounds::EMPTY, Bounds::union),
        }
    }
}

/// Whether a face of a wall or floor hides what is behind it. Only those that look towards `focus`, the
/// middle of the action, do; so a pen never hides what is in it.
pub fn is_backdrop(point: Vec3, normal: Vec3, focus: Vec3) -> bool {
    normal.dot(focus - point) > 0.0
}

/// A vector of either dimension in space.
pub(crate) fn widen<const N: usize>(vector: [f32; N]) -> Vec3 {
    Vec3::new(vector[0], vector[1], vector.get(2).copied().unwrap_or(0.0))
}

/// The other way.
pub(crate) fn narrow<const N: usize>(vector: Vec3) -> [f32; N] {
    std::array::from_fn(|axis| vector[axis])
}
