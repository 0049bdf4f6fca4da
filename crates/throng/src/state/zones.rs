//! Keeping dense rows grouped by what a step does with them, so that it can skip the idle ones.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Zone {
    /// Enabled and awake, and kinematic or dynamic.
    Moving,
    Sleeping,
    /// Enabled and static.
    Fixed,
    Disabled,
}

impl Zone {
    /// Whether its colliders are in the tree, where they cost a step nothing.
    #[inline]
    pub fn rests(self) -> bool {
        matches!(self, Self::Sleeping | Self::Fixed)
    }
}

/// Where each zone's rows end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Zones([usize; 4]);

impl Zones {
    #[inline]
    pub fn rows(&self, zone: Zone) -> Range<usize> {
        (zone as usize).checked_sub(1).map_or(0, |before| self.0[before])..self.0[zone as usize]
    }

    /// The rows of the zones that [rest](Zone::rests).
    #[inline]
    pub fn resting(&self) -> Range<usize> {
        self.rows(Zone::Sleeping).start..self.rows(Zone::Fixed).end
    }

    #[inline]
    pub fn of(&self, row: usize) -> Zone {
        match row {
            _ if row < self.0[0] => Zone::Moving,
            _ if row < self.0[1] => Zone::Sleeping,
            _ if row < self.0[2] => Zone::Fixed,
            _ => Zone::Disabled,
        }
    }
}

/// Dense arrays whose rows are grouped by zone. A change of zone is at most three swaps.
pub(crate) trait Zoned {
    fn zones_mut(&mut self) -> &mut Zones;

    /// Swaps two different rows.
    fn swap_rows(&mut self, a: usize, b: usize);

    /// Moves a row to a zone, and returns where it is now.
    fn shift(&mut self, mut row: usize, to: Zone) -> usize {
        let from: Zone = self.zones_mut().of(row);
        for boundary in from as usize..to as usize {
            self.zones_mut().0[boundary] -= 1;
            let edge: usize = self.zones_mut().0[boundary];
            row = swap_into(self, row, edge);
        }
        for boundary in (to as usize..from as usize).rev() {
            let edge: usize = self.zones_mut().0[boundary];
            row = swap_into(self, row, edge);
            self.zones_mut().0[boundary] += 1;
        }
        row
    }

    /// Takes in a row that has just been pushed, as a disabled one.
    fn admit_last(&mut self) {
        self.zones_mut().0[Zone::Disabled as usize] += 1;
    }

    /// Moves a row to the very end, from where it is to be popped.
    fn expel(&mut self, row: usize) {
        let row: usize = self.shift(row, Zone::Disabled);
        self.zones_mut().0[Zone::Disabled as usize] -= 1;
        let last: usize = self.zones_mut().0[Zone::Disabled as usize];
        swap_into(self, row, last);
    }
}

fn swap_into(table: &mut (impl Zoned + ?Sized), row: usize, place: usize) -> usize {
    if row != place {
        table.swap_rows(row, place);
    }
    place
}
