//! Many bodies in one call.

use super::{Body, Collider, Dim, N, Pack, World, bodies::check_spawn, body::check_velocity};
use crate::{BodyId, Error, check, dimension::Dimension};

/// # In bulk
///
/// Each of these checks all its input first: an error names the item at fault and changes nothing.
/// Slices of handles and of values must be equally long.
impl World {
    /// Spawns each body with its colliders, and returns their handles in order. The colliders may be
    /// an array, a `Vec`, or one slice that all share.
    pub fn spawn_many(&mut self, bodies: &[(Body, impl AsRef<[Collider]>)]) -> Result<Vec<BodyId>, Error> {
        self.spawn_slices(
            &bodies.iter().map(|(body, colliders)| (body, colliders.as_ref())).collect::<Vec<_>>(),
        )
    }

    /// Removes the bodies. One that is listed twice is removed once.
    pub fn despawn_many(&mut self, bodies: &[BodyId]) -> Result<(), Error> {
        check_each(bodies, bodies, |body, _| self.motion(body).map(drop))?;
        for &body in bodies {
            if self.contains_body(body) {
                self.state.remove_body(body.0.slot);
            }
        }
        Ok(())
    }

    /// Copies out the positions. After an error, `positions` may be partly written.
    pub fn read_positions(&self, bodies: &[BodyId], positions: &mut [[f32; N]]) -> Result<(), Error> {
        self.read(bodies, positions, |pack, lane| pack.position.get(lane))
    }

    /// Copies out the rotations, likewise.
    pub fn read_rotations(
        &self,
        bodies: &[BodyId],
        rotations: &mut [output!(Rotation)],
    ) -> Result<(), Error> {
        self.read(bodies, rotations, |pack, lane| Dim::orientation(pack.rotation.get(lane)))
    }

    /// Copies out the velocities, likewise.
    pub fn read_velocities(&self, bodies: &[BodyId], velocities: &mut [[f32; N]]) -> Result<(), Error> {
        self.read(bodies, velocities, |pack, lane| pack.velocity.get(lane))
    }

    /// Teleports the bodies.
    pub fn write_positions(&mut self, bodies: &[BodyId], positions: &[[f32; N]]) -> Result<(), Error> {
        check_each(bodies, positions, |body, position| {
            self.motion(body).and(check::finite("position", position)).map(drop)
        })?;
        (bodies.iter().zip(positions)).try_for_each(|(&body, &position)| {
            self.teleport(body, |pack, lane| pack.position.set(lane, position))
        })
    }

    /// Sets the velocities. A static body's can only be zero.
    pub fn write_velocities(&mut self, bodies: &[BodyId], velocities: &[[f32; N]]) -> Result<(), Error> {
        check_each(bodies, velocities, |body, velocity| {
            check_velocity(self.is_static(body)?, "velocity", velocity).map(drop)
        })?;
        (bodies.iter().zip(velocities)).try_for_each(|(&body, &velocity)| {
            self.motion_mut(body).map(|(pack, lane)| pack.velocity.set(lane, velocity))
        })
    }

    fn spawn_slices(&mut self, bodies: &[(&Body, &[Collider])]) -> Result<Vec<BodyId>, Error> {
        for (index, (body, colliders)) in bodies.iter().enumerate() {
            check_spawn(body, colliders).map_err(Error::in_item("body", index))?;
        }
        self.reserve(bodies.len(), bodies.iter().map(|(_, colliders)| colliders.len()).sum())?;
        Ok(bodies.iter().map(|(body, colliders)| self.spawn_checked(body, colliders)).collect())
    }

    fn read<T>(
        &self,
        bodies: &[BodyId],
        values: &mut [T],
        get: impl Fn(&Pack, usize) -> T,
    ) -> Result<(), Error> {
        check_lengths(bodies, values)?;
        for (index, (&body, value)) in bodies.iter().zip(values).enumerate() {
            let (pack, lane) = self.motion(body).map_err(Error::in_item("body", index))?;
            *value = get(pack, lane);
        }
        Ok(())
    }
}

fn check_lengths<T>(bodies: &[BodyId], values: &[T]) -> Result<(), Error> {
    let (handles, values): (usize, usize) = (bodies.len(), values.len());
    if handles == values { Ok(()) } else { Err(Error::LengthMismatch { handles, values }) }
}

fn check_each<T: Copy>(
    bodies: &[BodyId],
    values: &[T],
    check: impl Fn(BodyId, T) -> Result<(), Error>,
) -> Result<(), Error> {
    check_lengths(bodies, values)?;
    for (index, (&body, &value)) in bodies.iter().zip(values).enumerate() {
        check(body, value).map_err(Error::in_item("body", index))?;
    }
    Ok(())
}
