//! A scene: what a file could say, and what only a built-in one does between steps.

use super::{Body, Description, N, engine::World};
use crate::{SceneError, Script, Settings};

/// A scene as plain data, from which any engine can build it.
#[derive(Clone, Debug)]
pub struct SceneDef {
    /// What it starts with.
    pub description: Description,
    /// How it is steered.
    pub script: Script<N>,
}

impl SceneDef {
    /// A scene without gravity or sleep.
    pub(crate) fn new(bodies: Vec<Body>, script: Script<N>) -> Self {
        Self { description: Description { sleep: false, bodies, ..Description::default() }, script }
    }

    /// Its world.
    ///
    /// # Errors
    /// If the engine refuses a value.
    pub fn build(&self) -> Result<World, SceneError> {
        World::from_description(&self.description)
    }

    pub(crate) fn own_settings(&self) -> Result<Settings, SceneError> {
        let Description { ref method, tuning, simd, pair_limit, .. } = self.description;
        let keys = Description { method: method.clone(), tuning, simd, pair_limit, ..Description::default() };
        let world: World = World::from_description(&keys)?;
        Ok(Settings {
            simd: world.simd(),
            method: world.method().unwrap_or_default(),
            tuning: world.tuning(),
            pair_limit: world.pair_limit(),
            ..Settings::default()
        })
    }
}
