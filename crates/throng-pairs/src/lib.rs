//! A broad phase for 2D and 3D: it finds the overlapping pairs among many axis-aligned boxes.
//!
//! [`PairFinder`] is for boxes that move. Speed, teleports and spawns make no difference to it,
//! and it has nothing to tune.
//!
//! ```
//! use throng_pairs::{Aabb, PairFinder};
//!
//! let mut finder = PairFinder::<2>::new();
//! let boxes = [
//!     Aabb { min: [0.0, 0.0], max: [1.0, 1.0] },
//!     Aabb { min: [1.0, 0.5], max: [2.0, 2.0] },
//!     Aabb { min: [5.0, 5.0], max: [6.0, 6.0] },
//! ];
//! assert_eq!(finder.find(&boxes)?, [[0, 1]]);
//! # Ok::<(), throng_pairs::Error>(())
//! ```
//!
//! It can also search with any of the classic indexes of [`Method`], or with your own [`SpatialIndex`].
//!
//! [`BoxTree`] is for boxes that seldom move, and answers box, ray and distance queries.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `classic-indexes` | on | every variant of [`Method`] other than `Auto` and `Brute` |
//! | `parallel` | on | threads, from rayon |
//! | `tracy` | off | zones for the Tracy profiler, which your own `tracy-client` dependency turns on |
//!
//! Turn `classic-indexes` off to shorten the build if you use only the default method, [`BoxTree`] or an
//! index of your own. A [`Tuning`] then has no effect.
//!
//! # Debug builds
//!
//! Unoptimised, a search is hundreds of times slower. With this in your `Cargo.toml`, the finder runs at
//! full speed in your debug builds:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! debug = false
//! debug-assertions = false
//! overflow-checks = false
//! ```
//!
//! # Stability
//!
//! A program written against this reference keeps working in every later release. Items that are hidden
//! from it are for Throng's own crates. The wording of errors, and any order that is not stated, may change
//! between versions; limits and the least version of Rust may rise.

mod aabb;
mod brute;
mod cell;
#[cfg(feature = "classic-indexes")]
mod classic;
mod custom;
mod error;
mod finder;
mod incremental;
mod kernel;
mod method;
mod ring;
mod tree;
mod tuning;

pub use aabb::Aabb;
pub use cell::Cell;
pub use custom::{Candidates, SpatialIndex};
pub use error::{BoxFault, Error};
pub use finder::{DEFAULT_PAIR_LIMIT, MAX_BOXES, PairFinder};
pub use method::Method;
#[cfg(feature = "threads")]
pub use throng_exec::Helper;
#[cfg(feature = "parallel")]
pub use throng_exec::ThreadsError;
pub use throng_exec::{Simd, Threads};
pub use tree::{BoxCast, BoxTree, Candidate, Leaf};
pub use tuning::Tuning;

/// The indexes of two boxes.
type Pair = [u32; 2];

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
