//! A reference overlap test for convex shapes, in `f64`, by a method that the engine does not use.

use glam::DVec3;

/// The convex hull of some points, inflated by a radius. 2D shapes lie in the plane z = 0.
#[derive(Clone, Debug)]
pub struct Hull {
    pub points: Vec<DVec3>,
    pub radius: f64,
}

impl Hull {
    fn furthest(&self, direction: DVec3) -> DVec3 {
        *self.points.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
    }

    /// Whether the two overlap, or `None` if they are too near to touching to tell.
    ///
    /// Gilbert's algorithm moves a point towards the origin within the Minkowski difference of the hulls. The
    /// point gives an upper bound on the distance, and its support plane a lower bound.
    pub fn overlaps(&self, other: &Self) -> Option<bool> {
        const MARGIN: f64 = 1e-4;
        let radius_sum = self.radius + other.radius;
        let mut nearest = self.points[0] - other.points[0];
        for _ in 0..5000 {
            if nearest.length() < radius_sum - MARGIN || nearest.length() < 1e-12 {
                return Some(true);
            }
            let support = self.furthest(-nearest) - other.furthest(nearest);
            if support.dot(nearest.normalize()) > radius_sum + MARGIN {
                return Some(false);
            }
            let edge = support - nearest;
            if edge.length_squared() == 0.0 {
                break;
            }
            nearest += edge * (-nearest.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        }
        None
    }
}
