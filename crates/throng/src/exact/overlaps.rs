//! Undoing overlaps, by a solve whose unknowns are displacements.

use throng_exec::{greater, lesser};

use super::{
    Input,
    bodies::angular,
    stepper::{MAX_ANGLE, Stepper},
    twist::{self, Twist},
};
use crate::{base::Floats, math::vector64::length, solver::SolverKernels};

impl<const N: usize, D: SolverKernels<N>> Stepper<N, D> {
    /// Moves the bodies out of their overlaps by the shortest way, weighted by mass. No velocity changes, so
    /// nothing is thrown.
    pub fn push_apart(&mut self, input: &Input<'_, N, D>) {
        if self.contacts.iter().all(|contact| contact.separation() >= 0.0) {
            return;
        }
        let max_push = f64::from(input.state.tolerances.max_push_speed * input.dt);
        for contact in &self.contacts {
            contact.set_points(&mut self.system.problem.rows, |point| {
                Some(greater(contact.separations[point], -max_push))
            });
        }
        self.twists.clear();
        self.twists.resize(self.bodies.velocities.len(), Twist::default());
        self.system.solve(&mut self.twists, 0.0);

        let mut scale = 1.0;
        for shift in &self.twists {
            scale = lesser(max_push / length::<N>(twist::linear(shift)), scale);
            scale = lesser(MAX_ANGLE / f64::from(angular::<N, D>(shift).length()), scale);
        }
        for (body, shift) in self.twists[..self.bodies.dynamic_count()].iter().enumerate() {
            self.bodies.displace(body, &shift.map(|entry| entry * scale));
        }
    }
}
