//! The table of Throng's water against salva's.

use anyhow::Result;
use throng_lab::{Contender, Frame, race, text::figure};

use super::Options;
use crate::{
    job::{Task, on_scene},
    rows::{WATER, WATER_SCHEDULE},
    table::{print_header, print_row},
};

/// The numbers of steps that salva takes in a frame, in 2D and in 3D. With the fewest, both its solvers leak.
const SUBSTEPS: [[u8; 3]; 2] = [[4, 5, 6], [2, 3, 4]];

/// A solver that loses more than this share of the water is no rival, and is stopped.
const MAX_LEAK: f64 = 0.01;

pub fn dam_breaks(options: &Options) -> Result<()> {
    print_header(&["Scene", "Particles", "Solver", "Mean, ms", "Throng's lead", "Compression", "Leaked"]);
    for job in options.jobs(Task::Water, WATER) {
        let mut all: Vec<(String, Box<dyn Contender>)> =
            vec![("Throng".into(), Box::new(options.throng(&job)?))];
        let counts = SUBSTEPS[usize::from(job.name.ends_with("-3d"))];
        for (is_divergence_free, substeps) in
            [true, false].into_iter().flat_map(|solver| counts.map(|count| (solver, count)))
        {
            let name = format!("salva, {} × {substeps}", if is_divergence_free { "DFSPH" } else { "IISPH" });
            all.push((name, on_scene!(job, salva_world::contender(is_divergence_free, substeps))));
        }
        let mut racing: Vec<&mut dyn Contender> =
            all.iter_mut().map(|(_, contender)| &mut **contender as _).collect();
        let frames =
            race(&mut racing, WATER_SCHEDULE, |index, frames| quality(&frames[index])[1] <= MAX_LEAK);
        let means: Vec<f64> = frames.iter().map(|frames| WATER_SCHEDULE.summarise(frames).mean).collect();
        let qualities: Vec<[f64; 2]> = frames.iter().map(|frames| quality(frames)).collect();
        let rivals = (1..all.len()).filter(|&index| qualities[index][1] <= MAX_LEAK);
        let fastest = rivals.min_by(|&a, &b| means[a].total_cmp(&means[b]));
        for (index, (name, _)) in all.iter().enumerate() {
            let lead = if Some(index) == fastest {
                format!("**{:.1}x**", means[index] / means[0])
            } else {
                String::new()
            };
            let [compression, leaked] = qualities[index].map(|share| format!("{:.2}%", 100.0 * share));
            print_row(&job, &[name.clone(), figure(means[index]), lead, compression, leaked]);
        }
    }
    Ok(())
}

/// The mean compression, which is measured once in each round, and the share that has leaked by the end.
fn quality(frames: &[Frame]) -> [f64; 2] {
    let sum: f64 = frames.iter().map(|frame| f64::from_bits(frame.result[0])).sum();
    [
        sum / WATER_SCHEDULE.turns(frames).count() as f64,
        frames.last().map_or(0.0, |frame| f64::from_bits(frame.result[1])),
    ]
}
