//! Placing the moving colliders where their bodies now are.

use throng_exec::Workers;
use throng_pairs::Aabb;

use crate::{
    dimension::Dimension,
    state::{Bodies, Colliders, Probe, Zone},
};

const COLLIDERS_PER_JOB: usize = 2048;

pub(super) fn place_moving<const N: usize, D: Dimension<N>>(
    workers: Workers,
    bodies: &Bodies<N, D>,
    colliders: &mut Colliders<N, D>,
) {
    let moving: usize = colliders.zones.rows(Zone::Moving).len();
    let Colliders { parts, probes, owners, frames, boxes, .. } = colliders;
    let frames = frames
        .front_mut(moving)
        .chunks_mut(COLLIDERS_PER_JOB)
        .chain(std::iter::repeat_with(Default::default));
    let jobs = probes
        .front_mut(moving)
        .chunks_mut(COLLIDERS_PER_JOB)
        .zip(boxes.front_mut(moving).chunks_mut(COLLIDERS_PER_JOB))
        .zip(frames);
    workers.each(jobs.enumerate(), |(job, ((probes, boxes), frames))| {
        let first: usize = job * COLLIDERS_PER_JOB;
        for (index, ((probe, bounds), &body)) in
            probes.iter_mut().zip(boxes).zip(&owners[first..]).enumerate()
        {
            if probe.has(Probe::<N>::PLAIN) {
                let (course, lane) = bodies.course(bodies.pool.row(body));
                let center: [f32; N] = course.position.get(lane);
                (probe.center, *bounds) = (center, Aabb::around(center, [probe.radius; N]));
            } else {
                *bounds = parts[first + index].place(bodies.pose(body), probe, frames.get_mut(index));
            }
        }
    });
}
