//! Everything that differs between a native window and a web page. The two modules export the same items.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
pub use self::native::*;
#[cfg(target_family = "wasm")]
pub use self::web::*;
