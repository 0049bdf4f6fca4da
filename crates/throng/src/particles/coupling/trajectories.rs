//! Where the moving bodies are during each of the particles' sub-steps.
//!
//! A body's trajectory is interpolated between its states before and after the rigid-body step. A tree of
//! swept boxes finds the moving colliders that may enter a region at any time in the step.

use std::{array, ops::ControlFlow};

use throng_exec::{List, Simd, greater, lesser};
use throng_pairs::{Aabb, BoxTree};

use super::body::{CoupledBody, Twist};
use crate::{
    base::Floats,
    math::{
        self, Pose,
        bounds::{expanded, translated, union},
    },
    narrow::ManifoldKernels,
    state::{Bodies, Filter, NONE, Purpose, Roles, SolverSet, State},
};

/// An interpolated rotation that is shorter than this cannot be normalised reliably.
const MIN_ROTATION_LENGTH: f32 = 1e-3;

/// The angle between two rotations is at most π times the distance between their components. This is π,
/// rounded up.
const MAX_ANGLE_PER_DISTANCE: f32 = 3.2;

/// The pose and the velocity of a body at one instant.
#[derive(Clone, Copy)]
pub(super) struct BodyState<const N: usize, D: ManifoldKernels<N>> {
    /// The centre of mass, in world space.
    pub center: [f32; N],
    pub rotation: D::Rotation,
    pub velocity: [f32; N],
    pub angular_velocity: D::Angular,
    pub sleep_time: f32,
}

/// The motion of a body during one sub-step.
pub(in crate::particles) struct SubstepMotion<const N: usize, D: ManifoldKernels<N>> {
    /// The poses at the start and the end of the sub-step. The other fields are the values at its end.
    pub poses: [Pose<N, D>; 2],
    /// The centre of mass, in world space.
    pub center: [f32; N],
    pub velocity: [f32; N],
    pub angular_velocity: D::Angular,
}

#[derive(Default)]
pub(in crate::particles) struct Trajectories<const N: usize, D: ManifoldKernels<N>> {
    /// The length of the step, in seconds.
    pub(super) dt: f32,
    /// The start and the end of the current sub-step, as fractions of the step.
    pub(super) substep_interval: [f32; 2],
    /// How far particles may translate a body at rest, and also how far they may move its outermost point by
    /// turning it. This is half the speculative distance.
    pub(super) deviation_margin: f32,
    /// How far particles may move any point of a sleeping body, or zero if no body is asleep.
    pub sleeping_margin: f32,
    has_dynamic: bool,
    /// A filter that accepts every collider that any particle accepts.
    pub particle_filter: Filter,
    /// The state of each moving body at the start of the step.
    start_states: List<BodyState<N, D>>,
    /// The collider row of each moving solid that particles may hit.
    solid_rows: List<u32>,
    /// For each of those solids, its index in `solid_rows` and its swept box. `tree` holds these boxes.
    swept_boxes: List<(u32, Aabb<N>)>,
    tree: BoxTree<N>,
    pub(super) coupled_bodies: List<CoupledBody<N, D>>,
    /// For the row of each moving or sleeping body, its index in `coupled_bodies`, or `NONE`.
    pub(super) coupled_indexes: Vec<u32>,
}

impl<const N: usize, D: ManifoldKernels<N>> Trajectories<N, D> {
    /// Records the states in which the moving bodies start the step. Call this before they move.
    pub fn note_starts(&mut self, bodies: &Bodies<N, D>) {
        self.start_states.clear();
        self.start_states.extend(bodies.sets.rows(SolverSet::Moving).map(|row| BodyState::read(bodies, row)));
        self.start_states.fit_capacity();
    }

    /// Finds the swept boxes. Call this after the bodies have moved.
    pub fn sweep_solids(&mut self, state: &State<N, D>, dt: f32) {
        let State { bodies, colliders, tolerances, particles, .. } = state;
        let has_sleeping = !bodies.sets.rows(SolverSet::Sleeping).is_empty();
        self.dt = dt;
        self.deviation_margin = 0.5 * tolerances.speculative_distance;
        self.sleeping_margin = if has_sleeping { 2.0 * self.deviation_margin } else { 0.0 };
        self.particle_filter = particles.combined_filter();

        self.solid_rows.clear();
        self.swept_boxes.clear();
        self.has_dynamic = has_sleeping;
        for row in colliders.sets.rows(SolverSet::Moving) {
            let filter = colliders.pair_filters[row].filter;
            if filter.can_pair(self.particle_filter, Purpose::Contacts) {
                let is_dynamic = filter.roles.has(Roles::DYNAMIC);
                let body_row = bodies.pool.row(colliders.owners[row]);
                let bounds = self.swept_bounds(bodies, body_row, state.placed_bounds(row), is_dynamic);
                self.swept_boxes.push((self.solid_rows.len() as u32, bounds));
                self.solid_rows.push(row as u32);
                self.has_dynamic |= is_dynamic;
            }
        }
        self.solid_rows.fit_capacity();
        self.swept_boxes.fit_capacity();
    }

    /// Builds the tree of those boxes. Returns whether there may be a dynamic solid for the particles to
    /// push.
    pub fn prepare(&mut self, simd: Simd, state: &State<N, D>) -> bool {
        self.tree.set_simd(simd);
        drop(self.tree.refill(&self.swept_boxes).expect("a grown box is valid"));
        let rows = state.bodies.sets.rows(SolverSet::Sleeping).end;
        self.coupled_indexes.resize(if self.has_dynamic { rows } else { 0 }, NONE);
        self.has_dynamic
    }

    /// The collider row and the swept box of each moving solid that particles may hit.
    pub fn moving_solids(&self) -> impl ExactSizeIterator<Item = (usize, Aabb<N>)> {
        self.solid_rows.iter().zip(self.swept_boxes.iter()).map(|(&row, &(_, bounds))| (row as usize, bounds))
    }

    /// How far the centre of mass of the body in a row has moved in this step.
    pub fn travel(&self, bodies: &Bodies<N, D>, row: usize) -> [f32; N] {
        let [start, end] = self.step_states(bodies, row);
        math::sub(end.center, start.center)
    }

    /// The seconds from the start of the step to a `fraction` of the current sub-step.
    pub fn time_at(&self, fraction: f32) -> f32 {
        let [start, end] = self.substep_interval;
        (start + fraction * (end - start)) * self.dt
    }

    /// A box that contains a collider throughout the step, given its box at the end of the step.
    fn swept_bounds(
        &self,
        bodies: &Bodies<N, D>,
        body_row: usize,
        end_bounds: Aabb<N>,
        is_dynamic: bool,
    ) -> Aabb<N> {
        let [start, end] = self.step_states(bodies, body_row);
        let start_bounds = translated(end_bounds, math::sub(start.center, end.center));
        // A rotation moves a point by at most the angle times its radius, and never by more than two radii.
        let rotation_distance = end.rotation.plus_scaled(start.rotation, -1.0).length();
        let angle = lesser(MAX_ANGLE_PER_DISTANCE * rotation_distance, 2.0);
        let rotation_margin =
            if angle > 0.0 { angle * farthest_corner_distance(end_bounds, end.center) } else { 0.0 };
        // The extra eighth covers the parabola, which is at most |Δv| dt / 8 from its chord.
        let coupling_margin = if is_dynamic {
            self.deviation_margin + 1.125 * self.max_linear_deviation(&start, &end)
        } else {
            0.0
        };
        expanded(union(start_bounds, end_bounds), rotation_margin + coupling_margin)
    }

    /// How far particles may push a body off its trajectory. The term `|Δv| dt` lets particles that hold a
    /// body up undo the whole of its fall.
    pub(super) fn max_linear_deviation(&self, start: &BodyState<N, D>, end: &BodyState<N, D>) -> f32 {
        self.deviation_margin + math::sub(end.velocity, start.velocity).length() * self.dt
    }

    /// Visits the collider row and the swept box of each moving solid that may enter `region`.
    pub fn query_moving_solids(
        &self,
        region: Aabb<N>,
        mut visit: impl FnMut(usize, Aabb<N>) -> ControlFlow<()>,
    ) {
        let query = self.tree.overlapping(&region, |index| {
            visit(self.solid_rows[index as usize] as usize, self.swept_boxes[index as usize].1)
        });
        query.expect("a grown box is valid");
    }

    /// A body's states before and after the rigid-body step. They are the same for a sleeping body.
    pub(super) fn step_states(&self, bodies: &Bodies<N, D>, row: usize) -> [BodyState<N, D>; 2] {
        let end = BodyState::read(bodies, row);
        [self.start_states.get(row).copied().unwrap_or(end), end]
    }

    /// A body's motion in the current sub-step, including its deviation if particles have pushed it.
    pub fn substep_motion(&self, bodies: &Bodies<N, D>, row: usize) -> SubstepMotion<N, D> {
        let coupled =
            self.coupled_indexes.get(row).and_then(|&index| self.coupled_bodies.get(index as usize));
        if let Some(coupled) = coupled {
            return coupled.substep_motion();
        }
        let [start, end] = self.step_states(bodies, row);
        let (cold, lane) = bodies.cold(row);
        let states = self.substep_interval.map(|t| start.interpolate(&end, t, self.dt));
        SubstepMotion::new(states, cold.center.get(lane))
    }
}

impl<const N: usize, D: ManifoldKernels<N>> BodyState<N, D> {
    fn read(bodies: &Bodies<N, D>, row: usize) -> Self {
        let (hot, lane) = bodies.hot(row);
        let (cold, _) = bodies.cold(row);
        let pose = Pose::<N, D> { position: hot.position.get(lane), rotation: cold.rotation.get(lane) };
        Self {
            center: pose.point(cold.center.get(lane)),
            rotation: pose.rotation,
            velocity: hot.velocity.get(lane),
            angular_velocity: cold.angular_velocity.get(lane),
            sleep_time: hot.sleep_time.get(lane),
        }
    }

    /// The state at the fraction `t` of a step of `dt` seconds that leads from `self` to `end`.
    ///
    /// The centre follows the parabola that a constant force would give. The rest is interpolated linearly,
    /// and the rotation is normalised:
    ///
    /// ```text
    /// x(t) = (1 − t) x₀ + t x₁ + t (t − 1) (v₁ − v₀) dt / 2
    /// ```
    pub fn interpolate(&self, end: &Self, t: f32, dt: f32) -> Self {
        let velocity_change = math::sub(end.velocity, self.velocity);
        let center = lerp(self.center, end.center, t).plus_scaled(velocity_change, t * (t - 1.0) * 0.5 * dt);
        let rotation = lerp(self.rotation, end.rotation, t);
        let length = rotation.length();
        let is_turning = self.rotation != end.rotation && length > MIN_ROTATION_LENGTH;
        Self {
            center,
            rotation: if is_turning { rotation.scaled(1.0 / length) } else { end.rotation },
            velocity: lerp(self.velocity, end.velocity, t),
            angular_velocity: lerp(self.angular_velocity, end.angular_velocity, t),
            ..*self
        }
    }

    /// The same state, moved and turned by a deviation.
    pub fn displaced(self, deviation: &Twist<N, D>) -> Self {
        Self {
            center: math::add(self.center, deviation.linear),
            rotation: D::integrate_rotation(self.rotation, deviation.angular),
            ..self
        }
    }
}

impl<const N: usize, D: ManifoldKernels<N>> SubstepMotion<N, D> {
    /// `states` are those at the start and the end of the sub-step. `local_center` is the centre of mass in
    /// the body's local space.
    pub(super) fn new(states: [BodyState<N, D>; 2], local_center: [f32; N]) -> Self {
        let poses = states.map(|BodyState { center, rotation, .. }| Pose {
            position: math::sub(center, D::rotate(rotation, local_center)),
            rotation,
        });
        let BodyState { center, velocity, angular_velocity, .. } = states[1];
        Self { poses, center, velocity, angular_velocity }
    }
}

/// Linear interpolation, in a form that gives exactly `to` if `t` is 1 or the two values are equal.
fn lerp<T: Floats>(from: T, to: T, t: f32) -> T {
    to.plus_scaled(from.plus_scaled(to, -1.0), 1.0 - t)
}

/// The distance from a point to the farthest corner of a box.
pub(super) fn farthest_corner_distance<const N: usize>(bounds: Aabb<N>, point: [f32; N]) -> f32 {
    let offset: [f32; N] =
        array::from_fn(|axis| greater(bounds.max[axis] - point[axis], point[axis] - bounds.min[axis]));
    offset.length()
}
