//! What is particular to 3D.

#[path = "api/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the API is written once and compiled for each dimension")]
pub mod api;

use pyo3::{IntoPyObjectExt, prelude::*, types::PyTuple};
use throng::d3::{self as engine, World as Engine};

use self::api::{Body, Joint, Shape, Vector, properties};
use crate::{
    arrays::{Input, Output, rows},
    errors::OrRaise,
    options::{Options, build},
    values::Floats,
};

const N: usize = 3;
const MODULE: &str = "throng.d3";

/// A rotation as Python has it, and as the engine does.
type Rotation = Floats<4>;
type RotationRow = [f32; 4];
const NO_ROTATION: Rotation = Floats([0.0, 0.0, 0.0, 1.0]);

/// The same for an angular velocity or a torque.
type Angular = Floats<3>;
type AngularRow = [f32; 3];

type Inertia = [[f32; 3]; 3];

/// A body's position, rotation, velocity and angular velocity.
type State = [f32; 13];

fn more_of_body(options: &mut Options<'_>, body: engine::Body) -> PyResult<engine::Body> {
    Ok(build!(options, body; locked_axes: [bool; 3]))
}

fn more_of_joint(options: &mut Options<'_>, joint: engine::Joint) -> PyResult<engine::Joint> {
    Ok(build!(options, joint; swing: f32, axle: Vector, local_axle: Vector))
}

/// A figure's two points or its centre and its normal, and its radius.
fn figure(figure: engine::Figure) -> ([[f32; N]; 2], f32) {
    match figure {
        engine::Figure::Line { from, to } => ([from, to], 0.0),
        engine::Figure::Circle { center, normal, radius } => ([center, normal], radius),
    }
}

/// The name of the method that makes a shape, and its arguments.
fn more_of_shape<'py>(
    py: Python<'py>,
    shape: &engine::Shape,
) -> PyResult<(&'static str, Bound<'py, PyTuple>)> {
    let points = |points: &[[f32; N]]| points.iter().copied().collect::<Output<_>>().into_bound_py_any(py);
    Ok(match shape {
        engine::Shape::Cylinder { half_height, radius } => {
            ("cylinder", (half_height, radius).into_pyobject(py)?)
        }
        engine::Shape::Cone { half_height, radius } => ("cone", (half_height, radius).into_pyobject(py)?),
        engine::Shape::Hull(hull) => ("hull", (points(hull.vertices())?,).into_pyobject(py)?),
        engine::Shape::Mesh(mesh) => {
            let triangles: Output<_> = mesh.triangles().iter().copied().collect();
            ("mesh", (points(mesh.vertices())?, triangles).into_pyobject(py)?)
        }
        engine::Shape::HeightField(field) => {
            let shape = vec![field.heights().len() / field.columns(), field.columns()];
            let holes: Output<_> = field.holes().iter().copied().collect();
            let heights = Output { rows: field.heights().to_vec(), shape };
            ("height_field", (heights, Floats(field.spacing()), holes).into_pyobject(py)?)
        }
        _ => ("unknown", PyTuple::empty(py)),
    })
}

fn mesh(vertices: &Bound<'_, PyAny>, triangles: &Bound<'_, PyAny>) -> PyResult<engine::Mesh> {
    let (corners, indices) =
        (rows::<[f32; N]>("vertices", vertices)?, rows::<[u32; 3]>("triangles", triangles)?);
    vertices.py().detach(|| engine::Mesh::new(corners, indices)).or_raise()
}

#[pymethods]
impl Shape {
    /// A cylinder along y.
    #[staticmethod]
    fn cylinder(half_height: f32, radius: f32) -> PyResult<Self> {
        Self::checked(engine::Shape::Cylinder { half_height, radius })
    }

    /// A cone along y, with its tip at the top and its origin half way up.
    #[staticmethod]
    fn cone(half_height: f32, radius: f32) -> PyResult<Self> {
        Self::checked(engine::Shape::Cone { half_height, radius })
    }

    /// The convex hull of some points.
    #[staticmethod]
    fn hull(points: &Bound<'_, PyAny>) -> PyResult<Self> {
        let hull = engine::ConvexHull::new(rows::<[f32; N]>("points", points)?);
        Ok(Self(engine::Shape::Hull(hull.or_raise()?)))
    }

    /// A triangle mesh, for a static or a kinematic body. It is solid from both sides.
    #[staticmethod]
    fn mesh(vertices: &Bound<'_, PyAny>, triangles: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(engine::Shape::Mesh(mesh(vertices, triangles)?)))
    }

    /// Terrain, for a static or a kinematic body. `heights[j, i]` is at x = i * spacing[0] and z = j *
    /// spacing[1]. Each of the `holes` is the i and the j of a cell that is left open.
    #[staticmethod]
    #[pyo3(signature = (heights, spacing, holes=None))]
    fn height_field(
        heights: &Bound<'_, PyAny>,
        spacing: Floats<2>,
        holes: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let heights = Input::<f32>::new("heights", heights)?;
        let [_, columns] = heights.shape[..] else { return Err(heights.wrong_shape("(rows, columns)")) };
        let holes = holes.map(|holes| rows::<[u32; 2]>("holes", holes)).transpose()?.unwrap_or_default();
        let field = engine::HeightField::with_holes(columns, heights.numbers, spacing, holes);
        Ok(Self(engine::Shape::HeightField(field.or_raise()?)))
    }

    /// Covers a closed mesh with hulls. Give them all to one body. This is approximate, can take seconds, and
    /// may differ between machines.
    #[staticmethod]
    fn decompose(vertices: &Bound<'_, PyAny>, triangles: &Bound<'_, PyAny>) -> PyResult<Vec<Self>> {
        let mesh = mesh(vertices, triangles)?;
        let hulls = vertices.py().detach(|| mesh.decompose()).or_raise()?;
        Ok(hulls.into_iter().map(|hull| Self(engine::Shape::Hull(hull))).collect())
    }
}

properties! { Body:
    /// Whether its rotation is locked about each of the world's axes.
    locked_axes: [bool; 3] = Engine::locked_axes, set_locked_axes = Engine::set_locked_axes;
}

properties! { Joint:
    /// The half-angle of the cone within which its axis stays, if any.
    swing: Option<f32> = Engine::joint_swing, set_swing = Engine::set_joint_swing;
}
