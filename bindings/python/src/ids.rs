//! The engine's handles as the numbers that Python sees.

use std::sync::atomic::{AtomicU16, Ordering};

use throng::{AttractorId, BodyId, ColliderId, JointId, ParticleId};

/// A handle's top 20 bits name its world. A world that is made here uses 16 of them, which leaves three for
/// the kind, and keeps the id within an int64.
const KIND_SHIFT: u32 = 60;

/// The number of a new world.
pub fn next_world() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A handle whose id depends on its kind. An id of another kind then names another world, and is refused.
pub trait Tagged {
    fn to_id(self) -> u64;
    fn from_id(id: u64) -> Self;
}

macro_rules! tags {
    ($($type:ty: $kind:literal),*) => {$(
        impl Tagged for $type {
            #[inline]
            fn to_id(self) -> u64 {
                self.to_bits() ^ $kind << KIND_SHIFT
            }

            #[inline]
            fn from_id(id: u64) -> Self {
                Self::from_bits(id ^ $kind << KIND_SHIFT)
            }
        }
    )*};
}

tags!(BodyId: 1_u64, ColliderId: 2_u64, JointId: 3_u64, ParticleId: 4_u64, AttractorId: 5_u64);
