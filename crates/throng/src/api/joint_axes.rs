//! Which axes each kind of joint has, and checking what is set on them.

use std::{f32::consts::PI, ops::Range};

use super::N;
use crate::{
    base::{Error, JointFault, check},
    math::spatial::freedoms,
    state::{Freedom, JointAxis, JointKind, Motor},
};

/// The settings that need no axis to be named.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Limits,
    Spring,
    Motor,
    Friction,
}

impl Setting {
    /// The axes that the setting is for, in a joint of this `kind`.
    pub fn axes(self, kind: JointKind) -> Result<Range<usize>, Error> {
        Ok(match (kind, self) {
            (JointKind::Prismatic | JointKind::Distance, _) => 0..1,
            (JointKind::Wheel, Self::Limits | Self::Spring) => 1..2,
            (JointKind::Spherical, Self::Spring | Self::Friction) => N..freedoms(N),
            (JointKind::Revolute | JointKind::Wheel | JointKind::Spherical, _) => N..N + 1,
            (JointKind::Target, Self::Motor) => 0..N,
            (JointKind::General, _) => return Err(JointFault::Lacks("main axis; name the axis").into()),
            (_, Self::Limits) => return Err(JointFault::Lacks("limits").into()),
            (_, Self::Spring) => return Err(JointFault::Lacks("spring").into()),
            (_, Self::Motor) => return Err(JointFault::Lacks("motor").into()),
            (_, Self::Friction) => return Err(JointFault::Lacks("friction").into()),
        })
    }
}

/// The index of an `axis` that a user may set in a joint of this `kind`.
pub(super) fn axis_index(kind: JointKind, axis: JointAxis) -> Result<usize, Error> {
    match kind {
        JointKind::Distance if axis != JointAxis::X => Err(JointFault::Lacks("axis but x").into()),
        JointKind::Target | JointKind::Ignore => Err(JointFault::Lacks("axes to set").into()),
        _ => axis.index(N),
    }
}

/// The axes of a joint of this `kind`, before anything is set.
pub(super) fn default_freedoms(kind: JointKind) -> [Freedom; 6] {
    std::array::from_fn(|axis| {
        let is_free = match kind {
            JointKind::Fixed | JointKind::General => false,
            JointKind::Revolute => axis == N,
            JointKind::Prismatic => axis == 0,
            JointKind::Wheel => axis == 1 || axis == N,
            JointKind::Spherical => axis >= N,
            JointKind::Distance | JointKind::Target | JointKind::Ignore => true,
        };
        if is_free { Freedom::FREE } else { Freedom::LOCKED }
    })
}

/// Checks a joint's axes, and fills in what they leave to it. `length` gives the distance between its
/// anchors.
pub(super) fn complete(kind: JointKind, axes: &mut [Freedom], length: impl Fn() -> f32) -> Result<(), Error> {
    for (index, freedom) in axes.iter_mut().enumerate() {
        if let Some(spring) = &mut freedom.spring {
            spring.rest.get_or_insert_with(|| if kind == JointKind::Distance { length() } else { 0.0 });
        }
        if kind == JointKind::Target && index < N {
            // A target joint always has a servo, though that may have no force.
            freedom.motor.get_or_insert(Motor::position(0.0, 0.0)).position = Some(0.0);
        }
        *freedom = freedom.checked()?;
        if let (JointKind::Distance, Some([_, max])) = (kind, freedom.limits) {
            check::not_negative("greatest length", max)?;
        }
        if let (true, Some([min, max])) = (index > N, freedom.limits) {
            check::within(
                "nearest swing that the limits allow",
                0.0_f32.clamp(min, max),
                -3.0..=3.0,
                "within 3 radians",
            )?;
        }
    }
    Ok(())
}

pub(super) fn check_swing(max_swing: Option<f32>, kind: JointKind) -> Result<Option<f32>, Error> {
    if max_swing.is_some() && matches!(kind, JointKind::Distance | JointKind::Target | JointKind::Ignore) {
        return Err(JointFault::Lacks("cone").into());
    }
    let check = |angle| check::within("cone's half-angle", angle, 0.0..=PI, "from 0 to π");
    max_swing.map(check).transpose()
}

pub(super) fn check_strength([force, torque]: [f32; 2]) -> Result<[f32; 2], Error> {
    Ok([check::strength("breaking force", force)?, check::strength("breaking torque", torque)?])
}
