//! What each dimension provides to the solver and the integrator.

use fearless_simd::{Simd, f32x8};

use super::BatchSolver;
use crate::{base::Floats, math::Lanes, narrow::ManifoldKernels, state::ColdBlock};

/// Implemented in `d2/` and `d3/`.
pub(crate) trait SolverKernels<const N: usize>: ManifoldKernels<N> {
    /// A linear part and then an angular part, such as `[v, ω]`, padded to four floats in 2D and eight in 3D.
    type Motion: Floats + Default + AsRef<[f32]> + AsMut<[f32]>;
    /// The distinct entries of an inverse inertia, and those of a symmetric `N × N` matrix.
    type SymmetricTensor: Floats + Default;
    type Triangle: Floats + Default;
    /// Solves the contacts that have one point.
    type SinglePointBatches: BatchSolver<N, Self>;
    /// Solves the contacts that have several points.
    type MultiPointBatches: BatchSolver<N, Self>;

    /// The frequency of a contact's spring, in cycles per sub-step. Any higher, and a heavy body on a light
    /// one never settles.
    const SPRING_CYCLES: f32;
    /// A contact is about as much work as this many moving colliders.
    const CONTACT_COST: usize;

    /// A body's inverse mass and its inverse inertia in the world's frame, packed as the contact kernels read
    /// them.
    fn inverse_mass_matrix(
        rotation: Self::Rotation,
        inverse_mass: f32,
        inverse_inertia: Self::InverseInertia,
    ) -> Self::Motion;

    /// Integrates the angular velocities and rotations of eight bodies over one sub-step of `h` seconds.
    /// `damping_factor` is the fraction of its angular velocity that each body keeps.
    fn integrate_angular<S: Simd>(simd: S, cold: &mut ColdBlock<N, Self>, h: f32, damping_factor: f32x8<S>);

    /// The final angular velocities of eight bodies that have been rotated from `start` at the solver's
    /// `mean` angular velocity. The result can differ from the solver's `last` angular velocity, because the
    /// solver holds each body's inertia fixed in the world's frame.
    fn angular_velocity_after_contacts<S: Simd>(
        simd: S,
        cold: &ColdBlock<N, Self>,
        start: &Lanes<Self::Rotation>,
        mean: &Lanes<Self::Angular>,
        last: &Lanes<Self::Angular>,
    ) -> Lanes<Self::Angular>;
}
