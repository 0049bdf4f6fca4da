//! The speculative bounds of a crowd of balls, eight at a time. The bits are those of `prediction.rs`.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, lesser};
use throng_pairs::Aabb;

use super::{BodyRef, INNER_SCALE, PredictedMotion, bounds::PlacementJob, prediction::WIDTHS_AHEAD};
use crate::{
    base::{Tolerances, check::MAX_LENGTH},
    geometry::Geometry,
    math::{self, wide},
    state::{Bodies, ColliderProxy},
};

impl<const N: usize, D: Geometry<N>> PlacementJob<'_, N, D> {
    /// Places and predicts the eight colliders from `first` on, and returns their least size. It does nothing
    /// unless they are balls on the centres of mass of one block of dynamic bodies, in order, and slow enough
    /// for their boxes to reach all the way.
    #[inline(always)]
    pub(super) fn predict_balls<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        (bodies, tolerances): (&Bodies<N, D>, &Tolerances),
        dt: f32,
        motions: &mut [PredictedMotion<N>; LANES],
    ) -> Option<f32> {
        let proxies: &mut [_; LANES] = self.proxies[first..].first_chunk_mut()?;
        let owners: &[_; LANES] = self.owners[first..].first_chunk()?;
        if !proxies.iter().all(|proxy| proxy.has(ColliderProxy::<N>::CENTERED_BALL)) {
            return None;
        }
        let first_row = bodies.pool.row(owners[0]);
        let ((hot, lane), (cold, _)) = (bodies.hot(first_row), bodies.cold(first_row));
        if lane != 0 || bodies.slots[first_row..].first_chunk() != Some(owners) {
            return None;
        }

        let mut radii = [0.0; LANES];
        for lane in 0..LANES {
            radii[lane] = proxies[lane].radius;
        }
        let radius = f32x8::simd_from(simd, radii);
        let size = PredictedMotion::<N>::stored_sizes(radius);
        let padding = wide::min(
            f32x8::splat(simd, 0.5 * tolerances.speculative_distance),
            tolerances.for_sizes(size)[1],
        );
        let center: [f32x8<S>; N] = hot.position.load(simd);
        let travel: [f32x8<S>; N] = math::scale(hot.velocity.load(simd), dt);
        let (mut min, mut max) = (math::sub(center, [radius; N]), math::add(center, [radius; N]));
        let zero = f32x8::splat(simd, 0.0);
        let (mut width, mut longest) = (zero, zero);
        for axis in 0..N {
            width = wide::max(width, max[axis] - min[axis]);
            longest = wide::max(longest, travel[axis].abs());
            min[axis] += wide::min(travel[axis], zero) - padding;
            max[axis] += wide::max(travel[axis], zero) + padding;
        }
        let [dynamic] = hot.dynamic.load(simd);
        let is_slow = longest.simd_le(width * WIDTHS_AHEAD) & longest.simd_le(MAX_LENGTH);
        if !(is_slow & dynamic.simd_gt(0.0) & !cold.center.nonzero(simd)).all_true() {
            return None;
        }

        let boxes: &mut [_; LANES] = self.boxes[first..].first_chunk_mut()?;
        for lane in 0..LANES {
            proxies[lane].center = hot.position.get(lane);
            boxes[lane] = Aabb { min: wide::lane(min, lane), max: wide::lane(max, lane) };
            motions[lane] = PredictedMotion::new(
                [wide::lane(travel, lane), [0.0; N]],
                0.0,
                radii[lane],
                BodyRef::moving(first_row + lane, true),
                0.0,
                INNER_SCALE * radii[lane],
            );
        }
        Some(size.to_array().into_iter().fold(f32::INFINITY, lesser))
    }
}
