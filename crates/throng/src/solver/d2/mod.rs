//! The 2D solver kernels.

mod jacobians;

use fearless_simd::{Simd, f32x8, prelude::*};

use self::jacobians::Jacobians;
use super::{Batches, SolverKernels};
use crate::{
    math::{
        self, Lanes,
        d2::{D2, complex_mul},
        half_tangent_ratio,
    },
    state::ColdBlock,
};

impl SolverKernels<2> for D2 {
    type Motion = [f32; 4];
    type Singles = Batches<Jacobians<1>, 1>;
    type Multiples = Batches<Jacobians<2>, 2>;

    const SPRING_CYCLES: f32 = 0.2;
    const CONTACT_COST: usize = 4;

    #[inline]
    fn inverse_mass_matrix(_: [f32; 2], mass: f32, inertia: f32) -> [f32; 4] {
        [mass, mass, inertia, 0.0]
    }

    #[inline(always)]
    fn integrate_angular<S: Simd>(simd: S, cold: &mut ColdBlock<2, Self>, h: f32, keep: f32x8<S>) {
        let ([angular_velocity], [torque], [inverse]) =
            (cold.angular_velocity.load(simd), cold.torque.load(simd), cold.inverse_inertia.load(simd));
        let angular_velocity: f32x8<S> = (angular_velocity + torque * inverse * h) * keep;
        let angle: f32x8<S> = angular_velocity * h;
        let tangent: f32x8<S> = angle * half_tangent_ratio(angle * angle);
        let turned: [f32x8<S>; 2] =
            complex_mul(cold.rotation.load(simd), [-(tangent * tangent) + 1.0, tangent + tangent]);
        cold.angular_velocity.store([angular_velocity]);
        cold.rotation.store(math::scale(turned, math::dot(turned, turned).sqrt().recip()));
    }

    #[inline(always)]
    fn angular_velocity_after_contacts<S: Simd>(
        _: S,
        _: &ColdBlock<2, Self>,
        _: &Lanes<[f32; 2]>,
        [_, last]: [&Lanes<f32>; 2],
    ) -> Lanes<f32> {
        *last
    }

    #[inline(always)]
    fn least_inverse_inertia<S: Simd>(simd: S, inverse: &Lanes<f32>) -> f32x8<S> {
        inverse.load::<S, 1>(simd)[0]
    }
}
