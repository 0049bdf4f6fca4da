//! From the patches of eight pairs to their manifolds.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::untranspose;

use super::{
    BALLS, HULLS, Manifold, NarrowInput, NarrowOutput,
    collide::WideManifold,
    edges::{Vector, tangent},
};
use crate::{
    math::{self, wide::select},
    narrow::{Advancement, WidePair},
};

#[inline(always)]
pub(super) fn record<S: Simd, const KIND: usize>(
    input: &NarrowInput<'_>,
    pair: &WidePair<'_, S, 2>,
    Advancement { details: mut patch, apart, head_start, misses, .. }: Advancement<S, 2, WideManifold<S>>,
    output: &mut NarrowOutput<'_>,
) {
    let (WidePair { a, b, .. }, normal, along) = (pair, patch.normal, tangent(patch.normal));
    patch.separations = math::add(patch.separations, [head_start; 2]);
    let Some(contacts) = pair.keep_contacts(input, normal, patch.separations, misses) else { return };
    let separations: [f32x8<S>; 2] = select(contacts.has[0], patch.separations, [patch.separations[1]; 2]);
    let offsets: [f32x8<S>; 2] = select(contacts.has[0], patch.offsets, [patch.offsets[1]; 2]);
    let to_b: Vector<S> = math::sub(b.anchor, apart);
    let mut on_a: [f32x8<S>; 2] = math::add(offsets, [math::dot(a.anchor, along); 2]);
    let mut on_b: [f32x8<S>; 2] = math::add(offsets, [math::dot(to_b, along); 2]);
    // A ball is touched exactly in line with its centre. Rounding would set it spinning.
    if KIND != HULLS {
        on_b = [math::dot(b.anchor, along); 2];
    }
    if KIND == BALLS {
        on_a = [math::dot(a.anchor, along); 2];
    }
    let gap_there: f32x8<S> = contacts.separation + math::dot(math::sub(apart, pair.apart()), normal);
    let depths =
        [patch.depth + math::dot(a.anchor, normal), patch.depth + gap_there + math::dot(to_b, normal)];

    // The point is where they will meet: between the two points if both are as deep.
    let is_level: mask32x8<S> =
        (patch.separations[0] - patch.separations[1]).abs().simd_lt(input.tolerances.slop);
    let deeper: f32x8<S> =
        patch.separations[0].simd_lt(patch.separations[1]).select(patch.offsets[0], patch.offsets[1]);
    let middle: f32x8<S> = is_level.select((patch.offsets[0] + patch.offsets[1]) * 0.5, deeper);
    let on_surface: Vector<S> = math::add(math::scale(normal, patch.depth), math::scale(along, middle));

    let planes = untranspose([normal[0], normal[1], separations[0], separations[1]]);
    let levers = untranspose([on_a[0], on_a[1], on_b[0], on_b[1]]);
    let surfaces = untranspose([depths[0], depths[1], contacts.friction, contacts.restitution]);
    pair.record(
        input,
        contacts,
        on_surface,
        output,
        #[inline(always)]
        |manifold, lane, [at_first, at_second, of_friction], _| {
            *manifold = Manifold {
                plane: planes[lane],
                offsets: levers[lane],
                surface: surfaces[lane],
                impulses: [at_first, at_second, of_friction, 0.0],
            };
        },
    );
}
