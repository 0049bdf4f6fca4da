//! The contact law between two particles: a linear normal spring, and a tangential spring with a Coulomb
//! limit.
//!
//! For particle `i` and its neighbour `j`, with contact radii `r`, split inverse masses `w` and shear
//! displacements `s`:
//!
//! ```text
//! d = xᵢ − xⱼ     n = d / |d|     R = rᵢ + rⱼ     δ = max(R − |d|, 0)      the overlap
//! k = κ / ((wᵢ + wⱼ) hₛ²)                                                  the stiffness
//! fₙ = k δ n                                                               the normal force on i
//!
//! sₜ = (sᵢ − sⱼ) − ((sᵢ − sⱼ) · n) n                                       the tangential spring
//! σ = min(μ δ / (γ |sₜ|), 1)                                               the fraction of it that sticks
//! fₜ = −σ γ k sₜ                                                           so that |fₜ| ≤ μ |fₙ|
//! ```
//!
//! Here `κ` is [`STIFFNESS`](super::forces::STIFFNESS), `γ` is [`TANGENTIAL_STIFFNESS`], `μ` is the
//! coefficient of friction, and `hₛ` is the sub-step for which the stiffness is tuned. The kernel leaves out
//! the constant factors, and sums *scaled forces*, `F = f hₛ² / (2 κ)`:
//!
//! ```text
//! F = (δ n − σ γ sₜ) / (2 (wᵢ + wⱼ))
//! ```

use fearless_simd::{Simd, f32x8, i32x8, prelude::*};

use super::records::WideParticle;
use crate::{
    math::{self, wide},
    state::particles::NO_SHEAR,
};

/// `γ`: the stiffness of the tangential spring, as a fraction of the normal stiffness.
const TANGENTIAL_STIFFNESS: f32 = 0.5;

/// The friction of eight contacts.
#[derive(Clone, Copy)]
pub(super) struct Friction<S: Simd> {
    pub coefficient: f32x8<S>,
    /// Adding this to a shear rounds it to a whole number of periods. See [`shear_rounder`].
    pub rounder: f32,
}

impl<S: Simd> Friction<S> {
    #[inline(always)]
    fn wrapped<const N: usize>(&self, mut shear: [f32x8<S>; N]) -> [f32x8<S>; N] {
        for axis in 0..N {
            shear[axis] -= (shear[axis] + self.rounder) - self.rounder;
        }
        shear
    }
}

/// Shear displacements are kept modulo a period, which is the power of two between one and two diameters.
/// Motion that a whole heap shares then leaves its springs alone, however far it goes. The floats near the
/// number that this returns are one period apart.
pub(super) fn shear_rounder(radius: f32) -> f32 {
    const EXPONENT_BITS: u32 = 0x7f80_0000;
    f32::from_bits((4.0 * radius).to_bits() & EXPONENT_BITS) * 1.5 / f32::EPSILON
}

/// The sums over the contacts of eight particles.
pub(super) struct ContactSums<S: Simd, const N: usize> {
    /// The scaled force of all contacts but the pending one.
    force: [f32x8<S>; N],
    /// The scaled force of the latest contact is `pending_vector × pending_factor`. It is added one contact
    /// late, when the division that gives the factor has finished. Instructions that wait for a division
    /// would otherwise fill the processor's queues.
    pending_vector: [f32x8<S>; N],
    pending_factor: f32x8<S>,
    /// `z`: the number of neighbours that touch.
    pub touching: i32x8<S>,
    /// The greatest `(R² − |d|²) / R` of any one contact, which is about twice its overlap. Where all contacts
    /// have the same `R`, the division is left to [`Self::deepest_overlap`].
    peak_depth: f32x8<S>,
    /// `Σ (1 − σ) sₜ`: the tangential displacement that friction could not hold.
    slip: [f32x8<S>; N],
    /// The shear displacement of the latest contact that has one, or else zero.
    adopted_shear: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> ContactSums<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self {
            force: [zero; N],
            pending_vector: [zero; N],
            pending_factor: zero,
            touching: i32x8::splat(simd, 0),
            peak_depth: zero,
            slip: [zero; N],
            adopted_shear: [zero; N],
        }
    }

    /// `Σ F`: the total scaled force.
    #[inline(always)]
    pub fn total_force(&self) -> [f32x8<S>; N] {
        math::add(self.force, math::scale(self.pending_vector, self.pending_factor))
    }

    #[inline(always)]
    pub fn contact_count(&self) -> f32x8<S> {
        self.touching.to_float()
    }

    /// The deepest overlap of any one contact, in the particle's own `radius`. `is_uniform` must be what
    /// [`Self::add`] was given.
    #[inline(always)]
    pub fn deepest_overlap(&self, radius: f32x8<S>, is_uniform: bool) -> f32x8<S> {
        let diameter = radius + radius;
        (if is_uniform { self.peak_depth * diameter.recip() } else { self.peak_depth }) / diameter
    }

    /// Adds one neighbour of each particle. A neighbour that does not touch contributes nothing. `is_uniform`
    /// says that every contact has the same `radius_sum`.
    #[inline(always)]
    pub fn add<const FRICTION: bool>(
        &mut self,
        own: &WideParticle<S, N>,
        other: &WideParticle<S, N>,
        (radius_sum, is_uniform): (f32x8<S>, bool),
        friction: Friction<S>,
    ) {
        self.force = self.total_force();
        let one = f32x8::splat(radius_sum.simd, 1.0);
        let offset = math::sub(own.position, other.position);
        let distance_squared = math::dot(offset, offset);
        let inverse_mass_sum = own.split_inverse_mass + other.split_inverse_mass;

        // The Padé approximant √q ≈ (1 + 3 q) / (3 + q), with q = R² / |d|², avoids a square root:
        //
        //     δ / (2 |d|) = (√q − 1) / 2 ≈ (R² − |d|²) / (R² + 3 |d|²)
        //
        // This is within 2% up to an overlap of R / 5, and softer beyond that.
        let numerator = wide::max_zero(radius_sum * radius_sum - distance_squared);
        let denominator = radius_sum * radius_sum + distance_squared * 3.0;
        let depth = if is_uniform { numerator } else { numerator * radius_sum.recip() };
        self.peak_depth = wide::max(self.peak_depth, depth);
        let is_touching = numerator.simd_gt(0.0);
        // A true mask is −1.
        self.touching -= is_touching.to_vector();
        if !FRICTION {
            self.pending_vector = offset;
            self.pending_factor = numerator / (denominator * inverse_mass_sum);
            return;
        }
        let half_strain = numerator / denominator;

        // sₜ = s − d (s · d) / |d|²
        let shear = friction.wrapped(math::sub(own.shear, other.shear));
        let along_offset =
            wide::masked(distance_squared.simd_gt(0.0), math::dot(shear, offset) / distance_squared);
        let tangential = math::sub(shear, math::scale(offset, along_offset));

        // σ = min(μ δ / (γ |sₜ|), 1), where δ = 2 |d| × half_strain.
        let coulomb_limit = half_strain
            * (friction.coefficient * (2.0 / TANGENTIAL_STIFFNESS))
            * (distance_squared / math::dot(tangential, tangential)).sqrt();
        let sticking = wide::masked(is_touching, wide::min(coulomb_limit, one));

        self.pending_vector = math::sub(
            math::scale(offset, half_strain),
            math::scale(tangential, sticking * (0.5 * TANGENTIAL_STIFFNESS)),
        );
        self.pending_factor = inverse_mass_sum.recip();
        self.slip = math::add(self.slip, math::scale(tangential, wide::masked(is_touching, one - sticking)));
        self.adopted_shear =
            wide::select(is_touching & other.shear[0].simd_lt(NO_SHEAR), other.shear, self.adopted_shear);
    }

    /// The particle's shear displacement after its contacts have slipped: `sᵢ − Σ (1 − σ) sₜ / (2 z)`.
    ///
    /// A tangential spring is the difference between two particles' shear displacements, so no contact needs
    /// a history of its own. Each particle gives up half of the slip, averaged over its contacts. A
    /// particle that touches no other has [`NO_SHEAR`], and takes on that of the first which it meets.
    #[inline(always)]
    pub fn shear_after_slip(&self, own: &WideParticle<S, N>, friction: Friction<S>) -> [f32x8<S>; N] {
        let shear = friction
            .wrapped(math::sub(own.shear, math::scale(self.slip, (self.contact_count() * 2.0).recip())));
        let shear = wide::select(own.shear[0].simd_lt(NO_SHEAR), shear, self.adopted_shear);
        wide::select(self.touching.simd_gt(0), shear, [f32x8::splat(self.touching.simd, NO_SHEAR); N])
    }
}
