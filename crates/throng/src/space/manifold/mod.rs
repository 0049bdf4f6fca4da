//! The manifolds of 3D shapes.

mod axes;
mod boxes;
mod capsules;
mod clip;
mod corners;
mod patch;
mod record;

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, baseline_token, transpose, vectorized};

pub(super) use self::patch::basis;
use self::record::record;
use super::Space;
use crate::{
    math,
    step::narrow::{self, Eight, PairPack, Spot},
    wide,
};

type Scene<'a> = narrow::Scene<'a, 3, Space>;
type Run<'a> = narrow::Run<'a, 3, Space>;
type Vector<S> = [f32x8<S>; 3];

/// The gap of a point that the solver has no use for. Unlike infinity, it can be multiplied by zero.
pub(super) const FAR: f32 = 1e18;

/// What the solver reads of a contact: blocks of four floats. A contact of one point has only the first
/// cache line. Vectors but the normal are in the normal's [`basis`].
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Manifold {
    /// The normal, and the gap at the deepest point.
    pub plane: [f32; 4],
    /// The way from each centre of mass to the middle of the touch; then the friction, or the restitution.
    pub arms: [[f32; 4]; 2],
    /// The impulses to start from: of a lone point, against twisting, and against sliding along each tangent.
    pub grip: [f32; 4],

    pub gaps: [f32; 4],
    /// How far along each tangent the points are from that middle.
    pub spots: [[f32; 4]; 2],
    pub impulses: [f32; 4],
}

/// The forms of shape. A pair's first is the later of these.
pub(super) const BALL: usize = 0;
pub(super) const CAPSULE: usize = 1;
pub(super) const CUBOID: usize = 2;

impl narrow::Manifold<3, Space> for Manifold {
    #[inline(always)]
    fn kind_of([a, b]: [usize; 2]) -> (usize, bool) {
        (a + b + usize::from(a.max(b) == CUBOID), b > a)
    }

    fn find(simd: throng_exec::Simd, kind: usize, scene: &Scene<'_>, pairs: &[PairPack], run: &mut Run<'_>) {
        let kernels = [
            drain::<BALL, BALL>,
            drain::<CAPSULE, BALL>,
            drain::<CAPSULE, CAPSULE>,
            drain::<CUBOID, BALL>,
            drain::<CUBOID, CAPSULE>,
            drain::<CUBOID, CUBOID>,
        ];
        kernels[kind](simd, scene, pairs, run);
    }

    fn normal(&self) -> [f32; 3] {
        [self.plane[0], self.plane[1], self.plane[2]]
    }

    fn gap(&self) -> f32 {
        self.plane[3]
    }

    fn friction(&self) -> f32 {
        self.arms[0][3]
    }

    fn spots(&self, has_many: bool, mut visit: impl FnMut(Spot<3>)) {
        let axes: [[f32; 3]; 3] =
            basis(wide::splat(baseline_token(), self.normal())).map(|axis| axis.map(|part| part[0]));
        let mut visit_at = |[u, v]: [f32; 2], gap: f32| {
            visit(Spot {
                arms: self.arms.map(|arm| math::along(&axes, [arm[0], arm[1] + u, arm[2] + v])),
                gap,
            });
        };
        if !has_many {
            return visit_at([0.0; 2], self.gap());
        }
        for point in (0..4).filter(|&point| self.gaps[point] < FAR) {
            visit_at(self.spots.map(|along| along[point]), self.gaps[point]);
        }
    }
}

fn drain<const FIRST: usize, const SECOND: usize>(
    simd: throng_exec::Simd,
    scene: &Scene<'_>,
    queue: &[PairPack],
    run: &mut Run<'_>,
) {
    vectorized!(simd, simd => for pairs in queue {
        test::<_, FIRST, SECOND>(simd, scene, &Eight::gather(simd, scene, pairs), run);
    });
}

#[inline(always)]
fn test<S: Simd, const FIRST: usize, const SECOND: usize>(
    simd: S,
    scene: &Scene<'_>,
    eight: &Eight<'_, S, 3>,
    run: &mut Run<'_>,
) {
    let (slop, are_balls): (f32, [bool; 2]) = (scene.tolerances.slop, [FIRST == BALL, SECOND == BALL]);
    if FIRST == BALL {
        return record(scene, eight, patch::of_balls(eight, slop), are_balls, run);
    }
    let first: Frames<S> = Frames::gather(simd, scene, eight.a.rows);
    if SECOND == BALL {
        let patch = if FIRST == CUBOID {
            boxes::with_ball(eight, &first, slop)
        } else {
            capsules::with_ball(eight, &first, slop)
        };
        return record(scene, eight, patch, are_balls, run);
    }
    let frames: [Frames<S>; 2] = [first, Frames::gather(simd, scene, eight.b.rows)];
    match (FIRST, SECOND) {
        (CAPSULE, _) => record(scene, eight, capsules::with_capsule(eight, &frames, slop), are_balls, run),
        (_, CAPSULE) => record(scene, eight, capsules::on_box(eight, &frames, slop), are_balls, run),
        _ => record(scene, eight, boxes::with_box(eight, &frames, slop), are_balls, run),
    }
}

/// Eight of a [`Frame`](super::Frame).
struct Frames<S: Simd> {
    rotation: [f32x8<S>; 4],
    middle: Vector<S>,
    half: Vector<S>,
}

impl<S: Simd> Frames<S> {
    #[inline(always)]
    fn gather(simd: S, scene: &Scene<'_>, rows: [u32; LANES]) -> Self {
        let mut frames: [&[f32]; LANES] = [&[]; LANES];
        for lane in 0..LANES {
            frames[lane] = scene.colliders.frames[rows[lane] as usize].0.as_flattened();
        }
        let ([x, y, z, w], [i, j, k, _]) = (transpose(simd, frames, 0), transpose(simd, frames, 4));
        Self { rotation: [x, y, z, w], middle: [x, y, z], half: [i, j, k] }
    }
}
