//! The summary of a run.

use std::{
    io::{Result, Write},
    time::Duration,
};

use serde_json::{Map, Value, json};
use throng::{StepStats, StepTimes};
use throng_lab::{Summary, Usage, bench::samples::Samples, text::bytes};
use throng_scenes::{EventCounts, Settings, Simulation};

use crate::sharing::{Sharing, speed_up};

/// A run is cut into this many rounds. `throng compare` tests their means, because the times of successive
/// steps are correlated.
const ROUNDS: usize = 10;

pub struct Report {
    scene: String,
    method: String,
    simd: &'static str,
    threads: usize,
    steps: Vec<Duration>,
    /// Each stage's name and its time over all steps.
    stages: Vec<(&'static str, Duration)>,
    sharing: Sharing,
    /// The heap usage of building the world and of all steps.
    memory: Usage,
    step_allocations: usize,
    /// The last step that allocated, counted from 1, or 0 if none did.
    last_allocating_step: usize,
}

impl Report {
    pub fn new(scene: String, method: String, settings: &Settings, build_usage: Usage) -> Self {
        let stages: Vec<(&str, Duration)> = StepTimes::default().stages().collect();
        Self {
            scene,
            method,
            simd: settings.simd.name(),
            threads: settings.threads.count(),
            steps: Vec::new(),
            stages,
            sharing: Sharing::default(),
            memory: build_usage,
            step_allocations: 0,
            last_allocating_step: 0,
        }
    }

    pub fn record(&mut self, time: Duration, usage: Usage, stats: &StepStats) {
        self.steps.push(time);
        self.memory = self.memory.then(usage);
        self.step_allocations += usage.allocations;
        if usage.allocations > 0 {
            self.last_allocating_step = self.steps.len();
        }
        self.stages.iter_mut().zip(stats.times.stages()).for_each(|(sum, (_, time))| sum.1 += time);
        // The first step mostly waits for its memory.
        if self.steps.len() > 1 {
            self.sharing.record(stats);
        }
    }

    /// Returns each stage's name and its mean time per step, in milliseconds.
    fn stage_means(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.stages
            .iter()
            .map(|&(name, sum)| (name, sum.as_secs_f64() * 1e3 / self.steps.len().max(1) as f64))
    }

    fn allocations_per_step(&self) -> f64 {
        self.step_allocations as f64 / self.steps.len().max(1) as f64
    }

    /// Returns the mean time of a step in each round, in milliseconds.
    fn round_means(&self) -> Vec<f64> {
        let steps = self.steps.len();
        let rounds = ROUNDS.min(self.steps.len());
        let round = |number: usize| &self.steps[steps * number / rounds..steps * (number + 1) / rounds];
        (0..rounds).map(|number| Summary::of(round(number).iter().copied()).mean).collect()
    }

    pub fn write_json(&self, out: &mut dyn Write, simulation: &dyn Simulation) -> Result<()> {
        let Summary { mean, median, p95, worst } = Summary::of(self.steps.iter().copied());
        let stats = simulation.stats();
        let EventCounts {
            trigger_enter,
            trigger_exit,
            collision_enter,
            collision_exit,
            particle_enter,
            particle_exit,
            joint_break,
        } = simulation.event_counts();
        let summary = json!({
            "version": Samples::VERSION,
            "scene": self.scene,
            "dimensions": simulation.dimensions(),
            "bodies": simulation.body_count(),
            "joints": simulation.joint_count(),
            "particles": simulation.particle_count(),
            "steps": self.steps.len(),
            "method": self.method,
            "simd": self.simd,
            "threads": self.threads,
            "step_ms": {"mean": mean, "median": median, "p95": p95, "worst": worst},
            "round_ms": self.round_means(),
            "stage_ms": self.stage_means().map(|(name, mean)| (name.to_owned(), mean.into())).collect::<Map<String, Value>>(),
            "sharing": self.sharing.shares().map(|[serial, longest_jobs]| json!({"serial": serial, "longest_jobs": longest_jobs})),
            "memory": {
                "live_bytes": self.memory.kept_bytes,
                "peak_bytes": self.memory.peak_bytes,
                "allocations_per_step": self.allocations_per_step(),
                "last_allocating_step": self.last_allocating_step,
            },
            "last_step": {
                "threads": stats.threads,
                "moving_bodies": stats.moving_bodies,
                "boxes_searched": stats.boxes_searched,
                "tree_queries": stats.tree_queries,
                "box_pairs": stats.box_pairs,
                "shape_tests": stats.shape_tests,
                "overlaps": stats.overlaps,
                "contacts": stats.contacts,
                "exact_islands": stats.exact_islands,
                "exact_contacts": stats.exact_contacts,
                "exact_iterations": stats.exact_iterations,
                "joints": stats.joints,
                "direct_joints": stats.direct_joints,
                "mended_linkages": stats.mended_linkages,
                "sleeping_bodies": stats.sleeping_bodies,
                "particle_sorts": stats.particle_sorts,
            },
            "events": {"trigger_enter": trigger_enter, "trigger_exit": trigger_exit, "collision_enter": collision_enter, "collision_exit": collision_exit,
                       "particle_enter": particle_enter, "particle_exit": particle_exit,
                       "joint_break": joint_break},
            "state_hash": format!("{:016x}", simulation.state_hash()),
        });
        writeln!(out, "{summary}")
    }

    pub fn write_text(&self, out: &mut dyn Write, simulation: &dyn Simulation) -> Result<()> {
        let Summary { mean, median, p95, worst } = Summary::of(self.steps.iter().copied());
        let stats = simulation.stats();
        let EventCounts {
            trigger_enter,
            trigger_exit,
            collision_enter,
            collision_exit,
            particle_enter,
            particle_exit,
            joint_break,
        } = simulation.event_counts();
        let stages: Vec<String> =
            self.stage_means().map(|(name, mean)| format!("{name} {mean:.3}")).collect();
        let bodies = simulation.body_count();
        let dimensions = simulation.dimensions();
        let steps = self.steps.len();
        let particles = simulation.particle_count();
        let particles_note =
            if particles > 0 { format!(" and {particles} particles") } else { String::new() };
        writeln!(
            out,
            "scene       {}: {bodies} bodies{particles_note} in {dimensions}D, {steps} steps",
            self.scene
        )?;
        writeln!(
            out,
            "engine      method {}, simd {}, threads {} ({} used)",
            self.method, self.simd, self.threads, stats.threads
        )?;
        writeln!(out, "step, ms    mean {mean:.3}, median {median:.3}, p95 {p95:.3}, worst {worst:.3}")?;
        writeln!(out, "stages, ms  {}", stages.join(", "))?;
        if let Some(shares @ [serial, longest_jobs]) = self.sharing.shares() {
            let [on_8, on_16] = [8.0, 16.0].map(|cores| {
                let [least, most] = speed_up(shares, cores);
                format!("{least:.1}x to {most:.1}x")
            });
            writeln!(
                out,
                "threads     {:.1}% of the work is serial, {:.1}% in longest jobs; that allows {on_8} on 8 cores, {on_16} on 16",
                100.0 * serial,
                100.0 * longest_jobs
            )?;
        }
        let [live, peak] = [self.memory.kept_bytes, self.memory.peak_bytes].map(bytes);
        let last_allocation = match self.last_allocating_step {
            0 => String::new(),
            step => format!(", the last in step {step}"),
        };
        writeln!(
            out,
            "memory      {live} live, {peak} at the peak; {:.2} allocations a step{last_allocation}",
            self.allocations_per_step()
        )?;
        writeln!(
            out,
            "last step   {} box pairs, {} shape tests, {} overlaps, {} contacts, {} bodies asleep",
            stats.box_pairs, stats.shape_tests, stats.overlaps, stats.contacts, stats.sleeping_bodies
        )?;
        if stats.exact_islands > 0 {
            writeln!(
                out,
                "            {} exact islands, {} exact contacts, {} exact iterations",
                stats.exact_islands, stats.exact_contacts, stats.exact_iterations
            )?;
        }
        if simulation.joint_count() > 0 || joint_break > 0 {
            writeln!(
                out,
                "joints      {} whole, {joint_break} broken; the last step solved {}, {} of them directly",
                simulation.joint_count(),
                stats.joints,
                stats.direct_joints
            )?;
        }
        writeln!(out, "events      {trigger_enter} trigger enters, {trigger_exit} trigger exits")?;
        writeln!(out, "            {collision_enter} collision enters, {collision_exit} collision exits")?;
        if particle_enter > 0 {
            writeln!(out, "            {particle_enter} particle enters, {particle_exit} particle exits")?;
        }
        writeln!(out, "state hash  {:016x}", simulation.state_hash())
    }
}
