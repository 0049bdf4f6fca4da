//! Taking a state apart and putting it together again, for snapshot bytes: the pieces that no edit of a world
//! reaches.

use super::{
    Contact, Contacts, JointLoad, JointRecord, JointSetup, NONE, NewJoint, Pool, SetStorage, State,
    hash::add_shape,
    joints::JointList,
    pool::SlotHeader,
    sleep::{ContactNode, Sleepers, SleepingBody},
    targets::Targets,
    validate::{Validity, ensure},
};
use crate::{
    base::{Handle, StateHasher},
    geometry::Geometry,
};

/// What a pool knows besides its live slots, which decides the handles that it gives out next.
pub(crate) struct Vacancies {
    pub slot_count: u32,
    /// Each slot that has been reused, and its generation.
    pub generations: Vec<[u32; 2]>,
    pub fresh: Vec<u64>,
    pub free: Vec<u32>,
    pub removed: Vec<u32>,
    pub removed_earlier: Vec<u32>,
}

impl<T: Clone> Pool<T> {
    pub fn world(&self) -> u32 {
        self.world
    }

    pub fn vacancies(&self) -> Vacancies {
        let generations = (0..).zip(self.headers.iter()).map(|(slot, header)| [slot, header.generation]);
        let fresh_words = self.fresh_words.iter().max().map_or(0, |&last| last as usize + 1);
        Vacancies {
            slot_count: self.headers.len() as u32,
            generations: generations.filter(|&[_, generation]| generation > 0).collect(),
            fresh: self.fresh[..fresh_words].to_vec(),
            free: self.free.clone(),
            removed: self.removed.clone(),
            removed_earlier: self.removed_earlier.clone(),
        }
    }

    /// Gives a new pool all its slots, of which `live_count` are to be filled. None is live yet.
    pub fn lay_out(&mut self, vacancies: &Vacancies, live_count: usize, filler: T) -> Validity {
        let (what, count) = (self.what, vacancies.slot_count as usize);
        // A slot that is not live has been removed or reused, so the count is no greater than the bytes
        // explain.
        let Vacancies { generations, removed, removed_earlier, .. } = vacancies;
        ensure!(
            count <= live_count + generations.len() + removed.len() + removed_earlier.len()
                && self.reserve(count).is_ok(),
            "there are too many {what} slots"
        );
        ensure!(generations.is_sorted_by(|a, b| a[0] < b[0]), "the {what} slots are out of order");
        self.headers.resize(count, SlotHeader { generation: 0, row: NONE });
        self.values.resize(count, filler);
        for &[slot, generation] in generations {
            ensure!(
                (slot as usize) < count && (1..=Handle::LAST_GENERATION).contains(&generation),
                "{what} slot {slot} cannot have the generation {generation}"
            );
            self.headers[slot as usize].generation = generation;
        }
        Ok(())
    }

    /// Makes the next insertion fill this slot.
    #[inline]
    pub fn choose(&mut self, slot: u32) -> Validity {
        let is_vacant = self.headers.get(slot as usize).is_some_and(|header| header.row == NONE);
        ensure!(is_vacant, "{} slot {slot} is missing, or filled twice", self.what);
        self.free.push(slot);
        Ok(())
    }

    /// Call once the live slots are filled.
    pub fn set_vacancies(&mut self, vacancies: Vacancies) -> Validity {
        self.clear_fresh();
        ensure!(vacancies.fresh.len() <= self.fresh.len(), "a new {} has no slot", self.what);
        self.fresh[..vacancies.fresh.len()].copy_from_slice(&vacancies.fresh);
        self.fresh_words
            .extend((0..).zip(&vacancies.fresh).filter(|(_, bits)| **bits != 0).map(|(word, _)| word));
        (self.free, self.removed, self.removed_earlier) =
            (vacancies.free, vacancies.removed, vacancies.removed_earlier);
        self.validate()
    }
}

impl<const N: usize, D: Geometry<N>> Contacts<N, D> {
    /// Sets the current contacts, and those that [exited](Self::exited) in the last step.
    pub fn set(&mut self, lists: [impl ExactSizeIterator<Item = Contact<N, D>>; 2]) {
        for (index, list) in lists.into_iter().enumerate() {
            self.lens[index] = list.len();
            self.buffers[index].room(list.len()).iter_mut().zip(list).for_each(|(to, from)| *to = from);
        }
    }
}

impl<const N: usize, D: Geometry<N>> Sleepers<N, D> {
    /// The next body of a sleeping body's island, and the first node of its contacts.
    pub fn links(&self, body: u32) -> [u32; 2] {
        let SleepingBody { next, first_contact } = self.bodies[body as usize];
        [next, first_contact]
    }

    pub fn set_links(&mut self, body: u32, [next, first_contact]: [u32; 2]) {
        let len = self.bodies.len().max(body as usize + 1);
        self.bodies.resize(len, SleepingBody { next: NONE, first_contact: NONE });
        self.bodies[body as usize] = SleepingBody { next, first_contact };
    }

    /// The contact of each node, unless that is free, and the node that follows it in its list.
    pub fn nodes(&self) -> impl Iterator<Item = (Option<&Contact<N, D>>, u32)> {
        self.nodes.iter().map(|node| (Some(&node.contact).filter(|contact| contact.touches()), node.next))
    }

    pub fn push_node(&mut self, contact: Option<Contact<N, D>>, next: u32) {
        self.nodes.push(ContactNode { contact: contact.unwrap_or_default(), next });
    }
}

impl<const N: usize, D: Geometry<N>> Targets<N, D> {
    pub fn get(&self, body: u32) -> Option<([f32; N], D::Rotation)> {
        self.poses.get(body)
    }

    /// Unlike [`State::set_target`], this wakes nothing.
    pub fn insert(&mut self, body: u32, pose: ([f32; N], D::Rotation)) {
        self.poses.set(body, Some(pose));
        self.bodies.push(body);
    }
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Adds a joint between live bodies as the last row, and wakes nothing. It is followed by `next` in the
    /// list of each body. Call [`State::link_joints`] after the last.
    pub fn insert_joint(&mut self, new: &NewJoint<N, D>, next: [u32; 2], load: JointLoad<N, D>) {
        let NewJoint { kind, collides, user_data, setup, .. } = *new;
        let record =
            JointRecord { user_data, bodies: setup.bodies, next, previous: [NONE; 2], kind, collides: true };
        let joints = &mut self.joints;
        let slot = joints.pool.insert(record, joints.setups.len());
        joints.setups.push(JointSetup { slot, ..setup });
        joints.loads.push(load);
        joints.extend_disabled();
        joints.set_freedoms(slot, &new.freedoms);
        joints.set_collides(slot, collides);
        joints.refresh(slot, &self.bodies);
    }

    /// Works out each body's list of joints from their forward links.
    pub fn link_joints(&mut self) -> Validity {
        let joints = &mut self.joints;
        let ends: Vec<(u32, usize)> = (joints.pool.live_slots().flat_map(|slot| [(slot, 0), (slot, 1)]))
            .filter(|&(slot, side)| joints.pool[slot].bodies[side] != NONE)
            .collect();
        for &(slot, side) in &ends {
            let (body, next) = (joints.pool[slot].bodies[side], joints.pool[slot].next[side]);
            if next != NONE {
                let is_own = joints.pool.is_live(next) && joints.pool[next].bodies.contains(&body);
                ensure!(is_own, "body {body} has a broken list of joints");
                let side = joints.side_of(next, body);
                joints.pool[next].previous[side] = slot;
            }
        }
        for (slot, side) in ends {
            let body = joints.pool[slot].bodies[side];
            let list = joints.lists.get(body);
            let first = if joints.pool[slot].previous[side] == NONE { slot } else { list.first };
            joints.lists.set(body, JointList { first, len: list.len + 1, ..list });
        }
        Ok(())
    }

    /// Works out the masses, once all colliders and joints are in. The `stale` bodies keep these centres of
    /// mass until the next step.
    pub fn derive_masses(&mut self, stale: impl Iterator<Item = (u32, [f32; N])>) -> Validity {
        // No lock is counted yet, so none is anchored anew.
        (0..self.bodies.slots.len()).for_each(|row| self.update_mass(self.bodies.slots[row]));
        for (body, center) in stale {
            let (cold, lane) = self.bodies.cold_mut(self.bodies.pool.row(body));
            cold.center.set(lane, center);
            self.bodies.pool[body].mass_is_stale = true;
            self.stale_masses.push(body);
        }
        for setup in
            self.joints.setups.iter().filter(|setup| self.joints.pool[setup.slot].is_translation_lock())
        {
            let body = setup.bodies[1];
            let had_lock = std::mem::replace(&mut self.bodies.pool[body].has_translation_lock, true);
            ensure!(!had_lock, "body {body} has two locks on its translation");
            self.joints.translation_locks += 1;
        }
        Ok(())
    }

    /// A hash of the shapes of the colliders, in order of slot. A level takes constant time.
    pub fn hash_of_shapes(&self) -> u64 {
        let (mut hash, pool) = (StateHasher::new(0), &self.colliders.pool);
        pool.live_slots()
            .for_each(|slot| add_shape::<N, D>(&mut hash, &self.colliders.shapes[pool.row(slot)].shape));
        hash.finish()
    }
}
