//! Races of water in a tank: Throng's contender, and the measures of quality that all contenders share.

use std::{array, collections::HashMap, f64::consts::PI, time::Instant};

use anyhow::Result;
use throng::Threads;
use throng_lab::{Contender, Frame};

use super::{
    N,
    scenes::{SceneDef, Shape},
};

/// The water is measured after every so many steps.
const MEASURING_INTERVAL: usize = 20;

/// Density is measured over this many diameters, which is wider than any contender's own kernel.
const MEASURING_RADIUS: f64 = 3.0;

/// The space within the walls of a scene's tank, which is its last body.
#[derive(Clone, Copy)]
pub struct Tank {
    pub min: [f32; N],
    pub max: [f32; N],
    pub particle_radius: f32,
}

impl Tank {
    pub fn of(scene: &SceneDef) -> Self {
        let body = scene.description.bodies.last().expect("there is a tank");
        let half: [f32; N] = array::from_fn(|axis| {
            let wall = body.colliders.iter().find(|wall| wall.offset[axis] > 0.0).expect("it is closed");
            let Shape::Cuboid { half_extents } = wall.shape else { panic!("a wall is a cuboid") };
            wall.offset[axis] - half_extents[axis]
        });
        let [min, max] =
            [-1.0, 1.0].map(|sign| array::from_fn(|axis| body.position[axis] + sign * half[axis]));
        Self { min, max, particle_radius: scene.description.particles[0].radius }
    }

    /// Makes a contender that times `step`. Every so often, a frame's result holds the bits of the water's
    /// compression, and of the share of it that has leaked. The other results are zero.
    pub fn contender<T: 'static>(
        self,
        mut water: T,
        mut step: impl FnMut(&mut T) + 'static,
        positions: impl Fn(&T) -> Vec<[f32; N]> + 'static,
    ) -> Box<dyn Contender> {
        let mut steps: usize = 0;
        Box::new(move || {
            let start = Instant::now();
            step(&mut water);
            let time = start.elapsed();
            steps += 1;
            if !steps.is_multiple_of(MEASURING_INTERVAL) {
                return Frame { time, result: [0; 2] };
            }
            let positions = positions(&water);
            let leaked =
                positions.iter().filter(|at| !self.holds(at)).count() as f64 / positions.len() as f64;
            Frame { time, result: [self.compression(&positions), leaked].map(f64::to_bits) }
        })
    }

    /// Whether a particle is in the tank or above it. Its centre may be up to a diameter inside a wall.
    fn holds(&self, at: &[f32; N]) -> bool {
        let margin = 2.0 * self.particle_radius;
        (0..N).all(|axis| {
            at[axis] > self.min[axis] - margin && (axis == 1 || at[axis] < self.max[axis] + margin)
        })
    }

    /// The mean of `max(ρ / ρ₀ − 1, 0)` over the particles. `ρ` is measured with Wendland's kernel, and `ρ₀`
    /// is one particle in each cube of a diameter.
    fn compression(&self, positions: &[[f32; N]]) -> f64 {
        let reach = MEASURING_RADIUS * 2.0 * f64::from(self.particle_radius);
        let points: Vec<[f64; N]> = positions.iter().map(|at| at.map(|x| f64::from(x) / reach)).collect();
        let cell_of = |point: &[f64; N]| point.map(|x| x.floor().clamp(-1e15, 1e15) as i64);
        let mut cells: HashMap<[i64; N], Vec<[f64; N]>> = HashMap::new();
        points.iter().for_each(|point| cells.entry(cell_of(point)).or_default().push(*point));
        let scale =
            (0..N).fold(if N == 2 { 7.0 / PI } else { 10.5 / PI }, |scale, _| scale / MEASURING_RADIUS);
        let excess = |point: &[f64; N]| {
            let near = (0..3_i64.pow(N as u32)).filter_map(|index| {
                cells.get(&array::from_fn(|axis| {
                    cell_of(point)[axis] + index / 3_i64.pow(axis as u32) % 3 - 1
                }))
            });
            let distances = near.flatten().map(|other| {
                (0..N)
                    .map(|axis| (point[axis] - other[axis]) * (point[axis] - other[axis]))
                    .sum::<f64>()
                    .sqrt()
            });
            let weight = |q: f64| (1.0 - q) * (1.0 - q) * (1.0 - q) * (1.0 - q) * (1.0 + 4.0 * q);
            (scale * distances.filter(|&q| q < 1.0).map(weight).sum::<f64>() - 1.0).clamp(0.0, f64::MAX)
        };
        points.iter().map(excess).sum::<f64>() / points.len() as f64
    }
}

/// Makes a contender of Throng's water, at its defaults.
pub fn throng(scene: &SceneDef, threads: Threads) -> Result<Box<dyn Contender>> {
    let mut scene = scene.clone();
    let bodies = &mut scene.description.bodies;
    bodies.drain(..bodies.len() - 1);
    let (mut world, dt) = (scene.build()?, scene.description.time_step);
    world.set_threads(threads);
    Ok(Tank::of(&scene).contender(
        world,
        move |world| world.step(dt).expect("a tank has no pairs"),
        |world| world.particle_positions().to_vec(),
    ))
}
