//! A scene in Avian.

use bevy::prelude::*;
use race::{Flat, Reply, Scene, Shape};

use super::{avian_api::*, avian_ball, avian_cuboid};

pub fn app(scene: &Scene) -> App {
    let mut app = race::new_app(scene);
    app.add_plugins(PhysicsPlugins::default())
        .insert_resource(Gravity(Flat::flat(scene.gravity)))
        .insert_resource(SubstepCount(scene.substeps()))
        .add_systems(FixedUpdate, turn_back)
        .add_systems(Update, count_starts);
    scene.spawn(
        &mut app,
        |body, entity| {
            let kind = if body.is_static { RigidBody::Static } else { RigidBody::Dynamic };
            entity.insert((kind, LinearVelocity(Flat::flat(body.velocity))));
            if !scene.sleep {
                entity.insert(SleepingDisabled);
            }
        },
        |part, entity| {
            let collider = match part.shape {
                Shape::Ball { radius } => avian_ball(radius),
                Shape::Cuboid { half_extents } => avian_cuboid(half_extents),
            };
            // Avian reads this as the collider is added.
            if scene.reads_events {
                entity.insert(CollisionEventsEnabled);
            }
            if part.is_sensor {
                // A sensor has no mass, and a dynamic body needs some.
                entity.insert((Sensor, MassPropertiesBundle::from_shape(&collider, 1.0)));
            }
            entity.insert((collider, Friction::new(part.friction), Restitution::new(part.restitution)));
        },
    );
    app
}

fn turn_back(scene: Res<Scene>, mut bodies: Query<(&Transform, &mut LinearVelocity)>) {
    let Some(pen) = scene.pen else { return };
    for (place, mut velocity) in &mut bodies {
        if let Some(turned) = race::turned_back(pen, place.translation, velocity.0.deep()) {
            velocity.0 = Flat::flat(turned.into());
        }
    }
}

fn count_starts(mut starts: MessageReader<CollisionStart>, mut reply: ResMut<Reply>) {
    reply.starts += starts.read().filter(|start| start.collider1 != start.collider2).count();
}
