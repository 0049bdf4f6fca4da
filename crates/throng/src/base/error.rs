//! The errors that a world returns.

use std::fmt;

use super::FinderError;

/// How many bodies a query's filter can exclude one by one, and how many lists of them.
pub(crate) const MAX_EXCLUDED_BODIES: usize = 16;
pub(crate) const MAX_EXCLUDED_LISTS: usize = 4;

/// The two endings of the message of a step that failed.
const STEPPED: &str = "the world has moved on, but its triggers still hold what they held before";
const NOT_STEPPED: &str = "nothing has moved";

/// Why a call was refused. Where a variant has a field `what`, that names the input at fault, in words meant
/// for people.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// An input is NaN or infinite.
    #[non_exhaustive]
    NotFinite {
        /// The input.
        what: &'static str,
    },
    /// An input is outside its range.
    #[non_exhaustive]
    OutOfRange {
        /// The input.
        what: &'static str,
        /// Its value.
        value: f32,
        /// The range, in words.
        expected: &'static str,
    },
    /// The vertices do not make a convex polygon.
    InvalidPolygon(PolygonFault),
    /// A level or a hull cannot be built, or a shape cannot be used in this way.
    InvalidShape(ShapeFault),
    /// A joint, or a change to one, makes no sense.
    InvalidJoint(JointFault),
    /// The body, collider, joint, particle or attractor that the handle named has been removed.
    #[non_exhaustive]
    StaleHandle {
        /// The kind of handle.
        what: &'static str,
    },
    /// The handle belongs to another world.
    #[non_exhaustive]
    ForeignHandle {
        /// The kind of handle.
        what: &'static str,
    },
    /// A static body was given a velocity.
    StaticBodyCannotMove,
    /// A call or a setting is only for another kind of body.
    #[non_exhaustive]
    WrongKind {
        /// The kind that it is for, in words.
        expected: &'static str,
    },
    /// A bulk call was given different numbers of handles and values. For a call that covers all particles,
    /// `handles` is the world's number of particles.
    #[non_exhaustive]
    LengthMismatch {
        /// The number of handles.
        handles: usize,
        /// The number of values.
        values: usize,
    },
    /// One item of a slice is at fault.
    #[non_exhaustive]
    InItem {
        /// What the slice holds.
        what: &'static str,
        /// The item's index.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A world holds at most 2²⁶ (67 million) each of bodies, colliders, joints, attractors and particles.
    #[non_exhaustive]
    WorldFull {
        /// What there would be too many of.
        what: &'static str,
    },
    /// In a step, more pairs of bounding boxes overlap than the pair limit allows.
    #[non_exhaustive]
    TooManyPairs {
        /// The limit in force.
        limit: usize,
        /// How many pairs of the offending kind that limit allows.
        allowed: usize,
        /// Whether the step was taken. If it was, there were too many trigger pairs; if not, too many pairs
        /// of solids.
        stepped: bool,
    },
    /// In a step, a custom [`SpatialIndex`](crate::SpatialIndex) gave up, or named a box that it was not
    /// given.
    #[non_exhaustive]
    IndexFailed {
        /// Which of the two it did.
        cause: FinderError,
        /// Whether the step was taken.
        stepped: bool,
    },
    /// Nothing has been saved to the snapshot.
    EmptySnapshot,
    /// A query's filter has had more calls of `excluding` or `excluding_all` than it has room for.
    TooManyExclusions,
}

/// What is wrong with a polygon. Vertices count from 0, in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PolygonFault {
    /// It has this many vertices, not from 3 to 64.
    VertexCount(usize),
    /// This vertex lies on an earlier one.
    RepeatedVertex(usize),
    /// Its vertices lie on one line.
    Flat,
    /// The polygon is concave or crosses itself: some vertex lies outside the edge that starts at this
    /// vertex.
    NotConvex(usize),
    /// In an outline and its holes, the edges that start at these two vertices cross.
    Crossing([usize; 2]),
    /// An outline doubles back over itself, or a hole is outside it or over another.
    Overlapping,
}

/// What is wrong with a shape, or with its use. Items count from 0, in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeFault {
    /// It has none of the thing that is named.
    Empty(&'static str),
    /// It has more of something than the limit.
    #[non_exhaustive]
    TooMany {
        /// What there are too many of.
        what: &'static str,
        /// The most that it may have.
        limit: usize,
    },
    /// A triangle names a vertex that does not exist.
    #[non_exhaustive]
    IndexOutOfRange {
        /// The triangle.
        triangle: usize,
        /// The index that it has.
        index: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// A hull's points lie on one plane or one line.
    NoVolume,
    /// A height field's heights do not fill at least two rows of at least two columns.
    #[non_exhaustive]
    RaggedGrid {
        /// The number of heights.
        heights: usize,
        /// The number in each row.
        columns: usize,
    },
    /// This hole is not a cell of the height field.
    HoleOutOfRange([u32; 2]),
    /// A round shape was to be scaled by different factors across its curve.
    UnevenScale,
    /// A chain, a mesh, a height field or a tile map was to be on a dynamic body or a character.
    LevelOnDynamicBody,
    /// One of those was given as the shape of a query.
    LevelInQuery,
    /// A cell was to be set on a collider that is not a tile map.
    NotTiles,
}

impl From<ShapeFault> for Error {
    fn from(fault: ShapeFault) -> Self {
        Self::InvalidShape(fault)
    }
}

/// What is wrong with a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointFault {
    /// Its two bodies are the same.
    SameBody,
    /// An axis has no length, and so no direction.
    ZeroAxis,
    /// A wheel's axle lies along its suspension.
    ParallelAxes,
    /// The lower limit, which comes first, is above the upper one.
    InvertedLimits(f32, f32),
    /// A joint of this kind, or in this dimension, does not have the thing that is named.
    Lacks(&'static str),
}

impl From<JointFault> for Error {
    fn from(fault: JointFault) -> Self {
        Self::InvalidJoint(fault)
    }
}

impl Error {
    pub(crate) const NOT_A_CHARACTER: Self = Self::WrongKind { expected: "a character" };

    pub(crate) fn of_tuning(error: FinderError) -> Self {
        let FinderError::OutOfRange { what, value, expected, .. } = error else {
            unreachable!("a tuning can only be out of range: {error}")
        };
        Self::OutOfRange { what, value, expected }
    }

    /// The error for too many trigger overlaps. Triggers are searched after the bodies move, so the step has
    /// been taken.
    pub(crate) fn too_many_overlaps(limit: usize) -> Self {
        Self::TooManyPairs { limit, allowed: limit, stepped: true }
    }

    /// For `map_err`: says which item of a slice an error is about.
    pub(crate) fn in_item(what: &'static str, index: usize) -> impl FnOnce(Self) -> Self {
        move |cause| Self::InItem { what, index, cause: Box::new(cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite { what } => write!(f, "the {what} is NaN or infinite"),
            Self::OutOfRange { what, value, expected } => {
                write!(f, "the {what} must be {expected}, not {value:?}")
            }
            Self::InvalidPolygon(fault) => write!(f, "the polygon {fault}"),
            Self::InvalidShape(fault) => write!(f, "the shape {fault}"),
            Self::InvalidJoint(fault) => write!(f, "the joint {fault}"),
            Self::StaleHandle { what } => write!(f, "stale {what} handle: it has been removed"),
            Self::ForeignHandle { what } => write!(f, "the {what} handle belongs to another world"),
            Self::StaticBodyCannotMove => {
                write!(f, "a static body cannot have a velocity; make it kinematic")
            }
            Self::WrongKind { expected } => write!(f, "the body is not {expected}"),
            Self::LengthMismatch { handles, values } => {
                write!(f, "{values} values were given, where {handles} are needed")
            }
            Self::InItem { what, index, cause } => write!(f, "{what} {index}: {cause}"),
            Self::WorldFull { what } => write!(f, "the world has no room for another {what}"),
            Self::TooManyPairs { limit, stepped: true, .. } => {
                write!(f, "more pairs overlap than the pair limit of {limit}: {STEPPED}")
            }
            Self::TooManyPairs { limit, allowed, stepped: false } => write!(
                f,
                "more pairs of solids are within a step's reach of each other than the {allowed} that the pair limit of {limit} allows them: {NOT_STEPPED}"
            ),
            Self::IndexFailed { cause, stepped } => {
                write!(f, "{cause}: {}", if *stepped { STEPPED } else { NOT_STEPPED })
            }
            Self::EmptySnapshot => write!(f, "nothing has been saved to the snapshot"),
            Self::TooManyExclusions => write!(
                f,
                "a query filter excludes at most {MAX_EXCLUDED_BODIES} single bodies and {MAX_EXCLUDED_LISTS} lists; give `excluding_all` one longer list"
            ),
        }
    }
}

impl fmt::Display for PolygonFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::VertexCount(count) => write!(f, "needs from 3 to 64 vertices, not {count}"),
            Self::RepeatedVertex(index) => write!(f, "repeats an earlier vertex at vertex {index}"),
            Self::Flat => write!(f, "has no area: its vertices lie on one line"),
            Self::Crossing([first, second]) => {
                write!(f, "crosses itself: the edges from vertex {first} and from vertex {second} cross")
            }
            Self::Overlapping => write!(f, "overlaps itself, or has a hole that is not inside it"),
            Self::NotConvex(index) => {
                write!(f, "is concave or crosses itself, at the edge from vertex {index}")
            }
        }
    }
}

impl fmt::Display for ShapeFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LEVEL: &str = "is a chain, a mesh, a height field or a tile map";
        match self {
            Self::Empty(what) => write!(f, "is empty: it has no {what}"),
            Self::TooMany { what, limit } => write!(f, "has more {what} than the limit of {limit}"),
            Self::IndexOutOfRange { triangle, index, vertices } => {
                write!(
                    f,
                    "has an index out of range: triangle {triangle} names vertex {index}, of {vertices} vertices"
                )
            }
            Self::NoVolume => {
                write!(f, "has no volume: the hull's points are collinear, or lie on one plane")
            }
            Self::RaggedGrid { heights, columns } => {
                write!(
                    f,
                    "needs at least 2 whole rows of at least 2 columns, not {heights} heights in rows of {columns}"
                )
            }
            Self::HoleOutOfRange(cell) => write!(f, "has a hole outside its grid, at the cell {cell:?}"),
            Self::UnevenScale => write!(f, "is round, so it cannot be scaled unevenly across its curve"),
            Self::LevelOnDynamicBody => {
                write!(f, "{LEVEL}, which cannot be on a dynamic body or a character; use convex shapes")
            }
            Self::LevelInQuery => write!(f, "{LEVEL}, but a query's own shape must be convex"),
            Self::NotTiles => write!(f, "is not a tile map"),
        }
    }
}

impl fmt::Display for JointFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SameBody => write!(f, "joins a body to itself"),
            Self::ZeroAxis => write!(f, "has an axis of zero length"),
            Self::ParallelAxes => write!(f, "has its axle along its suspension"),
            Self::InvertedLimits(min, max) => {
                write!(f, "has a lower limit, {min:?}, above its upper one, {max:?}")
            }
            Self::Lacks(what) => write!(f, "is of a kind that has no {what}"),
        }
    }
}

impl std::error::Error for Error {}

/// An invariant that a world's `validate` found broken. It always means a fault in Throng: please report it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidState(pub(crate) String);

impl fmt::Display for InvalidState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the world's state is invalid: {}", self.0)
    }
}

impl std::error::Error for InvalidState {}
