//! Placing the moving colliders before a step, with boxes around all that they may reach in it.

use std::array;

use throng_exec::{LANES, Scratch, greater, lesser};
use throng_pairs::Aabb;

use super::path::CORE;
use crate::{
    check::MAX_LENGTH,
    dimension::{Dimension, Pose},
    lanes::Floats,
    math,
    state::{Colliders, Course, Pack, Part, Probe, Roles, State, Zone},
    step::Pace,
    step::narrow::{Mover, Side},
};

const COLLIDERS_PER_JOB: usize = 256;

/// A dynamic collider looks at most this many of its widths ahead, or a fast crowd would pair with all of
/// itself. Beyond that, only static solids stop it. But while there are bullets, which must meet all that
/// crosses their paths, there is no limit.
const WIDTHS_AHEAD: f32 = 2.0;

/// Returns a mover for each moving row, and then one for all that rest.
pub(super) fn look_ahead<'a, const N: usize, D: Dimension<N>>(
    Pace { workers, dt, .. }: Pace,
    state: &mut State<N, D>,
    movers: &'a mut Scratch<Mover<N>>,
) -> &'a [Mover<N>] {
    let State { bodies, colliders, tolerances, .. } = state;
    let moving: usize = colliders.zones.rows(Zone::Moving).len();
    let movers: &mut [Mover<N>] = movers.room(moving + 1);
    movers[moving] = Mover::default();
    let Colliders { parts, probes, owners, frames, boxes, memberships, .. } = colliders;
    let frames = frames
        .front_mut(moving)
        .chunks_mut(COLLIDERS_PER_JOB)
        .chain(std::iter::repeat_with(Default::default));
    let jobs = (movers[..moving].chunks_mut(COLLIDERS_PER_JOB))
        .zip(
            probes
                .front_mut(moving)
                .chunks_mut(COLLIDERS_PER_JOB)
                .zip(boxes.front_mut(moving).chunks_mut(COLLIDERS_PER_JOB)),
        )
        .zip(frames);
    workers.each(jobs.enumerate(), |(job, ((movers, (probes, boxes)), frames))| {
        let (first, len): (usize, usize) = (job * COLLIDERS_PER_JOB, movers.len());
        let (row_of, courses, packs): (_, &[Course<N>], &[Pack<N, D>]) =
            (bodies.pool.rows(), &bodies.courses, &bodies.packs);
        let (parts, owners, memberships) =
            (&parts[first..][..len], &owners[first..][..len], &memberships[first..][..len]);
        let (probes, boxes) = (&mut probes[..len], &mut boxes[..len]);
        for index in 0..len {
            let (part, probe): (&Part<N, D>, &mut Probe<N>) = (&parts[index], &mut probes[index]);
            let row = row_of(owners[index]) as usize;
            let (course, pack, lane) = (&courses[row / LANES], &packs[row / LANES], row % LANES);
            let body: Pose<N, D> =
                Pose { position: course.position.get(lane), rotation: pack.rotation.get(lane) };
            let turn: D::Spin = pack.spin.get(lane).scaled(dt);
            let (mut arm, mut swing): ([f32; N], f32) = (math::sub([0.0; N], pack.center.get(lane)), 0.0);
            let (mut core, mut leeway): ([f32; N], f32) = ([0.0; N], CORE * probe.radius);
            let Aabb { min, max } = if probe.has(Probe::<N>::PLAIN) {
                probe.center = body.position;
                Aabb::around(probe.center, [probe.radius; N])
            } else {
                let placed: Aabb<N> = part.place(body, probe, frames.get_mut(index));
                arm = math::add(arm, part.offset.position);
                let far: [f32; N] = array::from_fn(|axis| {
                    greater(placed.max[axis] - probe.center[axis], probe.center[axis] - placed.min[axis])
                });
                swing = if probe.is_ball() {
                    0.0
                } else {
                    lesser(turn.length(), 1.0) * math::dot(far, far).sqrt()
                };
                let (center, inner): ([f32; N], f32) = D::core(&part.shape);
                leeway = CORE * inner;
                // A shape that lies off its origin can also get somewhere by turning.
                if center != [0.0; N] {
                    (core, leeway) = (D::rotate(body.then(part.offset).rotation, center), leeway - swing);
                }
                placed
            };
            let mut travel: [f32; N] = math::scale(course.velocity.get(lane), dt);
            if arm != [0.0; N] {
                arm = D::rotate(body.rotation, arm);
                travel = math::add(travel, D::swirl(turn, arm));
            }
            let travel: [f32; N] = travel.map(|part| lesser(greater(part, -MAX_LENGTH), MAX_LENGTH));
            let side = Side::moving(row, memberships[index].filter.roles.has(Roles::DYNAMIC));
            movers[index] = Mover::new([travel, arm], swing, side, core, leeway);

            let (limit, farthest) = (
                WIDTHS_AHEAD * math::sub(max, min).into_iter().fold(0.0, greater),
                travel.map(f32::abs).into_iter().fold(0.0, greater),
            );
            let is_cut: bool = farthest > limit && side.is_dynamic() && bodies.bullets == 0;
            let ahead: [f32; N] = if is_cut { math::scale(travel, limit / farthest) } else { travel };
            let pad: f32 = swing + 0.5 * tolerances.margin;
            for axis in 0..N {
                boxes[index].min[axis] = min[axis] + (lesser(ahead[axis], 0.0) - pad);
                boxes[index].max[axis] = max[axis] + (greater(ahead[axis], 0.0) + pad);
            }
        }
    });
    movers
}
