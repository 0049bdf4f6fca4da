//! Measures the time to prepare a frame for the GPU, next to the time of the step that the frame shows.
//! Prints the table that is in docs/performance.md, or the rows of the one scene that is named.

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
    let only = std::env::args().nth(1);
    let names = ["ball-pit", "ball-pit-stirred", "ball-pit-3d", "triggers"];
    for name in names.into_iter().filter(|name| only.as_ref().is_none_or(|only| only == name)) {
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
    let mut staging = [Vec::new(), Vec::new()];
    let mut step_times = Vec::new();
    let mut frame_times = Vec::new();
    for _ in 0..STEPS {
        simulation.steer()?;
        let start = Instant::now();
        simulation.step()?;
        let stepped = Instant::now();
        draw_list.update(simulation, 1, Overlays::default())?;
        draw_list
            .dot_bytes()
            .into_iter()
            .zip(&mut staging)
            .for_each(|(bytes, copy)| bytes.clone_into(black_box(copy)));
        frame_times.push(stepped.elapsed());
        step_times.push(stepped - start);
    }
    Ok([step_times, frame_times].map(|times| Summary::of(times).median))
}
