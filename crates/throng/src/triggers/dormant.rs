//! Overlaps between a sleeping collider and a resting one, which the broad phase does not look for. Such an
//! overlap is tested in the step after either collider changed, and then lies dormant at no cost.

use std::ops::ControlFlow;

use throng_exec::List;

use super::OverlapKernels;
use crate::{
    base::Error,
    broad::BoxPairs,
    state::{Colliders, Overlaps, PairKey, Purpose, SolverSet, pair_key},
};

#[derive(Default)]
pub(super) struct Dormant {
    pairs: List<[u32; 2]>,
    spare: Vec<PairKey>,
}

impl Dormant {
    /// Moves overlaps between the live and dormant lists, so that the live ones are exactly those that this
    /// step will find again if they last.
    pub fn update<const N: usize, D: OverlapKernels<N>>(
        &mut self,
        colliders: &mut Colliders<N, D>,
        overlaps: &mut Overlaps,
    ) {
        colliders.dirty.sort_unstable();
        colliders.dirty.dedup();
        let is_dirty = |slot: u32| colliders.dirty.binary_search(&slot).is_ok();
        if std::mem::take(&mut overlaps.may_have_dormant) {
            let is_resting = |slot: u32| colliders.sets.of(colliders.pool.row(slot)).rests();
            let is_asleep = |slot: u32| colliders.sets.of(colliders.pool.row(slot)) == SolverSet::Sleeping;
            overlaps.make_dormant(
                |key| {
                    let slots = pair_key::slots(key);
                    slots.into_iter().all(is_resting)
                        && slots.into_iter().any(is_asleep)
                        && !slots.into_iter().any(is_dirty)
                },
                &mut self.spare,
            );
        }
        if !colliders.dirty.is_empty() {
            overlaps.make_live(|key| pair_key::slots(key).into_iter().any(is_dirty), &mut self.spare);
            overlaps.may_have_dormant = true;
        }
    }

    /// Adds to the `found` pairs those of two resting colliders of which one is dirty.
    pub fn add_dirty<'a, const N: usize, D: OverlapKernels<N>>(
        &'a mut self,
        colliders: &Colliders<N, D>,
        found: BoxPairs<'a>,
        limit: usize,
    ) -> Result<BoxPairs<'a>, Error> {
        self.pairs.clear();
        for &slot in &colliders.dirty {
            let row = colliders.pool.row(slot);
            if !colliders.sets.of(row).rests() {
                continue;
            }
            let search = colliders.tree.overlapping(&colliders.boxes[row], |other_slot| {
                let other = colliders.pool.row(other_slot);
                if colliders.pair_filters[row]
                    .filter
                    .can_pair(colliders.pair_filters[other].filter, Purpose::Overlaps)
                    && colliders.owners[row] != colliders.owners[other]
                    && colliders.sets.of(row.min(other)) == SolverSet::Sleeping
                    && (slot < other_slot || colliders.dirty.binary_search(&other_slot).is_err())
                {
                    self.pairs.push([row as u32, other as u32]);
                }
                ControlFlow::Continue(())
            });
            search.expect("a world's boxes are valid");
            if self.pairs.len() + found.pairs.len() > limit {
                return Err(Error::too_many_overlaps(limit));
            }
        }
        if self.pairs.is_empty() {
            return Ok(found);
        }
        // All resting colliders share one exclusion group, so a later filter would drop the pairs above.
        // Filter the others now instead.
        let may_pair = |&&[a, b]: &&[u32; 2]| {
            colliders.pair_filters[a as usize]
                .may_pair_with(&colliders.pair_filters[b as usize], Purpose::Overlaps)
        };
        self.pairs.extend(found.pairs.iter().filter(may_pair));
        self.pairs.fit_capacity();
        Ok(BoxPairs::trusted(&self.pairs))
    }
}
