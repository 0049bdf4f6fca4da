//! The contact solver and the integrator. `docs/solver.md` derives the method.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | the sub-step loop, and storing the impulses |
//! | `soft_contact.rs` | resting contacts: the solve with bias, and the relax pass |
//! | `softness.rs`, `substep.rs` | the coefficients of a soft contact, and a sub-step's other constants |
//! | `restitution.rs` | bouncing contacts |
//! | `d2/friction.rs`, `d3/friction.rs` | Coulomb friction, and twist friction in 3D |
//! | `d2/block_solver.rs`, `d3/block_solver.rs` | solving a manifold's points together |
//! | `jacobians.rs`, `dimension.rs` | the traits that `d2/` and `d3/` implement |
//! | `bodies.rs` | the solver's copies of the bodies, their integration, and warm starting |
//! | `forces.rs` | gravity, forces, attractors and damping |
//! | `tiles.rs`, `colouring.rs` | dividing the constraints among threads, and among SIMD lanes |
//! | `constraint_set.rs`, `batch_list.rs`, `batch.rs` | a tile's constraints, down to batches of eight |
//! | `integrate/` | moving every body, with or without contacts |
//!
//! The comments use these symbols:
//!
//! ```text
//! A, B   a contact's first and second body      n     the normal, from A to B
//! v, ω   linear and angular velocity            r     an anchor: from a centre of mass to the contact
//! s      separation, negative in an overlap     vn    normal velocity, ds/dt
//! λ      an impulse on B, with -λ on A          h     the length of a sub-step
//! J      the Jacobian, so that vn = J v         M⁻¹   the bodies' inverse masses and inertias
//! K      J M⁻¹ Jᵀ                               mᵢ    the effective mass of point i, 1 / Kᵢᵢ
//! ```

mod batch;
mod batch_list;
mod bodies;
mod colouring;
mod constraint_set;
#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
mod dimension;
mod forces;
mod integrate;
mod jacobians;
mod restitution;
mod soft_contact;
mod softness;
mod substep;
mod tiles;

use throng_exec::{Workers, baseline_token, grow_to, vectorized};

use self::{
    batch::ContactResult,
    batch_list::{BatchList, BatchSolver},
    bodies::{BodyBuffers, SolverBodies},
    colouring::Colouring,
    constraint_set::ConstraintSet,
    jacobians::{Jacobians, Pass, PreparedPoints, WideMotions},
    substep::Substep,
    tiles::{Tile, TileConstraint, Tiling},
};
pub(crate) use self::{
    dimension::SolverKernels,
    forces::{ForceField, damping_factor},
    integrate::{Integrator, Solution},
};
use crate::{
    base::{Floats, MIN_TIME_STEP, StepContext, Tolerances},
    narrow::{Constraint, Manifold, Manifolds},
    state::{Contact, State},
};

const CONTACTS_PER_JOB: usize = 2048;

/// The solver's reusable buffers.
#[derive(Default)]
pub(crate) struct Solver<const N: usize, D: SolverKernels<N>> {
    tiling: Tiling<N>,
    body_buffers: BodyBuffers<N, D>,
    /// The constraints inside each tile. Tiles share no body, so they are solved in parallel.
    tile_sets: Vec<ConstraintSet<N, D>>,
    /// The constraints between tiles, which one thread solves while no tile is being solved.
    boundary: ConstraintSet<N, D>,
}

impl<const N: usize, D: SolverKernels<N>> Solver<N, D> {
    /// Solves the step's contacts, of which `active_count` have a constraint, and stores their impulses in
    /// the state. The bodies are not moved: the integrator does that, from the returned solution. Returns
    /// `None` if there was nothing to solve.
    pub fn solve(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        Manifolds { constraints, manifolds }: Manifolds<'_, N, D>,
        active_count: usize,
    ) -> Option<Solution<'_, N, D>> {
        let tolerances = state.tolerances;
        if active_count == 0 || context.dt < MIN_TIME_STEP {
            // Even a step too short to solve must tell which contacts touch.
            for ((contact, constraint), manifold) in
                state.contacts.now_mut().iter_mut().zip(constraints).zip(manifolds)
            {
                if constraint.is_active() {
                    contact.finish_step(0.0, manifold.separation(), &tolerances);
                }
            }
            return None;
        }
        self.tiling.partition(&state.bodies, constraints, active_count);
        let h = context.dt / state.substeps as f32;
        state.contacts.mean_substep = substep::running_mean(state.contacts.mean_substep, h);
        self.run_substeps(context, state, field, manifolds);
        self.store_impulses(context.workers, constraints, &tolerances, state.contacts.now_mut());
        state.contacts.substep = h;
        Some(self.body_buffers.solution(self.tiling.body_indices()))
    }

    /// Prepares the bodies and the constraints, and takes them through all sub-steps. A sub-step is:
    ///
    /// 1. Apply restitution to the bouncing contacts.
    /// 2. Integrate velocities, and warm start.
    /// 3. Solve the resting contacts with bias.
    /// 4. Integrate positions.
    /// 5. Relax the resting contacts, and solve their friction.
    fn run_substeps(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &State<N, D>,
        field: &ForceField<N>,
        manifolds: &[D::Manifold],
    ) {
        let Self { tiling, body_buffers, tile_sets, boundary } = self;
        let mut substep = Substep::new(
            dt / state.substeps as f32,
            state.contacts.mean_substep,
            D::SPRING_CYCLES,
            &state.tolerances,
        );
        let tiles = tiling.tiles();
        let tile_sets = grow_to(tile_sets, tiles.len());
        let mut all_bodies = body_buffers.bodies(tiling.body_count());

        for_each_tile(workers, tiles, tile_sets, &mut all_bodies, |tile, set, bodies| {
            bodies.load(baseline_token(), state, field, &tile.bodies, substep.h);
            set.prepare(simd, &tile.constraints, tile.bodies.expected(), manifolds, substep, bodies);
        });
        let body_capacity = if tiles.len() > 1 { tiling.body_count() } else { 0 };
        boundary.prepare(simd, &tiling.boundary, body_capacity, manifolds, substep, &mut all_bodies);

        // The loop is rotated, so that a tile ends one sub-step and starts the next in a single job, while
        // its batches are in the cache. Threads therefore synchronise only once in each sub-step.
        for started in 0..=state.substeps {
            let ends_previous = started > 0;
            let starts_next = started < state.substeps;
            substep.is_last = !starts_next;
            substep.midpoint = (started as f32 - 0.5) * substep.h;
            if ends_previous {
                boundary.solve_with_bias(simd, &mut all_bodies, substep);
                vectorized!(simd, _simd => all_bodies.integrate_positions(substep.h));
                boundary.relax(simd, &mut all_bodies, substep);
            }
            if starts_next {
                boundary.apply_restitution(simd, &mut all_bodies, substep);
            }
            for_each_tile(workers, tiles, tile_sets, &mut all_bodies, |_, set, bodies| {
                if ends_previous {
                    set.relax(simd, bodies, substep);
                }
                if starts_next {
                    set.apply_restitution(simd, bodies, substep);
                    vectorized!(simd, _simd => bodies.integrate_velocities_and_warm_start());
                    set.solve_with_bias(simd, bodies, substep);
                }
            });
        }
    }

    /// Copies each constraint's result to its contact, for events and for the next step's warm start.
    fn store_impulses(
        &self,
        workers: Workers,
        constraints: &[Constraint],
        tolerances: &Tolerances,
        contacts: &mut [Contact<N, D>],
    ) {
        workers.each(contacts.chunks_mut(CONTACTS_PER_JOB).enumerate(), |(job, contacts)| {
            let first = job * CONTACTS_PER_JOB;
            let tiles = self.tiling.tiles().iter().map(|tile| &tile.constraints).zip(&self.tile_sets);
            for (solved, set) in tiles.chain([(&self.tiling.boundary, &self.boundary)]) {
                // Each set's constraints are sorted by contact, so this job's contacts are one range of them.
                let [from, to] = [first, first + contacts.len()]
                    .map(|end| solved.partition_point(|constraint| (constraint.contact as usize) < end));
                for (constraint, result) in solved[from..to].iter().zip(&set.results[from..]) {
                    let ContactResult { impulses, total_impulse, approach_speed, separation } = *result;
                    let index = constraint.contact as usize;
                    let contact = &mut contacts[index - first];
                    contact.impulses = impulses;
                    // A single point is solved as point 0. Its impulse goes back under the point's own index.
                    contact.impulses.floats_mut()[0] = 0.0;
                    contact.impulses.floats_mut()[constraints[index].single_point()] = impulses.floats()[0];
                    contact.approach_speed = approach_speed;
                    contact.finish_step(total_impulse, separation, tolerances);
                }
            }
        });
    }
}

/// Runs `work` as one job for each tile, with that tile's constraint set and its own range of the bodies.
fn for_each_tile<const N: usize, D: SolverKernels<N>>(
    workers: Workers,
    tiles: &[Tile],
    sets: &mut [ConstraintSet<N, D>],
    all_bodies: &mut SolverBodies<'_, N, D>,
    work: impl Fn(&Tile, &mut ConstraintSet<N, D>, &mut SolverBodies<'_, N, D>) + Sync,
) {
    let mut remaining = all_bodies.reborrow();
    let jobs = tiles.iter().zip(sets).map(|(tile, set)| (tile, set, remaining.take_front(tile.bodies.len())));
    workers.for_items(tiles.len(), 1).each(jobs, |(tile, set, mut bodies)| work(tile, set, &mut bodies));
}
