//! Reads the output of `throng bench` and `throng run`. The times of successive frames are correlated, so
//! each sample is the mean of a round.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};
use throng_lab::bench::samples::{COLUMNS, Samples};

use super::{
    Format, Selection, Timings, Unit, list_names,
    table::{Table, parse_timing},
};
use crate::{fields::unquoted, numbers};

/// The keys that identify a series of a benchmark. Each is both a CSV column and an option.
pub const KEYS: [&str; 5] = ["method", "workload", "count", "speed", "size"];

/// Maps each series' values of [`KEYS`] to its frame times, by round.
type Bench = BTreeMap<[String; 5], BTreeMap<usize, Vec<f64>>>;

/// Whether the table has the columns of `throng bench --csv`.
pub fn recognises(table: &Table<'_>) -> bool {
    COLUMNS.iter().all(|name| table.column_index(name).is_some())
}

pub fn from_csv(table: &Table<'_>, selection: &Selection<'_>) -> Result<Timings> {
    let mut bench = Bench::new();
    for (number, fields) in table.raw_rows() {
        let cell = |name: &str| -> Result<&str> {
            table
                .column_index(name)
                .and_then(|index| fields.get(index))
                .map(|field| unquoted(field))
                .with_context(|| format!("it has no {name}"))
        };
        let mut add = || -> Result<()> {
            let [method, workload, count, speed, size] = KEYS.map(|key| cell(key).map(canonical));
            let rounds = bench.entry([method?, workload?, count?, speed?, size?]).or_default();
            rounds
                .entry(numbers::required(cell("round")?)?)
                .or_default()
                .push(parse_timing(cell("time_ms")?)?);
            Ok(())
        };
        add().with_context(|| format!("line {number}"))?;
    }
    select_series(&bench, selection)
}

pub fn from_json(text: &str, selection: &Selection<'_>) -> Result<Timings> {
    /// The keys that `throng run` writes, and those that identify a file from `throng bench`.
    #[derive(Deserialize)]
    struct Summary {
        round_ms: Option<Vec<f64>>,
        method: Option<String>,
        scene: Option<String>,
        version: Option<u64>,
        results: Option<IgnoredAny>,
    }

    let file: Summary = serde_json::from_str(text)?;
    if let Some(version) = file.version.filter(|_| file.round_ms.is_some() || file.results.is_some()) {
        let known = Samples::VERSION;
        ensure!(version == known, "it is of version {version}, and this release reads version {known}");
    }
    if let Some(values) = file.round_ms {
        let [method, scene] = [file.method, file.scene].map(|name| name.unwrap_or("?".into()));
        return Ok(Timings {
            values,
            unit: Some(Unit::MS),
            part: format!("{method} on {scene}"),
            format: Format::Run,
        });
    }
    (file.results.and(file.version))
        .context("this JSON is from neither `throng bench --json` nor `throng run --json`")?;
    let series = serde_json::from_str::<Samples>(text)?.results.into_iter().map(|series| {
        let keys = [
            series.method,
            series.workload,
            series.count.to_string(),
            series.speed.to_string(),
            series.size.to_string(),
        ];
        (keys.map(|key| canonical(&key)), series.rounds_ms.into_iter().enumerate().collect())
    });
    select_series(&series.collect(), selection)
}

/// Gives a number one canonical spelling, so that `1.0` matches `1`. Other text is unchanged.
fn canonical(text: &str) -> String {
    numbers::parse::<f64>(text).map_or_else(|| text.to_owned(), |number| number.to_string())
}

/// Returns the round means of the one series that `selection` matches.
fn select_series(bench: &Bench, selection: &Selection<'_>) -> Result<Timings> {
    let mut matching: Vec<&[String; 5]> = bench.keys().collect();
    ensure!(!matching.is_empty(), "it has no timings");
    for (index, wanted) in
        selection.series.iter().enumerate().filter_map(|(index, wanted)| Some((index, canonical((*wanted)?))))
    {
        let known = list_names(matching.iter().map(|keys| &keys[index]));
        let is_unprefixed =
            |own: &str| ["scene:", "file:"].iter().any(|prefix| own.strip_prefix(prefix) == Some(&wanted));
        let has_exact = matching.iter().any(|keys| keys[index] == wanted);
        matching.retain(|keys| if has_exact { keys[index] == wanted } else { is_unprefixed(&keys[index]) });
        ensure!(!matching.is_empty(), "it has no {} {wanted}, only {known}", KEYS[index]);
    }
    if let Some(index) =
        (0..KEYS.len()).find(|&index| matching.iter().any(|keys| keys[index] != matching[0][index]))
    {
        bail!(
            "it has several {0}s; choose with --{0}, once for both files or twice for A and B: {1}",
            KEYS[index],
            list_names(matching.iter().map(|keys| &keys[index]))
        );
    }
    let [method, workload, count, speed, size] = matching[0];
    let factors = [("speed", speed), ("size", size)].into_iter().filter(|factor| factor.1 != "1");
    let factors: String = factors.map(|(name, factor)| format!(", {name} {factor}")).collect();
    let rounds = bench[matching[0]].values().filter(|frames| !frames.is_empty());
    let values: Vec<f64> = rounds.map(|frames| frames.iter().sum::<f64>() / frames.len() as f64).collect();
    Ok(Timings {
        values,
        unit: Some(Unit::MS),
        part: format!("{method} on {workload} at {count}{factors}"),
        format: Format::Bench { is_scene: workload.starts_with("scene:") },
    })
}
