//! From the patches of eight pairs to their manifolds.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::untranspose;

use super::{
    BALLS, HULLS, Manifold, Run, Scene,
    outline::{Vector, tangent},
    patch::Patch,
};
use crate::{
    math,
    step::narrow::{Eight, Forecast},
    wide::pick,
};

#[inline(always)]
pub(super) fn record<S: Simd, const KIND: usize>(
    scene: &Scene<'_>,
    eight: &Eight<'_, S, 2>,
    Forecast { details: mut patch, apart, head_start, misses, .. }: Forecast<S, 2, Patch<S>>,
    run: &mut Run<'_>,
) {
    let (Eight { a, b, .. }, normal, along) = (eight, patch.normal, tangent(patch.normal));
    patch.gaps = math::add(patch.gaps, [head_start; 2]);
    let Some(touch) = eight.touch(scene, normal, patch.gaps, misses) else { return };
    let gaps: [f32x8<S>; 2] = pick(touch.has[0], patch.gaps, [patch.gaps[1]; 2]);
    let offsets: [f32x8<S>; 2] = pick(touch.has[0], patch.offsets, [patch.offsets[1]; 2]);
    let to_b: Vector<S> = math::sub(b.arm, apart);
    let mut on_a: [f32x8<S>; 2] = math::add(offsets, [math::dot(a.arm, along); 2]);
    let mut on_b: [f32x8<S>; 2] = math::add(offsets, [math::dot(to_b, along); 2]);
    // A ball is touched exactly in line with its centre. Rounding would set it spinning.
    if KIND != HULLS {
        on_b = [math::dot(b.arm, along); 2];
    }
    if KIND == BALLS {
        on_a = [math::dot(a.arm, along); 2];
    }
    let gap_there: f32x8<S> = touch.gap + math::dot(math::sub(apart, eight.apart()), normal);
    let depths = [patch.depth + math::dot(a.arm, normal), patch.depth + gap_there + math::dot(to_b, normal)];

    // The point is where they will meet: between the two points if both are as deep.
    let is_level: mask32x8<S> = (patch.gaps[0] - patch.gaps[1]).abs().simd_lt(scene.tolerances.slop);
    let deeper: f32x8<S> = patch.gaps[0].simd_lt(patch.gaps[1]).select(patch.offsets[0], patch.offsets[1]);
    let middle: f32x8<S> = is_level.select((patch.offsets[0] + patch.offsets[1]) * 0.5, deeper);
    let on_surface: Vector<S> = math::add(math::scale(normal, patch.depth), math::scale(along, middle));

    let planes = untranspose([normal[0], normal[1], gaps[0], gaps[1]]);
    let levers = untranspose([on_a[0], on_a[1], on_b[0], on_b[1]]);
    let surfaces = untranspose([depths[0], depths[1], touch.friction, touch.restitution]);
    eight.record(
        scene,
        touch,
        on_surface,
        run,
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
