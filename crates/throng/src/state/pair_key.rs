//! A pair of slots as one sortable number.

/// One slot in the upper half, and another in the lower. Sorting the keys fixes the order of contacts and
/// events, whichever index or thread found the pairs.
///
/// For a contact the lower slot comes first. For a trigger overlap the trigger does, or of two triggers the
/// lower slot.
pub(crate) type PairKey = u64;

#[inline(always)]
pub(crate) fn new(first: u32, second: u32) -> PairKey {
    u64::from(first) << 32 | u64::from(second)
}

#[inline(always)]
pub(crate) fn slots(key: PairKey) -> [u32; 2] {
    [(key >> 32) as u32, key as u32]
}

/// Merges the sorted `others` into the sorted front of `all`, whose last `others.len()` items are spare room.
pub(super) fn merge_into<T: Copy, K: Ord>(all: &mut [T], others: &[T], key: impl Fn(&T) -> K) {
    let mut unmerged = all.len() - others.len();
    for (before, other) in others.iter().enumerate().rev() {
        let place = all[..unmerged].partition_point(|item| key(item) < key(other));
        all.copy_within(place..unmerged, place + before + 1);
        all[place + before] = *other;
        unmerged = place;
    }
}
