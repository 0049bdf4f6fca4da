//! Solver sets: the dense rows of bodies and of colliders are grouped by what a step does with them, so that
//! each stage runs over one range and skips the idle rows.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SolverSet {
    /// Enabled and awake, and kinematic or dynamic.
    Moving,
    Sleeping,
    /// Enabled and static.
    Static,
    Disabled,
}

impl SolverSet {
    /// Whether the set's colliders are *resting*. Those are kept in a tree, and cost a step nothing.
    #[inline]
    pub fn rests(self) -> bool {
        matches!(self, Self::Sleeping | Self::Static)
    }
}

/// The row at which each solver set ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct SetRanges([usize; 4]);

impl SetRanges {
    #[inline]
    pub fn rows(&self, set: SolverSet) -> Range<usize> {
        (set as usize).checked_sub(1).map_or(0, |before| self.0[before])..self.0[set as usize]
    }

    /// The rows of the sets that [rest](SolverSet::rests).
    #[inline]
    pub fn resting(&self) -> Range<usize> {
        self.rows(SolverSet::Sleeping).start..self.rows(SolverSet::Static).end
    }

    /// Whether the sets follow one another, and together hold `len` rows.
    pub fn covers(&self, len: usize) -> bool {
        self.0.is_sorted() && self.rows(SolverSet::Disabled).end == len
    }

    #[inline]
    pub fn of(&self, row: usize) -> SolverSet {
        match row {
            _ if row < self.0[0] => SolverSet::Moving,
            _ if row < self.0[1] => SolverSet::Sleeping,
            _ if row < self.0[2] => SolverSet::Static,
            _ => SolverSet::Disabled,
        }
    }
}

/// Dense arrays whose rows are grouped by solver set. Moving a row to another set takes at most three swaps.
pub(crate) trait SetStorage {
    fn sets_mut(&mut self) -> &mut SetRanges;

    /// Swaps two different rows.
    fn swap_rows(&mut self, a: usize, b: usize);

    /// Moves a row to another set, and returns its new row.
    fn move_to_set(&mut self, mut row: usize, to: SolverSet) -> usize {
        let from = self.sets_mut().of(row);
        for boundary in from as usize..to as usize {
            self.sets_mut().0[boundary] -= 1;
            let edge = self.sets_mut().0[boundary];
            row = swap_into(self, row, edge);
        }
        for boundary in (to as usize..from as usize).rev() {
            let edge = self.sets_mut().0[boundary];
            row = swap_into(self, row, edge);
            self.sets_mut().0[boundary] += 1;
        }
        row
    }

    /// Extends the disabled set over a row that has just been pushed.
    fn extend_disabled(&mut self) {
        self.sets_mut().0[SolverSet::Disabled as usize] += 1;
    }

    /// Moves a row out of all sets, to the very end, from where the caller pops it.
    fn move_to_end(&mut self, row: usize) {
        let row = self.move_to_set(row, SolverSet::Disabled);
        self.sets_mut().0[SolverSet::Disabled as usize] -= 1;
        let last = self.sets_mut().0[SolverSet::Disabled as usize];
        swap_into(self, row, last);
    }
}

fn swap_into(table: &mut (impl SetStorage + ?Sized), row: usize, place: usize) -> usize {
    if row != place {
        table.swap_rows(row, place);
    }
    place
}
