//! The primal-dual interior-point method, for a system in which contacts open, close, stick and slip.
//!
//! **A row that pushes** needs `λ ≥ 0`, `g ≥ 0` and `λ g = 0`. The method keeps positive estimates `(l, s)`
//! of `λ` and `g`, and aims each step at `l s = τ`, for a *gap* `τ = μ c V²` that falls towards zero.
//! Linearising that product gives:
//!
//! ```text
//! λ' = l + τ / s - (l / s) g'
//! ```
//!
//! So the weight `l / s` passes smoothly from that of an open contact to that of a closed one, and all
//! contacts find their state together. Each row limits its own step, so that none holds the others back.
//!
//! **Friction** with the limit `R` is smoothed to `λ = -R g / ω`, where `ω = √(|g|² + μ V²)`. Newton's method
//! on that alone overshoots. Following Chan, Golub and Mulet (1999), the last `λ / R` is kept as a second
//! unknown `d`, inside the unit disc:
//!
//! ```text
//! W = (R / ω) (1 + (d gᵀ + g dᵀ) / 2ω)
//! ```
//!
//! `R` follows the load with a lag, which makes each step a symmetric problem.

use throng_exec::{greater, lesser};

use super::{
    row::{Friction, Law, Load, Row, Unit, units},
    system::{Problem, Scales},
    twist,
};
use crate::math;

/// `√μ` at the start, as a fraction of the guess's residual, and at most.
const START_PER_RESIDUAL: f64 = 0.5;
const MAX_START: f64 = 0.3;

/// Each step aims at this fraction of the mean gap, but at no less than `MIN_GAP`.
const GAP_REDUCTION: f64 = 0.1;
const MIN_GAP: f64 = 1e-9;

/// A step leaves each estimate at least this fraction of its value.
const MIN_KEPT: f64 = 0.1;

/// `|d|` is kept below this.
const MAX_DIRECTION: f64 = 0.99;

/// Every row yields by `λ / (STIFFNESS c)`. Bodies that are jammed together could otherwise take any impulse.
const STIFFNESS: f64 = 3e4;

/// Each step moves a limit of friction this fraction of the way to where its load puts it. Where friction
/// jams, the two may never agree. So after some steps the rate decays, and the limits freeze.
const FRICTION_RATE: f64 = 0.7;
const STEPS_BEFORE_FREEZING: usize = 6;
const FREEZING: f64 = 0.6;

pub(super) struct InteriorPoint {
    scales: Scales,
    steps: usize,
    /// `μ`.
    gap: f64,
    friction_rate: f64,
}

impl InteriorPoint {
    /// Starts near the rows' present impulses and velocities: the nearer, the smaller their `residual`.
    pub fn new(problem: &mut Problem, scales: Scales, residual: f64) -> Self {
        let start = lesser(START_PER_RESIDUAL * residual, MAX_START);
        for row in problem.rows.iter_mut().filter(|row| row.law == Law::Push) {
            // In units of the row's own, these are the two positive numbers with the difference `λ - c g` and
            // the product `start²`.
            let difference = lesser(row.trial() / (row.scale * scales.speed), 1.0);
            let larger = 0.5 * (difference.abs() + (difference * difference + 4.0 * start * start).sqrt());
            let smaller = start * start / larger;
            let [impulse, velocity] = if difference > 0.0 { [larger, smaller] } else { [smaller, larger] };
            row.interior = math::scale([impulse * row.scale, velocity], scales.speed);
        }
        Self { scales, steps: 0, gap: start * start, friction_rate: FRICTION_RATE }
    }

    pub fn friction_rate(&self) -> f64 {
        self.friction_rate
    }

    /// Sets the models for the next step.
    pub fn linearise(&mut self, problem: &mut Problem) {
        if self.steps > 0 {
            self.gap = lesser(GAP_REDUCTION * self.update_estimates(problem), self.gap);
        } else {
            self.gap *= GAP_REDUCTION;
        }
        self.gap = greater(self.gap, MIN_GAP);
        if self.steps >= STEPS_BEFORE_FREEZING {
            self.friction_rate *= FREEZING;
        }
        let smoothing = self.scales.speed * greater(self.gap.sqrt(), 1.0 / STIFFNESS);
        for constraint in &problem.constraints {
            let rows = &mut problem.rows[constraint.rows.clone()];
            rows.iter_mut().filter(|row| row.law == Law::Push).for_each(|row| self.linearise_push(row));
            let load = Load::of(rows, constraint.extra_load, |row| row.interior[0]);
            for unit in units(rows) {
                match unit {
                    Unit::Push(_) => {}
                    Unit::Friction(mut friction) => self.linearise_friction(&mut friction, load, smoothing),
                    Unit::Damper(row) => row.linearise_damper(row.limit_for(load)),
                }
            }
        }
        self.steps += 1;
    }

    /// Moves the estimates to the result of the last step, and returns the mean of `l s / c V²`.
    fn update_estimates(&self, problem: &mut Problem) -> f64 {
        let mut sum = 0.0;
        let mut count = 0.0;
        for row in problem.rows.iter_mut().filter(|row| row.law == Law::Push) {
            let [impulse, slack] = row.interior;
            let impulse = lesser(greater(row.impulse, MIN_KEPT * impulse), self.scales.max_impulse);
            let slack = greater(row.velocity + row.impulse * self.compliance(row), MIN_KEPT * slack);
            row.interior = [impulse, slack];
            sum += impulse * slack / row.scale;
            count += 1.0;
        }
        if count > 0.0 { sum / (count * self.scales.speed * self.scales.speed) } else { self.gap }
    }

    /// How much a row yields for a unit of impulse. One that is being crushed yields whatever keeps its
    /// impulse at the greatest.
    #[inline(always)]
    fn compliance(&self, row: &Row) -> f64 {
        let is_crushed = row.interior[0] == self.scales.max_impulse;
        greater(1.0 / (STIFFNESS * row.scale), if is_crushed { -row.velocity / row.interior[0] } else { 0.0 })
    }

    #[inline(always)]
    fn linearise_push(&self, row: &mut Row) {
        let target = self.gap * row.scale * self.scales.speed * self.scales.speed;
        // A row that has got ahead of the gap would be thrown back by it, so its lesser estimate is raised.
        let [impulse, slack] = row.interior;
        if impulse * slack < target {
            row.interior = if impulse > row.scale * slack {
                [impulse, target / impulse]
            } else {
                [target / slack, slack]
            };
        }
        let [impulse, slack] = row.interior;
        let softness = 1.0 / (slack + impulse * self.compliance(row));
        row.set_model((impulse * (slack - row.velocity) + target) * softness, impulse * softness);
    }

    #[inline(always)]
    fn linearise_friction(&self, friction: &mut Friction<'_>, load: Load, smoothing: f64) {
        let old_limit = friction.first.limit;
        let mut limit = friction.first.limit_for(load);
        let mut direction = [0.0; 2];
        if self.steps > 0 && old_limit > 0.0 {
            limit = old_limit + self.friction_rate * (limit - old_limit);
            direction = twist::shortened(friction.vector(|row| row.impulse / old_limit), MAX_DIRECTION);
        }
        friction.first.limit = limit;

        let velocity = friction.vector(|row| row.velocity);
        let inverse_speed = 1.0 / (math::dot(velocity, velocity) + smoothing * smoothing).sqrt();
        let [u, v] = math::scale(velocity, inverse_speed);
        let matrix =
            [1.0 + direction[0] * u, 0.5 * (direction[0] * v + direction[1] * u), 1.0 + direction[1] * v];
        friction.set_model([-limit * u, -limit * v], math::scale(matrix, limit * inverse_speed));
    }
}
