//! Measures what it costs to prepare a frame for the GPU, beside the step that it shows. Prints the table
//! in docs/performance.md.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use throng::Threads;
use throng_demo::{Overlays, Sketch};
use throng_lab::{Summary, text::figure};
use throng_scenes::{BuiltIn, Settings, Simulation};

const COUNT: usize = 100_000;
const STEPS: usize = 480;

fn main() -> Result<()> {
    println!("| Scene | Threads | Step, ms | Frame, ms | Share |\n|---|---|---|---|---|");
    for name in ["ball-pit", "ball-pit-stirred", "ball-pit-3d", "triggers"] {
        for threads in [Threads::single(), Threads::all()] {
            let count: usize = threads.count();
            let scene = BuiltIn::named(name).context("no such scene")?.make(COUNT, 1);
            let [step, frame]: [f64; 2] =
                medians(&mut *scene.start(&Settings { threads, ..Settings::default() })?)?;
            println!(
                "| {name} | {count} | {} | {} | {:.1}% |",
                figure(step),
                figure(frame),
                100.0 * frame / step
            );
        }
    }
    Ok(())
}

/// Of a step and of a frame, in milliseconds. A frame includes one copy of its instances, as a driver makes.
fn medians(simulation: &mut dyn Simulation) -> Result<[f64; 2]> {
    let (mut sketch, mut staging, mut times): (Sketch, Vec<u8>, [Vec<Duration>; 2]) = Default::default();
    for _ in 0..STEPS {
        simulation.steer()?;
        let start = Instant::now();
        simulation.step()?;
        let stepped = Instant::now();
        sketch.update(simulation, 1, Overlays::default())?;
        sketch.dot_bytes().clone_into(black_box(&mut staging));
        times[1].push(stepped.elapsed());
        times[0].push(stepped - start);
    }
    Ok(times.map(|times| Summary::of(times).median))
}
