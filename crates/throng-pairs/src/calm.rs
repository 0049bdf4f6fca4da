//! When few boxes have changed since the last call, mending its pairs instead of finding them all.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, List, Scratch, sample, vectorized};

use crate::{
    Aabb, Pair,
    kernel::Context,
    ring::{DIRECT_BETWEEN, RingSearch},
};

/// Fewer boxes than this are not worth watching.
const MIN_BOXES: usize = 48;

/// Fewer boxes than this always have room to be mended, so that coming to rest allocates nothing. For that,
/// they are mended only while so few change that those can be tested against all.
const ALWAYS_READY: usize = 4096;

/// Mending pays while at most one box in this many has changed.
const CALM: usize = 16;

/// One box in this many is a sentinel, within these numbers.
const BOXES_PER_SENTINEL: usize = 32;
const SENTINELS: [usize; 2] = [4, 48];

/// Boxes are copied only once a few sentinels have stood still, so a busy scene pays nothing.
#[derive(Default)]
pub(crate) struct Memory<const N: usize> {
    sentinels: Vec<Aabb<N>>,
    /// The boxes that the finder's pairs are those of, or else nothing.
    boxes: List<Aabb<N>>,
    changed: Scratch<u32>,
    changed_boxes: List<Aabb<N>>,
    is_changed: Scratch<bool>,
    found: List<Pair>,
}

impl<const N: usize> Memory<N> {
    /// Call when the finder's pairs cease to be those of the last boxes noted.
    pub fn forget(&mut self) {
        self.boxes.clear();
    }

    /// Call when the finder's pairs are all those of `boxes`, `pair_count` in all.
    pub fn note(&mut self, boxes: &[Aabb<N>], pair_count: usize) {
        if boxes.len() < MIN_BOXES {
            return;
        }
        if boxes.len() < ALWAYS_READY {
            self.boxes.plan_for(boxes.len());
            let most = most_changes(boxes.len());
            self.changed.room(most);
            self.changed_boxes.clear();
            self.changed_boxes.plan_for(most);
            self.is_changed.room(boxes.len());
            // Each finds itself, and perhaps twice as many others as the mean box.
            self.found.clear();
            self.found.plan_for(most + 4 * pair_count / boxes.len() * most);
        }
        let count = (boxes.len() / BOXES_PER_SENTINEL).clamp(SENTINELS[0], SENTINELS[1]);
        let sentinels = sample(boxes.len(), count).map(|index| boxes[index]);
        let still = sentinels.clone().zip(&self.sentinels).filter(|(now, before)| now == *before).count();
        self.sentinels.clear();
        self.sentinels.extend(sentinels);
        if still >= count - count.div_ceil(CALM) {
            self.boxes.extend_from_slice(boxes);
            self.boxes.settle();
        }
    }

    /// Turns the last call's `pairs` into those of `boxes`. Returns `None`, with `pairs` spoilt, if it
    /// does not have those, if much has changed, or at an invalid box or the limit: a full search then
    /// tells what is what.
    pub fn mend(
        &mut self,
        search: &mut RingSearch<N>,
        context: &Context,
        boxes: &[Aabb<N>],
        pairs: &mut Vec<Pair>,
    ) -> Option<()> {
        if self.boxes.is_empty() || self.boxes.len() != boxes.len() {
            return None;
        }
        let changed = self.changed.room(most_changes(boxes.len()));
        let count = vectorized!(context.simd, simd => differences(simd, &self.boxes, boxes, changed))?;
        if count == 0 {
            return (pairs.len() <= context.limit).then_some(());
        }
        let changed = &changed[..count];
        let flags = self.is_changed.room(boxes.len());
        flags.fill(false);
        self.changed_boxes.clear();
        for &index in changed {
            let aabb = boxes[index as usize];
            aabb.validate().ok()?;
            self.boxes[index as usize] = aabb;
            self.changed_boxes.push(aabb);
            flags[index as usize] = true;
        }
        self.changed_boxes.settle();
        let is_changed = |index: u32| flags[index as usize];

        self.found.clear();
        let outcome = if boxes.len() < ALWAYS_READY {
            search.few_against(context, &self.changed_boxes, boxes, &mut self.found)
        } else {
            search.search(context, &self.changed_boxes, Some(boxes), &mut self.found)
        };
        self.found.settle();
        outcome.ok()?;
        let mut next = 0;
        while let Some(gap) = pairs[next..].iter().position(|&[a, b]| is_changed(a) | is_changed(b)) {
            next += gap;
            pairs.swap_remove(next);
        }
        // A changed box finds itself, and two changed boxes find each other.
        let found = self.found.iter().map(|&[own, other]| [changed[own as usize], other]);
        pairs.extend(
            found
                .filter(|&[own, other]| own < other || !is_changed(other))
                .map(|[a, b]| [a.min(b), a.max(b)]),
        );
        (pairs.len() <= context.limit).then_some(())
    }
}

/// The most of `count` boxes that may have changed for their pairs to be mended.
fn most_changes(count: usize) -> usize {
    if count < ALWAYS_READY { DIRECT_BETWEEN.min(count / CALM) } else { count / CALM }
}

/// Writes the indexes at which the two differ and returns their number, unless `indexes` is too short.
#[inline(always)]
fn differences<S: Simd, const N: usize>(
    simd: S,
    before: &[Aabb<N>],
    now: &[Aabb<N>],
    indexes: &mut [u32],
) -> Option<usize> {
    let mut count = 0;
    let mut list = |index: usize| -> Option<()> {
        *indexes.get_mut(count)? = index as u32;
        count += 1;
        Some(())
    };
    let (groups_before, rest) = before.as_chunks::<LANES>();
    let (groups_now, _) = now.as_chunks::<LANES>();
    for (group, (before, now)) in groups_before.iter().zip(groups_now).enumerate() {
        // A bit for each coordinate.
        let mut differing = 0;
        for part in 0..2 * N {
            let lanes = part * LANES..(part + 1) * LANES;
            let old = f32x8::from_slice(simd, &Aabb::coordinates(before)[lanes.clone()]);
            let same = old.simd_eq(f32x8::from_slice(simd, &Aabb::coordinates(now)[lanes]));
            differing |= (same.to_bitmask() ^ 0xFF) << (part * LANES);
        }
        while differing != 0 {
            let lane = differing.trailing_zeros() as usize / (2 * N);
            list(group * LANES + lane)?;
            differing &= u64::MAX << (2 * N * (lane + 1));
        }
    }
    (now.len() - rest.len()..now.len()).filter(|&index| before[index] != now[index]).try_for_each(list)?;
    Some(count)
}
