//! A scene in Throng, with the plugin's defaults.

use bevy::prelude::*;
use race::{Flat, Reply, Scene, Shape};

use super::{api::*, ball, cuboid};

pub fn app(scene: &Scene) -> App {
    let mut app = race::new_app(scene);
    app.add_plugins(PhysicsPlugins::default())
        .insert_resource(Gravity(Flat::flat(scene.gravity)))
        .add_systems(FixedUpdate, turn_back)
        .add_systems(Update, count_starts);
    app.world_mut().resource_mut::<PhysicsWorld>().set_sleep_allowed(scene.sleep);
    scene.spawn(
        &mut app,
        |body, entity| {
            let kind = if body.is_static { RigidBody::Static } else { RigidBody::Dynamic };
            entity.insert((kind, LinearVelocity(Flat::flat(body.velocity))));
        },
        |part, entity| {
            let collider = match part.shape {
                Shape::Ball { radius } => ball(radius),
                Shape::Cuboid { half_extents } => cuboid(half_extents),
            };
            entity.insert((collider, Friction::new(part.friction), Restitution::new(part.restitution)));
            if part.is_sensor {
                entity.insert(Sensor);
            }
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

fn count_starts(
    mut starts: MessageReader<CollisionStart>,
    physics: Res<PhysicsWorld>,
    mut reply: ResMut<Reply>,
) {
    reply.starts += starts.read().filter(|start| start.collider1 != start.collider2).count();
    reply.steps += physics.stats().times.total;
}
