//! The manifolds of 2D shapes.
//!
//! Every shape but the ball is a convex polygon with a radius, as in Box2D: a capsule or a segment is a
//! polygon of two vertices. So three kernels cover all pairs.
//!
//! - This file chooses the kernel for a pair, and runs it under conservative advancement.
//! - `collide_balls` has two balls, and a polygon and a ball. `collide_polygons` has two polygons.
//! - `edge` gathers the edges of polygons, `cropping` cuts vast ones down, and `separating_axis` searches
//!   them.
//! - `manifold` has what the kernels return and what the solver reads. `output` makes the one into the other.

mod collide_balls;
mod collide_polygons;
mod cropping;
mod edge;
mod manifold;
mod output;
mod separating_axis;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, vectorized};

use self::{
    collide_balls::{collide_balls, collide_polygon_and_ball},
    collide_polygons::collide_polygons,
    edge::{Edge, QUAD, gather_edges, max_vertex_count},
    output::write_manifolds,
};
pub(crate) use self::{edge::tangent, manifold::Manifold};
use super::{ManifoldKernels, PairBlock, Patch, WidePair};
use crate::{
    geometry::d2::{BALL, LARGE_POLYGON, MAX_VERTICES, POLYGON},
    math::{d2::D2, wide::select},
};

type NarrowInput<'a> = super::NarrowInput<'a, 2, D2>;
type NarrowOutput<'a> = super::NarrowOutput<'a, 2, D2>;
type Vector<S> = [f32x8<S>; 2];

// The kinds of pair. Each is the number of polygons in the pair.
const BALLS: usize = 0;
const POLYGON_AND_BALL: usize = 1;
const POLYGONS: usize = 2;

/// The kernels for pairs with a large polygon come this much later in the table.
const LARGE_KERNEL_OFFSET: usize = 2;

impl ManifoldKernels<2> for D2 {
    type Manifold = Manifold;

    const CUBOID_KIND: usize = POLYGON;

    /// A polygon comes before a ball.
    #[inline(always)]
    fn kernel_for(kind_a: usize, kind_b: usize) -> (usize, bool) {
        let a_is_polygon = kind_a != BALL;
        let b_is_polygon = kind_b != BALL;
        let is_large = kind_a.max(kind_b) == LARGE_POLYGON;
        let polygons = usize::from(a_is_polygon) + usize::from(b_is_polygon);
        (polygons + LARGE_KERNEL_OFFSET * usize::from(is_large), b_is_polygon & !a_is_polygon)
    }

    fn run_kernel(
        simd: throng_exec::Simd,
        kernel: usize,
        input: &NarrowInput<'_>,
        blocks: &[PairBlock],
        output: &mut NarrowOutput<'_>,
    ) {
        let kernels = [
            collide_blocks::<BALLS, QUAD>,
            collide_blocks::<POLYGON_AND_BALL, QUAD>,
            collide_blocks::<POLYGONS, QUAD>,
            collide_blocks::<POLYGON_AND_BALL, MAX_VERTICES>,
            collide_blocks::<POLYGONS, MAX_VERTICES>,
        ];
        kernels[kernel](simd, input, blocks, output);
    }

    fn write_patches(
        input: &NarrowInput<'_>,
        block: &PairBlock,
        patches: [&Patch<2>; LANES],
        output: &mut NarrowOutput<'_>,
    ) {
        output::write_patches(input, block, patches, output);
    }

    fn contact_basis([x, y]: [f32; 2]) -> [[f32; 2]; 2] {
        [[x, y], [-y, x]]
    }
}

/// The kernel for one `KIND` of pair, whose polygons have at most `V` vertices.
fn collide_blocks<const KIND: usize, const V: usize>(
    simd: throng_exec::Simd,
    input: &NarrowInput<'_>,
    blocks: &[PairBlock],
    output: &mut NarrowOutput<'_>,
) {
    vectorized!(simd, simd => {
        let mut room = [[Edge::zero(simd); V]; 2];
        for block in blocks {
            collide::<_, KIND, V>(simd, input, &mut WidePair::gather(simd, input, block), &mut room, output);
        }
    });
}

/// Computes and writes the manifolds of eight pairs.
#[inline(always)]
fn collide<S: Simd, const KIND: usize, const V: usize>(
    simd: S,
    input: &NarrowInput<'_>,
    pair: &mut WidePair<'_, S, 2>,
    [room_a, room_b]: &mut [[Edge<S>; V]; 2],
    output: &mut NarrowOutput<'_>,
) {
    let rows = [pair.a.rows, pair.b.rows];
    let slop = pair.slop;
    let travel = pair.relative_travel();
    let radii = [pair.a.radius, pair.b.radius];
    let count = if V == QUAD { QUAD } else { max_vertex_count(&input.solids, rows.as_flattened()) };
    let advancement = if KIND == BALLS {
        pair.advance(
            pair.offset(),
            travel,
            #[inline(always)]
            |offset, _| collide_balls(pair, offset, radii).with_separation(),
        )
    } else if KIND == POLYGON_AND_BALL {
        let polygon = &mut room_a[..count];
        gather_edges(simd, &input.solids, rows[0], V > QUAD, polygon);
        pair.crop_vast_shapes(input, &mut [&mut *polygon]);
        pair.advance(
            pair.offset(),
            travel,
            #[inline(always)]
            |offset, _| collide_polygon_and_ball(polygon, offset, radii).with_separation(),
        )
    } else {
        let (edges_a, edges_b) = (&mut room_a[..count], &mut room_b[..count]);
        gather_edges(simd, &input.solids, rows[0], V > QUAD, edges_a);
        gather_edges(simd, &input.solids, rows[1], V > QUAD, edges_b);
        pair.flatten_planets(input, &mut [&mut *edges_a, &mut *edges_b]);
        pair.crop_vast_shapes(input, &mut [&mut *edges_a, &mut *edges_b]);
        let polygons = [&*edges_a, &*edges_b];
        let radii = [pair.a.radius, pair.b.radius];
        // Two segments have no inside to push each other out of, so they are given a radius. The second edge
        // has no length only in a polygon of two vertices.
        let are_segments = (edges_a[1].length + edges_b[1].length + (radii[0] + radii[1])).simd_eq(0.0);
        let radii = select(are_segments, [f32x8::splat(simd, 0.5 * input.tolerances.slop); 2], radii);
        pair.advance(
            pair.offset(),
            travel,
            #[inline(always)]
            |offset, remaining| collide_polygons(polygons, offset, radii, remaining, slop).with_separation(),
        )
    };
    write_manifolds::<S, KIND>(input, pair, advancement, output);
}
