//! Towers of small blocks, which soft contacts hold up only at many sub-steps.

use super::{
    N,
    parts::{cuboid, dynamic, falling, floor},
    scenes::{Body, Description, SceneDef},
};

pub const LEVELS: usize = 18;

/// The size of a block that lies along x, in metres.
pub const BLOCK: [f32; 3] = if N == 2 { [0.02; 3] } else { [0.075, 0.015, 0.025] };

/// The blocks of one tower, from the bottom up. In 3D a level has three, with 0.5 mm between them, and lies
/// across the level below. In 2D it has one. Every length is multiplied by `scale`.
pub fn blocks([x, z]: [f32; 2], scale: f32) -> impl Iterator<Item = Body> {
    let [length, height, width] = BLOCK;
    let places: &[f32] = if N == 2 { &[0.0] } else { &[-1.0, 0.0, 1.0] };
    (0..LEVELS).flat_map(move |level| {
        places.iter().map(move |place| {
            let (y, across) = (height * (level as f32 + 0.5), place * (width + 0.0005));
            let (position, size) = match level % 2 {
                0 => ([x, y, z + across], BLOCK),
                _ => ([x + across, y, z], [width, height, length]),
            };
            dynamic(position.map(|part| part * scale), cuboid(size.map(|part| part * scale)))
        })
    })
}

/// A scene of `count` towers that never sleep, with the floor last. Lengths and gravity are both multiplied
/// by `scale`, which leaves the true motion the same.
pub fn scene(count: usize, scale: f32) -> SceneDef {
    const SPACING: f32 = 0.2;
    let columns = if N == 2 { count } else { count.isqrt() }.max(1);
    let towers = (0..count).flat_map(|index| {
        let place = [index % columns, index / columns];
        blocks(place.map(|cell| SPACING * (cell as f32 - (columns / 2) as f32)), scale)
    });
    let description = falling(towers.chain([floor(scale * SPACING * (columns + 8) as f32)]));
    let gravity = description.gravity.map(|part| part * scale);
    Description { gravity, sleep: false, ..description }.into()
}
