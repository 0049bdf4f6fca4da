//! The contact manifold, and what each dimension must provide to compute it.

use throng_exec::Simd;

use super::{Constraint, PairBlock};
use crate::{
    base::Tolerances,
    broad::PredictedMotion,
    geometry::Geometry,
    state::{Bodies, Colliders, Contact},
};

/// The contact geometry of one dimension.
pub(crate) trait ManifoldKernels<const N: usize>: Geometry<N> {
    type Manifold: Manifold<N, Self>;
}

/// The gap of a point that is not there.
pub(crate) const ABSENT: f32 = f32::INFINITY;

/// What the solver reads of a contact, and how that is found.
pub(crate) trait Manifold<const N: usize, D: ManifoldKernels<N>>:
    Copy + Default + Send + Sync
{
    /// The kind of a pair of [forms](Geometry::shape_kind), and whether its kernel takes them the other way round.
    fn kind_of(forms: [usize; 2]) -> (usize, bool);
    /// Records those of some pairs of one kind that may touch during the step.
    fn find(
        simd: Simd,
        kind: usize,
        input: &NarrowInput<'_, N, D>,
        pairs: &[PairBlock],
        output: &mut NarrowOutput<'_, N, D>,
    );

    /// From the first of its link's sides to the second.
    fn normal(&self) -> [f32; N];
    /// At the deepest point.
    fn separation(&self) -> f32;
    fn friction(&self) -> f32;
    /// Visits each of its points. Its link says whether it has more than one.
    fn for_each_point(&self, has_many: bool, visit: impl FnMut(ManifoldPoint<N>));
}

/// One point of a manifold.
pub(crate) struct ManifoldPoint<const N: usize> {
    /// From each side's centre of mass.
    pub anchors: [[f32; N]; 2],
    pub separation: f32,
}

pub(crate) struct NarrowInput<'a, const N: usize, D: ManifoldKernels<N>> {
    pub bodies: &'a Bodies<N, D>,
    pub colliders: &'a Colliders<N, D>,
    /// For each moving row, and then one for all that rest.
    pub motions: &'a [PredictedMotion<N>],
    pub tolerances: Tolerances,
    pub dt: f32,
}

/// A run of contacts, and what is to be made of each.
pub(crate) struct NarrowOutput<'a, const N: usize, D: ManifoldKernels<N>> {
    pub contacts: &'a mut [Contact<N, D>],
    pub manifolds: &'a mut [D::Manifold],
    pub constraints: &'a mut [Constraint],
}

/// The narrow phase's result: a constraint and a manifold for each contact of the step, in the contacts' order. A
/// manifold means nothing unless its constraint [is solved](Constraint::is_solved).
#[derive(Clone, Copy)]
pub(crate) struct Manifolds<'a, const N: usize, D: ManifoldKernels<N>> {
    pub constraints: &'a [Constraint],
    pub manifolds: &'a [D::Manifold],
}
