//! Estimating the typical size of a box from a sample, which sets the scale of a ring. The estimate affects
//! only speed, never results.

use std::array;

use throng_exec::{greater, lesser, sample};

use super::layout::Ring;
use crate::Aabb;

/// Sizes are estimated from no more boxes than this.
const SIZE_SAMPLE: usize = 127;

/// For the mean, a size is clamped to this many times the upper quartile, so that outliers have little
/// effect. The median is not used instead of the mean because, where half of the boxes are flat, it would
/// leave the other half to a second ring.
const OUTLIER_FACTOR: f32 = 8.0;

/// A distribution with a long tail needs larger cells. The estimate is raised by this many times the gap from
/// the median to the mean, up to twice the mean.
const LONG_TAIL: f64 = 5.0;

/// In a sample of a symmetric distribution, that gap can be this fraction of the mean by chance. Only the
/// excess counts.
const CHANCE_GAP: f64 = 0.1;

/// A set with fewer boxes than this is quick to search even if they all share a cell, so it is not checked
/// for clusters.
const MIN_CLUSTERED_BOXES: usize = 1024;

/// A set is clustered if, on average, a box has more than this many neighbours within about a row's width.
const CLUSTER_NEIGHBOURS: usize = 128;

#[derive(Default)]
pub(crate) struct SizeEstimator {
    sizes: Vec<f32>,
    /// For each sampled box, a hash of its neighbourhood in the high half and its index in the low half.
    keys: Vec<u64>,
}

impl SizeEstimator {
    /// Whether the boxes lie in dense clusters, at the scale of `typical`.
    pub fn is_clustered<const N: usize>(&mut self, boxes: &[Aabb<N>], typical: [f32; N]) -> bool {
        boxes.len() >= MIN_CLUSTERED_BOXES
            && self.size_in_cluster(boxes, boxes.len().isqrt(), typical).is_some()
    }

    /// The box size to lay out a ring for. At least one of `boxes` fits that ring, so a recursive search
    /// makes progress.
    pub fn typical_size<const N: usize>(&mut self, boxes: &[Aabb<N>]) -> [f32; N] {
        let count = boxes.len().isqrt();
        let sample = sample(boxes.len(), count.min(SIZE_SAMPLE) | 1).map(|index| &boxes[index]);
        let mut typical: [f32; N] = array::from_fn(|axis| {
            let cap = self.size_at_quartile(3, sample.clone(), axis) * OUTLIER_FACTOR;
            let sum: f64 = self.sizes.iter().map(|&size| f64::from(lesser(size, cap))).sum();
            let mean = sum / self.sizes.len() as f64;
            let skew = ((1.0 - CHANCE_GAP) * mean - f64::from(self.quartile(2))).clamp(0.0, mean / LONG_TAIL);
            lesser((mean + LONG_TAIL * skew) as f32, f32::MAX)
        });
        // Use the size of the boxes in a dense cluster instead, if that is less than a quarter of the
        // estimate on some axis. The cluster may hold a finer one, so this repeats.
        for _ in 0..if boxes.len() < MIN_CLUSTERED_BOXES { 0 } else { 8 } {
            match self.size_in_cluster(boxes, count, typical) {
                Some(smaller) if (0..N).any(|axis| smaller[axis] < typical[axis] / 4.0) => {
                    typical = array::from_fn(|axis| lesser(smaller[axis], typical[axis]));
                }
                _ => return self.ensure_one_fits(sample, typical, boxes.len()),
            }
        }
        self.ensure_one_fits(sample, typical, boxes.len())
    }

    /// Returns `typical` if a sampled box fits its ring, and otherwise the size of the first sampled box.
    /// Thin boxes that point along different axes can have a typical size that none of them fits.
    fn ensure_one_fits<'a, const N: usize>(
        &self,
        mut sample: impl Iterator<Item = &'a Aabb<N>> + Clone,
        typical: [f32; N],
        count: usize,
    ) -> [f32; N] {
        let ring = Ring::new(typical, count);
        if sample.clone().any(|aabb| ring.cell_range(aabb).is_some()) {
            return typical;
        }
        sample.next().map_or(typical, |aabb| array::from_fn(|axis| size(aabb, axis)))
    }

    /// If the boxes are clustered, returns the median size in the densest neighbourhood.
    ///
    /// Boxes far smaller than the typical one can fill a cell without overlapping, and sweeping them would
    /// take quadratic time. To detect that, this samples `count` = √n of the n boxes. The ordered pairs of
    /// samples that share a neighbourhood then number about as many as the neighbours of an average box.
    fn size_in_cluster<const N: usize>(
        &mut self,
        boxes: &[Aabb<N>],
        count: usize,
        typical: [f32; N],
    ) -> Option<[f32; N]> {
        let ring = Ring::new(typical, boxes.len());
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(sample(boxes.len(), count).map(|index| {
            let key = (0..N).fold(0, |hash: u32, axis| {
                let cell = ring.grid.cell(axis, boxes[index].min[axis]);
                hash.wrapping_mul(0x9E37_79B9).wrapping_add(if axis == 0 { cell >> 3 } else { cell })
            });
            u64::from(key) << 32 | index as u64
        }));
        keys.sort_unstable();
        let groups = keys.chunk_by(|a, b| a >> 32 == b >> 32);
        let neighbours: usize = groups.clone().map(|group| group.len() * (group.len() - 1)).sum();
        let size = groups.max_by_key(|group| group.len()).filter(|_| neighbours > CLUSTER_NEIGHBOURS).map(
            |cluster| {
                array::from_fn(|axis| {
                    self.size_at_quartile(2, cluster.iter().map(|&key| &boxes[key as u32 as usize]), axis)
                })
            },
        );
        self.keys = keys;
        size
    }

    /// Fills `self.sizes` with the sizes of `boxes` on `axis`, and returns the given quartile of them (2 is
    /// the median).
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

/// A box's extent on one axis, clamped to be finite and no smaller than the resolution of its coordinates, so
/// that even a point has a size above zero.
fn size<const N: usize>(aabb: &Aabb<N>, axis: usize) -> f32 {
    let far = aabb.min.iter().fold(0.0, |far: f32, coordinate| greater(far, coordinate.abs()));
    let resolution = greater(aabb.min[axis].abs() * f32::EPSILON, greater(far * 1e-18, f32::from_bits(1)));
    (aabb.max[axis] - aabb.min[axis]).clamp(resolution, f32::MAX)
}
