//! From pairs of boxes to the keys of the shapes that overlap, in batches by kind of shape.
//!
//! The time goes in fetching each pair's records, so every loop that fetches is short and free of
//! branches, which lets the processor wait for many at once.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, count_lanes, lane_numbers, prefetch, store_kept};

use super::{Candidate, OverlapKernels};
use crate::{
    broad::BoxPairs,
    math,
    state::{ColliderProxy, Colliders, PairKey, Purpose, WideProxy, pair_key},
};

const BATCH: usize = 256;

/// How many pairs a dimension's hook takes at a time.
const HOOK_BATCH: usize = 64;

/// Up to a batch of pairs of numbers, as two columns.
struct Queue {
    columns: [[u32; BATCH + LANES]; 2],
    len: usize,
}

impl Queue {
    const EMPTY: Self = Self { columns: [[0; _]; 2], len: 0 };

    /// Appends the lanes in `keep`, each the other way round if it is in `swap`.
    #[inline(always)]
    fn push<S: Simd>(&mut self, [a, b]: [u32x8<S>; 2], swap: mask32x8<S>, keep: mask32x8<S>) {
        store_kept(swap.select(b, a), keep, &mut self.columns[0][self.len..]);
        store_kept(swap.select(a, b), keep, &mut self.columns[1][self.len..]);
        self.len += count_lanes(keep);
    }

    #[inline(always)]
    fn drain(&mut self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        let len: usize = std::mem::take(&mut self.len);
        self.columns[0][..len].iter().zip(&self.columns[1]).map(|(&a, &b)| [a, b])
    }
}

/// Writes the keys of the pairs that overlap. Returns their number, and that of the pairs tested.
#[inline(always)]
pub(super) fn sift<S: Simd, const N: usize, D: OverlapKernels<N>>(
    simd: S,
    colliders: &Colliders<N, D>,
    found: BoxPairs<'_>,
    keys: &mut [PairKey],
) -> (usize, usize) {
    let (mut count, mut tested): (usize, usize) = (0, 0);
    let mut allowed: [[u32; 2]; BATCH] = [[0; 2]; BATCH];
    let mut queues: [Queue; 3] = [Queue::EMPTY; 3];
    for mut batch in found.pairs.chunks(BATCH) {
        if found.need_filtering {
            batch = filter(colliders, batch, &mut allowed);
        }
        tested += batch.len();
        batch.as_flattened().iter().for_each(|&row| prefetch(&colliders.proxies, row as usize));
        for first in (0..batch.len()).step_by(LANES) {
            let rest: &[[u32; 2]] = &batch[first..];
            let eight: [[u32; 2]; LANES] = rest
                .first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|lane| rest[lane % rest.len()]));
            sort_out(
                simd,
                &colliders.proxies,
                eight,
                lane_numbers(simd).simd_lt(rest.len() as u32),
                &mut queues,
            );
        }
        let [touching_balls, with_ball, without_ball] = &mut queues;
        let slots = touching_balls.drain();
        let room: &mut [PairKey] = &mut keys[count..count + slots.len()];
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
    let mut count: usize = 0;
    for &[a, b] in pairs {
        allowed[count % BATCH] = [a, b];
        count += usize::from(
            colliders.pair_filters[a as usize]
                .may_pair_with(&colliders.pair_filters[b as usize], Purpose::Overlaps),
        );
    }
    &allowed[..count]
}

/// Tests the pairs of two balls, and queues the slots of those that touch. Queues the rows of the pairs
/// with one ball, which comes second, and of those with none.
#[inline(always)]
fn sort_out<S: Simd, const N: usize>(
    simd: S,
    proxies: &[ColliderProxy<N>],
    pairs: [[u32; 2]; LANES],
    present: mask32x8<S>,
    [touching_balls, with_ball, without_ball]: &mut [Queue; 3],
) {
    let (firsts, seconds): ([u32; LANES], [u32; LANES]) =
        (pairs.map(|pair| pair[0]), pairs.map(|pair| pair[1]));
    let (a, b) = (WideProxy::gather(simd, proxies, firsts), WideProxy::gather(simd, proxies, seconds));
    let (a_is_ball, b_is_ball) = (a.radius.simd_gt(0.0), b.radius.simd_gt(0.0));
    let (apart, reach): ([f32x8<S>; N], f32x8<S>) = (math::sub(a.center, b.center), a.radius + b.radius);
    let touching: mask32x8<S> =
        present & a_is_ball & b_is_ball & math::dot(apart, apart).simd_le(reach * reach);
    let b_leads: mask32x8<S> = (b.tag & ColliderProxy::<N>::RANK).simd_lt(a.tag & ColliderProxy::<N>::RANK);
    touching_balls.push(
        [a.tag & ColliderProxy::<N>::SLOT, b.tag & ColliderProxy::<N>::SLOT],
        b_leads,
        touching,
    );

    if (a_is_ball & b_is_ball).any_false() {
        let rows: [u32x8<S>; 2] = [u32x8::simd_from(simd, firsts), u32x8::simd_from(simd, seconds)];
        with_ball.push(rows, a_is_ball, present & (a_is_ball ^ b_is_ball));
        // Rounding can make a test depend on the order of its shapes, so rows must not decide that.
        without_ball.push(rows, b_leads, present & !(a_is_ball | b_is_ball));
    }
}

/// Empties a queue of rows through `test`. Writes the keys of those that pass, and returns their number.
fn test_others<const N: usize, D: OverlapKernels<N>>(
    colliders: &Colliders<N, D>,
    queue: &mut Queue,
    test: impl Fn(&[Candidate<N, D>]) -> u64,
    keys: &mut [PairKey],
) -> usize {
    if queue.len == 0 {
        return 0;
    }
    let gather = |rows: [u32; 2]| -> Candidate<N, D> {
        let (proxies, oriented_shapes) = (
            rows.map(|row| colliders.proxies[row as usize]),
            rows.map(|row| colliders.oriented_shapes[row as usize]),
        );
        Candidate { rows, proxies, oriented_shapes }
    };
    let mut candidates: [Candidate<N, D>; HOOK_BATCH] = [gather([0; 2]); HOOK_BATCH];
    let (mut rows, mut count) = (queue.drain(), 0);
    while rows.len() > 0 {
        let len: usize = rows.len().min(HOOK_BATCH);
        candidates.iter_mut().zip(&mut rows).for_each(|(candidate, rows)| *candidate = gather(rows));
        let passed: u64 = test(&candidates[..len]);
        for (index, Candidate { proxies, .. }) in candidates[..len].iter().enumerate() {
            let [a, b]: [u32; 2] = proxies.map(|proxy| proxy.tag & ColliderProxy::<N>::RANK);
            keys[count] =
                pair_key::new(a.min(b) & ColliderProxy::<N>::SLOT, a.max(b) & ColliderProxy::<N>::SLOT);
            count += (passed >> index & 1) as usize;
        }
    }
    count
}
