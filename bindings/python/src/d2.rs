//! What is particular to 2D.

#[path = "api/mod.rs"]
#[allow(clippy::useless_conversion, reason = "3D converts its rotations and spins")]
pub mod api;

use pyo3::{IntoPyObjectExt, prelude::*, types::PyTuple};
use throng::d2 as engine;

use self::api::{Shape, Vector};
use crate::{
    arrays::{Output, rows},
    errors::OrRaise,
    options::Options,
    values::Floats,
};

const N: usize = 2;
const MODULE: &str = "throng.d2";

/// A rotation as Python has it, and as the engine does.
type Rotation = f32;
type RotationRow = f32;
const NO_ROTATION: Rotation = 0.0;

/// The same for an angular velocity or a torque.
type Angular = f32;
type AngularRow = f32;

type Inertia = f32;

/// A body's position, rotation, velocity and angular velocity.
type State = [f32; 6];

fn more_of_body(_: &mut Options<'_>, body: engine::Body) -> PyResult<engine::Body> {
    Ok(body)
}

fn more_of_joint(_: &mut Options<'_>, joint: engine::Joint) -> PyResult<engine::Joint> {
    Ok(joint)
}

/// A figure's two points or its centre and its normal, and its radius.
fn figure(figure: engine::Figure) -> ([[f32; N]; 2], f32) {
    match figure {
        engine::Figure::Line { from, to } => ([from, to], 0.0),
        engine::Figure::Circle { center, radius } => ([center, [0.0; N]], radius),
    }
}

/// The name of the method that makes a shape, and its arguments.
fn more_of_shape<'py>(
    py: Python<'py>,
    shape: &engine::Shape,
) -> PyResult<(&'static str, Bound<'py, PyTuple>)> {
    let points = |points: &[[f32; N]]| points.iter().copied().collect::<Output<_>>().into_bound_py_any(py);
    Ok(match shape {
        engine::Shape::Segment { a, b } => ("segment", (Floats(*a), Floats(*b)).into_pyobject(py)?),
        engine::Shape::Polygon(polygon) => ("polygon", (points(polygon.vertices())?,).into_pyobject(py)?),
        engine::Shape::Chain(chain) => {
            ("chain", (points(chain.vertices())?, chain.is_closed()).into_pyobject(py)?)
        }
        _ => ("unknown", PyTuple::empty(py)),
    })
}

#[pymethods]
impl Shape {
    /// A line segment without thickness, which is solid from both sides.
    #[staticmethod]
    fn segment(a: Vector, b: Vector) -> PyResult<Self> {
        Self::checked(engine::Shape::Segment { a: a.0, b: b.0 })
    }

    /// A convex polygon of 3 to 64 vertices, clockwise or anticlockwise.
    #[staticmethod]
    fn polygon(vertices: &Bound<'_, PyAny>) -> PyResult<Self> {
        let polygon = engine::Polygon::new(rows::<[f32; N]>("vertices", vertices)?);
        Ok(Self(engine::Shape::Polygon(polygon.or_raise()?)))
    }

    /// A chain of segments, for a static or a kinematic body. It is solid from both sides.
    #[staticmethod]
    #[pyo3(signature = (vertices, closed=false))]
    fn chain(vertices: &Bound<'_, PyAny>, closed: bool) -> PyResult<Self> {
        let vertices = rows::<[f32; N]>("vertices", vertices)?;
        let chain = if closed { engine::Chain::closed(vertices) } else { engine::Chain::open(vertices) };
        Ok(Self(engine::Shape::Chain(chain.or_raise()?)))
    }

    /// Cuts a concave outline, with any holes, into convex polygons. Give them all to one body.
    #[staticmethod]
    #[pyo3(signature = (outline, holes=Vec::new()), text_signature = "(outline, holes=())")]
    fn decompose(outline: &Bound<'_, PyAny>, holes: Vec<Bound<'_, PyAny>>) -> PyResult<Vec<Self>> {
        let holes = holes.iter().map(|hole| rows::<[f32; N]>("hole", hole)).collect::<PyResult<Vec<_>>>()?;
        let pieces = engine::Polygon::decompose_with_holes(rows::<[f32; N]>("outline", outline)?, holes);
        Ok(pieces.or_raise()?.into_iter().map(|piece| Self(engine::Shape::Polygon(piece))).collect())
    }
}
