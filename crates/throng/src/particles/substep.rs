//! The two halves of a sub-step, each of which shares the particles out among the threads.

use throng_exec::vectorized;

use super::{
    Outlook, ParticleSolver, Plan, Workspace,
    advance::{Advance, Advanced, Drift},
    newcomers,
    push::{Forces, Pushed},
    walls::{Flights, Traits, Walls},
};
use crate::{
    narrow::ManifoldKernels,
    solver::{ForceField, damping_factor},
    state::{Particles, State},
};

impl<const N: usize, D: ManifoldKernels<N>> ParticleSolver<N, D> {
    /// Gives every particle its way, and lists those that are about to press on a body.
    pub(super) fn push(&mut self, plan: Plan, state: &mut State<N, D>, field: &ForceField<N>) {
        let (Plan { context, cut, h, stiffness, .. }, friction) = (plan, state.particles.friction);
        let Workspace { records, extras, ways, squeezes, clearances, neighbours, .. } = &mut self.workspace;
        let State { bodies, colliders, particles, .. } = state;
        let Particles { velocities, shears, crowding, radii, sizes, masses, layers, masks, damping, .. } =
            particles;
        let (gravity, attractors, keep, size) =
            (field.gravity, &field.attractors, damping_factor(*damping, h), sizes.common());
        let forces: Forces<'_, N> =
            Forces { h, stiffness, gravity, attractors, friction, keep, masses, size, records, extras };
        let particles = Traits { radii, masses, layers, masks, friction };
        let walls: Walls<'_, N, D> =
            Walls { bodies, colliders, paths: &self.coupling.paths, particles, plan };

        let motions = cut.blocks(velocities).zip(cut.blocks(ways)).zip(cut.blocks(shears));
        let loads = cut.rows(crowding).zip(cut.rows(squeezes)).zip(cut.rows(clearances));
        let jobs = cut.jobs().zip(neighbours.lists.iter().zip(&mut self.outlooks)).zip(motions.zip(loads));
        context.workers.each_with(&mut self.scratches, jobs, |scratch, ((job, (lists, outlook)), (motions, loads))| {
            let (((velocities, ways), shears), ((crowding, squeezes), clearances)) = (motions, loads);
            let mut pushed: Pushed<'_, N> = Pushed { job, velocities, ways, shears, crowding, squeezes };
            vectorized!(context.simd, simd => forces.push(simd, lists, &mut pushed));
            if plan.may_push_bodies {
                let (records, Outlook { survey, touches, .. }) =
                    (records[job.first..].as_chunks().0, outlook);
                let flights: Flights<'_, N> =
                    Flights { job, records, squeezes, ways, velocities, clearances };
                vectorized!(context.simd, simd => walls.find_touches(simd, &flights, (survey, scratch), touches));
            }
        });
    }

    /// Moves every particle as far as the walls let it. `middle` is a guess at the middle of their ways.
    pub(super) fn advance(&mut self, plan: Plan, state: &mut State<N, D>, middle: [f32; N]) -> Drift<N> {
        let (Plan { context, cut, h, .. }, friction) = (plan, state.particles.friction);
        let Workspace { records, extras, ways, squeezes, clearances, .. } = &mut self.workspace;
        let State { bodies, colliders, particles, .. } = state;
        let Particles { velocities, shears, crowding, radii, sizes, masses, layers, masks, .. } = particles;
        let advance: Advance<'_, N> =
            Advance { crowding, masses, radii, size: sizes.get(0), growth: newcomers::GROWTH * h, middle };
        let particles = Traits { radii, masses, layers, masks, friction };
        let walls: Walls<'_, N, D> =
            Walls { bodies, colliders, paths: &self.coupling.paths, particles, plan };

        let shares = (cut.rows(records).zip(cut.rows(extras)))
            .zip(cut.blocks(shears).zip(cut.rows(sizes.rows_mut())))
            .map(|((records, extras), (shears, sizes))| Advanced { records, extras, shears, sizes });
        let motions = cut.blocks(ways).zip(cut.blocks(velocities)).zip(cut.rows(clearances));
        let jobs = cut.jobs().zip(&mut self.outlooks).zip(shares.zip(motions));
        context.workers.each_with(&mut self.scratches, jobs, |scratch, ((job, outlook), (share, motions))| {
            let (((ways, velocities), clearances), squeezes) = (motions, squeezes[job.first..].as_chunks().0);
            let mut flights: Flights<'_, N> =
                Flights { job, records: share.records, squeezes, ways, velocities, clearances };
            vectorized!(context.simd, simd => walls.confine(simd, &mut flights, &mut outlook.survey, scratch));
            outlook.drift = vectorized!(context.simd, simd => advance.run(simd, job, ways, share));
        });
        let drifts = self.outlooks[..cut.jobs().len()].iter().map(|outlook| outlook.drift);
        drifts.reduce(Drift::with).expect("there are particles")
    }
}
