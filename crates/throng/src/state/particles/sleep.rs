//! Sleeping islands of particles. `particles/stillness.rs` decides what is still.
//!
//! Waking moves no rows, because the order of the particles may change only in a step or a removal. So the
//! *resting* rows, which follow the active ones, hold every sleeping particle and also those that have been
//! woken or added since the last step.

use std::mem;

use throng_exec::{greater, ieee, lesser};
use throng_pairs::Aabb;

use super::{Particles, resize_buffer};
use crate::{
    math::{bounds::union, wide_vector},
    state::validate::{Validity, ensure},
};

/// The most by which a particle that wakes softens its contacts.
const MAX_WAKING_CROWDING: f32 = 1e4;

/// Where a particle that is awake came to rest, and how long ago.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stillness {
    /// The low bits of its position, on a fine lattice.
    pub anchor: [u8; 3],
    /// The time since then, in ticks, up to [`Stillness::MAX_TICKS`].
    pub ticks: u8,
}

impl Stillness {
    pub const MAX_TICKS: u8 = 127;
}

/// A particle's [`Stillness`] or, if the top bit is set, the next slot in the ring of its sleeping island.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SleepRecord(pub u32);

impl SleepRecord {
    pub const MOVING: Self = Self(0);
    const ASLEEP: u32 = 1 << 31;

    pub fn still(Stillness { anchor: [x, y, z], ticks }: Stillness) -> Self {
        Self(u32::from_le_bytes([x, y, z, ticks.min(Stillness::MAX_TICKS)]))
    }

    fn asleep(next: u32) -> Self {
        Self(Self::ASLEEP | next)
    }

    pub fn stillness(self) -> Stillness {
        let [x, y, z, ticks] = self.0.to_le_bytes();
        Stillness { anchor: [x, y, z], ticks }
    }

    #[inline]
    pub fn next_in_island(self) -> Option<u32> {
        (self.0 & Self::ASLEEP != 0).then_some(self.0 & !Self::ASLEEP)
    }
}

impl<const N: usize> Particles<N> {
    #[inline]
    pub fn is_asleep(&self, slot: u32) -> bool {
        self.next_in_island(slot).is_some()
    }

    /// The particle that follows a sleeping one in the ring of its island.
    #[inline]
    pub fn next_in_island(&self, slot: u32) -> Option<u32> {
        self.sleep_record(slot).next_in_island()
    }

    #[inline]
    pub fn sleep_record(&self, slot: u32) -> SleepRecord {
        self.sleep_records.get(slot as usize).copied().unwrap_or(SleepRecord::MOVING)
    }

    /// Gives every slot its record.
    pub fn make_room_for_sleep(&mut self) {
        resize_buffer(&mut self.sleep_records, self.pool.slot_count(), SleepRecord::MOVING);
    }

    /// Stops the particle in a row, and adds it to the island of the slot `root`, which must be added first.
    /// Call [`Self::retire_sleepers`] after the last.
    pub fn put_to_sleep(&mut self, row: usize, root: u32) {
        let slot = self.slots[row];
        let next = mem::replace(&mut self.sleep_records[root as usize], SleepRecord::asleep(slot));
        if slot != root {
            self.sleep_records[slot as usize] = next;
        }
        wide_vector::set(&mut self.velocities, row, [0.0; N]);

        // The contacts may be stiffer by the time that it wakes, and its overlaps would then erupt. So it
        // keeps `c hₛ²`, from which it gets the crowding factor `c` that gives the same forces. A newly placed
        // particle has a `c` of zero, and keeps that even if `hₛ²` overflows.
        let history = &mut self.history;
        self.crowding[row] =
            greater(self.crowding[row] * (history.stiff_substep * history.stiff_substep), 0.0);
        let others = if self.sleeping_count == 0 { f32::MAX } else { history.sleeping_substep };
        history.sleeping_substep = lesser(others, history.stiff_substep);
        self.sleeping_count += 1;
    }

    /// Moves the particles that have just fallen asleep to the resting rows.
    pub fn retire_sleepers(&mut self) {
        for row in (0..self.active_len).rev() {
            if self.is_asleep(self.slots[row]) {
                self.active_len -= 1;
                self.swap_rows(row, self.active_len);
            }
        }
        self.index.outdate();
    }

    /// Moves every particle that is awake to the active rows.
    pub fn activate_woken(&mut self) {
        let mut row = self.active_len;
        while self.active_len + self.sleeping_count < self.len() {
            if !self.is_asleep(self.slots[row]) {
                self.swap_rows(row, self.active_len);
                self.active_len += 1;
                self.index.outdate_active();
            }
            row += 1;
        }
    }

    /// Wakes the island of a particle, and restarts its timers. If that was asleep, this returns the box
    /// around it.
    pub fn wake_island(&mut self, mut slot: u32) -> Option<Aabb<N>> {
        let mut island: Option<Aabb<N>> = None;
        self.next_in_island(slot)?;
        ieee(|| {
            while let Some(next) = self.next_in_island(slot) {
                let row = self.pool.row(slot);
                self.sleep_records[slot as usize] = SleepRecord::MOVING;
                self.sleeping_count -= 1;
                let crowding = self.crowding[row] / (self.history.stiff_substep * self.history.stiff_substep);
                // A particle without overlap has nothing to erupt with.
                let is_loaded = self.squeezes[row] > 0;
                self.crowding[row] =
                    if is_loaded { lesser(greater(crowding, 1.0), MAX_WAKING_CROWDING) } else { 1.0 };
                let own = self.bounds_of(row);
                island = Some(island.map_or(own, |island| union(island, own)));
                slot = next;
            }
        });
        island
    }

    /// Wakes every island, and restarts every sleep timer.
    pub fn wake_all(&mut self) {
        for row in self.active_len..self.len() {
            self.wake_island(self.slots[row]);
        }
        self.sleep_records.fill(SleepRecord::MOVING);
    }

    /// Visits the rows of the sleeping particles whose boxes overlap `bounds`, in no fixed order.
    pub fn for_each_sleeper_in(&self, bounds: Aabb<N>, mut visit: impl FnMut(usize)) {
        self.query_resting(bounds, |row| {
            if self.is_asleep(self.slots[row]) && self.bounds_of(row).overlaps(&bounds) {
                visit(row);
            }
        });
    }

    /// Checks that the sleeping particles are in the resting rows, and form closed rings.
    pub(in crate::state) fn validate_sleep(&self) -> Validity {
        let mut is_followed = vec![false; self.sleep_records.len()];
        let mut count = 0;
        ensure!(self.active_len <= self.len(), "more particles are active than there are");
        for (row, &slot) in self.slots.iter().enumerate() {
            let Some(next) = self.next_in_island(slot) else { continue };
            ensure!(
                row >= self.active_len
                    && self.pool.is_live(next)
                    && self.is_asleep(next)
                    && !mem::replace(&mut is_followed[next as usize], true),
                "the island of particle {slot} is broken"
            );
            count += 1;
        }
        ensure!(count == self.sleeping_count, "the sleeping particles are miscounted");
        Ok(())
    }
}
