//! Memory use, measured by a counting allocator. The allocator counts the whole process, and the standard
//! test harness allocates while tests run, so these tests run one at a time on the main thread.

use std::sync::LazyLock;

use libtest_mimic::{Arguments, Trial};
use throng::{
    BodyId, Method, ParticleId, Threads,
    d2::{Body, Collider, Joint, Particle, Snapshot, World},
};
use throng_lab::TrackingAllocator;
use throng_pairs::PairFinder;
use throng_scenes::{AnyScene, BUILT_IN, BuiltIn, Settings, Simulation, Workload};

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::new();

const FRAMES: usize = 120;

macro_rules! trials {
    ($($test:ident($($threads:expr)?),)*) => {
        vec![$(Trial::test(stringify!($test($($threads)?)), || {
            $test($(&started_threads($threads))?);
            Ok(())
        })),*]
    };
}

fn main() {
    let trials = trials![
        warm_finders_allocate_nothing(1),
        warm_finders_allocate_nothing(2),
        warm_indexes_allocate_nothing(),
        warm_steps_allocate_nothing(1),
        warm_steps_allocate_nothing(2),
        a_world_under_churn_allocates_nothing(),
        warm_snapshots_allocate_nothing(),
        a_finder_takes_under_100_bytes_a_box(1),
        a_finder_takes_under_100_bytes_a_box(2),
        a_world_takes_under_400_bytes_a_body(1),
        a_world_takes_under_400_bytes_a_body(2),
        a_world_of_four_bodies_takes_under_16_kb(),
        a_pit_takes_under_160_bytes_a_particle(2),
        spawning_and_removing_scale_with_the_count(),
        a_chain_scales_with_its_links(),
        shrink_to_fit_frees_the_memory_of_removed_bodies(),
        the_impacts_of_a_step_take_bounded_memory(),
        coincident_solids_are_refused_before_they_use_much_memory(),
    ];
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit()
}

/// How many allocations are allowed in `FRAMES` frames. Rayon's queue allocates a block for every 63 jobs
/// sent to its pool.
fn allowed_allocations(threads: &Threads) -> usize {
    if threads.count() > 1 { FRAMES.div_ceil(63) } else { 0 }
}

/// One thread, or a pool of two. A pool's threads allocate at unpredictable times as they start and stop, so
/// all tests share one pool, which is fully started before use and never dropped.
fn started_threads(count: usize) -> Threads {
    static POOL: LazyLock<Threads> = LazyLock::new(|| {
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        (0..100).for_each(|_| drop(pool.broadcast(|_| std::thread::yield_now())));
        Threads::from_pool(pool)
    });
    if count == 1 { Threads::single() } else { POOL.clone() }
}

fn finder<const N: usize>(threads: &Threads) -> PairFinder<N> {
    let mut finder = PairFinder::new();
    finder.set_threads(threads.clone());
    finder
}

fn warm_finders_allocate_nothing(threads: &Threads) {
    fn check<const N: usize>(name: &str, mut workload: Workload<N>, threads: &Threads) {
        let mut finder = finder(threads);
        let mut frames = |count: usize| {
            for _ in 0..count {
                workload.advance();
                finder.find(workload.boxes()).unwrap();
            }
        };
        assert!(HEAP.measure(|| frames(5)).1.allocations > 0);
        let usage = HEAP.measure(|| frames(FRAMES)).1;
        assert!(usage.allocations <= allowed_allocations(threads), "{name}: {usage:?}");
    }
    for count in [100, 1000, 40_000] {
        check("swirl", Workload::swirl(count, 1), threads);
        check("mixed", Workload::<2>::mixed(count, 1), threads);
        check("clusters", Workload::<2>::clusters(count, 1), threads);
        check("calm", Workload::<2>::calm(count, 1), threads);
        check("3D gas", Workload::<3>::gas(count, 1), threads);
    }
}

/// An index is warm once the boxes have left their starting positions and the swirl has reached its widest.
fn warm_indexes_allocate_nothing() {
    fn check<const N: usize>(name: &str, mut workload: Workload<N>, method: Method) {
        let mut finder: PairFinder<N> = Settings { method, ..Settings::default() }.finder().unwrap();
        let mut frames = |count: usize| {
            for _ in 0..count {
                workload.advance();
                finder.find(workload.boxes()).unwrap();
            }
        };
        frames(FRAMES);
        let usage = HEAP.measure(|| frames(FRAMES)).1;
        assert_eq!(usage.allocations, 0, "{method:?} on {name}: {usage:?}");
    }
    for &method in Method::ALL {
        check("swirl", Workload::swirl(2000, 1).scaled(1.0, 4.0), method);
        check("mixed", Workload::<2>::mixed(2000, 1), method);
        check("calm", Workload::<2>::calm(2000, 1), method);
        check("3D gas", Workload::<3>::gas(2000, 1), method);
    }
}

fn start(scene: &BuiltIn, count: usize, threads: &Threads) -> Box<dyn Simulation> {
    scene.make(count, 1).start(&Settings { threads: threads.clone(), ..Settings::default() }).unwrap()
}

fn warm_steps_allocate_nothing(threads: &Threads) {
    // A scene of solids is warm once its number of contacts has come near its peak.
    let sizes = |scene: &'static BuiltIn| match scene.name.trim_end_matches("-3d") {
        // The few islands that this gas has for the exact solver come late.
        _ if scene.name == "collisions-3d" => [(scene, 200, 800), (scene, 10_000, 1100)],
        "collisions" | "collisions-sparse" | "mixed" => [(scene, 200, 800), (scene, 10_000, 800)],
        "bouncing" => [(scene, 200, 900), (scene, 3000, 600)],
        "heap" | "heap-mixed" | "pyramid" | "tumbler" => [(scene, 200, 600), (scene, 3000, 600)],
        "many-pyramids" | "compounds" | "spinner" | "washer" => [(scene, 200, 900), (scene, 1000, 900)],
        "junkyard" => [(scene, 200, 1800), (scene, 1000, 1800)],
        "tabletop" => [(scene, 110, 900), (scene, 440, 900)],
        "platformer" => [(scene, 0, 4800), (scene, 6, 4800)],
        "walkers" => [(scene, 100, 720), (scene, 2000, 720)],
        "cave" => [(scene, 20, 2100), (scene, 60, 2100)],
        "rocks" | "convex-pile" | "terrain" => [(scene, 60, 900), (scene, 400, 720)],
        "joint-grid" => [(scene, 100, 600), (scene, 2500, 600)],
        "ragdolls" => [(scene, 110, 600), (scene, 1100, 600)],
        "wrecking-ball" | "rope-bridge" | "car" => {
            [(scene, scene.count, 1800), (scene, 2 * scene.count, 1800)]
        }
        "ball-pit" | "ball-pit-stirred" => [(scene, 200, 300), (scene, 7000, 480)],
        "fountain" => [(scene, 200, 1400), (scene, 3000, 1200)],
        "dam-break" | "water-wheel" => [(scene, 200, 1200), (scene, 1500, 900)],
        _ => [(scene, 1000, 5), (scene, 20_000, 5)],
    };
    for (scene, count, warm_up) in BUILT_IN.iter().flat_map(sizes) {
        let mut simulation = start(scene, count, threads);
        let mut frames = |count: usize| {
            (0..count).try_for_each(|_| simulation.steer().and_then(|()| simulation.step())).unwrap()
        };
        frames(warm_up);
        let usage = HEAP.measure(|| frames(FRAMES)).1;
        assert!(usage.allocations <= allowed_allocations(threads), "{} of {count}: {usage:?}", scene.name);
    }
}

fn warm_snapshots_allocate_nothing() {
    let AnyScene::D2(scene) = BuiltIn::named("heap-mixed").unwrap().make(1000, 1) else { panic!("it is 2D") };
    let mut world = scene.build().unwrap();
    let mut ring: [Snapshot; 4] = Default::default();
    world.set_threads(Threads::single());
    world.spawn(&Body::fixed(), &[Collider::ball(6.0).trigger(true)]).unwrap();
    world.spawn_particles(&vec![Particle::new(0.1).position([0.0, 10.0]); 100]).unwrap();
    ring.iter_mut().for_each(|snapshot| world.save(snapshot));
    let mut frames = |count: usize| {
        let frame = |frame: usize| {
            let shot = world.spawn(&Body::dynamic().position([0.0, 30.0]), &[Collider::ball(0.1)]).unwrap();
            world.step(1.0 / 60.0).unwrap();
            world.despawn(shot).unwrap();
            let copies = || {
                world.save(&mut ring[frame % 4]);
                world.restore(&ring[(frame + 1) % 4]).unwrap();
                world.restore(&ring[frame % 4]).unwrap();
            };
            HEAP.measure(copies).1.allocations
        };
        (0..count).map(frame).sum::<usize>()
    };
    assert!(frames(4 * FRAMES) > 0);
    assert_eq!(frames(FRAMES), 0);
}

/// Bullets in their own layers are spawned and removed among static zones, and one zone's overlaps are read.
fn a_world_under_churn_allocates_nothing() {
    for zones in [100, 10_000] {
        let mut world = World::new();
        let zone = |i: u32| {
            (
                Body::fixed().position([(i % 100) as f32, (i / 100) as f32]),
                [Collider::ball(0.6).trigger(true)],
            )
        };
        let first = world.spawn_many(&(0..zones).map(zone).collect::<Vec<_>>()).unwrap()[0];
        let mut bullets = vec![None; 1000];
        let mut seen = 0;
        let mut frames = |frames: std::ops::Range<usize>| {
            for index in frames.flat_map(|frame| frame * 50..frame * 50 + 50) {
                bullets[index % 1000].into_iter().try_for_each(|old| world.despawn(old)).unwrap();
                let bullet = Body::kinematic().position([(index % 97) as f32, 0.0]).velocity([1.0, 0.5]);
                bullets[index % 1000] =
                    world.spawn(&bullet, &[Collider::ball(0.1).layers(2 << (index % 2)).mask(1)]).ok();
                if index % 50 == 0 {
                    world.step(1.0 / 60.0).unwrap();
                    seen += world
                        .overlapping(world.colliders_of(first).unwrap().next().unwrap())
                        .unwrap()
                        .count();
                }
            }
        };
        frames(0..60);
        assert_eq!(HEAP.measure(|| frames(60..60 + FRAMES)).1.allocations, 0);
        assert!(seen > FRAMES);
    }
}

fn a_finder_takes_under_100_bytes_a_box(threads: &Threads) {
    for count in [10_000, 40_000, 300_000] {
        for mut workload in
            [Workload::<2>::gas(count, 1), Workload::mixed(count, 1), Workload::calm(count, 1)]
        {
            let mut finder = finder(threads);
            let frame = |_| {
                workload.advance();
                finder.find(workload.boxes()).unwrap().len()
            };
            let (pairs, usage) = HEAP.measure(|| (0..5).map(frame).fold(0, usize::max));
            assert!(usage.kept_bytes <= 100 * count + 8 * pairs, "{count}: {usage:?}");
        }
    }
}

/// The scene's own tables are not counted: its handles, positions, velocities and overlap counts, and the
/// handles, radii and indexes of its dots.
fn a_world_takes_under_400_bytes_a_body(threads: &Threads) {
    for count in [10_000, 40_000, 66_000] {
        let warm = || {
            let mut simulation = start(BuiltIn::named("triggers").unwrap(), count, threads);
            (0..5).for_each(|_| simulation.step().unwrap());
            simulation
        };
        let own_tables = (size_of::<BodyId>() + 8 + 8 + 4) + (size_of::<BodyId>() + 4 + 8);
        let bytes = HEAP.measure(warm).1.kept_bytes / count - own_tables;
        assert!(bytes <= 400, "{count}: {bytes}");
    }
}

fn a_world_of_four_bodies_takes_under_16_kb() {
    use throng::d2::{Body, Collider, World};

    let stepped = |_| {
        let mut world = World::new();
        world.set_gravity([0.0, -10.0]).unwrap();
        world.spawn(&Body::fixed().position([0.0, -0.5]), &[Collider::cuboid([4.0, 0.5])]).unwrap();
        for x in [-2.0, 0.0, 2.0] {
            world.spawn(&Body::dynamic().position([x, 0.5]), &[Collider::cuboid([0.5, 0.5])]).unwrap();
        }
        (0..10).for_each(|_| world.step(1.0 / 60.0).unwrap());
        world
    };
    // The first world makes the buffers that all share, and keeps them alive.
    let _first = stepped(0);
    let bytes = HEAP.measure(|| (0..100).map(stepped).collect::<Vec<_>>()).1.kept_bytes / 100;
    assert!(bytes < 16_000, "{bytes}");
}

/// The neighbour lists are longest as the balls land. The scene's own table of handles is not counted.
fn a_pit_takes_under_160_bytes_a_particle(threads: &Threads) {
    for (name, count) in
        ["ball-pit", "ball-pit-3d"].into_iter().flat_map(|name| [(name, 7000), (name, 27_000)])
    {
        let landed = || {
            let mut simulation = start(BuiltIn::named(name).unwrap(), count, threads);
            (0..200).for_each(|_| simulation.step().unwrap());
            simulation
        };
        let bytes = HEAP.measure(landed).1.kept_bytes / count - size_of::<ParticleId>();
        assert!(bytes <= 160, "{name} of {count}: {bytes}");
    }
}

fn spawning_and_removing_scale_with_the_count() {
    macro_rules! check {
        ($d:ident, $place:expr) => {
            for kind in [throng::$d::Body::dynamic(), throng::$d::Body::fixed()] {
                let cost = |count: usize| {
                    let churn = || {
                        let mut world = throng::$d::World::new();
                        let ball = [throng::$d::Collider::ball(0.4)];
                        let at = |i: usize| kind.clone().position($place((i % 500) as f32, (i / 500) as f32));
                        let bodies: Vec<BodyId> =
                            (0..count).map(|i| world.spawn(&at(i), &ball).unwrap()).collect();
                        world.step(1.0 / 60.0).unwrap();
                        bodies.into_iter().try_for_each(|body| world.despawn(body)).unwrap();
                    };
                    HEAP.measure(churn).1.requested_bytes
                };
                assert!(cost(200_000) * 2 <= cost(100_000) * 5);
            }
        };
    }
    check!(d2, |x: f32, y: f32| [x, y]);
    check!(d3, |x: f32, z: f32| [x, 0.0, z]);
}

fn a_chain_scales_with_its_links() {
    let peak_bytes = |count: usize| {
        let hang = || {
            let mut world = World::new();
            world.set_gravity([0.0, -10.0]).unwrap();
            let mut last = world.spawn(&Body::fixed(), &[]).unwrap();
            for depth in (0..count).map(|link| -0.25 * link as f32) {
                let body = Body::dynamic().position([0.0, depth - 0.125]).mass(1.0);
                let link = world.spawn(&body, &[Collider::cuboid([0.025, 0.125])]).unwrap();
                world.add_joint(&Joint::revolute(last, link).anchor([0.0, depth])).unwrap();
                last = link;
            }
            (0..3).for_each(|_| world.step(1.0 / 60.0).unwrap());
            assert!(world.velocity(last).unwrap()[1].abs() < 0.01, "the end of {count} links falls");
        };
        HEAP.measure(hang).1.peak_bytes
    };
    let [short, long] = [12_500, 100_000].map(peak_bytes);
    println!("{} bytes a link", long / 100_000);
    assert!(long <= 9 * short, "{short} and {long} bytes");
}

fn shrink_to_fit_frees_the_memory_of_removed_bodies() {
    let mut world = World::new();
    let heap_and_clear = || {
        let heap =
            world.spawn_many(&vec![(Body::dynamic(), [Collider::ball(1.0).trigger(true)]); 2000]).unwrap();
        world.step(0.1).unwrap();
        world.despawn_many(&heap[3..]).unwrap();
        (0..2).for_each(|_| world.step(0.1).unwrap());
        world.shrink_to_fit();
    };
    assert!(HEAP.measure(heap_and_clear).1.kept_bytes < 2000 * 400);
    assert_eq!(world.trigger_stays().len(), 3);
    world.step(0.1).unwrap();
    assert_eq!((world.trigger_enters().len(), world.trigger_stays().len()), (0, 3));
}

fn the_impacts_of_a_step_take_bounded_memory() {
    let mut world = World::new();
    for side in [-1.0, 1.0] {
        let wall = Collider::cuboid([1.0, 200.0]).restitution(1.0).friction(0.0);
        world.spawn(&Body::fixed().position([1.2 * side, 0.0]), &[wall]).unwrap();
    }
    for place in 0..100_u8 {
        world
            .spawn_particle(&Particle::new(0.1).position([0.0, place.into()]).velocity([12_000.0, 0.0]))
            .unwrap();
    }
    world.set_particle_substeps(1000).unwrap();
    world.set_particle_impact_speed(Some(1.0)).unwrap();
    let (outcome, usage) = HEAP.measure(|| world.step(1.0 / 60.0));
    assert!(outcome.is_ok() && usage.peak_bytes < 2 << 20, "{outcome:?}, {} bytes", usage.peak_bytes);
    assert_eq!(world.particle_impacts().len(), 200);
}

fn coincident_solids_are_refused_before_they_use_much_memory() {
    macro_rules! check {
        ($d:ident, $half_extents:expr, $most:expr) => {
            let peak = |count: usize| {
                let mut world = throng::$d::World::new();
                let cube = (throng::$d::Body::dynamic(), [throng::$d::Collider::cuboid($half_extents)]);
                world.spawn_many(&vec![cube.clone(); count]).unwrap();
                // Colliders elsewhere must not raise the number of pairs that the pile is allowed.
                for place in (10..60_000).filter(|_| count == 2000) {
                    let far = throng::$d::Body::fixed().position($half_extents.map(|_: f32| place as f32));
                    world.spawn(&far, &cube.1).unwrap();
                }
                let (outcome, usage) = HEAP.measure(|| world.step(1.0 / 60.0));
                (outcome, usage.peak_bytes >> 20)
            };
            let (outcome, megabytes) = peak($most);
            assert!(outcome.is_ok() && megabytes < 700, "{outcome:?}, {megabytes} MB");
            for count in [$most + 50, 2000, 20_000] {
                let (outcome, megabytes) = peak(count);
                assert!(
                    matches!(outcome, Err(throng::Error::TooManyPairs { stepped: false, .. })),
                    "{count}"
                );
                assert!(megabytes < 160, "{count}: {megabytes} MB");
            }
        };
    }
    check!(d2, [0.5; 2], 1000);
    check!(d3, [0.5; 3], 700);
}
