//! Placing the moving colliders where their bodies now are, in jobs for the workers.

use throng_exec::Workers;
use throng_pairs::Aabb;

use crate::{
    geometry::Geometry,
    state::{Bodies, BodyView, ColliderProxy, Colliders, LocalShape, PairFilter, SolverSet},
};

const COLLIDERS_PER_JOB: usize = 2048;

/// A run of moving colliders. Its slices are equally long, but `oriented_shapes` is empty in a world of
/// balls.
pub(crate) struct PlacementJob<'a, const N: usize, D: Geometry<N>> {
    pub shapes: &'a [LocalShape<N, D>],
    pub owners: &'a [u32],
    pub pair_filters: &'a [PairFilter],
    pub proxies: &'a mut [ColliderProxy<N>],
    pub boxes: &'a mut [Aabb<N>],
    pub oriented_shapes: &'a mut [D::OrientedShape],
}

impl<'a, const N: usize, D: Geometry<N>> PlacementJob<'a, N, D> {
    /// Cuts the moving colliders into jobs of `size` rows.
    pub fn all(colliders: &'a mut Colliders<N, D>, size: usize) -> impl Iterator<Item = Self> {
        let moving = colliders.sets.rows(SolverSet::Moving).len();
        let Colliders { shapes, owners, pair_filters, proxies, boxes, oriented_shapes, .. } = colliders;
        let (shapes, owners, pair_filters) = (&shapes[..], &owners[..], &pair_filters[..]);
        let mut oriented_shapes = oriented_shapes.front_mut(moving).chunks_mut(size);
        let outputs =
            proxies.front_mut(moving).chunks_mut(size).zip(boxes.front_mut(moving).chunks_mut(size));
        outputs.enumerate().map(move |(job, (proxies, boxes))| {
            let rows = job * size..job * size + proxies.len();
            Self {
                shapes: &shapes[rows.clone()],
                owners: &owners[rows.clone()],
                pair_filters: &pair_filters[rows],
                proxies,
                boxes,
                oriented_shapes: oriented_shapes.next().unwrap_or_default(),
            }
        })
    }

    /// The number of colliders. Checking every slice against it here spares a loop over the job its bounds
    /// checks.
    #[inline(always)]
    pub fn checked_len(&self) -> usize {
        let len = self.proxies.len();
        assert!(self.shapes.len() == len && self.owners.len() == len);
        assert!(self.pair_filters.len() == len && self.boxes.len() == len);
        len
    }

    /// Places one collider, and returns its bounding box.
    #[inline(always)]
    pub fn place(&mut self, index: usize, body: BodyView<'_, N, D>) -> Aabb<N> {
        self.shapes[index].place(body, &mut self.proxies[index], self.oriented_shapes.get_mut(index))
    }
}

/// Places every moving collider, and gives it a tight bounding box.
pub(crate) fn update_bounds<const N: usize, D: Geometry<N>>(
    workers: Workers,
    bodies: &Bodies<N, D>,
    colliders: &mut Colliders<N, D>,
) {
    workers.each(PlacementJob::all(colliders, COLLIDERS_PER_JOB), |mut job| {
        let view = bodies.views();
        for index in 0..job.checked_len() {
            job.boxes[index] = job.place(index, view(job.owners[index]));
        }
    });
}
