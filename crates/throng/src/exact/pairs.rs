//! The pairs of an island's colliders: finding those that a blow brings about, and their manifolds.
//!
//! An island starts with the pairs for which the step's narrow phase made a constraint. A collider that moves
//! far is then searched against the island's other colliders, and against static ones. Whatever else lies in
//! its way is left to continuous collision.

use std::{array, ops::ControlFlow};

use throng_exec::{List, Scratch, Workers, greater, lesser};
use throng_pairs::Aabb;

use super::{Input, MAX_CONTACTS, bodies::IslandBodies, colliders::IslandColliders};
use crate::{
    broad::margin,
    math::{self, vector64::to_f32},
    narrow::{
        Constraint, ContactSurface, ExtraPoints, GeneralCollider, GhostFilter, Known, NarrowInput,
        NarrowOutput, Patch, Queues,
    },
    solver::SolverKernels,
    state::{Contact, ContactKey, ContactStatus, Purpose, SolverSet},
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
    /// This one is empty in a world of plain surfaces.
    pub surfaces: Vec<Option<ContactSurface<N>>>,

    /// The world's key of each contact, sorted, with its index here.
    keys: Vec<(ContactKey, usize)>,
    general: GeneralCollider<N>,
    patches: List<Patch<N>>,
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
    pub fn add(&mut self, contact: Contact<N, D>, colliders: [u32; 2]) {
        self.keys.insert(
            self.keys.partition_point(|&(key, _)| key < contact.key),
            (contact.key, self.contacts.len()),
        );
        self.contacts.push(Contact { key: ContactKey::new(colliders, contact.key.ordinal()), ..contact });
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
            is_exact: true,
        };
        self.collide_general(input, &narrow_input);
        let Self { records, contacts, queues, ghost_filter, .. } = self;
        for (contact, record) in contacts.iter_mut().zip(records.iter()) {
            contact.status = ContactStatus::Separated;
            contact.previous_status = record.status;
            contact.push_count = record.contact.push_count;
        }
        let manifolds = self.manifolds.room(contacts.len());
        let constraints = self.constraints.room(contacts.len());
        let extra_points = self.extra_points.room(contacts.len());
        extra_points.fill(ExtraPoints::default());
        queues.collide(
            input.simd,
            &narrow_input,
            |index| index,
            &self.patches,
            &mut NarrowOutput { contacts, manifolds, constraints, extra_points },
        );
        ghost_filter.find_ground_contacts(Workers::SINGLE, &solids, |index| index, contacts, constraints);
        ghost_filter.drop_ghosts(&solids, contacts, manifolds, constraints, &tolerances);
        self.surfaces.clear();
        if solids.has_surfaces() {
            self.surfaces.extend(contacts.iter().zip(constraints).map(|(contact, constraint)| {
                constraint.is_active().then(|| {
                    ContactSurface::of(&narrow_input, contact.key.slots(), contact.normal, constraint)
                })?
            }));
        }
    }

    /// Finds the patches of the general pairs, and gives each a contact.
    fn collide_general(&mut self, input: &Input<'_, N, D>, narrow_input: &NarrowInput<'_, N, D>) {
        let Self { records, contacts, keys, general, patches, .. } = self;
        patches.clear();
        for pair in keys.chunk_by(|a, b| a.0.pair() == b.0.pair()) {
            let (first, rows) = (patches.len(), contacts[pair[0].1].key.slots());
            if rows.iter().any(|&row| narrow_input.solids.proxies[row as usize].is_general()) {
                let known = pair.iter().map(|&(key, index)| Known {
                    ordinal: key.ordinal(),
                    normal: contacts[index].normal,
                    touches: records[index].status >= ContactStatus::Touching,
                });
                general.collide(narrow_input, pair[0].0.pair(), rows, known, patches);
                patches[first..].iter_mut().for_each(|patch| patch.contact = pair[0].1 as u32);
            }
        }
        for index in 0..self.patches.len() {
            let Patch { key, contact: sibling, .. } = self.patches[index];
            self.patches[index].contact = match self.keys.binary_search_by_key(&key, |entry| entry.0) {
                Ok(place) => self.keys[place].1,
                Err(_) => {
                    self.add(
                        input.state.contacts.find_or_start(key),
                        self.contacts[sibling as usize].key.slots(),
                    );
                    self.contacts.len() - 1
                }
            } as u32;
        }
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
            let key = ContactKey::new(slots, 0);
            let [a, b] = slots.map(|slot| world.pool[slot].body);
            if self.keys.len() < MAX_PAIRS
                && self.keys.binary_search_by_key(&key, |entry| entry.0).is_err()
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
