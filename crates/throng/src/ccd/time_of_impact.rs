//! The time of impact of a collider's move through a step, by a linear shape cast.
//!
//! An impact counts only if the collider's *inner shape*, the collider at half its size, hits a solid. A
//! collider that slides along a surface, or that a contact has stopped, never gets that deep.

use throng_exec::greater;
use throng_pairs::BoxTree;

use crate::{
    broad::INNER_SCALE,
    geometry::Convex,
    math::vector64::{Point, add_scaled, between, length, to_f32, to_f64},
    narrow::ManifoldKernels,
    state::{PairFilter, Purpose, Roles, State},
};

/// A sweep stops this fraction of the slop short of its impact, so that rounding cannot put a thin shape on
/// the far side of another.
const BACK_OFF: f64 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct TimeOfImpact<const N: usize> {
    /// The fraction of the sweep that comes before the impact.
    pub fraction: f64,
    /// The slot of the collider that is hit, which breaks ties.
    slot: u32,
    /// The centre of the swept collider's inner shape at the impact.
    pub center: Point<N>,
}

impl<const N: usize> TimeOfImpact<N> {
    pub fn earlier(self, other: Self) -> Self {
        if (other.fraction, other.slot) < (self.fraction, self.slot) { other } else { self }
    }
}

/// A collider's move along a straight line. The collider has its final rotation throughout.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a, const N: usize, D: ManifoldKernels<N>> {
    /// The collider at its full size, at the start of the sweep.
    pub hull: D::Hull<'a>,
    /// The centre of the collider's inner shape at the start of the sweep.
    pub start: Point<N>,
    pub translation: Point<N>,
    pub pair_filter: PairFilter,
}

impl<'a, const N: usize, D: ManifoldKernels<N>> Sweep<'a, N, D> {
    /// The earliest impact with a collider of `tree`. Dynamic colliders stop only bullets.
    pub fn first_impact(&self, state: &'a State<N, D>, tree: &BoxTree<N>) -> Option<TimeOfImpact<N>> {
        let State { bodies, colliders, .. } = state;
        let mut first: Option<TimeOfImpact<N>> = None;
        let search = tree.cast_box(&self.inner_shape().bounds(), to_f32(self.translation), 1.0, |slot, _| {
            let row = colliders.pool.row(slot);
            let other = &colliders.pair_filters[row];
            // A dynamic collider's exclusion group is the slot of its body.
            let is_ignored = other.filter.roles.has(Roles::DYNAMIC)
                && !bodies.pool[self.pair_filter.exclusion_group].bullet;
            if self.pair_filter.may_pair_with(other, Purpose::Contacts) && !is_ignored {
                let local = &colliders.shapes[row];
                let pose = bodies.pose(colliders.owners[row]).then(local.offset);
                let sweep =
                    self.relative_to(between(to_f64(colliders.proxies[row].center), to_f64(pose.position)));
                let fraction = sweep.cast(&Convex::new(&local.shape, pose), state.tolerances.slop.into());
                if let Some(fraction) = fraction.filter(|&fraction| fraction < 1.0) {
                    let center = add_scaled(sweep.start, sweep.translation, fraction);
                    let impact = TimeOfImpact { fraction, slot, center };
                    first = Some(first.map_or(impact, |first| first.earlier(impact)));
                }
            }
            // The cast is never shortened, so the tree reports every collider along the sweep.
            1.0
        });
        search.expect("a world's boxes are valid");
        first
    }

    fn inner_shape(&self) -> D::Hull<'a> {
        self.hull.scaled_about(self.start, INNER_SCALE.into())
    }

    /// The same sweep relative to a target that moved by `displacement` in the step, and is at its final
    /// position.
    fn relative_to(self, displacement: Point<N>) -> Self {
        Self {
            hull: self.hull.moved(displacement, 1.0),
            start: add_scaled(self.start, displacement, 1.0),
            translation: between(displacement, self.translation),
            ..self
        }
    }

    /// If the inner shape hits `target`, returns the fraction of the sweep just before the full collider
    /// touches it, or zero if those two start overlapping. Where even the inner shape starts overlapping, its
    /// centre is cast instead.
    fn cast(&self, target: &D::Hull<'a>, slop: f64) -> Option<f64> {
        let back_off = BACK_OFF * slop / length(self.translation);
        let inner_shape = self.inner_shape();
        let center: D::Hull<'a> = Convex::point(self.start);
        let outside = [&inner_shape, &center].into_iter().find(|hull| !hull.overlaps(target))?;
        let inner_fraction = outside.cast_from_outside(self.translation, 1.0 + back_off, target)?.time;
        let hit = (!self.hull.overlaps(target))
            .then(|| self.hull.cast_from_outside(self.translation, inner_fraction, target));
        Some(greater(hit.flatten().map_or(0.0, |hit| hit.time) - back_off, 0.0))
    }
}
