//! Converts a 3D scene's values to the types of Rapier and parry.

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

/// Returns the rotation that an angular velocity makes in `time` seconds.
pub fn rotation_over(spin: Spin, time: f32) -> Quaternion {
    Quaternion::from_scaled_axis(Vector::from(spin) * time)
}

/// Sets a body's angular velocity. Spheres and cubes feel no gyroscopic torque, so Rapier is spared that
/// work.
pub fn with_angular_velocity(body: RigidBodyBuilder, spin: Spin) -> RigidBodyBuilder {
    body.angvel(spin.into()).gyroscopic_forces_enabled(false)
}

pub fn rotation_and_spin(body: &RigidBody) -> (Rotation, Spin) {
    (body.rotation().to_array(), body.angvel().into())
}

/// Returns the kinetic energy of rotation, `ω · I ω / 2` with `ω` in the body's frame, in joules.
pub fn rotational_energy(mass: &MassProperties, rotation: Rotation, spin: Spin) -> f32 {
    let local = Quaternion::from_array(rotation).inverse() * Vector::from(spin);
    local.dot(mass.reconstruct_inertia_matrix() * local) / 2.0
}
