//! Spawning, removing, reading and changing one body.

use throng_exec::ieee;

use super::{
    Body, Collider, Course, Dim, N, Pack, Rotation, Spin, World,
    body::{check_velocity, next_rotation},
};
use crate::{
    BodyId, BodyKind, Error, check,
    dimension::Dimension,
    state::{BodyRecord, Zone},
};

/// # Bodies
impl World {
    /// Adds a body with its colliders, of which there may be none. [`colliders_of`](Self::colliders_of)
    /// gives their handles, in the same order.
    pub fn spawn(&mut self, body: &Body, colliders: &[Collider]) -> Result<BodyId, Error> {
        ieee(|| {
            check_spawn(body, colliders)?;
            self.reserve(1, colliders.len())?;
            Ok(self.spawn_checked(body, colliders))
        })
    }

    /// Removes a body and its colliders. Their overlaps and collisions exit in the next step.
    pub fn despawn(&mut self, body: BodyId) -> Result<(), Error> {
        self.state.remove_body(self.state.bodies.pool.slot(body.0)?);
        Ok(())
    }

    /// Whether the body is in this world.
    pub fn contains_body(&self, body: BodyId) -> bool {
        self.state.bodies.pool.resolve(body.0).is_ok()
    }

    /// The number of bodies.
    pub fn body_count(&self) -> usize {
        self.state.bodies.slots.len()
    }

    /// Every body, in order of [`BodyId::index`].
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.state.bodies.pool.live_slots().map(|slot| BodyId(self.state.bodies.pool.handle(slot)))
    }

    /// Where the body's origin is.
    pub fn position(&self, body: BodyId) -> Result<[f32; N], Error> {
        self.course(body).map(|(course, lane)| course.position.get(lane))
    }

    /// Teleports the body.
    pub fn set_position(&mut self, body: BodyId, position: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            let position: [f32; N] = check::finite("position", position.into())?;
            self.state.teleport(self.state.bodies.pool.slot(body.0)?, position);
            Ok(())
        })
    }

    /// How the body is turned. That is an angle from −π to π in 2D, and a unit quaternion in 3D.
    pub fn rotation(&self, body: BodyId) -> Result<output!(Rotation), Error> {
        ieee(|| self.pack(body).map(|(pack, lane)| Dim::orientation(pack.rotation.get(lane))))
    }

    /// Turns the body about its origin, at once.
    ///
    /// Giving it just what [`rotation`](Self::rotation) reads changes nothing. In 2D a body holds more than
    /// that angle tells, so copying it to another world need not give the same bits there.
    pub fn set_rotation(&mut self, body: BodyId, rotation: input!(Rotation)) -> Result<(), Error> {
        ieee(|| {
            let (pack, lane) = self.pack_mut(body)?;
            let rotation: Rotation = next_rotation(pack.rotation.get(lane), rotation.into())?;
            if pack.rotation.get(lane) != rotation {
                pack.rotation.set(lane, rotation);
                self.state.teleported(body.0.slot);
            }
            Ok(())
        })
    }

    /// The velocity of the point that the body turns about: its centre of mass if it is dynamic, and otherwise its origin.
    pub fn velocity(&self, body: BodyId) -> Result<[f32; N], Error> {
        self.course(body).map(|(course, lane)| course.velocity.get(lane))
    }

    /// Sets the velocity. A static body's can only be zero.
    pub fn set_velocity(&mut self, body: BodyId, velocity: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            let velocity: [f32; N] = check_velocity(self.is_static(body)?, "velocity", velocity.into())?;
            self.state.wake_for(body.0.slot, velocity);
            self.course_mut(body).map(|(course, lane)| course.velocity.set(lane, velocity))
        })
    }

    /// How fast the body turns.
    pub fn angular_velocity(&self, body: BodyId) -> Result<output!(Spin), Error> {
        self.pack(body).map(|(pack, lane)| pack.spin.get(lane))
    }

    /// Sets the angular velocity. A static body's can only be zero.
    pub fn set_angular_velocity(&mut self, body: BodyId, spin: input!(Spin)) -> Result<(), Error> {
        ieee(|| {
            let spin: Spin = check_velocity(self.is_static(body)?, "angular velocity", spin.into())?;
            self.state.wake_for(body.0.slot, spin);
            self.pack_mut(body).map(|(pack, lane)| pack.spin.set(lane, spin))
        })
    }

    /// See [`Body::linear_damping`].
    pub fn linear_damping(&self, body: BodyId) -> Result<f32, Error> {
        self.pack(body).map(|(pack, lane)| pack.damping.get(lane)[0])
    }

    /// Sets the linear damping, zero or more.
    pub fn set_linear_damping(&mut self, body: BodyId, rate: f32) -> Result<(), Error> {
        ieee(|| {
            let damping: [f32; 2] =
                [check::not_negative("linear damping", rate)?, self.angular_damping(body)?];
            self.pack_mut(body).map(|(pack, lane)| pack.damping.set(lane, damping))
        })
    }

    /// See [`Body::angular_damping`].
    pub fn angular_damping(&self, body: BodyId) -> Result<f32, Error> {
        self.pack(body).map(|(pack, lane)| pack.damping.get(lane)[1])
    }

    /// Sets the angular damping, zero or more.
    pub fn set_angular_damping(&mut self, body: BodyId, rate: f32) -> Result<(), Error> {
        ieee(|| {
            let damping: [f32; 2] =
                [self.linear_damping(body)?, check::not_negative("angular damping", rate)?];
            self.pack_mut(body).map(|(pack, lane)| pack.damping.set(lane, damping))
        })
    }

    /// What moves the body.
    pub fn body_kind(&self, body: BodyId) -> Result<BodyKind, Error> {
        self.body_record(body).map(|record| record.kind)
    }

    /// Changes what moves the body. One that becomes static loses its velocity.
    pub fn set_body_kind(&mut self, body: BodyId, kind: BodyKind) -> Result<(), Error> {
        if std::mem::replace(&mut self.body_record_mut(body)?.kind, kind) != kind {
            self.state.body_changed(body.0.slot);
            self.state.mass_changed(body.0.slot);
        }
        Ok(())
    }

    /// See [`Body::enabled`].
    pub fn is_body_enabled(&self, body: BodyId) -> Result<bool, Error> {
        self.body_record(body).map(|record| record.enabled)
    }

    /// Enables or disables the body.
    pub fn set_body_enabled(&mut self, body: BodyId, enabled: bool) -> Result<(), Error> {
        if std::mem::replace(&mut self.body_record_mut(body)?.enabled, enabled) != enabled {
            self.state.body_changed(body.0.slot);
        }
        Ok(())
    }

    /// See [`Body::user_data`].
    pub fn body_data(&self, body: BodyId) -> Result<u64, Error> {
        self.body_record(body).map(|record| record.user_data)
    }

    /// Sets the body's user data.
    pub fn set_body_data(&mut self, body: BodyId, user_data: u64) -> Result<(), Error> {
        self.body_record_mut(body).map(|record| record.user_data = user_data)
    }

    pub(super) fn reserve(&mut self, bodies: usize, colliders: usize) -> Result<(), Error> {
        self.state.bodies.reserve(bodies)?;
        self.state.colliders.reserve(colliders)
    }

    pub(super) fn spawn_checked(&mut self, body: &Body, colliders: &[Collider]) -> BodyId {
        let slot: u32 = body.insert(&mut self.state);
        for collider in colliders {
            collider.attach(&mut self.state, slot);
        }
        self.state.update_mass(slot);
        BodyId(self.state.bodies.pool.handle(slot))
    }

    fn course(&self, body: BodyId) -> Result<(&Course, usize), Error> {
        Ok(self.state.bodies.course(self.state.bodies.pool.resolve(body.0)?))
    }

    fn course_mut(&mut self, body: BodyId) -> Result<(&mut Course, usize), Error> {
        Ok(self.state.bodies.course_mut(self.state.bodies.pool.resolve(body.0)?))
    }

    pub(super) fn pack(&self, body: BodyId) -> Result<(&Pack, usize), Error> {
        Ok(self.state.bodies.pack(self.state.bodies.pool.resolve(body.0)?))
    }

    pub(super) fn pack_mut(&mut self, body: BodyId) -> Result<(&mut Pack, usize), Error> {
        Ok(self.state.bodies.pack_mut(self.state.bodies.pool.resolve(body.0)?))
    }

    /// Reads the body's record only if its row does not tell.
    #[inline]
    pub(super) fn is_static(&self, body: BodyId) -> Result<bool, Error> {
        let moves: bool = self.state.bodies.zones.of(self.state.bodies.pool.resolve(body.0)?) == Zone::Moving;
        Ok(!moves && self.body_kind(body)? == BodyKind::Static)
    }

    pub(crate) fn body_record(&self, body: BodyId) -> Result<&BodyRecord, Error> {
        Ok(&self.state.bodies.pool[self.state.bodies.pool.slot(body.0)?])
    }

    pub(crate) fn body_record_mut(&mut self, body: BodyId) -> Result<&mut BodyRecord, Error> {
        let slot: u32 = self.state.bodies.pool.slot(body.0)?;
        Ok(&mut self.state.bodies.pool[slot])
    }
}

pub(super) fn check_spawn(body: &Body, colliders: &[Collider]) -> Result<(), Error> {
    body.check()?;
    (0..)
        .zip(colliders)
        .try_for_each(|(index, collider)| collider.check().map_err(Error::in_item("collider", index)))
}
