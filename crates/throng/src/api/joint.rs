//! The description of a joint.

use super::{
    N, Orientation,
    joint_axes::{Setting, axis_index, default_freedoms},
};
use crate::{
    base::{BodyId, Error},
    state::{Freedom, JointAxis, JointKind, Motor, Spring},
};

/// The description of a joint to [add](super::World::add_joint), between the bodies A and B.
///
/// A joint has an *anchor* and a *frame* on each body. Its angles, travel and speeds are B's relative to A,
/// and are zero where the anchors meet and the bodies are turned as they are when it is added. Unless it is
/// told otherwise, both anchors are at B's origin, and the bodies' solids do not collide.
///
/// [`limits`](Self::limits), [`spring`](Self::spring), [`motor`](Self::motor) and
/// [`friction`](Self::friction) act on the axis that the kind leaves free. [`freedom`](Self::freedom) sets
/// any axis.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    pub(super) kind: JointKind,
    pub(super) bodies: [BodyId; 2],
    pub(super) anchors: Option<Given<[[f32; N]; 2]>>,
    pub(super) axis: Option<Given<[f32; N]>>,
    pub(crate) axle: Option<Given<[f32; N]>>,
    pub(super) frames: Option<[Orientation; 2]>,
    /// Tells the whole turns of the angle between the `frames`.
    pub(super) angle: Option<f32>,
    pub(super) freedoms: [Freedom; 6],
    pub(crate) max_swing: Option<f32>,
    pub(super) collides: bool,
    pub(super) strength: [f32; 2],
    pub(super) user_data: u64,
    /// The first setting that the joint's kind does not have.
    pub(super) fault: Option<Error>,
}

/// Something that is given in the world, or in its body's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Given<T> {
    World(T),
    Local(T),
}

impl Joint {
    /// A joint of any kind.
    pub(super) fn new(kind: JointKind, a: BodyId, b: BodyId) -> Self {
        Self {
            kind,
            bodies: [a, b],
            anchors: None,
            axis: None,
            axle: None,
            frames: None,
            angle: None,
            freedoms: default_freedoms(kind),
            max_swing: None,
            collides: false,
            strength: [f32::MAX; 2],
            user_data: 0,
            fault: None,
        }
    }

    /// A weld.
    pub fn fixed(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::Fixed, a, b)
    }

    /// A hinge. In 3D it turns about its [`axis`](Self::axis), which by default is A's z.
    pub fn revolute(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::Revolute, a, b)
    }

    /// A slider along its [`axis`](Self::axis), which by default is A's x.
    pub fn prismatic(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::Prismatic, a, b)
    }

    /// Holds the distance between two anchors, which by default are the bodies' origins.
    ///
    /// With nothing else set it is a rod, as long as the anchors are now apart. With [`limits`](Self::limits)
    /// from zero it is a rope, with a [`spring`](Self::spring) a spring, and with a [`motor`](Self::motor) a
    /// winch.
    pub fn distance(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::Distance, a, b)
    }

    /// A wheel on a chassis. It spins, and travels along its [`axis`](Self::axis), which by default is the
    /// chassis' y. In 3D its axle is the chassis' z by default.
    ///
    /// The spring and the limits are the suspension's, and the motor and the friction are the spin's.
    pub fn wheel(chassis: BodyId, wheel: BodyId) -> Self {
        Self::new(JointKind::Wheel, chassis, wheel)
    }

    /// A ball and socket, which in 2D is a hinge. Its [`axis`](Self::axis), by default A's x, is the middle
    /// of its cone.
    ///
    /// The limits and the motor are those of the twist about that axis. The spring and the friction act on
    /// every rotation.
    pub fn spherical(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::Spherical, a, b)
    }

    /// Drags a body by its [`anchor`](Self::anchor), with up to this force, to a point that
    /// [`set_joint_target`](super::World::set_joint_target) moves. The body is B, and the world is A.
    pub fn target(body: BodyId, max_force: f32) -> Self {
        Self::new(JointKind::Target, body, body).motor(Motor::position(0.0, max_force))
    }

    /// A joint in which every axis is locked, until it is given a [`freedom`](Self::freedom).
    pub fn general(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::General, a, b)
    }

    /// Holds nothing, and only keeps the two bodies' solids from colliding.
    pub fn ignore(a: BodyId, b: BodyId) -> Self {
        Self::new(JointKind::Ignore, a, b)
    }

    /// Puts both anchors at one point of the world.
    pub fn anchor(self, point: impl Into<[f32; N]>) -> Self {
        Self { anchors: Some(Given::World([point.into(); 2])), ..self }
    }

    /// Puts A's anchor and B's at two points of the world.
    pub fn anchors(self, a: impl Into<[f32; N]>, b: impl Into<[f32; N]>) -> Self {
        Self { anchors: Some(Given::World([a.into(), b.into()])), ..self }
    }

    /// Gives each anchor in its own body's frame, from that body's origin.
    pub fn local_anchors(self, a: impl Into<[f32; N]>, b: impl Into<[f32; N]>) -> Self {
        Self { anchors: Some(Given::Local([a.into(), b.into()])), ..self }
    }

    /// The direction in the world of the joint's x axis, or of a wheel's suspension. It may have any length
    /// but zero.
    pub fn axis(self, direction: impl Into<[f32; N]>) -> Self {
        Self { axis: Some(Given::World(direction.into())), ..self }
    }

    /// As [`axis`](Self::axis), in A's frame.
    pub fn local_axis(self, direction: impl Into<[f32; N]>) -> Self {
        Self { axis: Some(Given::Local(direction.into())), ..self }
    }

    /// Gives the rotation of the joint's frame on each body, in place of an axis. The angles are then zero
    /// where the two frames line up, however the bodies are turned now.
    pub fn local_frames(self, a: input!(Rotation), b: input!(Rotation)) -> Self {
        Self { frames: Some([a.into(), b.into()]), ..self }
    }

    /// Keeps the angle, the travel or the length from `min` to `max`. Angles may span any number of turns.
    pub fn limits(self, min: f32, max: f32) -> Self {
        self.with(Setting::Limits, |freedom| freedom.limits(min, max))
    }

    /// Adds a spring.
    pub fn spring(self, spring: Spring) -> Self {
        self.with(Setting::Spring, |freedom| freedom.spring(spring))
    }

    /// Adds a motor.
    pub fn motor(self, motor: Motor) -> Self {
        self.with(Setting::Motor, |freedom| freedom.motor(motor))
    }

    /// Resists motion with up to this force, or about an angular axis this torque.
    pub fn friction(self, force: f32) -> Self {
        self.with(Setting::Friction, |freedom| freedom.friction(force))
    }

    /// Sets all that the joint does along one axis.
    pub fn freedom(mut self, axis: JointAxis, freedom: Freedom) -> Self {
        match axis_index(self.kind, axis) {
            Ok(index) => self.freedoms[index] = freedom,
            Err(fault) => self.fault = self.fault.or(Some(fault)),
        }
        self
    }

    /// Whether the two bodies' solids collide with each other. By default they do not.
    pub fn collide(self, collides: bool) -> Self {
        Self { collides, ..self }
    }

    /// Breaks the joint in a step in which it bears more than this force.
    pub fn break_force(self, force: f32) -> Self {
        Self { strength: [force, self.strength[1]], ..self }
    }

    /// Breaks the joint in a step in which it bears more than this torque.
    pub fn break_torque(self, torque: f32) -> Self {
        Self { strength: [self.strength[0], torque], ..self }
    }

    /// A number of your own, which is returned when the joint breaks.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    fn with(mut self, setting: Setting, change: impl Fn(Freedom) -> Freedom) -> Self {
        match setting.axes(self.kind) {
            Ok(axes) => self.freedoms[axes].iter_mut().for_each(|freedom| *freedom = change(*freedom)),
            Err(fault) => self.fault = self.fault.or(Some(fault)),
        }
        self
    }
}
