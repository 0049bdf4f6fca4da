//! A 3D scene.

#[path = "description.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod description;
#[path = "joint.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod joint;
#[path = "migration.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod migration;

use serde::{Deserialize, Serialize};

pub(super) use self::migration::migrated;
pub use self::{
    description::{Attractor, Body, Collider, Description, Particle},
    joint::Joint,
};
use super::values::{grid, numbers, rows_of_whole};

const N: usize = 3;

pub type Rotation = [f32; 4];
pub type Spin = [f32; 3];

pub fn upright() -> Rotation {
    [0.0, 0.0, 0.0, 1.0]
}

fn is_upright(rotation: &Rotation) -> bool {
    rotation.map(f32::to_bits) == upright().map(f32::to_bits)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or an array of three booleans")]
pub enum Lock {
    /// Locks rotation about every axis, or about none.
    All(bool),
    /// Locks rotation about each of the world's x, y and z axes separately.
    Axes([bool; N]),
}

impl Default for Lock {
    fn default() -> Self {
        Self::All(false)
    }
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
    Capsule {
        #[serde(deserialize_with = "numbers")]
        a: [f32; N],
        #[serde(deserialize_with = "numbers")]
        b: [f32; N],
        radius: f32,
    },
    Cylinder {
        half_height: f32,
        radius: f32,
    },
    Cone {
        half_height: f32,
        radius: f32,
    },
    Hull {
        points: Vec<[f32; N]>,
    },
    Mesh {
        vertices: Vec<[f32; N]>,
        #[serde(deserialize_with = "rows_of_whole")]
        triangles: Vec<[u32; N]>,
    },
    HeightField {
        /// Each row runs along x.
        #[serde(deserialize_with = "grid")]
        heights: Vec<Vec<f32>>,
        #[serde(deserialize_with = "numbers")]
        spacing: [f32; 2],
        #[serde(default, deserialize_with = "rows_of_whole", skip_serializing_if = "Vec::is_empty")]
        holes: Vec<[u32; 2]>,
    },
    Tiles {
        #[serde(deserialize_with = "numbers")]
        size: [f32; N],
        #[serde(deserialize_with = "rows_of_whole")]
        cells: Vec<[i32; N]>,
    },
}
