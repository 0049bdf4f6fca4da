//! Saving a world in memory, and going back to it.

use std::fmt;

use throng_exec::{clone_by_field, ieee};

use super::{Dim, N, World};
use crate::{
    base::{BodyId, Error, check},
    pipeline::{DEFAULT_TIME_STEP, LastStep},
    state::State,
    triggers::SweepHit,
};

/// A saved copy of a world, to go back to.
///
/// Keep a few snapshots and [`save`](World::save) into them in turn, so that each reuses its memory.
pub struct Snapshot {
    pub(super) is_saved: bool,
    pub(super) state: State<N, Dim>,
    /// These three are the [`LastStep`].
    pub(super) time_step: f32,
    pub(super) halted: Vec<BodyId>,
    pub(super) sweep_hits: [Vec<SweepHit<N>>; 2],
    pub(super) user_data: Vec<u8>,
}

impl Snapshot {
    /// An empty snapshot. It cannot be restored until a world has been saved to it.
    pub fn new() -> Self {
        Self {
            is_saved: false,
            state: State::new(0),
            time_step: DEFAULT_TIME_STEP,
            halted: Vec::new(),
            sweep_hits: Default::default(),
            user_data: Vec::new(),
        }
    }

    /// A new snapshot of a world as it is now.
    pub fn of(world: &World) -> Self {
        let mut snapshot = Self::new();
        world.save(&mut snapshot);
        snapshot
    }

    /// The [hash](World::state_hash) that the world had.
    pub fn state_hash(&self) -> u64 {
        ieee(|| self.state.hash())
    }

    /// The length of the world's last step that took any time, or 1/60 s if it had none. The command and the
    /// playground go on at this.
    pub fn time_step(&self) -> f32 {
        self.time_step
    }

    /// Sets the time step, zero or more.
    pub fn set_time_step(&mut self, dt: f32) -> Result<(), Error> {
        ieee(|| check::not_negative("time step", dt).map(|dt| self.time_step = dt))
    }

    /// Bytes of your own, such as the rest of a saved game. They go wherever the snapshot goes, and the world
    /// never sees them. Saving a world to the snapshot clears them.
    pub fn user_data(&self) -> &[u8] {
        &self.user_data
    }

    /// Sets those bytes.
    pub fn set_user_data(&mut self, bytes: &[u8]) {
        bytes.clone_into(&mut self.user_data);
    }

    pub(super) fn last_step(&self) -> LastStep<'_, N> {
        let sweep_hits = self.sweep_hits.each_ref().map(Vec::as_slice);
        LastStep { time_step: self.time_step, halted: &self.halted, sweep_hits }
    }
}

/// # Snapshots
///
/// A snapshot holds everything that can be read from the world or that decides what it will do: bodies,
/// colliders, joints, particles, attractors, settings, contacts, sleep, the last step's events, and which
/// handles come next. The same calls after a restore give the same bits, handles and events as they did after
/// the save.
///
/// It leaves out what belongs to the machine: threads, SIMD, the spatial index, the pair limit and the
/// [statistics](Self::stats).
///
/// Saving and restoring copy only the memory that differs between the world and the snapshot, so what is
/// static or asleep costs almost nothing. Neither allocates once the world and the snapshot have both held
/// that much before.
impl World {
    /// Overwrites a snapshot with the world as it is now.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.is_saved = true;
        snapshot.state.clone_from(&self.state);
        snapshot.time_step = self.pipeline.time_step;
        snapshot.user_data.clear();
        self.pipeline.halted().clone_into(&mut snapshot.halted);
        self.pipeline
            .sweep_hits()
            .into_iter()
            .zip(&mut snapshot.sweep_hits)
            .for_each(|(own, saved)| own.clone_into(saved));
    }

    /// Returns the world to the saved state.
    ///
    /// The handles of that time are valid again. Forget those that were made since, as they will be given out
    /// again.
    ///
    /// The snapshot may be of another world. This world then becomes a copy of that one, and accepts that
    /// one's handles in place of its own.
    ///
    /// # Errors
    ///
    /// If nothing has been saved to the snapshot. The world then stays as it is.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if !snapshot.is_saved {
            return Err(Error::EmptySnapshot);
        }
        self.state.restore(&snapshot.state);
        self.state.colliders.tree.set_simd(self.pipeline.simd);
        self.pipeline.resume(snapshot.last_step());
        Ok(())
    }
}

clone_by_field!([] Snapshot { is_saved, state, time_step, halted, sweep_hits, user_data });

impl Default for Snapshot {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("is_saved", &self.is_saved)
            .field("bodies", &self.state.bodies.slots.len())
            .field("particles", &self.state.particles.len())
            .finish_non_exhaustive()
    }
}
