//! A quadtree or octree, rebuilt on each call in a pool of nodes.
//!
//! A box that straddles a node's children stays in the node. The search walks down once, and hands each
//! child only those boxes from above that reach into it.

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

/// For 2D and 3D. Eight boxes are tested at once, so leaves are best far fuller than in a scalar tree.
const CAPACITY: [u32; 2] = [80, 160];
const MAX_DEPTH: u32 = 20;

/// Among a node's boxes, those that stay in it come first, and then those of each child.
const STRADDLING: usize = 0;

pub(super) struct Quadtree<const N: usize> {
    capacity: usize,
    max_depth: u32,
    nodes: List<Node<N>>,
    items: [Scratch<Item<N>>; 2],
    places: Scratch<u8>,
    order: Scratch<u32>,
    parts: Buckets,
    columns: ColumnStore<N>,
    /// A stack of the boxes that reach into each node on the way down.
    guests: List<Item<N>>,
    /// Nodes to visit, each with its parent's part of `guests`.
    pending: Vec<(usize, Range<usize>)>,
}

struct Node<const N: usize> {
    cell: Aabb<N>,
    /// The cell, but without end on the root's outer sides, beyond which outliers lie.
    reach: Aabb<N>,
    depth: u32,
    /// Until it is split, its descendants' too.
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
            places: Scratch::default(),
            order: Scratch::default(),
            parts: Buckets::default(),
            columns: ColumnStore::default(),
            guests: List::default(),
            pending: Vec::with_capacity((tuning.max_depth.unwrap_or(MAX_DEPTH) as usize + 1) << N),
        }
    }

    fn build(&mut self, boxes: &[Aabb<N>]) {
        let [items, _] = self.items.each_mut().map(|items| items.room(boxes.len()));
        (0..).zip(items).zip(boxes).for_each(|((tag, item), &bounds)| *item = Item { bounds, tag });
        self.places.room(boxes.len());
        let reach = Aabb { min: [f32::MIN; N], max: [f32::MAX; N] };
        self.nodes.clear();
        self.nodes.push(Node {
            cell: cube(&inlier_bounds(boxes)),
            reach,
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
        self.nodes.settle();
        self.columns.fill(self.items[0][..boxes.len()].iter().copied());
    }

    /// Counting-sorts a node's boxes among its children, of which it makes those that get any.
    fn split(&mut self, at: usize) {
        let Node { cell, reach, depth, items: Range { start, end }, .. } = self.nodes[at];
        let [items, unsorted] = self.items.each_mut().map(|items| &mut items[start..end]);
        let middle = cell.middle();
        let places = &mut self.places[start..end];
        unsorted.copy_from_slice(items);
        for (place, Item { bounds, .. }) in places.iter_mut().zip(&*unsorted) {
            let sides = |corner: &[f32; N]| -> u8 {
                (0..N).map(|axis| u8::from(corner[axis] >= middle[axis]) << axis).sum()
            };
            *place = (1 + sides(&bounds.min)) * u8::from(sides(&bounds.min) == sides(&bounds.max));
        }
        let order = self.order.room(items.len());
        self.parts.group_few(2 << N, |index| index as u32, |index| places[index as usize].into(), order);
        items.iter_mut().zip(order).for_each(|(item, &mut index)| *item = unsorted[index as usize]);
        let part = |place: usize| start + self.parts.range(place).start..start + self.parts.range(place).end;

        let first_child = self.nodes.len();
        for sides in (0..1 << N).filter(|&sides| !part(1 + sides).is_empty()) {
            let [cell, reach] = [cell, reach].map(|mut half| {
                for axis in 0..N {
                    (if sides >> axis & 1 == 1 { &mut half.min } else { &mut half.max })[axis] = middle[axis];
                }
                half
            });
            let items = part(1 + sides);
            self.nodes.push(Node { cell, reach, depth: depth + 1, items, children: 0..0 });
        }
        self.nodes[at].items.end = part(STRADDLING).end;
        self.nodes[at].children = first_child..self.nodes.len();
    }

    /// Walks down with the guests, who are joined by each node's own boxes if those are to meet each other.
    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, is_within: bool, output: &mut Output<'_>) -> Result<(), OverLimit> {
        let Self { nodes, guests, pending, .. } = self;
        let columns = self.columns.view();
        let mut recorder = Recorder::new(output, columns.tags);
        pending.clear();
        pending.push((0, 0..guests.len()));
        while let Some((at, inherited)) = pending.pop() {
            let node = &nodes[at];
            let first = inherited.end;
            guests.truncate(first);
            guests.extend_from_within(inherited);
            let mut end = first;
            for next in first..guests.len() {
                guests[end] = guests[next];
                end += usize::from(guests[end].bounds.overlaps(&node.reach));
            }
            guests.settle();
            guests.truncate(end);
            for guest in &guests[first..] {
                columns.scan(simd, guest, node.items.clone(), &mut recorder)?;
            }
            if is_within {
                let own = &self.items[0][node.items.clone()];
                for (item, next) in own.iter().zip(node.items.start + 1..) {
                    columns.scan(simd, item, next..node.items.end, &mut recorder)?;
                }
                guests.extend_from_slice(if node.children.is_empty() { &[] } else { own });
            }
            if is_within || end > first {
                pending.extend(node.children.clone().rev().map(|child| (child, first..guests.len())));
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
        self.guests.clear();
        vectorized!(context.simd, simd => self.walk(simd, true, output))
    }

    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.build(boxes);
        self.guests.clear();
        self.guests.extend(as_probes(probes));
        vectorized!(context.simd, simd => self.walk(simd, false, output))
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.nodes.iter().for_each(|node| visit(Cell::new(node.cell, node.depth)));
    }
}
