//! What bodies, colliders, joints, particles and attractors have in common: each is a world and a handle.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::arrays::rows;

/// A class that holds one of the engine's handles.
pub trait Handle: pyo3::PyClass<Frozen = pyo3::pyclass::boolean_struct::True> + Sync {
    type Id: Copy;

    fn from_id(id: i64) -> Self::Id;
    fn handle(&self) -> Self::Id;
}

/// An object, or its `id`.
pub struct Id<H: Handle>(pub H::Id);

impl<H: Handle> FromPyObject<'_, '_> for Id<H> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match value.cast::<H>() {
            Ok(object) => Ok(Self(object.get().handle())),
            Err(error) => value.extract().map(H::from_id).map(Self).map_err(|_| error.into()),
        }
    }
}

/// An array of ids, any iterable of objects or ids, or one of those.
pub struct Ids<H: Handle>(pub Vec<H::Id>);

impl<H: Handle> FromPyObject<'_, '_> for Ids<H> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if value.cast::<PyUntypedArray>().is_ok_and(|array| array.ndim() > 0 && array.dtype().kind() != b'O')
        {
            return Ok(Self(rows::<i64>("ids", &value)?.into_iter().map(H::from_id).collect()));
        }
        let Ok(items) = value.try_iter() else { return Ok(Self(vec![value.extract::<Id<H>>()?.0])) };
        let id = |item: PyResult<Bound<'_, PyAny>>| {
            // The iterable may have no end.
            value.py().check_signals()?;
            Ok(item?.extract::<Id<H>>()?.0)
        };
        items.map(id).collect::<PyResult<_>>().map(Self)
    }
}

/// Defines a class of handles. `$exists` and `$remove` are methods of the engine's, and `$describe` gives the
/// middle of the object's `repr`.
macro_rules! handle {
    ($(#[doc = $doc:literal])* $class:ident($id:ty), $exists:expr, $remove:expr, $describe:expr) => {
        $(#[doc = $doc])*
        #[pyclass(frozen, module = "throng")]
        pub struct $class {
            pub(super) world: Py<World>,
            pub(super) id: $id,
        }

        impl super::handle::Handle for $class {
            type Id = $id;

            fn from_id(id: i64) -> $id {
                <$id>::from_id(id)
            }

            fn handle(&self) -> $id {
                self.id
            }
        }

        impl $class {
            pub fn new(py: Python<'_>, world: &Py<World>, id: $id) -> Self {
                Self { world: world.clone_ref(py), id }
            }

            /// The object of an id that must name something in the world.
            #[allow(dead_code, reason = "an attractor is not looked up")]
            pub fn find(world: &Bound<'_, World>, id: $id) -> PyResult<Self> {
                let found = Self::new(world.py(), world.as_unbound(), id);
                found.call(world.py(), |world, id| ($describe)(world, id).map(drop::<String>))?;
                Ok(found)
            }

            pub fn call<T>(
                &self,
                py: Python<'_>,
                work: impl FnOnce(&mut Engine, $id) -> Result<T, throng::Error>,
            ) -> PyResult<T> {
                self.world.get().0.first(py, |world| work(world, self.id))
            }
        }

        #[pymethods]
        impl $class {
            /// The number that stands for it in arrays. It is the same in every copy of its world.
            #[getter]
            fn id(&self) -> i64 {
                self.id.to_id()
            }

            /// The world that it is in.
            #[getter]
            fn world(&self, py: Python<'_>) -> Py<World> {
                self.world.clone_ref(py)
            }

            /// Whether it is still in its world. If not, using it raises HandleError.
            #[getter]
            fn exists(&self, py: Python<'_>) -> PyResult<bool> {
                self.call(py, |world, id| Ok(($exists)(world, id)))
            }

            /// Removes it from its world.
            fn remove(&self, py: Python<'_>) -> PyResult<()> {
                self.call(py, $remove)
            }

            fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
                let middle = self.call(py, |world, id| Ok(($describe)(world, id).unwrap_or_else(|_| "removed".into())))?;
                Ok(format!("<{} {}: {middle}>", stringify!($class), self.id.index()))
            }

            fn __eq__(&self, other: &Self) -> bool {
                (self.id, self.world.get().0.identity()) == (other.id, other.world.get().0.identity())
            }

            fn __hash__(&self) -> i64 {
                self.id.to_id()
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Py<World>, i64))> {
                Ok((py.get_type::<Self>().getattr("_of")?, (self.world.clone_ref(py), self.id.to_id())))
            }

            #[classmethod]
            fn _of(_class: &Bound<'_, pyo3::types::PyType>, world: Py<World>, id: i64) -> Self {
                Self { world, id: <$id>::from_id(id) }
            }
        }
    };
}

/// Gives a class of handles its properties. A getter takes the engine's world and the handle, and a setter
/// the value too.
macro_rules! properties {
    ($class:ident: $($(#[doc = $doc:literal])* $name:ident: $type:ty = $get:expr $(, $setter:ident = $set:expr)?;)*) => {
        #[pymethods]
        impl $class {$(
            $(#[doc = $doc])*
            #[getter]
            fn $name(&self, py: Python<'_>) -> PyResult<$type> {
                fn typed<I, T>(get: impl Fn(&Engine, I) -> T) -> impl Fn(&Engine, I) -> T {
                    get
                }
                self.call(py, |world, id| typed($get)(world, id)).map(Into::into)
            }

            $(
                #[setter($name)]
                fn $setter(&self, py: Python<'_>, value: &Bound<'_, PyAny>) -> PyResult<()> {
                    let value: $type = crate::options::named(stringify!($name), value)?;
                    fn typed<I, T>(set: impl Fn(&mut Engine, I, $type) -> T) -> impl Fn(&mut Engine, I, $type) -> T {
                        set
                    }
                    self.call(py, |world, id| typed($set)(world, id, value))
                }
            )?
        )*}
    };
}

pub(crate) use {handle, properties};
