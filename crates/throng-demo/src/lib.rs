//! The playground: every scene live, in a window or in a page.
//!
//! **Internal.** Its API is not stable. docs/playground.md says how it is used and how it works.

mod app;
mod brake;
mod brute_cost;
mod camera;
mod captions;
mod history;
mod notice;
mod pacer;
mod panels;
mod platform;
mod pointer;
mod render;
mod scene_file;
mod session;
mod setup;
mod sketch;
mod source;
mod status;
mod transcript;
mod viewport;

use throng_lab::TrackingAllocator;

pub use self::{platform::run, setup::Overlays, sketch::Sketch};

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::new();
