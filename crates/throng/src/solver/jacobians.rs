//! The geometry of a batch of contacts, which is all of the solver that differs between dimensions.

use fearless_simd::{Simd, f32x8};
use throng_exec::LANES;

use super::{SolverKernels, Substep};

/// A [`Dimension::Motion`] of each side of eight contacts. What a dimension leaves unused compiles to nothing.
pub(crate) type WideMotions<S> = [[f32x8<S>; 8]; 2];

/// How contacts hold in a pass over them.
#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Spring,
    Rigid,
}

/// What eight contacts start a step with.
pub(crate) struct Start<S: Simd, const P: usize> {
    pub separations: [f32x8<S>; P],
    /// What an impulse at each point meets. It is zero if the point is not there.
    pub masses: [f32x8<S>; P],
    pub impulses: [f32x8<S>; P],
    pub restitution: f32x8<S>,
}

/// How impulses at `P` points move the bodies of eight contacts, which stays the same through a step, and
/// the friction between them.
pub(crate) trait Jacobians<const N: usize, D: SolverKernels<N>, const P: usize>:
    Copy + Default + Send + Sync
{
    /// Takes in the manifolds, with their friction so far, and each side's [`SolverKernels::inverse_mass_matrix`]. The arms
    /// are turned back by any `leans`.
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&D::Manifold; LANES],
        inverses: &WideMotions<S>,
        leans: Option<WideMotions<S>>,
        substep: &Substep,
    ) -> Start<S, P>;

    fn normal<S: Simd>(&self, simd: S) -> [f32x8<S>; N];
    fn inverse_masses<S: Simd>(&self, simd: S) -> [f32x8<S>; 2];

    /// How fast, or how far, a motion parts the shapes at each point.
    fn normal_velocity<S: Simd>(&self, motions: &WideMotions<S>) -> [f32x8<S>; P];
    /// Impulses along the normal.
    fn push<S: Simd>(&self, velocities: &mut WideMotions<S>, impulses: [f32x8<S>; P]);

    /// The impulses that suit all points at once and pull at none. `alone` is what each would want if the
    /// others stayed as `before`, and `responses` how much less it wants for each unit of parting speed.
    /// Taking the points in turn instead would favour one, and twist a box that lands flat.
    fn solve_block<S: Simd>(
        &self,
        pass: Pass,
        before: [f32x8<S>; P],
        alone: [f32x8<S>; P],
        responses: [f32x8<S>; P],
    ) -> [f32x8<S>; P];
    /// Impulses that stop the points from approaching. Twice those must keep energy.
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; P], approaches: [f32x8<S>; P]) -> [f32x8<S>; P];

    /// Adds to the friction, as far as Coulomb's law lets the `loads` at the points.
    fn solve_friction<S: Simd>(&mut self, velocities: &mut WideMotions<S>, loads: [f32x8<S>; P]);
    /// Applies the opposite of the friction so far.
    fn remove_friction<S: Simd>(&self, velocities: &mut WideMotions<S>);
    fn forget_friction(&mut self);
    /// A lane's friction, with nothing at its points.
    fn friction(&self, lane: usize) -> D::Impulses;
}
