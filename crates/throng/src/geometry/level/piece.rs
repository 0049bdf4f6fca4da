//! One piece of a level, and its name.

use std::array;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::{
    geometry::{Convex, Frame, Geometry, face::cross},
    math::{
        self,
        vector64::{Point, between, to_f32, to_f64},
    },
};

/// The piece of a chain, a mesh, a height field or a tile map that a hit or a collision is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part<const N: usize> {
    /// A chain's segment, which starts at the vertex of this index, or a triangle of a mesh or a height
    /// field.
    Facet(u32),
    /// A tile map's cell.
    Cell([i32; N]),
}

/// A [`Part`] in one word. Zero stands for a convex shape, which has none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartId(u64);

impl PartId {
    pub const NONE: Self = Self(0);
    const FACET: u64 = 1 << 62;
    const CELL: u64 = 1 << 63;
    /// The bits of each of a cell's coordinates.
    const BITS: usize = 20;

    pub fn new<const N: usize>(part: Part<N>) -> Self {
        let field =
            |cell: [i32; N], axis: usize| (cell[axis] as u64 % (1 << Self::BITS)) << (axis * Self::BITS);
        Self(match part {
            Part::Facet(index) => Self::FACET | u64::from(index),
            Part::Cell(cell) => (0..N).fold(Self::CELL, |bits, axis| bits | field(cell, axis)),
        })
    }

    #[cfg(feature = "snapshot-bytes")]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn get<const N: usize>(self) -> Option<Part<N>> {
        let field =
            |axis: usize| ((self.0 << (64 - (axis + 1) * Self::BITS)) as i64 >> (64 - Self::BITS)) as i32;
        match self.0 {
            0 => None,
            Self::CELL.. => Some(Part::Cell(array::from_fn(field))),
            bits => Some(Part::Facet(bits as u32)),
        }
    }
}

/// A piece, in its collider's frame.
#[derive(Clone, Copy)]
pub(crate) enum Piece<const N: usize> {
    Facet { index: u32, corners: [[f32; N]; N] },
    Cell { cell: [i32; N], size: [f32; N] },
}

impl<const N: usize> Piece<N> {
    pub fn id(&self) -> PartId {
        PartId::new(match *self {
            Self::Facet { index, .. } => Part::Facet(index),
            Self::Cell { cell, .. } => Part::Cell(cell),
        })
    }

    /// The point of a cell that is at these fractions of its sides.
    #[inline]
    pub fn point_of_cell(cell: [i32; N], size: [f32; N], fractions: Point<N>) -> Point<N> {
        array::from_fn(|axis| (f64::from(cell[axis]) + fractions[axis]) * f64::from(size[axis]))
    }

    #[inline]
    pub fn bounds(&self) -> Aabb<N> {
        match *self {
            Self::Facet { corners, .. } => Aabb {
                min: array::from_fn(|axis| corners.iter().map(|at| at[axis]).fold(f32::MAX, lesser)),
                max: array::from_fn(|axis| corners.iter().map(|at| at[axis]).fold(f32::MIN, greater)),
            },
            Self::Cell { cell, size } => {
                let [min, max] = [0.0, 1.0].map(|end| to_f32(Self::point_of_cell(cell, size, [end; N])));
                Aabb { min, max }
            }
        }
    }

    /// The piece of a level that is at `frame`.
    #[inline]
    pub fn hull<'a, D: Geometry<N>>(&self, frame: &Frame<N>) -> D::Hull<'a> {
        match *self {
            Self::Facet { corners, .. } => Convex::facet(corners.map(|corner| frame.point(to_f64(corner)))),
            Self::Cell { cell, size } => {
                let origin = frame.point(Self::point_of_cell(cell, size, [0.5; N]));
                Convex::cuboid(Frame { origin, ..*frame }, math::scale(size, 0.5))
            }
        }
    }
}

/// A vector out of a facet's front: to the right of a segment, and towards where a triangle's corners are
/// seen anticlockwise. Its length is the segment's, or twice the triangle's area.
#[inline]
pub(crate) fn facet_normal<const N: usize>(corners: &[Point<N>; N]) -> Point<N> {
    let first = between(corners[0], corners[1]);
    if N == 2 {
        array::from_fn(|axis| [first[1], -first[0]][axis])
    } else {
        cross(first, between(corners[0], corners[N - 1]))
    }
}
