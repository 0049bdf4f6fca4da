//! Ray casts, shape casts, overlap and nearest-point queries.

use std::cmp::Ordering;

use throng_exec::ieee;

use super::{Dim, Hit, Hull, N, Orientation, Pose, QueryFilter, Shape, World};
use crate::{
    base::{Error, Participant, ShapeFault, check},
    geometry::{CastHit, Convex, Geometry},
    math::{
        self, Dimension,
        vector64::{to_f32, to_f64},
    },
    query::{Cast, Query, Target, checked_distance},
};

/// # Queries
///
/// A query sees every edit at once, and any number of queries may run on different threads. The first query
/// after a step builds a tree of the moving colliders, unless its mask has only layers that no moving
/// collider has ever been in. A world that makes no query pays nothing for them.
///
/// Shapes are solid, and touching counts as overlapping. A cast that starts on or inside a collider hits it
/// at a distance of zero, unless the filter [leaves such colliders out](QueryFilter::from_inside). That hit's
/// normal opposes the cast's direction, and its point is the collider's nearest to the cast's origin.
///
/// A query with many results clears the vector that it is given, and fills it with the nearest first. Results
/// without a distance, and ties, are in order of [index](crate::ColliderId::index). Directions need not have
/// unit length, and distances may be infinite.
impl World {
    /// The first collider that a ray meets within `max_distance`.
    pub fn cast_ray(
        &self,
        origin: impl Into<[f32; N]>,
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        ieee(|| {
            self.first_hit(
                &point("origin", origin.into())?,
                Cast::new(direction.into(), max_distance)?,
                &filter,
            )
        })
    }

    /// Every collider that a ray meets within `max_distance`, each where the ray enters it.
    pub fn cast_ray_all(
        &self,
        origin: impl Into<[f32; N]>,
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        filter: QueryFilter<'_>,
        hits: &mut Vec<Hit>,
    ) -> Result<(), Error> {
        ieee(|| {
            let ray = point("origin", origin.into())?;
            self.all_hits(&ray, Cast::new(direction.into(), max_distance)?, &filter, hits)
        })
    }

    /// The first collider that a shape meets as it moves by up to `max_distance` without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        ieee(|| {
            self.first_hit(
                &posed(shape, position.into(), rotation.into())?,
                Cast::new(direction.into(), max_distance)?,
                &filter,
            )
        })
    }

    /// The colliders that contain a point.
    pub fn overlap_point(
        &self,
        at: impl Into<[f32; N]>,
        filter: QueryFilter<'_>,
        found: &mut Vec<Participant>,
    ) -> Result<(), Error> {
        ieee(|| self.overlap(&point("point", at.into())?, &filter, found))
    }

    /// The colliders whose shapes overlap the axis-aligned box with these corners.
    pub fn overlap_box(
        &self,
        min: impl Into<[f32; N]>,
        max: impl Into<[f32; N]>,
        filter: QueryFilter<'_>,
        found: &mut Vec<Participant>,
    ) -> Result<(), Error> {
        ieee(|| self.overlap(&Hull::of_box(check::corners(min.into(), max.into())?), &filter, found))
    }

    /// The colliders that overlap a shape.
    pub fn overlap_shape(
        &self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        filter: QueryFilter<'_>,
        found: &mut Vec<Participant>,
    ) -> Result<(), Error> {
        ieee(|| self.overlap(&posed(shape, position.into(), rotation.into())?, &filter, found))
    }

    /// The `count` colliders nearest to a point and within `max_distance`, each with its nearest point. A
    /// collider that contains the point is at a distance of zero, with a normal that points up.
    pub fn nearest(
        &self,
        at: impl Into<[f32; N]>,
        count: usize,
        max_distance: f32,
        filter: QueryFilter<'_>,
        hits: &mut Vec<Hit>,
    ) -> Result<(), Error> {
        ieee(|| {
            let at = check::finite("point", at.into())?;
            self.nearest_hits(at, count, checked_distance(max_distance)?, &filter, hits)
        })
    }

    // The methods below are not generic, so that they are compiled in this crate, at its optimisation level.

    fn first_hit(
        &self,
        shape: &Hull<'_>,
        cast: Cast<N>,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let first = Query::new(&self.state, filter)?.first_hit(shape, cast);
        Ok(first.map(|(slot, hit)| self.hit(slot, hit)))
    }

    fn all_hits(
        &self,
        shape: &Hull<'_>,
        cast: Cast<N>,
        filter: &QueryFilter<'_>,
        hits: &mut Vec<Hit>,
    ) -> Result<(), Error> {
        let query = Query::new(&self.state, filter)?;
        hits.clear();
        query.cast(shape, cast, |slot, hit| {
            hits.push(self.hit(slot, hit));
            f32::INFINITY
        });
        hits.sort_unstable_by(nearer);
        Ok(())
    }

    fn overlap(
        &self,
        shape: &Hull<'_>,
        filter: &QueryFilter<'_>,
        found: &mut Vec<Participant>,
    ) -> Result<(), Error> {
        let query = Query::new(&self.state, filter)?;
        found.clear();
        query.overlap(shape, |slot| found.push(self.state.participant(slot)));
        found.sort_unstable_by_key(|participant| participant.collider.index());
        Ok(())
    }

    pub(super) fn nearest_hits(
        &self,
        at: [f32; N],
        count: usize,
        range: f32,
        filter: &QueryFilter<'_>,
        hits: &mut Vec<Hit>,
    ) -> Result<(), Error> {
        let query = Query::new(&self.state, filter)?;
        hits.clear();
        if count == 0 {
            return Ok(());
        }
        let keep_nearest = |hits: &mut Vec<Hit>| {
            hits.sort_unstable_by(nearer);
            hits.truncate(count);
        };
        query.near(at, range, |slot, hit| {
            hits.push(self.hit(slot, hit));
            // Sorting only when the list has doubled keeps a large count from taking quadratic time.
            if hits.len() / 2 < count {
                return f32::INFINITY;
            }
            keep_nearest(hits);
            hits[count - 1].distance
        });
        keep_nearest(hits);
        Ok(())
    }

    pub(super) fn hit(&self, (slot, part): Target, CastHit { time, point, normal }: CastHit<N>) -> Hit {
        Hit {
            target: self.state.participant(slot),
            part: part.get(),
            distance: math::saturate(time),
            point: to_f32(point),
            normal: to_f32(normal),
        }
    }
}

pub(super) fn point(what: &'static str, point: [f32; N]) -> Result<Hull<'static>, Error> {
    Ok(Hull::point(to_f64(check::finite(what, point)?)))
}

pub(super) fn posed(shape: &Shape, position: [f32; N], rotation: Orientation) -> Result<Hull<'_>, Error> {
    Dim::check_shape(shape)?;
    if Dim::level(shape).is_some() {
        return Err(ShapeFault::LevelInQuery.into());
    }
    Ok(Hull::new(
        shape,
        Pose { position: check::finite("position", position)?, rotation: Dim::rotation(rotation)? },
    ))
}

fn nearer(a: &Hit, b: &Hit) -> Ordering {
    a.distance.total_cmp(&b.distance).then(a.target.collider.index().cmp(&b.target.collider.index()))
}
