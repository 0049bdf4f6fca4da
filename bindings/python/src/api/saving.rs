//! Snapshots, copies, pickles and scene files.

use std::path::PathBuf;

use pyo3::{prelude::*, types::PyType};

use super::{Engine, World, engine};
use crate::errors::OrRaise;

/// A saved copy of a world, to go back to. It never changes.
#[pyclass(frozen, module = "throng")]
pub struct Snapshot(pub engine::Snapshot);

/// What `__reduce__` returns: a function, and its arguments.
pub type Reduced<'py, Arguments> = (Bound<'py, PyAny>, Arguments);

#[pymethods]
impl Snapshot {
    /// The hash that the world had.
    fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }

    /// The snapshot as bytes, which `throng.load` and the `throng` command open from a file. With a `base`,
    /// they have only what differs from that.
    #[pyo3(signature = (base=None))]
    fn to_bytes(&self, py: Python<'_>, base: Option<&Self>) -> PyResult<Vec<u8>> {
        py.detach(|| base.map_or_else(|| self.0.to_bytes(), |base| self.0.to_difference(&base.0))).or_raise()
    }

    /// Reads such bytes. Unlike a pickle, they are safe to take from anyone.
    #[classmethod]
    #[pyo3(signature = (data, base=None))]
    fn from_bytes(
        class: &Bound<'_, PyType>,
        data: pyo3::pybacked::PyBackedBytes,
        base: Option<&Self>,
    ) -> PyResult<Self> {
        let read = || match base {
            Some(base) => engine::Snapshot::from_difference(&data, &base.0),
            None => engine::Snapshot::from_bytes(&data),
        };
        class.py().detach(read).map(Self).or_raise()
    }

    /// The first ways in which it differs from another, as sentences.
    #[pyo3(signature = (other, limit=10))]
    fn compare(
        &self,
        other: &Self,
        #[pyo3(from_py_with = crate::options::count)] limit: usize,
    ) -> Vec<String> {
        self.0.compare(&other.0, limit).iter().map(ToString::to_string).collect()
    }

    fn __repr__(&self) -> String {
        format!("<Snapshot {:016x}>", self.0.state_hash())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py, (Vec<u8>,)>> {
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (self.to_bytes(py, None)?,)))
    }
}

/// A world as it is pickled: its bytes, and its pair limit, which decides whether a step succeeds.
pub type Pickled = (Vec<u8>, usize);

pub fn pickled(world: &Engine) -> Pickled {
    (world.to_bytes(), world.pair_limit())
}

pub fn unpickled((bytes, pair_limit): Pickled) -> PyResult<Engine> {
    let mut world = Engine::from_bytes(&bytes).or_raise()?;
    world.set_pair_limit(pair_limit);
    Ok(world)
}

impl World {
    pub fn of_snapshot<'py>(py: Python<'py>, snapshot: &engine::Snapshot) -> PyResult<Bound<'py, Self>> {
        let mut world = Engine::new();
        world.restore(snapshot).or_raise()?;
        Self::of(py, world, snapshot.time_step())
    }

    fn scene(&self, py: Python<'_>) -> PyResult<engine::Scene> {
        let time_step = self.0.store(py)?.time_step;
        self.0.detached(py, |worlds, _| {
            let mut scene = engine::Scene::of(&worlds[0]);
            scene.set_time_step(time_step).map(|()| scene)
        })
    }
}

#[pymethods]
impl World {
    /// Saves the world as it is, with its contacts, its sleep and the last step's events.
    fn snapshot(&self, py: Python<'_>) -> PyResult<Snapshot> {
        let time_step = self.0.store(py)?.time_step;
        self.0.detached(py, |worlds, _| {
            let mut snapshot = engine::Snapshot::of(&worlds[0]);
            snapshot.set_time_step(time_step).map(|()| Snapshot(snapshot))
        })
    }

    /// Goes back to a snapshot, after which the same calls give the same bits as they did.
    ///
    /// The objects and ids of that time are valid again. Forget those that were made since, as their ids will
    /// be given out again.
    fn restore(&self, py: Python<'_>, snapshot: &Snapshot) -> PyResult<()> {
        self.0.detached(py, |worlds, _| worlds[0].restore(&snapshot.0))?;
        // The worlds of a batch share one time step.
        let mut store = self.0.store(py)?;
        if store.worlds.len() == 1 {
            store.time_step = snapshot.0.time_step();
        }
        Ok(())
    }

    /// A copy that goes on to the same bits, and has the same ids.
    fn copy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Self>> {
        let time_step = self.0.store(py)?.time_step;
        Self::of(py, self.0.detached(py, |worlds, _| Ok(worlds[0].clone()))?, time_step)
    }

    /// Writes a scene file, which is JSON that people can edit. It has no contacts and no sleep, so the world
    /// that it gives does not go on to the same bits. If this fails, an older file is left whole.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let scene = self.scene(py)?;
        py.detach(|| scene.write(&path)).or_raise()
    }

    /// The text of a scene file.
    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        self.scene(py)?.to_json().or_raise()
    }

    /// The world that the text of a scene file describes.
    #[classmethod]
    fn from_json<'py>(class: &Bound<'py, PyType>, text: &str) -> PyResult<Bound<'py, Self>> {
        let scene = engine::Scene::from_json(text).or_raise()?;
        Self::of(class.py(), scene.to_world_with_id(crate::ids::next_world()).or_raise()?, scene.time_step())
    }

    fn __copy__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Self>> {
        self.copy(py)
    }

    fn __deepcopy__<'py>(&self, memo: &Bound<'py, PyAny>) -> PyResult<Bound<'py, Self>> {
        self.copy(memo.py())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py, (Pickled, f32, Option<usize>)>> {
        let time_step = self.0.store(py)?.time_step;
        let world = self.0.detached(py, |worlds, _| Ok(pickled(&worlds[0])))?;
        Ok((py.get_type::<Self>().getattr("_of")?, (world, time_step, self.0.chosen_threads(py)?)))
    }

    #[classmethod]
    fn _of<'py>(
        class: &Bound<'py, PyType>,
        world: Pickled,
        time_step: f32,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, Self>> {
        let world = Self::of(class.py(), unpickled(world)?, time_step)?;
        world.get().0.set_threads(class.py(), threads)?;
        Ok(world)
    }
}
