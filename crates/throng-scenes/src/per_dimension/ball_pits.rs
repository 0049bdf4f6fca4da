//! The particle scenes, each of which is a closed box.

use std::array;

use throng_exec::{greater, lesser};

use super::{
    Attractor, Body, Collider, N, Particle, SceneDef, Shape,
    rigid::{UP, cube, jittered, solid, vector, walls_of_thickness},
};
use crate::{Falloff, Kind, Orbit, ParticleStream, Script, sampling};

/// The radius of a particle, in metres.
const RADIUS: f32 = 0.005;

/// The spacing of the lattice on which the particles start.
const SPACING: f32 = 3.0 * RADIUS;

/// The pits are raced against a solver that takes this many sub-steps, so they take as many.
const SUBSTEPS: u32 = 15;

/// Half the height of the box, in metres.
const HALF_HEIGHT: f32 = 1.0;

/// The depth of the pile for 7,000 particles, and for 100,000 or more. Depth is the number of particles above
/// a patch of floor one diameter wide. In 2D these depths make the box 3.56 m and 24 m wide.
const DEPTHS: [f32; 2] = if N == 2 { [7000.0 / 356.0, 100_000.0 / 2400.0] } else { [20.0, 48.0] };

/// The depth of a pile of `count` particles, by a power law through the two [`DEPTHS`].
fn depth(count: usize) -> f32 {
    let exponent = libm::logf(count.clamp(1, 100_000) as f32 / 7000.0) / libm::logf(100_000.0 / 7000.0);
    DEPTHS[0] * libm::powf(DEPTHS[1] / DEPTHS[0], exponent)
}

/// The half extents of the box for `count` particles.
fn pit_half_extents(count: usize) -> [f32; N] {
    let floor_size = count as f32 / depth(count);
    vector(UP, HALF_HEIGHT, greater(if N == 2 { floor_size } else { floor_size.sqrt() }, 4.0) * RADIUS)
}

fn empty_pit(half_extents: [f32; N]) -> SceneDef {
    let mut scene = SceneDef::new(
        vec![Body::new(Kind::Static, [0.0; N], walls_of_thickness(half_extents, 2.0 * RADIUS))],
        Script::None,
    );
    scene.description.gravity = vector(UP, -1.0, 0.0);
    scene
}

/// Adds an attractor that moves to and fro above the pile and lifts the particles below it. Returns its path.
fn add_stirrer(scene: &mut SceneDef, half_extents: [f32; N], count: usize) -> Orbit<N> {
    let pile_height = 2.0 * RADIUS * depth(count);
    let center = vector(UP, 1.5 * pile_height - half_extents[UP], 0.0);
    let orbit = Orbit { center, radius: 0.7 * half_extents[0], rate: lesser(1.5 / half_extents[0], 3.0) };
    let radius = 3.0 * pile_height;
    scene.description.attractors.push(Attractor {
        falloff: Falloff::Fading,
        position: orbit.at(0.0),
        strength: 3.0,
        radius,
    });
    orbit
}

pub fn ball_pit(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let half_extents = pit_half_extents(count);
    let columns = (2.0 * half_extents[0] / SPACING) as usize;
    let per_layer = columns.pow(N as u32 - 1);
    let column_spacing = 2.0 * half_extents[0] / columns as f32;
    let ball = |index: usize| {
        let cell = [index % columns, index / per_layer, index % per_layer / columns];
        let point = array::from_fn(|axis| {
            (cell[axis] as f32 + 0.5) * if axis == UP { SPACING } else { column_spacing } - half_extents[axis]
        });
        Particle::new(jittered(rng, point, 0.4 * RADIUS), RADIUS)
    };
    let mut scene = empty_pit(half_extents);
    scene.description.particles = (0..count).map(ball).collect();
    scene.description.particle_substeps = Some(SUBSTEPS);
    scene
}

pub fn stirred_pit(count: usize, seed: u64) -> SceneDef {
    let mut scene = ball_pit(count, seed);
    scene.script =
        Script::Stir { orbit: add_stirrer(&mut scene, pit_half_extents(count), count), stream: None };
    scene
}

/// Particles of many sizes are poured at a target, and a crate and a buoy come to float on them.
pub fn fountain(count: usize, seed: u64) -> SceneDef {
    let half_width = greater(pit_half_extents(count)[0] * if N == 2 { 0.6 } else { 1.5 }, 0.2);
    let half_height = if N == 2 { HALF_HEIGHT } else { 1.25 * half_width };
    let half_extents = vector(UP, half_height, half_width);
    let size = lesser(half_width / 3.0, 0.2);
    let at =
        |x: f32, y: f32| -> [f32; N] { array::from_fn(|axis| [x * half_width, y * half_height, 0.0][axis]) };
    let mut scene = empty_pit(half_extents);
    let target = at(0.2, 0.1);
    let ball_collider = |radius: f32| Collider::new(Shape::Ball { radius });
    let mut floating_bodies = [
        solid(at(-0.4, size / half_height - 1.0), cube(size)),
        solid(at(0.6, size / half_height - 1.0), Shape::Ball { radius: size / 2.0 }),
    ];
    floating_bodies.iter_mut().for_each(|body| body.colliders[0].density = Some(0.3));
    let target_body = Body::new(
        Kind::Static,
        target,
        vec![ball_collider(size / 2.0), Collider { trigger: true, ..ball_collider(size) }],
    );
    scene.description.bodies.splice(..0, floating_bodies.into_iter().chain([target_body]));
    let stream = ParticleStream {
        nozzle: at(-0.6, 0.2),
        target,
        speed: 2.0 * half_height.sqrt(),
        count,
        per_step: count.div_ceil(600),
        radii: [0.7 * RADIUS, 1.3 * RADIUS],
        seed,
    };
    // In a small box, a fast attractor would swing the whole pool round.
    let orbit = add_stirrer(&mut scene, half_extents, count);
    scene.script =
        Script::Stir { orbit: Orbit { rate: lesser(orbit.rate, 1.5), ..orbit }, stream: Some(stream) };
    scene
}
