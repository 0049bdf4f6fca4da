//! Looking at a few of many items.

/// `count` indexes below `len`, spread by the golden ratio so that no period in the input lines up.
pub fn sample(len: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count as u32).map(move |i| ((u64::from(i.wrapping_mul(0x9E37_79B9)) * len as u64) >> 32) as usize)
}
