//! Dragging a body with the pointer, or attracting everything near the pointer.

use glam::{Quat, Vec3};
use throng::{AttractorId, BodyId, BodyKind, Error};

use super::{
    N, Spin,
    engine::{Attractor, World},
    quaternion,
};
use crate::{
    Ray,
    vector::{to_array, to_vec3},
};

/// The fraction of the distance to the pointer that a held body covers in one step.
const FOLLOW_FRACTION: f32 = 0.25;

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
    /// The body's velocity before it was grabbed. A kinematic body gets it back on release, because nothing
    /// would stop one that was thrown.
    old_velocity: [f32; N],
}

impl Grab {
    /// Grabs `body` at the `point` where `ray` hit it.
    pub fn hold_body(world: &World, body: BodyId, point: Vec3, ray: Ray) -> Result<Self, Error> {
        let (position, rotation) = pose(world, body)?;
        Ok(Self::Holding(HeldBody {
            body,
            local_anchor: rotation.inverse() * (point - position),
            depth: ray.project(point),
            target: point,
            old_velocity: world.velocity(body)?,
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

    /// Sets a held body's velocity towards the target, for a step of `dt`.
    pub fn steer(&self, world: &mut World, dt: f32) -> Result<(), Error> {
        let Self::Holding(held) = self else { return Ok(()) };
        let Some(point) = self.held_point(world).filter(|_| dt > 0.0) else { return Ok(()) };
        if world.body_kind(held.body)? == BodyKind::Dynamic {
            world.set_angular_velocity(held.body, Spin::default())?;
        }
        world.set_velocity(held.body, to_array((held.target - point) * (FOLLOW_FRACTION / dt)))
    }

    pub fn release(self, world: &mut World) -> Result<(), Error> {
        match self {
            Self::Holding(held) if world.body_kind(held.body) == Ok(BodyKind::Kinematic) => {
                world.set_velocity(held.body, held.old_velocity)
            }
            Self::Holding(_) => Ok(()),
            Self::Pulling(id) => world.remove_attractor(id),
        }
    }
}

fn pose(world: &World, body: BodyId) -> Result<(Vec3, Quat), Error> {
    Ok((to_vec3(world.position(body)?), quaternion(world.rotation(body)?)))
}
