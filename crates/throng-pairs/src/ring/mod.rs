//! The default method, [`Method::Auto`](crate::Method::Auto): a sort and sweep along a ring of cells.
//!
//! Space is cut into rows along x, each a few boxes wide. All the rows are wound round one *ring* of about as
//! many cells as there are boxes, much as a spatial hash wraps space into a table. A box becomes an *entry*,
//! an interval of cells, in each row that it touches. The entries are counting-sorted by their first cell,
//! and each is tested against the entries that begin within its interval.
//!
//! Because space wraps, empty space costs nothing: clusters, outliers and thin worlds all fill the ring
//! evenly. The ring is cut into *bands*, which fit the cache and are the jobs for threads.
//!
//! This file splits the boxes into size classes. The boxes that are too large for one ring are searched on
//! another, of their own scale.

mod all_pairs;
mod band;
mod box_size;
mod entry;
mod layout;
mod pass;
mod place;
mod prefilter;
mod sweep;

use throng_exec::{greater, grow_to, sample};

pub(crate) use self::box_size::SizeEstimator;
use self::{layout::Ring, pass::Pass, prefilter::Prefilter};
use crate::{
    Aabb, Pair,
    error::OverLimit,
    kernel::{
        Context,
        set::{Ids, Set, Subset},
        tag::SECOND_SET,
    },
};

/// Up to this many boxes in one set, in 2D and in 3D, testing all pairs is quicker than sorting.
const ALL_PAIRS_WITHIN: [usize; 2] = [144, 184];
/// The same limit for the smaller of two sets.
pub(crate) const ALL_PAIRS_BETWEEN: usize = 96;

/// The prefilter pays if the smaller and the larger set have at least these many boxes.
const MIN_PREFILTERED: [usize; 2] = [8, 2048];

/// The limit on recursion. A size class spans a factor of 100 or more, so the range of `f32` has room for 40
/// classes, and each class takes up to two levels.
const MAX_DEPTH: usize = 80;

/// The method's working memory.
#[derive(Default)]
pub(crate) struct RingSearch<const N: usize> {
    size_estimator: SizeEstimator,
    prefilter: Prefilter,
    pass: Pass<N>,
    /// The subsets of each depth of the recursion.
    subsets: Vec<[Subset<N>; 4]>,
}

impl<const N: usize> RingSearch<N> {
    /// Appends the pairs within `first`, or between it and `second`. The boxes must be valid.
    pub fn search(
        &mut self,
        context: &Context,
        first: &[Aabb<N>],
        second: Option<&[Aabb<N>]>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        // This reserves the memory for `few_against`.
        self.pass.tags.room(ALL_PAIRS_BETWEEN);
        let first = Set::whole(first);
        match second {
            None => self.within(context, first, 0, pairs),
            Some(boxes) => {
                self.between(context, [first, Set { boxes, ids: Ids::From(SECOND_SET) }], 0, pairs)
            }
        }
    }

    /// Appends the pairs between `few`, which has at most [`ALL_PAIRS_BETWEEN`] boxes, and `many`. Once any
    /// search has run, this needs no more working memory.
    pub fn few_against(
        &mut self,
        context: &Context,
        few: &[Aabb<N>],
        many: &[Aabb<N>],
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        self.pass.all_pairs(
            context,
            Set::whole(few),
            Some(Set { boxes: many, ids: Ids::From(SECOND_SET) }),
            pairs,
        )
    }

    /// Appends the pairs within `set`: first among the boxes that fit one ring, then between those and the
    /// oversize boxes, and last among the oversize boxes.
    fn within(
        &mut self,
        context: &Context,
        set: Set<'_, N>,
        depth: usize,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        if set.len() <= ALL_PAIRS_WITHIN[N - 2] || depth >= MAX_DEPTH {
            return self.pass.all_pairs(context, set, None, pairs);
        }
        let ring = Ring::new(self.size_estimator.typical_size(set.boxes), set.len());
        let ring = ring
            .with_cell_limit_for(sample(set.len(), (set.len() / 128).min(64)).map(|index| &set.boxes[index]));
        self.pass.on_ring(context, &ring, &[set], pairs)?;
        if self.pass.oversize(0).next().is_none() {
            return Ok(());
        }
        self.with_subsets(depth, |this, [small, large, ..]| {
            large.take(set, this.pass.oversize(0));
            if large.as_set().len() <= ALL_PAIRS_BETWEEN {
                this.oversize_against_rest(context, large.as_set(), set, pairs)?;
            } else {
                small.take_all_but(set, this.pass.oversize(0));
                this.between_trimmed(context, [small.as_set(), large.as_set()], depth + 1, pairs)?;
            }
            this.within(context, large.as_set(), depth + 1, pairs)
        })
    }

    /// Tests the few `oversize` boxes of `set` against its other boxes. Those lie in runs between the
    /// oversize ones, so they need not be copied.
    fn oversize_against_rest(
        &mut self,
        context: &Context,
        oversize: Set<'_, N>,
        set: Set<'_, N>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let mut ends: [usize; ALL_PAIRS_BETWEEN + 1] = [set.len(); _];
        ends.iter_mut().zip(self.pass.oversize(0)).for_each(|(end, index)| *end = index);
        let mut start = 0;
        ends[..=oversize.len()].iter().try_for_each(|&end| {
            let run = set.slice(std::mem::replace(&mut start, end + 1)..end);
            self.pass.all_pairs(context, oversize, Some(run), pairs)
        })
    }

    /// Appends the pairs between two sets: first among the boxes that fit one ring, and then those with an
    /// oversize box of either set.
    fn between(
        &mut self,
        context: &Context,
        [a, b]: [Set<'_, N>; 2],
        depth: usize,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        if few.len() == 0 {
            return Ok(());
        }
        self.with_subsets(depth, |this, [near, small_few, large_few, large_many]| {
            let mut many = many;
            if few.len() >= MIN_PREFILTERED[0]
                && many.len() >= MIN_PREFILTERED[1]
                && let Some(indexes) = this.prefilter.near(
                    context,
                    this.size_estimator.typical_size(many.boxes),
                    few.boxes,
                    many.boxes,
                )
            {
                near.take(many, indexes);
                many = near.as_set();
            }
            if few.len() <= ALL_PAIRS_BETWEEN || many.len() == 0 || depth >= MAX_DEPTH {
                return this.pass.all_pairs(context, few, Some(many), pairs);
            }
            let sizes = [few, many].map(|set| this.size_estimator.typical_size(set.boxes));
            let larger: [f32; N] = std::array::from_fn(|axis| greater(sizes[0][axis], sizes[1][axis]));
            if depth == 0 && [few, many].iter().all(|set| this.size_estimator.is_clustered(set.boxes, larger))
            {
                return this.between_trimmed(context, [few, many], depth + 1, pairs);
            }
            this.pass.on_ring(context, &Ring::new(larger, many.len().max(few.len())), &[few, many], pairs)?;
            if (0..2).all(|side| this.pass.oversize(side).next().is_none()) {
                return Ok(());
            }
            small_few.take_all_but(few, this.pass.oversize(0));
            large_few.take(few, this.pass.oversize(0));
            large_many.take(many, this.pass.oversize(1));
            this.between_trimmed(context, [large_few.as_set(), many], depth + 1, pairs)?;
            this.between_trimmed(context, [small_few.as_set(), large_many.as_set()], depth + 1, pairs)
        })
    }

    /// As [`Self::between`], but first trims each set to the boxes that overlap the other's bounds. Without
    /// that, a heap or a class of small boxes could lie entirely in one cell of the ring, and be tested
    /// against every box that shares the cell.
    fn between_trimmed(
        &mut self,
        context: &Context,
        sets: [Set<'_, N>; 2],
        depth: usize,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        if sets.iter().any(|set| set.len() <= ALL_PAIRS_BETWEEN) {
            return self.between(context, sets, depth, pairs);
        }
        self.with_subsets(depth, |this, [first, second, ..]| {
            let first = first.trim(sets[0], sets[1]);
            this.between(context, [first, second.trim(sets[1], first)], depth + 1, pairs)
        })
    }

    /// Lends the subsets of one depth to `work`, which may recurse.
    fn with_subsets<R>(&mut self, depth: usize, work: impl FnOnce(&mut Self, &mut [Subset<N>; 4]) -> R) -> R {
        let mut subsets = std::mem::take(&mut grow_to(&mut self.subsets, depth + 1)[depth]);
        let result = work(self, &mut subsets);
        self.subsets[depth] = subsets;
        result
    }
}
