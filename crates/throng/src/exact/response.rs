//! How a linkage responds to impulses that come after its step, as those of particles do.
//!
//! The step has already kept the joints, so only the *changes* to the bodies' velocities are solved. The rows
//! stay as they were at the end of the step, and each solve starts afresh from all the impulses so far.

use super::{
    bodies::angular,
    joints::Aim,
    linkage::LinkageSystem,
    twist::{self, Twist},
};
use crate::{
    base::Floats,
    joint::{JointPlan, Linkage},
    math::{self, vector64::to_f32},
    solver::SolverKernels,
    state::State,
};

#[derive(Default)]
pub(crate) struct LinkageResponse<const N: usize, D: SolverKernels<N>> {
    linkage: LinkageSystem<N, D>,
    /// For each body, the change to its velocity, and the part of that which is due to the joints.
    changes: Vec<Twist>,
    reactions: Vec<Twist>,
}

impl<const N: usize, D: SolverKernels<N>> LinkageResponse<N, D> {
    /// Takes a `linkage` that has been through a step of `dt` seconds.
    pub fn load(&mut self, state: &State<N, D>, plan: &JointPlan, linkage: &Linkage, dt: f32) {
        self.linkage.load(state, plan, plan.rows_of(linkage), dt);
        for twists in [&mut self.changes, &mut self.reactions] {
            twists.clear();
            twists.resize(self.linkage.bodies.velocities.len(), Twist::default());
        }
    }

    /// The rows of the linkage's dynamic bodies.
    pub fn body_rows(&self) -> &[usize] {
        self.linkage.bodies.dynamic_rows()
    }

    /// Takes the change to the linear and the angular velocity of each of those bodies, which has built up
    /// over `elapsed` seconds. Finds the changes that keep the joints.
    pub fn constrain(
        &mut self,
        state: &State<N, D>,
        elapsed: f32,
        given: impl Iterator<Item = ([f32; N], D::Angular)>,
    ) {
        let Self { linkage: LinkageSystem { joints, system, h, .. }, changes, reactions } = self;
        for ((linear, angular), (change, reaction)) in given.zip(changes.iter_mut().zip(&mut *reactions)) {
            [*change, *reaction] = [math::sub(twist::join(linear, angular.floats()), *reaction); 2];
        }
        let aim = Aim::Respond { h: *h, time: elapsed.into() };
        joints.set_laws(state, system, changes, aim);
        joints.solve(system, changes, 0.0, aim);
        joints.store_forces(elapsed.into());
        for (reaction, change) in reactions.iter_mut().zip(&*changes) {
            *reaction = math::sub(*change, *reaction);
        }
    }

    /// Adds the forces of the step's last [`LinkageResponse::constrain`] to those that the joints report.
    pub fn add_to_loads(&self, state: &mut State<N, D>) {
        self.linkage.joints.add_to_loads(state);
    }

    /// The changes that the last [`LinkageResponse::constrain`] found.
    pub fn changes(&self) -> impl Iterator<Item = ([f32; N], D::Angular)> {
        self.changes.iter().map(|change| (to_f32(twist::linear(change)), angular::<N, D>(change)))
    }
}
