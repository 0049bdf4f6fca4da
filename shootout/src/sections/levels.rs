//! The tables of hulls and meshes against the rivals: steps, and building a large mesh.

use std::time::Instant;

use anyhow::Result;
use rapier3d::parry::shape::TriMesh;
use throng_lab::{Contender, Frame, Schedule, race, text::figure};

use super::{Options, rigid};
use crate::{
    job::Task,
    rows::{CONVEX_PILE, RIGID_SCHEDULE, TERRAIN, TERRAIN_SCHEDULE},
    table::{print_header, print_row},
};

const BUILDS: Schedule = Schedule { warm_up: 0, rounds: 3, frames: 1 };

pub fn races(options: &Options) -> Result<()> {
    rigid::race(options, &[(CONVEX_PILE, RIGID_SCHEDULE), (TERRAIN, TERRAIN_SCHEDULE)])
}

/// Rapier is spared its work on inner edges, which would take it more time and more memory.
pub fn building(options: &Options) -> Result<()> {
    print_header(&["Mesh", "Triangles", "Throng, ms", "Rapier, ms", "Throng, MB", "Rapier, MB"]);
    for job in options.jobs(Task::Build, &[("waves", 1_000_000)]) {
        let (vertices, triangles) = job.mesh();
        let mut theirs = || {
            let start = Instant::now();
            let mesh =
                TriMesh::new(vertices.iter().map(|&vertex| vertex.into()).collect(), triangles.clone());
            Frame { time: start.elapsed(), result: [mesh.expect("it is valid").heap_memory_size() as u64, 0] }
        };
        let frames =
            race(&mut [&mut options.throng(&job)? as &mut dyn Contender, &mut theirs], BUILDS, |_, _| true);
        let times = frames.iter().map(|frames| BUILDS.summarise(frames).mean);
        let megabytes = frames.iter().map(|frames| frames[0].result[0] as f64 / 1e6);
        print_row(&job, &times.chain(megabytes).map(figure).collect::<Vec<_>>());
    }
    Ok(())
}
