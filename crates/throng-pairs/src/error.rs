//! The errors of the finder and the tree.

use std::fmt;

use crate::MAX_BOXES;

/// Why a call was refused. The finder or tree is as usable as before.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A box is not valid.
    #[non_exhaustive]
    InvalidBox {
        /// The first bad box's index in its slice, or the id given to the tree.
        index: usize,
        /// Whether the box is in the second slice of a search between two sets.
        in_second_set: bool,
        /// What is wrong with the box.
        fault: BoxFault,
    },
    /// A box to query the tree with is not valid.
    InvalidQuery(BoxFault),
    /// A point or a direction is not finite, or a range is negative or NaN.
    InvalidRay,
    /// The leaf is no longer in the tree.
    UnknownLeaf,
    /// There are more than [`MAX_BOXES`] boxes in one set.
    TooManyBoxes,
    /// More pairs overlap than the limit allows.
    #[non_exhaustive]
    TooManyPairs {
        /// The limit in force.
        limit: usize,
    },
    /// A parameter of a [`Tuning`](crate::Tuning) is outside its range.
    #[non_exhaustive]
    OutOfRange {
        /// The parameter.
        what: &'static str,
        /// The value that was given.
        value: f32,
        /// The range, in words.
        expected: &'static str,
    },
    /// A [`SpatialIndex`](crate::SpatialIndex) reported a box index that is out of range.
    #[non_exhaustive]
    UnknownBox {
        /// The box index that it reported.
        index: u32,
        /// How many boxes it was given.
        count: usize,
    },
    /// A [`SpatialIndex`](crate::SpatialIndex) stopped its search for a reason of its own.
    IndexGaveUp,
}

/// What is wrong with a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoxFault {
    /// A coordinate is NaN or infinite.
    NotFinite {
        /// 0 for x, 1 for y, 2 for z.
        axis: usize,
    },
    /// The minimum is above the maximum.
    Inverted {
        /// 0 for x, 1 for y, 2 for z.
        axis: usize,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidBox { index, in_second_set: false, fault } => write!(f, "box {index}: {fault}"),
            Self::InvalidBox { index, fault, .. } => write!(f, "box {index} of the second set: {fault}"),
            Self::InvalidQuery(fault) => write!(f, "query box: {fault}"),
            Self::InvalidRay => {
                write!(f, "a ray needs a finite origin and direction, and a range of zero or more")
            }
            Self::UnknownLeaf => write!(f, "the leaf is no longer in the tree"),
            Self::TooManyBoxes => write!(f, "more than {MAX_BOXES} boxes in one set"),
            Self::TooManyPairs { limit } => write!(f, "more pairs overlap than the pair limit of {limit}"),
            Self::OutOfRange { what, value, expected } => {
                write!(f, "the {what} must be {expected}, not {value}")
            }
            Self::IndexGaveUp => write!(f, "the custom index broke off its search"),
            Self::UnknownBox { index, count } => {
                write!(f, "the custom index named box {index}, but was given {count} boxes")
            }
        }
    }
}

impl fmt::Display for BoxFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |axis: usize| ["x", "y", "z"].get(axis).copied().unwrap_or("higher");
        match *self {
            Self::NotFinite { axis } => write!(f, "its {} coordinate is NaN or infinite", name(axis)),
            Self::Inverted { axis } => {
                write!(f, "it is inverted: its minimum is above its maximum on the {} axis", name(axis))
            }
        }
    }
}

impl std::error::Error for Error {}

impl std::error::Error for BoxFault {}

/// A search stopped at the pair limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OverLimit;
