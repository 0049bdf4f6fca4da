//! Rocks, barrels and cones that fall on hills, which are the last body.

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{
    Body, Collider, SceneDef, Shape,
    per_dimension::rigid::{lattice, with_gravity},
    tilt,
};
use crate::{
    Kind,
    sampling::{self, uniform},
};

/// A rock, a barrel or a cone, which reaches about `radius` from its `place`.
pub(super) fn thing(rng: &mut Pcg32, place: Vec3, radius: f32) -> Body {
    let shape = match rng.random_range(0..8) {
        0 => Shape::Cone { half_height: 0.7 * radius, radius: 0.55 * radius },
        1..4 => Shape::Cylinder { half_height: 0.75 * radius, radius: 0.55 * radius },
        _ => Shape::Hull {
            points: (0..24).map(|_| uniform(rng, [0.8, 0.55, 0.65].map(|x| x * radius))).collect(),
        },
    };
    let collider = Collider { rolling_resistance: 0.03, ..Collider::new(shape) };
    Body {
        rotation: tilt(rng.random_range(-3.0..3.0)),
        ..Body::new(Kind::Dynamic, place.into(), vec![collider])
    }
}

/// Things tumble into a hilly hollow, which is a height field.
pub(crate) fn rocks(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let columns = (count as f32 / 4.0).sqrt().ceil() as usize;
    let (places, half_extents) = lattice(count, columns, 1.8);
    let half_cells = 2 * columns.min(100) as i32 + 8;
    let spacing = (half_extents[0] + 4.0) / half_cells as f32;
    let height = |i: i32, j: i32| {
        let [x, z] = [i, j].map(|index| index as f32 * spacing);
        let rim = (i * i + j * j) as f32 / (half_cells * half_cells) as f32;
        0.7 * libm::sinf(0.5 * x) * libm::cosf(0.4 * z) + 3.0 * rim
    };
    let heights =
        (-half_cells..=half_cells).map(|j| (-half_cells..=half_cells).map(|i| height(i, j)).collect());
    let field = Shape::HeightField { heights: heights.collect(), spacing: [spacing; 2], holes: Vec::new() };
    let corner = -spacing * half_cells as f32;
    let ground = Body::new(Kind::Static, [corner, 0.0, corner], vec![Collider::new(field)]);
    let lift = Vec3::Y * (half_extents[1] + 6.0);
    let things = places.into_iter().map(|place| thing(rng, Vec3::from(place) + lift, 0.7));
    with_gravity(things.chain([ground]).collect())
}
