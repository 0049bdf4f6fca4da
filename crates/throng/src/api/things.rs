//! Colliders and particles alike: queries that see both, and calls that act on either.

use std::cmp::Ordering;

use throng_exec::ieee;

use super::{
    Hit, Hull, N, QueryFilter, Shape, World,
    queries::{point, posed},
};
use crate::{
    base::{Error, Floats, ParticleId, Thing, check},
    geometry::{CastHit, Part},
    math::{self, vector64::to_f32},
    query::{Cast, Query, checked_distance},
};

/// A collider or a particle that a cast met, or that is near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ThingHit {
    /// The collider or the particle.
    pub thing: Thing,
    /// If it is a chain, a mesh, a height field or a tile map, its piece.
    pub part: Option<Part<N>>,
    /// How far the ray or shape travelled, or how far the thing is from the point.
    pub distance: f32,
    /// The point on the thing, in the world.
    pub point: [f32; N],
    /// The unit normal at that point, which points out of the thing.
    pub normal: [f32; N],
}

/// The queries that see particles as well as colliders. [`World::things`] gives them.
///
/// Each is like the world's query of the same name. Of a filter, only the [mask](QueryFilter::mask) and
/// [`from_inside`](QueryFilter::from_inside) apply to particles, so `solids(false)` leaves the particles
/// alone to be seen. In a tie, colliders come first.
#[derive(Clone, Copy, Debug)]
pub struct Things<'a>(&'a World);

/// # Colliders and particles alike
impl World {
    /// The queries that see particles as well as colliders.
    pub fn things(&self) -> Things<'_> {
        Things(self)
    }

    /// The position of a collider's body, or of a particle.
    pub fn thing_position(&self, thing: Thing) -> Result<[f32; N], Error> {
        match thing {
            Thing::Collider(participant) => self.position(participant.body),
            Thing::Particle { particle, .. } => self.particle_position(particle),
        }
    }

    /// The velocity of a collider's body, or of a particle.
    pub fn thing_velocity(&self, thing: Thing) -> Result<[f32; N], Error> {
        match thing {
            Thing::Collider(participant) => self.velocity(participant.body),
            Thing::Particle { particle, .. } => self.particle_velocity(particle),
        }
    }

    /// Applies an impulse to a collider's body at a point of the world, or to a particle.
    pub fn push_thing(
        &mut self,
        thing: Thing,
        impulse: impl Into<[f32; N]>,
        at: impl Into<[f32; N]>,
    ) -> Result<(), Error> {
        match thing {
            Thing::Collider(participant) => self.apply_impulse_at(participant.body, impulse, at),
            Thing::Particle { particle, .. } => ieee(|| {
                let impulse = check::finite("impulse", impulse.into())?;
                check::finite("point", at.into())?;
                let velocity = self
                    .particle_velocity(particle)?
                    .plus_scaled(impulse, 1.0 / self.particle_mass(particle)?);
                self.set_particle_velocity(particle, velocity)
            }),
        }
    }

    /// Removes a collider's body, or a particle.
    pub fn despawn_thing(&mut self, thing: Thing) -> Result<(), Error> {
        match thing {
            Thing::Collider(participant) => self.despawn(participant.body),
            Thing::Particle { particle, .. } => self.despawn_particle(particle),
        }
    }

    pub(super) fn particle_thing(&self, slot: u32) -> Thing {
        let pool = &self.state.particles.pool;
        Thing::Particle { particle: ParticleId(pool.handle(slot)), user_data: pool[slot] }
    }
}

impl Things<'_> {
    /// The first thing that a ray meets within `max_distance`.
    pub fn cast_ray(
        self,
        origin: impl Into<[f32; N]>,
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<ThingHit>, Error> {
        ieee(|| self.first_hit(&point("origin", origin.into())?, direction.into(), max_distance, &filter))
    }

    /// Every thing that a ray meets within `max_distance`, each where the ray enters it.
    pub fn cast_ray_all(
        self,
        origin: impl Into<[f32; N]>,
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        filter: QueryFilter<'_>,
        hits: &mut Vec<ThingHit>,
    ) -> Result<(), Error> {
        ieee(|| {
            let ray = point("origin", origin.into())?;
            self.all_hits(&ray, Cast::new(direction.into(), max_distance)?, &filter, hits)
        })
    }

    /// The first thing that a shape meets as it moves by up to `max_distance` without turning.
    pub fn cast_shape(
        self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<ThingHit>, Error> {
        ieee(|| {
            self.first_hit(
                &posed(shape, position.into(), rotation.into())?,
                direction.into(),
                max_distance,
                &filter,
            )
        })
    }

    /// The things that overlap a shape.
    pub fn overlap_shape(
        self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        filter: QueryFilter<'_>,
        found: &mut Vec<Thing>,
    ) -> Result<(), Error> {
        ieee(|| self.overlap(&posed(shape, position.into(), rotation.into())?, &filter, found))
    }

    /// The `count` things nearest to a point and within `max_distance`, each with its nearest point.
    pub fn nearest(
        self,
        at: impl Into<[f32; N]>,
        count: usize,
        max_distance: f32,
        filter: QueryFilter<'_>,
        hits: &mut Vec<ThingHit>,
    ) -> Result<(), Error> {
        ieee(|| {
            self.nearest_hits(
                check::finite("point", at.into())?,
                count,
                checked_distance(max_distance)?,
                &filter,
                hits,
            )
        })
    }

    // The methods below are not generic, so that they are compiled in this crate, at its optimisation level.

    fn first_hit(
        self,
        shape: &Hull<'_>,
        direction: [f32; N],
        range: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<ThingHit>, Error> {
        let query = Query::new(&self.0.state, filter)?;
        let collider = query.first_hit(shape, Cast::new(direction, range)?);
        let mut first = collider.map(|(target, hit)| on_collider(self.0.hit(target, hit)));
        query.cast_at_particles(
            shape,
            Cast::new(direction, first.map_or(range, |hit| hit.distance))?,
            |slot, hit| {
                let hit = self.on_particle(slot, hit);
                first = first.filter(|first| nearer(first, &hit).is_lt()).or(Some(hit));
                hit.distance
            },
        );
        Ok(first)
    }

    fn all_hits(
        self,
        shape: &Hull<'_>,
        cast: Cast<N>,
        filter: &QueryFilter<'_>,
        hits: &mut Vec<ThingHit>,
    ) -> Result<(), Error> {
        let query = Query::new(&self.0.state, filter)?;
        hits.clear();
        let mut add = |hit: ThingHit| {
            hits.push(hit);
            f32::INFINITY
        };
        query.cast(shape, cast, |target, hit| add(on_collider(self.0.hit(target, hit))));
        query.cast_at_particles(shape, cast, |slot, hit| add(self.on_particle(slot, hit)));
        hits.sort_unstable_by(nearer);
        hits.dedup_by_key(|hit| hit.thing);
        Ok(())
    }

    fn overlap(
        self,
        shape: &Hull<'_>,
        filter: &QueryFilter<'_>,
        found: &mut Vec<Thing>,
    ) -> Result<(), Error> {
        let query = Query::new(&self.0.state, filter)?;
        found.clear();
        query.overlap(shape, |slot| found.push(Thing::Collider(self.0.state.participant(slot))));
        query.overlap_particles(shape, |slot| found.push(self.0.particle_thing(slot)));
        found.sort_unstable_by_key(|thing| thing.rank());
        found.dedup();
        Ok(())
    }

    fn nearest_hits(
        self,
        at: [f32; N],
        count: usize,
        range: f32,
        filter: &QueryFilter<'_>,
        hits: &mut Vec<ThingHit>,
    ) -> Result<(), Error> {
        let mut colliders = Vec::new();
        self.0.nearest_hits(at, count, range, filter, &mut colliders)?;
        let range = colliders.last().filter(|_| colliders.len() == count).map_or(range, |hit| hit.distance);
        hits.clear();
        hits.extend(colliders.into_iter().map(on_collider));
        Query::new(&self.0.state, filter)?
            .near_particles(at, range, count, |slot, hit| hits.push(self.on_particle(slot, hit)));
        hits.sort_unstable_by(nearer);
        hits.dedup_by_key(|hit| hit.thing);
        hits.truncate(count);
        Ok(())
    }

    fn on_particle(self, slot: u32, CastHit { time, point, normal }: CastHit<N>) -> ThingHit {
        let thing = self.0.particle_thing(slot);
        ThingHit {
            thing,
            part: None,
            distance: math::saturate(time),
            point: to_f32(point),
            normal: to_f32(normal),
        }
    }
}

fn on_collider(Hit { target, part, distance, point, normal }: Hit) -> ThingHit {
    ThingHit { thing: Thing::Collider(target), part, distance, point, normal }
}

fn nearer(a: &ThingHit, b: &ThingHit) -> Ordering {
    (a.distance + 0.0).total_cmp(&(b.distance + 0.0)).then(a.thing.rank().cmp(&b.thing.rank()))
}
