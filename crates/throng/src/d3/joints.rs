//! What is particular to joints in 3D: a cone, and a wheel's axle.

use super::{Joint, World, api::Given};
use crate::{
    base::{Error, JointFault, JointId},
    math::{
        self, quaternion,
        spatial::Rotation,
        vector64::{length, normalize},
    },
    state::JointKind,
};

/// A wheel's axle and its suspension must be at least this many radians from parallel.
const MIN_ANGLE: f64 = 1e-3;

impl Joint {
    /// Keeps B's end of the joint's [`axis`](Self::axis) within a cone of this half-angle about A's.
    pub fn swing(mut self, half_angle: f32) -> Self {
        self.max_swing = Some(half_angle);
        self
    }

    /// The direction in the world of a wheel's axle. The suspension is made square to it.
    pub fn axle(mut self, direction: impl Into<[f32; 3]>) -> Self {
        self.axle = Some(Given::World(direction.into()));
        self
    }

    /// As [`axle`](Self::axle), in the chassis' frame.
    pub fn local_axle(mut self, direction: impl Into<[f32; 3]>) -> Self {
        self.axle = Some(Given::Local(direction.into()));
        self
    }
}

/// # Cones
impl World {
    /// The half-angle of the joint's [cone](Joint::swing), if it has one.
    pub fn joint_swing(&self, joint: JointId) -> Result<Option<f32>, Error> {
        self.joint_setup(joint).map(|setup| setup.max_swing)
    }

    /// Sets or removes the joint's cone.
    pub fn set_joint_swing(
        &mut self,
        joint: JointId,
        half_angle: impl Into<Option<f32>>,
    ) -> Result<(), Error> {
        self.change_joint(joint, half_angle.into(), &|_| {})
    }
}

/// The rotation of a joint's frame on A, given its unit `axis` and `axle` in A's frame.
pub(super) fn joint_frame(
    kind: JointKind,
    axis: Option<[f64; 3]>,
    axle: Option<[f64; 3]>,
) -> Result<Rotation<f64>, Error> {
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    if kind != JointKind::Wheel {
        return Ok(shortest_turn_to(axis.unwrap_or(if kind == JointKind::Revolute { z } else { x })));
    }
    let frame = shortest_turn_to(axle.unwrap_or(z));
    let [_, cos, sin] = quaternion::rotate(quaternion::inverse(frame), axis.unwrap_or(y));
    if length([cos, sin]) < MIN_ANGLE {
        return Err(JointFault::ParallelAxes.into());
    }
    let (sin, cos) = libm::sincos(0.5 * libm::atan2(sin + 0.0, cos + 0.0));
    Ok(quaternion::compose(frame, [sin, 0.0, 0.0, cos]))
}

/// The rotation that takes x to a unit vector by the shortest way. To `-x`, that is half a turn about y.
fn shortest_turn_to(direction: [f64; 3]) -> Rotation<f64> {
    let halfway = math::add(direction, [1.0, 0.0, 0.0]);
    let is_opposite = length(halfway) < 1e-8;
    let [w, y, z] = normalize(halfway).filter(|_| !is_opposite).unwrap_or([0.0, 0.0, -1.0]);
    [0.0, -z, y, w]
}
