//! Sorting colliders into groups with the same collision filter, so that a search can leave out whole groups.

use std::{cell::Cell, cmp::Reverse, ops::Range};

use rustc_hash::FxHashMap;
use throng_exec::Scratch;

use crate::state::{BodyRecord, Filter, NONE, PairFilter, Pool, Purpose};

/// A class with at most this many colliders wastes few pairs on itself, so it shares a group with other small
/// classes in the same layers.
const SMALL_CLASS: usize = 32;

/// Planning the searches takes time in proportion to the square of the number of groups.
const MAX_GROUPS: usize = 256;

/// Everything that decides what a collider may pair with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub filter: Filter,
    /// As in [`PairFilter`] if the collider is resting or its body has many colliders, and otherwise `NONE`.
    pub exclusion_group: u32,
}

impl Class {
    pub fn can_pair(self, other: Self, purpose: Purpose) -> bool {
        self.filter.can_pair(other.filter, purpose)
            && (self.exclusion_group == NONE || self.exclusion_group != other.exclusion_group)
    }

    /// A class that can pair with whatever either of the two can.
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
    /// The group's range within [`Groups::members`].
    pub members: Range<usize>,
}

#[derive(Clone, Copy)]
struct ClassCount {
    class: Class,
    /// Classes are numbered in order of first appearance.
    number: u32,
    count: usize,
}

#[derive(Default)]
pub(super) struct Groups {
    numbers: FxHashMap<Class, u32>,
    classes: Vec<ClassCount>,
    /// The runs of consecutive rows that have one class: the class's number, and the row at which the run
    /// ends.
    runs: Vec<(u32, u32)>,
    /// For each class number, the place of its next member in `members`.
    cursors: Scratch<usize>,
    groups: Vec<Group>,
    members: Scratch<u32>,
    is_listed: bool,
    /// Whether two groups that can pair may still hold colliders that cannot, so that the pairs found must be
    /// filtered.
    pub needs_filtering: bool,
}

impl Groups {
    /// The groups, with those of the large classes first.
    pub fn list(&self) -> &[Group] {
        &self.groups
    }

    /// The collider rows, group by group. They are listed only on demand, since a single search of everything
    /// needs no list.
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
        self.count_classes(rows, bodies);
        self.classes.sort_unstable_by_key(|entry| (Reverse(entry.count), entry.number));
        let large = self.classes.partition_point(|entry| entry.count > SMALL_CLASS).min(MAX_GROUPS / 2);
        let merge_key = |class: Class| {
            (class.filter.layers, class.filter.roles, class.exclusion_group == PairFilter::RESTING)
        };
        self.classes[large..].sort_unstable_by_key(|entry| (merge_key(entry.class), entry.number));

        self.groups.clear();
        self.is_listed = false;
        let cursors = self.cursors.room(self.classes.len());
        let mut start = 0;
        for &ClassCount { class, number, count } in &self.classes {
            cursors[number as usize] = start;
            let known = self.groups.len();
            match self.groups.last_mut() {
                Some(last)
                    if known > large
                        && (merge_key(last.class) == merge_key(class) || known == MAX_GROUPS) =>
                {
                    *last =
                        Group { class: last.class.union(class), members: last.members.start..start + count };
                    self.needs_filtering = true;
                }
                _ => self.groups.push(Group { class, members: start..start + count }),
            }
            start += count;
        }
    }

    fn list_members(&mut self) {
        let members = self.members.room(self.len());
        let cursors = self.cursors.room(self.classes.len());
        let mut first: u32 = 0;
        for &(number, end) in &self.runs {
            let cursor = &mut cursors[number as usize];
            members[*cursor..].iter_mut().zip(first..end).for_each(|(member, row)| *member = row);
            *cursor += (end - first) as usize;
            first = end;
        }
    }

    fn count_classes(&mut self, rows: &[PairFilter], bodies: &Pool<BodyRecord>) {
        let has_siblings = Cell::new(false);
        let class_of = |&PairFilter { filter, exclusion_group }: &PairFilter| -> Class {
            let size = if exclusion_group == PairFilter::RESTING {
                usize::MAX
            } else {
                bodies[exclusion_group].collider_count as usize
            };
            has_siblings.set(has_siblings.get() | (2..=SMALL_CLASS).contains(&size));
            Class { filter, exclusion_group: if size > SMALL_CLASS { exclusion_group } else { NONE } }
        };
        self.numbers.clear();
        self.classes.clear();
        self.runs.clear();
        let mut row = 0;
        while let Some(class) = rows.get(row).map(class_of) {
            let count = 1 + rows[row + 1..].iter().take_while(|next| class_of(next) == class).count();
            let number = *self.numbers.entry(class).or_insert_with(|| {
                self.classes.push(ClassCount { class, number: self.classes.len() as u32, count: 0 });
                self.classes.len() as u32 - 1
            });
            self.classes[number as usize].count += count;
            row += count;
            self.runs.push((number, row as u32));
        }
        self.needs_filtering = has_siblings.get();
    }
}
