//! The `throng compare` command, which tests whether two sets of timings differ.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use throng_lab::{
    compare::{Comparison, Sample},
    text::figure,
};

use crate::{
    first_row::FirstRow,
    timings::{self, Format, Selection, Timings},
};

/// A lag-1 autocorrelation `ρ` above this gets a warning. The true interval is about `√((1 + ρ) / (1 - ρ))`
/// times as wide as the one reported, which is 1.7 times at this value.
const MAX_AUTOCORRELATION: f64 = 0.5;

/// With fewer samples than this, chance alone often gives such an autocorrelation, so there is no warning.
const MIN_SAMPLES_FOR_WARNING: usize = 20;

#[derive(Args)]
#[command(
    after_help = "Give an option once for both files, or twice for A and then B:\n  throng compare race.csv race.csv --method brute --method auto"
)]
pub struct Compare {
    /// A timing a line, a CSV table, Tracy's export, or the output of `throng bench` or `throng run --json`
    a: PathBuf,
    /// The same; it may be the same file
    b: PathBuf,
    /// The column of a table: its name, or its number from 1
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    #[command(flatten)]
    first_row: FirstRow,
    /// The zone of a file from `tracy-csvexport -u`
    #[arg(long, value_name = "NAME")]
    zone: Vec<String>,
    /// The method, in the output of `throng bench`
    #[arg(long, value_name = "NAME")]
    method: Vec<String>,
    /// Its workload, if it has several
    #[arg(long, value_name = "NAME")]
    workload: Vec<String>,
    /// Its count, if it has several
    #[arg(long, value_name = "N")]
    count: Vec<String>,
    /// Its speed, if it has several
    #[arg(long, value_name = "X")]
    speed: Vec<String>,
    /// Its size, if it has several
    #[arg(long, value_name = "X")]
    size: Vec<String>,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
}

/// One of the two sets of timings.
struct Side {
    letter: &'static str,
    origin: String,
    timings: Timings,
    sample: Sample,
}

impl Compare {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let [a, b] = self.sides()?;
        let comparison = Comparison::of(&a.sample, &b.sample)?;
        let unit = a.timings.unit.or(b.timings.unit).map(|unit| unit.name);
        if self.json {
            let side = |Side { origin, timings, sample, .. }: &Side| json!({"source": origin, "tested": timings.noun(), "count": sample.count, "mean": sample.mean, "median": sample.median, "deviation": sample.deviation});
            let summary = json!({
                "a": side(&a),
                "b": side(&b),
                "unit": unit,
                "difference": comparison.difference,
                "standard_error": comparison.standard_error,
                "t": comparison.t,
                "df": comparison.df,
                "p": comparison.p,
                "ci_low": comparison.interval[0],
                "ci_high": comparison.interval[1],
                "speedup": comparison.speedup,
                "speedup_ci_low": comparison.speedup_interval.map(|interval| interval[0]),
                "speedup_ci_high": comparison.speedup_interval.map(|interval| interval[1]),
                "verdict": verdict(&comparison),
            });
            return Ok(writeln!(out, "{summary}")?);
        }
        let time = |value: f64| figure(value) + &unit.map_or(String::new(), |unit| format!(" {unit}"));
        for Side { letter, origin, timings, sample } in [&a, &b] {
            let [mean, median, deviation] = [sample.mean, sample.median, sample.deviation].map(time);
            writeln!(out, "{letter}           {origin}")?;
            writeln!(
                out,
                "            {} {}: mean {mean}, median {median}, deviation {deviation}",
                sample.count,
                timings.noun()
            )?;
        }
        let [difference, low, high, error] = [
            comparison.difference,
            comparison.interval[0],
            comparison.interval[1],
            comparison.standard_error,
        ]
        .map(time);
        writeln!(out, "A - B       {difference}, 95% interval {low} to {high}, standard error {error}")?;
        if let Some(speedup) = comparison.speedup {
            let interval = comparison
                .speedup_interval
                .map_or("unbounded".to_owned(), |[low, high]| format!("{} to {}", figure(low), figure(high)));
            writeln!(out, "A / B       {}, 95% interval {interval}", figure(speedup))?;
        }
        let p = match comparison.p {
            ..1e-300 => "below 1e-300".to_owned(),
            ..1e-3 => format!("{:.2e}", comparison.p),
            p => figure(p),
        };
        writeln!(out, "Welch       t {}, df {}, p {p}", figure(comparison.t), figure(comparison.df))?;
        Ok(writeln!(out, "verdict     {}", verdict(&comparison))?)
    }

    /// Reads both sets of timings, in A's unit, and checks that each option applies to at least one file.
    fn sides(&self) -> Result<[Side; 2]> {
        let mut a = self.read(0, &self.a)?;
        let mut b = self.read(1, &self.b)?.converted(a.unit);
        let either = |is_format: fn(Format) -> bool| is_format(a.format) || is_format(b.format);
        let series = [&self.method, &self.workload, &self.count, &self.speed, &self.size];
        ensure!(
            self.column.is_empty() || either(|format| format == Format::Table),
            "--column is for plain tables, and neither file is one"
        );
        ensure!(
            self.zone.is_empty() || either(|format| format == Format::Tracy),
            "--zone is for Tracy's export, and neither file is one"
        );
        ensure!(
            series.iter().all(|given| given.is_empty())
                || either(|format| matches!(format, Format::Bench { .. })),
            "--method, --workload, --count, --speed and --size are for the output of `throng bench`, and neither file is that"
        );
        if let (Some(unit), None) | (None, Some(unit)) = (a.unit, b.unit) {
            eprintln!("warning: only one file names its unit, so both are taken to be in {}", unit.name);
        }
        // A scene changes as it runs, so only the rounds that both sides ran are compared.
        if [a.format, b.format] == [Format::Bench { is_scene: true }; 2] {
            let shared = a.values.len().min(b.values.len()).max(2);
            [&mut a, &mut b].into_iter().for_each(|timings| timings.values.truncate(shared));
        }
        Ok([Side::new("A", &self.a, a)?, Side::new("B", &self.b, b)?])
    }

    /// Reads the timings of one side. `side` is 0 for A and 1 for B.
    fn read(&self, side: usize, path: &Path) -> Result<Timings> {
        let options =
            [&self.column, &self.zone, &self.method, &self.workload, &self.count, &self.speed, &self.size];
        ensure!(
            options.iter().all(|given| given.len() <= 2),
            "give an option once for both files, or twice for A and then B"
        );
        let [column, zone, method, workload, count, speed, size] =
            options.map(|given| given.get(side).or(given.first()).map(String::as_str));
        let selection = Selection {
            column,
            zone,
            series: [method, workload, count, speed, size],
            first_row: self.first_row,
        };
        timings::parse(&crate::fields::read(path)?, &selection).with_context(|| path.display().to_string())
    }
}

impl Side {
    fn new(letter: &'static str, path: &Path, timings: Timings) -> Result<Self> {
        let origin = format!("{}: {}", path.display(), timings.part).trim_end_matches(": ").to_owned();
        ensure!(
            timings.values.len() >= 2 || !matches!(timings.format, Format::Bench { .. }),
            "{origin}: too few samples: a test needs 2 rounds; run the bench with a larger --budget, or more --rounds"
        );
        let sample = Sample::of(&timings.values).with_context(|| origin.clone())?;
        if !timings.are_rounds()
            && sample.count >= MIN_SAMPLES_FOR_WARNING
            && sample.autocorrelation > MAX_AUTOCORRELATION
        {
            eprintln!(
                "warning: {letter}'s successive samples are correlated ({:.2}), so the intervals are too narrow; compare the means of several runs",
                sample.autocorrelation
            );
        }
        if timings.values.iter().any(|&value| value < 0.0) {
            eprintln!("warning: {letter} has timings below zero");
        }
        Ok(Self { letter, origin, timings, sample })
    }
}

/// Puts the comparison into one sentence.
fn verdict(comparison: &Comparison) -> String {
    let (faster, slower) = if comparison.difference > 0.0 { ("B", "A") } else { ("A", "B") };
    let percent = |ratio: f64| figure(100.0 * (ratio - 1.0));
    match (comparison.is_significant(), comparison.speedup.zip(comparison.speedup_interval)) {
        (false, Some((_, [low, high]))) if low < 1.0 && high > 1.0 => format!(
            "No clear difference: these samples fit anything from A being {}% faster to B being {}% faster.",
            percent(1.0 / low),
            percent(high)
        ),
        (false, _) => "No clear difference: the gap is within the noise.".to_owned(),
        (true, None) => format!("{faster} is faster than {slower}."),
        (true, Some((ratio, [low, high]))) => {
            let [ratio, low, high] = if comparison.difference > 0.0 {
                [ratio, low, high]
            } else {
                [ratio, high, low].map(f64::recip)
            };
            if ratio < 1.5 {
                format!(
                    "{faster} is {}% faster than {slower} (95% interval {}% to {}%).",
                    percent(ratio),
                    percent(low),
                    percent(high)
                )
            } else {
                format!(
                    "{faster} is {} times as fast as {slower} (95% interval {} to {}).",
                    figure(ratio),
                    figure(low),
                    figure(high)
                )
            }
        }
    }
}
