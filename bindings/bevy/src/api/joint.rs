//! The component of a joint.

use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_reflect::prelude::*;

use super::{Freedom, JointAxis, JointHandle, Motor, Spring, space::Vector};

/// Ties two bodies together. Spawn it on an entity of its own, or on one of the two.
///
/// Its angle, travel and speed are the second body's, relative to the first. They are zero where the anchors
/// meet and the bodies are turned as they were when the joint was first made. The plugin then fills in the
/// [`anchors`](Self::anchors) and the [`rest_rotation`](Self::rest_rotation), so a clone or a saved scene has
/// the same joint. Changing the fields up to [`axle`](Self::axle) makes it anew, and the others may change in
/// every frame.
///
/// [`limits`](Self::limits), [`friction`](Self::friction), [`spring`](Self::spring) and
/// [`motor`](Self::motor) act on the axis that the kind leaves free.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(JointHandle)]
#[non_exhaustive]
#[must_use]
pub struct Joint {
    /// Which ways it leaves the bodies to move.
    pub kind: JointKind,
    /// The entity of the first body.
    #[entities]
    pub body1: Entity,
    /// The entity of the second body.
    #[entities]
    pub body2: Entity,
    /// Where it holds the bodies.
    pub anchors: JointAnchors,
    /// The second body's rotation in the first one's frame, at an angle of zero.
    pub rest_rotation: Option<Quat>,
    /// In the first body's frame: a hinge's pin, a slider's line, a wheel's suspension or a cone's middle.
    pub axis: Option<Vector>,
    /// In 3D, a wheel's axle in the chassis' frame. By default that is z.
    pub axle: Option<Vector>,
    /// The least and the greatest angle, travel or length.
    pub limits: Option<[f32; 2]>,
    /// The greatest force or torque with which it resists moving.
    pub friction: f32,
    /// Its spring.
    pub spring: Option<Spring>,
    /// Its motor.
    pub motor: Option<Motor>,
    /// All that it does along each of some other axes.
    pub freedoms: Vec<(JointAxis, Freedom)>,
    /// In 3D, the half-angle of the cone within which its axis stays.
    pub swing: Option<f32>,
    /// The point in the world to which a [target joint](Self::target) drags its body.
    pub target: Vector,
    /// Whether the two bodies collide with each other. By default they do not.
    pub collides: bool,
    /// The force above which it [breaks](super::JointBroken).
    pub break_force: f32,
    /// The torque above which it breaks.
    pub break_torque: f32,
}

/// A [`Joint`] with this does nothing. Bevy's `Disabled` does the same.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct JointDisabled;

/// The kinds of [`Joint`]. Each has a constructor there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// A weld.
    Fixed,
    /// A hinge.
    Revolute,
    /// A slider.
    Prismatic,
    /// A rod, a rope or a spring.
    Distance,
    /// A wheel on its suspension.
    Wheel,
    /// A ball and socket.
    Spherical,
    /// A hand that drags one body.
    Target,
    /// Whatever its freedoms make of it.
    General,
    /// No tie, but no collisions.
    Ignore,
}

/// Where a [`Joint`] holds its two bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub enum JointAnchors {
    /// Both at the second body's origin. A distance joint has one at each body's origin.
    #[default]
    Origin,
    /// At these points of the world, as the bodies are when the joint is made.
    World([Vector; 2]),
    /// Each where a child of its body would be that had this translation.
    Local([Vector; 2]),
}

impl Joint {
    /// A joint of any kind.
    pub fn new(kind: JointKind, body1: Entity, body2: Entity) -> Self {
        Self {
            kind,
            body1,
            body2,
            anchors: JointAnchors::Origin,
            rest_rotation: None,
            axis: None,
            axle: None,
            limits: None,
            friction: 0.0,
            spring: None,
            motor: None,
            freedoms: Vec::new(),
            swing: None,
            target: Vector::ZERO,
            collides: false,
            break_force: f32::MAX,
            break_torque: f32::MAX,
        }
    }

    /// A weld.
    pub fn fixed(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Fixed, body1, body2)
    }

    /// A hinge. In 3D it turns about its axis, which by default is z.
    pub fn revolute(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Revolute, body1, body2)
    }

    /// A slider along its axis, which by default is x.
    pub fn prismatic(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Prismatic, body1, body2)
    }

    /// A rod. With limits from zero it is a rope, with a spring a spring, and with a motor a winch.
    pub fn distance(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Distance, body1, body2)
    }

    /// A wheel that spins, and travels along its axis, which by default is y. The spring and the limits are
    /// the suspension's, and the motor and the friction are the spin's.
    pub fn wheel(chassis: Entity, wheel: Entity) -> Self {
        Self::new(JointKind::Wheel, chassis, wheel)
    }

    /// A ball and socket, which in 2D is a hinge. The limits and the motor are those of the twist about its
    /// axis, which by default is x.
    pub fn spherical(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Spherical, body1, body2)
    }

    /// Drags a body by its anchor to a `target` in the world, with up to this force.
    pub fn target(body: Entity, target: Vector, max_force: f32) -> Self {
        Self { target, ..Self::new(JointKind::Target, body, body) }
            .with_motor(Motor::position(0.0, max_force))
    }

    /// A joint in which every axis is locked, until it is given a [freedom](Self::with_freedom).
    pub fn general(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::General, body1, body2)
    }

    /// Holds nothing, and only keeps the two bodies from colliding.
    pub fn ignore(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Ignore, body1, body2)
    }

    /// Puts both anchors at one point of the world.
    pub fn with_anchor(self, point: Vector) -> Self {
        Self { anchors: JointAnchors::World([point; 2]), ..self }
    }

    /// Gives the first body's anchor in its frame. Unless it is given too, the other is at its body's origin.
    pub fn with_local_anchor1(self, anchor: Vector) -> Self {
        Self { anchors: JointAnchors::Local([anchor, self.local_anchors()[1]]), ..self }
    }

    /// As [`with_local_anchor1`](Self::with_local_anchor1), for the second body.
    pub fn with_local_anchor2(self, anchor: Vector) -> Self {
        Self { anchors: JointAnchors::Local([self.local_anchors()[0], anchor]), ..self }
    }

    /// Sets the [`axis`](Self::axis).
    pub fn with_axis(self, axis: Vector) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// Sets the [`axle`](Self::axle).
    pub fn with_axle(self, axle: Vector) -> Self {
        Self { axle: Some(axle), ..self }
    }

    /// Keeps the angle, the travel or the length from `min` to `max`.
    pub fn with_limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// Resists motion with up to this force or torque.
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Adds a spring.
    pub fn with_spring(self, spring: Spring) -> Self {
        Self { spring: Some(spring), ..self }
    }

    /// Adds a motor.
    pub fn with_motor(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Sets all that the joint does along one axis.
    pub fn with_freedom(mut self, axis: JointAxis, freedom: Freedom) -> Self {
        self.set_freedom(axis, freedom);
        self
    }

    /// As [`with_freedom`](Self::with_freedom), in place.
    pub fn set_freedom(&mut self, axis: JointAxis, freedom: Freedom) {
        match self.freedoms.iter_mut().find(|(other, _)| *other == axis) {
            Some((_, old)) => *old = freedom,
            None => self.freedoms.push((axis, freedom)),
        }
    }

    /// Sets the [`swing`](Self::swing).
    pub fn with_swing(self, half_angle: f32) -> Self {
        Self { swing: Some(half_angle), ..self }
    }

    /// Lets the two bodies collide with each other.
    pub fn with_collisions(self) -> Self {
        Self { collides: true, ..self }
    }

    /// Breaks the joint in a step in which it bears more than this force.
    pub fn with_break_force(self, break_force: f32) -> Self {
        Self { break_force, ..self }
    }

    /// Breaks the joint in a step in which it bears more than this torque.
    pub fn with_break_torque(self, break_torque: f32) -> Self {
        Self { break_torque, ..self }
    }

    fn local_anchors(&self) -> [Vector; 2] {
        if let JointAnchors::Local(anchors) = self.anchors { anchors } else { [Vector::ZERO; 2] }
    }
}
