//! Saving a world in memory, and going back to it.

use std::fmt;

use throng_exec::clone_by_field;

use super::{Dim, N, World};
use crate::{
    base::{BodyId, Error},
    state::State,
    triggers::SweepHit,
};

/// A saved copy of a world, to go back to.
///
/// Keep a few snapshots and [`save`](World::save) into them in turn, so that each reuses its memory.
pub struct Snapshot {
    is_saved: bool,
    state: State<N, Dim>,
    /// These two are the last step's results that the pipeline keeps, and not the state.
    halted: Vec<BodyId>,
    sweep_hits: [Vec<SweepHit<N>>; 2],
}

impl Snapshot {
    /// An empty snapshot. It cannot be restored until a world has been saved to it.
    pub fn new() -> Self {
        Self { is_saved: false, state: State::new(), halted: Vec::new(), sweep_hits: Default::default() }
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
        self.pipeline.resume(&snapshot.halted, &snapshot.sweep_hits);
        Ok(())
    }
}

clone_by_field!([] Snapshot { is_saved, state, halted, sweep_hits });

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
