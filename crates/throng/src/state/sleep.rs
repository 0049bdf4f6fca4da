//! Sleeping islands: where their bodies and contacts are kept, and what wakes them.

use std::{iter, mem, ops::ControlFlow};

use throng_exec::{LANES, Paged, clone_by_field, ieee};
use throng_pairs::Aabb;

use super::{
    Bodies, ColliderProxy, Contact, ContactStatus, NONE, SolverSet, State,
    hash::add_contact,
    validate::{Validity, ensure},
    waking::Disturbances,
};
use crate::{
    base::{Floats, StateHasher},
    geometry::Geometry,
    math::{Lanes, bounds::expanded},
};

/// When at least this many bodies fall asleep at once, the tree of resting colliders may be built anew. One
/// insertion costs about as much as building the second number of leaves.
const MIN_AVALANCHE: usize = 1024;
const LEAVES_PER_INSERTION: usize = 8;

/// The links of a sleeping body.
#[derive(Clone, Copy)]
pub(super) struct SleepingBody {
    /// The next body in the circular list of the island's bodies.
    pub next: u32,
    /// The head of the list of the contacts that this body keeps, or `NONE`.
    pub first_contact: u32,
}

#[derive(Clone, Copy)]
pub(super) struct ContactNode<const N: usize, D: Geometry<N>> {
    pub contact: Contact<N, D>,
    pub next: u32,
}

/// The motion of a slow body at the last search for islands. See `sleep/acceleration.rs`.
#[derive(Clone, Copy)]
pub(crate) struct MotionSample {
    /// The linear velocity, and then the angular velocity times the body's radius.
    pub velocity: [f32; 6],
    /// The mean rate of change of that, between the last two searches.
    pub acceleration: [f32; 6],
    /// Whether that acceleration did not follow on from the one before.
    pub is_erratic: bool,
}

impl MotionSample {
    pub const ZERO: Self = Self { velocity: [0.0; 6], acceleration: [0.0; 6], is_erratic: false };
}

pub(crate) struct Sleepers<const N: usize, D: Geometry<N>> {
    pub allowed: bool,
    /// The time since islands were last searched for, in seconds.
    pub since_search: f32,
    /// Indexed by body slot, up to the last that has ever been still. A sample means something only if its
    /// body's sleep time is more than `since_search`.
    pub samples: Paged<MotionSample>,
    /// Indexed by body slot, up to the last that has ever slept.
    pub(super) bodies: Paged<SleepingBody>,
    pub(super) nodes: Paged<ContactNode<N, D>>,
    pub first_free: u32,
    /// The heads of the contact lists of bodies that have woken. The next step restores them, so that an edit
    /// changes no event.
    pub woken: Vec<u32>,
    /// The slots of the bodies that fell asleep in the last step.
    pub newly_asleep: Vec<u32>,
    restored: Vec<Contact<N, D>>,
    to_wake: Vec<u32>,
    /// Scratch for `state/waking.rs`.
    pub(super) disturbances: Disturbances<N>,
}

clone_by_field!([const N: usize, D: Geometry<N>] Sleepers<N, D> {
    allowed, since_search, samples, bodies, nodes, first_free, woken, newly_asleep; keep restored, to_wake, disturbances
});

impl<const N: usize, D: Geometry<N>> Default for Sleepers<N, D> {
    fn default() -> Self {
        Self {
            allowed: true,
            since_search: 0.0,
            samples: Paged::default(),
            bodies: Paged::default(),
            nodes: Paged::default(),
            first_free: NONE,
            woken: Vec::new(),
            newly_asleep: Vec::new(),
            restored: Vec::new(),
            to_wake: Vec::new(),
            disturbances: Disturbances::default(),
        }
    }
}

impl<const N: usize, D: Geometry<N>> Sleepers<N, D> {
    /// The contacts that were touching when they fell asleep.
    pub fn contacts(&self) -> impl Iterator<Item = &Contact<N, D>> {
        self.nodes.iter().map(|node| &node.contact).filter(|contact| contact.touches())
    }

    /// One of those contacts for each pair: the one that sums it up.
    pub fn collisions(&self) -> impl Iterator<Item = &Contact<N, D>> {
        self.contacts().filter(|contact| contact.was_touching())
    }

    /// The contacts that a sleeping body keeps. Each contact is kept by only one of its two bodies.
    pub fn kept_by(&self, body: u32) -> impl Iterator<Item = &Contact<N, D>> {
        self.list(self.bodies[body as usize].first_contact)
    }

    /// The contacts of the bodies that have woken since the last step.
    pub fn of_woken(&self) -> impl Iterator<Item = &Contact<N, D>> {
        self.woken.iter().flat_map(|&first| self.list(first))
    }

    fn list(&self, first: u32) -> impl Iterator<Item = &Contact<N, D>> {
        iter::successors(self.nodes.get(first as usize), |node| self.nodes.get(node.next as usize))
            .map(|node| &node.contact)
    }

    /// The sample of the moving body in `row`, if that body has been still since the last search.
    pub fn sample(&self, bodies: &Bodies<N, D>, row: usize) -> Option<&MotionSample> {
        let (hot, lane) = bodies.hot(row);
        self.samples.get(bodies.slots[row] as usize).filter(|_| hot.sleep_time.get(lane) > self.since_search)
    }

    /// Hashes the settings, the samples, the islands of the sleeping bodies, and the stored contacts.
    pub fn hash_into(&self, hash: &mut StateHasher, bodies: &Bodies<N, D>) {
        hash.word(self.allowed);
        hash.floats(self.since_search);
        for sample in bodies.sets.rows(SolverSet::Moving).filter_map(|row| self.sample(bodies, row)) {
            let MotionSample { velocity, acceleration, is_erratic } = *sample;
            hash.floats(velocity);
            hash.floats(acceleration);
            hash.word(is_erratic);
        }
        let asleep = &bodies.slots[bodies.sets.rows(SolverSet::Sleeping)];
        asleep.iter().for_each(|&body| hash.word(self.bodies[body as usize].next));
        self.contacts().for_each(|contact| add_contact(hash, contact));
    }

    /// Checks that every still body has a sample, that the sleeping bodies form closed rings, and that every
    /// contact node is in exactly one list.
    pub(super) fn validate(&self, bodies: &Bodies<N, D>) -> Validity {
        for row in bodies.sets.rows(SolverSet::Moving) {
            let (hot, lane) = bodies.hot(row);
            ensure!(
                hot.sleep_time.get(lane) <= self.since_search || self.sample(bodies, row).is_some(),
                "body {} is still, but its motion has not been sampled",
                bodies.slots[row]
            );
        }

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

        let mut is_chained = vec![false; self.nodes.len()];
        let held = asleep.iter().map(|&body| self.bodies[body as usize].first_contact);
        for mut node in held.chain(self.woken.iter().copied()).chain([self.first_free]) {
            while node != NONE {
                ensure!(
                    is_chained.get(node as usize) == Some(&false),
                    "sleeping contact {node} is missing, or held twice"
                );
                is_chained[node as usize] = true;
                node = self.nodes[node as usize].next;
            }
        }
        ensure!(!is_chained.contains(&false), "a sleeping contact belongs to no island");
        Ok(())
    }

    /// Adds a body to the island of `root`. The root itself must be added first.
    pub fn join(&mut self, body: u32, root: u32) {
        let len = self.bodies.len().max(body as usize + 1);
        self.bodies.resize(len, SleepingBody { next: NONE, first_contact: NONE });
        let next = mem::replace(&mut self.bodies[root as usize].next, body);
        self.bodies[body as usize].next = if body == root { body } else { next };
    }

    /// Stores a contact until `body`, which has joined an island, wakes.
    pub fn keep(&mut self, body: u32, contact: Contact<N, D>) {
        let first = &mut self.bodies[body as usize].first_contact;
        let node = ContactNode { contact, next: *first };
        if let Some(free) = self.nodes.get_mut(self.first_free as usize) {
            *first = mem::replace(&mut self.first_free, mem::replace(free, node).next);
        } else {
            *first = self.nodes.len() as u32;
            self.nodes.push(node);
        }
    }
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Stops some `bodies` that have joined islands, and moves them to the sleeping set. They are in the order
    /// of their rows.
    pub fn put_to_sleep(&mut self, bodies: &[u32]) {
        let is_avalanche =
            bodies.len() >= MIN_AVALANCHE.max(self.colliders.tree.len() / LEAVES_PER_INSERTION);
        self.colliders.awaits_refill = is_avalanche;
        // The sleeping set follows the moving one, so from the last row back the fewest rows are swapped.
        bodies.iter().rev().for_each(|&body| self.put_body_to_sleep(body));
        if is_avalanche {
            self.colliders.refill_tree();
        }
    }

    fn put_body_to_sleep(&mut self, body: u32) {
        let row = self.bodies.pool.row(body);
        let (cold, lane) = self.bodies.cold_mut(row);
        cold.angular_velocity.set(lane, Floats::ZERO);
        self.bodies.hot_mut(row).0.velocity.set(lane, Floats::ZERO);
        self.bodies.pool[body].asleep = true;
        self.sleepers.newly_asleep.push(body);
        self.refresh_body(body);
    }

    /// Wakes the whole island of a body, and the particles that it touches. This moves the rows of bodies.
    #[inline]
    pub fn wake(&mut self, body: u32) {
        if self.bodies.pool[body].asleep {
            self.wake_island(body);
            self.spread_waking();
        }
    }

    pub(super) fn wake_island(&mut self, mut body: u32) {
        while mem::take(&mut self.bodies.pool[body].asleep) {
            self.disturb_particles_on(body);
            self.refresh_body(body);
            let sleeper = &mut self.sleepers.bodies[body as usize];
            if sleeper.first_contact != NONE {
                self.sleepers.woken.push(mem::replace(&mut sleeper.first_contact, NONE));
            }
            body = sleeper.next;
        }
    }

    /// Wakes a body that is about to be given a velocity or a force, unless that `motion` is zero.
    #[inline]
    pub fn wake_for<T: Floats>(&mut self, body: u32, motion: T) {
        if self.bodies.sets.of(self.bodies.pool.row(body)) == SolverSet::Sleeping && motion != T::ZERO {
            self.wake(body);
        }
    }

    /// Wakes a body's island, and restarts the body's sleep timer.
    pub fn keep_awake(&mut self, body: u32) {
        self.wake(body);
        let (hot, lane) = self.bodies.hot_mut(self.bodies.pool.row(body));
        hot.sleep_time.set(lane, 0.0);
    }

    /// Wakes every island, and restarts every sleep timer.
    pub fn wake_all(&mut self) {
        self.particles.wake_all();
        let blocks = self.bodies.sets.rows(SolverSet::Moving).len().div_ceil(LANES);
        self.bodies.hot_blocks.front_mut(blocks).iter_mut().for_each(|hot| hot.sleep_time = Lanes::ZERO);
        while let Some(row) = self.bodies.sets.rows(SolverSet::Sleeping).next() {
            self.wake(self.bodies.slots[row]);
        }
    }

    /// Wakes a collider's body. For a static solid, wakes the sleeping bodies and particles that may be
    /// resting against it.
    pub(super) fn wake_around(&mut self, collider: u32) {
        self.wake_within(collider, self.colliders.boxes[self.colliders.pool.row(collider)]);
    }

    /// The same, for only the part of the collider that is within `bounds`.
    pub(super) fn wake_within(&mut self, collider: u32, bounds: Aabb<N>) {
        self.disturb_particles_near(self.colliders.pool.row(collider), bounds);
        self.spread_waking();
        if self.bodies.sets.rows(SolverSet::Sleeping).is_empty() {
            return;
        }
        self.wake(self.colliders.pool[collider].body);
        let Self { colliders, sleepers, tolerances, .. } = self;
        let is_solid_in = |row: usize, set: SolverSet| {
            colliders.sets.of(row) == set && colliders.proxies[row].has(ColliderProxy::<N>::SOLID)
        };
        let own = colliders.pool.row(collider);
        if !is_solid_in(own, SolverSet::Static) {
            return;
        }
        let found = ieee(|| {
            let around = expanded(bounds, 2.0 * tolerances.speculative_distance);
            colliders.tree.overlapping(&around, |slot| {
                if is_solid_in(colliders.pool.row(slot), SolverSet::Sleeping) {
                    sleepers.to_wake.push(colliders.pool[slot].body);
                }
                ControlFlow::Continue(())
            })
        });
        found.expect("a world's boxes are valid");
        // The order of waking decides the rows, and a tree's order depends on its history.
        self.sleepers.to_wake.sort_unstable();
        while let Some(body) = self.sleepers.to_wake.pop() {
            self.wake(body);
        }
    }

    /// Returns the stored contacts of the bodies that have woken to the current contacts.
    pub fn restore_woken_contacts(&mut self) {
        let Sleepers { nodes, first_free, woken, restored, .. } = &mut self.sleepers;
        if woken.is_empty() {
            return;
        }
        restored.clear();
        for mut index in woken.drain(..) {
            while let Some(node) = nodes.get_mut(index as usize) {
                restored.push(node.contact);
                node.contact.status = ContactStatus::Separated;
                let freed = mem::replace(first_free, index);
                index = mem::replace(&mut node.next, freed);
            }
        }
        restored.sort_unstable_by_key(|contact| contact.key);
        self.contacts.merge_woken(restored);
    }
}
