//! Cropping a vast shape to the part that is near the other shape of its pair.
//!
//! The kernels measure in `f32` from the shapes' origins and corners. On a floor that is 1,000 km wide, that
//! would put a contact's points centimetres from where they are. So such a shape is first cut down, in `f64`,
//! to a *window* round the other, and is given a new origin there.
//!
//! The sides of the window are farther from the other shape than it can travel in the step, and than it is
//! from the true surface. So they are never the nearest feature, and the manifold is that of the whole shape.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

use super::{ManifoldKernels, NarrowInput, WidePair};
use crate::math::{
    self,
    vector64::{Point, between, length, negate, to_f32, to_f64},
    wide,
};

/// Eight core shapes, along the world's axes, as a kernel takes them.
pub(crate) trait Croppable<S: Simd, const N: usize> {
    /// The length of each shape, to within a small factor.
    fn extent(&self) -> f32x8<S>;

    /// How far the shape in one lane reaches from its origin. `is_rounded` tells if it has a radius.
    fn reach(&self, lane: usize, is_rounded: bool) -> f64;

    /// Crops the shape in one lane to a window, and returns its new origin, measured from the old one.
    fn crop(&mut self, lane: usize, is_rounded: bool, window: Window<N>) -> Point<N>;

    /// Replaces the shape in one lane by a cube about its origin, with one face along the unit `normal`.
    fn set_cube(&mut self, lane: usize, normal: Point<N>, half_extent: f64);
}

pub(crate) struct Window<const N: usize> {
    /// The other shape's origin, from that of the shape to crop.
    pub center: Point<N>,
    /// How far from there the other shape may reach during the step.
    reach: f64,
}

impl<const N: usize> Window<N> {
    /// The least half width of the window, if its centre is at this `distance` from the shape's surface.
    pub fn half_width(&self, distance: f64) -> f64 {
        2.0 * (self.reach + distance)
    }
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Crops the larger shape of each pair that is too large for `f32`. `shapes` holds A, and then B unless
    /// that is a ball.
    #[inline(always)]
    pub fn crop_vast_shapes<D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        shapes: &mut [impl Croppable<S, N>],
    ) {
        // A small shape is as imprecise as a vast one if it lies far from its own origin.
        let mut extent = wide::max_of(wide::abs(self.offset()));
        for shape in &*shapes {
            extent = wide::max(extent, shape.extent());
        }
        let lanes = extent.simd_gt(input.tolerances.far_distance).to_bitmask();
        if lanes != 0 {
            self.crop_lanes(input, shapes, lanes);
        }
    }

    #[cold]
    #[inline(never)]
    fn crop_lanes<D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        shapes: &mut [impl Croppable<S, N>],
        lanes: u64,
    ) {
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 != 0) {
            let Self { a, b, offset, .. } = self;
            let is_rounded = [a.radius[lane] > 0.0, b.radius[lane] > 0.0];
            let reaches =
                [0, 1].map(|side| shapes.get(side).map_or(0.0, |shape| shape.reach(lane, is_rounded[side])));
            let side = usize::from(reaches[1] > reaches[0]);
            let (large, small) = if side == 0 { (a, b) } else { (b, a) };

            // One length unit is far more than any tolerance, and costs no precision.
            let mut reach = reaches[1 - side] + f64::from(input.tolerances.unit);
            for collider in [&*large, &*small] {
                reach += length(to_f64(wide::lane(collider.travel, lane)))
                    + f64::from(collider.radius[lane])
                    + f64::from(collider.max_arc[lane]);
            }
            let center =
                between(input.precise_origin(large.rows[lane]), input.precise_origin(small.rows[lane]));
            let shift = shapes[side].crop(lane, is_rounded[side], Window { center, reach });

            for vector in [&mut large.origin, &mut large.anchor] {
                let shifted = math::add(to_f64(wide::lane(*vector, lane)), shift);
                wide::set_lane(vector, lane, to_f32(shifted));
            }
            let to_small = between(shift, center);
            wide::set_lane(offset, lane, to_f32(if side == 0 { to_small } else { negate(to_small) }));
        }
    }
}
