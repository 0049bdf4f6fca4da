//! What can go wrong with a scene file.

use std::{fmt, io};

use throng_files::scene::{MAX_ITEMS, Unreadable, VERSION};

use super::Error;

/// Why a scene could not be read, written or built.
#[derive(Debug)]
#[non_exhaustive]
pub enum SceneError {
    /// The file could not be read or written, is not text, or is larger than 1 GiB. The message names it.
    Io(io::Error),
    /// The text is not a scene of this dimension.
    #[non_exhaustive]
    Malformed {
        /// A message for people. It names the key, and usually the line.
        message: String,
    },
    /// The file is of this version, which this release does not know.
    Version(u64),
    /// A file holds at most 10,000,000 each of bodies, colliders, joints, particles and attractors.
    #[non_exhaustive]
    TooMany {
        /// What there are too many of.
        what: &'static str,
    },
    /// The world refused a value.
    #[non_exhaustive]
    Refused {
        /// The path to the value, such as `bodies[3].colliders[0]`.
        place: String,
        /// What is wrong with the value.
        cause: Error,
    },
}

impl SceneError {
    /// For `map_err`. `place` is formatted only on failure.
    pub(crate) fn at(place: impl fmt::Display) -> impl FnOnce(Error) -> Self {
        move |cause| Self::Refused { place: place.to_string(), cause }
    }
}

#[doc(hidden)]
impl From<Unreadable> for SceneError {
    fn from(reason: Unreadable) -> Self {
        match reason {
            Unreadable::Malformed(message) => Self::Malformed { message },
            Unreadable::Version(version) => Self::Version(version),
            Unreadable::TooMany(what) => Self::TooMany { what },
        }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(cause) => write!(f, "{cause}"),
            Self::Malformed { message } => write!(f, "{message}"),
            Self::Version(version) => {
                write!(
                    f,
                    "the scene file is of version {version}, and this release reads versions 1 to {VERSION}"
                )
            }
            Self::TooMany { what } => write!(f, "a scene file holds at most {MAX_ITEMS} {what}"),
            Self::Refused { place, cause } => write!(f, "{place}: {cause}"),
        }
    }
}

impl std::error::Error for SceneError {}
