//! The name of a contact: its pair of colliders, and which of that pair's manifolds it is.

use super::PairKey;

/// The slots of two solids, the lower first, and then an *ordinal*. Only a pair with a level has contacts of
/// another ordinal than 0. Keys sort by pair, so the contacts of a pair are together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ContactKey(pub u64);

impl ContactKey {
    const ORDINAL_BITS: u32 = 6;
    pub const ORDINALS: u32 = 1 << Self::ORDINAL_BITS;

    /// The first contact of a pair.
    #[inline(always)]
    pub fn of_pair(pair: PairKey) -> Self {
        Self(pair >> 32 << 32 | u64::from((pair as u32) << Self::ORDINAL_BITS))
    }

    #[inline(always)]
    pub fn new([first, second]: [u32; 2], ordinal: u32) -> Self {
        Self::of_pair(super::pair_key::new(first, second)).with_ordinal(ordinal)
    }

    #[inline(always)]
    pub fn with_ordinal(self, ordinal: u32) -> Self {
        Self(self.0 >> Self::ORDINAL_BITS << Self::ORDINAL_BITS | u64::from(ordinal))
    }

    /// The first contact of the same pair.
    #[inline(always)]
    pub fn pair(self) -> Self {
        self.with_ordinal(0)
    }

    #[inline(always)]
    pub fn slots(self) -> [u32; 2] {
        [(self.0 >> 32) as u32, self.0 as u32 >> Self::ORDINAL_BITS]
    }

    #[inline(always)]
    pub fn ordinal(self) -> u32 {
        self.0 as u32 % Self::ORDINALS
    }
}
