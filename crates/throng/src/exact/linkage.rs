//! One linkage's joints as a system of their own, without contacts.

use throng_exec::{greater, lesser};

use super::{
    MIN_SPEED,
    bodies::{IslandBodies, MovedBody},
    joints::{Aim, IslandJoints},
    overlaps::displace,
    system::System,
    twist::{self, Twist},
};
use crate::{joint::JointPlan, math::vector64::length, solver::SolverKernels, state::State};

/// The most solves of displacements that close a linkage in one step.
const MAX_CLOSING_SOLVES: usize = 3;

#[derive(Default)]
pub(super) struct LinkageSystem<const N: usize, D: SolverKernels<N>> {
    pub bodies: IslandBodies<N, D>,
    pub joints: IslandJoints<N, D>,
    pub system: System<N>,
    /// The length of a sub-step, in seconds.
    pub h: f64,
    shifts: Vec<Twist>,
}

impl<const N: usize, D: SolverKernels<N>> LinkageSystem<N, D> {
    /// Copies the joints in these `rows` out of the state, with their bodies, and builds their rows.
    pub fn load(&mut self, state: &State<N, D>, plan: &JointPlan, rows: &[u32], h: f32) {
        let rows = rows.iter().map(|&row| row as usize);
        let body_refs = rows.clone().flat_map(|row| plan.constraints[row].body_refs);
        self.bodies.load(
            &state.bodies,
            body_refs.filter(|body| body.is_dynamic()).map(|body| body.row()),
            state.tolerances.unit,
        );
        self.joints.load(state, &mut self.bodies, rows);
        self.h = h.into();
        self.rebuild(state);
    }

    /// Builds the rows for the bodies as they now are.
    pub fn rebuild(&mut self, state: &State<N, D>) {
        self.bodies.publish();
        self.system.start((0..self.bodies.dynamic_count()).map(|body| self.bodies.mobility(body)));
        self.joints.build(state, &self.bodies, &mut self.system, self.h);
    }

    pub fn solve(&mut self, state: &State<N, D>, aim: Aim) {
        self.joints.set_laws(state, &mut self.system, &self.bodies.velocities, aim);
        let min_speed = MIN_SPEED * f64::from(state.tolerances.unit);
        self.joints.solve(&mut self.system, &mut self.bodies.velocities, min_speed, aim);
    }

    /// Moves the bodies so that the joints close, and changes no velocity. In a step of `dt` seconds no body
    /// moves farther than the fastest one can have been torn away, plus what an overlap is pushed.
    pub fn close(&mut self, state: &State<N, D>, dt: f32) {
        let speeds = self.bodies.velocities.iter().map(|velocity| length::<N>(twist::linear(velocity)));
        let mut reach =
            (speeds.fold(0.0, greater) + f64::from(state.tolerances.max_push_speed)) * f64::from(dt);
        for _ in 0..MAX_CLOSING_SOLVES {
            if reach <= 0.0 || self.joints.are_closed(state) {
                break;
            }
            self.shifts.clear();
            self.shifts.resize(self.bodies.velocities.len(), Twist::default());
            let aim = Aim::Close { h: self.h };
            self.joints.set_laws(state, &mut self.system, &self.shifts, aim);
            self.joints.solve(&mut self.system, &mut self.shifts, 0.0, aim);
            reach -= lesser(displace(&mut self.bodies, &self.shifts, reach), reach);
            self.rebuild(state);
        }
    }

    /// The dynamic bodies as they now are, unless the motion of any has overflowed.
    pub fn moved_bodies(&self) -> impl Iterator<Item = MovedBody<N, D>> {
        let moved = (0..self.bodies.dynamic_count()).map(|body| self.bodies.moved(body));
        let are_finite = moved.clone().all(|body| body.is_finite());
        moved.filter(move |_| are_finite)
    }
}
