//! Sweep and prune: sort the boxes along one axis, and test each against those that begin before it ends.

use fearless_simd::Simd;
use throng_exec::{LANES, List, vectorized};

use super::{
    Index,
    columns::{ColumnStore, Columns, Item},
};
use crate::{
    Aabb, Cell, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        extent::{central_bounds, side},
        hits::{Output, Recorder},
        tag::SECOND_SET,
    },
    ring::SizeEstimator,
};

/// The axis is chosen again after this many calls, and whenever the boxes needed a full sort.
const CALLS_PER_CHOICE: u32 = 64;

/// A change of axis costs a full sort, so another axis must be better by this factor.
const HYSTERESIS: f64 = 1.25;

/// With more than this many moves for each box, an insertion sort is slower than a full sort.
const MOVES_PER_BOX: usize = 32;

#[derive(Default)]
pub(super) struct SweepAndPrune<const N: usize> {
    axis: usize,
    /// The calls left until the axis is chosen again, or `None` if the user has fixed the axis.
    calls_until_choice: Option<u32>,
    size_estimator: SizeEstimator,
    /// The sorted boxes, and the sorted probes.
    sets: [SortedSet<N>; 2],
}

/// One set of boxes, in order along the axis.
#[derive(Default)]
struct SortedSet<const N: usize> {
    /// Each box's low edge and index.
    order: List<(f32, u32)>,
    columns: ColumnStore<N>,
}

impl<const N: usize> SortedSet<N> {
    /// Sorts `boxes` along `axis`, starting from the last order, and tags each with `flag`. Returns whether
    /// an insertion sort was enough.
    fn sort(&mut self, boxes: &[Aabb<N>], axis: usize, flag: u32) -> bool {
        let old_count = self.order.len();
        if old_count > boxes.len() {
            self.order.retain(|&(_, index)| (index as usize) < boxes.len());
        }
        self.order.extend((old_count..boxes.len()).map(|index| (0.0, index as u32)));
        self.order.fit_capacity();
        self.order.iter_mut().for_each(|(edge, index)| *edge = boxes[*index as usize].min[axis]);
        let was_nearly_sorted = insertion_sort(&mut self.order);
        if !was_nearly_sorted {
            self.order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        }
        self.columns.fill(
            self.order.iter().map(|&(_, index)| Item { bounds: boxes[index as usize], tag: index | flag }),
        );
        was_nearly_sorted
    }
}

/// Sorts `order` if it is nearly sorted already. Otherwise it stops early and returns false.
fn insertion_sort(order: &mut [(f32, u32)]) -> bool {
    let mut moves_left = MOVES_PER_BOX * order.len();
    for next in 1..order.len() {
        let own = order[next];
        let mut at = next;
        while at > 0 && order[at - 1].0 > own.0 {
            order[at] = order[at - 1];
            at -= 1;
        }
        order[at] = own;
        let Some(left) = moves_left.checked_sub(next - at) else { return false };
        moves_left = left;
    }
    true
}

impl<const N: usize> SweepAndPrune<N> {
    pub fn new(tuning: Tuning) -> Self {
        Self {
            axis: tuning.axis.unwrap_or(0),
            calls_until_choice: tuning.axis.is_none().then_some(0),
            ..Self::default()
        }
    }

    fn update(&mut self, boxes: &[Aabb<N>]) {
        if self.calls_until_choice == Some(0) {
            self.choose_axis(boxes);
        }
        let axis = self.axis;
        if !self.sets[0].sort(boxes, axis, 0) && self.calls_until_choice.is_some() {
            self.choose_axis(boxes);
            if self.axis != axis {
                self.sets[0].sort(boxes, self.axis, 0);
            }
        }
        self.calls_until_choice = self.calls_until_choice.map(|calls| calls - 1);
    }

    /// Chooses the axis along which the world is longest, measured in typical box sizes.
    fn choose_axis(&mut self, boxes: &[Aabb<N>]) {
        let world = central_bounds(boxes.len(), |index| &boxes[index]);
        let size = self.size_estimator.typical_size(boxes);
        let length = |axis: usize| {
            side(&world, axis) / f64::from(size[axis]) * if axis == self.axis { HYSTERESIS } else { 1.0 }
        };
        self.axis =
            (0..N).fold(self.axis, |best, axis| if length(axis) > length(best) { axis } else { best });
        self.calls_until_choice = Some(CALLS_PER_CHOICE);
    }
}

/// Tests `own` against `others` from position `at` on, for as long as they begin before it ends.
#[inline(always)]
fn sweep<S: Simd, const N: usize>(
    simd: S,
    axis: usize,
    own: &Item<N>,
    (others, mut at): (&Columns<'_, N>, usize),
    recorder: &mut Recorder<'_, '_>,
) -> Result<(), OverLimit> {
    let edges = others.min[axis];
    let end = own.bounds.max[axis];
    loop {
        others.scan(simd, own, at..at + LANES, recorder)?;
        if edges[at + LANES - 1] > end {
            return Ok(());
        }
        at += LANES;
    }
}

impl<const N: usize> Index<N> for SweepAndPrune<N> {
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.update(boxes);
        vectorized!(context.simd, simd => {
            let columns = self.sets[0].columns.view();
            let mut recorder = Recorder::new(output, columns.tags);
            for at in 0..columns.len {
                sweep(simd, self.axis, &columns.item(at), (&columns, at + 1), &mut recorder)?;
            }
            recorder.flush(simd)
        })
    }

    /// A pair is found from the box that begins first, or on a tie from the box of the first set.
    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.update(boxes);
        let axis = self.axis;
        self.sets[1].sort(probes, axis, SECOND_SET);
        vectorized!(context.simd, simd => {
            for side in 0..2 {
                let own = self.sets[side].columns.view();
                let others = self.sets[1 - side].columns.view();
                let mut recorder = Recorder::new(output, others.tags);
                let mut from = 0;
                for at in 0..own.len {
                    let edge = own.min[axis][at];
                    while others.min[axis][from] < edge || (side == 1 && others.min[axis][from] == edge) {
                        from += 1;
                    }
                    sweep(simd, axis, &own.item(at), (&others, from), &mut recorder)?;
                }
                recorder.flush(simd)?;
            }
            Ok(())
        })
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        let columns = self.sets[0].columns.view();
        let boxes = (0..columns.len).map(|at| columns.item(at).bounds);
        let corner = boxes.clone().fold(Aabb::EMPTY, |all, bounds| all.union(&bounds)).min;
        for Aabb { min, max } in boxes {
            let mut interval = Aabb { min: corner, max: corner };
            (interval.min[self.axis], interval.max[self.axis]) = (min[self.axis], max[self.axis]);
            visit(Cell::new(interval, 0));
        }
    }
}
