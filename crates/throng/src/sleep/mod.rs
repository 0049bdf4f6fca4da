//! Putting islands to sleep. An *island* is a set of moving bodies that are connected by contacts and joints,
//! and it sleeps once all of its bodies have been still for long enough, and none is accelerating
//! (`acceleration.rs`).
//!
//! The integrator times how long each body has been still (`solver/integrate/sleep_timer.rs`). Sleeping
//! islands are kept in the state, which also wakes them (`state/sleep.rs`).

mod acceleration;

use throng_exec::{List, Scratch};

use crate::{
    geometry::Geometry,
    joint::Reading,
    math::union_find::find_root,
    state::{Contact, ContactStatus, NONE, SolverSet, State},
};

/// How long every body of an island must have been still, in seconds.
const TIME_TO_SLEEP: f32 = 0.5;

/// The time between searches for islands, in seconds. A pile that is only partly still would otherwise be
/// searched in every step.
const SEARCH_INTERVAL: f32 = 0.125;

#[derive(Default)]
pub(crate) struct Islands {
    /// A union-find forest over the moving rows. The root of an island is its lowest row.
    parents: Scratch<u32>,
    /// For each root, whether its island may sleep.
    can_sleep: Scratch<bool>,
    /// The slots of the bodies that this step puts to sleep.
    falling_asleep: List<u32>,
}

impl Islands {
    /// Builds the islands, and puts to sleep those in which every body has been still for [`TIME_TO_SLEEP`].
    pub fn update_sleep<const N: usize, D: Geometry<N>>(&mut self, state: &mut State<N, D>, dt: f32) {
        state.sleepers.since_search += dt;
        if !state.sleepers.allowed || state.sleepers.since_search < SEARCH_INTERVAL {
            return;
        }
        let moving = state.bodies.sets.rows(SolverSet::Moving).len();
        let can_sleep = self.can_sleep.room(moving);
        for row in 0..moving {
            let (hot, lane) = state.bodies.hot(row);
            let sleep_time = hot.sleep_time.get(lane);
            let is_at_rest = sleep_time > 0.0 && !acceleration::sample(state, row);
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

        let parents = self.parents.room(moving);
        for row in 0..moving {
            parents[row] = row as u32;
        }
        for (row, setup) in state.joints.setups[..state.joints.moving_count()].iter().enumerate() {
            let rows =
                setup.bodies.map(|body| if body == NONE { moving } else { state.bodies.pool.row(body) });
            let [a, b] = moving_rows(rows, moving).map(|row| find_root(parents, row));
            parents[a.max(b)] = a.min(b) as u32;
            can_sleep[a.min(b)] = can_sleep[a] && can_sleep[b] && !Reading::is_motor_running(state, row);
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

        self.falling_asleep.clear();
        for row in 0..moving {
            let island = find_root(parents, row);
            if can_sleep[island] {
                sleepers.join(bodies.slots[row], bodies.slots[island]);
                self.falling_asleep.push(bodies.slots[row]);
            }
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
        self.falling_asleep.iter().for_each(|&body| state.put_to_sleep(body));
    }
}

/// The rows of a constraint's bodies, lower first. A body beyond the `moving` rows joins no island, so the
/// other body stands in for it.
fn moving_rows([a, b]: [usize; 2], moving: usize) -> [usize; 2] {
    [a.min(b), if a.max(b) < moving { a.max(b) } else { a.min(b) }]
}
