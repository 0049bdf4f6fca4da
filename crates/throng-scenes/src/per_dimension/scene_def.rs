//! The definition of a scene: the contents of a scene file, and a script, which only built-in scenes have.

use std::sync::Arc;

use super::{
    Body, Description, N,
    engine::{Snapshot, World},
};
use crate::{SceneError, Script, Settings};

/// A scene as plain data, from which any engine can build it.
#[derive(Clone, Debug)]
pub struct SceneDef {
    /// The settings, bodies and particles that the scene starts with.
    pub description: Description,
    /// What the scene does before each step.
    pub script: Script<N>,
    /// The snapshot to go on from, if any. The description is then that of its world.
    pub snapshot: Option<Arc<Snapshot>>,
}

impl From<Description> for SceneDef {
    fn from(description: Description) -> Self {
        Self { description, script: Script::None, snapshot: None }
    }
}

impl SceneDef {
    /// A scene without gravity or sleep.
    pub(crate) fn new(bodies: Vec<Body>, script: Script<N>) -> Self {
        Self { script, ..Description { sleep: false, bodies, ..Description::default() }.into() }
    }

    /// Builds the scene's world.
    ///
    /// # Errors
    /// If the engine refuses a value.
    pub fn build(&self) -> Result<World, SceneError> {
        // With one id, every run writes the same snapshot bytes.
        let mut world = World::with_id(0);
        let Some(snapshot) = &self.snapshot else { return world.filled(&self.description) };
        world.restore(snapshot).expect("it has been read");
        Ok(world)
    }

    /// The settings that the scene asks for. An empty world is built with them, so that the engine checks
    /// them.
    pub(crate) fn own_settings(&self) -> Result<Settings, SceneError> {
        let Description { ref method, tuning, simd, pair_limit, .. } = self.description;
        let settings_only =
            Description { method: method.clone(), tuning, simd, pair_limit, ..Description::default() };
        let world = World::new().filled(&settings_only)?;
        Ok(Settings {
            simd: world.simd(),
            method: world.method().unwrap_or_default(),
            tuning: world.tuning(),
            pair_limit: world.pair_limit(),
            ..Settings::default()
        })
    }
}
