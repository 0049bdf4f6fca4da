//! Overlaps between a sleeping collider and a resting one. No search finds those: each is tested in
//! the step after either collider was stirred, and then lies dormant.

use std::ops::ControlFlow;

use throng_exec::List;

use super::broad::BoxPairs;
use crate::{
    Error,
    dimension::Dimension,
    state::{
        Colliders, Overlaps, Purpose, Zone,
        overlaps::{self, Key},
    },
};

#[derive(Default)]
pub(super) struct Dormant {
    pairs: List<[u32; 2]>,
    spare: Vec<Key>,
}

impl Dormant {
    /// Leaves live exactly the overlaps that this step will find again if they last.
    pub fn update<const N: usize, D: Dimension<N>>(
        &mut self,
        colliders: &mut Colliders<N, D>,
        overlaps: &mut Overlaps,
    ) {
        colliders.stirred.sort_unstable();
        colliders.stirred.dedup();
        let is_stirred = |slot: u32| -> bool { colliders.stirred.binary_search(&slot).is_ok() };
        if std::mem::take(&mut overlaps.may_lull) {
            let is_calm = |slot: u32| -> bool { colliders.zones.of(colliders.pool.row(slot)).rests() };
            let is_asleep =
                |slot: u32| -> bool { colliders.zones.of(colliders.pool.row(slot)) == Zone::Sleeping };
            overlaps.lull(
                |key| {
                    let slots: [u32; 2] = overlaps::slots(key);
                    slots.into_iter().all(is_calm)
                        && slots.into_iter().any(is_asleep)
                        && !slots.into_iter().any(is_stirred)
                },
                &mut self.spare,
            );
        }
        if !colliders.stirred.is_empty() {
            overlaps.rouse(|key| overlaps::slots(key).into_iter().any(is_stirred), &mut self.spare);
            overlaps.may_lull = true;
        }
    }

    /// `found`, and the pairs of resting colliders of which one was stirred.
    pub fn add_stirred<'a, const N: usize, D: Dimension<N>>(
        &'a mut self,
        colliders: &Colliders<N, D>,
        found: BoxPairs<'a>,
        limit: usize,
    ) -> Result<BoxPairs<'a>, Error> {
        self.pairs.clear();
        for &slot in &colliders.stirred {
            let row: usize = colliders.pool.row(slot);
            if !colliders.zones.of(row).rests() {
                continue;
            }
            let search = colliders.tree.overlapping(&colliders.boxes[row], |other_slot| {
                let other: usize = colliders.pool.row(other_slot);
                if colliders.memberships[row]
                    .filter
                    .meets(colliders.memberships[other].filter, Purpose::Overlaps)
                    && colliders.owners[row] != colliders.owners[other]
                    && colliders.zones.of(row.min(other)) == Zone::Sleeping
                    && (slot < other_slot || colliders.stirred.binary_search(&other_slot).is_err())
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
        // Resting colliders are one family, which a later filter would rule out. So filter now.
        let may_pair = |&&[a, b]: &&[u32; 2]| -> bool {
            colliders.memberships[a as usize]
                .may_pair_with(&colliders.memberships[b as usize], Purpose::Overlaps)
        };
        self.pairs.extend(found.pairs.iter().filter(may_pair));
        self.pairs.settle();
        Ok(BoxPairs::trusted(&self.pairs))
    }
}
