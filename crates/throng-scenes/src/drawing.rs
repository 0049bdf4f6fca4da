//! What a renderer needs to draw a running scene. The interface is the same in 2D and 3D: a 2D scene lies in
//! the plane z = 0.

use glam::{Quat, Vec3};
use throng::{ColliderId, Error};

use crate::{Appearance, Bounds, PartView, Parts};

/// A running scene that can be drawn.
pub trait Drawable {
    /// Calls `visit` with each enabled collider.
    fn for_each_collider_view(&self, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error>;

    /// The same, but for the *dots*: the moving bodies that are only a trigger ball.
    fn for_each_view_but_dots(&self, visit: &mut dyn FnMut(&ColliderView<'_>)) -> Result<(), Error>;

    /// Calls `visit` with the dots, a few hundred at a time.
    fn for_each_dot_batch(&self, visit: &mut dyn FnMut(DotBatch<'_>)) -> Result<(), Error>;

    /// A number that changes whenever a dot comes or goes. While it stays, the dots keep their order.
    fn dot_revision(&self) -> u64;

    /// Calls `visit` with the particles, a few hundred at a time. Their order changes from step to step.
    fn for_each_particle_batch(&self, visit: &mut dyn FnMut(&[ParticleView]));

    /// Calls `visit` with each particle.
    fn for_each_particle_view(&self, visit: &mut dyn FnMut(&ParticleView)) {
        self.for_each_particle_batch(&mut |particles| particles.iter().for_each(&mut *visit));
    }

    /// Calls `visit` with the two ends of each contact's normal.
    fn for_each_contact(&self, visit: &mut dyn FnMut([Vec3; 2]));

    /// Calls `visit` with each line of the scene's joints.
    fn for_each_joint_line(&self, visit: &mut dyn FnMut(JointLine));

    /// Calls `visit` with each cell or node of the spatial index, and its depth.
    fn for_each_cell(&self, visit: &mut dyn FnMut(Bounds, u32));

    /// The region that a camera should show at first. It surrounds what moves, as it was when the scene
    /// started, and never changes.
    fn view_bounds(&self) -> Bounds;

    /// The box round every collider and particle, or the [view bounds](Self::view_bounds) if there are none.
    fn bounds(&self) -> Result<Bounds, Error> {
        let mut all = Bounds::EMPTY;
        self.for_each_collider_view(&mut |collider| all = all.union(collider.bounds()))?;
        self.for_each_particle_view(&mut |particle| {
            all = all.union(Bounds::point(particle.position).grown(particle.radius))
        });
        Ok(all.framed(self.view_bounds()))
    }

    /// Like [`bounds`](Self::bounds), but leaves out whatever has fallen past the view bounds and past
    /// everything that could stop it.
    fn bounds_in_play(&self) -> Result<Bounds, Error>;
}

/// A collider as it is drawn, in world space.
#[derive(Clone, Copy, Debug)]
pub struct ColliderView<'a> {
    /// The collider's handle.
    pub id: ColliderId,
    /// The shape, in its own frame.
    pub shape: ShapeView<'a>,
    /// The position of the shape's origin.
    pub position: Vec3,
    /// The rotation of the shape. It may be the identity for a trigger ball, whose rotation is not drawn.
    pub rotation: Quat,
    /// What decides the collider's colour.
    pub appearance: Appearance,
    /// Whether the collider's body is asleep.
    pub is_asleep: bool,
    /// Whether other things should show through the collider. That is so for a trigger that is static, or
    /// that shares its body with other colliders.
    pub is_translucent: bool,
    /// Whether the collider is a 3D slab at the edge of the view bounds. Only the [backdrop](is_backdrop)
    /// faces of a wall are opaque.
    pub is_wall: bool,
}

/// A shape of either dimension. A segment is a capsule of radius zero.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the engine's shapes")]
pub enum ShapeView<'a> {
    Ball { radius: f32 },
    Cuboid { half_extents: Vec3 },
    Capsule { a: Vec3, b: Vec3, radius: f32 },
    Polygon(&'a [[f32; 2]]),
    Parts(&'a dyn Parts),
}

/// Some dots as they are drawn. The slices are equally long.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say what the fields are")]
pub struct DotBatch<'a> {
    pub positions: &'a [Vec3],
    pub radii: &'a [f32],
    pub are_overlapping: &'a [bool],
}

/// A particle as it is drawn.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the names say what the fields are")]
pub struct ParticleView {
    pub position: Vec3,
    pub radius: f32,
    pub velocity: Vec3,
    pub is_water: bool,
}

/// One of the lines with which a joint is drawn.
#[derive(Clone, Copy, Debug)]
pub struct JointLine {
    /// The line's ends, in world space.
    pub ends: [Vec3; 2],
    /// The velocity of the joint's second body, with which a renderer can move the line between steps.
    pub velocity: Vec3,
}

impl ColliderView<'_> {
    /// Transforms a point from the shape's frame to world space.
    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    /// The collider's axis-aligned bounding box. The box of a round shape extends along z even in 2D.
    pub fn bounds(&self) -> Bounds {
        match self.shape {
            ShapeView::Ball { radius } => Bounds::point(self.position).grown(radius),
            ShapeView::Cuboid { half_extents } => {
                let half_extents = glam::Mat3::from_quat(self.rotation).abs() * half_extents;
                Bounds { min: self.position - half_extents, max: self.position + half_extents }
            }
            ShapeView::Capsule { a, b, radius } => {
                Bounds::point(self.to_world(a)).union(Bounds::point(self.to_world(b))).grown(radius)
            }
            ShapeView::Polygon(vertices) => vertices
                .iter()
                .map(|&[x, y]| Bounds::point(self.to_world(Vec3::new(x, y, 0.0))))
                .fold(Bounds::EMPTY, Bounds::union),
            ShapeView::Parts(parts) => {
                let mut all = Bounds::EMPTY;
                parts.for_each_part(&mut |part| {
                    all = match self.of_part(part) {
                        Ok(view) => all.union(view.bounds()),
                        Err(corners) => corners.map(Bounds::point).into_iter().fold(all, Bounds::union),
                    }
                });
                all
            }
        }
    }

    /// One of the collider's parts as a collider of its own or, if it is a triangle, its corners in world
    /// space.
    pub fn of_part(&self, part: PartView) -> Result<Self, [Vec3; 3]> {
        match part {
            PartView::Segment([a, b]) => {
                Ok(Self { shape: ShapeView::Capsule { a, b, radius: 0.0 }, ..*self })
            }
            PartView::Cell { center, half_extents } => Ok(Self {
                shape: ShapeView::Cuboid { half_extents },
                position: self.to_world(center),
                ..*self
            }),
            PartView::Triangle { corners, .. } => Err(corners.map(|corner| self.to_world(corner))),
        }
    }
}

/// Whether the face of a wall or floor with this `point` and `normal` is drawn opaque. Only faces that look
/// towards `focus`, the centre of the scene, are opaque, so that a pen never hides its contents.
pub fn is_backdrop(point: Vec3, normal: Vec3, focus: Vec3) -> bool {
    normal.dot(focus - point) > 0.0
}
