//! The particle solver: a discrete element method (DEM) with Verlet neighbour lists, coupled both ways to the
//! rigid bodies. `docs/particle-solver.md` derives the method.
//!
//! [`ParticleSolver::run`] takes a [`census`] of the particles that are awake, chooses their [`stiffness`],
//! and takes them through many short sub-steps. Each has these stages:
//!
//! | Stage | Module |
//! |---|---|
//! | Rebuild the neighbour lists, if their skin is used up | [`neighbours`] |
//! | Find the pressure of water | [`water`] |
//! | Sum the forces, and find each particle's velocity and displacement | [`forces`], [`contact`], [`velocities`] |
//! | Exchange impulses with dynamic bodies | [`coupling`] |
//! | Project the displacements out of solid colliders | [`colliders`] |
//! | Sweep the few particles that are much faster than the rest | [`strays`] |
//! | Add the displacements to the positions | [`integrate`] |
//!
//! [`substep`] runs the parallel stages on the [`jobs`] into which the particles are partitioned. They work
//! in the buffers of [`workspace`], and read a particle's neighbours from [`records`]. [`depenetration`] and
//! [`scatter`] separate particles that the user has placed inside each other, [`unloading`] keeps a pile from
//! springing back after a blow, [`triggers`] finds the particles in each trigger, and [`stillness`] finds those
//! that may sleep and those that must wake.
//!
//! A particle's *row* is its index in the arrays of [`Particles`]. A *block* is eight consecutive rows, which
//! a kernel handles at once, one in each SIMD lane.

mod census;
mod colliders;
mod contact;
mod coupling;
mod depenetration;
mod forces;
mod integrate;
mod jobs;
mod neighbours;
mod records;
mod scatter;
mod stiffness;
mod stillness;
mod strays;
mod substep;
mod triggers;
mod unloading;
mod velocities;
mod water;
mod workspace;

use throng_exec::{List, greater, grow_to, lesser};
use throng_pairs::Aabb;

use self::{
    census::Census,
    colliders::{Buried, CandidateCache, WorkerScratch, free_crushed},
    coupling::{BodyContact, Coupling, WaterPush},
    forces::STIFFNESS,
    integrate::DisplacementBounds,
    jobs::Partition,
    triggers::ParticleTriggers,
    velocities::ForceSummary,
    workspace::Workspace,
};
use crate::{
    base::{Floats, MIN_TIME_STEP, StepContext, StepStats},
    joint::JointPlan,
    narrow::Manifolds,
    solver::{ForceField, SolverKernels},
    state::{
        State,
        particles::{GRAIN, Impact, WATER},
    },
};

#[derive(Default)]
pub(crate) struct ParticleSolver<const N: usize, D: SolverKernels<N>> {
    workspace: Workspace<N>,
    job_states: Vec<JobState<N>>,
    /// One for each worker thread.
    scratches: Vec<WorkerScratch<N>>,
    coupling: Coupling<N, D>,
    /// The number of rows that this step has moved.
    solved_len: usize,
    /// Scratch for the slots of sleeping particles that are about to wake.
    reached: List<u32>,
    /// The boxes of the islands that this step has woken.
    woken_islands: List<Aabb<N>>,

    pub triggers: ParticleTriggers<N>,
}

/// What one job keeps between the stages of a step. The alignment prevents false sharing.
#[derive(Default)]
#[repr(align(128))]
struct JobState<const N: usize> {
    candidates: CandidateCache<N>,
    buried: List<Buried<N>>,
    body_contacts: List<BodyContact<N>>,
    water_pushes: List<WaterPush<N>>,
    impacts: List<Impact<N>>,
    /// How many of those were left when they were last thinned out in this step.
    thinned_impacts: usize,
    forces: ForceSummary,
    /// The least of [`ForceSummary::overlap`] in this step. A load lasts through it, and an impact does not.
    lasting_overlap: f32,
    displacement_bounds: DisplacementBounds<N>,
}

/// The parameters that all the sub-steps of one step share.
#[derive(Clone, Copy)]
struct StepPlan<const N: usize> {
    context: StepContext,
    partition: Partition,
    census: Census<N>,
    substeps: u32,
    /// The length of a sub-step, in seconds.
    h: f32,
    /// `hₛ`: the length for which the contacts are tuned.
    stiff_substep: f32,
    /// `2 κ (h / hₛ)²`, which turns a scaled force (see [`contact`]) into the true force times `h²`.
    force_scale: f32,
    /// A particle that hits a collider no faster than this does not bounce. It is `2 |g| h`, the speed that
    /// gravity gives in two sub-steps.
    restitution_threshold: f32,
    /// The least speed of an impact that is noted, if any are.
    min_impact_speed: Option<f32>,
    /// Whether there may be a dynamic body for the particles to push.
    needs_coupling: bool,
    has_grains: bool,
    has_water: bool,
}

impl<const N: usize, D: SolverKernels<N>> ParticleSolver<N, D> {
    /// Records where the moving bodies start the step. Call this before they move.
    pub fn note_starts(&mut self, state: &State<N, D>) {
        if state.particles.len() > 0 {
            self.coupling.trajectories.note_starts(&state.bodies);
        }
    }

    /// Takes the particles through one step. Call this after the bodies have moved, with the `manifolds`
    /// and the `joints` that the rigid-body solver used.
    pub fn run(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        manifolds: Manifolds<'_, N, D>,
        joints: &JointPlan,
        stats: &mut StepStats,
    ) {
        self.solved_len = 0;
        if state.particles.len() > 0 && context.dt >= MIN_TIME_STEP {
            // Whether a column of equal values is stored depends on past edits, so no search may see that.
            state.particles.compact_columns();
            self.coupling.trajectories.sweep_solids(state, context.dt);
            self.wake_reached(state, context.dt);
            self.solved_len = state.particles.active_len;
        }
        self.triggers.note_starts(state, self.solved_len);
        if self.solved_len > 0 {
            let plan = self.begin_step(context, state, field);
            self.take_substeps(&plan, state, field, (manifolds, joints), stats);
            self.end_step(&plan, state);
            (stats.moving_particles, stats.particle_substeps) = (self.solved_len, plan.substeps as usize);
        }
    }

    /// The slots of the bodies that this step's particles have pushed.
    pub fn pushed(&self) -> &[u32] {
        &self.coupling.pushed_slots
    }

    /// Wakes the bodies that particles have pushed, and those that touch particles which have woken. Waking
    /// reorders the bodies' rows, so it must wait until the end of the step.
    pub fn wake_bodies(&mut self, state: &mut State<N, D>) {
        self.coupling.pushed_slots.drain(..).for_each(|body| state.wake(body));
        self.woken_islands.drain(..).for_each(|island| state.wake_bodies_near(island));
    }

    /// Chooses the sub-step and the stiffness of the contacts, and prepares the buffers.
    fn begin_step(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
    ) -> StepPlan<N> {
        let needs_coupling = self.coupling.trajectories.prepare(context.simd, state);
        let particles = &mut state.particles;
        particles.index.outdate_active();
        let census = Census::take(particles, field);
        stiffness::retune(particles, &census, context.dt, state.tolerances.unit);
        let (substeps, stiff_substep) = (particles.history.substeps, particles.history.stiff_substep);
        let h = context.dt / substeps as f32;

        // A particle that bounces within the step may visit a trigger which its straight path misses.
        let for_triggers = (state.colliders.role_counts.triggers > 0).then(|| census.radius / context.dt);
        let min_impact_speed =
            [particles.settings.impact_speed, for_triggers].into_iter().flatten().reduce(lesser);

        let partition = Partition::new(particles.active_len);
        let has_water = particles.kinds.uniform() != Some(GRAIN);
        self.workspace.load_positions(context.workers, particles, has_water);
        for job_state in grow_to(&mut self.job_states, partition.jobs().len()) {
            job_state.candidates.reset();
            job_state.water_pushes.clear();
            job_state.thinned_impacts = 0;
            job_state.lasting_overlap = f32::MAX;
        }
        grow_to(&mut self.scratches, context.workers.size());
        StepPlan {
            context,
            partition,
            census,
            substeps,
            h,
            stiff_substep,
            force_scale: 2.0 * STIFFNESS * (h / stiff_substep) * (h / stiff_substep),
            restitution_threshold: 2.0 * state.gravity.length() * h,
            min_impact_speed,
            needs_coupling,
            has_grains: particles.kinds.uniform() != Some(WATER),
            has_water,
        }
    }

    /// Writes the results to the bodies and the particles, and readies the buffers for the next step.
    fn end_step(&mut self, plan: &StepPlan<N>, state: &mut State<N, D>) {
        let job_states = &mut self.job_states[..plan.partition.jobs().len()];
        state.particles.history.pushed_mass = self.coupling.end_step(state);
        let particles = &mut state.particles;
        self.workspace.store_results(plan.context.workers, particles);
        particles.history.overlap = job_states.iter().map(|job| job.lasting_overlap).fold(0.0, greater);
        particles.history.has_newly_placed = false;
        particles.history.is_growing =
            particles.history.is_growing && (0..plan.partition.len).any(|row| particles.has_shrunk(row));

        // Contacts pass from job to job as the particles move. Every job gets the capacity that the busiest
        // one needs, so that a later step does not allocate.
        equalise_capacities(job_states, |job| &mut job.buried);
        if plan.needs_coupling {
            equalise_capacities(job_states, |job| &mut job.body_contacts);
        }
        if plan.needs_coupling && plan.has_water {
            equalise_capacities(job_states, |job| &mut job.water_pushes);
        }
        if plan.min_impact_speed.is_some() {
            equalise_capacities(job_states, |job| &mut job.impacts);
            self.triggers.paths.collect_impacts(
                job_states.iter_mut().map(|job| &mut *job.impacts),
                particles,
                plan.context.dt,
            );
        }
        WorkerScratch::equalise_capacities(&mut self.scratches);
        if self.coupling.trajectories.moving_solids().len() > 0 || plan.needs_coupling {
            free_crushed(
                state,
                &self.coupling.trajectories,
                &self.workspace.clearances[..plan.partition.len],
            );
        }
    }
}

fn equalise_capacities<const N: usize, T>(
    jobs: &mut [JobState<N>],
    list_of: impl Fn(&mut JobState<N>) -> &mut List<T>,
) {
    let longest = jobs.iter_mut().map(|job| list_of(job).len()).max().unwrap_or(0);
    jobs.iter_mut().for_each(|job| list_of(job).reserve_for(longest));
}
