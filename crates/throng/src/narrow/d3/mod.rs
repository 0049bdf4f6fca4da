//! The manifolds of 3D shapes.
//!
//! - This file chooses the kernel for a pair. Shape A is the later of the two in the order ball, capsule,
//!   cuboid.
//! - `collide_balls` has a ball against any shape, `collide_capsules` has a capsule against a capsule or a
//!   cuboid, and `collide_cuboids` has two cuboids.
//! - They are built from `segment_distance`, `separating_axis`, `clipping` and `manifold_reduction`.
//! - `cropping` cuts a vast shape down before a kernel sees it.
//! - `manifold` has what the kernels return and what the solver reads. `output` makes the one into the other.

mod clipping;
mod collide_balls;
mod collide_capsules;
mod collide_cuboids;
mod cropping;
mod manifold;
mod manifold_reduction;
mod output;
mod segment_distance;
mod separating_axis;

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, transpose, vectorized};

pub(crate) use self::manifold::{Manifold, UNUSED_SEPARATION, basis};
use self::{
    collide_balls::{collide_balls, collide_capsule_and_ball, collide_cuboid_and_ball},
    collide_capsules::{collide_capsules, collide_cuboid_and_capsule},
    collide_cuboids::collide_cuboids,
    output::write_manifolds,
};
use super::{ManifoldKernels, PairBlock, Patch, WidePair};
use crate::{
    geometry::d3::{BALL, CAPSULE, CUBOID},
    math::d3::D3,
};

type NarrowInput<'a> = super::NarrowInput<'a, 3, D3>;
type NarrowOutput<'a> = super::NarrowOutput<'a, 3, D3>;
type Vector<S> = [f32x8<S>; 3];

impl ManifoldKernels<3> for D3 {
    type Manifold = Manifold;

    const CUBOID_KIND: usize = CUBOID;

    /// The sum numbers the six pairs of kinds in the order of the table below.
    #[inline(always)]
    fn kernel_for(kind_a: usize, kind_b: usize) -> (usize, bool) {
        (kind_a + kind_b + usize::from(kind_a.max(kind_b) == CUBOID), kind_b > kind_a)
    }

    fn run_kernel(
        simd: throng_exec::Simd,
        kernel: usize,
        input: &NarrowInput<'_>,
        blocks: &[PairBlock],
        output: &mut NarrowOutput<'_>,
    ) {
        let kernels = [
            collide_blocks::<BALL, BALL>,
            collide_blocks::<CAPSULE, BALL>,
            collide_blocks::<CAPSULE, CAPSULE>,
            collide_blocks::<CUBOID, BALL>,
            collide_blocks::<CUBOID, CAPSULE>,
            collide_blocks::<CUBOID, CUBOID>,
        ];
        kernels[kernel](simd, input, blocks, output);
    }

    fn write_patches(
        input: &NarrowInput<'_>,
        block: &PairBlock,
        patches: [&Patch<3>; LANES],
        output: &mut NarrowOutput<'_>,
    ) {
        output::write_patches(input, block, patches, output);
    }

    #[inline]
    fn contact_basis(normal: [f32; 3]) -> [[f32; 3]; 3] {
        manifold::basis_of_one(normal)
    }
}

/// The kernel for shapes of the kinds `A` and `B`.
fn collide_blocks<const A: usize, const B: usize>(
    simd: throng_exec::Simd,
    input: &NarrowInput<'_>,
    blocks: &[PairBlock],
    output: &mut NarrowOutput<'_>,
) {
    vectorized!(simd, simd => for block in blocks {
        collide::<_, A, B>(simd, input, &mut WidePair::gather(simd, input, block), output);
    });
}

/// Computes and writes the manifolds of eight pairs.
#[inline(always)]
fn collide<S: Simd, const A: usize, const B: usize>(
    simd: S,
    input: &NarrowInput<'_>,
    pair: &mut WidePair<'_, S, 3>,
    output: &mut NarrowOutput<'_>,
) {
    let are_balls = [A == BALL, B == BALL];
    if A == BALL {
        return write_manifolds(input, pair, collide_balls(pair), are_balls, output);
    }
    let a = WideShape::gather(simd, input, pair.a.rows);
    if B == BALL {
        let mut shapes = [a];
        pair.crop_vast_shapes(input, &mut shapes);
        let [a] = shapes;
        let manifold =
            if A == CUBOID { collide_cuboid_and_ball(pair, &a) } else { collide_capsule_and_ball(pair, &a) };
        return write_manifolds(input, pair, manifold, are_balls, output);
    }
    let mut shapes = [a, WideShape::gather(simd, input, pair.b.rows)];
    if A == CUBOID {
        pair.flatten_planets(input, &mut shapes);
    }
    pair.crop_vast_shapes(input, &mut shapes);
    let [a, b] = shapes;
    match (A, B) {
        (CAPSULE, _) => write_manifolds(input, pair, collide_capsules(pair, &a, &b), are_balls, output),
        (_, CAPSULE) => {
            write_manifolds(input, pair, collide_cuboid_and_capsule(pair, &a, &b), are_balls, output)
        }
        _ => {
            let manifold = collide_cuboids(pair, &a, &b, output.extra_points);
            write_manifolds(input, pair, manifold, are_balls, output)
        }
    }
}

/// The [oriented shapes](crate::geometry::d3::OrientedShape) of eight cuboids, or of eight capsules. Two
/// fields describe each kind, and the other two mean nothing for it.
struct WideShape<S: Simd> {
    /// A cuboid's rotation, as a quaternion.
    rotation: [f32x8<S>; 4],
    /// A cuboid's half extents, in its own frame.
    half_extents: Vector<S>,
    /// The vector from a capsule's origin to the middle of its segment, along the world's axes.
    center: Vector<S>,
    /// The vector from the middle of a capsule's segment to one end, along the world's axes.
    half_segment: Vector<S>,
}

impl<S: Simd> WideShape<S> {
    #[inline(always)]
    fn gather(simd: S, input: &NarrowInput<'_>, rows: [u32; LANES]) -> Self {
        let mut records: [&[f32]; LANES] = [&[]; LANES];
        for lane in 0..LANES {
            records[lane] = input.solids.oriented_shapes[rows[lane] as usize].0.as_flattened();
        }
        let [x, y, z, w] = transpose(simd, records, 0);
        let [i, j, k, _] = transpose(simd, records, 4);
        Self { rotation: [x, y, z, w], half_extents: [i, j, k], center: [x, y, z], half_segment: [i, j, k] }
    }
}
