//! The description of a particle.

use super::N;
use crate::{
    base::{Error, check},
    geometry::MassProperties,
    state::particles::ParticleDef,
};

/// Between these, the square of any length over a mass fits an `f32`.
const LIGHTEST: f32 = 1e-12;
const HEAVIEST: f32 = 1e12;

/// A ball without rotation, to [spawn](super::World::spawn_particle) by the hundred thousand. It starts at
/// rest at the origin, with a density of 1, in the first layer, and with every layer in its mask.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Particle {
    def: ParticleDef<N>,
    mass: Option<f32>,
}

impl Particle {
    /// A particle of a radius from 1e-9 to 1e9.
    pub fn new(radius: f32) -> Self {
        let (position, velocity) = ([0.0; N], [0.0; N]);
        Self {
            def: ParticleDef {
                position,
                velocity,
                radius,
                mass: 0.0,
                layers: 1,
                mask: u32::MAX,
                user_data: 0,
            },
            mass: None,
        }
    }

    /// Where its centre is.
    pub fn position(self, position: impl Into<[f32; N]>) -> Self {
        Self { def: ParticleDef { position: position.into(), ..self.def }, ..self }
    }

    /// Its velocity.
    pub fn velocity(self, velocity: impl Into<[f32; N]>) -> Self {
        Self { def: ParticleDef { velocity: velocity.into(), ..self.def }, ..self }
    }

    /// Its mass, from 1e-12 to 1e12, in place of its area (2D) or volume (3D).
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// The layers that it is in, a bit each. It meets a particle or a collider only if each is in a layer of
    /// the other's mask.
    pub fn layers(self, layers: u32) -> Self {
        Self { def: ParticleDef { layers, ..self.def }, ..self }
    }

    /// The layers that it may meet, a bit each.
    pub fn mask(self, mask: u32) -> Self {
        Self { def: ParticleDef { mask, ..self.def }, ..self }
    }

    /// Any number of yours. Events repeat it.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { def: ParticleDef { user_data, ..self.def }, ..self }
    }

    pub(super) fn checked(&self) -> Result<ParticleDef<N>, Error> {
        check::finite("position", self.def.position)?;
        check::finite("velocity", self.def.velocity)?;
        let radius: f32 = check::size("radius", self.def.radius)?;
        Ok(ParticleDef { mass: self.mass.map_or_else(|| Ok(usual_mass(radius)), check_mass)?, ..self.def })
    }
}

pub(super) fn usual_mass(radius: f32) -> f32 {
    (MassProperties::<N>::ball(radius).mass as f32).clamp(LIGHTEST, HEAVIEST)
}

pub(super) fn check_mass(mass: f32) -> Result<f32, Error> {
    check::within("particle's mass", mass, LIGHTEST..=HEAVIEST, "from 1e-12 to 1e12")
}
