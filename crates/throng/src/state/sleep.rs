//! Sleeping islands: where their contacts wait, and what wakes them.

use std::{mem, ops::ControlFlow};

use throng_exec::{Paged, clone_by_field, ieee};
use throng_pairs::Aabb;

use super::{
    Bodies, ColliderProxy, Contact, ContactStatus, NONE, SolverSet, State,
    hash::add_contact,
    validate::{Validity, ensure},
};
use crate::{
    base::{Floats, StateHasher},
    geometry::Geometry,
};

/// What a sleeping body holds on to.
#[derive(Clone, Copy)]
struct Sleeper {
    /// The bodies of an island form a ring.
    next: u32,
    /// The first of a chain of cells, or `NONE`.
    first_cell: u32,
}

#[derive(Clone, Copy)]
struct Cell<const N: usize, D: Geometry<N>> {
    contact: Contact<N, D>,
    next: u32,
}

pub(crate) struct Sleepers<const N: usize, D: Geometry<N>> {
    pub allowed: bool,
    /// Seconds since islands were last looked for.
    pub since_search: f32,
    /// By body slot, up to the last that has slept.
    bodies: Paged<Sleeper>,
    cells: Paged<Cell<N, D>>,
    first_free: u32,
    /// Chains that have woken. They wait for a step, so that an edit changes no event.
    woken: Vec<u32>,
    reviving: Vec<Contact<N, D>>,
    disturbed: Vec<u32>,
}

clone_by_field!([const N: usize, D: Geometry<N>] Sleepers<N, D> {
    allowed, since_search, bodies, cells, first_free, woken; keep reviving, disturbed
});

impl<const N: usize, D: Geometry<N>> Default for Sleepers<N, D> {
    fn default() -> Self {
        Self {
            allowed: true,
            since_search: 0.0,
            bodies: Paged::default(),
            cells: Paged::default(),
            first_free: NONE,
            woken: Vec::new(),
            reviving: Vec::new(),
            disturbed: Vec::new(),
        }
    }
}

impl<const N: usize, D: Geometry<N>> Sleepers<N, D> {
    /// The contacts that touched when they fell asleep.
    pub fn contacts(&self) -> impl Iterator<Item = &Contact<N, D>> {
        self.cells.iter().map(|cell| &cell.contact).filter(|contact| contact.touches())
    }

    /// Hashes the settings, the islands of the bodies that are `asleep`, and the contacts that wait for a step.
    pub fn hash_into(&self, hash: &mut StateHasher, asleep: &[u32]) {
        hash.word(self.allowed);
        hash.floats(self.since_search);
        asleep.iter().for_each(|&body| hash.word(self.bodies[body as usize].next));
        self.contacts().for_each(|contact| add_contact(hash, contact));
    }

    /// Checks that the sleeping bodies form closed rings, and that every cell is in exactly one chain.
    pub(super) fn validate(&self, bodies: &Bodies<N, D>) -> Validity {
        let asleep = &bodies.slots[bodies.sets.rows(SolverSet::Sleeping)];
        let mut is_followed = vec![false; self.bodies.len()];
        for &body in asleep {
            let next = self.bodies.get(body as usize).map_or(NONE, |sleeper| sleeper.next);
            let next_sleeps = bodies.pool.is_live(next) && bodies.pool[next].asleep;
            ensure!(
                next_sleeps && is_followed.get(next as usize) == Some(&false),
                "the island of body {body} is broken"
            );
            is_followed[next as usize] = true;
        }

        let mut is_chained = vec![false; self.cells.len()];
        let held = asleep.iter().map(|&body| self.bodies[body as usize].first_cell);
        for mut cell in held.chain(self.woken.iter().copied()).chain([self.first_free]) {
            while cell != NONE {
                ensure!(
                    is_chained.get(cell as usize) == Some(&false),
                    "sleeping contact {cell} is missing, or held twice"
                );
                is_chained[cell as usize] = true;
                cell = self.cells[cell as usize].next;
            }
        }
        ensure!(!is_chained.contains(&false), "a sleeping contact belongs to no island");
        Ok(())
    }

    /// Adds a body to the island of `leader`, which must have joined itself first.
    pub fn join(&mut self, body: u32, leader: u32) {
        let len: usize = self.bodies.len().max(body as usize + 1);
        self.bodies.resize(len, Sleeper { next: NONE, first_cell: NONE });
        let next: u32 = mem::replace(&mut self.bodies[leader as usize].next, body);
        self.bodies[body as usize].next = if body == leader { body } else { next };
    }

    /// Keeps a contact until a body that has joined an island wakes.
    pub fn keep(&mut self, body: u32, contact: Contact<N, D>) {
        let first: &mut u32 = &mut self.bodies[body as usize].first_cell;
        let cell = Cell { contact, next: *first };
        if let Some(free) = self.cells.get_mut(self.first_free as usize) {
            *first = mem::replace(&mut self.first_free, mem::replace(free, cell).next);
        } else {
            *first = self.cells.len() as u32;
            self.cells.push(cell);
        }
    }
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Stops a body that has joined an island.
    pub fn put_to_sleep(&mut self, body: u32) {
        let row: usize = self.bodies.pool.row(body);
        let (cold, lane) = self.bodies.cold_mut(row);
        cold.angular_velocity.set(lane, Floats::ZERO);
        self.bodies.hot_mut(row).0.velocity.set(lane, Floats::ZERO);
        self.bodies.pool[body].asleep = true;
        self.settle_body(body);
    }

    /// Wakes a body's whole island, which moves rows.
    #[inline]
    pub fn wake(&mut self, mut body: u32) {
        while mem::take(&mut self.bodies.pool[body].asleep) {
            self.settle_body(body);
            let sleeper: &mut Sleeper = &mut self.sleepers.bodies[body as usize];
            if sleeper.first_cell != NONE {
                self.sleepers.woken.push(mem::replace(&mut sleeper.first_cell, NONE));
            }
            body = sleeper.next;
        }
    }

    /// Wakes a body that is about to be given `motion`, unless that is none.
    #[inline]
    pub fn wake_for<T: Floats>(&mut self, body: u32, motion: T) {
        if self.bodies.sets.of(self.bodies.pool.row(body)) == SolverSet::Sleeping && motion != T::ZERO {
            self.wake(body);
        }
    }

    /// [`State::wake`], and starts the body's time to sleep anew.
    pub fn keep_awake(&mut self, body: u32) {
        self.wake(body);
        let (hot, lane) = self.bodies.hot_mut(self.bodies.pool.row(body));
        hot.sleep_time.set(lane, 0.0);
    }

    pub fn wake_all(&mut self) {
        while let Some(row) = self.bodies.sets.rows(SolverSet::Sleeping).next() {
            self.wake(self.bodies.slots[row]);
        }
    }

    /// Wakes a collider's body, or for a static solid whatever may lean on it.
    pub(super) fn wake_around(&mut self, collider: u32) {
        if self.bodies.sets.rows(SolverSet::Sleeping).is_empty() {
            return;
        }
        self.wake(self.colliders.pool[collider].body);
        let Self { colliders, sleepers, tolerances, .. } = self;
        let is_solid_in = |row: usize, set: SolverSet| -> bool {
            colliders.sets.of(row) == set && colliders.proxies[row].has(ColliderProxy::<N>::SOLID)
        };
        let own: usize = colliders.pool.row(collider);
        if !is_solid_in(own, SolverSet::Static) {
            return;
        }
        let found = ieee(|| {
            let (Aabb { min, max }, speculative_distance) =
                (colliders.boxes[own], 2.0 * tolerances.speculative_distance);
            let around = Aabb {
                min: min.map(|x| x - speculative_distance),
                max: max.map(|x| x + speculative_distance),
            };
            colliders.tree.overlapping(&around, |slot| {
                if is_solid_in(colliders.pool.row(slot), SolverSet::Sleeping) {
                    sleepers.disturbed.push(colliders.pool[slot].body);
                }
                ControlFlow::Continue(())
            })
        });
        found.expect("a world's boxes are valid");
        while let Some(body) = self.sleepers.disturbed.pop() {
            self.wake(body);
        }
    }

    /// Hands the contacts of all that has woken back to the step.
    pub fn revive_contacts(&mut self) {
        let Sleepers { cells, first_free, woken, reviving, .. } = &mut self.sleepers;
        if woken.is_empty() {
            return;
        }
        reviving.clear();
        for mut index in woken.drain(..) {
            while let Some(cell) = cells.get_mut(index as usize) {
                reviving.push(cell.contact);
                cell.contact.status = ContactStatus::Separated;
                let freed: u32 = mem::replace(first_free, index);
                index = mem::replace(&mut cell.next, freed);
            }
        }
        reviving.sort_unstable_by_key(|contact| contact.key);
        self.contacts.revive(reviving);
    }
}
