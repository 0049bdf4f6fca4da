//! A 2D scene.

#[path = "description.rs"]
mod description;
#[path = "joint.rs"]
mod joint;
#[path = "migration.rs"]
mod migration;

use serde::{Deserialize, Serialize};

pub(super) use self::migration::migrated;
pub use self::{
    description::{Attractor, Body, Collider, Description, Particle},
    joint::Joint,
};
use super::values::{Zero, is_default, numbers, rows_of_whole};

const N: usize = 2;

pub type Rotation = f32;
pub type Spin = f32;
pub type Lock = bool;

pub fn upright() -> Rotation {
    0.0
}

fn is_upright(angle: &Rotation) -> bool {
    angle.is_zero()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    Ball {
        radius: f32,
    },
    Cuboid {
        #[serde(deserialize_with = "numbers")]
        half_extents: [f32; N],
    },
    Polygon {
        vertices: Vec<[f32; N]>,
    },
    Capsule {
        #[serde(deserialize_with = "numbers")]
        a: [f32; N],
        #[serde(deserialize_with = "numbers")]
        b: [f32; N],
        radius: f32,
    },
    Segment {
        #[serde(deserialize_with = "numbers")]
        a: [f32; N],
        #[serde(deserialize_with = "numbers")]
        b: [f32; N],
    },
    Chain {
        vertices: Vec<[f32; N]>,
        #[serde(default, skip_serializing_if = "is_default")]
        closed: bool,
    },
    Tiles {
        #[serde(deserialize_with = "numbers")]
        size: [f32; N],
        #[serde(deserialize_with = "rows_of_whole")]
        cells: Vec<[i32; N]>,
    },
}
