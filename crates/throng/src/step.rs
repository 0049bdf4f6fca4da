//! The stages of a step, in order. `docs/architecture.md` describes each under the same name.
//!
//! `stage!(stats.name, work)` adds the time that `work` takes to that field of
//! [`StepTimes`](crate::StepTimes).

use crate::{
    base::{Error, StepContext, stage},
    pipeline::{Pipeline, Stages, character_work, collider_work, particle_work, sized_for, solver_work},
    solver::SolverKernels,
    state::{SolverSet, State},
    triggers::OverlapKernels,
};

impl<const N: usize, D: SolverKernels<N> + OverlapKernels<N>> Pipeline<N, D> {
    pub fn step(&mut self, state: &mut State<N, D>, dt: f32, times_stages: bool) -> Result<(), Error> {
        self.run(state, dt, times_stages, Self::run_stages)
    }

    fn run_stages(
        &mut self,
        stages: &mut Stages<N, D>,
        all: StepContext,
        state: &mut State<N, D>,
    ) -> Result<(), Error> {
        let Self { broad_phases, field, integrator, stats, .. } = self;
        let [broad_phase, trigger_broad_phase] = broad_phases;
        let Stages {
            predictions,
            sorted_pairs,
            narrow_phase,
            joints,
            efforts,
            solver,
            direct,
            mender,
            exact_solver,
            ccd,
            characters,
            targeted,
            particles,
            triggers,
            islands,
            ..
        } = stages;
        let context = sized_for(all, solver_work(state));
        let StepContext { workers, dt, .. } = context;

        // Stages 1 to 4 only draft the new contacts, so that the old ones stand if a search fails. An island
        // that they wake brings pairs of its own, so they repeat until none wakes.
        state.head_for_targets(dt, targeted);
        characters.begin_step();
        let searched = loop {
            state.restore_woken_contacts();
            stage!(stats.characters, characters.steer(state, field, dt));
            if state.colliders.role_counts.dynamic_solids == 0 {
                // Nothing can collide, so the draft is empty.
                state.contacts.draft(0);
                break Ok(());
            }

            // 1. Bounds.
            stage!(stats.bounds, {
                predictions.update(context, state);
                characters.stretch_bounds(state);
            });

            // 2. Broad phase.
            let limit = broad_phase.pair_limit;
            let State { bodies, colliders, contacts, .. } = &*state;
            let found = stage!(
                stats.pairs,
                broad_phase.find(workers, bodies, colliders, contacts.now().len(), stats)
            );

            // 3. Sort.
            let sorted = stage!(
                stats.events,
                found.and_then(|found| sorted_pairs.sort(context, state, &predictions.rods, found, limit))
            );
            let pairs = match sorted {
                Ok(pairs) => stage!(stats.characters, characters.sift(state, pairs)),
                Err(error) => break Err(error),
            };
            stats.shape_tests += pairs.len();

            // 4. Narrow phase.
            stage!(stats.shapes, narrow_phase.collide(context, state, pairs, predictions));
            if !(narrow_phase.wake_touched(state) | characters.wake_reached(state))
                && !stage!(stats.tunnelling, ccd.wake_struck(state, predictions, dt))
            {
                break Ok(());
            }
        };
        searched.inspect_err(|_| {
            characters.abandon(state);
            state.turn_back_from_targets(targeted);
        })?;
        state.contacts.commit_draft();
        stage!(stats.shapes, narrow_phase.keep_manifolds(context, state));
        stats.contacts = stage!(stats.shapes, narrow_phase.find_ground_contacts(workers, state));
        stats.moving_bodies = state.bodies.sets.rows(SolverSet::Moving).len();
        stats.moving_colliders = state.colliders.sets.rows(SolverSet::Moving).len();

        // 5. Starting poses. Stages 9 to 13 follow the bodies' paths, and need to know how those began.
        let trigger_context = sized_for(context, collider_work(state));
        stage!(stats.tunnelling, ccd.note_starts(context, state, narrow_phase));
        stage!(stats.bounds, triggers.sweeps.note_starts(trigger_context.workers, state, dt));
        stage!(stats.particles, particles.note_starts(state));

        // 6. Ghost contacts.
        stats.contacts -= stage!(stats.shapes, narrow_phase.drop_ghost_contacts(state));

        // 7. Solve. An island that soft contacts turn out to get wrong is solved again, exactly.
        stage!(stats.solve, {
            joints.update(context, state, narrow_phase.manifolds(state).constraints);
            joints.note_walls(state, narrow_phase.ground_contacts(), narrow_phase.manifolds(state));
            let (constraints, contacts) = narrow_phase.constraints_mut(state);
            let plan = efforts.choose(context, state, constraints, joints);
            let direct = &mut direct.start_step(all.workers, dt);
            solver.solve(context, state, field, (constraints, contacts), (joints, direct), plan);
            efforts.reconsider(context, state, constraints, joints);
            let islands = efforts.exact_islands();
            exact_solver.solve(all, state, field, (constraints, &joints.constraints), islands, solver, stats);
            solver.store_joints(workers, state, joints);
        });
        stats.joints = joints.constraints.len();
        let manifolds = narrow_phase.manifolds(state);
        let solution = solver.solution();

        // 8. Integrate.
        stage!(stats.integrate, {
            integrator.integrate(context, state, field, solution);
            direct.store(state, joints, dt, stats);
            exact_solver.place_bodies(state);
            state.reach_targets(targeted);
        });

        // 9. Continuous collision.
        stage!(stats.tunnelling, ccd.stop_tunnelling(context, state, field, predictions, solution, stats));

        // 10. Characters.
        stage!(stats.characters, characters.advance(sized_for(all, character_work(state)), state, stats));

        // 11. Particles.
        let particle_context = sized_for(all, particle_work(state));
        stage!(stats.particles, particles.run(particle_context, state, field, manifolds, joints, stats));

        // 12. Mend.
        stage!(stats.solve, {
            [&ccd.held_jointed[..], &characters.jointed, particles.pushed()]
                .into_iter()
                .for_each(|bodies| joints.note_moved(state, bodies));
            exact_solver.open_joints().for_each(|row| joints.note_torn(row));
            mender.mend(all, state, joints, stats);
        });

        // 13. Triggers. They push nothing, so the step goes on to its end even if they fail.
        let limit = trigger_broad_phase.pair_limit;
        let outcome =
            stage!(stats.particles, particles.find_overlaps(context, state, &triggers.sweeps, limit))
                .and_then(|()| triggers.update(trigger_context, trigger_broad_phase, state, stats))
                .map(|()| {
                    stage!(stats.particles, particles.triggers.publish(state, &triggers.sweeps));
                    triggers.sweeps.stop_shots(state);
                });

        // 14. Sleep.
        stage!(stats.sleep, {
            exact_solver.add_new_contacts(state);
            characters.publish(state);
            if state.colliders.has_general {
                state.contacts.link_to_earlier_touches();
            }
            state.rest_at_targets(targeted);
            state.break_joints(&joints.breakable);
            particles.wake_bodies(state);
            islands.update_sleep(state, field, particles, dt);
            if outcome.is_ok() { state.end_step() } else { state.end_step_with_stale_overlaps() }
        });
        stats.sleeping_bodies = state.bodies.sets.rows(SolverSet::Sleeping).len();
        outcome
    }
}
