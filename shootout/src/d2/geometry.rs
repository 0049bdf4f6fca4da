//! Converts a 2D scene's values to the types of Rapier and parry.

use rapier2d::{
    math::Rotation as Complex,
    parry::{query::sat, shape::Cuboid},
    prelude::{GenericJointBuilder, MassProperties, Pose, RigidBody, RigidBodyBuilder, SharedShape},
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
        Shape::Capsule { a, b, radius } => SharedShape::capsule(a.into(), b.into(), radius),
        Shape::Segment { a, b } => SharedShape::segment(a.into(), b.into()),
        Shape::Tiles { size, ref cells } => {
            SharedShape::voxels(size.into(), &cells.iter().map(|&cell| cell.into()).collect::<Vec<_>>())
        }
        Shape::Chain { .. } => panic!("no race has a chain"),
    }
}

/// Rapier gives a segment no mass, so one that is centred on its body gets that of a rod of 1 kg.
pub fn mass_without_volume(shape: &Shape) -> Option<MassProperties> {
    let Shape::Segment { a, b } = *shape else { return None };
    Some(MassProperties::new([0.0; N].into(), 1.0, rod_inertia(a, b)))
}

/// Returns the moment of inertia `m l² / 12` of a rod of 1 kg with these ends.
pub fn rod_inertia(a: [f32; N], b: [f32; N]) -> f32 {
    let [x, y] = [b[0] - a[0], b[1] - a[1]];
    (x * x + y * y) / 12.0
}

pub fn pose(position: [f32; N], rotation: Rotation) -> Pose {
    Pose::new(position.into(), rotation)
}

/// Returns the rotation of a joint's frame on A. In a plane an axis changes no angle, so it plays no part.
pub fn joint_frame(_axis: Option<[f32; N]>, _is_hinge: bool) -> Complex {
    Complex::IDENTITY
}

/// Returns the angle of a rotation, and a swing of zero.
pub fn twist_and_swing(rotation: Complex) -> [f32; 2] {
    [rotation.angle(), 0.0]
}

/// Returns the rotation that an angular velocity makes in `time` seconds.
pub fn rotation_over(spin: Spin, time: f32) -> Complex {
    Complex::new(spin * time)
}

pub fn with_angular_velocity(body: RigidBodyBuilder, spin: Spin, _is_gyroscopic: bool) -> RigidBodyBuilder {
    body.angvel(spin)
}

pub fn with_cone(_: GenericJointBuilder, _swing: f32) -> GenericJointBuilder {
    unreachable!("a pivot in 2D has no cone")
}

pub fn rotation_and_spin(body: &RigidBody) -> (Rotation, Spin) {
    (body.rotation().angle(), body.angvel())
}

/// Returns the kinetic energy of rotation, `I ω² / 2`, in joules.
pub fn rotational_energy(mass: &MassProperties, _: Rotation, spin: Spin) -> f32 {
    mass.principal_inertia() * spin * spin / 2.0
}

/// Returns the separation of two cuboids along their best axis, which is negative if they overlap. `pose` is
/// that of `b` in the frame of `a`.
pub fn cuboid_separation(a: &Cuboid, b: &Cuboid, pose: &Pose) -> f32 {
    let axes = [
        sat::cuboid_cuboid_find_local_separating_normal_oneway(a, b, pose),
        sat::cuboid_cuboid_find_local_separating_normal_oneway(b, a, &pose.inverse()),
    ];
    axes.into_iter().map(|(separation, _)| separation).max_by(f32::total_cmp).expect("there are axes")
}

/// Only 3D has hulls.
pub fn is_hull(_: &Shape) -> bool {
    false
}
