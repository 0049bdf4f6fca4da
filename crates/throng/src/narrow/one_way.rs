//! One-way colliders, which stop only what comes from one side.
//!
//! Take that side to be the top. A contact is kept if its normal points up out of the collider, and the other
//! shape has come from above: it is not already deep in, or it was held in the last step too. A normal that
//! is nearer to the horizontal than to the vertical is at an edge. That holds what falls on it, and lets
//! through what comes from the side.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

use super::{ManifoldKernels, NarrowInput, WidePair};
use crate::math::{
    self, dot,
    vector64::{Point, add_scaled, length, normalize, to_f64},
    wide,
};

/// The least upward part of a normal that holds anything, and of one that holds whatever the motion.
pub(super) const MIN_RISE: f64 = 0.02;
const FACE_RISE: f64 = 0.7;

/// Whether a one-way collider whose top is towards `up` stops a shape that has this `travel` relative to it.
/// The `normal` points out of the collider.
pub(crate) fn one_way_stops<const N: usize>(
    up: [f32; N],
    normal: Point<N>,
    travel: Point<N>,
    was_held: bool,
) -> bool {
    let Some(up) = normalize(to_f64(up)) else { return true };
    let (rise, fall) = (dot(normal, up), -dot(travel, up));
    rise > MIN_RISE && (was_held || rise > FACE_RISE || fall > length(add_scaled(travel, up, fall)))
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Those of the `lanes` in which a one-way collider lets the other through.
    #[cold]
    #[inline(never)]
    pub(super) fn lanes_that_pass<D: ManifoldKernels<N>>(
        &self,
        input: &NarrowInput<'_, N, D>,
        normal: [f32x8<S>; N],
        separation: f32x8<S>,
        lanes: u64,
    ) -> u64 {
        let (is_new, is_deep) =
            (self.is_new.to_bitmask(), separation.simd_lt(-self.speculative_distance).to_bitmask());
        let passes = |&lane: &usize| {
            [(self.a.rows[lane], 1.0), (self.b.rows[lane], -1.0)].into_iter().any(|(row, sign)| {
                input.solids.surface(row).one_way.is_some_and(|up| {
                    let [normal, travel] = [normal, self.relative_travel()]
                        .map(|vector| math::scale(to_f64(wide::lane(vector, lane)), sign));
                    let up = D::rotate(input.pose(row).rotation, up);
                    (is_new & is_deep) >> lane & 1 != 0
                        || !one_way_stops(up, normal, travel, is_new >> lane & 1 == 0)
                })
            })
        };
        (0..LANES).filter(|lane| lanes >> lane & 1 != 0).filter(passes).map(|lane| 1 << lane).sum()
    }
}
