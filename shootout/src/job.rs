//! What a contender is to run. Each builds its own copy of the input from this.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use throng_lab::{Contender, Frame, pair_digest};
use throng_pairs::Aabb;
use throng_scenes::{BuiltIn, Scene, Workload};

const SEED: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    /// Of a workload or a built-in scene, or for [`Task::Churn`] a kind of body.
    pub name: String,
    pub count: usize,
    pub threads: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Find a workload's pairs, with its lengths and its speeds multiplied by these.
    Pairs { scale: f32, speed: f32 },
    /// Step a scene and read its events.
    Step,
    /// Spawn bodies one by one, step once and remove them.
    Churn,
}

pub enum AnyWorkload {
    D2(Workload<2>),
    D3(Workload<3>),
}

impl Job {
    pub fn workload(&self) -> AnyWorkload {
        let (Task::Pairs { scale, speed }, count) = (self.task, self.count) else {
            panic!("{self:?} has no workload")
        };
        let flat: Workload<2> = match self.name.as_str() {
            "gas-3d" => return AnyWorkload::D3(Workload::gas(count, SEED).scaled(scale, speed)),
            "pruning" => return AnyWorkload::D3(Workload::pruning(count).scaled(scale, speed)),
            "pruning-sliding" => {
                return AnyWorkload::D3(Workload::sliding_pruning(count, 1.0).scaled(scale, speed));
            }
            "swirl" => Workload::swirl(count, SEED),
            "gas" => Workload::gas(count, SEED),
            "mixed" => Workload::mixed(count, SEED),
            "clusters" => Workload::clusters(count, SEED),
            "calm" => Workload::calm(count, SEED),
            other => panic!("no workload is called {other}"),
        };
        AnyWorkload::D2(flat.scaled(scale, speed))
    }

    pub fn scene(&self) -> Scene {
        BuiltIn::named(&self.name).expect("a built-in scene").make(self.count, SEED)
    }
}

/// Boxes in, the exact overlapping pairs out.
pub trait Finder<const N: usize> {
    fn find(&mut self, boxes: &[Aabb<N>]) -> &[[u32; 2]];
}

/// Times `finder` on each frame of `workload`.
pub fn finding<const N: usize>(
    mut workload: Workload<N>,
    mut finder: impl Finder<N> + 'static,
) -> Box<dyn Contender> {
    Box::new(move || {
        workload.advance();
        let start = Instant::now();
        let pairs: &[[u32; 2]] = finder.find(workload.boxes());
        Frame { time: start.elapsed(), result: pair_digest(pairs) }
    })
}
