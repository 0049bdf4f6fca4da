//! Small and thin things, and stacks that must not sag.

use throng_scenes::Kind;

use super::{
    super::{
        direction, rotation_about,
        towers::{self, BLOCK, LEVELS},
    },
    N, Push, RATE, Replay, Right, Trial,
    history::{greatest, length},
    props::*,
    run,
};

pub fn all() -> Vec<Trial> {
    let mut trials = vec![
        stack("bars", "the height of ten bars 10 mm thick", 10, [0.08, 0.01, 0.03], 2.0),
        stack("sheets", "the height of 15 sheets 3 mm thick", 15, [0.12, 0.003, 0.12], 2.0),
        stack("small-tower", "the height of 16 cubes of 25 mm", 16, [0.025; 3], 4.0),
        stack("tall-tower", "the height of 30 crates of 0.8 m", 30, [0.8; 3], 40.0),
        dice_tray(),
    ];
    if N == 3 {
        trials.extend([block_tower(), loose_block()]);
    }
    trials
}

/// A stack of `count` cuboids. The tolerance is in millimetres.
fn stack(name: &'static str, about: &'static str, count: usize, size: [f32; 3], tolerance: f32) -> Trial {
    let layers = (0..count).map(|layer| dynamic([0.0, size[1] * (layer as f32 + 0.5), 0.0], cuboid(size)));
    Trial {
        name,
        about,
        replay: run(on_the_floor(layers), 10.0),
        right: Right::Near(1000.0 * size[1] * count as f32, tolerance, "mm"),
        measure: Box::new(move |history| Ok(history.height(count - 1) + 500.0 * size[1])),
    }
}

fn block_tower() -> Trial {
    let height = 1000.0 * BLOCK[1] * LEVELS as f32;
    Trial {
        name: "block-tower",
        about: "the height of 18 levels of 75 × 25 × 15 mm blocks",
        replay: run(on_the_floor(towers::blocks([0.0; 2], 1.0)), 10.0),
        right: Right::Near(height, height / 100.0, "mm"),
        measure: Box::new(|history| Ok(history.height(3 * LEVELS - 2) + 500.0 * BLOCK[1])),
    }
}

fn loose_block() -> Trial {
    /// The middle block of the fifth level, which lies along x.
    const LOOSE: usize = 13;
    /// It is this much thinner than the rest, so it carries no load.
    const PLAY: f32 = 0.0005;
    let mut blocks: Vec<Body> = towers::blocks([0.0; 2], 1.0).collect();
    blocks[LOOSE].colliders = vec![cuboid([BLOCK[0], BLOCK[1] - PLAY, BLOCK[2]])];
    blocks[LOOSE].position[1] -= PLAY / 2.0;
    let pull = |step| Push { step, body: LOOSE, velocity: vector([0.06, 0.0, 0.0]) };
    Trial {
        name: "loose-block",
        about: "how far that tower moves when a loose block is slid out",
        replay: Replay {
            pushes: (RATE / 2..5 * RATE / 2).map(pull).collect(),
            ..run(on_the_floor(blocks), 4.0)
        },
        right: Right::AtMost(3.0, "mm"),
        measure: Box::new(|history| {
            let others = (0..3 * LEVELS).filter(|&block| block != LOOSE);
            Ok(greatest(others.map(|block| length(history.displacement(block)))))
        }),
    }
}

fn dice_tray() -> Trial {
    const COUNT: usize = 60;
    const PITCH: f32 = 0.03;
    let columns = if N == 2 { 10 } else { 4 };
    let per_layer = if N == 2 { columns } else { columns * columns };
    let die = |index: usize| {
        let across = |cell: usize| PITCH * (cell as f32 - (columns - 1) as f32 / 2.0);
        let y = PITCH * (1 + index / per_layer) as f32;
        let position = [across(index % columns), y, across(index % per_layer / columns)];
        Body { rotation: rotation_about(direction(index), index as f32), ..dynamic(position, cube(DIE_SIDE)) }
    };
    let width = PITCH * columns as f32;
    let tray = Body::new(Kind::Static, vector([0.0, 0.15, 0.0]), walls([width, 0.3, width], 0.05));
    Trial {
        name: "dice-tray",
        about: "the deepest overlap of 60 dice of 16 mm, dropped in a tray",
        replay: run(falling((0..COUNT).map(die).chain([tray])), 5.0),
        right: Right::AtMost(0.3, "mm"),
        measure: Box::new(|history| Ok(history.final_overlap())),
    }
}
