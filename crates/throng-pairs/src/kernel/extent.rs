//! Estimating where a set of boxes lies, ignoring outliers. The estimate affects only speed, never results.

use throng_exec::{greater, sample};

use crate::Aabb;

pub(crate) const SAMPLES: usize = 64;

/// Estimates from a sample the range that holds the central seven eighths of the boxes' centres, on each
/// axis. `count` must not be zero.
pub(crate) fn central_bounds<'a, const N: usize>(
    count: usize,
    box_at: impl Fn(usize) -> &'a Aabb<N>,
) -> Aabb<N> {
    let mut central_bounds: Aabb<N> = Aabb::default();
    for axis in 0..N {
        let mut centers = [0.0; SAMPLES];
        for (center, index) in centers.iter_mut().zip(sample(count, SAMPLES)) {
            *center = box_at(index).center()[axis];
        }
        centers.sort_unstable_by(f32::total_cmp);
        (central_bounds.min[axis], central_bounds.max[axis]) =
            (centers[SAMPLES / 16], centers[SAMPLES - 1 - SAMPLES / 16]);
    }
    central_bounds
}

pub(crate) fn side<const N: usize>(bounds: &Aabb<N>, axis: usize) -> f64 {
    f64::from(bounds.max[axis]) - f64::from(bounds.min[axis])
}

pub(crate) fn longest_side<const N: usize>(bounds: &Aabb<N>) -> f64 {
    (0..N).map(|axis| side(bounds, axis)).fold(0.0, greater)
}
