//! A deterministic 2D and 3D physics engine for scenes where tens of thousands of things move.
//!
//! Start from [`d2::World`] or [`d3::World`]. One program can hold both. Their methods are the same, but
//! that 3D can also lock single axes.
//!
//! ```
//! use throng::d2::{Body, Collider, World};
//!
//! let mut world = World::new();
//! world.spawn(&Body::fixed().position([2.0, 0.0]), &[Collider::ball(1.0).trigger(true)])?;
//! let player = world.spawn(&Body::dynamic().velocity([60.0, 0.0]), &[Collider::ball(0.5)])?;
//!
//! world.step(1.0 / 60.0)?;
//! assert_eq!(world.trigger_enters().next().unwrap().other.body, player);
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! - Vectors go in as anything that converts to an array, such as those of any version of glam, and
//!   come out as arrays. Units are metres, kilograms, seconds and radians.
//! - A call that returns an [`Error`] has changed nothing; [`d2::World::step`] states the one exception.
//! - Within one version, the same calls give the same bits on every platform, SIMD level and thread count,
//!   and whatever floating-point mode, such as flush-to-zero, the calling thread is in.
//! - Unoptimised, a step is hundreds of times slower. With this in your `Cargo.toml`, your debug builds get
//!   full speed:
//!   ```toml
//!   [profile.dev.package."*"]
//!   opt-level = 3
//!   debug = false
//!   debug-assertions = false
//!   overflow-checks = false
//!   ```
//! - A program that follows the user docs keeps working in later releases. A release breaks that only where
//!   users gain by it, and its `CHANGELOG.md` then gives the upgrade step. All else may change freely: items
//!   that are hidden from this reference, the bits of results, tolerances, work counters and the wording of
//!   errors.
//! - A scene file that a release has written opens, whole, in every later one.
//!
//! | Feature | Adds |
//! |---|---|
//! | `d2`, `d3` (default) | the modules of those names. A program that needs only one builds faster without the other |
//! | `classic-indexes` (default) | the quadtree, grids and other alternatives to the default broad phase, in [`Method`] |
//! | `parallel` (default) | threads, from rayon |
//! | `scene-file` | `Scene`, in `d2` and `d3`: saving a world as a JSON file, and loading it |
//! | `tracy` | each step's stages, workers and counts in the Tracy profiler, which your own `tracy-client` dependency turns on |

#![cfg_attr(
    not(all(feature = "d2", feature = "d3")),
    allow(dead_code, unused_imports, reason = "some of the generic code is called by only one dimension")
)]

#[cfg(not(any(feature = "d2", feature = "d3")))]
compile_error!("throng needs its feature `d2`, its feature `d3`, or both");

// The layers of the engine, from the lowest. Each imports only from those before it, which
// `xtask/checks/tests/layers.rs` checks against this list. Blank lines keep the formatter from sorting it.

// Errors, handles, input checks, tolerances, statistics and the step's context.
mod base;

// Vectors, wide vectors, rotations and poses.
mod math;

// Shapes: their mass, bounds, distances and casts.
mod geometry;

// Everything that a world remembers between steps.
mod state;

// The broad phase: from bounding boxes to sorted pairs.
mod broad;

// The narrow phase: from pairs of solids to contact manifolds.
mod narrow;

// Joints: their rows, and choosing how each linkage is solved.
mod joint;

// The constraint solver, friction included, and integration.
mod solver;

// The exact solver, for linkages and for small islands that soft contacts get wrong.
mod exact;

// Choosing each island's solver and sub-steps.
mod effort;

// Continuous collision detection.
mod ccd;

// Moving a shape as a walker moves.
mod mover;

// Stepping the characters.
mod characters;

// Triggers (sensors) and their events.
mod triggers;

// The particle solver.
mod particles;

// Islands, and putting them to sleep.
mod sleep;

// Ray casts, shape casts, overlap and nearest-point queries.
mod query;

// The buffers that small worlds share.
mod spare_buffers;

// The settings and reusable buffers of all stages.
mod pipeline;

// The list of a step's stages.
mod step;

// The public types. Each of these two modules compiles `api/` for its own dimension.
#[cfg(feature = "d2")]
pub mod d2;
#[cfg(feature = "d3")]
pub mod d3;

#[cfg(feature = "scene-file")]
pub use base::SceneError;
pub use base::{
    AttractorId, BodyId, BrokenJoint, ColliderId, Error, InvalidState, JointFault, JointId, Participant,
    ParticleEvent, ParticleId, PolygonFault, ShapeFault, StepStats, StepTimes, Thing, TriggerEvent,
};
#[cfg(feature = "snapshot-bytes")]
pub use base::{Mismatch, SNAPSHOT_SIGNATURE, SnapshotError};
pub use geometry::{Part, Tiles};
pub use state::{BodyKind, Combine, Freedom, JointAxis, JointKind, Motor, Spring};
#[cfg(feature = "threads")]
pub use throng_pairs::Helper;
#[cfg(feature = "parallel")]
pub use throng_pairs::ThreadsError;
pub use throng_pairs::{
    Aabb, BoxFault, Candidates, Cell, DEFAULT_PAIR_LIMIT, Error as FinderError, Method, Simd, SpatialIndex,
    Threads, Tuning,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
