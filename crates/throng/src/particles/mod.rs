//! The particle solver: a discrete element method (DEM) with Verlet neighbour lists, coupled both ways to the
//! rigid bodies. `docs/particle-solver.md` derives the method.
//!
//! [`ParticleSolver::run`] takes the particles through many short sub-steps. Each has these stages:
//!
//! | Stage | Module |
//! |---|---|
//! | Rebuild the neighbour lists, if their skin is used up | [`neighbours`] |
//! | Sum the contact forces, and find each particle's velocity and displacement | [`forces`], [`contact`] |
//! | Exchange impulses with dynamic bodies | [`coupling`] |
//! | Project the displacements out of solid colliders | [`colliders`] |
//! | Add the displacements to the positions | [`integrate`] |
//!
//! [`substep`] runs the parallel stages on the [`jobs`] into which the particles are partitioned. They work
//! in the buffers of [`workspace`], and read a particle's neighbours from [`records`]. [`depenetration`]
//! separates particles that the user has placed inside each other, [`triggers`] finds the particles in each
//! trigger at the end of the step, and [`bounds`] has helpers for bounding boxes.
//!
//! A particle's *row* is its index in the arrays of [`Particles`]. A *block* is eight consecutive rows, which
//! a kernel handles at once, one in each SIMD lane.

mod bounds;
mod colliders;
mod contact;
mod coupling;
mod depenetration;
mod forces;
mod integrate;
mod jobs;
mod neighbours;
mod records;
mod substep;
mod triggers;
mod workspace;

use throng_exec::{List, greater, grow_to};

use self::{
    colliders::{CandidateCache, WorkerScratch},
    coupling::{BodyContact, Coupling},
    forces::STIFFNESS,
    integrate::DisplacementBounds,
    jobs::Partition,
    triggers::ParticleTriggers,
    workspace::Workspace,
};
use crate::{
    base::{Floats, MIN_TIME_STEP, StepContext, StepStats, check::MAX_SUBSTEPS},
    joint::JointPlan,
    narrow::Manifolds,
    solver::{ForceField, SolverKernels},
    state::{Particles, State},
};

/// The rate, per second, at which [`Particles::stiff_substep`] decays towards a shorter sub-step. If the
/// contacts stiffened at once, one very short step would turn the overlaps of a pile into an explosion.
const STIFFENING_RATE: f32 = 0.5;

/// The greatest factor by which a sub-step may be longer than [`Particles::stiff_substep`]. A long frame
/// takes more sub-steps instead, since softer contacts would let a pile collapse into itself and then erupt.
const MAX_SUBSTEP_GROWTH: f32 = 1.1;

#[derive(Default)]
pub(crate) struct ParticleSolver<const N: usize, D: SolverKernels<N>> {
    workspace: Workspace<N>,
    job_states: Vec<JobState<N>>,
    /// One for each worker thread.
    scratches: Vec<WorkerScratch<N>>,
    coupling: Coupling<N, D>,

    pub triggers: ParticleTriggers<N>,
}

/// What one job keeps between the stages of a step. The alignment prevents false sharing.
#[derive(Default)]
#[repr(align(128))]
struct JobState<const N: usize> {
    candidates: CandidateCache<N>,
    body_contacts: List<BodyContact<N>>,
    displacement_bounds: DisplacementBounds<N>,
}

/// The parameters that all the sub-steps of one step share.
#[derive(Clone, Copy)]
struct StepPlan {
    context: StepContext,
    partition: Partition,
    substeps: u32,
    /// The length of a sub-step, in seconds.
    h: f32,
    /// `2 κ (h / hₛ)²`, which turns a scaled force (see [`contact`]) into the true force times `h²`.
    force_scale: f32,
    /// A particle that hits a collider no faster than this does not bounce. It is `2 |g| h`, the speed that
    /// gravity gives in two sub-steps.
    restitution_threshold: f32,
    /// Whether there may be a dynamic body for the particles to push.
    needs_coupling: bool,
}

impl<const N: usize, D: SolverKernels<N>> ParticleSolver<N, D> {
    /// Records where the moving bodies and the particles start the step. Call this before the bodies move.
    pub fn note_starts(&mut self, state: &State<N, D>) {
        if state.particles.len() > 0 {
            self.coupling.trajectories.note_starts(&state.bodies);
            self.triggers.note_starts(state);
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
        if state.particles.len() == 0 || context.dt < MIN_TIME_STEP {
            return;
        }
        let plan @ StepPlan { substeps, h, .. } = self.begin_step(context, state);
        // How much closer any two particles may still come before the lists could miss a contact. It starts
        // negative, so that the first sub-step builds the lists.
        let mut skin_left = -1.0_f32;
        let mut reference_displacement = [0.0_f32; N];
        for substep in 0..substeps {
            if skin_left < 0.0 {
                let particles = &mut state.particles;
                skin_left = self.workspace.rebuild_neighbours(
                    context,
                    particles,
                    substeps - substep,
                    h,
                    substep == 0,
                );
                stats.particle_sorts += 1;
            }
            self.coupling.begin_substep(substep, substeps);
            self.apply_forces(plan, state, field);
            self.workspace.jitter_coincident(&mut state.particles);
            if plan.needs_coupling {
                self.solve_coupling(plan, state, manifolds, joints);
            }
            let displacements = self.move_particles(plan, state, reference_displacement);
            let approach = displacements.max_approach();
            reference_displacement = displacements.center();
            skin_left -= approach;
            state.particles.closing_speed = approach / h;
        }
        self.end_step(plan, state);
    }

    /// The slots of the bodies that this step's particles have pushed.
    pub fn pushed(&self) -> &[u32] {
        &self.coupling.pushed_slots
    }

    /// Wakes the bodies that particles have pushed. Waking reorders the bodies' rows, so it must wait until
    /// the end of the step.
    pub fn wake_pushed(&mut self, state: &mut State<N, D>) {
        self.coupling.pushed_slots.drain(..).for_each(|body| state.keep_awake(body));
    }

    /// Chooses the sub-step and the stiffness of the contacts, and prepares the buffers.
    fn begin_step(&mut self, context: StepContext, state: &mut State<N, D>) -> StepPlan {
        state.particles.index.outdate();
        state.particles.compact_columns();
        let needs_coupling = self.coupling.trajectories.prepare(context.simd, state, context.dt);

        let particles = &mut state.particles;
        let min_substeps = if particles.stiff_substep > 0.0 {
            context.dt / (MAX_SUBSTEP_GROWTH * particles.stiff_substep)
        } else {
            0.0
        };
        let substeps = (min_substeps.ceil() as u32).clamp(particles.substeps, MAX_SUBSTEPS);
        let h = context.dt / substeps as f32;
        particles.stiff_substep = greater(particles.stiff_substep / (1.0 + STIFFENING_RATE * context.dt), h);
        let substep_ratio = h / particles.stiff_substep;

        let partition = Partition::new(particles.len());
        self.workspace.load_positions(context.workers, particles);
        for job_state in grow_to(&mut self.job_states, partition.jobs().len()) {
            job_state.candidates.reset();
        }
        grow_to(&mut self.scratches, context.workers.size());
        StepPlan {
            context,
            partition,
            substeps,
            h,
            force_scale: 2.0 * STIFFNESS * substep_ratio * substep_ratio,
            restitution_threshold: 2.0 * state.gravity.length() * h,
            needs_coupling,
        }
    }

    /// Writes the results to the bodies and the particles, and readies the buffers for the next step.
    fn end_step(&mut self, StepPlan { context, partition, .. }: StepPlan, state: &mut State<N, D>) {
        self.coupling.end_step(state);
        self.workspace.store_positions(context.workers, &mut state.particles);
        let Particles { radii, contact_radii, has_newly_placed, is_growing, .. } = &mut state.particles;
        *has_newly_placed = false;
        *is_growing = *is_growing && (0..partition.len).any(|row| contact_radii.get(row) < radii.get(row));

        // Contacts pass from job to job as the particles move. Every job gets the capacity that the busiest
        // one needs, so that a later step does not allocate.
        let max_contacts = self.job_states.iter().map(|job| job.body_contacts.len()).max().unwrap_or(0);
        self.job_states.iter_mut().for_each(|job| job.body_contacts.reserve_for(max_contacts));
        WorkerScratch::equalise_capacities(&mut self.scratches);
    }
}
