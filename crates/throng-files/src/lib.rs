//! The scene file as plain data, and reading and replacing files.
//!
//! **Internal.** The scene file's format is stable; this crate's API is not.

pub mod atomic;
pub mod scene;
pub mod text;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The size of the largest file that is read, in bytes.
pub const MAX_BYTES: usize = 1 << 30;

/// Reads a file that need not be text.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let read_file = || -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        text::check_size(file.metadata()?.len())?;
        text::check_size(file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? as u64)?;
        Ok(bytes)
    };
    read_file().map_err(cannot("read", path))
}

/// Returns a function for `map_err` that prefixes an error with "cannot `verb` `path`".
fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("cannot {verb} {}: {cause}", path.display()))
}
