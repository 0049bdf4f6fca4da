//! Games on a table, at their real sizes: dice, pool balls, dominoes, coins and a tower of blocks. The 2D
//! scene is a side view, with the games in a row. Lengths are in metres, from the middle of the table's
//! surface.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use rand_pcg::Pcg32;

use super::{
    Body, Collider, N, SceneDef, Shape, heading,
    rigid::{cube, slab, with_gravity},
    spin, trinkets,
};
use crate::{
    Kind,
    sampling::{self, uniform},
    vector::{to_array, to_vec3},
};

const DIE_SIDE: f32 = 0.016;
const BALL_RADIUS: f32 = 0.0286;
const DOMINO_SIZE: Vec3 = vec3(0.008, 0.048, 0.024);
const BLOCK_SIZE: Vec3 = vec3(0.075, 0.015, 0.025);
const TOWER_LEVELS: usize = 18;

const TABLE_HALF_EXTENTS: Vec3 = vec3(0.55, 0.015, 0.35);

/// A rail is higher than a ball's centre, so that balls rebound from it and do not climb it.
const RAIL_HEIGHT: f32 = 0.04;
const RAIL_THICKNESS: f32 = 0.012;

/// The x of the rail between the dice and the next game.
const DICE_RAIL: f32 = if N == 2 { -0.37 } else { -0.25 };

/// The x of the rail at which the pool table begins.
const POOL_RAIL: f32 = if N == 2 { 0.17 } else { DICE_RAIL };

/// The z of the middle of the dice tray and of the pool table. The other games are behind them.
const FRONT: f32 = TABLE_HALF_EXTENTS.z / 2.0;

/// As many tables as `count` pieces fill, in a grid. The last table may lack some of its pieces. All the
/// tables are one static body, which comes last.
pub fn tabletop(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let mut sets = vec![pieces(rng)];
    let tables = count.div_ceil(sets[0].len()).max(1);
    sets.resize_with(tables, || pieces(rng));

    // In 2D the rows of the grid are one above another, like shelves.
    let columns = (tables as f32 / 2.0).sqrt().ceil() as usize;
    let row_pitch = if N == 2 { vec3(0.0, 0.4, 0.0) } else { vec3(0.0, 0.0, -0.85) };
    let moved = |point: [f32; N], table: usize| {
        let origin = Vec3::X * 1.25 * (table % columns) as f32 + row_pitch * (table / columns) as f32;
        to_array(to_vec3(point) + origin)
    };
    let bodies = sets.into_iter().enumerate().flat_map(|(index, set)| {
        set.into_iter().map(move |body| Body { position: moved(body.position, index), ..body })
    });
    let furniture = (0..tables).flat_map(|index| {
        table().map(move |collider| Collider { offset: moved(collider.offset, index), ..collider })
    });
    with_gravity(bodies.take(count).chain([Body::new(Kind::Static, [0.0; N], furniture.collect())]).collect())
}

/// Everything on one table. No piece rests on a later one, so the list can be cut short anywhere.
fn pieces(rng: &mut Pcg32) -> Vec<Body> {
    let trinkets = trinkets().into_iter().map(|(place, shape)| piece(place, shape, 7000.0, 0.4, 0.0));
    dice(rng).chain(pool_balls()).chain(dominoes()).chain(tower()).chain(trinkets).collect()
}

/// The table's top, the rails round it, and those that keep the dice and the balls from the other games.
fn table() -> impl Iterator<Item = Collider> {
    let Vec3 { x, y, z } = TABLE_HALF_EXTENTS;
    let mut rails = vec![[[-x, -z], [-x, z]], [[x, -z], [x, z]], [[DICE_RAIL, 0.0], [DICE_RAIL, z]]];
    match N {
        2 => rails.push([[POOL_RAIL, 0.0], [POOL_RAIL, z]]),
        _ => rails.extend([-z, 0.0, z].map(|z| [[-x, z], [x, z]])),
    }
    let margin = vec3(RAIL_THICKNESS, 0.0, RAIL_THICKNESS) / 2.0;
    let top = slab(to_array(Vec3::NEG_Y * y), to_array(TABLE_HALF_EXTENTS + margin));
    [top].into_iter().chain(rails.into_iter().flat_map(rail))
}

/// A rail between two points, each given by its x and z. In 3D it is made of short lengths, because the
/// command's pictures paint whole colliders in the order of their centres' depths.
fn rail(ends: [[f32; 2]; 2]) -> impl Iterator<Item = Collider> {
    let [from, to] = ends.map(|[x, z]| vec3(x, RAIL_HEIGHT / 2.0, z));
    let lengths = if N == 2 { 1 } else { (from.distance(to) / 0.1).ceil() as usize };
    let stride = (to - from) / lengths as f32;
    let size = stride.max(vec3(RAIL_THICKNESS, RAIL_HEIGHT, RAIL_THICKNESS));
    (0..lengths).map(move |index| slab(to_array(from + stride * (index as f32 + 0.5)), to_array(size / 2.0)))
}

/// A piece whose `density` is in kilograms per cubic metre.
fn piece(position: Vec3, shape: Shape, density: f32, friction: f32, restitution: f32) -> Body {
    let collider = Collider { density: Some(density), friction, restitution, ..Collider::new(shape) };
    Body::new(Kind::Dynamic, to_array(position), vec![collider])
}

fn cuboid(size: Vec3) -> Shape {
    Shape::Cuboid { half_extents: to_array(size / 2.0) }
}

/// A handful of dice in the air, tumbling towards their tray.
fn dice(rng: &mut Pcg32) -> impl Iterator<Item = Body> {
    (0..if N == 2 { 6 } else { 10 }).map(|index: u8| {
        let cell = vec3(f32::from(index % 2), f32::from(index / 2 % 3), f32::from(index / 6));
        let position = vec3(-0.53, 0.06, FRONT) + 2.0 * DIE_SIDE * cell;
        Body {
            velocity: to_array(vec3(0.35, 0.3, 0.0) + to_vec3(uniform(rng, [0.15; N]))),
            angular_velocity: spin(Vec3::from(uniform(rng, [20.0; 3]))),
            ..piece(position, cube(DIE_SIDE), 1200.0, 0.4, 0.3)
        }
    })
}

/// A cue ball on its way to break a rack, which is a triangle of fifteen balls in 3D and a row of three in
/// 2D.
fn pool_balls() -> impl Iterator<Item = Body> {
    // The damping stands in for the cloth's resistance to rolling.
    let ball = |position: Vec3| Body {
        angular_damping: 2.0,
        ..piece(position, Shape::Ball { radius: BALL_RADIUS }, 1700.0, 0.06, 0.93)
    };
    let pitch = 2.0 * BALL_RADIUS + 0.0005;
    let (rows, apex, row_pitch) = if N == 2 { (3, 0.34, pitch) } else { (5, 0.22, pitch * 0.75_f32.sqrt()) };
    let rack = (0..rows).flat_map(move |row: u8| {
        (0..=if N == 2 { 0 } else { row }).map(move |place| {
            let across = f32::from(place) - f32::from(row) / 2.0;
            ball(vec3(apex + row_pitch * f32::from(row), BALL_RADIUS, FRONT + pitch * across))
        })
    });
    let velocity = to_array(if N == 2 { vec3(1.0, 0.0, 0.0) } else { vec3(3.0, 0.0, 0.03) });
    [Body { velocity, ..ball(vec3(POOL_RAIL + 0.05, BALL_RADIUS, FRONT)) }].into_iter().chain(rack)
}

/// A run of dominoes, which winds in 3D. The first is tipping over its front edge.
fn dominoes() -> impl Iterator<Item = Body> {
    const SPACING: f32 = 0.026;
    const AMPLITUDE: f32 = 0.06;
    const WAVENUMBER: f32 = TAU / 0.55;
    /// In radians a second. About half of this would just carry a domino over its edge.
    const TIPPING_RATE: f32 = 6.0;
    let (count, start) = if N == 2 { (13, -0.21) } else { (30, -0.265) };
    (0..count).map(move |index: u8| {
        let along = SPACING * f32::from(index);
        let (sin, cos) = libm::sincosf(WAVENUMBER * along);
        let position = vec3(start + along, DOMINO_SIZE.y / 2.0, AMPLITUDE * cos - FRONT);
        let rate = if index == 0 { TIPPING_RATE } else { 0.0 };
        Body {
            rotation: heading(libm::atanf(AMPLITUDE * WAVENUMBER * sin)),
            velocity: to_array(vec3(DOMINO_SIZE.y, DOMINO_SIZE.x, 0.0) * rate / 2.0),
            angular_velocity: spin(Vec3::NEG_Z * rate),
            ..piece(position, cuboid(DOMINO_SIZE), 1400.0, 0.3, 0.0)
        }
    })
}

/// A tower of three blocks to a level, each level across the one below. From the side, every other level
/// shows only one block.
fn tower() -> impl Iterator<Item = Body> {
    const BASE: Vec3 = vec3(if N == 2 { -0.29 } else { -0.44 }, 0.0, -0.27);
    const PITCH: f32 = BLOCK_SIZE.z + 0.0005;
    (0..TOWER_LEVELS).flat_map(|level| {
        let is_end_on = level % 2 == 1;
        let Vec3 { x, y, z } = BLOCK_SIZE;
        let (size, across) = if is_end_on { (vec3(z, y, x), Vec3::X) } else { (BLOCK_SIZE, Vec3::Z) };
        let middle = BASE + Vec3::Y * y * (level as f32 + 0.5);
        let places: &[f32] = if N == 2 && !is_end_on { &[0.0] } else { &[-1.0, 1.0, 0.0] };
        places.iter().map(move |&place| piece(middle + across * PITCH * place, cuboid(size), 600.0, 0.4, 0.0))
    })
}
