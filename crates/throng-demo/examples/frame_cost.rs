//! Measures the time to prepare a frame for the GPU, next to the time of the step that the frame shows.
//! Prints the table that is in docs/performance.md.

use std::{hint::black_box, time::Instant};

use anyhow::{Context, Result};
use throng::Threads;
use throng_demo::{DrawList, Overlays};
use throng_lab::{Summary, text::figure};
use throng_scenes::{BuiltIn, Settings, Simulation};

const COUNT: usize = 100_000;
const STEPS: usize = 480;

fn main() -> Result<()> {
    println!("| Scene | Threads | Step, ms | Frame, ms | Share |\n|---|---|---|---|---|");
    for name in ["ball-pit", "ball-pit-stirred", "ball-pit-3d", "triggers"] {
        for threads in [Threads::single(), Threads::all()] {
            let count = threads.count();
            let scene = BuiltIn::named(name).context("no such scene")?.make(COUNT, 1);
            let [step, frame] = medians(&mut *scene.start(&Settings { threads, ..Settings::default() })?)?;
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

/// The median times of a step and of a frame, in milliseconds. A frame's time includes one copy of its
/// instances, since a graphics driver makes one.
fn medians(simulation: &mut dyn Simulation) -> Result<[f64; 2]> {
    let mut draw_list = DrawList::default();
    let mut staging = Vec::new();
    let mut step_times = Vec::new();
    let mut frame_times = Vec::new();
    for _ in 0..STEPS {
        simulation.steer()?;
        let start = Instant::now();
        simulation.step()?;
        let stepped = Instant::now();
        draw_list.update(simulation, 1, Overlays::default())?;
        draw_list.dot_bytes().clone_into(black_box(&mut staging));
        frame_times.push(stepped.elapsed());
        step_times.push(stepped - start);
    }
    Ok([step_times, frame_times].map(|times| Summary::of(times).median))
}
