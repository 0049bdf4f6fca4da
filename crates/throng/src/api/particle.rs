//! The description of a particle.

use super::N;
use crate::{
    base::{Error, check},
    geometry::MassProperties,
    state::particles::{GRAIN, ParticleDef, WATER},
};

/// For masses between these two, any squared length divided by a mass fits an `f32`.
const MIN_MASS: f32 = 1e-12;
const MAX_MASS: f32 = 1e12;

/// The description of a particle: a ball without rotation, cheap enough to
/// [spawn](super::World::spawn_particle) by the hundred thousand. By default it is at rest at the origin, has
/// a density of 1, is in the first layer, and has every layer in its mask.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Particle {
    def: ParticleDef<N>,
    mass: Option<f32>,
    density: f32,
}

impl Particle {
    /// A particle of a radius from 1e-9 to 1e9.
    pub fn new(radius: f32) -> Self {
        let position = [0.0; N];
        let velocity = [0.0; N];
        Self {
            def: ParticleDef {
                position,
                velocity,
                radius,
                mass: 0.0,
                layers: 1,
                mask: u32::MAX,
                kind: GRAIN,
                user_data: 0,
            },
            mass: None,
            density: 1.0,
        }
    }

    /// A particle of water. It stands for a square (2D) or a cube (3D) of water that is one diameter wide, so
    /// spawn such particles a diameter apart, as [`fill_with_particles`](super::World::fill_with_particles)
    /// does.
    pub fn water(radius: f32) -> Self {
        let grain = Self::new(radius);
        Self { def: ParticleDef { kind: WATER, ..grain.def }, ..grain }
    }

    /// The position of the particle's centre.
    pub fn position(self, position: impl Into<[f32; N]>) -> Self {
        Self { def: ParticleDef { position: position.into(), ..self.def }, ..self }
    }

    /// The particle's velocity.
    pub fn velocity(self, velocity: impl Into<[f32; N]>) -> Self {
        Self { def: ParticleDef { velocity: velocity.into(), ..self.def }, ..self }
    }

    /// The particle's mass, from 1e-12 to 1e12. The default is its density times its area (2D) or volume
    /// (3D).
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// The particle's density, which gives it its mass unless that is set. The default is 1, as for a
    /// collider.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// The collision layers that the particle is in, one bit for each. It meets a particle or a collider only
    /// if each is in a layer of the other's mask.
    pub fn layers(self, layers: u32) -> Self {
        Self { def: ParticleDef { layers, ..self.def }, ..self }
    }

    /// The collision layers that the particle may meet, one bit for each.
    pub fn mask(self, mask: u32) -> Self {
        Self { def: ParticleDef { mask, ..self.def }, ..self }
    }

    /// A number of your own, which events return with the particle.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { def: ParticleDef { user_data, ..self.def }, ..self }
    }

    pub(super) fn checked(&self) -> Result<ParticleDef<N>, Error> {
        check::finite("position", self.def.position)?;
        check::finite("velocity", self.def.velocity)?;
        let radius = check::size("radius", self.def.radius)?;
        let density =
            check::within("particle's density", self.density, MIN_MASS..=MAX_MASS, "from 1e-12 to 1e12")?;
        let mass = self.mass.map_or_else(|| Ok(default_mass(radius, self.def.kind, density)), check_mass)?;
        Ok(ParticleDef { mass, ..self.def })
    }
}

pub(super) fn default_mass(radius: f32, kind: u32, density: f32) -> f32 {
    let shape =
        if kind == WATER { MassProperties::<N>::cuboid([radius; N]) } else { MassProperties::ball(radius) };
    ((shape.mass * f64::from(density)) as f32).clamp(MIN_MASS, MAX_MASS)
}

pub(super) fn check_mass(mass: f32) -> Result<f32, Error> {
    check::within("particle's mass", mass, MIN_MASS..=MAX_MASS, "from 1e-12 to 1e12")
}
