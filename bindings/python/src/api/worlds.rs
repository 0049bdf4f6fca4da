//! Many worlds that step in one call.

use numpy::PyUntypedArray;
use pyo3::{exceptions::PyIndexError, prelude::*, types::PyType};

use super::{
    Bulk, Engine, N, Snapshot, World, engine,
    saving::{Pickled, Reduced, pickled, unpickled},
    store::View,
    world::contents,
};
use crate::{
    arrays::{Output, room_for, rows},
    errors::invalid,
};

/// A batch has at most this many worlds,
const MAX_WORLDS: usize = 1 << 20;
/// and this many bodies, colliders, joints and particles in all, which take about 10 GB.
const MAX_OBJECTS: usize = 1 << 25;

/// The worlds, their time step and threads, and the snapshot that they are reset to.
type PickledBatch = (Vec<Pickled>, f32, Option<usize>, Py<Snapshot>);

/// `count` copies of a world, which step together on all the cores.
///
/// The ids and objects of the original name the same things in each copy. Arrays have a row for each world in
/// front, and `worlds[i]` is one of them as a World. Each ends just as it would by itself.
#[pyclass(frozen, sequence, extends = Bulk, module = "throng")]
pub struct Worlds {
    view: View,
    start: Py<Snapshot>,
}

impl Worlds {
    fn of(
        py: Python<'_>,
        worlds: Vec<Engine>,
        time_step: f32,
        threads: Option<usize>,
        start: Py<Snapshot>,
    ) -> PyResult<Bound<'_, Self>> {
        if worlds.is_empty() {
            return Err(invalid("a batch needs at least one world"));
        }
        let view = View::new(worlds, time_step, true);
        view.set_threads(py, threads)?;
        Bound::new(py, PyClassInitializer::from(Bulk(view.clone())).add_subclass(Self { view, start }))
    }

    fn index(&self, index: isize) -> PyResult<usize> {
        let count = self.view.len();
        let found = if index < 0 { count.checked_add_signed(index) } else { Some(index.unsigned_abs()) };
        found
            .filter(|&found| found < count)
            .ok_or_else(|| PyIndexError::new_err(format!("there is no world {index} of {count}")))
    }

    /// The indices of a mask, or of a list of indices.
    fn chosen(&self, which: &Bound<'_, PyAny>) -> PyResult<Vec<usize>> {
        use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
        let numpy = which.py().import("numpy")?;
        // `numpy.where` gives its indices in a tuple of one.
        let which = which.extract::<(Bound<'_, PyAny>,)>().map_or_else(|_| which.clone(), |(only,)| only);
        let mut which = numpy.call_method1("atleast_1d", (which,))?;
        let array = which.cast::<PyUntypedArray>()?;
        if array.dtype().kind() == b'b' {
            if array.shape() != [self.view.len()] {
                return Err(invalid(format!(
                    "a mask must have the shape ({},), not {}",
                    self.view.len(),
                    which.getattr("shape")?
                )));
            }
            which = numpy.call_method1("flatnonzero", (which,))?;
        }
        let indices = rows::<i32>("indices", &which)?;
        let has_repeats = indices.len() > 2 || indices.len() == 2 && indices[0] == indices[1];
        if indices.len() == self.view.len()
            && has_repeats
            && indices.iter().all(|index| matches!(index, 0 | 1))
        {
            return Err(invalid("these zeros and ones would be read as indices; a mask must be of booleans"));
        }
        indices.into_iter().map(|index| self.index(index as isize)).collect()
    }
}

#[pymethods]
impl Worlds {
    #[new]
    #[pyo3(signature = (world, count, *, threads=None))]
    fn new<'py>(
        py: Python<'py>,
        world: &World,
        #[pyo3(from_py_with = crate::options::count)] count: usize,
        #[pyo3(from_py_with = crate::options::count)] threads: Option<usize>,
    ) -> PyResult<Bound<'py, Self>> {
        let time_step = world.0.store(py)?.time_step;
        let original = world.0.first(py, |world| Ok(world.clone()))?;
        let objects = original.body_count()
            + original.collider_count()
            + original.joint_count()
            + original.particle_count();
        if count > MAX_WORLDS || count * objects > MAX_OBJECTS {
            return Err(invalid(format!(
                "a batch has at most {MAX_WORLDS} worlds and {MAX_OBJECTS} objects, not {count} worlds of {objects}"
            )));
        }
        let mut worlds = room_for(count)?;
        py.detach(|| worlds.resize(count, original.clone()));
        Self::of(py, worlds, time_step, threads, Py::new(py, Snapshot(engine::Snapshot::of(&original)))?)
    }

    /// Puts some worlds back to a snapshot, which by default is the original as it was copied. `which` is
    /// their indices, or a mask of booleans. By default it is all.
    #[pyo3(signature = (which=None, snapshot=None))]
    fn reset(
        &self,
        py: Python<'_>,
        which: Option<&Bound<'_, PyAny>>,
        snapshot: Option<&Snapshot>,
    ) -> PyResult<()> {
        let chosen = which.map_or_else(|| Ok((0..self.view.len()).collect()), |which| self.chosen(which))?;
        let snapshot = &snapshot.unwrap_or(self.start.get()).0;
        self.view.detached(py, |worlds, _| {
            chosen.into_iter().try_for_each(|index| worlds[index].restore(snapshot))
        })
    }

    /// Each world's `state_hash`, as uint64.
    fn state_hashes(&self, py: Python<'_>) -> PyResult<Output<u64>> {
        self.view.detached(py, |worlds, _| Ok(worlds.iter().map(Engine::state_hash).collect()))
    }

    fn __len__(&self) -> usize {
        self.view.len()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Bound<'py, World>> {
        World::of_view(py, self.view.only(self.index(index)?))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyIterator>> {
        let worlds = (0..self.view.len()).map(|index| World::of_view(py, self.view.only(index)));
        worlds.collect::<PyResult<Vec<_>>>()?.into_pyobject(py)?.try_iter()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.view
            .first(py, |world| Ok(format!("<Worlds in {N}D: {} of {}>", self.view.len(), contents(world))))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py, PickledBatch>> {
        let time_step = self.view.store(py)?.time_step;
        let worlds = self.view.detached(py, |worlds, _| Ok(worlds.iter().map(pickled).collect()))?;
        Ok((
            py.get_type::<Self>().getattr("_of")?,
            (worlds, time_step, self.view.chosen_threads(py)?, self.start.clone_ref(py)),
        ))
    }

    #[classmethod]
    fn _of<'py>(
        class: &Bound<'py, PyType>,
        worlds: Vec<Pickled>,
        time_step: f32,
        threads: Option<usize>,
        start: Py<Snapshot>,
    ) -> PyResult<Bound<'py, Self>> {
        Self::of(
            class.py(),
            worlds.into_iter().map(unpickled).collect::<PyResult<_>>()?,
            time_step,
            threads,
            start,
        )
    }
}
