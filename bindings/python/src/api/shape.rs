//! The shapes that both dimensions have.

use pyo3::{prelude::*, types::PyTuple};

use super::{N, Vector, engine, more_of_shape, saving::Reduced};
use crate::{
    arrays::{Output, rows, spread},
    errors::OrRaise,
    values::Floats,
};

/// The shape of a collider. It never changes, and any number of colliders and worlds may share it.
#[pyclass(frozen, eq, from_py_object, module = "throng")]
#[derive(Clone, PartialEq)]
pub struct Shape(pub engine::Shape);

impl Shape {
    pub fn checked(shape: engine::Shape) -> PyResult<Self> {
        shape.scaled([1.0; N]).map(Self).or_raise()
    }

    fn recipe<'py>(&self, py: Python<'py>) -> PyResult<(&'static str, Bound<'py, PyTuple>)> {
        Ok(match &self.0 {
            engine::Shape::Ball { radius } => ("ball", (radius,).into_pyobject(py)?),
            engine::Shape::Cuboid { half_extents } => ("cuboid", (Floats(*half_extents),).into_pyobject(py)?),
            engine::Shape::Capsule { a, b, radius } => {
                ("capsule", (Floats(*a), Floats(*b), radius).into_pyobject(py)?)
            }
            engine::Shape::Tiles(tiles) => {
                let cells: Output<_> = tiles.cells().into_iter().collect();
                ("tiles", (Floats(tiles.size()), cells).into_pyobject(py)?)
            }
            other => more_of_shape(py, other)?,
        })
    }

    pub fn name(shape: &engine::Shape) -> String {
        let debug = match shape {
            engine::Shape::Ball { radius } => return format!("ball of radius {radius}"),
            other => format!("{other:?}"),
        };
        debug.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default().to_lowercase()
    }
}

#[pymethods]
impl Shape {
    /// A disc or a sphere, which is the fastest shape.
    #[staticmethod]
    fn ball(radius: f32) -> PyResult<Self> {
        Self::checked(engine::Shape::Ball { radius })
    }

    /// A rectangle or a box, of half its size along each axis.
    #[staticmethod]
    fn cuboid(half_extents: Vector) -> PyResult<Self> {
        Self::checked(engine::Shape::Cuboid { half_extents: half_extents.0 })
    }

    /// All points within a radius of the line segment from `a` to `b`.
    #[staticmethod]
    fn capsule(a: Vector, b: Vector, radius: f32) -> PyResult<Self> {
        Self::checked(engine::Shape::Capsule { a: a.0, b: b.0, radius })
    }

    /// A map of tiles or voxels, for a static or a kinematic body. Each row of `cells` is a solid one, which
    /// spans from its indices to one more, times `size`. `numpy.argwhere` makes such rows of a grid.
    #[staticmethod]
    fn tiles(size: Vector, cells: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(engine::Shape::Tiles(
            engine::Tiles::new(size, rows::<[i32; N]>("cells", cells)?).or_raise()?,
        )))
    }

    /// A copy that is stretched by one factor, or by one for each axis. A round shape must stay round.
    fn scaled(&self, factors: &Bound<'_, PyAny>) -> PyResult<Self> {
        let factors = spread::<f32>("factors", factors, &[N])?;
        self.0.scaled(std::array::from_fn::<f32, N, _>(|axis| factors[axis])).map(Self).or_raise()
    }

    /// The name of the method that makes it, such as "ball".
    #[getter]
    fn kind(&self, py: Python<'_>) -> PyResult<&'static str> {
        Ok(self.recipe(py)?.0)
    }

    /// The arguments with which that method makes it.
    #[getter]
    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        Ok(self.recipe(py)?.1)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (kind, arguments) = self.recipe(py)?;
        let reprs = arguments.iter().map(|argument| Ok(argument.repr()?.to_string()));
        Ok(format!("Shape.{kind}({})", reprs.collect::<PyResult<Vec<_>>>()?.join(", ")))
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        // An array has no hash, so its length stands for it.
        let hash =
            |argument: Bound<'_, PyAny>| argument.hash().or_else(|_| argument.len().map(usize::cast_signed));
        let (kind, arguments) = self.recipe(py)?;
        let hashes = arguments.iter().map(hash).collect::<PyResult<Vec<_>>>()?;
        (kind, PyTuple::new(py, hashes)?).into_pyobject(py)?.hash()
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<Reduced<'py, (&'static str, Bound<'py, PyTuple>)>> {
        Ok((py.get_type::<Self>().getattr("_of")?, self.recipe(py)?))
    }

    #[classmethod]
    fn _of<'py>(
        class: &Bound<'py, pyo3::types::PyType>,
        kind: &str,
        arguments: Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        class.call_method1(kind, arguments)
    }
}
