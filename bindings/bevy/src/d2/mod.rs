//! 2D physics, in the plane of x and y. A body keeps the z of its `Transform`. Angles, angular velocities and
//! torques are positive anticlockwise.

mod collider;
#[cfg(feature = "mesh")]
mod mesh;
mod shape;
mod space;

#[path = "../api/mod.rs"]
#[allow(clippy::useless_conversion, reason = "3D converts its rotations and spins")]
mod api;

/// The engine's own 2D types, for use with [`PhysicsWorld`].
pub use throng::d2 as engine;

pub use self::{api::*, collider::Collider};
