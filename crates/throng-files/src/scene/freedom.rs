//! The keys of a joint that are the same in both dimensions: its kind, and what it does along an axis.

use serde::{Deserialize, Serialize};

use super::values::{Zero, some_numbers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    Fixed,
    Revolute,
    Prismatic,
    Distance,
    Wheel,
    Spherical,
    Target,
    General,
    Ignore,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<Freedom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<Freedom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub z: Option<Freedom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angle: Option<Freedom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swing_y: Option<Freedom>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swing_z: Option<Freedom>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Freedom {
    #[serde(default, deserialize_with = "some_numbers", skip_serializing_if = "Option::is_none")]
    pub limits: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spring: Option<Spring>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motor: Option<Motor>,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub friction: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spring {
    pub frequency: f32,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub damping_ratio: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rest: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Motor {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<f32>,
    pub max_force: f32,
}
