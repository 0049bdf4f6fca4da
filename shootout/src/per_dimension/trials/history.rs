//! What an engine did in a replay, and the measurements that trials take from it.

use std::{
    array,
    io::Write,
    iter,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use super::{
    super::{
        motion::Motion,
        quality_meter::QualityMeter,
        rivals::{Rival, Tuning},
        scenes::SceneDef,
    },
    N, RATE, Replay,
};

pub struct History {
    scene: SceneDef,
    /// Every body's motion after each step.
    pub steps: Vec<Vec<Motion>>,
}

impl History {
    pub fn of_throng(replay: &Replay, worker: &Path) -> Result<Self> {
        let mut command = Command::new(worker);
        command.args(["replay", &N.to_string()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot start {}", worker.display()))?;
        child.stdin.take().context("the worker has no input")?.write_all(&serde_json::to_vec(replay)?)?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{} cannot run a replay", worker.display());
        Ok(Self { scene: replay.scene(), steps: serde_json::from_slice(&output.stdout)? })
    }

    pub fn of_rival(replay: &Replay, rival: Rival, tuning: Tuning) -> Self {
        let scene = replay.scene();
        let mut engine = rival.start(&scene, 1, tuning);
        let step = |step: usize| {
            replay.pushes_before(step).for_each(|push| engine.set_velocity(push.body, push.velocity));
            engine.step();
            engine.motions(scene.description.bodies.len())
        };
        Self { steps: (0..replay.steps).map(step).collect(), scene }
    }

    /// Every body's motion after the last step.
    pub fn end(&self) -> &[Motion] {
        self.steps.last().expect("a replay has steps")
    }

    /// The final height of a body's origin, in millimetres.
    pub fn height(&self, body: usize) -> f32 {
        1000.0 * self.end()[body].position[1]
    }

    /// How far a body ends from where it began along each axis, in millimetres.
    pub fn displacement(&self, body: usize) -> [f32; N] {
        let start = self.scene.description.bodies[body].position;
        array::from_fn(|axis| 1000.0 * (self.end()[body].position[axis] - start[axis]))
    }

    /// The steps of the last `seconds`.
    pub fn last(&self, seconds: usize) -> impl Iterator<Item = &Vec<Motion>> {
        self.steps.iter().rev().take(seconds * RATE)
    }

    /// The greatest speed of any body in the last second, in millimetres a second.
    pub fn final_speed(&self) -> f32 {
        1000.0 * greatest(self.last(1).flatten().map(|motion| length(motion.velocity)))
    }

    /// The deepest overlap after the last step, in millimetres.
    pub fn final_overlap(&self) -> f32 {
        1000.0 * QualityMeter::new(&self.scene).deepest_overlap(self.end())
    }
}

pub fn length(vector: [f32; N]) -> f32 {
    distance(vector, [0.0; N])
}

pub fn distance(a: [f32; N], b: [f32; N]) -> f32 {
    iter::zip(a, b).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
}

/// Returns the greatest of `values`, or NaN if one of them is.
pub fn greatest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MIN, |most, value| if value > most || value.is_nan() { value } else { most })
}

/// Returns the one of `values` that is furthest from `right`.
pub fn worst(values: impl Iterator<Item = f32>, right: f32) -> f32 {
    values.max_by(|a, b| (a - right).abs().total_cmp(&(b - right).abs())).expect("there are values")
}
