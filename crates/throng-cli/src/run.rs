//! The `throng run` command, which steps a scene and writes its results.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use throng_exec::{frame_mark, plot};
use throng_files::MAX_BYTES;
use throng_scenes::{AnyScene, BUILT_IN, BuiltIn, SceneError, Settings, Simulation};

use crate::{
    HEAP, csv_output, memory,
    options::Options,
    outputs::Outputs,
    picture::{self, Framing, GifRecorder},
    report::Report,
};

/// A run that ends sooner shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Run {
    /// A built-in scene (see `throng scenes`), a scene file, a snapshot, or an OBJ or glTF file to open as a
    /// level
    scene: PathBuf,
    /// How many steps to take
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(..=100_000_000))]
    steps: u32,
    /// How many moving bodies or particles a built-in scene has
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=10_000_000))]
    count: Option<u32>,
    /// The seed of a built-in scene [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    options: Options,
    /// Write every enter, exit and broken joint to a CSV file
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write the final positions and velocities to a CSV file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Write the final world to a scene file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the final world as a snapshot, from which a run goes on to the bit
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Draw the final state to a PNG file
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Draw the run to an animated GIF file
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
    /// The longer side of those pictures [default: 1000 for a PNG, 600 for a GIF]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u16).range(32..=4096))]
    size: Option<u16>,
    #[command(flatten)]
    framing: Framing,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let input = self.built_in().is_none().then_some(&*self.scene);
        Outputs::check(
            input,
            [&self.events, &self.state, &self.save, &self.snapshot, &self.png, &self.gif]
                .into_iter()
                .flatten(),
        )?;
        let name = self.scene.display().to_string();
        let scene = self.load()?;
        let settings = self.options.settings(scene.own_settings().with_context(|| name.clone())?)?;
        let (simulation, build_usage) = HEAP.measure(|| scene.start(&settings));
        drop(scene);
        let mut simulation = simulation.with_context(|| name.clone())?;

        self.framing.region(simulation.dimensions())?;

        let method = self.options.method.as_ref().map_or(settings.method.name(), |method| &method.text);
        let mut report = Report::new(name, method.into(), &settings, build_usage);
        let mut recorder = self.gif.as_ref().map(|_| self.start_gif(&*simulation)).transpose()?;
        let mut record_frame = |step: u32, simulation: &dyn Simulation| -> Result<()> {
            recorder.as_mut().map_or(Ok(()), |recorder| recorder.record(step, simulation))
        };
        let mut outputs = Outputs::new(input);
        match &self.events {
            Some(path) => outputs.write(path, |file| {
                csv_output::event_header(file)?;
                self.simulate(&mut *simulation, &mut report, |step, simulation| {
                    csv_output::events(file, step, simulation)?;
                    record_frame(step, simulation)
                })
            })?,
            None => self.simulate(&mut *simulation, &mut report, record_frame)?,
        }
        if let Some(path) = &self.state {
            outputs.write(path, |file| Ok(csv_output::state(file, &*simulation)?))?;
        }
        if let Some(path) = &self.save {
            outputs.write_bytes(path, readable(path, simulation.to_json()?.as_bytes())?)?;
        }
        if let Some(path) = &self.snapshot {
            outputs.write_bytes(path, readable(path, &simulation.to_snapshot()?)?)?;
        }
        if let Some(path) = &self.png {
            outputs
                .write_bytes(path, &picture::png(&*simulation, &self.framing, self.size.unwrap_or(1000))?)?;
        }
        if let Some((path, recorder)) = self.gif.as_ref().zip(recorder) {
            outputs.write_bytes(path, &recorder.finish()?)?;
        }
        outputs.commit()?;
        Ok(if self.json {
            report.write_json(out, &*simulation)
        } else {
            report.write_text(out, &*simulation)
        }?)
    }

    /// Starts the GIF. A built-in scene stays within its view bounds, so the picture shows those. The bodies
    /// of a scene file may go anywhere, so there the picture also covers the whole scene.
    fn start_gif(&self, simulation: &dyn Simulation) -> Result<GifRecorder> {
        let view_bounds = simulation.view_bounds();
        let frame = match self.framing.region(simulation.dimensions())? {
            Some(region) => region,
            None if self.built_in().is_some() => view_bounds,
            None => view_bounds.union(simulation.bounds()?),
        };
        GifRecorder::new(simulation, frame, self.framing.flip_y, self.steps, self.size.unwrap_or(600))
    }

    fn built_in(&self) -> Option<&'static BuiltIn> {
        self.scene.to_str().and_then(BuiltIn::named)
    }

    fn load(&self) -> Result<AnyScene> {
        if let Some(scene) = self.built_in() {
            let count = self.count.map_or(scene.count, |count| count as usize);
            memory::check_count(count, |count| scene.make(count, 1).start(&Settings::default()))?;
            return Ok(scene.make(count, self.seed.unwrap_or(1)));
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
        match AnyScene::read(&self.scene) {
            Err(SceneError::Io(error)) => Err(error.into()),
            scene => scene.with_context(|| name.to_string()),
        }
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
        let run_start = Instant::now();
        let mut warned = false;
        for step in 1..=self.steps {
            simulation.steer()?;
            let start = Instant::now();
            let ((outcome, time), usage) = HEAP.measure(|| (simulation.step(), start.elapsed()));
            plot!("allocations", usage.allocations);
            frame_mark!();
            match outcome {
                Err(error @ throng::Error::TooManyPairs { .. }) => {
                    bail!("step {step}: {error}; --pair-limit raises it")
                }
                outcome => outcome?,
            }
            report.record(time, usage, simulation.stats());
            if let Some(body) = simulation.halted_bodies().first().filter(|_| !warned) {
                progress.suspend(|| {
                    eprintln!("warning: step {step} halted body {}, whose motion overflowed", body.index())
                });
                warned = true;
            }
            after_step(step, simulation)?;
            if start - run_start > PROGRESS_DELAY {
                progress.set_position(step.into());
            }
        }
        Ok(())
    }
}

/// Refuses a file that would be too large to read again.
fn readable<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a [u8]> {
    ensure!(
        bytes.len() <= MAX_BYTES,
        "cannot write {}: it is larger than the limit of 1 GiB",
        path.display()
    );
    Ok(bytes)
}
