//! Runs the stages of a sub-step: splits the arrays between the jobs, and calls the kernels on each job.

use throng_exec::{greater, lesser, vectorized};
use throng_pairs::Aabb;

use super::{
    JobState, ParticleSolver, StepPlan, Workspace,
    colliders::{JobMotions, ParticleProperties, Solids, Surroundings},
    contact::shear_rounder,
    coupling::Trajectories,
    depenetration::GROWTH_RATE,
    forces::{ForceOutput, ForcePass, lone_damping},
    integrate::{DisplacementBounds, PositionOutput, PositionPass},
    records::Neighbourhood,
    strays::{BulkMotion, Findings, MAX_CLOSING},
    unloading,
    water::{DensityOutput, DensityPass, WaterLaw},
};
use crate::{
    base::StepStats,
    joint::JointPlan,
    math::{self, WideVector},
    narrow::Manifolds,
    solver::{ForceField, SolverKernels, damping_factor},
    state::{
        Particles, State,
        particles::{Column, Impact},
    },
};

/// A particle is a stray if it is this many times as fast as the census expects any to be, and gains the
/// second number of contact radii on the others in a sub-step.
const STRAY_SPEED: f32 = 2.5;
const MIN_STRAY_TRAVEL: f32 = 0.02;

/// A job's impacts are thinned out whenever they have doubled, and are more than this.
const MIN_THINNED_IMPACTS: usize = 4096;

/// The particles' state that a sub-step changes, other than their positions.
struct Changing<'a, const N: usize> {
    velocities: &'a mut [WideVector<N>],
    shears: &'a mut [WideVector<N>],
    crowding: &'a mut [f32],
    contact_radii: &'a mut Column<f32>,
}

/// Borrows what the kernels only read, and what they change.
fn split<'a, const N: usize, D: SolverKernels<N>>(
    State { bodies, colliders, particles, .. }: &'a mut State<N, D>,
    trajectories: &'a Trajectories<N, D>,
    plan: &'a StepPlan<N>,
) -> (Solids<'a, N, D>, Changing<'a, N>) {
    let Particles {
        velocities,
        shears,
        crowding,
        contact_radii,
        slots,
        radii,
        masses,
        layers,
        masks,
        kinds,
        settings,
        ..
    } = particles;
    let particles = ParticleProperties { slots, radii, masses, layers, masks, kinds, settings };
    (
        Solids { bodies, colliders, trajectories, particles, plan },
        Changing { velocities, shears, crowding, contact_radii },
    )
}

impl<const N: usize, D: SolverKernels<N>> ParticleSolver<N, D> {
    pub(super) fn take_substeps(
        &mut self,
        plan: &StepPlan<N>,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        (manifolds, joints): (Manifolds<'_, N, D>, &JointPlan),
        stats: &mut StepStats,
    ) {
        let StepPlan { substeps, h, census, .. } = *plan;
        let max_deviation = MAX_CLOSING * census.contact_radius * h / plan.stiff_substep;
        let expected = greater(STRAY_SPEED * census.top_speed * h, MIN_STRAY_TRAVEL * census.contact_radius);
        let mut bulk = BulkMotion {
            displacement: census.displacement(h),
            max_deviation: lesser(expected, max_deviation),
        };
        // How much closer any two particles may still come before the lists could miss a contact. It starts
        // negative, so that the first sub-step builds the lists.
        let mut skin_left = -1.0_f32;
        state.particles.history.stray_hits = 0;
        for substep in 0..substeps {
            self.coupling.begin_substep(substep, substeps);
            if substep == 0 {
                self.evict_buried(plan, state);
            }
            if skin_left < 0.0 {
                let (particles, left) = (&mut state.particles, substeps - substep);
                skin_left = self.workspace.rebuild_neighbours(plan.context, particles, left, h, substep == 0);
                if self.workspace.scatter_coincident(state, &self.coupling.trajectories) {
                    skin_left =
                        self.workspace.rebuild_neighbours(plan.context, &mut state.particles, left, h, true);
                }
                stats.particle_sorts += 1;
            }
            if plan.has_water {
                self.find_pressures(plan, state);
            }
            let has_strays = self.apply_forces(plan, state, field, bulk);
            let energy =
                self.job_states[..plan.partition.jobs().len()].iter().map(|job| job.forces.energy).sum();
            if unloading::has_blow_peaked(&mut state.particles.history, energy, h) {
                unloading::soften(&mut state.particles, &self.workspace.overlaps, &census);
            }
            self.workspace.jitter_coincident(&state.particles);
            if plan.needs_coupling {
                self.solve_coupling(plan, state, manifolds, joints);
            }
            let mut findings = Findings::default();
            if has_strays {
                findings = self.workspace.sweep_strays(plan, bulk, state, &self.coupling.trajectories);
            }
            self.move_particles(plan, state, bulk);

            let job_states = &self.job_states[..plan.partition.jobs().len()];
            let bounds = job_states.iter().map(|job_state| job_state.displacement_bounds);
            let displacements = bounds.reduce(DisplacementBounds::merged).expect("there are particles");
            if let Some(Aabb { min, max }) = displacements.aabb() {
                let drift = &mut self.workspace.strays.drift;
                *drift = Aabb { min: math::add(drift.min, min), max: math::add(drift.max, max) };
                bulk.displacement = math::scale(math::add(min, max), 0.5);
            }
            let approach = displacements.max_approach();
            skin_left = if findings.needs_rebuild { -1.0 } else { skin_left - approach };
            bulk.max_deviation = if findings.are_many { max_deviation } else { bulk.max_deviation };
            let history = &mut state.particles.history;
            history.closing_speed = lesser(approach / h, f32::MAX);
            history.stray_hits = history.stray_hits.saturating_add(findings.hits);
        }
    }

    /// Moves the particles that start the step inside a solid to its surface.
    fn evict_buried(&mut self, plan: &StepPlan<N>, state: &mut State<N, D>) {
        let StepPlan { context, partition, .. } = *plan;
        let Workspace { records, displacements, overlaps, clearances, .. } = &mut self.workspace;
        let (solids, Changing { velocities, .. }) = split(state, &self.coupling.trajectories, plan);

        let motions = JobMotions::split(partition, displacements, velocities, overlaps, clearances);
        context.workers.each_with(&mut self.scratches, motions.zip(&mut self.job_states), |scratch, slices| {
            let (motions, JobState { candidates, buried, .. }) = slices;
            let motions = &mut JobMotions { records: records[motions.job.start..].as_chunks().0, ..motions };
            vectorized!(context.simd, simd => solids.find_buried(simd, motions, candidates, scratch, buried));
        });
        for buried in self.job_states[..partition.jobs().len()].iter().flat_map(|job| job.buried.iter()) {
            let surroundings =
                Surroundings { state, trajectories: &self.coupling.trajectories, particle: buried.row };
            if let Some(position) = surroundings.exit(buried) {
                records[buried.row][..N].copy_from_slice(&position);
                state.particles.mark_newly_placed(buried.row);
            }
        }
    }

    /// Gives every particle of water its pressure, and lists the pushes on dynamic bodies.
    fn find_pressures(&mut self, plan: &StepPlan<N>, state: &mut State<N, D>) {
        let StepPlan { context, partition, .. } = *plan;
        let Workspace {
            records,
            extras,
            displacements,
            overlaps,
            clearances,
            neighbours,
            water_records,
            wall_forces,
            ..
        } = &mut self.workspace;
        let (solids, Changing { velocities, contact_radii, .. }) =
            split(state, &self.coupling.trajectories, plan);
        let neighbourhood = Neighbourhood { records, extras, uniform_radius: contact_radii.uniform() };
        let is_mixed = plan.has_grains || neighbourhood.uniform_radius.is_none();
        let pass = DensityPass { neighbourhood, solids: &solids };

        let motions = JobMotions::split(partition, displacements, velocities, overlaps, clearances);
        let outputs = partition.split_rows(water_records).zip(partition.split_blocks(wall_forces));
        let jobs = motions.zip(outputs).zip(neighbours.job_lists.iter().zip(&mut self.job_states));
        context.workers.each_with(&mut self.scratches, jobs, |scratch, slices| {
            let ((motions, (water_records, wall_forces)), (lists, job_state)) = slices;
            let motions = &mut JobMotions { records: records[motions.job.start..].as_chunks().0, ..motions };
            let output = DensityOutput { water_records, wall_forces, pushes: &mut job_state.water_pushes };
            let buffers = (&mut job_state.candidates, scratch);
            vectorized!(context.simd, simd => pass.run(simd, is_mixed, lists, motions, buffers, output));
        });
    }

    /// Gives every particle its new velocity and its displacement, and lists the particles that are about to
    /// touch a dynamic body. Returns whether there are strays.
    fn apply_forces(
        &mut self,
        plan: &StepPlan<N>,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        bulk: BulkMotion<N>,
    ) -> bool {
        let StepPlan { context, partition, h, .. } = *plan;
        let Workspace {
            records,
            extras,
            displacements,
            overlaps,
            clearances,
            neighbours,
            strays,
            water_records,
            wall_forces,
            ..
        } = &mut self.workspace;
        let unit = state.tolerances.unit;
        let (solids, Changing { velocities, shears, crowding, contact_radii }) =
            split(state, &self.coupling.trajectories, plan);
        let neighbourhood = Neighbourhood { records, extras, uniform_radius: contact_radii.uniform() };
        let settings = solids.particles.settings;
        let pass = ForcePass {
            plan,
            field,
            particles: solids.particles,
            neighbourhood,
            water: WaterLaw::new(water_records, plan, settings, unit),
            wall_forces,
            damping_factor: damping_factor(settings.damping, h),
            lone_damping: lone_damping(settings),
            shear_rounder: shear_rounder(plan.census.contact_radius),
            bulk: neighbours.may_collide.then_some(bulk),
        };

        let motions = JobMotions::split(partition, displacements, velocities, overlaps, clearances);
        let outputs = (partition.split_blocks(shears).zip(partition.split_rows(crowding)))
            .zip(partition.split_blocks(&mut strays.marks))
            .map(|((shears, crowding), stray_marks)| ForceOutput { shears, crowding, stray_marks });
        let jobs = motions.zip(outputs).zip(neighbours.job_lists.iter().zip(&mut self.job_states));
        context.workers.each_with(&mut self.scratches, jobs, |scratch, slices| {
            let ((motions, output), (lists, job_state)) = slices;
            let motions = &mut JobMotions { records: records[motions.job.start..].as_chunks().0, ..motions };
            job_state.forces = pass.run(lists, motions, output);
            job_state.lasting_overlap = lesser(job_state.forces.overlap, job_state.lasting_overlap);
            if plan.needs_coupling {
                let lists = (&mut job_state.body_contacts, &mut *job_state.impacts);
                let cache = &mut job_state.candidates;
                vectorized!(context.simd, simd => solids.find_body_contacts(simd, motions, cache, scratch, lists));
            }
        });
        self.job_states[..partition.jobs().len()].iter().any(|job_state| job_state.forces.has_strays)
    }

    /// Solves the contacts with dynamic bodies that the stages before found. This stage is serial.
    fn solve_coupling(
        &mut self,
        plan: &StepPlan<N>,
        state: &mut State<N, D>,
        manifolds: Manifolds<'_, N, D>,
        joints: &JointPlan,
    ) {
        let job_states = &self.job_states[..plan.partition.jobs().len()];
        let contacts = job_states.iter().flat_map(|job_state| job_state.body_contacts.iter());
        self.coupling
            .apply_pushes(state, job_states.iter().flat_map(|job_state| job_state.water_pushes.iter()));
        self.coupling.solve(state, manifolds, joints, contacts, plan.restitution_threshold);
    }

    /// Projects the displacements out of the colliders, and then adds them to the positions.
    fn move_particles(&mut self, plan: &StepPlan<N>, state: &mut State<N, D>, bulk: BulkMotion<N>) {
        let StepPlan { context, partition, h, .. } = *plan;
        let Workspace { records, extras, displacements, overlaps, clearances, strays, .. } =
            &mut self.workspace;
        let (solids, Changing { velocities, shears, crowding, contact_radii }) =
            split(state, &self.coupling.trajectories, plan);
        let pass = PositionPass {
            crowding,
            particles: solids.particles,
            stray_marks: &strays.marks,
            uniform_radius: contact_radii.get(0),
            common_displacement: plan.census.displacement(h),
            growth: GROWTH_RATE * h,
            reference_displacement: bulk.displacement,
        };

        let outputs = (partition.split_rows(records).zip(partition.split_rows(extras)))
            .zip(partition.split_blocks(shears).zip(partition.split_rows(contact_radii.rows_mut())))
            .map(|((records, extras), (shears, contact_radii))| PositionOutput {
                records,
                extras,
                shears,
                contact_radii,
            });
        let motions = JobMotions::split(partition, displacements, velocities, overlaps, clearances);
        let jobs = motions.zip(outputs).zip(&mut self.job_states);
        context.workers.each_with(&mut self.scratches, jobs, |scratch, ((motions, output), job_state)| {
            let JobMotions { job, displacements, overlaps, .. } = motions;
            let mut motions = JobMotions { records: output.records, displacements, overlaps, ..motions };
            let (cache, impacts) = (&mut job_state.candidates, &mut job_state.impacts);
            vectorized!(context.simd, simd => solids.project(simd, &mut motions, cache, scratch, impacts));
            if impacts.len() > MIN_THINNED_IMPACTS.max(2 * job_state.thinned_impacts) {
                Impact::thin_out(impacts, context.dt, solids.particles.settings.impact_speed);
                job_state.thinned_impacts = impacts.len();
            }
            job_state.displacement_bounds = pass.run(context.simd, job, (displacements, overlaps), output);
        });
    }
}
