//! The rows of the main tables, and the schedule on which each is timed. Races against the rivals and against
//! another build both use them.

use throng_lab::Schedule;

use crate::{job::Task, pit_quality};

/// Each row is the name of a scene or a workload, and a count.
pub type Rows = &'static [(&'static str, usize)];

/// The task of finding a workload's pairs at its own size and speed.
pub const FIND: Task = Task::Pairs { scale: 1.0, speed: 1.0 };

pub const PAIRS: Rows = &[
    ("swirl", 40_000),
    ("gas", 40_000),
    ("mixed", 40_000),
    ("clusters", 40_000),
    ("calm", 40_000),
    ("gas", 1000),
    ("gas", 1_000_000),
    ("gas-3d", 40_000),
    ("pruning", 10_000),
    ("pruning-sliding", 10_000),
    ("pruning-sliding", 40_000),
];

/// Each entry is a row, the index that Throng uses on it, and the prefix of the names of the rivals that use
/// the same kind of index.
pub const INDEXES: &[((&str, usize), &str, &str)] = &[
    (("swirl", 40_000), "bvh", "Box2D's tree"),
    (("swirl", 40_000), "cached-bvh", "Chipmunk's tree"),
    (("swirl", 40_000), "rtree", "parry"),
    (("gas", 40_000), "grid", "Chipmunk's hash"),
    (("gas", 40_000), "hash", "Chipmunk's hash"),
];

pub fn pairs_schedule(count: usize) -> Schedule {
    match count {
        ..=2000 => Schedule { warm_up: 50, rounds: 30, frames: 50 },
        2001..=100_000 => Schedule { warm_up: 5, rounds: 20, frames: 12 },
        _ => Schedule { warm_up: 1, rounds: 5, frames: 3 },
    }
}

pub const TRIGGERS: Rows = &[
    ("triggers", 1000),
    ("triggers", 40_000),
    ("triggers-sparse", 1000),
    ("triggers-sparse", 40_000),
    ("trigger-shapes", 1000),
    ("trigger-shapes", 40_000),
    ("swirl", 40_000),
    ("triggers-3d", 1000),
    ("triggers-3d", 40_000),
    ("triggers-sparse-3d", 40_000),
];

pub fn triggers_schedule(count: usize) -> Schedule {
    Schedule { warm_up: 10, rounds: 10, frames: if count <= 2000 { 60 } else { 12 } }
}

pub const RIGID: Rows = &[
    ("collisions", 200),
    ("collisions", 10_000),
    ("collisions-sparse", 10_000),
    ("mixed", 10_000),
    ("bouncing", 1000),
    ("heap", 7000),
    ("heap-mixed", 7000),
    ("tumbler", 2025),
    ("pyramid", 5050),
    ("collisions-3d", 10_000),
    ("collisions-sparse-3d", 10_000),
    ("heap-3d", 800),
    ("heap-3d", 8000),
    ("pyramid-3d", 1275),
];

/// This schedule covers a scene's first 300 steps.
pub const RIGID_SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: 15, frames: 19 };

/// Box2D's benchmarks, each for as many steps as Box2D gives it.
pub const BENCHMARKS: [(Rows, Schedule); 4] = [
    (&[("many-pyramids", 22_000)], Schedule { warm_up: 0, rounds: 6, frames: 19 }),
    (&[("junkyard", 8000)], Schedule { warm_up: 0, rounds: 18, frames: 24 }),
    (&[("compounds", 3000)], Schedule { warm_up: 0, rounds: 20, frames: 24 }),
    (&[("spinner", 6076), ("washer", 8100)], RIGID_SCHEDULE),
];

pub const JOINT_GRIDS: Rows = &[("joint-grid", 10_000), ("joint-grid-3d", 10_000)];

/// This schedule covers a scene's first 150 steps.
pub const JOINT_GRIDS_SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: 10, frames: 14 };

/// A figure has 11 bodies.
pub const RAGDOLLS: Rows = &[("ragdolls", 6600), ("ragdolls-3d", 4400)];

/// This schedule covers a scene's first 240 steps.
pub const RAGDOLLS_SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: 12, frames: 19 };

pub const CONVEX_PILE: Rows = &[("convex-pile", 2560)];

pub const TERRAIN: Rows = &[("terrain", 4800)];

/// This schedule covers a scene's first 240 steps.
pub const TERRAIN_SCHEDULE: Schedule = RAGDOLLS_SCHEDULE;

#[cfg(feature = "rivals")]
pub const BYTES: Rows = &[("heap", 7_000)];

pub const WALKERS: Rows = &[("walkers", 10_000), ("walkers-3d", 10_000)];

/// This schedule covers a scene's first 240 steps.
pub const WALKERS_SCHEDULE: Schedule = RAGDOLLS_SCHEDULE;

pub const RAYS: Rows = &[("collisions-sparse", 40_000), ("collisions-sparse-3d", 40_000), ("terrain", 4800)];

pub const RAYS_SCHEDULE: Schedule = Schedule { warm_up: 5, rounds: 10, frames: 10 };

pub const ROLLBACK: Rows = &[("heap", 7000), ("heap-3d", 8000), ("collisions", 10_000), ("triggers", 10_000)];

pub const ROLLBACK_SCHEDULE: Schedule = Schedule { warm_up: 120, rounds: 10, frames: 17 };

pub const PITS: Rows = &[
    ("ball-pit", 7000),
    ("ball-pit", 100_000),
    ("ball-pit-stirred", 7000),
    ("ball-pit-stirred", 100_000),
    ("ball-pit-3d", 7000),
    ("ball-pit-3d", 100_000),
    ("ball-pit-stirred-3d", 7000),
    ("ball-pit-stirred-3d", 100_000),
];

pub const WATER: Rows = &[("dam-break", 6000), ("dam-break-3d", 8000)];

pub const WATER_SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: 12, frames: 19 };

pub const PIT_SCHEDULE: Schedule = Schedule { warm_up: 0, rounds: pit_quality::STEPS / 20, frames: 19 };
