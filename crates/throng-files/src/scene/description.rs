//! The keys that 2D and 3D scenes share. `d2` and `d3` each compile this file for their own dimension.

use serde::{Deserialize, Serialize};

use super::{Joint, Lock, N, Rotation, Shape, Spin, is_upright, upright};
use crate::scene::{Combine, Falloff, Kind, Simd, Tuning, VERSION, layout, values::*};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    #[serde(deserialize_with = "whole")]
    pub version: u64,
    #[serde(deserialize_with = "whole")]
    pub dimensions: usize,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub gravity: [f32; N],
    #[serde(default = "time_step", deserialize_with = "not_negative", skip_serializing_if = "is_time_step")]
    pub time_step: f32,
    #[serde(default = "substeps", deserialize_with = "whole", skip_serializing_if = "is_substeps")]
    pub substeps: u32,
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub sleep: bool,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub length_unit: f32,
    #[serde(default, deserialize_with = "some_whole", skip_serializing_if = "Option::is_none")]
    pub particle_substeps: Option<u32>,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub particle_friction: f32,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub particle_damping: f32,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub particle_restitution: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particle_impact_speed: Option<f32>,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub water_viscosity: f32,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub water_tension: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tuning: Tuning,
    #[serde(default, skip_serializing_if = "is_default")]
    pub simd: Simd,
    #[serde(default, deserialize_with = "some_whole", skip_serializing_if = "Option::is_none")]
    pub pair_limit: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attractors: Vec<Attractor>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<Body>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<Joint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub particles: Vec<Particle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attractor {
    pub falloff: Falloff,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub position: [f32; N],
    pub strength: f32,
    pub radius: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub kind: Kind,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub position: [f32; N],
    #[serde(default = "upright", skip_serializing_if = "is_upright")]
    pub rotation: Rotation,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub velocity: [f32; N],
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub angular_velocity: Spin,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub force: [f32; N],
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub torque: Spin,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub linear_damping: f32,
    #[serde(default, skip_serializing_if = "Zero::is_zero")]
    pub angular_damping: f32,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub gravity_scale: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass: Option<f32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation_locked: Lock,
    #[serde(default, skip_serializing_if = "is_default")]
    pub translation_locked: [bool; N],
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub walk: [f32; N],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_slope: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_height: Option<f32>,
    #[serde(default, deserialize_with = "some_numbers", skip_serializing_if = "Option::is_none")]
    pub up: Option<[f32; N]>,
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub can_sleep: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bullet: bool,
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub enabled: bool,
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub user_data: u64,
    #[serde(default, deserialize_with = "exact_capacity", skip_serializing_if = "Vec::is_empty")]
    pub colliders: Vec<Collider>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collider {
    pub shape: Shape,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub offset: [f32; N],
    #[serde(default = "upright", skip_serializing_if = "is_upright")]
    pub rotation: Rotation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<f32>,
    #[serde(default = "friction", deserialize_with = "not_negative", skip_serializing_if = "is_friction")]
    pub friction: f32,
    #[serde(default, deserialize_with = "not_negative", skip_serializing_if = "Zero::is_zero")]
    pub restitution: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub friction_rule: Option<Combine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restitution_rule: Option<Combine>,
    #[serde(default, deserialize_with = "not_negative", skip_serializing_if = "Zero::is_zero")]
    pub rolling_resistance: f32,
    #[serde(default, deserialize_with = "some_numbers", skip_serializing_if = "Option::is_none")]
    pub one_way: Option<[f32; N]>,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub surface_velocity: [f32; N],
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub swept: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stops_at_solids: bool,
    #[serde(default = "layers", deserialize_with = "whole", skip_serializing_if = "is_layers")]
    pub layers: u32,
    #[serde(default = "mask", deserialize_with = "whole", skip_serializing_if = "is_mask")]
    pub mask: u32,
    #[serde(default = "yes", skip_serializing_if = "is_yes")]
    pub enabled: bool,
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub user_data: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Particle {
    pub radius: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub water: bool,
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub position: [f32; N],
    #[serde(default, deserialize_with = "numbers", skip_serializing_if = "Zero::is_zero")]
    pub velocity: [f32; N],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass: Option<f32>,
    #[serde(default = "layers", deserialize_with = "whole", skip_serializing_if = "is_layers")]
    pub layers: u32,
    #[serde(default = "mask", deserialize_with = "whole", skip_serializing_if = "is_mask")]
    pub mask: u32,
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub user_data: u64,
}

impl Description {
    /// Writes the scene as the text of a scene file.
    pub fn to_json(&self) -> String {
        layout::to_json(self)
    }
}

impl Default for Description {
    fn default() -> Self {
        Self {
            version: VERSION,
            dimensions: N,
            gravity: [0.0; N],
            time_step: time_step(),
            substeps: substeps(),
            sleep: true,
            length_unit: 1.0,
            particle_substeps: None,
            particle_friction: 0.0,
            particle_damping: 0.0,
            particle_restitution: 0.0,
            particle_impact_speed: None,
            water_viscosity: 1.0,
            water_tension: 1.0,
            method: None,
            tuning: Tuning::default(),
            simd: Simd::Auto,
            pair_limit: None,
            attractors: Vec::new(),
            bodies: Vec::new(),
            joints: Vec::new(),
            particles: Vec::new(),
        }
    }
}

impl Body {
    /// A body at rest.
    pub fn new(kind: Kind, position: [f32; N], colliders: Vec<Collider>) -> Self {
        Self {
            kind,
            position,
            rotation: upright(),
            velocity: [0.0; N],
            angular_velocity: Spin::default(),
            force: [0.0; N],
            torque: Spin::default(),
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            mass: None,
            rotation_locked: Lock::default(),
            translation_locked: [false; N],
            walk: [0.0; N],
            max_slope: None,
            step_height: None,
            up: None,
            can_sleep: true,
            bullet: false,
            enabled: true,
            user_data: 0,
            colliders,
        }
    }

    /// A body with one trigger.
    pub fn trigger(kind: Kind, position: [f32; N], velocity: [f32; N], shape: Shape) -> Self {
        Self {
            velocity,
            ..Self::new(kind, position, vec![Collider { trigger: true, ..Collider::new(shape) }])
        }
    }
}

impl Collider {
    /// A solid collider with default settings.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: [0.0; N],
            rotation: upright(),
            density: None,
            friction: friction(),
            restitution: 0.0,
            friction_rule: None,
            restitution_rule: None,
            rolling_resistance: 0.0,
            one_way: None,
            surface_velocity: [0.0; N],
            trigger: false,
            swept: false,
            stops_at_solids: false,
            layers: layers(),
            mask: mask(),
            enabled: true,
            user_data: 0,
        }
    }
}

impl Particle {
    /// A particle at rest, with default settings.
    pub fn new(position: [f32; N], radius: f32) -> Self {
        Self {
            radius,
            water: false,
            position,
            velocity: [0.0; N],
            mass: None,
            layers: layers(),
            mask: mask(),
            user_data: 0,
        }
    }
}
