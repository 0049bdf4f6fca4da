//! A car on sprung wheels, and a course for it. The course runs along x.

use rand::RngExt;
use rand_pcg::Pcg32;
use throng_files::scene::{Axes, Freedom, JointKind, Motor, Spring};

use super::{
    Body, Collider, Joint, N, SceneDef, Shape,
    joints::{sum, xy, xyz},
    rigid::{WALL_HALF_THICKNESS, cube, slab, solid, with_gravity},
    tilt,
};
use crate::{
    Kind, Script,
    sampling::{self, rotated},
};

/// In metres.
pub const WHEEL_RADIUS: f32 = 0.45;

/// The greatest torque with which a front wheel is steered, in newton metres.
pub const STEERING_TORQUE: f32 = 3000.0;

/// Where the wheels are on the chassis, in metres. A 2D car has the first two.
const MOUNTS: [[f32; 3]; 4] = [[1.3, -0.4, 1.0], [-1.3, -0.4, 1.0], [1.3, -0.4, -1.0], [-1.3, -0.4, -1.0]];
const WHEELS: usize = 2 * N - 2;

/// A spring's frequency is that of the wheel, which is far lighter than its share of the chassis. With this
/// one the chassis sinks by 0.1 m.
const SUSPENSION: Spring = Spring { frequency: 4.0, damping_ratio: 1.2, rest: Some(-0.1) };

/// The x at which the course begins, that of the ramp's ridge, and that of the first pile, in metres.
const START: f32 = -10.0;
const RIDGE: f32 = 32.0;
const FIRST_PILE: f32 = 46.0;

/// The distance between two piles, half the width of the course, and the side of a crate, in metres.
const PILE_SPACING: f32 = 9.0;
const HALF_WIDTH: f32 = 12.0;
const CRATE: f32 = 0.7;

/// The number of crates in the bottom row of a pile, and in all of it.
const BASE: usize = N + 2;
const PILE: usize = BASE * (BASE + 1) / 2;

/// A car before bumps, a ramp, and `count` crates in piles. More crates make a longer course. The chassis is
/// the first body, then come the wheels and the crates, and the course is last.
pub fn car(count: usize, seed: u64) -> SceneDef {
    let center = xy([0.0, WHEEL_RADIUS - MOUNTS[0][1]]);
    let body = vec![slab([0.0; N], xyz(1.9, 0.22, 0.6)), slab(xy([-0.35, 0.47]), xyz(0.8, 0.25, 0.5))];
    let chassis = Body { mass: Some(100.0 * WHEELS as f32), ..Body::new(Kind::Dynamic, center, body) };
    let mut scene = with_gravity(vec![chassis]);
    for (index, [x, y, z]) in MOUNTS.into_iter().enumerate().take(WHEELS) {
        let tyre = Collider { friction: 1.5, ..Collider::new(Shape::Ball { radius: WHEEL_RADIUS }) };
        let wheel = Body::new(Kind::Dynamic, sum(center, xyz(x, y, z)), vec![tyre]);
        scene.description.bodies.push(Body { mass: Some(20.0), ..wheel });
        let servo = Motor { speed: None, position: Some(0.0), max_force: STEERING_TORQUE };
        let steering = Freedom { motor: Some(servo), ..Freedom::default() };
        scene.description.joints.push(Joint {
            limits: Some([-0.25, 0.2]),
            spring: Some(SUSPENSION),
            axes: (N == 3 && x > 0.0).then(|| Axes { swing_y: Some(steering), ..Axes::default() }.into()),
            ..Joint::new(JointKind::Wheel, [0, 1 + index], [xyz(x, y, z), [0.0; N]])
        });
    }
    let finish = FIRST_PILE + count.div_ceil(PILE) as f32 * PILE_SPACING;
    scene.description.bodies.extend((0..count).map(piled_crate));
    scene.description.bodies.push(course(finish + 15.0, &mut sampling::rng(seed)));
    scene.script = Script::Drive { turns: [0.0, finish] };
    scene
}

/// A crate of a triangular pile. A 3D pile stands across the course.
fn piled_crate(index: usize) -> Body {
    let mut places = (0..BASE).flat_map(|row| (0..BASE - row).map(move |column| (row, column)));
    let (row, column) = places.nth(index % PILE).expect("a pile has that many places");
    let aside = (column as f32 - (BASE - 1 - row) as f32 / 2.0) * 1.1 * CRATE;
    let [x, y] = [FIRST_PILE + (index / PILE) as f32 * PILE_SPACING, (row as f32 + 0.5) * CRATE];
    let position = if N == 2 { xy([x + aside, y]) } else { xyz(x, y, aside) };
    Body { mass: Some(2.0), ..solid(position, cube(CRATE)) }
}

/// The ground as far as x = `end`, with its fences, its bumps and its ramp.
fn course(end: f32, rng: &mut Pcg32) -> Body {
    let [middle, half_length] = [(end + START) / 2.0, (end - START) / 2.0];
    let mut colliders =
        vec![slab(xy([middle, -WALL_HALF_THICKNESS]), xyz(half_length, WALL_HALF_THICKNESS, HALF_WIDTH))];
    colliders.extend([START + 0.2, end - 0.2].map(|x| slab(xy([x, 1.0]), xyz(0.2, 1.0, HALF_WIDTH))));
    if N == 3 {
        let fence = |z: f32| slab(xyz(middle, 0.5, z), xyz(half_length - 0.4, 0.5, 0.2));
        colliders.extend([-1.0, 1.0].map(|side| fence(side * (HALF_WIDTH - 0.2))));
    }
    colliders.extend((0..7).map(|index| bump(6.0 + 2.3 * index as f32, rng)));
    // The ramp has two sides, so that the car can come back.
    colliders.extend([slope(-1.0, 0.2), slope(1.0, 0.26)]);
    Body::new(Kind::Static, [0.0; N], colliders)
}

/// A log that is mostly buried near `x`. In 3D it lies askew, so that it meets one wheel at a time.
fn bump(x: f32, rng: &mut Pcg32) -> Collider {
    const RADIUS: f32 = 0.4;
    let (height, skew) = (rng.random_range(0.08..0.18), rng.random_range(-0.8..0.8));
    let shape = match N {
        2 => Shape::Ball { radius: RADIUS },
        _ => Shape::Capsule { a: xyz(-skew, 0.0, -3.0), b: xyz(skew, 0.0, 3.0), radius: RADIUS },
    };
    Collider { offset: xy([x, height - RADIUS]), ..Collider::new(shape) }
}

/// A board whose top leads down from the ridge to the ground at an `angle`, on the side where x has the sign
/// of `side`.
fn slope(side: f32, angle: f32) -> Collider {
    const HEIGHT: f32 = 1.1;
    const HALF_THICKNESS: f32 = 0.1;
    let half_length = HEIGHT / libm::sinf(angle) / 2.0;
    let [x, y] = rotated([side * half_length, -HALF_THICKNESS], -side * angle);
    let board = slab(xy([RIDGE + x, HEIGHT + y]), xyz(half_length, HALF_THICKNESS, 3.0));
    Collider { rotation: tilt(-side * angle), ..board }
}
