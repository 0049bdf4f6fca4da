//! Deterministic sampling.

/// Yields `count` indexes below `len`. They follow the golden-ratio sequence, so that they do not line up
/// with any periodic pattern in the input.
pub fn sample(len: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count as u32).map(move |i| ((u64::from(i.wrapping_mul(0x9E37_79B9)) * len as u64) >> 32) as usize)
}
