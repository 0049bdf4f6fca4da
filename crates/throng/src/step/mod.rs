//! A step: a pipeline over flat arrays.

mod bounds;
mod broad;
mod events;
mod integrate;
mod narrow;
mod sieve;

use std::time::Duration;

use throng_exec::{Crew, Simd, Stopwatch, Threads};

use self::{
    broad::{BoxPairs, BroadPhase},
    events::Differ,
    integrate::Integrator,
    narrow::NarrowPhase,
};
use crate::{
    BodyId, Error, StepStats,
    dimension::Dimension,
    state::{State, Zone},
};

/// The fewest moving things that repay waking a thread.
const MOVERS_PER_THREAD: usize = 8192;

/// How a world is stepped, and the memory that steps reuse. Nothing here affects results.
pub(crate) struct Stepper<const N: usize> {
    pub simd: Simd,
    pub threads: Threads,
    pub broad: BroadPhase<N>,
    pub stats: StepStats,
    integrator: Integrator<N>,
    narrow: NarrowPhase,
    differ: Differ,
}

impl<const N: usize> Stepper<N> {
    pub fn new() -> Self {
        let mut stepper = Self {
            simd: Simd::Auto,
            threads: Threads::single(),
            broad: BroadPhase::new(),
            stats: StepStats::default(),
            integrator: Integrator::default(),
            narrow: NarrowPhase::default(),
            differ: Differ::default(),
        };
        stepper.set_threads(Threads::all());
        stepper
    }

    pub fn set_threads(&mut self, threads: Threads) {
        self.broad.finder.set_threads(threads.clone());
        self.threads = threads;
    }

    pub fn release_memory(&mut self) {
        let mut broad: BroadPhase<N> = BroadPhase::new();
        std::mem::swap(&mut broad.finder, &mut self.broad.finder);
        broad.finder.shrink_to_fit();
        broad.pair_limit = self.broad.pair_limit;
        (self.broad, self.narrow) = (broad, NarrowPhase::default());
    }

    pub fn halted(&self) -> &[BodyId] {
        &self.integrator.halted
    }

    pub fn step<D: Dimension<N>>(&mut self, state: &mut State<N, D>, dt: f32) -> Result<(), Error> {
        let watch = Stopwatch::start();
        self.stats = StepStats {
            moving_bodies: state.bodies.zones.rows(Zone::Moving).len(),
            moving_colliders: state.colliders.zones.rows(Zone::Moving).len(),
            ..StepStats::default()
        };
        let movers: usize = self.stats.moving_bodies.max(self.stats.moving_colliders);
        let outcome: Result<(), Error> =
            Crew::enter(&self.threads.clone(), movers, MOVERS_PER_THREAD, |crew| {
                let (inside, shared): (Stopwatch, Duration) = (Stopwatch::start(), Crew::shared_time());
                let outcome: Result<(), Error> = self.run_stages(crew, state, dt);
                self.stats.threads = crew.size();
                self.stats.times.serial = inside.elapsed().saturating_sub(Crew::shared_time() - shared);
                outcome
            });
        self.stats.times.total = watch.elapsed();
        outcome
    }

    fn run_stages<D: Dimension<N>>(
        &mut self,
        crew: Crew,
        state: &mut State<N, D>,
        dt: f32,
    ) -> Result<(), Error> {
        let (stats, mut watch): (&mut StepStats, Stopwatch) = (&mut self.stats, Stopwatch::start());
        state.overlaps.begin_step();

        state.update_masses();
        self.integrator.integrate(crew, self.simd, state, dt);
        stats.times.integrate = watch.lap();

        bounds::place_moving(crew, &state.bodies, &mut state.colliders);
        stats.times.bounds = watch.lap();

        let pairs: Result<BoxPairs<'_>, Error> =
            self.broad.find(crew, &state.bodies, &state.colliders, stats);
        stats.times.pairs = watch.lap();

        let touching = self.narrow.test(crew, self.simd, &state.colliders, pairs?, stats);
        stats.times.shapes = watch.lap();

        self.differ.update(crew, touching, &mut state.overlaps);
        state.end_step();
        stats.overlaps = state.overlaps.live.len;
        stats.times.events = watch.lap();
        Ok(())
    }
}
