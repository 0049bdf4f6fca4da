//! How hard each servo can brake, so that it stops at its position and not beyond.
//!
//! A servo moves all that hangs from it, and gravity may be pulling that the way it is going. Both are found
//! once in a step, from a system of the joints alone in which the servos are rigid. The impulse that starts
//! them all towards their positions at unit speed is each one's inertia `I`, and the impulse that holds them
//! against a second of gravity is each one's load `H`. With the force `F`, it can brake at `(F - H) / I`.

use throng_exec::{greater, lesser};

use super::{IslandJoints, laws::MAX_LOCK_STIFFNESS};
use crate::{
    exact::{
        bodies::IslandBodies,
        row::{Law, Row},
        system::System,
        twist::{self, Twist, freedoms},
    },
    math,
    solver::SolverKernels,
    state::{Layout, State},
};

/// A servo that can hardly hold its load still counts on this fraction of its force, so that it moves.
const MIN_SPARE_FRACTION: f64 = 0.05;

#[derive(Default)]
pub(super) struct ServoGauge<const N: usize> {
    system: System<N>,
    servos: Vec<Servo>,
    velocities: Vec<Twist>,
}

struct Servo {
    joint: usize,
    axis: usize,
    /// Its row of the gauge's system.
    row: usize,
    /// 1 or -1: the way to its position.
    direction: f64,
    inertia: f64,
}

impl<const N: usize, D: SolverKernels<N>> IslandJoints<N, D> {
    /// Sets each servo's `braking`.
    pub(super) fn gauge_servos(&mut self, state: &State<N, D>, bodies: &IslandBodies<N, D>) {
        if !self.joints.iter().any(|joint| state.joints.setups[joint.row].shape.has_servo) {
            return;
        }
        self.build_gauge(state, bodies);
        let ServoGauge { system, servos, velocities } = &mut self.gauge;
        velocities.clear();
        velocities.resize(bodies.velocities.len(), Twist::default());
        servos.iter().for_each(|servo| system.problem.rows[servo.row].bias = -servo.direction);
        system.solve(velocities, 0.0);
        for servo in servos.iter_mut() {
            // Servos of one closed loop resist each other, so no more than the whole island is counted.
            let arm = if servo.axis < N { 1.0 } else { 2.0 * self.extent + self.joints[servo.joint].lever };
            let row = &mut system.problem.rows[servo.row];
            servo.inertia = lesser(row.impulse.abs(), self.mass * arm * arm);
            row.bias = 0.0;
        }

        system.problem.rows.iter_mut().for_each(|row| row.impulse = 0.0);
        velocities.fill(Twist::default());
        for (body, velocity) in velocities[..bodies.dynamic_count()].iter_mut().enumerate() {
            *velocity = twist::join(math::scale(state.gravity, bodies.gravity_scale(body)), &[]);
        }
        system.solve(velocities, 0.0);
        for &Servo { joint, axis, row, direction, inertia } in servos.iter() {
            let joint = &mut self.joints[joint];
            let load = greater(-direction * system.problem.rows[row].impulse, 0.0);
            let spare = greater(1.0 - load / joint.law(state, axis).motor_force, MIN_SPARE_FRACTION);
            joint.braking[axis] = spare / inertia;
        }
    }

    /// Gives the gauge a rigid row for each lock, each servo and each taut rope.
    fn build_gauge(&mut self, state: &State<N, D>, bodies: &IslandBodies<N, D>) {
        let ServoGauge { system, servos, .. } = &mut self.gauge;
        servos.clear();
        system.start((0..bodies.dynamic_count()).map(|body| bodies.mobility(body)));
        for (index, joint) in self.joints.iter().enumerate() {
            let shape = state.joints.setups[joint.row].shape;
            system.add_constraint(joint.bodies);
            for axis in 0..freedoms(N) {
                let (law, row) = (joint.law(state, axis), system.problem.rows.len());
                let is_servo = shape.has_servo && law.is_servo() && !shape.is_locked(axis);
                let is_taut =
                    shape.layout == Layout::Line && law.has_limit(1) && joint.load.forces[axis] != 0.0;
                if !(shape.is_locked(axis) || is_servo || is_taut) {
                    continue;
                }
                if is_servo {
                    let direction = if law.motor_position < joint.rows.positions[axis] { -1.0 } else { 1.0 };
                    servos.push(Servo { joint: index, axis, row, direction, inertia: 0.0 });
                }
                let arm = if axis < N { 1.0 } else { self.extent + joint.lever };
                system.add_row(joint.jacobian(axis), 0.0);
                let row = &mut system.problem.rows[row];
                if row.mass > 0.0 {
                    let coefficient = lesser(self.lock_weight * arm * arm, MAX_LOCK_STIFFNESS * row.mass);
                    *row = Row { law: Law::Lock, coefficient, ..*row };
                }
            }
        }
        system.finish();
    }
}
