//! The worker process, which is Throng's side of every race.
//!
//! It gets its job as a JSON argument. Each line of its input is a number of frames to run, and it answers
//! with a [`Reply`] as one line of JSON. Workers built from earlier revisions must still be understood, so
//! the protocol does not change.

use std::{
    cell::Cell,
    io::{self, Write},
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throng::{
    BodyId, Method, ParticleId, Threads,
    d2::{Body, Collider, World},
    d3::Mesh,
};
use throng_lab::{Contender, Frame, TrackingAllocator, throng_pair_contender};
use throng_scenes::{Settings, Simulation};

use crate::job::{Job, Task, on_scene};

/// Only the build without rivals installs this allocator. The rivals allocate as they step, and must not pay
/// for the counting.
#[cfg_attr(not(feature = "rivals"), global_allocator)]
static HEAP: TrackingAllocator = TrackingAllocator::new();

/// The answer to one line of input.
#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    /// The time and the result of each frame.
    pub frames: Vec<(Duration, [u64; 2])>,
    /// How much of those frames' time a world spent in serial code.
    pub serial: Duration,
    /// The bytes that the finder or the world holds.
    pub bytes: usize,
    /// For [`Task::Watch`], each body's `Motion` after those frames.
    pub motions: Value,
}

pub fn serve(job: Job) -> Result<()> {
    let method = Method::named(&job.method).context("no such method")?;
    let settings = Settings { threads: Threads::new(job.threads)?, method, ..Settings::default() };
    let serial: Rc<Cell<Duration>> = Rc::default();
    let (mut contender, mut bytes): (Box<dyn Contender>, usize) = match job.task {
        Task::Pairs { .. } => (throng_pair_contender(job.workload(), &settings, &HEAP)?, 0),
        Task::Step | Task::Pit => {
            let scene = job.scene();
            let (simulation, usage) = HEAP.measure(|| scene.start(&settings));
            let simulation = simulation?;
            // The simulation's own tables are not the world's memory. They hold a handle, a position, a
            // velocity and a count for each body, and a handle for each particle.
            let table_bytes =
                simulation.body_count() * (size_of::<BodyId>() + 8 * simulation.dimensions() + 4);
            let bytes =
                usage.kept_bytes - table_bytes - simulation.particle_count() * size_of::<ParticleId>();
            match job.task {
                Task::Pit => (on_scene!(job, throng_world::pit(simulation)), bytes),
                _ => (stepping(simulation, serial.clone()), bytes),
            }
        }
        Task::Water => (on_scene!(job, water::throng(settings.threads))?, 0),
        Task::Walk => (on_scene!(job, throng_world::walking(settings.threads))?, 0),
        Task::Cast => (on_scene!(job, throng_world::casting(settings.threads))?, 0),
        Task::Save | Task::Restore => {
            (on_scene!(job, throng_world::rolling_back(settings.threads, job.task == Task::Restore))?, 0)
        }
        Task::Write | Task::Read => {
            (on_scene!(job, throng_world::serialising(settings.threads, job.task == Task::Read))?, 0)
        }
        Task::Watch => return on_scene!(job, throng_world::watch()),
        Task::Build => (building(&job), 0),
        Task::Churn => (Box::new(move || churn(&job)), 0),
    };
    for line in io::stdin().lines() {
        let count: usize = line?.parse()?;
        let mut frames = Vec::with_capacity(count);
        let ((), usage) = HEAP
            .measure(|| frames.extend(contender.run(count).iter().map(|frame| (frame.time, frame.result))));
        bytes = (bytes + usage.kept_bytes).saturating_sub(usage.freed_bytes);
        writeln!(
            io::stdout(),
            "{}",
            serde_json::to_string(&Reply { frames, serial: serial.take(), bytes, motions: Value::Null })?
        )?;
    }
    Ok(())
}

/// Makes a contender that times a scene's steps. A frame's result is the numbers of enters and exits so far.
fn stepping(mut simulation: Box<dyn Simulation>, serial: Rc<Cell<Duration>>) -> Box<dyn Contender> {
    Box::new(move || {
        simulation.steer().expect("a built-in script is valid");
        let start = Instant::now();
        simulation.step().expect("a built-in scene stays under the pair limit");
        let time = start.elapsed();
        let counts = simulation.event_counts();
        // Reading the events, after the step proper, is serial too.
        serial.set(serial.get() + simulation.stats().times.serial + (time - simulation.stats().times.total));
        Frame {
            time,
            result: [
                counts.trigger_enter + counts.collision_enter,
                counts.trigger_exit + counts.collision_exit,
            ],
        }
    })
}

/// Makes a contender that times building a mesh. A frame's result is the bytes that the mesh holds.
fn building(job: &Job) -> Box<dyn Contender> {
    let (vertices, triangles) = job.mesh();
    Box::new(move || {
        let start = Instant::now();
        let (_mesh, usage) = HEAP
            .measure(|| Mesh::new(vertices.iter().copied(), triangles.iter().copied()).expect("it is valid"));
        Frame { time: start.elapsed(), result: [usage.kept_bytes as u64, 0] }
    })
}

/// Times spawning a world of bodies one by one, stepping it once and removing them.
fn churn(job: &Job) -> Frame {
    let body = if job.name == "static" { Body::fixed() } else { Body::dynamic() };
    let start = Instant::now();
    let mut world = World::new();
    world.set_threads(Threads::single());
    let spawn = |i: usize| {
        world.spawn(&body.clone().position([(i % 500) as f32, (i / 500) as f32]), &[Collider::ball(0.4)])
    };
    let bodies: Vec<BodyId> =
        (0..job.count).map(spawn).collect::<Result<_, _>>().expect("the bodies are valid");
    world.step(1.0 / 60.0).expect("nothing overlaps");
    bodies.into_iter().try_for_each(|body| world.despawn(body)).expect("the handles are live");
    Frame { time: start.elapsed(), result: [world.body_count() as u64, 0] }
}
