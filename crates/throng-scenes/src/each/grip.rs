//! Holding a body, and pulling at a crowd.

use glam::{Quat, Vec3};
use throng::{AttractorId, BodyId, BodyKind, Error};

use super::{
    N, Spin,
    engine::{Attractor, World},
    quaternion,
};
use crate::{
    Ray,
    sight::{narrow, widen},
};

/// The share of the way to the hand that a held body goes in a step.
const EAGERNESS: f32 = 0.25;

/// What a user's hand is doing.
pub enum Grip {
    Holding(Hold),
    Pulling(AttractorId),
}

pub struct Hold {
    body: BodyId,
    /// In the body's frame.
    handle: Vec3,
    /// How far along each new ray the hand is.
    depth: f32,
    hand: Vec3,
    /// Nothing would stop a kinematic body that was thrown, so it gets this back.
    old_velocity: [f32; N],
}

impl Grip {
    pub fn hold(world: &World, body: BodyId, point: Vec3, ray: Ray) -> Result<Self, Error> {
        let (position, rotation): (Vec3, Quat) = pose(world, body)?;
        Ok(Self::Holding(Hold {
            body,
            handle: rotation.inverse() * (point - position),
            depth: ray.project(point),
            hand: point,
            old_velocity: world.velocity(body)?,
        }))
    }

    /// Moves the hand. One that holds nothing pulls as `magnet` does.
    pub fn follow(&mut self, world: &mut World, ray: Ray, magnet: &Attractor) -> Result<(), Error> {
        match self {
            Self::Holding(hold) => hold.hand = ray.at(hold.depth),
            Self::Pulling(id) => world.set_attractor(*id, magnet)?,
        }
        Ok(())
    }

    pub fn held_point(&self, world: &World) -> Option<Vec3> {
        let Self::Holding(hold) = self else { return None };
        pose(world, hold.body).ok().map(|(position, rotation)| position + rotation * hold.handle)
    }

    /// Sets a held body's velocity for a step of `dt`.
    pub fn steer(&self, world: &mut World, dt: f32) -> Result<(), Error> {
        let (Self::Holding(hold), Some(point)) = (self, self.held_point(world).filter(|_| dt > 0.0)) else {
            return Ok(());
        };
        if world.body_kind(hold.body)? == BodyKind::Dynamic {
            world.set_angular_velocity(hold.body, Spin::default())?;
        }
        world.set_velocity(hold.body, narrow((hold.hand - point) * (EAGERNESS / dt)))
    }

    pub fn release(self, world: &mut World) -> Result<(), Error> {
        match self {
            Self::Holding(hold) if world.body_kind(hold.body) == Ok(BodyKind::Kinematic) => {
                world.set_velocity(hold.body, hold.old_velocity)
            }
            Self::Holding(_) => Ok(()),
            Self::Pulling(id) => world.remove_attractor(id),
        }
    }
}

fn pose(world: &World, body: BodyId) -> Result<(Vec3, Quat), Error> {
    Ok((widen(world.position(body)?), quaternion(world.rotation(body)?)))
}
