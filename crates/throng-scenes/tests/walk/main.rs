//! Seeded random walks: random sequences of calls over the whole public API, some with extreme values. The
//! invariants are checked after every call.
//!
//! By default the test walks a few fixed seeds. `WALK_SEED=7` walks a range of seeds that starts at 7
//! instead, and `WALK_SECONDS=3600` extends the range for that long. `WALK_TRACE=1` prints each call.

mod boxes;
mod d2;
mod d3;
mod progress;
mod random;

use std::{
    env, panic,
    time::{Duration, Instant},
};

use throng_lab::{TrackingAllocator, Usage};

use self::random::Random;

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::new();

/// These have found faults: a refused impulse that changed the world, an impulse that overflowed, a body asleep
/// on what it had left, a level that was entered twice, and an overlap that depended on an index's history.
const SEEDS_OF_FAULTS: [u64; 5] = [135, 525, 1555, 1665, 3678];

/// The length of a range of seeds, unless a time is given.
const RANGE_LENGTH: u64 = 24;

/// A walk holds at most a few hundred objects at once, so this limit applies however long it runs.
const MAX_BYTES: usize = 48 << 20;

/// The memory that threads and the test harness may keep after the walks.
const SLACK_BYTES: usize = 1 << 20;

type Walk = fn(Random, usize);

const WALKS: [(&str, Walk); 4] =
    [("2D", d2::walk), ("3D", d3::walk), ("2D boxes", boxes::walk::<2>), ("3D boxes", boxes::walk::<3>)];

#[test]
fn no_walk_panics_hangs_grows_or_breaks_an_invariant() {
    let setting = |name: &str| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let start = Instant::now();
    let seeds: Box<dyn Iterator<Item = u64>> = match (setting("WALK_SEED"), setting("WALK_SECONDS")) {
        (None, None) => Box::new((0..12).chain(SEEDS_OF_FAULTS)),
        (Some(first), None) => Box::new(first..first + RANGE_LENGTH),
        (first, Some(seconds)) => {
            let has_time = move |_: &u64| start.elapsed() < Duration::from_secs(seconds);
            Box::new((first.unwrap_or(0)..).take_while(has_time))
        }
    };
    progress::watch(setting("WALK_TRACE").is_some());

    let mut walked = 0;
    let (failed, usage): (Vec<u64>, Usage) =
        HEAP.measure(|| seeds.inspect(|_| walked += 1).filter(|&seed| failed_walks(seed) > 0).collect());
    // The trail's hook would blame the last call for the failures below.
    drop(panic::take_hook());
    println!("{walked} seeds, {} calls", progress::calls());
    if let Some(first) = failed.first() {
        panic!("the seeds {failed:?} failed; `WALK_SEED={first} cargo test --test walk` starts at the first");
    }
    assert!(usage.kept_bytes < SLACK_BYTES, "{} bytes outlive their worlds", usage.kept_bytes);
}

/// Runs every walk with this seed and counts the failures. Most walks are short, because fresh worlds find
/// more faults. The occasional long one reveals memory growth.
fn failed_walks(seed: u64) -> usize {
    let calls: usize = if seed % 251 == 250 { 100_000 } else { 2_000 };
    let fails = |&&(name, walk): &&(&str, Walk)| {
        progress::begin(format!("{name}, seed {seed}"));
        let outcome = panic::catch_unwind(|| {
            let ((), usage) = HEAP.measure(|| walk(Random::new(seed), calls));
            assert!(usage.peak_bytes < MAX_BYTES, "it took {} bytes", usage.peak_bytes);
        });
        outcome.is_err()
    };
    WALKS.iter().filter(fails).count()
}
