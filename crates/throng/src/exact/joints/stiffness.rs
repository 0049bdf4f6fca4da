//! The geometric stiffness of joints under load.
//!
//! A force `F` at the end of an arm `r` turns a body back into line, as a torsion spring of stiffness
//! `k = |F| |r|` would. Across a rod of length `L` it is a spring of stiffness `|F| / L`. For the light links
//! of a chain that holds a tonne, those springs are far too stiff for an explicit step, and the chain would
//! blow up (Tournier and others, "Stable constrained dynamics", 2015).
//!
//! Implicit Euler would add a damper of weight `h² k` on the spin. That is stable, but it also drags on a
//! slow swing: a pendulum with a small bob loses five sixths of its energy in a minute. So the damper here
//! acts only on the spin less its mean over the last few steps, the *steady spin*. It damps the shaking of a
//! link as before, and to a slow swing it is a little more inertia.

use std::array;

use throng_exec::{greater, lesser};

use super::{Aim, IslandJoint, IslandJoints};
use crate::{
    base::Floats,
    exact::{
        bodies::{IslandBodies, angular},
        row::{Jacobian, Law},
        system::System,
        twist::{self, Twist, freedoms},
    },
    joint::{Wrench, relative_velocity},
    math::{
        self, spatial,
        vector64::{length, to_f32, to_f64},
    },
    solver::SolverKernels,
    state::{JointKind, Layout, State},
};

/// A damper's weight is this many times `h² k`, less this fraction of the mass that it acts on. So a joint
/// under a light load has none.
const MARGIN: f64 = 2.0;
const STABLE_FRACTION: f64 = 0.5;

/// Each step moves a steady spin this fraction of the way to the step's mean.
const SMOOTHING: f64 = 0.5;

/// A solve is repeated, at most this often, if its impulses call for a damper that multiplies some mass by
/// more than the second number. That is the jerk of a chain that snaps taut.
const MAX_REPEATS: usize = 2;
const MAX_SURPRISE: f64 = 2.0;

/// Displacements are solved again if they turn a body by more than this many radians. A straight chain that
/// is too long would otherwise swing its links far aside.
const MAX_LINEAR_ANGLE: f32 = 0.02;

/// One row that damps a motion.
#[derive(Clone, Copy)]
pub(super) enum Damper {
    /// The spin of a dynamic body about an axis of the world. The row is that times the `lever`.
    Spin { body: usize, axis: usize, lever: f64 },
    /// The motion of a distance joint's ends across its line.
    Sway { joint: usize, axis: usize },
}

impl<const N: usize, D: SolverKernels<N>> IslandJoints<N, D> {
    pub(super) fn load_dampers(&mut self, state: &State<N, D>, bodies: &IslandBodies<N, D>) {
        for numbers in [&mut self.stiffnesses, &mut self.levers] {
            numbers.clear();
            numbers.resize(bodies.velocities.len(), 0.0);
        }
        self.steady_spins.clear();
        self.steady_spins.extend(bodies.dynamic_rows().iter().zip(&bodies.velocities).map(
            |(&row, velocity)| {
                no_faster::<N>(
                    state.joints.steady_spins.get(state.bodies.slots[row]),
                    spatial::split::<f64, N>(velocity).1,
                )
            },
        ));
        for joint in &mut self.joints {
            for body in joint.bodies {
                self.levers[body] = greater(joint.lever, self.levers[body]);
            }
            let velocity = relative_velocity(joint.rows.anchors, &joint.own(&bodies.velocities));
            let spin = math::scale(
                spatial::moment(joint.rows.directions[0], velocity),
                1.0 / joint.rows.positions[0],
            );
            joint.load.steady_spin = Floats::first_of(&to_f32(no_faster::<N>(joint.load.steady_spin, spin)));
        }
    }

    pub(super) fn next_steady_spins(
        &self,
        state: &State<N, D>,
        bodies: &IslandBodies<N, D>,
        dt: f64,
    ) -> impl Iterator<Item = (u32, D::Angular)> {
        let slots = bodies.dynamic_rows().iter().map(|&row| state.bodies.slots[row]).enumerate();
        slots.filter(|&(_, slot)| state.joints.has_any(slot)).map(move |(body, slot)| {
            (
                slot,
                smoothed(self.steady_spins[body], spatial::split::<f64, N>(bodies.displacement(body)).1, dt),
            )
        })
    }

    pub(super) fn add_sway_dampers(&mut self, state: &State<N, D>, system: &mut System<N>) {
        for (index, joint) in self.joints.iter().enumerate() {
            let setup = &state.joints.setups[joint.row];
            if setup.shape.layout == Layout::Line && state.joints.pool[setup.slot].kind == JointKind::Distance
            {
                system.add_constraint(joint.bodies);
                for axis in 1..N {
                    system.add_row(joint.jacobian(axis), 0.0);
                    self.dampers.push(Damper::Sway { joint: index, axis });
                }
            }
        }
    }

    /// A jerk can call for these long after the world has warmed up, and must not allocate then.
    pub(super) fn reserve_spin_dampers(&mut self, system: &mut System<N>) {
        let bodies = system.problem.mobilities.len();
        let rows = bodies * (freedoms(N) - N);
        system.reserve(bodies, rows);
        self.dampers.reserve(rows);
    }

    /// Whether `factor` times some body's stiffness is enough for a damper. Under a light load it never is,
    /// so the spins get their rows only then.
    fn needs_spin_dampers(&self, system: &System<N>, factor: f64) -> bool {
        let mut bodies = self.stiffnesses.iter().zip(&system.problem.mobilities);
        bodies
            .any(|(stiffness, mobility)| factor * stiffness * mobility.angular_trace::<N>() > STABLE_FRACTION)
    }

    fn add_spin_dampers(&mut self, system: &mut System<N>, aim: Aim) {
        let ground = system.problem.mobilities.len();
        for (body, &lever) in self.levers[..ground].iter().enumerate().filter(|(_, lever)| **lever > 0.0) {
            system.add_constraint([ground, body]);
            for axis in 0..freedoms(N) - N {
                let own = array::from_fn(|entry| if entry == N + axis { lever } else { 0.0 });
                system.add_row(Jacobian([Twist::default(), own]), 0.0);
                let damper = Damper::Spin { body, axis, lever };
                system.problem.rows.last_mut().expect("it has been added").bias = self.bias_of(damper, aim);
                self.dampers.push(damper);
            }
        }
    }

    /// Less the steady motion, which a damper leaves alone.
    fn bias_of(&self, damper: Damper, aim: Aim) -> f64 {
        match damper {
            _ if matches!(aim, Aim::Respond { .. } | Aim::Close { .. }) => 0.0,
            Damper::Spin { body, axis, lever } => -self.steady_spins[body][axis] * lever,
            Damper::Sway { joint, axis } => {
                let IslandJoint { rows, load, .. } = &self.joints[joint];
                let velocity = spatial::angular_cross(widened(load.steady_spin), rows.directions[0]);
                -math::dot(velocity, rows.directions[axis]) * rows.positions[0]
            }
        }
    }

    /// Sets the dampers for the joints' stored forces.
    pub(super) fn set_dampers(&mut self, system: &mut System<N>, aim: Aim) {
        let first = system.first_joint_row + self.parts.len();
        for (damper, row) in self.dampers.iter().zip(&mut system.problem.rows[first..]) {
            (row.law, row.coefficient) = (Law::Off, 0.0);
            row.bias = self.bias_of(*damper, aim);
        }
        if let Aim::Advance { h, .. } | Aim::Respond { h, .. } | Aim::Close { h } = aim {
            let forces =
                |joint: &IslandJoint<N, D>| (to_f64(joint.load.forces), joint.load.swing_torque.into());
            self.stiffen(system, aim, MARGIN * h * h, forces);
        }
    }

    /// Raises the dampers' weights to `factor` times the stiffness of the joints' `loads`. Returns whether
    /// that was a surprise.
    fn stiffen(
        &mut self,
        system: &mut System<N>,
        aim: Aim,
        factor: f64,
        loads: impl Fn(&IslandJoint<N, D>) -> ([f64; 6], f64),
    ) -> bool {
        self.stiffnesses.fill(0.0);
        for joint in &self.joints {
            let (forces, swing_torque) = loads(joint);
            let Wrench { force, torque } = joint.rows.wrench(forces, swing_torque);
            // A torque turns with its axis, which in 2D cannot turn.
            let (force, torque) = (length(force), if N == 3 { length(torque) } else { 0.0 });
            (0..2).for_each(|side| {
                self.stiffnesses[joint.bodies[side]] += force * length(joint.rows.anchors[side]) + torque
            });
        }
        if !matches!(self.dampers.last(), Some(Damper::Spin { .. }))
            && self.needs_spin_dampers(system, factor)
        {
            self.add_spin_dampers(system, aim);
        }
        let mut is_surprise = false;
        for (index, damper) in (system.first_joint_row + self.parts.len()..).zip(&self.dampers) {
            let stiffness = match *damper {
                Damper::Spin { body, lever, .. } => self.stiffnesses[body] / (lever * lever),
                Damper::Sway { joint, .. } => {
                    let joint = &self.joints[joint];
                    loads(joint).0[0].abs() / greater(joint.rows.positions[0], joint.rounding)
                }
            };
            let row = &mut system.problem.rows[index];
            let weight = lesser(
                factor * stiffness - STABLE_FRACTION * row.mass,
                super::laws::MAX_LOCK_STIFFNESS * row.mass,
            );
            if weight > row.coefficient {
                is_surprise |= weight > MAX_SURPRISE * (row.coefficient + row.mass);
                (row.law, row.coefficient) = (Law::Spring, weight);
            }
        }
        is_surprise
    }

    /// Solves a system whose laws have been set for `aim`, with dampers that fit the impulses that it finds.
    pub fn solve(&mut self, system: &mut System<N>, velocities: &mut [Twist], min_speed: f64, aim: Aim) {
        if self.is_empty() {
            return system.solve(velocities, min_speed);
        }
        velocities.clone_into(&mut self.unsolved_velocities);
        self.solve_once(system, velocities, min_speed);
        for _ in 0..MAX_REPEATS {
            let turns_far =
                || velocities.iter().any(|shift| angular::<N, D>(shift).length() > MAX_LINEAR_ANGLE);
            let factor = match aim {
                Aim::Advance { h, time } if time > 0.0 => MARGIN * h * h / time,
                Aim::Close { .. } if turns_far() => 1.0,
                _ => break,
            };
            if !self.stiffen(system, aim, factor, |joint| joint.impulses) {
                break;
            }
            velocities.copy_from_slice(&self.unsolved_velocities);
            self.solve_once(system, velocities, min_speed);
        }
    }

    fn solve_once(&mut self, system: &mut System<N>, velocities: &mut [Twist], min_speed: f64) {
        system.solve(velocities, min_speed);
        let rows = &system.problem.rows[system.first_joint_row..];
        self.joints.iter_mut().for_each(|joint| joint.sum_impulses(&self.parts, rows));
    }
}

impl<const N: usize, D: SolverKernels<N>> IslandJoint<N, D> {
    pub(super) fn next_steady_spin(&self, dt: f64) -> D::Angular {
        smoothed(
            widened(self.load.steady_spin),
            spatial::moment(self.first_direction, self.rows.directions[0]),
            dt,
        )
    }
}

fn widened(angular: impl Floats) -> [f64; 3] {
    twist::linear(&twist::join([], angular.floats()))
}

/// A `steady` spin, shortened to twice the `present` one. It may be left from before a user stopped the body.
fn no_faster<const N: usize>(steady: impl Floats, present: [f64; 3]) -> [f64; 3] {
    let (limit, speed) =
        (2.0 * spatial::angular_dot::<f64, N>(present, present).sqrt(), f64::from(steady.length()));
    math::scale(widened(steady), if speed > limit { limit / speed } else { 1.0 })
}

/// The steady spin after a step of `dt` seconds, which turned by `angle`.
fn smoothed<A: Floats>(steady: [f64; 3], angle: [f64; 3], dt: f64) -> A {
    A::first_of(&to_f32(array::from_fn::<f64, 3, _>(|axis| {
        steady[axis] + SMOOTHING * (angle[axis] / dt - steady[axis])
    })))
}
