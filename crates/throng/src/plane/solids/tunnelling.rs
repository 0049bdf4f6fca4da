//! The last guard against passing through: after the move, a body whose path crossed something goes
//! back to where it met it. It keeps its velocity, so the next step's contact does the rest.

use std::ops::ControlFlow;

use throng_exec::{List, Scratch, at_least, greater, lesser};
use throng_pairs::Aabb;

use super::{
    Mover,
    path::{CORE, Path, Touch},
};
use crate::{
    StepStats,
    dimension::Pose,
    math,
    plane::{
        Plane,
        hull::{Hull, Point, between, narrow, toward, widen},
        times,
    },
    state::{Part, Probe, State},
    step::solids::Pace,
};

const COLLIDERS_PER_JOB: usize = 1024;

#[derive(Clone, Copy)]
struct Stop {
    body: u32,
    /// Of the step.
    share: f32,
    /// Of the body's origin.
    position: [f32; 2],
}

#[derive(Default)]
struct Findings {
    stops: List<Stop>,
    checked: usize,
}

#[derive(Default)]
pub(super) struct Guard {
    /// For each moving body's row, the way out of a static solid that it started deep in, or zero.
    pub ways_out: Scratch<[f32; 2]>,
    findings: Vec<Findings>,
    stops: List<Stop>,
}

impl Guard {
    /// The probes must still be where the step started.
    pub fn check(
        &mut self,
        pace: Pace,
        state: &mut State<2, Plane>,
        movers: &[Mover],
        stats: &mut StepStats,
    ) {
        let jobs = movers[..movers.len() - 1].chunks(COLLIDERS_PER_JOB);
        let findings: &mut [Findings] = at_least(&mut self.findings, jobs.len());
        pace.crew.each(findings.iter_mut().zip(jobs).enumerate(), |(job, (findings, movers))| {
            findings.stops.clear();
            findings.checked = 0;
            for (row, mover) in
                (job * COLLIDERS_PER_JOB..).zip(movers).filter(|(_, mover)| mover.side.is_dynamic())
            {
                let way_out: [f32; 2] = self.ways_out[mover.side.row()];
                if way_out != [0.0; 2] || !is_slow_ball(state, row, mover) {
                    findings.follow(state, row, mover, way_out, pace.dt);
                }
            }
            findings.stops.settle();
        });
        self.stops.clear();
        findings.iter().for_each(|findings| self.stops.extend_from_slice(&findings.stops));
        stats.paths_checked = findings.iter().map(|findings| findings.checked).sum();
        self.stops.settle();

        self.stops
            .sort_unstable_by_key(|stop| (stop.body, stop.share.to_bits(), stop.position.map(f32::to_bits)));
        self.stops.dedup_by_key(|stop| stop.body);
        for &Stop { body, share, position } in self.stops.iter() {
            let row: usize = state.bodies.pool.row(body);
            let (pack, lane) = state.bodies.pack(row);
            // Gravity had that much less time to act, or each bounce would gain energy.
            let unspent: [f32; 2] =
                math::scale(state.gravity, pack.gravity_scale.get(lane) * (1.0 - share) * pace.dt);
            let (course, lane) = state.bodies.course_mut(row);
            let velocity: [f32; 2] = math::sub(course.velocity.get(lane), unspent);
            course.position.set(lane, position);
            if velocity.iter().all(|part| part.is_finite()) {
                course.velocity.set(lane, velocity);
            }
        }
    }
}

/// The commonest case, at the least cost.
#[inline]
fn is_slow_ball(state: &State<2, Plane>, row: usize, mover: &Mover) -> bool {
    let (probe, (course, lane)) = (&state.colliders.probes[row], state.bodies.course(mover.side.row()));
    let travel: [f32; 2] = math::sub(course.position.get(lane), probe.center);
    probe.has(Probe::<2>::PLAIN) & (math::dot(travel, travel) <= CORE * CORE * probe.radius * probe.radius)
}

impl Findings {
    fn follow(&mut self, state: &State<2, Plane>, row: usize, mover: &Mover, way_out: [f32; 2], dt: f32) {
        let State { bodies, colliders, .. } = state;
        let (probe, part): (&Probe<2>, &Part<2, Plane>) = (&colliders.probes[row], &colliders.parts[row]);
        let ((course, lane), (pack, _)) = (bodies.course(mover.side.row()), bodies.pack(mover.side.row()));
        let body: Pose<2, Plane> =
            Pose { position: course.position.get(lane), rotation: pack.rotation.get(lane) };
        let (end, (center, inner)) = match probe.has(Probe::<2>::PLAIN) {
            true => (body, ([0.0; 2], probe.radius)),
            false => (body.then(part.offset), part.shape.core()),
        };
        let travel: [f32; 2] = math::sub(end.position, probe.center);
        // A shape that lies off its origin can also get somewhere by turning.
        let leeway: f32 = CORE * inner - if center == [0.0; 2] { 0.0 } else { mover.swing };
        let is_slow = |way: [f32; 2]| -> bool { leeway > 0.0 && math::dot(way, way) <= leeway * leeway };
        if is_slow(travel) && way_out == [0.0; 2] || !probe.has(Probe::<2>::SOLID) {
            return;
        }
        // The shortest way out of something thin may be through it.
        let pushed_out: f32 = 1.5 * state.tolerances.push_speed * dt;
        if math::dot(travel, way_out) > 0.0 && math::dot(travel, travel) <= pushed_out * pushed_out {
            return;
        }
        self.checked += 1;
        let slot: u32 = colliders.owners[row];
        // A bullet that went as expected has had a contact with all in its way.
        let has_strayed: bool = !is_slow(math::sub(travel, mover.travel())) && bodies.pool[slot].bullet;
        let start: Point = toward(widen(probe.center), widen(times(mover.rotation, center)), 1.0);
        let way: Point = between(start, widen(end.point(center)));
        if !has_strayed && !is_near_rest(state, row, travel, !probe.is_ball()) {
            return;
        }
        let from_origin: Point = widen(times(end.rotation, center));
        let whole: Hull<'_> = Hull::new(&part.shape, Pose { position: [0.0; 2], ..end })
            .moved(between(from_origin, start), 1.0);
        let path = Path { whole, start, way, membership: colliders.memberships[row] };
        let trees = [Some(&colliders.tree), has_strayed.then(|| state.lookups()[0].tree)];
        let touches = trees.into_iter().flatten().filter_map(|tree| path.first_touch(state, tree));
        if let Some(Touch { share, center: stop, .. }) = touches.reduce(Touch::earlier) {
            let from_body: Point = widen(times(body.rotation, part.offset.point(center)));
            let position: [f32; 2] = narrow(between(from_body, stop));
            self.stops.push(Stop { body: slot, share: share as f32, position });
        }
    }
}

/// Whether any resting collider is near the path of a row, whose box holds where it started.
fn is_near_rest(state: &State<2, Plane>, row: usize, travel: [f32; 2], is_turned: bool) -> bool {
    let Aabb { min, max } = state.colliders.boxes[row];
    // However it has turned, it is within its own size of that box moved on.
    let pad: f32 = if is_turned { lesser((max[0] - min[0]) + (max[1] - min[1]), f32::MAX) } else { 0.0 };
    let path = Aabb {
        min: [0, 1].map(|axis| greater(min[axis] + lesser(travel[axis], 0.0) - pad, f32::MIN)),
        max: [0, 1].map(|axis| lesser(max[axis] + greater(travel[axis], 0.0) + pad, f32::MAX)),
    };
    let mut is_near: bool = false;
    let search = state.colliders.tree.overlapping(&path, |_| {
        is_near = true;
        ControlFlow::Break(())
    });
    search.expect("a world's boxes are valid");
    is_near
}
