//! A crowd of characters in a tile map.

use rand::RngExt;

use super::{
    Body, Collider, SceneDef, Shape,
    per_dimension::{platformer::person, rigid::with_gravity},
};
use crate::{Kind, Script, sampling};

/// The width and the height of a tile, in metres. A step of one tile can be walked up.
const TILE: [f32; 2] = [0.5, 0.25];

/// The tiles from one floor to the next, and from one character to the next.
const STOREY: i32 = 16;
const SPACING: i32 = 12;

/// Characters pace to and fro on floors that go up and down in steps. The level is the last body.
pub(crate) fn walkers(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let columns = ((count as f32).sqrt().ceil() as i32).max(1);
    let (width, floors) = (SPACING * (columns + 1), (count as i32 + columns - 1) / columns);
    let top = |column: i32, floor: i32| {
        STOREY * floor + (2.4 * libm::sinf(0.13 * column as f32 + floor as f32)) as i32
    };
    let walker = |index: i32| {
        let (column, floor) = (SPACING * (1 + index % columns), index / columns);
        let sole = [column as f32 * TILE[0], (top(column, floor) + 1) as f32 * TILE[1]];
        let speed: f32 = rng.random_range(1.0..2.5);
        // Those on one floor mostly go the same way, or all would soon stand face to face.
        let is_leftward = (floor % 2 == 0) != rng.random_ratio(1, 10);
        Body { walk: [if is_leftward { -speed } else { speed }, 0.0], ..person(sole, 1.0) }
    };
    let floor = |floor: i32| {
        (0..=width).flat_map(move |column| {
            let end = if column % width == 0 { STOREY * (floor + 1) - 4 } else { top(column, floor) };
            (STOREY * floor - 4..end).map(move |row| [column, row])
        })
    };
    let tiles = Collider::new(Shape::Tiles { size: TILE, cells: (0..floors).flat_map(floor).collect() });
    let level = Body::new(Kind::Static, [0.0; 2], vec![tiles]);
    SceneDef { script: Script::PACE, ..with_gravity((0..count as i32).map(walker).chain([level]).collect()) }
}
