//! Runs a scene in each engine, and measures from the bodies' poses how well its joints hold.

use serde::Deserialize;
use throng_lab::Contender;

use super::{motion::Motion, pivot::Pivot, rivals, scenes::SceneDef, trials::greatest};
use crate::{metrics::JointError, worker_process::WorkerProcess};

/// Returns each engine's name and its error over the first `steps` steps, Throng's first.
pub fn measure_engines(
    scene: &SceneDef,
    mut throng: WorkerProcess,
    steps: usize,
) -> Vec<(&'static str, JointError)> {
    let pivots = Pivot::all(&scene.description);
    let ours = measure(&pivots, steps, || {
        throng.run(1);
        Vec::deserialize(&throng.motions).expect("no body is lost")
    });
    let theirs = rivals::engines(scene, 1).map(|(name, mut engine)| {
        let step = || {
            engine.step();
            engine.motions(scene.description.bodies.len())
        };
        (name, measure(&pivots, steps, step))
    });
    [("Throng", ours)].into_iter().chain(theirs).collect()
}

/// Measures one engine. `step` takes a step, and returns the motion of every body.
fn measure(pivots: &[Pivot], steps: usize, mut step: impl FnMut() -> Vec<Motion>) -> JointError {
    let (mut total_gap, mut worst_gap, mut worst_angle) = (0.0, 0.0, None);
    for _ in 0..steps {
        let motions = step();
        for pivot in pivots {
            let gap = pivot.gap(&motions);
            total_gap += f64::from(gap);
            worst_gap = greatest([worst_gap, gap].into_iter());
            if let Some(angle) = pivot.excess_angle(&motions) {
                worst_angle = Some(greatest(worst_angle.into_iter().chain([angle])));
            }
        }
    }
    JointError { mean_gap: (total_gap / (steps * pivots.len()).max(1) as f64) as f32, worst_gap, worst_angle }
}
