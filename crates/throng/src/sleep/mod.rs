//! Putting islands to sleep. An *island* is a set of moving bodies and particles that are connected by
//! contacts and joints, and it sleeps once all of them have been still for long enough, and none is
//! accelerating (`acceleration.rs`).
//!
//! The integrator times how long each body has been still (`solver/integrate/sleep_timer.rs`). Sleeping
//! islands are kept in the state, which also wakes them (`state/sleep.rs`).

mod acceleration;

use throng_exec::{List, Scratch};

use crate::{
    joint::Reading,
    math::union_find::find_root,
    particles::ParticleSolver,
    solver::{ForceField, SolverKernels},
    state::{Contact, ContactStatus, NONE, Particles, SolverSet, State},
};

/// How long every body of an island must have been still, in seconds.
const TIME_TO_SLEEP: f32 = 0.5;

/// The time between searches for islands, in seconds. A pile that is only partly still would otherwise be
/// searched in every step.
const SEARCH_INTERVAL: f32 = 0.125;

/// One search puts islands to sleep until they have this many bodies, or one in the second number of all that
/// are moving or asleep. That is about as much work as the rest of the step, and the others wait for the next
/// search.
const MIN_BUDGET: usize = 16_384;
const BODIES_PER_BUDGET: usize = 32;

#[derive(Default)]
pub(crate) struct Islands {
    /// A union-find forest over the rows of the moving bodies, followed by those of the active particles. The
    /// root of an island is its lowest row.
    parents: Scratch<u32>,
    /// For each root, whether its island may sleep.
    can_sleep: Scratch<bool>,
    /// Scratch for [`keep_to_budget`] and [`put_particles_to_sleep`].
    rings: Scratch<u32>,
    /// The slots of the bodies that this step puts to sleep.
    falling_asleep: List<u32>,
}

impl Islands {
    /// Builds the islands, and puts to sleep those in which every body has been still for [`TIME_TO_SLEEP`].
    pub fn update_sleep<const N: usize, D: SolverKernels<N>>(
        &mut self,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        particles: &ParticleSolver<N, D>,
        dt: f32,
    ) {
        state.sleepers.since_search += dt;
        if !state.sleepers.allowed || state.sleepers.since_search < SEARCH_INTERVAL {
            return;
        }
        let moving = state.bodies.sets.rows(SolverSet::Moving).len();
        let count = moving + state.particles.active_len;
        let can_sleep = self.can_sleep.room(count);
        if count > moving {
            // Making room now keeps the step in which a particle first comes to rest from allocating.
            self.parents.room(count);
            self.rings.room(moving);
            particles.time_stillness(
                state,
                state.sleepers.since_search,
                TIME_TO_SLEEP,
                &mut can_sleep[moving..],
            );
        }
        for row in 0..moving {
            let (hot, lane) = state.bodies.hot(row);
            let sleep_time = hot.sleep_time.get(lane);
            let is_at_rest = sleep_time > 0.0 && !acceleration::sample(state, field, row);
            let body = state.bodies.slots[row];
            can_sleep[row] = is_at_rest
                && sleep_time >= TIME_TO_SLEEP
                && state.bodies.pool[body].can_sleep
                && !state.has_target(body);
        }
        state.sleepers.since_search = 0.0;
        if !can_sleep.contains(&true) {
            return;
        }

        let parents = self.parents.room(count);
        for row in 0..count {
            parents[row] = row as u32;
        }
        for (row, setup) in state.joints.setups[..state.joints.moving_count()].iter().enumerate() {
            let rows =
                setup.bodies.map(|body| if body == NONE { moving } else { state.bodies.pool.row(body) });
            let [a, b] = moving_rows(rows, moving).map(|row| find_root(parents, row));
            parents[a.max(b)] = a.min(b) as u32;
            can_sleep[a.min(b)] = can_sleep[a] && can_sleep[b] && !Reading::is_motor_running(state, row);
        }

        if count > moving {
            join_particles(state, particles, parents, can_sleep);
        }

        let State { bodies, colliders, contacts, sleepers, .. } = state;
        let rows_of = |contact: &Contact<N, D>| -> [usize; 2] {
            moving_rows(contact.key.slots().map(|slot| bodies.pool.row(colliders.pool[slot].body)), moving)
        };
        for contact in contacts.now().iter().filter(|contact| contact.status >= ContactStatus::Speculative) {
            let [a, b] = rows_of(contact).map(|row| find_root(parents, row));
            parents[a.max(b)] = a.min(b) as u32;
            // A contact that has only just begun keeps its island awake, or it would be reported as an enter
            // and as a stay. So does a conveyor, however slow.
            let is_conveyed =
                contact.key.slots().iter().any(|&slot| colliders.surfaces.get(slot).velocity != [0.0; N]);
            can_sleep[a.min(b)] =
                can_sleep[a] & can_sleep[b] & (contact.was_touching() & !is_conveyed | !contact.touches());
        }

        let budget = MIN_BUDGET.max(bodies.sets.rows(SolverSet::Sleeping).end / BODIES_PER_BUDGET);
        if moving > budget {
            keep_to_budget(parents, can_sleep, self.rings.room(moving), budget);
        }
        self.falling_asleep.clear();
        for row in 0..moving {
            let island = find_root(parents, row);
            if can_sleep[island] {
                sleepers.join(bodies.slots[row], bodies.slots[island]);
                self.falling_asleep.push(bodies.slots[row]);
            }
        }
        if count > moving {
            put_particles_to_sleep(&mut state.particles, parents, can_sleep, &mut self.rings);
        }
        if self.falling_asleep.is_empty() {
            return;
        }
        for pair in contacts.now_mut().chunk_by_mut(Contact::is_of_same_pair) {
            let (summary, [row, _]) = (Contact::summary(pair), rows_of(&pair[0]));
            if !summary.touches() || !can_sleep[find_root(parents, row)] {
                continue;
            }
            for contact in pair.iter_mut().filter(|contact| contact.touches()) {
                // Only the summary counts as having touched before, so that the pair is reported once.
                let other = Contact { previous_status: ContactStatus::Separated, ..*contact };
                let kept = if contact.key == summary.key { summary } else { other };
                sleepers.keep(bodies.slots[row], Contact { approach_speed: 0.0, ..kept });
                contact.history.fall_asleep();
            }
        }
        self.falling_asleep.fit_capacity();
        state.put_to_sleep(&self.falling_asleep);
    }
}

/// Keeps awake the islands that come after the first `budget` bodies that can sleep, counted from the last
/// row. `sizes` has room for each moving body.
fn keep_to_budget(parents: &mut [u32], can_sleep: &mut [bool], sizes: &mut [u32], mut budget: usize) {
    sizes.fill(0);
    (0..sizes.len()).for_each(|row| sizes[find_root(parents, row)] += 1);
    for (can_sleep, &size) in can_sleep.iter_mut().zip(&*sizes).rev() {
        *can_sleep &= budget > 0;
        budget = budget.saturating_sub(if *can_sleep { size as usize } else { 0 });
    }
}

/// Joins the active particles to those that they touch, and to the bodies. Their items end the forest.
fn join_particles<const N: usize, D: SolverKernels<N>>(
    state: &State<N, D>,
    solver: &ParticleSolver<N, D>,
    parents: &mut [u32],
    can_sleep: &mut [bool],
) {
    let first = parents.len() - state.particles.active_len;
    let has_still_particles = can_sleep[first..].contains(&true);
    let mut join = |a: usize, b: usize| {
        let [a, b] = [a, b].map(|item| find_root(parents, item));
        parents[a.max(b)] = a.min(b) as u32;
        can_sleep[a.min(b)] = can_sleep[a] & can_sleep[b];
    };
    if has_still_particles {
        solver.for_each_link(state, |a, b| join(first + a, first + b));
    }
    ParticleSolver::for_each_touch(state, |body, particle| join(body, first + particle));
}

/// Puts to sleep the particles whose islands may. Their items end the forest.
fn put_particles_to_sleep<const N: usize>(
    particles: &mut Particles<N>,
    parents: &mut [u32],
    can_sleep: &[bool],
    rings: &mut Scratch<u32>,
) {
    let first = parents.len() - particles.active_len;
    let sleeping_before = particles.sleeping_count;
    // For each island whose root is a body, the slot of its first particle.
    let rings = rings.room(first);
    rings.fill(NONE);
    for row in 0..particles.active_len {
        let island = find_root(parents, first + row);
        if can_sleep[island] {
            if island < first && rings[island] == NONE {
                rings[island] = particles.slots[row];
            }
            let root = if island < first { rings[island] } else { particles.slots[island - first] };
            particles.put_to_sleep(row, root);
        }
    }
    if particles.sleeping_count > sleeping_before {
        particles.retire_sleepers();
    }
}

/// The rows of a constraint's bodies, lower first. A body beyond the `moving` rows joins no island, so the
/// other body stands in for it.
fn moving_rows([a, b]: [usize; 2], moving: usize) -> [usize; 2] {
    [a.min(b), if a.max(b) < moving { a.max(b) } else { a.min(b) }]
}
