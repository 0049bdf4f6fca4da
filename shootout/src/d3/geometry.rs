//! A 3D scene's values in the types of Rapier and parry.

use rapier3d::{
    math::{Rotation as Quaternion, Vector},
    prelude::{MassProperties, Pose, RigidBody, RigidBodyBuilder, SharedShape},
};
use throng_scenes::d3::Shape;

use super::{N, Rotation, Spin};

pub fn shape(shape: &Shape) -> SharedShape {
    match *shape {
        Shape::Ball { radius } => SharedShape::ball(radius),
        Shape::Cuboid { half_extents: [x, y, z] } => SharedShape::cuboid(x, y, z),
        ref other => panic!("no built-in scene has a {other:?}"),
    }
}

pub fn pose(position: [f32; N], rotation: Rotation) -> Pose {
    Pose::from_parts(position.into(), Quaternion::from_array(rotation))
}

/// The rotation that a spin makes in so many seconds.
pub fn turn(spin: Spin, time: f32) -> Quaternion {
    Quaternion::from_scaled_axis(Vector::from(spin) * time)
}

/// Spheres and cubes feel no gyroscopic force, so Rapier is spared the work.
pub fn spinning(body: RigidBodyBuilder, spin: Spin) -> RigidBodyBuilder {
    body.angvel(spin.into()).gyroscopic_forces_enabled(false)
}

pub fn rotation_and_spin(body: &RigidBody) -> (Rotation, Spin) {
    (body.rotation().to_array(), body.angvel().into())
}

/// In joules.
pub fn spin_energy(mass: &MassProperties, rotation: Rotation, spin: Spin) -> f32 {
    let local: Vector = Quaternion::from_array(rotation).inverse() * Vector::from(spin);
    local.dot(mass.reconstruct_inertia_matrix() * local) / 2.0
}
