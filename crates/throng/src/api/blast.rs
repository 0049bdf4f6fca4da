//! A push away from a point, on everything within a radius.

use throng_exec::ieee;

use super::{N, QueryFilter, World};
use crate::{
    base::{BodyId, Error, check},
    math::{
        self,
        vector64::{self, Point, between, length, normalize, to_f32, to_f64},
    },
    query::Query,
};

/// An explosion, for [`World::apply_blast`]. Its strength is that at its centre, and falls evenly to nothing
/// at its radius. A negative strength pulls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Blast {
    center: [f32; N],
    radius: f32,
    strength: f32,
    is_speed: bool,
}

impl Blast {
    /// A blast that gives everything the same impulse, so that light things fly faster.
    pub fn impulse(center: impl Into<[f32; N]>, radius: f32, impulse: f32) -> Self {
        Self { center: center.into(), radius, strength: impulse, is_speed: false }
    }

    /// A blast that gives everything the same speed, whatever its mass.
    pub fn speed(center: impl Into<[f32; N]>, radius: f32, speed: f32) -> Self {
        Self { is_speed: true, ..Self::impulse(center, radius, speed) }
    }

    /// The change of velocity of something that is at a `distance`, in the direction of a `point`.
    fn kick(&self, point: Point<N>, distance: f64, inverse_mass: f64) -> Point<N> {
        let direction = normalize(between(to_f64(self.center), point)).unwrap_or(vector64::up());
        let strength = f64::from(self.strength) * (1.0 - distance / f64::from(self.radius)).clamp(0.0, 1.0);
        math::scale(direction, if self.is_speed { strength } else { strength * inverse_mass })
    }
}

/// # Blasts
impl World {
    /// Pushes each dynamic body and character that has a collider within a blast's radius, and that the
    /// filter sees. A body is pushed once, at its nearest point, so it spins too. The particles in the
    /// filter's layers are pushed as well. Walls shelter nothing: for that, give the filter a predicate that
    /// casts a ray.
    ///
    /// Whatever the blast would give a velocity that overflows is left alone.
    pub fn apply_blast(&mut self, blast: &Blast, filter: QueryFilter<'_>) -> Result<(), Error> {
        ieee(|| {
            let center = check::finite("blast's centre", blast.center)?;
            check::size("blast's radius", blast.radius)?;
            check::finite("blast's strength", blast.strength)?;
            let mut reached = Vec::new();
            Query::new(&self.state, &filter)?.near(center, blast.radius, |(slot, _), hit| {
                reached.push((
                    self.state.colliders.pool[slot].body,
                    hit.time.abs().to_bits(),
                    slot,
                    hit.point,
                ));
                f32::INFINITY
            });
            reached.retain(|&(body, ..)| self.state.bodies.pool[body].kind.has_mass());
            reached.sort_unstable_by_key(|&(body, distance, slot, _)| (body, distance, slot));
            reached.dedup_by_key(|&mut (body, ..)| body);
            self.state.update_masses();
            for (slot, distance, _, nearest) in reached {
                // A body that holds the centre is pushed as a whole.
                let point = if distance == 0 { to_f64(self.state.center_of_mass(slot)) } else { nearest };
                let body = self.state.bodies.view(slot);
                let inverse_mass = f64::from(body.cold.inverse_mass.get(body.lane()));
                let impulse = math::scale(
                    blast.kick(point, f64::from_bits(distance), inverse_mass),
                    1.0 / inverse_mass,
                );
                self.apply_impulse_at(
                    BodyId(self.state.bodies.pool.handle(slot)),
                    to_f32(impulse),
                    to_f32(point),
                )
                .ok();
            }

            let mut particles = Vec::new();
            self.particles_in_radius(center, blast.radius, filter.layers(), &mut particles)?;
            for particle in particles {
                let point = to_f64(self.particle_position(particle)?);
                let distance =
                    length(between(to_f64(center), point)) - f64::from(self.particle_radius(particle)?);
                let kick = blast.kick(point, distance, 1.0 / f64::from(self.particle_mass(particle)?));
                let velocity = math::add(to_f64(self.particle_velocity(particle)?), kick);
                self.set_particle_velocity(particle, velocity.map(|part| part as f32)).ok();
            }
            Ok(())
        })
    }
}
