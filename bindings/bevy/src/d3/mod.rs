//! 3D physics. Angular velocities and torques are vectors in the world's frame, by the right-hand rule.

mod collider;
#[cfg(feature = "mesh")]
mod mesh;
mod shape;
mod space;

#[path = "../api/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the API is written once and compiled for each dimension")]
mod api;

/// The engine's own 3D types, for use with [`PhysicsWorld`].
pub use throng::d3 as engine;

pub use self::{api::*, collider::Collider};
