//! Placing the moving colliders where their bodies now are.

use throng_exec::Crew;
use throng_pairs::Aabb;

use crate::{
    dimension::Dimension,
    state::{Bodies, Colliders, Zone},
};

const COLLIDERS_PER_JOB: usize = 2048;

pub(super) fn place_moving<const N: usize, D: Dimension<N>>(
    crew: Crew,
    bodies: &Bodies<N, D>,
    colliders: &mut Colliders<N, D>,
) {
    let moving: usize = colliders.zones.rows(Zone::Moving).len();
    let jobs = (colliders.parts[..moving].chunks(COLLIDERS_PER_JOB))
        .zip(colliders.probes.chunks_mut(COLLIDERS_PER_JOB))
        .zip(colliders.rotations.chunks_mut(COLLIDERS_PER_JOB))
        .zip(colliders.boxes.chunks_mut(COLLIDERS_PER_JOB));
    crew.each(jobs, |(((parts, probes), rotations), boxes)| {
        for (((part, probe), rotation), bounds) in parts.iter().zip(probes).zip(rotations).zip(boxes) {
            if probe.plain {
                let (pack, lane) = bodies.at(bodies.pool.row(probe.body));
                probe.center = pack.position.get(lane);
                *bounds = Aabb::around(probe.center, [probe.radius; N]);
            } else {
                (probe.center, *rotation, *bounds) = part.place(bodies.pose(probe.body));
            }
        }
    });
}
