//! 3D scenes.

#[path = "each/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod each;

use glam::Quat;
use serde::Deserialize;
use throng::d3 as engine;

pub use self::each::{Attractor, Body, Collider, Particle, Scene};
pub(crate) use self::each::{
    Running, ball_pit, collisions, fountain, mixed_heap, pyramid, sparse_collisions, sparse_triggers,
    stirred_pit, triggers,
};
use crate::{Form, file};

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

fn quaternion(rotation: Rotation) -> Quat {
    Quat::from_array(rotation)
}

fn form(shape: &engine::Shape) -> Form<'_> {
    match *shape {
        engine::Shape::Ball { radius } => Form::Ball { radius },
        engine::Shape::Cuboid { half_extents } => Form::Cuboid { half_extents: half_extents.into() },
        engine::Shape::Capsule { a, b, radius } => Form::Capsule { a: a.into(), b: b.into(), radius },
        _ => unreachable!("a scene holds no other shape"),
    }
}

/// A body's `rotation_locked`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected true, false or an array of three booleans")]
pub enum Lock {
    /// About every axis, or none.
    All(bool),
    /// About the world's x, y and z.
    Axes([bool; N]),
}

impl Default for Lock {
    fn default() -> Self {
        Self::All(false)
    }
}

fn locked(body: engine::Body, lock: Lock) -> engine::Body {
    match lock {
        Lock::All(locked) => body.rotation_locked(locked),
        Lock::Axes(axes) => body.locked_axes(axes),
    }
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
    Capsule {
        #[serde(deserialize_with = "file::numbers")]
        a: [f32; N],
        #[serde(deserialize_with = "file::numbers")]
        b: [f32; N],
        radius: f32,
    },
}

impl Shape {
    fn build(&self) -> Result<engine::Shape, throng::Error> {
        Ok(match *self {
            Self::Ball { radius } => engine::Shape::Ball { radius },
            Self::Cuboid { half_extents } => engine::Shape::Cuboid { half_extents },
            Self::Capsule { a, b, radius } => engine::Shape::Capsule { a, b, radius },
        })
    }
}
