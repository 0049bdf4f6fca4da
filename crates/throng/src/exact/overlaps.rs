//! Undoing overlaps and closing joints, by a solve whose unknowns are displacements.

use throng_exec::{greater, lesser};

use super::{
    Input,
    bodies::{IslandBodies, angular},
    joints::Aim,
    stepper::{MAX_ANGLE, Stepper},
    twist::{self, Twist},
};
use crate::{base::Floats, math::vector64::length, solver::SolverKernels};

/// Bodies that can go less than this fraction of their way in a step have farther to go, and may not sleep.
const RESTLESS_FRACTION: f64 = 0.99;

impl<const N: usize, D: SolverKernels<N>> Stepper<N, D> {
    /// Moves the bodies out of their overlaps by the shortest way, weighted by mass. No velocity changes, so
    /// nothing is thrown.
    pub fn push_apart(&mut self, input: &Input<'_, N, D>) {
        if self.contacts.iter().all(|contact| contact.separation() >= 0.0)
            && self.joints.are_closed(input.state)
        {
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
        let aim = Aim::Close { h: input.substep() };
        self.joints.set_laws(input.state, &mut self.system, &self.twists, aim);
        self.joints.solve(&mut self.system, &mut self.twists, 0.0, aim);
        self.is_blocked = self.joints.record_blocked(input.state, &self.system, input.dt.into());
        let distance = displace(&mut self.bodies, &self.twists, max_push);
        // One solve may not close what a blow has opened. Mending ignores contacts, so it gets no other
        // errors.
        self.may_be_torn = !self.is_blocked && distance <= self.bodies.greatest_speed() * f64::from(input.dt);
    }
}

/// Moves the dynamic bodies by their `shifts`, scaled down so that none moves by more than `reach` or turns
/// far. Returns the farthest that one would have moved without the first bound.
pub(super) fn displace<const N: usize, D: SolverKernels<N>>(
    bodies: &mut IslandBodies<N, D>,
    shifts: &[Twist],
    reach: f64,
) -> f64 {
    let distance = shifts.iter().map(|shift| length::<N>(twist::linear(shift))).fold(0.0, greater);
    let angle = shifts.iter().map(|shift| f64::from(angular::<N, D>(shift).length())).fold(0.0, greater);
    let for_angle = lesser(MAX_ANGLE / angle, 1.0);
    let scale = lesser(reach / distance, for_angle);
    bodies.are_restless |= scale < RESTLESS_FRACTION;
    for (body, shift) in shifts[..bodies.dynamic_count()].iter().enumerate() {
        bodies.displace(body, &shift.map(|entry| entry * scale));
    }
    distance * for_angle
}
