//! The k-d tree whose leaves are the tiles. It is a list of splitting planes, each an axis and a coordinate.
//! The root is at 1, and the children of node `i` are at `2 i` and `2 i + 1`.

use std::{array, cmp::Ordering};

/// Builds the subtree at `node`. Each node splits its `points` at their median, along the axis on which
/// their interquartile range is widest.
pub(super) fn split<const N: usize>(splits: &mut [(usize, f32)], node: usize, points: &mut [[f32; N]]) {
    if node >= splits.len() {
        return;
    }
    let len = points.len();
    let mut nth = |axis: usize, rank: usize| {
        if len == 0 { 0.0 } else { points.select_nth_unstable_by(rank, |a, b| compare(a, b, axis)).1[axis] }
    };
    let spreads: [f32; N] = array::from_fn(|axis| nth(axis, len * 3 / 4) - nth(axis, len / 4));
    let axis = (0..N).fold(0, |best, axis| if spreads[axis] > spreads[best] { axis } else { best });
    splits[node] = (axis, nth(axis, len / 2));
    let (low, high) = points.split_at_mut(len / 2);
    split(splits, 2 * node, low);
    split(splits, 2 * node + 1, high);
}

/// Orders points along an axis. Only equal points tie, so the two halves of a split do not depend on the
/// standard library's selection algorithm.
fn compare<const N: usize>(a: &[f32; N], b: &[f32; N], axis: usize) -> Ordering {
    // Adding zero clears the sign of a zero, on which no result may depend.
    let [a, b] = [a, b].map(|point| point.map(|x| x + 0.0));
    a[axis].total_cmp(&b[axis]).then_with(|| a.map(f32::to_bits).cmp(&b.map(f32::to_bits)))
}

/// Descends the k-d tree to the tile that contains `point`.
#[inline]
pub(super) fn tile_at<const N: usize>(splits: &[(usize, f32)], point: [f32; N]) -> usize {
    let mut node = 1;
    while let Some(&(axis, coordinate)) = splits.get(node) {
        node = 2 * node + usize::from(point[axis] >= coordinate);
    }
    node - splits.len()
}
