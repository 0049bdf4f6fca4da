//! 2D colliders as figures.

use super::{each::Model, engine::Shape};
use crate::{Figure, Fill, Outline, figure::stadium, scatter::turned};

pub(super) fn figures(models: &[Model<'_>]) -> Vec<Figure> {
    let figure = |model: &Model<'_>| Figure {
        outline: outline(model),
        depth: 0.0,
        mood: model.mood,
        fill: Fill::Tinted,
    };
    models.iter().map(figure).collect()
}

fn outline(&Model { shape, position, rotation, .. }: &Model<'_>) -> Outline {
    let corners: Vec<[f32; 2]> = match *shape {
        Shape::Ball { radius } => return Outline::Circle(position, radius),
        Shape::Cuboid { half_extents: [x, y] } => vec![[-x, -y], [x, -y], [x, y], [-x, y]],
        Shape::Polygon(ref polygon) => polygon.vertices().to_vec(),
        Shape::Segment { a, b } => vec![a, b],
        Shape::Capsule { a, b, radius } => stadium(a, b, radius),
        _ => unreachable!("a scene holds no other shape"),
    };
    let placed = corners
        .into_iter()
        .map(|corner| turned(corner, rotation))
        .map(|[x, y]| [position[0] + x, position[1] + y]);
    Outline::Polygon(placed.collect())
}
