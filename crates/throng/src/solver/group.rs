//! The constraints that share a number of sub-steps: the loop over those, and its jobs.

use throng_exec::{Workers, grow_to, vectorized};

use super::{
    BodyBuffers, BodyResult, ConstraintSet, DirectSolver, ForceField, Solution, SolverBodies, SolverKernels,
    StrainGauge, Substep, Tile, Tiling, store::Store,
};
use crate::{
    base::StepContext,
    joint::{Class, JointPlan},
    narrow::{Constraint, ContactData, Effort},
    state::State,
};

const CONTACTS_PER_JOB: usize = 2048;

#[derive(Default)]
pub(super) struct ConstraintGroup<const N: usize, D: SolverKernels<N>> {
    pub tiling: Tiling<N>,
    body_buffers: BodyBuffers<N, D>,
    /// The constraints inside each tile. Tiles share no body, so they are solved in parallel.
    tile_sets: Vec<ConstraintSet<N, D>>,
    /// The constraints between tiles, which one thread solves while no tile is being solved.
    boundary: ConstraintSet<N, D>,
}

impl<const N: usize, D: SolverKernels<N>> ConstraintGroup<N, D> {
    /// Adds a result to the `count` that the group has, as that of the body in a moving row.
    pub fn set_result(&mut self, row: usize, count: &mut usize, result: BodyResult<D::Motion>) {
        self.tiling.set_body_index(row, *count as u32);
        self.body_buffers.set_result(*count, result);
        *count += 1;
    }

    pub fn solution(&self) -> Solution<'_, N, D> {
        self.body_buffers.solution(self.tiling.body_indices())
    }

    /// Prepares the bodies and the constraints that have been partitioned, and takes them through the
    /// sub-steps of an `effort`. A sub-step is:
    ///
    /// 1. Apply restitution to the bouncing contacts.
    /// 2. Integrate velocities, and warm start.
    /// 3. Solve the joints and the resting contacts with bias, and then the `direct` solver's joints.
    /// 4. Integrate positions.
    /// 5. Relax the joints and the resting contacts, and solve their friction.
    pub fn run_substeps(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &State<N, D>,
        field: &ForceField<N>,
        contacts: ContactData<'_, N, D>,
        (joints, direct): (&JointPlan, &mut dyn DirectSolver<N, D>),
        effort: Effort,
    ) {
        let factor = effort.substep_factor();
        let substeps = state.substeps * factor;
        let Self { tiling, body_buffers, tile_sets, boundary } = self;
        let fraction = 1.0 / factor as f32;
        let mean_h = state.contacts.mean_substep * fraction;
        let mut substep =
            Substep::new(dt / substeps as f32, mean_h, fraction, D::SPRING_CYCLES, &state.tolerances);
        let tiles = tiling.tiles();
        let tile_sets = grow_to(tile_sets, tiles.len());
        let mut all_bodies = body_buffers.bodies(tiling.body_count());

        for_each_tile(workers, tiles, tile_sets, &mut all_bodies, |tile, set, bodies| {
            bodies.load(state, field, &tile.bodies, substep.h, substeps);
            if !joints.spin_stiffnesses.is_empty() {
                bodies.damp_taut_spins(&tile.bodies, &joints.spin_stiffnesses, substep.h);
            }
            set.joints.prepare(simd, &tile.joints, tile.bodies.expected(), state, substep, bodies);
            set.prepare(simd, &tile.constraints, tile.bodies.expected(), contacts, substep, bodies);
        });
        let body_capacity =
            if tiles.len() > 1 || !joints.burdens.is_empty() { tiling.body_count() } else { 0 };
        boundary.joints.prepare(
            simd,
            &tiling.boundary_joints,
            body_capacity,
            state,
            substep,
            &mut all_bodies,
        );
        boundary.prepare(simd, &tiling.boundary, body_capacity, contacts, substep, &mut all_bodies);
        direct.begin(state, joints, effort, substep.h, tiling.body_indices(), &mut all_bodies);

        // The loop is rotated, so that a tile ends one sub-step and starts the next in a single job, while
        // its batches are in the cache. Threads therefore synchronise only once in each sub-step.
        for started in 0..=substeps {
            let ends_previous = started > 0;
            let starts_next = started < substeps;
            substep.is_last = !starts_next;
            substep.elapsed = [1.0, 0.5].map(|back| (started as f32 - back) * substep.h);
            if ends_previous {
                boundary.start_solve(simd, &mut all_bodies, substep);
                for _ in 1..joints.burdens.iterations {
                    direct.iterate(state, &mut all_bodies);
                    boundary.solve_with_bias(simd, &mut all_bodies, substep);
                }
                direct.advance(state, &mut all_bodies);
                vectorized!(simd, _simd => all_bodies.integrate_positions(substep.h));
                // No contact may be relaxed against a push, so this cannot wait for the tiles' jobs. There is
                // seldom anything to withdraw.
                let mut remaining = all_bodies.reborrow();
                for (tile, set) in tiles.iter().zip(&mut *tile_sets) {
                    set.withdraw_pushes(simd, &mut remaining.take_front(tile.bodies.len()));
                }
                boundary.withdraw_pushes(simd, &mut all_bodies);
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
                    set.start_solve(simd, bodies, substep);
                }
            });
        }
        direct.finish(state, joints, &all_bodies);
    }

    /// Copies each joint's result to the state, unless the exact solver has taken its step again.
    pub fn store_joints(&self, state: &mut State<N, D>, plan: &mut JointPlan) {
        let tiles = self.tiling.tiles().iter().map(|tile| &tile.joints).zip(&self.tile_sets);
        for (joints, set) in tiles.chain([(&self.tiling.boundary_joints, &self.boundary)]) {
            for (joint, result) in joints.iter().zip(set.joints.results.iter()) {
                let row = joint.row as usize;
                if plan.constraints[row].effort != Effort::Exact {
                    state.joints.set_load(row, result.load);
                    if joint.class != Class::Net
                        && JointPlan::is_torn(state, plan.linkage_of(row), result.errors)
                    {
                        plan.note_torn(row);
                    }
                }
            }
        }
    }

    /// Copies each constraint's result to its contact, for events and for the next step's warm start, and
    /// judges the contact's strain unless it is `in_heap`.
    pub fn store_impulses(
        &self,
        context: StepContext,
        state: &mut State<N, D>,
        constraints: &mut [Constraint],
        in_heap: &[bool],
        factor: u32,
    ) {
        let store = Store {
            gauge: StrainGauge::new(state),
            tolerances: state.tolerances,
            substeps: state.substeps as f32,
            factor: factor as f32,
            in_heap,
        };
        let contacts = state.contacts.now_mut();
        let jobs = contacts.chunks_mut(CONTACTS_PER_JOB).zip(constraints.chunks_mut(CONTACTS_PER_JOB));
        context.workers.each(jobs.enumerate(), |(job, (contacts, constraints))| {
            let first = job * CONTACTS_PER_JOB;
            let tiles = self.tiling.tiles().iter().map(|tile| &tile.constraints).zip(&self.tile_sets);
            for (solved, set) in tiles.chain([(&self.tiling.boundary, &self.boundary)]) {
                // Each set's constraints are sorted by contact, so this job's contacts are one range of them.
                let [from, to] = [first, first + contacts.len()]
                    .map(|end| solved.partition_point(|constraint| (constraint.contact as usize) < end));
                store.store_all(&solved[from..to], &set.results[from..], first, contacts, constraints);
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
