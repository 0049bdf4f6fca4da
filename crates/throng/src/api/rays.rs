//! Casting many rays at once.

use std::array;

use throng_exec::{Workers, ieee};

use super::{Hit, N, QueryFilter, World};
use crate::{
    base::{Error, check},
    math::vector64::to_f64,
    query::{Cast, MAX_RAYS, Query},
};

/// The fewest rays that repay waking a thread.
const RAYS_PER_THREAD: usize = 512;

/// One of the rays of [`World::cast_rays`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; N],
    /// Which way it goes. This need not have unit length.
    pub direction: [f32; N],
    /// How far it goes.
    pub max_distance: f32,
}

impl Ray {
    /// A ray from an `origin`.
    pub fn new(origin: impl Into<[f32; N]>, direction: impl Into<[f32; N]>, max_distance: f32) -> Self {
        Self { origin: origin.into(), direction: direction.into(), max_distance }
    }
}

/// # Many rays
impl World {
    /// Replaces `hits` with what [`cast_ray`](Self::cast_ray) gives for each of the `rays`, in their order.
    /// It is up to twice as fast, and many rays are shared among the world's [threads](Self::set_threads).
    ///
    /// # Errors
    /// If a ray is bad, the error is [`Error::InItem`] with its index, and `hits` is unchanged.
    pub fn cast_rays(
        &self,
        rays: &[Ray],
        filter: QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        let checked = |ray: &Ray| -> Result<_, Error> {
            Ok((to_f64(check::finite("origin", ray.origin)?), Cast::new(ray.direction, ray.max_distance)?))
        };
        ieee(|| {
            let query = Query::new(&self.state, &filter)?;
            for (index, ray) in rays.iter().enumerate() {
                checked(ray).map_err(Error::in_item("ray", index))?;
            }
            hits.clear();
            hits.resize(rays.len(), None);
            Workers::enter(self.threads(), rays.len(), RAYS_PER_THREAD, |workers| {
                workers.each(rays.chunks(MAX_RAYS).zip(hits.chunks_mut(MAX_RAYS)), |(rays, hits)| {
                    let padded =
                        |index: usize| checked(&rays[index.min(rays.len() - 1)]).expect("it was checked");
                    let firsts = query.first_hits(&array::from_fn::<_, MAX_RAYS, _>(padded)[..rays.len()]);
                    let (bodies, colliders) = (&self.state.bodies.pool, &self.state.colliders.pool);
                    firsts.iter().flatten().for_each(|&((slot, _), _)| bodies.prefetch(colliders[slot].body));
                    for (hit, first) in hits.iter_mut().zip(firsts) {
                        *hit = first.map(|(target, first)| self.hit(target, first));
                    }
                });
            });
            Ok(())
        })
    }
}
