//! Dropping the pairs of *rods*, which are long and thin colliders, that lie side by side but apart.
//!
//! The box of a tilted rod is mostly empty, so in a bundle each box overlaps hundreds of others. A capsule
//! round each rod and its motion tells those pairs apart for a thirtieth of what they would cost later.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, Scratch, Workers, gather, lesser};

use super::PredictedMotion;
use crate::{
    base::Floats,
    geometry::{DistanceField, Geometry},
    math::{self, dot},
    state::{SolverSet, State},
};

/// A rod reaches over this many times as far as it can safely travel, which is half of its inner radius.
const MIN_SLENDERNESS: f32 = 64.0;

/// Fewer rods than this have too few pairs to repay a test of every pair.
const MIN_RODS: usize = 32;

const ROWS_PER_JOB: usize = 256;

/// A capsule: its centre, its unit axis, and at the end its half length and its radius.
type Capsule = [f32; 8];

/// The capsule of a collider that is no rod.
const EVERYWHERE: Capsule = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, f32::INFINITY];

#[derive(Default)]
pub(crate) struct Rods {
    /// One for each moving row, and then one that stands for all resting colliders.
    capsules: Scratch<Capsule>,
    /// Zero if there are too few rods.
    len: usize,
}

#[inline(always)]
pub(super) fn is_rod<const N: usize>(motion: &PredictedMotion<N>) -> bool {
    motion.swing_radius > MIN_SLENDERNESS * motion.safe_distance.abs()
}

impl Rods {
    /// `count` of the `motions` are those of rods.
    pub(super) fn update<const N: usize, D: Geometry<N>>(
        &mut self,
        workers: Workers,
        state: &State<N, D>,
        motions: &[PredictedMotion<N>],
        count: usize,
    ) {
        self.len = if count < MIN_RODS { 0 } else { state.colliders.sets.rows(SolverSet::Moving).len() + 1 };
        let jobs = self.capsules.room(self.len).chunks_mut(ROWS_PER_JOB).zip(motions.chunks(ROWS_PER_JOB));
        workers.for_items(self.len, ROWS_PER_JOB).each(jobs.enumerate(), |(job, (capsules, motions))| {
            for (row, (capsule, motion)) in (job * ROWS_PER_JOB..).zip(capsules.iter_mut().zip(motions)) {
                *capsule =
                    is_rod(motion).then(|| capsule_of(state, row, motion)).flatten().unwrap_or(EVERYWHERE);
            }
        });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A bit for each of eight pairs of rows whose colliders may touch in the step.
    ///
    /// With `p` as the part of the offset that is across A's axis, two capsules are apart if
    /// `|p|² - hB |uB·p| > (rA + rB) |p|`, where `u` is an axis, `h` a half length and `r` a radius.
    #[inline(always)]
    pub(super) fn may_touch<S: Simd, const N: usize>(&self, simd: S, pairs: &[[u32; 2]; LANES]) -> u64 {
        let rows = pairs.as_flattened();
        let (a, b) =
            u32x8::from_slice(simd, &rows[..LANES]).deinterleave(u32x8::from_slice(simd, &rows[LANES..]));
        let (capsules, last) = (&self.capsules[..self.len], u32x8::splat(simd, self.len as u32 - 1));
        let a = gather(simd, capsules, &a.simd_lt(last).select(a, last).to_array());
        let b = gather(simd, capsules, &b.simd_lt(last).select(b, last).to_array());
        let (axis_a, axis_b) = (vector::<S, N>(&a[N..]), vector::<S, N>(&b[N..]));
        let offset = math::sub(vector(&b), vector(&a));
        let across = math::sub(offset, math::scale(axis_a, dot(offset, axis_a)));
        let squared = dot(across, across);
        (!(squared - b[6] * dot(axis_b, across).abs()).simd_gt((a[7] + b[7]) * squared.sqrt())).to_bitmask()
    }
}

#[inline(always)]
fn vector<S: Simd, const N: usize>(floats: &[f32x8<S>]) -> [f32x8<S>; N] {
    *floats.first_chunk().expect("a capsule has two vectors")
}

/// A capsule that holds the collider in a moving row, and all that the narrow phase may give it a contact
/// with.
fn capsule_of<const N: usize, D: Geometry<N>>(
    State { bodies, colliders, tolerances, .. }: &State<N, D>,
    row: usize,
    motion: &PredictedMotion<N>,
) -> Option<Capsule> {
    let local = &colliders.shapes[row];
    let mut half = [0.0; N];
    let (center, radius) = match D::level(&local.shape).is_none().then(|| D::distance_field(&local.shape))? {
        DistanceField::Round { a, b, radius } => {
            half = math::scale(math::sub(b, a), 0.5);
            (math::add(a, half), radius)
        }
        DistanceField::Cuboid { mut half_extents } => {
            let axis = (1..N)
                .fold(0, |best, next| if half_extents[next] > half_extents[best] { next } else { best });
            half[axis] = std::mem::take(&mut half_extents[axis]);
            ([0.0; N], half_extents.length())
        }
        #[cfg(feature = "d3")]
        DistanceField::Frustum { half_height, radii: [radius, _] } => {
            half[1] = half_height;
            ([0.0; N], radius)
        }
        _ => return None,
    };
    let pose = bodies.pose(colliders.owners[row]).then(local.offset);
    let (center, half_length) = (pose.point(center), half.length());
    let axis = D::rotate(pose.rotation, math::scale(half, lesser(1.0 / half_length, f32::MAX)));
    let along = dot(motion.travel(), axis);
    let across = motion.travel().plus_scaled(axis, -along).length();
    let rounding = 16.0 * f32::EPSILON * (center.length() + half_length + along.abs());
    let mut capsule = EVERYWHERE;
    capsule[..N].copy_from_slice(&center);
    capsule[N..2 * N].copy_from_slice(&axis);
    capsule[6] = half_length + along.abs();
    capsule[7] = radius + across + motion.max_arc() + tolerances.speculative_distance + rounding;
    Some(capsule)
}
