//! `throng run`.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use throng_scenes::{BUILT_IN, BuiltIn, Scene, Settings, Simulation};

use crate::{options::Options, picture, report::Report, tables, text_file};

/// A run that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Run {
    /// A built-in scene (see `throng scenes`) or a scene file
    scene: PathBuf,
    /// How many steps to take
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(..=100_000_000))]
    steps: u32,
    /// How many moving bodies a built-in scene has
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=10_000_000))]
    count: Option<u32>,
    /// The seed of a built-in scene [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    options: Options,
    /// Write every enter and exit to a CSV file
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write the final positions and velocities to a CSV file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Draw the final state to a PNG file
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let (name, settings): (String, Settings) =
            (self.scene.display().to_string(), self.options.settings()?);
        let mut simulation: Box<dyn Simulation> =
            self.load()?.start(&settings).with_context(|| name.clone())?;
        if simulation.lacks_contacts() {
            eprintln!("warning: in 3D, solid colliders pass through each other and triggers are not swept");
        }
        self.check_outputs()?;

        let mut report = Report::new(name, self.options.method_name(), &settings);
        match &self.events {
            Some(path) => write_file(path, |file| {
                tables::event_header(file)?;
                self.simulate(&mut *simulation, &mut report, |step, simulation| {
                    Ok(tables::events(file, step, simulation)?)
                })
            })?,
            None => self.simulate(&mut *simulation, &mut report, |_, _| Ok(()))?,
        }
        if let Some(path) = &self.state {
            write_file(path, |file| Ok(tables::state(file, &*simulation)?))?;
        }
        if let Some(path) = &self.png {
            let png: Vec<u8> = picture::png(simulation.figures()?)?;
            write_file(path, |file| Ok(file.write_all(&png)?))?;
        }
        Ok(if self.json {
            report.write_json(out, &*simulation)
        } else {
            report.write_text(out, &*simulation)
        }?)
    }

    fn built_in(&self) -> Option<&'static BuiltIn> {
        self.scene.to_str().and_then(BuiltIn::named)
    }

    fn load(&self) -> Result<Scene> {
        if let Some(scene) = self.built_in() {
            return Ok(
                scene.make(self.count.map_or(scene.count, |count| count as usize), self.seed.unwrap_or(1))
            );
        }
        let name = self.scene.display();
        if !self.scene.exists() {
            let names: Vec<&str> = BUILT_IN.iter().map(|scene| scene.name).collect();
            bail!("`{name}` is neither a file nor a built-in scene ({})", names.join(", "));
        }
        ensure!(
            self.count.is_none() && self.seed.is_none(),
            "--count and --seed are for built-in scenes, not for files"
        );
        Scene::from_json(&text_file::read(&self.scene)?).with_context(|| name.to_string())
    }

    /// Finds out before a long run that an output cannot be written, or would replace another file of
    /// this run. Changes no file.
    fn check_outputs(&self) -> Result<()> {
        let mut taken: Vec<PathBuf> =
            self.scene.canonicalize().into_iter().filter(|_| self.built_in().is_none()).collect();
        for path in [&self.events, &self.state, &self.png].into_iter().flatten() {
            let exists: bool = path.symlink_metadata().is_ok();
            if exists && !path.is_file() && !path.is_dir() {
                continue;
            }
            File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
            let real: PathBuf = path.canonicalize().with_context(|| cannot_write(path))?;
            if !exists {
                fs::remove_file(path)?;
            }
            ensure!(!taken.contains(&real), "{} is named twice, and would be overwritten", path.display());
            taken.push(real);
        }
        Ok(())
    }

    fn simulate(
        &self,
        simulation: &mut dyn Simulation,
        report: &mut Report,
        mut after_step: impl FnMut(u32, &dyn Simulation) -> Result<()>,
    ) -> Result<()> {
        let style = ProgressStyle::with_template("{bar:40} step {pos} of {len}, {eta} left")?;
        let progress =
            ProgressBar::new(self.steps.into()).with_style(style).with_finish(ProgressFinish::AndClear);
        let (begun, mut warned): (Instant, bool) = (Instant::now(), false);
        for step in 1..=self.steps {
            simulation.steer()?;
            let start = Instant::now();
            match simulation.step() {
                Err(error @ throng::Error::TooManyPairs { .. }) => {
                    bail!("step {step}: {error}; --pair-limit raises it")
                }
                outcome => outcome?,
            }
            report.record(start.elapsed(), simulation.stats());
            if let Some(body) = simulation.halted_bodies().first().filter(|_| !warned) {
                progress.suspend(|| {
                    eprintln!("warning: step {step} halted body {}, whose motion overflowed", body.index())
                });
                warned = true;
            }
            after_step(step, simulation)?;
            if start - begun > PATIENCE {
                progress.set_position(step.into());
            }
        }
        Ok(())
    }
}

fn write_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path).with_context(|| cannot_write(path))?);
    let outcome: Result<()> = fill(&mut file).and_then(|()| Ok(file.flush()?));
    outcome
        .map_err(|error| if error.is::<std::io::Error>() { error.context(cannot_write(path)) } else { error })
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
