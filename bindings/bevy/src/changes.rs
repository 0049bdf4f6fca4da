//! Finding changed components by their ticks alone.
//!
//! A `Changed` filter visits every entity. This reads only the column of ticks, many at a time, so that a
//! level of static and sleeping bodies costs next to nothing.

use bevy_ecs::{change_detection::Tick, entity_disabling::Disabled, prelude::*, query::ArchetypeFilter};

/// Lets a query see disabled entities too. Unlike Bevy's `Allow`, it leaves the columns within reach.
pub type AlsoDisabled = Or<(With<Disabled>, Without<Disabled>)>;

/// A run of this many ticks is tested without a branch.
const RUN: usize = 64;

/// The ticks after `since`, up to and with `now`.
#[derive(Clone, Copy)]
pub struct TickRange {
    pub since: Tick,
    pub now: Tick,
}

impl TickRange {
    #[inline(always)]
    pub fn contains(self, tick: Tick) -> bool {
        // Ticks wrap round, so both are measured back from now.
        self.now.get().wrapping_sub(tick.get()) < self.now.get().wrapping_sub(self.since.get())
    }

    /// Visits the index of each tick that is in the range.
    #[inline(always)]
    pub fn for_each_row(self, ticks: &[Tick], mut visit: impl FnMut(usize)) {
        for (run, ticks) in ticks.chunks(RUN).enumerate() {
            if ticks.iter().fold(0, |count, &tick| count + u32::from(self.contains(tick))) > 0 {
                for (row, &tick) in ticks.iter().enumerate() {
                    if self.contains(tick) {
                        visit(run * RUN + row);
                    }
                }
            }
        }
    }

    /// Visits each entity whose `T` changed within the range.
    #[inline]
    pub fn for_each_changed<T: Component, F: ArchetypeFilter>(
        self,
        query: &Query<(Entity, Ref<T>), F>,
        mut visit: impl FnMut(Entity, &T),
    ) {
        match query.contiguous_iter() {
            Ok(tables) => tables.for_each(|(entities, values)| {
                self.for_each_row(values.changed_ticks_slice(), |row| visit(entities[row], &values[row]));
            }),
            // Bevy gives out no columns to an app that disables entities with a sparse-set component.
            Err(_) => query
                .iter()
                .filter(|(_, value)| self.contains(value.last_changed()))
                .for_each(|(entity, value)| visit(entity, &value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_bevy_where_ticks_wrap() {
        for since in [0, 70, u32::MAX - 20, u32::MAX] {
            let range = TickRange { since: Tick::new(since), now: Tick::new(since.wrapping_add(50)) };
            let ticks: Vec<_> = (0..200).map(|age| Tick::new(range.now.get().wrapping_sub(age))).collect();
            let mut rows = Vec::new();
            range.for_each_row(&ticks, |row| rows.push(row));
            let expected = (0..200).filter(|&row| ticks[row].is_newer_than(range.since, range.now));
            assert_eq!(rows, expected.collect::<Vec<_>>());
            assert_eq!(rows.len(), 50);
        }
    }
}
