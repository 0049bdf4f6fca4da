//! Brute force, which tests every box against every other. The faster methods are tested against it.

use crate::{Aabb, Pair, error::OverLimit};

/// Appends the pairs within `first`, or between it and `second`.
pub(crate) fn search<const N: usize>(
    first: &[Aabb<N>],
    second: Option<&[Aabb<N>]>,
    limit: usize,
    pairs: &mut Vec<Pair>,
) -> Result<(), OverLimit> {
    for (i, a) in first.iter().enumerate() {
        let skipped = if second.is_some() { 0 } else { i + 1 };
        for (j, b) in second.unwrap_or(first).iter().enumerate().skip(skipped) {
            if a.overlaps(b) {
                pairs.push([i as u32, j as u32]);
            }
        }
        if pairs.len() > limit {
            return Err(OverLimit);
        }
    }
    Ok(())
}
