//! One-way colliders, conveyors, rolling resistance, and how materials combine.

use throng_exec::ieee;

use super::{Collider, N, World};
use crate::{
    base::{ColliderId, Error},
    state::{Combine, Surface},
};

impl Collider {
    /// Makes the collider stop only what comes from one side, which is given as a direction in the collider's
    /// frame. With `[0, 1]` it is a platform: it holds what lands on it, and lets through what comes from
    /// below or from the side, or starts inside it. Triggers and queries take no notice.
    pub fn one_way(self, direction: impl Into<[f32; N]>) -> Self {
        Self { surface: Surface { one_way: Some(direction.into()), ..self.surface }, ..self }
    }

    /// Makes the collider a conveyor: friction acts as if its surface moved at this velocity, in the
    /// collider's frame. Only the part along the surface counts.
    pub fn surface_velocity(self, velocity: impl Into<[f32; N]>) -> Self {
        Self { surface: Surface { velocity: velocity.into(), ..self.surface }, ..self }
    }

    /// The coefficient of rolling resistance, from 0 to 1,000. The default is 0. A contact takes the greater
    /// of its two colliders' coefficients, and resists the rolling of a round shape with a torque of up to
    /// that times the shape's radius times the normal force. Of two round shapes, the smaller counts.
    pub fn rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { surface: Surface { rolling_resistance, ..self.surface }, ..self }
    }

    /// How this collider's friction is combined with another's.
    pub fn friction_rule(self, rule: impl Into<Option<Combine>>) -> Self {
        Self { surface: Surface { friction_rule: rule.into(), ..self.surface }, ..self }
    }

    /// How this collider's restitution is combined with another's.
    pub fn restitution_rule(self, rule: impl Into<Option<Combine>>) -> Self {
        Self { surface: Surface { restitution_rule: rule.into(), ..self.surface }, ..self }
    }
}

/// # Surfaces
impl World {
    /// See [`Collider::one_way`].
    pub fn one_way(&self, collider: ColliderId) -> Result<Option<[f32; N]>, Error> {
        self.surface(collider).map(|surface| surface.one_way)
    }

    /// Sets the side from which the collider stops things, or with `None` makes it stop all.
    pub fn set_one_way(&mut self, collider: ColliderId, direction: Option<[f32; N]>) -> Result<(), Error> {
        self.set_surface(collider, Surface { one_way: direction, ..self.surface(collider)? })
    }

    /// See [`Collider::surface_velocity`].
    pub fn surface_velocity(&self, collider: ColliderId) -> Result<[f32; N], Error> {
        self.surface(collider).map(|surface| surface.velocity)
    }

    /// Sets the surface velocity.
    pub fn set_surface_velocity(
        &mut self,
        collider: ColliderId,
        velocity: impl Into<[f32; N]>,
    ) -> Result<(), Error> {
        self.set_surface(collider, Surface { velocity: velocity.into(), ..self.surface(collider)? })
    }

    /// See [`Collider::rolling_resistance`].
    pub fn rolling_resistance(&self, collider: ColliderId) -> Result<f32, Error> {
        self.surface(collider).map(|surface| surface.rolling_resistance)
    }

    /// Sets the rolling resistance.
    pub fn set_rolling_resistance(
        &mut self,
        collider: ColliderId,
        rolling_resistance: f32,
    ) -> Result<(), Error> {
        self.set_surface(collider, Surface { rolling_resistance, ..self.surface(collider)? })
    }

    /// See [`Collider::friction_rule`].
    pub fn friction_rule(&self, collider: ColliderId) -> Result<Option<Combine>, Error> {
        self.surface(collider).map(|surface| surface.friction_rule)
    }

    /// Sets or removes the rule for friction.
    pub fn set_friction_rule(
        &mut self,
        collider: ColliderId,
        rule: impl Into<Option<Combine>>,
    ) -> Result<(), Error> {
        self.set_surface(collider, Surface { friction_rule: rule.into(), ..self.surface(collider)? })
    }

    /// See [`Collider::restitution_rule`].
    pub fn restitution_rule(&self, collider: ColliderId) -> Result<Option<Combine>, Error> {
        self.surface(collider).map(|surface| surface.restitution_rule)
    }

    /// Sets or removes the rule for restitution.
    pub fn set_restitution_rule(
        &mut self,
        collider: ColliderId,
        rule: impl Into<Option<Combine>>,
    ) -> Result<(), Error> {
        self.set_surface(collider, Surface { restitution_rule: rule.into(), ..self.surface(collider)? })
    }

    fn surface(&self, collider: ColliderId) -> Result<Surface<N>, Error> {
        Ok(self.state.colliders.surfaces.get(self.state.colliders.pool.slot(collider.0)?))
    }

    fn set_surface(&mut self, collider: ColliderId, surface: Surface<N>) -> Result<(), Error> {
        ieee(|| {
            if surface.checked()? != self.surface(collider)? {
                self.state.edit_collider(collider.0.slot, |colliders, _| {
                    colliders.surfaces.set(collider.0.slot, surface)
                });
            }
            Ok(())
        })
    }
}
