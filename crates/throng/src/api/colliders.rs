//! Adding, removing, reading and changing colliders.

use throng_exec::ieee;

use super::{Collider, Dim, N, Pose, Shape, World, body::next_rotation, levels::check_fit};
use crate::{
    base::{BodyId, ColliderId, Error, Floats, check},
    geometry::Geometry,
    math::Dimension,
    state::{ColliderProxy, ColliderRecord, Filter, LocalShape, Roles},
};

/// # Colliders
///
/// Overlaps and contacts follow these changes in the next step. A change of mass keeps the body's velocity.
impl World {
    /// Adds a collider to a body.
    pub fn add_collider(&mut self, body: BodyId, collider: &Collider) -> Result<ColliderId, Error> {
        ieee(|| {
            let body = self.state.bodies.pool.slot(body.0)?;
            collider.check(self.state.bodies.pool[body].kind)?;
            self.reserve(0, 1)?;
            let slot = collider.attach(&mut self.state, body);
            self.state.mass_changed(body);
            Ok(ColliderId(self.state.colliders.pool.handle(slot)))
        })
    }

    /// Removes a collider from its body.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        let body = self.collider_record(collider)?.body;
        self.state.detach(collider.0.slot);
        self.state.mass_changed(body);
        Ok(())
    }

    /// Whether the collider is in this world.
    pub fn contains_collider(&self, collider: ColliderId) -> bool {
        self.state.colliders.pool.resolve(collider.0).is_ok()
    }

    /// The number of colliders.
    pub fn collider_count(&self) -> usize {
        self.state.colliders.shapes.len()
    }

    /// A body's colliders, oldest first.
    pub fn colliders_of(&self, body: BodyId) -> Result<impl ExactSizeIterator<Item = ColliderId>, Error> {
        let colliders = &self.state.colliders;
        Ok(colliders.of(self.body_record(body)?).map(|slot| ColliderId(colliders.pool.handle(slot))))
    }

    /// The body that the collider is on.
    pub fn body_of(&self, collider: ColliderId) -> Result<BodyId, Error> {
        self.collider_record(collider).map(|record| BodyId(self.state.bodies.pool.handle(record.body)))
    }

    /// The collider's shape.
    pub fn shape(&self, collider: ColliderId) -> Result<&Shape, Error> {
        self.local_shape(collider).map(|local_shape| &local_shape.shape)
    }

    /// Changes the shape.
    pub fn set_shape(&mut self, collider: ColliderId, shape: Shape) -> Result<(), Error> {
        ieee(|| {
            Dim::check_shape(&shape)?;
            check_fit(self.state.bodies.pool[self.collider_record(collider)?.body].kind, &shape)?;
            if shape != self.local_shape(collider)?.shape {
                self.reshape(collider, |local_shape| local_shape.shape = shape);
            }
            Ok(())
        })
    }

    /// The collider's offset and rotation in its body's frame.
    pub fn local_pose(&self, collider: ColliderId) -> Result<([f32; N], output!(Rotation)), Error> {
        ieee(|| {
            self.local_shape(collider).map(|local_shape| {
                (local_shape.offset.position, Dim::orientation(local_shape.offset.rotation))
            })
        })
    }

    /// Moves the collider on its body. Writing back what [`local_pose`](Self::local_pose) returned changes
    /// nothing.
    pub fn set_local_pose(
        &mut self,
        collider: ColliderId,
        offset: impl Into<[f32; N]>,
        rotation: input!(Rotation),
    ) -> Result<(), Error> {
        ieee(|| {
            let before = self.local_shape(collider)?.offset;
            let offset = Pose {
                position: check::offset("offset", offset.into())?,
                rotation: next_rotation(before.rotation, rotation.into())?,
            };
            if offset.position != before.position || offset.rotation.floats() != before.rotation.floats() {
                self.reshape(collider, |local_shape| local_shape.offset = offset);
            }
            Ok(())
        })
    }

    /// The collider's position and rotation in the world.
    pub fn collider_pose(&self, collider: ColliderId) -> Result<([f32; N], output!(Rotation)), Error> {
        ieee(|| {
            let pose = self
                .state
                .bodies
                .pose(self.collider_record(collider)?.body)
                .then(self.local_shape(collider)?.offset);
            Ok((pose.position, Dim::orientation(pose.rotation)))
        })
    }

    /// See [`Collider::density`].
    pub fn density(&self, collider: ColliderId) -> Result<f32, Error> {
        Ok(self.state.colliders.density(self.state.colliders.pool.slot(collider.0)?))
    }

    /// Sets the density, zero or more.
    pub fn set_density(&mut self, collider: ColliderId, density: f32) -> Result<(), Error> {
        ieee(|| {
            let density = check::not_negative("density", density)?;
            let before = self.density(collider)?;
            self.state.colliders.given_densities.set(collider.0.slot, Some(density));
            if density != before {
                self.state.mass_changed(self.collider_record(collider)?.body);
            }
            Ok(())
        })
    }

    /// See [`Collider::trigger`].
    pub fn is_trigger(&self, collider: ColliderId) -> Result<bool, Error> {
        self.filter(collider).map(|filter| filter.roles.has(Roles::TRIGGER))
    }

    /// Makes the collider a trigger or a solid. If that changes which side of an overlap is the `trigger`,
    /// the overlap exits and enters again. Unless the collider was given a [density](Collider::density), it
    /// loses or gains its mass.
    pub fn set_trigger(&mut self, collider: ColliderId, trigger: bool) -> Result<(), Error> {
        if trigger != self.is_trigger(collider)? {
            self.refilter(collider, |filter| filter.with_trigger(trigger))?;
            self.state.mass_changed(self.collider_record(collider)?.body);
        }
        Ok(())
    }

    /// See [`Collider::layers`].
    pub fn layers(&self, collider: ColliderId) -> Result<u32, Error> {
        self.filter(collider).map(|filter| filter.layers)
    }

    /// Sets the layers that the collider is in.
    pub fn set_layers(&mut self, collider: ColliderId, layers: u32) -> Result<(), Error> {
        self.refilter(collider, |filter| Filter { layers, ..filter })
    }

    /// See [`Collider::mask`].
    pub fn mask(&self, collider: ColliderId) -> Result<u32, Error> {
        self.filter(collider).map(|filter| filter.mask)
    }

    /// Sets the layers that the collider may pair with.
    pub fn set_mask(&mut self, collider: ColliderId, mask: u32) -> Result<(), Error> {
        self.refilter(collider, |filter| Filter { mask, ..filter })
    }

    /// Whether the collider itself is enabled, whether or not its body is.
    pub fn is_collider_enabled(&self, collider: ColliderId) -> Result<bool, Error> {
        Ok(!self.state.colliders.proxies[self.state.colliders.pool.resolve(collider.0)?]
            .has(ColliderProxy::<N>::DISABLED))
    }

    /// Enables or disables the collider. Its body's mass stays the same.
    pub fn set_collider_enabled(&mut self, collider: ColliderId, enabled: bool) -> Result<(), Error> {
        if enabled != self.is_collider_enabled(collider)? {
            self.state.enable_collider(collider.0.slot, enabled);
        }
        Ok(())
    }

    /// See [`Collider::user_data`].
    pub fn collider_data(&self, collider: ColliderId) -> Result<u64, Error> {
        self.collider_record(collider).map(|record| record.user_data)
    }

    /// Sets the collider's user data.
    pub fn set_collider_data(&mut self, collider: ColliderId, user_data: u64) -> Result<(), Error> {
        self.collider_record_mut(collider).map(|record| record.user_data = user_data)
    }

    fn collider_record(&self, collider: ColliderId) -> Result<&ColliderRecord, Error> {
        Ok(&self.state.colliders.pool[self.state.colliders.pool.slot(collider.0)?])
    }

    fn collider_record_mut(&mut self, collider: ColliderId) -> Result<&mut ColliderRecord, Error> {
        let slot = self.state.colliders.pool.slot(collider.0)?;
        Ok(&mut self.state.colliders.pool[slot])
    }

    fn local_shape(&self, collider: ColliderId) -> Result<&LocalShape<N, Dim>, Error> {
        Ok(&self.state.colliders.shapes[self.state.colliders.pool.resolve(collider.0)?])
    }

    /// Changes a collider's shape or offset. The caller has checked the handle.
    fn reshape(&mut self, collider: ColliderId, change: impl FnOnce(&mut LocalShape<N, Dim>)) {
        let slot = collider.0.slot;
        self.state.edit_collider(slot, |colliders, row| change(&mut colliders.shapes[row]));
        self.state.mass_changed(self.state.colliders.pool[slot].body);
    }

    pub(super) fn filter(&self, collider: ColliderId) -> Result<Filter, Error> {
        Ok(self.state.colliders.pair_filters[self.state.colliders.pool.resolve(collider.0)?].filter)
    }

    pub(super) fn refilter(
        &mut self,
        collider: ColliderId,
        change: impl FnOnce(Filter) -> Filter,
    ) -> Result<(), Error> {
        let filter = change(self.filter(collider)?);
        if filter != self.filter(collider)? {
            self.state.edit_collider(collider.0.slot, |colliders, row| colliders.set_filter(row, filter));
        }
        Ok(())
    }
}
