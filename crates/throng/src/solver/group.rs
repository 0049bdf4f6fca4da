//! The constraints that share a number of sub-steps: the loop over those, and its jobs.

use std::ops::Range;

use throng_exec::{List, Workers, grow_to, vectorized};

use super::{
    BodyBuffers, BodyResult, ConstraintSet, DirectSolver, ForceField, Solution, SolverBodies, SolverKernels,
    StrainGauge, Substep, Tiling,
    store::Store,
    tiles::{BURDENED, Part, follow_tiles},
};
use crate::{
    base::StepContext,
    joint::{Class, JointPlan},
    narrow::{Constraint, ContactData, Effort},
    state::State,
};

/// Results are stored in about this many jobs, of at least the second number of constraints.
const STORING_JOBS: usize = 32;
const MIN_STORED_PER_JOB: usize = 512;

/// The fewest boundary constraints that repay another thread.
const BOUNDARY_CONSTRAINTS_PER_WORKER: usize = 128;

#[derive(Default)]
pub(super) struct ConstraintGroup<const N: usize, D: SolverKernels<N>> {
    pub tiling: Tiling<N>,
    body_buffers: BodyBuffers<N, D>,
    /// One for each part of the tiling.
    sets: Vec<ConstraintSet<N, D>>,
    /// The number of tiles that those are laid out for.
    tile_count: usize,
    /// For each job that stores joints, the rows of those that have torn.
    torn: Vec<List<u32>>,
}

/// The parts of a tiling with their sets and their bodies, and the ways to run a pass over those.
struct Schedule<'a, const N: usize, D: SolverKernels<N>> {
    workers: Workers,
    tiling: &'a Tiling<N>,
    sets: &'a mut [ConstraintSet<N, D>],
    bodies: SolverBodies<'a, N, D>,
}

type Pass<'a, const N: usize, D> =
    &'a (dyn Fn(&Part, &mut ConstraintSet<N, D>, &mut SolverBodies<'_, N, D>) + Sync);

impl<const N: usize, D: SolverKernels<N>> Schedule<'_, N, D> {
    fn tiles(&mut self, pass: Pass<'_, N, D>) {
        self.run(self.workers, self.tiling.tiles(), pass);
    }

    /// Takes the boundary constraints of one depth after another, and those of the hubs at the root's end.
    fn boundaries(&mut self, from_root: bool, pass: Pass<'_, N, D>) {
        let mut depths = self.tiling.boundaries();
        if from_root {
            self.hubs(pass);
        }
        while let Some(nodes) = if from_root { depths.next() } else { depths.next_back() } {
            let count = self.tiling.parts()[nodes.clone()].iter().map(Part::len).sum();
            self.run(self.workers.for_items(count, BOUNDARY_CONSTRAINTS_PER_WORKER), nodes, pass);
        }
        if !from_root {
            self.hubs(pass);
        }
    }

    fn hubs(&mut self, pass: Pass<'_, N, D>) {
        let (tiling, part) = (self.tiling, self.tiling.hub_part());
        if tiling.parts()[part].len() > 0 {
            tiling
                .hubs
                .split(&mut self.bodies, |bodies| pass(&tiling.parts()[part], &mut self.sets[part], bodies));
        }
    }

    fn burdened(&mut self, pass: Pass<'_, N, D>) {
        if self.tiling.parts()[BURDENED].len() > 0 {
            pass(&self.tiling.parts()[BURDENED], &mut self.sets[BURDENED], &mut self.bodies);
        }
    }

    /// Runs one job for each of the `nodes` of a depth.
    fn run(&mut self, workers: Workers, nodes: Range<usize>, pass: Pass<'_, N, D>) {
        if nodes.len() == 1 {
            return pass(&self.tiling.parts()[nodes.start], &mut self.sets[nodes.start], &mut self.bodies);
        }
        let (tiling, mut rest) = (self.tiling, self.bodies.reborrow());
        let jobs = (nodes.clone().zip(&mut self.sets[nodes.clone()]))
            .map(|(node, set)| (&tiling.parts()[node], set, rest.take_front(tiling.bodies_of(node).len())));
        workers.for_items(nodes.len(), 1).each(jobs, |(part, set, mut bodies)| pass(part, set, &mut bodies));
    }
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
        let Self { tiling, body_buffers, sets, tile_count, .. } = self;
        let fraction = 1.0 / factor as f32;
        let mean_h = state.contacts.mean_substep * fraction;
        let mut substep =
            Substep::new(dt / substeps as f32, mean_h, fraction, D::SPRING_CYCLES, &state.tolerances);
        follow_tiles(sets, tile_count, tiling.tiles().len());
        let mut schedule =
            Schedule { workers, tiling, sets, bodies: body_buffers.bodies(tiling.body_count()) };

        let prepare: Pass<'_, N, D> = &move |part, set, bodies| {
            let body_capacity = part.bodies.expected().max(bodies.velocities.len());
            set.joints.prepare(simd, &part.joints, body_capacity, state, substep, bodies);
            set.prepare(simd, &part.constraints, body_capacity, contacts, substep, bodies);
        };
        schedule.tiles(&|tile, set, bodies| {
            bodies.load(state, field, &tile.bodies, substep.h, substeps);
            if !joints.spin_stiffnesses.is_empty() {
                bodies.damp_taut_spins(&tile.bodies, &joints.spin_stiffnesses, substep.h);
            }
            prepare(tile, set, bodies);
        });
        schedule.boundaries(false, prepare);
        schedule.burdened(prepare);
        direct.begin(state, joints, effort, substep.h, tiling.body_indices(), &mut schedule.bodies);

        // The loop is rotated, so that a tile ends one sub-step and starts the next in a single job, while
        // its batches are in the cache.
        for started in 0..=substeps {
            let ends_previous = started > 0;
            let starts_next = started < substeps;
            substep.is_last = !starts_next;
            substep.elapsed = [1.0, 0.5].map(|back| (started as f32 - back) * substep.h);
            if ends_previous {
                let start_solve: Pass<'_, N, D> = &|_, set, bodies| set.start_solve(simd, bodies, substep);
                schedule.boundaries(false, start_solve);
                schedule.burdened(start_solve);
                for _ in 1..joints.burdens.iterations {
                    direct.iterate(state, &mut schedule.bodies);
                    schedule.burdened(&|_, set, bodies| set.solve_with_bias(simd, bodies, substep));
                }
                direct.advance(state, &mut schedule.bodies);
                // No contact may be relaxed until every push has moved its bodies and has been withdrawn.
                let withdraw: Pass<'_, N, D> = &|_, set, bodies| set.withdraw_pushes(simd, bodies);
                schedule.tiles(&|tile, set, bodies| {
                    vectorized!(simd, _simd => bodies.integrate_positions(substep.h));
                    withdraw(tile, set, bodies);
                });
                if schedule.sets[..tiling.tiles().start].iter().any(ConstraintSet::has_pushes)
                    || schedule.sets[tiling.hub_part()].has_pushes()
                {
                    schedule.boundaries(false, withdraw);
                    schedule.burdened(withdraw);
                }
            }
            let turn: Pass<'_, N, D> = &|_, set, bodies| {
                if ends_previous {
                    set.relax(simd, bodies, substep);
                }
                if starts_next {
                    set.apply_restitution(simd, bodies, substep);
                }
            };
            schedule.burdened(turn);
            schedule.boundaries(true, turn);
            schedule.tiles(&|tile, set, bodies| {
                turn(tile, set, bodies);
                if starts_next {
                    vectorized!(simd, _simd => bodies.integrate_velocities_and_warm_start());
                    set.start_solve(simd, bodies, substep);
                }
            });
        }
        direct.finish(state, joints, &schedule.bodies);
    }

    /// Copies each joint's result to the state, unless the exact solver has taken its step again.
    pub fn store_joints(&mut self, workers: Workers, state: &mut State<N, D>, plan: &mut JointPlan) {
        if plan.constraints.is_empty() {
            return;
        }
        let Self { tiling, sets, torn, .. } = self;
        let job_size = (plan.constraints.len() / STORING_JOBS).max(MIN_STORED_PER_JOB);
        let jobs = state.joints.loads.front_mut(plan.constraints.len()).chunks_mut(job_size);
        let torn = grow_to(torn, jobs.len());
        workers.each(jobs.zip(&mut *torn).enumerate(), |(job, (loads, torn))| {
            let first = job * job_size;
            torn.clear();
            torn.reserve_for(loads.len());
            for (Part { joints, .. }, set) in tiling.parts().iter().zip(&*sets) {
                let range = range_of(joints, first..first + loads.len(), |joint| joint.row);
                for (joint, result) in joints[range.clone()].iter().zip(&set.joints.results[range]) {
                    let row = joint.row as usize;
                    if plan.constraints[row].effort != Effort::Exact {
                        loads[row - first] = result.load.unless_overflowed();
                        if joint.class != Class::Net
                            && JointPlan::is_torn(&state.tolerances, plan.linkage_of(row), result.errors)
                        {
                            torn.push(joint.row);
                        }
                    }
                }
            }
        });
        torn.iter().flat_map(|rows| rows.iter()).for_each(|&row| plan.note_torn(row as usize));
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
        let job_size = (contacts.len() / STORING_JOBS).max(MIN_STORED_PER_JOB);
        let jobs = contacts.chunks_mut(job_size).zip(constraints.chunks_mut(job_size));
        context.workers.each(jobs.enumerate(), |(job, (contacts, constraints))| {
            let first = job * job_size;
            for (Part { constraints: solved, .. }, set) in self.tiling.parts().iter().zip(&self.sets) {
                let range = range_of(solved, first..first + contacts.len(), |constraint| constraint.contact);
                store.store_all(&solved[range.clone()], &set.results[range], first, contacts, constraints);
            }
        });
    }
}

/// The range of a part's constraints, which are sorted by `number`, that have the `numbers` of one job.
fn range_of<T>(sorted: &[T], numbers: Range<usize>, number: impl Fn(&T) -> u32) -> Range<usize> {
    let place = |end: usize| sorted.partition_point(|item| (number(item) as usize) < end);
    place(numbers.start)..place(numbers.end)
}
