//! Continuous collision detection (CCD), the last defence against tunnelling.
//!
//! Speculative contacts stop most fast bodies. This stage runs after the bodies have moved, and catches the
//! rest: a body whose path crossed a solid is moved back to its time of impact. The body keeps its velocity,
//! so that the next step's contact resolves the collision.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | the stage's loop, and moving the bodies back |
//! | `sweep.rs` | deciding whether a collider needs a sweep, and against which solids |
//! | `time_of_impact.rs` | the sweep itself |

mod sweep;
mod time_of_impact;

use throng_exec::{List, grow_to};

use self::sweep::{Impact, SweepResults, is_clearly_slow};
use crate::{
    base::{StepContext, StepStats},
    broad::{BodyRef, Predictions},
    math,
    narrow::{Manifold, ManifoldKernels, Manifolds},
    solver::{Solution, SolverKernels},
    state::{SolverSet, State},
};

const COLLIDERS_PER_JOB: usize = 512;

#[derive(Default)]
pub(crate) struct ContinuousCollision<const N: usize> {
    /// For each moving body's row, the normal that leads out of a resting solid in which the body started
    /// the step deeply embedded. It is zero if there is no such solid.
    exit_normals: List<[f32; N]>,
    job_results: Vec<SweepResults<N>>,
    /// The impacts of all jobs.
    impacts: List<Impact<N>>,
}

impl<const N: usize> ContinuousCollision<N> {
    /// Whether a step of `dt` seconds can move a solid through another.
    fn is_needed<D: ManifoldKernels<N>>(state: &State<N, D>, dt: f32) -> bool {
        state.colliders.role_counts.dynamic_solids > 0 && dt > 0.0
    }

    /// Notes the exit normal of each body that starts the step deep inside a resting solid. Such a body can
    /// be pressed through the solid at any speed, so its path is checked however short it is.
    pub fn note_deep_contacts<D: ManifoldKernels<N>>(
        &mut self,
        state: &State<N, D>,
        Manifolds { constraints, manifolds }: Manifolds<'_, N, D>,
        dt: f32,
    ) {
        if !Self::is_needed(state, dt) {
            return;
        }
        let moving_count = state.bodies.sets.rows(SolverSet::Moving).len();
        self.exit_normals.clear();
        self.exit_normals.reserve_for(moving_count);
        self.exit_normals.resize(moving_count, [0.0; N]);
        for (constraint, manifold) in constraints.iter().zip(manifolds) {
            if constraint.is_deep() && constraint.body_refs.contains(&BodyRef::RESTING) {
                // The normal points from the first body to the second.
                let [a, b] = constraint.body_refs;
                let (body, sign) = if a == BodyRef::RESTING { (b, 1.0_f32) } else { (a, -1.0) };
                self.exit_normals[body.row()] = math::scale(manifold.normal(), sign);
            }
        }
    }

    /// Moves each body that has passed through a solid back to where it first met that solid. The colliders'
    /// proxies must still be where the step started.
    pub fn stop_tunnelling<D: SolverKernels<N>>(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        predictions: &Predictions<N>,
        solution: Option<Solution<'_, N, D>>,
        stats: &mut StepStats,
    ) {
        if !Self::is_needed(state, context.dt) {
            return;
        }
        // The last motion is a placeholder for the resting colliders.
        let motions = predictions.motions();
        let jobs = motions[..motions.len() - 1].chunks(COLLIDERS_PER_JOB);
        let job_results = grow_to(&mut self.job_results, jobs.len());
        context.workers.each(job_results.iter_mut().zip(jobs).enumerate(), |(job, (results, motions))| {
            results.impacts.clear();
            results.paths_checked = 0;
            let rows = job * COLLIDERS_PER_JOB..;
            for (row, motion) in rows.zip(motions).filter(|(_, motion)| motion.body_ref().is_dynamic()) {
                let body_row = motion.body_ref().row();
                let exit_normal = self.exit_normals[body_row];
                if exit_normal != [0.0; N] || !is_clearly_slow(state, row, motion) {
                    let had_contact = solution.is_some_and(|solution| solution.includes(body_row));
                    results.check_collider(state, row, motion, exit_normal, had_contact, context.dt);
                }
            }
            results.impacts.fit_capacity();
        });

        self.impacts.clear();
        for results in job_results.iter() {
            self.impacts.extend_from_slice(&results.impacts);
        }
        self.impacts.fit_capacity();
        stats.paths_checked = job_results.iter().map(|results| results.paths_checked).sum();
        self.move_bodies_back(state, context.dt);
        // Bullets may have built the query tree, and bodies have moved since.
        state.query_tree.reset();
    }

    /// Moves each body back to the earliest impact of any of its colliders.
    fn move_bodies_back<D: ManifoldKernels<N>>(&mut self, state: &mut State<N, D>, dt: f32) {
        // Adding zero clears the sign of a zero, on which no result may depend. The fractions are not
        // negative, so their bits sort in the same order as their values.
        let bits = |x: f32| (x + 0.0).to_bits();
        self.impacts
            .sort_unstable_by_key(|impact| (impact.body, bits(impact.fraction), impact.position.map(bits)));
        self.impacts.dedup_by_key(|impact| impact.body);

        for &Impact { body, fraction, position } in self.impacts.iter() {
            let row = state.bodies.pool.row(body);
            let (cold, lane) = state.bodies.cold(row);
            // The velocity that gravity added after the impact is removed, or each bounce would gain energy.
            let excess = math::scale(state.gravity, cold.gravity_scale.get(lane) * (1.0 - fraction) * dt);
            let (hot, lane) = state.bodies.hot_mut(row);
            let velocity = math::sub(hot.velocity.get(lane), excess);
            hot.set_position(lane, position);
            if velocity.iter().all(|component| component.is_finite()) {
                hot.velocity.set(lane, velocity);
            }
        }
    }
}
