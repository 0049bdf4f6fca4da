//! Generational handles.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

/// `world` is compared last and is left out of the hash, so that maps of handles have the same order in every
/// run.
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
        }
    };
}

handle!(BodyId, "a body");
handle!(ColliderId, "a collider");
handle!(AttractorId, "an attractor");
handle!(ParticleId, "a particle");
handle!(JointId, "a joint");
