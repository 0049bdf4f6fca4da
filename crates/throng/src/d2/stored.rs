//! The 2D shapes in snapshot bytes. The order of the variants and of their fields is part of the format.

use serde::{Deserialize, Serialize};

use super::{Chain, Polygon, Shape};
use crate::base::Error;

/// Any shape but a tile map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredShape {
    Ball { radius: f32 },
    Cuboid { half_extents: [f32; 2] },
    Capsule { a: [f32; 2], b: [f32; 2], radius: f32 },
    Segment { a: [f32; 2], b: [f32; 2] },
    Polygon { vertices: Vec<[f32; 2]> },
    Chain { vertices: Vec<[f32; 2]>, is_closed: bool },
}

impl StoredShape {
    pub fn of(shape: &Shape) -> Self {
        match *shape {
            Shape::Ball { radius } => Self::Ball { radius },
            Shape::Cuboid { half_extents } => Self::Cuboid { half_extents },
            Shape::Capsule { a, b, radius } => Self::Capsule { a, b, radius },
            Shape::Segment { a, b } => Self::Segment { a, b },
            Shape::Polygon(ref polygon) => Self::Polygon { vertices: polygon.vertices().into() },
            Shape::Chain(ref chain) => {
                Self::Chain { vertices: chain.vertices().into(), is_closed: chain.is_closed() }
            }
            Shape::Tiles(_) => unreachable!("a tile map is stored as its changes"),
        }
    }

    pub fn build(self) -> Result<Shape, Error> {
        Ok(match self {
            Self::Ball { radius } => Shape::Ball { radius },
            Self::Cuboid { half_extents } => Shape::Cuboid { half_extents },
            Self::Capsule { a, b, radius } => Shape::Capsule { a, b, radius },
            Self::Segment { a, b } => Shape::Segment { a, b },
            Self::Polygon { vertices } => Shape::Polygon(Polygon::new(vertices)?),
            Self::Chain { vertices, is_closed } => Shape::Chain(Chain::new(vertices, is_closed)?),
        })
    }
}

/// The address of a shape's memory, if clones share that.
pub(super) fn address(shape: &Shape) -> Option<usize> {
    match shape {
        Shape::Ball { .. } | Shape::Cuboid { .. } | Shape::Capsule { .. } | Shape::Segment { .. } => None,
        Shape::Polygon(polygon) => Some(polygon.vertices().as_ptr().addr()),
        Shape::Chain(chain) => Some(chain.vertices().as_ptr().addr()),
        Shape::Tiles(tiles) => Some(tiles.address()),
    }
}
