//! The events of the last step, as record arrays.

use pyo3::prelude::*;
use throng::{ParticleEvent, Thing, TriggerEvent};

use super::{Bulk, Engine, N, engine::Collision};
use crate::{
    ids::Tagged,
    records::{Records, records},
};

/// Makes the records of one kind of event, of all the worlds. Each comes with the index of its world.
macro_rules! listed {
    ($bulk:ident, $py:ident, $list:ident, $records:expr) => {
        $bulk.0.all($py, |worlds| {
            let each = |(index, world)| Engine::$list(world).into_iter().map(move |event| (index, event));
            Ok($records((0_u32..).zip(&*worlds).flat_map(each)))
        })
    };
}

pub fn collisions(events: impl Iterator<Item = (u32, Collision)>) -> Records {
    records!(for (index, event) in events => {
        first_body: i64 = event.first.body.to_id(),
        second_body: i64 = event.second.body.to_id(),
        first_collider: i64 = event.first.collider.to_id(),
        second_collider: i64 = event.second.collider.to_id(),
        first_data: u64 = event.first.body_data,
        second_data: u64 = event.second.body_data,
        point: [f32; N] = event.point,
        normal: [f32; N] = event.normal,
        approach_speed: f32 = event.approach_speed,
        impulse: f32 = event.impulse,
        world: u32 = index,
    })
}

fn overlaps(events: impl Iterator<Item = (u32, TriggerEvent)>) -> Records {
    records!(for (index, event) in events => {
        trigger_body: i64 = event.trigger.body.to_id(),
        other_body: i64 = event.other.body.to_id(),
        trigger_collider: i64 = event.trigger.collider.to_id(),
        other_collider: i64 = event.other.collider.to_id(),
        trigger_data: u64 = event.trigger.body_data,
        other_data: u64 = event.other.body_data,
        world: u32 = index,
    })
}

fn particles(events: impl Iterator<Item = (u32, ParticleEvent)>) -> Records {
    records!(for (index, event) in events => {
        trigger_body: i64 = event.trigger.body.to_id(),
        trigger_collider: i64 = event.trigger.collider.to_id(),
        trigger_data: u64 = event.trigger.body_data,
        particle: i64 = event.particle.to_id(),
        particle_data: u64 = event.particle_data,
        world: u32 = index,
    })
}

fn hits(events: impl Iterator<Item = (u32, super::engine::SweptHit)>) -> Records {
    let id = |thing| match thing {
        Thing::Collider(other) => other.collider.to_id(),
        Thing::Particle { particle, .. } => particle.to_id(),
    };
    records!(for (index, hit) in events => {
        trigger_body: i64 = hit.trigger.body.to_id(),
        trigger_collider: i64 = hit.trigger.collider.to_id(),
        trigger_data: u64 = hit.trigger.body_data,
        other: i64 = id(hit.thing),
        other_data: u64 = hit.thing.user_data(),
        time: f32 = hit.time,
        point: [f32; N] = hit.point,
        normal: [f32; N] = hit.normal,
        world: u32 = index,
        is_particle: bool = matches!(hit.thing, Thing::Particle { .. }),
    })
}

fn impacts(events: impl Iterator<Item = (u32, super::engine::ParticleImpact)>) -> Records {
    records!(for (index, impact) in events => {
        particle: i64 = impact.particle.to_id(),
        particle_data: u64 = impact.particle_data,
        body: i64 = impact.solid.body.to_id(),
        collider: i64 = impact.solid.collider.to_id(),
        time: f32 = impact.time,
        point: [f32; N] = impact.point,
        normal: [f32; N] = impact.normal,
        speed: f32 = impact.speed,
        world: u32 = index,
    })
}

fn breaks<'a>(events: impl Iterator<Item = (u32, &'a throng::BrokenJoint)>) -> Records {
    records!(for (index, broken) in events => {
        joint: i64 = broken.joint.to_id(),
        user_data: u64 = broken.user_data,
        force: f32 = broken.force,
        torque: f32 = broken.torque,
        world: u32 = index,
    })
}

#[pymethods]
impl Bulk {
    /// The pairs of solids that began to touch in the last step, as a record array.
    ///
    /// Its fields are the ids `first_body`, `second_body`, `first_collider` and `second_collider`; the
    /// bodies' user data `first_data` and `second_data`; the `point`; the `normal` from the first to the
    /// second; the `approach_speed`; the `impulse`; and the index of the `world` in a batch. Each enter is
    /// followed by exactly one exit.
    fn collision_enters(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, collision_enters, collisions)
    }

    /// The same for those that went on touching.
    fn collision_stays(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, collision_stays, collisions)
    }

    /// The same for those that ceased to touch, or were removed.
    fn collision_exits(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, collision_exits, collisions)
    }

    /// The overlaps with triggers that began in the last step, as a record array.
    ///
    /// Its fields are `trigger_body`, `other_body`, `trigger_collider`, `other_collider`, `trigger_data`,
    /// `other_data` and `world`. Two triggers make one record.
    fn trigger_enters(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, trigger_enters, overlaps)
    }

    /// The same for those that went on.
    fn trigger_stays(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, trigger_stays, overlaps)
    }

    /// The same for those that ended.
    fn trigger_exits(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, trigger_exits, overlaps)
    }

    /// What swept triggers hit in the last step, by trigger and then by time, as a record array.
    ///
    /// Its fields are `trigger_body`, `trigger_collider`, `trigger_data`, `other`, `other_data`, `time`,
    /// `point`, `normal`, `world` and `is_particle`, which tells whether `other` is the id of a particle or
    /// of a collider.
    fn swept_hits(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, swept_hits, hits)
    }

    /// The particles that entered triggers in the last step, as a record array.
    ///
    /// Its fields are `trigger_body`, `trigger_collider`, `trigger_data`, `particle`, `particle_data` and
    /// `world`.
    fn particle_enters(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, particle_enters, particles)
    }

    /// The same for those that left.
    fn particle_exits(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, particle_exits, particles)
    }

    /// The particles that struck solids at the world's `particle_impact_speed` or faster, as a record array.
    ///
    /// Its fields are `particle`, `particle_data`, `body`, `collider`, `time`, `point`, `normal`, `speed` and
    /// `world`.
    fn particle_impacts(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, particle_impacts, impacts)
    }

    /// The joints that broke in the last step, as a record array of `joint`, `user_data`, `force`, `torque`
    /// and `world`.
    fn broken_joints(&self, py: Python<'_>) -> PyResult<Records> {
        listed!(self, py, broken_joints, breaks)
    }
}
