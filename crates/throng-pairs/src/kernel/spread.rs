//! Where a set of boxes lies, leaving out the few that have flown far off. It decides speed, never results.

use std::array;

use throng_exec::{greater, sample};

use crate::Aabb;

const SAMPLES: usize = 64;

/// A box further than this many of its lengths from the bulk is an outlier.
const FENCE: f64 = 4.0;

/// On each axis, the range of seven in eight of the middles of `count` boxes, which is not zero.
pub(crate) fn bulk<'a, const N: usize>(count: usize, box_at: impl Fn(usize) -> &'a Aabb<N>) -> Aabb<N> {
    let mut bulk: Aabb<N> = Aabb::default();
    for axis in 0..N {
        let mut middles: [f32; SAMPLES] = [0.0; SAMPLES];
        for (own, index) in middles.iter_mut().zip(sample(count, SAMPLES)) {
            *own = box_at(index).middle()[axis];
        }
        middles.sort_unstable_by(f32::total_cmp);
        (bulk.min[axis], bulk.max[axis]) = (middles[SAMPLES / 16], middles[SAMPLES - 1 - SAMPLES / 16]);
    }
    bulk
}

/// The bounds of all but the outliers among `boxes`, which is not empty.
pub(crate) fn territory<const N: usize>(boxes: &[Aabb<N>]) -> Aabb<N> {
    if boxes.len() <= 2 * SAMPLES {
        return boxes.iter().fold(Aabb::NOTHING, |all, aabb| all.union(aabb));
    }
    let bulk: Aabb<N> = bulk(boxes.len(), |index| &boxes[index]);
    let fence: Aabb<N> = widened(&bulk, FENCE * longest_side(&bulk));
    boxes.iter().filter(|aabb| fence.contains(aabb)).fold(bulk, |all, aabb| all.union(aabb))
}

pub(crate) fn side<const N: usize>(bounds: &Aabb<N>, axis: usize) -> f64 {
    f64::from(bounds.max[axis]) - f64::from(bounds.min[axis])
}

pub(crate) fn longest_side<const N: usize>(bounds: &Aabb<N>) -> f64 {
    (0..N).map(|axis| side(bounds, axis)).fold(0.0, greater)
}

pub(crate) fn widened<const N: usize>(bounds: &Aabb<N>, margin: f64) -> Aabb<N> {
    Aabb::saturated(bounds.min.map(|x| f64::from(x) - margin), bounds.max.map(|x| f64::from(x) + margin))
}

/// The cube with the same lowest corner. A centred one would split a thin world along its whole length.
pub(crate) fn cube<const N: usize>(bounds: &Aabb<N>) -> Aabb<N> {
    let (min, side): ([f64; N], f64) = (bounds.min.map(f64::from), longest_side(bounds));
    Aabb::saturated(min, array::from_fn(|axis| min[axis] + side))
}
