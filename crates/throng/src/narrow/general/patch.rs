//! A general pair's manifold, and choosing the points that it keeps.
//!
//! As in the wide kernels, each *slot* takes the point that is farthest along one tangent, so that a point
//! keeps its impulse from step to step. But a level may touch a shape at many heights. So the points that
//! *bear*, which are about as deep as the deepest, choose first. A slot that is left over takes the point on
//! which the shape would land first if it tipped.

use std::array;

use throng_exec::{greater, lesser};

use super::touch::{Motion, SurfacePoint};
use crate::{
    geometry::PartId,
    math::{
        self, dot,
        vector64::{Point, between, normalize, to_f32, to_f64},
    },
    narrow::{ABSENT, ManifoldKernels},
    state::ContactKey,
};

/// A point bears if it overlaps, or is within this fraction of the slop from the deepest.
const BEARING_DEPTH: f64 = 0.2;

/// A point that widens the others' span by less than this fraction of the slop is left out.
const MERGE_DISTANCE: f64 = 0.1;

/// The directions of the slots, along the tangents.
const SLOTS_2D: [[f64; 2]; 2] = [[-1.0, 0.0], [1.0, 0.0]];
const SLOTS_3D: [[f64; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];

/// The manifold of one contact, before the wide code has taken it.
#[derive(Clone, Copy)]
pub(crate) struct Patch<const N: usize> {
    pub key: ContactKey,
    /// The contact's index in its job.
    pub contact: u32,
    pub part: PartId,
    /// Whether shape A is the contact's second collider.
    pub is_swapped: bool,
    /// Whether A is inside a tile map.
    pub is_buried: bool,
    /// From A to B.
    pub normal: [f32; N],
    /// How far A's surface reaches along the normal.
    pub plane_offset: f32,
    /// The fraction of the step to which the pair was advanced.
    pub time: f32,
    /// Each is `[p·u, p·v, s]`, from A's origin. First come the slots, and then the exact solver's extra
    /// points.
    pub points: [[f32; 3]; 8],
}

/// A point along the tangents, and its separation.
type Spot = ([f64; 2], f64);

impl<const N: usize> Patch<N> {
    pub(super) fn empty(key: ContactKey, is_swapped: bool) -> Self {
        let points = [[0.0, 0.0, ABSENT]; 8];
        Self {
            key,
            contact: 0,
            part: PartId::NONE,
            is_swapped,
            is_buried: false,
            normal: [0.0; N],
            plane_offset: 0.0,
            time: 0.0,
            points,
        }
    }

    pub fn has_points(&self) -> bool {
        self.points[..4].iter().any(|point| point[2] < ABSENT)
    }

    /// Leaves one point, at the deepest separation and in line with A's origin.
    pub(super) fn keep_only_center(&mut self) {
        let separation = self.points.iter().map(|point| point[2]).fold(ABSENT, lesser);
        self.points = array::from_fn(|slot| [0.0, 0.0, if slot == 0 { separation } else { ABSENT }]);
    }

    /// The normal in the contact's own order of colliders.
    pub fn contact_normal(&self) -> [f32; N] {
        if self.is_swapped { math::sub([0.0; N], self.normal) } else { self.normal }
    }

    pub(super) fn with_points<D: ManifoldKernels<N>>(
        mut self,
        normal: Point<N>,
        points: &[SurfacePoint<N>],
        motion: &Motion<N>,
    ) -> Self {
        self.normal = to_f32(normal);
        let margin = motion.margin(normal);
        let near = points.iter().filter(|point| point.separation < margin);
        let Some(deepest) =
            near.clone().reduce(|best, next| if next.separation < best.separation { next } else { best })
        else {
            return self;
        };
        self.plane_offset = dot(deepest.position, normal) as f32;
        let basis = D::contact_basis(self.normal).map(to_f64);
        let spot = |point: &SurfacePoint<N>| -> Spot {
            (
                array::from_fn(|axis| {
                    basis.get(axis + 1).map_or(0.0, |&tangent| dot(point.position, tangent))
                }),
                point.separation,
            )
        };
        let slots: &[[f64; 2]] = if N == 2 { &SLOTS_2D } else { &SLOTS_3D };
        let mut chosen = [None; 8];
        chosen[0] = Some(spot(deepest));
        if near.clone().nth(1).is_some() {
            chosen = choose(near.map(spot), spot(deepest), slots, motion);
        }
        // A lone point is always the first.
        if chosen.iter().flatten().count() == 1 {
            chosen = array::from_fn(|slot| chosen.into_iter().flatten().nth(slot));
        }
        for (point, spot) in self.points.iter_mut().zip(chosen) {
            *point = spot.map_or(*point, |([u, v], separation)| to_f32([u, v, separation]));
        }
        self
    }
}

/// Fills the `slots`, and in 3D the extra points after them.
fn choose<const N: usize>(
    spots: impl Iterator<Item = Spot> + Clone,
    deepest: Spot,
    slots: &[[f64; 2]],
    &Motion { slop, has_extra_points, .. }: &Motion<N>,
) -> [Option<Spot>; 8] {
    let level = greater(deepest.1 + BEARING_DEPTH * slop, 0.0);
    let merge_distance = MERGE_DISTANCE * slop;
    let mut extremes = [deepest; 4];
    for spot in spots.clone().filter(|spot| spot.1 <= level) {
        for (extreme, &direction) in extremes.iter_mut().zip(slots) {
            *extreme = if dot(between(extreme.0, spot.0), direction) > 0.0 { spot } else { *extreme };
        }
    }
    let mut chosen = [None; 8];
    for slot in 0..slots.len() {
        let is_near =
            |other: &Spot| math::sum(between(other.0, extremes[slot].0).map(f64::abs)) < merge_distance;
        chosen[slot] = (!chosen.iter().flatten().any(is_near)).then_some(extremes[slot]);
    }

    // A bump among the others may be what the shape really rests on.
    let middle = math::scale(
        extremes[..slots.len()].iter().fold([0.0; 2], |sum, spot| math::add(sum, spot.0)),
        1.0 / slots.len() as f64,
    );
    let facing = |spot: Spot, is_free: &dyn Fn(usize) -> bool| {
        let alignment = |slot: usize| dot(between(middle, spot.0), slots[slot]);
        (0..slots.len())
            .filter(|&slot| is_free(slot))
            .reduce(|best, next| if alignment(next) > alignment(best) { next } else { best })
    };
    if chosen.iter().flatten().map(|spot| spot.1).fold(f64::INFINITY, lesser) > deepest.1 + slop {
        let slot = facing(deepest, &|slot| chosen[slot].is_none()).or(facing(deepest, &|_| true));
        chosen[slot.unwrap_or(0)] = Some(deepest);
    }

    for extra in
        (0..slots.len()).map(|_| None).chain((4..2 * slots.len()).filter(|_| has_extra_points).map(Some))
    {
        if extra.is_none() && chosen[..slots.len()].iter().all(Option::is_some) {
            continue;
        }
        let mut best = (0.0, None);
        for spot in spots.clone() {
            let Some(outward) = normalize(between(middle, spot.0)) else { continue };
            let gain = chosen
                .iter()
                .flatten()
                .map(|other| dot(between(other.0, spot.0), outward))
                .fold(f64::INFINITY, lesser);
            let score = gain / (greater(spot.1 - level, 0.0) + BEARING_DEPTH * slop);
            best = if gain > merge_distance && score > best.0 { (score, Some(spot)) } else { best };
        }
        let Some(spot) = best.1 else { break };
        let slot = extra.or(facing(spot, &|slot| chosen[slot].is_none()));
        chosen[slot.expect("a slot is free")] = Some(spot);
    }
    chosen
}
