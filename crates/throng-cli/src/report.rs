//! The summary of a run.

use std::{
    io::{Result, Write},
    time::Duration,
};

use serde_json::{Map, Value, json};
use throng::{StepStats, StepTimes};
use throng_lab::Summary;
use throng_scenes::{EventCounts, Settings, Simulation};

pub struct Report {
    scene: String,
    method: String,
    simd: &'static str,
    threads: usize,
    steps: Vec<Duration>,
    /// Each stage's name and its time over all steps.
    stages: Vec<(&'static str, Duration)>,
}

impl Report {
    pub fn new(scene: String, method: String, settings: &Settings) -> Self {
        let stages: Vec<(&str, Duration)> = StepTimes::default().stages().collect();
        Self {
            scene,
            method,
            simd: settings.simd.name(),
            threads: settings.threads.count(),
            steps: Vec::new(),
            stages,
        }
    }

    pub fn record(&mut self, time: Duration, stats: &StepStats) {
        self.steps.push(time);
        self.stages.iter_mut().zip(stats.times.stages()).for_each(|(sum, (_, time))| sum.1 += time);
    }

    /// Each stage's mean, in milliseconds.
    fn stage_means(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.stages
            .iter()
            .map(|&(name, sum)| (name, sum.as_secs_f64() * 1e3 / self.steps.len().max(1) as f64))
    }

    pub fn write_json(&self, out: &mut dyn Write, simulation: &dyn Simulation) -> Result<()> {
        let (Summary { mean, median, p95 }, stats) =
            (Summary::of(self.steps.iter().copied()), simulation.stats());
        let EventCounts { trigger_enter, trigger_exit, collision_enter, collision_exit } =
            simulation.event_counts();
        let summary: Value = json!({
            "scene": self.scene,
            "dimensions": simulation.dimensions(),
            "bodies": simulation.body_count(),
            "steps": self.steps.len(),
            "method": self.method,
            "simd": self.simd,
            "threads": self.threads,
            "step_ms": {"mean": mean, "median": median, "p95": p95},
            "stage_ms": self.stage_means().map(|(name, mean)| (name.to_owned(), mean.into())).collect::<Map<String, Value>>(),
            "last_step": {
                "threads": stats.threads,
                "moving_bodies": stats.moving_bodies,
                "boxes_searched": stats.boxes_searched,
                "tree_queries": stats.tree_queries,
                "box_pairs": stats.box_pairs,
                "shape_tests": stats.shape_tests,
                "overlaps": stats.overlaps,
                "contacts": stats.contacts,
                "sleeping_bodies": stats.sleeping_bodies,
            },
            "events": {"trigger_enter": trigger_enter, "trigger_exit": trigger_exit, "collision_enter": collision_enter, "collision_exit": collision_exit},
            "state_hash": format!("{:016x}", simulation.state_hash()),
        });
        writeln!(out, "{summary}")
    }

    pub fn write_text(&self, out: &mut dyn Write, simulation: &dyn Simulation) -> Result<()> {
        let (Summary { mean, median, p95 }, stats) =
            (Summary::of(self.steps.iter().copied()), simulation.stats());
        let EventCounts { trigger_enter, trigger_exit, collision_enter, collision_exit } =
            simulation.event_counts();
        let stages: Vec<String> =
            self.stage_means().map(|(name, mean)| format!("{name} {mean:.3}")).collect();
        let (bodies, dimensions, steps) =
            (simulation.body_count(), simulation.dimensions(), self.steps.len());
        writeln!(out, "scene       {}: {bodies} bodies in {dimensions}D, {steps} steps", self.scene)?;
        writeln!(
            out,
            "engine      method {}, simd {}, threads {} ({} used)",
            self.method, self.simd, self.threads, stats.threads
        )?;
        writeln!(out, "step, ms    mean {mean:.3}, median {median:.3}, p95 {p95:.3}")?;
        writeln!(out, "stages, ms  {}", stages.join(", "))?;
        writeln!(
            out,
            "last step   {} box pairs, {} shape tests, {} overlaps, {} contacts, {} bodies asleep",
            stats.box_pairs, stats.shape_tests, stats.overlaps, stats.contacts, stats.sleeping_bodies
        )?;
        writeln!(out, "events      {trigger_enter} trigger enters, {trigger_exit} trigger exits")?;
        writeln!(out, "            {collision_enter} collision enters, {collision_exit} collision exits")?;
        writeln!(out, "state hash  {:016x}", simulation.state_hash())
    }
}
