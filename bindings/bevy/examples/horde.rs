//! A horde of 30,000 closes in on a player, whose blades cut it down. The arrows walk.
//!
//! The horde is made of particles, which are no entities, and one mesh draws them all.

use std::f32::consts::TAU;

use bevy::{camera::ScalingMode, color::palettes::tailwind as colors, prelude::*};
use bevy_throng::d2::{engine::Particle, *};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const HORDE: usize = 30_000;
const PLAYER_SPEED: f32 = 9.0;
const HORDE_SPEED: f32 = 4.0;
const HORDE_ACCELERATION: f32 = 20.0;

// The layers. A tenth of the horde are brutes, which are drawn in their own colour.
const WALL: u32 = 1 << 0;
const PLAYER: u32 = 1 << 1;
const GRUNT: u32 = 1 << 2;
const BRUTE: u32 = 1 << 3;

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Blades;

#[derive(Resource)]
struct Horde {
    random: Pcg32,
    killed: usize,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default()))
        .insert_resource(Gravity::ZERO)
        .insert_resource(ClearColor(colors::STONE_950.into()))
        .insert_resource(Horde { random: Pcg32::seed_from_u64(1), killed: 0 })
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, (cut_down, reinforce, steer, turn_blades).chain())
        .add_systems(Update, (control, follow, show_count))
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let mut paint = |color: Srgba| MeshMaterial2d(materials.add(Color::from(color)));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 110.0 };
    commands.spawn((
        Camera2d,
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() }),
    ));
    commands.spawn((ParticleMesh { layers: GRUNT }, paint(colors::ROSE_700)));
    commands.spawn((ParticleMesh { layers: BRUTE }, paint(colors::AMBER_400)));

    let pillar = Circle::new(3.0);
    for index in 0..8_u8 {
        let place =
            Transform::from_translation((20.0 * Vec2::from_angle(TAU * f32::from(index) / 8.0)).extend(1.0));
        commands.spawn((Collider::from(pillar), Mesh2d(meshes.add(pillar)), paint(colors::STONE_500), place));
    }

    let (figure, blade) = (Circle::new(0.8), Rectangle::new(12.0, 0.4));
    commands.spawn((
        (Player, Character::default(), Transform::from_xyz(0.0, 0.0, 2.0)),
        (Collider::from(figure), CollisionLayers::new(PLAYER, WALL)),
        (Mesh2d(meshes.add(figure)), paint(colors::LIME_400)),
        children![(
            (Blades, Collider::from(blade), Sensor, CollisionLayers::new(PLAYER, GRUNT | BRUTE)),
            (Mesh2d(meshes.add(blade)), paint(colors::SKY_300), Transform::from_xyz(0.0, 0.0, -0.5)),
        )],
    ));
}

fn cut_down(
    mut enters: MessageReader<ParticleEnter>,
    mut physics: ResMut<PhysicsWorld>,
    mut horde: ResMut<Horde>,
) {
    horde.killed += enters.read().filter(|enter| physics.despawn_particle(enter.particle).is_ok()).count();
}

fn reinforce(
    mut physics: ResMut<PhysicsWorld>,
    mut horde: ResMut<Horde>,
    player: Single<&Transform, With<Player>>,
) -> Result {
    let random = &mut horde.random;
    let newcomer = |_| {
        let offset = random.random_range(25.0_f32 * 25.0..90.0 * 90.0).sqrt()
            * Vec2::from_angle(random.random_range(0.0..TAU));
        let (radius, layer) = if random.random_ratio(1, 10) { (0.35, BRUTE) } else { (0.25, GRUNT) };
        Particle::new(radius).layers(layer).position(player.translation.truncate() + offset)
    };
    let newcomers: Vec<Particle> = (physics.particle_count()..HORDE).map(newcomer).collect();
    physics.spawn_particles(&newcomers)?;
    Ok(())
}

fn steer(
    mut physics: ResMut<PhysicsWorld>,
    player: Single<&Transform, With<Player>>,
    time: Res<Time>,
    mut wanted: Local<Vec<[f32; 2]>>,
) -> Result {
    let towards =
        |&position: &[f32; 2]| (player.translation.truncate() - Vec2::from(position)).normalize_or_zero();
    wanted.clear();
    wanted.extend(
        physics.particle_positions().iter().map(|position| (HORDE_SPEED * towards(position)).to_array()),
    );
    Ok(physics.steer_particles(&wanted, HORDE_ACCELERATION * time.delta_secs())?)
}

fn turn_blades(mut blades: Single<&mut Transform, With<Blades>>, time: Res<Time>) {
    blades.rotate_z(4.0 * time.delta_secs());
}

fn control(keys: Res<ButtonInput<KeyCode>>, mut player: Single<&mut Character>) {
    let axis = |less: KeyCode, more: KeyCode| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way =
        Vec2::new(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp));
    player.walk = PLAYER_SPEED * way.normalize_or_zero();
}

fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    camera.translation = player.translation.with_z(0.0);
}

fn show_count(mut window: Single<&mut Window>, horde: Res<Horde>, physics: Res<PhysicsWorld>) {
    let step = 1e3 * physics.stats().times.total.as_secs_f32();
    window.title = format!(
        "Arrows walk. {} alive, {} cut down, {step:.1} ms a step",
        physics.particle_count(),
        horde.killed
    );
}
