//! Friction, restitution, and the settings of continuous collision.

use throng_exec::ieee;

use super::{Body, Collider, World};
use crate::{
    base::{BodyId, ColliderId, Error, Tolerances, check},
    state::{Filter, Material, Roles},
};

impl Collider {
    /// The coefficient of friction, from 0 to 1,000. The default is 0.6. A contact uses the geometric mean of
    /// its two colliders' coefficients, unless either has a [rule](Self::friction_rule).
    pub fn friction(self, friction: f32) -> Self {
        Self { material: Material { friction, ..self.material }, ..self }
    }

    /// The coefficient of restitution: the fraction of the approach speed that a bounce gives back, from 0 to
    /// 1. The default is 0. A contact uses the greater of its two colliders' coefficients, unless either has
    ///    a [rule](Self::restitution_rule).
    pub fn restitution(self, restitution: f32) -> Self {
        Self { material: Material { restitution, ..self.material }, ..self }
    }

    /// Makes a trigger swept. A swept trigger overlaps everything that it passed during a step, and
    /// everything that passed through it, at any speed: see [`World::trigger_hits`] and
    /// [`World::particle_hits`]. This has no effect on a solid.
    pub fn swept(self, swept: bool) -> Self {
        Self { filter: Filter { roles: self.filter.roles.with(Roles::SWEPT, swept), ..self.filter }, ..self }
    }
}

impl Body {
    /// Makes a fast body look for contacts along its whole path, so that a blow lands in the step in which
    /// the body arrives. Any other body looks two of its widths ahead. It does not pass through what lies
    /// beyond, but stops there and strikes in the next step. The flag costs other bodies nothing.
    pub fn bullet(self, bullet: bool) -> Self {
        Self { bullet, ..self }
    }
}

/// # Contacts
impl World {
    /// The length of a metre in this world's units. The default is 1.
    pub fn length_unit(&self) -> f32 {
        self.state.tolerances.unit
    }

    /// Sets the length of a metre, from 1e-6 to 1e6. For a game in which a metre is 50 pixels, that is 50. It
    /// scales only the engine's own tolerances: everything that you pass in and read out stays in your units.
    /// Small things in metres do not need it, as each contact's tolerances follow the size of its shapes.
    pub fn set_length_unit(&mut self, unit: f32) -> Result<(), Error> {
        ieee(|| {
            check::length_unit(unit)?;
            if unit != self.length_unit() {
                self.state.wake_all();
                self.state.tolerances = Tolerances::for_unit(unit);
                self.state.update_point_masses();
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
        let slot = self.state.bodies.pool.slot(body.0)?;
        self.state.bodies.pool[slot].bullet = bullet;
        Ok(())
    }

    fn material(&self, collider: ColliderId) -> Result<Material, Error> {
        Ok(self.state.colliders.materials.get(self.state.colliders.pool.slot(collider.0)?))
    }

    fn set_material(&mut self, collider: ColliderId, material: Material) -> Result<(), Error> {
        ieee(|| {
            let material = material.checked()?;
            if material != self.material(collider)? {
                self.state.edit_collider(collider.0.slot, |colliders, _| {
                    colliders.materials.set(collider.0.slot, material)
                });
            }
            Ok(())
        })
    }
}
