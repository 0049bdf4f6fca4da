//! The shapes of 3D. Thin cuboids stand in for segments.

use super::*;

pub const KINDS: u8 = 4;

const HALF_THICKNESS: f32 = 1.0 / 512.0;

/// A ball, a cuboid, a capsule or a plate, up to about `size` from its origin.
pub fn shape_of_kind(rng: &mut Pcg32, kind: u8, size: f32) -> Shape {
    let mut length = || -> f32 { size * rng.random_range(0.3..1.0) };
    match kind {
        0 => Shape::Ball { radius: length() },
        1 => Shape::Cuboid { half_extents: [length(), length(), length()] },
        2 => Shape::Capsule {
            a: [-length(), 0.0, 0.1 * length()],
            b: [length(), 0.3 * length(), -0.1 * length()],
            radius: 0.5 * length(),
        },
        _ => Shape::Cuboid { half_extents: [length(), (0.02 * size).clamp(1e-9, 1e9), length()] },
    }
}

/// 3D has no shape that 2D lacks.
pub fn other_points(shape: &Shape) -> Vec<[f32; N]> {
    panic!("{shape:?}")
}

/// A thin square floor, with its top at a height of zero, between two values of x.
pub fn thin_floor(from: f32, to: f32) -> Collider {
    let half = (to - from) / 2.0;
    Collider::cuboid([half, HALF_THICKNESS, half]).offset([from + half, -HALF_THICKNESS, 0.0])
}

/// The thin walls of a cubic pen, with their centres `half` from the origin.
pub fn thin_walls(half: f32) -> [Collider; 2 * N] {
    walls(half - HALF_THICKNESS, HALF_THICKNESS)
}

/// A fulcrum along z, 1 m high.
pub fn fulcrum() -> Collider {
    let half = 0.125_f32.sqrt();
    Collider::cuboid([half, half, 1.0]).rotation(about_z(PI / 4.0)).offset([0.0, 0.5, 0.0])
}
