//! Bodies that are below a body that moves.
//!
//! A static, kinematic or animated one is *carried*: it keeps its local pose. It travels with its carrier
//! during the step, so that it takes along what stands on it. A dynamic body or a character is *free*: it
//! keeps its pose in the world, whatever the body above it does.

use bevy_ecs::prelude::*;
use bevy_math::{DQuat, DVec3, Vec3};
use bevy_transform::components::Transform;
use throng::{BodyId, Error};

use super::{
    super::{AngularVelocity, BodyHandle, LinearVelocity, PhysicsWorld, RigidBody, engine::World, space},
    Pending, Progress,
    hierarchy::{Hierarchy, Move, move_body},
    tracked::Pose,
    write_back::read_poses,
};

/// Marks the carried bodies. To the engine they are all kinematic.
#[derive(Component)]
pub struct Carried;

/// Keeps the free bodies below an animated one where they are, now that its `Transform` is a step ahead of
/// it.
pub fn leave_free_bodies(
    physics: Res<PhysicsWorld>,
    (pending, progress): (Res<Pending>, Res<Progress>),
    mut hierarchy: Hierarchy,
    mut bodies: Query<(&BodyHandle, &mut Transform)>,
) {
    let is_above = |entity| hierarchy.nodes.get(entity).is_ok_and(|tracked| tracked.is_above_bodies);
    let travellers = pending
        .changes
        .iter()
        .filter(|&(&entity, change)| change.travels && !change.moved && is_above(entity));
    let below = travellers.flat_map(|(&entity, _)| hierarchy.descendants(entity));
    let mut free: Vec<Entity> =
        below.filter(|&entity| hierarchy.is_free(&physics, &bodies, entity)).collect();
    free.sort_by_cached_key(|&entity| hierarchy.ancestors(entity).count());
    read_poses(&physics, &mut hierarchy, &mut bodies, free, |entity, tracked, pose, transform| {
        let pose = pose.with(pending.edited.get(&entity).copied().unwrap_or_default(), tracked.current);
        if !progress.is_about_to_step() {
            tracked.previous = pose;
        }
        tracked.advance(pose, transform);
    });
}

/// Sends each carried body to where its carrier is about to take it. The write-back mends any error in that
/// guess.
pub fn aim(
    mut physics: ResMut<PhysicsWorld>,
    progress: Res<Progress>,
    mut hierarchy: Hierarchy,
    mut carried: Query<
        (Entity, &RigidBody, &BodyHandle, &LinearVelocity, &AngularVelocity, &mut Transform),
        With<Carried>,
    >,
    carriers: Query<&BodyHandle, (With<RigidBody>, Without<Carried>)>,
) {
    let (world, dt) = (&mut **physics, f64::from(progress.time_step));
    let mut order = Vec::new();
    for (entity, kind, body, linear, angular, mut transform) in &mut carried {
        order.push((body.id(), entity));
        // A kinematic body's velocities are those against its carrier.
        if *kind == RigidBody::Kinematic
            && (*linear, *angular) != Default::default()
            && world.is_body_enabled(body.id()) == Ok(true)
        {
            let (parent, own) = (hierarchy.parent_frame(entity), hierarchy.frame(entity));
            let pose = Pose {
                translation: parent.local_translation(own.translation + dt * in_space(linear.0)),
                rotation: parent.local_rotation(turn(dt * space::to_spin(angular.0)) * own.rotation),
            };
            if let (true, Ok(mut tracked)) =
                (pose.translation.is_finite() && pose.rotation.is_finite(), hierarchy.nodes.get_mut(entity))
            {
                tracked.advance(pose, &mut transform);
            }
        }
    }
    order.sort_unstable_by_key(|(body, _)| body.index());
    for (body, entity) in order {
        let Some(carrier) = hierarchy.ancestors(entity).find_map(|above| carriers.get(above).ok()) else {
            continue;
        };
        let mut frame = hierarchy.frame(entity);
        if let Ok((center, shift, rotation)) = motion(world, carrier.id(), dt) {
            frame.translation = center + shift + rotation * (frame.translation - center);
            frame.rotation = rotation * frame.rotation;
        }
        let position = Some(space::to_vector(frame.translation.as_vec3()));
        // A pose that the engine refuses was reported when the game set it.
        move_body(
            world,
            body,
            Move { position, rotation: Some(space::simulated_part(frame.rotation)), travels: true },
        )
        .ok();
    }
}

/// The point that a body turns about, how far that goes in `dt` seconds, and the turn.
fn motion(world: &World, body: BodyId, dt: f64) -> Result<(DVec3, DVec3, DQuat), Error> {
    let is_dynamic = world.body_kind(body)? == throng::BodyKind::Dynamic;
    let center = if is_dynamic { world.center_of_mass(body)? } else { world.position(body)? };
    let dt = if world.is_body_enabled(body)? { dt } else { 0.0 };
    let spin = space::to_spin(world.angular_velocity(body)?.into());
    Ok((in_space(center.into()), dt * in_space(world.velocity(body)?.into()), turn(dt * spin)))
}

fn in_space(vector: space::Vector) -> DVec3 {
    space::moved_to(Vec3::ZERO, vector).as_dvec3()
}

/// The rotation about a vector by its length.
fn turn(vector: DVec3) -> DQuat {
    let (sin, cos) = libm::sincos(0.5 * vector.length());
    let axis = sin * vector.normalize_or_zero();
    DQuat::from_xyzw(axis.x, axis.y, axis.z, cos)
}
