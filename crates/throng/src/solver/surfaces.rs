//! Conveyors and rolling resistance. Few contacts have either, so they are kept beside their batches.
//!
//! Friction acts on the velocities of the surfaces. So while a batch is relaxed or bounced, B is given the
//! contact's surface velocity on top of its own. That lies along the plane, and so leaves the normal impulses
//! alone.
//!
//! Rolling resistance is an angular impulse `L` in the plane, against the relative spin `ω` there. With the
//! rolling lever `ρ` and the normal impulses `λᵢ`:
//!
//! ```text
//! L = L_old - m ω,  shortened to at most ρ Σ λᵢ          m = 1 / (the greatest response of ω to L)
//! ```

use std::array;

use throng_exec::greater;

use super::{SolverBodies, SolverKernels};
use crate::{base::Floats, math, narrow::ContactSurface};

/// A contact of some batch that has a surface.
#[derive(Clone, Copy)]
pub(super) struct SurfaceLane<const N: usize> {
    pub batch: usize,
    pub lane: usize,
    pub bodies: [usize; 2],
    pub normal: [f32; N],
    pub surface: ContactSurface<N>,
    /// `L`, accumulated over the current sub-step. In 2D it is the first entry.
    pub rolling_impulse: [f32; 3],
}

impl<const N: usize> SurfaceLane<N> {
    /// Adds the surface velocity to B's, times a `sign`.
    pub fn shift<M: Floats>(&self, velocities: &mut [M], sign: f32) {
        let velocity = velocities[self.bodies[1]].floats_mut();
        (0..N).for_each(|axis| velocity[axis] += sign * self.surface.velocity[axis]);
    }

    /// Takes one iteration of rolling resistance, under this `normal_impulse`.
    pub fn resist_rolling<D: SolverKernels<N>>(
        &mut self,
        bodies: &mut SolverBodies<'_, N, D>,
        normal_impulse: f32,
    ) {
        if self.surface.rolling_lever == 0.0 {
            return;
        }
        let limit = self.surface.rolling_lever * normal_impulse;
        let tensors = self.bodies.map(|body| match *bodies.inverse_masses[body].floats() {
            [_, xx, yy, zz, yz, zx, xy, ..] if N == 3 => [[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]],
            ref floats => [[floats[2], 0.0, 0.0], [0.0; 3], [0.0; 3]],
        });
        let response = |impulse: [f32; 3]| {
            math::add(math::to_basis(&tensors[0], impulse), math::to_basis(&tensors[1], impulse))
        };
        let spin_of = |body: usize| -> [f32; 3] {
            array::from_fn(
                |axis| if axis < 2 * N - 3 { bodies.velocities[body].floats()[N + axis] } else { 0.0 },
            )
        };
        let normal: [f32; 3] = if N == 3 { Floats::first_of(&self.normal) } else { [0.0, 0.0, 1.0] };
        let spin = math::sub(spin_of(self.bodies[1]), spin_of(self.bodies[0]));
        let spin = spin.plus_scaled(normal, -math::dot(spin, normal));
        let [_, u, v] =
            math::spatial::basis_along(math::vector64::to_f64(normal)).map(math::vector64::to_f32);
        let mobility =
            greater(math::dot(response(u), u), math::dot(response(v), v)) + math::dot(response(u), v).abs();
        if mobility == 0.0 {
            return;
        }
        // The impulse is shortened as a spin, whose square stays in range whatever the masses.
        let wanted = math::sub(math::scale(self.rolling_impulse, mobility), spin);
        let fraction =
            if wanted.length() > limit * mobility { limit * mobility / wanted.length() } else { 1.0 };
        let impulse = math::scale(wanted, fraction / mobility);
        let change = math::sub(impulse, std::mem::replace(&mut self.rolling_impulse, impulse));
        for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let spin = &mut bodies.velocities[self.bodies[side]].floats_mut()[N..3 * (N - 1)];
            spin.iter_mut()
                .zip(math::to_basis(&tensors[side], change))
                .for_each(|(spin, change)| *spin += sign * change);
        }
    }
}
