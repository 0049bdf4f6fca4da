//! Mass, forces and impulses.

use throng_exec::ieee;

use super::{Angular, Dim, N, World};
use crate::{
    base::{BodyId, Error, Floats, check},
    math::{self, Dimension},
    state::RotationLocks,
};

/// Whether a push lasts through the next step, as a force, or acts at once, as an impulse.
#[derive(Clone, Copy)]
enum Push {
    Force,
    Impulse,
}

/// # Mass and forces
///
/// Forces and impulses are given in the world's frame. They act on enabled dynamic bodies and characters, and
/// other bodies ignore them. A dynamic body without mass is pushed as if its mass were 1, and no torque turns
/// it.
impl World {
    /// The mass that the body was given, or else the sum of its colliders' masses.
    pub fn mass(&self, body: BodyId) -> Result<f32, Error> {
        ieee(|| Ok(math::saturate(self.state.mass_properties(self.state.bodies.pool.slot(body.0)?).mass)))
    }

    /// Sets the body's [mass](super::Body::mass). With `None`, the mass follows the colliders again.
    pub fn set_mass(&mut self, body: BodyId, mass: Option<f32>) -> Result<(), Error> {
        let slot = self.state.bodies.pool.slot(body.0)?;
        if mass.map(check::mass).transpose()? != self.state.given_masses.get(slot) {
            self.state.given_masses.set(slot, mass);
            self.state.mass_changed(slot);
        }
        Ok(())
    }

    /// See [`Body::gravity_scale`](super::Body::gravity_scale).
    pub fn gravity_scale(&self, body: BodyId) -> Result<f32, Error> {
        self.cold(body).map(|(cold, lane)| cold.gravity_scale.get(lane))
    }

    /// Sets the scale of gravity.
    pub fn set_gravity_scale(&mut self, body: BodyId, scale: f32) -> Result<(), Error> {
        ieee(|| {
            if check::offset("gravity scale", scale)? != self.gravity_scale(body)? {
                self.state.keep_awake(body.0.slot);
            }
            self.cold_mut(body).map(|(cold, lane)| cold.gravity_scale.set(lane, scale))
        })
    }

    /// See [`Body::rotation_locked`](super::Body::rotation_locked).
    pub fn is_rotation_locked(&self, body: BodyId) -> Result<bool, Error> {
        self.body_record(body).map(|record| record.locks.axes() == [true; 3])
    }

    /// Locks or frees the rotation. Locking it stops the body turning.
    pub fn set_rotation_locked(&mut self, body: BodyId, locked: bool) -> Result<(), Error> {
        self.set_locks(body, [locked; 3])
    }

    /// See [`Body::locked_translation`](super::Body::locked_translation).
    pub fn locked_translation(&self, body: BodyId) -> Result<[bool; N], Error> {
        Ok(self.state.translation_locks(self.state.bodies.pool.slot(body.0)?))
    }

    /// Locks or frees the motion along each axis. Locking one stops a dynamic body moving along it.
    pub fn set_locked_translation(&mut self, body: BodyId, locks: [bool; N]) -> Result<(), Error> {
        if locks != self.locked_translation(body)? {
            self.state.joints.reserve(1)?;
            ieee(|| {
                self.state.set_translation_locks(body.0.slot, locks);
                self.state.stop_along_locks(body.0.slot);
            });
        }
        Ok(())
    }

    pub(crate) fn set_locks(&mut self, body: BodyId, locks: [bool; 3]) -> Result<(), Error> {
        let before =
            std::mem::replace(&mut self.body_record_mut(body)?.locks, RotationLocks::new(locks)).axes();
        if before != locks {
            self.state.mass_changed(body.0.slot);
            let (cold, lane) = self.cold_mut(body)?;
            let mut angular_velocity = cold.angular_velocity.get(lane);
            for (axis, part) in angular_velocity.floats_mut().iter_mut().enumerate() {
                *part = if locks[axis] && (!before[axis] || locks == [true; 3]) { 0.0 } else { *part };
            }
            cold.angular_velocity.set(lane, angular_velocity);
        }
        Ok(())
    }

    /// The body's centre of mass, in the world.
    pub fn center_of_mass(&self, body: BodyId) -> Result<[f32; N], Error> {
        ieee(|| Ok(self.state.center_of_mass(self.state.bodies.pool.slot(body.0)?)))
    }

    /// The body's inertia about its centre of mass, in its own frame.
    pub fn inertia(&self, body: BodyId) -> Result<output!(Inertia), Error> {
        ieee(|| Ok(Dim::inertia(self.state.mass_properties(self.state.bodies.pool.slot(body.0)?).second)))
    }

    /// Applies a force at the centre of mass, throughout the next step.
    pub fn apply_force(&mut self, body: BodyId, force: impl Into<[f32; N]>) -> Result<(), Error> {
        self.push(body, Push::Force, check::finite("force", force.into())?, None, Angular::ZERO)
    }

    /// Applies a force at a point in the world, throughout the next step.
    pub fn apply_force_at(
        &mut self,
        body: BodyId,
        force: impl Into<[f32; N]>,
        point: impl Into<[f32; N]>,
    ) -> Result<(), Error> {
        self.push(body, Push::Force, check::finite("force", force.into())?, Some(point.into()), Angular::ZERO)
    }

    /// Applies a torque throughout the next step.
    pub fn apply_torque(&mut self, body: BodyId, torque: input!(Angular)) -> Result<(), Error> {
        self.push(body, Push::Force, [0.0; N], None, check::finite("torque", torque.into())?)
    }

    /// Applies an impulse at the centre of mass, which changes the velocity at once.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: impl Into<[f32; N]>) -> Result<(), Error> {
        self.push(body, Push::Impulse, check::finite("impulse", impulse.into())?, None, Angular::ZERO)
    }

    /// Applies an impulse at a point in the world, which changes the linear and angular velocity at once.
    pub fn apply_impulse_at(
        &mut self,
        body: BodyId,
        impulse: impl Into<[f32; N]>,
        point: impl Into<[f32; N]>,
    ) -> Result<(), Error> {
        self.push(
            body,
            Push::Impulse,
            check::finite("impulse", impulse.into())?,
            Some(point.into()),
            Angular::ZERO,
        )
    }

    /// Applies an angular impulse, which changes the angular velocity at once.
    pub fn apply_angular_impulse(&mut self, body: BodyId, impulse: input!(Angular)) -> Result<(), Error> {
        self.push(body, Push::Impulse, [0.0; N], None, check::finite("angular impulse", impulse.into())?)
    }

    fn push(
        &mut self,
        body: BodyId,
        push: Push,
        linear: [f32; N],
        point: Option<[f32; N]>,
        angular: Angular,
    ) -> Result<(), Error> {
        ieee(|| {
            let point = point.map(|point| check::finite("point", point)).transpose()?;
            let record = *self.body_record(body)?;
            if !record.kind.has_mass() || !record.enabled {
                return Ok(());
            }
            let angular = point.map_or(angular, |point| {
                Dim::moment(math::sub(point, self.state.center_of_mass(body.0.slot)), linear)
            });
            // A push that is refused must change nothing, so the new totals are checked first.
            let (cold, lane) = self.cold(body)?;
            let (linear_total, angular_total) = match push {
                Push::Force => (
                    check::finite("total force", cold.force.get(lane).plus_scaled(linear, 1.0))?,
                    check::finite("total torque", cold.torque.get(lane).plus_scaled(angular, 1.0))?,
                ),
                Push::Impulse => {
                    let (inverse_mass, inverse_inertia) = self.state.inverse_masses(body.0.slot);
                    let velocity = self.velocity(body)?.plus_scaled(linear, inverse_mass);
                    let gain = Dim::apply_inverse_inertia(cold.rotation.get(lane), inverse_inertia, angular);
                    (
                        check::finite("velocity after the impulse", velocity)?,
                        check::finite(
                            "angular velocity after the impulse",
                            cold.angular_velocity.get(lane).plus_scaled(gain, 1.0),
                        )?,
                    )
                }
            };
            if record.mass_is_stale {
                self.state.update_mass(body.0.slot);
            }
            self.state.wake_for(body.0.slot, linear);
            self.state.wake_for(body.0.slot, angular);
            let row = self.state.bodies.pool.row(body.0.slot);
            let (cold, lane) = self.state.bodies.cold_mut(row);
            match push {
                Push::Force => {
                    cold.force.set(lane, linear_total);
                    cold.torque.set(lane, angular_total);
                }
                Push::Impulse => {
                    cold.angular_velocity.set(lane, angular_total);
                    self.state.bodies.hot_mut(row).0.velocity.set(lane, linear_total);
                }
            }
            Ok(())
        })
    }
}
