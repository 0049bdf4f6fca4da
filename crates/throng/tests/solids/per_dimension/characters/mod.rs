//! Characters.

mod bodies;
mod control;
mod ground;
mod meeting;
mod platforms;
mod walls;

use super::{
    engine::Tiles,
    levels::{cells_in, flat_levels, hills, world_on},
    *,
};

/// Every test's character is 1.8 m tall and 0.8 m wide.
const HALF_HEIGHT: f32 = 0.9;

fn capsule() -> Collider {
    Collider::capsule(xy(0.0, -0.5), xy(0.0, 0.5), 0.4)
}

fn figures() -> [Collider; 2] {
    [capsule(), Collider::cuboid(xyz(0.4, HALF_HEIGHT, 0.4))]
}

/// A character of 70 kg, with its sole at this point.
fn standing_at(x: f32, y: f32) -> Body {
    Body::character().position(xy(x, y + HALF_HEIGHT)).mass(70.0).max_slope(0.785).step_height(0.3)
}

fn sole(world: &World, body: BodyId) -> f32 {
    height(world, body) - HALF_HEIGHT
}

fn is_grounded(world: &World, body: BodyId) -> bool {
    world.ground(body).unwrap().is_some()
}

/// A box between these values of x and y, which is 8 m wide along z.
fn block([left, right]: [f32; 2], [bottom, top]: [f32; 2]) -> Collider {
    let half = xyz(right - left, top - bottom, 8.0).map(|side| side / 2.0);
    Collider::cuboid(half).offset(xy((left + right) / 2.0, (bottom + top) / 2.0))
}

/// A floor at y = 0 that turns into a slope at x = 0, of each kind of shape.
fn slopes(degrees: f32) -> Vec<Vec<Collider>> {
    let (sin, cos) = libm::sincosf(degrees.to_radians());
    let slab = Collider::cuboid(xyz(10.0, 0.5, 4.0))
        .rotation(about_z(degrees.to_radians()))
        .offset(xy(10.0 * cos + 0.5 * sin, 10.0 * sin - 0.5 * cos));
    let mut all = vec![
        vec![block([-10.0, if degrees > 0.0 { 20.0 } else { 0.0 }], [-1.0, 0.0]), slab],
        vec![profile(&[[-10.0, 0.0], [0.0, 0.0], [20.0 * cos, 20.0 * sin]])],
    ];
    let slope = |x: f32, _| if x > 0.0 { x * sin / cos } else { 0.0 };
    all.extend(terrains(-10.0, 20.0, 0.5, slope).into_iter().map(|level| vec![level]));
    all
}

/// Runs a test for each pair of a level and a figure, and names the pair if it fails.
fn for_each_figure_on(levels: &[Vec<Collider>], test: impl Fn(World, Collider)) {
    for (index, level) in levels.iter().enumerate() {
        for figure in figures() {
            println!("level {index}, {figure:?}");
            test(world_on(level).0, figure);
        }
    }
}
