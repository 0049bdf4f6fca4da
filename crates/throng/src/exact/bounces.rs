//! Bounces, and blows that run along a chain of elastic contacts.
//!
//! Each *round* reflects all the elastic contacts that approach, together, while those that rest hold. The
//! next round takes those that then approach. At a restitution of 1 each round keeps the energy, a cradle
//! passes a blow to its last ball, and a symmetric break stays symmetric (Smith and others, "Reflections on
//! simultaneous impact", 2012).

use throng_exec::greater;

use super::{Input, contacts::ActiveContact, joints::Aim, stepper::Stepper};
use crate::solver::SolverKernels;

/// An approach of less than this many length units a second is not worth a bounce.
const MIN_BOUNCE_SPEED: f64 = 1e-3;

/// A blow passes along a chain until it has fallen to this fraction of its speed.
const FAINTEST_ECHO: f64 = 1e-3;

/// A round may give back this fraction more than it took, which covers the solver's tolerance.
const ENERGY_TOLERANCE: f64 = 0.03;

impl<const N: usize, D: SolverKernels<N>> Stepper<N, D> {
    /// Bounces the contacts that will close within `window` seconds, and returns whether there were any.
    pub fn bounce(&mut self, input: &Input<'_, N, D>, window: f64) -> bool {
        self.measure_accelerations(input);
        let first_speed = self.plan_round(input, window, None, true);
        if first_speed == 0.0 {
            return false;
        }
        // A resting body has gained speed in the kick, which its support must first take away again.
        self.solve_resting(input, window);

        let mut speed = self.plan_round(input, window, None, true);
        if speed == 0.0 {
            return false;
        }
        let (aim, mut echo_of) = (Aim::Rebound { h: window, time: input.substep() }, None);
        while speed > 0.0 {
            self.before_round.clone_from(&self.bodies.velocities);
            self.solve_rows(input, aim);
            if self.has_gained_energy() {
                self.bodies.velocities.clone_from(&self.before_round);
                self.plan_round(input, window, echo_of, false);
                self.solve_rows(input, aim);
            }
            self.record_impulses();
            let problem = &mut self.system.problem;
            for (contact, constraint) in self.contacts.iter().zip(&mut problem.constraints) {
                constraint.extra_load +=
                    problem.rows[contact.points()].iter().map(|row| row.impulse).sum::<f64>();
            }
            echo_of = Some(first_speed);
            speed = if self.has_budget() { self.plan_round(input, window, echo_of, true) } else { 0.0 };
        }
        // Friction comes afterwards, as together with restitution it could add energy.
        self.solve_resting(input, window);
        true
    }

    /// Whether the round's impulses have done work, which is `Σ λ (v + v') / 2`. A contact that holds does some
    /// if it was opening, and a thin body that is wedged between two would gain speed in every round.
    fn has_gained_energy(&self) -> bool {
        let problem = &self.system.problem;
        let [before, after] = [&self.before_round, &self.bodies.velocities].map(|velocities| -> f64 {
            let points =
                self.contacts.iter().flat_map(|contact| contact.points().map(move |row| (contact, row)));
            let weighted = |(contact, row): (&ActiveContact, usize)| {
                problem.rows[row].impulse * contact.approach::<N>(&problem.jacobians[row], velocities)
            };
            points.map(weighted).sum()
        });
        -after > before + ENERGY_TOLERANCE * before.abs()
    }

    /// Sets the rows' laws for a round, and returns the greatest speed that it reflects. A later round is
    /// given that of the first. Unless the round `is_elastic`, it only stops what approaches.
    fn plan_round(
        &mut self,
        input: &Input<'_, N, D>,
        window: f64,
        first_speed: Option<f64>,
        is_elastic: bool,
    ) -> f64 {
        let problem = &mut self.system.problem;
        let mut fastest = 0.0;
        for contact in &mut self.contacts {
            let mut approach_speed = 0.0;
            contact.set_points(&mut problem.rows, |point| {
                let jacobian = &problem.jacobians[contact.rows.start + point];
                let gap = greater(contact.separations[point], 0.0);
                let speed = contact.approach::<N>(jacobian, &self.bodies.velocities);
                let acceleration = contact.max_acceleration::<N>(jacobian, &self.twists);
                approach_speed = greater(speed, approach_speed);
                if !contact.bounces(input, speed, acceleration) {
                    return (!contact.constraint.bounces()).then_some(gap / window);
                }
                // After the first round, a pair that is still apart needs its manifold found again.
                let is_due = match first_speed {
                    None => gap <= (speed + 0.5 * acceleration * window) * window,
                    Some(first_speed) => gap == 0.0 && speed > FAINTEST_ECHO * first_speed,
                };
                fastest = greater(if is_due { speed } else { 0.0 }, fastest);
                is_due.then_some(if is_elastic { -contact.restitution * speed } else { 0.0 })
            });
            contact.approach_speed = approach_speed;
        }
        fastest
    }

    /// Solves the contacts that rest, and the friction of all.
    fn solve_resting(&mut self, input: &Input<'_, N, D>, window: f64) {
        let rows = &mut self.system.problem.rows;
        for contact in &self.contacts {
            let rests = !contact.constraint.bounces() && !contact.bounces(input, contact.approach_speed, 0.0);
            contact
                .set_points(rows, |point| rests.then_some(greater(contact.separations[point], 0.0) / window));
            contact.set_friction::<N>(rows, &self.bodies.velocities, 0.0);
        }
        self.solve_rows(input, Aim::Settle { h: window, time: 0.0 });
        self.record_impulses();
    }
}

impl ActiveContact {
    /// Whether a point that approaches at this `speed` and `acceleration` bounces. It does not if the forces
    /// would bring it back within a step, or if it has been resting and the blow is a soft one.
    pub fn bounces<const N: usize, D: SolverKernels<N>>(
        &self,
        input: &Input<'_, N, D>,
        speed: f64,
        acceleration: f64,
    ) -> bool {
        let tolerances = &input.state.tolerances;
        let slowest = if self.constraint.bounces() {
            MIN_BOUNCE_SPEED * f64::from(tolerances.unit) + 0.5 * acceleration * f64::from(input.dt)
        } else {
            tolerances.restitution_threshold.into()
        };
        self.restitution > 0.0 && speed > slowest
    }
}
