//! A step: a pipeline over flat arrays. Solids meet before anything moves, and triggers look afterwards.

mod bounds;
pub(crate) mod broad;
mod dormant;
mod events;
mod integrate;
mod islands;
mod keys;
pub(crate) mod narrow;
pub(crate) mod particles;
mod sieve;
pub(crate) mod solids;
pub(crate) mod solver;
pub(crate) mod sweeps;
mod triggers;

use std::time::Duration;

use throng_exec::{List, Simd, Stopwatch, Threads, Workers, frame_mark, plot, zone};

use self::{
    broad::{BroadPhase, Finders},
    integrate::Integrator,
    islands::Islands,
    particles::ParticleStages,
    solids::Solids,
    sweeps::Strike,
    triggers::TriggerStages,
};
use crate::{
    BodyId, Error, StepStats,
    dimension::Dimension,
    state::{Purpose, State, Zone},
    stats::stage,
};

/// The fewest moving things that repay waking a thread.
const MOVERS_PER_THREAD: usize = 8192;

/// So many sub-steps of a particle are about as much work as a moving thing.
const PARTICLE_SUBSTEPS_PER_MOVER: usize = 6;

/// A step shorter than this, in seconds, is taken as no time at all by contacts, which divide by it.
const INSTANT: f32 = 1e-12;

/// How a step is run.
#[derive(Clone, Copy)]
struct Pace {
    workers: Workers,
    simd: Simd,
    /// The length of the step, in seconds.
    dt: f32,
}

/// How a world is stepped, and the memory that steps reuse. Nothing here affects results.
pub(crate) struct Stepper<const N: usize, D: Dimension<N>> {
    pub simd: Simd,
    pub threads: Threads,
    /// For contacts, and for overlaps.
    pub searches: [BroadPhase<N>; 2],
    pub stats: StepStats,
    solids: Solids<N, D>,
    integrator: Integrator<N>,
    particles: ParticleStages<N, D>,
    triggers: TriggerStages<N>,
    islands: Islands,
}

impl<const N: usize, D: Dimension<N>> Stepper<N, D> {
    pub fn new() -> Self {
        let mut stepper = Self {
            simd: Simd::Auto,
            threads: Threads::single(),
            searches: [Purpose::Contacts, Purpose::Overlaps].map(BroadPhase::new),
            stats: StepStats::default(),
            solids: Solids::default(),
            integrator: Integrator::default(),
            particles: ParticleStages::default(),
            triggers: TriggerStages::default(),
            islands: Islands::default(),
        };
        stepper.set_threads(Threads::all());
        stepper
    }

    pub fn finders(&mut self) -> impl Iterator<Item = &mut Finders<N>> {
        self.searches.iter_mut().map(|search| &mut search.finders)
    }

    pub fn set_threads(&mut self, threads: Threads) {
        self.finders().for_each(|finders| finders.set_threads(threads.clone()));
        self.threads = threads;
    }

    pub fn release_memory(&mut self) {
        self.searches.iter_mut().for_each(BroadPhase::release_memory);
        let strikes: [List<Strike<N>>; 2] = self.strikes_mut().map(std::mem::take);
        (self.solids, self.particles, self.triggers, self.islands) = Default::default();
        [self.triggers.sweeps.strikes, self.particles.watch.strikes] = strikes;
    }

    pub fn halted(&self) -> &[BodyId] {
        &self.integrator.halted
    }

    /// On colliders, and on particles.
    pub fn strikes(&self) -> [&[Strike<N>]; 2] {
        [&self.triggers.sweeps.strikes, &self.particles.watch.strikes]
    }

    fn strikes_mut(&mut self) -> [&mut List<Strike<N>>; 2] {
        [&mut self.triggers.sweeps.strikes, &mut self.particles.watch.strikes]
    }

    /// Goes on from a restored state, whose last step left these.
    pub fn resume(&mut self, halted: &[BodyId], strikes: &[Vec<Strike<N>>; 2]) {
        halted.clone_into(&mut self.integrator.halted);
        strikes.iter().zip(self.strikes_mut()).for_each(|(saved, own)| saved[..].clone_into(own));
        self.searches.iter_mut().for_each(BroadPhase::forget_plan);
    }

    pub fn step(&mut self, state: &mut State<N, D>, dt: f32) -> Result<(), Error> {
        zone!("step");
        let watch = Stopwatch::start();
        self.finders().for_each(Finders::rewind);
        self.stats = StepStats { query_tree_builds: state.movers.begin_step(), ..StepStats::default() };
        let work: usize = body_work(state).max(particle_work(state));
        let outcome: Result<(), Error> =
            Workers::enter(&self.threads.clone(), work, MOVERS_PER_THREAD, |workers| {
                let (inside, shared): (Stopwatch, Duration) = (Stopwatch::start(), Workers::shared_time());
                let outcome: Result<(), Error> =
                    self.run_stages(Pace { workers, simd: self.simd, dt }, state);
                self.stats.threads = workers.size();
                self.stats.times.serial = inside.elapsed().saturating_sub(Workers::shared_time() - shared);
                outcome
            });
        self.stats.times.total = watch.elapsed();
        plot!("box pairs", self.stats.box_pairs);
        plot!("contacts", self.stats.contacts);
        plot!("overlaps", self.stats.overlaps);
        frame_mark!("steps");
        outcome
    }

    fn run_stages(&mut self, pace: Pace, state: &mut State<N, D>) -> Result<(), Error> {
        let Self {
            searches: [for_contacts, for_overlaps],
            stats,
            solids,
            integrator,
            particles,
            triggers,
            ..
        } = self;
        let [pace, swarm]: [Pace; 2] = [body_work(state), particle_work(state)]
            .map(|work| Pace { workers: pace.workers.for_items(work, MOVERS_PER_THREAD), ..pace });
        state.particles.overlaps.begin_step();
        state.overlaps.begin_step();
        state.contacts.begin_step();
        triggers.sweeps.strikes.clear();
        particles.watch.strikes.clear();
        integrator.halted.clear();
        state.update_masses();

        solids.collide(pace, for_contacts, state, stats)?;
        stats.moving_bodies = state.bodies.zones.rows(Zone::Moving).len();
        stats.moving_colliders = state.colliders.zones.rows(Zone::Moving).len();
        let light = Pace { workers: pace.workers.for_items(movers(state), MOVERS_PER_THREAD), ..pace };
        triggers.sweeps.note_starts(light.workers, state, pace.dt);
        stage!(stats.particles, particles.note_starts(state));
        solids.advance(pace, integrator, state, stats);
        // Bullets ask the queries' tree, and then move.
        state.movers.begin_step();
        let watched: Result<(), Error> = stage!(stats.particles, {
            particles.run(swarm, state, solids.solved(state.contacts.now().len()), stats);
            particles.watch.look(pace.simd, state, for_overlaps.pair_limit)
        });

        let outcome: Result<(), Error> =
            watched.and_then(|()| triggers.run(light, for_overlaps, state, stats));
        if outcome.is_ok() {
            stage!(stats.particles, {
                particles.watch.time_strikes(state, pace.dt);
                particles.watch.report(&mut state.particles.overlaps);
            });
        }
        // No body's motion depends on the triggers, so the step goes on to its end even if they failed.
        particles.wake_pushed(state);
        stage!(stats.sleep, {
            self.islands.lull(state, pace.dt);
            if outcome.is_ok() { state.end_step() } else { state.end_step_with_stale_overlaps() }
        });
        stats.sleeping_bodies = state.bodies.zones.rows(Zone::Sleeping).len();
        outcome
    }
}

/// In moving things.
fn body_work<const N: usize, D: Dimension<N>>(state: &State<N, D>) -> usize {
    movers(state) + D::CONTACT_COST * state.contacts.now().len()
}

fn particle_work<const N: usize, D: Dimension<N>>(state: &State<N, D>) -> usize {
    state.particles.len().saturating_mul(state.particles.substeps as usize) / PARTICLE_SUBSTEPS_PER_MOVER
}

fn movers<const N: usize, D: Dimension<N>>(state: &State<N, D>) -> usize {
    state.bodies.zones.rows(Zone::Moving).len().max(state.colliders.zones.rows(Zone::Moving).len())
}
