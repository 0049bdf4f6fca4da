//! Deciding whether a collider needs a sweep, and against which solids. The cheapest tests come first.

use std::{array, ops::ControlFlow};

use throng_exec::{List, greater, lesser};
use throng_pairs::Aabb;

use super::time_of_impact::{Sweep, TimeOfImpact};
use crate::{
    broad::PredictedMotion,
    geometry::Convex,
    math::{
        self, Pose,
        vector64::{add_scaled, between, to_f32, to_f64},
    },
    narrow::ManifoldKernels,
    state::{ColliderProxy, State},
};

/// A body that leaves an overlap at up to this multiple of the maximum push speed is being pushed out by the
/// solver.
const PUSH_SPEED_MARGIN: f32 = 1.5;

/// Where a body must be moved back to.
#[derive(Clone, Copy)]
pub(super) struct Impact<const N: usize> {
    /// The body's slot.
    pub body: u32,
    /// The time of impact, as a fraction of the step.
    pub fraction: f32,
    /// The position of the body's origin at the impact.
    pub position: [f32; N],
}

/// What one job's sweeps found.
#[derive(Default)]
pub(super) struct SweepResults<const N: usize> {
    pub impacts: List<Impact<N>>,
    pub paths_checked: usize,
}

/// A quick test for the commonest case: the collider in `row` is centred on its body, and has moved too
/// little to pass through anything.
#[inline(always)]
pub(super) fn is_clearly_slow<const N: usize, D: ManifoldKernels<N>>(
    state: &State<N, D>,
    row: usize,
    motion: &PredictedMotion<N>,
) -> bool {
    let proxy = &state.colliders.proxies[row];
    let (hot, lane) = state.bodies.hot(motion.body_ref().row());
    let displacement = math::sub(hot.position.get(lane), proxy.center);
    proxy.has(ColliderProxy::<N>::CENTERED) & motion.is_safe_translation(displacement)
}

impl<const N: usize> SweepResults<N> {
    /// Sweeps the collider in `row` if it may have tunnelled, and records its first impact. `exit_normal` is
    /// zero unless its body started deep inside a resting solid.
    pub fn check_collider<D: ManifoldKernels<N>>(
        &mut self,
        state: &State<N, D>,
        row: usize,
        motion: &PredictedMotion<N>,
        exit_normal: [f32; N],
        had_contact: bool,
        dt: f32,
    ) {
        let State { bodies, colliders, .. } = state;
        let proxy = &colliders.proxies[row];
        let local = &colliders.shapes[row];
        let (hot, lane) = bodies.hot(motion.body_ref().row());
        let (cold, _) = bodies.cold(motion.body_ref().row());
        let body_pose = Pose::<N, D> { position: hot.position.get(lane), rotation: cold.rotation.get(lane) };
        // `local_center` is the centre of the collider's inner shape, in the collider's own frame.
        let (end_pose, local_center) = if proxy.has(ColliderProxy::<N>::CENTERED_BALL) {
            (body_pose, [0.0; N])
        } else {
            (body_pose.then(local.offset), D::inner_ball(&local.shape).0)
        };
        let displacement = math::sub(end_pose.position, proxy.center);
        if motion.is_safe_translation(displacement) && exit_normal == [0.0; N]
            || !proxy.has(ColliderProxy::<N>::SOLID)
        {
            return;
        }

        // A body that the solver is pushing out is left alone, as the shortest way out of a thin solid may
        // lead through it.
        let max_push = PUSH_SPEED_MARGIN * state.tolerances.max_push_speed * dt;
        if math::dot(displacement, exit_normal) > 0.0
            && math::dot(displacement, displacement) <= max_push * max_push
        {
            return;
        }
        self.paths_checked += 1;

        // A bullet that moved as predicted already had a speculative contact with every moving solid in its
        // path, so only one that deviated is swept against those. A shape with corners may also have
        // satisfied a contact by spinning away, while its centre flew on.
        let body = colliders.owners[row];
        let may_have_spun = had_contact && !proxy.is_ball();
        let is_stray_bullet = (may_have_spun
            || !motion.is_safe_translation(math::sub(displacement, motion.travel())))
            && bodies.pool[body].bullet;
        if !is_stray_bullet && !is_near_resting_collider(state, row, displacement, !proxy.is_ball()) {
            return;
        }

        let start = add_scaled(to_f64(proxy.center), to_f64(motion.inner_center), 1.0);
        let translation = between(start, to_f64(end_pose.point(local_center)));
        let center_offset = to_f64(D::rotate(end_pose.rotation, local_center));
        let hull = D::Hull::new(&local.shape, Pose { position: [0.0; N], ..end_pose })
            .moved(between(center_offset, start), 1.0);
        let sweep = Sweep::<N, D> { hull, start, translation, pair_filter: colliders.pair_filters[row] };

        let trees = [Some(&colliders.tree), is_stray_bullet.then(|| state.moving_tree().tree)];
        let impacts = trees.into_iter().flatten().filter_map(|tree| sweep.first_impact(state, tree));
        if let Some(TimeOfImpact { fraction, center, .. }) = impacts.reduce(TimeOfImpact::earlier) {
            let origin_to_center = to_f64(D::rotate(body_pose.rotation, local.offset.point(local_center)));
            let position = to_f32(between(origin_to_center, center));
            self.impacts.push(Impact { body, fraction: fraction as f32, position });
        }
    }
}

/// Whether the box of any static or sleeping collider overlaps the swept box of the collider in `row`. That
/// collider's own box must still contain its starting position.
fn is_near_resting_collider<const N: usize, D: ManifoldKernels<N>>(
    state: &State<N, D>,
    row: usize,
    displacement: [f32; N],
    rotation_matters: bool,
) -> bool {
    let Aabb { min, max } = state.colliders.boxes[row];
    // However the collider has rotated, it stays within its own size of the translated box.
    let margin = if rotation_matters { lesser(math::sum(math::sub(max, min)), f32::MAX) } else { 0.0 };
    let swept = Aabb {
        min: array::from_fn(|axis| greater(min[axis] + lesser(displacement[axis], 0.0) - margin, f32::MIN)),
        max: array::from_fn(|axis| lesser(max[axis] + greater(displacement[axis], 0.0) + margin, f32::MAX)),
    };
    let mut is_near = false;
    let search = state.colliders.tree.overlapping(&swept, |_| {
        is_near = true;
        ControlFlow::Break(())
    });
    search.expect("a world's boxes are valid");
    is_near
}
