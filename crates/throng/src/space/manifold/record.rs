//! From the patches of eight pairs to their manifolds.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, untranspose};

use super::{FAR, Run, Scene, Vector, patch::Patch};
use crate::{
    math,
    step::narrow::Eight,
    wide::{self, only},
};

#[inline(always)]
pub(super) fn record<S: Simd, const P: usize>(
    scene: &Scene<'_>,
    eight: &Eight<'_, S, 3>,
    Patch { basis, gaps, spots, depth, apart, misses }: Patch<S, P>,
    are_balls: [bool; 2],
    run: &mut Run<'_>,
) {
    let (normal, zero): (Vector<S>, f32x8<S>) = (basis[0], f32x8::splat(depth.simd, 0.0));
    let Some(touch) = eight.touch(scene, normal, gaps, misses) else { return };

    // Friction acts among the points that bear the load, which are those as deep as the deepest.
    let mut middle: Vector<S> = [depth, spots[0][0], spots[1][0]];
    let mut points: [[f32x8<S>; 4]; 3] = [[f32x8::splat(depth.simd, FAR); 4], [zero; 4], [zero; 4]];
    if P > 1 {
        let mut weights: [f32x8<S>; P] = gaps;
        for point in 0..P {
            weights[point] =
                only(touch.has[point], wide::positive(touch.gap - gaps[point] + scene.tolerances.slop));
            points[0][point] = touch.has[point].select(gaps[point], points[0][point]);
        }
        let weights: [f32x8<S>; P] = math::scale(weights, wide::inverse(math::sum(weights)));
        for tangent in 1..3 {
            middle[tangent] = math::dot(spots[tangent - 1], weights);
            for point in 0..P {
                points[tangent][point] = only(touch.has[point], spots[tangent - 1][point] - middle[tangent]);
            }
        }
    }

    let gap_there: f32x8<S> = touch.gap + math::dot(math::sub(apart, eight.apart()), normal);
    let mut from_origins: [Vector<S>; 2] = [middle, math::sub(middle, math::onto(&basis, apart))];
    from_origins[1][0] += gap_there;
    let mut arms: [[[f32; 4]; LANES]; 2] = [[[0.0; 4]; LANES]; 2];
    for (side, sides) in [&eight.a, &eight.b].into_iter().enumerate() {
        // A ball is touched exactly in line with its centre. Rounding would set it spinning.
        let own: Vector<S> =
            if are_balls[side] { [from_origins[side][0], zero, zero] } else { from_origins[side] };
        let [depth, u, v] = math::add(own, math::onto(&basis, sides.arm));
        arms[side] = untranspose([depth, u, v, [touch.friction, touch.restitution][side]]);
    }
    let planes: [[f32; 4]; LANES] = untranspose([normal[0], normal[1], normal[2], touch.gap]);
    let (gaps, us, vs) = (untranspose(points[0]), untranspose(points[1]), untranspose(points[2]));
    eight.record(
        scene,
        touch,
        math::along(&basis, middle),
        run,
        #[inline(always)]
        |manifold, lane, [a, b, c, d, twist, u, v], has_many| {
            (manifold.plane, manifold.arms) = (planes[lane], [arms[0][lane], arms[1][lane]]);
            manifold.grip = [a, twist, u, v];
            if has_many {
                (manifold.gaps, manifold.spots, manifold.impulses) =
                    (gaps[lane], [us[lane], vs[lane]], [a, b, c, d]);
            }
        },
    );
}
