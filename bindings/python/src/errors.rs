//! The engine's errors as the exceptions of `throng.errors`.

use std::io;

use pyo3::{import_exception, prelude::*};
use throng::{Error, FinderError, SceneError, SnapshotError};

import_exception!(throng.errors, ThrongError);
import_exception!(throng.errors, InvalidValueError);
import_exception!(throng.errors, HandleError);
import_exception!(throng.errors, TooManyPairsError);
import_exception!(throng.errors, FormatError);

/// An error that can be raised.
pub trait Raise {
    fn raise(self) -> PyErr;
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Raise> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(Raise::raise)
    }
}

pub fn invalid(message: impl ToString) -> PyErr {
    InvalidValueError::new_err(message.to_string())
}

impl Raise for Error {
    fn raise(self) -> PyErr {
        let (message, mut root) = (self.to_string(), &self);
        while let Self::InItem { cause, .. } = root {
            root = cause;
        }
        match root {
            Self::StaleHandle { .. } => HandleError::new_err(message),
            Self::ForeignHandle { .. } => {
                HandleError::new_err(format!("{message}, or is no id of that kind"))
            }
            Self::TooManyPairs { .. } if root != &self => TooManyPairsError::new_err((
                format!("{message}. The other worlds have taken the step."),
                true,
            )),
            Self::TooManyPairs { stepped, .. } => TooManyPairsError::new_err((message, *stepped)),
            _ => invalid(message),
        }
    }
}

impl Raise for FinderError {
    fn raise(self) -> PyErr {
        match self {
            Self::TooManyPairs { .. } => TooManyPairsError::new_err((self.to_string(), false)),
            _ => invalid(self),
        }
    }
}

impl Raise for io::Error {
    fn raise(self) -> PyErr {
        match self.kind() {
            io::ErrorKind::InvalidData => FormatError::new_err(self.to_string()),
            _ => self.into(),
        }
    }
}

impl Raise for SceneError {
    fn raise(self) -> PyErr {
        match self {
            Self::Io(error) => error.raise(),
            _ => FormatError::new_err(self.to_string()),
        }
    }
}

impl Raise for SnapshotError {
    fn raise(self) -> PyErr {
        FormatError::new_err(self.to_string())
    }
}
