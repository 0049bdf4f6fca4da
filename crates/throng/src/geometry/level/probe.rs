//! What a search of a level looks for, and testing that against eight boxes at a time.

use std::array;

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, baseline_token, greater, lesser, prefetch};
use throng_pairs::Aabb;

use crate::math::{
    dot,
    vector64::{Point, to_f32},
    wide,
};

/// A probe is grown by this fraction of the coordinates involved, which covers their rounding.
const PADDING: f64 = 4.0 * f32::EPSILON as f64;

/// A slower motion than this has no finite reciprocal, and is taken for none.
const MIN_MOTION: f64 = 1e-30;

/// The boxes of a node's children. A lane without a child has an inverted box.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Boxes<const N: usize> {
    min: [[f32; LANES]; N],
    max: [[f32; LANES]; N],
}

impl<const N: usize> Boxes<N> {
    pub const EMPTY: Self = Self { min: [[f32::INFINITY; LANES]; N], max: [[f32::NEG_INFINITY; LANES]; N] };

    #[inline]
    pub fn set(&mut self, lane: usize, bounds: Aabb<N>) {
        for axis in 0..N {
            [self.min[axis][lane], self.max[axis][lane]] = [bounds.min[axis], bounds.max[axis]];
        }
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.min, 0);
        prefetch(&self.min, N - 1);
        prefetch(&self.max, 1);
        prefetch(&self.max[N - 1], LANES - 1);
    }

    pub fn union(&self) -> Aabb<N> {
        Aabb {
            min: self.min.map(|lanes| lanes.into_iter().fold(f32::INFINITY, lesser)),
            max: self.max.map(|lanes| lanes.into_iter().fold(f32::NEG_INFINITY, greater)),
        }
    }
}

/// A box in a level's frame, which reaches out either along a line or in all directions.
pub(crate) struct Probe<const N: usize> {
    bounds: Aabb<N>,
    /// The reciprocal of the translation along each axis, or zero where there is none. Without a translation,
    /// a range is a distance.
    inverse_translation: Option<[f32; N]>,
    /// A box that stands still has its corners rounded to this radius, and is cut down to this ball, which is
    /// a centre and a radius.
    pub corner_radius: f32,
    ball: ([f32; N], f32),
    padding: f64,
}

impl<const N: usize> Probe<N> {
    /// A box that moves by a range times its `translation`, in a level that lies within `level`.
    #[inline]
    pub fn sweep([min, max]: [Point<N>; 2], translation: Point<N>, level: Aabb<N>) -> Self {
        let extent = |axis: usize| f64::from(greater(level.max[axis], -level.min[axis]));
        let padding =
            PADDING * (0..N).map(|axis| greater(max[axis], -min[axis]) + extent(axis)).fold(0.0, greater);
        let inverse = translation.map(|part| if part.abs() > MIN_MOTION { 1.0 / part } else { 0.0 });
        Self {
            bounds: Aabb { min: to_f32(min.map(|x| x - padding)), max: to_f32(max.map(|x| x + padding)) },
            inverse_translation: Some(to_f32(inverse)),
            corner_radius: 0.0,
            ball: ([0.0; N], f32::INFINITY),
            padding,
        }
    }

    #[inline]
    pub fn keep_within(&mut self, center: Point<N>, radius: f64) {
        self.ball = (to_f32(center), (1.001 * radius + 2.0 * self.padding) as f32);
    }

    pub fn near(point: Point<N>, level: Aabb<N>) -> Self {
        Self { inverse_translation: None, ..Self::sweep([point; 2], [0.0; N], level) }
    }

    /// Visits the lanes of the `boxes` that are within `range`, the nearest first. `visit` may lower the
    /// range. Before that, `foresee` sees them all, so that their cache misses can overlap.
    #[inline(always)]
    pub(super) fn visit(
        &self,
        boxes: &Boxes<N>,
        range: &mut f32,
        foresee: impl Fn(usize),
        mut visit: impl FnMut(usize, &mut f32),
    ) {
        let foresee_all = |mut lanes: u64| {
            while lanes != 0 {
                foresee(lanes.trailing_zeros() as usize % LANES);
                lanes &= lanes - 1;
            }
        };
        if self.inverse_translation == Some([0.0; N]) {
            let mut lanes = self.overlaps(boxes);
            foresee_all(lanes);
            while lanes != 0 && *range >= 0.0 {
                visit(lanes.trailing_zeros() as usize % LANES, range);
                lanes &= lanes - 1;
            }
            return;
        }
        let (distances, mut lanes) = self.measure(boxes, *range);
        foresee_all(lanes);
        while lanes != 0 {
            let mut nearest = lanes.trailing_zeros() as usize % LANES;
            let mut others = if distances[nearest] > 0.0 { lanes & (lanes - 1) } else { 0 };
            while others != 0 {
                let lane = others.trailing_zeros() as usize % LANES;
                nearest = if distances[lane] < distances[nearest] { lane } else { nearest };
                others &= others - 1;
            }
            if distances[nearest] > *range {
                return;
            }
            lanes &= !(1 << nearest);
            visit(nearest, range);
        }
    }

    /// A bit for each of the `boxes` that a probe which stands still overlaps.
    #[inline(always)]
    fn overlaps(&self, boxes: &Boxes<N>) -> u64 {
        let simd = baseline_token();
        let gap = |axis: usize| {
            let [min, max] =
                [&boxes.min[axis], &boxes.max[axis]].map(|ends| f32x8::load_array_ref(simd, ends));
            wide::max(min - self.bounds.max[axis], -max + self.bounds.min[axis])
        };
        let gaps: [_; N] = array::from_fn(gap);
        let from_core = gaps.map(|gap| wide::max_zero(gap + self.corner_radius));
        let is_near = dot(from_core, from_core).simd_le(1.001 * self.corner_radius * self.corner_radius);
        let (center, radius) = self.ball;
        let from_center: [_; N] = array::from_fn(|axis| {
            let [min, max] =
                [&boxes.min[axis], &boxes.max[axis]].map(|ends| f32x8::load_array_ref(simd, ends));
            wide::max_zero(wide::max(min - center[axis], -max + center[axis]))
        });
        let is_in_ball = dot(from_center, from_center).simd_le(radius * radius);
        (is_near & is_in_ball & gaps.into_iter().fold(gaps[0], wide::max).simd_le(0.0)).to_bitmask()
    }

    /// The range at which each box is reached, and a bit for each that is within `range`.
    #[inline(always)]
    fn measure(&self, boxes: &Boxes<N>, range: f32) -> ([f32; LANES], u64) {
        let simd = baseline_token();
        let gaps: [_; N] = array::from_fn(|axis| {
            let [min, max] =
                [&boxes.min[axis], &boxes.max[axis]].map(|ends| f32x8::load_array_ref(simd, ends));
            [min - self.bounds.max[axis], max - self.bounds.min[axis]]
        });
        let mut is_hit = gaps[0][0].simd_le(gaps[0][1]);
        let (mut entry, mut exit) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, range));
        for (axis, [low, high]) in gaps.into_iter().enumerate() {
            match self.inverse_translation.map(|inverse| inverse[axis]) {
                // The greatest gap along any axis is a lower bound on the distance that cannot overflow.
                None => entry = wide::max(wide::max(low, -high), entry),
                Some(0.0) => is_hit &= low.simd_le(0.0) & high.simd_ge(0.0),
                Some(inverse) => {
                    let (near, far) = if inverse > 0.0 { (low, high) } else { (high, low) };
                    [entry, exit] = [wide::max(near * inverse, entry), wide::min(far * inverse, exit)];
                }
            }
        }
        (entry.to_array(), (is_hit & entry.simd_le(exit)).to_bitmask())
    }
}
