//! Spawning, removing, reading and changing one body.

use throng_exec::ieee;

use super::{
    Body, ColdBlock, Collider, Dim, HotBlock, N, Orientation, Rotation, World,
    body::{check_velocity, next_rotation},
};
use crate::{
    base::{BodyId, ColliderId, Error, check},
    math::Dimension,
    state::{BodyKind, BodyRecord, SolverSet},
};

/// # Bodies
impl World {
    /// Adds a body with its colliders, of which there may be none. [`colliders_of`](Self::colliders_of)
    /// gives their handles, in the same order.
    pub fn spawn(&mut self, body: &Body, colliders: &[Collider]) -> Result<BodyId, Error> {
        ieee(|| {
            check_spawn(body, colliders)?;
            self.state.joints.reserve_locks(body.has_translation_lock().into())?;
            self.reserve(1, colliders.len())?;
            Ok(self.spawn_checked(body, colliders))
        })
    }

    /// [`spawn`](Self::spawn), which also returns the colliders' handles.
    pub fn spawn_with_handles<const K: usize>(
        &mut self,
        body: &Body,
        colliders: &[Collider; K],
    ) -> Result<(BodyId, [ColliderId; K]), Error> {
        let body = self.spawn(body, colliders)?;
        let mut handles = self.colliders_of(body)?;
        Ok((body, std::array::from_fn(|_| handles.next().expect("each collider was added"))))
    }

    /// Removes a body, its colliders and its joints. The next step reports an exit for each of their overlaps
    /// and collisions.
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

    /// The position of the body's origin.
    pub fn position(&self, body: BodyId) -> Result<[f32; N], Error> {
        self.hot(body).map(|(hot, lane)| hot.position.get(lane))
    }

    /// Teleports the body.
    pub fn set_position(&mut self, body: BodyId, position: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            let position = check::finite("position", position.into())?;
            self.state.teleport(self.state.bodies.pool.slot(body.0)?, position);
            Ok(())
        })
    }

    /// The body's rotation: an angle from −π to π in 2D, and a unit quaternion in 3D.
    pub fn rotation(&self, body: BodyId) -> Result<output!(Rotation), Error> {
        ieee(|| self.cold(body).map(|(cold, lane)| Dim::orientation(cold.rotation.get(lane))))
    }

    /// Sets the body's rotation about its origin, at once.
    ///
    /// Writing back what [`rotation`](Self::rotation) returned changes nothing. In 2D a body stores its
    /// rotation more exactly than that angle shows, so copying the angle to another world need not give the
    /// same bits there.
    pub fn set_rotation(&mut self, body: BodyId, rotation: input!(Rotation)) -> Result<(), Error> {
        ieee(|| {
            let (cold, lane) = self.cold_mut(body)?;
            let rotation = next_rotation(cold.rotation.get(lane), rotation.into())?;
            if cold.rotation.get(lane) != rotation {
                cold.rotation.set(lane, rotation);
                self.state.teleported(body.0.slot);
            }
            Ok(())
        })
    }

    /// The position of the body's origin, and its rotation.
    pub fn pose(&self, body: BodyId) -> Result<([f32; N], output!(Rotation)), Error> {
        Ok((self.position(body)?, self.rotation(body)?))
    }

    /// Teleports and turns the body at once. If either is refused, it does neither.
    pub fn set_pose(
        &mut self,
        body: BodyId,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
    ) -> Result<(), Error> {
        ieee(|| {
            let (position, rotation) = self.checked_pose(body, position.into(), rotation.into())?;
            let before = self.state.bodies.pose(body.0.slot);
            if (before.position, before.rotation) != (position, rotation) {
                self.cold_mut(body).map(|(cold, lane)| cold.rotation.set(lane, rotation))?;
                if before.position != position {
                    self.hot_mut(body).map(|(hot, lane)| hot.set_position(lane, position))?;
                }
                self.state.teleported(body.0.slot);
            }
            Ok(())
        })
    }

    /// Has a kinematic body move to a pose during the next step, however long that is, and stop there. Unlike
    /// a teleport, that pushes what is in its way, and carries what stands on it. It turns the shorter way
    /// round.
    ///
    /// The target replaces the body's velocities. A teleport cancels it, and a disabled body ignores it.
    pub fn set_target_pose(
        &mut self,
        body: BodyId,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
    ) -> Result<(), Error> {
        ieee(|| {
            let (position, rotation) = self.checked_pose(body, position.into(), rotation.into())?;
            match *self.body_record(body)? {
                BodyRecord { kind: BodyKind::Kinematic, enabled: true, .. } => {
                    self.state.set_target(body.0.slot, position, rotation);
                }
                BodyRecord { kind: BodyKind::Kinematic, .. } => {}
                _ => return Err(Error::WrongKind { expected: "kinematic" }),
            }
            Ok(())
        })
    }

    fn checked_pose(
        &self,
        body: BodyId,
        position: [f32; N],
        rotation: Orientation,
    ) -> Result<([f32; N], Rotation), Error> {
        let (cold, lane) = self.cold(body)?;
        Ok((check::finite("position", position)?, next_rotation(cold.rotation.get(lane), rotation)?))
    }

    /// The velocity of the point that the body turns about: its centre of mass if it is dynamic, and
    /// otherwise its origin.
    pub fn velocity(&self, body: BodyId) -> Result<[f32; N], Error> {
        self.hot(body).map(|(hot, lane)| hot.velocity.get(lane))
    }

    /// Sets the linear velocity. That of a static body can only be zero.
    pub fn set_velocity(&mut self, body: BodyId, velocity: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            let velocity = check_velocity(self.is_static(body)?, "velocity", velocity.into())?;
            self.state.set_velocity(body.0.slot, velocity);
            Ok(())
        })
    }

    /// The body's angular velocity, in radians per second.
    pub fn angular_velocity(&self, body: BodyId) -> Result<output!(Angular), Error> {
        self.cold(body).map(|(cold, lane)| cold.angular_velocity.get(lane))
    }

    /// Sets the angular velocity. That of a static body can only be zero.
    pub fn set_angular_velocity(
        &mut self,
        body: BodyId,
        angular_velocity: input!(Angular),
    ) -> Result<(), Error> {
        ieee(|| {
            let angular_velocity =
                check_velocity(self.is_static(body)?, "angular velocity", angular_velocity.into())?;
            self.state.wake_for(body.0.slot, angular_velocity);
            self.cold_mut(body).map(|(cold, lane)| cold.angular_velocity.set(lane, angular_velocity))
        })
    }

    /// See [`Body::linear_damping`].
    pub fn linear_damping(&self, body: BodyId) -> Result<f32, Error> {
        self.cold(body).map(|(cold, lane)| cold.damping.get(lane)[0])
    }

    /// Sets the linear damping, zero or more.
    pub fn set_linear_damping(&mut self, body: BodyId, rate: f32) -> Result<(), Error> {
        ieee(|| {
            let damping = [check::not_negative("linear damping", rate)?, self.angular_damping(body)?];
            self.cold_mut(body).map(|(cold, lane)| cold.damping.set(lane, damping))
        })
    }

    /// See [`Body::angular_damping`].
    pub fn angular_damping(&self, body: BodyId) -> Result<f32, Error> {
        self.cold(body).map(|(cold, lane)| cold.damping.get(lane)[1])
    }

    /// Sets the angular damping, zero or more.
    pub fn set_angular_damping(&mut self, body: BodyId, rate: f32) -> Result<(), Error> {
        ieee(|| {
            let damping = [self.linear_damping(body)?, check::not_negative("angular damping", rate)?];
            self.cold_mut(body).map(|(cold, lane)| cold.damping.set(lane, damping))
        })
    }

    /// Whether the body is static, kinematic, dynamic or a character.
    pub fn body_kind(&self, body: BodyId) -> Result<BodyKind, Error> {
        self.body_record(body).map(|record| record.kind)
    }

    /// Changes the body's kind. A body that becomes static loses its velocity. One that has a chain, a mesh,
    /// a height field or a tile map cannot become dynamic, nor a character.
    pub fn set_body_kind(&mut self, body: BodyId, kind: BodyKind) -> Result<(), Error> {
        if self.body_kind(body)? != kind {
            self.colliders_of(body)?
                .try_for_each(|collider| super::levels::check_fit(kind, self.shape(collider)?))?;
            self.state.set_kind(body.0.slot, kind);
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
        let slot = body.insert(&mut self.state);
        for collider in colliders {
            collider.attach(&mut self.state, slot);
        }
        self.state.update_mass(slot);
        if body.has_translation_lock() {
            self.state.set_translation_locks(slot, body.translation_locks);
        }
        BodyId(self.state.bodies.pool.handle(slot))
    }

    fn hot(&self, body: BodyId) -> Result<(&HotBlock, usize), Error> {
        Ok(self.state.bodies.hot(self.state.bodies.pool.resolve(body.0)?))
    }

    fn hot_mut(&mut self, body: BodyId) -> Result<(&mut HotBlock, usize), Error> {
        Ok(self.state.bodies.hot_mut(self.state.bodies.pool.resolve(body.0)?))
    }

    pub(super) fn cold(&self, body: BodyId) -> Result<(&ColdBlock, usize), Error> {
        Ok(self.state.bodies.cold(self.state.bodies.pool.resolve(body.0)?))
    }

    pub(super) fn cold_mut(&mut self, body: BodyId) -> Result<(&mut ColdBlock, usize), Error> {
        Ok(self.state.bodies.cold_mut(self.state.bodies.pool.resolve(body.0)?))
    }

    /// A moving row cannot be static, which spares most calls a read of the body's record.
    #[inline]
    pub(super) fn is_static(&self, body: BodyId) -> Result<bool, Error> {
        let moves = self.state.bodies.sets.of(self.state.bodies.pool.resolve(body.0)?) == SolverSet::Moving;
        Ok(!moves && self.body_kind(body)? == BodyKind::Static)
    }

    pub(crate) fn body_record(&self, body: BodyId) -> Result<&BodyRecord, Error> {
        Ok(&self.state.bodies.pool[self.state.bodies.pool.slot(body.0)?])
    }

    pub(crate) fn body_record_mut(&mut self, body: BodyId) -> Result<&mut BodyRecord, Error> {
        let slot = self.state.bodies.pool.slot(body.0)?;
        Ok(&mut self.state.bodies.pool[slot])
    }
}

pub(super) fn check_spawn(body: &Body, colliders: &[Collider]) -> Result<(), Error> {
    body.check()?;
    (0..).zip(colliders).try_for_each(|(index, collider)| {
        collider.check(body.kind).map_err(Error::in_item("collider", index))
    })
}
