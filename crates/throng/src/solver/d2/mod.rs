//! The 2D solver kernels.
//!
//! | File | Job |
//! |---|---|
//! | `jacobians.rs` | the normal constraint of a contact's one or two points |
//! | `contact_frame.rs` | a contact's normal and its bodies' inverse masses, and applying an impulse |
//! | `block_solver.rs` | solving two points together |
//! | `friction.rs` | Coulomb friction |

mod block_solver;
mod contact_frame;
mod friction;
mod jacobians;

use fearless_simd::{Simd, f32x8, prelude::*};

use self::jacobians::Jacobians;
use super::{BatchList, SolverKernels};
use crate::{
    math::{
        self, Lanes,
        d2::{D2, complex_mul},
        half_tangent_ratio,
    },
    state::ColdBlock,
};

impl SolverKernels<2> for D2 {
    /// `[x, y, angle, unused]`.
    type Motion = [f32; 4];
    type SymmetricTensor = f32;
    type Triangle = [f32; 3];
    type SinglePointBatches = BatchList<Jacobians<1>, 2, 1>;
    type MultiPointBatches = BatchList<Jacobians<2>, 2, 2>;

    const SPRING_CYCLES: f32 = 0.2;
    const CONTACT_COST: usize = 4;

    #[inline]
    fn inverse_mass_matrix(_rotation: [f32; 2], inverse_mass: f32, inverse_inertia: f32) -> [f32; 4] {
        [inverse_mass, inverse_mass, inverse_inertia, 0.0]
    }

    #[inline(always)]
    fn integrate_angular<S: Simd>(simd: S, cold: &mut ColdBlock<2, Self>, h: f32, damping_factor: f32x8<S>) {
        let [angular_velocity] = cold.angular_velocity.load(simd);
        let [torque] = cold.torque.load(simd);
        let [inverse_inertia] = cold.inverse_inertia.load(simd);
        let angular_velocity = (angular_velocity + torque * inverse_inertia * h) * damping_factor;

        // With t = tan(θ / 2), the complex number (1 - t², 2 t) is a multiple of (cos θ, sin θ).
        let angle = angular_velocity * h;
        let t = angle * half_tangent_ratio(angle * angle);
        let rotation = complex_mul(cold.rotation.load(simd), [-(t * t) + 1.0, t + t]);
        cold.angular_velocity.store([angular_velocity]);
        cold.rotation.store(math::scale(rotation, math::dot(rotation, rotation).sqrt().recip()));
    }

    /// In 2D the inertia does not depend on the rotation, so the solver's last value needs no correction.
    #[inline(always)]
    fn angular_velocity_after_contacts<S: Simd>(
        _simd: S,
        _cold: &ColdBlock<2, Self>,
        _start: &Lanes<[f32; 2]>,
        _mean: &Lanes<f32>,
        last: &Lanes<f32>,
    ) -> Lanes<f32> {
        *last
    }
}
