//! Adding and removing particles, and reading and changing one at a time.

use throng_exec::ieee;

use super::{N, Particle, World, particle::check_mass};
use crate::{
    base::{Error, ParticleId, check},
    math::wide_vector,
    state::{Particles, particles::ParticleDef},
};

/// # Particles
///
/// Particles collide with each other and with every solid collider, push dynamic bodies, and fall under
/// gravity and attractors. They sleep in islands, as bodies do, and any change to one wakes it.
///
/// Particles that are put inside each other, by spawning, moving or enlarging them or by a change of layers,
/// do not burst apart: they give way as if they had shrunk, and regain their full size in two or three
/// seconds, if there is room.
impl World {
    /// Adds a particle.
    pub fn spawn_particle(&mut self, particle: &Particle) -> Result<ParticleId, Error> {
        ieee(|| {
            let def = particle.checked()?;
            self.state.particles.reserve(1)?;
            Ok(self.insert_particle(&def))
        })
    }

    /// Adds particles, and returns their handles in order. An error names the particle at fault, and none is
    /// added.
    pub fn spawn_particles(&mut self, particles: &[Particle]) -> Result<Vec<ParticleId>, Error> {
        ieee(|| {
            for (index, particle) in particles.iter().enumerate() {
                particle.checked().map_err(Error::in_item("particle", index))?;
            }
            self.state.particles.reserve(particles.len())?;
            let insert =
                |particle: &Particle| self.insert_particle(&particle.checked().expect("it was checked"));
            Ok(particles.iter().map(insert).collect())
        })
    }

    /// Removes a particle.
    pub fn despawn_particle(&mut self, particle: ParticleId) -> Result<(), Error> {
        ieee(|| self.state.particles.pool.slot(particle.0).map(|slot| self.remove_particle(slot)))
    }

    /// Removes particles. A particle that is listed twice is removed once. An error names the one at fault,
    /// and none is removed.
    pub fn despawn_particles(&mut self, particles: &[ParticleId]) -> Result<(), Error> {
        for (index, &particle) in particles.iter().enumerate() {
            self.particle_row(particle).map_err(Error::in_item("particle", index))?;
        }
        ieee(|| {
            for &particle in particles {
                if self.contains_particle(particle) {
                    self.remove_particle(particle.0.slot);
                }
            }
        });
        Ok(())
    }

    /// Whether the particle is in this world.
    pub fn contains_particle(&self, particle: ParticleId) -> bool {
        self.state.particles.pool.find(particle.0).is_some()
    }

    /// The number of particles.
    pub fn particle_count(&self) -> usize {
        self.state.particles.len()
    }

    /// Where the particle's centre is.
    pub fn particle_position(&self, particle: ParticleId) -> Result<[f32; N], Error> {
        self.particle_row(particle).map(|row| self.state.particles.positions()[row])
    }

    /// Teleports the particle.
    pub fn set_particle_position(
        &mut self,
        particle: ParticleId,
        position: impl Into<[f32; N]>,
    ) -> Result<(), Error> {
        let position = check::finite("position", position.into())?;
        self.change_particle(particle, Self::particle_position, position, Particles::set_position)
    }

    /// The particle's velocity.
    pub fn particle_velocity(&self, particle: ParticleId) -> Result<[f32; N], Error> {
        self.particle_row(particle).map(|row| wide_vector::get(&self.state.particles.velocities, row))
    }

    /// Sets the velocity.
    pub fn set_particle_velocity(
        &mut self,
        particle: ParticleId,
        velocity: impl Into<[f32; N]>,
    ) -> Result<(), Error> {
        let velocity = check::finite("velocity", velocity.into())?;
        self.change_particle(particle, Self::particle_velocity, velocity, |all, row, velocity| {
            wide_vector::set(&mut all.velocities, row, velocity);
            all.history.overwrites = all.history.overwrites.saturating_add(1);
        })
    }

    /// The particle's radius.
    pub fn particle_radius(&self, particle: ParticleId) -> Result<f32, Error> {
        self.particle_row(particle).map(|row| self.state.particles.radii.get(row))
    }

    /// Sets the radius. The mass stays the same.
    pub fn set_particle_radius(&mut self, particle: ParticleId, radius: f32) -> Result<(), Error> {
        self.change_particle(
            particle,
            Self::particle_radius,
            check::size("radius", radius)?,
            Particles::set_radius,
        )
    }

    /// See [`Particle::mass`].
    pub fn particle_mass(&self, particle: ParticleId) -> Result<f32, Error> {
        self.particle_row(particle).map(|row| self.state.particles.masses.get(row))
    }

    /// Sets the mass.
    pub fn set_particle_mass(&mut self, particle: ParticleId, mass: f32) -> Result<(), Error> {
        let mass = check_mass(mass)?;
        self.change_particle(particle, Self::particle_mass, mass, |all, row, mass| {
            all.masses.set(row, mass, all.slots.len())
        })
    }

    /// See [`Particle::layers`].
    pub fn particle_layers(&self, particle: ParticleId) -> Result<u32, Error> {
        self.particle_row(particle).map(|row| self.state.particles.layers.get(row))
    }

    /// Sets the layers that the particle is in.
    pub fn set_particle_layers(&mut self, particle: ParticleId, layers: u32) -> Result<(), Error> {
        self.change_particle(particle, Self::particle_layers, layers, |all, row, layers| {
            all.set_filter(row, layers, all.masks.get(row))
        })
    }

    /// See [`Particle::mask`].
    pub fn particle_mask(&self, particle: ParticleId) -> Result<u32, Error> {
        self.particle_row(particle).map(|row| self.state.particles.masks.get(row))
    }

    /// Sets the layers that the particle may meet.
    pub fn set_particle_mask(&mut self, particle: ParticleId, mask: u32) -> Result<(), Error> {
        self.change_particle(particle, Self::particle_mask, mask, |all, row, mask| {
            all.set_filter(row, all.layers.get(row), mask)
        })
    }

    /// See [`Particle::user_data`].
    pub fn particle_data(&self, particle: ParticleId) -> Result<u64, Error> {
        self.state.particles.pool.slot(particle.0).map(|slot| self.state.particles.pool[slot])
    }

    /// Sets the particle's user data.
    pub fn set_particle_data(&mut self, particle: ParticleId, user_data: u64) -> Result<(), Error> {
        self.state.particles.pool.slot(particle.0).map(|slot| self.state.particles.pool[slot] = user_data)
    }

    /// Whether the particle is [water](Particle::water).
    pub fn is_water(&self, particle: ParticleId) -> Result<bool, Error> {
        self.particle_row(particle).map(|row| self.state.particles.is_water(row))
    }

    /// Whether the particle is asleep.
    pub fn is_particle_sleeping(&self, particle: ParticleId) -> Result<bool, Error> {
        self.state.particles.pool.slot(particle.0).map(|slot| self.state.particles.is_asleep(slot))
    }

    /// The number of particles that are asleep.
    pub fn sleeping_particle_count(&self) -> usize {
        self.state.particles.sleeping_count
    }

    fn remove_particle(&mut self, slot: u32) {
        self.state.wake_particle(slot);
        self.state.particles.remove(slot);
    }

    fn insert_particle(&mut self, def: &ParticleDef<N>) -> ParticleId {
        let slot = self.state.particles.insert(def);
        ParticleId(self.state.particles.pool.handle(slot))
    }

    fn particle_row(&self, particle: ParticleId) -> Result<usize, Error> {
        self.state.particles.pool.resolve(particle.0)
    }

    /// Wakes a particle and sets a property, unless it has that value already.
    fn change_particle<T: PartialEq>(
        &mut self,
        particle: ParticleId,
        get: impl FnOnce(&Self, ParticleId) -> Result<T, Error>,
        value: T,
        set: impl FnOnce(&mut Particles<N>, usize, T),
    ) -> Result<(), Error> {
        let row = self.particle_row(particle)?;
        ieee(|| {
            if get(self, particle)? != value {
                self.state.wake_particle(particle.0.slot);
                set(&mut self.state.particles, row, value);
            }
            Ok(())
        })
    }
}
