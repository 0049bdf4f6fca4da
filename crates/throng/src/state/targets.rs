//! The poses that kinematic bodies are to reach in the next step.

use throng_exec::clone_by_field;

use super::{Overrides, State};
use crate::{
    base::{Floats, MIN_TIME_STEP, StateHasher, check::MAX_LENGTH},
    geometry::Geometry,
    math::{
        self,
        vector64::{between, to_f32, to_f64},
    },
};

pub(crate) struct Targets<const N: usize, D: Geometry<N>> {
    /// By body slot.
    pub(super) poses: Overrides<Option<([f32; N], D::Rotation)>>,
    /// The slots that have had a target since the last step, some of them twice.
    pub(super) bodies: Vec<u32>,
}

clone_by_field!([const N: usize, D: Geometry<N>] Targets<N, D> { poses, bodies });

impl<const N: usize, D: Geometry<N>> Default for Targets<N, D> {
    fn default() -> Self {
        Self { poses: Overrides::new(None), bodies: Vec::new() }
    }
}

impl<const N: usize, D: Geometry<N>> Targets<N, D> {
    #[inline]
    pub fn cancel(&mut self, body: u32) {
        if !self.bodies.is_empty() {
            self.poses.set(body, None);
        }
    }

    pub(super) fn hash_into(&self, hash: &mut StateHasher, body: u32) {
        if let Some((position, rotation)) = self.poses.get(body) {
            hash.floats(position);
            hash.floats(rotation);
        }
    }

    fn drop_repeats(&mut self) {
        self.bodies.sort_unstable();
        self.bodies.dedup();
    }
}

/// The velocities that bodies had before a step gave them others, to go back to if that fails.
pub(crate) type Replaced<const N: usize, A> = Vec<(u32, [f32; N], A)>;

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Gives an enabled kinematic body a target. One that is there already, and at rest, is not woken.
    pub fn set_target(&mut self, body: u32, position: [f32; N], rotation: D::Rotation) {
        let view = self.bodies.view(body);
        let is_still = view.hot.velocity.get(view.lane()) == [0.0; N]
            && view.cold.angular_velocity.get(view.lane()) == Floats::ZERO;
        if is_still && view.position() == position && view.pose().rotation == rotation {
            return self.targets.cancel(body);
        }
        self.keep_awake(body);
        if self.targets.poses.get(body).is_none() {
            // Only a step clears this list, so a world that is never stepped must drop the repeats here.
            if self.targets.bodies.len() > 2 * self.bodies.pool.slot_count() {
                self.targets.drop_repeats();
            }
            self.targets.bodies.push(body);
        }
        self.targets.poses.set(body, Some((position, rotation)));
    }

    /// Gives each body the velocities that take it to its target in `dt` seconds.
    pub fn head_for_targets(&mut self, dt: f32, replaced: &mut Replaced<N, D::Angular>) {
        replaced.clear();
        if dt < MIN_TIME_STEP {
            return;
        }
        self.targets.drop_repeats();
        for &body in &self.targets.bodies {
            let Some((position, rotation)) = self.targets.poses.get(body) else { continue };
            let (row, view) = (self.bodies.pool.row(body), self.bodies.view(body));
            replaced.push((
                body,
                view.hot.velocity.get(view.lane()),
                view.cold.angular_velocity.get(view.lane()),
            ));
            let mut travel = between(self.bodies.precise_position(row), to_f64(position));
            let turn = D::turn_between(view.pose().rotation, rotation);
            // Whatever followed a body along so long a path would overflow, so it jumps there.
            if travel.iter().any(|part| part.abs() > f64::from(MAX_LENGTH)) {
                self.bodies.set_precise_position(row, to_f64(position));
                travel = [0.0; N];
            }
            self.bodies.set_velocities(
                row,
                to_f32(math::scale(travel, 1.0 / f64::from(dt))),
                turn.scaled(1.0 / dt),
            );
        }
    }

    /// Puts the bodies that have been integrated exactly on their targets.
    pub fn reach_targets(&mut self, replaced: &Replaced<N, D::Angular>) {
        for &(body, ..) in replaced {
            let (position, rotation) = self.targets.poses.get(body).expect("the body has a target");
            let row = self.bodies.pool.row(body);
            let (hot, lane) = self.bodies.hot_mut(row);
            hot.set_position(lane, position);
            self.bodies.cold_mut(row).0.rotation.set(lane, rotation);
        }
    }

    /// Stops the bodies that have reached their targets.
    pub fn rest_at_targets(&mut self, replaced: &Replaced<N, D::Angular>) {
        for &(body, ..) in replaced {
            self.bodies.set_velocities(self.bodies.pool.row(body), [0.0; N], Floats::ZERO);
            self.targets.poses.set(body, None);
        }
        let Targets { poses, bodies } = &mut self.targets;
        bodies.retain(|&body| poses.get(body).is_some());
    }

    /// Undoes [`State::head_for_targets`].
    pub fn turn_back_from_targets(&mut self, replaced: &Replaced<N, D::Angular>) {
        for &(body, velocity, angular_velocity) in replaced {
            self.bodies.set_velocities(self.bodies.pool.row(body), velocity, angular_velocity);
        }
    }

    /// Whether a body must stay awake for a target.
    pub fn has_target(&self, body: u32) -> bool {
        self.targets.poses.get(body).is_some()
    }
}
