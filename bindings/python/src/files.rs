//! Opening a file of either dimension.

use std::path::PathBuf;

use pyo3::{IntoPyObjectExt, prelude::*};
use throng::{SNAPSHOT_SIGNATURE, SceneError, SnapshotError};
use throng_files::{
    scene::{self, AnyDescription},
    text::{self, Content},
};

use crate::{d2, d3, errors::OrRaise, ids::next_world};

/// Opens a scene file or a file of snapshot bytes, as a `d2.World` or a `d3.World` with the file's
/// `time_step`.
#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> PyResult<Py<PyAny>> {
    let content = py.detach(|| text::read_unless_signed(&path, SNAPSHOT_SIGNATURE));
    match content.or_raise()? {
        Content::Text(text) => match py.detach(|| scene::read(&text)).map_err(SceneError::from).or_raise()? {
            AnyDescription::D2(scene) => {
                let world =
                    py.detach(|| throng::d2::World::with_id(next_world()).filled(&scene)).or_raise()?;
                d2::api::World::of(py, world, scene.time_step)?.into_py_any(py)
            }
            AnyDescription::D3(scene) => {
                let world =
                    py.detach(|| throng::d3::World::with_id(next_world()).filled(&scene)).or_raise()?;
                d3::api::World::of(py, world, scene.time_step)?.into_py_any(py)
            }
        },
        Content::Binary(bytes) => match throng::d2::Snapshot::from_bytes(&bytes) {
            Err(SnapshotError::Dimensions(3)) => {
                d3::api::World::of_snapshot(py, &throng::d3::Snapshot::from_bytes(&bytes).or_raise()?)?
                    .into_py_any(py)
            }
            snapshot => d2::api::World::of_snapshot(py, &snapshot.or_raise()?)?.into_py_any(py),
        },
    }
}
