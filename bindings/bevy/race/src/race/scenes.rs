//! The rows of the race. All but the last are the shootout's scenes.

use bevy::math::Quat;
use race::{Body, Part, Scene, Shape};
use throng_scenes::{AnyScene, BuiltIn, Kind, Script, d2, d3};

pub struct Row {
    pub name: &'static str,
    pub count: usize,
    /// The frames before those that are measured.
    pub warm_up: usize,
    /// The frames of each turn.
    pub frames: usize,
}

pub const AT_REST: &str = "at-rest";

pub const ROWS: [Row; 9] = [
    Row { name: "collisions", count: 10_000, warm_up: 1, frames: 20 },
    Row { name: "collisions-3d", count: 10_000, warm_up: 1, frames: 20 },
    Row { name: "triggers", count: 40_000, warm_up: 5, frames: 5 },
    Row { name: "triggers-3d", count: 40_000, warm_up: 5, frames: 5 },
    Row { name: "heap", count: 7000, warm_up: 1, frames: 20 },
    Row { name: "heap-mixed", count: 7000, warm_up: 1, frames: 20 },
    Row { name: "heap-3d", count: 800, warm_up: 1, frames: 20 },
    Row { name: "heap-3d", count: 8000, warm_up: 1, frames: 20 },
    Row { name: AT_REST, count: 40_000, warm_up: 200, frames: 10 },
];

/// The scenes of both dimensions have the same fields, in types of their own.
macro_rules! convert {
    ($scene:expr, $dimension:ident, $rotation:expr) => {{
        let part = |collider: &$dimension::Collider| Part {
            shape: match collider.shape {
                $dimension::Shape::Ball { radius } => Shape::Ball { radius },
                $dimension::Shape::Cuboid { half_extents } => {
                    Shape::Cuboid { half_extents: deep(&half_extents) }
                }
                _ => unreachable!("these scenes have only balls and boxes"),
            },
            offset: deep(&collider.offset),
            friction: collider.friction,
            restitution: collider.restitution,
            is_sensor: collider.trigger,
        };
        let body = |body: &$dimension::Body| Body {
            is_static: body.kind == Kind::Static,
            position: deep(&body.position),
            rotation: $rotation(body.rotation).to_array(),
            velocity: deep(&body.velocity),
            parts: body.colliders.iter().map(part).collect(),
        };
        Scene {
            is_3d: $scene.description.gravity.len() == 3,
            gravity: deep(&$scene.description.gravity),
            sleep: $scene.description.sleep,
            reads_events: $scene.script != Script::None,
            pen: if let Script::Reflect { half_extents } = $scene.script {
                Some(deep(&half_extents))
            } else {
                None
            },
            bodies: $scene.description.bodies.iter().map(body).collect(),
        }
    }};
}

impl Row {
    pub fn scene(&self) -> Scene {
        match BuiltIn::named(self.name).map(|built_in| built_in.make(self.count, 1)) {
            Some(AnyScene::D2(scene)) => convert!(scene, d2, Quat::from_rotation_z),
            Some(AnyScene::D3(scene)) => convert!(scene, d3, Quat::from_array),
            None => at_rest(self.count),
        }
    }
}

/// Static boxes, each with a box that falls asleep on it.
fn at_rest(count: usize) -> Scene {
    let shape = Shape::Cuboid { half_extents: [0.5; 3] };
    let body = |index: usize| Body {
        is_static: index.is_multiple_of(2),
        position: [(index / 200 * 2) as f32, (index % 200 / 2 * 3 + index % 2) as f32, 0.0],
        rotation: Quat::IDENTITY.to_array(),
        velocity: [0.0; 3],
        parts: vec![Part { shape, offset: [0.0; 3], friction: 0.6, restitution: 0.0, is_sensor: false }],
    };
    let bodies = (0..count).map(body).collect();
    Scene { is_3d: false, gravity: [0.0, -10.0, 0.0], sleep: true, reads_events: false, pen: None, bodies }
}

fn deep(vector: &[f32]) -> [f32; 3] {
    std::array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0))
}
