//! The world itself: its settings and its step.

use std::{
    fmt,
    sync::{Mutex, Weak},
};

use throng_exec::ieee;
use throng_pairs::{Simd, Threads};

use super::{Dim, N};
use crate::{
    base::{BodyId, Error, Handle, InvalidState, StepStats, check},
    pipeline::{Pipeline, Stages},
    spare_buffers::Registry,
    state::State,
};

/// Bodies, their colliders and joints, particles, and the events between them.
///
/// Every method that takes a handle returns an error if it is stale or from another world, and every
/// one that takes a number returns an error if it is NaN, infinite or out of range.
pub struct World {
    pub(crate) state: State<N, Dim>,
    pub(crate) pipeline: Pipeline<N, Dim>,
}

impl World {
    /// An empty world without gravity.
    pub fn new() -> Self {
        Self { state: State::new(Handle::next_world()), pipeline: Pipeline::new() }
    }

    /// An empty world whose handles are also those of every other world that was made with this `id`. It is
    /// for peers that each build the same world by the same calls, and send each other
    /// [handles](BodyId::to_bits). A clone or a snapshot of a world needs no such help.
    pub fn with_id(id: u16) -> Self {
        Self { state: State::new(id.into()), pipeline: Pipeline::new() }
    }

    /// Moves the world on by `dt` seconds, then finds what overlaps. A `dt` of zero does only the latter.
    ///
    /// # Errors
    /// If `dt` is negative or not finite, nothing happens.
    ///
    /// At the [pair limit](Self::set_pair_limit), or if an [index of your own](Self::set_index) fails, the
    /// error's `stepped` tells whether time has moved on:
    ///
    /// - If the search for solids failed, it has not. Nothing has moved, entered or exited.
    /// - If the search for triggers failed, it has. Bodies and particles have moved, collided and slept just
    ///   as in a good step. Triggers hold what they held before and report nothing, not even what a swept one
    ///   passed.
    ///
    /// Either way the world can go on, and the next good step reports every overlap that has begun or ended
    /// since.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.take_step(dt, true)
    }

    /// A step, whose statistics have the time of each stage only if it `times_stages`.
    pub(super) fn take_step(&mut self, dt: f32, times_stages: bool) -> Result<(), Error> {
        static SPARES: Registry<Stages<N, Dim>> = Mutex::new(Weak::new());
        ieee(|| {
            let dt = check::not_negative("time step", dt)?;
            self.pipeline
                .sharing(&mut self.state, &SPARES, |pipeline, state| pipeline.step(state, dt, times_stages))
        })
    }

    /// The times and work counters of the last step.
    pub fn stats(&self) -> &StepStats {
        &self.pipeline.stats
    }

    /// The bodies that the last step halted because their motion would have overflowed an `f32`. Each
    /// stayed where it was and lost its velocity; no other body is affected.
    pub fn halted_bodies(&self) -> &[BodyId] {
        self.pipeline.halted()
    }

    /// A hash of everything that decides what the world will do: its settings, every property of its bodies,
    /// colliders, joints, particles and attractors, pending forces, contacts, overlaps, sleep, and which
    /// handles come next. Within one version of Throng, the same calls give the same hash everywhere.
    ///
    /// It leaves out user data, the sign of a zero, and what belongs to the machine: threads, SIMD, the
    /// spatial index and the pair limit. None of those changes a step that succeeds. Each call reads the
    /// whole world, and a step does no work for it.
    pub fn state_hash(&self) -> u64 {
        ieee(|| self.state.hash())
    }

    /// Checks the invariants of the world's internal state, in about the time of a few steps. No call can
    /// break them, so an error is a fault in Throng. This is for tests, and for finding the call at which a
    /// world goes wrong.
    pub fn validate(&self) -> Result<(), InvalidState> {
        ieee(|| self.state.validate())
    }

    /// The acceleration of every dynamic body and particle.
    pub fn gravity(&self) -> [f32; N] {
        self.state.gravity
    }

    /// Sets the gravity.
    pub fn set_gravity(&mut self, gravity: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            let gravity = check::finite("gravity", gravity.into())?;
            if std::mem::replace(&mut self.state.gravity, gravity) != gravity {
                self.state.wake_all();
            }
            Ok(())
        })
    }

    /// How many sub-steps bodies take in a step. The default is 4.
    pub fn substeps(&self) -> u32 {
        self.state.substeps
    }

    /// Sets the number of sub-steps, from 1 to 1,000. No scene should need this, as an island that needs more
    /// effort gets it. More sub-steps make large heaps stiffer and free flight more exact, and take longer.
    pub fn set_substeps(&mut self, count: u32) -> Result<(), Error> {
        self.state.substeps = check::substeps(count)?;
        Ok(())
    }

    /// How many pairs of bounding boxes may overlap before a step gives up with an error, so that a heap of
    /// coincident bodies cannot exhaust the machine's memory. The default is
    /// [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT). A pair with a trigger takes about 60 bytes.
    ///
    /// A pair of solids takes far more, so a step may have only an eighth as many of those. A pair of two
    /// solids that each have over 64 pairs takes more still, and those may number a 60th of the limit in 2D,
    /// or a 120th in 3D. By default that lets 1,000 solids lie on one spot in 2D, and 700 in 3D.
    pub fn pair_limit(&self) -> usize {
        self.pipeline.broad_phases[0].pair_limit
    }

    /// Sets the pair limit, which cannot be raised above 2³² − 1.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.pipeline
            .broad_phases
            .iter_mut()
            .for_each(|broad_phase| broad_phase.pair_limit = limit.min(u32::MAX as usize));
    }

    /// Frees the working memory that steps keep, which is sized for the most pairs that they have seen.
    /// Results and the last step's events are unchanged.
    pub fn shrink_to_fit(&mut self) {
        self.pipeline.release_memory();
        self.state.overlaps.shrink_to_fit();
        self.state.contacts.shrink_to_fit();
        self.state.kept_manifolds.shrink_to_fit();
        self.state.particles.overlaps.shrink_to_fit();
        self.state.particles.index.release_memory();
    }

    /// The threads that share a step. A new world uses [`Threads::all`].
    pub fn threads(&self) -> &Threads {
        &self.pipeline.threads
    }

    /// Chooses the threads, which changes only the speed.
    pub fn set_threads(&mut self, threads: Threads) {
        self.pipeline.set_threads(threads);
    }

    /// Which SIMD instructions are used. The default is [`Simd::Auto`].
    pub fn simd(&self) -> Simd {
        self.pipeline.simd
    }

    /// Chooses the SIMD instructions, which changes only the speed.
    pub fn set_simd(&mut self, simd: Simd) {
        self.pipeline.simd = simd;
        self.pipeline.finders().for_each(|finders| finders.set_simd(simd));
        self.state.query_tree.simd = simd;
        self.state.particles.index.simd = simd;
        self.state.colliders.tree.set_simd(simd);
    }
}

/// A clone accepts the same handles, has the same events, and goes on to the same bits. It shares the shapes
/// and the threads, and has the same index and pair limit.
impl Clone for World {
    fn clone(&self) -> Self {
        let mut copy = Self { state: self.state.clone(), pipeline: self.pipeline.with_same_settings() };
        copy.set_simd(self.simd());
        copy.pipeline.resume(self.pipeline.last_step());
        copy
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("bodies", &self.body_count())
            .field("colliders", &self.collider_count())
            .field("joints", &self.joint_count())
            .field("particles", &self.particle_count())
            .finish_non_exhaustive()
    }
}
