//! From the patches of eight pairs to their manifolds.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, untranspose};

use super::{FAR, NarrowInput, NarrowOutput, Vector, wide_manifold::WideManifold};
use crate::{
    math::{
        self,
        wide::{self, masked},
    },
    narrow::WidePair,
};

#[inline(always)]
pub(super) fn record<S: Simd, const P: usize>(
    input: &NarrowInput<'_>,
    pair: &WidePair<'_, S, 3>,
    WideManifold { basis, separations, spots, depth, apart, misses }: WideManifold<S, P>,
    are_balls: [bool; 2],
    output: &mut NarrowOutput<'_>,
) {
    let (normal, zero): (Vector<S>, f32x8<S>) = (basis[0], f32x8::splat(depth.simd, 0.0));
    let Some(contacts) = pair.keep_contacts(input, normal, separations, misses) else { return };

    // Friction acts among the points that bear the load, which are those as deep as the deepest.
    let mut middle: Vector<S> = [depth, spots[0][0], spots[1][0]];
    let mut points: [[f32x8<S>; 4]; 3] = [[f32x8::splat(depth.simd, FAR); 4], [zero; 4], [zero; 4]];
    if P > 1 {
        let mut weights: [f32x8<S>; P] = separations;
        for point in 0..P {
            weights[point] = masked(
                contacts.has[point],
                wide::max_zero(contacts.separation - separations[point] + input.tolerances.slop),
            );
            points[0][point] = contacts.has[point].select(separations[point], points[0][point]);
        }
        let weights: [f32x8<S>; P] = math::scale(weights, wide::recip_or_zero(math::sum(weights)));
        for tangent in 1..3 {
            middle[tangent] = math::dot(spots[tangent - 1], weights);
            for point in 0..P {
                points[tangent][point] =
                    masked(contacts.has[point], spots[tangent - 1][point] - middle[tangent]);
            }
        }
    }

    let gap_there: f32x8<S> = contacts.separation + math::dot(math::sub(apart, pair.apart()), normal);
    let mut from_origins: [Vector<S>; 2] = [middle, math::sub(middle, math::to_basis(&basis, apart))];
    from_origins[1][0] += gap_there;
    let mut anchors: [[[f32; 4]; LANES]; 2] = [[[0.0; 4]; LANES]; 2];
    for (side, sides) in [&pair.a, &pair.b].into_iter().enumerate() {
        // A ball is touched exactly in line with its centre. Rounding would set it spinning.
        let own: Vector<S> =
            if are_balls[side] { [from_origins[side][0], zero, zero] } else { from_origins[side] };
        let [depth, u, v] = math::add(own, math::to_basis(&basis, sides.anchor));
        anchors[side] = untranspose([depth, u, v, [contacts.friction, contacts.restitution][side]]);
    }
    let planes: [[f32; 4]; LANES] = untranspose([normal[0], normal[1], normal[2], contacts.separation]);
    let (separations, us, vs) = (untranspose(points[0]), untranspose(points[1]), untranspose(points[2]));
    pair.record(
        input,
        contacts,
        math::from_basis(&basis, middle),
        output,
        #[inline(always)]
        |manifold, lane, [a, b, c, d, twist, u, v], has_many| {
            (manifold.plane, manifold.anchors) = (planes[lane], [anchors[0][lane], anchors[1][lane]]);
            manifold.impulse_block = [a, twist, u, v];
            if has_many {
                (manifold.separations, manifold.spots, manifold.impulses) =
                    (separations[lane], [us[lane], vs[lane]], [a, b, c, d]);
            }
        },
    );
}
