//! Reading and controlling sleep.

use super::World;
use crate::{
    base::{BodyId, Error},
    state::SolverSet,
};

/// # Sleep
///
/// Bodies and particles that are connected by contacts or joints form an island, which falls asleep once all
/// of it has been nearly still for half a second, and none of it is accelerating. A sleeping body costs a
/// step nothing, and keeps its contacts and overlaps.
///
/// An island wakes when an awake solid reaches it; when one of its bodies is pushed, moved or changed; when a
/// static solid beside it is moved or changed; when one of its joints, or a body at the other end of one, is;
/// and when gravity or an attractor changes. A trigger wakes nothing.
impl World {
    /// Whether bodies and particles may sleep. By default they may.
    pub fn is_sleep_allowed(&self) -> bool {
        self.state.sleepers.allowed
    }

    /// Allows or forbids sleep. Forbidding it wakes everything.
    pub fn set_sleep_allowed(&mut self, allowed: bool) {
        if std::mem::replace(&mut self.state.sleepers.allowed, allowed) && !allowed {
            self.state.wake_all();
        }
    }

    /// See [`Body::can_sleep`](super::Body::can_sleep).
    pub fn can_sleep(&self, body: BodyId) -> Result<bool, Error> {
        self.body_record(body).map(|record| record.can_sleep)
    }

    /// Lets a body fall asleep, or wakes it and keeps it awake.
    pub fn set_can_sleep(&mut self, body: BodyId, can_sleep: bool) -> Result<(), Error> {
        if std::mem::replace(&mut self.body_record_mut(body)?.can_sleep, can_sleep) && !can_sleep {
            self.state.wake(body.0.slot);
        }
        Ok(())
    }

    /// Whether the body is asleep. A static or disabled one never is.
    pub fn is_sleeping(&self, body: BodyId) -> Result<bool, Error> {
        self.body_record(body).map(|record| record.asleep)
    }

    /// The number of bodies that are asleep.
    pub fn sleeping_body_count(&self) -> usize {
        self.state.bodies.sets.rows(SolverSet::Sleeping).len()
    }

    /// Wakes the body's island, and keeps it awake for half a second at least.
    pub fn wake(&mut self, body: BodyId) -> Result<(), Error> {
        self.state.keep_awake(self.state.bodies.pool.slot(body.0)?);
        Ok(())
    }
}
