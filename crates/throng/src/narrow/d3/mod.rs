//! The manifolds of 3D shapes.

mod boxes;
mod capsules;
mod clip;
mod output;
mod reduction;
mod separating_axis;
mod wide_manifold;

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, baseline_token, transpose, vectorized};

use self::output::record;
pub(crate) use self::wide_manifold::basis;
use super::{ManifoldKernels, ManifoldPoint, PairBlock, WidePair};
use crate::{
    geometry::d3::{BALL, CAPSULE, CUBOID},
    math::{self, d3::D3, wide},
};

type NarrowInput<'a> = super::NarrowInput<'a, 3, D3>;
type NarrowOutput<'a> = super::NarrowOutput<'a, 3, D3>;
type Vector<S> = [f32x8<S>; 3];

/// The gap of a point that the solver has no use for. Unlike infinity, it can be multiplied by zero.
pub(crate) const FAR: f32 = 1e18;

/// What the solver reads of a contact: blocks of four floats. A contact of one point has only the first
/// cache line. Vectors but the normal are in the normal's [`basis`].
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Manifold {
    /// The normal, and the gap at the deepest point.
    pub plane: [f32; 4],
    /// The way from each centre of mass to the middle of the touch; then the friction, or the restitution.
    pub anchors: [[f32; 4]; 2],
    /// The impulses to start from: of a lone point, against twisting, and against sliding along each tangent.
    pub impulse_block: [f32; 4],

    pub separations: [f32; 4],
    /// How far along each tangent the points are from that middle.
    pub spots: [[f32; 4]; 2],
    pub impulses: [f32; 4],
}

impl ManifoldKernels<3> for D3 {
    type Manifold = Manifold;
}

impl super::Manifold<3, D3> for Manifold {
    #[inline(always)]
    fn kind_of([a, b]: [usize; 2]) -> (usize, bool) {
        (a + b + usize::from(a.max(b) == CUBOID), b > a)
    }

    fn find(
        simd: throng_exec::Simd,
        kind: usize,
        input: &NarrowInput<'_>,
        pairs: &[PairBlock],
        output: &mut NarrowOutput<'_>,
    ) {
        let kernels = [
            drain::<BALL, BALL>,
            drain::<CAPSULE, BALL>,
            drain::<CAPSULE, CAPSULE>,
            drain::<CUBOID, BALL>,
            drain::<CUBOID, CAPSULE>,
            drain::<CUBOID, CUBOID>,
        ];
        kernels[kind](simd, input, pairs, output);
    }

    fn normal(&self) -> [f32; 3] {
        [self.plane[0], self.plane[1], self.plane[2]]
    }

    fn separation(&self) -> f32 {
        self.plane[3]
    }

    fn friction(&self) -> f32 {
        self.anchors[0][3]
    }

    fn for_each_point(&self, has_many: bool, mut visit: impl FnMut(ManifoldPoint<3>)) {
        let axes: [[f32; 3]; 3] =
            basis(wide::splat(baseline_token(), self.normal())).map(|axis| axis.map(|part| part[0]));
        let mut visit_at = |[u, v]: [f32; 2], separation: f32| {
            visit(ManifoldPoint {
                anchors: self
                    .anchors
                    .map(|anchor| math::from_basis(&axes, [anchor[0], anchor[1] + u, anchor[2] + v])),
                separation,
            });
        };
        if !has_many {
            return visit_at([0.0; 2], self.separation());
        }
        for point in (0..4).filter(|&point| self.separations[point] < FAR) {
            visit_at(self.spots.map(|along| along[point]), self.separations[point]);
        }
    }
}

fn drain<const FIRST: usize, const SECOND: usize>(
    simd: throng_exec::Simd,
    input: &NarrowInput<'_>,
    queue: &[PairBlock],
    output: &mut NarrowOutput<'_>,
) {
    vectorized!(simd, simd => for pairs in queue {
        test::<_, FIRST, SECOND>(simd, input, &WidePair::gather(simd, input, pairs), output);
    });
}

#[inline(always)]
fn test<S: Simd, const FIRST: usize, const SECOND: usize>(
    simd: S,
    input: &NarrowInput<'_>,
    pair: &WidePair<'_, S, 3>,
    output: &mut NarrowOutput<'_>,
) {
    let (slop, are_balls): (f32, [bool; 2]) = (input.tolerances.slop, [FIRST == BALL, SECOND == BALL]);
    if FIRST == BALL {
        return record(input, pair, wide_manifold::of_balls(pair, slop), are_balls, output);
    }
    let first: Frames<S> = Frames::gather(simd, input, pair.a.rows);
    if SECOND == BALL {
        let patch = if FIRST == CUBOID {
            boxes::with_ball(pair, &first, slop)
        } else {
            capsules::with_ball(pair, &first, slop)
        };
        return record(input, pair, patch, are_balls, output);
    }
    let oriented_shapes: [Frames<S>; 2] = [first, Frames::gather(simd, input, pair.b.rows)];
    match (FIRST, SECOND) {
        (CAPSULE, _) => {
            record(input, pair, capsules::with_capsule(pair, &oriented_shapes, slop), are_balls, output)
        }
        (_, CAPSULE) => {
            record(input, pair, capsules::on_box(pair, &oriented_shapes, slop), are_balls, output)
        }
        _ => record(input, pair, boxes::with_box(pair, &oriented_shapes, slop), are_balls, output),
    }
}

/// Eight of a [`OrientedShape`](crate::geometry::d3::OrientedShape).
struct Frames<S: Simd> {
    rotation: [f32x8<S>; 4],
    middle: Vector<S>,
    half: Vector<S>,
}

impl<S: Simd> Frames<S> {
    #[inline(always)]
    fn gather(simd: S, input: &NarrowInput<'_>, rows: [u32; LANES]) -> Self {
        let mut oriented_shapes: [&[f32]; LANES] = [&[]; LANES];
        for lane in 0..LANES {
            oriented_shapes[lane] = input.colliders.oriented_shapes[rows[lane] as usize].0.as_flattened();
        }
        let ([x, y, z, w], [i, j, k, _]) =
            (transpose(simd, oriented_shapes, 0), transpose(simd, oriented_shapes, 4));
        Self { rotation: [x, y, z, w], middle: [x, y, z], half: [i, j, k] }
    }
}
