//! The 3D solver kernels.

mod block_solver;
mod contact_frame;
mod gyroscopic;
mod jacobians;

use fearless_simd::{Simd, f32x8};

use self::{
    block_solver::{FourPoints, SinglePoint},
    jacobians::Jacobians,
};
use super::{Batches, SolverKernels};
use crate::{
    math::{
        Lanes,
        d3::{D3, Inertia},
    },
    state::ColdBlock,
};

impl SolverKernels<3> for D3 {
    type Motion = [f32; 8];
    type Singles = Batches<Jacobians<SinglePoint, 1>, 1>;
    type Multiples = Batches<Jacobians<FourPoints, 4>, 4>;

    /// Four such springs hold a box as stiffly as the two in 2D.
    const SPRING_CYCLES: f32 = 0.175;
    const CONTACT_COST: usize = 8;

    #[inline]
    fn inverse_mass_matrix(rotation: [f32; 4], mass: f32, inertia: [f32; 8]) -> [f32; 8] {
        let [[xx, xy, zx], [_, yy, yz], [_, _, zz]] = Inertia::of(inertia).in_world(rotation);
        [mass, xx, yy, zz, yz, zx, xy, 0.0]
    }

    #[inline(always)]
    fn integrate_angular<S: Simd>(simd: S, cold: &mut ColdBlock<3, Self>, h: f32, keep: f32x8<S>) {
        gyroscopic::turn(simd, cold, h, keep);
    }

    #[inline(always)]
    fn angular_velocity_after_contacts<S: Simd>(
        simd: S,
        cold: &ColdBlock<3, Self>,
        start: &Lanes<[f32; 4]>,
        mean_and_last: [&Lanes<[f32; 3]>; 2],
    ) -> Lanes<[f32; 3]> {
        gyroscopic::angular_velocity_after_contacts(simd, cold, start, mean_and_last)
    }

    #[inline(always)]
    fn least_inverse_inertia<S: Simd>(simd: S, inverse: &Lanes<[f32; 8]>) -> f32x8<S> {
        Inertia::of(inverse.load(simd)).inverses[2]
    }
}
