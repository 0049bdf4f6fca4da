//! The scene file, which docs/scene-file.md describes. Each field here is the key of that name.
#![expect(missing_docs, reason = "docs/scene-file.md describes each key")]

pub mod d2;
pub mod d3;

mod case;
mod freedom;
mod layout;
mod read;
mod settings;
mod values;

use serde::{Deserialize, Serialize};

pub use self::{
    freedom::{Axes, Freedom, JointKind, Motor, Spring},
    read::{Unreadable, check_counts, read},
    settings::{Combine, Simd, Tuning},
};

/// The newest version of the format.
pub const VERSION: u64 = 2;

/// The most bodies in a file, and likewise colliders, joints, particles and attractors.
pub const MAX_ITEMS: usize = 10_000_000;

/// A scene of either dimension.
#[derive(Clone, Debug, PartialEq)]
pub enum AnyDescription {
    D2(d2::Description),
    D3(d3::Description),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Static,
    Kinematic,
    Dynamic,
    Character,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Falloff {
    InverseSquare,
    Fading,
}
