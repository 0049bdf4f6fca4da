//! Ray casts, shape casts, overlap and nearest-point queries.
//!
//! A query walks two trees of bounding boxes, one of the moving colliders and one of the resting ones, and
//! tests the shapes that they yield exactly, in `f64`.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | casts, overlaps and nearest points |
//! | `filter.rs`, `exclusions.rs` | which colliders a query sees |
//! | `rays.rs` | many rays at once |
//! | `particles.rs` | the same queries, for particles |
//! | `sliding.rs` | casts with a skin, and moving a shape as a character moves |
//! | `penetrations.rs` | how deep a shape is in what it overlaps |
//! | `manifolds.rs` | one collider's contacts, and their points |

mod exclusions;
mod filter;
mod manifolds;
mod particles;
mod penetrations;
mod rays;
mod sliding;

use std::ops::ControlFlow;

use throng_exec::lesser;
use throng_pairs::Aabb;

pub use self::filter::QueryFilter;
pub(crate) use self::{
    manifolds::{MAX_POINTS, PointFinder, for_each_contact, merge_alike},
    penetrations::Depth,
    rays::MAX_RAYS,
};
use crate::{
    base::{BodyId, Error, check},
    geometry::{CastHit, Convex, Geometry, PartId, Placed},
    math::vector64::{self, Point, between, normalize, to_f32, to_f64},
    state::{Filter, LocalShape, QueryProxy, QueryTree, Roles, State},
};

/// The slot of a collider that was found, and its piece.
pub(crate) type Target = (u32, PartId);

/// The direction and range of a cast.
#[derive(Clone, Copy)]
pub(crate) struct Cast<const N: usize> {
    /// Of unit length.
    direction: Point<N>,
    range: f32,
}

impl<const N: usize> Cast<N> {
    pub fn new(direction: [f32; N], max_distance: f32) -> Result<Self, Error> {
        let direction = normalize(to_f64(check::finite("direction", direction)?))
            .ok_or(Error::OutOfRange { what: "direction's length", value: 0.0, expected: "above zero" })?;
        Ok(Self { direction, range: checked_distance(max_distance)? })
    }
}

pub(crate) fn checked_distance(distance: f32) -> Result<f32, Error> {
    if distance == f32::INFINITY { Ok(distance) } else { check::not_negative("greatest distance", distance) }
}

/// The colliders of a world that pass a filter. Each is reported by its slot, a level once and with its
/// piece, and a hit's `time` is a distance.
pub(crate) struct Query<'a, const N: usize, D: Geometry<N>> {
    state: &'a State<N, D>,
    filter: &'a QueryFilter<'a>,
}

impl<'a, const N: usize, D: Geometry<N>> Query<'a, N, D> {
    pub fn new(state: &'a State<N, D>, filter: &'a QueryFilter<'a>) -> Result<Self, Error> {
        filter.exclusions.check()?;
        Ok(Self { state, filter })
    }

    /// The first collider that a moving `shape` meets. Of two at one distance, it is that of the lower slot.
    pub fn first_hit(&self, shape: &D::Hull<'a>, cast: Cast<N>) -> Option<(Target, CastHit<N>)> {
        let mut first: Option<(Target, CastHit<N>)> = None;
        self.cast(shape, cast, |slot, hit| {
            if first.is_none_or(|(other, best)| (hit.time as f32, slot) < (best.time as f32, other)) {
                first = Some((slot, hit));
            }
            hit.time as f32
        });
        first
    }

    /// Reports the colliders that a moving `shape` meets, in any order. `found` returns how far to look from
    /// then on.
    pub fn cast(
        &self,
        shape: &D::Hull<'a>,
        Cast { direction, mut range }: Cast<N>,
        mut found: impl FnMut(Target, CastHit<N>) -> f32,
    ) {
        let bounds = shape.bounds();
        for tree in self.trees() {
            let search = tree.tree.cast_box(&bounds, to_f32(direction), padded(range), |slot, _| {
                if let Some((target, hit)) = self.hit_on(tree, slot, shape, Cast { direction, range }) {
                    range = lesser(range, found(target, hit));
                }
                padded(range)
            });
            search.expect("the cast was checked");
        }
    }

    /// Where a moving `shape` meets the collider in a `slot`, if that passes the filter.
    #[inline]
    fn hit_on(
        &self,
        tree: QueryTree<'_, N>,
        slot: u32,
        shape: &D::Hull<'a>,
        Cast { direction, range }: Cast<N>,
    ) -> Option<(Target, CastHit<N>)> {
        let reach = lesser(padded(range).into(), f64::MAX);
        let (hit, part) =
            Placed::Convex(*shape).cast(direction, reach, &self.placed(tree, slot)?, self.filter.sight)?;
        (hit.time as f32 <= range).then_some(((slot, part), hit))
    }

    /// Reports the colliders that share a point with `shape`, in any order.
    pub fn overlap(&self, shape: &D::Hull<'a>, mut found: impl FnMut(u32)) {
        self.for_each_in(&shape.bounds(), |slot, other| {
            if other.overlaps(&Placed::Convex(*shape)) {
                found(slot);
            }
        });
    }

    /// Reports the closest point of each collider within `range` of a point. `found` returns how far to look
    /// from then on.
    pub fn near(&self, at: [f32; N], mut range: f32, mut found: impl FnMut(Target, CastHit<N>) -> f32) {
        for tree in self.trees() {
            let search = tree.tree.near(at, padded(range), |slot, _| {
                if let Some((point, distance, part)) =
                    self.placed(tree, slot).and_then(|placed| placed.closest_point(to_f64(at), range.into()))
                    && distance as f32 <= range
                {
                    let normal = normalize(between(point, to_f64(at))).unwrap_or(vector64::up());
                    range = lesser(range, found((slot, part), CastHit { time: distance, point, normal }));
                }
                padded(range)
            });
            search.expect("the point and the range were checked");
        }
    }

    /// The trees to search. Building that of the moving colliders is most of a first query's cost, so it is
    /// left out if none of them can pass the filter, as in a line of sight that only walls block.
    #[inline]
    fn trees(&self) -> impl Iterator<Item = QueryTree<'a, N>> {
        let Self { state, filter } = *self;
        let [solid_layers, trigger_layers] = state.colliders.moving_layers;
        let sees_moving = filter.solids && solid_layers & filter.mask != 0
            || filter.triggers && trigger_layers & filter.mask != 0;
        sees_moving.then(|| state.moving_tree()).into_iter().chain([state.resting_tree()])
    }

    /// Whether a collider passes the filter.
    #[inline]
    fn sees(&self, slot: u32, filter: Filter, body: u32) -> bool {
        let wanted = self.filter;
        filter.layers & wanted.mask != 0
            && if filter.roles.has(Roles::TRIGGER) { wanted.triggers } else { wanted.solids }
            && !wanted.exclusions.contains(body, || BodyId(self.state.bodies.pool.handle(body)))
            && wanted.predicate.is_none_or(|predicate| predicate.0(self.state.participant(slot)))
    }

    /// Visits the colliders whose boxes overlap the `bounds`, in any order.
    pub fn for_each_in(&self, bounds: &Aabb<N>, mut visit: impl FnMut(u32, Placed<'a, N, D>)) {
        for tree in self.trees() {
            let search = tree.tree.overlapping(bounds, |slot| {
                self.placed(tree, slot).into_iter().for_each(|placed| visit(slot, placed));
                ControlFlow::Continue(())
            });
            search.expect("the shape was checked");
        }
    }

    /// A collider where it is now, if it passes the filter.
    #[inline]
    fn placed(&self, tree: QueryTree<'_, N>, slot: u32) -> Option<Placed<'a, N, D>> {
        let State { bodies, colliders, .. } = self.state;
        let QueryProxy { proxy, filter, body } = self.state.query_proxy(tree, slot);
        self.sees(slot, filter, body).then(|| {
            if proxy.is_ball() {
                return Placed::Convex(Convex::ball(to_f64(proxy.center), proxy.radius.into()));
            }
            let LocalShape { shape, offset } = &colliders.shapes[colliders.pool.row(slot)];
            Placed::new(shape, bodies.pose(body).then(*offset))
        })
    }
}

/// The trees round distances differently from the shapes, and must not prune a tie.
fn padded(range: f32) -> f32 {
    range * (1.0 + 16.0 * f32::EPSILON)
}
