//! The path of a moving box, as the grid and the casts at particles both see it.

use std::ops::{Range, RangeInclusive};

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::math::vector64::Point;

/// A box that moves by `direction` in each unit of time.
#[derive(Clone, Copy)]
pub(crate) struct Path<const N: usize> {
    pub start: Aabb<N>,
    pub direction: Point<N>,
}

impl<const N: usize> Path<N> {
    /// The times at which the box is within `margin` of `bounds` on every axis, if there are any.
    pub fn times_within(&self, bounds: Aabb<N>, margin: f32) -> Option<RangeInclusive<f64>> {
        let (mut first, mut last) = (0.0, f64::INFINITY);
        for (axis, speed) in self.direction.into_iter().enumerate() {
            let enter = f64::from(bounds.min[axis]) - f64::from(margin) - f64::from(self.start.max[axis]);
            let exit = f64::from(bounds.max[axis]) + f64::from(margin) - f64::from(self.start.min[axis]);
            if speed != 0.0 {
                let [a, b] = [enter / speed, exit / speed];
                (first, last) = (greater(first, lesser(a, b)), lesser(last, greater(a, b)));
            } else if enter > 0.0 || exit < 0.0 {
                return None;
            }
        }
        (first <= last).then_some(first..=last)
    }

    /// The box around the path between two times. It allows for the rounding of [`Self::times_within`], which
    /// grows with the distance travelled.
    pub(super) fn bounds(&self, times: Range<f64>) -> Aabb<N> {
        let mut bounds = self.start;
        for (axis, speed) in self.direction.into_iter().enumerate() {
            let [from, to] = [times.start * speed, times.end * speed];
            let rounding = 4.0 * f64::EPSILON * lesser(to.abs(), f64::MAX);
            let [least, most] = [lesser(from, to) - rounding, greater(from, to) + rounding];
            bounds.min[axis] = ((f64::from(self.start.min[axis]) + least) as f32).next_down();
            bounds.max[axis] = ((f64::from(self.start.max[axis]) + most) as f32).next_up();
        }
        bounds
    }
}
