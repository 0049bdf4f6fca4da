//! Turning a kernel's wide manifold into the manifolds that the solver reads.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, baseline_token, untranspose};

use super::{BALLS, Manifold, NarrowInput, NarrowOutput, POLYGONS, Vector, manifold::WideManifold, tangent};
use crate::{
    math::{self, wide::select},
    narrow::{Advancement, PairBlock, Patch, WidePair},
};

/// Writes the manifolds, contacts and constraints of the pairs that may touch during the step.
///
/// The separations are those at the start of the step. The anchors are those at the moment to which the pair
/// was advanced, and are measured from each body's centre of mass.
#[inline(always)]
pub(super) fn write_manifolds<S: Simd, const KIND: usize>(
    input: &NarrowInput<'_>,
    pair: &WidePair<'_, S, 2>,
    advancement: Advancement<S, 2, WideManifold<S>>,
    output: &mut NarrowOutput<'_>,
) {
    let Advancement { details: mut manifold, position: offset, advanced_distance, misses, .. } = advancement;
    let WidePair { a, b, .. } = pair;
    let normal = manifold.normal;
    let tangent = tangent(normal);
    manifold.separations = math::add(manifold.separations, [advanced_distance; 2]);
    let Some(contacts) = pair.speculative_contacts(input, normal, manifold.separations, misses) else {
        return;
    };

    // If only the second point may touch, it takes the place of the first.
    let separations = select(contacts.has_point[0], manifold.separations, [manifold.separations[1]; 2]);
    let offsets = select(contacts.has_point[0], manifold.tangent_offsets, [manifold.tangent_offsets[1]; 2]);

    // `rn` and `rt` are the anchors along the normal and the tangent. The points are measured from A's
    // origin, and this vector leads there from B's centre of mass.
    let b_to_origin = math::sub(b.anchor, offset);
    let mut rt_a = math::add(offsets, [math::dot(a.anchor, tangent); 2]);
    let mut rt_b = math::add(offsets, [math::dot(b_to_origin, tangent); 2]);
    // A ball is touched exactly in line with its centre. Otherwise rounding would set it spinning.
    if KIND != POLYGONS {
        rt_b = [math::dot(b.anchor, tangent); 2];
    }
    if KIND == BALLS {
        rt_a = [math::dot(a.anchor, tangent); 2];
    }
    let advanced_separation = contacts.separation + math::dot(math::sub(offset, pair.offset()), normal);
    let rn_a = manifold.plane_offset + math::dot(a.anchor, normal);
    let rn_b = manifold.plane_offset + advanced_separation + math::dot(b_to_origin, normal);
    let surface_point = reported_point(&manifold, pair.slop);

    let normal_blocks = untranspose([normal[0], normal[1], separations[0], separations[1]]);
    let tangent_blocks = untranspose([rt_a[0], rt_a[1], rt_b[0], rt_b[1]]);
    let material_blocks = untranspose([rn_a, rn_b, contacts.friction, contacts.restitution]);
    pair.write_contacts(
        input,
        contacts,
        surface_point,
        output,
        #[inline(always)]
        |manifold, lane, [first_impulse, second_impulse, friction_impulse], _| {
            *manifold = Manifold {
                normal_and_separations: normal_blocks[lane],
                tangent_anchors: tangent_blocks[lane],
                normal_anchors_and_material: material_blocks[lane],
                impulses: [first_impulse, second_impulse, friction_impulse, 0.0],
            };
        },
    );
}

/// The same for the patches of eight general pairs.
pub(super) fn write_patches(
    input: &NarrowInput<'_>,
    block: &PairBlock,
    patches: [&Patch<2>; LANES],
    output: &mut NarrowOutput<'_>,
) {
    let simd = baseline_token();
    let pair = WidePair::gather(simd, input, block);
    let lanes = |field: &dyn Fn(&Patch<2>) -> f32| f32x8::simd_from(simd, patches.map(field));
    let of_points = |part: usize| [0, 1].map(|slot| lanes(&|patch| patch.points[slot][part]));
    let (time, misses) = (lanes(&|patch| patch.time), mask32x8::splat(simd, false));
    let (separation, details) = WideManifold {
        normal: [0, 1].map(|axis| lanes(&|patch| patch.normal[axis])),
        separations: of_points(2),
        tangent_offsets: of_points(0),
        plane_offset: lanes(&|patch| patch.plane_offset),
        is_grazing: misses,
    }
    .with_separation();
    let (position, advanced_distance) = (pair.offset_at(time), f32x8::splat(simd, 0.0));
    let advancement = Advancement { separation, details, time, position, advanced_distance, misses };
    write_manifolds::<_, POLYGONS>(input, &pair, advancement, output);
}

/// The point on A's surface that events report: the deeper point, or the midpoint if both are equally deep.
#[inline(always)]
fn reported_point<S: Simd>(manifold: &WideManifold<S>, slop: f32x8<S>) -> Vector<S> {
    let WideManifold { normal, separations, tangent_offsets: offsets, plane_offset, .. } = *manifold;
    let is_level = (separations[0] - separations[1]).abs().simd_lt(slop);
    let deeper = separations[0].simd_lt(separations[1]).select(offsets[0], offsets[1]);
    let offset = is_level.select((offsets[0] + offsets[1]) * 0.5, deeper);
    math::add(math::scale(normal, plane_offset), math::scale(tangent(normal), offset))
}
