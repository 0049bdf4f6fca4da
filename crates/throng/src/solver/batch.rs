//! A batch: eight contact constraints that share no body, one in each SIMD lane, with `P` points each.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, gather, scatter};

use super::{Jacobians, PreparedPoints, SolverBodies, SolverKernels, Substep, TileConstraint, WideMotions};
use crate::{
    base::Floats,
    math::{self, Lanes, wide},
    narrow::ContactData,
    state::NONE,
};

/// The fields are ordered so that each pass reads one run of cache lines from the start: the solve with bias
/// stops within `jacobians`, and the relax pass after `total_impulse`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Batch<J, const P: usize> {
    /// The indices of A and of B among the solver's bodies. An empty lane has 0, which is a dummy body.
    bodies: [[u32; LANES]; 2],
    /// The effective mass of each point along the normal.
    pub normal_masses: Lanes<[f32; P]>,
    /// The separation of each point after the latest integration of positions.
    pub separations: Lanes<[f32; P]>,
    /// The normal impulse of each point, accumulated over the current sub-step.
    pub normal_impulses: Lanes<[f32; P]>,
    pub jacobians: J,

    /// The separation of each point at the start of the step.
    pub initial_separations: Lanes<[f32; P]>,
    /// The sum of the normal impulses over all points and sub-steps.
    pub total_impulse: Lanes<f32>,

    pub restitution: Lanes<f32>,
    /// The speed of the fastest approaching point at the start of the step, which contact events report.
    approach_speed: Lanes<f32>,
}

/// What the solver reports of one contact.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContactResult<I> {
    /// The normal and friction impulses of the last sub-step.
    pub impulses: I,
    /// The sum of the normal impulses over all points and sub-steps.
    pub total_impulse: f32,
    pub approach_speed: f32,
    /// The least separation of any point at the end of the step.
    pub separation: f32,
    pub inverse_masses: [f32; 2],
}

/// The data from which batches are prepared.
pub(crate) struct BatchInput<'a, const N: usize, D: SolverKernels<N>> {
    pub constraints: &'a [TileConstraint],
    /// It is indexed by [`TileConstraint::contact`].
    pub contacts: ContactData<'a, N, D>,
    pub substep: Substep,
}

impl<J, const P: usize> Batch<J, P> {
    /// Loads each lane's two bodies from a column of [`SolverBodies`].
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, column: &[impl AsRef<[f32]>]) -> WideMotions<S> {
        [gather(simd, column, &self.bodies[0]), gather(simd, column, &self.bodies[1])]
    }

    /// Stores each lane's two bodies in a column of [`SolverBodies`].
    #[inline(always)]
    pub fn scatter<S: Simd>(&self, column: &mut [impl AsMut<[f32]>], [a, b]: WideMotions<S>) {
        scatter(column, &self.bodies[0], a);
        scatter(column, &self.bodies[1], b);
    }

    /// Fills the batch with the constraints at `indices`, in which `NONE` leaves a lane empty. With
    /// `warm_start`, the constraints start from the last step's impulses, and otherwise from zero.
    /// Returns a bit for each lane that is interpenetrating.
    #[inline(always)]
    pub fn prepare<S: Simd, const N: usize, D: SolverKernels<N>>(
        &mut self,
        simd: S,
        indices: &[u32; LANES],
        input: &BatchInput<'_, N, D>,
        bodies: &mut SolverBodies<'_, N, D>,
        warm_start: bool,
    ) -> u8
    where
        J: Jacobians<N, D, P>,
    {
        let blank = D::Manifold::default();
        let mut manifolds = [&blank; LANES];
        let mut interpenetrating_lanes = 0;
        for lane in 0..LANES {
            let constraint = input.constraints.get(indices[lane] as usize);
            [self.bodies[0][lane], self.bodies[1][lane]] = constraint.map_or([0; 2], |found| found.bodies);
            interpenetrating_lanes |=
                u8::from(constraint.is_some_and(|found| found.is_interpenetrating)) << lane;
            manifolds[lane] =
                constraint.map_or(&blank, |found| &input.contacts.manifolds[found.contact as usize]);
        }
        let inverse_masses = self.gather(simd, bodies.inverse_masses);
        let PreparedPoints { separations, normal_masses, normal_impulses, restitution } =
            self.jacobians.prepare(simd, manifolds, &inverse_masses, &input.substep);
        self.initial_separations.store(separations);
        self.separations.store(separations);
        self.normal_masses.store(normal_masses);
        self.restitution.store([restitution]);
        self.total_impulse = Lanes::ZERO;

        let mut approach_speed = f32x8::splat(simd, 0.0);
        for normal_velocity in self.jacobians.normal_velocities(&self.gather(simd, bodies.velocities)) {
            approach_speed = wide::max(-normal_velocity, approach_speed);
        }
        self.approach_speed.store([approach_speed]);

        if warm_start {
            let normal_impulses = math::scale(normal_impulses, input.substep.fraction);
            self.jacobians.scale_friction(simd, input.substep.fraction);
            // A warm start adds v - v_free to each body. Subtracting M⁻¹ Jᵀ λ from v_free therefore makes
            // the first sub-step apply λ.
            let mut free_velocities = self.gather(simd, bodies.free_velocities);
            self.jacobians.apply_normal_impulses(&mut free_velocities, math::scale(normal_impulses, -1.0));
            self.jacobians.subtract_friction(&mut free_velocities);
            self.scatter(bodies.free_velocities, free_velocities);
            self.normal_impulses.store(normal_impulses);
        } else {
            self.normal_impulses = Lanes::ZERO;
            self.jacobians.clear_friction();
        }
        interpenetrating_lanes
    }

    /// Writes each lane's result to `results`, at the same `indices` that prepared the batch.
    #[inline(always)]
    pub fn write_results<S: Simd, const N: usize, D: SolverKernels<N>>(
        &self,
        simd: S,
        indices: &[u32; LANES],
        results: &mut [ContactResult<D::Impulses>],
    ) where
        J: Jacobians<N, D, P>,
    {
        let separations = wide::min_of(self.separations.load::<S, P>(simd)).to_array();
        let [a, b] = self.jacobians.inverse_masses(simd);
        let inverse_masses = [a.to_array(), b.to_array()];
        for lane in (0..LANES).take_while(|&lane| indices[lane] != NONE) {
            let mut impulses = self.jacobians.friction_impulses(lane);
            impulses.floats_mut()[..P].copy_from_slice(&self.normal_impulses.get(lane));
            results[indices[lane] as usize] = ContactResult {
                impulses,
                total_impulse: self.total_impulse.get(lane),
                approach_speed: self.approach_speed.get(lane),
                separation: separations[lane],
                inverse_masses: [inverse_masses[0][lane], inverse_masses[1][lane]],
            };
        }
    }
}
