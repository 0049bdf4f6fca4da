//! All the particles at once: reading them, steering them, and filling a box with them.

use throng_exec::{greater, ieee, lesser};

use super::{N, Particle, World};
use crate::{
    base::{Error, Floats, ParticleId, check},
    math::{
        self,
        vector64::{across, add_scaled, between, length, normalize, to_f64},
        wide_vector,
    },
    state::particles::SQUEEZE_UNIT,
};

/// A steered particle stops pressing on once it overlaps another by this many radii.
const MAX_SQUEEZE: f32 = 0.02;

/// The most particles that one call fills a box with.
const MAX_FILL: f32 = 1e7;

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

    /// The particles' user data.
    pub fn particle_user_data(&self) -> impl ExactSizeIterator<Item = u64> {
        self.state.particles.slots.iter().map(|&slot| self.state.particles.pool[slot])
    }

    /// Whether each particle is [water](Particle::water).
    pub fn particles_are_water(&self) -> impl ExactSizeIterator<Item = bool> {
        (0..self.particle_count()).map(|row| self.state.particles.is_water(row))
    }

    /// Sets the velocity of every particle, in the present order. An error names the particle at fault, and
    /// nothing is changed.
    ///
    /// A crowd that is driven in this way in every step presses as hard as it must to keep those velocities,
    /// and takes more sub-steps to keep its spacing. [Steering](Self::steer_particles) is cheaper.
    pub fn write_particle_velocities(&mut self, velocities: &[[f32; N]]) -> Result<(), Error> {
        self.check_particle_velocities(velocities)?;
        ieee(|| {
            velocities.iter().enumerate().for_each(|(row, &velocity)| self.write_particle_row(row, velocity))
        });
        let history = &mut self.state.particles.history;
        history.overwrites = history.overwrites.saturating_add(velocities.len() as u32);
        Ok(())
    }

    /// Moves the velocity of every particle towards the one that it wants, by at most `max_change`. That is
    /// its acceleration times the time step. Call this before each step, with the particles in their present
    /// order.
    ///
    /// A particle that is squeezed by others gives up, so a crowd keeps its spacing however large it is. The
    /// part of a velocity that is along gravity is left alone, so that a horde can fall and climb.
    ///
    /// An error names the particle at fault, and nothing is changed.
    pub fn steer_particles(&mut self, velocities: &[[f32; N]], max_change: f32) -> Result<(), Error> {
        ieee(|| {
            self.check_particle_velocities(velocities)?;
            let max_change = f64::from(check::not_negative("greatest change of velocity", max_change)?);
            let down = normalize(to_f64(self.state.gravity)).unwrap_or([0.0; N]);
            for (row, &wanted) in velocities.iter().enumerate() {
                let particles = &self.state.particles;
                let room =
                    greater(1.0 - f32::from(particles.squeezes[row]) * SQUEEZE_UNIT / MAX_SQUEEZE, 0.0);
                let velocity = to_f64(wide_vector::get(&particles.velocities, row));
                let change = across(between(velocity, to_f64(wanted.scaled(room))), down);
                let steered = add_scaled(velocity, change, lesser(max_change / length(change), 1.0));
                self.write_particle_row(row, steered.map(math::saturate));
            }
            Ok(())
        })
    }

    /// Fills the axis-aligned box with these corners with copies of a particle, a diameter apart, and returns
    /// their handles. It takes as many whole diameters as fit along each axis, from the lower corner. The
    /// particle's own position is ignored.
    ///
    /// # Errors
    /// If that would be more than 10,000,000 particles. None is added then.
    pub fn fill_with_particles(
        &mut self,
        min: impl Into<[f32; N]>,
        max: impl Into<[f32; N]>,
        particle: &Particle,
    ) -> Result<Vec<ParticleId>, Error> {
        ieee(|| {
            let bounds = check::corners(min.into(), max.into())?;
            let diameter = 2.0 * f64::from(particle.checked()?.radius);
            // A box that is a whole number of diameters wide must not lose one to rounding.
            let counts =
                between(to_f64(bounds.min), to_f64(bounds.max)).map(|side| (side / diameter + 1e-3) as usize);
            let total = counts.into_iter().fold(1_usize, usize::saturating_mul);
            check::within(
                "number of particles in the box",
                total as f32,
                0.0..=MAX_FILL,
                "at most 10,000,000",
            )?;
            let nth = |mut index: usize| {
                let mut position = bounds.min;
                for axis in 0..N {
                    let offset = ((index % counts[axis]) as f64 + 0.5) * diameter;
                    position[axis] = (f64::from(bounds.min[axis]) + offset) as f32;
                    index /= counts[axis];
                }
                particle.position(position)
            };
            self.spawn_particles(&(0..total).map(nth).collect::<Vec<_>>())
        })
    }

    fn check_particle_velocities(&self, velocities: &[[f32; N]]) -> Result<(), Error> {
        if velocities.len() != self.particle_count() {
            return Err(Error::LengthMismatch { handles: self.particle_count(), values: velocities.len() });
        }
        velocities.iter().enumerate().try_for_each(|(index, &velocity)| {
            check::finite("velocity", velocity).map(drop).map_err(Error::in_item("particle", index))
        })
    }

    /// Sets a velocity, and wakes the particle unless that is zero.
    #[inline]
    fn write_particle_row(&mut self, row: usize, velocity: [f32; N]) {
        if row >= self.state.particles.active_len && velocity != [0.0; N] {
            self.state.wake_particle(self.state.particles.slots[row]);
        }
        wide_vector::set(&mut self.state.particles.velocities, row, velocity);
    }
}
