//! Finding particles: by box, by radius, in triggers, and where they struck solids.

use throng_exec::ieee;
use throng_pairs::Aabb;

use super::{Hull, N, World};
use crate::{
    base::{ColliderId, Error, Participant, ParticleEvent, ParticleId, check},
    geometry::Convex,
    math::vector64::{between, length, to_f64},
    state::{PairKey, Particles, pair_key, particles::Impact},
};

/// A particle that struck a solid. All fields are valid even if either has been removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleImpact {
    /// The particle.
    pub particle: ParticleId,
    /// The particle's user data.
    pub particle_data: u64,
    /// The solid.
    pub solid: Participant,
    /// The time of the impact, in seconds from the start of the step.
    pub time: f32,
    /// The point on the solid, in the world.
    pub point: [f32; N],
    /// The unit normal, which points out of the solid.
    pub normal: [f32; N],
    /// The speed at which the two approached along the normal.
    pub speed: f32,
}

/// # Finding particles
///
/// For rays, casts and the nearest, see [`things`](Self::things). The two queries here see every edit at
/// once, and count touching as overlapping. Each clears the vector that it is given, and fills it with the
/// particles that are in a layer of `mask`, in order of [index](ParticleId::index).
///
/// A trigger sees particles where they are at the end of each step, and those that have
/// passed through it. A swept trigger also sees those along its own path. Events are ordered by the trigger's
/// index, and then by the particle's. Every enter is followed by exactly one exit, whatever ends the overlap.
impl World {
    /// The particles that overlap the axis-aligned box with these corners.
    pub fn particles_in_box(
        &self,
        min: impl Into<[f32; N]>,
        max: impl Into<[f32; N]>,
        mask: u32,
        found: &mut Vec<ParticleId>,
    ) -> Result<(), Error> {
        ieee(|| {
            self.find_particles(check::corners(min.into(), max.into())?, 0.0, mask, found);
            Ok(())
        })
    }

    /// The particles of which some part is within `radius` of a point.
    pub fn particles_in_radius(
        &self,
        center: impl Into<[f32; N]>,
        radius: f32,
        mask: u32,
        found: &mut Vec<ParticleId>,
    ) -> Result<(), Error> {
        ieee(|| {
            let center = check::finite("point", center.into())?;
            self.find_particles(
                Aabb { min: center, max: center },
                check::not_negative("radius", radius)?,
                mask,
                found,
            );
            Ok(())
        })
    }

    /// The particles that are in a trigger: all that have entered and not exited, except those removed since
    /// the last step.
    pub fn particles_in_trigger(
        &self,
        trigger: ColliderId,
    ) -> Result<impl Iterator<Item = ParticleId>, Error> {
        let Particles { pool, overlaps, .. } = &self.state.particles;
        let held = overlaps.held_by(self.state.colliders.pool.slot(trigger.0)?);
        Ok(held.filter(|&slot| pool.is_live(slot)).map(|slot| ParticleId(pool.handle(slot))))
    }

    /// The particles that entered a trigger in the last step.
    pub fn particle_enters(&self) -> impl ExactSizeIterator<Item = ParticleEvent> {
        self.state.particles.overlaps.entered.as_slice().iter().map(|&key| self.particle_event(key))
    }

    /// The particles that left a trigger in the last step.
    pub fn particle_exits(&self) -> impl ExactSizeIterator<Item = ParticleEvent> {
        self.state.particles.overlaps.exited.as_slice().iter().map(|&key| self.particle_event(key))
    }

    /// The particles that struck a solid in the last step, at the [speed](Self::set_particle_impact_speed)
    /// that you have set or faster. Each is reported once for each solid. They are ordered by the particle's
    /// index, and then by time.
    pub fn particle_impacts(&self) -> impl ExactSizeIterator<Item = ParticleImpact> {
        let Particles { pool, impacts, .. } = &self.state.particles;
        impacts.iter().map(|&Impact { slots: [slot, solid], time, point, normal, speed }| ParticleImpact {
            particle: ParticleId(pool.handle(slot)),
            particle_data: pool[slot],
            solid: self.state.participant(solid),
            time,
            point,
            normal,
            speed,
        })
    }

    /// Finds the particles of which some part is within `range` of a box.
    fn find_particles(&self, Aabb { min, max }: Aabb<N>, range: f32, mask: u32, found: &mut Vec<ParticleId>) {
        let all = &self.state.particles;
        let [low, high] = [min, max].map(|corner| Hull::ball(to_f64(corner), range.into()).bounds());
        found.clear();
        all.query_aabb(Aabb { min: low.min, max: high.max }, |row| {
            let center = all.positions()[row];
            let nearest: [f32; N] = std::array::from_fn(|axis| center[axis].clamp(min[axis], max[axis]));
            let reach = f64::from(range) + f64::from(all.radii.get(row));
            if all.layers.get(row) & mask != 0 && length(between(to_f64(center), to_f64(nearest))) <= reach {
                found.push(ParticleId(all.pool.handle(all.slots[row])));
            }
        });
        found.sort_unstable_by_key(|particle| particle.index());
        found.dedup();
    }

    #[inline]
    fn particle_event(&self, key: PairKey) -> ParticleEvent {
        let [trigger, slot] = pair_key::slots(key);
        let pool = &self.state.particles.pool;
        ParticleEvent {
            trigger: self.state.participant(trigger),
            particle: ParticleId(pool.handle(slot)),
            particle_data: pool.get(slot).copied().unwrap_or(0),
            particle_removed: !pool.is_live(slot),
        }
    }
}
