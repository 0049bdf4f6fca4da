//! Splitting a set of boxes along the axis on which their centres spread furthest, to build trees top-down.

use throng_exec::Scratch;

use crate::Aabb;

/// The centre of a box, and the box's index.
#[derive(Clone, Copy)]
pub(super) struct Point<const N: usize> {
    /// The coordinates, as [`ordered`] integers.
    at: [i32; N],
    pub index: u32,
}

impl<const N: usize> Default for Point<N> {
    fn default() -> Self {
        Self { at: [0; N], index: 0 }
    }
}

/// Maps the bits of a float to an integer that sorts as the float does. The map is its own inverse.
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

pub(super) fn points<'a, const N: usize>(
    boxes: &[Aabb<N>],
    memory: &'a mut Scratch<Point<N>>,
) -> &'a mut [Point<N>] {
    let points = memory.room(boxes.len());
    for (index, (point, bounds)) in (0..).zip(points.iter_mut().zip(boxes)) {
        *point = Point { at: bounds.center().map(|x| ordered(x.to_bits() as i32)), index };
    }
    points
}

/// Partitions `points` into the `count` lowest on their longest axis, and the rest. There must be more than
/// `count` points.
pub(super) fn partition<const N: usize>(
    points: &mut [Point<N>],
    count: usize,
) -> (&mut [Point<N>], &mut [Point<N>]) {
    let mut min = points[0].at;
    let mut max = points[0].at;
    for point in &*points {
        for axis in 0..N {
            (min[axis], max[axis]) = (min[axis].min(point.at[axis]), max[axis].max(point.at[axis]));
        }
    }
    let side =
        |axis: usize| f32::from_bits(ordered(max[axis]) as u32) - f32::from_bits(ordered(min[axis]) as u32);
    let axis = (1..N).fold(0, |best, axis| if side(axis) > side(best) { axis } else { best });
    points.select_nth_unstable_by_key(count, |point| point.at[axis % N]);
    points.split_at_mut(count)
}
