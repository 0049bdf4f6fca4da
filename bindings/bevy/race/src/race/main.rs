//! Races whole frames, and prints a table. With the name of an engine for its argument, it is a worker.
//!
//! Usage: `race <the program of the rivals> [scenes]`

mod scenes;

use std::{
    env,
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, bail};
use race::{Reply, Scene};
use scenes::{AT_REST, ROWS, Row};

#[path = "."]
mod d2 {
    use bevy_throng::d2 as api;

    pub mod throng;

    fn ball(radius: f32) -> api::Collider {
        api::Collider::circle(radius)
    }

    fn cuboid([x, y, _]: [f32; 3]) -> api::Collider {
        api::Collider::rectangle(2.0 * x, 2.0 * y)
    }
}

#[path = "."]
mod d3 {
    use bevy_throng::d3 as api;

    #[allow(clippy::duplicate_mod, reason = "Throng's side is written once")]
    pub mod throng;

    fn ball(radius: f32) -> api::Collider {
        api::Collider::sphere(radius)
    }

    fn cuboid([x, y, z]: [f32; 3]) -> api::Collider {
        api::Collider::cuboid(2.0 * x, 2.0 * y, 2.0 * z)
    }
}

const TURNS: usize = 15;
const THRONG: &str = "Throng";
const RIVALS: [&str; 2] = ["Avian", "bevy_rapier"];
/// The same entities, with only their transforms.
const NO_PHYSICS: &str = "no physics";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments[..] {
        [] => bail!("give the program of the rivals, or run `cargo xtask bevy-race`"),
        [engine] if engine == THRONG => {
            let scene = Scene::read()?;
            race::serve(if scene.is_3d { d3::throng::app(&scene) } else { d2::throng::app(&scene) })
        }
        [engine] if engine == NO_PHYSICS => {
            let scene = Scene::read()?;
            let mut app = race::new_app(&scene);
            scene.spawn(&mut app, |_, _| {}, |_, _| {});
            race::serve(app)
        }
        [rivals, names @ ..] => {
            if let Some(name) = names.iter().find(|&name| ROWS.iter().all(|row| row.name != name)) {
                bail!("the race has no scene `{name}`");
            }
            println!(
                "| Scene | Bodies | Throng, ms | Its step | Lead | Others, ms | Outcome: Throng; Avian; bevy_rapier |"
            );
            println!("|---|---|---|---|---|---|---|");
            let is_wanted = |row: &&Row| names.is_empty() || names.iter().any(|name| name == row.name);
            ROWS.iter().filter(is_wanted).try_for_each(|row| race(row, Path::new(rivals)))
        }
    }
}

fn race(row: &Row, rivals: &Path) -> Result<()> {
    let (scene, own) = (row.scene(), env::current_exe()?);
    let mut engines = vec![(THRONG, &*own), (RIVALS[0], rivals), (RIVALS[1], rivals)];
    engines.extend((row.name == AT_REST).then_some((NO_PHYSICS, &*own)));
    let start = |&(engine, program): &(&str, &Path)| Worker::start(program, engine, &scene, row.warm_up);
    let mut workers = engines.iter().map(start).collect::<Result<Vec<_>>>()?;
    for _ in 0..TURNS {
        workers.iter_mut().try_for_each(|worker| worker.run(row.frames))?;
    }

    let frames = (TURNS * (row.frames - 1)) as f64;
    let times: Vec<f64> =
        workers.iter().map(|worker| 1e3 * worker.total.frames.as_secs_f64() / frames).collect();
    let step = 1e3 * workers[0].total.steps.as_secs_f64() / frames;
    let lead = if times[1] < times[2] { times[1] } else { times[2] } / times[0];
    let others =
        engines.iter().zip(&times).skip(1).map(|((engine, _), &time)| format!("{engine} {}", figure(time)));
    let outcome = |worker: &Worker| match scene.reads_events {
        true => worker.total.starts.to_string(),
        false => format!("{:.2}", worker.total.height),
    };
    println!(
        "| {} | {} | {} | {} | **{lead:.1}x** | {} | {} {} |",
        row.name,
        row.count,
        figure(times[0]),
        figure(step),
        others.collect::<Vec<_>>().join("; "),
        workers[..3].iter().map(outcome).collect::<Vec<_>>().join("; "),
        if scene.reads_events { "starts" } else { "m high" },
    );
    Ok(())
}

/// A number with three significant digits, or all its whole ones.
fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0, 0.1].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}

struct Worker {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
    /// The times so far, and the latest outcome.
    total: Reply,
}

impl Worker {
    fn start(program: &Path, engine: &str, scene: &Scene, warm_up: usize) -> Result<Self> {
        let mut command = Command::new(program);
        let child = command.arg(engine).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot start {}", program.display()))?;
        let replies = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        writeln!(child.stdin.as_ref().expect("it is piped"), "{}", serde_json::to_string(scene)?)?;
        let mut worker = Self { child, replies, total: Reply::default() };
        worker.run(warm_up)?;
        worker.total = Reply::default();
        Ok(worker)
    }

    fn run(&mut self, frames: usize) -> Result<()> {
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{frames}")?;
        let reply: Reply = serde_json::from_str(&self.replies.next().context("a worker has stopped")??)?;
        self.total = Reply {
            frames: self.total.frames + reply.frames,
            steps: self.total.steps + reply.steps,
            ..reply
        };
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which makes it exit.
        let _ = self.child.wait();
    }
}
