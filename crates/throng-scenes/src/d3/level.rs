//! The scene that a model is opened as.

use glam::Vec3;
use throng::d3::Mesh;

use super::{
    Body, Collider, SceneDef, Shape,
    per_dimension::{
        platformer::person,
        rigid::{lattice, with_gravity},
    },
    rocks::thing,
};
use crate::{Bounds, Kind, sampling};

const DROPPED_COUNT: usize = 100;

/// A few things and a character, of sizes that suit it, fall on a `mesh`, which is the last body.
pub(crate) fn level(mesh: &Mesh) -> SceneDef {
    let rng = &mut sampling::rng(1);
    let bounds =
        mesh.vertices().iter().map(|&at| Bounds::point(at.into())).fold(Bounds::EMPTY, Bounds::union);
    let radius = bounds.size().max_element() / 70.0;
    let (places, _) = lattice(DROPPED_COUNT, 10, 0.09);
    let spread = bounds.size().max(Vec3::splat(30.0 * radius));
    let above = bounds.center().with_y(bounds.max.y + 2.0 * radius);
    let things = places.into_iter().map(|place| thing(rng, above + Vec3::from(place) * spread, radius));
    // A model that is of a level's size is taken to be in metres.
    let scale = if (12.0..400.0).contains(&bounds.size().max_element()) { 1.0 } else { 2.0 * radius };
    let player = person((above + Vec3::Y * 0.2 * spread.y).into(), scale);
    let shape = Shape::Mesh { vertices: mesh.vertices().into(), triangles: mesh.triangles().into() };
    let mut scene = with_gravity(
        things.chain([player, Body::new(Kind::Static, [0.0; 3], vec![Collider::new(shape)])]).collect(),
    );
    scene.description.sleep = true;
    scene
}
