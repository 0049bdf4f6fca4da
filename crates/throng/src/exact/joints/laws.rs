//! The laws of the joints' rows in each kind of solve, and the guesses of their impulses.
//!
//! No solve of velocities is told of a joint's error. Errors are closed by a solve of displacements, which
//! adds no energy. So joints that contradict each other, or that start far apart, stay calm.

use throng_exec::{greater, lesser};

use super::{IslandJoint, IslandJoints, Part, Role};
use crate::{
    exact::{
        row::{Law, Row},
        system::System,
        twist::{self, Twist},
    },
    math::Scalar,
    solver::SolverKernels,
    state::State,
};

/// No lock's weight is more than this many times its row's own mass, which leaves `f64` four digits.
pub(super) const MAX_LOCK_STIFFNESS: f64 = 1e12;

/// Among contacts, an error is closed by a spring whose weight is this many times the island's mass. That is
/// a fifth of the leverage that a contact has, so no joint drags a body through a wall.
const CLOSING_STIFFNESS: f64 = 20.0;

/// An axis that is slower than this many length units a second is guessed to be held by its friction.
const STICKING_SPEED: f64 = 1e-4;

/// What a solve is for.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::exact) enum Aim {
    /// The velocities with which the bodies move for the next `h` seconds. The forces act for `time` seconds.
    Advance { h: f64, time: f64 },
    /// The same for velocities that are not about to be integrated, so that curvature does not count.
    Settle { h: f64, time: f64 },
    /// A bounce. A motor resists it with the impulse that it has in `time` seconds, but does not drive.
    Rebound { h: f64, time: f64 },
    /// Changes to the velocities with which a step of `h` seconds has ended, from impulses that have acted
    /// for `time` seconds.
    Respond { h: f64, time: f64 },
    /// Displacements that close the errors, after sub-steps of `h` seconds.
    Close { h: f64 },
}

impl<const N: usize, D: SolverKernels<N>> IslandJoints<N, D> {
    /// Sets the rows' laws and guesses. The `velocities` are those that are about to be solved.
    pub fn set_laws(&mut self, state: &State<N, D>, system: &mut System<N>, velocities: &[Twist], aim: Aim) {
        if self.is_empty() {
            return;
        }
        let lock_weight = match aim {
            Aim::Close { .. } if system.first_joint_row > 0 => self.mass * CLOSING_STIFFNESS,
            _ => self.lock_weight,
        };
        let all_rows = &mut system.problem.rows[system.first_joint_row..];
        for joint in &self.joints {
            let (parts, rows) = (&self.parts[joint.parts.clone()], &mut all_rows[joint.parts.clone()]);
            for (part, row) in parts.iter().zip(&mut *rows) {
                let leverage = if part.axis < N { 1.0 } else { greater(self.extent / joint.lever, 1.0) };
                let weight = lesser(lock_weight * leverage * leverage, MAX_LOCK_STIFFNESS * row.mass);
                *row = Row { mass: row.mass, scale: row.scale, coefficient: weight, ..Row::default() };
            }
            let before = joint.own(&self.velocities);
            match aim {
                Aim::Advance { h, time } => {
                    let layout = state.joints.setups[joint.row].shape.layout;
                    let mut curvatures = joint.rows.curvatures(layout, &before, h);
                    if N == 3 {
                        let changes = joint.rows.rates(&joint.own(&self.tumbling));
                        twist::accumulate::<N>(&mut curvatures, &changes, 0.5);
                    }
                    joint.set_dynamic_laws(state, parts, rows, [h, time], curvatures);
                    joint.guess(state, parts, rows, time, joint.rows.rates(&before));
                }
                Aim::Settle { h, time } => joint.set_dynamic_laws(state, parts, rows, [h, time], [0.0; 6]),
                Aim::Rebound { h, time } => {
                    joint.set_dynamic_laws(state, parts, rows, [h, time], [0.0; 6]);
                    let speeds = joint.rows.rates(&joint.own(velocities));
                    for (part, row) in parts.iter().zip(rows) {
                        match part.role {
                            Role::Motor => row.bias = -speeds[part.axis] * part.scale,
                            Role::Spring | Role::Friction => row.law = Law::Off,
                            _ => {}
                        }
                    }
                }
                Aim::Respond { h, time } => {
                    joint.set_dynamic_laws(state, parts, rows, [h, time], [0.0; 6]);
                    joint.restrict_to_changes(state, parts, rows, time, joint.rows.rates(&before));
                }
                Aim::Close { .. } => joint.set_closing_laws(state, parts, rows),
            }
        }
        self.set_dampers(system, aim);
    }
}

impl<const N: usize, D: SolverKernels<N>> IslandJoint<N, D> {
    fn set_dynamic_laws(
        &self,
        state: &State<N, D>,
        parts: &[Part],
        rows: &mut [Row],
        [h, time]: [f64; 2],
        curvatures: [f64; 6],
    ) {
        for (part @ &Part { role, axis, scale }, row) in
            parts.iter().zip(rows).filter(|(_, row)| row.mass > 0.0)
        {
            let (position, mobility) = (self.rows.positions[axis], self.mobilities[axis]);
            row.bias = if role == Role::Cone { 0.0 } else { curvatures[axis] * scale };
            let law = || self.law(state, axis);
            (row.law, row.coefficient) = match role {
                Role::Lock => (Law::Lock, row.coefficient),
                Role::Limit(_) | Role::Cone => {
                    let room = self.separation(state, part);
                    row.bias += if room > self.rounding { room / h } else { 0.0 };
                    row.is_closing = true;
                    (Law::Push, 0.0)
                }
                Role::Friction => (Law::Motor, law().friction * time / scale),
                Role::Motor => {
                    row.bias -=
                        law().motor_speed(position, lesser(mobility, self.braking[axis]), 1.0 / h) * scale;
                    (Law::Motor, law().motor_force * time / scale)
                }
                Role::Spring => match law().spring(
                    position,
                    mobility * self.spring_mobilities[axis].reciprocal_or_zero(),
                    h,
                ) {
                    [acceleration, damping] if damping > 0.0 && mobility > 0.0 => {
                        row.bias += acceleration / damping * scale;
                        (Law::Spring, damping * time / (mobility * scale * scale))
                    }
                    _ => (Law::Off, 0.0),
                },
            };
            if row.law != Law::Push && row.coefficient == 0.0 {
                row.law = Law::Off;
            }
        }
    }

    /// Turns the dynamic laws into those of changes to the axes' `speeds`. Friction and a motor resist a
    /// change with the force that they had to spare in the step.
    fn restrict_to_changes(
        &self,
        state: &State<N, D>,
        parts: &[Part],
        rows: &mut [Row],
        time: f64,
        speeds: [f64; 6],
    ) {
        for (&Part { role, axis, scale }, row) in parts.iter().zip(rows) {
            row.bias = match role {
                Role::Limit(_) => greater(row.bias + speeds[axis] * scale, 0.0),
                Role::Cone => row.bias,
                _ => 0.0,
            };
            if row.law == Law::Motor {
                row.coefficient -= f64::from(state.joints.loads[self.row].forces[axis].abs()) * time / scale;
                row.law = if row.coefficient > 0.0 { Law::Motor } else { Law::Off };
            }
        }
    }

    /// Only what is beyond the rounding is closed. A bridge that was built straight can then sag by enough to
    /// bear its load with a finite tension.
    fn set_closing_laws(&self, state: &State<N, D>, parts: &[Part], rows: &mut [Row]) {
        for (part, row) in parts.iter().zip(rows).filter(|(_, row)| row.mass > 0.0) {
            let separation = self.separation(state, part);
            row.bias = separation - lesser(greater(separation, -self.rounding), self.rounding);
            row.law = match part.role {
                Role::Lock => Law::Lock,
                Role::Limit(_) | Role::Cone if row.bias < 0.0 => Law::Lock,
                Role::Limit(_) | Role::Cone => Law::Push,
                _ => Law::Off,
            };
        }
    }

    /// Shares out each axis' stored force among its rows, in the order in which they are known best.
    fn guess(&self, state: &State<N, D>, parts: &[Part], rows: &mut [Row], time: f64, speeds: [f64; 6]) {
        let mut left = self.load.forces.map(|force| f64::from(force) * time);
        let sticking_speed = STICKING_SPEED * f64::from(state.tolerances.unit);
        for (&Part { role, axis, scale }, row) in
            parts.iter().zip(rows).filter(|(_, row)| row.law != Law::Off)
        {
            let (share, velocity) = (left[axis] / scale, speeds[axis] * scale + row.bias);
            let touches = |share: f64| if row.bias <= sticking_speed { greater(share, 0.0) } else { 0.0 };
            row.impulse = match role {
                Role::Lock => share,
                Role::Spring => -row.coefficient * velocity,
                Role::Friction if velocity.abs() > sticking_speed => -row.coefficient.copysign(velocity),
                Role::Friction | Role::Motor => lesser(greater(share, -row.coefficient), row.coefficient),
                Role::Limit(_) => touches(share),
                Role::Cone => touches(f64::from(self.load.swing_torque) * time / scale),
            };
            if role != Role::Cone {
                left[axis] -= row.impulse * scale;
            }
        }
    }
}
