//! Finding the islands, bodies joined by contacts, that have been still for long enough to sleep.

use throng_exec::{List, Scratch};

use crate::{
    geometry::Geometry,
    state::{Contact, ContactStatus, SolverSet, State, pair_key},
};

/// How long every body of an island must have been still, in seconds.
const TIME_TO_SLEEP: f32 = 0.5;

/// A pile that is only partly still would otherwise be searched in every step. In seconds.
const SEARCH_INTERVAL: f32 = 0.125;

#[derive(Default)]
pub(crate) struct Islands {
    /// A union-find forest over the moving rows. The root of an island is its lowest row.
    parents: Scratch<u32>,
    /// For a root, whether its island may sleep.
    is_drowsy: Scratch<bool>,
    sleepers: List<u32>,
}

impl Islands {
    pub fn update_sleep<const N: usize, D: Geometry<N>>(&mut self, state: &mut State<N, D>, dt: f32) {
        state.sleepers.since_search += dt;
        if !state.sleepers.allowed || state.sleepers.since_search < SEARCH_INTERVAL {
            return;
        }
        state.sleepers.since_search = 0.0;
        let State { bodies, colliders, contacts, sleepers, .. } = state;
        let moving: usize = bodies.sets.rows(SolverSet::Moving).len();
        let is_still = |row: usize| -> bool {
            let (hot, lane) = bodies.hot(row);
            hot.sleep_time.get(lane) >= TIME_TO_SLEEP
        };
        if !(0..moving).any(is_still) {
            return;
        }
        let (parents, is_drowsy): (&mut [u32], &mut [bool]) =
            (self.parents.room(moving), self.is_drowsy.room(moving));
        for row in 0..moving {
            (parents[row], is_drowsy[row]) = (row as u32, is_still(row));
        }
        // A static body stands in for the other of its contact.
        let rows_of = |contact: &Contact<N, D>| -> [usize; 2] {
            let [a, b]: [usize; 2] =
                pair_key::slots(contact.key).map(|slot| bodies.pool.row(colliders.pool[slot].body));
            [a.min(b), if a.max(b) < moving { a.max(b) } else { a.min(b) }]
        };
        for contact in contacts.now().iter().filter(|contact| contact.status >= ContactStatus::Speculative) {
            let [a, b]: [usize; 2] = rows_of(contact).map(|row| root(parents, row));
            parents[a.max(b)] = a.min(b) as u32;
            // A contact that has just entered would otherwise also be among the sleepers' stays.
            is_drowsy[a.min(b)] = is_drowsy[a] & is_drowsy[b] & (contact.was_touching() | !contact.touches());
        }

        self.sleepers.clear();
        for row in 0..moving {
            let leader: usize = root(parents, row);
            if is_drowsy[leader] {
                sleepers.join(bodies.slots[row], bodies.slots[leader]);
                self.sleepers.push(bodies.slots[row]);
            }
        }
        if self.sleepers.is_empty() {
            return;
        }
        for contact in contacts.now_mut().iter_mut().filter(|contact| contact.touches()) {
            let [row, _] = rows_of(contact);
            if is_drowsy[root(parents, row)] {
                sleepers.keep(bodies.slots[row], Contact { approach_speed: 0.0, ..*contact });
                contact.asleep = true;
            }
        }
        self.sleepers.settle();
        self.sleepers.iter().for_each(|&body| state.put_to_sleep(body));
    }
}

/// With path halving.
fn root(parents: &mut [u32], mut row: usize) -> usize {
    while parents[row] as usize != row {
        parents[row] = parents[parents[row] as usize];
        row = parents[row] as usize;
    }
    row
}
