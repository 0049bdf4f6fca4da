//! The scenes of water, each of which is a closed tank. The tank is the last body.

use std::{array, f32::consts::TAU};

use throng_files::scene::JointKind;

use super::{
    Body, Collider, Joint, N, Particle, SceneDef, Shape,
    joints::{cell, cuboid, xy, xyz},
    rigid::{jittered, slab, solid, walls_of_thickness, with_gravity},
    tilt,
};
use crate::{Kind, ParticleStream, Script, sampling};

/// The radius of a particle, in metres.
const RADIUS: f32 = 0.02;
const DIAMETER: f32 = 2.0 * RADIUS;

/// However few particles there are, a tank is made for a cube of them that is this many wide.
const MIN_SIDE: f32 = 12.0;

const PADDLES: u8 = 8;

/// The side of a cube of `count` particles, in particles.
fn side(count: usize) -> f32 {
    libm::powf(count as f32, 1.0 / N as f32).clamp(MIN_SIDE, f32::MAX)
}

/// A tank of this `size`, in particles, whose lower corner holds `count` particles in a block that is
/// `columns` long. The middle of its floor is at the origin. `bodies` gets the size in metres.
fn tank(
    size: [f32; 3],
    columns: f32,
    (count, seed): (usize, u64),
    bodies: impl FnOnce([f32; 3]) -> Vec<Body>,
) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let rows = if N == 2 { 1 } else { size[2] as usize };
    let [length, height, width] = size.map(|side| side.floor() * DIAMETER);
    let half_extents = xyz(length / 2.0, height / 2.0, width / 2.0);
    let mut bodies = bodies([length, height, width]);
    bodies.push(Body::new(Kind::Static, xy([0.0, height / 2.0]), walls_of_thickness(half_extents, RADIUS)));
    let mut scene = with_gravity(bodies);
    let particle = |index: usize| {
        let [x, z, y] = cell(index, [columns as usize, rows]).map(|cell| (cell as f32 + 0.5) * DIAMETER);
        let position = jittered(rng, xyz(x - length / 2.0, y, z - width / 2.0), 0.02 * RADIUS);
        // An emitter replaces particles in the order of their user data.
        Particle { water: true, user_data: index as u64, ..Particle::new(position, RADIUS) }
    };
    scene.description.particles = (0..count).map(particle).collect();
    scene
}

fn with_density(mut body: Body, density: f32) -> Body {
    body.colliders.iter_mut().for_each(|collider| collider.density = Some(density));
    body
}

/// A column of water collapses onto a dry floor, and sweeps up two crates, a plank and a ball. A stone stays.
pub fn dam_break(count: usize, seed: u64) -> SceneDef {
    let side = side(count);
    tank([3.0 * side, 2.2 * side, side], 0.8 * side, (count, seed), |[length, _, width]| {
        let unit = length / if N == 2 { 24.0 } else { 12.0 };
        let lying = |x: f32, z: f32, size: [f32; 3], density: f32| {
            let position = xyz(x * length, size[1] * unit / 2.0, z * width);
            with_density(solid(position, cuboid(size.map(|side| side * unit))), density)
        };
        let ball = solid(xyz(0.4 * length, 0.6 * unit, 0.2 * width), Shape::Ball { radius: 0.6 * unit });
        vec![
            lying(-0.1, -0.2, [1.2; 3], 0.4),
            lying(0.03, 0.25, [1.0; 3], 0.6),
            lying(0.2, -0.25, [2.4, 0.5, 1.0], 0.3),
            with_density(ball, 0.2),
            lying(0.44, -0.25, [0.8; 3], 3.0),
        ]
    })
}

/// A jet turns a paddle wheel on a hinge. Each particle of the jet replaces one of the pool beneath.
pub fn water_wheel(count: usize, seed: u64) -> SceneDef {
    let side = side(count);
    let size = if N == 2 { [2.2 * side, 1.9 * side, 0.0] } else { [2.8 * side, 2.4 * side, side] };
    let height = size[1].floor() * DIAMETER;
    let (radius, hub) = (0.26 * height, xy([0.0, 0.52 * height]));
    let mut scene = tank(size, size[0], (count, seed), |[.., width]| {
        let paddle = |number: u8| {
            // The angles lie within half a turn of zero, which is how a scene file gives them back.
            let angle = TAU * ((f32::from(number) + 0.5) / f32::from(PADDLES) - 0.5);
            let offset = xy(sampling::rotated([0.6 * radius, 0.0], angle));
            Collider {
                rotation: tilt(angle),
                ..slab(offset, xyz(0.4 * radius, 0.035 * radius, 0.35 * width))
            }
        };
        let drum = Collider::new(Shape::Ball { radius: 0.3 * radius });
        vec![Body::new(Kind::Dynamic, hub, (0..PADDLES).map(paddle).chain([drum]).collect())]
    });
    let on_tank = array::from_fn(|axis| hub[axis] - scene.description.bodies[1].position[axis]);
    let axis = (N == 3).then(|| xyz(0.0, 0.0, 1.0));
    scene.description.joints =
        vec![Joint { axis, ..Joint::new(JointKind::Revolute, [1, 0], [on_tank, [0.0; N]]) }];
    scene.script = Script::Pour(ParticleStream {
        nozzle: xy([-1.5 * radius, 0.93 * height]),
        target: xy([-0.7 * radius, 0.62 * height]),
        speed: 1.8 * height.sqrt(),
        count,
        per_step: count.div_ceil(500),
        radii: [RADIUS; 2],
        seed,
    });
    scene
}
