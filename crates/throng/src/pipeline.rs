//! The stages' settings and reusable buffers, and the bookkeeping around a step: threads, timing and
//! snapshots.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use throng_exec::{List, Simd, Stopwatch, Threads, Workers, frame_mark, plot, zone};

use crate::{
    base::{BodyId, Error, StepContext, StepStats},
    broad::{BroadPhase, Finders, Predictions, SortedPairs},
    ccd::ContinuousCollision,
    characters::CharacterStage,
    effort::Efforts,
    exact::{DirectLinkages, ExactSolver, Mender},
    joint::JointPlan,
    narrow::NarrowPhase,
    particles::ParticleSolver,
    sleep::Islands,
    solver::{ForceField, Integrator, Solver, SolverKernels},
    spare_buffers::{Registry, SpareBuffers},
    state::{Purpose, Replaced, SolverSet, State},
    triggers::{SweepHit, Triggers},
};

/// The time step that a world is taken to have until it is stepped.
pub(crate) const DEFAULT_TIME_STEP: f32 = 1.0 / 60.0;

/// The least work that repays waking a thread. Work is counted in moving colliders.
const WORK_PER_THREAD: usize = 8192;

/// This many sub-steps of a particle are about as much work as a moving collider.
const PARTICLE_SUBSTEPS_PER_WORK: usize = 6;

/// A contact of the exact solver, or a joint that is solved directly, is about as much work as this many
/// moving colliders.
const EXACT_CONTACT_COST: usize = 64;

/// A character's move is about as much work as this many.
const CHARACTER_COST: usize = 32;

/// All that a world needs to take a step, apart from its state. Nothing here affects the results.
pub(crate) struct Pipeline<const N: usize, D: SolverKernels<N>> {
    pub simd: Simd,
    pub threads: Threads,
    /// One for contacts, and one for trigger overlaps.
    pub broad_phases: [BroadPhase<N>; 2],
    pub field: ForceField<N>,
    pub integrator: Integrator,
    /// `None` until the world has taken a step in buffers of its own.
    stages: Option<Box<Stages<N, D>>>,
    /// The buffers that it shares while it is small.
    spares: Option<Arc<SpareBuffers<Stages<N, D>>>>,
    /// Names the world's present run of steps in one set of buffers. What those cache holds only for that.
    run_number: usize,
    /// The last step's hits of swept triggers: those on colliders, and those on particles.
    sweep_hits: [List<SweepHit<N>>; 2],
    pub stats: StepStats,
    /// The length of the last step that took any time, in seconds.
    pub time_step: f32,
}

/// What the pipeline keeps of the last step, and a copy of the world needs too.
#[derive(Clone, Copy)]
pub(crate) struct LastStep<'a, const N: usize> {
    pub time_step: f32,
    pub halted: &'a [BodyId],
    pub sweep_hits: [&'a [SweepHit<N>]; 2],
}

/// The stages that have no settings, only buffers.
#[derive(Default)]
pub(crate) struct Stages<const N: usize, D: SolverKernels<N>> {
    pub predictions: Predictions<N>,
    pub sorted_pairs: SortedPairs,
    pub narrow_phase: NarrowPhase<N, D>,
    pub joints: JointPlan,
    pub efforts: Efforts,
    pub solver: Solver<N, D>,
    pub direct: DirectLinkages<N, D>,
    pub mender: Mender<N, D>,
    pub exact_solver: ExactSolver<N, D>,
    pub ccd: ContinuousCollision<N, D>,
    pub characters: CharacterStage<N, D>,
    /// The bodies that have a target in this step.
    pub targeted: Replaced<N, D::Angular>,
    pub particles: ParticleSolver<N, D>,
    pub triggers: Triggers<N, D>,
    pub islands: Islands,
    /// The [`Pipeline::run_number`] of the last step in these buffers.
    last_run: usize,
}

impl<const N: usize, D: SolverKernels<N>> Stages<N, D> {
    /// The stages fill these lists, but the pipeline keeps them between steps.
    fn swap_sweep_hits(&mut self, [on_colliders, on_particles]: &mut [List<SweepHit<N>>; 2]) {
        mem::swap(&mut self.triggers.sweeps.sweep_hits, on_colliders);
        mem::swap(&mut self.particles.triggers.sweep_hits, on_particles);
    }
}

impl<const N: usize, D: SolverKernels<N>> Pipeline<N, D> {
    pub fn new() -> Self {
        let mut pipeline = Self {
            simd: Simd::Auto,
            threads: Threads::single(),
            broad_phases: [Purpose::Contacts, Purpose::Overlaps].map(BroadPhase::new),
            field: ForceField::new(),
            integrator: Integrator::default(),
            stages: None,
            spares: None,
            run_number: new_run_number(),
            sweep_hits: Default::default(),
            stats: StepStats::default(),
            time_step: DEFAULT_TIME_STEP,
        };
        pipeline.set_threads(Threads::all());
        pipeline
    }

    /// A new pipeline with these threads, indexes, pair limits and statistics.
    pub fn with_same_settings(&self) -> Self {
        let mut copy = Self { stats: self.stats, ..Self::new() };
        copy.set_threads(self.threads.clone());
        for (own, other) in copy.broad_phases.iter_mut().zip(&self.broad_phases) {
            own.finders.imitate(&other.finders);
            own.pair_limit = other.pair_limit;
        }
        copy
    }

    pub fn finders(&mut self) -> impl Iterator<Item = &mut Finders<N>> {
        self.broad_phases.iter_mut().map(|broad_phase| &mut broad_phase.finders)
    }

    pub fn set_threads(&mut self, threads: Threads) {
        self.finders().for_each(|finders| finders.set_threads(threads.clone()));
        self.threads = threads;
    }

    /// Frees the buffers, but keeps what the last step reported.
    pub fn release_memory(&mut self) {
        self.spares.take().iter().for_each(|spares| spares.release_memory());
        self.broad_phases.iter_mut().for_each(BroadPhase::release_memory);
        self.stages = None;
    }

    /// The bodies whose motion overflowed in the last step.
    pub fn halted(&self) -> &[BodyId] {
        &self.integrator.halted
    }

    pub fn sweep_hits(&self) -> [&[SweepHit<N>]; 2] {
        self.sweep_hits.each_ref().map(|hits| &hits[..])
    }

    pub fn last_step(&self) -> LastStep<'_, N> {
        LastStep { time_step: self.time_step, halted: self.halted(), sweep_hits: self.sweep_hits() }
    }

    /// Goes on from a restored state: takes over what its last step reported, and drops what was cached about
    /// the old one.
    pub fn resume(&mut self, LastStep { time_step, halted, sweep_hits }: LastStep<'_, N>) {
        self.time_step = time_step;
        halted.clone_into(&mut self.integrator.halted);
        sweep_hits.iter().zip(&mut self.sweep_hits).for_each(|(saved, own)| saved[..].clone_into(own));
        self.broad_phases.iter_mut().for_each(BroadPhase::forget_plan);
        self.run_number = new_run_number();
    }

    /// Runs `work`, which takes a step. A small world takes it in the spare buffers of the `registry`.
    pub fn sharing<R>(
        &mut self,
        state: &mut State<N, D>,
        registry: &Registry<Stages<N, D>>,
        work: impl FnOnce(&mut Self, &mut State<N, D>) -> R,
    ) -> R {
        if self.stages.is_some() || !state.is_small() {
            self.spares = None;
            return work(self, state);
        }
        let spares = self.spares.take().unwrap_or_else(|| SpareBuffers::join(registry));
        self.stages = spares.shelf().take();
        let result = work(self, state);
        *spares.shelf() = self.stages.take();
        self.spares = Some(spares);
        result
    }

    /// Forgets the last step's events, gathers as many workers as the state can keep busy, and times
    /// `run_stages`.
    pub fn run(
        &mut self,
        state: &mut State<N, D>,
        dt: f32,
        times_stages: bool,
        run_stages: impl FnOnce(&mut Self, &mut Stages<N, D>, StepContext, &mut State<N, D>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        zone!("step");
        let whole_step = Stopwatch::start();
        let mut stages = self.stages.take().unwrap_or_default();
        if stages.last_run != self.run_number {
            self.run_number = new_run_number();
            stages.last_run = self.run_number;
            stages.joints.forget();
        }
        let exact_contacts = if self.stats.exact_islands > 1 { self.stats.exact_contacts } else { 0 };
        let direct_joints = if stages.joints.linkages().len() > 1 { self.stats.direct_joints } else { 0 };
        let exact_work = EXACT_CONTACT_COST * (exact_contacts + direct_joints);
        self.stats =
            StepStats { query_tree_builds: state.query_tree.reset(), times_stages, ..StepStats::default() };
        self.finders().for_each(Finders::rewind);
        self.sweep_hits.iter_mut().for_each(|hits| hits.clear());
        stages.swap_sweep_hits(&mut self.sweep_hits);
        self.integrator.halted.clear();
        self.time_step = if dt > 0.0 { dt } else { self.time_step };
        self.field.update(state);
        state.begin_step();

        let work = solver_work(state).max(particle_work(state)).max(character_work(state)).max(exact_work);
        let outcome = Workers::enter(&self.threads.clone(), work, WORK_PER_THREAD, |workers| {
            let with_workers = Stopwatch::start();
            let shared_before = Workers::shared_time();
            let outcome = run_stages(self, &mut stages, StepContext { workers, simd: self.simd, dt }, state);
            self.stats.threads = workers.size();
            let shared = Workers::shared_time();
            self.stats.times.serial = with_workers.elapsed().saturating_sub(shared.wall - shared_before.wall);
            self.stats.times.jobs = shared.jobs - shared_before.jobs;
            self.stats.times.longest_jobs = shared.longest_jobs - shared_before.longest_jobs;
            outcome
        });

        stages.swap_sweep_hits(&mut self.sweep_hits);
        self.stages = Some(stages);
        self.stats.times.total = whole_step.elapsed();
        plot!("box pairs", self.stats.box_pairs);
        plot!("contacts", self.stats.contacts);
        plot!("overlaps", self.stats.overlaps);
        frame_mark!("steps");
        outcome
    }
}

fn new_run_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// The context with only as many workers as `work` keeps busy.
pub(crate) fn sized_for(context: StepContext, work: usize) -> StepContext {
    StepContext { workers: context.workers.for_items(work, WORK_PER_THREAD), ..context }
}

/// The work of the stages that visit each moving body or collider once.
pub(crate) fn collider_work<const N: usize, D: SolverKernels<N>>(state: &State<N, D>) -> usize {
    state.bodies.sets.rows(SolverSet::Moving).len().max(state.colliders.sets.rows(SolverSet::Moving).len())
}

/// The work of finding and solving contacts, judged by how many the last step had, and of solving joints.
pub(crate) fn solver_work<const N: usize, D: SolverKernels<N>>(state: &State<N, D>) -> usize {
    collider_work(state) + D::CONTACT_COST * (state.contacts.now().len() + state.joints.moving_count())
}

pub(crate) fn particle_work<const N: usize, D: SolverKernels<N>>(state: &State<N, D>) -> usize {
    let particles = &state.particles;
    let awake = particles.len() - particles.sleeping_count;
    awake.saturating_mul(particles.history.substeps as usize) / PARTICLE_SUBSTEPS_PER_WORK
}

pub(crate) fn character_work<const N: usize, D: SolverKernels<N>>(state: &State<N, D>) -> usize {
    CHARACTER_COST * state.characters.moving_count()
}
