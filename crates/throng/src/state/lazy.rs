//! A cache that is built only when a query asks for it.

use std::sync::{Mutex, OnceLock, PoisonError};

/// Any thread may build the value, through a shared reference. An outdated value keeps its memory for the
/// next build.
#[derive(Default)]
pub(super) struct Lazy<T> {
    built: OnceLock<T>,
    /// The outdated value. It is an `Option` because making a default to leave in its place may allocate.
    spare: Mutex<Option<T>>,
}

impl<T: Default> Lazy<T> {
    /// Returns the value, after calling `rebuild` on the outdated one if need be.
    #[inline]
    pub fn get_or_rebuild(&self, rebuild: impl FnOnce(&mut T)) -> &T {
        self.built.get_or_init(|| {
            let mut value =
                self.spare.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
            rebuild(&mut value);
            value
        })
    }

    #[inline]
    pub fn is_built(&self) -> bool {
        self.built.get().is_some()
    }

    #[inline]
    pub fn built_mut(&mut self) -> Option<&mut T> {
        self.built.get_mut()
    }

    /// Marks the value as outdated, and returns it if it was ever built.
    pub fn outdate(&mut self) -> Option<&mut T> {
        let spare = self.spare.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = self.built.take() {
            *spare = Some(value);
        }
        spare.as_mut()
    }
}
