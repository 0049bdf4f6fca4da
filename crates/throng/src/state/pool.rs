//! Slots behind generational handles.
//!
//! A slot never moves. It holds what steps seldom read, and the *row* where the rest lies in dense
//! arrays. A removed slot stays readable until the events that may name it have been replaced, so
//! events need copy nothing and a reused slot can never be taken for its last owner.

use std::ops::{Index, IndexMut};

use throng_exec::{Paged, clone_by_field};
use throng_pairs::MAX_BOXES;

use super::validate::{Validity, ensure};
use crate::base::{Error, Handle, StateHasher};

/// No slot, or no row.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Head {
    generation: u32,
    /// `NONE` once removed.
    row: u32,
}

pub(crate) struct Pool<T> {
    what: &'static str,
    world: u32,
    heads: Paged<Head>,
    values: Paged<T>,
    /// A bit for each slot that was filled since the last step, and so is in no event.
    unseen: Vec<u64>,
    /// The words of `unseen` that are not zero.
    unseen_words: Vec<u32>,
    free: Vec<u32>,
    /// Removed since the last completed step, and before it.
    leaving: Vec<u32>,
    reported: Vec<u32>,
}

clone_by_field!([T: Clone] Pool<T> { what, world, heads, values, unseen, unseen_words, free, leaving, reported });

impl<T> Pool<T> {
    pub fn new(what: &'static str, world: u32) -> Self {
        let none = Vec::new;
        Self {
            what,
            world,
            heads: Paged::default(),
            values: Paged::default(),
            unseen: Vec::new(),
            unseen_words: none(),
            free: none(),
            leaving: none(),
            reported: none(),
        }
    }

    /// One more than the highest slot ever used.
    pub fn slot_count(&self) -> usize {
        self.heads.len()
    }

    /// Makes room for `additional` insertions.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        let fresh: usize = additional.saturating_sub(self.free.len());
        if fresh > MAX_BOXES - self.heads.len() {
            return Err(Error::WorldFull { what: self.what });
        }
        self.heads.make_room(fresh);
        self.values.make_room(fresh);
        self.unseen.resize(self.unseen.len().max((self.heads.len() + fresh).div_ceil(64)), 0);
        Ok(())
    }

    pub fn insert(&mut self, value: T, row: usize) -> u32 {
        let slot: u32 = self.free.pop().unwrap_or(self.heads.len() as u32);
        if slot as usize == self.heads.len() {
            self.heads.push(Head { generation: 0, row: NONE });
            self.values.push(value);
        } else {
            self[slot] = value;
        }
        self.set_row(slot, row);
        let word: &mut u64 = &mut self.unseen[slot as usize / 64];
        if *word == 0 {
            self.unseen_words.push(slot / 64);
        }
        *word |= 1 << (slot % 64);
        slot
    }

    pub fn remove(&mut self, slot: u32) {
        self.heads[slot as usize].row = NONE;
        let unseen: bool = self.unseen[slot as usize / 64] >> (slot % 64) & 1 != 0;
        if unseen { self.release(slot) } else { self.leaving.push(slot) }
    }

    /// A step has completed: its events replace the last one's, and tell of all that has left since.
    pub fn end_step(&mut self) {
        while let Some(slot) = self.reported.pop() {
            self.release(slot);
        }
        self.reported.append(&mut self.leaving);
        self.mark_seen();
    }

    /// From now on an event may name any slot that is live.
    pub fn mark_seen(&mut self) {
        self.unseen_words.drain(..).for_each(|word| self.unseen[word as usize] = 0);
    }

    /// A slot that has run out of generations is never used again.
    fn release(&mut self, slot: u32) {
        let head: &mut Head = &mut self.heads[slot as usize];
        if head.generation < u32::MAX {
            head.generation += 1;
            self.free.push(slot);
        }
    }

    /// The row of a handle that the user has passed.
    #[inline]
    pub fn resolve(&self, handle: Handle) -> Result<usize, Error> {
        self.find(handle).ok_or_else(|| self.refusal(handle))
    }

    /// [`Pool::resolve`] for hot loops, where even an error that is never made takes up registers.
    #[inline]
    pub fn find(&self, handle: Handle) -> Option<usize> {
        let head: &Head = self.heads.get(handle.slot as usize)?;
        (handle.world == self.world && head.generation == handle.generation && head.row != NONE)
            .then_some(head.row as usize)
    }

    #[cold]
    pub fn refusal(&self, handle: Handle) -> Error {
        if handle.world == self.world {
            Error::StaleHandle { what: self.what }
        } else {
            Error::ForeignHandle { what: self.what }
        }
    }

    /// The slot of a handle that the user has passed.
    #[inline]
    pub fn slot(&self, handle: Handle) -> Result<u32, Error> {
        self.resolve(handle).map(|_| handle.slot)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.values.get(slot as usize)
    }

    #[inline]
    pub fn handle(&self, slot: u32) -> Handle {
        Handle {
            slot,
            generation: self.heads.get(slot as usize).map_or(0, |head| head.generation),
            world: self.world,
        }
    }

    #[inline]
    pub fn row(&self, slot: u32) -> usize {
        self.heads[slot as usize].row as usize
    }

    /// [`Pool::row`] for a loop that writes, in which the compiler would find the table anew each time.
    #[inline(always)]
    pub fn rows(&self) -> impl Fn(u32) -> u32 {
        let heads: &[Head] = &self.heads;
        move |slot| heads[slot as usize].row
    }

    pub fn set_row(&mut self, slot: u32, row: usize) {
        self.heads[slot as usize].row = row as u32;
    }

    #[inline]
    pub fn is_live(&self, slot: u32) -> bool {
        self.heads.get(slot as usize).is_some_and(|head| head.row != NONE)
    }

    /// Hashes which handles there are, and which come next.
    pub fn hash_into(&self, hash: &mut StateHasher) {
        hash.word(self.heads.len() as u64);
        self.heads.iter().for_each(|head| hash.pair(head.generation, (head.row != NONE).into()));
        [&self.free, &self.leaving, &self.reported].into_iter().for_each(|slots| hash.list(slots));
    }

    /// Checks that each slot is in exactly one condition: live, free, waiting to be freed, or out of generations.
    pub(super) fn validate(&self) -> Validity {
        let what = self.what;
        ensure!(self.values.len() == self.heads.len(), "the {what} pool has arrays of different lengths");
        let mut is_accounted_for: Vec<bool> = self.heads.iter().map(|head| head.row != NONE).collect();
        for &slot in self.free.iter().chain(&self.leaving).chain(&self.reported) {
            ensure!(
                is_accounted_for.get(slot as usize) == Some(&false),
                "{what} slot {slot} is freed while in use, or twice"
            );
            is_accounted_for[slot as usize] = true;
        }
        for (slot, head) in self.heads.iter().enumerate() {
            ensure!(is_accounted_for[slot] || head.generation == u32::MAX, "{what} slot {slot} has leaked");
        }
        Ok(())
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
        (0..self.heads.len() as u32).filter(|&slot| self.is_live(slot))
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
