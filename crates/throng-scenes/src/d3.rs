//! 3D scenes.

#[path = "each/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod each;
mod solids;

use std::array;

use serde::Deserialize;
use throng::d3 as engine;

pub use self::each::{Attractor, Body, Collider, Scene};
pub(crate) use self::each::{
    Running, collisions, mixed_heap, pyramid, sparse_collisions, sparse_triggers, triggers,
};
use crate::{Outline, file};

const N: usize = 3;

/// The pen of 1,000 triggers, in metres: as crowded as the 2D one.
const PEN: [f32; N] = [3.4, 2.6, 2.2];

/// The side of the cube that each body of `collisions` has to itself, in metres: the least at which none start
/// overlapping.
const ROOM: f32 = 0.43;

type Rotation = [f32; 4];
type Spin = [f32; 3];

fn upright() -> Rotation {
    [0.0, 0.0, 0.0, 1.0]
}

/// A collider's `shape`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "docs/scene-file.md describes each key")]
pub enum Shape {
    Ball {
        radius: f32,
    },
    Cuboid {
        #[serde(deserialize_with = "file::numbers")]
        half_extents: [f32; N],
    },
}

impl Shape {
    fn build(&self) -> Result<engine::Shape, throng::Error> {
        Ok(match *self {
            Self::Ball { radius } => engine::Shape::Ball { radius },
            Self::Cuboid { half_extents } => engine::Shape::Cuboid { half_extents },
        })
    }
}

/// A shape's outlines as seen along z, each with its depth.
fn outlines(shape: &engine::Shape, position: [f32; N], rotation: Rotation) -> Vec<(Outline, f32)> {
    let half: [f32; N] = match *shape {
        engine::Shape::Ball { radius } => {
            return vec![(Outline::Circle([position[0], position[1]], radius), position[2])];
        }
        engine::Shape::Cuboid { half_extents } => half_extents,
        _ => unreachable!("a scene holds no other shape"),
    };
    let face = |number: usize| -> (Outline, f32) {
        let (normal, side): (usize, f32) = (number / 2, [-1.0, 1.0][number % 2]);
        let corners: [[f32; 3]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[u, v]| {
            let local =
                glam::Vec3::from(array::from_fn(|axis| [side, u, v][(axis + 3 - normal) % 3] * half[axis]));
            (glam::Quat::from_array(rotation) * local + glam::Vec3::from(position)).into()
        });
        (
            Outline::Polygon(corners.map(|[x, y, _]| [x, y]).to_vec()),
            corners.iter().map(|corner| corner[2] / 4.0).sum(),
        )
    };
    (0..6).map(face).collect()
}
