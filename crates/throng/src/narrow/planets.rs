//! A small shape with flat sides on a *planet*: a ball so large that it is flat under that shape, to within
//! the slop.
//!
//! A ball is touched at one point. On a planet that point would jump from one end of a side to the other at
//! the least tilt, and the shape would chatter. So the pair goes to the kernel for two sharp shapes, with a
//! cube in place of the ball, whose face is the tangent plane under the small shape.

use fearless_simd::{Simd, prelude::*};
use throng_exec::{LANES, greater};

use super::{Croppable, ManifoldKernels, NarrowInput, WidePair};
use crate::{
    base::Floats,
    geometry::Convex,
    math::{
        self,
        vector64::{between, length, normalize, to_f32, to_f64, up},
        wide,
    },
};

/// A planet's radius is over this many length units,
const MIN_RADIUS: f32 = 0.5;

/// and over this many times the reach of the other shape.
const MIN_RADIUS_PER_REACH: f32 = 20.0;

/// No ball up to this radius is a planet to any collider, which spares most pairs a further test.
pub(super) fn min_radius<const N: usize, D: ManifoldKernels<N>>(input: &NarrowInput<'_, N, D>) -> f32 {
    greater(MIN_RADIUS * input.tolerances.unit, MIN_RADIUS_PER_REACH * input.min_size)
}

/// Whether the collider in the row `ball` is a planet to that in the row `other`, which is not a ball.
#[cold]
pub(super) fn is_planet<const N: usize, D: ManifoldKernels<N>>(
    input: &NarrowInput<'_, N, D>,
    ball: u32,
    other: u32,
) -> bool {
    let motion = |row: u32| input.motion(row);
    let radius = input.solids.proxies[ball as usize].radius;
    if radius < MIN_RADIUS_PER_REACH * motion(other).size() {
        return false;
    }
    // The surface falls away from its tangent plane by `reach² / 2R`.
    let reach = reach(input, other, math::sub(motion(other).travel(), motion(ball).travel()));
    let slop = input.tolerances.for_size(motion(other).size()).slop;
    radius > MIN_RADIUS_PER_REACH * reach && reach * reach < 2.0 * radius * slop
}

/// How far from its origin a collider reaches, with its `travel`.
fn reach<const N: usize, D: ManifoldKernels<N>>(
    input: &NarrowInput<'_, N, D>,
    row: u32,
    travel: [f32; N],
) -> f32 {
    let hull = input.solids.hull(row as usize);
    (hull.core_max_distance(hull.origin()) + hull.radius()) as f32 + travel.length()
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// In a kernel for two shapes that are not balls, puts a cube in place of each that is one after all.
    #[inline(always)]
    pub fn flatten_planets<D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        shapes: &mut [impl Croppable<S, N>; 2],
    ) {
        let lanes = [self.a.is_ball().to_bitmask(), self.b.is_ball().to_bitmask()];
        if lanes != [0; 2] {
            self.flatten_lanes(input, shapes, lanes);
        }
    }

    #[cold]
    #[inline(never)]
    fn flatten_lanes<D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        shapes: &mut [impl Croppable<S, N>; 2],
        lanes: [u64; 2],
    ) {
        for side in 0..2 {
            for lane in (0..LANES).filter(|lane| lanes[side] >> lane & 1 != 0) {
                let Self { a, b, offset, .. } = self;
                let (planet, small) = if side == 0 { (a, b) } else { (b, a) };
                let to_small =
                    between(input.precise_origin(planet.rows[lane]), input.precise_origin(small.rows[lane]));
                let normal = normalize(to_small).unwrap_or(up());
                let radius = f64::from(std::mem::take(&mut planet.radius[lane]));

                // The cube is wide and deep enough for that face to be the small shape's nearest.
                let travel = math::sub(wide::lane(small.travel, lane), wide::lane(planet.travel, lane));
                let half = 4.0
                    * (f64::from(reach(input, small.rows[lane], travel))
                        + greater(radius - length(to_small), 0.0));
                shapes[side].set_cube(lane, normal, half);
                let shift = math::scale(normal, radius - half);
                for vector in [&mut planet.origin, &mut planet.anchor] {
                    wide::set_lane(vector, lane, to_f32(math::add(to_f64(wide::lane(*vector, lane)), shift)));
                }
                wide::set_lane(
                    offset,
                    lane,
                    to_f32(math::scale(between(shift, to_small), [1.0, -1.0][side])),
                );
            }
        }
    }
}
