//! Solving linkages directly, inside the wide solver's sub-steps.
//!
//! In each sub-step, after the contacts, a linkage takes its bodies' velocities from the wide solver, makes
//! them keep all its joints at once, and gives them back. Its change to them is warm started like any other,
//! so the contacts see a chain that is already held up. The linkage moves its own copies of the bodies, with
//! real rotations, and those poses replace the integrator's.

use throng_exec::{Workers, grow_to};

use super::{
    bodies::to_motion,
    joints::{Aim, JointOutput},
    linkage::LinkageSystem,
    twist::{self, Twist},
};
use crate::{
    base::{Floats, StepStats},
    joint::{Class, JointPlan},
    math,
    narrow::Effort,
    solver::{DirectSolver, SolverBodies, SolverKernels},
    state::State,
};

/// A linkage that takes part in the sub-steps.
#[derive(Default)]
struct Follower<const N: usize, D: SolverKernels<N>> {
    linkage: LinkageSystem<N, D>,
    /// The row of its first joint.
    first_row: usize,
    is_burdened: bool,
    /// For each dynamic body, its index among the wide solver's, what the joints added to its velocity in the
    /// last sub-step, and what tumbling then added.
    indices: Vec<usize>,
    changes: Vec<[Twist; 2]>,
}

#[derive(Default)]
pub(crate) struct DirectLinkages<const N: usize, D: SolverKernels<N>> {
    followers: Vec<Follower<N, D>>,
    /// Those in use are the first `end`. Those from `start` on have the effort that is being solved.
    start: usize,
    end: usize,
    output: JointOutput<N, D>,
}

/// The linkages, for one step.
pub(crate) struct DirectStep<'a, const N: usize, D: SolverKernels<N>> {
    linkages: &'a mut DirectLinkages<N, D>,
    workers: Workers,
    dt: f32,
}

impl<const N: usize, D: SolverKernels<N>> DirectLinkages<N, D> {
    pub fn start_step(&mut self, workers: Workers, dt: f32) -> DirectStep<'_, N, D> {
        [self.start, self.end] = [0; 2];
        DirectStep { linkages: self, workers, dt }
    }

    /// Stores the joints' results, and gives the bodies their poses, unless the exact solver has taken their
    /// step again. Call this after the integrator.
    pub fn store(&mut self, state: &mut State<N, D>, plan: &JointPlan, dt: f32, stats: &mut StepStats) {
        for Follower { linkage, first_row, .. } in &self.followers[..self.end] {
            if plan.constraints[*first_row].effort != Effort::Exact {
                linkage.place(&mut state.bodies);
                linkage.joints.write_results(state, &linkage.bodies, dt.into(), &mut self.output);
                stats.direct_joints += linkage.joints.len();
            }
        }
        self.output.store(state);
    }
}

impl<const N: usize, D: SolverKernels<N>> DirectStep<'_, N, D> {
    fn current(&mut self) -> &mut [Follower<N, D>] {
        &mut self.linkages.followers[self.linkages.start..self.linkages.end]
    }

    /// Runs `work` as one job for each linkage of the present effort.
    fn for_each(&mut self, work: &(dyn Fn(&mut Follower<N, D>) + Sync)) {
        let workers = self.workers;
        let followers = self.current();
        if !followers.is_empty() {
            workers.for_items(followers.len(), 1).each(followers.iter_mut(), work);
        }
    }
}

impl<const N: usize, D: SolverKernels<N>> DirectSolver<N, D> for DirectStep<'_, N, D> {
    fn begin(
        &mut self,
        state: &State<N, D>,
        plan: &JointPlan,
        effort: Effort,
        h: f32,
        body_indices: &[u32],
        bodies: &mut SolverBodies<'_, N, D>,
    ) {
        let DirectLinkages { followers, start, end, .. } = self.linkages;
        *start = *end;
        for linkage in plan.linkages() {
            if (plan.first_of(linkage).class, plan.first_of(linkage).effort) == (Class::Direct, effort) {
                let follower = &mut grow_to(followers, *end + 1)[*end];
                follower.first_row = plan.rows_of(linkage)[0] as usize;
                follower.is_burdened = plan.burdens.include(plan.first_of(linkage).body_refs);
                *end += 1;
            }
        }
        self.for_each(&|follower| {
            follower.linkage.load(state, plan, plan.rows_of(plan.linkage_of(follower.first_row)), h);
            follower.indices.clear();
            follower
                .indices
                .extend(follower.linkage.bodies.dynamic_rows().iter().map(|&row| body_indices[row] as usize));
            follower.changes.clear();
            follower.changes.resize(follower.indices.len(), Default::default());
            // Only contacts, whose own warm start shows in v_free, have any use for that of the joints.
            if follower.indices.iter().any(|&index| bodies.velocities[index] != bodies.free_velocities[index])
            {
                follower.solve(state, |index| bodies.warm_started_velocity(index));
            }
        });
        for Follower { indices, changes, .. } in self.current() {
            for (&index, [change, _]) in indices.iter().zip(changes) {
                bodies.free_velocities[index] =
                    bodies.free_velocities[index].plus_scaled(to_motion::<N, D>(change), -1.0);
            }
        }
    }

    fn iterate(&mut self, state: &State<N, D>, bodies: &mut SolverBodies<'_, N, D>) {
        for follower in self.current().iter_mut().filter(|follower| follower.is_burdened) {
            follower.solve(state, |index| bodies.velocities[index]);
            for (&index, velocity) in follower.indices.iter().zip(&follower.linkage.bodies.velocities) {
                bodies.velocities[index] = to_motion::<N, D>(velocity);
            }
        }
    }

    fn advance(&mut self, state: &State<N, D>, bodies: &mut SolverBodies<'_, N, D>) {
        self.for_each(&|follower| {
            follower.solve(state, |index| bodies.velocities[index]);
            follower.drift(state);
        });
        for Follower { linkage, indices, changes, .. } in self.current() {
            for ((&index, [_, tumbling]), velocity) in
                indices.iter().zip(changes).zip(&linkage.bodies.velocities)
            {
                bodies.velocities[index] = to_motion::<N, D>(velocity);
                bodies.free_velocities[index] =
                    bodies.free_velocities[index].plus_scaled(to_motion::<N, D>(tumbling), 1.0);
            }
        }
    }

    fn finish(&mut self, state: &State<N, D>, plan: &JointPlan, bodies: &SolverBodies<'_, N, D>) {
        let dt = self.dt;
        self.for_each(&|Follower { linkage, indices, .. }| {
            for (velocity, &index) in linkage.bodies.velocities.iter_mut().zip(&*indices) {
                *velocity = twist::join([], &bodies.velocities[index].floats()[..twist::freedoms(N)]);
            }
            linkage.close(state, &plan.walls, dt, 0.0);
        });
    }
}

impl<const N: usize, D: SolverKernels<N>> Follower<N, D> {
    /// Solves the joints afresh, from the wide solver's `velocity` of each body, which includes the last
    /// change.
    fn solve(&mut self, state: &State<N, D>, velocity: impl Fn(usize) -> D::Motion) {
        let Self { linkage, indices, changes, .. } = self;
        for (body, (&index, [change, _])) in indices.iter().zip(&mut *changes).enumerate() {
            let free = math::sub(twist::join([], &velocity(index).floats()[..twist::freedoms(N)]), *change);
            [linkage.bodies.velocities[body], *change] = [free; 2];
        }
        linkage.solve(state, Aim::Advance { h: linkage.h, time: linkage.h });
        linkage.joints.store_forces(linkage.h);
        for ([change, solved], velocity) in changes.iter_mut().zip(&linkage.bodies.velocities) {
            [*change, *solved] = [math::sub(*velocity, *change), *velocity];
        }
    }

    fn drift(&mut self, state: &State<N, D>) {
        let Self { linkage, changes, .. } = self;
        linkage.joints.record_impulses();
        linkage.bodies.drift(linkage.h, 0.0, 0.0);
        for ([_, tumbling], velocity) in changes.iter_mut().zip(&linkage.bodies.velocities) {
            *tumbling = math::sub(*velocity, *tumbling);
        }
        linkage.rebuild(state);
    }
}
