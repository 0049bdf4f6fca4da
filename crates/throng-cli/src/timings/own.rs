//! The output of `throng bench` and `throng run`. Successive frames are correlated, so a sample is a round's mean.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};
use throng_lab::bench::samples::{COLUMNS, Samples};

use super::{
    Form, Selection, Timings, Unit, listed,
    table::{Table, timing},
};
use crate::{fields::unquoted, numbers};

/// What tells one series of a bench from another. Each is a column, and an option.
pub const KEYS: [&str; 5] = ["method", "workload", "count", "speed", "size"];

/// Each series' values of [`KEYS`], and its frames by round.
type Bench = BTreeMap<[String; 5], BTreeMap<usize, Vec<f64>>>;

pub fn wrote(table: &Table<'_>) -> bool {
    COLUMNS.iter().all(|name| table.place_of(name).is_some())
}

pub fn from_csv(table: &Table<'_>, selection: &Selection<'_>) -> Result<Timings> {
    let mut bench = Bench::new();
    for (number, fields) in table.raw_rows() {
        let cell = |name: &str| -> Result<&str> {
            table
                .place_of(name)
                .and_then(|place| fields.get(place))
                .map(|field| unquoted(field))
                .with_context(|| format!("it has no {name}"))
        };
        let mut add = || -> Result<()> {
            let [method, workload, count, speed, size] = KEYS.map(|key| cell(key).map(plain));
            let rounds = bench.entry([method?, workload?, count?, speed?, size?]).or_default();
            rounds.entry(numbers::required(cell("round")?)?).or_default().push(timing(cell("time_ms")?)?);
            Ok(())
        };
        add().with_context(|| format!("line {number}"))?;
    }
    pick(&bench, selection)
}

pub fn from_json(text: &str, selection: &Selection<'_>) -> Result<Timings> {
    /// The keys of `run`, and those that tell a file of `bench`.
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
        let known: u64 = Samples::VERSION;
        ensure!(version == known, "it is of version {version}, and this release reads version {known}");
    }
    if let Some(values) = file.round_ms {
        let [method, scene]: [String; 2] = [file.method, file.scene].map(|name| name.unwrap_or("?".into()));
        return Ok(Timings {
            values,
            unit: Some(Unit::MS),
            part: format!("{method} on {scene}"),
            form: Form::Run,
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
        (keys.map(|key| plain(&key)), series.rounds_ms.into_iter().enumerate().collect())
    });
    pick(&series.collect(), selection)
}

/// One spelling of a number, and other text as it is.
fn plain(text: &str) -> String {
    numbers::parse::<f64>(text).map_or_else(|| text.to_owned(), |number| number.to_string())
}

fn pick(bench: &Bench, selection: &Selection<'_>) -> Result<Timings> {
    let mut left: Vec<&[String; 5]> = bench.keys().collect();
    ensure!(!left.is_empty(), "it has no timings");
    for (place, wanted) in
        selection.series.iter().enumerate().filter_map(|(place, wanted)| Some((place, plain((*wanted)?))))
    {
        let known: String = listed(left.iter().map(|keys| &keys[place]));
        let is_unprefixed =
            |own: &str| ["scene:", "file:"].iter().any(|prefix| own.strip_prefix(prefix) == Some(&wanted));
        let has_exact: bool = left.iter().any(|keys| keys[place] == wanted);
        left.retain(|keys| if has_exact { keys[place] == wanted } else { is_unprefixed(&keys[place]) });
        ensure!(!left.is_empty(), "it has no {} {wanted}, only {known}", KEYS[place]);
    }
    if let Some(place) = (0..KEYS.len()).find(|&place| left.iter().any(|keys| keys[place] != left[0][place]))
    {
        bail!(
            "it has several {0}s; choose with --{0}, once for both files or twice for A and B: {1}",
            KEYS[place],
            listed(left.iter().map(|keys| &keys[place]))
        );
    }
    let [method, workload, count, speed, size] = left[0];
    let factors = [("speed", speed), ("size", size)].into_iter().filter(|factor| factor.1 != "1");
    let factors: String = factors.map(|(name, factor)| format!(", {name} {factor}")).collect();
    let rounds = bench[left[0]].values().filter(|frames| !frames.is_empty());
    let values: Vec<f64> = rounds.map(|frames| frames.iter().sum::<f64>() / frames.len() as f64).collect();
    Ok(Timings {
        values,
        unit: Some(Unit::MS),
        part: format!("{method} on {workload} at {count}{factors}"),
        form: Form::Bench { is_scene: workload.starts_with("scene:") },
    })
}
