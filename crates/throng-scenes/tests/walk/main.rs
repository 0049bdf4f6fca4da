//! Seeded random walks over the whole public API, with extreme values, checked after every call.
//!
//! By default the test walks a few fixed seeds. `WALK_SEED=7` walks a range of seeds that starts at 7
//! instead, and `WALK_SECONDS=3600` extends the range for that long. `WALK_TRACE=1` prints each call.

mod boxes;
mod d2;
mod d3;
mod dice;
mod trail;

use std::{
    env, panic,
    time::{Duration, Instant},
};

use throng_lab::{TrackingAllocator, Usage};

use self::dice::Dice;

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::new();

/// Seeds whose walks once found a fault. They make the same calls only while the walk draws the same numbers.
const SEEDS_THAT_FOUND_FAULTS: [u64; 4] = [1003, 1034, 1118, 1139];

/// The length of a range of seeds, unless a time is given.
const RANGE_LENGTH: u64 = 24;

/// A walk holds a few hundred things at once, so this bounds it however long it is.
const MOST_BYTES: usize = 48 << 20;

/// What threads and the test's harness may keep.
const SLACK_BYTES: usize = 1 << 20;

type Walk = fn(Dice, usize);

const WALKS: [(&str, Walk); 4] =
    [("2D", d2::walk), ("3D", d3::walk), ("2D boxes", boxes::walk::<2>), ("3D boxes", boxes::walk::<3>)];

#[test]
fn no_walk_panics_hangs_grows_or_breaks_an_invariant() {
    let setting = |name: &str| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let start = Instant::now();
    let seeds: Box<dyn Iterator<Item = u64>> = match (setting("WALK_SEED"), setting("WALK_SECONDS")) {
        (None, None) => Box::new((0..8).chain(SEEDS_THAT_FOUND_FAULTS)),
        (Some(first), None) => Box::new(first..first + RANGE_LENGTH),
        (first, Some(seconds)) => {
            let has_time = move |_: &u64| start.elapsed() < Duration::from_secs(seconds);
            Box::new((first.unwrap_or(0)..).take_while(has_time))
        }
    };
    trail::watch(setting("WALK_TRACE").is_some());

    let mut walked = 0;
    let (failed, usage): (Vec<u64>, Usage) =
        HEAP.measure(|| seeds.inspect(|_| walked += 1).filter(|&seed| failed_walks(seed) > 0).collect());
    println!("{walked} seeds, {} calls", trail::calls());
    if let Some(first) = failed.first() {
        panic!("the seeds {failed:?} failed; `WALK_SEED={first} cargo test --test walk` starts at the first");
    }
    assert!(usage.kept_bytes < SLACK_BYTES, "{} bytes outlive their worlds", usage.kept_bytes);
}

/// Most walks are short, as a new world finds more. Long ones show growth.
fn failed_walks(seed: u64) -> usize {
    let calls: usize = if seed % 251 == 250 { 100_000 } else { 2_000 };
    let fails = |&&(name, walk): &&(&str, Walk)| -> bool {
        trail::begin(format!("{name}, seed {seed}"));
        let outcome = panic::catch_unwind(|| {
            let ((), usage): (_, Usage) = HEAP.measure(|| walk(Dice::new(seed), calls));
            assert!(usage.peak_bytes < MOST_BYTES, "it took {} bytes", usage.peak_bytes);
        });
        outcome.is_err()
    };
    WALKS.iter().filter(fails).count()
}
