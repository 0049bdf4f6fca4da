//! The Minkowski difference of two convex sets of points in the plane.

use glam::{DVec2, DVec3};

/// The vertices of the convex hull, anticlockwise.
pub struct MinkowskiDifference(Vec<DVec2>);

impl MinkowskiDifference {
    pub fn new(own: &[DVec3], other: &[DVec3]) -> Self {
        let mut points: Vec<DVec2> =
            own.iter().flat_map(|&own| other.iter().map(move |&far| (own - far).truncate())).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let half_hull = |points: &mut dyn Iterator<Item = &DVec2>| -> Vec<DVec2> {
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
        Self([half_hull(&mut points.iter()), half_hull(&mut points.iter().rev())].concat())
    }

    /// The signed distance of `point` from the hull, which is negative inside.
    pub fn distance(&self, point: DVec3) -> f64 {
        let point = point.truncate();
        let edges = self.0.iter().zip(self.0.iter().cycle().skip(1));
        let from_edge = |(&a, &b): (&DVec2, &DVec2)| {
            let fraction: f64 = if a == b {
                0.0
            } else {
                ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0)
            };
            point.distance(a + (b - a) * fraction)
        };
        let nearest = edges.clone().map(from_edge).min_by(f64::total_cmp).unwrap();
        let is_inside = edges.clone().all(|(&a, &b)| (b - a).perp_dot(point - a) > 0.0);
        if is_inside { -nearest } else { nearest }
    }
}
