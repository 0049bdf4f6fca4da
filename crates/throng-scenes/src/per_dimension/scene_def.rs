//! The definition of a scene: the contents of a scene file, and a script, which only built-in scenes have.

use super::{Body, Description, N, engine::World};
use crate::{SceneError, Script, Settings};

/// A scene as plain data, from which any engine can build it.
#[derive(Clone, Debug)]
pub struct SceneDef {
    /// The settings, bodies and particles that the scene starts with.
    pub description: Description,
    /// What the scene does before each step.
    pub script: Script<N>,
}

impl SceneDef {
    /// A scene without gravity or sleep.
    pub(crate) fn new(bodies: Vec<Body>, script: Script<N>) -> Self {
        Self { description: Description { sleep: false, bodies, ..Description::default() }, script }
    }

    /// Builds the scene's world.
    ///
    /// # Errors
    /// If the engine refuses a value.
    pub fn build(&self) -> Result<World, SceneError> {
        World::from_description(&self.description)
    }

    /// The settings that the scene asks for. An empty world is built with them, so that the engine checks
    /// them.
    pub(crate) fn own_settings(&self) -> Result<Settings, SceneError> {
        let Description { ref method, tuning, simd, pair_limit, .. } = self.description;
        let settings_only =
            Description { method: method.clone(), tuning, simd, pair_limit, ..Description::default() };
        let world = World::from_description(&settings_only)?;
        Ok(Settings {
            simd: world.simd(),
            method: world.method().unwrap_or_default(),
            tuning: world.tuning(),
            pair_limit: world.pair_limit(),
            ..Settings::default()
        })
    }
}
