//! The pair limit, which keeps a heap of coincident colliders from exhausting the machine's memory.

use crate::{Error, FinderError, state::Purpose};

/// A pair of solids in a pile takes this many times the memory of a pair with a trigger.
const PAIRS_PER_CONTACT: usize = 8;

/// Several times what a collider has in the densest pile. Solids that lie in each other have far more, and
/// those cost more each, as their contacts share bodies and so cannot share a wide batch.
const CONTACTS_PER_COLLIDER: usize = 32;

/// What a contact beyond [`CONTACTS_PER_COLLIDER`] counts as, in 2D and in 3D. Such a contact takes up to 1 kB
/// and 2.6 kB, so at the default limit they stay near half a gigabyte.
const PAIRS_PER_CROWDED_CONTACT: [usize; 2] = [64, 128];

/// How many pairs the searches for one purpose may find in a step.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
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

impl Allowance {
    /// For a world of so many enabled `colliders`.
    pub fn new<const N: usize>(purpose: Purpose, pair_limit: usize, colliders: usize) -> Self {
        let crowded = CONTACTS_PER_COLLIDER * colliders + pair_limit / PAIRS_PER_CROWDED_CONTACT[N - 2];
        let pairs = match purpose {
            Purpose::Overlaps => pair_limit,
            Purpose::Contacts => crowded.min(pair_limit / PAIRS_PER_CONTACT),
        };
        Self { pairs, pair_limit, purpose }
    }

    /// Solids are searched before anything moves, and triggers afterwards.
    pub fn explain(self, failure: Failure) -> Error {
        let stepped = self.purpose == Purpose::Overlaps;
        match failure {
            Failure::TooManyPairs => {
                Error::TooManyPairs { limit: self.pair_limit, allowed: self.pairs, stepped }
            }
            Failure::Index(cause) => Error::IndexFailed { cause, stepped },
        }
    }
}
