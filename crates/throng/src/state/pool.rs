//! Slots behind generational handles.
//!
//! A slot never moves. It holds the data that steps seldom read, and the *row* at which the rest lies in
//! dense arrays. A removed slot stays readable until the events that may name it have been replaced. So
//! events need to copy nothing, and a reused slot can never be mistaken for its last owner.

use std::ops::{Index, IndexMut};

use throng_exec::{Paged, clone_by_field};
use throng_pairs::MAX_BOXES;

use super::validate::{Validity, ensure};
use crate::base::{Error, Handle, StateHasher};

/// No slot, or no row.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct SlotHeader {
    pub generation: u32,
    /// `NONE` once the slot has been removed.
    pub row: u32,
}

pub(crate) struct Pool<T> {
    pub(super) what: &'static str,
    pub(super) world: u32,
    pub(super) headers: Paged<SlotHeader>,
    pub(super) values: Paged<T>,
    /// A bit for each slot that was filled since the last step. No event names such a slot, so removing it
    /// frees it at once.
    pub(super) fresh: Vec<u64>,
    /// The indexes of the words of `fresh` that are not zero.
    pub(super) fresh_words: Vec<u32>,
    pub(super) free: Vec<u32>,
    /// The slots removed since the last completed step. The next step's events may name them.
    pub(super) removed: Vec<u32>,
    /// The slots removed before the last completed step, whose events may name them.
    pub(super) removed_earlier: Vec<u32>,
}

clone_by_field!([T: Clone] Pool<T> {
    what, world, headers, values, fresh, fresh_words, free, removed, removed_earlier
});

impl<T> Pool<T> {
    pub fn new(what: &'static str, world: u32) -> Self {
        let none = Vec::new;
        Self {
            what,
            world,
            headers: Paged::default(),
            values: Paged::default(),
            fresh: Vec::new(),
            fresh_words: none(),
            free: none(),
            removed: none(),
            removed_earlier: none(),
        }
    }

    /// One more than the highest slot ever used.
    pub fn slot_count(&self) -> usize {
        self.headers.len()
    }

    /// Makes room for `additional` insertions.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        let additional_slots = additional.saturating_sub(self.free.len());
        if additional_slots > MAX_BOXES - self.headers.len() {
            return Err(Error::WorldFull { what: self.what });
        }
        self.headers.make_room(additional_slots);
        self.values.make_room(additional_slots);
        self.fresh.resize(self.fresh.len().max((self.headers.len() + additional_slots).div_ceil(64)), 0);
        Ok(())
    }

    pub fn insert(&mut self, value: T, row: usize) -> u32 {
        let slot = self.free.pop().unwrap_or(self.headers.len() as u32);
        if slot as usize == self.headers.len() {
            self.headers.push(SlotHeader { generation: 0, row: NONE });
            self.values.push(value);
        } else {
            self[slot] = value;
        }
        self.set_row(slot, row);
        let word = &mut self.fresh[slot as usize / 64];
        if *word == 0 {
            self.fresh_words.push(slot / 64);
        }
        *word |= 1 << (slot % 64);
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.headers[slot as usize].row = NONE;
        let fresh = self.fresh[slot as usize / 64] >> (slot % 64) & 1 != 0;
        if fresh { self.release(slot) } else { self.removed.push(slot) }
    }

    /// Call when a step has completed. Its events replace those of the step before, so the slots that only
    /// those named are freed.
    pub fn end_step(&mut self) {
        while let Some(slot) = self.removed_earlier.pop() {
            self.release(slot);
        }
        self.removed_earlier.append(&mut self.removed);
        self.clear_fresh();
    }

    /// Notes that from now on an event may name any live slot.
    pub fn clear_fresh(&mut self) {
        self.fresh_words.drain(..).for_each(|word| self.fresh[word as usize] = 0);
    }

    /// Frees a slot for reuse, unless it has run out of generations.
    fn release(&mut self, slot: u32) {
        let header = &mut self.headers[slot as usize];
        if header.generation < Handle::LAST_GENERATION {
            header.generation += 1;
            self.free.push(slot);
        }
    }

    /// Checks a handle that the user has passed, and returns its row.
    #[inline]
    pub fn resolve(&self, handle: Handle) -> Result<usize, Error> {
        self.find(handle).ok_or_else(|| self.refusal(handle))
    }

    /// [`Pool::resolve`] for hot loops, in which even an error that is never made takes up registers.
    #[inline]
    pub fn find(&self, handle: Handle) -> Option<usize> {
        let header = self.headers.get(handle.slot as usize)?;
        (handle.world == self.world && header.generation == handle.generation && header.row != NONE)
            .then_some(header.row as usize)
    }

    #[cold]
    pub fn refusal(&self, handle: Handle) -> Error {
        if handle.world == self.world {
            Error::StaleHandle { what: self.what }
        } else {
            Error::ForeignHandle { what: self.what }
        }
    }

    /// Checks a handle that the user has passed, and returns its slot.
    #[inline]
    pub fn slot(&self, handle: Handle) -> Result<u32, Error> {
        self.resolve(handle).map(|_| handle.slot)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.values.get(slot as usize)
    }

    /// Prefetches what [`Pool::get`] and [`Pool::handle`] read.
    #[inline]
    pub fn prefetch(&self, slot: u32) {
        throng_exec::prefetch(&self.headers, slot as usize);
        throng_exec::prefetch(&self.values, slot as usize);
    }

    #[inline]
    pub fn handle(&self, slot: u32) -> Handle {
        Handle {
            slot,
            generation: self.headers.get(slot as usize).map_or(0, |header| header.generation),
            world: self.world,
        }
    }

    #[inline]
    pub fn row(&self, slot: u32) -> usize {
        self.headers[slot as usize].row as usize
    }

    /// [`Pool::row`] for a loop that writes to memory, in which the compiler would look up the table anew
    /// each time.
    #[inline(always)]
    pub fn rows(&self) -> impl Fn(u32) -> u32 {
        let headers: &[SlotHeader] = &self.headers;
        move |slot| headers[slot as usize].row
    }

    pub fn set_row(&mut self, slot: u32, row: usize) {
        self.headers[slot as usize].row = row as u32;
    }

    #[inline]
    pub fn is_live(&self, slot: u32) -> bool {
        self.headers.get(slot as usize).is_some_and(|header| header.row != NONE)
    }

    /// Hashes which handles exist, and which will be given out next.
    pub fn hash_into(&self, hash: &mut StateHasher) {
        hash.word(self.headers.len() as u64);
        self.headers.iter().for_each(|header| hash.pair(header.generation, (header.row != NONE).into()));
        [&self.free, &self.removed, &self.removed_earlier].into_iter().for_each(|slots| hash.list(slots));
    }

    /// Checks that each slot is in exactly one condition: live, free, waiting to be freed, or out of
    /// generations.
    pub(super) fn validate(&self) -> Validity {
        let what = self.what;
        ensure!(self.values.len() == self.headers.len(), "the {what} pool has arrays of different lengths");
        let mut is_accounted_for: Vec<bool> = self.headers.iter().map(|header| header.row != NONE).collect();
        for &slot in self.free.iter().chain(&self.removed).chain(&self.removed_earlier) {
            ensure!(
                is_accounted_for.get(slot as usize) == Some(&false),
                "{what} slot {slot} is freed while in use, or twice"
            );
            is_accounted_for[slot as usize] = true;
        }
        for (slot, header) in self.headers.iter().enumerate() {
            ensure!(
                is_accounted_for[slot] || header.generation == Handle::LAST_GENERATION,
                "{what} slot {slot} has leaked"
            );
        }
        Ok(())
    }

    /// For each slot, whether a contact or an event may name it: it is live, or removed and not yet freed.
    pub(super) fn readable_slots(&self) -> Vec<bool> {
        let mut is_readable: Vec<bool> = self.headers.iter().map(|header| header.row != NONE).collect();
        self.removed.iter().chain(&self.removed_earlier).for_each(|&slot| is_readable[slot as usize] = true);
        is_readable
    }

    /// Also checks that the live slots and the rows name each other, given the slot of each row.
    pub(super) fn validate_rows(&self, slots: impl ExactSizeIterator<Item = u32>) -> Validity {
        self.validate()?;
        let what = self.what;
        ensure!(self.live_slots().count() == slots.len(), "the {what} slots and rows differ in number");
        for (row, slot) in slots.enumerate() {
            ensure!(
                self.is_live(slot) && self.row(slot) == row,
                "{what} row {row} names slot {slot}, which disagrees"
            );
        }
        Ok(())
    }

    pub fn live_slots(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.headers.len() as u32).filter(|&slot| self.is_live(slot))
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        &self.values[slot as usize]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.values[slot as usize]
    }
}
