//! Locking rotation about single axes.

use super::{Body, World};
use crate::base::{BodyId, Error};

impl Body {
    /// [Locks the rotation](Self::rotation_locked) about some of the world's x, y and z axes:
    /// `[true, false, true]` keeps a character upright and lets it face any way. A body with any lock does
    /// not tumble, but keeps its angular velocity until something turns it.
    pub fn locked_axes(self, locks: [bool; 3]) -> Self {
        Self { locks, ..self }
    }
}

/// # Locks
impl World {
    /// See [`Body::locked_axes`].
    pub fn locked_axes(&self, body: BodyId) -> Result<[bool; 3], Error> {
        self.body_record(body).map(|record| record.locks.axes())
    }

    /// Locks or frees each axis. Locking one stops the body turning about it.
    pub fn set_locked_axes(&mut self, body: BodyId, locks: [bool; 3]) -> Result<(), Error> {
        self.set_locks(body, locks)
    }
}
