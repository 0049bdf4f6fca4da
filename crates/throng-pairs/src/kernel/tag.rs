//! A tag: the index of a box, with marks above it.

use crate::MAX_BOXES;

/// The bits of a tag that hold an index.
pub(crate) const INDEX: u32 = MAX_BOXES as u32 - 1;

/// Marks a box of the second set. It lies above the index, so sorting a pair puts the first set first.
pub(crate) const SECOND_SET: u32 = MAX_BOXES as u32;

/// Marks an entry whose box began in an earlier band (axis 0) or an earlier row on that axis. If both
/// entries of a hit are continued on one axis, their boxes have already met there.
pub(crate) const fn continued(axis: usize) -> u32 {
    1 << (31 - axis)
}

pub(crate) const CONTINUED: u32 = continued(0) | continued(1) | continued(2);
