//! Many bodies in one call.

use throng_exec::ieee;

use super::{Body, Collider, Dim, N, World, bodies::check_spawn, body::check_velocity};
use crate::{
    base::{BodyId, Error, check},
    math::Dimension,
    state::SolverSet,
};

/// # In bulk
///
/// Each of these calls checks all its input first. An error names the item at fault, and nothing is changed.
/// Slices of handles and of values must be equally long.
impl World {
    /// Spawns each body with its colliders, and returns the bodies' handles in order. The colliders may be an
    /// array, a `Vec`, or one slice that all bodies share.
    pub fn spawn_many(&mut self, bodies: &[(Body, impl AsRef<[Collider]>)]) -> Result<Vec<BodyId>, Error> {
        self.spawn_slices(
            &bodies.iter().map(|(body, colliders)| (body, colliders.as_ref())).collect::<Vec<_>>(),
        )
    }

    /// Removes the bodies. A body that is listed twice is removed once.
    pub fn despawn_many(&mut self, bodies: &[BodyId]) -> Result<(), Error> {
        self.check_handles(bodies)?;
        for &body in bodies {
            if self.contains_body(body) {
                self.state.remove_body(body.0.slot);
            }
        }
        Ok(())
    }

    /// Copies out the positions.
    pub fn read_positions(&self, bodies: &[BodyId], positions: &mut [[f32; N]]) -> Result<(), Error> {
        self.read(bodies, positions, |row| {
            let (hot, lane) = self.state.bodies.hot(row);
            hot.position.get(lane)
        })
    }

    /// Copies out the rotations.
    pub fn read_rotations(
        &self,
        bodies: &[BodyId],
        rotations: &mut [output!(Rotation)],
    ) -> Result<(), Error> {
        ieee(|| {
            self.read(bodies, rotations, |row| {
                let (cold, lane) = self.state.bodies.cold(row);
                Dim::orientation(cold.rotation.get(lane))
            })
        })
    }

    /// Copies out the velocities.
    pub fn read_velocities(&self, bodies: &[BodyId], velocities: &mut [[f32; N]]) -> Result<(), Error> {
        self.read(bodies, velocities, |row| {
            let (hot, lane) = self.state.bodies.hot(row);
            hot.velocity.get(lane)
        })
    }

    /// Copies out the angular velocities.
    pub fn read_angular_velocities(
        &self,
        bodies: &[BodyId],
        angular_velocities: &mut [output!(Angular)],
    ) -> Result<(), Error> {
        self.read(bodies, angular_velocities, |row| {
            let (cold, lane) = self.state.bodies.cold(row);
            cold.angular_velocity.get(lane)
        })
    }

    /// Sets the rotations, as [`set_rotation`](Self::set_rotation) does.
    pub fn write_rotations(
        &mut self,
        bodies: &[BodyId],
        rotations: &[output!(Rotation)],
    ) -> Result<(), Error> {
        ieee(|| {
            self.check_each(
                bodies,
                rotations,
                |_, _| false,
                |_, rotation| Dim::rotation(rotation).map(drop),
            )?;
            bodies.iter().zip(rotations).try_for_each(|(&body, &rotation)| self.set_rotation(body, rotation))
        })
    }

    /// Sets the angular velocities. That of a static body can only be zero.
    pub fn write_angular_velocities(
        &mut self,
        bodies: &[BodyId],
        angular_velocities: &[output!(Angular)],
    ) -> Result<(), Error> {
        ieee(|| {
            let check = |body: BodyId, angular_velocity| {
                check_velocity(self.is_static(body)?, "angular velocity", angular_velocity).map(drop)
            };
            self.check_each(bodies, angular_velocities, |_, _| false, check)?;
            bodies
                .iter()
                .zip(angular_velocities)
                .try_for_each(|(&body, &angular_velocity)| self.set_angular_velocity(body, angular_velocity))
        })
    }

    /// Teleports the bodies.
    pub fn write_positions(&mut self, bodies: &[BodyId], positions: &[[f32; N]]) -> Result<(), Error> {
        ieee(|| {
            self.check_each(
                bodies,
                positions,
                |_, position| is_finite(position),
                |_, position| check::finite("position", position).map(drop),
            )?;
            for (body, &position) in bodies.iter().zip(positions) {
                self.state.teleport(body.0.slot, position);
            }
            Ok(())
        })
    }

    /// Sets the linear velocities. That of a static body can only be zero.
    pub fn write_velocities(&mut self, bodies: &[BodyId], velocities: &[[f32; N]]) -> Result<(), Error> {
        ieee(|| {
            let is_plainly_valid = |row: usize, velocity: [f32; N]| {
                is_finite(velocity) && self.state.bodies.sets.of(row) == SolverSet::Moving
            };
            self.check_each(bodies, velocities, is_plainly_valid, |body, velocity| {
                check_velocity(self.is_static(body)?, "velocity", velocity).map(drop)
            })?;
            for (body, &velocity) in bodies.iter().zip(velocities) {
                self.state.set_velocity(body.0.slot, velocity);
            }
            Ok(())
        })
    }

    fn spawn_slices(&mut self, bodies: &[(&Body, &[Collider])]) -> Result<Vec<BodyId>, Error> {
        ieee(|| {
            for (index, (body, colliders)) in bodies.iter().enumerate() {
                check_spawn(body, colliders).map_err(Error::in_item("body", index))?;
            }
            self.state
                .joints
                .reserve_locks(bodies.iter().filter(|(body, _)| body.has_translation_lock()).count())?;
            self.reserve(bodies.len(), bodies.iter().map(|(_, colliders)| colliders.len()).sum())?;
            Ok(bodies.iter().map(|(body, colliders)| self.spawn_checked(body, colliders)).collect())
        })
    }

    fn read<T>(&self, bodies: &[BodyId], values: &mut [T], of_row: impl Fn(usize) -> T) -> Result<(), Error> {
        check_lengths(bodies, values)?;
        self.check_handles(bodies)?;
        let row_of = self.state.bodies.pool.rows();
        for (body, value) in bodies.iter().zip(values) {
            *value = of_row(row_of(body.0.slot) as usize);
        }
        Ok(())
    }

    fn check_handles(&self, bodies: &[BodyId]) -> Result<(), Error> {
        let bad = bodies.iter().position(|body| self.state.bodies.pool.find(body.0).is_none());
        bad.map_or(Ok(()), |index| Err(self.bad_handle(bodies, index)))
    }

    /// Checks every handle and value. `is_plainly_valid` is a quick test of a row and its value, and `check`
    /// is called only where that fails.
    pub(super) fn check_each<T: Copy>(
        &self,
        bodies: &[BodyId],
        values: &[T],
        is_plainly_valid: impl Fn(usize, T) -> bool,
        check: impl Fn(BodyId, T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        check_lengths(bodies, values)?;
        for (index, (&body, &value)) in bodies.iter().zip(values).enumerate() {
            let Some(row) = self.state.bodies.pool.find(body.0) else {
                return Err(self.bad_handle(bodies, index));
            };
            if !is_plainly_valid(row, value) {
                check(body, value).map_err(Error::in_item("body", index))?;
            }
        }
        Ok(())
    }

    #[cold]
    fn bad_handle(&self, bodies: &[BodyId], index: usize) -> Error {
        Error::in_item("body", index)(self.state.bodies.pool.refusal(bodies[index].0))
    }
}

fn check_lengths<T>(bodies: &[BodyId], values: &[T]) -> Result<(), Error> {
    let handles = bodies.len();
    let values = values.len();
    if handles == values { Ok(()) } else { Err(Error::LengthMismatch { handles, values }) }
}

fn is_finite(vector: [f32; N]) -> bool {
    vector.iter().all(|x| x.is_finite())
}
