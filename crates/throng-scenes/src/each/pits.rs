//! Scenes of particles, all in the same box.

use std::array;

use rand_pcg::Pcg32;
use throng_exec::{greater, lesser};

use super::{
    Attractor, Body, Collider, N, Particle, SceneDef, Shape,
    rigid::{UP, cube, jittered, solid, thin_walls, vector},
};
use crate::{Falloff, Kind, Orbit, ParticleStream, Script, scatter};

/// That of every ball, in metres.
const RADIUS: f32 = 0.005;

/// Of the lattice on which they start.
const PITCH: f32 = 3.0 * RADIUS;

/// Half the box's height.
const HALF_HEIGHT: f32 = 1.0;

/// How many balls a pile of 7,000 has to each square (in 2D, each length) of a diameter, and one of 100,000
/// or more. In 2D they make the box 3.56 and 24 wide.
const DEPTHS: [f32; 2] = if N == 2 { [7000.0 / 356.0, 100_000.0 / 2400.0] } else { [20.0, 48.0] };

fn depth(count: usize) -> f32 {
    let share: f32 = libm::logf(count.clamp(1, 100_000) as f32 / 7000.0) / libm::logf(100_000.0 / 7000.0);
    DEPTHS[0] * libm::powf(DEPTHS[1] / DEPTHS[0], share)
}

/// Half the box's size.
fn reach(count: usize) -> [f32; N] {
    let floor: f32 = count as f32 / depth(count);
    vector(UP, HALF_HEIGHT, greater(if N == 2 { floor } else { floor.sqrt() }, 4.0) * RADIUS)
}

fn empty_pit(reach: [f32; N]) -> SceneDef {
    let mut scene =
        SceneDef::new(vec![Body::new(Kind::Static, [0.0; N], thin_walls(reach, 2.0 * RADIUS))], Script::None);
    scene.description.gravity = vector(UP, -1.0, 0.0);
    scene
}

/// An attractor that passes to and fro above the pile, and lifts the balls below it.
fn add_stirrer(scene: &mut SceneDef, reach: [f32; N], count: usize) -> Orbit<N> {
    let pile: f32 = 2.0 * RADIUS * depth(count);
    let center: [f32; N] = vector(UP, 1.5 * pile - reach[UP], 0.0);
    let orbit = Orbit { center, radius: 0.7 * reach[0], rate: lesser(1.5 / reach[0], 3.0) };
    let radius: f32 = 3.0 * pile;
    scene.description.attractors.push(Attractor {
        falloff: Falloff::Fading,
        position: orbit.at(0.0),
        strength: 3.0,
        radius,
    });
    orbit
}

pub fn ball_pit(count: usize, seed: u64) -> SceneDef {
    let (rng, reach): (&mut Pcg32, [f32; N]) = (&mut scatter::rng(seed), reach(count));
    let columns = (2.0 * reach[0] / PITCH) as usize;
    let (layer, spacing): (usize, f32) = (columns.pow(N as u32 - 1), 2.0 * reach[0] / columns as f32);
    let ball = |index: usize| -> Particle {
        let cell: [usize; 3] = [index % columns, index / layer, index % layer / columns];
        let point = array::from_fn(|axis| {
            (cell[axis] as f32 + 0.5) * if axis == UP { PITCH } else { spacing } - reach[axis]
        });
        Particle::new(jittered(rng, point, 0.4 * RADIUS), RADIUS)
    };
    let mut scene: SceneDef = empty_pit(reach);
    scene.description.particles = (0..count).map(ball).collect();
    scene
}

pub fn stirred_pit(count: usize, seed: u64) -> SceneDef {
    let mut scene: SceneDef = ball_pit(count, seed);
    scene.script = Script::Stir { orbit: add_stirrer(&mut scene, reach(count), count), stream: None };
    scene
}

/// Balls of many sizes are poured at a target, and a crate and a buoy come to float on them.
pub fn fountain(count: usize, seed: u64) -> SceneDef {
    let side: f32 = greater(reach(count)[0] * if N == 2 { 0.6 } else { 1.5 }, 0.2);
    let top: f32 = if N == 2 { HALF_HEIGHT } else { 1.25 * side };
    let (reach, size): ([f32; N], f32) = (vector(UP, top, side), lesser(side / 3.0, 0.2));
    let at = |x: f32, y: f32| -> [f32; N] { array::from_fn(|axis| [x * side, y * top, 0.0][axis]) };
    let mut scene: SceneDef = empty_pit(reach);
    let target: [f32; N] = at(0.2, 0.1);
    let rim = |radius: f32| Collider::new(Shape::Ball { radius });
    let mut floats: [Body; 2] = [
        solid(at(-0.4, size / top - 1.0), cube(size)),
        solid(at(0.6, size / top - 1.0), Shape::Ball { radius: size / 2.0 }),
    ];
    floats.iter_mut().for_each(|body| body.colliders[0].density = Some(0.3));
    let bullseye =
        Body::new(Kind::Static, target, vec![rim(size / 2.0), Collider { trigger: true, ..rim(size) }]);
    scene.description.bodies.splice(..0, floats.into_iter().chain([bullseye]));
    let stream = ParticleStream {
        nozzle: at(-0.6, 0.2),
        target,
        speed: 2.0 * top.sqrt(),
        count,
        per_step: count.div_ceil(600),
        radii: [0.7 * RADIUS, 1.3 * RADIUS],
        seed,
    };
    // In a small box a quick stirrer would swing the whole pool round.
    let orbit: Orbit<N> = add_stirrer(&mut scene, reach, count);
    scene.script =
        Script::Stir { orbit: Orbit { rate: lesser(orbit.rate, 1.5), ..orbit }, stream: Some(stream) };
    scene
}
