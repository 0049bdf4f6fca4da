//! Runs a scene of triggers in Rapier's `CollisionPipeline`, which its docs recommend for finding overlaps
//! without dynamics.
//!
//! That pipeline moves nothing, so its user must. The cheapest way is to have no rigid bodies at all: each
//! trigger is a collider of its own, moved by a velocity that the user keeps.

use std::time::Instant;

use throng_lab::{Contender, Frame};

use super::{
    N, geometry,
    rapier::{math::Rotation, prelude::*},
    rapier_world::{self, EventCounter},
    scenes::SceneDef,
};

pub const NAME: &str = "Rapier's `CollisionPipeline`";

struct Triggers {
    world: PhysicsWorld,
    time_step: f32,
    /// The velocity of each collider, in the order of the colliders.
    velocities: Vec<[f32; N]>,
    /// Each collider's rotation over one step, or `None` if it does not spin.
    step_rotations: Vec<Option<Rotation>>,
}

impl Triggers {
    fn new(scene: &SceneDef, threads: usize) -> Self {
        let mut world = rapier_world::empty_world(threads);
        let time_step = scene.description.time_step;
        // Sensors have no contacts to predict, so a prediction distance would only widen their boxes.
        world.integration_parameters.normalized_prediction_distance = 0.0;
        let bodies = &scene.description.bodies;
        for body in bodies {
            let [trigger] = &body.colliders[..] else {
                panic!("a body in a scene of triggers has one collider")
            };
            assert!(
                trigger.trigger && trigger.offset == [0.0; N],
                "that collider is a trigger at its centre"
            );
            let pose = geometry::pose(body.position, body.rotation)
                * geometry::pose(trigger.offset, trigger.rotation);
            world.colliders.insert(rapier_world::collider(trigger, false).position(pose));
        }
        Self {
            world,
            time_step,
            velocities: bodies.iter().map(|body| body.velocity).collect(),
            step_rotations: bodies
                .iter()
                .map(|body| geometry::rotation_over(body.angular_velocity, time_step))
                .map(|step_rotation| (step_rotation != Rotation::IDENTITY).then_some(step_rotation))
                .collect(),
        }
    }

    /// Moves the triggers, finds their overlaps, and returns the enters and exits.
    fn step(&mut self) -> [u64; 2] {
        let motions = self.velocities.iter().zip(&self.step_rotations);
        for ((_, collider), (&velocity, step_rotation)) in self.world.colliders.iter_mut().zip(motions) {
            collider.set_translation(collider.translation() + Vector::from(velocity) * self.time_step);
            if let Some(step_rotation) = *step_rotation {
                collider.set_rotation(step_rotation * collider.position().rotation);
            }
        }
        let counts = EventCounter::default();
        // Unlike the physics pipeline, this one does not enter the world's pool by itself.
        #[cfg(feature = "threaded")]
        (self.world.thread_pool().expect("it was configured"))
            .install(|| self.world.detect_collisions(&(), &counts));
        #[cfg(not(feature = "threaded"))]
        self.world.detect_collisions(&(), &counts);
        counts.enters_and_exits()
    }
}

/// Makes the contender. As for every engine, moving the triggers is timed and the scene's script is not.
pub fn stepping(scene: &SceneDef, threads: usize) -> Box<dyn Contender> {
    let mut triggers = Triggers::new(scene, threads);
    let script = scene.script;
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
