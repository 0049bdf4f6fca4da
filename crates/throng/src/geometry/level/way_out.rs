//! The faces of a tile map that are inside it, and the shortest way out of it.

use std::array;

use super::{Piece, Tiles};
use crate::math::vector64::Point;

/// A buried shape looks this many cells along each axis for a way out. If there is none, it goes up.
const MAX_DEPTH: i32 = 1024;

#[derive(Clone, Copy)]
pub(crate) struct WayOut<const N: usize> {
    pub axis: usize,
    /// 1 along the axis, or -1 against it.
    pub step: i32,
    /// How far the shape has to go.
    pub depth: f64,
    /// The last solid cell on the way.
    pub last: [i32; N],
}

impl<const N: usize> Tiles<N> {
    /// Whether a face of a `cell` has a solid cell against it.
    pub(crate) fn is_covered(&self, cell: [i32; N], axis: usize, step: i32) -> bool {
        self.contains(moved(cell, axis, step))
    }

    /// Whether all the cells that share a face with this one are solid.
    pub fn is_enclosed(&self, cell: impl Into<[i32; N]>) -> bool {
        let cell = cell.into();
        (0..N).all(|axis| self.is_covered(cell, axis, -1) && self.is_covered(cell, axis, 1))
    }

    /// The way out by the nearest free side, for a shape whose `center` is in a solid cell. `reach` gives how
    /// far the shape trails behind that, for an axis and a step.
    pub(crate) fn way_out(&self, center: Point<N>, reach: impl Fn(usize, i32) -> f64) -> Option<WayOut<N>> {
        let size = self.size();
        let start: [i32; N] = array::from_fn(|axis| libm::floor(center[axis] / f64::from(size[axis])) as i32);
        if !self.contains(start) {
            return None;
        }
        let mut best: Option<WayOut<N>> = None;
        for (axis, step) in [1, 0, 2].into_iter().take(N).flat_map(|axis| [(axis, 1), (axis, -1)]) {
            let depth_to_beat = best.map_or(f64::INFINITY, |best| best.depth);
            let is_inside = |cells: &i32| {
                f64::from(cells - 1) * f64::from(size[axis]) < depth_to_beat
                    && self.is_covered(start, axis, step * cells)
            };
            let cells = (1..MAX_DEPTH).take_while(is_inside).count() as i32;
            let last = moved(start, axis, step * cells);
            let face = Piece::point_of_cell(last, size, [f64::from(step > 0); N])[axis];
            let depth = (face - center[axis]).abs() + reach(axis, step);
            if best.is_none() || cells + 1 < MAX_DEPTH && depth < depth_to_beat {
                best = Some(WayOut { axis, step, depth, last });
            }
        }
        best
    }
}

fn moved<const N: usize>(mut cell: [i32; N], axis: usize, steps: i32) -> [i32; N] {
    cell[axis] = cell[axis].saturating_add(steps);
    cell
}
