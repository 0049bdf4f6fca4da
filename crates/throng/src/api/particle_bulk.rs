//! All the particles at once, and the settings that they share.

use throng_exec::ieee;

use super::{N, World};
use crate::{
    base::{Error, ParticleId, check},
    math::wide_vector,
    state::Material,
};

/// # All particles at once
///
/// These calls all list the particles in the same order. Any step or removal may change that order.
impl World {
    /// The particles' handles.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = ParticleId> {
        self.state.particles.slots.iter().map(|&slot| ParticleId(self.state.particles.pool.handle(slot)))
    }

    /// The particles' centres, packed and ready for a GPU buffer.
    pub fn particle_positions(&self) -> &[[f32; N]] {
        self.state.particles.positions()
    }

    /// The particles' velocities.
    pub fn particle_velocities(&self) -> impl ExactSizeIterator<Item = [f32; N]> {
        (0..self.particle_count()).map(|row| wide_vector::get(&self.state.particles.velocities, row))
    }

    /// The particles' radii.
    pub fn particle_radii(&self) -> impl ExactSizeIterator<Item = f32> {
        (0..self.particle_count()).map(|row| self.state.particles.radii.get(row))
    }

    /// Sets the velocity of every particle, in the present order. An error names the particle at fault, and
    /// nothing is changed.
    pub fn write_particle_velocities(&mut self, velocities: &[[f32; N]]) -> Result<(), Error> {
        let particles = &mut self.state.particles;
        if velocities.len() != particles.len() {
            return Err(Error::LengthMismatch { handles: particles.len(), values: velocities.len() });
        }
        for (index, &velocity) in velocities.iter().enumerate() {
            check::finite("velocity", velocity).map_err(Error::in_item("particle", index))?;
        }
        velocities
            .iter()
            .enumerate()
            .for_each(|(row, &velocity)| wide_vector::set(&mut particles.velocities, row, velocity));
        Ok(())
    }
}

/// # Particle settings
impl World {
    /// How many sub-steps particles take in a step. The default is 15, whatever [the bodies'
    /// number](Self::substeps) is.
    ///
    /// The overlaps in a pile are proportional to the weight on them, and to the square of a sub-step's
    /// length. So twice the sub-steps carry a pile four times as deep. A step that is much longer than those
    /// before it takes extra sub-steps.
    pub fn particle_substeps(&self) -> u32 {
        self.state.particles.substeps
    }

    /// Sets the number of sub-steps, from 1 to 1,000.
    pub fn set_particle_substeps(&mut self, count: u32) -> Result<(), Error> {
        ieee(|| check::substeps(count).map(|count| self.state.particles.set_substeps(count)))
    }

    /// The coefficient of friction of all particles. The default is zero, with which they flow like a liquid
    /// and are fastest to step. Against a collider, the geometric mean of this and the collider's coefficient
    /// is used.
    pub fn particle_friction(&self) -> f32 {
        self.state.particles.friction
    }

    /// Sets the friction, from 0 to 1,000.
    pub fn set_particle_friction(&mut self, friction: f32) -> Result<(), Error> {
        ieee(|| {
            Material { friction, ..Material::DEFAULT }
                .checked()
                .map(|_| self.state.particles.set_friction(friction))
        })
    }

    /// How fast every particle's velocity decays: by about a factor of e every `1 / rate` seconds. The
    /// default is zero.
    pub fn particle_damping(&self) -> f32 {
        self.state.particles.damping
    }

    /// Sets the damping, zero or more.
    pub fn set_particle_damping(&mut self, rate: f32) -> Result<(), Error> {
        ieee(|| {
            self.state.particles.damping = check::not_negative("particle damping", rate)?;
            Ok(())
        })
    }
}
