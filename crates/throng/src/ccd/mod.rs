//! The last guard against passing through: after the move, a body whose path crossed something goes
//! back to where it met it. It keeps its velocity, so the next step's contact does the rest.

mod time_of_impact;

use std::{array, ops::ControlFlow};

use throng_exec::{List, at_least, greater, lesser};
use throng_pairs::Aabb;

use self::time_of_impact::{Path, TimeOfImpact};

use crate::{
    base::{StepContext, StepStats},
    broad::{BodyRef, PredictedMotion, Predictions},
    geometry::Convex,
    math::{
        self, Pose,
        vector64::{Point, add_scaled, between, to_f32, to_f64},
    },
    narrow::{Manifold, ManifoldKernels, Manifolds},
    solver::{Solution, SolverKernels},
    state::{ColliderProxy, LocalShape, SolverSet, State},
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
pub(crate) struct ContinuousCollision<const N: usize> {
    /// For each moving body's row, the way out of a static solid that it started deep in, or zero.
    ways_out: List<[f32; N]>,
    findings: Vec<Findings<N>>,
    stops: List<Stop<N>>,
}

impl<const N: usize> ContinuousCollision<N> {
    /// Whether a step of `dt` seconds can move a solid through another.
    fn is_needed<D: ManifoldKernels<N>>(state: &State<N, D>, dt: f32) -> bool {
        state.colliders.role_counts.dynamic_solids > 0 && dt > 0.0
    }

    /// Notes the way out for each body that starts the step deep inside a resting solid.
    pub fn note_deep_contacts<D: ManifoldKernels<N>>(
        &mut self,
        state: &State<N, D>,
        Manifolds { constraints, manifolds }: Manifolds<'_, N, D>,
        dt: f32,
    ) {
        if !Self::is_needed(state, dt) {
            return;
        }
        let moving = state.bodies.sets.rows(SolverSet::Moving).len();
        self.ways_out.clear();
        self.ways_out.plan_for(moving);
        self.ways_out.resize(moving, [0.0; N]);
        for (constraint, manifold) in constraints.iter().zip(manifolds) {
            if constraint.is_buried() && constraint.sides.contains(&BodyRef::RESTING) {
                let side = usize::from(constraint.sides[0] == BodyRef::RESTING);
                self.ways_out[constraint.sides[side].row()] =
                    math::scale(manifold.normal(), [-1.0, 1.0][side]);
            }
        }
    }

    /// Moves each body that has passed through a solid back to where it first met that solid. The colliders' proxies must
    /// still be where the step started.
    pub fn stop_tunnelling<D: SolverKernels<N>>(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        predictions: &Predictions<N>,
        solution: Option<Solution<'_, N, D>>,
        stats: &mut StepStats,
    ) {
        if !Self::is_needed(state, context.dt) {
            return;
        }
        let motions = predictions.motions();
        let jobs = motions[..motions.len() - 1].chunks(COLLIDERS_PER_JOB);
        let findings: &mut [Findings<N>] = at_least(&mut self.findings, jobs.len());
        context.workers.each(findings.iter_mut().zip(jobs).enumerate(), |(job, (findings, motions))| {
            findings.stops.clear();
            findings.checked = 0;
            for (row, motion) in
                (job * COLLIDERS_PER_JOB..).zip(motions).filter(|(_, motion)| motion.side().is_dynamic())
            {
                let way_out: [f32; N] = self.ways_out[motion.side().row()];
                if way_out != [0.0; N] || !is_plainly_slow(state, row, motion) {
                    let is_solved: bool =
                        solution.is_some_and(|solution| solution.includes(motion.side().row()));
                    findings.follow(state, row, motion, way_out, is_solved, context.dt);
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
            let (cold, lane) = state.bodies.cold(row);
            // Gravity had that much less time to act, or each bounce would gain energy.
            let unspent: [f32; N] =
                math::scale(state.gravity, cold.gravity_scale.get(lane) * (1.0 - share) * context.dt);
            let (hot, lane) = state.bodies.hot_mut(row);
            let velocity: [f32; N] = math::sub(hot.velocity.get(lane), unspent);
            hot.position.set(lane, position);
            if velocity.iter().all(|part| part.is_finite()) {
                hot.velocity.set(lane, velocity);
            }
        }
    }
}

/// The commonest case, at the least cost.
#[inline(always)]
fn is_plainly_slow<const N: usize, D: ManifoldKernels<N>>(
    state: &State<N, D>,
    row: usize,
    motion: &PredictedMotion<N>,
) -> bool {
    let (proxy, (hot, lane)) = (&state.colliders.proxies[row], state.bodies.hot(motion.side().row()));
    let travel: [f32; N] = math::sub(hot.position.get(lane), proxy.center);
    proxy.has(ColliderProxy::<N>::CENTERED) & motion.is_short(travel)
}

impl<const N: usize> Findings<N> {
    fn follow<D: ManifoldKernels<N>>(
        &mut self,
        state: &State<N, D>,
        row: usize,
        motion: &PredictedMotion<N>,
        way_out: [f32; N],
        is_solved: bool,
        dt: f32,
    ) {
        let State { bodies, colliders, .. } = state;
        let (proxy, part): (&ColliderProxy<N>, &LocalShape<N, D>) =
            (&colliders.proxies[row], &colliders.shapes[row]);
        let ((hot, lane), (cold, _)) = (bodies.hot(motion.side().row()), bodies.cold(motion.side().row()));
        let body: Pose<N, D> = Pose { position: hot.position.get(lane), rotation: cold.rotation.get(lane) };
        let (end, center): (Pose<N, D>, [f32; N]) = match proxy.has(ColliderProxy::<N>::CENTERED_BALL) {
            true => (body, [0.0; N]),
            false => (body.then(part.offset), D::inner_ball(&part.shape).0),
        };
        let travel: [f32; N] = math::sub(end.position, proxy.center);
        if motion.is_short(travel) && way_out == [0.0; N] || !proxy.has(ColliderProxy::<N>::SOLID) {
            return;
        }
        // The shortest way out of something thin may be through it.
        let pushed_out: f32 = 1.5 * state.tolerances.max_push_speed * dt;
        if math::dot(travel, way_out) > 0.0 && math::dot(travel, travel) <= pushed_out * pushed_out {
            return;
        }
        self.checked += 1;
        let slot: u32 = colliders.owners[row];
        // A bullet that went as expected has had a contact with all in its way. But a corner can obey its
        // contact by spinning away, while the middle flies on.
        let may_have_spun: bool = is_solved && !proxy.is_ball();
        let has_strayed: bool = (may_have_spun || !motion.is_short(math::sub(travel, motion.travel())))
            && bodies.pool[slot].bullet;
        let start: Point<N> = add_scaled(to_f64(proxy.center), to_f64(motion.core), 1.0);
        let way: Point<N> = between(start, to_f64(end.point(center)));
        if !has_strayed && !is_near_rest(state, row, travel, !proxy.is_ball()) {
            return;
        }
        let from_origin: Point<N> = to_f64(D::rotate(end.rotation, center));
        let whole: D::Hull<'_> = D::Hull::new(&part.shape, Pose { position: [0.0; N], ..end })
            .moved(between(from_origin, start), 1.0);
        let path: Path<'_, N, D> = Path { whole, start, way, pair_filter: colliders.pair_filters[row] };
        let trees = [Some(&colliders.tree), has_strayed.then(|| state.moving_tree().tree)];
        let touches = trees.into_iter().flatten().filter_map(|tree| path.first_touch(state, tree));
        if let Some(TimeOfImpact { share, center: stop, .. }) = touches.reduce(TimeOfImpact::earlier) {
            let from_body: Point<N> = to_f64(D::rotate(body.rotation, part.offset.point(center)));
            let position: [f32; N] = to_f32(between(from_body, stop));
            self.stops.push(Stop { body: slot, share: share as f32, position });
        }
    }
}

/// Whether any resting collider is near the path of a row, whose box holds where it started.
fn is_near_rest<const N: usize, D: ManifoldKernels<N>>(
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
