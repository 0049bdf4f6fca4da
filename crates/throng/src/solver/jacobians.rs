//! The operations on a batch of contacts that differ between 2D and 3D.

use fearless_simd::{Simd, f32x8};
use throng_exec::LANES;

use super::{SolverKernels, Substep};

/// A [`SolverKernels::Motion`] of eight contacts' bodies, indexed by side (A or B) and then by component.
/// The components that a dimension leaves unused are optimised away.
pub(crate) type WideMotions<S> = [[f32x8<S>; 8]; 2];

/// Whether the block solver treats contacts as springs, as the solve with bias does, or as rigid.
#[derive(Clone, Copy)]
pub(crate) enum Pass {
    Soft,
    Rigid,
}

/// The values with which the points of eight contacts start a step.
pub(crate) struct PreparedPoints<S: Simd, const P: usize> {
    pub separations: [f32x8<S>; P],
    /// The effective mass of each point along the normal. It is zero for a point that the manifold lacks.
    pub normal_masses: [f32x8<S>; P],
    /// The last step's impulses, for warm starting.
    pub normal_impulses: [f32x8<S>; P],
    pub restitution: f32x8<S>,
}

/// The Jacobians of eight contacts with `P` points each, which are constant through a step, and the
/// contacts' accumulated friction impulses.
pub(crate) trait Jacobians<const N: usize, D: SolverKernels<N>, const P: usize>:
    Copy + Default + Send + Sync
{
    /// Builds the Jacobians from the manifolds and from each body's [`SolverKernels::inverse_mass_matrix`],
    /// and loads the last step's friction impulses.
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&D::Manifold; LANES],
        inverse_masses: &WideMotions<S>,
        substep: &Substep,
    ) -> PreparedPoints<S, P>;

    fn normal<S: Simd>(&self, simd: S) -> [f32x8<S>; N];
    /// The inverse masses of A and of B.
    fn inverse_masses<S: Simd>(&self, simd: S) -> [f32x8<S>; 2];

    /// `J v`: how fast each point separates. Given displacements, it returns the changes of separation.
    fn normal_velocities<S: Simd>(&self, motions: &WideMotions<S>) -> [f32x8<S>; P];
    /// `v += M⁻¹ Jᵀ λ`, for an impulse along the normal at each point.
    fn apply_normal_impulses<S: Simd>(&self, velocities: &mut WideMotions<S>, impulses: [f32x8<S>; P]);

    /// Returns the new accumulated impulses `λ` of all points. They solve, or approach the solution of:
    ///
    /// ```text
    /// λᵢ = max(0, candidateᵢ - scaled_massᵢ Σⱼ Kᵢⱼ (λⱼ - oldⱼ))     summed over j ≠ i
    /// ```
    ///
    /// A point's *candidate* is the unclamped impulse that it would take if the other points kept their
    /// `old` impulses. Its *scaled mass* is its effective mass times the mass scale of the `pass`.
    ///
    /// Solving the points one after another would favour one of them, and spin a box that lands flat.
    fn solve_block<S: Simd>(
        &self,
        pass: Pass,
        old: [f32x8<S>; P],
        candidates: [f32x8<S>; P],
        scaled_masses: [f32x8<S>; P],
    ) -> [f32x8<S>; P];

    /// Returns the impulses `λ ≥ 0` of a perfectly inelastic impact at the approach speeds `u`. They must
    /// satisfy `λᵀ K λ = λ·u`, so that applying `2 λ` keeps the kinetic energy.
    fn inelastic_impulses<S: Simd>(
        &self,
        normal_masses: [f32x8<S>; P],
        approach_speeds: [f32x8<S>; P],
    ) -> [f32x8<S>; P];

    /// Runs one iteration of friction, within the limit that Coulomb's law sets for these normal impulses.
    /// `elapsed` is [`Substep::elapsed`]: how long the contact has moved since its anchors were measured.
    fn solve_friction<S: Simd>(
        &mut self,
        velocities: &mut WideMotions<S>,
        normal_impulses: [f32x8<S>; P],
        elapsed: [f32; 2],
    );
    /// Applies the opposite of the accumulated friction impulses.
    fn subtract_friction<S: Simd>(&self, velocities: &mut WideMotions<S>);
    /// Multiplies the accumulated friction impulses by `factor`.
    fn scale_friction<S: Simd>(&mut self, simd: S, factor: f32);
    /// Sets the accumulated friction impulses to zero.
    fn clear_friction(&mut self);
    /// One lane's accumulated friction impulses, with zeros in place of the normal impulses.
    fn friction_impulses(&self, lane: usize) -> D::Impulses;
}
