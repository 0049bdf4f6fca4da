//! Dragging a body with the pointer, or attracting everything near the pointer.

use glam::{Quat, Vec3};
use throng::{AttractorId, BodyId, BodyKind, Error, JointId, Motor};
use throng_exec::lesser;

use super::{
    N,
    engine::{Attractor, Joint, World},
    linkage::Linkage,
    quaternion, spin, spin_vector,
};
use crate::{
    Ray,
    vector::{to_array, to_vec3},
};

/// The fraction of the distance to the pointer that a held body covers in one step.
const FOLLOW_FRACTION: f32 = 0.25;

/// The fraction of its spin that a held body keeps in each step, and the fraction of its velocity that each
/// body joined to it keeps. Without those losses they would whirl round the hand for ever.
const SPIN_KEPT: f32 = 0.9;
const VELOCITY_KEPT: f32 = 0.97;

/// The hand is strong enough for a body's whole linkage, up to this many times the body's own mass. Any more
/// would only tear the body out.
const MAX_LOAD: f32 = 100.0;

/// What a pressed pointer is doing to the scene.
pub enum Grab {
    /// It drags one body.
    Holding(HeldBody),
    /// It moves an attractor, which exists until the pointer is released.
    Pulling(AttractorId),
}

pub struct HeldBody {
    body: BodyId,
    /// The point at which the body is held, in the body's frame.
    local_anchor: Vec3,
    /// The distance along the pointer's ray at which the body was grabbed. The target stays at this distance.
    depth: f32,
    /// The point that the anchor is dragged towards, in world space.
    target: Vec3,
    grip: Grip,
}

/// How a held body is moved.
enum Grip {
    /// A target joint drags a dynamic body or a character.
    Joint { joint: JointId, force: f32, acceleration: f32, linkage: Linkage },
    /// No force moves a kinematic body, so its velocity is set. It gets its old one back on release, because
    /// nothing would stop one that was thrown.
    Velocity { old: [f32; N] },
}

impl Grab {
    /// Grabs `body` at the `point` where `ray` hit it. A dynamic body can be given up to this `acceleration`.
    pub fn hold_body(
        world: &mut World,
        body: BodyId,
        point: Vec3,
        ray: Ray,
        acceleration: f32,
    ) -> Result<Self, Error> {
        let (position, rotation) = pose(world, body)?;
        let grip = if matches!(world.body_kind(body)?, BodyKind::Dynamic | BodyKind::Character) {
            let linkage = Linkage::of(world, body)?;
            let mass = lesser(linkage.mass(world)?, MAX_LOAD * world.mass(body)?);
            let force = mass * acceleration;
            let joint = world.add_joint(&Joint::target(body, force).anchor(to_array::<N>(point)))?;
            Grip::Joint { joint, force, acceleration, linkage }
        } else {
            Grip::Velocity { old: world.velocity(body)? }
        };
        Ok(Self::Holding(HeldBody {
            body,
            local_anchor: rotation.inverse() * (point - position),
            depth: ray.project(point),
            target: point,
            grip,
        }))
    }

    /// Follows the pointer. A held body's target moves onto `ray`, and a pull is set to `attractor`.
    pub fn follow(&mut self, world: &mut World, ray: Ray, attractor: &Attractor) -> Result<(), Error> {
        match self {
            Self::Holding(held) => held.target = ray.at(held.depth),
            Self::Pulling(id) => world.set_attractor(*id, attractor)?,
        }
        Ok(())
    }

    pub fn held_point(&self, world: &World) -> Option<Vec3> {
        let Self::Holding(held) = self else { return None };
        pose(world, held.body).ok().map(|(position, rotation)| position + rotation * held.local_anchor)
    }

    /// The joint that drags the held body. It goes with that body, if the user removes it.
    pub fn joint(&self, world: &World) -> Option<JointId> {
        let Self::Holding(HeldBody { grip: Grip::Joint { joint, .. }, .. }) = *self else { return None };
        world.contains_joint(joint).then_some(joint)
    }

    /// Sends a held body towards the target, for a step of `dt`.
    pub fn steer(&self, world: &mut World, dt: f32) -> Result<(), Error> {
        let Self::Holding(held) = self else { return Ok(()) };
        let Some(point) = self.held_point(world).filter(|_| dt > 0.0) else { return Ok(()) };
        let gap = held.target - point;
        match held.grip {
            Grip::Velocity { .. } => world.set_velocity(held.body, to_array(gap * (FOLLOW_FRACTION / dt))),
            Grip::Joint { joint, force, acceleration, ref linkage } if world.contains_joint(joint) => {
                // The second speed is that from which half the hand's force stops the body at the target.
                let speed = lesser(gap.length() * FOLLOW_FRACTION / dt, (acceleration * gap.length()).sqrt());
                world.set_joint_motor(joint, Motor::position(0.0, force).max_speed(speed))?;
                world.set_joint_target(joint, to_array::<N>(held.target))?;
                damp(world, held.body, linkage)
            }
            Grip::Joint { .. } => Ok(()),
        }
    }

    pub fn release(&self, world: &mut World) -> Result<(), Error> {
        match *self {
            Self::Holding(HeldBody { body, grip: Grip::Velocity { old }, .. })
                if world.contains_body(body) =>
            {
                world.set_velocity(body, old)
            }
            Self::Holding(_) => self.joint(world).map_or(Ok(()), |joint| world.remove_joint(joint)),
            Self::Pulling(id) => world.remove_attractor(id),
        }
    }
}

/// Slows the spin of the `held` body, and the motion of what is left of the rest of its linkage.
fn damp(world: &mut World, held: BodyId, linkage: &Linkage) -> Result<(), Error> {
    for &body in linkage.bodies.iter().filter(|&&body| body != held) {
        if let Ok(velocity) = world.velocity(body) {
            world.set_velocity(body, velocity.map(|part| VELOCITY_KEPT * part))?;
        }
    }
    world.set_angular_velocity(held, spin(SPIN_KEPT * spin_vector(world.angular_velocity(held)?)))
}

fn pose(world: &World, body: BodyId) -> Result<(Vec3, Quat), Error> {
    Ok((to_vec3(world.position(body)?), quaternion(world.rotation(body)?)))
}
