//! Attractors: points that pull on bodies and particles.

use throng_exec::ieee;

use super::{N, World};
use crate::{
    base::{AttractorId, Error},
    state::{AttractorRecord, Falloff},
};

/// A point that accelerates every dynamic body and particle towards itself, whatever their mass. A negative
/// strength repels.
///
/// An attractor is evaluated in every sub-step, so orbits hold. A force that you apply once a step makes them
/// spiral outward.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Attractor(AttractorRecord<N>);

impl Attractor {
    /// A sun: the acceleration is `strength / distance²`. Inside `radius` it falls to zero at the
    /// centre, as in a solid ball, so nothing is flung away by passing close.
    pub fn inverse_square(position: impl Into<[f32; N]>, strength: f32, radius: f32) -> Self {
        Self(AttractorRecord { position: position.into(), strength, radius, falloff: Falloff::InverseSquare })
    }

    /// A magnet: the acceleration is `strength` next to the point, and fades linearly to zero at `radius`.
    pub fn fading(position: impl Into<[f32; N]>, strength: f32, radius: f32) -> Self {
        Self(AttractorRecord { position: position.into(), strength, radius, falloff: Falloff::Fading })
    }
}

/// # Attractors
impl World {
    /// Adds an attractor.
    pub fn add_attractor(&mut self, attractor: &Attractor) -> Result<AttractorId, Error> {
        ieee(|| {
            let attractor = attractor.0.checked()?;
            self.state.attractors.reserve(1)?;
            let slot = self.state.attractors.insert(attractor, 0);
            self.state.wake_all();
            Ok(AttractorId(self.state.attractors.handle(slot)))
        })
    }

    /// Replaces an attractor, to move it or change its strength.
    pub fn set_attractor(&mut self, id: AttractorId, attractor: &Attractor) -> Result<(), Error> {
        ieee(|| {
            let slot = self.state.attractors.slot(id.0)?;
            if std::mem::replace(&mut self.state.attractors[slot], attractor.0.checked()?) != attractor.0 {
                self.state.wake_all();
            }
            Ok(())
        })
    }

    /// Removes an attractor.
    pub fn remove_attractor(&mut self, id: AttractorId) -> Result<(), Error> {
        self.state.attractors.remove(self.state.attractors.slot(id.0)?);
        self.state.wake_all();
        Ok(())
    }

    /// Every attractor, in order of [`AttractorId::index`].
    pub fn attractors(&self) -> impl Iterator<Item = AttractorId> {
        self.state.attractors.live_slots().map(|slot| AttractorId(self.state.attractors.handle(slot)))
    }
}
