//! The shapes of 2D.

use std::f32::consts::TAU;

use throng::d2::Polygon;

use super::*;

pub const KINDS: u8 = 6;

/// A random shape of the given kind, which extends up to about `size` from its origin.
pub fn shape_of_kind(rng: &mut Pcg32, kind: u8, size: f32) -> Shape {
    let mut length = || -> f32 { size * rng.random_range(0.3..1.0) };
    match kind {
        0 => Shape::Ball { radius: length() },
        1 => Shape::Cuboid { half_extents: [length(), length()] },
        2 => Shape::Capsule { a: [-length(), 0.0], b: [length(), 0.3 * length()], radius: 0.5 * length() },
        3 => Shape::Segment { a: [-length(), 0.2 * length()], b: [length(), 0.0] },
        _ => {
            let count: u32 = if kind == 4 { rng.random_range(3..5) } else { rng.random_range(5..13) };
            let radius = size;
            let vertex = |corner: u32| -> [f32; 2] {
                let (sin, cos) =
                    libm::sincosf((corner as f32 + rng.random_range(0.0..0.5)) / count as f32 * TAU);
                [radius * (0.8 * cos + 0.1), radius * 0.6 * sin]
            };
            Shape::Polygon(Polygon::new((0..count).map(vertex)).unwrap())
        }
    }
}

/// The vertices of a shape that exists only in 2D.
pub fn other_points(shape: &Shape) -> Vec<[f32; N]> {
    match *shape {
        Shape::Polygon(ref polygon) => polygon.vertices().to_vec(),
        Shape::Segment { a, b } => vec![a, b],
        ref other => panic!("{other:?}"),
    }
}

/// A floor of no thickness at y = 0, between two values of x.
pub fn thin_floor(from: f32, to: f32) -> Collider {
    Collider::segment([from, 0.0], [to, 0.0])
}

/// The walls of a square pen, with no thickness.
pub fn thin_walls(half: f32) -> [Collider; 2 * N] {
    let corners: [[f32; 2]; 4] = [[-half, -half], [half, -half], [half, half], [-half, half]];
    array::from_fn(|side| Collider::segment(corners[side], corners[(side + 1) % 4]))
}

/// A fulcrum, 1 m high.
pub fn fulcrum() -> Collider {
    Collider::polygon(Polygon::new([[-0.3, 0.0], [0.3, 0.0], [0.0, 1.0]]).unwrap())
}
