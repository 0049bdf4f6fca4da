//! What the normal and friction constraints of eight 2D contacts have in common.
//!
//! Anchors are written in the frame of the normal `n` and the tangent `t`, which is `n` rotated a quarter
//! turn anticlockwise:
//!
//! ```text
//! r = rn n + rt t        r × n = -rt        r × t = rn
//! ```

use fearless_simd::{Simd, f32x8};

use crate::{math::Lanes, solver::WideMotions};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct ContactFrame {
    pub normal: Lanes<[f32; 2]>,
    /// The inverse masses of A and of B.
    pub inverse_masses: Lanes<[f32; 2]>,
    /// The inverse inertias of A and of B.
    pub inverse_inertias: Lanes<[f32; 2]>,
}

impl ContactFrame {
    /// Applies `impulse` to B and its opposite to A. `moments` are `rA × impulse` and `rB × impulse`.
    #[inline(always)]
    pub fn apply_impulse<S: Simd>(
        &self,
        [a, b]: &mut WideMotions<S>,
        impulse: [f32x8<S>; 2],
        moments: [f32x8<S>; 2],
    ) {
        let simd = impulse[0].simd;
        let [inverse_mass_a, inverse_mass_b] = self.inverse_masses.load(simd);
        let [inverse_inertia_a, inverse_inertia_b] = self.inverse_inertias.load(simd);
        for axis in 0..2 {
            a[axis] -= impulse[axis] * inverse_mass_a;
            b[axis] += impulse[axis] * inverse_mass_b;
        }
        a[2] -= moments[0] * inverse_inertia_a;
        b[2] += moments[1] * inverse_inertia_b;
    }
}
