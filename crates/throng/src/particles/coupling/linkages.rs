//! The joints of pushed bodies. Without them, sand would sink into a bridge as if each plank were free.
//!
//! A loose linkage goes where it is pushed, and is mended after the step if need be. A net is too large for a
//! direct solve in every iteration. So neither is taken here.

use throng_exec::{List, grow_to};

use super::{
    Coupling,
    body::{CoupledBody, Twist},
};
use crate::{
    base::Floats,
    exact::LinkageResponse,
    joint::{Class, JointPlan},
    solver::SolverKernels,
    state::State,
};

/// The linkages that this step has pushed.
#[derive(Default)]
pub(super) struct CoupledLinkages<const N: usize, D: SolverKernels<N>> {
    /// The first `len` are in use.
    responses: Vec<LinkageResponse<N, D>>,
    len: usize,
    /// The indexes of their coupled bodies, one linkage after another.
    bodies: List<u32>,
}

impl<const N: usize, D: SolverKernels<N>> CoupledLinkages<N, D> {
    /// Adds the particles' part to the joints' loads, and forgets the linkages.
    pub fn end_step(&mut self, state: &mut State<N, D>) {
        self.responses[..self.len].iter().for_each(|response| response.add_to_loads(state));
        self.len = 0;
        self.bodies.fit_capacity();
        self.bodies.clear();
    }

    /// Makes the bodies' velocity changes keep their joints, `elapsed` seconds into the step.
    pub fn solve(&mut self, state: &State<N, D>, bodies: &mut [CoupledBody<N, D>], elapsed: f32) {
        let mut remaining = &self.bodies[..];
        for response in &mut self.responses[..self.len] {
            let indexes = remaining.split_off(..response.body_rows().len()).expect("each body has an index");
            let changes = indexes.iter().map(|&index| bodies[index as usize].velocity_change);
            response.constrain(state, elapsed, changes.map(|change| (change.linear, change.angular)));
            if response.changes().all(|(linear, angular)| (linear.length() + angular.length()).is_finite()) {
                for (&index, (linear, angular)) in indexes.iter().zip(response.changes()) {
                    bodies[index as usize].velocity_change = Twist { linear, angular };
                }
            }
        }
    }
}

impl<const N: usize, D: SolverKernels<N>> Coupling<N, D> {
    /// Couples the whole linkage of the coupled body at `index`, unless that has been done.
    pub(super) fn add_linkage(&mut self, state: &State<N, D>, plan: &JointPlan, index: usize) {
        let State { bodies, joints, .. } = state;
        let CoupledBody { row, has_linkage, .. } = self.trajectories.coupled_bodies[index];
        let joint_rows = joints.of(bodies.slots[row as usize]).map(|slot| joints.pool.row(slot));
        let linkage =
            joint_rows.filter(|&row| row < joints.moving_count()).map(|row| plan.linkage_of(row)).next();
        let Some(linkage) = linkage.filter(|linkage| matches!(linkage.class, Class::Single | Class::Direct))
        else {
            return;
        };
        if has_linkage {
            return;
        }
        let position = self.linkages.len;
        self.linkages.len += 1;
        grow_to(&mut self.linkages.responses, position + 1)[position].load(
            state,
            plan,
            linkage,
            self.trajectories.dt,
        );
        for body in 0..self.linkages.responses[position].body_rows().len() {
            let index = self.couple_body(state, self.linkages.responses[position].body_rows()[body]);
            let body = &mut self.trajectories.coupled_bodies[index as usize];
            (body.has_linkage, body.drift_correction) = (true, [0.0; N]);
            self.linkages.bodies.push(index);
        }
    }
}
