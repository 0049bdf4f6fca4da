//! A packed tree, in which the children of node `i` are nodes `8i..8i + 8` of the level below. It is refitted
//! as the boxes move, and rebuilt once refitting has made its leaves too large.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, Scratch, Workers, grow_to, lesser, vectorized};

use crate::{
    Aabb, MAX_BOXES,
    classic::split::{self, Point},
    kernel::{BOXES_PER_THREAD, Context, wide_aabb::WideAabb},
};

pub(super) const MAX_LEVELS: usize = MAX_BOXES.ilog2().div_ceil(LANES.ilog2()) as usize;

/// This must be a power of two, as the tree is split at powers of two.
const BOXES_PER_JOB: usize = 4096;

/// The bounds of eight children, side by side. Unused lanes overlap nothing.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Node<const N: usize> {
    pub min: [[f32; LANES]; N],
    pub max: [[f32; LANES]; N],
}

impl<const N: usize> Default for Node<N> {
    fn default() -> Self {
        Self { min: [[0.0; LANES]; N], max: [[0.0; LANES]; N] }
    }
}

impl<const N: usize> Node<N> {
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S) -> WideAabb<S, N> {
        let mut lanes = WideAabb::splat(simd, &Aabb::EMPTY);
        for axis in 0..N {
            lanes.min[axis] = f32x8::load_array_ref(simd, &self.min[axis]);
            lanes.max[axis] = f32x8::load_array_ref(simd, &self.max[axis]);
        }
        lanes
    }

    #[inline(always)]
    pub fn child(&self, lane: usize) -> Aabb<N> {
        Aabb {
            min: std::array::from_fn(|axis| self.min[axis][lane]),
            max: std::array::from_fn(|axis| self.max[axis][lane]),
        }
    }

    /// Sets the bounds of the node's children. Returns their union, and a bit for each child whose bounds
    /// changed.
    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, children: [&Aabb<N>; LANES]) -> (Aabb<N>, u8) {
        let old = self.lanes(simd);
        let new = WideAabb::gather(simd, children);
        let mut same = mask32x8::splat(simd, true);
        for axis in 0..N {
            same &= old.min[axis].simd_eq(new.min[axis]) & old.max[axis].simd_eq(new.max[axis]);
            (self.min[axis], self.max[axis]) = (new.min[axis].to_array(), new.max[axis].to_array());
        }
        (children[1..].iter().fold(*children[0], |all, child| all.union(child)), !(same.to_bitmask() as u8))
    }
}

#[derive(Default)]
pub(super) struct Level<const N: usize> {
    pub len: usize,
    pub nodes: Scratch<Node<N>>,
    pub bounds: Scratch<Aabb<N>>,
    /// For each node, a bit for each child in or below which the last refit changed a box.
    pub changes: Scratch<u8>,
}

impl<const N: usize> Level<N> {
    /// Refits this level over `count` children. The bounds of child `i` are `children[index_of(i)]`.
    fn refit(
        &mut self,
        context: &Context,
        count: usize,
        children: &[Aabb<N>],
        index_of: impl Fn(usize) -> usize + Sync,
    ) {
        self.len = count.div_ceil(LANES);
        let per_job = BOXES_PER_JOB / LANES;
        let jobs = (self.nodes.room(self.len).chunks_mut(per_job)).zip(
            self.bounds
                .room(self.len)
                .chunks_mut(per_job)
                .zip(self.changes.room(self.len).chunks_mut(per_job)),
        );
        context.workers.for_items(count, BOXES_PER_THREAD).each(
            jobs.enumerate(),
            |(job, (nodes, (bounds, changes)))| {
                vectorized!(context.simd, simd => for (number, node) in nodes.iter_mut().enumerate() {
                    let first = (job * per_job + number) * LANES;
                    let mut group = [&Aabb::EMPTY; LANES];
                    for lane in 0..LANES {
                        if first + lane < count {
                            group[lane] = &children[index_of(first + lane)];
                        }
                    }
                    (bounds[number], changes[number]) = node.refit(simd, group);
                });
            },
        );
    }
}

#[derive(Default)]
pub(super) struct Levels<const N: usize> {
    /// The index of the box in each lane of each leaf.
    pub order: Scratch<u32>,
    count: usize,
    /// The levels, starting with the leaves. Only the first `height` are in use.
    levels: Vec<Level<N>>,
    height: usize,
    /// The scaled perimeter of each leaf when the tree was last packed.
    packed_perimeters: Scratch<f32>,
    points: Scratch<Point<N>>,
}

impl<const N: usize> Levels<N> {
    /// The levels in use, from the leaves up to the level that holds only the root.
    #[inline(always)]
    pub fn all(&self) -> &[Level<N>] {
        &self.levels[..self.height]
    }

    /// Refits the tree to `boxes`, or packs it anew if their number has changed or the leaves have grown by
    /// more than `max_growth`. Returns whether refitting was enough, in which case every box kept its lane.
    pub fn update(&mut self, context: &Context, boxes: &[Aabb<N>], max_growth: f32) -> bool {
        let is_refitted = self.count == boxes.len() && {
            self.refit_leaves(context, boxes);
            self.squared_growth() <= f64::from(max_growth * max_growth)
        };
        if !is_refitted {
            self.pack(context.workers, boxes);
            self.refit_leaves(context, boxes);
            let leaves = &self.levels[0];
            self.packed_perimeters
                .room(leaves.len)
                .iter_mut()
                .zip(leaves.bounds.iter())
                .for_each(|(perimeter, leaf)| *perimeter = leaf.scaled_perimeter());
        }
        self.height = 1;
        while self.levels[self.height - 1].len > 1 {
            self.height += 1;
            let [.., below, above] = grow_to(&mut self.levels, self.height) else {
                unreachable!("there are two")
            };
            above.refit(context, below.len, &below.bounds, |index| index);
            for (own, children) in above.changes.iter_mut().zip(below.changes[..below.len].chunks(LANES)) {
                *own = children.iter().rev().fold(0, |bits, &child| bits << 1 | u8::from(child != 0));
            }
        }
        is_refitted
    }

    fn refit_leaves(&mut self, context: &Context, boxes: &[Aabb<N>]) {
        grow_to(&mut self.levels, 1)[0]
            .refit(context, boxes.len(), boxes, |place| self.order[place] as usize);
    }

    /// The mean over the leaves of the square of each leaf's growth, which estimates how many times as many
    /// other leaves it overlaps. Each term is capped at the number of leaves. A ratio of totals is not used
    /// because one distant leaf could dominate it.
    fn squared_growth(&self) -> f64 {
        let leaves = &self.levels[0];
        let growth = |(leaf, &packed): (&Aabb<N>, &f32)| -> f64 {
            let ratio = if leaf.scaled_perimeter() > packed { leaf.scaled_perimeter() / packed } else { 1.0 };
            lesser(ratio * ratio, leaves.len as f32).into()
        };
        leaves.bounds[..leaves.len].iter().zip(self.packed_perimeters.iter()).map(growth).sum::<f64>()
            / leaves.len as f64
    }

    /// Splits the boxes recursively, at powers of two, so that the boxes of each node are consecutive in
    /// `order`.
    fn pack(&mut self, workers: Workers, boxes: &[Aabb<N>]) {
        let points = split::points(boxes, &mut self.points);
        let mut size = points.len().next_power_of_two();
        while size > BOXES_PER_JOB {
            workers.each(points.chunks_mut(size).filter(|part| part.len() > size / 2), |part| {
                _ = split::partition(part, size / 2)
            });
            size /= 2;
        }
        workers.each(points.chunks_mut(size), split_to_leaves);
        self.order
            .room(points.len().next_multiple_of(LANES))
            .iter_mut()
            .zip(points)
            .for_each(|(index, point)| *index = point.index);
        self.count = boxes.len();
    }
}

fn split_to_leaves<const N: usize>(points: &mut [Point<N>]) {
    if points.len() > LANES {
        let (low, high) = split::partition(points, points.len().next_power_of_two() / 2);
        split_to_leaves(low);
        split_to_leaves(high);
    }
}
