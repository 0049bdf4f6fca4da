//! Converts a 3D scene's values to the types of Rapier and parry.

use rapier3d::{
    math::{Rotation as Quaternion, Vector},
    parry::{
        query::sat,
        shape::{Cuboid, TriMeshFlags},
    },
    prelude::{
        GenericJointBuilder, JointAxesMask, JointAxis, MassProperties, Pose, RigidBody, RigidBodyBuilder,
        SharedShape,
    },
};
use throng_scenes::d3::Shape;

use super::{N, Rotation, Spin};

pub fn shape(shape: &Shape) -> SharedShape {
    let vectors = |points: &[[f32; N]]| -> Vec<Vector> { points.iter().map(|&point| point.into()).collect() };
    match *shape {
        Shape::Ball { radius } => SharedShape::ball(radius),
        Shape::Cuboid { half_extents: [x, y, z] } => SharedShape::cuboid(x, y, z),
        Shape::Capsule { a, b, radius } => SharedShape::capsule(a.into(), b.into(), radius),
        Shape::Hull { ref points } => SharedShape::convex_hull(&vectors(points)).expect("it has a volume"),
        Shape::Mesh { ref vertices, ref triangles } => SharedShape::trimesh_with_flags(
            vectors(vertices),
            triangles.clone(),
            TriMeshFlags::FIX_INTERNAL_EDGES,
        )
        .expect("it has triangles"),
        _ => panic!("no race has {shape:?}"),
    }
}

/// Every 3D shape has a volume, from which Rapier works out its mass.
pub fn mass_without_volume(_: &Shape) -> Option<MassProperties> {
    None
}

pub fn pose(position: [f32; N], rotation: Rotation) -> Pose {
    Pose::from_parts(position.into(), Quaternion::from_array(rotation))
}

/// Returns the rotation of a joint's frame on A, which takes x to the joint's axis. Unless it is given, that
/// is z for a hinge, and x otherwise.
pub fn joint_frame(axis: Option<[f32; N]>, is_hinge: bool) -> Quaternion {
    let axis = axis.map_or(if is_hinge { Vector::Z } else { Vector::X }, Vector::from);
    Quaternion::from_rotation_arc(Vector::X, axis.normalize())
}

/// Splits a rotation into a twist about x and the swing that then moves x, and returns their angles.
pub fn twist_and_swing(rotation: Quaternion) -> [f32; 2] {
    let [x, y, z, w] = rotation.to_array();
    [libm::atan2f(x, w), libm::atan2f(libm::hypotf(y, z), libm::hypotf(x, w))].map(|half| 2.0 * half)
}

/// Returns the rotation that an angular velocity makes in `time` seconds.
pub fn rotation_over(spin: Spin, time: f32) -> Quaternion {
    Quaternion::from_scaled_axis(Vector::from(spin) * time)
}

/// Sets a body's angular velocity. Spheres and cubes feel no gyroscopic torque, so the races spare Rapier
/// that work.
pub fn with_angular_velocity(body: RigidBodyBuilder, spin: Spin, is_gyroscopic: bool) -> RigidBodyBuilder {
    body.angvel(spin.into()).gyroscopic_forces_enabled(is_gyroscopic)
}

/// Keeps a joint's x axis within a cone of this half-angle. Two coupled axes share the first one's limits,
/// and without the coupling the cone would be a pyramid.
pub fn with_cone(joint: GenericJointBuilder, swing: f32) -> GenericJointBuilder {
    joint.coupled_axes(JointAxesMask::ANG_Y | JointAxesMask::ANG_Z).limits(JointAxis::AngY, [-swing, swing])
}

pub fn rotation_and_spin(body: &RigidBody) -> (Rotation, Spin) {
    (body.rotation().to_array(), body.angvel().into())
}

/// Returns the kinetic energy of rotation, `ω · I ω / 2` with `ω` in the body's frame, in joules.
pub fn rotational_energy(mass: &MassProperties, rotation: Rotation, spin: Spin) -> f32 {
    let local = Quaternion::from_array(rotation).inverse() * Vector::from(spin);
    local.dot(mass.reconstruct_inertia_matrix() * local) / 2.0
}

/// Returns the separation of two cuboids along their best axis, which is negative if they overlap. `pose` is
/// that of `b` in the frame of `a`.
pub fn cuboid_separation(a: &Cuboid, b: &Cuboid, pose: &Pose) -> f32 {
    let axes = [
        sat::cuboid_cuboid_find_local_separating_normal_oneway(a, b, pose),
        sat::cuboid_cuboid_find_local_separating_normal_oneway(b, a, &pose.inverse()),
        sat::cuboid_cuboid_find_local_separating_edge_twoway(a, b, pose),
    ];
    axes.into_iter().map(|(separation, _)| separation).max_by(f32::total_cmp).expect("there are axes")
}

pub fn is_hull(shape: &Shape) -> bool {
    matches!(shape, Shape::Hull { .. })
}
