//! Moving a shape towards a target, along whatever is in its way.
//!
//! Each obstacle that a cast meets becomes a plane. The shape then heads for the point nearest to the target
//! that all the planes so far allow. So it keeps its whole speed along a wall, and comes to rest in a corner.

use super::{Firmness, Hit, Mover, MoverBuffers, Scenery, obstacles::Seen, planes::Plane};
use crate::{
    geometry::{Convex, Geometry},
    math::{
        self, dot,
        vector64::{Point, across, length},
    },
};

const MAX_CASTS: usize = 12;

/// Two normals are the same if they are within the angle of this cosine.
const SAME_COSINE: f64 = 0.9999;

/// A plane counts as kept to this fraction of the tolerance.
const ROUNDING: f64 = 1e-6;

/// A wall whose normal rises or falls by less than this is upright.
const UPRIGHT: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Every plane deflects the shape along itself.
    Free,
    /// Ground lifts the shape without slowing it, and what is steeper stops it as an upright wall would.
    Level,
}

/// A place where a shape has been stopped, and the normals that it has met there.
struct Spot<const N: usize> {
    position: Point<N>,
    /// Where its planes and its hits begin in their lists.
    first_plane: usize,
    first_hit: usize,
    normals: [Point<N>; 4],
    normal_count: usize,
}

impl<const N: usize> Spot<N> {
    fn new(position: Point<N>, first_plane: usize, first_hit: usize) -> Self {
        Self { position, first_plane, first_hit, normals: [[0.0; N]; 4], normal_count: 0 }
    }

    /// Notes a normal, and returns whether it is one of the first few and has not been met before.
    fn is_new(&mut self, normal: Point<N>) -> bool {
        let is_new = self.normal_count < self.normals.len()
            && self.normals.iter().all(|&known| dot(known, normal) < SAME_COSINE);
        if is_new {
            self.normals[self.normal_count] = normal;
            self.normal_count += 1;
        }
        is_new
    }
}

impl<'a, const N: usize, D: Geometry<N>, S: Scenery<'a, N, D>> Mover<'a, '_, N, D, S> {
    /// Moves from one position towards another, and returns where the shape ends.
    pub(super) fn slide(&mut self, from: Point<N>, to: Point<N>, mode: Mode, seen: Seen) -> Point<N> {
        self.buffers.planes.len = 0;
        self.slide_until([from, to], mode, seen, |_, _| None).0
    }

    /// The same, with the planes that are known already. It ends early at a hit that `ends_at` returns.
    pub(super) fn slide_until(
        &mut self,
        [mut position, target]: [Point<N>; 2],
        mode: Mode,
        seen: Seen,
        ends_at: impl Fn(&mut Self, Hit<N>) -> Option<Hit<N>>,
    ) -> (Point<N>, Option<Hit<N>>) {
        let mut spot = Spot::new(position, self.buffers.planes.len, self.buffers.hits.len());
        for casts in 0..MAX_CASTS {
            let goal = self.goal([position, target], mode);
            if casts > 0 && length(math::sub(goal, position)) <= ROUNDING * self.limits.skin.tolerance {
                break;
            }
            let Some(hit) = self.cast(position, goal, seen) else { return (goal, None) };
            position = hit.position;
            if let Some(last) = ends_at(self, hit) {
                return (position, Some(last));
            }
            if self.first.radius() == 0.0 {
                self.doubt_earlier_hits(&mut spot, &hit);
            }
            if !self.block(hit, mode) {
                break;
            }
        }
        (position, None)
    }

    /// A sharp corner that is right on a seam meets the floor and the next piece's inner side at once. So a
    /// new normal takes back the planes that were found on the same spot. The real ones are then met again.
    fn doubt_earlier_hits(&mut self, spot: &mut Spot<N>, hit: &Hit<N>) {
        let MoverBuffers { planes, hits, .. } = &mut *self.buffers;
        if length(math::sub(hit.position, spot.position)) > 2.0 * self.limits.skin.tolerance {
            *spot = Spot::new(hit.position, planes.len, hits.len());
        }
        if spot.is_new(hit.normal) {
            planes.len = spot.first_plane;
            hits.truncate(spot.first_hit);
        }
    }

    /// The point nearest to the target that the planes allow.
    pub(super) fn goal(&mut self, path: [Point<N>; 2], mode: Mode) -> Point<N> {
        let tolerance = self.limits.skin.tolerance;
        let vertical = if mode == Mode::Level { self.limits.up } else { [0.0; N] };
        self.buffers.planes.nearest(path, vertical, ROUNDING * tolerance, |firmness, violation| {
            self.is_squeezed |= firmness >= Firmness::Kinematic && violation > 4.0 * tolerance;
        })
    }

    /// Notes a hit, and adds its planes. Returns whether there was room for those.
    fn block(&mut self, mut hit: Hit<N>, mode: Mode) -> bool {
        // The solver keeps a dynamic body slightly sunk into what it presses on, and that must not push.
        // Characters leave each other in `part`.
        let gap = if hit.firmness <= Firmness::Character { 0.0 } else { hit.gap };
        let plane = |normal: Point<N>, gap: f64| Plane {
            normal,
            offset: dot(normal, hit.position) - gap,
            firmness: hit.firmness,
        };
        let (tilted, rise) = (plane(hit.normal, gap), dot(hit.normal, self.limits.up));
        let planes = &mut self.buffers.planes;
        let has_room = if mode == Mode::Free {
            planes.add(tilted)
        } else if rise.abs() >= self.limits.min_rise {
            hit.barrier = [0.0; N];
            planes.add(tilted)
        } else {
            let level = across(hit.normal, self.limits.up);
            let upright = plane(math::scale(level, 1.0 / length(level)), gap / length(level));
            hit.barrier = upright.normal;
            planes.add(upright) && (rise.abs() < UPRIGHT || planes.add(tilted))
        };
        self.buffers.hits.push(hit);
        has_room
    }
}
