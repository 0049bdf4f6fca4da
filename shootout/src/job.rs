//! Describes what a contender is to run. Each contender builds its own copy of the input from the
//! description.

use serde::{Deserialize, Serialize};
use throng_scenes::{
    AnyScene, AnyWorkload, BuiltIn,
    d3::{Shape, waves},
};

use crate::{d2, d3};

const SEED: u64 = 1;

/// The names of the shootout's own scenes of towers, in 2D and in 3D. Their count is that of the towers.
pub const TOWERS: [&str; 2] = ["towers", "towers-3d"];

/// How many frames a game with rollback keeps.
pub const SNAPSHOTS: usize = 8;

/// A job is sent as JSON to workers, including those built from earlier revisions. So keep the serialised
/// names, and give a task a new name if the meaning of its timing changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    /// The name of a workload or a built-in scene or, for [`Task::Churn`], a kind of body.
    pub name: String,
    pub count: usize,
    pub threads: usize,
    /// The name of the method by which Throng finds pairs.
    pub method: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Find a workload's pairs, with its lengths multiplied by `scale` and its speeds by `speed`.
    Pairs { scale: f32, speed: f32 },
    /// Step a scene and read its events.
    Step,
    /// The same for a scene of characters, with how many stand and how far they have come.
    Walk,
    /// Cast rays into a scene, after a step that is not timed.
    Cast,
    /// Step a scene, and report the motion of its bodies.
    Watch,
    /// Step a pit of particles, and measure their final overlap and speed.
    Pit,
    /// Step the water of a scene without its loose bodies, and measure its compression and its leaks.
    Water,
    /// Step a scene, and save it into one of a ring of snapshots.
    Save,
    /// Step and save a scene, and then restore the oldest snapshot.
    Restore,
    /// Step a scene, and write its world as bytes.
    Write,
    /// The same, and then read a world from those.
    Read,
    /// Spawn bodies one by one, step once and remove them.
    Churn,
    /// Build a mesh of at least `count` triangles.
    Build,
}

impl Job {
    pub fn workload(&self) -> AnyWorkload {
        let Task::Pairs { scale, speed } = self.task else { panic!("{self:?} has no workload") };
        AnyWorkload::named(&self.name).expect("a built-in workload")(self.count, SEED)
            .adjusted(scale, speed, 1.0)
    }

    /// The vertices and the triangles for [`Task::Build`].
    pub fn mesh(&self) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
        let cells = (self.count as f32 / 2.0).sqrt().ceil() as u32;
        let Shape::Mesh { vertices, triangles } = waves(cells) else { unreachable!("the waves are a mesh") };
        (vertices, triangles)
    }

    pub fn scene(&self) -> AnyScene {
        match self.name.as_str() {
            name if name == TOWERS[0] => AnyScene::D2(d2::towers::scene(self.count, 1.0)),
            name if name == TOWERS[1] => AnyScene::D3(d3::towers::scene(self.count, 1.0)),
            name => BuiltIn::named(name).expect("a built-in scene").make(self.count, SEED),
        }
    }
}

/// Calls a function that both `d2` and `d3` have, with a job's scene and any other arguments.
macro_rules! on_scene {
    ($job:expr, $module:ident::$function:ident($($argument:expr),*)) => {
        match $job.scene() {
            throng_scenes::AnyScene::D2(scene) => $crate::d2::$module::$function(&scene, $($argument),*),
            throng_scenes::AnyScene::D3(scene) => $crate::d3::$module::$function(&scene, $($argument),*),
        }
    };
}

pub(crate) use on_scene;
