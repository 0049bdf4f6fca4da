//! The pairs of an island's colliders: finding those that a blow brings about, and their manifolds.
//!
//! An island starts with the pairs for which the step's narrow phase made a constraint. A collider that moves
//! far is then searched against the island's other colliders, and against static ones. Whatever else lies in
//! its way is left to continuous collision.

use std::{array, ops::ControlFlow};

use throng_exec::{Scratch, greater, lesser};
use throng_pairs::Aabb;

use super::{Input, MAX_CONTACTS, bodies::IslandBodies, colliders::IslandColliders};
use crate::{
    broad::margin,
    math::{self, vector64::to_f32},
    narrow::{Constraint, ExtraPoints, GhostFilter, NarrowInput, NarrowOutput, Queues},
    solver::SolverKernels,
    state::{Contact, ContactStatus, PairKey, Purpose, SolverSet, pair_key},
};

/// No pairs are added beyond this many, so that an island's cost stays bounded.
const MAX_PAIRS: usize = 2 * MAX_CONTACTS;

/// What the step has done to a pair so far.
pub(super) struct Record<const N: usize, D: SolverKernels<N>> {
    /// The world's contact. Its normal and its point are those of the hardest push.
    pub contact: Contact<N, D>,
    pub total_impulse: f64,
    pub greatest_impulse: f64,
    /// Whether the pair has had a constraint in any sub-step.
    pub has_been_near: bool,
    /// The status that the narrow phase is told of. It advances only the pairs that do not touch.
    pub status: ContactStatus,
}

/// The lists are in the same order. The halves of a key in `contacts` are indices of the island's colliders.
#[derive(Default)]
pub(super) struct IslandPairs<const N: usize, D: SolverKernels<N>> {
    pub records: Vec<Record<N, D>>,
    pub contacts: Vec<Contact<N, D>>,
    pub manifolds: Scratch<D::Manifold>,
    pub constraints: Scratch<Constraint>,
    pub extra_points: Scratch<ExtraPoints>,

    /// The world's keys of all pairs, sorted.
    keys: Vec<PairKey>,
    /// For each collider, the box within which all its pairs are known.
    searched: Vec<Aabb<N>>,
    found: Vec<[u32; 2]>,
    queues: Box<Queues>,
    ghost_filter: GhostFilter<N>,
}

impl<const N: usize, D: SolverKernels<N>> IslandPairs<N, D> {
    pub fn clear(&mut self) {
        self.records.clear();
        self.contacts.clear();
        self.keys.clear();
        self.searched.clear();
    }

    /// Adds a contact of the world, between the island's `colliders` that its key names.
    pub fn add(&mut self, contact: Contact<N, D>, [first, second]: [u32; 2]) {
        self.keys.insert(self.keys.partition_point(|&key| key < contact.key), contact.key);
        self.contacts.push(Contact { key: pair_key::new(first, second), ..contact });
        let status = contact.previous_status;
        self.records.push(Record {
            contact,
            total_impulse: 0.0,
            greatest_impulse: 0.0,
            has_been_near: false,
            status,
        });
    }

    /// Finds the manifolds of the pairs that may touch within `horizon` seconds.
    pub fn collide(
        &mut self,
        input: &Input<'_, N, D>,
        bodies: &mut IslandBodies<N, D>,
        colliders: &mut IslandColliders<N, D>,
        horizon: f32,
    ) {
        bodies.publish();
        colliders.place(bodies, horizon);
        self.search(input, bodies, colliders);

        let Self { records, contacts, queues, ghost_filter, .. } = self;
        for (contact, record) in contacts.iter_mut().zip(records.iter()) {
            contact.status = ContactStatus::Separated;
            contact.previous_status = record.status;
            contact.push_count = record.contact.push_count;
        }
        let tolerances = input.state.tolerances;
        let solids = colliders.solids(input.state);
        let body = |index: u32| bodies.view(index as usize);
        let narrow_input = NarrowInput {
            solids,
            body: &body,
            motions: &colliders.motions,
            min_size: 0.0,
            tolerances,
            dt: horizon,
        };
        let manifolds = self.manifolds.room(contacts.len());
        let constraints = self.constraints.room(contacts.len());
        let extra_points = self.extra_points.room(contacts.len());
        extra_points.fill(ExtraPoints::default());
        queues.collide(
            input.simd,
            &narrow_input,
            |index| index,
            &mut NarrowOutput { contacts, manifolds, constraints, extra_points },
        );
        ghost_filter.find_ground_contacts(&solids, |index| index, contacts, constraints);
        ghost_filter.drop_ghosts(&solids, contacts, manifolds, constraints, &tolerances);
    }

    /// Adds the pairs of each collider whose predicted path leaves the box that has been searched for it.
    fn search(
        &mut self,
        input: &Input<'_, N, D>,
        bodies: &mut IslandBodies<N, D>,
        colliders: &mut IslandColliders<N, D>,
    ) {
        let state = input.state;
        let world = &state.colliders;
        // The step's narrow phase has kept every pair that comes within the margin.
        let padding = |index: usize, fraction: f32| {
            [fraction * margin(&state.tolerances, colliders.motions[index].size()); N]
        };
        let known = (self.searched.len()..colliders.len())
            .map(|index| grown(colliders.boxes[index], [0.0; N], padding(index, 0.5)));
        self.searched.extend(known);

        self.found.clear();
        for index in (0..colliders.len()).filter(|&index| !colliders.is_static(index)) {
            let motion = &colliders.motions[index];
            let path = grown(colliders.boxes[index], motion.travel(), [motion.max_arc(); N]);
            let searched = &mut self.searched[index];
            if (0..N).all(|axis| searched.min[axis] <= path.min[axis] && path.max[axis] <= searched.max[axis])
            {
                continue;
            }
            *searched = grown(path, [0.0; N], padding(index, 2.0));
            let searched = *searched;
            let filter = colliders.pair_filters[index];
            let slot = colliders.proxies[index].slot();
            for (other, bounds) in self.searched.iter().enumerate() {
                if searched.overlaps(bounds)
                    && !colliders.is_static(other)
                    && filter.may_pair_with(&colliders.pair_filters[other], Purpose::Contacts)
                {
                    self.found.push([slot, colliders.proxies[other].slot()]);
                }
            }
            let origin = to_f32(bodies.origin());
            let in_world =
                Aabb { min: math::add(searched.min, origin), max: math::add(searched.max, origin) };
            // A box that has overflowed is refused, and finds nothing.
            let _ = world.tree.overlapping(&in_world, |other| {
                let row = world.pool.row(other);
                if world.sets.of(row) == SolverSet::Static
                    && filter.may_pair_with(&world.pair_filters[row], Purpose::Contacts)
                {
                    self.found.push([slot, other]);
                }
                ControlFlow::Continue(())
            });
        }

        // The tree's order depends on its history, on which no result may.
        self.found.iter_mut().for_each(|slots| slots.sort_unstable());
        self.found.sort_unstable();
        for index in 0..self.found.len() {
            let slots = self.found[index];
            let key = pair_key::new(slots[0], slots[1]);
            let [a, b] = slots.map(|slot| world.pool[slot].body);
            if self.keys.len() < MAX_PAIRS
                && self.keys.binary_search(&key).is_err()
                && state.joints.allow_contact(a, b)
            {
                self.add(
                    state.contacts.find_or_start(key),
                    slots.map(|slot| colliders.index_of(state, bodies, slot)),
                );
            }
        }
    }
}

/// A box, stretched along `travel` and then padded on every side.
fn grown<const N: usize>(bounds: Aabb<N>, travel: [f32; N], padding: [f32; N]) -> Aabb<N> {
    Aabb {
        min: array::from_fn(|axis| bounds.min[axis] + lesser(travel[axis], 0.0) - padding[axis]),
        max: array::from_fn(|axis| bounds.max[axis] + greater(travel[axis], 0.0) + padding[axis]),
    }
}
