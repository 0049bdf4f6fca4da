//! The nearest point to a target that a few planes allow.

use throng_exec::greater;

use super::Firmness;
use crate::math::{
    dot,
    vector64::{Point, add_scaled, between, length},
};

/// A move that meets more planes than this ends where it is.
pub(super) const MAX_PLANES: usize = 16;

/// While walking, a length along the vertical counts for this fraction of itself. So a slope lifts a shape
/// and does not turn it aside.
const VERTICAL_WEIGHT: f64 = 1.0 / 256.0;

/// Two planes that are nearly opposed would squirt a shape far out of the wedge between them. It goes at most
/// this many times as far as they ask of it.
const MAX_LEVERAGE: f64 = 8.0;

/// It allows the positions `x` with `normal·x ≥ offset`.
#[derive(Clone, Copy)]
pub(super) struct Plane<const N: usize> {
    pub normal: Point<N>,
    pub offset: f64,
    pub firmness: Firmness,
}

impl<const N: usize> Plane<N> {
    const BLANK: Self = Self { normal: [0.0; N], offset: 0.0, firmness: Firmness::Resting };

    fn violation(&self, position: Point<N>) -> f64 {
        self.offset - dot(self.normal, position)
    }
}

pub(super) struct Planes<const N: usize> {
    planes: [Plane<N>; MAX_PLANES],
    pub len: usize,
}

impl<const N: usize> Default for Planes<N> {
    fn default() -> Self {
        Self { planes: [Plane::BLANK; MAX_PLANES], len: 0 }
    }
}

impl<const N: usize> Planes<N> {
    /// Returns whether there was room.
    pub fn add(&mut self, plane: Plane<N>) -> bool {
        let has_room = self.len < MAX_PLANES;
        if has_room {
            self.planes[self.len] = plane;
            self.len += 1;
        }
        has_room
    }

    /// The allowed point that is nearest to `target`, for a shape that is at `position`. Lengths along
    /// `vertical`, which may be zero, hardly count.
    ///
    /// If the planes leave no room, the weakest is moved back to the shape, and so on. `relaxed` is told of
    /// each such plane, and by how much.
    pub fn nearest(
        &mut self,
        [position, target]: [Point<N>; 2],
        vertical: Point<N>,
        rounding: f64,
        mut relaxed: impl FnMut(Firmness, f64),
    ) -> Point<N> {
        let planes = &mut self.planes[..self.len];
        if planes.iter().all(|plane| plane.violation(target) <= rounding) {
            return target;
        }
        let stretched = |vector: Point<N>, factor: f64| {
            add_scaled(vector, vertical, (factor - 1.0) * dot(vector, vertical))
        };
        let [from, to] = [position, target].map(|point| stretched(point, VERTICAL_WEIGHT));
        loop {
            let mut weighted = [Plane::BLANK; MAX_PLANES];
            for (weighted, plane) in weighted.iter_mut().zip(&*planes) {
                *weighted = Plane { normal: stretched(plane.normal, 1.0 / VERTICAL_WEIGHT), ..*plane };
            }
            let worst = planes.iter().map(|plane| plane.violation(position)).fold(rounding, greater);
            let reach = length(between(from, to)) + MAX_LEVERAGE * worst;
            if let Some(found) = project(&weighted[..planes.len()], to, &mut [[0.0; N]; N], 0, rounding)
                && length(between(to, found)) <= reach
            {
                return stretched(found, 1.0 / VERTICAL_WEIGHT);
            }
            let violated = planes.iter_mut().rev().filter(|plane| plane.violation(position) > rounding);
            let Some(weakest) = violated.min_by_key(|plane| plane.firmness) else { return position };
            relaxed(weakest.firmness, weakest.violation(position));
            weakest.offset = dot(weakest.normal, position);
        }
    }
}

/// Projects a `target` on what the `planes` allow, while moving along none of the first `fixed_count` of the
/// `fixed` directions, which are perpendicular to each other.
///
/// This is Seidel's (1991) incremental method: if a plane rules out the best point of those before it, the
/// best point of all lies on that plane.
fn project<const N: usize>(
    planes: &[Plane<N>],
    target: Point<N>,
    fixed: &mut [Point<N>; N],
    fixed_count: usize,
    rounding: f64,
) -> Option<Point<N>> {
    let mut best = target;
    for (index, plane) in planes.iter().enumerate() {
        if plane.violation(best) > rounding {
            let free = fixed[..fixed_count].iter().fold(plane.normal, |free, &direction| {
                add_scaled(free, direction, -dot(free, direction) / dot(direction, direction))
            });
            if fixed_count == N || dot(free, free) < 1e-14 * dot(plane.normal, plane.normal) {
                return None;
            }
            fixed[fixed_count] = free;
            let on_plane = add_scaled(target, free, plane.violation(target) / dot(free, free));
            best = project(&planes[..index], on_plane, fixed, fixed_count + 1, rounding)?;
        }
    }
    Some(best)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{base::mix, math::vector64::normalize};

    /// No allowed point of a fine grid is nearer to the target.
    #[test]
    fn the_projection_is_the_nearest_allowed_point() {
        let random = |seed: u64| mix(seed) as f64 / u64::MAX as f64 * 2.0 - 1.0;
        for case in (0..200).map(|case| case * 100) {
            let vector = |seed: u64| [0, 1, 2].map(|axis| random(case + 3 * seed + axis));
            let mut planes = Planes::default();
            for seed in 1..6 {
                let (normal, offset) =
                    (normalize(vector(seed)).unwrap(), -0.3 * random(case + 50 + seed).abs());
                planes.add(Plane { normal, offset, firmness: Firmness::Resting });
            }
            let target = vector(0);
            let found = planes.nearest([[0.0; 3], target], [0.0; 3], 1e-12, |_, _| panic!("there is room"));
            let is_allowed = |point| planes.planes[..5].iter().all(|plane| plane.violation(point) < 1e-9);
            assert!(is_allowed(found));
            let grid =
                (0..8000).map(|index| [1, 20, 400].map(|stride| f64::from(index / stride % 20) / 10.0 - 1.0));
            let distance = |point| length(between(point, target));
            assert!(
                grid.filter(|&point| is_allowed(point))
                    .all(|point| distance(point) >= distance(found) - 1e-9)
            );
        }
    }
}
