//! The 3D world. A rotation is a quaternion, `[x, y, z, w]`, which is normalised on the way in. Angular
//! velocities and torques are vectors in the world's frame, by the right-hand rule.

#[cfg(feature = "scene-file")]
mod convert;
mod figure;
mod joints;
mod locks;
#[cfg(feature = "snapshot-bytes")]
mod stored;

pub use self::figure::Figure;
use self::joints::joint_frame;
pub use crate::geometry::{
    Part, Tiles,
    d3::{ConvexHull, HeightField, Mesh, Shape},
};
use crate::math::d3::D3 as Dim;

const N: usize = 3;

/// The types that the API takes for a rotation, and for an angular velocity or a torque.
macro_rules! input {
    (Rotation) => { impl Into<[f32; 4]> };
    (Angular) => { impl Into<[f32; 3]> };
}

/// The types that the API returns.
macro_rules! output {
    (Rotation) => {
        [f32; 4]
    };
    (Angular) => {
        [f32; 3]
    };
    (Inertia) => {
        [[f32; 3]; 3]
    };
}

#[path = "../api/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the API is written once and compiled for each dimension")]
mod api;

#[cfg(feature = "scene-file")]
pub use api::Scene;
pub use api::{
    Attractor, Blast, Body, BodyPose, Collider, Collision, Hit, Joint, Manifold, ManifoldPoint, Particle,
    ParticleHit, ParticleImpact, Penetration, Poses, QueryFilter, Ray, Slid, Slide, Snapshot, Stroke,
    Subject, SweptHit, ThingHit, Things, Touch, TriggerHit, World,
};

impl Collider {
    /// A [`Shape::Cylinder`].
    pub fn cylinder(half_height: f32, radius: f32) -> Self {
        Self::new(Shape::Cylinder { half_height, radius })
    }

    /// A [`Shape::Cone`].
    pub fn cone(half_height: f32, radius: f32) -> Self {
        Self::new(Shape::Cone { half_height, radius })
    }

    /// A [`Shape::Hull`].
    pub fn hull(hull: ConvexHull) -> Self {
        Self::new(Shape::Hull(hull))
    }

    /// A [`Shape::Mesh`].
    pub fn mesh(mesh: Mesh) -> Self {
        Self::new(Shape::Mesh(mesh))
    }

    /// A [`Shape::HeightField`].
    pub fn height_field(field: HeightField) -> Self {
        Self::new(Shape::HeightField(field))
    }
}
