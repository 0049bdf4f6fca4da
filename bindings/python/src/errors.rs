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

/// An error, and the row of an array and the world of a batch that it is about.
pub struct Located {
    row: Option<usize>,
    world: Option<usize>,
    error: Error,
}

impl Located {
    /// For `map_err`: says which row an error is about.
    pub fn in_row(row: usize) -> impl FnOnce(Error) -> Self {
        move |error| Self { row: Some(row), world: None, error }
    }

    pub fn in_world(self, world: Option<usize>) -> Self {
        Self { world, ..self }
    }
}

impl From<Error> for Located {
    /// The engine's "body 1" is a place in a slice. In Python it would read as the body that prints so.
    fn from(error: Error) -> Self {
        match error {
            Error::InItem { what: "body" | "joint" | "particle" | "ray", index, cause, .. } => {
                Self::in_row(index)(*cause)
            }
            _ => Self { row: None, world: None, error },
        }
    }
}

/// Names a row, a world, or a row of a world.
pub fn place(row: Option<usize>, world: Option<usize>) -> String {
    let parts = [row.map(|row| format!("row {row}")), world.map(|world| format!("world {world}"))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" of ")
}

impl Raise for Located {
    fn raise(self) -> PyErr {
        let Self { row, world, error } = self;
        let message = match place(row, world).as_str() {
            "" => error.to_string(),
            place => format!("{place}: {error}"),
        };
        let mut root = &error;
        while let Error::InItem { cause, .. } = root {
            root = cause;
        }
        match root {
            Error::StaleHandle { .. } => HandleError::new_err(message),
            Error::ForeignHandle { .. } => {
                HandleError::new_err(format!("{message}, or is no id of that kind"))
            }
            Error::TooManyPairs { .. } if root != &error => TooManyPairsError::new_err((
                format!("{message}. The other worlds have taken the step."),
                true,
            )),
            Error::TooManyPairs { stepped, .. } => TooManyPairsError::new_err((message, *stepped)),
            _ => invalid(message),
        }
    }
}

impl Raise for Error {
    fn raise(self) -> PyErr {
        Located::from(self).raise()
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
