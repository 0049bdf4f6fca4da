//! Solving the contacts of a *hub* eight at a time. A hub is a dynamic body with very many contacts, such as
//! a barge under its cargo.
//!
//! The contacts of a batch may share no body, so each of a hub's would have a batch to itself. Instead, those
//! with far lighter bodies are dealt out to eight *replicas* of the hub, each with an eighth of its mass.
//! After each pass the hub takes their mean velocity, which keeps momentum. This is the mass splitting of
//! Tonge, Benevolenski and Voroshilov (2012).

use throng_exec::{LANES, List, Scratch};

use super::{LOPSIDED_MASS_RATIO, SolverBodies, SolverKernels};
use crate::{
    base::Floats,
    broad::BodyRef,
    narrow::{Constraint, ConstraintKind},
    state::{Bodies, SolverSet},
};

/// A hub has more contacts than this.
const MIN_CONTACTS: u32 = 64;

/// Only a body whose radius is this many times the size of another has room for so many.
const MIN_SIZE_RATIO: f32 = 16.0;

/// A replica is still so much heavier than what it touches that the split hardly changes their effective
/// mass, and that their contact is still seen to be lopsided.
const MIN_MASS_RATIO: f32 = LANES as f32 * LOPSIDED_MASS_RATIO;

struct Hub {
    body: BodyRef,
    /// Its index among the solver's bodies, and that of its first replica.
    index: usize,
    first_replica: usize,
    /// For each kind of contact, how many have been dealt out.
    dealt: [usize; ConstraintKind::COUNT],
}

#[derive(Default)]
pub(super) struct Hubs {
    /// In order of row.
    hubs: List<Hub>,
    /// If there may be a hub, the number of contacts of each moving row.
    counts: Scratch<u32>,
}

impl Hubs {
    /// Finds the hubs of the `constraints`. No dynamic collider is smaller than `min_size`.
    pub fn find<'a, const N: usize, D: SolverKernels<N>>(
        &mut self,
        bodies: &Bodies<N, D>,
        constraints: impl Iterator<Item = &'a Constraint>,
        count: usize,
        min_size: f32,
    ) {
        self.hubs.clear();
        let moving_count = bodies.sets.rows(SolverSet::Moving).len();
        let is_large = |block: usize, lane: usize| {
            bodies.cold_blocks[block].radius.get(lane) * bodies.hot_blocks[block].dynamic.get(lane)
                >= MIN_SIZE_RATIO * min_size
        };
        let has_large = |block: usize| (0..LANES).fold(false, |any, lane| any | is_large(block, lane));
        self.counts.room(moving_count + 1);
        // Where there are few contacts, counting them is quicker than looking for a large body.
        let is_sparse = count < moving_count / 4;
        if count <= MIN_CONTACTS as usize || !is_sparse && !(0..moving_count.div_ceil(LANES)).any(has_large) {
            return;
        }
        let counts = self.counts.room(moving_count + 1);
        counts.fill(0);
        constraints
            .flat_map(|it| it.body_refs)
            .for_each(|body| counts[body.dynamic_row_or(moving_count)] += 1);
        counts[moving_count] = 0;
        // No count is greater than the union of all their bits, which is quick to find.
        if counts.iter().fold(0, |bits, &count| bits | count) <= MIN_CONTACTS {
            return;
        }
        let is_hub = |&row: &usize| counts[row] > MIN_CONTACTS && is_large(row / LANES, row % LANES);
        self.hubs.extend((0..moving_count).filter(is_hub).map(|row| Hub {
            body: BodyRef::moving(row, true),
            index: 0,
            first_replica: 0,
            dealt: Default::default(),
        }));
        self.hubs.fit_capacity();
    }

    pub fn is_empty(&self) -> bool {
        self.hubs.is_empty()
    }

    /// The side of a contact between these bodies on which a replica stands in for a hub, if any does.
    pub fn split_side<const N: usize, D: SolverKernels<N>>(
        &self,
        bodies: &Bodies<N, D>,
        body_refs: [BodyRef; 2],
    ) -> Option<usize> {
        if self.is_empty() || !body_refs.iter().all(|body| body.is_dynamic()) {
            return None;
        }
        let inverse_mass = |side: usize| {
            let (cold, lane) = bodies.cold(body_refs[side].row());
            cold.inverse_mass.get(lane)
        };
        (0..2).find(|&side| {
            self.counts[body_refs[side].row()] > MIN_CONTACTS
                && inverse_mass(1 - side) >= MIN_MASS_RATIO * inverse_mass(side)
        })
    }

    /// Has `add_body` add the replicas to the solver's bodies. `indices` has the index of each moving row.
    pub fn add_replicas(&mut self, indices: &[u32], mut add_body: impl FnMut(BodyRef) -> u32) {
        for hub in self.hubs.iter_mut() {
            hub.index = indices[hub.body.row()] as usize;
            hub.first_replica = [hub.body; LANES].map(&mut add_body)[0] as usize;
        }
    }

    /// The index of the replica of a hub that takes its next contact of a `kind`.
    pub fn deal(&mut self, body: BodyRef, kind: ConstraintKind) -> u32 {
        let place = self.hubs.partition_point(|hub| hub.body.0 < body.0);
        let Hub { first_replica, dealt, .. } = &mut self.hubs[place];
        dealt[kind as usize] += 1;
        (*first_replica + dealt[kind as usize] % LANES) as u32
    }

    /// Runs a `pass` over the contacts of the replicas.
    pub fn split<const N: usize, D: SolverKernels<N>>(
        &self,
        bodies: &mut SolverBodies<'_, N, D>,
        pass: impl FnOnce(&mut SolverBodies<'_, N, D>),
    ) {
        for &Hub { index, first_replica, .. } in self.hubs.iter() {
            let inverse_mass = bodies.inverse_masses[index].scaled(LANES as f32);
            bodies.inverse_masses[first_replica..][..LANES].fill(inverse_mass);
            for column in bodies.motions() {
                let motion = column[index];
                column[first_replica..][..LANES].fill(motion);
            }
        }
        pass(bodies);
        for &Hub { index, first_replica, .. } in self.hubs.iter() {
            for column in bodies.motions() {
                let changes =
                    column[first_replica..][..LANES].iter().map(|it| it.plus_scaled(column[index], -1.0));
                let sum = changes.fold(D::Motion::ZERO, |sum, change| sum.plus_scaled(change, 1.0));
                column[index] = column[index].plus_scaled(sum, 1.0 / LANES as f32);
            }
        }
    }
}
