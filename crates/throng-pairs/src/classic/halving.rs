//! Cutting a set of boxes in two across its longest side, from which trees are built top-down.

use throng_exec::Scratch;

use crate::Aabb;

/// The middle of a box, and its index.
#[derive(Clone, Copy)]
pub(super) struct Point<const N: usize> {
    at: [f32; N],
    pub index: u32,
}

impl<const N: usize> Default for Point<N> {
    fn default() -> Self {
        Self { at: [0.0; N], index: 0 }
    }
}

pub(super) fn points<'a, const N: usize>(
    boxes: &[Aabb<N>],
    memory: &'a mut Scratch<Point<N>>,
) -> &'a mut [Point<N>] {
    let points: &mut [Point<N>] = memory.room(boxes.len());
    for (index, (point, bounds)) in (0..).zip(points.iter_mut().zip(boxes)) {
        *point = Point { at: bounds.middle(), index };
    }
    points
}

/// Returns the `count` lowest of `points`, which has more, and the rest.
pub(super) fn cut<const N: usize>(
    points: &mut [Point<N>],
    count: usize,
) -> (&mut [Point<N>], &mut [Point<N>]) {
    let Aabb { min, max } =
        points.iter().fold(Aabb::NOTHING, |all, point| all.union(&Aabb { min: point.at, max: point.at }));
    let side = |axis: usize| -> f32 { max[axis] - min[axis] };
    let axis: usize = (1..N).fold(0, |best, axis| if side(axis) > side(best) { axis } else { best });
    points.select_nth_unstable_by(count, |a, b| a.at[axis].total_cmp(&b.at[axis]));
    points.split_at_mut(count)
}
