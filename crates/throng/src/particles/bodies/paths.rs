//! Where the moving bodies are during each of the particles' sub-steps.

use std::{array, ops::ControlFlow};

use throng_exec::{List, Simd, greater, lesser};
use throng_pairs::{Aabb, BoxTree};

use super::coupled::{CoupledBody, Shift};
use crate::{
    base::Floats,
    math::{self, Pose},
    narrow::ManifoldKernels,
    particles::extent::{grown, union},
    state::{Bodies, Filter, NONE, Purpose, Roles, SolverSet, State},
};

/// A body at the start or the end of the step.
#[derive(Clone, Copy)]
pub(super) struct BodyState<const N: usize, D: ManifoldKernels<N>> {
    /// Of mass.
    pub center: [f32; N],
    pub rotation: D::Rotation,
    pub velocity: [f32; N],
    pub angular_velocity: D::Angular,
}

/// A body during a sub-step.
pub(in crate::particles) struct Moment<const N: usize, D: ManifoldKernels<N>> {
    /// At its start and at its end. The rest is as at the end.
    pub poses: [Pose<N, D>; 2],
    pub center: [f32; N],
    pub velocity: [f32; N],
    pub angular_velocity: D::Angular,
}

#[derive(Default)]
pub(in crate::particles) struct Paths<const N: usize, D: ManifoldKernels<N>> {
    /// The length of the step, in seconds.
    pub(super) dt: f32,
    /// The shares of the step at which the sub-step starts and ends.
    pub(super) times: [f32; 2],
    /// How far particles may move a body at rest off its path, and how far they may turn its rim.
    pub(super) leeway: f32,
    /// How far they may take any part of a sleeping body. Zero if there is none.
    pub sleepers_leeway: f32,
    /// A filter that meets whatever any particle does.
    pub particles: Filter,
    /// For each moving body.
    starts: List<BodyState<N, D>>,
    /// The row of each moving solid, and all that it may reach. The tree is of indexes into these.
    rows: List<u32>,
    boxes: List<(u32, Aabb<N>)>,
    tree: BoxTree<N>,
    pub(super) coupled_bodies: List<CoupledBody<N, D>>,
    /// For each body that is moving or asleep, its proxy or `NONE`.
    pub(super) coupled_index: Vec<u32>,
}

impl<const N: usize, D: ManifoldKernels<N>> BodyState<N, D> {
    pub fn of(bodies: &Bodies<N, D>, row: usize) -> Self {
        let ((hot, lane), (cold, _)) = (bodies.hot(row), bodies.cold(row));
        let pose: Pose<N, D> = Pose { position: hot.position.get(lane), rotation: cold.rotation.get(lane) };
        let (velocity, angular_velocity) = (hot.velocity.get(lane), cold.angular_velocity.get(lane));
        Self {
            center: pose.point(cold.center.get(lane)),
            rotation: pose.rotation,
            velocity,
            angular_velocity,
        }
    }

    /// A share of the way to `end`, on the parabola that a steady force would give.
    pub fn toward(&self, end: &Self, share: f32, dt: f32) -> Self {
        let gain: [f32; N] = math::sub(end.velocity, self.velocity);
        let center: [f32; N] =
            mix(self.center, end.center, share).plus_scaled(gain, share * (share - 1.0) * 0.5 * dt);
        let rotation: D::Rotation = mix(self.rotation, end.rotation, share);
        let length: f32 = rotation.length();
        let is_turning: bool = self.rotation != end.rotation && length > 1e-3;
        let rotation: D::Rotation = if is_turning { rotation.scaled(1.0 / length) } else { end.rotation };
        Self {
            center,
            rotation,
            velocity: mix(self.velocity, end.velocity, share),
            angular_velocity: mix(self.angular_velocity, end.angular_velocity, share),
        }
    }

    pub fn shifted(self, shift: &Shift<N, D>) -> Self {
        Self {
            center: math::add(self.center, shift.way),
            rotation: D::integrate_rotation(self.rotation, shift.turn),
            ..self
        }
    }
}

/// Exactly `to` at a share of 1, or if the two are the same.
fn mix<T: Floats>(from: T, to: T, share: f32) -> T {
    to.plus_scaled(from.plus_scaled(to, -1.0), 1.0 - share)
}

impl<const N: usize, D: ManifoldKernels<N>> Paths<N, D> {
    /// Call before the bodies move.
    pub fn note_starts(&mut self, bodies: &Bodies<N, D>) {
        self.starts.clear();
        self.starts.extend(bodies.sets.rows(SolverSet::Moving).map(|row| BodyState::of(bodies, row)));
        self.starts.settle();
    }

    /// Call after they have. Returns whether there may be a dynamic solid for particles to push.
    pub fn survey(&mut self, simd: Simd, state: &State<N, D>, dt: f32) -> bool {
        let State { bodies, colliders, tolerances, particles, .. } = state;
        (self.dt, self.leeway, self.particles) =
            (dt, 0.5 * tolerances.speculative_distance, particles.filter());
        let has_sleepers: bool = !bodies.sets.rows(SolverSet::Sleeping).is_empty();
        self.sleepers_leeway = if has_sleepers { 2.0 * self.leeway } else { 0.0 };
        self.rows.clear();
        self.boxes.clear();
        let mut may_push: bool = has_sleepers;
        for row in colliders.sets.rows(SolverSet::Moving) {
            let filter: Filter = colliders.pair_filters[row].filter;
            if filter.meets(self.particles, Purpose::Contacts) {
                let is_dynamic: bool = filter.roles.has(Roles::DYNAMIC);
                let bounds: Aabb<N> = self.swept(
                    bodies,
                    bodies.pool.row(colliders.owners[row]),
                    state.placed_bounds(row),
                    is_dynamic,
                );
                self.boxes.push((self.rows.len() as u32, bounds));
                self.rows.push(row as u32);
                may_push |= is_dynamic;
            }
        }
        self.rows.settle();
        self.boxes.settle();
        self.tree.set_simd(simd);
        drop(self.tree.refill(&self.boxes).expect("a grown box is valid"));
        self.coupled_index.resize(if may_push { bodies.sets.rows(SolverSet::Sleeping).end } else { 0 }, NONE);
        may_push
    }

    /// All that a collider may reach during the step, from its box at the end.
    fn swept(&self, bodies: &Bodies<N, D>, body: usize, bounds: Aabb<N>, is_dynamic: bool) -> Aabb<N> {
        let [start, end] = self.ends(bodies, body);
        let back: [f32; N] = math::sub(start.center, end.center);
        // An angle is at most π times the distance between its rotations.
        let turn: f32 = lesser(3.2 * end.rotation.plus_scaled(start.rotation, -1.0).length(), 2.0);
        let swing: f32 = if turn > 0.0 { turn * farthest(bounds, end.center) } else { 0.0 };
        let stray: f32 = if is_dynamic { self.leeway + 1.125 * self.leeway_of(&start, &end) } else { 0.0 };
        let before: Aabb<N> = Aabb { min: math::add(bounds.min, back), max: math::add(bounds.max, back) };
        grown(union(before, bounds), swing + stray)
    }

    /// How far particles may move a body off its path. Holding it up takes back all that it would have fallen.
    pub(super) fn leeway_of(&self, start: &BodyState<N, D>, end: &BodyState<N, D>) -> f32 {
        self.leeway + math::sub(end.velocity, start.velocity).length() * self.dt
    }

    /// Visits the row and the swept box of each moving solid that may reach into a region.
    pub fn reaching(&self, region: Aabb<N>, mut visit: impl FnMut(usize, Aabb<N>) -> ControlFlow<()>) {
        let search = self.tree.overlapping(&region, |index| {
            visit(self.rows[index as usize] as usize, self.boxes[index as usize].1)
        });
        search.expect("a grown box is valid");
    }

    /// As the bodies' own step has a row.
    pub(super) fn ends(&self, bodies: &Bodies<N, D>, row: usize) -> [BodyState<N, D>; 2] {
        let end: BodyState<N, D> = BodyState::of(bodies, row);
        [self.starts.get(row).copied().unwrap_or(end), end]
    }

    pub fn moment(&self, bodies: &Bodies<N, D>, row: usize) -> Moment<N, D> {
        let coupled: Option<&CoupledBody<N, D>> =
            self.coupled_index.get(row).and_then(|&index| self.coupled_bodies.get(index as usize));
        if let Some(coupled) = coupled {
            return coupled.moment();
        }
        let ([start, end], (cold, lane)) = (self.ends(bodies, row), bodies.cold(row));
        Moment::of(self.times.map(|share| start.toward(&end, share, self.dt)), cold.center.get(lane))
    }
}

impl<const N: usize, D: ManifoldKernels<N>> Moment<N, D> {
    /// The centre of mass is at `anchor` in the body's frame.
    pub(super) fn of(snapshots: [BodyState<N, D>; 2], anchor: [f32; N]) -> Self {
        let poses = snapshots.map(|BodyState { center, rotation, .. }| Pose {
            position: math::sub(center, D::rotate(rotation, anchor)),
            rotation,
        });
        let BodyState { center, velocity, angular_velocity, .. } = snapshots[1];
        Self { poses, center, velocity, angular_velocity }
    }
}

/// The greatest distance from a point to a box's corners.
pub(super) fn farthest<const N: usize>(bounds: Aabb<N>, point: [f32; N]) -> f32 {
    array::from_fn::<f32, N, _>(|axis| {
        greater(bounds.max[axis] - point[axis], point[axis] - bounds.min[axis])
    })
    .length()
}
