//! One level of a hierarchical grid. It holds the boxes that touch at most two cells on each axis.
//!
//! Each box is stored once, in the cell of its lowest corner. So the boxes that overlap a query are stored in
//! the cells that the query touches, or one cell lower on some axes.

use std::{array, ops::Range};

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::{Buckets, LANES, List, Scratch};

use super::table::{Table, grid_of, row_key};
use crate::{
    Aabb, Cell,
    classic::{
        columns::{ColumnStore, Columns, Item},
        span,
    },
    error::OverLimit,
    kernel::{
        grid::{CellRange, Grid},
        hits::Recorder,
        set::Set,
    },
};

/// In a query of this many rows, two rows could have the same [`row_key`]. Such a query tests every box
/// instead.
const MAX_ROWS: usize = 1 << 16;

/// The memory of a level.
#[derive(Default)]
pub(super) struct Store<const N: usize> {
    /// The slot and the index of each box that fits, before and after sorting.
    binned: [Scratch<[u32; 2]>; 2],
    /// The indexes of the boxes that are too large for this level.
    pub oversize: List<u32>,
    slots: Buckets,
    /// The number of slots reserved. It is twice the number needed, because a table doubles when the boxes
    /// spread only a little.
    slot_capacity: usize,
    pub columns: ColumnStore<N>,
    /// In a hashed grid, each box's [`row_key`].
    rows: Scratch<u32>,
}

pub(super) struct Level<const N: usize, T> {
    pub cell_size: [f64; N],
    grid: Grid<N>,
    table: T,
    mask: u32,
}

/// A level together with the boxes in its [`Store`].
pub(super) struct LevelView<'a, const N: usize, T> {
    level: &'a Level<N, T>,
    slots: &'a Buckets,
    pub columns: Columns<'a, N>,
    rows: &'a [u32],
}

impl<const N: usize, T: Table<N>> Level<N, T> {
    #[inline(always)]
    pub fn fill(set: Set<'_, N>, mut cell_size: [f64; N], store: &mut Store<N>) -> Self {
        let table = T::new(set.boxes, &mut cell_size);
        let level = Self { cell_size, grid: grid_of(cell_size), mask: table.slot_count() as u32 - 1, table };
        let [binned, sorted] = store.binned.each_mut().map(|binned| binned.room(set.len()));
        let mut count = 0;
        store.oversize.clear();
        for (index, bounds) in (0..).zip(set.boxes) {
            let CellRange { first, extra } = level.grid.cell_range(bounds);
            if extra.iter().all(|&extra| extra <= 1) {
                let [x, y, z] = level.coordinates(first.map(|cell| cell as i32));
                binned[count] = [level.slot(level.table.row_start(y, z), x) as u32, index];
                count += 1;
            } else {
                store.oversize.push(index);
            }
        }
        store.oversize.fit_capacity();
        if level.table.slot_count() > store.slot_capacity {
            store.slot_capacity = 2 * level.table.slot_count();
            store.slots.reserve(store.slot_capacity);
        }
        store.slots.group(
            level.table.slot_count(),
            binned[..count].iter().copied(),
            |[slot, _]| slot as usize,
            sorted,
        );
        let item =
            |&[_, index]: &[u32; 2]| Item { bounds: set.boxes[index as usize], tag: set.id(index as usize) };
        store.columns.fill(sorted[..count].iter().map(item));
        if T::IS_HASHED {
            let columns = store.columns.view();
            for (at, row) in store.rows.room(count + LANES)[..count].iter_mut().enumerate() {
                let [_, y, z] = level.coordinates(level.cell(&columns.item(at).bounds.min));
                *row = row_key(y, z);
            }
        }
        level
    }

    #[inline(always)]
    pub fn view<'a>(&'a self, store: &'a Store<N>) -> LevelView<'a, N, T> {
        LevelView { level: self, slots: &store.slots, columns: store.columns.view(), rows: &store.rows }
    }

    #[inline(always)]
    fn cell(&self, point: &[f32; N]) -> [i32; N] {
        array::from_fn(|axis| self.grid.cell(axis, point[axis]) as i32)
    }

    #[inline(always)]
    fn coordinates(&self, cell: [i32; N]) -> [i32; 3] {
        array::from_fn(|axis| if axis < N { self.table.coordinate(axis, cell[axis]) } else { 0 })
    }

    /// The first and the last cell that can hold a box that overlaps `bounds`.
    #[inline(always)]
    fn candidate_cells(&self, bounds: &Aabb<N>) -> ([i32; 3], [i32; 3]) {
        (
            self.coordinates(self.cell(&bounds.min).map(|cell| cell - 1)),
            self.coordinates(self.cell(&bounds.max)),
        )
    }

    #[inline(always)]
    fn slot(&self, row_start: u32, x: i32) -> usize {
        (row_start.wrapping_add(x as u32) & self.mask) as usize
    }
}

impl<const N: usize, T: Table<N>> LevelView<'_, N, T> {
    /// Finds the pairs within this level. Each box is tested only against later boxes of its own row and
    /// against later rows, so each pair is found once.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, recorder: &mut Recorder<'_, '_>) -> Result<(), OverLimit> {
        for at in 0..self.columns.len {
            let own = self.columns.item(at);
            let (first, last) = self.level.candidate_cells(&own.bounds);
            let [x, y, z] = self.level.coordinates(self.level.cell(&own.bounds.min));
            self.scan_row(simd, &own, [x, last[0], y, z], Some(at + 1), recorder)?;
            if last[1] > y {
                self.scan_row(simd, &own, [first[0], last[0], last[1], z], None, recorder)?;
            }
            if last[2] > z {
                for y in span(first, last, 1) {
                    self.scan_row(simd, &own, [first[0], last[0], y, last[2]], None, recorder)?;
                }
            }
        }
        Ok(())
    }

    /// Tests a box of any size against those of this level.
    #[inline(always)]
    pub fn query<S: Simd>(
        &self,
        simd: S,
        own: &Item<N>,
        recorder: &mut Recorder<'_, '_>,
    ) -> Result<(), OverLimit> {
        let (first, last) = self.level.candidate_cells(&own.bounds);
        let rows = span(first, last, 1).len().saturating_mul(span(first, last, 2).len());
        if rows >= MAX_ROWS.min(self.columns.len / LANES) || (last[0] - first[0]) as u32 > self.level.mask {
            return self.columns.scan(simd, own, 0..self.columns.len, recorder);
        }
        for z in span(first, last, 2) {
            for y in span(first, last, 1) {
                self.scan_row(simd, own, [first[0], last[0], y, z], None, recorder)?;
            }
        }
        Ok(())
    }

    /// Tests `own` against cells `first..=last` of the row at `y` and `z`. If `from` is given, the test
    /// starts at that position instead of at the start of the first cell.
    #[inline(always)]
    fn scan_row<S: Simd>(
        &self,
        simd: S,
        own: &Item<N>,
        [first, last, y, z]: [i32; 4],
        from: Option<usize>,
        recorder: &mut Recorder<'_, '_>,
    ) -> Result<(), OverLimit> {
        let row_start = self.level.table.row_start(y, z);
        let Range { start, mut end } =
            self.slots.span(self.level.slot(row_start, first), self.level.slot(row_start, last));
        let is_in_row = |at: usize| {
            if T::IS_HASHED {
                u32x8::from_slice(simd, &self.rows[at..at + LANES]).simd_eq(row_key(y, z))
            } else {
                mask32x8::splat(simd, true)
            }
        };
        // The range may wrap round the end of the table, and is then scanned in two parts.
        if T::IS_HASHED && self.level.slot(row_start, last) < self.level.slot(row_start, first) {
            self.columns.scan_where(simd, own, 0..end, is_in_row, recorder)?;
            end = self.columns.len;
        }
        self.columns.scan_where(simd, own, from.unwrap_or(start)..end, is_in_row, recorder)
    }

    pub fn for_each_cell(&self, depth: u32, visit: &mut dyn FnMut(Cell<N>)) {
        let size = self.level.cell_size;
        let corner = |at: usize| self.columns.item(at).bounds.min;
        for Range { start, end } in (0..=self.level.mask).map(|slot| self.slots.range(slot as usize)) {
            let cell = |at: usize| self.level.cell(&corner(at));
            for at in (start..end).filter(|&at| (start..at).rev().all(|earlier| cell(earlier) != cell(at))) {
                let edge = |side: f64| {
                    array::from_fn(|axis| {
                        ((f64::from(corner(at)[axis]) / size[axis]).round_ties_even() + side) * size[axis]
                    })
                };
                visit(Cell::new(Aabb::saturated(edge(-0.5), edge(0.5)), depth));
            }
        }
    }
}
