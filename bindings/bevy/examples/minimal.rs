//! The smallest game: a cube falls on a floor. The debug plugin does the drawing.

use bevy::prelude::*;
use bevy_throng::d3::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsDebugPlugin))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn((RigidBody::Static, Collider::cylinder(4.0, 0.2)));
    commands.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 1.0, 1.0),
        AngularVelocity(Vec3::new(2.5, 3.5, 1.5)),
        Transform::from_xyz(0.0, 4.0, 0.0),
    ));
    commands.spawn((Camera3d::default(), Transform::from_xyz(-3.0, 4.5, 9.0).looking_at(Vec3::Y, Vec3::Y)));
}
