//! All that differs between a window and a page. The two have the same items.

#[cfg(target_family = "wasm")]
mod page;
#[cfg(not(target_family = "wasm"))]
mod window;

#[cfg(target_family = "wasm")]
pub use self::page::*;
#[cfg(not(target_family = "wasm"))]
pub use self::window::*;
