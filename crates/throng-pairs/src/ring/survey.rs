//! Choosing the scale of a ring from a sample of the boxes. It decides speed, never results.

use std::array;

use throng_exec::{greater, lesser, sample};

use super::layout::Ring;
use crate::Aabb;

/// Sizes are estimated from no more boxes than this.
const SIZE_SAMPLE: usize = 127;

/// A box counts towards the mean size as at most this many upper quartiles, so that outliers cannot move
/// it. The median would not do: where half the boxes are flat, it leaves the other half to a second ring.
const OUTLIER: f32 = 8.0;

/// Sizes with a long tail want larger cells: by this many times the gap from median to mean, and up to double.
const LONG_TAIL: f64 = 5.0;

/// A sample of even sizes can have a gap of this share of the mean by chance, which does not count.
const CHANCE_GAP: f64 = 0.1;

/// Fewer boxes than this are quick even if they all share a cell.
const SMALLEST_CROWD: usize = 1024;

/// How many neighbours a box must have within a row's width, on average, for a crowd to be looked into.
const CROWDED: usize = 128;

#[derive(Default)]
pub(crate) struct Survey {
    sizes: Vec<f32>,
    /// A hash of the sampled box's neighbourhood, above its index.
    places: Vec<u64>,
}

impl Survey {
    /// Whether the boxes lie in heaps.
    pub fn is_crowded<const N: usize>(&mut self, boxes: &[Aabb<N>], typical: [f32; N]) -> bool {
        boxes.len() >= SMALLEST_CROWD && self.size_in_crowd(boxes, boxes.len().isqrt(), typical).is_some()
    }

    /// A size that suits the ring for `boxes`, and that at least one of them fits.
    pub fn typical_size<const N: usize>(&mut self, boxes: &[Aabb<N>]) -> [f32; N] {
        let count = boxes.len().isqrt();
        let sample = sample(boxes.len(), count.min(SIZE_SAMPLE) | 1).map(|index| &boxes[index]);
        let mut typical: [f32; N] = array::from_fn(|axis| {
            let cap = self.size_at_quartile(3, sample.clone(), axis) * OUTLIER;
            let sum: f64 = self.sizes.iter().map(|&size| f64::from(lesser(size, cap))).sum();
            let mean = sum / self.sizes.len() as f64;
            let skew = ((1.0 - CHANCE_GAP) * mean - f64::from(self.quartile(2))).clamp(0.0, mean / LONG_TAIL);
            lesser((mean + LONG_TAIL * skew) as f32, f32::MAX)
        });
        // Each round shrinks an axis at least fourfold.
        for _ in 0..if boxes.len() < SMALLEST_CROWD { 0 } else { 8 } {
            match self.size_in_crowd(boxes, count, typical) {
                Some(smaller) if (0..N).any(|axis| smaller[axis] < typical[axis] / 4.0) => {
                    typical = array::from_fn(|axis| lesser(smaller[axis], typical[axis]));
                }
                _ => return self.fitted(sample, typical, boxes.len()),
            }
        }
        self.fitted(sample, typical, boxes.len())
    }

    /// Slivers that point along different axes have typical sizes that none of them fits.
    fn fitted<'a, const N: usize>(
        &self,
        mut sample: impl Iterator<Item = &'a Aabb<N>> + Clone,
        typical: [f32; N],
        count: usize,
    ) -> [f32; N] {
        let ring = Ring::new(typical, count);
        if sample.clone().any(|aabb| ring.footprint(aabb).is_some()) {
            return typical;
        }
        sample.next().map_or(typical, |aabb| array::from_fn(|axis| size(aabb, axis)))
    }

    /// Boxes far smaller than the typical one can pack a cell without overlapping, and sweeping them
    /// would take quadratic time. Among √n sampled boxes, the pairs that share a neighbourhood number
    /// half of a box's neighbours. If that is many, returns the median size in the fullest one.
    fn size_in_crowd<const N: usize>(
        &mut self,
        boxes: &[Aabb<N>],
        count: usize,
        typical: [f32; N],
    ) -> Option<[f32; N]> {
        let ring = Ring::new(typical, boxes.len());
        let mut places = std::mem::take(&mut self.places);
        places.clear();
        places.extend(sample(boxes.len(), count).map(|index| {
            let place = (0..N).fold(0, |hash: u32, axis| {
                let cell = ring.grid.cell(axis, boxes[index].min[axis]);
                hash.wrapping_mul(0x9E37_79B9).wrapping_add(if axis == 0 { cell >> 3 } else { cell })
            });
            u64::from(place) << 32 | index as u64
        }));
        places.sort_unstable();
        let groups = places.chunk_by(|a, b| a >> 32 == b >> 32);
        let neighbours: usize = groups.clone().map(|group| group.len() * (group.len() - 1)).sum();
        let size = groups.max_by_key(|group| group.len()).filter(|_| neighbours > CROWDED).map(|crowd| {
            array::from_fn(|axis| {
                self.size_at_quartile(2, crowd.iter().map(|&place| &boxes[place as u32 as usize]), axis)
            })
        });
        self.places = places;
        size
    }

    /// Leaves all the sizes in `self.sizes`.
    fn size_at_quartile<'a, const N: usize>(
        &mut self,
        quartile: usize,
        boxes: impl Iterator<Item = &'a Aabb<N>>,
        axis: usize,
    ) -> f32 {
        self.sizes.clear();
        self.sizes.extend(boxes.map(|aabb| size(aabb, axis)));
        self.quartile(quartile)
    }

    fn quartile(&mut self, quartile: usize) -> f32 {
        let rank = (self.sizes.len() - 1) * quartile / 4;
        *self.sizes.select_nth_unstable_by_key(rank, |size| size.to_bits()).1
    }
}

/// A box's extent, kept finite, and no finer than its coordinates can resolve so that points have one.
fn size<const N: usize>(aabb: &Aabb<N>, axis: usize) -> f32 {
    let far = aabb.min.iter().fold(0.0, |far: f32, coordinate| greater(far, coordinate.abs()));
    let resolution = greater(aabb.min[axis].abs() * f32::EPSILON, greater(far * 1e-18, f32::from_bits(1)));
    (aabb.max[axis] - aabb.min[axis]).clamp(resolution, f32::MAX)
}
