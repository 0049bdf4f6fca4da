//! Checks that every engine combines two different materials in the same way.
//!
//! The friction of a contact must be the geometric mean of the two, and its restitution the greater. The
//! values here give a different final speed under any other usual rule: the mean, the minimum, the maximum or
//! the product.

use std::array;

use anyhow::{Context, Result, ensure};
use throng_scenes::Kind;

use super::{
    N, rivals,
    scenes::{Body, Collider, Description, SceneDef, Shape},
};

/// The friction and the restitution of the floor.
const FLOOR_COEFFICIENT: f32 = 0.2;

/// The speed at which the body starts, in metres a second.
const SPEED: f32 = 5.0;

/// The length of a run, which is half a second.
const STEPS: usize = 30;

/// How far the final speed may be out, in metres a second. The nearest wrong rule is out by 0.5.
const TOLERANCE: f32 = 0.15;

pub fn check() -> Result<()> {
    let cube = Collider { friction: 0.8, ..Collider::new(Shape::Cuboid { half_extents: [0.5; N] }) };
    let mut slide = on_a_floor(cube, 0.5, along(0, SPEED));
    slide.description.gravity = along(1, -10.0);
    // The combined friction is `√(0.8 × 0.2) = 0.4`, which slows the cube by 4 m/s in each second.
    expect_speed(&slide, 0, SPEED - 2.0).context("friction")?;

    let ball = Collider { restitution: 0.8, ..Collider::new(Shape::Ball { radius: 0.5 }) };
    expect_speed(&on_a_floor(ball, 1.0, along(1, -SPEED)), 1, 0.8 * SPEED).context("restitution")
}

fn along(axis: usize, length: f32) -> [f32; N] {
    array::from_fn(|index| if index == axis { length } else { 0.0 })
}

/// Returns a scene of one moving body, which comes first, and a floor whose top is at a height of 0.
fn on_a_floor(collider: Collider, height: f32, velocity: [f32; N]) -> SceneDef {
    let slab = Collider::new(Shape::Cuboid { half_extents: [10.0; N] });
    let bodies = vec![
        Body { velocity, ..Body::new(Kind::Dynamic, along(1, height), vec![collider]) },
        Body::new(
            Kind::Static,
            along(1, -10.0),
            vec![Collider { friction: FLOOR_COEFFICIENT, restitution: FLOOR_COEFFICIENT, ..slab }],
        ),
    ];
    Description { bodies, ..Description::default() }.into()
}

fn expect_speed(scene: &SceneDef, axis: usize, expected: f32) -> Result<()> {
    let mut world = scene.build()?;
    (0..STEPS).try_for_each(|_| world.step(scene.description.time_step))?;
    let ours = world.velocity(world.bodies().next().context("the scene has a body")?)?;
    let theirs = rivals::engines(scene, 1).map(|(name, mut engine)| {
        (0..STEPS).for_each(|_| _ = engine.step());
        (name, engine.motion(0).velocity)
    });
    for (name, velocity) in [("Throng", ours)].into_iter().chain(theirs) {
        let speed = velocity[axis];
        ensure!(
            (speed - expected).abs() < TOLERANCE,
            "{name} in {N}D ends at {speed} m/s, not at {expected}"
        );
    }
    Ok(())
}

#[test]
fn every_engine_combines_materials_alike() {
    check().unwrap();
}
