//! Incremental search: when few boxes have changed since the last call, its pairs are updated instead of
//! being found again.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, List, Scratch, sample, vectorized};

use crate::{
    Aabb, Pair,
    kernel::Context,
    ring::{ALL_PAIRS_BETWEEN, RingSearch},
};

/// With fewer boxes than this, an incremental search does not pay.
const MIN_BOXES: usize = 48;

/// For fewer boxes than this, the memory for an incremental search is reserved in advance, so that a scene
/// allocates nothing when it comes to rest. Such a set is updated only while so few boxes change that an
/// all-pairs test suits them, as that test needs no more memory.
const PREALLOCATE_BELOW: usize = 4096;

/// An incremental search pays while at most one box in this many has changed.
const BOXES_PER_CHANGE: usize = 16;

/// One box in this many is sampled to detect a scene at rest, within the lower and upper limits below.
const BOXES_PER_SAMPLE: usize = 32;
const SAMPLE_LIMITS: [usize; 2] = [4, 48];

/// The state of the incremental search. All the boxes are copied only once nearly all of a sample have stood
/// still, so a busy scene pays for the sample alone.
#[derive(Default)]
pub(crate) struct Incremental<const N: usize> {
    /// The sampled boxes of the last full search.
    samples: Vec<Aabb<N>>,
    /// A copy of the boxes that the finder's pairs belong to. It is empty if no incremental search is
    /// possible.
    boxes: List<Aabb<N>>,
    /// The indexes of the boxes that have changed.
    changed: Scratch<u32>,
    changed_boxes: List<Aabb<N>>,
    is_changed: Scratch<bool>,
    /// The pairs of a changed box, by its position in `changed`, and any box.
    found: List<Pair>,
}

impl<const N: usize> Incremental<N> {
    /// Drops the copy of the boxes. Call it before the finder's pairs are replaced.
    pub fn forget(&mut self) {
        self.boxes.clear();
    }

    /// Call this after a full search has found `pair_count` pairs among `boxes`. It keeps a copy of the boxes
    /// if they seem to be at rest.
    pub fn remember(&mut self, boxes: &[Aabb<N>], pair_count: usize) {
        if boxes.len() < MIN_BOXES {
            return;
        }
        if boxes.len() < PREALLOCATE_BELOW {
            self.boxes.reserve_for(boxes.len());
            let max_changed = max_changes(boxes.len());
            self.changed.room(max_changed);
            self.changed_boxes.clear();
            self.changed_boxes.reserve_for(max_changed);
            self.is_changed.room(boxes.len());
            // Each changed box finds itself. There is also room for twice as many other boxes as the average
            // box overlaps.
            self.found.clear();
            self.found.reserve_for(max_changed + 4 * pair_count / boxes.len() * max_changed);
        }
        let count = (boxes.len() / BOXES_PER_SAMPLE).clamp(SAMPLE_LIMITS[0], SAMPLE_LIMITS[1]);
        let samples = sample(boxes.len(), count).map(|index| boxes[index]);
        let still = samples.clone().zip(&self.samples).filter(|(now, before)| now == *before).count();
        self.samples.clear();
        self.samples.extend(samples);
        if still >= count - count.div_ceil(BOXES_PER_CHANGE) {
            self.boxes.extend_from_slice(boxes);
            self.boxes.fit_capacity();
        }
    }

    /// Updates the last call's `pairs` to be the pairs of `boxes`.
    ///
    /// Returns `None` if there is no copy of the last boxes, too many have changed, a box is invalid or the
    /// pair limit is passed. `pairs` is then unspecified, and the caller must run a full search, which also
    /// reports any error.
    pub fn update(
        &mut self,
        search: &mut RingSearch<N>,
        context: &Context,
        boxes: &[Aabb<N>],
        pairs: &mut Vec<Pair>,
    ) -> Option<()> {
        if self.boxes.is_empty() || self.boxes.len() != boxes.len() {
            return None;
        }
        let changed = self.changed.room(max_changes(boxes.len()));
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
        self.changed_boxes.fit_capacity();
        let is_changed = |index: u32| flags[index as usize];

        self.found.clear();
        let outcome = if boxes.len() < PREALLOCATE_BELOW {
            search.few_against(context, &self.changed_boxes, boxes, &mut self.found)
        } else {
            search.search(context, &self.changed_boxes, Some(boxes), &mut self.found)
        };
        self.found.fit_capacity();
        outcome.ok()?;
        let mut next = 0;
        while let Some(offset) = pairs[next..].iter().position(|&[a, b]| is_changed(a) | is_changed(b)) {
            next += offset;
            pairs.swap_remove(next);
        }
        // Skip each changed box's pair with itself, and the second copy of each pair of two changed boxes.
        let found = self.found.iter().map(|&[own, other]| [changed[own as usize], other]);
        pairs.extend(
            found
                .filter(|&[own, other]| own < other || !is_changed(other))
                .map(|[a, b]| [a.min(b), a.max(b)]),
        );
        (pairs.len() <= context.limit).then_some(())
    }
}

/// How many of `count` boxes may have changed for an incremental search to be used.
fn max_changes(count: usize) -> usize {
    if count < PREALLOCATE_BELOW {
        ALL_PAIRS_BETWEEN.min(count / BOXES_PER_CHANGE)
    } else {
        count / BOXES_PER_CHANGE
    }
}

/// Writes the indexes at which `before` and `now` differ, and returns their number. Returns `None` if they do
/// not fit in `indexes`.
#[inline(always)]
fn differences<S: Simd, const N: usize>(
    simd: S,
    before: &[Aabb<N>],
    now: &[Aabb<N>],
    indexes: &mut [u32],
) -> Option<usize> {
    let mut count = 0;
    let mut push = |index: usize| -> Option<()> {
        *indexes.get_mut(count)? = index as u32;
        count += 1;
        Some(())
    };
    let (groups_before, rest) = before.as_chunks::<LANES>();
    let (groups_now, _) = now.as_chunks::<LANES>();
    for (group, (before, now)) in groups_before.iter().zip(groups_now).enumerate() {
        // This has a bit for each coordinate of the eight boxes.
        let mut differing = 0;
        for part in 0..2 * N {
            let lanes = part * LANES..(part + 1) * LANES;
            let old = f32x8::from_slice(simd, &Aabb::coordinates(before)[lanes.clone()]);
            let same = old.simd_eq(f32x8::from_slice(simd, &Aabb::coordinates(now)[lanes]));
            differing |= (same.to_bitmask() ^ 0xFF) << (part * LANES);
        }
        while differing != 0 {
            let lane = differing.trailing_zeros() as usize / (2 * N);
            push(group * LANES + lane)?;
            differing &= u64::MAX << (2 * N * (lane + 1));
        }
    }
    (now.len() - rest.len()..now.len()).filter(|&index| before[index] != now[index]).try_for_each(push)?;
    Some(count)
}
