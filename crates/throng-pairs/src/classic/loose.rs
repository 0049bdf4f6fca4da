//! A loose quadtree or octree (Thatcher Ulrich, 2000). It is a full tree, in which a node's *loose bounds*
//! are its cell plus a margin.
//!
//! A box keeps its node for as long as it stays within the node's loose bounds. So a query must visit every
//! node whose loose bounds it touches. Boxes are first quantised to an integer lattice, so that no rounding
//! can lose a pair.

use std::{array, ops::Range};

use fearless_simd::Simd;
use throng_exec::{Buckets, List, Scratch, vectorized};

use super::{
    Index,
    bounds::{cube, inlier_bounds, widened},
    columns::{ColumnStore, Columns, Item, as_probes},
    span,
};
use crate::{
    Aabb, Cell, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        extent::longest_side,
        hits::{Output, Recorder},
    },
};

/// The default mean number of boxes in a leaf, in 2D and in 3D.
const CAPACITY: [u32; 2] = [8, 16];
const LOOSENESS: f32 = 1.5;

/// The root is 2^`LATTICE_BITS` lattice steps wide.
const LATTICE_BITS: u32 = 20;

/// On each side, the root is wider than the boxes that it is made for by this fraction of their extent.
const HEADROOM: f64 = 1.0 / 32.0;

/// The number of no node. A node's number is a 1 bit followed by the coordinates of its cell, z first. So the
/// nodes of each level have consecutive numbers, row by row.
const NO_NODE: u32 = 0;

#[derive(Default)]
pub(super) struct LooseTree<const N: usize> {
    tuning: Tuning,
    layout: Layout<N>,
    /// The node of each box.
    box_nodes: List<u32>,
    /// The boxes that need a new node in this update.
    escaped: List<u32>,
    /// The boxes in order of node.
    order: Scratch<u32>,
    nodes: Buckets,
    columns: ColumnStore<N>,
}

/// The tree's position, size and depth, which seldom change.
#[derive(Clone, Copy, Default)]
struct Layout<const N: usize> {
    root: Aabb<N>,
    steps_per_length: f64,
    /// The level of the leaves. The root is at level 0.
    depth: u32,
    /// The root's margin, in lattice steps. It halves with each level.
    margin: i32,
    /// The number of boxes that the layout was made for.
    count: usize,
}

/// A box in lattice steps, clamped to the root.
#[derive(Clone, Copy)]
struct LatticeBox<const N: usize> {
    min: [i32; N],
    max: [i32; N],
}

impl<const N: usize> Layout<N> {
    fn new(bounds: &Aabb<N>, count: usize, tuning: &Tuning) -> Self {
        let root = cube(&widened(bounds, HEADROOM * longest_side(bounds)));
        let leaves = count.div_ceil(tuning.capacity.unwrap_or(CAPACITY[N - 2]) as usize);
        Self {
            root,
            steps_per_length: f64::from(1 << LATTICE_BITS) / longest_side(&root),
            depth: leaves
                .next_power_of_two()
                .ilog2()
                .div_ceil(N as u32)
                .min(tuning.max_depth.unwrap_or(u32::MAX)),
            margin: ((tuning.looseness.unwrap_or(LOOSENESS) - 1.0) * (1 << (LATTICE_BITS - 1)) as f32) as i32,
            count,
        }
    }

    /// Whether the layout is still good enough for `count` boxes within `bounds`. The test is lenient,
    /// because a new layout places every box again.
    fn suits(&self, bounds: &Aabb<N>, count: usize) -> bool {
        let side = longest_side(&self.root);
        (self.count / 2..=2 * self.count).contains(&count)
            && widened(&self.root, side / 8.0).contains(bounds)
            && side <= 2.0 * longest_side(bounds)
    }

    #[inline(always)]
    fn quantise(&self, bounds: &Aabb<N>) -> LatticeBox<N> {
        let step = |corner: &[f32; N], axis: usize| {
            let from_edge = f64::from(corner[axis]) - f64::from(self.root.min[axis]);
            ((from_edge * self.steps_per_length) as i32).clamp(0, (1 << LATTICE_BITS) - 1)
        };
        LatticeBox {
            min: array::from_fn(|axis| step(&bounds.min, axis)),
            max: array::from_fn(|axis| step(&bounds.max, axis)),
        }
    }

    /// Whether the box lies within the node's loose bounds.
    #[inline(always)]
    fn holds(&self, node: u32, quantised: &LatticeBox<N>) -> bool {
        let (level, cell) = level_and_cell::<N>(node);
        let shift = LATTICE_BITS - level;
        let margin = self.margin >> level;
        (0..N).fold(true, |all, axis| {
            all & (quantised.min[axis] + margin >= cell[axis] << shift)
                & (quantised.max[axis] - margin < (cell[axis] + 1) << shift)
        })
    }

    /// Whether a box may stay in its node: it lies within the loose bounds, and is not so small that a child
    /// is certain to hold it.
    #[inline(always)]
    fn may_keep(&self, node: u32, quantised: &LatticeBox<N>) -> bool {
        let (level, _) = level_and_cell::<N>(node);
        self.holds(node, quantised)
            && (level == self.depth
                || (0..N).any(|axis| quantised.max[axis] - quantised.min[axis] >= self.margin >> level))
    }

    /// The deepest node whose cell contains the box's centre and whose loose bounds contain the box.
    fn best_node(&self, quantised: &LatticeBox<N>) -> u32 {
        let at = |level: u32| {
            node_number(
                level,
                array::from_fn::<_, N, _>(|axis| {
                    (quantised.min[axis] + quantised.max[axis]) >> (1 + LATTICE_BITS - level)
                }),
            )
        };
        (1..=self.depth).rev().map(at).find(|&node| self.holds(node, quantised)).unwrap_or(at(0))
    }
}

/// The number of the node at `level` and `cell`. See [`NO_NODE`].
#[inline(always)]
fn node_number<const N: usize>(level: u32, cell: [i32; N]) -> u32 {
    cell.iter().rev().fold(1, |above: u32, &coordinate| above << level | coordinate as u32)
}

/// A node's level and cell.
#[inline(always)]
fn level_and_cell<const N: usize>(node: u32) -> (u32, [i32; N]) {
    let level = node.ilog2() / N as u32;
    (level, array::from_fn(|axis| (node >> (axis as u32 * level) & ((1 << level) - 1)) as i32))
}

impl<const N: usize> LooseTree<N> {
    pub fn new(tuning: Tuning) -> Self {
        Self { tuning, ..Self::default() }
    }

    fn update(&mut self, boxes: &[Aabb<N>]) {
        let bounds = inlier_bounds(boxes);
        if !self.layout.suits(&bounds, boxes.len()) {
            self.layout = Layout::new(&bounds, boxes.len(), &self.tuning);
            self.box_nodes.clear();
        }
        let Self { layout, box_nodes, escaped, .. } = self;
        let has_shrunk = box_nodes.len() > boxes.len();
        box_nodes.resize(boxes.len(), NO_NODE);
        box_nodes.fit_capacity();
        escaped.clear();
        escaped.reserve_for(boxes.len());
        for (index, (&node, bounds)) in (0..).zip(box_nodes.iter().zip(boxes)) {
            if node == NO_NODE || !layout.may_keep(node, &layout.quantise(bounds)) {
                escaped.push(index);
            }
        }
        for &index in escaped.iter() {
            box_nodes[index as usize] = layout.best_node(&layout.quantise(&boxes[index as usize]));
        }
        let order = self.order.room(boxes.len());
        if has_shrunk || !escaped.is_empty() {
            let node = |index: u32| box_nodes[index as usize] as usize;
            self.nodes.group(2 << (N as u32 * layout.depth), 0..boxes.len() as u32, node, order);
        }
        self.columns.fill(order.iter().map(|&tag| Item { bounds: boxes[tag as usize], tag }));
    }

    /// The positions of a level's boxes.
    fn on_level(&self, level: u32) -> Range<usize> {
        let first = 1 << (N as u32 * level);
        self.nodes.span(first, 2 * first - 1)
    }

    /// A bit for each level that has boxes.
    fn levels_in_use(&self) -> u32 {
        (0..=self.layout.depth)
            .filter(|&level| !self.on_level(level).is_empty())
            .map(|level| 1 << level)
            .sum()
    }

    /// Tests `own` against the boxes on `levels` that come at position `from` or later.
    #[inline(always)]
    fn query<S: Simd>(
        &self,
        simd: S,
        columns: &Columns<'_, N>,
        own: &Item<N>,
        (mut levels, from): (u32, usize),
        recorder: &mut Recorder<'_, '_>,
    ) -> Result<(), OverLimit> {
        let quantised = self.layout.quantise(&own.bounds);
        while levels != 0 {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let cell = |step: i32| (step >> (LATTICE_BITS - level)).clamp(0, (1 << level) - 1);
            let margin = self.layout.margin >> level;
            let first: [i32; N] = array::from_fn(|axis| cell(quantised.min[axis] - margin));
            let last: [i32; N] = array::from_fn(|axis| cell(quantised.max[axis] + margin));
            for z in span(first, last, 2) {
                for y in span(first, last, 1) {
                    let row = node_number(level, array::from_fn::<_, N, _>(|axis| [0, y, z][axis])) as usize;
                    let found = self.nodes.span(row + first[0] as usize, row + last[0] as usize);
                    if found.end > from {
                        columns.scan(simd, own, found.start.max(from)..found.end, recorder)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl<const N: usize> Index<N> for LooseTree<N> {
    /// The boxes are sorted from the root down, and each is tested only against those after it.
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.update(boxes);
        let levels = self.levels_in_use();
        vectorized!(context.simd, simd => {
            let columns = self.columns.view();
            let mut recorder = Recorder::new(output, columns.tags);
            for level in 0..=self.layout.depth {
                for at in self.on_level(level) {
                    let from_this_level = levels >> level << level;
                    self.query(simd, &columns, &columns.item(at), (from_this_level, at + 1), &mut recorder)?;
                }
            }
            recorder.flush(simd)
        })
    }

    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.update(boxes);
        let levels = self.levels_in_use();
        vectorized!(context.simd, simd => {
            let columns = self.columns.view();
            let mut recorder = Recorder::new(output, columns.tags);
            for probe in as_probes(probes) {
                self.query(simd, &columns, &probe, (levels, 0), &mut recorder)?;
            }
            recorder.flush(simd)
        })
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        let root = &self.layout.root;
        for node in
            (1..2 << (N as u32 * self.layout.depth)).filter(|&node| !self.nodes.range(node).is_empty())
        {
            let (level, cell) = level_and_cell::<N>(node as u32);
            let side = longest_side(root) / f64::from(1 << level);
            let corner = |far: i32| {
                array::from_fn(|axis| f64::from(root.min[axis]) + side * f64::from(cell[axis] + far))
            };
            visit(Cell::new(Aabb::saturated(corner(0), corner(1)), level));
        }
    }
}
