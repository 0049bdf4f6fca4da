//! Where a collider's move through a step first met a solid.
//!
//! Only its *core* counts, the collider at half its size. What slides along a surface, or has been
//! stopped by a contact, never gets that deep.

use throng_exec::greater;
use throng_pairs::BoxTree;

use crate::{
    dimension::Pose,
    plane::{
        Plane,
        cast::cast_from_outside,
        hull::{Hull, Point, between, length, narrow, toward, widen},
    },
    state::{Membership, Part, Purpose, Roles, State},
};

pub(super) const CORE: f32 = 0.5;

/// Where a path has to end.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// Of the way.
    pub share: f64,
    /// Of what it meets.
    slot: u32,
    pub center: Point,
}

impl Touch {
    pub fn earlier(self, other: Self) -> Self {
        if (other.share, other.slot) < (self.share, self.slot) { other } else { self }
    }
}

/// A collider's move, turned throughout as it is at the end.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    pub whole: Hull<'a>,
    /// Of its centre.
    pub start: Point,
    pub way: Point,
    pub membership: Membership,
}

impl Path<'_> {
    pub fn first_touch(&self, state: &State<2, Plane>, tree: &BoxTree<2>) -> Option<Touch> {
        let State { bodies, colliders, .. } = state;
        let mut first: Option<Touch> = None;
        let search = tree.cast_box(&self.core().bounds(), narrow(self.way), 1.0, |slot, _| {
            let row: usize = colliders.pool.row(slot);
            let (other, part): (&Membership, &Part<2, Plane>) =
                (&colliders.memberships[row], &colliders.parts[row]);
            let yields: bool =
                other.filter.roles.has(Roles::DYNAMIC) && !bodies.pool[self.membership.family].bullet;
            if self.membership.may_pair_with(other, Purpose::Contacts) && !yields {
                let pose: Pose<2, Plane> = bodies.pose(colliders.owners[row]).then(part.offset);
                let path: Self =
                    self.seen_from(between(widen(colliders.probes[row].center), widen(pose.position)));
                let share: Option<f64> =
                    path.stop_at(&Hull::new(&part.shape, pose), state.tolerances.slop.into());
                if let Some(share) = share.filter(|&share| share < 1.0) {
                    let touch = Touch { share, slot, center: toward(path.start, path.way, share) };
                    first = Some(first.map_or(touch, |first| first.earlier(touch)));
                }
            }
            1.0
        });
        search.expect("a world's boxes are valid");
        first
    }

    fn core(&self) -> Hull<'_> {
        self.whole.scaled_about(self.start, CORE.into())
    }

    /// The path as it looks from where something is that has gone by `travel` meanwhile.
    fn seen_from(self, travel: Point) -> Self {
        let (whole, start) = (self.whole.moved(travel, 1.0), toward(self.start, travel, 1.0));
        Self { whole, start, way: between(travel, self.way), ..self }
    }

    fn stop_at(&self, target: &Hull<'_>, slop: f64) -> Option<f64> {
        // Keeping a hair away leaves rounding no room to put a thin shape on the far side of another.
        let hair: f64 = 0.1 * slop / length(self.way);
        let (core, center): (Hull<'_>, Hull<'_>) = (self.core(), Hull::point(self.start));
        let clear: &Hull<'_> = [&core, &center].into_iter().find(|hull| !hull.overlaps(target))?;
        let deep: f64 = cast_from_outside(clear, self.way, 1.0 + hair, target)?.time;
        let touch =
            (!self.whole.overlaps(target)).then(|| cast_from_outside(&self.whole, self.way, deep, target));
        Some(greater(touch.flatten().map_or(0.0, |touch| touch.time) - hair, 0.0))
    }
}
