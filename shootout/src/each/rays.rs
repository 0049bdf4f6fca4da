//! The rays that every engine casts.

use std::{array, time::Instant};

use throng_lab::{Contender, Frame};

use super::{
    N, direction,
    scenes::{Body, SceneDef},
};

pub struct Ray {
    pub origin: [f32; N],
    /// Of unit length.
    pub direction: [f32; N],
}

impl Ray {
    /// In metres.
    pub const LENGTH: f32 = 20.0;

    /// 10,000 rays in all directions, from between the bodies of a scene that starts on a 1 m lattice.
    /// Each starts on its body's inward side, since engines differ on a ray that starts in a wall.
    fn all(scene: &SceneDef) -> Vec<Self> {
        let first: [f32; N] = scene.description.bodies[0].position;
        let ray = |(number, body): (usize, &Body)| -> Self {
            let corner = |axis: usize| -> f32 {
                (body.position[axis] - first[axis]).round() + first[axis] - 0.5 * body.position[axis].signum()
            };
            Self { origin: array::from_fn(corner), direction: direction(number) }
        };
        scene.description.bodies.iter().cycle().enumerate().take(10_000).map(ray).collect()
    }
}

/// Steps, and times only the rays after that. No query comes between, so whatever an engine puts off until
/// its first query is in the time. A frame's result is the number of hits, and their distances in mm.
pub fn casting<W: 'static>(
    scene: &SceneDef,
    mut world: W,
    step: impl Fn(&mut W) + 'static,
    cast: impl Fn(&W, &Ray) -> Option<f32> + 'static,
) -> Box<dyn Contender> {
    let rays: Vec<Ray> = Ray::all(scene);
    Box::new(move || {
        step(&mut world);
        let start = Instant::now();
        let hits = rays.iter().filter_map(|ray| cast(&world, ray));
        let result: [u64; 2] =
            hits.fold([0; 2], |[count, sum], distance| [count + 1, sum + (distance * 1000.0) as u64]);
        Frame { time: start.elapsed(), result }
    })
}
