//! The `throng bench` command, which races the ways of finding pairs and writes the reports.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::PossibleValuesParser, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use throng::{Method, Threads};
use throng_lab::bench::{self, Case, CaseResult, Config, ContenderFactory, Source, samples::Samples};
use throng_scenes::{AnyWorkload, BUILT_IN, BuiltIn, Settings};

use crate::{
    HEAP,
    box_file::{self, Boxes},
    first_row::FirstRow,
    memory,
    method::{self, TunedMethod},
    options::CommonOptions,
    outputs::Outputs,
};

const DEFAULT_WORKLOADS: [&str; 7] = ["swirl", "gas", "mixed", "clusters", "calm", "gas-3d", "pruning"];
const DEFAULT_COUNTS: [usize; 5] = [10, 100, 1000, 10_000, 100_000];

#[derive(Args)]
pub struct Bench {
    /// Race on your own boxes: a box a line, the minimum corner and then the maximum
    file: Option<PathBuf>,
    #[command(flatten)]
    first_row: FirstRow,
    #[arg(long, visible_alias = "method", value_name = "NAMES", value_delimiter = ',', help = format!("Which to race: {} [default: all]", method::HELP))]
    methods: Vec<TunedMethod>,
    /// Built-in sets of moving boxes [default: all but the last, unless a file or a scene is given]
    #[arg(long, visible_alias = "workload", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(AnyWorkload::BUILT_IN.iter().map(|workload| workload.0)))]
    workloads: Vec<String>,
    /// Built-in scenes, whose whole steps are timed (see `throng scenes`)
    #[arg(
        long,
        visible_alias = "scene",
        value_name = "NAMES",
        value_delimiter = ',',
        hide_possible_values = true
    )]
    #[arg(value_parser = PossibleValuesParser::new(BUILT_IN.iter().map(|scene| scene.name)))]
    scenes: Vec<String>,
    /// Numbers of boxes or bodies [default: 10,100,1000,10000,100000; a file's or a scene's own]
    #[arg(long, visible_alias = "count", value_name = "LIST", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=10_000_000))]
    counts: Vec<u32>,
    /// Factors on the boxes' speed [default: 1; for a file, 0,1]
    #[arg(long, visible_alias = "speed", value_name = "LIST", value_delimiter = ',', value_parser = |text: &str| parse_in_range(text, 0.0, 1e3))]
    speeds: Vec<f32>,
    /// Factors on the boxes' size
    #[arg(long, visible_alias = "size", value_name = "LIST", value_delimiter = ',', default_value = "1", value_parser = |text: &str| parse_in_range(text, 1e-3, 1e3))]
    sizes: Vec<f32>,
    /// How many turns each method gets
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=10_000))]
    rounds: u32,
    /// About how long each case may take; methods too slow for it are dropped [default: 0.4, and 2.5 more for
    /// each 100,000 boxes; for a scene, 60]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| parse_in_range(text, 1e-3, 1e5))]
    budget: Option<f32>,
    /// How many threads to use
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    #[command(flatten)]
    common: CommonOptions,
    /// Write a report with plots, as one page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the report's scaling plots to a folder, as SVG files
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
    /// Write every timed frame to a CSV file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print every timed frame as JSON, in place of the tables
    #[arg(long)]
    json: bool,
}

fn parse_in_range(text: &str, low: f32, high: f32) -> Result<f32> {
    text.parse()
        .ok()
        .filter(|value| (low..=high).contains(value))
        .with_context(|| format!("expected a number from {low} to {high}"))
}

/// Returns `given`, or `default` if that is empty, without the items whose key repeats an earlier item's.
fn distinct<T: Clone, K: PartialEq>(given: &[T], default: &[T], key: impl Fn(&T) -> K) -> Vec<T> {
    let items: &[T] = if given.is_empty() { default } else { given };
    let is_first =
        |&(index, item): &(usize, &T)| items[..index].iter().all(|earlier| key(earlier) != key(item));
    items.iter().enumerate().filter(is_first).map(|(_, item)| item.clone()).collect()
}

impl Bench {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let cases = self.cases()?;
        let settings =
            self.common.settings(Settings { threads: Threads::new(self.threads)?, ..Settings::default() });
        let plot = self.plots.as_deref().map(Outputs::first_in);
        Outputs::check(self.file.as_deref(), [&self.html, &self.csv, &plot].into_iter().flatten())?;
        cases.iter().try_for_each(|case| check_memory(case).with_context(|| case.name.clone()))?;
        if cfg!(debug_assertions) {
            eprintln!("warning: this is a debug build; time one made with --release");
        }
        let setup = format!(
            "Throng {}, simd {}, threads {}",
            env!("CARGO_PKG_VERSION"),
            settings.simd.name(),
            self.threads
        );
        let has_files = [&self.html, &self.csv, &self.plots].iter().any(|path| path.is_some());
        let mut results: Vec<CaseResult> = Vec::new();
        let outcome = self.race(&cases, &settings, |result| {
            let is_first = results.is_empty();
            results.push(result.clone());
            match self.print(out, result, is_first.then_some(setup.as_str())) {
                // A reader such as `head` has closed the pipe, but the output files are still wanted.
                Err(error) if has_files && crate::is_closed_pipe(&error) => Ok(()),
                printed => printed,
            }
        });
        // After a failure, the cases that finished are still written, but they replace no file of an earlier
        // run.
        if results.is_empty() {
            return outcome;
        }
        let saved = self.write_files(&results, &setup, outcome.is_err());
        if self.json {
            Samples::of(&results).write_json(out)?;
        }
        // An error in saving comes first. The other error may be only a closed pipe, which counts as success
        // and would hide it.
        saved.and(outcome)
    }

    /// Prints the table of one case, under `title` if there is one.
    fn print(&self, out: &mut dyn Write, result: &CaseResult, title: Option<&str>) -> Result<()> {
        if !self.json {
            title.map_or(Ok(()), |title| write!(out, "{title}\n\n"))?;
            bench::write_table(out, result)?;
        }
        Ok(out.flush()?)
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        let given: Vec<usize> = self.counts.iter().map(|&count| count as usize).collect();
        let mut add = |name: String, source: Source, counts: &[usize], speeds: &[f32]| {
            for count in distinct(&given, counts, |&count| count) {
                for speed in distinct(&self.speeds, speeds, |&speed| speed) {
                    let case =
                        |size: f32| Case { name: name.clone(), source: source.clone(), count, speed, size };
                    cases.extend(distinct(&self.sizes, &[], |&size| size).into_iter().map(case));
                }
            }
        };
        if let Some(path) = &self.file {
            let (source, count) = read_boxes(path, self.first_row)?;
            ensure!(
                given.iter().all(|&wanted| wanted <= count),
                "--counts asks for more than the file's {count} boxes"
            );
            add(
                format!("file:{}", path.file_name().unwrap_or_default().display()),
                source,
                &[count],
                &[0.0, 1.0],
            );
        }
        let default: &[&str] =
            if self.file.is_none() && self.scenes.is_empty() { &DEFAULT_WORKLOADS } else { &[] };
        for name in
            distinct(&Vec::from_iter(self.workloads.iter().map(String::as_str)), default, |&name| name)
        {
            add(
                name.to_owned(),
                Source::Workload(AnyWorkload::named(name).context("no such workload")?),
                &DEFAULT_COUNTS,
                &[1.0],
            );
        }
        for name in distinct(&self.scenes, &[], String::clone) {
            ensure!(
                self.speeds.iter().chain(&self.sizes).all(|&factor| factor == 1.0),
                "--speeds and --sizes are for workloads and files, not for scenes"
            );
            let scene = BuiltIn::named(&name).context("no such scene")?;
            add(format!("scene:{name}"), Source::Scene(scene), &[scene.count], &[1.0]);
        }
        Ok(cases)
    }

    /// Runs each case in turn, and passes its result to `on_result`.
    fn race(
        &self,
        cases: &[Case],
        settings: &Settings,
        mut on_result: impl FnMut(&CaseResult) -> Result<()>,
    ) -> Result<()> {
        let all: Vec<TunedMethod> = Method::ALL.iter().copied().map(TunedMethod::untuned).collect();
        let factory = |TunedMethod { text, method, tuning }: TunedMethod| {
            let settings = Settings { method, tuning, ..settings.clone() };
            ContenderFactory::new(text, move |_, input| input.contender(&settings, &HEAP).map(Some))
        };
        let factories: Vec<ContenderFactory> =
            distinct(&self.methods, &all, |method| method.text.clone()).into_iter().map(factory).collect();
        let config = Config {
            budget: self.budget.map(Duration::from_secs_f32),
            rounds: self.rounds as usize,
            pair_limit: settings.pair_limit,
        };
        let style = ProgressStyle::with_template("{bar:30} {msg}")?;
        let progress = ProgressBar::new(100 * cases.len() as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        for (number, case) in (0..).zip(cases) {
            let message = format!("case {} of {}: {case}", number + 1, cases.len());
            // The tables show progress by themselves. With neither tables nor a progress bar, a log would be
            // silent.
            if self.json && !io::stderr().is_terminal() {
                eprintln!("{message}");
            }
            progress.set_message(message);
            let result = config.run_case(case, &factories, &mut |fraction| {
                progress.set_position(100 * number + (100.0 * fraction) as u64)
            })?;
            progress.suspend(|| on_result(&result))?;
        }
        Ok(())
    }

    fn write_files(&self, results: &[CaseResult], setup: &str, are_partial: bool) -> Result<()> {
        let mut outputs = Outputs::new(self.file.as_deref());
        outputs.are_partial = are_partial;
        if let Some(path) = &self.csv {
            outputs.write(path, |file| Samples::of(results).write_csv(file))?;
        }
        if let Some(path) = &self.html {
            outputs.write_bytes(path, bench::html(results, setup)?.as_bytes())?;
        }
        if let Some(folder) = &self.plots {
            let plots = bench::scaling_plots(results)?;
            if plots.is_empty() {
                eprintln!("warning: there is nothing to plot without several counts, speeds or sizes");
            }
            outputs.make_folder(folder)?;
            for (title, svg) in plots {
                let words: Vec<&str> = title
                    .split(|letter: char| !letter.is_alphanumeric())
                    .filter(|word| !word.is_empty())
                    .collect();
                outputs.write_bytes(&folder.join(words.join("-") + ".svg"), svg.as_bytes())?;
            }
        }
        outputs.commit()
    }
}

/// Fails if the case's input and one contender are sure not to fit in memory. A file's boxes are already
/// loaded, so they are not checked.
fn check_memory(case: &Case) -> Result<()> {
    if matches!(case.source, Source::Boxes2(_) | Source::Boxes3(_)) {
        return Ok(());
    }
    memory::check_count(case.count, |count| {
        let input = Case { count, size: 1.0, ..case.clone() }.input();
        input.contender(&Settings::default(), &HEAP).map(|mut contender| contender.run(1))
    })
}

fn read_boxes(path: &Path, first_row: FirstRow) -> Result<(Source, usize)> {
    let (count, source) = match box_file::read(path, first_row)? {
        Boxes::D2(boxes) => (boxes.len(), Source::Boxes2(boxes.into())),
        Boxes::D3(boxes) => (boxes.len(), Source::Boxes3(boxes.into())),
    };
    ensure!(count > 0, "{}: it has no boxes", path.display());
    Ok((source, count))
}
