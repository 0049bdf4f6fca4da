//! A tile map with a cave in it, which a user can dig. In 3D it is a slice of voxels.

use std::array;

use super::{
    Body, Collider, N, SceneDef, Shape,
    joints::{cell, xy, xyz},
    rigid::{cube, slab, solid, with_gravity},
};
use crate::{
    Kind,
    sampling::{self, uniform},
};

/// The side of a tile, in metres.
const TILE: f32 = 0.5;

/// The ground's depth, and half its thickness in 3D, in tiles.
const DEPTH: i32 = 30;
const HALF_THICKNESS: i32 = 5;

/// Balls and boxes fall on a conveyor and on hollow ground, which is the last body. The cave has a one-way
/// ledge.
pub fn cave(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let (rows, half_width) = (if N == 2 { 1 } else { 5 }, 30 + (count as f32).sqrt() as i32 / 2);
    let columns = half_width as usize;
    let thing = |index: usize| {
        let [column, row, layer] = cell(index, [columns, rows]).map(|at| at as f32 * 0.6);
        let [x, y] = uniform(rng, [0.05; 2]);
        let place = xyz(column - 0.3 * columns as f32 + x, 5.0 + layer + y, row - 1.2);
        solid(place, if index.is_multiple_of(3) { cube(0.36) } else { Shape::Ball { radius: 0.2 } })
    };
    let depths = if N == 2 { 0..1 } else { -HALF_THICKNESS..HALF_THICKNESS };
    let columns = (-half_width..half_width).flat_map(|i| depths.clone().map(move |k| [i, k]));
    let cells = columns.flat_map(|[i, k]| (-DEPTH..9).map(move |j| [i, j, k]));
    let cells =
        cells.filter(|&cell| is_solid(cell, half_width)).map(|cell| array::from_fn(|axis| cell[axis]));
    let mut colliders = vec![
        Collider::new(Shape::Tiles { size: [TILE; N], cells: cells.collect() }),
        Collider { surface_velocity: xy([1.5, 0.0]), ..slab(xy([-5.0, 3.5]), xyz(3.0, 0.1, 1.5)) },
        Collider { one_way: Some(xy([0.0, 1.0])), ..slab(xy([1.0, -7.0]), xyz(1.5, 0.05, 1.5)) },
    ];
    // In 3D, a pane on each side keeps things in.
    let pane = |side: f32| {
        let [x, y, z] = [half_width, DEPTH, HALF_THICKNESS].map(|tiles| tiles as f32 * TILE);
        slab(xyz(0.0, -0.25 * y, side * (z + 0.1)), xyz(x, 0.75 * y, 0.1))
    };
    colliders.extend([-1.0, 1.0].map(pane).into_iter().filter(|_| N == 3));
    with_gravity((0..count).map(thing).chain([Body::new(Kind::Static, [0.0; N], colliders)]).collect())
}

fn is_solid([i, j, k]: [i32; 3], half_width: i32) -> bool {
    let [x, y] = [i, j].map(|index| index as f32);
    let is_rim = k == -HALF_THICKNESS || k == HALF_THICKNESS - 1;
    let surface = 2.0 * libm::sinf(0.21 * x) + 6.0 * x * x / (half_width * half_width) as f32 - 3.0;
    let is_cave = (y + 16.0 - 3.0 * libm::sinf(0.17 * x)).abs() < 4.5 + 2.0 * libm::cosf(0.31 * x);
    let is_shaft = (x - 2.0 - libm::sinf(0.5 * y)).abs() < 2.0 && y > -16.0;
    let is_hollow = (is_cave || is_shaft) && i.abs() < half_width - 3 && k != -HALF_THICKNESS;
    y < surface + if is_rim { 2.0 } else { 0.0 } && !is_hollow
}
