//! The solver's copies of the bodies that have contacts or joints, and the passes over them.
//!
//! Each quantity is a column of [`SolverKernels::Motion`]s, so a kernel fetches it for a body in one or two
//! loads. The solver holds no positions or rotations, only displacements since the start of the step.

use throng_exec::Scratch;

use super::{
    BodyResult, Solution, SolverKernels,
    forces::{ForceField, damping_factor, integrate_velocity},
};
use crate::{
    base::Floats,
    broad::BodyRef,
    math::{self, spatial::freedoms},
    state::State,
};

const COLUMNS: usize = 6;

/// The memory behind [`SolverBodies`], with its columns in the order of that type's fields.
#[derive(Default)]
pub(super) struct BodyBuffers<const N: usize, D: SolverKernels<N>>([Scratch<D::Motion>; COLUMNS]);

impl<const N: usize, D: SolverKernels<N>> BodyBuffers<N, D> {
    pub fn bodies(&mut self, count: usize) -> SolverBodies<'_, N, D> {
        SolverBodies::from_columns(self.0.each_mut().map(|column| column.room(count)))
    }

    pub fn set_result(&mut self, index: usize, result: BodyResult<D::Motion>) {
        for (column, value) in
            self.0.iter_mut().zip([result.velocity, result.displacement, result.free_velocity])
        {
            column.room(index + 1)[index] = value;
        }
    }

    pub fn solution<'a>(&'a self, body_indices: &'a [u32]) -> Solution<'a, N, D> {
        let [velocities, displacements, free_velocities, ..] = &self.0;
        Solution { body_indices, velocities, displacements, free_velocities }
    }
}

/// The bodies of one tile, or of all tiles. Each value has a linear part and an angular part.
pub(crate) struct SolverBodies<'a, const N: usize, D: SolverKernels<N>> {
    pub velocities: &'a mut [D::Motion],
    /// The sum of `v h` and of `ω h` over the sub-steps so far.
    pub displacements: &'a mut [D::Motion],
    /// `v_free`: the velocity without the impulses that resting contacts have applied in this sub-step.
    pub free_velocities: &'a mut [D::Motion],
    /// `a h`: what gravity and forces add to the velocity in each sub-step.
    pub velocity_increments: &'a mut [D::Motion],
    /// The fraction of the velocity that is left by each sub-step's damping.
    damping_factors: &'a mut [D::Motion],
    /// `M⁻¹`, packed by [`SolverKernels::inverse_mass_matrix`]. It is zero unless the body is dynamic.
    pub inverse_masses: &'a mut [D::Motion],
}

impl<'a, const N: usize, D: SolverKernels<N>> SolverBodies<'a, N, D> {
    fn from_columns(columns: [&'a mut [D::Motion]; COLUMNS]) -> Self {
        let [
            velocities,
            displacements,
            free_velocities,
            velocity_increments,
            damping_factors,
            inverse_masses,
        ] = columns;
        Self {
            velocities,
            displacements,
            free_velocities,
            velocity_increments,
            damping_factors,
            inverse_masses,
        }
    }

    fn columns(&mut self) -> [&mut &'a mut [D::Motion]; COLUMNS] {
        [
            &mut self.velocities,
            &mut self.displacements,
            &mut self.free_velocities,
            &mut self.velocity_increments,
            &mut self.damping_factors,
            &mut self.inverse_masses,
        ]
    }

    /// The columns that a pass over contacts may change.
    pub fn motions(&mut self) -> [&mut [D::Motion]; 3] {
        [self.velocities, self.displacements, self.free_velocities]
    }

    pub fn reborrow(&mut self) -> SolverBodies<'_, N, D> {
        SolverBodies::from_columns(self.columns().map(|column| &mut **column))
    }

    /// Splits off the first `count` bodies, which are those of the next tile.
    pub fn take_front(&mut self, count: usize) -> Self {
        Self::from_columns(
            self.columns()
                .map(|column| column.split_off_mut(..count).expect("the tiles add up to the whole")),
        )
    }

    /// Copies the given bodies out of the state, for sub-steps of `h` seconds. A static or sleeping body is
    /// all zeros, and a kinematic one has only a velocity.
    #[inline(always)]
    pub fn load(
        &mut self,
        state: &State<N, D>,
        field: &ForceField<N>,
        bodies: &[BodyRef],
        h: f32,
        substeps: u32,
    ) {
        self.displacements.fill(Floats::ZERO);
        for (index, &body) in bodies.iter().enumerate() {
            let [mut velocity, mut increment, mut inverse_mass_matrix] = [D::Motion::ZERO; 3];
            let mut damping_rates = [0.0_f32; 2];
            if body != BodyRef::RESTING {
                let (hot, lane) = state.bodies.hot(body.row());
                let (cold, _) = state.bodies.cold(body.row());
                velocity = join_motion::<N, D>(hot.velocity.get(lane), cold.angular_velocity.get(lane));
                if body.is_dynamic() {
                    let rotation = cold.rotation.get(lane);
                    let inverse_mass = cold.inverse_mass.get(lane);
                    let inverse_inertia = cold.inverse_inertia.get(lane);

                    let gravity_scale = cold.gravity_scale.get(lane);
                    let mut acceleration =
                        field.constant_acceleration(gravity_scale, cold.force.get(lane), inverse_mass);
                    if !field.attractors.is_empty() {
                        // Attraction is evaluated once, at the mean of the positions at which the sub-steps
                        // start, so that bodies in contact keep their orbits.
                        let center_offset = D::rotate(rotation, cold.center.get(lane));
                        let ahead = math::scale(hot.velocity.get(lane), 0.5 * h * (substeps - 1) as f32);
                        let center = math::add(hot.position.get(lane), math::add(center_offset, ahead));
                        acceleration = field.add_attraction_at(acceleration, center);
                    }
                    increment = join_motion::<N, D>(acceleration, Floats::ZERO).scaled(h);
                    let torque = cold.torque.get(lane);
                    if torque != Floats::ZERO {
                        let angular_acceleration =
                            D::apply_inverse_inertia(rotation, inverse_inertia, torque);
                        increment = join_motion::<N, D>(acceleration, angular_acceleration).scaled(h);
                    }

                    damping_rates = cold.damping.get(lane);
                    inverse_mass_matrix = D::inverse_mass_matrix(rotation, inverse_mass, inverse_inertia);
                }
            }
            let [linear, angular] = damping_rates.map(|rate| damping_factor(rate, h));
            for (component, factor) in self.damping_factors[index].floats_mut().iter_mut().enumerate() {
                *factor = if component < N { linear } else { angular };
            }
            self.velocities[index] = velocity;
            self.free_velocities[index] = velocity;
            self.velocity_increments[index] = increment;
            self.inverse_masses[index] = inverse_mass_matrix;
        }
    }

    /// Makes the spin of the `bodies` stable under the pull of their joints. See
    /// [`JointPlan::spin_stiffnesses`](crate::joint::JointPlan::spin_stiffnesses).
    ///
    /// That pull is a torsion spring of stiffness `k`. Where `h² k` is more than the inertia, an explicit
    /// step would overshoot. Implicit Euler takes that for the inertia instead, and damps the spin by the
    /// same ratio.
    pub fn damp_taut_spins(&mut self, bodies: &[BodyRef], spin_stiffnesses: &[f32], h: f32) {
        let inertia = if N == 2 { 2..3 } else { 1..7 };
        for (index, body) in bodies.iter().enumerate() {
            let Some(stiffness) = spin_stiffnesses.get(body.0 as usize) else { continue };
            let inverse_inertia = &mut self.inverse_masses[index].floats_mut()[inertia.clone()];
            let diagonal = &inverse_inertia[..freedoms(N) - N];
            let ratio = h * h * stiffness * diagonal.iter().sum::<f32>() / diagonal.len() as f32;
            if ratio > 1.0 {
                inverse_inertia.iter_mut().for_each(|entry| *entry /= ratio);
                self.damping_factors[index].floats_mut()[N..].iter_mut().for_each(|factor| *factor /= ratio);
            }
        }
    }

    /// The velocity that a body will have once the next sub-step has been warm started.
    pub fn warm_started_velocity(&self, index: usize) -> D::Motion {
        let mut velocity = self.velocities[index];
        for (axis, velocity) in velocity.floats_mut().iter_mut().enumerate() {
            let [free, increment, damping] =
                [&self.free_velocities, &self.velocity_increments, &self.damping_factors]
                    .map(|column| column[index].floats()[axis]);
            *velocity = integrate_velocity(*velocity, increment, damping) + (*velocity - free);
        }
        velocity
    }

    /// Starts a sub-step: applies forces and damping, and then the last sub-step's contact impulses again.
    ///
    /// The Jacobians are constant through a step, so those impulses change a body's velocity by exactly what
    /// they changed it by in the last sub-step. Warm starting therefore reads no contact:
    ///
    /// ```text
    /// Δv     = v - v_free               which is Σ M⁻¹ Jᵀ λ
    /// v_free = (v + a h) / (1 + c h)
    /// v      = v_free + Δv
    /// ```
    #[inline(always)]
    pub fn integrate_velocities_and_warm_start(&mut self) {
        let forces = Floats::flat(self.velocity_increments).iter().zip(Floats::flat(self.damping_factors));
        let velocities =
            Floats::flat_mut(self.velocities).iter_mut().zip(Floats::flat_mut(self.free_velocities));
        for ((velocity, free_velocity), (increment, damping)) in velocities.zip(forces) {
            let from_contacts = *velocity - *free_velocity;
            *free_velocity = integrate_velocity(*velocity, *increment, *damping);
            *velocity = *free_velocity + from_contacts;
        }
    }

    /// Adds `v h` and `ω h` to the displacements.
    #[inline(always)]
    pub fn integrate_positions(&mut self, h: f32) {
        let displacements = Floats::flat_mut(self.displacements);
        for (displacement, velocity) in displacements.iter_mut().zip(Floats::flat(self.velocities)) {
            *displacement += velocity * h;
        }
    }
}

#[inline(always)]
fn join_motion<const N: usize, D: SolverKernels<N>>(linear: [f32; N], angular: D::Angular) -> D::Motion {
    let mut motion = D::Motion::ZERO;
    motion.floats_mut()[..N].copy_from_slice(&linear);
    motion.floats_mut()[N..][..angular.floats().len()].copy_from_slice(angular.floats());
    motion
}
