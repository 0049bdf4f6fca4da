//! The scene file as plain data, and reading and replacing files.
//!
//! **Internal.** The scene file's format is stable; this crate's API is not.

pub mod atomic;
pub mod scene;
pub mod text;

use std::{io, path::Path};

/// The longest file that is read.
pub const MAX_BYTES: usize = 1 << 30;

/// For `map_err`: says what could not be done to which file.
fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("cannot {verb} {}: {cause}", path.display()))
}
