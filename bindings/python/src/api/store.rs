//! The engine's worlds, behind a lock that any Python thread may ask for.
//!
//! No Python code runs while the lock is held. It could come back for the lock, even from a finaliser that an
//! allocation has set off. So arguments are read before, and results become objects after.

use std::{
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use pyo3::{prelude::*, sync::MutexExt};
use throng::{Error, Threads};

use super::Engine;
use crate::errors::{Located, OrRaise, ThrongError, invalid};

/// A long run of steps looks for Ctrl-C, and lets other threads have the world, this often.
const PATIENCE: Duration = Duration::from_millis(20);

pub struct Store {
    pub worlds: Vec<Engine>,
    pub time_step: f32,
    /// Those that share a batch of worlds.
    pub threads: Threads,
}

/// One world, or all of a batch.
#[derive(Clone)]
pub struct View {
    store: Arc<Mutex<Store>>,
    range: Range<usize>,
    pub is_batch: bool,
}

impl View {
    pub fn new(worlds: Vec<Engine>, time_step: f32, is_batch: bool) -> Self {
        let range = 0..worlds.len();
        Self {
            store: Arc::new(Mutex::new(Store { worlds, time_step, threads: Threads::all() })),
            range,
            is_batch,
        }
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    pub fn only(&self, index: usize) -> Self {
        Self { store: self.store.clone(), range: index..index + 1, is_batch: false }
    }

    /// What tells this view from those of other worlds.
    pub fn identity(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.store) as usize, self.range.start)
    }

    /// The shape of an array with this many items for each world.
    pub fn shape(&self, items: usize) -> Vec<usize> {
        if self.is_batch { vec![self.len(), items] } else { vec![items] }
    }

    pub fn store(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, Store>> {
        self.store.lock_py_attached(py).map_err(poisoned)
    }

    pub fn all<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut [Engine]) -> Result<T, Error>,
    ) -> PyResult<T> {
        let result = work(&mut self.store(py)?.worlds[self.range.clone()]);
        result.or_raise()
    }

    /// Works on the world, or on the first of a batch.
    pub fn first<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Engine) -> Result<T, Error>,
    ) -> PyResult<T> {
        self.all(py, |worlds| work(&mut worlds[0]))
    }

    /// As [`all`](Self::all), while other Python threads run.
    pub fn detached<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut [Engine], &Threads) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let Store { worlds, threads, .. } = &mut *self.store.lock().map_err(poisoned)?;
            work(&mut worlds[self.range.clone()], threads).or_raise()
        })
    }

    /// Works on each of the view's `worlds` and its number. In a batch, an error names the world.
    pub fn in_turn(
        &self,
        worlds: &mut [Engine],
        mut work: impl FnMut(usize, &mut Engine) -> Result<(), Located>,
    ) -> Result<(), Located> {
        worlds.iter_mut().enumerate().try_for_each(|(number, world)| {
            work(number, world).map_err(|error| error.in_world(self.is_batch.then_some(number)))
        })
    }

    pub fn set_threads(&self, py: Python<'_>, count: Option<usize>) -> PyResult<()> {
        let threads = count.map_or(Ok(Threads::all()), |count| Threads::new(count).map_err(invalid))?;
        let mut store = self.store(py)?;
        if store.worlds.len() > self.len() {
            return Err(invalid("the worlds of a batch share their threads, so set those on the batch"));
        }
        store.worlds.iter_mut().for_each(|world| world.set_threads(threads.clone()));
        store.threads = threads;
        Ok(())
    }

    /// The number of threads, unless that is all the cores.
    pub fn chosen_threads(&self, py: Python<'_>) -> PyResult<Option<usize>> {
        let count = self.first(py, |world| Ok(world.threads().count()))?;
        Ok(Some(count).filter(|&count| count != Threads::all().count()))
    }

    pub fn step(&self, py: Python<'_>, dt: Option<f32>, mut steps: u64) -> PyResult<()> {
        let dt = dt.unwrap_or(self.store(py)?.time_step);
        while steps > 0 {
            self.detached(py, |worlds, threads| {
                let start = Instant::now();
                loop {
                    match worlds {
                        [world] if !self.is_batch => world.step(dt)?,
                        _ => Engine::step_all(worlds, dt, threads)?,
                    }
                    steps -= 1;
                    if steps == 0 || start.elapsed() > PATIENCE {
                        return Ok(());
                    }
                }
            })?;
            py.check_signals()?;
        }
        Ok(())
    }
}

fn poisoned<T>(_: PoisonError<T>) -> PyErr {
    ThrongError::new_err("the world is unusable, since a fault in Throng has interrupted an earlier call")
}
