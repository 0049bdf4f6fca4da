//! Recycling the manifolds of a general pair that hardly moves, after Erin Catto's contact recycling in Box2D.
//!
//! Measuring such a pair takes microseconds. So its points are fixed to A, and its normals to B, until some point
//! of A has moved too far relative to B. Meanwhile only the separations change:
//!
//! ```text
//! s = s₀ - n·Δp        with Δp as the point's motion in B's frame
//! ```
//!
//! That is exact for a corner on a face, and for a ball on one. The limit is less than the speculative distance,
//! so nothing that the last measurement left out can have come to touch.

use std::array;

use throng_exec::{List, lesser};

use super::{Patch, facets::MAX_MANIFOLDS};
use crate::{
    geometry::{Convex, Frame, Level},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, to_f32, to_f64},
    },
    narrow::{ABSENT, ManifoldKernels, NarrowInput},
    state::{ContactKey, KeptPatch},
};

/// A pair is measured again once it may have moved by this many slops, or half of its speculative distance.
const MAX_SLOPS: f32 = 2.0;

/// The patches that are kept: some from the last step, which start with the present pair's if it has any, and
/// those for the next.
pub(crate) struct Kept<'a, const N: usize> {
    pub earlier: &'a [KeptPatch<N>],
    pub later: &'a mut List<KeptPatch<N>>,
}

/// A pair whose patches may be recycled.
pub(super) struct Recycler<'a, const N: usize> {
    kept: Kept<'a, N>,
    key: ContactKey,
    /// The frames of A and of B, from A's origin, and A's frame in B's.
    frames: [Frame<N>; 2],
    relative: Frame<N>,
    /// The radius by which A's core is grown.
    radius: f64,
    /// How far A may have moved since it was measured.
    allowance: f64,
}

impl<'a, const N: usize> Recycler<'a, N> {
    /// Returns `None` if the colliders A and B in `rows` move too fast, or would roll on a normal that stands
    /// still. B's origin is at `offset` from A's.
    #[inline]
    pub fn new<D: ManifoldKernels<N>>(
        input: &NarrowInput<'_, N, D>,
        kept: Kept<'a, N>,
        key: ContactKey,
        rows: [u32; 2],
        offset: Point<N>,
    ) -> Option<Self> {
        let [a, b] = rows.map(|row| input.motion(row));
        let tolerances = input.tolerances.for_size(lesser(a.size(), b.size()));
        let limit = f64::from(lesser(MAX_SLOPS * tolerances.slop, 0.5 * tolerances.speculative_distance));
        let predicted =
            length(to_f64(a.travel())) + length(to_f64(b.travel())) + f64::from(a.max_arc() + b.max_arc());
        let radius = f64::from(input.solids.proxies[rows[0] as usize].radius.abs());
        let rolls = |row: u32| D::rolling_radius(&input.solids.shapes[row as usize].shape).is_some();
        let is_one_way = || input.solids.surface(rows[1]).one_way.is_some();
        if predicted > 0.5 * limit || rolls(rows[0]) && radius == 0.0 || rolls(rows[1]) || is_one_way() {
            return None;
        }
        let [a, b] = rows.map(|row| D::axes(input.pose(row).rotation));
        let frames = [Frame { origin: [0.0; N], axes: a }, Frame { origin: offset, axes: b }];
        let relative = Frame {
            origin: frames[1].local_point([0.0; N]),
            axes: a.map(|axis| frames[1].local_vector(axis)),
        };
        Some(Self { kept, key, frames, relative, radius, allowance: limit - predicted })
    }

    /// Adds the pair's patches, unless it has to be measured. Returns whether it has added them. `level` is B's,
    /// if that is one.
    pub fn restore<D: ManifoldKernels<N>>(
        &mut self,
        level: Option<&dyn Level<N>>,
        blank: Patch<N>,
        patches: &mut List<Patch<N>>,
    ) -> bool {
        let most = if level.is_some() { MAX_MANIFOLDS } else { 1 };
        let count = self.kept.earlier.iter().take(most).take_while(|kept| kept.key == self.key).count();
        let own = &self.kept.earlier[..count];
        let Some(first) = own.first() else { return false };
        let change = self.change_since(first);
        // This is the chord by which the rotation moves a point at a unit distance from its axis.
        let chord = (0.5 * change.axes.iter().map(|&axis| dot(axis, axis)).sum::<f64>()).sqrt();
        let has_piece = |kept: &KeptPatch<N>| match level.zip(kept.part.get()) {
            Some((level, part)) => level.has(part),
            None => level.is_none() && kept.part == blank.part,
        };
        if length(change.origin) + chord * f64::from(first.reach) > self.allowance
            || !own.iter().all(has_piece)
        {
            return false;
        }
        for kept in own {
            let normal = self.frames[1].vector(to_f64(kept.normal));
            let mut patch = Patch { part: kept.part, normal: to_f32(normal), ..blank };
            let basis = D::contact_basis(patch.normal).map(to_f64);
            let mut least = f64::INFINITY;
            for slot in (0..2 * (N - 1)).filter(|&slot| kept.separations[slot] < ABSENT) {
                let anchor = to_f64(kept.anchors[slot]);
                let separation =
                    f64::from(kept.separations[slot]) - dot(to_f64(kept.normal), change.point(anchor));
                let in_world = self.frames[0].vector(anchor);
                let coordinates = basis.map(|axis| dot(axis, in_world));
                patch.points[slot] =
                    to_f32([coordinates[1], if N == 3 { coordinates[N - 1] } else { 0.0 }, separation]);
                if separation < least {
                    (least, patch.plane_offset) = (separation, (coordinates[0] + self.radius) as f32);
                }
            }
            patches.push(patch);
        }
        self.kept.later.extend_from_slice(own);
        true
    }

    /// Keeps the `patches` that have just been measured for the shape `a`.
    pub fn keep<'h, D: ManifoldKernels<N>>(&mut self, a: &D::Hull<'h>, patches: &[Patch<N>]) {
        if patches.iter().any(|patch| patch.time != 0.0 || patch.is_buried)
            || !patches.iter().any(Patch::has_points)
        {
            return;
        }
        let pair = KeptPatch {
            key: self.key,
            origin: to_f32(self.relative.origin),
            axes: self.relative.axes.map(to_f32),
            reach: a.core_max_distance([0.0; N]) as f32,
            separations: [ABSENT; 4],
            ..KeptPatch::default()
        };
        let (rounding, first) = (self.change_since(&pair), self.kept.later.len());
        for patch in patches.iter().filter(|patch| patch.has_points()) {
            let normal = to_f32(self.frames[1].local_vector(to_f64(patch.normal)));
            let mut kept = KeptPatch { part: patch.part, normal, ..pair };
            let basis = D::contact_basis(patch.normal).map(to_f64);
            let least = patch.points[..4].iter().map(|point| point[2]).fold(ABSENT, lesser);
            for slot in (0..4).filter(|&slot| patch.points[slot][2] < ABSENT) {
                let [u, v, separation] = to_f64(patch.points[slot]);
                let height = f64::from(patch.plane_offset) - self.radius - (separation - f64::from(least));
                let in_world = (1..N).fold(math::scale(basis[0], height), |sum, axis| {
                    add_scaled(sum, basis[axis], [u, v][axis - 1])
                });
                // A ball's core is its centre, whatever has been rounded.
                let anchor = if pair.reach == 0.0 { [0.0; N] } else { self.frames[0].local_vector(in_world) };
                kept.anchors[slot] = to_f32(anchor);
                kept.separations[slot] = (separation + dot(to_f64(normal), rounding.point(anchor))) as f32;
            }
            if !kept.is_valid() {
                return self.kept.later.truncate(first);
            }
            self.kept.later.push(kept);
        }
    }

    /// The map from a point of A to its motion in B's frame, since a patch was kept.
    #[inline]
    fn change_since(&self, kept: &KeptPatch<N>) -> Frame<N> {
        Frame {
            origin: between(to_f64(kept.origin), self.relative.origin),
            axes: array::from_fn(|axis| between(to_f64(kept.axes[axis]), self.relative.axes[axis])),
        }
    }
}
