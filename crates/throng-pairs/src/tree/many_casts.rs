//! Casting many boxes or rays at once.
//!
//! One cast spends most of its time waiting: for the next node to come from memory, and for the branches that
//! its result decides. Many casts descend the tree together instead, a level at a time, so that all the tests
//! of a level are independent and none branches.
//!
//! That visits the boxes in no order, so a cast cannot stop at the first. It goes through one *window* of its
//! range after another, each longer than the last, and stops after that in which it has hit something.

use std::ops::Range;

use fearless_simd::prelude::*;
use throng_exec::{LANES, greater, set_lanes, vectorized};

use super::{BoxTree, query::slab_test};
use crate::{Aabb, Error, MAX_BOXES, kernel::extent::longest_side};

/// The most casts that descend together, and the most tests between two descents.
const BATCH: usize = 64;

/// The first window is as long as a node of the lowest level is wide. Each later one ends this many times as
/// far as the last.
const WINDOW_GROWTH: f32 = 3.0;

/// One of the casts of [`BoxTree::cast_many`]: a box that moves by `t * direction`, for a `t` from 0 to
/// `range`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxCast<const N: usize> {
    /// Where it starts. For a ray, both corners are the origin.
    pub start: Aabb<N>,
    /// Which way it goes. A search is quickest if this has about unit length.
    pub direction: [f32; N],
    /// How far it goes.
    pub range: f32,
}

/// A node and a cast of the batch, as `node * BATCH + cast`.
type Test = u32;

const _: () = assert!(MAX_BOXES.ilog2() + BATCH.ilog2() <= Test::BITS);

/// What all levels of a descent share.
struct Descent<'a, const N: usize> {
    casts: &'a mut [BoxCast<N>],
    /// The index of the batch's first cast.
    first: usize,
    window: Range<f32>,
    visit: &'a mut dyn FnMut(&mut [BoxCast<N>], &[Candidate]),
    /// For each of the latest tests, the distance to each of its node's children.
    distances: [[f32; LANES]; BATCH],
    candidates: [Candidate; BATCH],
}

/// A box that a cast of [`BoxTree::cast_many`] touches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Candidate {
    /// The cast's index.
    pub cast: usize,
    /// The box's id.
    pub id: u32,
    /// The least `t` at which they touch.
    pub distance: f32,
}

impl<const N: usize> BoxTree<N> {
    /// Finds what [`cast_box`](Self::cast_box) would for each of the `casts`, several times faster.
    ///
    /// `visit` is given the casts and some candidates at a time, in no order, and may lower any cast's range.
    /// Each box within a cast's final range is among its candidates once.
    ///
    /// # Errors
    /// If a box is not valid, a direction is not finite, or a range is negative or NaN. Nothing is visited
    /// then.
    pub fn cast_many(
        &self,
        casts: &mut [BoxCast<N>],
        mut visit: impl FnMut(&mut [BoxCast<N>], &[Candidate]),
    ) -> Result<(), Error> {
        for BoxCast { start, direction, range } in &*casts {
            start.validate().map_err(Error::InvalidQuery)?;
            if !(direction.iter().all(|value| value.is_finite()) && *range >= 0.0) {
                return Err(Error::InvalidRay);
            }
        }
        if !self.is_empty() {
            let (distances, candidates) = ([[0.0; LANES]; BATCH], [Candidate::default(); BATCH]);
            let (count, first_window) = (casts.len(), -1.0..self.first_window());
            let mut descent =
                Descent { casts, first: 0, window: 0.0..0.0, visit: &mut visit, distances, candidates };
            for first in (0..count).step_by(BATCH) {
                (descent.first, descent.window) = (first, first_window.clone());
                self.cast_batch(&mut descent);
            }
        }
        Ok(())
    }

    fn cast_batch(&self, descent: &mut Descent<'_, N>) {
        let mut live: [Test; BATCH] = std::array::from_fn(|cast| self.root * BATCH as u32 + cast as u32);
        let mut len = BATCH.min(descent.casts.len() - descent.first);
        while len > 0 {
            self.descend(descent, &live[..len]);
            let Descent { casts, first, window, .. } = descent;
            *window = window.end..window.end * WINDOW_GROWTH;
            vectorized!(self.simd, simd => for index in 0..std::mem::take(&mut len) {
                let BoxCast { start, direction, range } = &casts[*first + live[index] as usize % BATCH];
                let [entry, exit] = slab_test(simd, self.node(self.root), start, *direction, *range);
                live[len] = live[index];
                len += usize::from((entry.simd_le(exit) & exit.simd_gt(window.start)).any_true());
            });
        }
    }

    fn first_window(&self) -> f32 {
        let mut node = self.node(self.root);
        let least = longest_side(&node.bounds()) as f32 / 1024.0;
        while node.height > 0 {
            node = self.node(node.children[node.len / 2]);
        }
        greater(longest_side(&node.bounds()) as f32, greater(least, 1e-9))
    }

    /// Makes some `tests` of one level, and all that follow from them.
    fn descend(&self, descent: &mut Descent<'_, N>, tests: &[Test]) {
        let is_lowest = self.node(tests[0] / BATCH as u32).height == 0;
        // The place of each hit among the `distances`, which then becomes a test of the next level.
        let mut next = [0; LANES * BATCH];
        for tests in tests.chunks(BATCH) {
            let Descent { casts, first, window, distances, .. } = descent;
            let (batch, window, mut len) = (&casts[*first..], window.clone(), 0);
            vectorized!(self.simd, simd => for (number, &test) in tests.iter().enumerate() {
                let BoxCast { start, direction, range } = &batch[test as usize % BATCH];
                let [entry, exit] = slab_test(simd, self.node(test / BATCH as u32), start, *direction, *range);
                // A box belongs to the window in which it is entered.
                let is_late = if is_lowest { entry } else { exit }.simd_gt(window.start);
                let hits = (entry.simd_le(exit) & entry.simd_le(window.end) & is_late).to_bitmask() as u8;
                entry.store_array(&mut distances[number % BATCH]);
                (set_lanes(simd, hits) + (LANES * number) as u32).store_slice(&mut next[len..][..LANES]);
                len += hits.count_ones() as usize;
            });
            let child_and_cast = |place: u32| {
                let test = tests[place as usize / LANES];
                (self.node(test / BATCH as u32).children[place as usize % LANES], test % BATCH as u32)
            };
            if is_lowest {
                let Descent { casts, first, visit, distances, candidates, .. } = descent;
                for places in next[..len].chunks(BATCH) {
                    for (candidate, &place) in candidates.iter_mut().zip(places) {
                        let (leaf, cast) = child_and_cast(place);
                        let (id, distance) =
                            (self.leaves[leaf as usize].id, distances.as_flattened()[place as usize]);
                        *candidate = Candidate { cast: *first + cast as usize, id, distance };
                    }
                    visit(casts, &candidates[..places.len()]);
                }
            } else if len > 0 {
                for place in &mut next[..len] {
                    let (node, cast) = child_and_cast(*place);
                    *place = node * BATCH as u32 + cast;
                    self.prefetch_node(node);
                }
                self.descend(descent, &next[..len]);
            }
        }
    }
}
