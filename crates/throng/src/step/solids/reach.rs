//! Placing the moving colliders before a step, with boxes around all that they may reach in it.

use std::array;

use throng_exec::{Scratch, greater, lesser};
use throng_pairs::Aabb;

use super::Side;
use crate::{
    check::MAX_LENGTH,
    dimension::Dimension,
    lanes::Floats,
    math,
    state::{Colliders, Probe, Roles, State, Zone},
    step::Pace,
};

const COLLIDERS_PER_JOB: usize = 256;

/// A dynamic collider looks at most this many of its widths ahead, or a fast crowd would pair with all of
/// itself. Beyond that, only static solids stop it. But while there are bullets, which must meet all that
/// crosses their paths, there is no limit.
const WIDTHS_AHEAD: f32 = 2.0;

/// What a collider is expected to do in the step.
#[derive(Clone, Copy)]
pub(crate) struct Mover<const N: usize, D: Dimension<N>> {
    /// How far its origin travels, then the way from its body's centre of mass to its origin.
    pub motion: D::Motion,
    /// How much farther its turning can take any part of it.
    pub swing: f32,
    pub side: Side,
    /// As the step starts.
    pub rotation: D::Rotation,
}

impl<const N: usize, D: Dimension<N>> Mover<N, D> {
    pub fn travel(&self) -> [f32; N] {
        Floats::first_of(self.motion.floats())
    }
}

impl<const N: usize, D: Dimension<N>> Default for Mover<N, D> {
    fn default() -> Self {
        Self { motion: Floats::ZERO, swing: 0.0, side: Side::RESTING, rotation: D::IDENTITY }
    }
}

/// Returns a mover for each moving row, and then one for all that rest.
pub(super) fn look_ahead<'a, const N: usize, D: Dimension<N>>(
    Pace { crew, dt, .. }: Pace,
    state: &mut State<N, D>,
    movers: &'a mut Scratch<Mover<N, D>>,
) -> &'a [Mover<N, D>] {
    let State { bodies, colliders, tolerances, .. } = state;
    let moving: usize = colliders.zones.rows(Zone::Moving).len();
    let movers: &mut [Mover<N, D>] = movers.room(moving + 1);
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
    crew.each(jobs.enumerate(), |(job, ((movers, (probes, boxes)), frames))| {
        for (index, (mover, (probe, bounds))) in
            movers.iter_mut().zip(probes.iter_mut().zip(boxes)).enumerate()
        {
            let row: usize = job * COLLIDERS_PER_JOB + index;
            let (body, body_row): (u32, usize) = (owners[row], bodies.pool.row(owners[row]));
            let ((course, lane), (pack, _)) = (bodies.course(body_row), bodies.pack(body_row));
            let turn: D::Spin = pack.spin.get(lane).scaled(dt);
            let (mut arm, mut swing): ([f32; N], f32) = (math::sub([0.0; N], pack.center.get(lane)), 0.0);
            let mut rotation: D::Rotation = pack.rotation.get(lane);
            let Aabb { min, max } = if probe.has(Probe::<N>::PLAIN) {
                probe.center = course.position.get(lane);
                Aabb::around(probe.center, [probe.radius; N])
            } else {
                let placed: Aabb<N> = parts[row].place(bodies.pose(body), probe, frames.get_mut(index));
                (arm, rotation) = (
                    math::add(arm, parts[row].offset.position),
                    D::compose(rotation, parts[row].offset.rotation),
                );
                let far: [f32; N] = array::from_fn(|axis| {
                    greater(placed.max[axis] - probe.center[axis], probe.center[axis] - placed.min[axis])
                });
                let angle: f32 = turn.floats().iter().map(|part| part * part).sum::<f32>().sqrt();
                swing = if probe.is_ball() { 0.0 } else { lesser(angle, 1.0) * math::dot(far, far).sqrt() };
                placed
            };
            let arm: [f32; N] = D::rotate(pack.rotation.get(lane), arm);
            let travel: [f32; N] = math::add(math::scale(course.velocity.get(lane), dt), D::swirl(turn, arm))
                .map(|part| lesser(greater(part, -MAX_LENGTH), MAX_LENGTH));
            let side = Side::moving(body_row, memberships[row].filter.roles.has(Roles::DYNAMIC));
            *mover = Mover { motion: Floats::ZERO, swing, side, rotation };
            mover.motion.floats_mut()[..2 * N].copy_from_slice([travel, arm].as_flattened());

            let (limit, farthest) = (
                WIDTHS_AHEAD * math::sub(max, min).into_iter().fold(0.0, greater),
                travel.map(f32::abs).into_iter().fold(0.0, greater),
            );
            let is_cut: bool = farthest > limit && side.is_dynamic() && bodies.bullets == 0;
            let ahead: [f32; N] = if is_cut { math::scale(travel, limit / farthest) } else { travel };
            let pad: f32 = swing + 0.5 * tolerances.margin;
            for axis in 0..N {
                bounds.min[axis] = min[axis] + (lesser(ahead[axis], 0.0) - pad);
                bounds.max[axis] = max[axis] + (greater(ahead[axis], 0.0) + pad);
            }
        }
    });
    movers
}
