//! Between Bevy's transforms and the engine's poses. In 3D they are alike, and 2D has the same functions.

use bevy_math::{DMat3, DQuat, DVec3, Dir3, Mat3, Quat, Vec3};
use throng::{BodyId, Error, JointId};

use super::{api::Refusal, engine};

pub const N: usize = 3;
pub type Vector = Vec3;
pub type Direction = Dir3;
pub type Matrix = Mat3;
pub type Rotation = Quat;
/// An angular velocity or a torque.
pub type Angular = Vec3;

#[inline]
pub fn to_vector(point: Vec3) -> Vector {
    point
}

#[inline]
pub fn moved_to(_: Vec3, position: Vector) -> Vec3 {
    position
}

pub fn moved_precisely(_: DVec3, position: Vector) -> DVec3 {
    position.as_dvec3()
}

pub fn simulated_scale(scale: Vec3) -> Vec3 {
    scale
}

pub fn to_spin(angular: Angular) -> DVec3 {
    angular.as_dvec3()
}

pub fn to_matrix(matrix: DMat3) -> Matrix {
    matrix.as_mat3()
}

#[inline]
pub fn is_simulated(_: Quat) -> bool {
    true
}

pub fn simulated_part(rotation: DQuat) -> DQuat {
    rotation
}

pub fn to_rotation(turn: DQuat) -> Rotation {
    turn.as_quat()
}

pub fn from_rotation(rotation: impl Into<[f32; 4]>) -> DQuat {
    Quat::from_array(rotation.into()).as_dquat().normalize()
}

#[inline]
pub fn from_pose(rotation: [f32; 4]) -> Quat {
    Quat::from_array(rotation)
}

/// A torque in the world, from one in the frame of a body.
pub fn turned_angular(rotation: DQuat, torque: Angular) -> Angular {
    (rotation * torque.as_dvec3()).as_vec3()
}

pub fn lock_rotation(world: &mut engine::World, body: BodyId, locks: [bool; 3]) -> Result<(), Error> {
    world.set_locked_axes(body, locks)
}

#[cfg(feature = "debug-plugin")]
pub fn draw(figure: engine::Figure, color: bevy_color::Color, gizmos: &mut super::api::DebugGizmos) {
    match figure {
        engine::Figure::Line { from, to } => gizmos.line(from.into(), to.into(), color),
        engine::Figure::Circle { center, normal, radius } => {
            let facing = Quat::from_rotation_arc(Vec3::Z, normal.into());
            gizmos.circle(bevy_math::Isometry3d::new(center, facing), radius, color);
        }
    }
}

pub fn with_axle_and_swing(
    joint: engine::Joint,
    axle: Option<Vector>,
    swing: Option<f32>,
) -> Result<engine::Joint, Refusal> {
    let joint = axle.into_iter().fold(joint, engine::Joint::local_axle);
    Ok(swing.into_iter().fold(joint, engine::Joint::swing))
}

pub fn set_swing(world: &mut engine::World, joint: JointId, swing: Option<f32>) -> Result<(), Refusal> {
    Ok(world.set_joint_swing(joint, swing)?)
}
