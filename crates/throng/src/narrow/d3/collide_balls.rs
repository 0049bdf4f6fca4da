//! A ball B against a ball, a capsule or a cuboid A. The manifold has one point.
//!
//! The normal leads to the ball's centre from the closest point of A's core shape.

use fearless_simd::{Simd, f32x8};

use super::{
    WideShape, basis,
    clipping::MajorAxis,
    manifold::WideManifold,
    segment_distance::{offset_from_segment, segment_separation},
};
use crate::{
    geometry::d3::segment_cuboid::offset_from_cuboid,
    math::{self, d3::quaternion, wide},
    narrow::{Advancement, Separation, WidePair},
};

#[inline(always)]
pub(super) fn collide_balls<S: Simd>(pair: &WidePair<'_, S, 3>) -> WideManifold<S, 1> {
    let advancement = pair.advance(
        pair.offset(),
        pair.relative_travel(),
        #[inline(always)]
        |offset, _| {
            let normal = pair.normal_of_balls(offset);
            (Separation::rounded(normal, math::dot(offset, normal) - (pair.a.radius + pair.b.radius)), ())
        },
    );
    ball_manifold(advancement, pair.b.radius)
}

#[inline(always)]
pub(super) fn collide_capsule_and_ball<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    capsule: &WideShape<S>,
) -> WideManifold<S, 1> {
    let radius_sum = pair.a.radius + pair.b.radius;
    let advancement = pair.advance(
        pair.offset(),
        pair.relative_travel(),
        #[inline(always)]
        |offset, _| {
            let from_segment = offset_from_segment(math::sub(offset, capsule.center), capsule.half_segment);
            (segment_separation(from_segment, [capsule.half_segment; 2], radius_sum), ())
        },
    );
    ball_manifold(advancement, pair.b.radius)
}

/// The ball is advanced in the cuboid's frame. A centre that is inside the cuboid leaves by the nearest face.
#[inline(always)]
pub(super) fn collide_cuboid_and_ball<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    cuboid: &WideShape<S>,
) -> WideManifold<S, 1> {
    let axes = quaternion::axes(cuboid.rotation);
    let mut advancement = pair.advance(
        math::to_basis(&axes, pair.offset()),
        math::to_basis(&axes, pair.relative_travel()),
        #[inline(always)]
        |center, _| {
            let from_cuboid = offset_from_cuboid(center, cuboid.half_extents);
            let face_separations = math::sub(wide::abs(center), cuboid.half_extents);
            let face_axis = MajorAxis::of(face_separations).unit_vector(center[0].simd);
            let face_normal = math::scale(face_axis, wide::sign(math::dot(face_axis, center)));
            let normal = wide::normalize_or(from_cuboid, face_normal);
            let depth_inside = wide::max_zero(-math::dot(face_axis, face_separations));
            (Separation::rounded(normal, math::dot(from_cuboid, normal) - depth_inside - pair.b.radius), ())
        },
    );
    advancement.separation.normal = math::from_basis(&axes, advancement.separation.normal);
    advancement.position = pair.offset_at(advancement.time);
    ball_manifold(advancement, pair.b.radius)
}

/// The manifold of a ball B of this `radius`, from an advancement along the world's axes. The point is in
/// line with the ball's centre.
#[inline(always)]
fn ball_manifold<S: Simd>(advancement: Advancement<S, 3, ()>, radius: f32x8<S>) -> WideManifold<S, 1> {
    let Advancement { separation, position: center, advanced_distance, misses, .. } = advancement;
    let basis = basis(separation.normal);
    let [height, u, v] = math::to_basis(&basis, center);
    WideManifold {
        basis,
        separations: [separation.distance + advanced_distance],
        tangent_offsets: [[u], [v]],
        plane_offset: height - radius - separation.distance,
        offset: center,
        misses,
    }
}
