//! The relative motion of eight pairs of bodies at their contacts' centres, and the impulses applied there.
//!
//! The *contact basis* is the normal `n` and two tangents `u` and `v`, and is right-handed. In it:
//!
//! ```text
//! r = (rn, ru, rv)      r × n = (0, rv, -ru)      r × u = (-rv, 0, rn)      r × v = (ru, -rn, 0)
//! ```
//!
//! The normal velocity varies linearly over the contact's plane. So three numbers give it at every point:
//! its value at the centre, and its slopes along `u` and `v`.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::Vector;
use crate::{
    math::{self, Lanes, dot},
    narrow::d3::basis,
    solver::WideMotions,
};

/// The arrays of two are indexed by side: A, and then B.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct ContactFrame {
    /// `n`, `u` and `v`, in the world's frame.
    pub basis: [Lanes<[f32; 3]>; 3],
    pub inverse_masses: Lanes<[f32; 2]>,
    /// `r`: from each centre of mass to the contact's centre, in the contact basis.
    pub anchors: [Lanes<[f32; 3]>; 2],
    /// `I⁻¹ n`, `I⁻¹ u` and `I⁻¹ v`: the angular velocity, in the world's frame, that each body gains from a
    /// unit angular impulse about each axis of the basis.
    pub angular_responses: [[Lanes<[f32; 3]>; 3]; 2],
}

/// The results of [`ContactFrame::prepare`] that only the rest of the preparation needs.
pub(super) struct PreparedFrame<S: Simd> {
    /// Each body's inverse inertia tensor, in the contact basis.
    pub inverse_inertias: [[Vector<S>; 3]; 2],
    /// The symmetric 3 × 3 matrix `K` of the contact's centre. It maps `(Σ λᵢ, Σ λᵢ uᵢ, Σ λᵢ vᵢ)`, for normal
    /// impulses at the offsets `(uᵢ, vᵢ)`, to the change of [`ContactFrame::normal_velocity_and_slopes`].
    pub center_k: [Vector<S>; 3],
}

impl ContactFrame {
    /// `anchors` are in the contact basis.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        normal: Vector<S>,
        anchors: [Vector<S>; 2],
        inverse_masses: &WideMotions<S>,
    ) -> PreparedFrame<S> {
        let basis = basis(normal);
        for axis in 0..3 {
            self.basis[axis].store(basis[axis]);
        }
        self.inverse_masses.store([inverse_masses[0][0], inverse_masses[1][0]]);

        let mut inverse_inertias = [basis; 2];
        let mut k = [[f32x8::splat(normal[0].simd, 0.0); 3]; 3];
        k[0][0] = inverse_masses[0][0] + inverse_masses[1][0];
        for side in 0..2 {
            let [_, ru, rv] = anchors[side];
            self.anchors[side].store(anchors[side]);

            let [_, xx, yy, zz, yz, zx, xy, _] = inverse_masses[side];
            let in_world = [[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]];
            for axis in 0..3 {
                let response = math::to_basis(&in_world, basis[axis]);
                self.angular_responses[side][axis].store(response);
                inverse_inertias[side][axis] = math::to_basis(&basis, response);
            }

            // The angular Jacobians of the three rows are r × n, -v and u.
            let [_, [_, uu, uv], [_, _, vv]] = inverse_inertias[side];
            let slopes = [vv * ru - uv * rv, uu * rv - uv * ru];
            k[0] = math::add(k[0], [dot(slopes, [ru, rv]), slopes[0], slopes[1]]);
            k[1][1] += vv;
            k[1][2] -= uv;
            k[2][2] += uu;
        }
        k[1][0] = k[0][1];
        k[2][0] = k[0][2];
        k[2][1] = k[1][2];
        PreparedFrame { inverse_inertias, center_k: k }
    }

    #[inline(always)]
    pub fn basis<S: Simd>(&self, simd: S) -> [Vector<S>; 3] {
        [self.basis[0].load(simd), self.basis[1].load(simd), self.basis[2].load(simd)]
    }

    /// The linear and the angular velocity of B relative to A at the contact's centre, in the contact basis:
    /// `vB - vA + ωB × rB - ωA × rA`, and `ωB - ωA`.
    #[inline(always)]
    pub fn relative_velocity<S: Simd>(&self, [a, b]: &WideMotions<S>) -> [Vector<S>; 2] {
        let simd = a[0].simd;
        let basis = self.basis(simd);
        let linear = math::to_basis(&basis, [b[0] - a[0], b[1] - a[1], b[2] - a[2]]);
        let angular_a = math::to_basis(&basis, [a[3], a[4], a[5]]);
        let angular_b = math::to_basis(&basis, [b[3], b[4], b[5]]);
        let from_rotation = math::sub(
            math::cross(angular_b, self.anchors[1].load(simd)),
            math::cross(angular_a, self.anchors[0].load(simd)),
        );
        [math::add(linear, from_rotation), math::sub(angular_b, angular_a)]
    }

    /// The normal velocity at the contact's centre, and its slopes along `u` and along `v`.
    #[inline(always)]
    pub fn normal_velocity_and_slopes<S: Simd>(&self, motions: &WideMotions<S>) -> Vector<S> {
        let [[normal_velocity, ..], [_, angular_u, angular_v]] = self.relative_velocity(motions);
        [normal_velocity, -angular_v, angular_u]
    }

    /// Applies normal impulses whose sum is `impulse`. Unless they act at the contact's centre, `off_center`
    /// holds `Σ λᵢ uᵢ` and `Σ λᵢ vᵢ`.
    #[inline(always)]
    pub fn apply_normal_impulse<S: Simd>(
        &self,
        velocities: &mut WideMotions<S>,
        impulse: f32x8<S>,
        off_center: Option<[f32x8<S>; 2]>,
    ) {
        let simd = impulse.simd;
        let linear_impulse = math::scale(self.basis[0].load(simd), impulse);
        for side in 0..2 {
            let [_, ru, rv] = self.anchors[side].load(simd);
            let [impulse_ru, impulse_rv] = match off_center {
                Some(off_center) => math::add([ru * impulse, rv * impulse], off_center),
                None => [ru * impulse, rv * impulse],
            };
            // Δω = I⁻¹ (r × n) λ.
            let [_, about_u, about_v] = &self.angular_responses[side];
            let angular_change = math::sub(
                math::scale(about_u.load(simd), impulse_rv),
                math::scale(about_v.load(simd), impulse_ru),
            );
            self.apply_to_side(velocities, side, linear_impulse, angular_change);
        }
    }

    /// Adds a linear impulse and a change of angular velocity to B (side 1), or subtracts them from A (side
    /// 0). Both are in the world's frame.
    #[inline(always)]
    pub fn apply_to_side<S: Simd>(
        &self,
        velocities: &mut WideMotions<S>,
        side: usize,
        linear_impulse: Vector<S>,
        [wx, wy, wz]: Vector<S>,
    ) {
        let [vx, vy, vz] = math::scale(linear_impulse, self.inverse_masses.load::<S, 2>(wx.simd)[side]);
        for (velocity, change) in velocities[side].iter_mut().zip([vx, vy, vz, wx, wy, wz]) {
            *velocity = if side == 1 { *velocity + change } else { *velocity - change };
        }
    }
}
