//! The 3D overlap tests.

use std::array;

use throng_exec::{greater, lesser};

use super::{Candidate, OverlapKernels, bitmask};
use crate::{
    math::{
        self,
        d3::{D3, quaternion},
    },
    state::LocalShape,
};

type Pair = Candidate<3, D3>;

impl OverlapKernels<3> for D3 {
    fn overlap_with_balls(shapes: &[LocalShape<3, D3>], pairs: &[Pair]) -> u64 {
        bitmask(pairs, |pair| {
            if pair.is_general() {
                return pair.hulls_overlap(shapes);
            }
            if pair.proxies[0].radius < 0.0 {
                return capsule_overlaps_ball(pair);
            }
            let center = second_center(pair);
            let radius = pair.proxies[1].radius;
            let to_surface: [f32; 3] = array::from_fn(|axis| {
                greater(center[axis].abs() - pair.oriented_shapes[0].half()[axis], 0.0)
            });
            math::dot(to_surface, to_surface) <= radius * radius
        })
    }

    fn overlap(shapes: &[LocalShape<3, D3>], pairs: &[Pair]) -> u64 {
        bitmask(pairs, |pair| {
            if pair.is_general() || pair.proxies.iter().any(|proxy| proxy.radius < 0.0) {
                return pair.hulls_overlap(shapes);
            }
            let [first, second] = &pair.oriented_shapes;
            let axes = quaternion::axes(quaternion::compose(
                quaternion::inverse(first.rotation()),
                second.rotation(),
            ));
            cuboids_overlap(first.half(), second.half(), second_center(pair), axes)
        })
    }
}

#[inline(always)]
fn capsule_overlaps_ball(Pair { proxies: [capsule, ball], oriented_shapes: [frame, _], .. }: &Pair) -> bool {
    let center = math::sub(math::sub(ball.center, capsule.center), frame.center());
    let half = frame.half();
    let t = lesser(greater(math::dot(center, half) / math::dot(half, half), -1.0), 1.0);
    let to_surface = math::sub(center, math::scale(half, t));
    let radius_sum = ball.radius - capsule.radius;
    math::dot(to_surface, to_surface) <= radius_sum * radius_sum
}

/// The second collider's origin, in the frame of the first, which is a cuboid.
#[inline(always)]
fn second_center(pair: &Pair) -> [f32; 3] {
    quaternion::rotate(
        quaternion::inverse(pair.oriented_shapes[0].rotation()),
        math::sub(pair.proxies[1].center, pair.proxies[0].center),
    )
}

/// The separating axis test of Gottschalk, Lin and Manocha (1996), over three faces of each cuboid and nine
/// pairs of edges. `a` and `b` are the half extents. The second cuboid has this `center` and these `axes` in
/// the first one's frame.
fn cuboids_overlap(a: [f32; 3], b: [f32; 3], center: [f32; 3], axes: [[f32; 3]; 3]) -> bool {
    let abs_axes = axes.map(|axis| axis.map(f32::abs));
    let mut is_separated = false;
    for i in 0..3 {
        is_separated |= center[i].abs() > a[i] + math::dot(b, abs_axes.map(|axis| axis[i]));
        is_separated |= math::dot(center, axes[i]).abs() > b[i] + math::dot(a, abs_axes[i]);
    }
    for (i, j) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        // For nearly parallel edges this axis is mostly rounding error. It is still a valid axis, as both
        // cuboids are projected on it.
        let i1 = (i + 1) % 3;
        let i2 = (i + 2) % 3;
        let j1 = (j + 1) % 3;
        let j2 = (j + 2) % 3;
        let along = |vector: [f32; 3]| -> f32 { (vector[i2] * axes[j][i1] - vector[i1] * axes[j][i2]).abs() };
        let own = a[i1] * abs_axes[j][i2] + a[i2] * abs_axes[j][i1];
        is_separated |= along(center) > own + b[j1] * along(axes[j1]) + b[j2] * along(axes[j2]);
    }
    !is_separated
}
