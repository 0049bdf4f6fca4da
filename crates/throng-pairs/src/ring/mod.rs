//! The tuned method: a sort and sweep along a ring.
//!
//! Space is cut into rows along x, a few boxes wide, and all rows are wound round one ring of about as
//! many cells as there are boxes. A box becomes an *entry*, a stretch of cells, in each row that it
//! touches. Entries are counting-sorted by their first cell, and each is tested against those that
//! begin within it. As space wraps, empty space costs nothing: clusters, outliers and thin worlds all
//! fill the ring evenly. The ring is cut into *bands* that fit the cache and suit threads.
//!
//! This file splits the boxes into size classes, each searched on a ring of its own scale.

mod band;
mod direct;
mod entry;
mod layout;
mod pass;
mod place;
mod screen;
mod survey;
mod sweep;

use throng_exec::{at_least, greater, sample};

pub(crate) use self::survey::Survey;
use self::{layout::Ring, pass::Pass, screen::Screen};
use crate::{
    Aabb, Pair,
    error::OverLimit,
    kernel::{
        Context,
        set::{Ids, Set, Subset},
        tag::SECOND_SET,
    },
};

/// Up to these counts, testing everything is quicker than sorting: within a set in 2D and in 3D, and in
/// the smaller of two sets.
const DIRECT_WITHIN: [usize; 2] = [144, 184];
pub(crate) const DIRECT_BETWEEN: usize = 96;

/// Screening pays from these counts on, of the smaller set and of the larger.
const SCREENED: [usize; 2] = [8, 2048];

/// Bounds the recursion. A class spans a factor of 100 or more in size, so `f32` has room for 40 of them,
/// and each takes up to two levels.
const MAX_DEPTH: usize = 80;

/// The method's working memory.
#[derive(Default)]
pub(crate) struct RingSearch<const N: usize> {
    survey: Survey,
    screen: Screen,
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
        self.pass.tags.room(DIRECT_BETWEEN);
        let first = Set::whole(first);
        match second {
            None => self.within(context, first, 0, pairs),
            Some(boxes) => {
                self.between(context, [first, Set { boxes, ids: Ids::From(SECOND_SET) }], 0, pairs)
            }
        }
    }

    /// Appends the pairs between at most [`DIRECT_BETWEEN`] boxes and `many`. After any search, this needs no memory.
    pub fn few_against(
        &mut self,
        context: &Context,
        few: &[Aabb<N>],
        many: &[Aabb<N>],
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        self.pass.direct(
            context,
            Set::whole(few),
            Some(Set { boxes: many, ids: Ids::From(SECOND_SET) }),
            pairs,
        )
    }

    fn within(
        &mut self,
        context: &Context,
        set: Set<'_, N>,
        depth: usize,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        if set.len() <= DIRECT_WITHIN[N - 2] || depth >= MAX_DEPTH {
            return self.pass.direct(context, set, None, pairs);
        }
        let ring = Ring::new(self.survey.typical_size(set.boxes), set.len());
        let ring =
            ring.unclogged(sample(set.len(), (set.len() / 128).min(64)).map(|index| &set.boxes[index]));
        self.pass.on_ring(context, &ring, &[set], pairs)?;
        if self.pass.oversize(0).next().is_none() {
            return Ok(());
        }
        self.with_subsets(depth, |this, [small, large, ..]| {
            large.take(set, this.pass.oversize(0));
            if large.as_set().len() <= DIRECT_BETWEEN {
                this.oversize_against_rest(context, large.as_set(), set, pairs)?;
            } else {
                small.take_all_but(set, this.pass.oversize(0));
                this.between_trimmed(context, [small.as_set(), large.as_set()], depth + 1, pairs)?;
            }
            this.within(context, large.as_set(), depth + 1, pairs)
        })
    }

    /// Tests the few `oversize` boxes of `set` against the runs of boxes between them, which need no copy.
    fn oversize_against_rest(
        &mut self,
        context: &Context,
        oversize: Set<'_, N>,
        set: Set<'_, N>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let mut ends: [usize; DIRECT_BETWEEN + 1] = [set.len(); _];
        ends.iter_mut().zip(self.pass.oversize(0)).for_each(|(end, index)| *end = index);
        let mut start = 0;
        ends[..=oversize.len()].iter().try_for_each(|&end| {
            let run = set.slice(std::mem::replace(&mut start, end + 1)..end);
            self.pass.direct(context, oversize, Some(run), pairs)
        })
    }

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
            if few.len() >= SCREENED[0]
                && many.len() >= SCREENED[1]
                && let Some(indexes) =
                    this.screen.near(context, this.survey.typical_size(many.boxes), few.boxes, many.boxes)
            {
                near.take(many, indexes);
                many = near.as_set();
            }
            if few.len() <= DIRECT_BETWEEN || many.len() == 0 || depth >= MAX_DEPTH {
                return this.pass.direct(context, few, Some(many), pairs);
            }
            let sizes = [few, many].map(|set| this.survey.typical_size(set.boxes));
            let larger: [f32; N] = std::array::from_fn(|axis| greater(sizes[0][axis], sizes[1][axis]));
            if depth == 0 && [few, many].iter().all(|set| this.survey.is_crowded(set.boxes, larger)) {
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

    /// A heap, or a class of small boxes, can lie whole in one cell of the ring and be tested against all
    /// that share the cell. So this first cuts each set down to what reaches the other's bounds.
    fn between_trimmed(
        &mut self,
        context: &Context,
        sets: [Set<'_, N>; 2],
        depth: usize,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        if sets.iter().any(|set| set.len() <= DIRECT_BETWEEN) {
            return self.between(context, sets, depth, pairs);
        }
        self.with_subsets(depth, |this, [first, second, ..]| {
            let first = first.trim(sets[0], sets[1]);
            this.between(context, [first, second.trim(sets[1], first)], depth + 1, pairs)
        })
    }

    /// Lends the subsets of one depth to `work`, which may recurse.
    fn with_subsets<R>(&mut self, depth: usize, work: impl FnOnce(&mut Self, &mut [Subset<N>; 4]) -> R) -> R {
        let mut subsets = std::mem::take(&mut at_least(&mut self.subsets, depth + 1)[depth]);
        let result = work(self, &mut subsets);
        self.subsets[depth] = subsets;
        result
    }
}
