//! A tile map as the narrow phase sees it: the faces between its solid and its free cells.

use std::array;

use super::touch::SurfacePoint;
use crate::{
    geometry::{Convex, Geometry, PartId, Piece, PlacedLevel, WayOut},
    math::{
        dot,
        vector64::{Point, add_scaled},
    },
};

/// Visits the facets of those faces of a solid `cell` that are free and that look towards `center`. Their
/// corners are in the map's frame. In a map that `is_one_way`, a shape may be among the cells, so every face
/// counts as free.
pub(super) fn for_each_facet<const N: usize, D: Geometry<N>>(
    level: &PlacedLevel<'_, N, D>,
    cell: [i32; N],
    center: Point<N>,
    is_one_way: bool,
    mut visit: impl FnMut([Point<N>; N]),
) {
    let tiles = level.level.as_tiles().expect("only a tile map has cells");
    let center = level.frame.local_point(center);
    let [low, high] = [0.0, 1.0].map(|end| Piece::point_of_cell(cell, tiles.size(), [end; N]));
    for axis in (0..N).filter(|&axis| !(low[axis]..high[axis]).contains(&center[axis])) {
        let (step, height) = if center[axis] < low[axis] { (-1, low[axis]) } else { (1, high[axis]) };
        if !is_one_way && tiles.is_covered(cell, axis, step) {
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
    let reach = |axis: usize, step: i32| {
        let normal = level.frame.axis(axis, (-step).into());
        hull.core_support(normal) + hull.radius() - dot(center, normal)
    };
    let WayOut { axis, step, depth, last } = tiles.way_out(level.frame.local_point(center), reach)?;
    let normal = level.frame.axis(axis, (-step).into());
    let point = SurfacePoint { position: add_scaled(center, normal, reach(axis, step)), separation: -depth };
    Some((normal, point, Piece::Cell { cell: last, size: tiles.size() }.id()))
}
