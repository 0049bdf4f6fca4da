//! A quadtree or octree, rebuilt on each call in a pool of nodes.
//!
//! A box that straddles a node's children stays in the node. The search descends the tree once, and passes to
//! each child only those boxes of its ancestors that overlap it.

use std::ops::Range;

use fearless_simd::Simd;
use throng_exec::{Buckets, List, Scratch, vectorized};

use super::{
    Index,
    bounds::{cube, inlier_bounds},
    columns::{ColumnStore, Item, as_probes},
};
use crate::{
    Aabb, Cell, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        hits::{Output, Recorder},
    },
};

/// The default number of boxes above which a node splits, in 2D and in 3D. Eight boxes are tested at once, so
/// leaves are best far fuller than in a scalar tree.
const CAPACITY: [u32; 2] = [80, 160];
const MAX_DEPTH: u32 = 20;

/// When a node is split, the boxes that stay in it go in this bucket. The buckets of the children follow.
const STRADDLING: usize = 0;

pub(super) struct Quadtree<const N: usize> {
    capacity: usize,
    max_depth: u32,
    nodes: List<Node<N>>,
    /// The boxes in order of node, and a spare buffer for sorting them.
    items: [Scratch<Item<N>>; 2],
    /// The bucket of each box in the node that is being split.
    bucket_of: Scratch<u8>,
    order: Scratch<u32>,
    buckets: Buckets,
    columns: ColumnStore<N>,
    /// A stack that holds, for each node on the current path, the probes or ancestors' boxes that overlap it.
    active: List<Item<N>>,
    /// The nodes still to visit, each with its parent's range of `active`.
    pending: Vec<(usize, Range<usize>)>,
}

struct Node<const N: usize> {
    cell: Aabb<N>,
    /// The cell, extended without limit on the sides that it shares with the root, so that it covers the
    /// outliers.
    outer_bounds: Aabb<N>,
    depth: u32,
    /// The node's range of boxes. Until the node is split, this includes the boxes of its future descendants.
    items: Range<usize>,
    children: Range<usize>,
}

impl<const N: usize> Quadtree<N> {
    pub fn new(tuning: Tuning) -> Self {
        Self {
            capacity: tuning.capacity.unwrap_or(CAPACITY[N - 2]) as usize,
            max_depth: tuning.max_depth.unwrap_or(MAX_DEPTH),
            nodes: List::default(),
            items: Default::default(),
            bucket_of: Scratch::default(),
            order: Scratch::default(),
            buckets: Buckets::default(),
            columns: ColumnStore::default(),
            active: List::default(),
            pending: Vec::with_capacity((tuning.max_depth.unwrap_or(MAX_DEPTH) as usize + 1) << N),
        }
    }

    fn build(&mut self, boxes: &[Aabb<N>]) {
        let [items, _] = self.items.each_mut().map(|items| items.room(boxes.len()));
        (0..).zip(items).zip(boxes).for_each(|((tag, item), &bounds)| *item = Item { bounds, tag });
        self.bucket_of.room(boxes.len());
        let outer_bounds = Aabb { min: [f32::MIN; N], max: [f32::MAX; N] };
        self.nodes.clear();
        self.nodes.push(Node {
            cell: cube(&inlier_bounds(boxes)),
            outer_bounds,
            depth: 0,
            items: 0..boxes.len(),
            children: 0..0,
        });
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if node.items.len() > self.capacity && node.depth < self.max_depth {
                self.split(next);
            }
            next += 1;
        }
        self.nodes.fit_capacity();
        self.columns.fill(self.items[0][..boxes.len()].iter().copied());
    }

    /// Counting-sorts a node's boxes among its children, and creates the children that receive any.
    fn split(&mut self, at: usize) {
        let Node { cell, outer_bounds, depth, items: Range { start, end }, .. } = self.nodes[at];
        let [items, unsorted] = self.items.each_mut().map(|items| &mut items[start..end]);
        let center = cell.center();
        let bucket_of = &mut self.bucket_of[start..end];
        unsorted.copy_from_slice(items);
        for (bucket, Item { bounds, .. }) in bucket_of.iter_mut().zip(&*unsorted) {
            let sides = |corner: &[f32; N]| -> u8 {
                (0..N).map(|axis| u8::from(corner[axis] >= center[axis]) << axis).sum()
            };
            *bucket = (1 + sides(&bounds.min)) * u8::from(sides(&bounds.min) == sides(&bounds.max));
        }
        let order = self.order.room(items.len());
        self.buckets.group_slice(2 << N, bucket_of, usize::from, |index, _| index as u32, order);
        items.iter_mut().zip(order).for_each(|(item, &mut index)| *item = unsorted[index as usize]);
        let bucket_range =
            |bucket: usize| start + self.buckets.range(bucket).start..start + self.buckets.range(bucket).end;

        let first_child = self.nodes.len();
        for sides in (0..1 << N).filter(|&sides| !bucket_range(1 + sides).is_empty()) {
            let [cell, outer_bounds] = [cell, outer_bounds].map(|mut half| {
                for axis in 0..N {
                    (if sides >> axis & 1 == 1 { &mut half.min } else { &mut half.max })[axis] = center[axis];
                }
                half
            });
            let items = bucket_range(1 + sides);
            self.nodes.push(Node { cell, outer_bounds, depth: depth + 1, items, children: 0..0 });
        }
        self.nodes[at].items.end = bucket_range(STRADDLING).end;
        self.nodes[at].children = first_child..self.nodes.len();
    }

    /// Descends the tree, and tests each node's boxes against the active boxes that overlap the node. If
    /// `is_within`, a node's boxes are also tested against each other, and become active for its children.
    #[inline(always)]
    fn traverse<S: Simd>(
        &mut self,
        simd: S,
        is_within: bool,
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        let Self { nodes, active, pending, .. } = self;
        let columns = self.columns.view();
        let mut recorder = Recorder::new(output, columns.tags);
        pending.clear();
        pending.push((0, 0..active.len()));
        while let Some((at, inherited)) = pending.pop() {
            let node = &nodes[at];
            let first = inherited.end;
            active.truncate(first);
            active.extend_from_within(inherited);
            let mut end = first;
            for next in first..active.len() {
                active[end] = active[next];
                end += usize::from(active[end].bounds.overlaps(&node.outer_bounds));
            }
            active.fit_capacity();
            active.truncate(end);
            for active_box in &active[first..] {
                columns.scan(simd, active_box, node.items.clone(), &mut recorder)?;
            }
            if is_within {
                let own = &self.items[0][node.items.clone()];
                for (item, next) in own.iter().zip(node.items.start + 1..) {
                    columns.scan(simd, item, next..node.items.end, &mut recorder)?;
                }
                active.extend_from_slice(if node.children.is_empty() { &[] } else { own });
            }
            if is_within || end > first {
                pending.extend(node.children.clone().rev().map(|child| (child, first..active.len())));
            }
        }
        recorder.flush(simd)
    }
}

impl<const N: usize> Index<N> for Quadtree<N> {
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.build(boxes);
        self.active.clear();
        vectorized!(context.simd, simd => self.traverse(simd, true, output))
    }

    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.build(boxes);
        self.active.clear();
        self.active.extend(as_probes(probes));
        vectorized!(context.simd, simd => self.traverse(simd, false, output))
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.nodes.iter().for_each(|node| visit(Cell::new(node.cell, node.depth)));
    }
}
