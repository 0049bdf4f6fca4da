//! What a contender is to run. Each builds its own copy of the input from this.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use throng_lab::{Contender, Frame};
use throng_scenes::{AnyWorkload, BuiltIn, Scene, d2};

const SEED: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    /// Of a workload or a built-in scene, or for [`Task::Churn`] a kind of body.
    pub name: String,
    pub count: usize,
    pub threads: usize,
    /// The name of Throng's.
    pub method: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Find a workload's pairs, with its lengths and its speeds multiplied by these.
    Pairs { scale: f32, speed: f32 },
    /// Step a scene and read its events.
    Step,
    /// Step a 2D scene, then cast rays into it.
    Rays,
    /// Step a 2D scene, and show how its bodies move.
    Watch,
    /// Spawn bodies one by one, step once and remove them.
    Churn,
}

impl Job {
    pub fn workload(&self) -> AnyWorkload {
        let Task::Pairs { scale, speed } = self.task else { panic!("{self:?} has no workload") };
        AnyWorkload::named(&self.name).expect("a built-in workload")(self.count, SEED)
            .adjusted(scale, speed, 1.0)
    }

    pub fn scene(&self) -> Scene {
        BuiltIn::named(&self.name).expect("a built-in scene").make(self.count, SEED)
    }

    pub fn flat_scene(&self) -> d2::Scene {
        let Scene::D2(scene) = self.scene() else { panic!("{self:?} is not 2D") };
        scene
    }
}

/// Of a 2D body.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Motion {
    pub position: [f32; 2],
    pub angle: f32,
    pub velocity: [f32; 2],
    pub spin: f32,
}

pub struct Ray {
    pub origin: [f32; 2],
    /// Of unit length.
    pub direction: [f32; 2],
}

impl Ray {
    /// In metres.
    pub const LENGTH: f32 = 20.0;

    /// 10,000 rays in all directions, from between the bodies of a scene that starts on a 1 m lattice.
    fn all(scene: &d2::Scene) -> Vec<Self> {
        let ray = |(number, body): (usize, &d2::Body)| -> Self {
            let (sin, cos): (f32, f32) = libm::sincosf(number as f32);
            let corner = |axis: usize| {
                (body.position[axis] - scene.bodies[0].position[axis]).round()
                    + scene.bodies[0].position[axis]
                    + 0.5
            };
            Self { origin: [0, 1].map(corner), direction: [cos, sin] }
        };
        scene.bodies.iter().cycle().enumerate().take(10_000).map(ray).collect()
    }
}

/// Times a step and the rays after it. A frame's result is the number of hits, and their distances in mm.
pub fn casting<W: 'static>(
    scene: &d2::Scene,
    mut world: W,
    step: impl Fn(&mut W) + 'static,
    cast: impl Fn(&W, &Ray) -> Option<f32> + 'static,
) -> Box<dyn Contender> {
    let rays: Vec<Ray> = Ray::all(scene);
    Box::new(move || {
        let start = Instant::now();
        step(&mut world);
        let hits = rays.iter().filter_map(|ray| cast(&world, ray));
        let result: [u64; 2] =
            hits.fold([0; 2], |[count, sum], distance| [count + 1, sum + (distance * 1000.0) as u64]);
        Frame { time: start.elapsed(), result }
    })
}
