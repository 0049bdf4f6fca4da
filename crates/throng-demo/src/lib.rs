//! The playground, which runs every scene live, in a native window or in a web page.
//!
//! **Internal.** Its API is not stable. docs/playground.md says how it is used and how it works.

mod app;
mod auto_pause;
mod brute_cost;
mod camera;
mod captions;
mod car_keys;
mod draw_list;
mod history;
mod notice;
mod panels;
mod platform;
mod player_input;
mod pointer;
mod render;
mod scene_file;
mod screen_text;
mod session;
mod setup;
mod source;
mod status;
mod timestep;
mod viewport;

use throng_lab::TrackingAllocator;

pub use self::{draw_list::DrawList, platform::run, setup::Overlays};

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::new();
