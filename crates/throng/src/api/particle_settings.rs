//! The settings that all particles share.

use throng_exec::ieee;

use super::World;
use crate::{base::Error, state::particles::Settings};

/// # Particle settings
///
/// A change wakes all the particles.
impl World {
    /// How many sub-steps the particles take in a step, whatever [the bodies' number](Self::substeps) is: the
    /// number that you have set, or else the one that Throng chose for the last step.
    ///
    /// The overlaps in a pile are proportional to the weight on them, and to the square of a sub-step's
    /// length. By default Throng takes as many as keep them to a few percent of a radius.
    pub fn particle_substeps(&self) -> u32 {
        self.fixed_particle_substeps().unwrap_or(self.state.particles.history.substeps)
    }

    /// The number of sub-steps that you have set, if any.
    pub fn fixed_particle_substeps(&self) -> Option<u32> {
        self.state.particles.settings.substeps
    }

    /// Fixes the number of sub-steps, from 1 to 1,000. Throng still takes more in a step that is much longer
    /// than those before it, where a pile would collapse into itself, and for a crowd whose
    /// [velocities are overwritten](Self::write_particle_velocities).
    pub fn set_particle_substeps(&mut self, count: u32) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.substeps = Some(count))
    }

    /// Leaves the number of sub-steps to Throng again.
    pub fn unset_particle_substeps(&mut self) {
        self.change_particle_settings(|settings| settings.substeps = None).expect("the rest was checked");
    }

    /// The coefficient of friction of all particles but water. The default is zero, with which they flow and
    /// are fastest to step. Against a collider, the geometric mean of this and the collider's coefficient is
    /// used.
    pub fn particle_friction(&self) -> f32 {
        self.state.particles.settings.friction
    }

    /// Sets the friction, from 0 to 1,000.
    pub fn set_particle_friction(&mut self, friction: f32) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.friction = friction)
    }

    /// The restitution of all particles but water. The default is zero, with which they do not bounce.
    /// Against a collider, the greater of this and the collider's is used.
    pub fn particle_restitution(&self) -> f32 {
        self.state.particles.settings.restitution
    }

    /// Sets the restitution, from 0 to 1.
    pub fn set_particle_restitution(&mut self, restitution: f32) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.restitution = restitution)
    }

    /// How fast every particle's velocity decays: by about a factor of e every `1 / rate` seconds. The
    /// default is zero.
    pub fn particle_damping(&self) -> f32 {
        self.state.particles.settings.damping
    }

    /// Sets the damping, zero or more.
    pub fn set_particle_damping(&mut self, rate: f32) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.damping = rate)
    }

    /// The viscosity of [water](super::Particle::water), relative to the size of its particles. The default
    /// is 1, and 100 is like honey.
    pub fn water_viscosity(&self) -> f32 {
        self.state.particles.settings.viscosity
    }

    /// Sets the viscosity, from 0 to 100.
    pub fn set_water_viscosity(&mut self, viscosity: f32) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.viscosity = viscosity)
    }

    /// The surface tension of water, relative to the size of its particles. The default is 1, which holds a
    /// splash together in drops.
    pub fn water_tension(&self) -> f32 {
        self.state.particles.settings.tension
    }

    /// Sets the surface tension, from 0 to 10.
    pub fn set_water_tension(&mut self, tension: f32) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.tension = tension)
    }

    /// The least speed at which a particle that strikes a solid is reported in
    /// [`particle_impacts`](Self::particle_impacts). The default is `None`, which reports nothing.
    pub fn particle_impact_speed(&self) -> Option<f32> {
        self.state.particles.settings.impact_speed
    }

    /// Sets that speed, zero or more.
    pub fn set_particle_impact_speed(&mut self, speed: Option<f32>) -> Result<(), Error> {
        self.change_particle_settings(|settings| settings.impact_speed = speed)
    }

    fn change_particle_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        ieee(|| {
            let mut settings = self.state.particles.settings;
            change(&mut settings);
            if settings.checked()? != self.state.particles.settings {
                self.state.wake_all_particles();
                self.state.particles.set_settings(settings.checked()?);
            }
            Ok(())
        })
    }
}
