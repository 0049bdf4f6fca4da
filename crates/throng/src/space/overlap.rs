//! Whether two 3D shapes share a point, tested in the frame of a cuboid.

use std::array;

use throng_exec::greater;

use super::{Space, quaternion};
use crate::{
    dimension::{Candidate, passing},
    math,
};

/// Nearly parallel edges have a cross product that is all rounding. This keeps it from separating.
const PARALLEL_SLACK: f32 = 1e-6;

/// A collider's frame.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Cuboid {
    pub rotation: [f32; 4],
    pub half_extents: [f32; 3],
}

type Pair = Candidate<3, Space>;

pub(super) fn touch_balls(pairs: &[Pair]) -> u64 {
    passing(pairs, |pair| {
        let (center, radius): ([f32; 3], f32) = (second_center(pair), pair.probes[1].radius);
        let gap: [f32; 3] =
            array::from_fn(|axis| greater(center[axis].abs() - pair.frames[0].half_extents[axis], 0.0));
        math::dot(gap, gap) <= radius * radius
    })
}

pub(super) fn touch(pairs: &[Pair]) -> u64 {
    passing(pairs, |pair| {
        let [first, second] = &pair.frames;
        let axes: [[f32; 3]; 3] =
            quaternion::axes(quaternion::compose(quaternion::inverse(first.rotation), second.rotation));
        cuboids_overlap(first.half_extents, second.half_extents, second_center(pair), axes)
    })
}

/// In the first one's frame.
#[inline(always)]
fn second_center(pair: &Pair) -> [f32; 3] {
    quaternion::rotate(
        quaternion::inverse(pair.frames[0].rotation),
        math::sub(pair.probes[1].center, pair.probes[0].center),
    )
}

/// The separating-axis test of Gottschalk, Lin and Manocha (1996): three faces of each, and nine pairs
/// of edges. The second cuboid has this `center` and these `axes` in the first one's frame.
fn cuboids_overlap(a: [f32; 3], b: [f32; 3], center: [f32; 3], axes: [[f32; 3]; 3]) -> bool {
    let spread: [[f32; 3]; 3] = axes.map(|axis| axis.map(f32::abs));
    let mut apart: bool = false;
    for i in 0..3 {
        apart |= center[i].abs() > a[i] + math::dot(b, spread.map(|axis| axis[i]));
        apart |= math::dot(center, axes[i]).abs() > b[i] + math::dot(a, spread[i]);
    }
    let spread: [[f32; 3]; 3] = spread.map(|axis| axis.map(|share| share + PARALLEL_SLACK));
    for i in 0..3 {
        let (i1, i2): (usize, usize) = ((i + 1) % 3, (i + 2) % 3);
        for j in 0..3 {
            let (j1, j2): (usize, usize) = ((j + 1) % 3, (j + 2) % 3);
            let reach: f32 =
                a[i1] * spread[j][i2] + a[i2] * spread[j][i1] + b[j1] * spread[j2][i] + b[j2] * spread[j1][i];
            apart |= (center[i2] * axes[j][i1] - center[i1] * axes[j][i2]).abs() > reach;
        }
    }
    !apart
}
