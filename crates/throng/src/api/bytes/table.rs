//! Lists of records by slot, which can leave out what a base has too.

use serde::{Deserialize, Serialize};

use super::{
    envelope::append,
    records::{Body, Collider, Joint, Tables},
};

/// Both lists are in order of slot.
#[derive(Serialize, Deserialize)]
pub(super) struct Table<T> {
    pub records: Vec<T>,
    /// In a difference, the slots that only the base has.
    dropped: Vec<u32>,
}

pub(super) trait Slotted: PartialEq + Serialize {
    fn slot(&self) -> u32;
}

macro_rules! slotted {
    ($($record:ty),*) => {$(
        impl Slotted for $record {
            fn slot(&self) -> u32 {
                self.slot
            }
        }
    )*};
}

slotted!(Body, Collider, Joint);

impl<T: Slotted> Table<T> {
    pub fn new(records: Vec<T>) -> Self {
        Self { records, dropped: Vec::new() }
    }

    /// Leaves out the records that are just as in the `base`.
    fn subtract(&mut self, base: &Self) {
        let (mut base, mut buffer) = (base.records.iter().peekable(), Vec::new());
        // Equal records may still differ in the sign of a zero.
        let mut are_same = |old: &T, new: &T| {
            buffer.clear();
            old == new && {
                buffer = append(&[old, new], std::mem::take(&mut buffer));
                let (old, new) = buffer.split_at(buffer.len() / 2);
                old == new
            }
        };
        self.records.retain(|record| {
            self.dropped
                .extend(std::iter::from_fn(|| base.next_if(|old| old.slot() < record.slot())).map(T::slot));
            !base.next_if(|old| old.slot() == record.slot()).is_some_and(|old| are_same(old, record))
        });
        self.dropped.extend(base.map(T::slot));
    }

    /// Undoes [`Table::subtract`].
    fn add(&mut self, base: Self) {
        let mut changed = std::mem::take(&mut self.records).into_iter().peekable();
        let mut dropped = std::mem::take(&mut self.dropped).into_iter().peekable();
        for old in base.records {
            self.records.extend(std::iter::from_fn(|| changed.next_if(|new| new.slot() < old.slot())));
            if dropped.next_if_eq(&old.slot()).is_none() {
                self.records.push(changed.next_if(|new| new.slot() == old.slot()).unwrap_or(old));
            }
        }
        self.records.extend(changed);
    }
}

impl Tables {
    pub fn subtract(&mut self, base: &Self) {
        self.bodies.subtract(&base.bodies);
        self.colliders.subtract(&base.colliders);
        self.joints.subtract(&base.joints);
    }

    pub fn add(&mut self, base: Self) {
        self.bodies.add(base.bodies);
        self.colliders.add(base.colliders);
        self.joints.add(base.joints);
    }
}
