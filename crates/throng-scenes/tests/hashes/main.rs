//! Checks every scene's state hash against `recorded.txt`, so that no change to the results goes unnoticed.
//! `cargo xtask hashes` checks the builds for other targets against the same file.

mod scenes;

use std::{collections::BTreeSet, env, fs, thread};

use throng::StepStats;

const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hashes/recorded.txt");
const RECORD_COMMAND: &str = "RECORD_HASHES=1 cargo test --test hashes";

/// The count of bodies or particles, and the number of steps, of each run of a scene. The smaller runs are
/// for the builds that are unoptimised or emulated.
const SIZES: [(usize, usize); 3] = [(100, 60), (600, 120), (5000, 200)];

/// Tells whether a step used some part of the engine.
type IsUsed = fn(&StepStats) -> bool;

/// The parts of the engine that some step of some run must use.
const COVERAGE: [(&str, IsUsed); 8] = [
    ("trigger overlaps", |stats| stats.overlaps > 0),
    ("enough contacts for several solver tiles", |stats| stats.contacts > 8192),
    ("the exact solver", |stats| stats.exact_islands > 0),
    ("the direct solve of joints", |stats| stats.direct_joints > 0),
    ("mending", |stats| stats.mended_linkages > 0),
    ("sleep", |stats| stats.sleeping_bodies > 0),
    ("continuous collision", |stats| stats.paths_checked > 0),
    ("particles", |stats| stats.particle_sorts > 0),
];

struct Run {
    /// The run's line in the record.
    line: String,
    /// Which entries of [`COVERAGE`] the run used.
    covered: [bool; COVERAGE.len()],
}

fn run(name: &str, count: usize, steps: usize) -> Run {
    let mut covered = [false; COVERAGE.len()];
    let hash = scenes::hash(name, count, steps, |simulation| {
        for (covered, (_, is_used)) in covered.iter_mut().zip(COVERAGE) {
            *covered |= is_used(simulation.stats());
        }
    });
    Run { line: format!("{name:<22} {count:>5} {steps:>4} {hash:016x}"), covered }
}

#[test]
fn every_scene_has_its_recorded_hash() {
    let runs: Vec<Run> = thread::scope(|scope| {
        let start = |name| scope.spawn(move || SIZES.map(|(count, steps)| run(name, count, steps)));
        let threads: Vec<_> = scenes::names().map(start).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    for (index, (part, _)) in COVERAGE.into_iter().enumerate() {
        assert!(runs.iter().any(|run| run.covered[index]), "no run uses {part}");
    }

    if env::var_os("RECORD_HASHES").is_some() {
        let lines = runs.iter().map(|run| run.line.as_str()).collect::<Vec<_>>().join("\n");
        let header = format!("# Scene, count, steps and state hash. Written by `{RECORD_COMMAND}`.");
        fs::write(RECORD, format!("{header}\n{lines}\n")).unwrap();
    }

    let record = fs::read_to_string(RECORD).unwrap();
    let recorded: BTreeSet<&str> = record.lines().filter(|line| !line.starts_with('#')).collect();
    let found: BTreeSet<&str> = runs.iter().map(|run| run.line.as_str()).collect();
    let differing: BTreeSet<&str> =
        recorded.symmetric_difference(&found).filter_map(|line| line.split(' ').next()).collect();
    assert!(
        differing.is_empty(),
        "these scenes differ from their recorded hashes: {differing:?}\n\
         If the change is meant to alter the simulation, record the hashes anew with `{RECORD_COMMAND}`."
    );
}
