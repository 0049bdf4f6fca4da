//! The 3D world. A rotation is a quaternion, `[x, y, z, w]`, which is normalised on the way in. Spins
//! and torques are vectors in world space, by the right-hand rule.

#[cfg(feature = "scene-file")]
mod convert;
mod figure;
mod locks;

pub use self::figure::Figure;
pub use crate::geometry::d3::Shape;
use crate::math::d3::D3 as Dim;

const N: usize = 3;

/// What the API takes for a rotation, and for a spin or a torque.
macro_rules! input {
    (Rotation) => { impl Into<[f32; 4]> };
    (Spin) => { impl Into<[f32; 3]> };
}

/// What it gives back.
macro_rules! output {
    (Rotation) => {
        [f32; 4]
    };
    (Spin) => {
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
    Attractor, Body, Collider, Collision, Hit, Particle, ParticleHit, QueryFilter, Snapshot, Stroke, Subject,
    TriggerHit, World,
};
