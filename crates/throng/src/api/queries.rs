//! Asking the world what is where.

use std::{cmp::Ordering, ops::ControlFlow};

use throng_exec::{ieee, lesser};
use throng_pairs::Aabb;

use super::{Dim, Hit, Hull, N, Orientation, Pose, QueryFilter, Shape, World};
use crate::{
    BodyId, Error, Participant, check,
    convex::{self, Convex, narrow, widen},
    dimension::Dimension,
    state::{Lookup, Part, Roles, Sighting},
};

type Point = convex::Point<N>;
type Impact = convex::Impact<N>;

/// # Queries
///
/// A query sees every edit at once, and any number may run on different threads. The first after a step
/// indexes the moving colliders, unless its mask has only layers that none has ever been in. A world that is
/// asked nothing pays nothing.
///
/// Shapes are solid, and touching counts. A cast that starts on or in a collider hits it at a distance
/// of zero, with a normal against the cast's direction, at the collider's nearest point to its origin,
/// unless the filter [leaves those out](QueryFilter::from_inside).
///
/// A query with many results clears the vector that it is given and fills it, the nearest first, and
/// otherwise in order of [index](crate::ColliderId::index). Directions need not have unit length, and
/// distances may be infinite.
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
                Course::new(direction.into(), max_distance)?,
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
            let (ray, course) =
                (point("origin", origin.into())?, Course::new(direction.into(), max_distance)?);
            filter.exclusions.check()?;
            hits.clear();
            self.cast(&ray, course, &filter, |slot, impact| {
                hits.push(self.hit(slot, impact));
                f32::INFINITY
            });
            hits.sort_unstable_by(nearer);
            Ok(())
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
                Course::new(direction.into(), max_distance)?,
                &filter,
            )
        })
    }

    /// The colliders that hold a point.
    pub fn overlap_point(
        &self,
        at: impl Into<[f32; N]>,
        filter: QueryFilter<'_>,
        found: &mut Vec<Participant>,
    ) -> Result<(), Error> {
        ieee(|| self.overlap(&point("point", at.into())?, &filter, found))
    }

    /// The colliders whose shapes reach into the upright box with these corners.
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

    /// The `count` colliders nearest to a point, within `max_distance`, each with its nearest point. One
    /// that holds the point is at a distance of zero, with a normal that points up.
    pub fn nearest(
        &self,
        at: impl Into<[f32; N]>,
        count: usize,
        max_distance: f32,
        filter: QueryFilter<'_>,
        hits: &mut Vec<Hit>,
    ) -> Result<(), Error> {
        ieee(|| {
            let (at, mut range): ([f32; N], f32) =
                (check::finite("point", at.into())?, checked_distance(max_distance)?);
            filter.exclusions.check()?;
            hits.clear();
            let prune = |hits: &mut Vec<Hit>| {
                hits.sort_unstable_by(nearer);
                hits.truncate(count);
            };
            for lookup in self.lookups(&filter).filter(|_| count > 0) {
                let search = lookup.tree.near(at, padded(range), |slot, _| {
                    if let Some((point, distance)) =
                        self.hull(lookup, slot, &filter).map(|hull| hull.nearest(widen(at)))
                        && distance as f32 <= range
                    {
                        let normal: Point =
                            convex::direction(convex::between(point, widen(at))).unwrap_or(convex::up());
                        hits.push(self.hit(slot, Impact { time: distance, point, normal }));
                        // Sorting only as the list doubles keeps a large count from being quadratic.
                        if hits.len() / 2 >= count {
                            prune(hits);
                            range = hits[count - 1].distance;
                        }
                    }
                    padded(range)
                });
                search.expect("the point and the range were checked");
            }
            prune(hits);
            Ok(())
        })
    }

    fn first_hit(
        &self,
        mover: &Hull<'_>,
        course: Course,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        filter.exclusions.check()?;
        let mut first: Option<(u32, Impact)> = None;
        self.cast(mover, course, filter, |slot, impact| {
            if first.is_none_or(|(other, best)| (impact.time as f32, slot) < (best.time as f32, other)) {
                first = Some((slot, impact));
            }
            impact.time as f32
        });
        Ok(first.map(|(slot, impact)| self.hit(slot, impact)))
    }

    /// `found` returns how far to look from then on.
    fn cast(
        &self,
        mover: &Hull<'_>,
        Course { way, mut range }: Course,
        filter: &QueryFilter<'_>,
        mut found: impl FnMut(u32, Impact) -> f32,
    ) {
        let bounds: Aabb<N> = mover.bounds();
        for lookup in self.lookups(filter) {
            let search = lookup.tree.cast_box(&bounds, narrow(way), padded(range), |slot, _| {
                let impact: Option<Impact> = self
                    .hull(lookup, slot, filter)
                    .filter(|target| filter.from_inside || !mover.overlaps(target))
                    .and_then(|target| mover.cast(way, f64::MAX, &target));
                if let Some(impact) = impact.filter(|impact| impact.time as f32 <= range) {
                    range = lesser(range, found(slot, impact));
                }
                padded(range)
            });
            search.expect("the cast was checked");
        }
    }

    fn overlap(
        &self,
        hull: &Hull<'_>,
        filter: &QueryFilter<'_>,
        found: &mut Vec<Participant>,
    ) -> Result<(), Error> {
        filter.exclusions.check()?;
        found.clear();
        for lookup in self.lookups(filter) {
            let search = lookup.tree.overlapping(&hull.bounds(), |slot| {
                if self.hull(lookup, slot, filter).is_some_and(|other| other.overlaps(hull)) {
                    found.push(self.state.participant(slot));
                }
                ControlFlow::Continue(())
            });
            search.expect("the shape was checked");
        }
        found.sort_unstable_by_key(|participant| participant.collider.index());
        Ok(())
    }

    /// Indexing the movers is most of a first query's cost, and a line of sight to the walls needs none of them.
    #[inline]
    fn lookups(&self, wanted: &QueryFilter<'_>) -> impl Iterator<Item = Lookup<'_, N>> {
        let [solids, triggers]: [u32; 2] = self.state.colliders.moving_layers;
        let may_move: bool =
            wanted.solids && solids & wanted.mask != 0 || wanted.triggers && triggers & wanted.mask != 0;
        may_move.then(|| self.state.moving_lookup()).into_iter().chain([self.state.resting_lookup()])
    }

    /// A collider where it is now, if the filter lets it through.
    #[inline]
    fn hull(&self, lookup: Lookup<'_, N>, slot: u32, wanted: &QueryFilter<'_>) -> Option<Hull<'_>> {
        let (bodies, colliders) = (&self.state.bodies, &self.state.colliders);
        let Sighting { probe, filter, body } = self.state.sighting(lookup, slot);
        let is_seen: bool = filter.layers & wanted.mask != 0
            && if filter.roles.has(Roles::TRIGGER) { wanted.triggers } else { wanted.solids }
            && !wanted.exclusions.contains(body, || BodyId(bodies.pool.handle(body)));
        is_seen.then(|| {
            if probe.is_ball() {
                return Hull::ball(widen(probe.center), probe.radius.into());
            }
            let Part { shape, offset } = &colliders.parts[colliders.pool.row(slot)];
            Hull::new(shape, bodies.pose(body).then(*offset))
        })
    }

    fn hit(&self, slot: u32, Impact { time, point, normal }: Impact) -> Hit {
        Hit {
            target: self.state.participant(slot),
            distance: crate::math::saturate(time),
            point: narrow(point),
            normal: narrow(normal),
        }
    }
}

#[derive(Clone, Copy)]
struct Course {
    /// Of unit length.
    way: Point,
    range: f32,
}

impl Course {
    fn new(direction: [f32; N], max_distance: f32) -> Result<Self, Error> {
        let way: Option<Point> = convex::direction(widen(check::finite("direction", direction)?));
        let way: Point =
            way.ok_or(Error::OutOfRange { what: "direction's length", value: 0.0, expected: "above zero" })?;
        Ok(Self { way, range: checked_distance(max_distance)? })
    }
}

fn checked_distance(distance: f32) -> Result<f32, Error> {
    if distance == f32::INFINITY { Ok(distance) } else { check::not_negative("greatest distance", distance) }
}

/// The trees round their distances otherwise than the shapes do, and must not prune a tie.
fn padded(range: f32) -> f32 {
    range * (1.0 + 16.0 * f32::EPSILON)
}

fn point(what: &'static str, point: [f32; N]) -> Result<Hull<'static>, Error> {
    Ok(Hull::point(widen(check::finite(what, point)?)))
}

fn posed(shape: &Shape, position: [f32; N], rotation: Orientation) -> Result<Hull<'_>, Error> {
    Dim::check_shape(shape)?;
    Ok(Hull::new(
        shape,
        Pose { position: check::finite("position", position)?, rotation: Dim::rotation(rotation)? },
    ))
}

fn nearer(a: &Hit, b: &Hit) -> Ordering {
    a.distance.total_cmp(&b.distance).then(a.target.collider.index().cmp(&b.target.collider.index()))
}
