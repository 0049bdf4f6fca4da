//! The accumulated impulses of one contact point, and the clamps on them.

use throng_exec::greater;

use crate::{base::Floats, math};

/// A slower sliding velocity is too short to have a direction.
const MIN_SLIDING_SPEED: f32 = 1e-15;

/// The impulses that a contact point has applied in one sub-step.
#[derive(Clone, Copy)]
pub(super) struct AccumulatedImpulse<const N: usize> {
    /// `λₙ`: the impulse along the normal.
    pub normal: f32,
    /// `λₜ`: the friction impulse, a vector in the tangent plane.
    pub friction: [f32; N],
}

impl<const N: usize> AccumulatedImpulse<N> {
    pub const ZERO: Self = Self { normal: 0.0, friction: [0.0; N] };

    /// `λₜ + λₙ n`.
    pub fn total(&self, normal: [f32; N]) -> [f32; N] {
        self.friction.plus_scaled(normal, self.normal)
    }

    /// Sets `λₙ ← max(λₙ + change, min)`, and returns the change that remains to be applied.
    pub fn add_normal(&mut self, change: f32, min: f32) -> f32 {
        let before = self.normal;
        self.normal = greater(before + change, min);
        self.normal - before
    }

    /// Sets `λₜ ← λₜ − vₜ / K`, which stops the tangential part `vₜ` of the relative velocity, and clamps
    /// `|λₜ|` to `limit`. Returns the change that remains to be applied.
    ///
    /// `inverse_effective_mass` gives `K` along a unit direction.
    pub fn solve_friction(
        &mut self,
        normal: [f32; N],
        relative_velocity: [f32; N],
        limit: f32,
        inverse_effective_mass: impl Fn([f32; N]) -> f32,
    ) -> [f32; N] {
        let before = self.friction;
        let sliding = relative_velocity.plus_scaled(normal, -math::dot(relative_velocity, normal));
        let speed = sliding.length();
        if limit > 0.0 && speed > MIN_SLIDING_SPEED {
            let tangent = math::scale(sliding, 1.0 / speed);
            self.friction = before.plus_scaled(sliding, -1.0 / inverse_effective_mass(tangent));
        }
        let length = self.friction.length();
        if length > limit {
            self.friction = math::scale(self.friction, limit / length);
        }
        math::sub(self.friction, before)
    }
}
