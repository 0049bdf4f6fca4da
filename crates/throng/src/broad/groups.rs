//! Sorting colliders into groups that pair alike, so that a search can leave whole groups out.

use std::{cell::Cell, cmp::Reverse, ops::Range};

use rustc_hash::FxHashMap;
use throng_exec::Scratch;

use crate::state::{BodyRecord, Filter, NONE, PairFilter, Pool, Purpose};

/// A class this small wastes few pairs on itself, and shares a group with those in the same layers.
const SMALL_CLASS: usize = 32;

/// Planning is quadratic in the number of groups.
const MAX_GROUPS: usize = 256;

/// All that decides what a collider may pair with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub filter: Filter,
    /// As in [`PairFilter`], if it rests or its body has many colliders; otherwise `NONE`.
    pub exclusion_group: u32,
}

impl Class {
    pub fn meets(self, other: Self, purpose: Purpose) -> bool {
        self.filter.meets(other.filter, purpose)
            && (self.exclusion_group == NONE || self.exclusion_group != other.exclusion_group)
    }

    /// A class that meets whatever either does.
    fn union(self, other: Self) -> Self {
        Self {
            filter: self.filter.union(other.filter),
            exclusion_group: if self.exclusion_group == other.exclusion_group {
                self.exclusion_group
            } else {
                NONE
            },
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub class: Class,
    /// Its part of [`Groups::members`].
    pub members: Range<usize>,
}

#[derive(Clone, Copy)]
struct Tally {
    class: Class,
    /// In order of first appearance.
    number: u32,
    count: usize,
}

#[derive(Default)]
pub(super) struct Groups {
    numbers: FxHashMap<Class, u32>,
    tallies: Vec<Tally>,
    /// Runs of rows of one class: its number, and the run's end.
    runs: Vec<(u32, u32)>,
    /// For each class number, where its next member goes.
    cursors: Scratch<usize>,
    groups: Vec<Group>,
    members: Scratch<u32>,
    is_listed: bool,
    /// Whether two groups that meet may still hold colliders that do not.
    pub is_rough: bool,
}

impl Groups {
    /// The groups, the large classes first.
    pub fn list(&self) -> &[Group] {
        &self.groups
    }

    /// The rows, group by group. They are listed only when asked for: a single search needs none.
    pub fn members(&mut self) -> &[u32] {
        if !std::mem::replace(&mut self.is_listed, true) {
            self.list_members();
        }
        &self.members[..self.len()]
    }

    fn len(&self) -> usize {
        self.groups.last().map_or(0, |group| group.members.end)
    }

    pub fn sort(&mut self, rows: &[PairFilter], bodies: &Pool<BodyRecord>) {
        self.tally(rows, bodies);
        self.tallies.sort_unstable_by_key(|tally| (Reverse(tally.count), tally.number));
        let large: usize =
            self.tallies.partition_point(|tally| tally.count > SMALL_CLASS).min(MAX_GROUPS / 2);
        let kin = |class: Class| {
            (class.filter.layers, class.filter.roles, class.exclusion_group == PairFilter::RESTING)
        };
        self.tallies[large..].sort_unstable_by_key(|tally| (kin(tally.class), tally.number));

        self.groups.clear();
        self.is_listed = false;
        let cursors: &mut [usize] = self.cursors.room(self.tallies.len());
        let mut start: usize = 0;
        for &Tally { class, number, count } in &self.tallies {
            cursors[number as usize] = start;
            let known: usize = self.groups.len();
            match self.groups.last_mut() {
                Some(last) if known > large && (kin(last.class) == kin(class) || known == MAX_GROUPS) => {
                    *last =
                        Group { class: last.class.union(class), members: last.members.start..start + count };
                    self.is_rough = true;
                }
                _ => self.groups.push(Group { class, members: start..start + count }),
            }
            start += count;
        }
    }

    fn list_members(&mut self) {
        let members: &mut [u32] = self.members.room(self.len());
        let cursors: &mut [usize] = self.cursors.room(self.tallies.len());
        let mut first: u32 = 0;
        for &(number, end) in &self.runs {
            let cursor: &mut usize = &mut cursors[number as usize];
            members[*cursor..].iter_mut().zip(first..end).for_each(|(member, row)| *member = row);
            *cursor += (end - first) as usize;
            first = end;
        }
    }

    fn tally(&mut self, rows: &[PairFilter], bodies: &Pool<BodyRecord>) {
        let has_siblings: Cell<bool> = Cell::new(false);
        let class_of = |&PairFilter { filter, exclusion_group }: &PairFilter| -> Class {
            let size: usize = if exclusion_group == PairFilter::RESTING {
                usize::MAX
            } else {
                bodies[exclusion_group].collider_count as usize
            };
            has_siblings.set(has_siblings.get() | (2..=SMALL_CLASS).contains(&size));
            Class { filter, exclusion_group: if size > SMALL_CLASS { exclusion_group } else { NONE } }
        };
        self.numbers.clear();
        self.tallies.clear();
        self.runs.clear();
        let mut row: usize = 0;
        while let Some(class) = rows.get(row).map(class_of) {
            let count: usize = 1 + rows[row + 1..].iter().take_while(|next| class_of(next) == class).count();
            let number: u32 = *self.numbers.entry(class).or_insert_with(|| {
                self.tallies.push(Tally { class, number: self.tallies.len() as u32, count: 0 });
                self.tallies.len() as u32 - 1
            });
            self.tallies[number as usize].count += count;
            row += count;
            self.runs.push((number, row as u32));
        }
        self.is_rough = has_siblings.get();
    }
}
