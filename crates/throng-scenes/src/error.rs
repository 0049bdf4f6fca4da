//! Why a scene could not be read or built.

/// Why a scene could not be read or built.
#[derive(Debug, thiserror::Error)]
pub enum SceneError {
    /// The text is not a scene file. The message names the key and the line.
    #[error("{0}")]
    Syntax(String),
    /// The file is of a version that this release does not know.
    #[error("the scene file is of version {0}, and this release reads version 1")]
    Version(u64),
    /// The engine refused a value.
    #[error("{place}: {cause}")]
    Refused {
        /// The path to it, such as `bodies[3].colliders[0]`.
        place: String,
        /// What is wrong with it.
        cause: throng::Error,
    },
}

impl SceneError {
    /// For `map_err`. `place` is formatted only on failure.
    pub(crate) fn at(place: impl std::fmt::Display) -> impl FnOnce(throng::Error) -> Self {
        move |cause| Self::Refused { place: place.to_string(), cause }
    }
}
