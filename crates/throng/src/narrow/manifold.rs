//! The contact manifold, and what each dimension must provide to compute it.

use throng_exec::Simd;

use super::{Constraint, PairBlock};
use crate::{
    base::Tolerances,
    broad::PredictedMotion,
    geometry::Geometry,
    math::{
        self,
        vector64::{Point, to_f64},
    },
    state::{Bodies, Colliders, Contact},
};

/// The separation of a manifold point that does not exist.
pub(crate) const ABSENT: f32 = f32::INFINITY;

/// The collision kernels of one dimension.
pub(crate) trait ManifoldKernels<const N: usize>: Geometry<N> {
    type Manifold: Manifold<N>;

    /// Returns the index of the kernel for two [kinds of shape](Geometry::shape_kind), and whether that
    /// kernel takes the shapes in the opposite order.
    fn kernel_for(kind_a: usize, kind_b: usize) -> (usize, bool);

    /// Runs one kernel on blocks of pairs, and writes the results of those that may touch during the step.
    fn run_kernel(
        simd: Simd,
        kernel: usize,
        input: &NarrowInput<'_, N, Self>,
        blocks: &[PairBlock],
        output: &mut NarrowOutput<'_, N, Self>,
    );
}

/// What code that serves both dimensions can read of a manifold.
pub(crate) trait Manifold<const N: usize>: Copy + Default + Send + Sync {
    /// The normal, from the first of the constraint's bodies to the second.
    fn normal(&self) -> [f32; N];
    /// The separation at the deepest point, at the start of the step.
    fn separation(&self) -> f32;
    fn friction(&self) -> f32;
    /// Visits each point. `has_many` is the constraint's [`Constraint::has_many_points`].
    fn for_each_point(&self, has_many: bool, visit: impl FnMut(ManifoldPoint<N>));
}

/// One point of a manifold.
pub(crate) struct ManifoldPoint<const N: usize> {
    /// The point, measured from each body's centre of mass along the world's axes.
    pub anchors: [[f32; N]; 2],
    pub separation: f32,
}

/// Everything that the kernels read.
pub(crate) struct NarrowInput<'a, const N: usize, D: ManifoldKernels<N>> {
    pub bodies: &'a Bodies<N, D>,
    pub colliders: &'a Colliders<N, D>,
    /// A motion for each moving row, and then one that stands for all resting colliders.
    pub motions: &'a [PredictedMotion<N>],
    pub tolerances: Tolerances,
    pub dt: f32,
}

impl<const N: usize, D: ManifoldKernels<N>> NarrowInput<'_, N, D> {
    /// The origin of the collider in a row. Unlike its proxy's centre, this is not rounded to an `f32`.
    pub fn precise_origin(&self, row: u32) -> Point<N> {
        let body = self.bodies.view(self.colliders.owners[row as usize]);
        let offset = D::rotate(body.pose().rotation, self.colliders.shapes[row as usize].offset.position);
        math::add(self.bodies.precise_position(body.row), to_f64(offset))
    }
}

/// The contacts of one job, with a manifold and a constraint to be written for each.
pub(crate) struct NarrowOutput<'a, const N: usize, D: ManifoldKernels<N>> {
    pub contacts: &'a mut [Contact<N, D>],
    pub manifolds: &'a mut [D::Manifold],
    pub constraints: &'a mut [Constraint],
}

/// The narrow phase's result: a constraint and a manifold for each contact of the step, in the contacts'
/// order. A manifold means nothing unless its constraint [is solved](Constraint::is_solved).
#[derive(Clone, Copy)]
pub(crate) struct Manifolds<'a, const N: usize, D: ManifoldKernels<N>> {
    pub constraints: &'a [Constraint],
    pub manifolds: &'a [D::Manifold],
}
