//! Tags. A tag is a `u32` with the index of a box in its low bits and flags in its high bits.

use crate::MAX_BOXES;

/// The bits of a tag that hold an index.
pub(crate) const INDEX: u32 = MAX_BOXES as u32 - 1;

/// The flag for a box of the second set. It lies just above the index, so ordering the two tags of a pair
/// puts the first set's box first.
pub(crate) const SECOND_SET: u32 = MAX_BOXES as u32;

/// The flag for an entry whose box began in an earlier band (for axis 0), or in an earlier row on that axis.
/// If both entries of a hit have the same flag, the pair is also found in that earlier band or row, so the
/// hit is a duplicate.
pub(crate) const fn continued(axis: usize) -> u32 {
    1 << (31 - axis)
}

pub(crate) const CONTINUED: u32 = continued(0) | continued(1) | continued(2);
