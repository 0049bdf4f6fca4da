//! A hasher whose result is the same on every platform, which those of the standard library do not promise.

use super::Floats;

pub(crate) struct StateHasher(u64);

/// SplitMix64's finaliser (Steele, Lea and Flood, 2014), in which every input bit affects every output bit.
pub(crate) fn mix(word: u64) -> u64 {
    let mixed = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

impl StateHasher {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn finish(self) -> u64 {
        mix(self.0)
    }

    /// Each word is mixed before it is combined with the state, so that the processor can mix several at
    /// once.
    #[inline]
    pub fn word(&mut self, word: impl Into<u64>) {
        self.0 = (self.0.rotate_left(23) ^ mix(word.into())).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    #[inline]
    pub fn pair(&mut self, high: u32, low: u32) {
        self.word(u64::from(high) << 32 | u64::from(low));
    }

    /// The length is hashed too. Otherwise moving an item from the end of one list to the start of the next
    /// would go unnoticed.
    pub fn list<T: Copy + Into<u64>>(&mut self, words: &[T]) {
        self.word(words.len() as u64);
        words.iter().for_each(|&word| self.word(word));
    }

    #[inline]
    pub fn flags<const K: usize>(&mut self, flags: [bool; K]) {
        self.word(flags.into_iter().fold(0, |bits: u64, flag| bits << 1 | u64::from(flag)));
    }

    #[inline]
    pub fn floats(&mut self, value: impl Floats) {
        for two in value.floats().chunks(2) {
            self.pair(canonical_bits(two[0]), two.get(1).copied().map_or(0, canonical_bits));
        }
    }

    #[inline]
    pub fn optional(&mut self, value: Option<f32>) {
        self.pair(value.is_some().into(), value.map_or(0, canonical_bits));
    }
}

/// The bits of a float, with both zeros alike and all NaNs alike. The sign of a zero affects no result, and
/// the bits of a NaN differ between processors. The compiler may turn these tests into comparisons of floats,
/// so they too need the default floating-point mode.
#[inline]
fn canonical_bits(value: f32) -> u32 {
    match value.to_bits() & !(1 << 31) {
        0 => 0,
        magnitude if magnitude > f32::INFINITY.to_bits() => u32::MAX,
        _ => value.to_bits(),
    }
}
