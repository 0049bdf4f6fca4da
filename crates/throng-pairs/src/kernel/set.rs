//! Sets of boxes that remember the caller's index for each box, so that a search can split them into subsets.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::List;

use super::tag::{CONTINUED, INDEX};
use crate::Aabb;

#[derive(Clone, Copy)]
pub(crate) struct Set<'a, const N: usize> {
    pub boxes: &'a [Aabb<N>],
    pub ids: Ids<'a>,
}

/// The caller's index for each box of a set, with the `SECOND_SET` flag if the box is of the second set.
#[derive(Clone, Copy)]
pub(crate) enum Ids<'a> {
    /// The ids are consecutive, starting from this one.
    From(u32),
    Listed(&'a [u32]),
}

impl Ids<'_> {
    /// Replaces the index in each tag, which is a position in the set, with the caller's id. The `CONTINUED`
    /// flags are kept.
    #[inline(always)]
    pub fn to_caller_ids<S: Simd>(self, tags: u32x8<S>) -> u32x8<S> {
        match self {
            Self::From(first) => tags + first,
            Self::Listed(ids) => {
                let mut listed = (tags & INDEX).to_array();
                for index in &mut listed {
                    *index = ids[*index as usize];
                }
                u32x8::simd_from(tags.simd, listed) | tags & CONTINUED
            }
        }
    }
}

impl<'a, const N: usize> Set<'a, N> {
    pub fn whole(boxes: &'a [Aabb<N>]) -> Self {
        Self { boxes, ids: Ids::From(0) }
    }

    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    #[inline(always)]
    pub fn id(&self, index: usize) -> u32 {
        match self.ids {
            Ids::From(first) => first + index as u32,
            Ids::Listed(ids) => ids[index],
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let ids = match self.ids {
            Ids::From(first) => Ids::From(first + range.start as u32),
            Ids::Listed(ids) => Ids::Listed(&ids[range.clone()]),
        };
        Self { boxes: &self.boxes[range], ids }
    }
}

/// A copy of some of a set's boxes.
#[derive(Default)]
pub(crate) struct Subset<const N: usize> {
    boxes: List<Aabb<N>>,
    ids: List<u32>,
}

impl<const N: usize> Subset<N> {
    /// Replaces the contents with the boxes of `set` at `indexes`.
    pub fn take(&mut self, set: Set<'_, N>, indexes: impl Iterator<Item = usize>) {
        self.boxes.clear();
        self.ids.clear();
        indexes.for_each(|index| {
            self.boxes.push(set.boxes[index]);
            self.ids.push(set.id(index));
        });
        self.boxes.fit_capacity();
        self.ids.fit_capacity();
    }

    /// Replaces the contents with the boxes of `set` other than those at `indexes`, which must be in rising
    /// order.
    pub fn take_all_but(&mut self, set: Set<'_, N>, indexes: impl Iterator<Item = usize>) {
        self.boxes.clear();
        self.ids.clear();
        let mut start = 0;
        for end in indexes.chain([set.len()]) {
            let run = set.slice(std::mem::replace(&mut start, end + 1)..end);
            self.boxes.extend_from_slice(run.boxes);
            match run.ids {
                Ids::From(first) => self.ids.extend(first..first + run.len() as u32),
                Ids::Listed(ids) => self.ids.extend_from_slice(ids),
            }
        }
        self.boxes.fit_capacity();
        self.ids.fit_capacity();
    }

    /// Returns the boxes of `set` that overlap the bounds of `other`. If more than half do, a copy does not
    /// pay, and all of `set` is returned.
    pub fn trim<'a>(&'a mut self, set: Set<'a, N>, other: Set<'_, N>) -> Set<'a, N> {
        let bounds = other.boxes.iter().fold(Aabb::EMPTY, |all, aabb| all.union(aabb));
        let overlapping = (0..set.len()).filter(|&index| set.boxes[index].overlaps(&bounds));
        if overlapping.clone().count() > set.len() / 2 {
            return set;
        }
        self.take(set, overlapping);
        self.as_set()
    }

    pub fn as_set(&self) -> Set<'_, N> {
        Set { boxes: &self.boxes, ids: Ids::Listed(&self.ids) }
    }
}
