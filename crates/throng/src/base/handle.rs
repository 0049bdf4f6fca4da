//! Generational handles.

use std::{
    fmt,
    hash::{BuildHasher, Hash, Hasher, RandomState},
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering},
    },
};

use throng_pairs::MAX_BOXES;

/// The three parts of a handle share 64 bits, in this order from the lowest.
const SLOT_BITS: u32 = MAX_BOXES.ilog2();
const GENERATION_BITS: u32 = 18;
const WORLD_BITS: u32 = 64 - SLOT_BITS - GENERATION_BITS;

/// `world` is compared last and is left out of the hash, so that maps of handles have the same order in every
/// run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle {
    pub slot: u32,
    pub generation: u32,
    pub world: u32,
}

impl Handle {
    /// A slot that has reached this generation is not used again.
    pub const LAST_GENERATION: u32 = (1 << GENERATION_BITS) - 1;
    pub const LAST_WORLD: u32 = (1 << WORLD_BITS) - 1;

    /// The id of a new world. Each process counts from a random start, so that the worlds of two are told
    /// apart too.
    pub fn next_world() -> u32 {
        static NEXT: LazyLock<AtomicU32> =
            LazyLock::new(|| AtomicU32::new(RandomState::new().hash_one(()) as u32));
        NEXT.fetch_add(1, Ordering::Relaxed) & Self::LAST_WORLD
    }

    #[inline]
    pub fn to_bits(self) -> u64 {
        (u64::from(self.world) << GENERATION_BITS | u64::from(self.generation)) << SLOT_BITS
            | u64::from(self.slot)
    }

    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self {
            slot: bits as u32 % (1 << SLOT_BITS),
            generation: (bits >> SLOT_BITS) as u32 & Self::LAST_GENERATION,
            world: (bits >> (SLOT_BITS + GENERATION_BITS)) as u32,
        }
    }
}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.generation) << 32 | u64::from(self.slot));
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.generation)
    }
}

macro_rules! handle {
    ($name:ident, $what:literal) => {
        #[doc = concat!("Names ", $what, " in one world, and in its copies.")]
        ///
        /// Once that is removed, the handle never names anything else, and using it is an error. The one
        /// exception is rollback: a handle that was made after a snapshot was saved is given out again once
        /// the snapshot is restored.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) Handle);

        impl $name {
            /// A small number, for indexing tables of your own. Two things of one kind never share an index
            /// while both are in the world, or both appear in one step's events. After that, an index may be
            /// reused.
            #[inline]
            pub fn index(self) -> usize {
                self.0.slot as usize
            }

            /// The handle as a number, to send or to store. It means the same in every copy of the world, in
            /// any process.
            #[inline]
            pub fn to_bits(self) -> u64 {
                self.0.to_bits()
            }

            /// The handle that gave these `bits`. Any number is safe to pass, as a world refuses a handle
            /// that names nothing in it.
            #[inline]
            pub fn from_bits(bits: u64) -> Self {
                Self(Handle::from_bits(bits))
            }
        }

        #[cfg(feature = "snapshot-bytes")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_u64(self.to_bits())
            }
        }

        #[cfg(feature = "snapshot-bytes")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                u64::deserialize(deserializer).map(Self::from_bits)
            }
        }
    };
}

handle!(BodyId, "a body");
handle!(ColliderId, "a collider");
handle!(AttractorId, "an attractor");
handle!(ParticleId, "a particle");
handle!(JointId, "a joint");
