//! NumPy arrays, in and out. Input is copied before the engine sees it, so no other thread can change it
//! meanwhile.

use bytemuck::Pod;
use numpy::{
    Element, IntoPyArray, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::{exceptions::PyValueError, prelude::*};

use crate::errors::invalid;

/// A number, an array of a few, or a pair of those.
pub trait Row: Pod + Send + Sync {
    type Number: Number;
    /// The row's own dimensions.
    const SHAPE: &[usize];
}

pub trait Number: Pod + Element + Send + Sync {
    /// The kinds of NumPy's types that are converted to this one.
    const KINDS: &[u8];
    const WHAT: &str;
    const IS_WHOLE: bool = true;
}

impl Number for f32 {
    const KINDS: &[u8] = b"fiub";
    const WHAT: &str = "real numbers";
    const IS_WHOLE: bool = false;
}

macro_rules! rows {
    ($($number:ty),*; $($whole:ty: $range:literal),*) => {
        $(impl Row for $number {
            type Number = Self;
            const SHAPE: &[usize] = &[];
        })*
        $(impl Number for $whole {
            const KINDS: &[u8] = b"iu";
            const WHAT: &str = concat!("whole numbers from ", $range);
        })*
    };
}

rows!(f32, i32, u32, i64, u64;
    i32: "-2**31 to 2**31 - 1", u32: "0 to 2**32 - 1", i64: "-2**63 to 2**63 - 1", u64: "0 to 2**64 - 1");

impl<T: Number, const K: usize> Row for [T; K] {
    type Number = T;
    const SHAPE: &[usize] = &[K];
}

impl<T: Number, const K: usize> Row for [[T; K]; 2] {
    type Number = T;
    const SHAPE: &[usize] = &[2, K];
}

/// The numbers of anything that NumPy can make an array of, in C's order.
pub struct Input<T> {
    what: &'static str,
    pub shape: Vec<usize>,
    pub numbers: Vec<T>,
}

impl<T: Number> Input<T> {
    pub fn new(what: &'static str, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (py, numpy) = (value.py(), value.py().import("numpy")?);
        let given = as_array::<T>(what, value)?;
        let refusal =
            || invalid(format!("the {what} must be {}, and these {} are not", T::WHAT, given.dtype()));
        if !given.is_empty() && !T::KINDS.contains(&given.dtype().kind()) {
            return Err(refusal());
        }
        let array = numpy.call_method1("require", (&given, T::get_dtype(py), "CA"))?;
        if T::IS_WHOLE
            && !array.is(&given)
            && !numpy.call_method1("array_equal", (&array, &given))?.is_truthy()?
        {
            return Err(refusal());
        }
        let array = array.cast_into::<PyArrayDyn<T>>()?;
        Ok(Self { what, shape: given.shape().into(), numbers: array.to_vec().map_err(invalid)? })
    }

    pub fn wrong_shape(&self, wanted: &str) -> PyErr {
        invalid(format!("the {} must have the shape {wanted}, not {}", self.what, tuple(None, &self.shape)))
    }

    /// Any number of rows.
    pub fn rows<R: Row<Number = T>>(self) -> PyResult<Vec<R>> {
        if self.shape != [0] && self.shape.get(1..) != Some(R::SHAPE) {
            return Err(self.wrong_shape(&tuple(Some("n"), R::SHAPE)));
        }
        Ok(bytemuck::cast_slice(&self.numbers).to_vec())
    }

    /// A row for each item of an array of this `shape`. The rows are repeated along any dimension that is
    /// left out in front or has a length of one, as NumPy broadcasts them.
    pub fn spread<R: Row<Number = T>>(self, shape: &[usize]) -> PyResult<Vec<R>> {
        let (wanted, count) = ([shape, R::SHAPE].concat(), shape.iter().product::<usize>());
        if self.shape == [0] && count == 0 {
            return Ok(Vec::new());
        }
        let fits = |given: &&[usize]| {
            given.len() <= shape.len()
                && given.iter().rev().zip(shape.iter().rev()).all(|(&own, &full)| own == 1 || own == full)
        };
        let Some(given) = self.shape.strip_suffix(R::SHAPE).filter(fits) else {
            return Err(self.wrong_shape(&tuple(None, &wanted)));
        };
        let source = bytemuck::cast_slice::<T, R>(&self.numbers);
        let mut rows = room_for(count)?;
        if shape.ends_with(given) {
            rows.extend(source.iter().cycle().take(count));
        } else {
            rows.extend((0..count).map(|index| source[broadcast_index(index, given, shape)]));
        }
        Ok(rows)
    }
}

/// The item of an array of the `given` shape that is at `index` once that has been broadcast to `shape`.
fn broadcast_index(mut index: usize, given: &[usize], shape: &[usize]) -> usize {
    let (mut source, mut stride) = (0, 1);
    for (&own, &full) in given.iter().rev().zip(shape.iter().rev()) {
        source += index % full % own * stride;
        (index, stride) = (index / full, stride * own);
    }
    source
}

fn as_array<'py, T: Number>(what: &str, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyUntypedArray>> {
    let py = value.py();
    let array = py.import("numpy")?.call_method1("asarray", (value,)).map_err(|error| {
        if error.is_instance_of::<PyValueError>(py) {
            invalid(format!("the {what} must make an array: {}", error.value(py)))
        } else {
            error
        }
    })?;
    let array = array.cast_into::<PyUntypedArray>()?;
    // NumPy makes floats of a list that mixes signed numbers with those that only a uint64 holds.
    if T::IS_WHOLE
        && array.dtype().kind() == b'f'
        && let Ok(wholes) = value.extract::<Vec<u64>>()
    {
        return Ok(wholes.into_pyarray(py).into_any().cast_into()?);
    }
    Ok(array)
}

pub fn rows<R: Row>(what: &'static str, value: &Bound<'_, PyAny>) -> PyResult<Vec<R>> {
    Input::new(what, value)?.rows()
}

pub fn spread<R: Row>(what: &'static str, value: &Bound<'_, PyAny>, shape: &[usize]) -> PyResult<Vec<R>> {
    Input::new(what, value)?.spread(shape)
}

/// An empty vector with room for `count` items. Running out of memory is an exception in Python, and not the
/// end.
pub fn room_for<T>(count: usize) -> PyResult<Vec<T>> {
    let mut items = Vec::new();
    items
        .try_reserve_exact(count)
        .map_err(|error| pyo3::exceptions::PyMemoryError::new_err(error.to_string()))?;
    Ok(items)
}

/// A shape as Python writes it.
fn tuple(first: Option<&str>, rest: &[usize]) -> String {
    let parts: Vec<String> =
        first.map(String::from).into_iter().chain(rest.iter().map(usize::to_string)).collect();
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

/// Rows that become an array without being copied.
pub struct Output<R> {
    pub rows: Vec<R>,
    pub shape: Vec<usize>,
}

impl<R> FromIterator<R> for Output<R> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let rows: Vec<R> = rows.into_iter().collect();
        Self { shape: vec![rows.len()], rows }
    }
}

impl<'py, R: Row> IntoPyObject<'py> for Output<R> {
    type Target = PyArrayDyn<R::Number>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let numbers: Vec<R::Number> = bytemuck::cast_vec(self.rows);
        numbers.into_pyarray(py).reshape([&self.shape, R::SHAPE].concat())
    }
}
