//! Lists of events and hits as NumPy record arrays.

use pyo3::{prelude::*, types::PyByteArray};

/// A value in a record.
pub trait Field: Copy {
    /// NumPy's name of its type.
    fn format() -> String;
    fn write(self, bytes: &mut Vec<u8>);
}

macro_rules! fields {
    ($($type:ty: $format:literal),*) => {$(
        impl Field for $type {
            fn format() -> String {
                $format.into()
            }

            #[inline]
            fn write(self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(bytemuck::bytes_of(&self));
            }
        }
    )*};
}

fields!(bool: "?", f32: "f4", u32: "u4", i64: "i8", u64: "u8");

impl<const K: usize> Field for [f32; K] {
    fn format() -> String {
        format!("({K},)f4")
    }

    #[inline]
    fn write(self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(bytemuck::bytes_of(&self));
    }
}

pub struct Records {
    pub fields: Vec<(&'static str, String)>,
    pub bytes: Vec<u8>,
    /// The shape of the array, unless it is a plain list.
    pub shape: Option<Vec<usize>>,
}

/// Makes [`Records`] with these fields, one for each of the items.
macro_rules! records {
    (for $item:pat in $items:expr => { $($name:ident: $type:ty = $value:expr),* $(,)? }) => {{
        use $crate::records::{Field, Records};
        let mut bytes = Vec::new();
        for $item in $items {
            $(<$type>::write($value, &mut bytes);)*
        }
        Records { fields: vec![$((stringify!($name), <$type>::format())),*], bytes, shape: None }
    }};
}

pub(crate) use records;

impl<'py> IntoPyObject<'py> for Records {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let numpy = py.import("numpy")?;
        let array = numpy.call_method1("frombuffer", (PyByteArray::new(py, &self.bytes), self.fields))?;
        let array = array.call_method1("view", (numpy.getattr("recarray")?,))?;
        match self.shape {
            Some(shape) => array.call_method1("reshape", (shape,)),
            None => Ok(array),
        }
    }
}
