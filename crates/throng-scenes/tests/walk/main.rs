//! Seeded random walks over the whole public API, with extreme values, checked after every call.
//!
//! `WALK_SECONDS=3600` goes on to new seeds for so long, and `WALK_SEED=7` starts from another.
//! `WALK_TRACE=1` prints each call.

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

/// How many seeds are walked unless a time is given.
const SEEDS: u64 = 24;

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
    let (first, time): (u64, Option<Duration>) =
        (setting("WALK_SEED").unwrap_or(0), setting("WALK_SECONDS").map(Duration::from_secs));
    let start = Instant::now();
    let is_wanted = |seed: &u64| time.map_or(*seed < first + SEEDS, |time| start.elapsed() < time);
    trail::watch(setting("WALK_TRACE").is_some());

    let (failures, usage): (Vec<usize>, Usage) =
        HEAP.measure(|| (first..).take_while(is_wanted).map(failed_walks).collect());
    println!("{} seeds, {} calls", failures.len(), trail::calls());
    assert_eq!(failures.iter().sum::<usize>(), 0, "walks failed");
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
