//! What a joint does along an axis. These mirror the engine's types, so that they can be reflected.

use bevy_reflect::prelude::*;

/// A damped spring along a joint's axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[must_use]
pub struct Spring {
    /// The frequency at which the joint's two bodies would swing if nothing else held them, in hertz.
    pub frequency: f32,
    /// At 1 the spring just does not overshoot.
    pub damping_ratio: f32,
    /// The position at which it is slack. By default that is zero, or a distance joint's first length.
    pub rest: Option<f32>,
}

impl Spring {
    /// A spring of this frequency, in hertz, and this damping ratio.
    pub const fn new(frequency: f32, damping_ratio: f32) -> Self {
        Self { frequency, damping_ratio, rest: None }
    }

    /// Sets the position at which the spring is slack.
    pub const fn with_rest(self, position: f32) -> Self {
        Self { rest: Some(position), ..self }
    }
}

/// A motor along a joint's axis. It uses as much of its force as it needs.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[must_use]
pub struct Motor {
    /// The speed to keep or, with a `position`, the greatest speed at which to go there.
    pub speed: f32,
    /// The position to go to and hold, if any.
    pub position: Option<f32>,
    /// The greatest force, or about an angular axis the greatest torque.
    pub max_force: f32,
}

impl Motor {
    /// A motor that keeps a speed. At a speed of zero it is a brake.
    pub const fn speed(speed: f32, max_force: f32) -> Self {
        Self { speed, position: None, max_force }
    }

    /// A servo, which goes to a position and holds it.
    pub const fn position(position: f32, max_force: f32) -> Self {
        Self { speed: f32::MAX, position: Some(position), max_force }
    }

    /// Sets the greatest speed at which a servo goes to its position.
    pub const fn with_max_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

/// All that acts along one axis. On an angular axis, positions are in radians and forces are torques.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Freedom {
    /// The least and the greatest position. If they are equal, the axis is locked there.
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

    /// An axis that only a motor acts on.
    pub const fn driven(motor: Motor) -> Self {
        Self { motor: Some(motor), ..Self::FREE }
    }
}

/// One way in which a joint's second body can move relative to its first. X is the joint's `axis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
pub enum JointAxis {
    /// Travel along x.
    X,
    /// Travel along y.
    Y,
    /// Travel along z, in 3D.
    Z,
    /// The angle in 2D, and the twist about x in 3D.
    Angle,
    /// The swing about y, in 3D. This steers a wheel.
    SwingY,
    /// The swing about z, in 3D.
    SwingZ,
}

impl From<Spring> for throng::Spring {
    fn from(spring: Spring) -> Self {
        let mut converted = Self::new(spring.frequency, spring.damping_ratio);
        converted.rest = spring.rest;
        converted
    }
}

impl From<Motor> for throng::Motor {
    fn from(motor: Motor) -> Self {
        let mut converted = Self::speed(motor.speed, motor.max_force);
        converted.position = motor.position;
        converted
    }
}

impl From<Freedom> for throng::Freedom {
    fn from(freedom: Freedom) -> Self {
        let mut converted = Self::FREE.friction(freedom.friction);
        converted.limits = freedom.limits;
        converted.spring = freedom.spring.map(Into::into);
        converted.motor = freedom.motor.map(Into::into);
        converted
    }
}

impl From<JointAxis> for throng::JointAxis {
    fn from(axis: JointAxis) -> Self {
        match axis {
            JointAxis::X => Self::X,
            JointAxis::Y => Self::Y,
            JointAxis::Z => Self::Z,
            JointAxis::Angle => Self::Angle,
            JointAxis::SwingY => Self::SwingY,
            JointAxis::SwingZ => Self::SwingZ,
        }
    }
}
