//! Casts with a skin, and moving a shape as a character moves.

use throng_exec::lesser;
use throng_pairs::Aabb;

use super::{Cast, Query, Target, padded, penetrations::Depth};
use crate::{
    geometry::{CastHit, Convex, Geometry, PartId, Piece, Placed, Skin, facet_normal},
    math::{
        dot,
        vector64::{Point, to_f32, to_f64},
    },
    mover::{Firmness, Limits, Mover, MoverBuffers, Nearby, Outcome, Request, Scenery},
};

/// A shape rests on what it is no deeper in than this fraction of its size.
const REST_PER_SIZE: f64 = 0.25;
const MAX_RESTS: usize = 8;

/// A direction is along a surface to within the rounding of its parts.
const PARALLEL_SINE: f64 = 1e-6;

impl<'a, const N: usize, D: Geometry<N>> Query<'a, N, D> {
    /// The first collider that stops a moving `shape`. Of two at one distance, it is that of the lower slot.
    pub fn first_stop(&self, shape: &D::Hull<'a>, skin: Skin, cast: Cast<N>) -> Option<(Target, CastHit<N>)> {
        let (direction, reach) = (cast.direction, lesser(f64::from(cast.range), f64::MAX));
        let bounds = shape.grown_bounds(skin.width);
        let rests = self.rests(shape, skin, direction);
        let mut first: Option<(Target, CastHit<N>)> = None;
        for tree in self.trees() {
            let search = tree.tree.cast_box(&bounds, to_f32(direction), padded(cast.range), |slot, _| {
                let mut range = first.map_or(cast.range, |(_, hit)| hit.time as f32);
                let mut consider = |other: &D::Hull<'a>, part: PartId| {
                    let is_behind = |rest: &Depth<N>| {
                        other.core_support(rest.normal) + other.radius()
                            <= dot(rest.point, rest.normal) + skin.tolerance
                    };
                    if rests.iter().flatten().any(is_behind) {
                        return padded(range);
                    }
                    let start = skin.measure::<N, D>(shape, other, None);
                    if let Some(stop) = skin.cast::<N, D>(shape, (direction, reach), other, start)
                        && first.is_none_or(|(target, hit)| (stop.time, (slot, part)) < (hit.time, target))
                    {
                        first = Some((
                            (slot, part),
                            CastHit { time: stop.time, point: stop.point, normal: stop.normal },
                        ));
                        range = stop.time as f32;
                    }
                    padded(range)
                };
                match self.placed(tree, slot) {
                    Some(Placed::Convex(other)) => _ = consider(&other, PartId::NONE),
                    Some(Placed::Level(level)) => {
                        level.sweep(shape, skin.width, direction, reach, &mut |piece| {
                            let is_back = |corners: [[f32; N]; N]| {
                                dot(facet_normal(&corners.map(to_f64)), level.frame.local_vector(direction))
                                    > 0.0
                            };
                            match piece {
                                Piece::Facet { corners, .. }
                                    if !self.filter.sight.back_faces && is_back(corners) =>
                                {
                                    f32::INFINITY
                                }
                                _ => consider(&level.hull(&piece), piece.id()),
                            }
                        })
                    }
                    None => {}
                }
                padded(range)
            });
            search.expect("the cast was checked");
        }
        first
    }

    /// The surfaces that a `shape` has sunk a little way into, and does not head into. Whatever is flush with
    /// one of those is more of the same floor or wall, and must not stop it.
    fn rests(&self, shape: &D::Hull<'a>, skin: Skin, direction: Point<N>) -> [Option<Depth<N>>; MAX_RESTS] {
        let mut rests: [Option<Depth<N>>; MAX_RESTS] = [None; MAX_RESTS];
        self.penetrations(shape, skin, |found| {
            if found.depth <= skin.width + REST_PER_SIZE * skin.size
                && dot(direction, found.normal) >= -PARALLEL_SINE
            {
                // The deepest are kept, whatever the order in which they are found.
                let mut carried = Some(found);
                for kept in &mut rests {
                    let rank = |rest: Option<Depth<N>>| rest.map(|rest| (rest.depth, rest.target));
                    if rank(carried) > rank(*kept) {
                        std::mem::swap(kept, &mut carried);
                    }
                }
            }
        });
        rests
    }

    /// Moves a `shape`, which is measured from `origin`. Everything else stands still.
    pub fn slide(
        &self,
        (shape, origin): (D::Hull<'a>, Point<N>),
        limits: Limits<N>,
        request: &Request<N>,
        buffers: &mut MoverBuffers<N, D>,
    ) -> Outcome<N> {
        let scenery = Still { query: self, shape, origin };
        Mover::new(&self.state.colliders, &scenery, buffers, limits, origin).run(request)
    }
}

struct Still<'a, 'b, const N: usize, D: Geometry<N>> {
    query: &'b Query<'a, N, D>,
    shape: D::Hull<'a>,
    origin: Point<N>,
}

impl<'a, const N: usize, D: Geometry<N>> Scenery<'a, N, D> for Still<'a, '_, N, D> {
    fn solid_count(&self) -> usize {
        1
    }

    fn solid(&self, _: usize) -> D::Hull<'a> {
        self.shape
    }

    fn find(&self, _: usize, bounds: &Aabb<N>, found: &mut Vec<Nearby<N, D>>) {
        let (bodies, colliders) = (&self.query.state.bodies, &self.query.state.colliders);
        self.query.for_each_in(bounds, |slot, _| {
            found.push(Nearby::new(
                (bodies, colliders),
                colliders.pool.row(slot),
                self.origin,
                Firmness::Resting,
            ));
        });
    }
}
