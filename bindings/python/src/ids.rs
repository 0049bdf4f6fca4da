//! The engine's handles as the numbers that Python sees.

use std::{
    hash::{BuildHasher, RandomState},
    process,
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

use throng::{AttractorId, BodyId, ColliderId, JointId, ParticleId};

/// A handle's top 20 bits name its world. A world that is made here uses 16 of them, which leaves three for
/// the kind, and keeps the id positive.
const KIND_SHIFT: u32 = 60;

/// The number of a new world. Worlds are pickled from one process to another, so each process counts from a
/// random start. A forked one shares its parent's random numbers, and has only its own id to tell it apart.
pub fn next_world() -> u16 {
    static RANDOM: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static MADE: AtomicU16 = AtomicU16::new(0);
    (RANDOM.hash_one(process::id()) as u16).wrapping_add(MADE.fetch_add(1, Ordering::Relaxed))
}

/// A handle whose id depends on its kind. An id of another kind then names another world, and is refused.
///
/// Ids are signed, as NumPy makes an int64 of a Python number. It would compare that with a uint64 as floats,
/// which cannot tell neighbouring ids apart.
pub trait Tagged {
    fn to_id(self) -> i64;
    fn from_id(id: i64) -> Self;
}

macro_rules! tags {
    ($($type:ty: $kind:literal),*) => {$(
        impl Tagged for $type {
            #[inline]
            fn to_id(self) -> i64 {
                (self.to_bits() ^ $kind << KIND_SHIFT).cast_signed()
            }

            #[inline]
            fn from_id(id: i64) -> Self {
                Self::from_bits(id.cast_unsigned() ^ $kind << KIND_SHIFT)
            }
        }
    )*};
}

tags!(BodyId: 1_u64, ColliderId: 2_u64, JointId: 3_u64, ParticleId: 4_u64, AttractorId: 5_u64);
