//! The 2D world. Rotations are angles in radians. Angles, angular velocities and torques are positive
//! anticlockwise.

#[cfg(feature = "scene-file")]
mod convert;
mod figure;
mod joints;
#[cfg(feature = "snapshot-bytes")]
mod stored;

pub use self::figure::Figure;
use self::joints::joint_frame;
pub use crate::geometry::{
    Part, Tiles,
    d2::{Chain, Polygon, Shape},
};
use crate::math::d2::D2 as Dim;

const N: usize = 2;

/// The types that the API takes for a rotation, and for an angular velocity or a torque.
macro_rules! input {
    (Rotation) => {
        f32
    };
    (Angular) => {
        f32
    };
}

/// The types that the API returns.
macro_rules! output {
    (Rotation) => {
        f32
    };
    (Angular) => {
        f32
    };
    (Inertia) => {
        f32
    };
}

#[path = "../api/mod.rs"]
#[allow(clippy::useless_conversion, reason = "3D converts its rotations and spins")]
mod api;

#[cfg(feature = "scene-file")]
pub use api::Scene;
pub use api::{
    Attractor, Blast, Body, BodyPose, Collider, Collision, Hit, Joint, Manifold, ManifoldPoint, Particle,
    ParticleHit, ParticleImpact, Penetration, Poses, QueryFilter, Ray, Slid, Slide, Snapshot, Stroke,
    Subject, SweptHit, ThingHit, Things, Touch, TriggerHit, World,
};

impl Collider {
    /// A [`Shape::Polygon`].
    pub fn polygon(polygon: Polygon) -> Self {
        Self::new(Shape::Polygon(polygon))
    }

    /// A [`Shape::Chain`].
    pub fn chain(chain: Chain) -> Self {
        Self::new(Shape::Chain(chain))
    }

    /// A [`Shape::Segment`].
    pub fn segment(a: impl Into<[f32; 2]>, b: impl Into<[f32; 2]>) -> Self {
        Self::new(Shape::Segment { a: a.into(), b: b.into() })
    }
}

impl BodyPose {
    /// The rotation as an angle from −π to π. This takes ten times as long as reading the rest of a pose.
    pub fn angle(&self) -> f32 {
        libm::atan2f(self.rotation[1], self.rotation[0])
    }
}
