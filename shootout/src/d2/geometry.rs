//! Converts a 2D scene's values to the types of Rapier and parry.

use rapier2d::{
    math::Rotation as Complex,
    prelude::{MassProperties, Pose, RigidBody, RigidBodyBuilder, SharedShape},
};
use throng_scenes::d2::Shape;

use super::{N, Rotation, Spin};

pub fn shape(shape: &Shape) -> SharedShape {
    match *shape {
        Shape::Ball { radius } => SharedShape::ball(radius),
        Shape::Cuboid { half_extents: [x, y] } => SharedShape::cuboid(x, y),
        Shape::Polygon { ref vertices } => {
            SharedShape::convex_polyline(vertices.iter().map(|&vertex| vertex.into()).collect())
                .expect("it is convex")
        }
        ref other => panic!("no built-in scene has a {other:?}"),
    }
}

pub fn pose(position: [f32; N], rotation: Rotation) -> Pose {
    Pose::new(position.into(), rotation)
}

/// Returns the rotation that an angular velocity makes in `time` seconds.
pub fn rotation_over(spin: Spin, time: f32) -> Complex {
    Complex::new(spin * time)
}

pub fn with_angular_velocity(body: RigidBodyBuilder, spin: Spin) -> RigidBodyBuilder {
    body.angvel(spin)
}

pub fn rotation_and_spin(body: &RigidBody) -> (Rotation, Spin) {
    (body.rotation().angle(), body.angvel())
}

/// Returns the kinetic energy of rotation, `I ω² / 2`, in joules.
pub fn rotational_energy(mass: &MassProperties, _: Rotation, spin: Spin) -> f32 {
    mass.principal_inertia() * spin * spin / 2.0
}
