//! Ray casts, shape casts, overlaps and nearest points.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_reflect::prelude::*;
use throng::Participant;

use super::{
    Collider, PhysicsWorld, Refusal, Stretch,
    engine::{Hit, QueryFilter, Shape},
    space::{Direction, Rotation, Vector},
};
use crate::{entity_of, user_data::entity_or_placeholder};

/// Asks what is at a place or along a path. Any number of systems can do so at once.
///
/// A query sees the world as of the last step and the last [sync](super::sync_physics). Bad input is logged,
/// and finds nothing.
#[derive(SystemParam, Debug)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, PhysicsWorld>,
}

/// Which colliders a [`SpatialQuery`] sees. By default those are the solids of every layer.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct SpatialQueryFilter {
    /// It sees only the members of these layers.
    pub mask: u32,
    /// It skips these colliders, and all the colliders of these bodies. Keep the list short.
    pub excluded_entities: Vec<Entity>,
    /// Whether it sees sensors.
    pub sensors: bool,
    /// Whether a cast sees what it starts on or in, at a distance of zero.
    pub from_inside: bool,
}

impl SpatialQueryFilter {
    /// The solids of every layer.
    pub const DEFAULT: Self =
        Self { mask: u32::MAX, excluded_entities: Vec::new(), sensors: false, from_inside: true };

    /// The solids of these layers.
    pub fn from_mask(mask: u32) -> Self {
        Self::DEFAULT.with_mask(mask)
    }

    /// All solids but these.
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::DEFAULT.with_excluded_entities(entities)
    }

    /// Sees only these layers.
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Also skips these colliders and bodies.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded_entities.extend(entities);
        self
    }

    /// Also sees sensors.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Makes a cast skip what it starts on or in.
    pub fn from_outside(self) -> Self {
        Self { from_inside: false, ..self }
    }

    /// Runs a query with the engine's form of the filter.
    fn run<T: Default>(&self, query: impl FnOnce(QueryFilter<'_>) -> Result<T, Refusal>) -> T {
        let is_included = |side: Participant| {
            let data = [side.collider_data, side.body_data];
            !self.excluded_entities.iter().any(|entity| data.contains(&entity.to_bits()))
        };
        let filter = QueryFilter::new().mask(self.mask).triggers(self.sensors).from_inside(self.from_inside);
        let filter = if self.excluded_entities.is_empty() { filter } else { filter.predicate(&is_included) };
        query(filter)
            .inspect_err(|cause| log::error!("a spatial query is refused: {cause}"))
            .unwrap_or_default()
    }
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Where a query met a collider.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitData {
    /// The entity of the collider.
    pub entity: Entity,
    /// The entity of its body, if it has one.
    pub body: Option<Entity>,
    /// How far the ray or the shape went, or how far the point is.
    pub distance: f32,
    /// The point on the collider.
    pub point: Vector,
    /// The unit normal, which points out of the collider.
    pub normal: Vector,
}

impl From<Hit> for HitData {
    fn from(hit: Hit) -> Self {
        Self {
            entity: entity_or_placeholder(hit.target.collider_data),
            body: entity_of(hit.target.body_data),
            distance: hit.distance,
            point: hit.point.into(),
            normal: hit.normal.into(),
        }
    }
}

impl SpatialQuery<'_> {
    /// The first collider along a ray.
    pub fn cast_ray(
        &self,
        origin: Vector,
        direction: Direction,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<HitData> {
        filter.run(|filter| {
            Ok(self.physics.cast_ray(origin, *direction, max_distance, filter)?.map(Into::into))
        })
    }

    /// Every collider along a ray, the nearest first.
    pub fn ray_hits(
        &self,
        origin: Vector,
        direction: Direction,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<HitData> {
        hits(filter, |filter, hits| {
            Ok(self.physics.cast_ray_all(origin, *direction, max_distance, filter, hits)?)
        })
    }

    /// The first collider that a convex shape meets as it moves without turning.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vector,
        rotation: Rotation,
        direction: Direction,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<HitData> {
        filter.run(|filter| {
            let hit = self.physics.cast_shape(
                &plain(shape)?,
                origin,
                rotation,
                *direction,
                max_distance,
                filter,
            )?;
            Ok(hit.map(Into::into))
        })
    }

    /// The collider that is nearest to a point. One that contains the point is at a distance of zero.
    pub fn project_point(&self, point: Vector, filter: &SpatialQueryFilter) -> Option<HitData> {
        self.nearest(point, 1, f32::INFINITY, filter).pop()
    }

    /// The `count` colliders that are nearest to a point and within `max_distance`, the nearest first.
    pub fn nearest(
        &self,
        point: Vector,
        count: usize,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<HitData> {
        hits(filter, |filter, hits| Ok(self.physics.nearest(point, count, max_distance, filter, hits)?))
    }

    /// The colliders that contain a point.
    pub fn point_intersections(&self, point: Vector, filter: &SpatialQueryFilter) -> Vec<Entity> {
        entities(filter, |filter, found| Ok(self.physics.overlap_point(point, filter, found)?))
    }

    /// The colliders that reach into the axis-aligned box with these corners.
    pub fn aabb_intersections(&self, min: Vector, max: Vector, filter: &SpatialQueryFilter) -> Vec<Entity> {
        entities(filter, |filter, found| Ok(self.physics.overlap_box(min, max, filter, found)?))
    }

    /// The colliders that overlap a convex shape.
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        position: Vector,
        rotation: Rotation,
        filter: &SpatialQueryFilter,
    ) -> Vec<Entity> {
        entities(filter, |filter, found| {
            Ok(self.physics.overlap_shape(&plain(shape)?, position, rotation, filter, found)?)
        })
    }
}

fn plain(shape: &Collider) -> Result<Shape, Refusal> {
    shape.shape(&Stretch::default())
}

fn hits(
    filter: &SpatialQueryFilter,
    query: impl FnOnce(QueryFilter<'_>, &mut Vec<Hit>) -> Result<(), Refusal>,
) -> Vec<HitData> {
    let mut hits = Vec::new();
    filter.run(|filter| query(filter, &mut hits));
    hits.into_iter().map(Into::into).collect()
}

fn entities(
    filter: &SpatialQueryFilter,
    query: impl FnOnce(QueryFilter<'_>, &mut Vec<Participant>) -> Result<(), Refusal>,
) -> Vec<Entity> {
    let mut found = Vec::new();
    filter.run(|filter| query(filter, &mut found));
    found.into_iter().filter_map(|side| entity_of(side.collider_data)).collect()
}
