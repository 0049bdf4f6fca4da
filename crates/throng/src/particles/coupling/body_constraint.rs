//! A rigid-body contact of a pushed body, as a constraint on the body's deviation. Without these constraints,
//! sand would press a crate into the floor for a whole step.
//!
//! The trajectories already satisfy the contact, so the constraint sees only what the coupling adds: the
//! relative deviation `Δx` and the relative velocity change `Δv` at the contact point. An iteration is:
//!
//! ```text
//! s = s₀ + Δx · n
//! λₙ ← max(λₙ − (Δv · n + max(s, β s) / h) / K, −λ₀)
//! |λₜ| ≤ μ max(λₙ + λ₀, 0)          without λ₀ if the contact was sliding already
//! ```
//!
//! A positive separation `s` may close within the sub-step, as in a speculative contact. The preload `λ₀` is
//! the impulse that the rigid-body solver applied. `λₙ` may cancel it, but the total can never pull.

use throng_exec::greater;

use super::{
    body::{CoupledBody, Twist},
    impulse::AccumulatedImpulse,
};
use crate::{math, narrow::ManifoldKernels};

/// `β`: the fraction of a penetration that is corrected in each sub-step.
const BAUMGARTE: f32 = 0.2;

/// The constraint for one manifold point.
#[derive(Clone, Copy)]
pub(super) struct BodyConstraint<const N: usize> {
    /// The indexes of the two coupled bodies. The second is `NONE` if that side is not dynamic.
    pub bodies: [u32; 2],
    /// The contact point, relative to each body's centre of mass.
    pub anchors: [[f32; N]; 2],
    /// The normal points towards the first body.
    pub normal: [f32; N],
    /// `s₀`: the separation that the rigid-body step left, or zero if the bodies overlapped.
    pub base_separation: f32,
    /// `λ₀`: the rigid-body solver's normal impulse at this point, per sub-step. Particles that lift a body
    /// must take over this load before the body rises.
    pub preload: f32,
    /// The part of the preload that still provides friction: all of it, or none if the contact was sliding.
    pub friction_preload: f32,
    pub friction: f32,
    pub impulse: AccumulatedImpulse<N>,
}

impl<const N: usize> BodyConstraint<N> {
    /// Applies the previous sub-step's impulse again.
    pub fn warm_start<D: ManifoldKernels<N>>(&self, bodies: &mut [CoupledBody<N, D>]) {
        self.apply_impulse(bodies, self.impulse.total(self.normal));
    }

    /// Takes one iteration: the normal impulse, and then friction.
    pub fn solve<D: ManifoldKernels<N>>(&mut self, bodies: &mut [CoupledBody<N, D>], h: f32) {
        let normal = self.normal;
        let separation =
            self.base_separation + math::dot(self.relative(bodies, |body| &body.deviations[0]), normal);
        let normal_velocity = math::dot(self.relative(bodies, |body| &body.velocity_change), normal);
        let bias = greater(separation, BAUMGARTE * separation) / h;
        let unclamped = -(normal_velocity + bias) / self.inverse_effective_mass(bodies, normal);
        let normal_impulse = self.impulse.add_normal(unclamped, -self.preload);
        self.apply_impulse(bodies, math::scale(normal, normal_impulse));

        let limit = self.friction * greater(self.impulse.normal + self.friction_preload, 0.0);
        let relative_velocity = self.relative(bodies, |body| &body.velocity_change);
        let mut accumulated = self.impulse;
        let friction_impulse = accumulated.solve_friction(normal, relative_velocity, limit, |tangent| {
            self.inverse_effective_mass(bodies, tangent)
        });
        self.impulse = accumulated;
        self.apply_impulse(bodies, friction_impulse);
    }

    /// Evaluates a `twist` of each body at the contact point, and subtracts the second from the first.
    fn relative<D: ManifoldKernels<N>>(
        &self,
        bodies: &[CoupledBody<N, D>],
        twist: impl Fn(&CoupledBody<N, D>) -> &Twist<N, D>,
    ) -> [f32; N] {
        let of_side = |side: usize| {
            bodies.get(self.bodies[side] as usize).map_or([0.0; N], |body| twist(body).at(self.anchors[side]))
        };
        math::sub(of_side(0), of_side(1))
    }

    /// `K` along a unit direction, summed over both bodies.
    fn inverse_effective_mass<D: ManifoldKernels<N>>(
        &self,
        bodies: &[CoupledBody<N, D>],
        direction: [f32; N],
    ) -> f32 {
        let of_side = |side: usize| {
            let body = bodies.get(self.bodies[side] as usize);
            body.map_or(0.0, |body| body.inverse_effective_mass(self.anchors[side], direction))
        };
        of_side(0) + of_side(1)
    }

    /// Applies `impulse` to the first body, and its opposite to the second.
    fn apply_impulse<D: ManifoldKernels<N>>(&self, bodies: &mut [CoupledBody<N, D>], impulse: [f32; N]) {
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            if let Some(body) = bodies.get_mut(self.bodies[side] as usize) {
                body.apply_impulse(self.anchors[side], math::scale(impulse, sign));
            }
        }
    }
}
