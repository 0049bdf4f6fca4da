//! A platformer in pixels: tiles, a slope, planks, a lift, crates, a rope bridge and coins.
//!
//! The arrows run, space jumps, down drops through a plank, and tab shows the colliders.

use bevy::{color::palettes::tailwind as colors, prelude::*};
use bevy_throng::d2::*;

/// The side of a tile, which is a metre.
const TILE: f32 = 32.0;
const RUN_SPEED: f32 = 7.0 * TILE;
const JUMP_SPEED: f32 = 13.0 * TILE;
const START: Vec3 = Vec3::new(2.5 * TILE, 3.0 * TILE, 1.0);

/// `#` is a tile, `/` a slope, `=` a plank, `c` a crate, `o` a coin, `l` the lift and `b` the start of the
/// bridge.
const LEVEL: [&str; 14] = [
    "#                                      #",
    "#                     o o o            #",
    "#                   =======            #",
    "#        o o                   ####    #",
    "#       =====   ===                    #",
    "#                                      #",
    "#                                      #",
    "#   ====              o  o             #",
    "#                                      #",
    "#              /###b        ####       #",
    "#         c   /####         ####   o   #",
    "#    o   cc  /#####         ####    l  #",
    "###################         ############",
    "###################         ############",
];

#[derive(Component)]
struct Player;

/// The height at which a lift starts.
#[derive(Component)]
struct Lift(f32);

fn main() {
    let window = Window { title: "Arrows run, space jumps, tab shows the colliders".into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((PhysicsPlugins::default().with_length_unit(TILE), PhysicsDebugPlugin))
        .insert_gizmo_config(PhysicsGizmos::default(), GizmoConfig { enabled: false, ..default() })
        .insert_resource(Gravity(25.0 * TILE * Vec2::NEG_Y))
        .insert_resource(ClearColor(colors::SLATE_900.into()))
        .add_systems(Startup, (spawn_level, spawn_player))
        .add_systems(FixedUpdate, move_lifts)
        .add_systems(Update, (control, respawn, toggle_gizmos))
        .run();
}

/// A sprite and a collider of one size.
fn block(size: Vec2, color: Srgba) -> impl Bundle {
    (Sprite::from_color(color, size), Collider::rectangle(size.x, size.y))
}

fn spawn_level(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    commands.spawn((Camera2d, Transform::from_xyz(20.0 * TILE, 7.0 * TILE, 0.0)));
    let corners =
        [Vec2::new(-0.5, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.5, 0.5)].map(|corner| corner * TILE);
    let slope = Triangle2d { vertices: corners };
    let coin = Circle::new(0.3 * TILE);
    let mut drawn = |mesh: Mesh, color: Srgba| {
        (Mesh2d(meshes.add(mesh)), MeshMaterial2d(materials.add(Color::from(color))))
    };

    let mut tiles = Vec::new();
    for (y, row) in (0..).zip(LEVEL.iter().rev()) {
        for (x, symbol) in (0..).zip(row.chars()) {
            let center = (IVec2::new(x, y).as_vec2() + 0.5) * TILE;
            let place = Transform::from_translation(center.extend(0.0));
            match symbol {
                '#' => {
                    tiles.push(IVec2::new(x, y));
                    commands.spawn((Sprite::from_color(colors::SLATE_600, Vec2::splat(TILE)), place));
                }
                '/' => {
                    commands.spawn((drawn(slope.into(), colors::SLATE_600), Collider::from(slope), place));
                }
                '=' => {
                    commands.spawn((
                        block(Vec2::new(TILE, 6.0), colors::AMBER_700),
                        OneWay::default(),
                        place,
                    ));
                }
                'c' => {
                    commands.spawn((
                        RigidBody::Dynamic,
                        block(Vec2::splat(0.95 * TILE), colors::ORANGE_400),
                        Mass(20.0),
                        place,
                    ));
                }
                'l' => {
                    let floor = block(Vec2::new(3.0 * TILE, 10.0), colors::SKY_500);
                    commands.spawn((RigidBody::Animated, floor, Lift(center.y), place));
                }
                'o' => {
                    let look = drawn(coin.into(), colors::YELLOW_300);
                    commands.spawn((look, Collider::from(coin), Sensor, place)).observe(collect);
                }
                'b' => spawn_bridge(&mut commands, center + Vec2::new(-0.5, 0.4) * TILE),
                _ => {}
            }
        }
    }
    commands.spawn(Collider::voxels(Vec2::splat(TILE), tiles));
}

fn spawn_bridge(commands: &mut Commands, start: Vec2) {
    const PLANKS: u8 = 12;
    // The hinges lie on a parabola, so that the bridge has some slack.
    let hinge = |index: u8| {
        let share = f32::from(index) / f32::from(PLANKS);
        start + TILE * Vec2::new(9.0 * share, -2.4 * share * (1.0 - share))
    };
    let bank = commands.spawn(RigidBody::Static).id();
    let mut last = bank;
    for index in 0..PLANKS {
        let (from, span) = (hinge(index), hinge(index + 1) - hinge(index));
        let place = Transform::from_translation((from + 0.5 * span).extend(0.0));
        let plank = block(Vec2::new(span.length() - 1.0, 6.0), colors::AMBER_600);
        let place = place.with_rotation(Quat::from_rotation_z(span.to_angle()));
        let plank = commands.spawn((RigidBody::Dynamic, plank, Mass(5.0), LinearDamping(1.0), place)).id();
        commands.spawn(Joint::revolute(last, plank).with_anchor(from));
        last = plank;
    }
    commands.spawn(Joint::revolute(last, bank).with_anchor(hinge(PLANKS)));
}

fn spawn_player(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let figure = Capsule2d::new(0.4 * TILE, 0.8 * TILE);
    commands.spawn((
        Player,
        Character::default(),
        Collider::from(figure),
        Mass(70.0),
        Mesh2d(meshes.add(figure)),
        MeshMaterial2d(materials.add(Color::from(colors::LIME_400))),
        Transform::from_translation(START),
    ));
}

fn control(keys: Res<ButtonInput<KeyCode>>, player: Single<(&mut Character, &CharacterContacts)>) {
    let (mut character, contacts) = player.into_inner();
    let way = f32::from(keys.pressed(KeyCode::ArrowRight)) - f32::from(keys.pressed(KeyCode::ArrowLeft));
    character.walk = Vec2::new(way * RUN_SPEED, 0.0);
    if keys.just_pressed(KeyCode::Space) && contacts.is_grounded() {
        character.jump(JUMP_SPEED);
    }
    if keys.just_pressed(KeyCode::ArrowDown) {
        character.drop_through();
    }
}

fn collect(touch: On<CollisionStart>, players: Query<(), With<Player>>, mut commands: Commands) {
    if players.contains(touch.collider2) {
        commands.entity(touch.collider1).despawn();
    }
}

fn move_lifts(time: Res<Time>, mut lifts: Query<(&mut Transform, &Lift)>) {
    for (mut place, lift) in &mut lifts {
        place.translation.y = lift.0 + 4.0 * TILE * (1.0 - ops::cos(0.8 * time.elapsed_secs()));
    }
}

fn respawn(player: Single<(&mut Transform, &mut LinearVelocity), With<Player>>) {
    let (mut place, mut velocity) = player.into_inner();
    if place.translation.y < -5.0 * TILE {
        (place.translation, velocity.0) = (START, Vec2::ZERO);
    }
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<PhysicsGizmos>().0.enabled ^= keys.just_pressed(KeyCode::Tab);
}
