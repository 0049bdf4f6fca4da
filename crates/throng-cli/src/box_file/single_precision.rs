//! Converts boxes from `f64` to the pair finder's `f32`, without adding or losing any overlap.
//!
//! Whether two boxes overlap depends only on the order of the coordinates on each axis. So each coordinate
//! becomes the nearest `f32` that is above those of all lower coordinates. The search is then exact, with no
//! false pairs to pay for or to count against the limit, and boxes keep their sizes wherever an `f32` has the
//! precision.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

/// Coordinates further than this from the median are clamped. That leaves more floats beyond the clamp than a
/// file can have coordinates, and keeps the areas that an index computes finite.
const MAX_COORDINATE: f32 = 1e15;

/// Distinct coordinates end up at least this far apart, which keeps them clear of the slow subnormal floats.
const MIN_GAP: f32 = 1e-15;

/// Converts `coordinates`, which holds each box's minimum corner and then its maximum. All must be finite.
pub fn boxes<const N: usize>(coordinates: &[f64]) -> Vec<Aabb<N>> {
    let mut boxes = vec![Aabb::default(); coordinates.len() / (2 * N)];
    for axis in 0..N {
        let mut sorted: Vec<(f64, usize)> =
            coordinates.iter().copied().skip(axis).step_by(N).zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Floats are densest around zero, so the median coordinate is moved there.
        let median = sorted.get(sorted.len() / 2).map_or(0.0, |entry| entry.0);
        let mut last = f32::MIN;
        for equals in sorted.chunk_by(|a, b| a.0 == b.0) {
            let nearest = lesser(greater((equals[0].0 - median) as f32, -MAX_COORDINATE), MAX_COORDINATE);
            last = greater(nearest, greater(last.next_up(), last + MIN_GAP));
            for &(_, corner) in equals {
                let Aabb { min, max } = &mut boxes[corner / 2];
                [min, max][corner % 2][axis] = last;
            }
        }
    }
    boxes
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, seq::IndexedRandom};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn boxes_of_any_place_and_size_overlap_just_as_their_doubles_do() {
        let origins = [0.0, -0.0, 1.0, 5.4e6, -1e12, 1e39, 1e300, -1.7e308, 1.7e308];
        let steps = [5e-324, 1e-300, 1e-46, 2.3e-16, 1e-9, 0.1, 1e24, 1e292];
        for seed in 0..300 {
            let rng = &mut Pcg32::seed_from_u64(seed);
            let clusters = [(); 3].map(|()| (*origins.choose(rng).unwrap(), *steps.choose(rng).unwrap()));
            let mut doubles = Vec::new();
            for _ in 0..60 {
                let (origin, step) = *clusters.choose(rng).unwrap();
                let low = [(); 3].map(|()| rng.random_range(-4..4));
                let high = low.map(|low| low + rng.random_range(0..4));
                doubles.extend(low.into_iter().chain(high).map(|steps| origin + step * f64::from(steps)));
            }
            let floats = boxes::<3>(&doubles);
            for (a, exact_a) in floats.iter().zip(doubles.chunks(6)) {
                assert_eq!(a.validate(), Ok(()));
                for (b, exact_b) in floats.iter().zip(doubles.chunks(6)) {
                    let meet = |axis: usize| {
                        exact_a[axis] <= exact_b[axis + 3] && exact_b[axis] <= exact_a[axis + 3]
                    };
                    assert_eq!(a.overlaps(b), (0..3).all(meet), "{exact_a:?} {exact_b:?}");
                }
            }
        }
    }

    #[test]
    fn boxes_keep_their_sizes_far_from_the_origin() {
        let found = boxes::<2>(&[1e12, -1e9, 1e12 + 0.25, -1e9 + 3.0]);
        assert_eq!(found, [Aabb { min: [-0.25, -3.0], max: [0.0; 2] }]);
    }
}
