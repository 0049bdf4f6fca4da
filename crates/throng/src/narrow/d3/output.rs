//! Turning a kernel's wide manifold into the manifolds that the solver reads.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, baseline_token, untranspose};

use super::{NarrowInput, NarrowOutput, UNUSED_SEPARATION, Vector, basis, manifold::WideManifold};
use crate::{
    math::{
        self,
        wide::{self, masked},
    },
    narrow::{ABSENT, PairBlock, Patch, WideContact, WidePair},
};

/// Writes the manifolds, contacts and constraints of the pairs that may touch during the step.
#[inline(always)]
pub(super) fn write_manifolds<S: Simd, const P: usize>(
    input: &NarrowInput<'_>,
    pair: &WidePair<'_, S, 3>,
    manifold: WideManifold<S, P>,
    are_balls: [bool; 2],
    output: &mut NarrowOutput<'_>,
) {
    let WideManifold { basis, separations, offset, misses, .. } = manifold;
    let normal = basis[0];
    let zero = f32x8::splat(normal[0].simd, 0.0);
    let Some(contacts) = pair.speculative_contacts(input, normal, separations, misses) else { return };
    let CenteredPoints { center, separations, tangent_offsets } =
        CenteredPoints::new(&manifold, &contacts, pair.slop);

    // The centre on each shape's own surface, from that shape's origin and in the contact frame.
    let advanced_separation = contacts.separation + math::dot(math::sub(offset, pair.offset()), normal);
    let mut from_origins = [center, math::sub(center, math::to_basis(&basis, offset))];
    from_origins[1][0] += advanced_separation;
    let mut anchors = [[[0.0_f32; 4]; LANES]; 2];
    for (side, collider) in [&pair.a, &pair.b].into_iter().enumerate() {
        // A ball is touched exactly in line with its centre. Otherwise rounding would set it spinning.
        let from_origin =
            if are_balls[side] { [from_origins[side][0], zero, zero] } else { from_origins[side] };
        let [n, u, v] = math::add(from_origin, math::to_basis(&basis, collider.anchor));
        anchors[side] = untranspose([n, u, v, [contacts.friction, contacts.restitution][side]]);
    }

    let planes = untranspose([normal[0], normal[1], normal[2], contacts.separation]);
    let separations = untranspose(separations);
    let along_u = untranspose(tangent_offsets[0]);
    let along_v = untranspose(tangent_offsets[1]);
    pair.write_contacts(
        input,
        contacts,
        math::from_basis(&basis, center),
        output,
        #[inline(always)]
        |manifold, lane, [first, second, third, fourth, twist, friction_u, friction_v], has_many| {
            manifold.normal_and_separation = planes[lane];
            manifold.anchors = [anchors[0][lane], anchors[1][lane]];
            manifold.center_impulses = [first, twist, friction_u, friction_v];
            if has_many {
                manifold.separations = separations[lane];
                manifold.tangent_offsets = [along_u[lane], along_v[lane]];
                manifold.impulses = [first, second, third, fourth];
            }
        },
    );
}

/// The same for the patches of eight general pairs.
pub(super) fn write_patches(
    input: &NarrowInput<'_>,
    block: &PairBlock,
    patches: [&Patch<3>; LANES],
    output: &mut NarrowOutput<'_>,
) {
    let simd = baseline_token();
    let pair = WidePair::gather(simd, input, block);
    let lanes = |field: &dyn Fn(&Patch<3>) -> f32| f32x8::simd_from(simd, patches.map(field));
    let of_points = |part: usize| array::from_fn(|slot| lanes(&|patch| patch.points[slot][part]));
    let manifold = WideManifold::<_, 4> {
        basis: basis(array::from_fn(|axis| lanes(&|patch| patch.normal[axis]))),
        separations: of_points(2),
        tangent_offsets: [of_points(0), of_points(1)],
        plane_offset: lanes(&|patch| patch.plane_offset),
        offset: pair.offset_at(lanes(&|patch| patch.time)),
        misses: mask32x8::splat(simd, false),
    };
    if !output.extra_points.is_empty() {
        let [_, u, v] = math::to_basis(&manifold.basis, pair.a.anchor);
        for (lane, contact) in block.occupied_lanes() {
            let extra = patches[lane].points[4..].iter().filter(|point| point[2] < ABSENT);
            extra.for_each(|&point| {
                output.extra_points[contact].add(math::add(point, [u[lane], v[lane], 0.0]), 0.0)
            });
        }
    }
    write_manifolds(input, &pair, manifold, [false; 2], output);
}

/// A manifold's points, padded to four and measured from the centre of the contact.
struct CenteredPoints<S: Simd> {
    /// The centre on A's surface, from A's origin and in the contact frame.
    center: Vector<S>,
    separations: [f32x8<S>; 4],
    tangent_offsets: [[f32x8<S>; 4]; 2],
}

impl<S: Simd> CenteredPoints<S> {
    /// Friction acts among the points that bear the load, which are those about as deep as the deepest. So
    /// the centre is the mean of the points, weighted by `max(0, deepest s - s + slop)`.
    #[inline(always)]
    fn new<const P: usize>(
        manifold: &WideManifold<S, P>,
        contacts: &WideContact<S, 3, P>,
        slop: f32x8<S>,
    ) -> Self {
        let WideManifold { separations, tangent_offsets: offsets, plane_offset, .. } = *manifold;
        let has_point = contacts.has_point;
        let mut points = Self {
            center: [plane_offset, offsets[0][0], offsets[1][0]],
            separations: [f32x8::splat(plane_offset.simd, UNUSED_SEPARATION); 4],
            tangent_offsets: [[f32x8::splat(plane_offset.simd, 0.0); 4]; 2],
        };
        if P > 1 {
            let mut weights = separations;
            for point in 0..P {
                let weight = wide::max_zero(contacts.separation - separations[point] + slop);
                weights[point] = masked(has_point[point], weight);
                points.separations[point] =
                    has_point[point].select(separations[point], points.separations[point]);
            }
            let weights = math::scale(weights, wide::recip_or_zero(math::sum(weights)));
            for tangent in 0..2 {
                let mean = math::dot(offsets[tangent], weights);
                points.center[1 + tangent] = mean;
                for point in 0..P {
                    points.tangent_offsets[tangent][point] =
                        masked(has_point[point], offsets[tangent][point] - mean);
                }
            }
        }
        points
    }
}
