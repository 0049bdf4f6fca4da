//! Whether two 3D shapes share a point.

use std::array;

use throng_exec::{greater, lesser};

use super::{Candidate, OverlapKernels, passing};
use crate::{
    math::{
        self,
        d3::{D3, quaternion},
    },
    state::LocalShape,
};

type Pair = Candidate<3, D3>;

impl OverlapKernels<3> for D3 {
    fn overlap_with_balls(_: &[LocalShape<3, D3>], pairs: &[Pair]) -> u64 {
        passing(pairs, |pair| {
            if pair.proxies[0].radius < 0.0 {
                return capsule_touches_ball(pair);
            }
            let (center, radius): ([f32; 3], f32) = (second_center(pair), pair.proxies[1].radius);
            let separation: [f32; 3] = array::from_fn(|axis| {
                greater(center[axis].abs() - pair.oriented_shapes[0].half()[axis], 0.0)
            });
            math::dot(separation, separation) <= radius * radius
        })
    }

    fn overlap(shapes: &[LocalShape<3, D3>], pairs: &[Pair]) -> u64 {
        passing(pairs, |pair| {
            if pair.proxies.iter().any(|proxy| proxy.radius < 0.0) {
                return pair.hulls_overlap(shapes);
            }
            let [first, second] = &pair.oriented_shapes;
            let axes: [[f32; 3]; 3] = quaternion::axes(quaternion::compose(
                quaternion::inverse(first.rotation()),
                second.rotation(),
            ));
            cuboids_overlap(first.half(), second.half(), second_center(pair), axes)
        })
    }
}

#[inline(always)]
fn capsule_touches_ball(Pair { proxies: [capsule, ball], oriented_shapes: [frame, _], .. }: &Pair) -> bool {
    let (center, half) = (math::sub(math::sub(ball.center, capsule.center), frame.middle()), frame.half());
    let share: f32 = lesser(greater(math::dot(center, half) / math::dot(half, half), -1.0), 1.0);
    let (separation, reach): ([f32; 3], f32) =
        (math::sub(center, math::scale(half, share)), ball.radius - capsule.radius);
    math::dot(separation, separation) <= reach * reach
}

/// In the first one's frame.
#[inline(always)]
fn second_center(pair: &Pair) -> [f32; 3] {
    quaternion::rotate(
        quaternion::inverse(pair.oriented_shapes[0].rotation()),
        math::sub(pair.proxies[1].center, pair.proxies[0].center),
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
    for (i, j) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        // Between nearly parallel edges this axis is all rounding, but what is measured along it still holds.
        let (i1, i2, j1, j2): (usize, usize, usize, usize) =
            ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
        let along = |vector: [f32; 3]| -> f32 { (vector[i2] * axes[j][i1] - vector[i1] * axes[j][i2]).abs() };
        let own: f32 = a[i1] * spread[j][i2] + a[i2] * spread[j][i1];
        apart |= along(center) > own + b[j1] * along(axes[j1]) + b[j2] * along(axes[j2]);
    }
    !apart
}
