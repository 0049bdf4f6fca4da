//! The k-d tree whose leaves are the tiles. It is a list of splitting planes, each an axis and a coordinate.
//! The root is at 1, and the children of node `i` are at `2 i` and `2 i + 1`.

use std::array;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{List, Scratch};

/// The spread of a node's points is judged from this many.
const SPREAD_SAMPLES: usize = 16;

#[derive(Default)]
pub(super) struct KdTree<const N: usize> {
    pub splits: Vec<(usize, f32)>,
    /// The points, as the [`rank`] of each coordinate.
    points: List<[i32; N]>,
    spare: Vec<[i32; N]>,
    coordinates: Scratch<i32>,
}

impl<const N: usize> KdTree<N> {
    /// Builds a tree of `leaf_count` leaves, from at most `capacity` `points`.
    pub fn build(&mut self, leaf_count: usize, capacity: usize, points: impl Iterator<Item = [f32; N]>) {
        self.splits.resize(leaf_count, (0, 0.0));
        if leaf_count == 1 {
            return;
        }
        self.points.clear();
        self.points.reserve_for(capacity);
        // Adding zero clears the sign of a zero, on which no result may depend.
        self.points.extend(points.map(|point| point.map(|x| rank((x + 0.0).to_bits() as i32))));
        self.spare.resize(capacity, [0; N]);
        split(&mut self.splits, 1, &mut self.points, &mut self.spare, self.coordinates.room(capacity));
    }
}

/// Turns the bits of a float into a whole number that sorts as the float does, and back.
fn rank(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

fn coordinate(of_rank: i32) -> f32 {
    f32::from_bits(rank(of_rank) as u32)
}

/// Builds the subtree at `node`. Each node splits its `points` at their median, along the axis on which
/// their interquartile range is widest. Both halves keep their order, so that nothing depends on the standard
/// library's selection algorithm.
fn split<const N: usize>(
    splits: &mut [(usize, f32)],
    node: usize,
    points: &mut [[i32; N]],
    spare: &mut [[i32; N]],
    coordinates: &mut [i32],
) {
    let len = points.len();
    if node >= splits.len() {
        return;
    }
    let (mut axis, mut median) = (0, 0);
    if len > 0 {
        let spreads: [f32; N] = array::from_fn(|axis| {
            let mut few: [i32; SPREAD_SAMPLES] =
                array::from_fn(|index| points[(2 * index + 1) * len / (2 * SPREAD_SAMPLES)][axis]);
            few.sort_unstable();
            coordinate(few[SPREAD_SAMPLES * 3 / 4]) - coordinate(few[SPREAD_SAMPLES / 4 - 1])
        });
        axis = (0..N).fold(0, |best, axis| if spreads[axis] > spreads[best] { axis } else { best });
        coordinates.iter_mut().zip(&*points).for_each(|(coordinate, point)| *coordinate = point[axis]);
        median = *coordinates[..len].select_nth_unstable(len / 2).1;
    }
    splits[node] = (axis, coordinate(median));

    let mut below = 0;
    for index in 0..len {
        let point = points[index];
        (points[below], spare[index - below]) = (point, point);
        below += usize::from(point[axis] < median);
    }
    let (low, high) = points.split_at_mut(below);
    high.copy_from_slice(&spare[..len - below]);
    split(splits, 2 * node, low, spare, coordinates);
    split(splits, 2 * node + 1, high, spare, coordinates);
}

/// Descends the k-d tree to the leaves that contain eight `points`.
#[inline(always)]
pub(super) fn leaves_at<S: Simd, const N: usize>(splits: &[(usize, f32)], points: [f32x8<S>; N]) -> u32x8<S> {
    let mut nodes = u32x8::splat(points[0].simd, 1);
    // Parents come before their children. A true mask is −1.
    for (node, &(axis, coordinate)) in (0_u32..).zip(splits).skip(1) {
        let is_above = points[axis].simd_ge(coordinate).to_vector().cast_unsigned();
        nodes += (nodes - is_above) & nodes.simd_eq(node).to_vector().cast_unsigned();
    }
    nodes
}

/// The lowest node above two different leaves.
#[inline(always)]
pub(super) fn common_ancestor(a: u8, b: u8) -> u8 {
    a >> ((a ^ b) | 1).ilog2() >> 1
}
