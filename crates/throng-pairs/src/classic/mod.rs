//! The classic spatial indexes, behind one interface.

mod bounds;
mod bvh;
mod columns;
mod grid;
mod loose;
mod quadtree;
mod rtree;
mod split;
mod sweep;

use std::ops::Range;

use self::{
    bvh::{Bvh, CachedBvh},
    grid::{Dense, Grids, Hashed},
    loose::LooseTree,
    quadtree::Quadtree,
    rtree::Rtree,
    sweep::SweepAndPrune,
};
use crate::{
    Aabb, Cell, Method, Pair, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        hits::{Budget, Hits, Output},
    },
};

/// A classic index. Each search first brings the index up to date with `boxes`. All boxes are valid, and no
/// slice is empty.
trait Index<const N: usize>: Send + Sync {
    /// Finds the pairs among `boxes`.
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit>;

    /// Finds the pairs between `boxes` and `probes`, as `[box, probe]`.
    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit>;

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>));
}

/// The classic index that a finder has chosen, with its buffer of hits.
pub(crate) struct Classic<const N: usize> {
    index: Box<dyn Index<N>>,
    /// Whether the last search updated the index. A search with an empty set does not, and leaves no cells to
    /// draw.
    is_current: bool,
    hits: Hits,
}

impl<const N: usize> Classic<N> {
    pub fn new(method: Method, tuning: Tuning) -> Box<Self> {
        let index: Box<dyn Index<N>> = match method {
            Method::Quadtree => Box::new(Quadtree::new(tuning)),
            Method::Loose => Box::new(LooseTree::new(tuning)),
            Method::Sweep => Box::new(SweepAndPrune::new(tuning)),
            Method::Grid => Box::new(Grids::<N, Dense<N>>::new(tuning)),
            Method::Hash => Box::new(Grids::<N, Hashed>::new(tuning)),
            Method::Bvh => Box::new(Bvh::new(tuning)),
            Method::CachedBvh => Box::new(CachedBvh::new(tuning)),
            Method::Rtree => Box::new(Rtree::new(tuning)),
            Method::Auto | Method::Brute => unreachable!("{method:?} is no classic index"),
        };
        Box::new(Self { index, is_current: false, hits: Hits::default() })
    }

    /// Finds the pairs within `first`, or between it and `second`. `pairs` must be empty. Of two sets, the
    /// larger is indexed, and each box of the other is a *probe* that queries the index.
    pub fn search(
        &mut self,
        context: &Context,
        first: &[Aabb<N>],
        second: Option<&[Aabb<N>]>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        self.is_current = !first.is_empty() && second.is_none_or(|second| !second.is_empty());
        let budget = Budget::new(context.limit, 1);
        let output = &mut Output { hits: &mut self.hits, pairs, budget: &budget };
        match second {
            _ if !self.is_current => Ok(()),
            None => self.index.within(context, first, output),
            Some(second) if second.len() <= first.len() => self.index.between(context, first, second, output),
            Some(second) => {
                self.index.between(context, second, first, output)?;
                pairs.iter_mut().for_each(|pair| pair.reverse());
                Ok(())
            }
        }
    }

    pub fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        if self.is_current {
            self.index.for_each_cell(visit);
        }
    }
}

/// The cells from `first` to `last` on one axis. In 2D, z has the one cell 0.
#[inline(always)]
fn span<const N: usize>(first: [i32; N], last: [i32; N], axis: usize) -> Range<i32> {
    if axis < N { first[axis]..last[axis] + 1 } else { 0..1 }
}

/// As [`Vec::retain`], but without its branch, which would be hard to predict.
#[inline(always)]
fn keep_pairs(pairs: &mut Vec<Pair>, is_kept: impl Fn(Pair) -> bool) {
    let mut count = 0;
    for next in 0..pairs.len() {
        pairs[count] = pairs[next];
        count += usize::from(is_kept(pairs[next]));
    }
    pairs.truncate(count);
}
