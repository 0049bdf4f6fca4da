//! The rays that every engine casts.

use std::{array, time::Instant};

use throng_lab::{Contender, Frame};

use super::{
    N, direction,
    scenes::{Body, SceneDef},
};

pub struct Ray {
    pub origin: [f32; N],
    /// A unit vector.
    pub direction: [f32; N],
}

impl Ray {
    /// The length of every ray, in metres.
    pub const LENGTH: f32 = 20.0;

    /// Returns 10,000 rays in all directions, which start between the bodies of a scene that is laid out on a
    /// 1 m lattice. Each starts on the side of its body that faces the centre, because engines disagree about
    /// a ray that starts in a wall. Over terrain, each starts above the bodies and looks down, as a player's
    /// would.
    fn all(scene: &SceneDef) -> Vec<Self> {
        if let [.., ground] = &scene.description.bodies[..]
            && scene.description.gravity != [0.0; N]
        {
            let ray = |(number, body): (usize, &Body)| {
                let (mut origin, mut direction) = (body.position, direction(number));
                (origin[1], direction[1]) = (ground.position[1] + 8.0, -direction[1].abs());
                Self { origin, direction }
            };
            return scene.description.bodies.iter().cycle().enumerate().take(10_000).map(ray).collect();
        }
        let first = scene.description.bodies[0].position;
        let ray = |(number, body): (usize, &Body)| {
            let corner = |axis: usize| {
                (body.position[axis] - first[axis]).round() + first[axis] - 0.5 * body.position[axis].signum()
            };
            Self { origin: array::from_fn(corner), direction: direction(number) }
        };
        scene.description.bodies.iter().cycle().enumerate().take(10_000).map(ray).collect()
    }
}

/// Makes a contender that steps a world, and then times only the rays. No other query comes between, so
/// whatever an engine defers until its first query is timed. A frame's result is the number of hits and the
/// sum of their distances in millimetres.
pub fn casting_all<W: 'static>(
    scene: &SceneDef,
    mut world: W,
    step: impl Fn(&mut W) + 'static,
    mut cast_all: impl FnMut(&W, &[Ray]) -> [u64; 2] + 'static,
) -> Box<dyn Contender> {
    let rays = Ray::all(scene);
    Box::new(move || {
        step(&mut world);
        let start = Instant::now();
        let result = cast_all(&world, &rays);
        Frame { time: start.elapsed(), result }
    })
}

/// The same for an engine that has no call for many rays.
#[cfg(feature = "rivals")]
pub fn casting<W: 'static>(
    scene: &SceneDef,
    world: W,
    step: impl Fn(&mut W) + 'static,
    cast: impl Fn(&W, &Ray) -> Option<f32> + 'static,
) -> Box<dyn Contender> {
    casting_all(scene, world, step, move |world, rays| tally(rays.iter().filter_map(|ray| cast(world, ray))))
}

/// The result of a frame whose hits are at these `distances`.
pub fn tally(distances: impl Iterator<Item = f32>) -> [u64; 2] {
    distances.fold([0; 2], |[count, sum], distance| [count + 1, sum + (distance * 1000.0) as u64])
}
