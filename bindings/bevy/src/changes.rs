//! Working on whole columns of components and their change ticks.
//!
//! A `Changed` filter visits every entity. This reads only the ticks, many at a time, so that a level of
//! static and sleeping bodies costs next to nothing.

use bevy_ecs::{
    change_detection::{ContiguousComponentTicksMut, Tick},
    prelude::*,
    query::ArchetypeFilter,
};

/// A run of this many ticks is tested without a branch.
const RUN: usize = 128;

/// Bevy gives out columns unless a query involves a sparse set.
pub const ALL_IN_TABLES: &str =
    "the plugin's components are in tables, and its queries have no default filters";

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

    /// Whether any of a run of ticks is in the range.
    #[inline(always)]
    fn contains_any(self, ticks: &[Tick]) -> bool {
        // `since - tick` is negative for a later tick, and otherwise only for one that is over 2³¹ ticks old.
        // Testing that sign takes half the instructions of the exact test.
        let signs = ticks.iter().fold(0, |signs, tick| signs | self.since.get().wrapping_sub(tick.get()));
        let is_long = self.now.get().wrapping_sub(self.since.get()) >= 1 << 31;
        (signs >= 1 << 31 || is_long)
            && ticks.iter().fold(0, |count, &tick| count + u32::from(self.contains(tick))) > 0
    }

    /// Visits the index of each tick that is in the range.
    #[inline(always)]
    pub fn for_each_row(self, ticks: &[Tick], mut visit: impl FnMut(usize)) {
        let mut visit_run = |first: usize, run: &[Tick]| {
            (first..).zip(run).filter(|(_, tick)| self.contains(**tick)).for_each(|(row, _)| visit(row));
        };
        let (runs, rest) = ticks.as_chunks::<RUN>();
        for (index, run) in runs.iter().enumerate() {
            if self.contains_any(run) {
                visit_run(index * RUN, run);
            }
        }
        visit_run(runs.len() * RUN, rest);
    }

    /// Visits each entity whose `T` changed within the range.
    #[inline]
    pub fn for_each_changed<T: Component, F: ArchetypeFilter>(
        self,
        query: &Query<(Entity, Ref<T>), F>,
        mut visit: impl FnMut(Entity, &T),
    ) {
        for (entities, values) in query.contiguous_iter().expect(ALL_IN_TABLES) {
            self.for_each_row(values.changed_ticks_slice(), |row| visit(entities[row], &values[row]));
        }
    }
}

/// The components of one type in one table. Unlike Bevy's view of them, it marks single rows as changed.
pub struct Column<'w, T> {
    pub values: &'w mut [T],
    pub ticks: ContiguousComponentTicksMut<'w>,
}

impl<'w, T> From<ContiguousMut<'w, T>> for Column<'w, T> {
    fn from(column: ContiguousMut<'w, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        Self { values, ticks }
    }
}

impl<T> Column<'_, T> {
    #[inline(always)]
    pub fn change(&mut self, row: usize) -> &mut T {
        self.ticks.changed_mut()[row] = self.ticks.this_run();
        &mut self.values[row]
    }

    #[inline(always)]
    pub fn set_if_neq(&mut self, row: usize, value: T)
    where
        T: PartialEq,
    {
        if self.values[row] != value {
            *self.change(row) = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_bevy_where_ticks_wrap() {
        for since in [0, 70, u32::MAX - 20, u32::MAX] {
            for (length, spacing) in [(50, 1), (500, 3), (50, 5_000_000), (3_000_000_000, 6_000_000)] {
                let range = TickRange { since: Tick::new(since), now: Tick::new(since.wrapping_add(length)) };
                let tick = |row: u32| Tick::new(range.now.get().wrapping_sub(row * spacing));
                let ticks: Vec<Tick> = (0..520).map(tick).collect();
                let mut rows = Vec::new();
                range.for_each_row(&ticks, |row| rows.push(row));
                let expected =
                    (0..ticks.len()).filter(|&row| ticks[row].is_newer_than(range.since, range.now));
                assert_eq!(rows, expected.collect::<Vec<_>>());
                assert_eq!(rows.len() as u32, length.div_ceil(spacing));
            }
        }
    }
}
