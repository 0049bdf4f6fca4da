//! Watching each engine run a scene, and grading it.

use serde::Deserialize;

use super::{judge::Judge, motion::Motion, rivals, scenes::SceneDef};
use crate::{grades::Grades, remote::Remote};
use throng_lab::Contender;
use throng_scenes::Script;

/// Quality is sampled this many steps apart, this many times.
const INTERVAL: usize = 10;
const SAMPLES: usize = 90;

/// The first sample of the last 5 s.
const LATE: usize = SAMPLES * 2 / 3;

/// Each engine's name and grades, Throng's first.
pub fn grades(scene: &SceneDef, mut throng: Remote) -> Vec<(&'static str, Grades)> {
    let ours: Grades = grade(scene, |steps| {
        throng.run(steps);
        Vec::deserialize(&throng.motions).expect("no body is lost")
    });
    let theirs = rivals::engines(scene, 1).map(|(name, mut engine)| {
        let advance = |steps: usize| -> Vec<Motion> {
            for _ in 0..steps {
                engine.step();
            }
            (0..scene.description.bodies.len()).map(|body| engine.motion(body)).collect()
        };
        (name, grade(scene, advance))
    });
    [("Throng", ours)].into_iter().chain(theirs).collect()
}

fn grade(scene: &SceneDef, mut advance: impl FnMut(usize) -> Vec<Motion>) -> Grades {
    let mut judge = Judge::new(scene);
    let samples: Vec<Vec<Motion>> = (0..=SAMPLES).map(|sample| advance(INTERVAL * sample.min(1))).collect();
    let overlaps: Vec<f32> = samples.iter().map(|motions| judge.deepest_overlap(motions)).collect();
    let deepest =
        |overlaps: &[f32]| -> f32 { overlaps.iter().copied().max_by(f32::total_cmp).unwrap_or(0.0) };
    let (first, last): (&[Motion], &[Motion]) = (&samples[0], &samples[SAMPLES]);
    Grades {
        overlap: deepest(&overlaps),
        late_overlap: deepest(&overlaps[LATE..]),
        drift: judge.drift(first, last),
        late_drift: judge.drift(&samples[LATE], last),
        energy_kept: (scene.script == Script::Recolour).then(|| judge.energy(last) / judge.energy(first)),
    }
}
