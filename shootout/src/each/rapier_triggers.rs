//! Rapier's `CollisionPipeline`, which its docs name for finding overlaps without dynamics.
//!
//! It moves nothing, so its user does. The cheapest way is to have no rigid bodies at all: each trigger is a
//! collider of its own, moved by a velocity that the user keeps.

use std::time::Instant;

use throng_lab::{Contender, Frame};

use super::{
    N, geometry,
    rapier::{math::Rotation, prelude::*},
    rapier_world::{self, Counts},
    scenes::SceneDef,
};

pub const NAME: &str = "Rapier's `CollisionPipeline`";

struct Triggers {
    world: PhysicsWorld,
    time_step: f32,
    /// These are in the order of the colliders.
    velocities: Vec<[f32; N]>,
    /// The rotation over one step of those that spin.
    turns: Vec<Option<Rotation>>,
}

impl Triggers {
    fn new(scene: &SceneDef, threads: usize) -> Self {
        let (mut world, time_step) = (rapier_world::empty(threads), scene.description.time_step);
        // Sensors make no contacts to predict, and the distance would only widen their boxes.
        world.integration_parameters.normalized_prediction_distance = 0.0;
        let bodies = &scene.description.bodies;
        for body in bodies {
            let [keys] = &body.colliders[..] else {
                panic!("a body in a scene of triggers has one collider")
            };
            assert!(keys.trigger && keys.offset == [0.0; N], "that collider is a trigger at its centre");
            let pose =
                geometry::pose(body.position, body.rotation) * geometry::pose(keys.offset, keys.rotation);
            world.colliders.insert(rapier_world::collider(keys, false).position(pose));
        }
        Self {
            world,
            time_step,
            velocities: bodies.iter().map(|body| body.velocity).collect(),
            turns: (bodies.iter().map(|body| geometry::turn(body.angular_velocity, time_step)))
                .map(|turn| (turn != Rotation::IDENTITY).then_some(turn))
                .collect(),
        }
    }

    /// Moves the triggers, finds their overlaps, and returns the enters and exits.
    fn step(&mut self) -> [u64; 2] {
        let motions = self.velocities.iter().zip(&self.turns);
        for ((_, collider), (&velocity, turn)) in self.world.colliders.iter_mut().zip(motions) {
            collider.set_translation(collider.translation() + Vector::from(velocity) * self.time_step);
            if let Some(turn) = *turn {
                collider.set_rotation(turn * collider.position().rotation);
            }
        }
        let counts = Counts::default();
        // Unlike the physics pipeline, this one does not enter the world's pool by itself.
        #[cfg(feature = "threaded")]
        (self.world.thread_pool().expect("it was configured"))
            .install(|| self.world.detect_collisions(&(), &counts));
        #[cfg(not(feature = "threaded"))]
        self.world.detect_collisions(&(), &counts);
        counts.enters_and_exits()
    }
}

/// As for every engine, the script is outside the timing and the move is inside it.
pub fn stepping(scene: &SceneDef, threads: usize) -> Box<dyn Contender> {
    let (mut triggers, script) = (Triggers::new(scene, threads), scene.script);
    let mut totals = [0; 2];
    Box::new(move || {
        let positions: Vec<[f32; N]> =
            triggers.world.colliders.iter().map(|(_, collider)| collider.translation().into()).collect();
        script.steer(&positions, &mut triggers.velocities, triggers.time_step);

        let start = Instant::now();
        let [enters, exits] = triggers.step();
        totals = [totals[0] + enters, totals[1] + exits];
        Frame { time: start.elapsed(), result: totals }
    })
}
