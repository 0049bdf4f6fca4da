//! Moves a scene's characters with Rapier's character controller, as its guide shows.

use std::time::Instant;

use throng_lab::{Contender, Frame};

use super::{
    N,
    rapier::{
        control::{CharacterAutostep, CharacterLength, KinematicCharacterController},
        prelude::*,
    },
    rapier_world::World,
    rivals::Tuning,
    scenes::SceneDef,
    throng_world::progress,
};

/// Those of Throng's characters in these scenes, in metres and in radians.
const STEP_HEIGHT: f32 = 0.3;
const MAX_SLOPE: f32 = 0.873;

/// Makes a contender that times only the controller's moves. The step that then places the bodies, and brings
/// the broad phase up to date, is not timed.
pub fn walking(scene: &SceneDef) -> Box<dyn Contender> {
    let World { mut world, mut bodies } = World::new(scene, 1, Tuning::default());
    bodies.pop();
    world.step();
    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(STEP_HEIGHT),
            min_width: CharacterLength::Absolute(0.1),
            include_dynamic_bodies: false,
        }),
        snap_to_ground: Some(CharacterLength::Absolute(STEP_HEIGHT)),
        max_slope_climb_angle: MAX_SLOPE,
        min_slope_slide_angle: MAX_SLOPE,
        ..KinematicCharacterController::default()
    };
    let (scene, dt) = (scene.clone(), scene.description.time_step);
    let mut falls: Vec<Vector> = vec![Vector::ZERO; bodies.len()];
    let mut places: Vec<([f32; N], bool)> = Vec::with_capacity(bodies.len());
    Box::new(move || {
        places.clear();
        let start = Instant::now();
        for ((&handle, fall), description) in bodies.iter().zip(&mut falls).zip(&scene.description.bodies) {
            *fall += world.gravity * dt;
            let body = &world.bodies[handle];
            let queries = world.query_pipeline_with_filter(QueryFilter::default().exclude_rigid_body(handle));
            let shape = world.colliders[body.colliders()[0]].shape();
            let wanted = (Vector::from(description.walk) + *fall) * dt;
            let moved = controller.move_shape(dt, &queries, shape, body.position(), wanted, |_| ());
            *fall = if moved.grounded { Vector::ZERO } else { *fall };
            places.push(((body.translation() + moved.translation).into(), moved.grounded));
        }
        let time = start.elapsed();
        for (&handle, &(position, _)) in bodies.iter().zip(&places) {
            world.bodies[handle].set_next_kinematic_translation(position.into());
        }
        world.step();
        Frame { time, result: progress(&scene, places.iter().copied()) }
    })
}
