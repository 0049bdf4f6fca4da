//! The triggers' narrow phase: from pairs of boxes to the keys of the shapes that overlap, in batches by kind
//! of shape.
//!
//! Most of the time goes in fetching each pair's records. So every loop that fetches is short and free of
//! branches, which lets the processor wait for many cache misses at once.

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, compress_store, count_lanes, lane_numbers, prefetch};

use super::{Candidate, OverlapKernels};
use crate::{
    broad::BoxPairs,
    math,
    state::{ColliderProxy, Colliders, PairKey, Purpose, WideProxy, pair_key},
};

const BATCH: usize = 256;

/// How many pairs an [`OverlapKernels`] function takes at a time.
const KERNEL_BATCH: usize = 64;

/// Up to a batch of pairs of rows or of slots, as two columns.
struct PairColumns {
    columns: [[u32; BATCH + LANES]; 2],
    len: usize,
}

impl PairColumns {
    const EMPTY: Self = Self { columns: [[0; _]; 2], len: 0 };

    /// Appends the lanes in `keep`. Those that are also in `swap` are appended the other way round.
    #[inline(always)]
    fn push<S: Simd>(&mut self, [a, b]: [u32x8<S>; 2], swap: mask32x8<S>, keep: mask32x8<S>) {
        compress_store(swap.select(b, a), keep, &mut self.columns[0][self.len..]);
        compress_store(swap.select(a, b), keep, &mut self.columns[1][self.len..]);
        self.len += count_lanes(keep);
    }

    #[inline(always)]
    fn drain(&mut self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        let len = std::mem::take(&mut self.len);
        self.columns[0][..len].iter().zip(&self.columns[1]).map(|(&a, &b)| [a, b])
    }
}

/// Writes the keys of the pairs that overlap. Returns how many keys it wrote, and how many pairs it tested.
#[inline(always)]
pub(super) fn collect_overlaps<S: Simd, const N: usize, D: OverlapKernels<N>>(
    simd: S,
    colliders: &Colliders<N, D>,
    found: BoxPairs<'_>,
    keys: &mut [PairKey],
) -> (usize, usize) {
    let mut count = 0;
    let mut tested = 0;
    let mut allowed = [[0; 2]; BATCH];
    let mut queues = [PairColumns::EMPTY; 3];
    for mut batch in found.pairs.chunks(BATCH) {
        if found.need_filtering {
            batch = filter(colliders, batch, &mut allowed);
        }
        tested += batch.len();
        batch.as_flattened().iter().for_each(|&row| prefetch(&colliders.proxies, row as usize));
        for first in (0..batch.len()).step_by(LANES) {
            let rest = &batch[first..];
            let block: [[u32; 2]; LANES] = rest
                .first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|lane| rest[lane % rest.len()]));
            classify(
                simd,
                &colliders.proxies,
                block,
                lane_numbers(simd).simd_lt(rest.len() as u32),
                &mut queues,
            );
        }
        let [touching_balls, with_ball, without_ball] = &mut queues;
        let slots = touching_balls.drain();
        let room = &mut keys[count..count + slots.len()];
        count += room.len();
        room.iter_mut().zip(slots).for_each(|(key, [trigger, other])| *key = pair_key::new(trigger, other));
        count += test_others(
            colliders,
            with_ball,
            |pairs| D::overlap_with_balls(&colliders.shapes, pairs),
            &mut keys[count..],
        );
        count += test_others(
            colliders,
            without_ball,
            |pairs| D::overlap(&colliders.shapes, pairs),
            &mut keys[count..],
        );
    }
    (count, tested)
}

fn filter<'a, const N: usize, D: OverlapKernels<N>>(
    colliders: &Colliders<N, D>,
    pairs: &[[u32; 2]],
    allowed: &'a mut [[u32; 2]; BATCH],
) -> &'a [[u32; 2]] {
    let mut count = 0;
    for &[a, b] in pairs {
        allowed[count % BATCH] = [a, b];
        count += usize::from(
            colliders.pair_filters[a as usize]
                .may_pair_with(&colliders.pair_filters[b as usize], Purpose::Overlaps),
        );
    }
    &allowed[..count]
}

/// Sorts eight pairs into three queues. Pairs of two balls are tested here, and the slots of those that
/// overlap are queued. The rows of the pairs with one ball, which is put second, and of the pairs with none
/// are queued for a later test.
#[inline(always)]
fn classify<S: Simd, const N: usize>(
    simd: S,
    proxies: &[ColliderProxy<N>],
    pairs: [[u32; 2]; LANES],
    present: mask32x8<S>,
    [touching_balls, with_ball, without_ball]: &mut [PairColumns; 3],
) {
    let firsts = pairs.map(|pair| pair[0]);
    let seconds = pairs.map(|pair| pair[1]);
    let a = WideProxy::gather(simd, proxies, firsts);
    let b = WideProxy::gather(simd, proxies, seconds);
    let a_is_ball = a.radius.simd_gt(0.0);
    let b_is_ball = b.radius.simd_gt(0.0);
    let offset = math::sub(a.center, b.center);
    let radius_sum = a.radius + b.radius;
    let touching =
        present & a_is_ball & b_is_ball & math::dot(offset, offset).simd_le(radius_sum * radius_sum);
    let b_is_first = (b.tag & ColliderProxy::<N>::RANK).simd_lt(a.tag & ColliderProxy::<N>::RANK);
    touching_balls.push(
        [a.tag & ColliderProxy::<N>::SLOT, b.tag & ColliderProxy::<N>::SLOT],
        b_is_first,
        touching,
    );

    if (a_is_ball & b_is_ball).any_false() {
        let rows = [u32x8::simd_from(simd, firsts), u32x8::simd_from(simd, seconds)];
        with_ball.push(rows, a_is_ball, present & (a_is_ball ^ b_is_ball));
        // Rounding can make a test depend on the order of its shapes, so that order must follow the slots and
        // not the rows.
        without_ball.push(rows, b_is_first, present & !(a_is_ball | b_is_ball));
    }
}

/// Empties a queue of rows through `test`. Writes the keys of the pairs that pass, and returns their number.
fn test_others<const N: usize, D: OverlapKernels<N>>(
    colliders: &Colliders<N, D>,
    queue: &mut PairColumns,
    test: impl Fn(&[Candidate<N, D>]) -> u64,
    keys: &mut [PairKey],
) -> usize {
    if queue.len == 0 {
        return 0;
    }
    let gather = |rows: [u32; 2]| -> Candidate<N, D> {
        let proxies = rows.map(|row| colliders.proxies[row as usize]);
        let oriented_shapes = rows.map(|row| colliders.oriented_shapes[row as usize]);
        Candidate { rows, proxies, oriented_shapes }
    };
    let mut candidates = [gather([0; 2]); KERNEL_BATCH];
    let mut rows = queue.drain();
    let mut count = 0;
    while rows.len() > 0 {
        let len = rows.len().min(KERNEL_BATCH);
        candidates.iter_mut().zip(&mut rows).for_each(|(candidate, rows)| *candidate = gather(rows));
        let passed = test(&candidates[..len]);
        for (index, Candidate { proxies, .. }) in candidates[..len].iter().enumerate() {
            let [a, b] = proxies.map(|proxy| proxy.tag & ColliderProxy::<N>::RANK);
            keys[count] =
                pair_key::new(a.min(b) & ColliderProxy::<N>::SLOT, a.max(b) & ColliderProxy::<N>::SLOT);
            count += (passed >> index & 1) as usize;
        }
    }
    count
}
