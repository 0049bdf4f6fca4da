//! The trigger overlaps as of the last completed step, and how they differ from the one before.

use std::sync::{Mutex, OnceLock, PoisonError};

use throng_exec::{List, Scratch};

/// The slot of a trigger, above the slot of what it overlaps. Sorting these fixes the order of events,
/// whatever found them.
pub(crate) type Key = u64;

#[inline(always)]
pub(crate) fn key(trigger: u32, other: u32) -> Key {
    u64::from(trigger) << 32 | u64::from(other)
}

#[inline(always)]
pub(crate) fn slots(key: Key) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}

/// Keys in rising order.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub buffer: Scratch<Key>,
    pub len: usize,
}

impl Keys {
    #[inline]
    pub fn as_slice(&self) -> &[Key] {
        &self.buffer[..self.len]
    }
}

#[derive(Default)]
pub(crate) struct Overlaps {
    pub live: Keys,
    pub entered: Keys,
    pub exited: Keys,
    /// `live` with each key's halves swapped, sorted when first asked for. Between uses its memory
    /// waits in `spare`.
    mirrored: OnceLock<List<Key>>,
    spare: Mutex<List<Key>>,
}

impl Overlaps {
    /// Forgets the last step's events.
    pub fn begin_step(&mut self) {
        (self.entered.len, self.exited.len) = (0, 0);
        if let Some(keys) = self.mirrored.take() {
            self.spare = Mutex::new(keys);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        for keys in [&mut self.live, &mut self.entered, &mut self.exited] {
            keys.buffer.shrink_to(keys.len);
        }
        (self.mirrored, self.spare) = Default::default();
    }

    /// The live overlaps that did not just begin.
    pub fn stayed(&self) -> impl ExactSizeIterator<Item = Key> {
        let (live, entered): (&[Key], &[Key]) = (self.live.as_slice(), self.entered.as_slice());
        let mut skipped: usize = 0;
        (0..live.len() - entered.len()).map(move |index| {
            while entered.get(skipped) == Some(&live[index + skipped]) {
                skipped += 1;
            }
            live[index + skipped]
        })
    }

    /// The slots that overlap `slot`, on either side of a key.
    pub fn partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        let mirrored: &[Key] = self.mirrored.get_or_init(|| {
            let mut keys: List<Key> =
                std::mem::take(&mut self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            keys.clear();
            keys.extend(self.live.as_slice().iter().map(|key| key.rotate_left(32)));
            keys.sort_unstable();
            keys.settle();
            keys
        });
        [mirrored, self.live.as_slice()].into_iter().flat_map(move |keys| {
            let from: usize = keys.partition_point(|&other| other < key(slot, 0));
            keys[from..]
                .iter()
                .map(|&key| slots(key))
                .take_while(move |pair| pair[0] == slot)
                .map(|pair| pair[1])
        })
    }
}
