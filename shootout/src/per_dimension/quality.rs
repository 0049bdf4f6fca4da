//! Runs a scene in each engine, and measures the quality of the result.

use serde::Deserialize;
use throng_lab::Contender;
use throng_scenes::Script;

use super::{motion::Motion, quality_meter::QualityMeter, rivals, scenes::SceneDef};
use crate::{metrics::QualityMetrics, worker_process::WorkerProcess};

/// The number of steps between two samples.
const INTERVAL: usize = 10;
/// The number of samples after that of the initial state.
const SAMPLES: usize = 90;

/// The first sample of the last 5 s.
const FIRST_LATE_SAMPLE: usize = SAMPLES * 2 / 3;

/// Returns each engine's name and quality metrics, Throng's first.
pub fn measure_engines(scene: &SceneDef, mut throng: WorkerProcess) -> Vec<(&'static str, QualityMetrics)> {
    let ours = measure(scene, |steps| {
        throng.run(steps);
        Vec::deserialize(&throng.motions).expect("no body is lost")
    });
    let theirs = rivals::engines(scene, 1).map(|(name, mut engine)| {
        let advance = |steps: usize| -> Vec<Motion> {
            for _ in 0..steps {
                engine.step();
            }
            engine.motions(scene.description.bodies.len())
        };
        (name, measure(scene, advance))
    });
    [("Throng", ours)].into_iter().chain(theirs).collect()
}

/// Measures one engine. `advance` takes a number of steps, and returns the motion of every body.
fn measure(scene: &SceneDef, mut advance: impl FnMut(usize) -> Vec<Motion>) -> QualityMetrics {
    let mut meter = QualityMeter::new(scene);
    let samples: Vec<Vec<Motion>> = (0..=SAMPLES).map(|sample| advance(INTERVAL * sample.min(1))).collect();
    let overlaps: Vec<f32> = samples.iter().map(|motions| meter.deepest_overlap(motions)).collect();
    let deepest = |overlaps: &[f32]| overlaps.iter().copied().max_by(f32::total_cmp).unwrap_or(0.0);
    let first = &samples[0];
    let last = &samples[SAMPLES];
    QualityMetrics {
        overlap: deepest(&overlaps),
        late_overlap: deepest(&overlaps[FIRST_LATE_SAMPLE..]),
        drift: meter.drift(first, last),
        late_drift: meter.drift(&samples[FIRST_LATE_SAMPLE], last),
        energy_kept: (scene.script == Script::Recolour).then(|| meter.energy(last) / meter.energy(first)),
    }
}
