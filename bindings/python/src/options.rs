//! Keyword arguments that several methods share.

use pyo3::{
    conversion::FromPyObjectOwned,
    exceptions::{PyOverflowError, PyTypeError},
    prelude::*,
    types::PyDict,
};

use crate::{errors::invalid, values::short_repr};

/// The keyword arguments that have not been taken yet.
pub struct Options<'py> {
    given: Option<Bound<'py, PyDict>>,
    known: Vec<&'static str>,
}

impl<'py> Options<'py> {
    pub fn new(given: Option<&Bound<'py, PyDict>>) -> PyResult<Self> {
        Ok(Self { given: given.map(PyDictMethods::copy).transpose()?, known: Vec::new() })
    }

    /// Runs `take`, and refuses any keyword that it has left.
    pub fn read<T>(
        given: Option<&Bound<'py, PyDict>>,
        take: impl FnOnce(&mut Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let mut options = Self::new(given)?;
        let value = take(&mut options)?;
        let Some((name, _)) = options.given.and_then(|given| given.iter().next()) else { return Ok(value) };
        let known = options.known.join(", ");
        Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'; the options are {known}")))
    }

    /// Those of some keywords that are given, and have not been taken yet.
    pub fn given<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let has = |name: &&str| {
            self.given.as_ref().is_some_and(|given| {
                given.get_item(name).is_ok_and(|value| value.is_some_and(|value| !value.is_none()))
            })
        };
        names.iter().copied().filter(has).collect()
    }

    /// The number of keywords that have not been taken yet.
    pub fn count(&self) -> usize {
        self.given.as_ref().map_or(0, |given| given.len())
    }

    /// The value of a keyword, unless it is absent or `None`.
    pub fn take<T: FromPyObjectOwned<'py>>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        self.known.push(name);
        let Some(given) = &self.given else { return Ok(None) };
        let Some(value) = given.get_item(name)? else { return Ok(None) };
        given.del_item(name)?;
        named(name, &value)
    }

    /// Calls a builder's `method` with the value of a keyword, if that is given.
    pub fn build<B, T: FromPyObjectOwned<'py>>(
        &mut self,
        builder: B,
        name: &'static str,
        method: impl FnOnce(B, T) -> B,
    ) -> PyResult<B> {
        Ok(match self.take(name)? {
            Some(value) => method(builder, value),
            None => builder,
        })
    }
}

/// Reads a value, and gives its `name` in any error. A number that is out of its type's range is an invalid
/// value like any other.
pub fn named<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<T> {
    value.extract::<T>().map_err(|error| {
        let (py, error): (_, PyErr) = (value.py(), error.into());
        if error.is_instance_of::<PyOverflowError>(py) {
            invalid(format!("{name}: {} is out of range", short_repr(value)))
        } else {
            PyErr::from_type(error.get_type(py), format!("{name}: {}", error.value(py)))
        }
    })
}

/// An argument that counts something.
pub fn count<'py, T: FromPyObjectOwned<'py>>(value: &Bound<'py, PyAny>) -> PyResult<T> {
    named("a count", value)
}

/// Passes each keyword that is given to the builder's method of the same name, or to a closure.
macro_rules! build {
    ($options:ident, $builder:expr; $($name:ident: $type:ty $(=> $method:expr)?),* $(,)?) => {{
        let builder = $builder;
        $(let builder = $options.build::<_, $type>(builder, stringify!($name), build!(@method $name $($method)?))?;)*
        builder
    }};
    (@method $name:ident) => { |builder, value| builder.$name(value) };
    (@method $name:ident $method:expr) => { $method };
}

pub(crate) use build;
