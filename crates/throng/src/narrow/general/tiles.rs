//! A tile map as the narrow phase sees it: the faces between its solid and its free cells.

use std::array;

use super::touch::SurfacePoint;
use crate::{
    geometry::{Convex, Geometry, PartId, Piece, PlacedLevel},
    math::{
        dot,
        vector64::{Point, add_scaled, between},
    },
};

/// A buried shape looks this many cells along each axis for a way out. If there is none, it goes up.
const MAX_DEPTH: i32 = 1024;

/// Visits the facets of those faces of a solid `cell` that are free and that look towards `center`. Their
/// corners are in the map's frame.
pub(super) fn for_each_facet<const N: usize, D: Geometry<N>>(
    level: &PlacedLevel<'_, N, D>,
    cell: [i32; N],
    center: Point<N>,
    mut visit: impl FnMut([Point<N>; N]),
) {
    let tiles = level.level.as_tiles().expect("only a tile map has cells");
    let center = level.frame.local_point(center);
    let [low, high] = [0.0, 1.0].map(|end| Piece::point_of_cell(cell, tiles.size(), [end; N]));
    for axis in (0..N).filter(|&axis| !(low[axis]..high[axis]).contains(&center[axis])) {
        let (step, height) = if center[axis] < low[axis] { (-1, low[axis]) } else { (1, high[axis]) };
        if tiles.contains(moved(cell, axis, step)) {
            continue;
        }
        let corner = |ends: [usize; 2]| {
            array::from_fn(|other| match (other + N - axis) % N {
                0 => height,
                along => [low, high][ends[along - 1]][other],
            })
        };
        for half in [[[0, 0], [1, 0], [0, 1]], [[1, 1], [0, 1], [1, 0]]].into_iter().take(N - 1) {
            visit(array::from_fn(|index| corner(half[index])));
        }
    }
}

/// If a shape's `center` is in a solid cell, returns the contact that pushes it out by the nearest free side:
/// its normal, its point and the last cell on the way.
pub(super) fn way_out<'a, const N: usize, D: Geometry<N>>(
    level: &PlacedLevel<'a, N, D>,
    hull: &D::Hull<'a>,
    center: Point<N>,
) -> Option<(Point<N>, SurfacePoint<N>, PartId)> {
    let tiles = level.level.as_tiles()?;
    let (local, size) = (level.frame.local_point(center), tiles.size());
    let start: [i32; N] = array::from_fn(|axis| libm::floor(local[axis] / f64::from(size[axis])) as i32);
    if !tiles.contains(start) {
        return None;
    }
    let mut best: Option<(Point<N>, SurfacePoint<N>, PartId)> = None;
    for (axis, step) in [1, 0, 2].into_iter().take(N).flat_map(|axis| [(axis, 1), (axis, -1)]) {
        let depth_to_beat = best.map_or(f64::INFINITY, |(_, point, _)| -point.separation);
        let is_inside = |cells: &i32| {
            f64::from(cells - 1) * f64::from(size[axis]) < depth_to_beat
                && tiles.contains(moved(start, axis, step * cells))
        };
        let cells = (1..MAX_DEPTH).take_while(is_inside).count() as i32;
        let last = moved(start, axis, step * cells);
        let normal = level.frame.axis(axis, (-step).into());
        let face = level.frame.point(Piece::point_of_cell(last, size, [f64::from(step > 0); N]));
        let reach = hull.core_support(normal) + hull.radius() - dot(center, normal);
        let position = add_scaled(center, normal, reach);
        let separation = dot(between(position, face), normal);
        if best.is_none() || cells + 1 < MAX_DEPTH && -separation < depth_to_beat {
            best =
                Some((normal, SurfacePoint { position, separation }, Piece::Cell { cell: last, size }.id()));
        }
    }
    best
}

fn moved<const N: usize>(mut cell: [i32; N], axis: usize, steps: i32) -> [i32; N] {
    cell[axis] += steps;
    cell
}
