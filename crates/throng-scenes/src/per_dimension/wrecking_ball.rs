//! A heavy ball on a light chain, and a wall for it to knock down.

use super::{
    Body, Joint, N, SceneDef, Shape,
    joints::{BALL_JOINT, cell, cuboid, xy, xyz},
    rigid::{WALL_HALF_THICKNESS, slab, solid, with_gravity},
    tilt,
};
use crate::{Kind, sampling::rotated};

const LINKS: usize = 20;

/// The length of a link, the radius of the ball, and the height from which the chain hangs, in metres.
const LINK_LENGTH: f32 = 0.4;
const BALL_RADIUS: f32 = 0.9;
const PIVOT_HEIGHT: f32 = 11.0;

/// The angle between the chain and the vertical at the start, in radians.
const START_ANGLE: f32 = -1.2;

/// The size of a brick, in metres.
const BRICK: [f32; 3] = [0.5, 0.4, 0.8];

/// The height and the width of the wall, in bricks.
const COURSES: usize = 14;
const WIDTH: usize = if N == 2 { 1 } else { 7 };

/// A ball of a tonne, on a chain of 1 kg links, swings into a wall of `count` bricks. More bricks make a
/// thicker wall. The links come first, then the ball and the bricks, and the crane with the ground is last.
pub fn wrecking_ball(count: usize) -> SceneDef {
    let hung = |depth: f32, mass: f32, shape: Shape| {
        let [x, y] = rotated([0.0, -depth], START_ANGLE);
        Body { rotation: tilt(START_ANGLE), mass: Some(mass), ..solid(xy([x, PIVOT_HEIGHT + y]), shape) }
    };
    let [top, bottom] = [0.5, -0.5].map(|half| xy([0.0, half * LINK_LENGTH]));
    let link = |index: usize| {
        hung((index as f32 + 0.5) * LINK_LENGTH, 1.0, Shape::Capsule { a: top, b: bottom, radius: 0.07 })
    };
    let ball = hung(LINKS as f32 * LINK_LENGTH + BALL_RADIUS, 1000.0, Shape::Ball { radius: BALL_RADIUS });
    let bodies = (0..LINKS).map(link).chain([ball]).chain((0..count).map(brick)).chain([crane(count)]);
    let mut scene = with_gravity(bodies.collect());

    let crane = scene.description.bodies.len() - 1;
    let joint = |b: usize| match b {
        0 => Joint::new(BALL_JOINT, [crane, b], [xy([0.0, PIVOT_HEIGHT]), top]),
        LINKS => Joint::new(BALL_JOINT, [b - 1, b], [bottom, xy([0.0, BALL_RADIUS])]),
        _ => Joint::new(BALL_JOINT, [b - 1, b], [bottom, top]),
    };
    scene.description.joints = (0..=LINKS).map(joint).collect();
    scene
}

fn brick(index: usize) -> Body {
    let [column, course, leaf] = cell(index, [WIDTH, COURSES]);
    // Every other course is shifted, which bonds the wall. A quarter of a brick leaves the last one standing.
    let across = column as f32 - (WIDTH / 2) as f32 + 0.25 * (course % 2) as f32;
    // The gaps keep bricks that stand side by side from touching.
    let [x, z] = [leaf as f32 * (BRICK[0] + 0.03), across * (BRICK[2] + 0.03)];
    let position = xyz(1.5 + x, (course as f32 + 0.5) * BRICK[1], z);
    Body { mass: Some(8.0), ..solid(position, cuboid(BRICK)) }
}

/// The ground under a wall of `count` bricks, a mast that is out of the ball's reach, and a jib.
fn crane(count: usize) -> Body {
    let thickness = count.div_ceil(WIDTH * COURSES) as f32 * BRICK[0];
    let colliders = vec![
        slab(xy([5.0 + thickness, -WALL_HALF_THICKNESS]), xyz(17.0 + thickness, WALL_HALF_THICKNESS, 12.0)),
        slab(xy([-10.5, PIVOT_HEIGHT / 2.0]), xyz(0.2, PIVOT_HEIGHT / 2.0, 0.2)),
        slab(xy([-5.2, PIVOT_HEIGHT + 0.2]), xyz(5.5, 0.2, 0.2)),
    ];
    Body::new(Kind::Static, [0.0; N], colliders)
}
