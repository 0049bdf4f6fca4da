//! A slow reference for two shapes, by a method that the engine does not use: the hull of all differences
//! of their vertices, and the signed distance of a point from that.

use glam::DVec2;

use super::*;

pub fn widen([x, y]: [f32; 2]) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

/// The hull of some points, grown by a radius.
#[derive(Clone, Debug)]
pub struct Solid {
    points: Vec<DVec2>,
    radius: f64,
}

impl Solid {
    pub fn point(point: [f32; 2]) -> Self {
        Self { points: vec![widen(point)], radius: 0.0 }
    }

    pub fn new(shape: &Shape, position: [f32; 2], angle: f32) -> Self {
        let (points, radius): (Vec<[f32; 2]>, f32) = match *shape {
            Shape::Ball { radius } => (vec![[0.0; 2]], radius),
            Shape::Cuboid { half_extents: [x, y] } => (vec![[x, y], [-x, y], [x, -y], [-x, -y]], 0.0),
            Shape::Polygon(ref polygon) => (polygon.vertices().to_vec(), 0.0),
            Shape::Capsule { a, b, radius } => (vec![a, b], radius),
            Shape::Segment { a, b } => (vec![a, b], 0.0),
            ref other => panic!("{other:?}"),
        };
        let place = |point: [f32; 2]| widen(position) + DVec2::from_angle(angle.into()).rotate(widen(point));
        Self { points: points.into_iter().map(place).collect(), radius: radius.into() }
    }

    pub fn of(world: &World, collider: ColliderId) -> Self {
        let (position, angle) = world.collider_pose(collider).unwrap();
        Self::new(world.shape(collider).unwrap(), position, angle)
    }

    /// The moves of `other` after which it overlaps this.
    pub fn obstacle_to(&self, other: &Self) -> Self {
        let mut points: Vec<DVec2> =
            self.points.iter().flat_map(|&own| other.points.iter().map(move |&far| own - far)).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let half = |points: &mut dyn Iterator<Item = &DVec2>| -> Vec<DVec2> {
            let mut chain: Vec<DVec2> = Vec::new();
            for &point in points {
                while chain.last_chunk().is_some_and(|&[a, b]| (b - a).perp_dot(point - a) <= 0.0) {
                    chain.pop();
                }
                chain.push(point);
            }
            chain.truncate(chain.len().max(2) - 1);
            chain
        };
        Self {
            points: [half(&mut points.iter()), half(&mut points.iter().rev())].concat(),
            radius: self.radius + other.radius,
        }
    }

    /// Of a point from an obstacle: negative inside.
    pub fn distance(&self, point: DVec2) -> f64 {
        let edges = self.points.iter().zip(self.points.iter().cycle().skip(1));
        let from_edge = |(&a, &b): (&DVec2, &DVec2)| -> f64 {
            let share: f64 = if a == b {
                0.0
            } else {
                ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0)
            };
            point.distance(a + (b - a) * share)
        };
        let nearest: f64 = edges.clone().map(from_edge).min_by(f64::total_cmp).unwrap();
        let is_inside: bool = edges.clone().all(|(&a, &b)| (b - a).perp_dot(point - a) > 0.0);
        (if is_inside { -nearest } else { nearest }) - self.radius
    }

    /// Negative by the depth of an overlap.
    pub fn gap(&self, other: &Self) -> f64 {
        self.obstacle_to(other).distance(DVec2::ZERO)
    }

    /// The gap between the two's shadows on `axis`, which points to `other`.
    pub fn gap_along(&self, other: &Self, axis: DVec2) -> f64 {
        let far = |solid: &Self, axis: DVec2| {
            solid.points.iter().map(|point| point.dot(axis)).max_by(f64::total_cmp).unwrap() + solid.radius
        };
        -far(self, axis) - far(other, -axis)
    }

    /// The least gap as `other` moves by `way`, and the share of that at which it first touches, if it
    /// does. The gap is convex in the share, so thirds find its least, and halves its first zero.
    pub fn meet(&self, other: &Self, way: DVec2) -> (f64, Option<f64>) {
        let obstacle: Self = self.obstacle_to(other);
        let (gap, mut low, mut high) = (|share: f64| obstacle.distance(way * share), 0.0, 1.0);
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
}
