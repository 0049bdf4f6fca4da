//! Coulomb friction in 2D.
//!
//! Both points of a manifold lie on one tangent, so one friction impulse `λt` serves them both. With the
//! anchors of `contact_frame.rs`, the coefficient of friction `μ` and the normal impulses `λᵢ`:
//!
//! ```text
//! vt = t·(vB - vA) + ωB rnB - ωA rnA               the sliding velocity
//! mt = 1 / (1/mA + 1/mB + rnA²/IA + rnB²/IB)       the effective mass along the tangent
//! λt = clamp(λt_old - mt vt, ±μ Σ λᵢ)
//! ```

use fearless_simd::{Simd, f32x8};

use super::contact_frame::ContactFrame;
use crate::{
    math::{self, Lanes, wide},
    narrow::d2::tangent,
    solver::WideMotions,
};

/// The friction constraints of eight contacts.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Friction {
    /// `rnA` and `rnB`: how far along the normal the contact is from each centre of mass.
    normal_offsets: Lanes<[f32; 2]>,
    tangent_mass: Lanes<f32>,
    coefficient: Lanes<f32>,
    /// `λt`, accumulated over the current sub-step.
    pub impulse: Lanes<f32>,
}

impl Friction {
    /// `impulse` is the last step's friction impulse, for warm starting.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        frame: &ContactFrame,
        [rn_a, rn_b]: [f32x8<S>; 2],
        coefficient: f32x8<S>,
        impulse: f32x8<S>,
    ) {
        let simd = impulse.simd;
        let [inverse_mass_a, inverse_mass_b] = frame.inverse_masses.load(simd);
        let [inverse_inertia_a, inverse_inertia_b] = frame.inverse_inertias.load(simd);
        let angular = inverse_inertia_a * rn_a * rn_a + inverse_inertia_b * rn_b * rn_b;
        self.normal_offsets.store([rn_a, rn_b]);
        self.tangent_mass.store([wide::recip_or_zero(inverse_mass_a + inverse_mass_b + angular)]);
        self.coefficient.store([coefficient]);
        self.impulse.store([impulse]);
    }

    /// Runs one iteration. `normal_impulse` is the sum over the contact's points.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        frame: &ContactFrame,
        velocities: &mut WideMotions<S>,
        normal_impulse: f32x8<S>,
    ) {
        let simd = normal_impulse.simd;
        let [a, b] = *velocities;
        let tangent = tangent(frame.normal.load(simd));
        let [rn_a, rn_b] = self.normal_offsets.load(simd);
        let [tangent_mass] = self.tangent_mass.load(simd);
        let [coefficient] = self.coefficient.load(simd);
        let [old_impulse] = self.impulse.load(simd);

        let sliding_velocity = math::dot([b[0] - a[0], b[1] - a[1]], tangent) + (b[2] * rn_b - a[2] * rn_a);
        let max_impulse = coefficient * normal_impulse;
        let impulse = wide::clamp_abs(old_impulse - tangent_mass * sliding_velocity, max_impulse);
        self.impulse.store([impulse]);
        self.apply_impulse(frame, velocities, impulse - old_impulse);
    }

    /// Applies an impulse along the tangent.
    #[inline(always)]
    pub fn apply_impulse<S: Simd>(
        &self,
        frame: &ContactFrame,
        velocities: &mut WideMotions<S>,
        impulse: f32x8<S>,
    ) {
        let tangent = tangent(frame.normal.load(impulse.simd));
        let moments = math::scale(self.normal_offsets.load(impulse.simd), impulse);
        frame.apply_impulse(velocities, math::scale(tangent, impulse), moments);
    }
}
