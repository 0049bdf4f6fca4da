//! `throng compare`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use throng_lab::{
    compare::{Comparison, Sample},
    text::figure,
};

use crate::{
    first_row::FirstRow,
    timings::{self, Form, Selection, Timings},
};

/// Above this correlation between neighbours, the true interval is nearly twice as wide or more.
const CORRELATED: f64 = 0.5;

/// In fewer samples than this, chance alone often gives that much.
const FEWEST_TO_TELL: usize = 20;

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
        let [a, b]: [Side; 2] = self.sides()?;
        let found: Comparison = Comparison::of(&a.sample, &b.sample)?;
        let unit: Option<&str> = a.timings.unit.or(b.timings.unit).map(|unit| unit.name);
        if self.json {
            let side = |Side { origin, timings, sample, .. }: &Side| -> Value {
                json!({"source": origin, "tested": timings.noun(), "count": sample.count, "mean": sample.mean, "median": sample.median, "deviation": sample.deviation})
            };
            let summary: Value = json!({
                "a": side(&a),
                "b": side(&b),
                "unit": unit,
                "difference": found.difference,
                "standard_error": found.standard_error,
                "t": found.t,
                "df": found.df,
                "p": found.p,
                "ci_low": found.interval[0],
                "ci_high": found.interval[1],
                "speedup": found.speedup,
                "speedup_ci_low": found.speedup_interval.map(|interval| interval[0]),
                "speedup_ci_high": found.speedup_interval.map(|interval| interval[1]),
                "verdict": verdict(&found),
            });
            return Ok(writeln!(out, "{summary}")?);
        }
        let time =
            |value: f64| -> String { figure(value) + &unit.map_or(String::new(), |unit| format!(" {unit}")) };
        for Side { letter, origin, timings, sample } in [&a, &b] {
            let [mean, median, deviation]: [String; 3] =
                [sample.mean, sample.median, sample.deviation].map(time);
            writeln!(out, "{letter}           {origin}")?;
            writeln!(
                out,
                "            {} {}: mean {mean}, median {median}, deviation {deviation}",
                sample.count,
                timings.noun()
            )?;
        }
        let [difference, low, high, error]: [String; 4] =
            [found.difference, found.interval[0], found.interval[1], found.standard_error].map(time);
        writeln!(out, "A - B       {difference}, 95% interval {low} to {high}, standard error {error}")?;
        if let Some(speedup) = found.speedup {
            let interval: String = found
                .speedup_interval
                .map_or("unbounded".to_owned(), |[low, high]| format!("{} to {}", figure(low), figure(high)));
            writeln!(out, "A / B       {}, 95% interval {interval}", figure(speedup))?;
        }
        let p: String = match found.p {
            ..1e-300 => "below 1e-300".to_owned(),
            ..1e-3 => format!("{:.2e}", found.p),
            p => figure(p),
        };
        writeln!(out, "Welch       t {}, df {}, p {p}", figure(found.t), figure(found.df))?;
        Ok(writeln!(out, "verdict     {}", verdict(&found))?)
    }

    fn sides(&self) -> Result<[Side; 2]> {
        let mut a: Timings = self.read(0, &self.a)?;
        let mut b: Timings = self.read(1, &self.b)?.converted(a.unit);
        let either = |takes: fn(Form) -> bool| takes(a.form) || takes(b.form);
        let series = [&self.method, &self.workload, &self.count, &self.speed, &self.size];
        ensure!(
            self.column.is_empty() || either(|form| form == Form::Table),
            "--column is for plain tables, and neither file is one"
        );
        ensure!(
            self.zone.is_empty() || either(|form| form == Form::Tracy),
            "--zone is for Tracy's export, and neither file is one"
        );
        ensure!(
            series.iter().all(|given| given.is_empty()) || either(|form| matches!(form, Form::Bench { .. })),
            "--method, --workload, --count, --speed and --size are for the output of `throng bench`, and neither file is that"
        );
        if let (Some(unit), None) | (None, Some(unit)) = (a.unit, b.unit) {
            eprintln!("warning: only one file names its unit, so both are taken to be in {}", unit.name);
        }
        if [a.form, b.form] == [Form::Bench { is_scene: true }; 2] {
            let shared: usize = a.values.len().min(b.values.len()).max(2);
            [&mut a, &mut b].into_iter().for_each(|timings| timings.values.truncate(shared));
        }
        Ok([Side::new("A", &self.a, a)?, Side::new("B", &self.b, b)?])
    }

    /// `number` is 0 for A and 1 for B.
    fn read(&self, number: usize, path: &Path) -> Result<Timings> {
        let options =
            [&self.column, &self.zone, &self.method, &self.workload, &self.count, &self.speed, &self.size];
        ensure!(
            options.iter().all(|given| given.len() <= 2),
            "give an option once for both files, or twice for A and then B"
        );
        let [column, zone, method, workload, count, speed, size] =
            options.map(|given| given.get(number).or(given.first()).map(String::as_str));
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
        let origin: String =
            format!("{}: {}", path.display(), timings.part).trim_end_matches(": ").to_owned();
        ensure!(
            timings.values.len() >= 2 || !matches!(timings.form, Form::Bench { .. }),
            "{origin}: too few samples: a test needs 2 rounds; run the bench with a larger --budget, or more --rounds"
        );
        let sample: Sample = Sample::of(&timings.values).with_context(|| origin.clone())?;
        if !timings.are_rounds() && sample.count >= FEWEST_TO_TELL && sample.autocorrelation > CORRELATED {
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

fn verdict(found: &Comparison) -> String {
    let (faster, slower): (&str, &str) = if found.difference > 0.0 { ("B", "A") } else { ("A", "B") };
    let percent = |ratio: f64| -> String { figure(100.0 * (ratio - 1.0)) };
    match (found.is_significant(), found.speedup.zip(found.speedup_interval)) {
        (false, Some((_, [low, high]))) if low < 1.0 && high > 1.0 => format!(
            "No clear difference: these samples fit anything from A being {}% faster to B being {}% faster.",
            percent(1.0 / low),
            percent(high)
        ),
        (false, _) => "No clear difference: the gap is within the noise.".to_owned(),
        (true, None) => format!("{faster} is faster than {slower}."),
        (true, Some((ratio, [low, high]))) => {
            let [ratio, low, high] =
                if found.difference > 0.0 { [ratio, low, high] } else { [ratio, high, low].map(f64::recip) };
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
