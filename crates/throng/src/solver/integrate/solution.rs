//! The solver's results, and gathering them for a block of eight bodies.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, gather};

use crate::{math::Lanes, solver::SolverKernels, state::NONE};

/// How the bodies that have contacts moved in the step.
#[derive(Clone, Copy)]
pub(crate) struct Solution<'a, const N: usize, D: SolverKernels<N>> {
    /// For each moving row, its index in the other fields, or `NONE` if the solver did not move it.
    pub body_indices: &'a [u32],
    /// The velocities at the end of the step.
    pub velocities: &'a [D::Motion],
    /// The displacement of each centre of mass, and the sum of `ω h` over the sub-steps.
    pub displacements: &'a [D::Motion],
    /// The velocities without the impulses that resting contacts applied in the last sub-step.
    pub free_velocities: &'a [D::Motion],
}

impl<const N: usize, D: SolverKernels<N>> Solution<'_, N, D> {
    /// Whether the body in this moving row had a contact to solve.
    pub fn includes(&self, row: usize) -> bool {
        self.body_indices[row] != NONE
    }

    /// The result of a row that the solution includes.
    pub fn of(&self, row: usize) -> BodyResult<D::Motion> {
        let index = self.body_indices[row] as usize;
        BodyResult {
            velocity: self.velocities[index],
            displacement: self.displacements[index],
            free_velocity: self.free_velocities[index],
        }
    }
}

/// One body's part of a [`Solution`].
#[derive(Clone, Copy)]
pub(crate) struct BodyResult<M> {
    pub velocity: M,
    pub displacement: M,
    pub free_velocity: M,
}

/// The part of a [`Solution`] for one block of bodies. Only the lanes in `solved_lanes` hold valid values.
pub(super) struct WideSolution<const N: usize, D: SolverKernels<N>> {
    /// A bit for each body that the solver moved.
    pub solved_lanes: u64,
    /// A bit for each body whose linear velocity was changed by resting contacts in the last sub-step.
    pub supported_lanes: u64,
    pub displacement: Lanes<[f32; N]>,
    pub mean_angular_velocity: Lanes<D::Angular>,
    pub velocity: Lanes<[f32; N]>,
    pub angular_velocity: Lanes<D::Angular>,
}

impl<const N: usize, D: SolverKernels<N>> WideSolution<N, D> {
    pub const EMPTY: Self = Self {
        solved_lanes: 0,
        supported_lanes: 0,
        displacement: Lanes::ZERO,
        mean_angular_velocity: Lanes::ZERO,
        velocity: Lanes::ZERO,
        angular_velocity: Lanes::ZERO,
    };

    /// Loads the results of the block that starts at `first_row`, for a step of `dt` seconds.
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, solution: &Solution<'_, N, D>, first_row: usize, dt: f32) {
        let indices = u32x8::from_slice(simd, &solution.body_indices[first_row..][..LANES]);
        let is_solved = !indices.simd_eq(NONE);
        self.solved_lanes = is_solved.to_bitmask();
        self.supported_lanes = 0;
        if self.solved_lanes == 0 {
            return;
        }
        let indices = is_solved.select(indices, u32x8::splat(simd, 0)).to_array();
        let velocity = gather(simd, solution.velocities, &indices);
        let free_velocity = gather(simd, solution.free_velocities, &indices);
        let mut displacement: [f32x8<S>; 8] = gather(simd, solution.displacements, &indices);
        for axis in 0..N {
            self.supported_lanes |= (is_solved & !velocity[axis].simd_eq(free_velocity[axis])).to_bitmask();
        }
        // The angular part of the displacement becomes a mean angular velocity.
        for component in N..8 {
            displacement[component] /= dt;
        }
        self.displacement = Lanes::first_of(&displacement);
        self.mean_angular_velocity = Lanes::first_of(&displacement[N..]);
        self.velocity = Lanes::first_of(&velocity);
        self.angular_velocity = Lanes::first_of(&velocity[N..]);
    }
}
