//! The wide solver of contacts and joints, and the integrator. `docs/solver.md` derives the method.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs`, `group.rs` | the sub-step loop for each effort |
//! | `store.rs`, `strain.rs` | storing the impulses, and telling which contacts need more effort |
//! | `soft_contact.rs` | resting contacts: the solve with bias, and the relax pass |
//! | `softness.rs`, `substep.rs` | the coefficients of a soft contact, and a sub-step's other constants |
//! | `restitution.rs` | bouncing contacts |
//! | `surfaces.rs` | conveyors and rolling resistance |
//! | `joints/` | joints |
//! | `d2/friction.rs`, `d3/friction.rs` | Coulomb friction, and twist friction in 3D |
//! | `d2/block_solver.rs`, `d3/block_solver.rs` | solving a manifold's points together |
//! | `jacobians.rs`, `dimension.rs` | the traits that `d2/` and `d3/` implement |
//! | `bodies.rs` | the solver's copies of the bodies, their integration, and warm starting |
//! | `forces.rs`, `attractor_grid.rs` | gravity, forces, attractors and damping |
//! | `tiles.rs`, `kd_tree.rs`, `bins.rs` | dividing the constraints among threads |
//! | `colouring.rs`, `hubs.rs` | dividing them among SIMD lanes |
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

mod attractor_grid;
mod batch;
mod batch_list;
mod bins;
mod bodies;
mod colouring;
mod constraint_set;
#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
mod dimension;
mod forces;
mod group;
mod hubs;
mod integrate;
mod jacobians;
mod joints;
mod kd_tree;
mod restitution;
mod soft_contact;
mod softness;
mod store;
mod strain;
mod substep;
mod surfaces;
mod tiles;

use throng_exec::Workers;

use self::{
    batch::ContactResult,
    batch_list::{BatchList, BatchSolver},
    bodies::BodyBuffers,
    colouring::Colouring,
    constraint_set::ConstraintSet,
    group::ConstraintGroup,
    jacobians::{Jacobians, Pass, PreparedPoints, WideMotions},
    joints::{JointSet, TileJoint},
    substep::Substep,
    tiles::{TileConstraint, Tiling},
};
pub(crate) use self::{
    bodies::SolverBodies,
    dimension::SolverKernels,
    forces::{ForceField, damping_factor},
    integrate::{BodyResult, Integrator, MAX_RADII_PER_SECOND, Solution},
    strain::{LOPSIDED_MASS_RATIO, Load, StrainGauge},
};
use crate::{
    base::{MIN_TIME_STEP, StepContext},
    joint::JointPlan,
    narrow::{Constraint, ContactData, Effort, Manifold},
    state::{SolverSet, State},
};

/// What `effort/` has decided for a step.
#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    /// Whether each of [`Effort::WIDE`] is to be solved. The first always is.
    pub is_used: [bool; Effort::WIDE.len()],
    /// By moving row, whether a body is in a heap, whose contacts need not be judged. It may be empty.
    pub in_heap: &'a [bool],
}

/// Solves the joints of the [direct](crate::joint::Class::Direct) linkages inside the wide solver's
/// sub-steps. `exact/` implements it.
pub(crate) trait DirectSolver<const N: usize, D: SolverKernels<N>> {
    /// Takes on the linkages that have this `effort`, for sub-steps of `h` seconds. `body_indices` gives each
    /// moving row's index among the `bodies`, whose contacts have been prepared.
    fn begin(
        &mut self,
        state: &State<N, D>,
        plan: &JointPlan,
        effort: Effort,
        h: f32,
        body_indices: &[u32],
        bodies: &mut SolverBodies<'_, N, D>,
    );
    /// Makes the velocities keep the joints of the linkages that have a [burden](crate::joint::Burdens).
    fn iterate(&mut self, state: &State<N, D>, bodies: &mut SolverBodies<'_, N, D>);
    /// Makes the velocities keep the joints, just before they move the bodies.
    fn advance(&mut self, state: &State<N, D>, bodies: &mut SolverBodies<'_, N, D>);
    /// Call after the last sub-step.
    fn finish(&mut self, state: &State<N, D>, plan: &JointPlan, bodies: &SolverBodies<'_, N, D>);
}

/// The solver's reusable buffers.
#[derive(Default)]
pub(crate) struct Solver<const N: usize, D: SolverKernels<N>> {
    /// One for each of [`Effort::WIDE`]. The first also collects the results of all other efforts.
    groups: [ConstraintGroup<N, D>; Effort::WIDE.len()],
    /// How many bodies the first group has results for, or `None` if nothing has been solved in this step.
    result_count: Option<usize>,
    /// Which groups have been solved, if any has.
    is_used: [bool; Effort::WIDE.len()],
}

impl<const N: usize, D: SolverKernels<N>> Solver<N, D> {
    /// Solves the constraints of each of [`Effort::WIDE`], and stores their impulses and their strains in the
    /// state. The bodies are not moved: the integrator does that, from the [`Solver::solution`].
    pub fn solve(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        (constraints, contacts): (&mut [Constraint], ContactData<'_, N, D>),
        (joints, direct): (&JointPlan, &mut dyn DirectSolver<N, D>),
        Plan { is_used, in_heap }: Plan<'_>,
    ) {
        self.result_count = None;
        self.is_used = is_used;
        if context.dt < MIN_TIME_STEP {
            // Even a step too short to solve must tell which contacts touch.
            for ((contact, constraint), manifold) in
                state.contacts.now_mut().iter_mut().zip(constraints).zip(contacts.manifolds)
            {
                if constraint.is_active() {
                    contact.finish_step(
                        0.0,
                        manifold.separation(),
                        &state.tolerances.for_size(constraint.size()),
                    );
                }
            }
            return;
        }
        if joints.constraints.is_empty() && !constraints.iter().any(Constraint::is_active) {
            return;
        }
        state.contacts.substep = context.dt / state.substeps as f32;
        state.contacts.mean_substep =
            substep::running_mean(state.contacts.mean_substep, state.contacts.substep);
        for (level, (effort, group)) in Effort::WIDE.into_iter().zip(&mut self.groups).enumerate() {
            if is_used[level] {
                group.tiling.partition(
                    context,
                    &state.bodies,
                    (constraints, contacts.min_size),
                    joints,
                    effort,
                );
                group.run_substeps(context, state, field, contacts, (joints, direct), effort);
                group.store_impulses(context, state, constraints, in_heap, effort.substep_factor());
            }
        }

        let [standard, refined @ ..] = &mut self.groups;
        let result_count = self.result_count.insert(standard.tiling.body_count());
        for (group, _) in refined.iter().zip(&is_used[1..]).filter(|&(_, &is_used)| is_used) {
            let solution = group.solution();
            for row in state.bodies.sets.rows(SolverSet::Moving).filter(|&row| solution.includes(row)) {
                standard.set_result(row, result_count, solution.of(row));
            }
        }
    }

    /// Stores the joints' results in the state. The exact solver must have read the old ones by now.
    pub fn store_joints(&mut self, workers: Workers, state: &mut State<N, D>, plan: &mut JointPlan) {
        let solved = self
            .groups
            .iter_mut()
            .zip(self.is_used)
            .filter(|&(_, is_used)| is_used && self.result_count.is_some());
        solved.for_each(|(group, _)| group.store_joints(workers, state, plan));
    }

    /// Gives the body in a moving row the result that another solver found.
    pub fn set_result(&mut self, row: usize, result: BodyResult<D::Motion>) {
        let result_count = self.result_count.as_mut().expect("the body has a constraint");
        self.groups[0].set_result(row, result_count, result);
    }

    /// How the bodies that have contacts moved, or `None` if there was nothing to solve.
    pub fn solution(&self) -> Option<Solution<'_, N, D>> {
        self.result_count.map(|_| self.groups[0].solution())
    }
}
