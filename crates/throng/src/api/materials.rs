//! How solids behave where they touch, and how fast things are kept from passing through.

use throng_exec::ieee;

use super::{Body, Collider, World};
use crate::{
    base::{BodyId, ColliderId, Error, Tolerances, check},
    state::{Filter, Material, Roles},
};

impl Collider {
    /// Its coefficient of friction, from 0 to 1,000. It starts at 0.6. A contact takes the geometric
    /// mean of its two colliders'.
    pub fn friction(self, friction: f32) -> Self {
        Self { material: Material { friction, ..self.material }, ..self }
    }

    /// The share of its approach speed that a bounce gives back, from 0 to 1. It starts at 0. A contact
    /// takes the greater of its two colliders'.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { material: Material { restitution, ..self.material }, ..self }
    }

    /// A swept trigger overlaps all that it passed during a step, and all that passed through it, however
    /// fast: see [`World::trigger_hits`] and [`World::particle_hits`]. It means nothing on a solid.
    pub fn swept(self, swept: bool) -> Self {
        Self { filter: Filter { roles: self.filter.roles.with(Roles::SWEPT, swept), ..self.filter }, ..self }
    }
}

impl Body {
    /// No dynamic body passes through a static solid. A bullet passes through no moving one either. While
    /// a world has one, every fast body pairs with all along its path, so keep it for what needs it.
    pub fn bullet(self, bullet: bool) -> Self {
        Self { bullet, ..self }
    }
}

/// # Contacts
impl World {
    /// The length of a metre in this world's units. It starts at 1.
    pub fn length_unit(&self) -> f32 {
        self.state.tolerances.unit
    }

    /// Sets the length of a metre, from 1e-6 to 1e6: 50 for a game in which a metre is 50 pixels. It
    /// scales only the engine's own tolerances. All that you give and get stays in your units.
    pub fn set_length_unit(&mut self, unit: f32) -> Result<(), Error> {
        ieee(|| {
            check::within("length unit", unit, 1e-6..=1e6, "from 1e-6 to 1e6")?;
            if unit != self.length_unit() {
                self.state.wake_all();
                self.state.tolerances = Tolerances::for_unit(unit);
            }
            Ok(())
        })
    }

    /// See [`Collider::friction`].
    pub fn friction(&self, collider: ColliderId) -> Result<f32, Error> {
        self.material(collider).map(|material| material.friction)
    }

    /// Sets the friction.
    pub fn set_friction(&mut self, collider: ColliderId, friction: f32) -> Result<(), Error> {
        self.set_material(collider, Material { friction, ..self.material(collider)? })
    }

    /// See [`Collider::restitution`].
    pub fn restitution(&self, collider: ColliderId) -> Result<f32, Error> {
        self.material(collider).map(|material| material.restitution)
    }

    /// Sets the restitution.
    pub fn set_restitution(&mut self, collider: ColliderId, restitution: f32) -> Result<(), Error> {
        self.set_material(collider, Material { restitution, ..self.material(collider)? })
    }

    /// See [`Collider::swept`].
    pub fn is_swept(&self, collider: ColliderId) -> Result<bool, Error> {
        self.filter(collider).map(|filter| filter.roles.has(Roles::SWEPT))
    }

    /// Sets whether the collider is swept.
    pub fn set_swept(&mut self, collider: ColliderId, swept: bool) -> Result<(), Error> {
        self.refilter(collider, |filter| Filter { roles: filter.roles.with(Roles::SWEPT, swept), ..filter })
    }

    /// See [`Body::bullet`].
    pub fn is_bullet(&self, body: BodyId) -> Result<bool, Error> {
        self.body_record(body).map(|record| record.bullet)
    }

    /// Sets whether the body is a bullet.
    pub fn set_bullet(&mut self, body: BodyId, bullet: bool) -> Result<(), Error> {
        self.state.bodies.set_bullet(self.state.bodies.pool.slot(body.0)?, bullet);
        Ok(())
    }

    fn material(&self, collider: ColliderId) -> Result<Material, Error> {
        Ok(self.state.colliders.materials.get(self.state.colliders.pool.slot(collider.0)?))
    }

    fn set_material(&mut self, collider: ColliderId, material: Material) -> Result<(), Error> {
        ieee(|| {
            let material: Material = material.checked()?;
            if material != self.material(collider)? {
                self.state.edit_collider(collider.0.slot, |colliders, _| {
                    colliders.materials.set(collider.0.slot, material)
                });
            }
            Ok(())
        })
    }
}
