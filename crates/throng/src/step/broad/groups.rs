//! Sorting colliders into groups that pair alike, so that a search can leave whole groups out.

use std::{cmp::Reverse, ops::Range};

use rustc_hash::FxHashMap;
use throng_exec::Scratch;

use crate::state::{BodyRecord, Filter, NONE, Pool, Probe};

/// A class this small wastes few pairs on itself, and shares one group with all other small ones.
const SMALL_CLASS: usize = 32;

/// Planning is quadratic in the number of groups.
const MAX_GROUPS: usize = 256;

/// All that decides what a collider may pair with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub filter: Filter,
    pub fixed: bool,
    /// The body, if it moves and has many colliders; otherwise `NONE`.
    pub body: u32,
}

impl Class {
    pub fn meets(self, other: Self) -> bool {
        self.filter.meets(other.filter)
            && !(self.fixed && other.fixed)
            && (self.body == NONE || self.body != other.body)
    }

    /// A class that meets whatever either does.
    fn union(self, other: Self) -> Self {
        let (a, b): (Filter, Filter) = (self.filter, other.filter);
        Self {
            filter: Filter {
                layers: a.layers | b.layers,
                mask: a.mask | b.mask,
                trigger: a.trigger | b.trigger,
            },
            fixed: self.fixed && other.fixed,
            body: if self.body == other.body { self.body } else { NONE },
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
}

impl Groups {
    /// The groups, largest first but for the one of small classes.
    pub fn list(&self) -> &[Group] {
        &self.groups
    }

    /// The rows, group by group.
    pub fn members(&self) -> &[u32] {
        &self.members[..self.groups.last().map_or(0, |group| group.members.end)]
    }

    pub fn sort<const N: usize>(&mut self, probes: &[Probe<N>], bodies: &Pool<BodyRecord>) {
        self.tally(probes, bodies);
        self.tallies.sort_unstable_by_key(|tally| (Reverse(tally.count), tally.number));

        self.groups.clear();
        let cursors: &mut [usize] = self.cursors.room(self.tallies.len());
        let (mut start, mut sharing): (usize, bool) = (0, false);
        for &Tally { class, number, count } in &self.tallies {
            cursors[number as usize] = start;
            match self.groups.last_mut() {
                Some(shared) if sharing => {
                    *shared = Group {
                        class: shared.class.union(class),
                        members: shared.members.start..start + count,
                    }
                }
                _ => self.groups.push(Group { class, members: start..start + count }),
            }
            sharing |= count <= SMALL_CLASS || self.groups.len() == MAX_GROUPS;
            start += count;
        }

        let members: &mut [u32] = self.members.room(probes.len());
        let mut first: u32 = 0;
        for &(number, end) in &self.runs {
            let cursor: &mut usize = &mut cursors[number as usize];
            members[*cursor..].iter_mut().zip(first..end).for_each(|(member, row)| *member = row);
            *cursor += (end - first) as usize;
            first = end;
        }
    }

    fn tally<const N: usize>(&mut self, probes: &[Probe<N>], bodies: &Pool<BodyRecord>) {
        let class_of = |probe: &Probe<N>| -> Class {
            let is_large: bool = !probe.fixed && bodies[probe.body].collider_count as usize > SMALL_CLASS;
            Class {
                filter: probe.filter(),
                fixed: probe.fixed,
                body: if is_large { probe.body } else { NONE },
            }
        };
        self.numbers.clear();
        self.tallies.clear();
        self.runs.clear();
        let mut row: usize = 0;
        while let Some(class) = probes.get(row).map(class_of) {
            let count: usize =
                1 + probes[row + 1..].iter().take_while(|probe| class_of(probe) == class).count();
            let number: u32 = *self.numbers.entry(class).or_insert_with(|| {
                self.tallies.push(Tally { class, number: self.tallies.len() as u32, count: 0 });
                self.tallies.len() as u32 - 1
            });
            self.tallies[number as usize].count += count;
            row += count;
            self.runs.push((number, row as u32));
        }
    }
}
