//! The 3D solver kernels.
//!
//! | File | Job |
//! |---|---|
//! | `jacobians.rs` | the normal constraint of a contact's one to four points |
//! | `contact_frame.rs` | velocities and impulses at a contact's centre, in the basis of its normal |
//! | `block_solver.rs` | solving four points together |
//! | `symmetric.rs` | symmetric 4 × 4 matrices, and their LDLᵀ factorisation |
//! | `friction.rs` | Coulomb friction and twist friction |
//! | `gyroscopic.rs` | integrating rotations, with the gyroscopic term |

mod block_solver;
mod contact_frame;
mod friction;
mod gyroscopic;
mod jacobians;
mod symmetric;

use fearless_simd::{Simd, f32x8};

use self::{
    block_solver::{FourPoints, SinglePoint},
    jacobians::Jacobians,
};
use super::{BatchList, SolverKernels};
use crate::{
    math::{
        Lanes,
        d3::{D3, Inertia},
    },
    state::ColdBlock,
};

/// Eight vectors, one in each lane.
type Vector<S> = [f32x8<S>; 3];

impl SolverKernels<3> for D3 {
    /// Three linear components, three angular components, and two unused ones.
    type Motion = [f32; 8];
    type SymmetricTensor = [f32; 6];
    type Triangle = [f32; 6];
    type SinglePointBatches = BatchList<Jacobians<SinglePoint, 1>, 3, 1>;
    type MultiPointBatches = BatchList<Jacobians<FourPoints, 4>, 3, 4>;

    /// Four such springs hold a box as stiffly as the two in 2D.
    const SPRING_CYCLES: f32 = 0.175;
    const CONTACT_COST: usize = 8;

    #[inline]
    fn inverse_mass_matrix(rotation: [f32; 4], inverse_mass: f32, inverse_inertia: [f32; 8]) -> [f32; 8] {
        let inertia = Inertia::of(inverse_inertia);
        // Balls and cubes are common, and this keeps their tensor in registers.
        if inertia.is_isotropic() && inertia.locks == 0.0 {
            let [inverse, ..] = inertia.inverses;
            return [inverse_mass, inverse, inverse, inverse, 0.0, 0.0, 0.0, 0.0];
        }
        let [[xx, xy, zx], [_, yy, yz], [_, _, zz]] = inertia.in_world(rotation);
        [inverse_mass, xx, yy, zz, yz, zx, xy, 0.0]
    }

    #[inline(always)]
    fn integrate_angular<S: Simd>(simd: S, cold: &mut ColdBlock<3, Self>, h: f32, damping_factor: f32x8<S>) {
        gyroscopic::integrate_angular(simd, cold, h, damping_factor);
    }

    #[inline(always)]
    fn angular_velocity_after_contacts<S: Simd>(
        simd: S,
        cold: &ColdBlock<3, Self>,
        start: &Lanes<[f32; 4]>,
        mean: &Lanes<[f32; 3]>,
        last: &Lanes<[f32; 3]>,
    ) -> Lanes<[f32; 3]> {
        gyroscopic::angular_velocity_after_contacts(simd, cold, start, mean, last)
    }
}
