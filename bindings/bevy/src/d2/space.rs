//! Between Bevy's transforms, which are 3D, and the engine's plane.

use bevy_math::{DMat3, DQuat, DVec3, Dir2, Mat2, Quat, Vec2, Vec3};
use throng::{BodyId, Error, JointId};

use super::{api::Refusal, engine};

pub const N: usize = 2;
pub type Vector = Vec2;
pub type Direction = Dir2;
pub type Matrix = Mat2;
/// An angle, in radians.
pub type Rotation = f32;
/// An angular velocity or a torque.
pub type Angular = f32;

#[inline]
pub fn to_vector(point: Vec3) -> Vector {
    point.truncate()
}

/// A `translation` that has been moved to `position`, and keeps its depth.
#[inline]
pub fn moved_to(translation: Vec3, position: Vector) -> Vec3 {
    position.extend(translation.z)
}

pub fn moved_precisely(translation: DVec3, position: Vector) -> DVec3 {
    position.as_dvec2().extend(translation.z)
}

/// A game in 2D may well leave the scale of z at zero.
pub fn simulated_scale(scale: Vec3) -> Vec3 {
    if scale.z == 0.0 { scale.with_z(1.0) } else { scale }
}

pub fn to_spin(angular: Angular) -> DVec3 {
    f64::from(angular) * DVec3::Z
}

pub fn to_matrix(matrix: DMat3) -> Matrix {
    Mat2::from_mat3(matrix.as_mat3())
}

/// Whether a rotation turns about z alone.
#[inline]
pub fn is_simulated(rotation: Quat) -> bool {
    rotation.x == 0.0 && rotation.y == 0.0
}

/// The part of a rotation that a body takes: the turn about z that brings up to where the rotation does. So a
/// sprite that is flipped about y has not turned.
pub fn simulated_part(rotation: DQuat) -> DQuat {
    if rotation.x == 0.0 && rotation.y == 0.0 {
        return rotation;
    }
    let up = rotation * DVec3::Y;
    about_z(libm::atan2(-up.x, up.y))
}

/// The angle of a turn about z.
pub fn to_rotation(turn: DQuat) -> Rotation {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    (2.0 * libm::atan2(turn.z, turn.w)) as f32
}

pub fn from_rotation(angle: Rotation) -> DQuat {
    about_z(angle.into())
}

/// The quaternion of a pose's cosine and sine. Its `[z, w]` is parallel to `[sin, 1 + cos]` and to
/// `[1 - cos, sin]`, and this takes the longer.
#[inline]
pub fn from_pose([cos, sin]: [f32; 2]) -> Quat {
    let [z, w] = if cos >= 0.0 { [sin, 1.0 + cos] } else { [1.0 - cos, sin] };
    let scale = 1.0 / (z * z + w * w).sqrt();
    Quat::from_xyzw(0.0, 0.0, z * scale, w * scale)
}

/// A torque in the world, from one in the frame of a body.
pub fn turned_angular(_: DQuat, torque: Angular) -> Angular {
    torque
}

pub fn lock_rotation(world: &mut engine::World, body: BodyId, locks: [bool; 3]) -> Result<(), Error> {
    world.set_rotation_locked(body, locks[2])
}

const ONLY_3D: &str = "only a joint in 3D has an axle or a swing";

pub fn with_axle_and_swing(
    joint: engine::Joint,
    axle: Option<Vector>,
    swing: Option<f32>,
) -> Result<engine::Joint, Refusal> {
    if axle.is_some() || swing.is_some() { Err(ONLY_3D.into()) } else { Ok(joint) }
}

pub fn set_swing(_: &mut engine::World, _: JointId, swing: Option<f32>) -> Result<(), Refusal> {
    swing.map_or(Ok(()), |_| Err(ONLY_3D.into()))
}

#[cfg(feature = "debug-plugin")]
pub fn draw(figure: engine::Figure, color: bevy_color::Color, gizmos: &mut super::api::DebugGizmos) {
    match figure {
        engine::Figure::Line { from, to } => gizmos.line_2d(from.into(), to.into(), color),
        engine::Figure::Circle { center, radius } => {
            drop(gizmos.circle_2d(Vec2::from(center), radius, color))
        }
    }
}

fn about_z(angle: f64) -> DQuat {
    let (sin, cos) = libm::sincos(0.5 * angle);
    DQuat::from_xyzw(0.0, 0.0, sin, cos)
}
