//! Searching with a user's own index, and the checks that make its results equal those of the built-in
//! methods.

use std::{fmt, ops::ControlFlow};

use throng_exec::List;

use crate::{Aabb, Cell, Error, Pair};

/// An index of your own: boxes in, pairs out.
///
/// The index must report every overlapping pair, and may report more. The finder tests each candidate
/// exactly, sorts the pairs and removes duplicates.
///
/// ```
/// use std::ops::ControlFlow;
/// use throng_pairs::{Aabb, Candidates, PairFinder, SpatialIndex};
///
/// /// Sorts the boxes from left to right.
/// #[derive(Default)]
/// struct LeftToRight(Vec<u32>);
///
/// impl SpatialIndex<2> for LeftToRight {
///     fn find(&mut self, boxes: &[Aabb<2>], pairs: &mut Candidates<'_, 2>) -> ControlFlow<()> {
///         let left = |index: u32| boxes[index as usize].min[0];
///         self.0.clear();
///         self.0.extend(0..boxes.len() as u32);
///         self.0.sort_unstable_by(|&a, &b| left(a).total_cmp(&left(b)));
///         for (place, &a) in self.0.iter().enumerate() {
///             for &b in self.0[place + 1..].iter().take_while(|&&b| left(b) <= boxes[a as usize].max[0]) {
///                 pairs.add(a, b)?;
///             }
///         }
///         ControlFlow::Continue(())
///     }
/// }
///
/// let mut finder = PairFinder::new();
/// finder.set_index(LeftToRight::default());
/// let boxes = [[1.5, 0.0], [0.0, 9.0], [0.0, 0.0]].map(|center| Aabb::around(center, [1.0; 2]));
/// assert_eq!(finder.find(&boxes)?, [[0, 2]]);
/// # Ok::<(), throng_pairs::Error>(())
/// ```
pub trait SpatialIndex<const N: usize>: Send + Sync {
    /// Adds to `pairs` every pair of `boxes` that overlap or touch. The boxes are valid, and may have changed
    /// in any way since the last call.
    ///
    /// Return `Break` when [`Candidates::add`] does. Returning it at any other time fails the search with
    /// [`Error::IndexGaveUp`].
    fn find(&mut self, boxes: &[Aabb<N>], pairs: &mut Candidates<'_, N>) -> ControlFlow<()>;

    /// Lists the cells or nodes of the last search, for drawing. The default lists none.
    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        let _ = visit;
    }
}

/// Collects the candidate pairs that a [`SpatialIndex`] finds.
pub struct Candidates<'a, const N: usize> {
    boxes: &'a [Aabb<N>],
    second_set: Option<usize>,
    limit: usize,
    pairs: &'a mut Vec<Pair>,
    error: Option<Error>,
}

impl<const N: usize> Candidates<'_, N> {
    /// Reports two boxes that may overlap, by their indexes in the slice, in either order.
    ///
    /// Returns `Break` once the search has failed, because the pair limit was passed or an index was out of
    /// range.
    pub fn add(&mut self, a: u32, b: u32) -> ControlFlow<()> {
        let low = a.min(b) as usize;
        let high = a.max(b) as usize;
        let is_wanted = self.second_set.map_or(low != high, |start| low < start && start <= high);
        if high >= self.boxes.len() {
            self.error = Some(Error::UnknownBox { index: high as u32, count: self.boxes.len() });
        } else if is_wanted && self.error.is_none() && self.boxes[low].overlaps(&self.boxes[high]) {
            self.pairs.push([low as u32, (high - self.second_set.unwrap_or(0)) as u32]);
            // Duplicates must not count against the limit. The margin of a half keeps them from being removed
            // on every call.
            if self.pairs.len() > self.limit.saturating_add(self.limit / 2) {
                self.remove_duplicates();
            }
        }
        if self.error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// In a search between two sets, the index in the slice at which the second set begins. Pairs within
    /// either set are then dropped, so an index need not look for them.
    pub fn second_set(&self) -> Option<usize> {
        self.second_set
    }

    fn remove_duplicates(&mut self) {
        self.pairs.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        self.pairs.dedup();
        if self.pairs.len() > self.limit {
            self.error.get_or_insert(Error::TooManyPairs { limit: self.limit });
        }
    }
}

impl<const N: usize> fmt::Debug for Candidates<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Candidates").field("second_set", &self.second_set).finish_non_exhaustive()
    }
}

/// A user's index, with a buffer that joins two sets into the one slice that the index takes.
pub(crate) struct Custom<const N: usize> {
    index: Box<dyn SpatialIndex<N>>,
    both_sets: List<Aabb<N>>,
}

impl<const N: usize> Custom<N> {
    pub fn new(index: Box<dyn SpatialIndex<N>>) -> Self {
        Self { index, both_sets: List::default() }
    }

    pub fn shrink_to_fit(&mut self) {
        self.both_sets = List::default();
    }

    pub fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.index.for_each_cell(visit);
    }

    pub fn search(
        &mut self,
        first: &[Aabb<N>],
        second: Option<&[Aabb<N>]>,
        limit: usize,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), Error> {
        let boxes = second.map_or(first, |second| {
            self.both_sets.clear();
            self.both_sets.extend_from_slice(first);
            self.both_sets.extend_from_slice(second);
            self.both_sets.fit_capacity();
            &self.both_sets
        });
        let mut found =
            Candidates { boxes, second_set: second.map(|_| first.len()), limit, pairs, error: None };
        if self.index.find(boxes, &mut found).is_break() {
            found.error.get_or_insert(Error::IndexGaveUp);
        }
        found.remove_duplicates();
        found.error.map_or(Ok(()), Err)
    }
}
