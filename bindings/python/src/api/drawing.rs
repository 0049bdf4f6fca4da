//! Outlines, and the pictures that `throng.pictures` makes of them.

use pyo3::{prelude::*, types::PyDict};
use throng::BodyKind;

use super::{
    N, World,
    engine::{Stroke, Subject},
    figure,
};
use crate::records::{Records, records};

/// The index of a subject in `throng.pictures.SUBJECTS`.
fn subject(subject: Subject) -> u32 {
    match subject {
        Subject::Solid(BodyKind::Dynamic) => 1,
        Subject::Solid(BodyKind::Kinematic) => 2,
        Subject::Solid(BodyKind::Character) => 3,
        Subject::Sleeping => 4,
        Subject::Trigger => 5,
        Subject::Joint => 6,
        Subject::Particle => 7,
        Subject::Water => 8,
        Subject::Contact => 9,
        Subject::Bounds => 10,
        _ => 0,
    }
}

#[pymethods]
impl World {
    /// The lines and circles that outline the colliders, joints and particles, as a record array to draw as
    /// you like.
    ///
    /// A line has a `radius` of zero, and runs from `a` to `b`. A circle has its centre at `a`, and in 3D its
    /// normal in `b`. `subject` is an index into `throng.pictures.SUBJECTS`.
    #[pyo3(signature = (*, contacts=false, bounds=false))]
    fn outlines(&self, py: Python<'_>, contacts: bool, bounds: bool) -> PyResult<Records> {
        self.0.detached(py, |worlds, _| {
            let (world, mut strokes) = (&worlds[0], Vec::new());
            let mut draw = |stroke: Stroke| strokes.push((figure(stroke.figure), subject(stroke.subject)));
            world.draw_particles(&mut draw);
            world.draw_colliders(&mut draw);
            world.draw_joints(&mut draw);
            if contacts {
                world.draw_contacts(&mut draw);
            }
            if bounds {
                world.draw_bounds(&mut draw);
            }
            Ok(records!(for ((points, size), kind) in strokes => {
                a: [f32; N] = points[0],
                b: [f32; N] = points[1],
                radius: f32 = size,
                subject: u32 = kind,
            }))
        })
    }

    /// A picture of the world, as a Pillow image. The options are those of `throng.pictures.Camera`.
    #[pyo3(signature = (**options))]
    fn picture<'py>(
        this: &Bound<'py, Self>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.py()
            .import("throng.pictures")?
            .call_method("Camera", (), options)?
            .call_method1("picture", (this,))
    }

    fn _repr_png_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        Self::picture(this, None)?.call_method0("_repr_png_")
    }
}
