//! Runs the stages of a sub-step: splits the arrays between the jobs, and calls the kernels on each job.

use throng_exec::vectorized;

use super::{
    ParticleSolver, StepPlan, Workspace,
    colliders::{JobMotions, ParticleProperties, Solids},
    depenetration::GROWTH_RATE,
    forces::{ForceOutput, ForcePass},
    integrate::{DisplacementBounds, PositionOutput, PositionPass},
};
use crate::{
    joint::JointPlan,
    narrow::Manifolds,
    solver::{ForceField, SolverKernels, damping_factor},
    state::{Particles, State},
};

impl<const N: usize, D: SolverKernels<N>> ParticleSolver<N, D> {
    /// Gives every particle its new velocity and its displacement, and lists the particles that are about to
    /// touch a dynamic body.
    pub(super) fn apply_forces(&mut self, plan: StepPlan, state: &mut State<N, D>, field: &ForceField<N>) {
        let StepPlan { context, partition, h, force_scale, .. } = plan;
        let Workspace { records, extras, displacements, peak_forces, clearances, neighbours, .. } =
            &mut self.workspace;
        let State { bodies, colliders, particles, .. } = state;
        let friction = particles.friction;
        let Particles {
            velocities,
            shears,
            crowding,
            radii,
            contact_radii,
            masses,
            layers,
            masks,
            damping,
            ..
        } = particles;
        let pass = ForcePass {
            h,
            force_scale,
            gravity: field.gravity,
            attractors: &field.attractors,
            friction,
            damping_factor: damping_factor(*damping, h),
            masses,
            uniform_radius: contact_radii.uniform(),
            records,
            extras,
        };
        let particles = ParticleProperties { radii, masses, layers, masks, friction };
        let solids = Solids { bodies, colliders, trajectories: &self.coupling.trajectories, particles, plan };

        let vectors = (partition.split_blocks(velocities))
            .zip(partition.split_blocks(displacements))
            .zip(partition.split_blocks(shears));
        let scalars = partition.split_rows(crowding).zip(partition.split_rows(peak_forces));
        let outputs = partition.jobs().zip(vectors.zip(scalars)).map(|(job, (vectors, scalars))| {
            let ((velocities, displacements), shears) = vectors;
            let (crowding, peak_forces) = scalars;
            ForceOutput { job, velocities, displacements, shears, crowding, peak_forces }
        });
        let per_job = neighbours.job_lists.iter().zip(&mut self.job_states);
        let jobs = outputs.zip(partition.split_rows(clearances)).zip(per_job);
        context.workers.each_with(&mut self.scratches, jobs, |scratch, slices| {
            let ((mut output, clearances), (lists, job_state)) = slices;
            vectorized!(context.simd, simd => pass.run(simd, lists, &mut output));
            if plan.needs_coupling {
                let ForceOutput { job, velocities, displacements, peak_forces, .. } = output;
                let records = records[job.start..].as_chunks().0;
                let motions = JobMotions { job, records, peak_forces, displacements, velocities, clearances };
                let cache = &mut job_state.candidates;
                let contacts = &mut job_state.body_contacts;
                vectorized!(context.simd, simd => {
                    solids.find_body_contacts(simd, &motions, cache, scratch, contacts);
                });
            }
        });
    }

    /// Solves the contacts with dynamic bodies that [`Self::apply_forces`] found. This stage is serial.
    pub(super) fn solve_coupling(
        &mut self,
        plan: StepPlan,
        state: &mut State<N, D>,
        manifolds: Manifolds<'_, N, D>,
        joints: &JointPlan,
    ) {
        let job_states = &self.job_states[..plan.partition.jobs().len()];
        let contacts = job_states.iter().flat_map(|job_state| job_state.body_contacts.iter());
        let displacements = &mut self.workspace.displacements;
        self.coupling.solve(state, manifolds, joints, contacts, displacements, plan.restitution_threshold);
    }

    /// Projects the displacements out of the colliders, and then adds them to the positions.
    /// `reference_displacement` is a guess at the centre of the displacements.
    pub(super) fn move_particles(
        &mut self,
        plan: StepPlan,
        state: &mut State<N, D>,
        reference_displacement: [f32; N],
    ) -> DisplacementBounds<N> {
        let StepPlan { context, partition, h, .. } = plan;
        let Workspace { records, extras, displacements, peak_forces, clearances, .. } = &mut self.workspace;
        let State { bodies, colliders, particles, .. } = state;
        let friction = particles.friction;
        let Particles { velocities, shears, crowding, radii, contact_radii, masses, layers, masks, .. } =
            particles;
        let pass = PositionPass {
            crowding,
            masses,
            radii,
            uniform_radius: contact_radii.get(0),
            growth: GROWTH_RATE * h,
            reference_displacement,
        };
        let particles = ParticleProperties { radii, masses, layers, masks, friction };
        let solids = Solids { bodies, colliders, trajectories: &self.coupling.trajectories, particles, plan };

        let outputs = (partition.split_rows(records).zip(partition.split_rows(extras)))
            .zip(partition.split_blocks(shears).zip(partition.split_rows(contact_radii.rows_mut())))
            .map(|((records, extras), (shears, contact_radii))| PositionOutput {
                records,
                extras,
                shears,
                contact_radii,
            });
        let motions = (partition.split_blocks(displacements))
            .zip(partition.split_blocks(velocities))
            .zip(partition.split_rows(clearances));
        let jobs = partition.jobs().zip(&mut self.job_states).zip(outputs.zip(motions));
        context.workers.each_with(&mut self.scratches, jobs, |scratch, slices| {
            let ((job, job_state), (output, ((displacements, velocities), clearances))) = slices;
            let records = &*output.records;
            let peak_forces = peak_forces[job.start..].as_chunks().0;
            let mut motions = JobMotions { job, records, peak_forces, displacements, velocities, clearances };
            let cache = &mut job_state.candidates;
            vectorized!(context.simd, simd => solids.project(simd, &mut motions, cache, scratch));
            job_state.displacement_bounds =
                vectorized!(context.simd, simd => pass.run(simd, job, displacements, output));
        });
        let job_states = &self.job_states[..partition.jobs().len()];
        let bounds = job_states.iter().map(|job_state| job_state.displacement_bounds);
        bounds.reduce(DisplacementBounds::merged).expect("there are particles")
    }
}
