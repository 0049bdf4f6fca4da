//! The scene file as plain data, and reading and replacing files.
//!
//! **Internal.** The scene file's format is stable; this crate's API is not.

pub mod atomic;
pub mod scene;
pub mod text;

use std::{io, path::Path};

/// The size of the largest file that is read, in bytes.
pub const MAX_BYTES: usize = 1 << 30;

/// Returns a function for `map_err` that prefixes an error with "cannot `verb` `path`".
fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("cannot {verb} {}: {cause}", path.display()))
}
