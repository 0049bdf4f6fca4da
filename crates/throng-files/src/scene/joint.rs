//! The keys of a joint. `d2` and `d3` each compile this file for their own dimension.

use serde::{Deserialize, Serialize};

use super::{N, Rotation};
use crate::scene::{Axes, JointKind, Motor, Spring, values::*};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Joint {
    pub kind: JointKind,
    #[serde(default, deserialize_with = "some_whole", skip_serializing_if = "Option::is_none")]
    pub a: Option<usize>,
    #[serde(deserialize_with = "whole")]
    pub b: usize,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub anchor_a: [f32; N],
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub anchor_b: [f32; N],
    #[serde(default, deserialize_with = "some_numbers", skip_serializing_if = "Option::is_none")]
    pub axis: Option<[f32; N]>,
    #[serde(default, deserialize_with = "some_numbers", skip_serializing_if = "Option::is_none")]
    pub axle: Option<[f32; N]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<[Rotation; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angle: Option<f32>,
    #[serde(default, deserialize_with = "some_numbers", skip_serializing_if = "Option::is_none")]
    pub limits: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swing: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spring: Option<Spring>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motor: Option<Motor>,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub friction: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<Box<Axes>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub collide: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_force: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub break_torque: Option<f32>,
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub user_data: u64,
}

impl Joint {
    /// A joint between the bodies at two indices, with these anchors and nothing else set.
    pub fn new(kind: JointKind, [a, b]: [usize; 2], [anchor_a, anchor_b]: [[f32; N]; 2]) -> Self {
        Self {
            kind,
            a: Some(a),
            b,
            anchor_a,
            anchor_b,
            axis: None,
            axle: None,
            frames: None,
            angle: None,
            limits: None,
            swing: None,
            spring: None,
            motor: None,
            friction: 0.0,
            axes: None,
            collide: false,
            break_force: None,
            break_torque: None,
            user_data: 0,
        }
    }
}
