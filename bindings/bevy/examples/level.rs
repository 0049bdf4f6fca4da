//! A level from a glTF file, with a character and a car.
//!
//! WASD walks and space jumps. The arrows drive. Tab shows the colliders.

use std::f32::consts::FRAC_PI_2;

use bevy::{color::palettes::tailwind as colors, ecs::system::SystemParam, prelude::*};
use bevy_throng::d3::*;

const WALK_SPEED: f32 = 5.0;
const JUMP_SPEED: f32 = 6.0;
/// The wheels' greatest speed, in radians per second, and the torque on each.
const WHEEL_SPEED: f32 = 30.0;
const WHEEL_TORQUE: f32 = 500.0;
const STEERING_ANGLE: f32 = 0.5;

#[derive(Component)]
struct Chassis;

#[derive(Component)]
struct Steered;

fn main() {
    let window = Window {
        title: "WASD and space move the figure, the arrows drive, tab shows the colliders".into(),
        ..default()
    };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((PhysicsPlugins::default(), PhysicsDebugPlugin))
        .insert_gizmo_config(PhysicsGizmos::default(), GizmoConfig { enabled: false, ..default() })
        .insert_resource(ClearColor(colors::SKY_300.into()))
        .add_systems(Startup, load_level)
        .add_systems(Update, (walk, drive, follow, toggle_gizmos))
        .run();
}

fn load_level(mut commands: Commands, assets: Res<AssetServer>) {
    let scene = assets.load(GltfAssetLabel::Scene(0).from_asset("level.gltf"));
    commands
        .spawn((WorldAssetRoot(scene), ColliderConstructorHierarchy::new(FromMesh::Trimesh)))
        .observe(populate);
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 9.0, 18.0)));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 6000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(-4.0, 9.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

#[derive(SystemParam)]
struct Workshop<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Workshop<'_> {
    /// A mesh and a collider of one shape.
    fn solid<S: Copy + Into<Mesh> + Into<Collider>>(
        &mut self,
        shape: S,
        color: Srgba,
    ) -> impl Bundle + Clone + use<S> {
        let material = MeshMaterial3d(self.materials.add(Color::from(color)));
        (Into::<Collider>::into(shape), Mesh3d(self.meshes.add(shape)), material)
    }
}

/// Spawns what would have fallen through the level while that was loading.
fn populate(_: On<CollidersReady>, mut commands: Commands, mut workshop: Workshop) {
    let figure = workshop.solid(Capsule3d::new(0.4, 1.0), colors::LIME_400);
    commands.spawn((Character::default(), figure, Mass(70.0), Transform::from_xyz(-3.0, 1.0, -5.0)));

    let solid = workshop.solid(Cuboid::from_length(0.8), colors::ORANGE_400);
    for (row, column) in
        (0..5_u8).flat_map(|row| (row..5).map(move |column| (f32::from(row), f32::from(column))))
    {
        let place = Transform::from_xyz(19.0, 0.4 + 0.8 * row, 2.3 + 0.85 * (column - 0.5 * row));
        commands.spawn((RigidBody::Dynamic, solid.clone(), Mass(10.0), place));
    }

    // The car faces along x, so its axles lie along z.
    let start = Vec3::new(-8.0, 0.9, 4.0);
    let cabin = (
        workshop.solid(Cuboid::new(1.5, 0.5, 1.3), colors::RED_300),
        ColliderDensity(0.2),
        Transform::from_xyz(-0.3, 0.5, 0.0),
    );
    let hull = workshop.solid(Cuboid::new(3.6, 0.5, 1.5), colors::RED_600);
    let place = Transform::from_translation(start);
    let chassis =
        commands.spawn((Chassis, RigidBody::Dynamic, hull, Mass(800.0), place, children![cabin])).id();
    let tyre = workshop.solid(Cylinder::new(0.45, 0.3), colors::ZINC_800);
    for (x, z) in [(1.2, -1.0), (1.2, 1.0), (-1.2, -1.0), (-1.2, 1.0)] {
        let place = Transform::from_translation(start + Vec3::new(x, -0.35, z))
            .with_rotation(Quat::from_rotation_x(FRAC_PI_2));
        let mut wheel =
            commands.spawn((RigidBody::Dynamic, tyre.clone(), Mass(20.0), Friction::new(2.0), place));
        let suspension =
            Joint::wheel(chassis, wheel.id()).with_spring(Spring::new(7.0, 2.0)).with_limits(-0.2, 0.2);
        wheel.insert(suspension).insert_if(Steered, || x > 0.0);
    }
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn walk(keys: Res<ButtonInput<KeyCode>>, player: Single<(&mut Character, &CharacterContacts)>) {
    let (mut character, contacts) = player.into_inner();
    let way =
        Vec3::new(axis(&keys, KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(&keys, KeyCode::KeyW, KeyCode::KeyS));
    character.walk = WALK_SPEED * way.normalize_or_zero();
    if keys.just_pressed(KeyCode::Space) && contacts.is_grounded() {
        character.jump(JUMP_SPEED);
    }
}

fn drive(keys: Res<ButtonInput<KeyCode>>, mut wheels: Query<(&mut Joint, Has<Steered>)>) {
    let throttle = axis(&keys, KeyCode::ArrowDown, KeyCode::ArrowUp);
    let steering = axis(&keys, KeyCode::ArrowRight, KeyCode::ArrowLeft);
    for (mut joint, is_steered) in &mut wheels {
        // A wheel that rolls along x turns about -z. Without throttle, the motor is a brake.
        joint.motor = Some(Motor::speed(-throttle * WHEEL_SPEED, WHEEL_TORQUE));
        if is_steered {
            let servo = Motor::position(steering * STEERING_ANGLE, 1e4).with_max_speed(2.0);
            joint.set_freedom(JointAxis::SwingY, Freedom::driven(servo));
        }
    }
}

/// Keeps both the figure and the car in view.
fn follow(
    figure: Single<&Transform, With<Character>>,
    car: Single<&Transform, With<Chassis>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Character>, Without<Chassis>)>,
) {
    let middle = figure.translation.midpoint(car.translation);
    let distance = 14.0 + 0.7 * figure.translation.distance(car.translation);
    **camera = Transform::from_translation(middle + distance * Vec3::new(0.0, 0.5, 0.85))
        .looking_at(middle, Vec3::Y);
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<PhysicsGizmos>().0.enabled ^= keys.just_pressed(KeyCode::Tab);
}
