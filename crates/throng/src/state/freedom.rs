//! What a joint does along each of its axes.

use crate::base::{Error, JointFault, check};

/// The kinds of joint. Each is a choice of which [axes](JointAxis) are locked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JointKind {
    /// A weld: every axis is locked.
    Fixed,
    /// A hinge: only the angle is free.
    Revolute,
    /// A slider: only x is free.
    Prismatic,
    /// A rod, a rope or a spring. Its one axis, x, is the distance between its anchors.
    Distance,
    /// A wheel on its suspension: y and the angle are free.
    Wheel,
    /// A ball and socket: every rotation is free. In 2D that is a hinge.
    Spherical,
    /// Drags one body's anchor towards a point in the world.
    Target,
    /// Every axis is locked unless it is given a [`Freedom`].
    General,
    /// Holds nothing, and only keeps two bodies from colliding.
    Ignore,
}

/// One way in which body B can move relative to body A. The axes are those of the joint's frame on A, whose x
/// is the joint's `axis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JointAxis {
    /// Travel along x.
    X,
    /// Travel along y.
    Y,
    /// Travel along z, in 3D.
    Z,
    /// The angle in 2D, and the twist about x in 3D. It counts whole turns.
    Angle,
    /// How far B's x axis has swung about y, in 3D.
    SwingY,
    /// How far B's x axis has swung about z, in 3D.
    SwingZ,
}

impl JointAxis {
    /// The axis' place among a joint's, in which the linear ones come first.
    pub(crate) fn index(self, dimensions: usize) -> Result<usize, Error> {
        match self {
            _ if dimensions == 3 => Ok(self as usize),
            Self::X | Self::Y => Ok(self as usize),
            Self::Angle => Ok(2),
            _ => Err(JointFault::Lacks("z axis or swing in 2D").into()),
        }
    }
}

/// What a joint does along one [axis](JointAxis). On an angular axis, positions are in radians and forces are
/// torques. Limits, friction, a spring and a motor may all act at once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Freedom {
    /// The least and the greatest position. If the two are equal, the axis is locked there.
    pub limits: Option<[f32; 2]>,
    /// The greatest force with which the axis resists moving.
    pub friction: f32,
    /// A spring along the axis.
    pub spring: Option<Spring>,
    /// A motor along the axis.
    pub motor: Option<Motor>,
}

impl Freedom {
    /// An axis along which nothing acts.
    pub const FREE: Self = Self { limits: None, friction: 0.0, spring: None, motor: None };
    /// An axis that is held at zero.
    pub const LOCKED: Self = Self { limits: Some([0.0; 2]), ..Self::FREE };

    /// Keeps the position from `min` to `max`. Either may be infinite.
    pub fn limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Resists motion with up to this force.
    pub fn friction(self, force: f32) -> Self {
        Self { friction: force, ..self }
    }

    /// Adds a spring.
    pub fn spring(self, spring: Spring) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Adds a motor.
    pub fn motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.limits.is_some_and(|[min, max]| min == max)
    }

    /// Checks a user's values. An infinite bound becomes the greatest finite one.
    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        if let Some([min, max]) = &mut self.limits {
            [*min, *max] = [check::bound("lower limit", *min)?, check::bound("upper limit", *max)?];
            if min > max {
                return Err(JointFault::InvertedLimits(*min, *max).into());
            }
            check::offset("nearest position that the limits allow", 0.0_f32.clamp(*min, *max))?;
        }
        self.friction = check::strength("joint friction", self.friction)?;
        if let Some(Spring { frequency, damping_ratio, rest }) = self.spring {
            check::within("spring's frequency", frequency, 0.0..=1e6, "from 0 to 1e6")?;
            check::within("spring's damping ratio", damping_ratio, 0.0..=1e6, "from 0 to 1e6")?;
            check::offset("spring's rest position", rest.unwrap_or(0.0))?;
        }
        if let Some(Motor { speed, position, max_force }) = &mut self.motor {
            *max_force = check::strength("motor's greatest force", *max_force)?;
            *speed = match position.map(|position| check::offset("motor's position", position)).transpose()? {
                Some(_) => check::strength("motor's greatest speed", *speed)?,
                None => check::offset("motor's speed", *speed)?,
            };
        }
        Ok(self)
    }
}

/// A damped spring along a joint's axis.
///
/// Its frequency is that at which the joint's two bodies would oscillate if nothing else held them, so its
/// stiffness follows from their masses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Spring {
    /// The frequency, in hertz.
    pub frequency: f32,
    /// At 1 the spring just does not overshoot. At 0 it swings on, though one of over about 3 Hz fades.
    pub damping_ratio: f32,
    /// The position at which the spring is slack. By default that is zero, or a distance joint's length when
    /// it is first given a spring. A spring that replaces another keeps that one's.
    pub rest: Option<f32>,
}

impl Spring {
    /// A spring of this frequency, in hertz, and this damping ratio.
    pub fn new(frequency: f32, damping_ratio: f32) -> Self {
        Self { frequency, damping_ratio, rest: None }
    }

    /// Sets the position at which the spring is slack.
    pub fn rest(self, position: f32) -> Self {
        Self { rest: Some(position), ..self }
    }
}

/// A motor along a joint's axis. It uses as much of its force as it needs, whatever the masses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Motor {
    /// The speed to keep or, with a `position`, the greatest speed at which to go there.
    pub speed: f32,
    /// The position to go to and hold, if any.
    pub position: Option<f32>,
    /// The greatest force, or on an angular axis the greatest torque. It may be infinite.
    pub max_force: f32,
}

impl Motor {
    /// A motor that keeps a speed. At a speed of zero it is a brake.
    pub fn speed(speed: f32, max_force: f32) -> Self {
        Self { speed, position: None, max_force }
    }

    /// A servo, which goes to a position and holds it.
    pub fn position(position: f32, max_force: f32) -> Self {
        Self { speed: f32::MAX, position: Some(position), max_force }
    }

    /// Sets the greatest speed at which a servo goes to its position.
    pub fn max_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}
