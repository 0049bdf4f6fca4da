//! Generational handles.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

/// `world` comes last and stays out of the hash, so that maps of handles order alike in every run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle {
    pub slot: u32,
    pub generation: u32,
    pub world: u32,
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
        #[doc = concat!("Names ", $what, " in one world.")]
        ///
        /// After a removal it never names anything else, and using it is an error. But one that was made
        /// since a snapshot is given out anew once that is restored.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) Handle);

        impl $name {
            /// A small number for indexing tables of your own. No two that are in the world at once, or
            /// in one step's events, share it; later it is reused.
            #[inline]
            pub fn index(self) -> usize {
                self.0.slot as usize
            }
        }
    };
}

handle!(BodyId, "a body");
handle!(ColliderId, "a collider");
handle!(AttractorId, "an attractor");
handle!(ParticleId, "a particle");
