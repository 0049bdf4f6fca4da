//! Snapshots as bytes. The random walk checks them against every call, and `hostile_bytes.rs` fuzzes the
//! reader.

use std::{env, fs};

use throng::{BodyId, ColliderId, Error, SnapshotError};
use throng_scenes::{AnyScene, BUILT_IN, Settings, Simulation};

const DT: f32 = 1.0 / 60.0;

fn run(simulation: &mut dyn Simulation, steps: usize) -> Vec<String> {
    let mut events = Vec::new();
    for _ in 0..steps {
        simulation.steer().and_then(|()| simulation.step()).unwrap();
        simulation.for_each_event(&mut |name, sides| events.push(format!("{name} {sides:?}")));
        simulation.for_each_particle_event(&mut |name, trigger, index| {
            events.push(format!("{name} {trigger:?} {index}"))
        });
    }
    events
}

#[test]
fn every_scene_goes_on_from_its_bytes_with_the_same_bits_and_events() {
    for built_in in BUILT_IN {
        let mut scene = built_in.make(built_in.count.min(300), 2);
        match &mut scene {
            AnyScene::D2(scene) => scene.description.sleep = true,
            AnyScene::D3(scene) => scene.description.sleep = true,
        }
        let mut original = scene.start(&Settings::default()).unwrap();
        for steps in [0, 70, 130] {
            run(&mut *original, steps);
            let bytes = original.to_snapshot().unwrap();
            let settings =
                Settings { simd: throng::Simd::Baseline, method: throng::Method::Bvh, ..Settings::default() };
            let mut copy = AnyScene::from_snapshot(&bytes).unwrap().start(&settings).unwrap();
            assert!(
                copy.to_snapshot().unwrap() == bytes,
                "{} is written otherwise once it has been read",
                built_in.name
            );
            assert!(run(&mut *copy, 30) == run(&mut *original, 30), "{} after {steps}", built_in.name);
            assert_eq!(copy.state_hash(), original.state_hash(), "{} after {steps}", built_in.name);
        }
    }
}

macro_rules! per_dimension {
    ($module:ident, $n:literal, $other:ident) => {
        mod $module {
            use throng::{
                Motor, Spring,
                $module::{Body, Collider, Joint, Particle, Scene, Shape, Snapshot, Tiles, World},
            };

            use super::*;

            const N: usize = $n;

            fn xy(x: f32, y: f32) -> [f32; N] {
                std::array::from_fn(|axis| [x, y, 0.0][axis])
            }

            fn cell(x: i32, y: i32) -> [i32; N] {
                std::array::from_fn(|axis| [x, y, 0][axis])
            }

            /// A level of 2,000 boxes, a large shape that is shared, and a tile map, which is the first
            /// collider.
            fn level() -> (World, ColliderId) {
                let mut world = World::new();
                world.set_gravity(xy(0.0, -10.0)).unwrap();
                let tiles =
                    Tiles::new([1.0; N], (0..20_000).map(|index| cell(index % 200, -1 - index / 200 * 3)))
                        .unwrap();
                let (_, [map]) = world.spawn_with_handles(&Body::fixed(), &[Collider::tiles(tiles)]).unwrap();
                let hills = Collider::new(hills(3000));
                for index in 0..2000_u16 {
                    let collider = if index < 10 { hills.clone() } else { Collider::cuboid([0.5; N]) };
                    world.spawn(&Body::fixed().position(xy(f32::from(index), 100.0)), &[collider]).unwrap();
                }
                (world, map)
            }

            pub fn hills(count: u16) -> Shape {
                let points = (0..count).map(|index| (index, f32::from(index), f32::from(index % 7)));
                super::$other(points.collect())
            }

            #[test]
            fn a_difference_from_the_level_is_small_and_needs_that_level() {
                let (mut server, map) = level();
                let (own_level, far_level) = (Snapshot::of(&server), Snapshot::of(&level().0));
                let ball =
                    server.spawn(&Body::dynamic().position(xy(3.5, 1.0)), &[Collider::ball(0.4)]).unwrap();
                server.set_tile(map, cell(7, -1), false).unwrap();
                server.set_tile(map, cell(-90_000, 5), true).unwrap();
                let fifth = server.bodies().nth(5).unwrap();
                server.despawn(fifth).unwrap();
                (0..40).for_each(|_| server.step(DT).unwrap());

                let (whole, difference) =
                    (server.to_bytes(), Snapshot::of(&server).to_difference(&own_level).unwrap());
                assert!(
                    difference.len() < 1000 && (200_000..400_000).contains(&whole.len()),
                    "{} and {}",
                    difference.len(),
                    whole.len()
                );
                let mut client = World::new();
                client.restore(&Snapshot::from_difference(&difference, &far_level).unwrap()).unwrap();
                assert!(client.to_bytes() == whole && client.position(ball) == server.position(ball));

                assert_eq!(Snapshot::from_bytes(&difference).unwrap_err(), SnapshotError::NeedsBase);
                let (mut other, map) = level();
                other.set_tile(map, cell(0, 0), true).unwrap();
                assert_eq!(
                    Snapshot::from_difference(&difference, &Snapshot::of(&other)).unwrap_err(),
                    SnapshotError::WrongBase
                );
                assert!(Snapshot::from_difference(&whole, &Snapshot::of(&other)).is_ok());
            }

            #[test]
            fn a_handle_s_bits_mean_the_same_in_every_copy_and_nothing_elsewhere() {
                let spawn = |world: &mut World| world.spawn(&Body::dynamic().user_data(7), &[]).unwrap();
                let mut world = World::new();
                let stale = spawn(&mut world);
                world.despawn(stale).unwrap();
                let body = spawn(&mut world);
                let sent: BodyId = postcard::from_bytes(&postcard::to_allocvec(&body).unwrap()).unwrap();
                for copy in [world.clone(), World::from_bytes(&world.to_bytes()).unwrap()] {
                    assert_eq!(copy.body_data(BodyId::from_bits(sent.to_bits())), Ok(7));
                    assert!(matches!(
                        copy.body_data(BodyId::from_bits(stale.to_bits())),
                        Err(Error::StaleHandle { .. })
                    ));
                    assert!(
                        [0, u64::MAX, body.to_bits() + 1]
                            .into_iter()
                            .all(|bits| !copy.contains_body(BodyId::from_bits(bits)))
                    );
                }
                let foreign = BodyId::from_bits(spawn(&mut World::new()).to_bits());
                assert!(matches!(world.body_data(foreign), Err(Error::ForeignHandle { .. })));
                let [a, b, c] = [3, 3, 4].map(|id| spawn(&mut World::with_id(id)).to_bits());
                assert!(a == b && a != c);
            }

            #[test]
            fn a_slot_that_runs_out_of_generations_is_retired() {
                let mut world = World::new();
                let first = world.spawn(&Body::fixed(), &[]).unwrap();
                let mut last = first;
                for _ in 0..(1 << 18) {
                    world.despawn(last).unwrap();
                    last = world.spawn(&Body::fixed(), &[]).unwrap();
                }
                let copy = World::from_bytes(&world.to_bytes()).unwrap();
                assert!(
                    last.index() == 1
                        && copy.contains_body(BodyId::from_bits(last.to_bits()))
                        && !copy.contains_body(first)
                );
            }

            #[test]
            fn a_copy_wakes_its_sleepers_in_the_same_order() {
                for count in 2..12_u8 {
                    let mut world = World::new();
                    world.set_gravity(xy(0.0, -10.0)).unwrap();
                    let floor = Collider::cuboid([30.0; N]);
                    let floor = world.spawn(&Body::fixed().position(xy(0.0, -30.0)), &[floor]).unwrap();
                    for index in 0..count {
                        let place = xy(2.0 * f32::from(index), 0.5 + f32::from(index % 3));
                        world.spawn(&Body::dynamic().position(place), &[Collider::cuboid([0.5; N])]).unwrap();
                    }
                    (0..120).for_each(|_| world.step(DT).unwrap());
                    let mut copy = World::from_bytes(&world.to_bytes()).unwrap();
                    assert_eq!(copy.sleeping_body_count(), usize::from(count));
                    for world in [&mut world, &mut copy] {
                        world.set_position(floor, xy(0.0, -30.1)).unwrap();
                    }
                    assert_eq!(copy.state_hash(), world.state_hash());
                }
            }

            #[test]
            fn any_damage_is_found() {
                let bytes = everything().to_bytes();
                let read = |bytes: &[u8]| World::from_bytes(bytes).map(drop).unwrap_err();
                for place in 0..bytes.len() {
                    let mut changed = bytes.clone();
                    changed[place] ^= 1 << (place % 8);
                    let expected =
                        if place < 7 { SnapshotError::NotASnapshot } else { SnapshotError::Damaged };
                    assert_eq!([read(&changed), read(&bytes[..place])], [expected.clone(), expected]);
                }
                let mut newer = bytes[..bytes.len() - 8].to_vec();
                newer[7] = 2;
                newer.extend(xxhash_rust::xxh3::xxh3_64(&newer).to_le_bytes());
                assert_eq!(read(&newer), SnapshotError::Version(2));
                assert_eq!(Snapshot::new().to_bytes(), Err(Error::EmptySnapshot));
            }

            #[test]
            fn a_comparison_names_what_was_changed() {
                let world = everything();
                let body = world.bodies().last().unwrap();
                let collider = world.colliders_of(body).unwrap().next().unwrap();
                let first = |change: &dyn Fn(&mut World)| {
                    let mut copy = world.clone();
                    change(&mut copy);
                    Snapshot::of(&world).compare(&Snapshot::of(&copy), 1).pop().map(|found| found.to_string())
                };
                assert_eq!(first(&|_| ()), None);
                let expected = format!("body {}: gravity scale: 1.0 against 2.0", body.index());
                assert_eq!(first(&|world| world.set_gravity_scale(body, 2.0).unwrap()), Some(expected));
                let expected = format!("body {}: present against absent", body.index());
                assert_eq!(first(&|world| world.despawn(body).unwrap()), Some(expected));
                let found =
                    first(&|world| world.set_shape(collider, Shape::Ball { radius: 9.0 }).unwrap()).unwrap();
                assert!(
                    found.starts_with(&format!("collider {}: shape", collider.index()))
                        && found.contains("9.0"),
                    "{found}"
                );
            }

            /// A small world with some of all that a snapshot can hold.
            pub fn everything() -> World {
                let mut world = World::with_id(9);
                world.set_gravity(xy(0.0, -10.0)).unwrap();
                world.set_particle_friction(0.3).unwrap();
                let mut serial = 0;
                let mut spawn = |world: &mut World, body: Body, x: f32, y: f32, collider: Collider| {
                    serial += 1;
                    world
                        .spawn(
                            &body.position(xy(x, y)).user_data(serial),
                            &[collider.user_data(100 + serial)],
                        )
                        .unwrap()
                };
                let cells = (-4..40)
                    .flat_map(|x| [-1, 0].map(|z| std::array::from_fn::<i32, N, _>(|axis| [x, -1, z][axis])));
                let ground = spawn(
                    &mut world,
                    Body::fixed(),
                    0.0,
                    0.0,
                    Collider::tiles(Tiles::new([1.0; N], cells).unwrap()),
                );
                spawn(&mut world, Body::fixed(), 0.0, 50.0, Collider::new(hills(6)).one_way(xy(0.0, 1.0)));
                spawn(&mut world, Body::fixed(), 0.0, 0.0, Collider::cuboid([3.0; N]).trigger(true));
                for (index, shape) in (0_u8..).zip(super::shapes::$module()) {
                    spawn(
                        &mut world,
                        Body::dynamic(),
                        2.0 * f32::from(index),
                        0.6,
                        Collider::new(shape).rolling_resistance(0.5),
                    );
                }
                let cube = Collider::cuboid([0.5; N]);
                let stack = [0.5, 1.5]
                    .map(|y| spawn(&mut world, Body::dynamic().can_sleep(false), 20.0, y, cube.clone()));
                let bob = spawn(&mut world, Body::dynamic().mass(2.0), 26.0, 5.0, Collider::ball(0.2));
                let hinge = Joint::revolute(ground, bob).anchor(xy(25.0, 5.0)).limits(-2.0, 1.0);
                world.add_joint(&hinge.spring(Spring::new(0.3, 0.1)).motor(Motor::speed(1.0, 0.5))).unwrap();
                spawn(&mut world, Body::character().walk(xy(0.5, 0.0)), 30.0, 0.5, cube.clone());
                let lift = spawn(&mut world, Body::kinematic(), 35.0, 9.0, cube.clone());
                let doomed =
                    spawn(&mut world, Body::dynamic().locked_translation([true; N]), -2.0, 2.0, cube);
                world.add_attractor(&throng::$module::Attractor::fading(xy(-2.0, 0.0), 1.0, 1.0)).unwrap();
                for index in 0..4_u8 {
                    world
                        .spawn_particle(&Particle::new(0.1).position(xy(-2.0, 0.1 + 0.21 * f32::from(index))))
                        .unwrap();
                }
                (0..120).for_each(|_| world.step(DT).unwrap());
                world.despawn(doomed).unwrap();
                spawn(
                    &mut world,
                    Body::kinematic().velocity(xy(0.0, -200.0)),
                    -2.0,
                    2.0,
                    Collider::ball(0.05).shot(),
                );
                let loose = spawn(
                    &mut world,
                    Body::dynamic().locked_translation(std::array::from_fn(|axis| axis == 0)),
                    38.0,
                    9.0,
                    Collider::ball(0.3),
                );
                world.add_joint(&Joint::fixed(ground, loose).break_force(0.01)).unwrap();
                world.step(DT).unwrap();
                world.apply_force(stack[1], xy(1.0, 0.0)).unwrap();
                world.set_target_pose(lift, xy(35.0, 9.1), world.rotation(lift).unwrap()).unwrap();
                spawn(&mut world, Body::dynamic(), 50.0, 0.0, Collider::ball(1.0));
                world
            }

            /// What a user can see of a world besides its scene.
            fn handles_and_events(world: &World) -> String {
                let bodies = world
                    .bodies()
                    .map(|body| (body.to_bits(), world.body_data(body), world.is_sleeping(body)));
                let pair = |sides: [throng::Participant; 2]| {
                    sides.map(|side| (side.collider.to_bits(), side.collider_data))
                };
                let collisions = world.collision_stays().map(|it| pair([it.first, it.second]));
                let overlaps =
                    world.trigger_stays().chain(world.trigger_exits()).map(|it| pair([it.trigger, it.other]));
                let others =
                    (world.joints().map(|it| it.to_bits()).chain(world.particles().map(|it| it.to_bits())))
                        .chain(world.broken_joints().iter().map(|it| it.joint.to_bits()));
                format!(
                    "{:?}\n{:?}\n{:?}\n{} hits",
                    bodies.collect::<Vec<_>>(),
                    collisions.chain(overlaps).collect::<Vec<_>>(),
                    others.collect::<Vec<_>>(),
                    world.trigger_hits().len() + world.particle_hits().len()
                )
            }

            /// The fixtures stand for users' saved games. Until version 1 is released, `RECORD_SNAPSHOTS=1`
            /// writes them anew.
            #[test]
            fn the_stored_snapshots_of_version_1_open_whole() {
                let path = |end: &str| {
                    format!("{}/tests/fixtures/snapshot-1-{N}d.{end}", env!("CARGO_MANIFEST_DIR"))
                };
                if env::var_os("RECORD_SNAPSHOTS").is_some() {
                    let mut world = everything();
                    let mut base = Snapshot::of(&world);
                    base.set_user_data(handles_and_events(&world).as_bytes());
                    fs::write(path("bin"), base.to_bytes().unwrap()).unwrap();
                    Scene::of(&world).write(path("json")).unwrap();
                    world.step(DT).unwrap();
                    let mut later = Snapshot::of(&world);
                    later.set_user_data(handles_and_events(&world).as_bytes());
                    fs::write(path("difference"), later.to_difference(&base).unwrap()).unwrap();
                }
                let base = Snapshot::from_bytes(&fs::read(path("bin")).unwrap()).unwrap();
                let later = Snapshot::from_difference(&fs::read(path("difference")).unwrap(), &base).unwrap();
                let mut world = World::new();
                for snapshot in [&later, &base] {
                    world.restore(snapshot).unwrap();
                    assert_eq!(handles_and_events(&world).as_bytes(), snapshot.user_data());
                }
                assert!(Scene::of(&world) == Scene::read(path("json")).unwrap());
                assert!(
                    world.sleeping_body_count() > 0
                        && world.broken_joints().len() == 1
                        && world.trigger_hits().len() > 0
                );
                world.step(DT).unwrap();
                assert_eq!(world.collision_enters().count(), 0);
            }
        }
    };
}

per_dimension!(d2, 2, chain);
per_dimension!(d3, 3, mesh);

fn chain(points: Vec<(u16, f32, f32)>) -> throng::d2::Shape {
    throng::d2::Shape::Chain(throng::d2::Chain::open(points.into_iter().map(|(_, x, y)| [x, y])).unwrap())
}

fn mesh(points: Vec<(u16, f32, f32)>) -> throng::d3::Shape {
    let triangles = (2..points.len() as u32).map(|last| [last - 2, last - 1, last]);
    let vertices = points.iter().map(|&(index, x, y)| [x, y, f32::from(index % 2)]);
    throng::d3::Shape::Mesh(throng::d3::Mesh::new(vertices, triangles).unwrap())
}

/// One of each convex shape.
mod shapes {
    use throng::{d2, d3};

    pub fn d2() -> [d2::Shape; 5] {
        let [a, b] = [[-0.3, 0.0], [0.3, 0.0]];
        [
            d2::Shape::Ball { radius: 0.5 },
            d2::Shape::Cuboid { half_extents: [0.5, 0.4] },
            d2::Shape::Capsule { a, b, radius: 0.4 },
            d2::Shape::Segment { a, b },
            d2::Shape::Polygon(d2::Polygon::new([a, b, [0.0, 0.4]]).unwrap()),
        ]
    }

    pub fn d3() -> [d3::Shape; 6] {
        let [a, b] = [[-0.3, 0.0, 0.0], [0.3, 0.0, 0.0]];
        [
            d3::Shape::Ball { radius: 0.5 },
            d3::Shape::Cuboid { half_extents: [0.5, 0.4, 0.3] },
            d3::Shape::Capsule { a, b, radius: 0.4 },
            d3::Shape::Cylinder { half_height: 0.3, radius: 0.4 },
            d3::Shape::Cone { half_height: 0.3, radius: 0.4 },
            d3::Shape::Hull(d3::ConvexHull::new([a, b, [0.0, 0.0, 0.5], [0.0, 0.3, 0.2]]).unwrap()),
        ]
    }
}
