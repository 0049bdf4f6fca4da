//! The first and the last Newton step of a solve, each of which guesses from the last impulses which rows are
//! at their bounds.
//!
//! A row between its bounds is to have `g = 0`. As in the augmented Lagrangian method, its model is a very
//! stiff spring that starts from the last impulse. Unlike a rigid row, that lets the rows be redundant, as
//! four corners on a floor are.

use super::{
    row::{DECAY, Friction, Row, Unit, units},
    system::{Problem, Scales},
};
use crate::math::{self, vector64::length};

/// The spring's weight, as a multiple of its row's scale.
const STIFFNESS: f64 = 1e6;

/// A point that touches is taken to push, unless it parts faster than this fraction of `V`. A blow then
/// passes through a whole stack at once.
const PARTING_SPEED: f64 = 1e-3;

/// Friction is taken to stick if its last impulse is below this fraction of its limit.
const STICKING_FRACTION: f64 = 0.999;

pub(super) fn linearise(problem: &mut Problem, scales: Scales) {
    for constraint in &problem.constraints {
        let rows = &mut problem.rows[constraint.rows.clone()];
        let load = scales.rescale(rows, constraint.extra_load);
        for unit in units(rows) {
            match unit {
                Unit::Push(row) => linearise_push(row, scales),
                Unit::Friction(mut friction) => {
                    friction.first.limit = friction.first.limit_for(load);
                    linearise_friction(&mut friction);
                }
                Unit::Damper(row) => row.linearise_damper(row.limit_for(load)),
            }
        }
    }
}

#[inline(always)]
fn linearise_push(row: &mut Row, scales: Scales) {
    let touches = row.bias <= 0.0 && row.velocity < PARTING_SPEED * scales.speed;
    let weight = if row.impulse > 0.0 || row.is_closing && row.velocity < 0.0 || touches {
        STIFFNESS * row.scale
    } else {
        0.0
    };
    row.limit = scales.max_impulse;
    row.set_model(DECAY * row.impulse - weight * row.velocity, weight);
}

/// Friction that slides keeps its size `R` and its direction `d`, along `z = λ - c g`. Across that direction
/// the law's derivative gives it the weight `c R / (|z| - R)`.
#[inline(always)]
fn linearise_friction(friction: &mut Friction<'_>) {
    let Row { limit, scale, .. } = *friction.first;
    let impulse = friction.vector(|row| row.impulse);
    let velocity = friction.vector(|row| row.velocity);
    let trial = friction.trial();
    let excess = length(trial) - limit;
    if limit == 0.0 {
        friction.set_model([0.0; 2], [0.0; 3]);
    } else if length(impulse) < STICKING_FRACTION * limit || excess * STIFFNESS <= limit {
        let weight = STIFFNESS * scale;
        friction.set_model(
            math::sub(math::scale(impulse, DECAY), math::scale(velocity, weight)),
            [weight, 0.0, weight],
        );
    } else {
        let [u, v] = math::scale(trial, 1.0 / length(trial));
        let weight = scale * limit / excess;
        let resistance = math::scale([-v, u], weight * math::dot([-v, u], velocity));
        friction.set_model(
            math::sub([u * limit, v * limit], resistance),
            math::scale([v * v, -u * v, u * u], weight),
        );
    }
}
