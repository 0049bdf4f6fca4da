//! The first hits of many rays, which search the trees together.

use throng_pairs::{Aabb, BoxCast, Candidate};

use super::{Cast, Query, Target, padded};
use crate::{
    geometry::{CastHit, Convex, Geometry},
    math::vector64::{Point, to_f32},
};

/// The most rays for one call of [`Query::first_hits`].
pub(crate) const MAX_RAYS: usize = 64;

impl<'a, const N: usize, D: Geometry<N>> Query<'a, N, D> {
    /// The [`Query::first_hit`] of each of the `rays`, which are given by their origins.
    pub fn first_hits(&self, rays: &[(Point<N>, Cast<N>)]) -> [Option<(Target, CastHit<N>)>; MAX_RAYS] {
        let mut firsts: [Option<(Target, CastHit<N>)>; MAX_RAYS] = [None; _];
        let casts = &mut [BoxCast { start: Aabb::default(), direction: [0.0; N], range: 0.0 }; MAX_RAYS]
            [..rays.len()];
        for (cast, &(origin, Cast { direction, range })) in casts.iter_mut().zip(rays) {
            let start = D::Hull::point(origin).bounds();
            *cast = BoxCast { start, direction: to_f32(direction), range: padded(range) };
        }
        for tree in self.trees() {
            let search = tree.tree.cast_many(casts, |casts, candidates| {
                candidates.iter().for_each(|candidate| tree.prefetch(candidate.id));
                for candidates in candidates.chunk_by(|a, b| a.cast == b.cast) {
                    let index = candidates[0].cast;
                    let ((origin, mut cast), first) = (rays[index], &mut firsts[index]);
                    let ray = D::Hull::point(origin);
                    // The nearest box mostly holds the hit, which spares the others their tests.
                    let nearest = candidates
                        .iter()
                        .fold(&candidates[0], |a, b| if b.distance < a.distance { b } else { a });
                    let others = candidates.iter().filter(|other| other.id != nearest.id);
                    for &Candidate { id: slot, distance, .. } in [nearest].into_iter().chain(others) {
                        if distance > casts[index].range {
                            continue;
                        }
                        cast.range = first.map_or(cast.range, |(_, hit)| hit.time as f32);
                        if let Some((target, hit)) = self.hit_on(tree, slot, &ray, cast)
                            && first.is_none_or(|(other, best)| {
                                (hit.time as f32, target) < (best.time as f32, other)
                            })
                        {
                            (*first, casts[index].range) = (Some((target, hit)), padded(hit.time as f32));
                            self.state.colliders.pool.prefetch(slot);
                        }
                    }
                }
            });
            search.expect("the rays were checked");
        }
        firsts
    }
}
