//! A system of constraint rows, and the loop that solves it.
//!
//! The solution is the velocity nearest to the free one, in kinetic energy, that the rows' laws allow. A
//! solve first guesses which rows are at their bounds, from the impulses of the last one (`active_set.rs`).
//! For an island at rest that is right, and one Newton step is exact. Otherwise an interior-point method
//! takes over (`interior_point.rs`), and needs about seven steps however many contacts open and close. It
//! leaves every contact slightly apart, which would keep a tower trembling, so a last guess starts from its
//! result.
//!
//! Errors are measured against the greatest speed `V` that the system must remove, and a row's impulse
//! against `c V`, where `c` is its scale. So they mean the same at any size and any ratio of masses.

use std::ops::Range;

use throng_exec::{greater, lesser};

use super::{
    active_set,
    interior_point::InteriorPoint,
    newton::Newton,
    row::{Jacobian, Law, Load, Row, Unit, units},
    twist::{self, Mobility, Twist},
};
use crate::math::{self, vector64::length};

/// The most Newton steps in one solve.
const MAX_ITERATIONS: usize = 30;

/// A solve ends once no residual is above this, and no limit of friction is about to change by more than the
/// second fraction of its load.
const TOLERANCE: f64 = 3e-3;
const FRICTION_TOLERANCE: f64 = 0.03;

/// A velocity below this fraction of `V` is left alone. Each solve would otherwise shrink it, into the
/// subnormal numbers, on which some processors are very slow.
const NEGLIGIBLE_SPEED: f64 = 1e-9;

/// The result of a guess is a useful start only if its residuals are below this.
const MAX_USEFUL_RESIDUAL: f64 = 1.0;

/// No row's scale is more than this many times its effective mass. With the stiffness of `active_set.rs`,
/// that leaves `f64` four digits.
const MAX_SCALE: f64 = 1e6;

/// No impulse is more than this many times the one that gives all the bodies the speed `V`. Rows that
/// contradict each other, as in a kinematic press, would otherwise shoot out what lies between them.
const MAX_LEVERAGE: f64 = 100.0;

/// A solve that has not converged is dropped if it changes the bodies' velocities by over this many times
/// `V`, as a root mean square by mass. Each next one would multiply them again.
const MAX_UNSETTLED_GAIN: f64 = 4.0;

/// The rows between two bodies.
#[derive(Clone, Default)]
pub(super) struct Constraint {
    pub bodies: [usize; 2],
    pub rows: Range<usize>,
    /// A load from impulses that have already been applied, which friction may use as well.
    pub extra_load: f64,
}

/// What a solve works on.
#[derive(Default)]
pub(super) struct Problem {
    /// One for each dynamic body. Any body after those is fixed.
    pub mobilities: Vec<Mobility>,
    pub constraints: Vec<Constraint>,
    pub rows: Vec<Row>,
    pub jacobians: Vec<Jacobian>,
}

#[derive(Default)]
pub(super) struct System<const N: usize> {
    pub problem: Problem,
    /// The number of Newton steps taken.
    pub iterations: usize,
    /// The contacts' rows come before this one.
    pub first_joint_row: usize,
    /// Whether a solve ends after its first guess, however good that is.
    pub only_guesses: bool,
    newton: Newton<N>,
}

/// The sizes that a solve measures against.
#[derive(Clone, Copy)]
pub(super) struct Scales {
    /// `V`.
    pub speed: f64,
    total_mass: f64,
    pub max_impulse: f64,
}

/// How far an iterate is from the solution.
struct Residuals {
    /// The greatest of any row, for the limit that its model was made for.
    rows: f64,
    /// The most that any impulse of friction would change, if its limit followed its present load.
    friction: f64,
}

impl<const N: usize> System<N> {
    /// Forgets the constraints, and takes the dynamic bodies.
    pub fn start(&mut self, mobilities: impl Iterator<Item = Mobility>) {
        let problem = &mut self.problem;
        problem.mobilities.clear();
        problem.mobilities.extend(mobilities);
        problem.constraints.clear();
        problem.rows.clear();
        problem.jacobians.clear();
    }

    /// Starts a constraint, to which [`System::add_row`] adds.
    pub fn add_constraint(&mut self, bodies: [usize; 2]) {
        let first = self.problem.rows.len();
        self.problem.constraints.push(Constraint { bodies, rows: first..first, extra_load: 0.0 });
    }

    /// Adds a row that is off.
    #[inline(always)]
    pub fn add_row(&mut self, jacobian: Jacobian, coefficient: f64) {
        let Problem { mobilities, constraints, rows, jacobians } = &mut self.problem;
        let constraint = constraints.last_mut().expect("a constraint has been started");
        constraint.rows.end += 1;
        let mut inverse_mass = 0.0;
        for side in 0..2 {
            if let Some(mobility) = mobilities.get(constraint.bodies[side]) {
                inverse_mass += mobility.along::<N>(&jacobian.0[side]);
            }
        }
        let mass = if inverse_mass > 0.0 { 1.0 / inverse_mass } else { 0.0 };
        rows.push(Row { mass, coefficient, ..Row::default() });
        jacobians.push(jacobian);
    }

    /// Makes room for more constraints and rows, so that adding those allocates nothing.
    pub fn reserve(&mut self, constraints: usize, rows: usize) {
        self.problem.constraints.reserve(constraints);
        self.problem.rows.reserve(rows);
        self.problem.jacobians.reserve(rows);
    }

    /// Call once all constraints between dynamic bodies have been added. Those with a fixed body may follow
    /// later, as they add no block to the matrix.
    pub fn finish(&mut self) {
        self.newton.analyse(&self.problem);
    }

    /// Applies the impulses that the rows' laws call for to the `velocities`, and leaves them in the rows. A
    /// velocity of less than `min_speed` is not worth removing.
    pub fn solve(&mut self, velocities: &mut [Twist], min_speed: f64) {
        let speed = self.problem.measure_free_velocities::<N>(velocities);
        if speed <= min_speed {
            return self.problem.rows.iter_mut().for_each(|row| row.impulse = 0.0);
        }
        self.newton.restart(velocities.len());
        if self.problem.rows.iter().all(|row| row.law.is_linear()) {
            self.solve_linear();
            self.newton.apply(&self.problem, velocities);
        } else {
            self.solve_bounded(velocities, speed);
        }
    }

    /// Without bounds there is nothing to guess, and one step is exact.
    fn solve_linear(&mut self) {
        let rows = self.problem.rows.iter_mut().filter(|row| row.law != Law::Off);
        rows.for_each(|row| row.linearise_damper(row.coefficient));
        self.newton.step(&mut self.problem);
        self.iterations += 1;
    }

    fn solve_bounded(&mut self, velocities: &mut [Twist], speed: f64) {
        let total_mass: f64 =
            self.problem.mobilities.iter().map(|mobility| 1.0 / mobility.inverse_mass()).sum();
        let scales = Scales { speed, total_mass, max_impulse: MAX_LEVERAGE * total_mass * speed };

        for row in self.problem.rows[self.first_joint_row..].iter_mut().filter(|row| row.law == Law::Motor) {
            row.coefficient = lesser(row.coefficient, scales.max_impulse);
        }

        let first = self.guess(scales);
        if !self.only_guesses && !first.are_small(1.0) {
            if first.rows > MAX_USEFUL_RESIDUAL {
                self.take_back_guess(scales);
            }
            let method = InteriorPoint::new(&mut self.problem, scales, greater(first.rows, first.friction));
            if self.converge(method, scales) {
                if !self.guess(scales).are_small(1.0) {
                    self.take_back_guess(scales);
                }
            } else if self.newton.energy()
                > total_mass * (MAX_UNSETTLED_GAIN * speed) * (MAX_UNSETTLED_GAIN * speed)
            {
                return self.problem.rows.iter_mut().for_each(|row| row.impulse = 0.0);
            }
        }
        self.newton.apply(&self.problem, velocities);
        self.problem.drop_faint_impulses();
    }

    fn step(&mut self, scales: Scales) -> Residuals {
        self.newton.step(&mut self.problem);
        self.iterations += 1;
        self.problem.residuals(scales)
    }

    /// Takes a step with the rows that have an impulse, or that touch, as the active set.
    fn guess(&mut self, scales: Scales) -> Residuals {
        self.problem.rows.iter_mut().for_each(|row| row.before_guess = [row.impulse, row.velocity]);
        active_set::linearise(&mut self.problem, scales);
        self.step(scales)
    }

    fn take_back_guess(&mut self, scales: Scales) {
        self.newton.take_back_step();
        self.problem.rows.iter_mut().for_each(|row| [row.impulse, row.velocity] = row.before_guess);
        self.problem.residuals(scales);
    }

    /// Runs the interior-point method, and returns whether it converged.
    fn converge(&mut self, mut method: InteriorPoint, scales: Scales) -> bool {
        for _ in 1..MAX_ITERATIONS {
            method.linearise(&mut self.problem);
            if self.step(scales).are_small(method.friction_rate()) {
                self.problem.drop_faint_impulses();
                return true;
            }
        }
        false
    }
}

impl Residuals {
    /// The limits of friction are about to move `friction_rate` of the way to where their loads put them.
    fn are_small(&self, friction_rate: f64) -> bool {
        self.rows <= TOLERANCE && self.friction * friction_rate <= FRICTION_TOLERANCE
    }
}

impl Problem {
    #[inline(always)]
    pub fn mobility(&self, body: usize) -> &Mobility {
        self.mobilities.get(body).unwrap_or(&Mobility::FIXED)
    }

    /// Starts each row at the free velocities, and returns `V`.
    fn measure_free_velocities<const N: usize>(&mut self, velocities: &[Twist]) -> f64 {
        let mut speed = 0.0;
        for constraint in &self.constraints {
            let velocities = constraint.bodies.map(|body| &velocities[body]);
            let rows = &mut self.rows[constraint.rows.clone()];
            for (row, jacobian) in rows.iter_mut().zip(&self.jacobians[constraint.rows.clone()]) {
                if row.law == Law::Off {
                    [row.impulse, row.model, row.weight] = [0.0; 3];
                } else {
                    row.velocity = jacobian.times::<N>(velocities) + row.bias;
                }
                let removed = match row.law {
                    Law::Push => -row.velocity,
                    Law::Off => 0.0,
                    Law::Lock => row.velocity.abs(),
                    Law::Motor => lesser(row.coefficient / row.mass, row.velocity.abs()),
                    Law::Spring => row.velocity.abs() * row.coefficient / (row.coefficient + row.mass),
                    _ if constraint.extra_load > 0.0 => row.velocity.abs(),
                    _ => 0.0,
                };
                speed = greater(removed, speed);
            }
        }
        for row in self.rows.iter_mut().filter(|row| row.velocity.abs() < NEGLIGIBLE_SPEED * speed) {
            row.velocity = 0.0;
        }
        speed
    }

    /// Updates the rows' scales, and measures the residuals.
    fn residuals(&mut self, scales: Scales) -> Residuals {
        let mut residuals = Residuals { rows: 0.0, friction: 0.0 };
        // Nearly every comparison fails, which spares it the division.
        let raise = |greatest: &mut f64, error: f64, row: &Row| {
            if error > *greatest * row.scale * scales.speed && row.scale > 0.0 {
                *greatest = error / (row.scale * scales.speed);
            }
        };
        for constraint in &self.constraints {
            let rows = &mut self.rows[constraint.rows.clone()];
            let load = scales.rescale(rows, constraint.extra_load);
            for unit in units(rows) {
                match unit {
                    Unit::Push(row) => {
                        raise(&mut residuals.rows, (row.impulse - row.projected_push()).abs(), row)
                    }
                    Unit::Friction(friction) => {
                        let (trial, row) = (friction.trial(), &*friction.first);
                        let [u, v] =
                            math::sub(friction.vector(|row| row.impulse), twist::shortened(trial, row.limit));
                        raise(&mut residuals.rows, u.abs() + v.abs(), row);
                        let [old, new] =
                            [row.limit, row.limit_for(load)].map(|limit| lesser(length(trial), limit));
                        raise(&mut residuals.friction, (new - old).abs(), row);
                    }
                    Unit::Damper(_) => {}
                }
            }
        }
        residuals
    }

    /// The interior-point method leaves a faint impulse on a contact that is apart. Events must not see it.
    fn drop_faint_impulses(&mut self) {
        for constraint in &self.constraints {
            let rows = &mut self.rows[constraint.rows.clone()];
            for row in rows.iter_mut().filter(|row| row.law == Law::Push) {
                row.impulse = if row.trial() > 0.0 { greater(row.impulse, 0.0) } else { 0.0 };
            }
            if Load::of(rows, constraint.extra_load, |row| row.impulse).total == 0.0 {
                rows.iter_mut().filter(|row| row.law.needs_load()).for_each(|row| row.impulse = 0.0);
            }
        }
    }
}

impl Scales {
    /// Fits the scales of one constraint's rows to its load, and returns that load.
    #[inline(always)]
    pub fn rescale(&self, rows: &mut [Row], extra_load: f64) -> Load {
        let load = Load::of(rows, extra_load, |row| row.impulse);
        let held_mass = lesser(load.total / self.speed, self.total_mass);
        for row in rows {
            let held_mass = if row.law == Law::Motor {
                lesser(row.impulse.abs() / self.speed, self.total_mass)
            } else {
                held_mass
            };
            let scale = lesser(greater(row.mass, held_mass), MAX_SCALE * row.mass);
            // A scale that is about right is kept, as the last factorisation may then serve again.
            if !(0.5 * scale..=2.0 * scale).contains(&row.scale) {
                row.scale = scale;
            }
        }
        load
    }
}
