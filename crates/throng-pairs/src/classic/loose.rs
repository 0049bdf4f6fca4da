//! A loose quadtree or octree (Thatcher Ulrich, 2000): a full tree whose nodes reach past their cells by a margin.
//!
//! A box keeps its node for as long as it stays within that reach. So a search must look into every node
//! whose reach a box touches, and not just its own. All this is worked out in whole steps of a lattice,
//! where no rounding can lose a pair.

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
        hits::{Output, Recorder},
        spread::longest_side,
    },
};

/// For 2D and 3D.
const CAPACITY: [u32; 2] = [8, 16];
const LOOSENESS: f32 = 1.5;

/// The root is 2^this steps wide.
const STEP_BITS: u32 = 20;

/// The root is this share wider on each side than the boxes that it is made for.
const HEADROOM: f64 = 1.0 / 32.0;

/// No node has this number. That of a node is a 1 above the coordinates of its cell, z first, so each level's
/// nodes lie together and in rows.
const HOMELESS: u32 = 0;

#[derive(Default)]
pub(super) struct LooseTree<const N: usize> {
    tuning: Tuning,
    shape: Shape<N>,
    /// Each box's node.
    homes: List<u32>,
    /// The boxes that have left theirs.
    strays: List<u32>,
    /// The boxes in order of node.
    order: Scratch<u32>,
    nodes: Buckets,
    columns: ColumnStore<N>,
}

/// The fixed part of the tree.
#[derive(Clone, Copy, Default)]
struct Shape<const N: usize> {
    root: Aabb<N>,
    steps_per_length: f64,
    /// Of the leaves.
    depth: u32,
    /// Of the root, in steps. It halves with each level.
    margin: i32,
    /// The number of boxes that it was made for.
    count: usize,
}

/// The steps in which a box has its corners. Beyond the root, a box is in the nearest.
#[derive(Clone, Copy)]
struct Steps<const N: usize> {
    min: [i32; N],
    max: [i32; N],
}

impl<const N: usize> Shape<N> {
    fn new(territory: &Aabb<N>, count: usize, tuning: &Tuning) -> Self {
        let root = cube(&widened(territory, HEADROOM * longest_side(territory)));
        let leaves = count.div_ceil(tuning.capacity.unwrap_or(CAPACITY[N - 2]) as usize);
        Self {
            root,
            steps_per_length: f64::from(1 << STEP_BITS) / longest_side(&root),
            depth: leaves
                .next_power_of_two()
                .ilog2()
                .div_ceil(N as u32)
                .min(tuning.max_depth.unwrap_or(u32::MAX)),
            margin: ((tuning.looseness.unwrap_or(LOOSENESS) - 1.0) * (1 << (STEP_BITS - 1)) as f32) as i32,
            count,
        }
    }

    /// The tree is made anew only once the world is far from the one that it was made for.
    fn suits(&self, territory: &Aabb<N>, count: usize) -> bool {
        let side = longest_side(&self.root);
        (self.count / 2..=2 * self.count).contains(&count)
            && widened(&self.root, side / 8.0).contains(territory)
            && side <= 2.0 * longest_side(territory)
    }

    #[inline(always)]
    fn steps(&self, bounds: &Aabb<N>) -> Steps<N> {
        let step = |corner: &[f32; N], axis: usize| {
            let from_edge = f64::from(corner[axis]) - f64::from(self.root.min[axis]);
            ((from_edge * self.steps_per_length) as i32).clamp(0, (1 << STEP_BITS) - 1)
        };
        Steps {
            min: array::from_fn(|axis| step(&bounds.min, axis)),
            max: array::from_fn(|axis| step(&bounds.max, axis)),
        }
    }

    #[inline(always)]
    fn holds(&self, node: u32, steps: &Steps<N>) -> bool {
        let (level, cell) = locate::<N>(node);
        let shift = STEP_BITS - level;
        let margin = self.margin >> level;
        (0..N).fold(true, |all, axis| {
            all & (steps.min[axis] + margin >= cell[axis] << shift)
                & (steps.max[axis] - margin < (cell[axis] + 1) << shift)
        })
    }

    /// Whether the box is in the node's reach, and not so small that any child would hold it.
    #[inline(always)]
    fn keeps(&self, node: u32, steps: &Steps<N>) -> bool {
        let (level, _) = locate::<N>(node);
        self.holds(node, steps)
            && (level == self.depth
                || (0..N).any(|axis| steps.max[axis] - steps.min[axis] >= self.margin >> level))
    }

    /// The deepest node that holds the box, of those that its middle is in.
    fn place(&self, steps: &Steps<N>) -> u32 {
        let at = |level: u32| {
            number(
                level,
                array::from_fn::<_, N, _>(|axis| {
                    (steps.min[axis] + steps.max[axis]) >> (1 + STEP_BITS - level)
                }),
            )
        };
        (1..=self.depth).rev().map(at).find(|&node| self.holds(node, steps)).unwrap_or(at(0))
    }
}

#[inline(always)]
fn number<const N: usize>(level: u32, cell: [i32; N]) -> u32 {
    cell.iter().rev().fold(1, |above: u32, &coordinate| above << level | coordinate as u32)
}

/// A node's level and cell.
#[inline(always)]
fn locate<const N: usize>(node: u32) -> (u32, [i32; N]) {
    let level = node.ilog2() / N as u32;
    (level, array::from_fn(|axis| (node >> (axis as u32 * level) & ((1 << level) - 1)) as i32))
}

impl<const N: usize> LooseTree<N> {
    pub fn new(tuning: Tuning) -> Self {
        Self { tuning, ..Self::default() }
    }

    fn update(&mut self, boxes: &[Aabb<N>]) {
        let territory = inlier_bounds(boxes);
        if !self.shape.suits(&territory, boxes.len()) {
            self.shape = Shape::new(&territory, boxes.len(), &self.tuning);
            self.homes.clear();
        }
        let Self { shape, homes, strays, .. } = self;
        let has_shrunk = homes.len() > boxes.len();
        homes.resize(boxes.len(), HOMELESS);
        homes.settle();
        strays.clear();
        strays.plan_for(boxes.len());
        for (index, (&home, bounds)) in (0..).zip(homes.iter().zip(boxes)) {
            if home == HOMELESS || !shape.keeps(home, &shape.steps(bounds)) {
                strays.push(index);
            }
        }
        for &index in strays.iter() {
            homes[index as usize] = shape.place(&shape.steps(&boxes[index as usize]));
        }
        let order = self.order.room(boxes.len());
        if has_shrunk || !strays.is_empty() {
            let home = |index: u32| homes[index as usize] as usize;
            self.nodes.group(2 << (N as u32 * shape.depth), 0..boxes.len() as u32, home, order);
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
        (0..=self.shape.depth).filter(|&level| !self.on_level(level).is_empty()).map(|level| 1 << level).sum()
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
        let steps = self.shape.steps(&own.bounds);
        while levels != 0 {
            let level = levels.trailing_zeros();
            levels &= levels - 1;
            let cell = |step: i32| (step >> (STEP_BITS - level)).clamp(0, (1 << level) - 1);
            let margin = self.shape.margin >> level;
            let first: [i32; N] = array::from_fn(|axis| cell(steps.min[axis] - margin));
            let last: [i32; N] = array::from_fn(|axis| cell(steps.max[axis] + margin));
            for z in span(first, last, 2) {
                for y in span(first, last, 1) {
                    let row = number(level, array::from_fn::<_, N, _>(|axis| [0, y, z][axis])) as usize;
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
    /// Boxes lie from the root down, and each looks for those after it.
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
            for level in 0..=self.shape.depth {
                for at in self.on_level(level) {
                    self.query(simd, &columns, &columns.item(at), (levels >> level << level, at + 1), &mut recorder)?;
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
        let root = &self.shape.root;
        for node in (1..2 << (N as u32 * self.shape.depth)).filter(|&node| !self.nodes.range(node).is_empty())
        {
            let (level, cell) = locate::<N>(node as u32);
            let side = longest_side(root) / f64::from(1 << level);
            let corner = |far: i32| {
                array::from_fn(|axis| f64::from(root.min[axis]) + side * f64::from(cell[axis] + far))
            };
            visit(Cell::new(Aabb::saturated(corner(0), corner(1)), level));
        }
    }
}
