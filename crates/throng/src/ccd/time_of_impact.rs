//! Where a collider's move through a step first met a solid.
//!
//! Only its *core* counts, the collider at half its size. What slides along a surface, or has been
//! stopped by a contact, never gets that deep.

use throng_exec::greater;
use throng_pairs::BoxTree;

use crate::{
    broad::CORE_SCALE,
    geometry::Convex,
    math::{
        Pose,
        vector64::{Point, add_scaled, between, length, to_f32, to_f64},
    },
    narrow::ManifoldKernels,
    state::{LocalShape, PairFilter, Purpose, Roles, State},
};

/// Where a path has to end.
#[derive(Clone, Copy)]
pub(super) struct TimeOfImpact<const N: usize> {
    /// Of the way.
    pub share: f64,
    /// Of what it meets.
    slot: u32,
    pub center: Point<N>,
}

impl<const N: usize> TimeOfImpact<N> {
    pub fn earlier(self, other: Self) -> Self {
        if (other.share, other.slot) < (self.share, self.slot) { other } else { self }
    }
}

/// A collider's move, turned throughout as it is at the end.
#[derive(Clone, Copy)]
pub(super) struct Path<'a, const N: usize, D: ManifoldKernels<N>> {
    pub whole: D::Hull<'a>,
    /// Of its centre.
    pub start: Point<N>,
    pub way: Point<N>,
    pub pair_filter: PairFilter,
}

impl<'a, const N: usize, D: ManifoldKernels<N>> Path<'a, N, D> {
    pub fn first_touch(&self, state: &'a State<N, D>, tree: &BoxTree<N>) -> Option<TimeOfImpact<N>> {
        let State { bodies, colliders, .. } = state;
        let mut first: Option<TimeOfImpact<N>> = None;
        let search = tree.cast_box(&self.core().bounds(), to_f32(self.way), 1.0, |slot, _| {
            let row: usize = colliders.pool.row(slot);
            let (other, part): (&PairFilter, &LocalShape<N, D>) =
                (&colliders.pair_filters[row], &colliders.shapes[row]);
            let yields: bool = other.filter.roles.has(Roles::DYNAMIC)
                && !bodies.pool[self.pair_filter.exclusion_group].bullet;
            if self.pair_filter.may_pair_with(other, Purpose::Contacts) && !yields {
                let pose: Pose<N, D> = bodies.pose(colliders.owners[row]).then(part.offset);
                let path: Self =
                    self.seen_from(between(to_f64(colliders.proxies[row].center), to_f64(pose.position)));
                let share: Option<f64> =
                    path.stop_at(&Convex::new(&part.shape, pose), state.tolerances.slop.into());
                if let Some(share) = share.filter(|&share| share < 1.0) {
                    let touch = TimeOfImpact { share, slot, center: add_scaled(path.start, path.way, share) };
                    first = Some(first.map_or(touch, |first| first.earlier(touch)));
                }
            }
            1.0
        });
        search.expect("a world's boxes are valid");
        first
    }

    fn core(&self) -> D::Hull<'a> {
        self.whole.scaled_about(self.start, CORE_SCALE.into())
    }

    /// The path as it looks from where something is that has gone by `travel` meanwhile.
    fn seen_from(self, travel: Point<N>) -> Self {
        let (whole, start) = (self.whole.moved(travel, 1.0), add_scaled(self.start, travel, 1.0));
        Self { whole, start, way: between(travel, self.way), ..self }
    }

    fn stop_at(&self, target: &D::Hull<'a>, slop: f64) -> Option<f64> {
        // Keeping a hair away leaves rounding no room to put a thin shape on the far side of another.
        let hair: f64 = 0.1 * slop / length(self.way);
        let (core, center): (D::Hull<'a>, D::Hull<'a>) = (self.core(), Convex::point(self.start));
        let clear: &D::Hull<'a> = [&core, &center].into_iter().find(|hull| !hull.overlaps(target))?;
        let deep: f64 = clear.cast_from_outside(self.way, 1.0 + hair, target)?.time;
        let touch =
            (!self.whole.overlaps(target)).then(|| self.whole.cast_from_outside(self.way, deep, target));
        Some(greater(touch.flatten().map_or(0.0, |touch| touch.time) - hair, 0.0))
    }
}
