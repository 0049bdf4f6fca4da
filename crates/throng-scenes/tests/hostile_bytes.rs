//! Fuzzes the reader of snapshots behind its checksum. Whatever the bytes, they must give an error or a world
//! that can be used, quickly and within the stated memory.
//!
//! By default the test runs a few thousand fixed cases. `FUZZ_SECONDS=600` goes on for that long, and
//! `FUZZ_SEED=7` starts at that case.

use std::{
    env, fs, panic,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng::{SnapshotError, Threads};
use throng_lab::TrackingAllocator;
use throng_scenes::{BuiltIn, Settings};
use xxhash_rust::xxh3::xxh3_64;

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::new();

const CASES: u64 = 20_000;
const SCENES: [&str; 9] = [
    "platformer",
    "car-3d",
    "fountain",
    "rocks",
    "cave",
    "ragdolls-3d",
    "trigger-shapes",
    "ball-pit-3d",
    "dam-break",
];
const FLOATS: [f32; 10] = [0.0, -0.0, 1.0, -1.0, 1e-40, 1e9, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];

/// The signature, the version and the number of dimensions, which are left alone.
const HEADER: usize = 10;

/// Some bytes, and those of their base.
fn corpus() -> Vec<[Vec<u8>; 2]> {
    let fixture = |name: String| {
        fs::read(format!("{}/tests/fixtures/snapshot-1-{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let mut all = Vec::new();
    for (dimension, end) in
        ["2d", "3d"].into_iter().flat_map(|it| ["bin", "bin", "bin", "difference"].map(|end| (it, end)))
    {
        all.push([end, "bin"].map(|end| fixture(format!("{dimension}.{end}"))));
    }
    for name in SCENES {
        let mut simulation = BuiltIn::named(name).unwrap().make(11, 1).start(&Settings::default()).unwrap();
        (0..90).try_for_each(|_| simulation.steer().and_then(|()| simulation.step())).unwrap();
        all.push([(); 2].map(|()| simulation.to_snapshot().unwrap()));
    }
    all
}

fn mutated(original: &[u8], rng: &mut Pcg32) -> Vec<u8> {
    let mut bytes = original[..original.len() - 8].to_vec();
    for _ in 0..rng.random_range(1..=3) {
        let (place, other) =
            (rng.random_range(HEADER..bytes.len() - 4), rng.random_range(HEADER..bytes.len() - 4));
        match rng.random_range(0..16) {
            0..3 => bytes[place] ^= 1 << rng.random_range(0..8),
            3..6 => bytes[place] = rng.random_range(0..20),
            6..9 => bytes[place] = bytes[place].wrapping_add([1, 255][rng.random_range(0..2)]),
            9..12 => bytes[place..place + 4]
                .copy_from_slice(&FLOATS[rng.random_range(0..FLOATS.len())].to_le_bytes()),
            12 => bytes.copy_within(other..other + 4, place),
            13 => drop(
                bytes.splice(place..=place, [0xFF, 0xFF, 0xFF, [0xFF, 0x1F][rng.random_range(0..2)], 0x0F]),
            ),
            14 => bytes.insert(place, rng.random()),
            _ => drop(bytes.remove(place)),
        }
    }
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// Declares a function that reads some bytes, uses the world if there is one, and returns whether there was.
macro_rules! try_bytes {
    ($dimension:ident) => {
        fn $dimension(bytes: &[u8], base: &[u8]) -> bool {
            use throng::$dimension::{Snapshot, World};

            let (base_len, base) = (base.len(), Snapshot::from_bytes(base).unwrap());
            let start = Instant::now();
            let (read, usage) = HEAP.measure(|| Snapshot::from_difference(bytes, &base));
            assert!(
                usage.peak_bytes < 512 * (bytes.len() + base_len) + (4 << 20),
                "it took {} bytes",
                usage.peak_bytes
            );
            assert!(start.elapsed() < Duration::from_secs(5));
            let snapshot = match read {
                Ok(snapshot) => snapshot,
                Err(SnapshotError::Invalid(_) | SnapshotError::WrongBase) => return false,
                Err(other) => panic!("{other}"),
            };
            let again = Snapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
            assert_eq!(again.state_hash(), snapshot.state_hash());
            drop(snapshot.compare(&base, 3));

            let mut world = World::new();
            world.set_threads(Threads::single());
            world.restore(&snapshot).unwrap();
            let mut manifolds = Vec::new();
            for round in 0..3 {
                let collisions =
                    world.collision_enters().chain(world.collision_stays()).chain(world.collision_exits());
                let overlaps =
                    world.trigger_enters().chain(world.trigger_stays()).chain(world.trigger_exits());
                let particles = world.particle_enters().chain(world.particle_exits());
                std::hint::black_box((
                    collisions.last(),
                    overlaps.last(),
                    particles.last(),
                    world.particle_hits().last(),
                ));
                world.draw_contacts(drop);
                world.moved_bodies().for_each(drop);
                let bodies: Vec<_> = world.bodies().collect();
                for &body in &bodies {
                    world.contacts_of(body, &mut manifolds).unwrap();
                    drop((world.ground(body), world.wall(body)));
                }
                if round == 2 {
                    world.despawn_many(&bodies).unwrap();
                }
                drop(world.step(1.0 / 60.0));
            }
            true
        }
    };
}

try_bytes!(d2);
try_bytes!(d3);

#[test]
fn any_bytes_give_an_error_or_a_world_that_works() {
    let setting = |name: &str| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (corpus, first, start) = (corpus(), setting("FUZZ_SEED").unwrap_or(0), Instant::now());
    let time = setting("FUZZ_SECONDS").map(Duration::from_secs);
    let (mut tried, mut worlds, mut failed) = (0, 0, Vec::new());
    for seed in (first..).take_while(|seed| time.map_or(seed - first < CASES, |time| start.elapsed() < time))
    {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let [original, base] = &corpus[rng.random_range(0..corpus.len())];
        let bytes = mutated(original, rng);
        match panic::catch_unwind(|| if bytes[HEADER - 1] == 2 { d2(&bytes, base) } else { d3(&bytes, base) })
        {
            Ok(is_world) => worlds += u64::from(is_world),
            Err(_) => failed.push(seed),
        }
        tried += 1;
    }
    println!("{tried} cases, of which {worlds} gave a world");
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
    assert!(worlds > tried / 20 && worlds < tried * 19 / 20);
}
