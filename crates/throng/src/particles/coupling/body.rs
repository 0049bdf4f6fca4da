//! A dynamic body that particles have pushed, directly or through other bodies.

use throng_exec::{greater, lesser};

use super::{
    buoyancy::Wetting,
    trajectories::{BodyState, SubstepMotion},
};
use crate::{base::Floats, math, narrow::ManifoldKernels, solver::MAX_RADII_PER_SECOND, state::Bodies};

/// The linear and angular parts of a rigid motion: either a velocity or a small displacement.
#[derive(Clone, Copy)]
pub(super) struct Twist<const N: usize, D: ManifoldKernels<N>> {
    pub linear: [f32; N],
    pub angular: D::Angular,
}

impl<const N: usize, D: ManifoldKernels<N>> Twist<N, D> {
    pub const ZERO: Self = Self { linear: [0.0; N], angular: Floats::ZERO };

    /// `v + ω × r`: the motion of the point at the offset `anchor` from the centre of mass.
    pub fn at(&self, anchor: [f32; N]) -> [f32; N] {
        math::add(self.linear, D::angular_cross(self.angular, anchor))
    }
}

#[derive(Clone, Copy)]
pub(super) struct CoupledBody<const N: usize, D: ManifoldKernels<N>> {
    pub row: u32,
    /// The body's state at the start and the end of the rigid-body step. These define its trajectory.
    pub step_states: [BodyState<N, D>; 2],
    /// The states on that trajectory at the start and the end of the sub-step.
    pub substep_states: [BodyState<N, D>; 2],
    /// The centre of mass, in the body's local space.
    pub local_center: [f32; N],
    pub inverse_mass: f32,
    pub inverse_inertia: D::InverseInertia,
    /// The inverse inertia is multiplied by this.
    pub response: f32,
    /// What the coupling has added to the body's velocity so far in this step.
    pub velocity_change: Twist<N, D>,
    /// A velocity that makes the body fall as far as the particles around it do.
    ///
    /// Under an acceleration `a`, semi-implicit Euler with the sub-step `h` runs ahead of the exact parabola
    /// at the speed `a h / 2`. Bodies take a longer sub-step, `H`, so the correction is `a (h − H) / 2`. It
    /// is set to zero for a body that turns out to have rigid-body contacts or joints.
    pub drift_correction: [f32; N],
    /// How far the body is from its trajectory, at the start and the end of the sub-step.
    pub deviations: [Twist<N, D>; 2],
    /// The limits on the deviation, as a length and in radians. The rigid-body contacts were found with a
    /// margin that allows for no more.
    pub max_linear_deviation: f32,
    pub max_angular_deviation: f32,
    /// Whether the body's rigid-body contacts have been turned into constraints.
    pub has_constraints: bool,
    /// Whether the body's linkage has been coupled.
    pub has_linkage: bool,
    /// Whether a limit on the deviation has kept the body from going where its velocity leads.
    pub is_held_back: bool,
    pub wetting: Wetting<N>,
}

impl<const N: usize, D: ManifoldKernels<N>> CoupledBody<N, D> {
    /// The body's motion in the sub-step, with the deviations added to its poses.
    pub fn substep_motion(&self) -> SubstepMotion<N, D> {
        let states = [0, 1].map(|end| self.substep_states[end].displaced(&self.deviations[end]));
        SubstepMotion::new(states, self.local_center)
    }

    /// The centre of mass in the middle of the sub-step.
    pub fn center(&self) -> [f32; N] {
        let [start, end] = &self.substep_states;
        math::add(math::scale(math::add(start.center, end.center), 0.5), self.deviations[0].linear)
    }

    /// The velocity of the point at `anchor`, at the end of the sub-step.
    pub fn velocity_at(&self, anchor: [f32; N]) -> [f32; N] {
        let end = &self.substep_states[1];
        let on_trajectory = Twist::<N, D> { linear: end.velocity, angular: end.angular_velocity };
        math::add(on_trajectory.at(anchor), self.velocity_change.at(anchor))
    }

    /// `(P / m, I⁻¹ (r × P))`: the change in velocity that the impulse `P` at the anchor `r` would cause.
    fn impulse_response(&self, anchor: [f32; N], impulse: [f32; N]) -> Twist<N, D> {
        let rotation = self.substep_states[1].rotation;
        Twist {
            linear: math::scale(impulse, self.inverse_mass),
            angular: D::apply_inverse_inertia(rotation, self.inverse_inertia, D::moment(anchor, impulse))
                .scaled(self.response),
        }
    }

    /// `K = 1 / m + (r × n) · I⁻¹ (r × n)`, for the anchor `r` and the unit direction `n`.
    pub fn inverse_effective_mass(&self, anchor: [f32; N], direction: [f32; N]) -> f32 {
        math::dot(self.impulse_response(anchor, direction).at(anchor), direction)
    }

    /// Raises the mass to at least `least` for the rest of the step, and the inertia with it. Returns the
    /// share of the mass that is not the body's own.
    pub fn add_mass(&mut self, own_inverse_mass: f32, least: f32) -> f32 {
        let factor = 1.0 / (self.inverse_mass * least);
        if factor < 1.0 && factor > 0.0 {
            self.inverse_mass *= factor;
            self.response *= factor;
        }
        1.0 - self.inverse_mass / own_inverse_mass
    }

    pub fn apply_impulse(&mut self, anchor: [f32; N], impulse: [f32; N]) {
        let Twist { linear, angular } = self.impulse_response(anchor, impulse);
        self.velocity_change = Twist {
            linear: math::add(self.velocity_change.linear, linear),
            angular: self.velocity_change.angular.plus_scaled(angular, 1.0),
        };
    }

    /// Finds the deviation at the end of a sub-step of `h` seconds, which ends `elapsed` seconds into the
    /// step. It starts from the deviation at the start of the sub-step, so it can be called again.
    pub fn integrate_deviation(&mut self, h: f32, elapsed: f32) {
        let start = &self.step_states[0];
        let current = &self.substep_states[1];
        let travelled = math::sub(current.center, start.center);
        let turned = start.angular_velocity.plus_scaled(current.angular_velocity, 1.0).scaled(0.5 * elapsed);

        let linear_velocity = math::add(self.velocity_change.linear, self.drift_correction);
        let linear = self.deviations[0].linear.plus_scaled(linear_velocity, h);
        let angular = self.deviations[0].angular.plus_scaled(self.velocity_change.angular, h);
        self.deviations[1] = Twist {
            linear: clamp_deviation(linear, travelled, self.max_linear_deviation),
            angular: clamp_deviation(angular, turned, self.max_angular_deviation),
        };
        self.is_held_back = self.deviations[1].linear != linear || self.deviations[1].angular != angular;
    }

    /// Adds the final deviation and the velocity change to the body in the world. If any result is not
    /// finite, or the rotation is degenerate, this changes nothing and returns `false`.
    pub fn write_back(&self, bodies: &mut Bodies<N, D>) -> bool {
        let row = self.row as usize;
        let end = self.step_states[1];
        let deviation = self.deviations[1];
        let rotation = end.displaced(&deviation).rotation;
        // The body turns about its centre of mass, which moves its origin.
        let origin_shift =
            math::sub(D::rotate(end.rotation, self.local_center), D::rotate(rotation, self.local_center));
        let velocity = math::add(end.velocity, self.velocity_change.linear);
        let angular_velocity = end.angular_velocity.plus_scaled(self.velocity_change.angular, 1.0);
        let displacement = math::add(deviation.linear, origin_shift);
        let precise_position = math::add(bodies.precise_position(row), displacement.map(f64::from));
        let position = precise_position.map(|x| x as f32);

        let results = [position.floats(), velocity.floats(), angular_velocity.floats(), rotation.floats()];
        let is_valid = results.into_iter().flatten().all(|x| x.is_finite()) && rotation != Floats::ZERO;
        if is_valid {
            bodies.set_precise_position(row, precise_position);
            let (hot, lane) = bodies.hot_mut(row);
            hot.velocity.set(lane, velocity);
            let (cold, _) = bodies.cold_mut(row);
            cold.rotation.set(lane, rotation);
            cold.angular_velocity.set(lane, angular_velocity);
        }
        is_valid
    }

    /// Corrects the body's sleep timer after [`Self::write_back`]. The rigid-body step saw a body that floats
    /// as falling, and did not see one that particles have set in motion.
    pub fn time_stillness(&self, bodies: &mut Bodies<N, D>, sleep_speed: Option<f32>, dt: f32) {
        let row = self.row as usize;
        let (cold, lane) = bodies.cold(row);
        let radius = cold.radius.get(lane);
        let rim_speed = cold.angular_velocity.get(lane).length() * radius;
        let (hot, _) = bodies.hot_mut(row);
        let speed = greater(hot.velocity.get(lane).length(), rim_speed);
        let is_still = sleep_speed.is_some_and(|limit| speed <= lesser(limit, MAX_RADII_PER_SECOND * radius));
        hot.sleep_time.set(lane, if is_still { self.step_states[0].sleep_time + dt } else { 0.0 });
    }
}

/// Clamps a deviation to within `limit` of the segment from zero to `−travelled`. Particles may hold a body
/// back anywhere along the path that it has travelled, but may push it only `limit` away from that path.
fn clamp_deviation<T: Floats>(deviation: T, travelled: T, limit: f32) -> T {
    let lag = lesser(greater(-deviation.dot(travelled) / travelled.dot(travelled), 0.0), 1.0);
    let off_path = deviation.plus_scaled(travelled, lag);
    let distance = off_path.length();
    if distance <= limit { deviation } else { off_path.scaled(limit / distance).plus_scaled(travelled, -lag) }
}
