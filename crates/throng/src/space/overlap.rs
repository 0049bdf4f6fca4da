//! Whether two 3D shapes share a point, tested in the frame of a cuboid.

use std::array;

use throng_exec::greater;

use super::{Shape, Space, quaternion};
use crate::{dimension::keep, math, state::Colliders};

/// Nearly parallel edges have a cross product that is all rounding. This keeps it from separating.
const PARALLEL_SLACK: f32 = 1e-6;

pub(super) fn keep_overlapping(colliders: &Colliders<3, Space>, pairs: &mut [[u32; 2]]) -> usize {
    keep(pairs, |[a, b]| {
        let (a, b) = if colliders.probes[a as usize].is_ball() { (b, a) } else { (a, b) };
        let ((shape_a, pose_a), (shape_b, pose_b)) = (colliders.placed(a), colliders.placed(b));
        let Shape::Cuboid { half_extents } = *shape_a else { unreachable!("two balls never come here") };
        let undo: [f32; 4] = quaternion::inverse(pose_a.rotation);
        let center: [f32; 3] = quaternion::rotate(undo, math::sub(pose_b.position, pose_a.position));
        match *shape_b {
            Shape::Ball { radius } => {
                let gap: [f32; 3] =
                    array::from_fn(|axis| greater(center[axis].abs() - half_extents[axis], 0.0));
                math::dot(gap, gap) <= radius * radius
            }
            Shape::Cuboid { half_extents: other } => cuboids_overlap(
                half_extents,
                other,
                center,
                quaternion::axes(quaternion::compose(undo, pose_b.rotation)),
            ),
        }
    })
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
