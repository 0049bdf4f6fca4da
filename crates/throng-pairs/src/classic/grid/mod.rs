//! Uniform grids, dense or hashed, filled by counting sort on each call.
//!
//! Boxes that are too large for one level's cells go to a coarser level, and each of them queries the finer
//! levels.

mod level;
mod table;

use std::array;

use fearless_simd::Simd;
use throng_exec::{greater, grow_to, vectorized};

pub(super) use self::table::{Dense, Hashed};
use self::{
    level::{Level, Store},
    table::Table,
};
use super::{Index, columns::as_probes};
use crate::{
    Aabb, Cell, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        hits::{Output, Recorder},
        set::{Set, Subset},
    },
    ring::SizeEstimator,
};

/// The default size of a cell, in typical box sizes. Eight boxes are tested at once, so cells are best a few
/// boxes wide.
const CELL_SIZE: f64 = 3.0;

/// Each level's cells are at least this many times as wide as those of the level before.
const COARSENING: f64 = 2.0;

/// The most levels. The last level has a single infinite cell, which takes all the remaining boxes.
const MAX_LEVELS: usize = 24;

pub(super) struct Grids<const N: usize, T> {
    cell_size: Option<f32>,
    size_estimator: SizeEstimator,
    /// The levels, from the finest to the coarsest.
    levels: Vec<Level<N, T>>,
    stores: Vec<Store<N>>,
    /// For each level, the boxes that were too large for it.
    leftovers: Vec<Subset<N>>,
}

impl<const N: usize, T: Table<N>> Grids<N, T> {
    pub fn new(tuning: Tuning) -> Self {
        Self {
            cell_size: tuning.cell_size,
            size_estimator: SizeEstimator::default(),
            levels: Vec::with_capacity(MAX_LEVELS),
            stores: Vec::new(),
            leftovers: Vec::new(),
        }
    }

    #[inline(always)]
    fn fill(&mut self, boxes: &[Aabb<N>]) {
        self.levels.clear();
        for depth in 0..MAX_LEVELS {
            let (leftover, earlier) =
                grow_to(&mut self.leftovers, depth + 1).split_last_mut().expect("there is one");
            let set = earlier.last().map_or(Set::whole(boxes), Subset::as_set);
            let cell_size = match (self.levels.last(), self.cell_size) {
                _ if depth + 1 == MAX_LEVELS => [f64::INFINITY; N],
                (None, Some(size)) => [size.into(); N],
                (finer, _) => {
                    let typical = self.size_estimator.typical_size(set.boxes);
                    let least = |axis: usize| finer.map_or(0.0, |finer| COARSENING * finer.cell_size[axis]);
                    array::from_fn(|axis| greater(CELL_SIZE * f64::from(typical[axis]), least(axis)))
                }
            };
            let store = &mut grow_to(&mut self.stores, depth + 1)[depth];
            self.levels.push(Level::fill(set, cell_size, store));
            if store.oversize.is_empty() {
                return;
            }
            leftover.take(set, store.oversize.iter().map(|&index| index as usize));
        }
    }

    /// Finds the pairs between `boxes` and `probes`, or if there are no probes, the pairs within `boxes`.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.fill(boxes);
        for (depth, level) in self.levels.iter().enumerate() {
            let level = level.view(&self.stores[depth]);
            let mut recorder = Recorder::new(output, level.columns.tags);
            if probes.is_empty() {
                level.within(simd, &mut recorder)?;
                for larger in
                    self.stores[depth + 1..self.levels.len()].iter().map(|store| store.columns.view())
                {
                    for at in 0..larger.len {
                        level.query(simd, &larger.item(at), &mut recorder)?;
                    }
                }
            }
            for probe in as_probes(probes) {
                level.query(simd, &probe, &mut recorder)?;
            }
            recorder.flush(simd)?;
        }
        Ok(())
    }
}

impl<const N: usize, T: Table<N>> Index<N> for Grids<N, T> {
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.between(context, boxes, &[], output)
    }

    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        vectorized!(context.simd, simd => self.search(simd, boxes, probes, output))
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        for (depth, (level, store)) in (0..).zip(self.levels.iter().zip(&self.stores).rev()) {
            level.view(store).for_each_cell(depth, visit);
        }
    }
}
