//! What can be wrong with snapshot bytes, and how two snapshots differ.

use std::fmt;

use super::InvalidState;

/// The bytes with which every snapshot begins. The first is no text, so no scene file begins like this.
pub const SNAPSHOT_SIGNATURE: &[u8] = b"\x89THRONG";

/// Why bytes could not be read as a snapshot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes do not begin as a snapshot's do.
    NotASnapshot,
    /// The bytes are of this version of the format, which this release does not know.
    Version(u16),
    /// The bytes do not match their checksum: some are missing, changed or added.
    Damaged,
    /// The bytes hold a world of this many dimensions, and were read as one of the other kind.
    Dimensions(usize),
    /// The bytes are a difference, and no base was given.
    NeedsBase,
    /// The bytes are a difference from another base than the one that was given.
    WrongBase,
    /// The checksum is right, but the bytes describe no world that Throng could have written.
    Invalid(InvalidState),
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotASnapshot => write!(f, "this is not a Throng snapshot"),
            Self::Version(version) => {
                write!(f, "the snapshot is of version {version}, which this release does not know")
            }
            Self::Damaged => {
                write!(f, "the snapshot is damaged or cut short: it does not match its checksum")
            }
            Self::Dimensions(count) => {
                write!(f, "the snapshot is of a {count}D world, so it needs `throng::d{count}`")
            }
            Self::NeedsBase => {
                write!(f, "the snapshot is a difference, which cannot be read without its base")
            }
            Self::WrongBase => write!(f, "the snapshot is a difference from another base"),
            Self::Invalid(InvalidState(cause)) => write!(f, "the snapshot holds no valid world: {cause}"),
        }
    }
}

impl std::error::Error for SnapshotError {}

/// One thing in which two snapshots differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// What it is, for people, such as `body 12: velocity`. Things are numbered by the index of their
    /// handles.
    pub what: String,
    /// What each of the two snapshots has there.
    pub values: [String; 2],
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} against {}", self.what, self.values[0], self.values[1])
    }
}
