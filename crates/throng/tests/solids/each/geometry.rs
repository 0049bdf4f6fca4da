//! A slow reference for two shapes, by a method that the engine does not use: the hull of all differences
//! of their vertices, and the signed distance of a point from that.

use super::*;

/// The hull of some points, grown by a radius.
#[derive(Clone, Debug)]
pub struct Solid {
    points: Vec<DVec3>,
    radius: f64,
}

impl Solid {
    pub fn point(point: [f32; N]) -> Self {
        Self { points: vec![widen(point)], radius: 0.0 }
    }

    pub fn new(shape: &Shape, position: [f32; N], rotation: Rotation) -> Self {
        let (points, radius): (Vec<[f32; N]>, f32) = match *shape {
            Shape::Ball { radius } => (vec![[0.0; N]], radius),
            Shape::Cuboid { half_extents } => {
                let corner = |bits: usize| -> [f32; N] {
                    array::from_fn(|axis| half_extents[axis] * [-1.0, 1.0][bits >> axis & 1])
                };
                ((0..1 << N).map(corner).collect(), 0.0)
            }
            Shape::Capsule { a, b, radius } => (vec![a, b], radius),
            ref other => (other_points(other), 0.0),
        };
        let place = |point: [f32; N]| -> DVec3 { widen(position) + quaternion(rotation) * widen(point) };
        Self { points: points.into_iter().map(place).collect(), radius: radius.into() }
    }

    pub fn of(world: &World, collider: ColliderId) -> Self {
        let (position, rotation): ([f32; N], Rotation) = world.collider_pose(collider).unwrap();
        Self::new(world.shape(collider).unwrap(), position, rotation)
    }

    /// The gap after any move of `other`.
    fn gaps(&self, other: &Self) -> impl Fn(DVec3) -> f64 {
        let (hull, radius): (Differences, f64) =
            (Differences::new(&self.points, &other.points), self.radius + other.radius);
        move |way: DVec3| hull.distance(way) - radius
    }

    /// Negative by the depth of an overlap.
    pub fn gap(&self, other: &Self) -> f64 {
        self.gaps(other)(DVec3::ZERO)
    }

    /// The gap between the two's shadows on `axis`, which points to `other`.
    pub fn gap_along(&self, other: &Self, axis: DVec3) -> f64 {
        let far = |solid: &Self, axis: DVec3| {
            solid.points.iter().map(|point| point.dot(axis)).max_by(f64::total_cmp).unwrap() + solid.radius
        };
        -far(self, axis) - far(other, -axis)
    }

    /// The least gap as `other` moves by `way`, and the share of that at which it first touches, if it
    /// does. The gap is convex in the share, so thirds find its least, and halves its first zero.
    pub fn meet(&self, other: &Self, way: DVec3) -> (f64, Option<f64>) {
        let gaps = self.gaps(other);
        let (gap, mut low, mut high) = (|share: f64| gaps(way * share), 0.0, 1.0);
        for _ in 0..70 {
            let [a, b]: [f64; 2] = [low + (high - low) / 3.0, high - (high - low) / 3.0];
            if gap(a) <= gap(b) { high = b } else { low = a }
        }
        let (least, mut low): (f64, f64) = (gap(high), 0.0);
        for _ in 0..50 {
            let middle: f64 = (low + high) / 2.0;
            if gap(middle) <= 1e-9 { high = middle } else { low = middle }
        }
        (least, (least <= 1e-9).then_some(high))
    }

    /// A hit of `mover`, cast along `way`, is on this, and its normal is that of the plane between them.
    #[track_caller]
    pub fn check_hit(&self, hit: &Hit, mover: &Self, way: [f32; N]) {
        if hit.distance > 0.0 {
            assert_within(self.gap(&Self::point(hit.point)), 0.0, 1e-4);
            let moved: DVec3 = widen(way).normalize() * f64::from(hit.distance);
            assert_within(self.gap_along(mover, widen(hit.normal)), -moved.dot(widen(hit.normal)), 1e-4);
            assert_within(mover.gap(&Self::point(narrow(widen(hit.point) - moved))), 0.0, 1e-4);
        }
    }
}
