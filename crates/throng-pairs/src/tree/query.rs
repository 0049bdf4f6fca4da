//! Box, ray and distance queries, a node's eight children at a time.

use std::ops::ControlFlow;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, lesser, prefetch, vectorized};

use super::{BoxTree, edit::MAX_LEVELS, node::Node};
use crate::{Aabb, Error};

impl<const N: usize> BoxTree<N> {
    /// Calls `visit` with the id of each box that overlaps or touches `bounds`, until it breaks.
    ///
    /// # Errors
    /// If `bounds` is not valid.
    pub fn overlapping(
        &self,
        bounds: &Aabb<N>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        bounds.validate().map_err(Error::InvalidQuery)?;
        vectorized!(self.simd, simd => {
            // For each level above the current one, a node and a bit for each of its children that is
            // still to be visited.
            let mut stack = [(0, 0); MAX_LEVELS];
            let mut depth = 0;
            let mut at = self.root;
            let mut lanes = overlapping_lanes(simd, self.node(self.root), bounds);
            while lanes != 0 || depth > 0 {
                if lanes == 0 {
                    depth -= 1;
                    (at, lanes) = stack[depth];
                }
                let child = self.node(at).children[lanes.trailing_zeros() as usize % LANES];
                lanes &= lanes - 1;
                if self.node(at).height > 0 {
                    stack[depth] = (at, lanes);
                    depth += usize::from(lanes != 0);
                    (at, lanes) = (child, overlapping_lanes(simd, self.node(child), bounds));
                } else if visit(self.leaves[child as usize].id).is_break() {
                    return;
                }
            }
        });
        Ok(())
    }

    /// Calls `visit` for each box that `origin + t * direction` touches for a `t` from 0 to `range`,
    /// with its id and the least such `t`, which is 0 if the ray starts inside. Nearer boxes tend to
    /// come first.
    ///
    /// `visit` returns the new range. Return the `t` that it was given to look only for nearer boxes,
    /// infinity to see all the boxes, or a negative number to stop. The range never grows.
    ///
    /// # Errors
    /// If `origin` or `direction` is not finite, or `range` is negative or NaN.
    pub fn cast_ray(
        &self,
        origin: impl Into<[f32; N]>,
        direction: impl Into<[f32; N]>,
        range: f32,
        visit: impl FnMut(u32, f32) -> f32,
    ) -> Result<(), Error> {
        let origin: [f32; N] = origin.into();
        // The box can be invalid only if the origin is, so every error here is about the ray.
        self.cast_box(&Aabb { min: origin, max: origin }, direction, range, visit)
            .map_err(|_| Error::InvalidRay)
    }

    /// [`cast_ray`](Self::cast_ray) for a box that moves by `t * direction`.
    ///
    /// # Errors
    /// If `bounds` is not valid, `direction` is not finite, or `range` is negative or NaN.
    pub fn cast_box(
        &self,
        bounds: &Aabb<N>,
        direction: impl Into<[f32; N]>,
        range: f32,
        visit: impl FnMut(u32, f32) -> f32,
    ) -> Result<(), Error> {
        let direction: [f32; N] = direction.into();
        bounds.validate().map_err(Error::InvalidQuery)?;
        if !(direction.iter().all(|value| value.is_finite()) && range >= 0.0) {
            return Err(Error::InvalidRay);
        }
        vectorized!(self.simd, simd => self.traverse_nearest_first(
            range,
            #[inline(always)]
            |node, range| {
                let [entry, exit] = slab_test(simd, node, bounds, direction, range);
                (entry.to_array(), entry.simd_le(exit).to_bitmask() as u32)
            },
            visit,
        ));
        Ok(())
    }

    /// Calls `visit` for each box within `range` of `point`, with its id and its distance. Nearer boxes
    /// tend to come first. `visit` returns the range from then on, as for [`cast_ray`](Self::cast_ray).
    ///
    /// # Errors
    /// If `point` is not finite, or `range` is negative or NaN.
    pub fn near(
        &self,
        point: impl Into<[f32; N]>,
        range: f32,
        visit: impl FnMut(u32, f32) -> f32,
    ) -> Result<(), Error> {
        let point: [f32; N] = point.into();
        if !(point.iter().all(|value| value.is_finite()) && range >= 0.0) {
            return Err(Error::InvalidRay);
        }
        vectorized!(self.simd, simd => self.traverse_nearest_first(
            range,
            #[inline(always)]
            |node, range| near_lanes(simd, node, point, range),
            visit,
        ));
        Ok(())
    }

    /// Prefetches a child of `parent`.
    #[inline(always)]
    fn prefetch_child(&self, parent: &Node<N>, child: usize) {
        if parent.height == 0 {
            return prefetch(&self.leaves, child);
        }
        self.prefetch_node(child as u32);
    }

    #[inline(always)]
    pub(super) fn prefetch_node(&self, node: u32) {
        let node = self.node(node);
        prefetch(&node.min, 0);
        prefetch(&node.max, N - 1);
        prefetch(&node.children, LANES - 1);
    }

    /// A depth-first traversal that visits the nearest child first. `measure` returns the distance to each of
    /// a node's children, and a bit for each child that is within the given range.
    #[inline(always)]
    fn traverse_nearest_first(
        &self,
        mut range: f32,
        measure: impl Fn(&Node<N>, f32) -> ([f32; LANES], u32),
        mut visit: impl FnMut(u32, f32) -> f32,
    ) {
        let mut stack = [(0.0, self.root); MAX_LEVELS * LANES];
        let mut len = 1;
        while len > 0 {
            len -= 1;
            let distance = stack[len].0;
            let node = self.node(stack[len].1);
            if distance > range {
                continue;
            }
            let (distances, mut lanes) = measure(node, range);
            let base = len;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                let child = (distances[lane], node.children[lane]);
                self.prefetch_child(node, child.1 as usize);
                // Few children are ever in range, so an insertion sort is the quickest.
                let mut position = len;
                while position > base && stack[position - 1].0 < child.0 {
                    stack[position] = stack[position - 1];
                    position -= 1;
                }
                stack[position] = child;
                len += 1;
                lanes &= lanes - 1;
            }
            if node.height == 0 {
                for &(distance, leaf) in stack[base..len].iter().rev() {
                    if distance <= range {
                        range = lesser(visit(self.leaves[leaf as usize].id, distance), range);
                    }
                }
                len = base;
            }
        }
    }
}

/// The distance from `point` to each child, and a bit for each child that is within `range`.
#[inline(always)]
fn near_lanes<S: Simd, const N: usize>(
    simd: S,
    node: &Node<N>,
    point: [f32; N],
    range: f32,
) -> ([f32; LANES], u32) {
    let zero = f32x8::splat(simd, 0.0);
    let mut squared = zero;
    let mut longest = zero;
    for axis in 0..N {
        let below = f32x8::load_array_ref(simd, &node.min[axis]) - point[axis];
        let above = -(f32x8::load_array_ref(simd, &node.max[axis]) - point[axis]);
        let gap = below.simd_gt(0.0).select(below, above.simd_gt(0.0).select(above, zero));
        squared += gap * gap;
        longest = gap.simd_gt(longest).select(gap, longest);
    }
    // Where the square overflows, the longest gap is still a lower bound.
    let distance = squared.simd_le(f32::MAX).select(squared.sqrt(), longest);
    (distance.to_array(), distance.simd_le(range).to_bitmask() as u32 & ((1 << node.len) - 1))
}

#[inline(always)]
fn overlapping_lanes<S: Simd, const N: usize>(simd: S, node: &Node<N>, bounds: &Aabb<N>) -> u32 {
    let mut all = mask32x8::splat(simd, true);
    for axis in 0..N {
        all &= f32x8::load_array_ref(simd, &node.min[axis]).simd_le(bounds.max[axis]);
        all &= f32x8::load_array_ref(simd, &node.max[axis]).simd_ge(bounds.min[axis]);
    }
    all.to_bitmask() as u32
}

/// The slab test. Returns the `t` at which the moving box enters each child, and that at which it leaves or
/// its range ends. It hits those that it enters no later.
///
/// It divides by the direction, because a reciprocal could overflow. Rounding is monotonic, so a ray that
/// touches a box never misses the box's ancestors. A direction of zero gives an infinity of the right sign
/// or, on the side of a box, a NaN that the comparisons pass over.
#[inline(always)]
pub(super) fn slab_test<S: Simd, const N: usize>(
    simd: S,
    node: &Node<N>,
    start: &Aabb<N>,
    direction: [f32; N],
    range: f32,
) -> [f32x8<S>; 2] {
    let mut entry = f32x8::splat(simd, 0.0);
    let mut exit = f32x8::splat(simd, lesser(range, f32::MAX));
    for axis in 0..N {
        // Adding zero clears the sign of a zero.
        let direction = f32x8::splat(simd, direction[axis]) + 0.0;
        let low = (f32x8::load_array_ref(simd, &node.min[axis]) - start.max[axis]) / direction;
        let high = (f32x8::load_array_ref(simd, &node.max[axis]) - start.min[axis]) / direction;
        let is_back = direction.simd_lt(0.0);
        let (near, far) = (is_back.select(high, low), is_back.select(low, high));
        entry = near.simd_gt(entry).select(near, entry);
        exit = far.simd_lt(exit).select(far, exit);
    }
    [entry, exit]
}
