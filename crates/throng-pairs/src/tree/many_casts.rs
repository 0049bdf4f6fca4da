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
use crate::{Aabb, Error, kernel::extent::longest_side};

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

/// The tests of one level. Each is a cast, and a node or, below the lowest level, a leaf.
struct Tests {
    casts: [u32; LANES * BATCH],
    targets: [u32; LANES * BATCH],
}

type Visit<'a, const N: usize> = &'a mut dyn FnMut(&mut [BoxCast<N>], &[Candidate]);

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
            (0..casts.len()).step_by(BATCH).for_each(|first| self.cast_batch(casts, first, &mut visit));
        }
        Ok(())
    }

    fn cast_batch(&self, casts: &mut [BoxCast<N>], first: usize, visit: Visit<'_, N>) {
        let mut live: [u32; BATCH] = std::array::from_fn(|index| (first + index) as u32);
        let mut len = BATCH.min(casts.len() - first);
        let mut window = -1.0..self.first_window();
        while len > 0 {
            self.descend(casts, [&live[..len], &[self.root; BATCH][..len]], &window, visit);
            window = window.end..window.end * WINDOW_GROWTH;
            vectorized!(self.simd, simd => for index in 0..std::mem::take(&mut len) {
                let BoxCast { start, direction, range } = &casts[live[index] as usize];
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

    /// Makes some `tests` of one level, which are a list of casts and one of nodes, and all that follow from
    /// them.
    fn descend(
        &self,
        casts: &mut [BoxCast<N>],
        tests: [&[u32]; 2],
        window: &Range<f32>,
        visit: Visit<'_, N>,
    ) {
        let mut next = Tests { casts: [0; _], targets: [0; _] };
        let is_lowest = tests[1].first().is_some_and(|&node| self.node(node).height == 0);
        let mut distances = [0.0; LANES * BATCH];
        for (cast_indices, nodes) in tests[0].chunks(BATCH).zip(tests[1].chunks(BATCH)) {
            let mut len = 0;
            vectorized!(self.simd, simd => for (test, (&cast, &node)) in (0..).zip(cast_indices.iter().zip(nodes)) {
                let BoxCast { start, direction, range } = &casts[cast as usize];
                let [entry, exit] = slab_test(simd, self.node(node), start, *direction, *range);
                // A box belongs to the window in which it is entered.
                let is_late = if is_lowest { entry } else { exit }.simd_gt(window.start);
                let hits = (entry.simd_le(exit) & entry.simd_le(window.end) & is_late).to_bitmask() as u8;
                entry.store_slice(&mut distances[LANES * test as usize..][..LANES]);
                (set_lanes(simd, hits) + LANES as u32 * test).store_slice(&mut next.targets[len..][..LANES]);
                len += hits.count_ones() as usize;
            });
            let child =
                |place: u32| self.node(nodes[place as usize / LANES]).children[place as usize % LANES];
            let cast = |place: u32| cast_indices[place as usize / LANES];
            if is_lowest {
                for places in next.targets[..len].chunks(BATCH) {
                    let mut candidates = [Candidate::default(); BATCH];
                    for (candidate, &place) in candidates.iter_mut().zip(places) {
                        let id = self.leaves[child(place) as usize].id;
                        *candidate =
                            Candidate { cast: cast(place) as usize, id, distance: distances[place as usize] };
                    }
                    visit(casts, &candidates[..places.len()]);
                }
            } else if len > 0 {
                for (next_cast, target) in next.casts.iter_mut().zip(&mut next.targets[..len]) {
                    (*next_cast, *target) = (cast(*target), child(*target));
                    self.prefetch_node(*target);
                }
                self.descend(casts, [&next.casts[..len], &next.targets[..len]], window, visit);
            }
        }
    }
}
