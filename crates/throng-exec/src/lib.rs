//! The support that Throng's kernels run on: threads, SIMD dispatch and reusable buffers.
//!
//! **Internal.** This is what `throng-pairs` and `throng` have in common. Only the types that they
//! re-export are stable.

mod buckets;
mod buffer;
mod clock;
mod float_mode;
mod gather;
mod gather_list;
mod min_max;
mod paged;
mod profile;
mod sample;
mod simd;
mod threads;
mod transpose;
mod workers;

pub use buckets::{Buckets, counts_to_starts, distribute, interleave};
pub use buffer::{List, Scratch, grow_to, make_room};
pub use clock::Stopwatch;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use clock::lend_clock;
pub use float_mode::{FloatMode, ieee};
pub use gather::{gather, scatter};
pub use gather_list::{Gather, GatherList};
pub use min_max::{wide_max, wide_min};
pub use paged::Paged;
#[cfg(feature = "tracy")]
pub use profile::tracy_client;
pub use sample::sample;
pub use simd::{
    HAS_WIDE_PATH, Kernel, LANES, Simd, baseline_token, compress_store, count_lanes, greater, lane_numbers,
    lesser, prefetch, prefetch_all, set_lanes, wide_token,
};
pub use threads::Threads;
#[cfg(feature = "parallel")]
pub use threads::ThreadsError;
pub use transpose::{transpose, untranspose};
#[cfg(feature = "threads")]
pub use workers::Helper;
pub use workers::{SharedTime, Workers};
