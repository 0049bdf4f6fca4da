//! Every timed frame, as CSV or JSON.

use std::io::Write;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::CaseResult;
use crate::summary::milliseconds;

/// The header of the CSV file.
pub const COLUMNS: [&str; 8] = ["workload", "count", "speed", "size", "method", "round", "frame", "time_ms"];

/// The contents of the JSON file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Samples {
    /// The version of the file format.
    pub version: u64,
    /// A series for each method on each case.
    pub results: Vec<Series>,
}

/// One method on one case. Times are in milliseconds.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[expect(missing_docs, reason = "docs/command.md describes the keys")]
pub struct Series {
    pub workload: String,
    pub count: usize,
    pub speed: f32,
    pub size: f32,
    pub method: String,
    pub pairs: usize,
    pub median_ms: Option<f64>,
    pub mean_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub worst_ms: Option<f64>,
    pub memory_bytes: Option<usize>,
    pub dropped: bool,
    pub rounds_ms: Vec<Vec<f64>>,
}

impl Samples {
    /// The version that this release writes.
    pub const VERSION: u64 = 1;

    /// Collects the samples of `case_results`. Within a case, the methods are in the order in which they were
    /// given.
    pub fn of(case_results: &[CaseResult]) -> Self {
        let mut results = Vec::new();
        for CaseResult { case, pairs, entries } in case_results {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|entry| entry.index);
            results.extend(entries.into_iter().map(|entry| {
                let if_timed = |figure: f64| (!entry.rounds.is_empty()).then_some(figure);
                Series {
                    workload: case.name.clone(),
                    count: case.count,
                    speed: case.speed,
                    size: case.size,
                    method: entry.name.clone(),
                    pairs: *pairs,
                    median_ms: if_timed(entry.summary.median),
                    mean_ms: if_timed(entry.summary.mean),
                    p95_ms: if_timed(entry.summary.p95),
                    worst_ms: if_timed(entry.summary.worst),
                    memory_bytes: entry.peak_bytes,
                    dropped: entry.was_dropped,
                    rounds_ms: entry
                        .rounds
                        .iter()
                        .map(|round| round.iter().copied().map(milliseconds).collect())
                        .collect(),
                }
            }));
        }
        Self { version: Self::VERSION, results }
    }

    /// Writes one object, on one line.
    pub fn write_json(&self, out: &mut dyn Write) -> Result<()> {
        Ok(writeln!(out, "{}", serde_json::to_string(self)?)?)
    }

    /// Writes a row for each frame. Rounds, and the frames of each, count from 0.
    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(COLUMNS)?;
        for Series { workload, count, speed, size, method, rounds_ms, .. } in &self.results {
            for (round, times) in rounds_ms.iter().enumerate() {
                for (frame, time) in times.iter().enumerate() {
                    table.serialize((
                        workload,
                        count,
                        speed,
                        size,
                        method,
                        round,
                        frame,
                        time.to_string(),
                    ))?;
                }
            }
        }
        Ok(out.write_all(&table.into_inner()?)?)
    }
}
