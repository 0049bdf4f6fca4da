//! The solver's results, on their way back into the bodies' lanes.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, gather};

use crate::{math::Lanes, solver::SolverKernels, state::NONE};

/// What the solver made of its bodies' step.
#[derive(Clone, Copy)]
pub(crate) struct Solution<'a, const N: usize, D: SolverKernels<N>> {
    /// Where each moving row is among the others, or `NONE`.
    pub places: &'a [u32],
    /// At the end.
    pub velocities: &'a [D::Motion],
    /// Of the centres of mass.
    pub travels: &'a [D::Motion],
    /// What the velocities would be had no contact pushed in the last sub-step.
    pub unpushed: &'a [D::Motion],
}

impl<const N: usize, D: SolverKernels<N>> Solution<'_, N, D> {
    /// Whether the body in this moving row had a contact to solve.
    pub fn includes(&self, row: usize) -> bool {
        self.places[row] != NONE
    }
}

/// The same for the lanes of a pack that have a bit in `lanes`.
pub(super) struct WideSolution<const N: usize, D: SolverKernels<N>> {
    pub lanes: u64,
    /// Those that contacts are pushing on.
    pub held: u64,
    pub travel: Lanes<[f32; N]>,
    pub mean_angular_velocity: Lanes<D::Angular>,
    pub velocity: Lanes<[f32; N]>,
    pub angular_velocity: Lanes<D::Angular>,
}

impl<const N: usize, D: SolverKernels<N>> WideSolution<N, D> {
    pub const NONE: Self = Self {
        lanes: 0,
        held: 0,
        travel: Lanes::ZERO,
        mean_angular_velocity: Lanes::ZERO,
        velocity: Lanes::ZERO,
        angular_velocity: Lanes::ZERO,
    };

    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, solved: &Solution<'_, N, D>, first_row: usize, dt: f32) {
        let places: u32x8<S> = u32x8::from_slice(simd, &solved.places[first_row..][..LANES]);
        let is_solved: mask32x8<S> = !places.simd_eq(NONE);
        (self.lanes, self.held) = (is_solved.to_bitmask(), 0);
        if self.lanes == 0 {
            return;
        }
        let places: [u32; LANES] = is_solved.select(places, u32x8::splat(simd, 0)).to_array();
        let (velocity, unpushed) =
            (gather(simd, solved.velocities, &places), gather(simd, solved.unpushed, &places));
        let mut travel: [f32x8<S>; 8] = gather(simd, solved.travels, &places);
        for axis in 0..N {
            self.held |= (is_solved & !velocity[axis].simd_eq(unpushed[axis])).to_bitmask();
        }
        for part in N..8 {
            travel[part] /= dt;
        }
        (self.travel, self.mean_angular_velocity) = (Lanes::first_of(&travel), Lanes::first_of(&travel[N..]));
        (self.velocity, self.angular_velocity) =
            (Lanes::first_of(&velocity), Lanes::first_of(&velocity[N..]));
    }
}
