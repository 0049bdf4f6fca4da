//! Finding where two snapshots differ, and saying so in words.

use std::{collections::BTreeMap, fmt::Debug, mem::take};

use super::{
    super::Snapshot,
    records::{Contact, Contents},
    shapes::{are_same, shape_in},
    write,
};
use crate::base::Mismatch;

/// Of a longer value, only this many characters round the first difference are shown.
const MAX_SHOWN: usize = 160;

pub(super) trait Record: PartialEq {
    /// Compares each field of two records of `what`.
    fn compare(&self, other: &Self, what: &str, comparison: &mut Comparison);
}

pub(super) struct Comparison {
    found: Vec<Mismatch>,
    limit: usize,
}

pub(super) fn snapshots(snapshots: [&Snapshot; 2], limit: usize) -> Vec<Mismatch> {
    // With each state as its own base, no shape is written out.
    let mut contents =
        snapshots.map(|it| write::contents(&it.state, it.last_step(), &it.user_data, Some(&it.state)));
    let orders = contents.each_mut().map(take_orders);
    let [a, b] = &contents;
    let (both, mut comparison): ([&Contents; 2], _) = ([a, b], Comparison { found: Vec::new(), limit });
    let pair = |contact: &Contact| (contact.colliders, contact.ordinal);

    a.settings.compare(&b.settings, "settings", &mut comparison);
    comparison.list("body", both.map(|it| &it.tables.bodies.records), |body| body.slot);
    comparison.list("collider", both.map(|it| &it.tables.colliders.records), |collider| collider.slot);
    for slot in a.tables.colliders.records.iter().map(|collider| collider.slot) {
        if let [Some(own), Some(other)] = snapshots.map(|it| shape_in(&it.state, slot))
            && !are_same(own, other)
        {
            comparison.shapes(slot, [own, other].map(|shape| format!("{shape:?}")));
        }
    }
    comparison.list("joint", both.map(|it| &it.tables.joints.records), |joint| joint.slot);
    comparison.list("character", both.map(|it| &it.characters), |character| character.body);
    comparison.list("target of body", both.map(|it| &it.targets), |target| target.body);
    comparison.list("particle", both.map(|it| &it.particles), |particle| particle.slot);
    comparison.list("attractor", both.map(|it| &it.attractors), |attractor| attractor.slot);
    for (index, what) in ["body", "collider", "joint", "particle", "attractor"].into_iter().enumerate() {
        a.pools[index].compare(&b.pools[index], &format!("{what} handles"), &mut comparison);
    }
    comparison.list("contact of colliders", both.map(|it| &it.contacts), pair);
    for (index, what) in ["overlaps", "particles' overlaps"].into_iter().enumerate() {
        a.overlaps[index].compare(&b.overlaps[index], what, &mut comparison);
    }
    comparison.list("sleeping body", both.map(|it| &it.sleepers), |sleeper| sleeper.body);
    comparison.list("motion sample of body", both.map(|it| &it.samples), |sample| sample.body);
    comparison
        .list("kept manifold", both.map(|it| &it.kept_manifolds), |kept| (kept.colliders, kept.ordinal));
    a.sleep.compare(&b.sleep, "sleep", &mut comparison);
    comparison.field("sleep", "contacts", both.map(|it| &it.sleeping_contacts));
    a.solver.compare(&b.solver, "solver", &mut comparison);
    for (index, name) in [
        "order of bodies",
        "order of colliders",
        "order of joints",
        "order of characters",
        "order of particles",
    ]
    .into_iter()
    .enumerate()
    {
        comparison.field("solver", name, orders.each_ref().map(|orders| &orders[index]));
    }
    a.events.compare(&b.events, "events", &mut comparison);
    comparison.field("snapshot", "user_data", both.map(|it| &it.user_data));
    comparison.found
}

/// The slots of the bodies, the colliders, the joints, the characters and the particles, in order of row. Any
/// change moves the rows of things that have not changed, so those are cleared in the records, and compared
/// last.
fn take_orders(Contents { tables, characters, particles, .. }: &mut Contents) -> [Vec<u32>; 5] {
    let in_order = |mut rows: Vec<[u32; 2]>| {
        rows.sort_unstable();
        rows.into_iter().map(|[_, slot]| slot).collect()
    };
    [
        in_order(tables.bodies.records.iter_mut().map(|body| [take(&mut body.row), body.slot]).collect()),
        in_order(tables.colliders.records.iter_mut().map(|it| [take(&mut it.row), it.slot]).collect()),
        in_order(tables.joints.records.iter_mut().map(|joint| [take(&mut joint.row), joint.slot]).collect()),
        characters.iter().map(|character| character.body).collect(),
        particles.iter().map(|particle| particle.slot).collect(),
    ]
}

impl Comparison {
    fn is_full(&self) -> bool {
        self.found.len() >= self.limit
    }

    fn note(&mut self, what: String, values: [String; 2]) {
        if !self.is_full() {
            self.found.push(Mismatch { what, values });
        }
    }

    /// Two values that print alike count as equal, as two NaNs do.
    pub fn field<T: PartialEq + Debug>(&mut self, what: &str, name: &str, values: [&T; 2]) {
        if !self.is_full() && values[0] != values[1] {
            let texts = values.map(|value| format!("{value:?}"));
            if texts[0] != texts[1] {
                self.note(format!("{what}: {}", name.replace('_', " ")), shortened(texts));
            }
        }
    }

    /// A level prints only its size.
    fn shapes(&mut self, slot: u32, [own, other]: [String; 2]) {
        let other = if own == other { format!("another {other}") } else { other };
        self.note(format!("collider {slot}: shape"), shortened([own, other]));
    }

    /// Compares the records that have the same `key`, in order of that.
    fn list<T: Record, K: Ord + Debug>(&mut self, what: &str, lists: [&Vec<T>; 2], key: impl Fn(&T) -> K) {
        if self.is_full() || lists[0] == lists[1] {
            return;
        }
        let mut pairs: BTreeMap<K, [Option<&T>; 2]> = BTreeMap::new();
        for (side, list) in lists.into_iter().enumerate() {
            list.iter().for_each(|record| pairs.entry(key(record)).or_default()[side] = Some(record));
        }
        for (key, pair) in pairs.into_iter().filter(|(_, [a, b])| a != b) {
            match pair {
                _ if self.is_full() => return,
                [Some(a), Some(b)] => a.compare(b, &format!("{what} {key:?}"), self),
                _ => self.note(
                    format!("{what} {key:?}"),
                    pair.map(|side| side.map_or("absent", |_| "present").into()),
                ),
            }
        }
    }
}

/// Cuts two texts down to the place where they begin to differ.
fn shortened(texts: [String; 2]) -> [String; 2] {
    let common = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let first = if common < MAX_SHOWN * 3 / 4 { 0 } else { common - MAX_SHOWN / 4 };
    texts.map(|text| {
        let shown: String = text.chars().skip(first).take(MAX_SHOWN).collect();
        let [before, after] =
            [first > 0, text.chars().count() > first + MAX_SHOWN].map(|is_cut| if is_cut { "…" } else { "" });
        format!("{before}{shown}{after}")
    })
}
