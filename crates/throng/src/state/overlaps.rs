//! The trigger overlaps as of the last completed step, and how they differ from those of the step before.

use std::iter;

use throng_exec::{List, Scratch, clone_by_field};

use super::{
    PairKey,
    lazy::Lazy,
    pair_key::{self, merge_into},
};

/// Pair keys in ascending order.
#[derive(Default)]
pub(crate) struct SortedKeys {
    pub buffer: Scratch<PairKey>,
    pub len: usize,
}

impl Clone for SortedKeys {
    fn clone(&self) -> Self {
        Self { buffer: self.buffer.clone(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.buffer.room(source.len).copy_from_slice(source.as_slice());
        self.len = source.len;
    }
}

impl SortedKeys {
    #[inline]
    pub fn as_slice(&self) -> &[PairKey] {
        &self.buffer[..self.len]
    }

    /// Removes the keys for which `leaving` is true, and appends them to `out`.
    fn extract(&mut self, leaving: impl Fn(PairKey) -> bool, out: &mut Vec<PairKey>) {
        let mut kept = 0;
        for index in 0..self.len {
            let key = self.buffer[index];
            if leaving(key) {
                out.push(key);
            } else {
                self.buffer[kept] = key;
                kept += 1;
            }
        }
        self.len = kept;
    }

    fn absorb(&mut self, others: &[PairKey]) {
        self.len += others.len();
        merge_into(self.buffer.room(self.len), others, |&key| key);
    }

    /// The second slots of the keys whose first slot is `slot`.
    fn partners(keys: &[PairKey], slot: u32) -> impl Iterator<Item = u32> {
        let from = keys.partition_point(|&other| other < pair_key::new(slot, 0));
        keys[from..]
            .iter()
            .map(|&key| pair_key::slots(key))
            .take_while(move |pair| pair[0] == slot)
            .map(|pair| pair[1])
    }
}

#[derive(Default)]
pub(crate) struct Overlaps {
    pub live: SortedKeys,
    /// The overlaps between two resting colliders, which are not in `live`. No step looks at one until either
    /// collider changes.
    pub dormant: SortedKeys,
    /// Whether `live` may hold overlaps that belong in `dormant`.
    pub may_have_dormant: bool,
    pub entered: SortedKeys,
    pub exited: SortedKeys,
    /// The live overlaps with their two slots swapped, sorted, for finding those of a collider on the second
    /// side.
    live_mirror: Lazy<List<PairKey>>,
    /// The same for the dormant ones. Once a query has built it, steps keep it up to date.
    dormant_mirror: Lazy<SortedKeys>,
}

clone_by_field!([] Overlaps { live, dormant, may_have_dormant, entered, exited; keep live_mirror, dormant_mirror });

impl Overlaps {
    /// Forgets the last step's events.
    pub fn begin_step(&mut self) {
        self.entered.len = 0;
        self.exited.len = 0;
        self.live_mirror.outdate();
    }

    pub fn outdate_mirrors(&mut self) {
        self.live_mirror.outdate();
        self.dormant_mirror.outdate();
    }

    pub fn shrink_to_fit(&mut self) {
        for keys in [&mut self.live, &mut self.dormant, &mut self.entered, &mut self.exited] {
            keys.buffer.shrink_to(keys.len);
        }
        (self.live_mirror, self.dormant_mirror) = Default::default();
    }

    pub fn len(&self) -> usize {
        self.live.len + self.dormant.len
    }

    /// Moves the keys for which `is_resting` is true from `live` to `dormant`.
    pub fn make_dormant(&mut self, is_resting: impl Fn(PairKey) -> bool, spare: &mut Vec<PairKey>) {
        spare.clear();
        self.live.extract(is_resting, spare);
        self.dormant.absorb(spare);
        if let Some(mirror) = self.dormant_mirror.built_mut() {
            reflect(spare);
            mirror.absorb(spare);
        }
    }

    /// Moves the keys for which `dirty` is true from `dormant` to `live`.
    pub fn make_live(&mut self, dirty: impl Fn(PairKey) -> bool, spare: &mut Vec<PairKey>) {
        spare.clear();
        self.dormant.extract(&dirty, spare);
        self.live.absorb(spare);
        if let Some(mirror) = self.dormant_mirror.built_mut().filter(|_| !spare.is_empty()) {
            spare.clear();
            mirror.extract(|key| dirty(key.rotate_left(32)), spare);
        }
    }

    /// The overlaps that did not begin in the last step, live and dormant merged in order of key.
    pub fn stayed(&self) -> impl ExactSizeIterator<Item = PairKey> {
        let [mut live, mut entered, mut dormant] =
            [&self.live, &self.entered, &self.dormant].map(SortedKeys::as_slice);
        (0..self.len() - entered.len()).map(move |_| {
            while !entered.is_empty() && entered.first() == live.first() {
                live = &live[1..];
                entered = &entered[1..];
            }
            let is_dormant = dormant.first().is_some_and(|key| live.first().is_none_or(|other| key < other));
            *if is_dormant { &mut dormant } else { &mut live }.split_off_first().expect("they were counted")
        })
    }

    /// The slots that `trigger` holds, among the live overlaps.
    pub fn held_by(&self, trigger: u32) -> impl Iterator<Item = u32> {
        SortedKeys::partners(self.live.as_slice(), trigger)
    }

    /// The slots that overlap `slot`, on either side of a key.
    pub fn partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        let live_mirror = self.live_mirror.get_or_rebuild(|keys| {
            keys.clear();
            keys.extend_from_slice(self.live.as_slice());
            reflect(keys);
            keys.fit_capacity();
        });
        let dormant_mirror = self.dormant_mirror.get_or_rebuild(|keys| {
            keys.clone_from(&self.dormant);
            reflect(keys.buffer.room(keys.len));
        });
        let [mut first, mut second] =
            [live_mirror, dormant_mirror.as_slice()].map(|keys| SortedKeys::partners(keys, slot).peekable());
        let holders = iter::from_fn(move || match (first.peek(), second.peek()) {
            (Some(live), Some(dormant)) if dormant < live => second.next(),
            _ => first.next().or_else(|| second.next()),
        });
        let held = [&self.live, &self.dormant].into_iter();
        holders.chain(held.flat_map(move |keys| SortedKeys::partners(keys.as_slice(), slot)))
    }
}

/// Swaps the slots of each key, and sorts the keys again.
fn reflect(keys: &mut [PairKey]) {
    keys.iter_mut().for_each(|key| *key = key.rotate_left(32));
    keys.sort_unstable();
}
