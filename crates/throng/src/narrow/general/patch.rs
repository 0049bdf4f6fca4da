//! A general pair's manifold, and choosing the points that it keeps.
//!
//! As in the wide kernels, each *slot* takes the point that is farthest along one tangent, so that a point
//! keeps its impulse from step to step. But a level may touch a shape at many heights. So the points that
//! *bear*, which are about as deep as the deepest, choose first. A slot that is left over takes the point on
//! which the shape would land first if it tipped.

use std::iter;

use throng_exec::{greater, lesser};

use super::touch::{Motion, SurfacePoint};
use crate::{
    geometry::PartId,
    math::{
        self, dot,
        vector64::{Point, between, length, to_f32, to_f64},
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

    /// The normal in the contact's own order of colliders.
    pub fn contact_normal(&self) -> [f32; N] {
        if self.is_swapped { math::sub([0.0; N], self.normal) } else { self.normal }
    }
}

/// Chooses the points of patches.
#[derive(Default)]
pub(super) struct Chooser {
    /// The points that may yet be chosen.
    spots: Vec<Spot>,
}

impl Chooser {
    /// Gives a `patch` its `normal`, and those of the `points` that it keeps.
    pub fn fill<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        patch: &mut Patch<N>,
        normal: Point<N>,
        points: &[SurfacePoint<N>],
        motion: &Motion<N>,
    ) {
        patch.normal = to_f32(normal);
        let margin = motion.margin(normal);
        let deepest =
            points.iter().reduce(|best, next| if next.separation < best.separation { next } else { best });
        let Some(deepest) = deepest.filter(|point| point.separation < margin) else { return };
        patch.plane_offset = dot(deepest.position, normal) as f32;
        // A ball is touched exactly in line with its centre. Otherwise rounding would set it spinning.
        if motion.is_ball {
            patch.points[0][2] = deepest.separation as f32;
            return;
        }
        let basis = D::contact_basis(patch.normal).map(to_f64);
        let spot = |point: &SurfacePoint<N>| -> Spot {
            let [u, v] = [1, N - 1].map(|axis| dot(point.position, basis[axis]));
            ([u, if N == 3 { v } else { 0.0 }], point.separation)
        };
        self.spots.clear();
        self.spots.extend(points.iter().filter(|point| point.separation < margin).map(spot));
        let mut chosen = Chosen { spots: [spot(deepest); 8], slots: 1 };
        if self.spots.len() > 1 {
            chosen = self.choose(spot(deepest), motion);
        }
        // A lone point is always the first.
        let is_alone = chosen.slots.is_power_of_two();
        for slot in members(chosen.slots) {
            let ([u, v], separation) = chosen.spots[slot];
            patch.points[if is_alone { 0 } else { slot }] = to_f32([u, v, separation]);
        }
    }

    /// Fills the slots, and in 3D the extra points after them.
    fn choose<const N: usize>(
        &mut self,
        deepest: Spot,
        &Motion { slop, has_extra_points, .. }: &Motion<N>,
    ) -> Chosen {
        let directions: &[[f64; 2]] = if N == 2 { &SLOTS_2D } else { &SLOTS_3D };
        let (count, all) = (directions.len(), (1 << directions.len()) - 1);
        let level = greater(deepest.1 + BEARING_DEPTH * slop, 0.0);
        let merge_distance = MERGE_DISTANCE * slop;
        let mut chosen = Chosen { spots: [deepest; 8], slots: 0 };
        for &spot in self.spots.iter().filter(|spot| spot.1 <= level) {
            for (extreme, &direction) in chosen.spots.iter_mut().zip(directions) {
                *extreme = if dot(between(extreme.0, spot.0), direction) > 0.0 { spot } else { *extreme };
            }
        }
        let sum = chosen.spots[..count].iter().fold([0.0; 2], |sum, spot| math::add(sum, spot.0));
        let middle = math::scale(sum, 1.0 / count as f64);
        for slot in 0..count {
            let distance =
                |other: usize| math::sum(between(chosen.spots[other].0, chosen.spots[slot].0).map(f64::abs));
            chosen.slots |=
                u8::from(members(chosen.slots).all(|other| distance(other) >= merge_distance)) << slot;
        }
        let facing = |spot: Spot, slots: u8| {
            let alignment = |slot: usize| dot(between(middle, spot.0), directions[slot]);
            members(slots).reduce(|best, next| if alignment(next) > alignment(best) { next } else { best })
        };

        // A bump among the others may be what the shape really rests on.
        if members(chosen.slots).all(|slot| chosen.spots[slot].1 > deepest.1 + slop) {
            chosen.put(facing(deepest, all & !chosen.slots).or(facing(deepest, all)).unwrap_or(0), deepest);
        }

        while chosen.slots.count_ones() < (count << u8::from(has_extra_points)) as u32 {
            let mut best = (0.0, deepest);
            // A point that widens the span by nothing will not do so later either.
            self.spots.retain(|&spot| {
                let outward = between(middle, spot.0);
                let gains =
                    members(chosen.slots).map(|slot| dot(between(chosen.spots[slot].0, spot.0), outward));
                let (gain, distance) = (gains.fold(f64::INFINITY, lesser), length(outward));
                let score = gain / (distance * (greater(spot.1 - level, 0.0) + BEARING_DEPTH * slop));
                let widens = gain > merge_distance * distance;
                best = if widens && score > best.0 { (score, spot) } else { best };
                widens
            });
            if self.spots.is_empty() {
                break;
            }
            chosen.put(
                facing(best.1, all & !chosen.slots).unwrap_or(chosen.slots.trailing_ones() as usize),
                best.1,
            );
            if self.spots.len() == 1 {
                break;
            }
        }
        chosen
    }
}

struct Chosen {
    spots: [Spot; 8],
    /// A bit for each of those that is filled.
    slots: u8,
}

impl Chosen {
    fn put(&mut self, slot: usize, spot: Spot) {
        self.spots[slot] = spot;
        self.slots |= 1 << slot;
    }
}

/// The places of the `bits` that are set.
#[inline]
fn members(mut bits: u8) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize % 8);
        bits &= bits.wrapping_sub(1);
        place
    })
}
