//! Cropping a vast cuboid or capsule. [`narrow::cropping`](crate::narrow::cropping) says why.
//!
//! Of these two shapes, only the capsule is rounded.

use std::array;

use fearless_simd::{Simd, f32x8};
use throng_exec::{greater, lesser};

use super::WideShape;
use crate::{
    geometry::d3::segment_cuboid::offset_from_cuboid,
    math::{
        self,
        d3::quaternion,
        dot,
        vector64::{Point, add_scaled, between, length, normalize, to_f32, to_f64},
        wide,
    },
    narrow::{Croppable, Window},
};

impl<S: Simd> Croppable<S, 3> for WideShape<S> {
    #[inline(always)]
    fn extent(&self) -> f32x8<S> {
        // A capsule's half segment is in the same place as a cuboid's half extents.
        wide::max_of(wide::abs(self.half_extents))
    }

    fn reach(&self, lane: usize, is_rounded: bool) -> f64 {
        let length_of = |vector| length(to_f64(wide::lane(vector, lane)));
        if is_rounded {
            length_of(self.center) + length_of(self.half_segment)
        } else {
            length_of(self.half_extents)
        }
    }

    fn crop(&mut self, lane: usize, is_rounded: bool, window: Window<3>) -> Point<3> {
        if is_rounded { self.crop_capsule(lane, window) } else { self.crop_cuboid(lane, window) }
    }

    fn set_cube(&mut self, lane: usize, normal: Point<3>, half_extent: f64) {
        // This is the shortest rotation that takes the y axis to the normal, or to its opposite.
        let [x, y, z] = if normal[1] < 0.0 { math::scale(normal, -1.0) } else { normal };
        let rotation = [z, 0.0, -x, 1.0 + y];
        wide::set_lane(&mut self.rotation, lane, to_f32(math::scale(rotation, 1.0 / length(rotation))));
        wide::set_lane(&mut self.half_extents, lane, [half_extent as f32; 3]);
    }
}

impl<S: Simd> WideShape<S> {
    /// The window is a cube along the cuboid's axes, so what remains is a cuboid too.
    fn crop_cuboid(&mut self, lane: usize, window: Window<3>) -> Point<3> {
        let rotation = to_f64(wide::lane(self.rotation, lane));
        let axes = quaternion::axes(math::scale(rotation, 1.0 / length(rotation)));
        let half_extents = to_f64(wide::lane(self.half_extents, lane));
        let center = math::to_basis(&axes, window.center);
        let depth = between(center.map(f64::abs), half_extents).into_iter().fold(f64::MAX, lesser);
        let distance = greater(depth, length(offset_from_cuboid(center, half_extents)));
        let parts: [_; 3] = array::from_fn(|axis| {
            crop_interval(half_extents[axis], center[axis], window.half_width(distance))
        });
        wide::set_lane(&mut self.half_extents, lane, to_f32(parts.map(|[_, half]| half)));
        math::from_basis(&axes, parts.map(|[middle, _]| middle))
    }

    /// The new origin is the middle of what remains of the segment.
    fn crop_capsule(&mut self, lane: usize, window: Window<3>) -> Point<3> {
        let half_segment = to_f64(wide::lane(self.half_segment, lane));
        let Some(axis) = normalize(half_segment) else { return [0.0; 3] };
        let half_length = length(half_segment);
        let old_middle = to_f64(wide::lane(self.center, lane));
        let center = between(old_middle, window.center);
        let along = dot(center, axis);
        let distance = length(add_scaled(center, axis, -greater(lesser(along, half_length), -half_length)));
        let [middle, half] = crop_interval(half_length, along, window.half_width(distance));
        wide::set_lane(&mut self.center, lane, [0.0; 3]);
        wide::set_lane(&mut self.half_segment, lane, to_f32(math::scale(axis, half)));
        add_scaled(old_middle, axis, middle)
    }
}

/// The middle and the half length of the part of `±half_length` that is within `half_width` of `center`.
fn crop_interval(half_length: f64, center: f64, half_width: f64) -> [f64; 2] {
    let low = greater(-half_length, center - half_width);
    let high = lesser(half_length, center + half_width);
    [0.5 * (high + low), 0.5 * (high - low)]
}
