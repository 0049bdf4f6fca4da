//! A slow reference for the separation of two shapes, by a method that the engine does not use. It builds
//! their whole Minkowski difference, and measures the signed distance of a point from it.

use super::*;

/// The convex hull of some points, inflated by a radius.
#[derive(Clone, Debug)]
pub struct Hull {
    points: Vec<DVec3>,
    radius: f64,
}

impl Hull {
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
        let place = |point: [f32; N]| widen(position) + quaternion(rotation) * widen(point);
        Self { points: points.into_iter().map(place).collect(), radius: radius.into() }
    }

    pub fn of(world: &World, collider: ColliderId) -> Self {
        let (position, rotation) = world.collider_pose(collider).unwrap();
        Self::new(world.shape(collider).unwrap(), position, rotation)
    }

    /// The separation as a function of a translation of `other`.
    fn separation_function(&self, other: &Self) -> impl Fn(DVec3) -> f64 {
        let hull = MinkowskiDifference::new(&self.points, &other.points);
        let radius = self.radius + other.radius;
        move |translation: DVec3| hull.distance(translation) - radius
    }

    /// The distance between the shapes, or minus the penetration depth if they overlap.
    pub fn separation(&self, other: &Self) -> f64 {
        self.separation_function(other)(DVec3::ZERO)
    }

    /// The separation of the shapes' projections onto `axis`, which points towards `other`.
    pub fn separation_along(&self, other: &Self, axis: DVec3) -> f64 {
        let support_distance = |hull: &Self, axis: DVec3| {
            hull.points.iter().map(|point| point.dot(axis)).max_by(f64::total_cmp).unwrap() + hull.radius
        };
        -support_distance(self, axis) - support_distance(other, -axis)
    }

    /// Moves `other` by `translation`. Returns the least separation on the way, and the fraction of the
    /// translation at which the shapes first touch, if they do. The separation is a convex function of the
    /// fraction, so ternary search finds its minimum, and bisection its first zero.
    pub fn sweep(&self, other: &Self, translation: DVec3) -> (f64, Option<f64>) {
        let separation_at = self.separation_function(other);
        let separation = |fraction: f64| separation_at(translation * fraction);
        let mut low = 0.0;
        let mut high = 1.0;
        for _ in 0..70 {
            let [a, b] = [low + (high - low) / 3.0, high - (high - low) / 3.0];
            if separation(a) <= separation(b) { high = b } else { low = a }
        }
        let least = separation(high);
        let mut low: f64 = 0.0;
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            if separation(middle) <= 1e-9 { high = middle } else { low = middle }
        }
        (least, (least <= 1e-9).then_some(high))
    }

    /// Checks a hit of `cast_shape`, cast along `translation`: the point must lie on both shapes, and the
    /// normal must be that of a separating plane.
    #[track_caller]
    pub fn check_hit(&self, hit: &Hit, cast_shape: &Self, translation: [f32; N]) {
        if hit.distance > 0.0 {
            assert_within(self.separation(&Self::point(hit.point)), 0.0, 1e-4);
            let moved = widen(translation).normalize() * f64::from(hit.distance);
            assert_within(
                self.separation_along(cast_shape, widen(hit.normal)),
                -moved.dot(widen(hit.normal)),
                1e-4,
            );
            assert_within(cast_shape.separation(&Self::point(narrow(widen(hit.point) - moved))), 0.0, 1e-4);
        }
    }
}
