//! The distance between convex shapes by a method that the engine does not use, in `f64`.

use glam::DVec3;

/// The hull of some points, grown by a radius. 2D shapes lie in the plane z = 0.
#[derive(Clone, Debug)]
pub struct Solid {
    pub points: Vec<DVec3>,
    pub radius: f64,
}

impl Solid {
    fn furthest(&self, direction: DVec3) -> DVec3 {
        *self.points.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
    }

    /// Whether the two overlap, or `None` if they are too near to touching to tell.
    ///
    /// Gilbert's algorithm walks towards the origin within the difference of the hulls. Its point bounds
    /// their distance from above, and its support plane from below.
    pub fn overlaps(&self, other: &Self) -> Option<bool> {
        const MARGIN: f64 = 1e-4;
        let reach: f64 = self.radius + other.radius;
        let mut nearest: DVec3 = self.points[0] - other.points[0];
        for _ in 0..5000 {
            if nearest.length() < reach - MARGIN || nearest.length() < 1e-12 {
                return Some(true);
            }
            let support: DVec3 = self.furthest(-nearest) - other.furthest(nearest);
            if support.dot(nearest.normalize()) > reach + MARGIN {
                return Some(false);
            }
            let way: DVec3 = support - nearest;
            if way.length_squared() == 0.0 {
                break;
            }
            nearest += way * (-nearest.dot(way) / way.length_squared()).clamp(0.0, 1.0);
        }
        None
    }
}
