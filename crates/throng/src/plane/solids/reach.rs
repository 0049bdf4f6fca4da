//! Placing the moving colliders before a step, with boxes around all that they may reach in it.

use throng_exec::{Scratch, greater, lesser};
use throng_pairs::Aabb;

use crate::{
    check::MAX_LENGTH,
    math,
    plane::{Plane, times},
    state::{Colliders, Probe, Roles, State, Zone},
    step::solids::{Pace, Side},
};

const COLLIDERS_PER_JOB: usize = 1024;

/// A dynamic collider looks at most this many of its widths ahead, or a fast crowd would pair with all of
/// itself. Beyond that, only static solids stop it. But while there are bullets, which must meet all that
/// crosses their paths, there is no limit.
const WIDTHS_AHEAD: f32 = 2.0;

/// What a collider is expected to do in the step.
#[derive(Clone, Copy)]
pub(in crate::plane) struct Mover {
    /// How far its origin travels, then the way from its body's centre of mass to its origin.
    pub motion: [f32; 4],
    /// How much farther its turning can take any part of it.
    pub swing: f32,
    pub side: Side,
    /// As the step starts.
    pub rotation: [f32; 2],
}

impl Mover {
    pub fn travel(&self) -> [f32; 2] {
        [self.motion[0], self.motion[1]]
    }
}

impl Default for Mover {
    fn default() -> Self {
        Self { motion: [0.0; 4], swing: 0.0, side: Side::RESTING, rotation: [1.0, 0.0] }
    }
}

/// Returns a mover for each moving row, and then one for all that rest.
pub(super) fn look_ahead<'a>(
    Pace { crew, dt, .. }: Pace,
    state: &mut State<2, Plane>,
    movers: &'a mut Scratch<Mover>,
) -> &'a [Mover] {
    let State { bodies, colliders, tolerances, .. } = state;
    let moving: usize = colliders.zones.rows(Zone::Moving).len();
    let movers: &mut [Mover] = movers.room(moving + 1);
    movers[moving] = Mover::default();
    let Colliders { parts, probes, owners, frames, boxes, memberships, .. } = colliders;
    let frames = frames.chunks_mut(COLLIDERS_PER_JOB).chain(std::iter::repeat_with(Default::default));
    let jobs = (movers[..moving].chunks_mut(COLLIDERS_PER_JOB))
        .zip(probes.chunks_mut(COLLIDERS_PER_JOB).zip(boxes.chunks_mut(COLLIDERS_PER_JOB)))
        .zip(frames);
    crew.each(jobs.enumerate(), |(job, ((movers, (probes, boxes)), frames))| {
        for (index, (mover, (probe, bounds))) in
            movers.iter_mut().zip(probes.iter_mut().zip(boxes)).enumerate()
        {
            let row: usize = job * COLLIDERS_PER_JOB + index;
            let (body, body_row): (u32, usize) = (owners[row], bodies.pool.row(owners[row]));
            let ((course, lane), (pack, _)) = (bodies.course(body_row), bodies.pack(body_row));
            let turn: f32 = pack.spin.get(lane) * dt;
            let (mut arm, mut swing): ([f32; 2], f32) = (math::sub([0.0; 2], pack.center.get(lane)), 0.0);
            let mut rotation: [f32; 2] = pack.rotation.get(lane);
            let Aabb { min, max } = if probe.has(Probe::<2>::PLAIN) {
                probe.center = course.position.get(lane);
                Aabb::around(probe.center, [probe.radius; 2])
            } else {
                let placed: Aabb<2> = parts[row].place(bodies.pose(body), probe, frames.get_mut(index));
                (arm, rotation) =
                    (math::add(arm, parts[row].offset.position), times(rotation, parts[row].offset.rotation));
                let far: [f32; 2] = [0, 1].map(|axis| {
                    greater(placed.max[axis] - probe.center[axis], probe.center[axis] - placed.min[axis])
                });
                swing =
                    if probe.is_ball() { 0.0 } else { lesser(turn.abs(), 1.0) * math::dot(far, far).sqrt() };
                placed
            };
            let arm: [f32; 2] = times(pack.rotation.get(lane), arm);
            let travel: [f32; 2] =
                math::add(math::scale(course.velocity.get(lane), dt), [-arm[1] * turn, arm[0] * turn])
                    .map(|part| lesser(greater(part, -MAX_LENGTH), MAX_LENGTH));
            let side = Side::moving(body_row, memberships[row].filter.roles.has(Roles::DYNAMIC));
            *mover = Mover { motion: [travel[0], travel[1], arm[0], arm[1]], swing, side, rotation };

            let (limit, farthest) = (
                WIDTHS_AHEAD * greater(max[0] - min[0], max[1] - min[1]),
                greater(travel[0].abs(), travel[1].abs()),
            );
            let is_cut: bool = farthest > limit && side.is_dynamic() && bodies.bullets == 0;
            let ahead: [f32; 2] = if is_cut { math::scale(travel, limit / farthest) } else { travel };
            let pad: f32 = swing + 0.5 * tolerances.margin;
            for axis in 0..2 {
                bounds.min[axis] = min[axis] + (lesser(ahead[axis], 0.0) - pad);
                bounds.max[axis] = max[axis] + (greater(ahead[axis], 0.0) + pad);
            }
        }
    });
    movers
}
