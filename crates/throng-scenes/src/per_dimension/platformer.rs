//! A level to play in, and the figure that the scenes with characters share.

use rand::RngExt;
use throng_files::scene::JointKind;

use super::{
    Body, Collider, Joint, N, SceneDef, Shape,
    joints::{cell, xy, xyz},
    rigid::{cube, slab, solid, with_gravity},
    rope_bridge::plank,
    tilt,
};
use crate::{Kind, Script, sampling};

/// Half the level's width in 3D, in metres.
const HALF_WIDTH: f32 = 3.0;

/// The height of the two towers, and the x of the bridge's ends, in metres.
const TOWER_HEIGHT: f32 = 5.0;
const BRIDGE: [f32; 2] = [28.0, 36.0];
const PLANKS: usize = 14;

/// The moving platforms turn back after this many steps.
const LEG_STEPS: u32 = 180;

/// A character of 70 kg whose sole is at this point. At a `scale` of 1 it is 1.8 m tall.
pub fn person(mut sole: [f32; N], scale: f32) -> Body {
    sole[1] += 0.9 * scale;
    let shape = Shape::Capsule { a: xy([0.0, -0.5 * scale]), b: xy([0.0, 0.5 * scale]), radius: 0.4 * scale };
    Body {
        mass: Some(70.0 * scale * scale * scale),
        ..Body::new(Kind::Character, sole, vec![Collider::new(shape)])
    }
}

/// The player comes first, then two platforms, the planks of a bridge and `count` crates. The ground is last.
pub fn platformer(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let platform = |place: [f32; 2], velocity: [f32; 2]| Body {
        velocity: xy(velocity),
        ..Body::new(Kind::Kinematic, xy(place), vec![slab([0.0; N], xyz(1.2, 0.1, 1.2))])
    };
    let mut scene = with_gravity(vec![
        person(xy([-4.0, 0.0]), 1.0),
        platform([17.0, 4.9], [1.8, 0.0]),
        platform([41.3, 4.9], [0.0, -1.6]),
    ]);
    (scene.script, scene.description.sleep) = (Script::Play { leg_steps: LEG_STEPS }, true);

    let ground = 3 + PLANKS + count;
    let hinge = |index: usize| {
        let along = index as f32 / PLANKS as f32;
        [BRIDGE[0] + along * (BRIDGE[1] - BRIDGE[0]), TOWER_HEIGHT - 0.06 - 2.0 * along * (1.0 - along)]
    };
    let pin = |(a, on_a), (b, on_b)| Joint::new(JointKind::Revolute, [a, b], [on_a, on_b]);
    let mut last = (ground, xy(hinge(0)));
    for index in 0..PLANKS {
        let (body, half_length) = plank(hinge(index), hinge(index + 1));
        scene.description.bodies.push(body);
        scene.description.joints.push(pin(last, (3 + index, xy([-half_length, 0.0]))));
        last = (3 + index, xy([half_length, 0.0]));
    }
    scene.description.joints.push(pin(last, (ground, xy(hinge(PLANKS)))));

    // The crates stand three abreast and two high. Any more stand behind the start.
    let lanes = if N == 2 { 1 } else { 3 };
    let columns = ((count / lanes) as f32).sqrt() as usize + 1;
    let crate_at = |index: usize| {
        let (x, [lane, column, layer]) = match index.checked_sub(6 * lanes) {
            None => (11.0, cell(index, [lanes, 3])),
            Some(rest) => (-8.0 - 0.75 * columns as f32, cell(rest, [lanes, columns])),
        };
        let x = x + 0.75 * column as f32 + rng.random_range(0.0..0.05);
        let place = xyz(x, 0.3 + 0.6 * layer as f32, 0.9 * (lane as f32 - (lanes / 2) as f32));
        Body { mass: Some(12.0), ..solid(place, cube(0.6)) }
    };
    let crates: Vec<Body> = (0..count).map(crate_at).collect();
    let yard = if count > 6 * lanes { 3.0 + 0.75 * columns as f32 } else { 0.0 };
    scene.description.bodies.extend(crates.into_iter().chain([Body::new(
        Kind::Static,
        [0.0; N],
        level(yard),
    )]));
    scene
}

/// A box between these values of x and y.
fn block([left, right]: [f32; 2], [bottom, top]: [f32; 2], half_width: f32) -> Collider {
    slab(
        xy([(left + right) / 2.0, (bottom + top) / 2.0]),
        xyz((right - left) / 2.0, (top - bottom) / 2.0, half_width),
    )
}

/// A slab whose top runs between two points.
fn ramp(from: [f32; 2], to: [f32; 2]) -> Collider {
    let [x, y] = [to[0] - from[0], to[1] - from[1]];
    let length = (x * x + y * y).sqrt();
    let middle = [from[0] + x / 2.0 + 0.15 * y / length, from[1] + y / 2.0 - 0.15 * x / length];
    Collider { rotation: tilt(libm::atan2f(y, x)), ..slab(xy(middle), xyz(length / 2.0, 0.15, 2.0)) }
}

/// The static level, whose floor reaches a `yard` behind the start. Its triggers are ladders.
fn level(yard: f32) -> Vec<Collider> {
    let ledge = |x: f32, y: f32| Collider {
        one_way: Some(xy([0.0, 1.0])),
        ..block([x - 1.2, x + 1.2], [y - 0.1, y], 1.2)
    };
    let ladder =
        |x: f32| Collider { trigger: true, ..block([x - 0.25, x + 0.25], [0.0, TOWER_HEIGHT + 0.3], 0.6) };
    let stair = (0..5_u8)
        .map(f32::from)
        .map(|step| block([7.0 + 0.45 * step, 7.45 + 0.45 * step], [0.0, 1.25 - 0.25 * step], 2.0));
    let parts = [
        block([-7.0 - yard, 50.0], [-1.0, 0.0], HALF_WIDTH),
        block([-7.0, -6.5], [0.0, 3.0], HALF_WIDTH),
        ramp([0.0, 0.0], [4.0, 1.5]),
        block([4.0, 7.0], [0.0, 1.5], 2.0),
        ledge(8.6, 3.3),
        ledge(11.4, 4.2),
        ledge(14.2, 5.0),
        Collider { surface_velocity: xy([-2.0, 0.0]), ..block([17.0, 21.0], [0.0, 0.2], 1.5) },
        ladder(23.75),
        block([24.0, BRIDGE[0]], [0.0, TOWER_HEIGHT], 2.0),
        ladder(35.75),
        block([BRIDGE[1], 40.0], [0.0, TOWER_HEIGHT], 2.0),
        // The beam leaves room only to crouch, and the last slope is too steep.
        block([44.0, 45.5], [1.2, 1.6], 2.0),
        ramp([47.0, 0.0], [49.5, 4.4]),
        block([49.5, 50.0], [0.0, 7.0], HALF_WIDTH),
    ];
    parts.into_iter().chain(stair).collect()
}
