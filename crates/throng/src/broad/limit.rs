//! The pair limit, which keeps a heap of coincident colliders from exhausting the machine's memory.

use throng_exec::Scratch;

use crate::{
    base::{Error, FinderError},
    state::{PairKey, Purpose, pair_key},
};

/// A pair of solids in a pile takes this many times the memory of a pair with a trigger.
const PAIRS_PER_CONTACT: usize = 8;

/// A solid with more pairs than this is *crowded*. It is several times what a solid has in the densest pile.
const CROWDED_PAIR_COUNT: u8 = 64;

/// How many pairs a pair of two crowded solids counts as, in 2D and in 3D. Such contacts share bodies, so
/// each ends up alone in a wide batch and takes up to 1 kB in 2D or 2.6 kB in 3D. At the default limit that
/// comes to about half a gigabyte.
const PAIRS_PER_CROWDED_CONTACT: [usize; 2] = [60, 120];

/// How many pairs a broad phase may find in one step.
#[derive(Clone, Copy)]
pub(super) struct PairBudget {
    pub pairs: usize,
    pair_limit: usize,
    purpose: Purpose,
}

/// Why a search stopped.
pub(super) enum Failure {
    TooManyPairs,
    Index(FinderError),
}

impl From<FinderError> for Failure {
    fn from(error: FinderError) -> Self {
        match error {
            FinderError::TooManyPairs { .. } => Self::TooManyPairs,
            FinderError::UnknownBox { .. } | FinderError::IndexGaveUp => Self::Index(error),
            other => unreachable!("a world's boxes are valid, and few enough: {other}"),
        }
    }
}

impl PairBudget {
    pub fn new(purpose: Purpose, pair_limit: usize) -> Self {
        let pairs = match purpose {
            Purpose::Overlaps => pair_limit,
            Purpose::Contacts => pair_limit / PAIRS_PER_CONTACT,
        };
        Self { pairs, pair_limit, purpose }
    }

    /// The error for a failed search. Solids are searched before anything moves, and triggers afterwards,
    /// which decides `stepped`.
    pub fn error(self, failure: Failure) -> Error {
        let stepped = self.purpose == Purpose::Overlaps;
        match failure {
            Failure::TooManyPairs => {
                Error::TooManyPairs { limit: self.pair_limit, allowed: self.pairs, stepped }
            }
            Failure::Index(cause) => Error::IndexFailed { cause, stepped },
        }
    }
}

/// Refuses a heap of solids that are all within reach of each other, before their contacts take any memory.
#[derive(Default)]
pub(crate) struct CrowdGuard {
    /// The number of pairs of each collider slot, saturating at 255.
    pair_counts: Scratch<u8>,
}

impl CrowdGuard {
    /// `keys` are the step's pairs of solids, whose slots are below `slot_count`.
    pub fn check<const N: usize>(
        &mut self,
        keys: &[PairKey],
        slot_count: usize,
        limit: usize,
    ) -> Result<(), Error> {
        let allowed = limit / PAIRS_PER_CROWDED_CONTACT[N - 2];
        if keys.len() <= allowed {
            return Ok(());
        }
        let counts = self.pair_counts.room(slot_count);
        counts.fill(0);
        let pairs = || keys.iter().map(|&key| pair_key::slots(key).map(|slot| slot as usize));
        pairs().flatten().for_each(|slot| counts[slot] = counts[slot].saturating_add(1));
        let crowded =
            pairs().filter(|pair| pair.iter().all(|&slot| counts[slot] > CROWDED_PAIR_COUNT)).count();
        if crowded <= allowed { Ok(()) } else { Err(Error::TooManyPairs { limit, allowed, stepped: false }) }
    }
}
