//! How far a built-in scene's script has come. It goes into a snapshot's user data, so that a run goes on
//! from there to the same bits.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    N, SceneDef,
    driver::Course,
    emitter::Pouring,
    engine::{Scene, Snapshot, World},
    player::Stroll,
};
use crate::Script;

/// User data that does not begin with this is some other program's, and the world then runs without a script.
const TAG: &[u8] = b"throng script 1\n";

/// No scene pours more particles.
const MAX_POURED: usize = 20_000_000;

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub script: Script<N>,
    pub steps: u32,
    pub course: Option<Course>,
    pub stroll: Option<Stroll>,
    pub pouring: Option<Pouring>,
}

impl Progress {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, TAG.to_vec()).expect("it is plain data")
    }

    pub fn of(snapshot: &Snapshot) -> Option<Self> {
        let progress: Self = postcard::from_bytes(snapshot.user_data().strip_prefix(TAG)?).ok()?;
        match progress.script.stream() {
            Some(stream) if !(stream.per_step.max(1)..=MAX_POURED).contains(&stream.count) => None,
            _ => Some(progress),
        }
    }
}

impl SceneDef {
    /// The scene that goes on from a snapshot which has been read.
    pub(crate) fn resuming(snapshot: Snapshot) -> Self {
        let mut world = World::new();
        world.restore(&snapshot).expect("it has been read");
        let mut description = Scene::of(&world).into_description();
        description.time_step = snapshot.time_step();
        let script = Progress::of(&snapshot).map_or(Script::None, |progress| progress.script);
        Self { description, script, snapshot: Some(Arc::new(snapshot)) }
    }
}
