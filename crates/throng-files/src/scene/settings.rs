//! The keys that change only how fast a scene runs.

use serde::{Deserialize, Serialize};

use super::values::some_whole;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Simd {
    #[default]
    Auto,
    Baseline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    #[serde(default, deserialize_with = "some_whole", skip_serializing_if = "Option::is_none")]
    pub capacity: Option<u32>,
    #[serde(default, deserialize_with = "some_whole", skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub looseness: Option<f32>,
    #[serde(default, deserialize_with = "some_whole", skip_serializing_if = "Option::is_none")]
    pub axis: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_size: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub padding: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookahead: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_growth: Option<f32>,
}

/// How the friction or the restitution of two colliders becomes that of their contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    GeometricMean,
    Average,
    Max,
    Multiply,
    Min,
}
