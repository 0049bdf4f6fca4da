//! Continuous collision detection (CCD), the last defence against tunnelling.
//!
//! Speculative contacts stop a body that moves as predicted. This stage runs after the bodies have moved, and
//! catches the rest: a body whose path crossed a solid is *held back* where it first touched that solid, and
//! rides along with it for the rest of the step. The body keeps its velocity, so that the next step's contact
//! deals the blow.
//!
//! *Ground* is any solid that the stage cannot move: a static, a kinematic or a sleeping one.
//!
//! | File | Job |
//! |---|---|
//! | `mod.rs` | the order of the work |
//! | `suspects.rs` | choosing the few colliders that need a sweep |
//! | `obstacles.rs`, `box_filter.rs` | finding the solids along their paths |
//! | `path.rs` | how a body got from its starting pose to its final one |
//! | `sweep.rs` | whether two colliders met, and where that leaves the body |
//! | `time_of_impact.rs` | conservative advancement of two shapes along their paths |
//! | `hold_back.rs` | moving a body back, without putting it beyond other ground |
//! | `passage.rs` | the same paths, for swept triggers |

mod box_filter;
mod hold_back;
mod obstacles;
mod passage;
mod path;
mod suspects;
mod sweep;
mod time_of_impact;

use throng_exec::{List, Workers, grow_to};

pub(crate) use self::passage::Passages;
use self::{
    obstacles::Obstacles,
    path::{Path, Starts},
    suspects::{Suspects, turns_fast},
    sweep::{Impact, Sweeper},
    time_of_impact::MovingShape,
};
use crate::{
    base::{StepContext, StepStats},
    broad::{PredictedMotion, Predictions},
    math::vector64::{between, normalize},
    narrow::NarrowPhase,
    solver::{ForceField, Solution, SolverKernels},
    state::{ColliderProxy, SolverSet, State},
};

const SUSPECTS_PER_JOB: usize = 16;
const IMPACTS_PER_JOB: usize = 4;

/// The number of suspects varies widely from step to step. So that a warm step allocates nothing, the lists
/// keep room for one in this many colliders.
const COLLIDERS_PER_SPARE: usize = 16;

/// A body that is held back may hold up one that follows it, and that one another. A queue is followed this
/// far in one step.
const MAX_QUEUE_LENGTH: usize = 32;

/// A body that has been held back this many times in a step is caught between others, and would only go to
/// and fro. It still gives way to a far heavier body, as a queue settles from that end.
const MAX_HOLDS: u8 = 3;

#[derive(Default)]
pub(crate) struct ContinuousCollision<const N: usize, D: SolverKernels<N>> {
    starts: Starts<N, D>,
    suspects: Suspects<N>,
    obstacles: Obstacles<N>,
    job_impacts: Vec<List<Impact<N, D>>>,
    impacts: List<Impact<N, D>>,
    /// The slots of the sleeping bodies that are about to be struck, with repeats.
    struck_sleepers: Vec<u32>,
    /// The slots of the jointed bodies that this step has held back, with repeats.
    pub held_jointed: List<u32>,
}

impl<const N: usize, D: SolverKernels<N>> ContinuousCollision<N, D> {
    /// Whether a step of `dt` seconds can move a solid through another.
    fn is_needed(state: &State<N, D>, dt: f32) -> bool {
        state.colliders.role_counts.dynamic_solids > 0 && dt > 0.0
    }

    /// Wakes the sleepers that a fast-turning kinematic solid is about to strike, and returns whether there
    /// were any. Speculative contacts cannot follow such a solid round its arc, and by the time of the sweeps
    /// it is too late to wake a body.
    pub fn wake_struck(&mut self, state: &mut State<N, D>, predictions: &Predictions<N>, dt: f32) -> bool {
        if state.bodies.sets.rows(SolverSet::Sleeping).is_empty() {
            return false;
        }
        let sweeper = Sweeper::new(state, &self.starts, &[], dt);
        for (row, motion) in moving(predictions).iter().enumerate() {
            let is_solid = || state.colliders.proxies[row].has(ColliderProxy::<N>::SOLID);
            if !motion.body_ref().is_dynamic() && is_solid() && turns_fast(state, motion, dt) {
                let path = Path::predicted(&state.bodies, motion.body_ref().row(), dt);
                let blade = MovingShape::new(&state.colliders, row, path);
                obstacles::for_each_resting(state, &blade.corridor(), |other| {
                    let body = state.colliders.owners[other];
                    if state.bodies.pool[body].asleep && sweeper.strikes(&blade, other) {
                        self.struck_sleepers.push(body);
                    }
                });
            }
        }
        let any = !self.struck_sleepers.is_empty();
        self.struck_sleepers.sort_unstable();
        self.struck_sleepers.drain(..).for_each(|body| state.wake(body));
        any
    }

    /// Notes how the bodies start the step, and which of them have a contact with ground.
    pub fn note_starts(
        &mut self,
        context: StepContext,
        state: &State<N, D>,
        narrow_phase: &NarrowPhase<N, D>,
    ) {
        if Self::is_needed(state, context.dt) {
            self.starts.note(context.workers, &state.bodies);
            self.suspects.note_ground_contacts(state, narrow_phase, context.dt);
        }
    }

    /// Holds back each body that has passed through a solid. The colliders' proxies and boxes must still be
    /// as the broad phase saw them.
    pub fn stop_tunnelling(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        predictions: &Predictions<N>,
        solution: Option<Solution<'_, N, D>>,
        stats: &mut StepStats,
    ) {
        let StepContext { workers, dt, .. } = context;
        self.held_jointed.clear();
        if !Self::is_needed(state, dt) {
            return;
        }
        let Self { starts, suspects, obstacles, job_impacts, impacts, held_jointed, .. } = self;
        if state.joints.moving_count() > 0 {
            held_jointed.reserve_for(state.joints.moving_count());
        }
        suspects.find(context, state, starts, moving(predictions));
        obstacles.gather(context, &Sweeper::new(state, starts, &[], dt), moving(predictions), suspects);
        stats.paths_checked = suspects.all.len();

        let sweeper = Sweeper::new(state, starts, &suspects.exits, dt);
        let spare = moving(predictions).len() / COLLIDERS_PER_SPARE;
        grow_to(job_impacts, spare / SUSPECTS_PER_JOB + 1);
        in_jobs(workers, job_impacts, &suspects.all, |&suspect, found| {
            sweeper.find_impacts(obstacles, suspect, found)
        });
        impacts.reserve_for(spare.max(impacts.len()));
        collect(job_impacts, impacts);

        for place_in_queue in 0..MAX_QUEUE_LENGTH {
            // Each body is held back by the earliest impact of any of its colliders.
            impacts.retain(|impact| {
                impact.is_driven() || impact.is_carried || starts.holds(impact.body) < MAX_HOLDS
            });
            impacts.sort_unstable_by(|a, b| a.body.cmp(&b.body).then(a.compare(b)));
            impacts.dedup_by_key(|impact| impact.body);
            // Ground is never held back, so no body's detour depends on another's.
            let (sweeper, jobs) =
                (Sweeper::new(state, starts, &suspects.exits, dt), impacts.chunks_mut(IMPACTS_PER_JOB));
            workers.for_items(jobs.len(), 1).each(jobs, |impacts| {
                for impact in impacts {
                    let end = sweeper.clear_of_ground(obstacles, impact);
                    impact.wall =
                        normalize(between(impact.detour.end.center, end.center)).unwrap_or(impact.wall);
                    impact.detour.end = end;
                }
            });
            for impact in impacts.iter() {
                let flew_freely =
                    place_in_queue == 0 && !solution.is_some_and(|solution| solution.includes(impact.body));
                hold_back::move_back(state, starts, field, impact, flew_freely, dt);
                held_jointed
                    .extend(Some(state.bodies.slots[impact.body]).filter(|&body| state.joints.has_any(body)));
            }

            if impacts.is_empty() || place_in_queue + 1 == MAX_QUEUE_LENGTH {
                break;
            }

            // The held bodies have new paths, on which they may meet other dynamic bodies.
            let sweeper = Sweeper::new(state, starts, &suspects.exits, dt);
            for row in impacts.iter().flat_map(|impact| sweeper.solids_of(state.bodies.slots[impact.body])) {
                obstacles.note_detour(&sweeper, row);
            }
            let pushed = impacts.iter().filter(|impact| impact.pusher.is_some());
            let pushed = pushed.flat_map(|impact| sweeper.solids_of(state.bodies.slots[impact.body]));
            obstacles.look_ahead(context, &sweeper, moving(predictions), suspects, pushed);
            in_jobs(workers, job_impacts, impacts, |impact, found| {
                for row in sweeper.solids_of(sweeper.state.bodies.slots[impact.body]) {
                    // A slow body that has only given way may be squeezed among its equals.
                    let (held, meets_all) =
                        (sweeper.shape(row), impact.is_driven() || suspects.is_stray(row));
                    obstacles.for_each_dynamic(&held.corridor(), |other, _| {
                        if meets_all || sweeper.outweighs(other, row) {
                            found.extend(sweeper.impact_in_queue(&held, other));
                        }
                    });
                }
            });
            collect(job_impacts, impacts);
        }
    }
}

/// Shares the `items` among the workers, and lets `sweep` add the impacts of each to its job's list.
fn in_jobs<T: Sync, I: Send>(
    workers: Workers,
    lists: &mut Vec<List<I>>,
    items: &[T],
    sweep: impl Fn(&T, &mut List<I>) + Sync,
) {
    // A few items are spread over the lists that there are, as each sweep takes microseconds.
    let jobs = items.chunks(items.len().div_ceil(lists.len()).clamp(IMPACTS_PER_JOB, SUSPECTS_PER_JOB));
    grow_to(lists, jobs.len());
    for list in lists.iter_mut() {
        list.clear();
        list.reserve_for(SUSPECTS_PER_JOB);
    }
    workers.for_items(jobs.len(), 1).each(lists.iter_mut().zip(jobs), |(list, items)| {
        items.iter().for_each(|item| sweep(item, list));
    });
}

/// Replaces `all` with the items of the `lists`.
fn collect<I: Copy>(lists: &[List<I>], all: &mut List<I>) {
    all.clear();
    lists.iter().for_each(|list| all.extend_from_slice(list));
    all.fit_capacity();
}

/// The motions of the moving colliders, without the placeholder for the resting ones.
fn moving<const N: usize>(predictions: &Predictions<N>) -> &[PredictedMotion<N>] {
    predictions.motions().split_last().expect("there is a placeholder").1
}
