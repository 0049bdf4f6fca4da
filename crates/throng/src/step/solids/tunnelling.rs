//! The last guard against passing through: after the move, a body whose path crossed something goes
//! back to where it met it. It keeps its velocity, so the next step's contact does the rest.

use std::{array, ops::ControlFlow};

use throng_exec::{List, at_least, greater, lesser};
use throng_pairs::Aabb;

use super::path::{Path, Touch};
use crate::{
    StepStats,
    convex::{Convex, Point, between, narrow, toward, widen},
    dimension::{Dimension, Pose},
    math,
    state::{NONE, Part, Probe, State},
    step::Pace,
    step::{narrow::Mover, solver::Tiling},
};

const COLLIDERS_PER_JOB: usize = 512;

#[derive(Clone, Copy)]
struct Stop<const N: usize> {
    body: u32,
    /// Of the step.
    share: f32,
    /// Of the body's origin.
    position: [f32; N],
}

#[derive(Default)]
struct Findings<const N: usize> {
    stops: List<Stop<N>>,
    checked: usize,
}

#[derive(Default)]
pub(super) struct Guard<const N: usize> {
    /// For each moving body's row, the way out of a static solid that it started deep in, or zero.
    pub ways_out: List<[f32; N]>,
    findings: Vec<Findings<N>>,
    stops: List<Stop<N>>,
}

impl<const N: usize> Guard<N> {
    /// The probes must still be where the step started. There is a `tiling` if anything was solved.
    pub fn check<D: Dimension<N>>(
        &mut self,
        pace: Pace,
        state: &mut State<N, D>,
        movers: &[Mover<N>],
        tiling: Option<&Tiling<N>>,
        stats: &mut StepStats,
    ) {
        let jobs = movers[..movers.len() - 1].chunks(COLLIDERS_PER_JOB);
        let findings: &mut [Findings<N>] = at_least(&mut self.findings, jobs.len());
        pace.workers.each(findings.iter_mut().zip(jobs).enumerate(), |(job, (findings, movers))| {
            findings.stops.clear();
            findings.checked = 0;
            for (row, mover) in
                (job * COLLIDERS_PER_JOB..).zip(movers).filter(|(_, mover)| mover.side().is_dynamic())
            {
                let way_out: [f32; N] = self.ways_out[mover.side().row()];
                if way_out != [0.0; N] || !is_plainly_slow(state, row, mover) {
                    let is_solved: bool =
                        tiling.is_some_and(|tiling| tiling.places()[mover.side().row()] != NONE);
                    findings.follow(state, row, mover, way_out, is_solved, pace.dt);
                }
            }
            findings.stops.settle();
        });
        self.stops.clear();
        findings.iter().for_each(|findings| self.stops.extend_from_slice(&findings.stops));
        stats.paths_checked = findings.iter().map(|findings| findings.checked).sum();
        self.stops.settle();

        // Adding zero clears the sign of a zero, on which no result may depend.
        let bits = |x: f32| (x + 0.0).to_bits();
        self.stops.sort_unstable_by_key(|stop| (stop.body, bits(stop.share), stop.position.map(bits)));
        self.stops.dedup_by_key(|stop| stop.body);
        for &Stop { body, share, position } in self.stops.iter() {
            let row: usize = state.bodies.pool.row(body);
            let (pack, lane) = state.bodies.pack(row);
            // Gravity had that much less time to act, or each bounce would gain energy.
            let unspent: [f32; N] =
                math::scale(state.gravity, pack.gravity_scale.get(lane) * (1.0 - share) * pace.dt);
            let (course, lane) = state.bodies.course_mut(row);
            let velocity: [f32; N] = math::sub(course.velocity.get(lane), unspent);
            course.position.set(lane, position);
            if velocity.iter().all(|part| part.is_finite()) {
                course.velocity.set(lane, velocity);
            }
        }
    }
}

/// The commonest case, at the least cost.
#[inline(always)]
fn is_plainly_slow<const N: usize, D: Dimension<N>>(
    state: &State<N, D>,
    row: usize,
    mover: &Mover<N>,
) -> bool {
    let (probe, (course, lane)) = (&state.colliders.probes[row], state.bodies.course(mover.side().row()));
    let travel: [f32; N] = math::sub(course.position.get(lane), probe.center);
    probe.has(Probe::<N>::CENTERED) & mover.is_short(travel)
}

impl<const N: usize> Findings<N> {
    fn follow<D: Dimension<N>>(
        &mut self,
        state: &State<N, D>,
        row: usize,
        mover: &Mover<N>,
        way_out: [f32; N],
        is_solved: bool,
        dt: f32,
    ) {
        let State { bodies, colliders, .. } = state;
        let (probe, part): (&Probe<N>, &Part<N, D>) = (&colliders.probes[row], &colliders.parts[row]);
        let ((course, lane), (pack, _)) =
            (bodies.course(mover.side().row()), bodies.pack(mover.side().row()));
        let body: Pose<N, D> =
            Pose { position: course.position.get(lane), rotation: pack.rotation.get(lane) };
        let (end, center): (Pose<N, D>, [f32; N]) = match probe.has(Probe::<N>::PLAIN) {
            true => (body, [0.0; N]),
            false => (body.then(part.offset), D::core(&part.shape).0),
        };
        let travel: [f32; N] = math::sub(end.position, probe.center);
        if mover.is_short(travel) && way_out == [0.0; N] || !probe.has(Probe::<N>::SOLID) {
            return;
        }
        // The shortest way out of something thin may be through it.
        let pushed_out: f32 = 1.5 * state.tolerances.push_speed * dt;
        if math::dot(travel, way_out) > 0.0 && math::dot(travel, travel) <= pushed_out * pushed_out {
            return;
        }
        self.checked += 1;
        let slot: u32 = colliders.owners[row];
        // A bullet that went as expected has had a contact with all in its way. But a corner can obey its
        // contact by spinning away, while the middle flies on.
        let may_have_spun: bool = is_solved && !probe.is_ball();
        let has_strayed: bool =
            (may_have_spun || !mover.is_short(math::sub(travel, mover.travel()))) && bodies.pool[slot].bullet;
        let start: Point<N> = toward(widen(probe.center), widen(mover.core), 1.0);
        let way: Point<N> = between(start, widen(end.point(center)));
        if !has_strayed && !is_near_rest(state, row, travel, !probe.is_ball()) {
            return;
        }
        let from_origin: Point<N> = widen(D::rotate(end.rotation, center));
        let whole: D::Hull<'_> = D::Hull::new(&part.shape, Pose { position: [0.0; N], ..end })
            .moved(between(from_origin, start), 1.0);
        let path: Path<'_, N, D> = Path { whole, start, way, membership: colliders.memberships[row] };
        let trees = [Some(&colliders.tree), has_strayed.then(|| state.moving_lookup().tree)];
        let touches = trees.into_iter().flatten().filter_map(|tree| path.first_touch(state, tree));
        if let Some(Touch { share, center: stop, .. }) = touches.reduce(Touch::earlier) {
            let from_body: Point<N> = widen(D::rotate(body.rotation, part.offset.point(center)));
            let position: [f32; N] = narrow(between(from_body, stop));
            self.stops.push(Stop { body: slot, share: share as f32, position });
        }
    }
}

/// Whether any resting collider is near the path of a row, whose box holds where it started.
fn is_near_rest<const N: usize, D: Dimension<N>>(
    state: &State<N, D>,
    row: usize,
    travel: [f32; N],
    is_turned: bool,
) -> bool {
    let Aabb { min, max } = state.colliders.boxes[row];
    // However it has turned, it is within its own size of that box moved on.
    let pad: f32 = if is_turned { lesser(math::sum(math::sub(max, min)), f32::MAX) } else { 0.0 };
    let path = Aabb {
        min: array::from_fn(|axis| greater(min[axis] + lesser(travel[axis], 0.0) - pad, f32::MIN)),
        max: array::from_fn(|axis| lesser(max[axis] + greater(travel[axis], 0.0) + pad, f32::MAX)),
    };
    let mut is_near: bool = false;
    let search = state.colliders.tree.overlapping(&path, |_| {
        is_near = true;
        ControlFlow::Break(())
    });
    search.expect("a world's boxes are valid");
    is_near
}
