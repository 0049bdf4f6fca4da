//! The workers of Avian and bevy_rapier. Each engine's file is compiled for both dimensions.

#![allow(clippy::duplicate_mod, reason = "each engine's side is written once")]

use anyhow::{Result, bail};
use race::Scene;

#[path = "."]
mod d2 {
    use avian2d::prelude as avian_api;
    use bevy_rapier2d::prelude as rapier_api;

    pub mod avian;
    pub mod rapier;

    fn avian_ball(radius: f32) -> avian_api::Collider {
        avian_api::Collider::circle(radius)
    }

    fn avian_cuboid([x, y, _]: [f32; 3]) -> avian_api::Collider {
        avian_api::Collider::rectangle(2.0 * x, 2.0 * y)
    }

    fn rapier_cuboid([x, y, _]: [f32; 3]) -> rapier_api::Collider {
        rapier_api::Collider::cuboid(x, y)
    }
}

#[path = "."]
mod d3 {
    use avian3d::prelude as avian_api;
    use bevy_rapier3d::prelude as rapier_api;

    pub mod avian;
    pub mod rapier;

    fn avian_ball(radius: f32) -> avian_api::Collider {
        avian_api::Collider::sphere(radius)
    }

    fn avian_cuboid([x, y, z]: [f32; 3]) -> avian_api::Collider {
        avian_api::Collider::cuboid(2.0 * x, 2.0 * y, 2.0 * z)
    }

    fn rapier_cuboid([x, y, z]: [f32; 3]) -> rapier_api::Collider {
        rapier_api::Collider::cuboid(x, y, z)
    }
}

fn main() -> Result<()> {
    let scene = Scene::read()?;
    race::serve(match (std::env::args().nth(1).as_deref(), scene.is_3d) {
        (Some("Avian"), false) => d2::avian::app(&scene),
        (Some("Avian"), true) => d3::avian::app(&scene),
        (Some("bevy_rapier"), false) => d2::rapier::app(&scene),
        (Some("bevy_rapier"), true) => d3::rapier::app(&scene),
        _ => bail!("the argument must be `Avian` or `bevy_rapier`"),
    })
}
