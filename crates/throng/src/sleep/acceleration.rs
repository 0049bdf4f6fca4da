//! Telling a body that is slow because it has only begun to move from one that has come to rest.
//!
//! No threshold of speed can do that: a ball on a slope of 0.1° takes four seconds to reach 5 cm/s. Nor can
//! one of acceleration, as a pile that jitters has far more of that. But the ball's acceleration is *steady*:
//! it keeps its direction and does not die away, whereas jitter turns about, and a settling stack's fades.
//!
//! So each search for islands samples the velocities of the slow bodies, and compares the mean accelerations
//! of the last two intervals. This reads only the state, whatever moved the bodies.

use throng_exec::greater;

use super::TIME_TO_SLEEP;
use crate::{
    base::Floats,
    geometry::Geometry,
    math,
    solver::ForceField,
    state::{BodyView, MotionSample, State},
};

/// An acceleration below this fraction of a body's free fall is taken for noise. It is that of a slope of
/// 0.006°.
const MIN_FRACTION_OF_FREE_FALL: f32 = 1e-4;

/// So is one below this many length units per second squared, even in free space.
const MIN_ACCELERATION: f32 = 1e-6;

/// A steady acceleration turns by less than the angle of this cosine from one interval to the next,
const MIN_COSINE: f32 = 0.95;

/// and keeps at least this fraction of its size.
const MIN_PERSISTENCE: f32 = 0.7;

/// An acceleration that grows by this factor has just set in, and the direction that it had means nothing.
const ONSET_GROWTH: f32 = 10.0;

/// A body that slows down by no more than this many times its damping is coasting to a stop.
const DAMPING_MARGIN: f32 = 1.5;

/// Samples the motion of the slow body in `row`, and returns whether it is accelerating steadily.
pub(super) fn sample<const N: usize, D: Geometry<N>>(
    state: &mut State<N, D>,
    field: &ForceField<N>,
    row: usize,
) -> bool {
    let slot = state.bodies.slots[row];
    let body = state.bodies.view(slot);
    let mut sample = MotionSample { velocity: velocity_of(body), ..MotionSample::ZERO };
    let mut is_accelerating = false;
    if let Some(previous) = state.sleepers.sample(&state.bodies, row) {
        let change = math::sub(sample.velocity, previous.velocity);
        sample.acceleration = change.scaled(1.0 / state.sleepers.since_search);
        if !is_noise(state, field, body, sample.acceleration.length()) && !is_coasting(body, &sample) {
            // Among the many bodies of a pile, some jitter looks steady by chance, so it must do so twice in
            // a row. A body that has only just slowed down is excused what its landing did.
            let is_steady = is_steady(previous.acceleration, sample.acceleration);
            is_accelerating = is_steady && !previous.is_erratic;
            sample.is_erratic = !is_steady && body.hot.sleep_time.get(body.lane()) >= TIME_TO_SLEEP;
        }
    }
    let samples = &mut state.sleepers.samples;
    samples.resize(samples.len().max(slot as usize + 1), MotionSample::ZERO);
    samples[slot as usize] = sample;
    is_accelerating
}

/// See [`MotionSample::velocity`].
fn velocity_of<const N: usize, D: Geometry<N>>(body: BodyView<'_, N, D>) -> [f32; 6] {
    let rim_velocity = body.cold.angular_velocity.get(body.lane()).scaled(body.cold.radius.get(body.lane()));
    let mut velocity = [0.0; 6];
    velocity[..N].copy_from_slice(&body.hot.velocity.get(body.lane()));
    velocity[N..][..rim_velocity.floats().len()].copy_from_slice(rim_velocity.floats());
    velocity
}

/// Whether rounding and the solver's errors may give a body this `acceleration`. Both grow with its weight.
fn is_noise<const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    field: &ForceField<N>,
    body: BodyView<'_, N, D>,
    acceleration: f32,
) -> bool {
    acceleration <= MIN_ACCELERATION * state.tolerances.unit || {
        let gravity = math::scale(state.gravity, body.cold.gravity_scale.get(body.lane()));
        acceleration <= MIN_FRACTION_OF_FREE_FALL * field.add_attraction_at(gravity, body.position()).length()
    }
}

/// Whether the body's damping explains its acceleration.
fn is_coasting<const N: usize, D: Geometry<N>>(body: BodyView<'_, N, D>, sample: &MotionSample) -> bool {
    let MotionSample { velocity, acceleration, .. } = *sample;
    let [linear, angular] = body.cold.damping.get(body.lane());
    acceleration.dot(velocity) < 0.0
        && acceleration.length() <= DAMPING_MARGIN * greater(linear, angular) * velocity.length()
}

fn is_steady(before: [f32; 6], after: [f32; 6]) -> bool {
    let (old, new) = (before.length(), after.length());
    new > ONSET_GROWTH * old || new >= MIN_PERSISTENCE * old && before.dot(after) >= MIN_COSINE * old * new
}
