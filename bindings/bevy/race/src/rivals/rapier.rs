//! A scene in bevy_rapier.

use bevy::prelude::*;
use race::{Flat, HERTZ, Reply, Scene, Shape};

use super::{rapier_api::*, rapier_cuboid};

pub fn app(scene: &Scene) -> App {
    let mut app = race::new_app(scene);
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .insert_resource(TimestepMode::Fixed { dt: 1.0 / HERTZ as f32, substeps: 1 })
        .add_systems(PostStartup, configure(scene.gravity, scene.substeps()))
        .add_systems(FixedUpdate, turn_back.before(PhysicsSet::SyncBackend))
        .add_systems(Update, count_starts);
    scene.spawn(
        &mut app,
        |body, entity| {
            if body.is_static {
                entity.insert(RigidBody::Fixed);
                return;
            }
            entity.insert(RigidBody::Dynamic);
            // Without this component, no velocity is written back.
            if body.velocity != [0.0; 3] {
                entity.insert(Velocity::linear(Flat::flat(body.velocity)));
            }
            if !scene.sleep {
                entity.insert(Sleeping::disabled());
            }
        },
        |part, entity| {
            let collider = match part.shape {
                Shape::Ball { radius } => Collider::ball(radius),
                Shape::Cuboid { half_extents } => rapier_cuboid(half_extents),
            };
            entity.insert((collider, Friction::new(part.friction), Restitution::new(part.restitution)));
            if part.is_sensor {
                entity.insert(Sensor);
            }
            if scene.reads_events {
                entity.insert(ActiveEvents::COLLISION_EVENTS);
            }
        },
    );
    app
}

type Context<'a> = (&'a mut RapierConfiguration, &'a mut RapierContextSimulation);

fn configure(gravity: [f32; 3], substeps: u32) -> impl Fn(Single<Context>) {
    move |mut context| {
        context.0.gravity = Flat::flat(gravity);
        context.1.integration_parameters.num_solver_iterations = substeps as usize;
    }
}

fn turn_back(scene: Res<Scene>, mut bodies: Query<(&Transform, &mut Velocity)>) {
    let Some(pen) = scene.pen else { return };
    for (place, mut velocity) in &mut bodies {
        if let Some(turned) = race::turned_back(pen, place.translation, velocity.linear.deep()) {
            velocity.linear = Flat::flat(turned.into());
        }
    }
}

fn count_starts(mut events: MessageReader<CollisionEvent>, mut reply: ResMut<Reply>) {
    reply.starts += events.read().filter(|event| matches!(event, CollisionEvent::Started(..))).count();
}
