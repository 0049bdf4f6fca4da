//! Where a set of boxes lies, leaving out the few that have flown far off. It decides speed, never results.

use throng_exec::{greater, sample};

use crate::Aabb;

pub(crate) const SAMPLES: usize = 64;

/// On each axis, the range of seven in eight of the middles of `count` boxes, which is not zero.
pub(crate) fn bulk<'a, const N: usize>(count: usize, box_at: impl Fn(usize) -> &'a Aabb<N>) -> Aabb<N> {
    let mut bulk: Aabb<N> = Aabb::default();
    for axis in 0..N {
        let mut middles = [0.0; SAMPLES];
        for (own, index) in middles.iter_mut().zip(sample(count, SAMPLES)) {
            *own = box_at(index).middle()[axis];
        }
        middles.sort_unstable_by(f32::total_cmp);
        (bulk.min[axis], bulk.max[axis]) = (middles[SAMPLES / 16], middles[SAMPLES - 1 - SAMPLES / 16]);
    }
    bulk
}

pub(crate) fn side<const N: usize>(bounds: &Aabb<N>, axis: usize) -> f64 {
    f64::from(bounds.max[axis]) - f64::from(bounds.min[axis])
}

pub(crate) fn longest_side<const N: usize>(bounds: &Aabb<N>) -> f64 {
    (0..N).map(|axis| side(bounds, axis)).fold(0.0, greater)
}
