//! Mending the linkages that a step has left open: where wide iterations could not keep up with a blow, or
//! where continuous collision or particles have moved one body on its own.
//!
//! The bodies are moved together, and lose the velocities that would part them again. Both keep the linkage's
//! momentum, and the second only takes energy away.

use throng_exec::{List, grow_to};

use super::{bodies::MovedBody, joints::Aim, linkage::LinkageSystem};
use crate::{
    base::{MIN_TIME_STEP, StepContext, StepStats},
    joint::JointPlan,
    solver::SolverKernels,
    state::State,
};

/// Mending closes a joint to within this fraction of the slop.
const SLOP_FRACTION: f32 = 0.25;

#[derive(Default)]
struct Worker<const N: usize, D: SolverKernels<N>> {
    linkage: LinkageSystem<N, D>,
    bodies: List<MovedBody<N, D>>,
    count: usize,
}

#[derive(Default)]
pub(crate) struct Mender<const N: usize, D: SolverKernels<N>> {
    workers: Vec<Worker<N, D>>,
}

impl<const N: usize, D: SolverKernels<N>> Mender<N, D> {
    pub fn mend(
        &mut self,
        StepContext { workers, dt, .. }: StepContext,
        state: &mut State<N, D>,
        plan: &mut JointPlan,
        stats: &mut StepStats,
    ) {
        if plan.torn.is_empty() || dt < MIN_TIME_STEP {
            return;
        }
        plan.torn.fit_capacity();
        plan.torn.sort_unstable();
        plan.torn.dedup();
        let workers = workers.for_items(plan.torn.len(), 1);
        let (shared, plan, h) = (&*state, &*plan, dt / state.substeps as f32);
        workers.each_with(grow_to(&mut self.workers, workers.size()), plan.torn.iter(), |worker, &index| {
            let (torn, linkage) = (&plan.linkages()[index as usize], &mut worker.linkage);
            linkage.load(shared, plan, plan.rows_of(torn), h);
            // A ragdoll bears little, so the limits that it is at or beyond are the ones that matter.
            linkage.system.only_guesses = torn.is_ragdoll();
            if JointPlan::is_torn(&shared.tolerances, torn, linkage.joints.errors(shared)) {
                linkage.close(
                    shared,
                    &plan.walls,
                    dt,
                    SLOP_FRACTION * shared.tolerances.for_size(torn.size).slop,
                );
                linkage.solve(shared, Aim::Settle { h: h.into(), time: 0.0 });
                worker.bodies.extend(linkage.moved_bodies());
                worker.count += 1;
            }
        });
        for Worker { bodies, count, .. } in &mut self.workers {
            bodies.fit_capacity();
            bodies.drain(..).for_each(|body| body.place_with_velocity(&mut state.bodies));
            stats.mended_linkages += std::mem::take(count);
        }
    }
}
