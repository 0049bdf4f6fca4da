//! The Minkowski difference of two shapes in space, each of which is a point, a segment or a box.
//!
//! Every point of the difference is one corner plus a fraction of each of at most six edges. On the surface,
//! at most two of those fractions lie strictly between 0 and 1. Trying all such cases needs no tolerance,
//! however flat the hull is or however nearly parallel its edges are.

use super::*;

pub struct MinkowskiDifference {
    edges: Vec<DVec3>,
    /// Each bit of an index says whether that edge is added.
    corners: Vec<DVec3>,
    /// Every normal that a face may have, with the hull's extent along it.
    planes: Vec<(DVec3, f64)>,
}

/// The edge vectors of a shape whose points are ordered like [`MinkowskiDifference::corners`].
fn edges_of(points: &[DVec3]) -> impl Iterator<Item = DVec3> {
    (0..points.len().ilog2()).map(|bit| points[1 << bit] - points[0])
}

impl MinkowskiDifference {
    pub fn new(own: &[DVec3], other: &[DVec3]) -> Self {
        let edges: Vec<DVec3> = edges_of(own).chain(edges_of(other).map(|edge| -edge)).collect();
        let corners: Vec<DVec3> =
            other.iter().flat_map(|&far| own.iter().map(move |&own| own - far)).collect();
        let extent =
            |normal: DVec3| corners.iter().map(|corner| corner.dot(normal)).max_by(f64::total_cmp).unwrap();
        let normals = edges.iter().flat_map(|a| edges.iter().filter_map(|&b| a.cross(b).try_normalize()));
        let planes: Vec<(DVec3, f64)> = normals.map(|normal| (normal, extent(normal))).collect();
        Self { edges, corners, planes }
    }

    /// The signed distance of `point` from the hull, which is negative inside. The hull has an interior only
    /// if one of the shapes is a box.
    pub fn distance(&self, point: DVec3) -> f64 {
        let heights = self.planes.iter().map(|(normal, extent)| normal.dot(point) - extent);
        match heights.max_by(f64::total_cmp) {
            Some(height) if height < 0.0 && self.edges.len() >= 3 => height,
            _ => self.distance_outside(point),
        }
    }

    fn distance_outside(&self, point: DVec3) -> f64 {
        let mut least = f64::INFINITY;
        let mut consider = |rest: DVec3| {
            if rest.length_squared() < least {
                least = rest.length_squared();
            }
        };
        for (bits, &corner) in self.corners.iter().enumerate() {
            let offset = point - corner;
            consider(offset);
            let unused = |from: usize| (from..self.edges.len()).filter(move |edge| bits >> edge & 1 == 0);
            for first in unused(0) {
                let a = self.edges[first];
                consider(offset - a * clamped_ratio(offset.dot(a), a.length_squared()));
                for b in unused(first + 1).map(|second| self.edges[second]) {
                    let normal = a.cross(b);
                    let along_b = clamped_ratio(a.cross(offset).dot(normal), normal.length_squared());
                    let rest = offset - b * along_b;
                    consider(rest - a * clamped_ratio(rest.dot(a), a.length_squared()));
                }
            }
        }
        least.sqrt()
    }
}

fn clamped_ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 }
}

#[test]
fn the_reference_gives_known_separations() {
    let cube = Shape::Cuboid { half_extents: [0.5; 3] };
    let ball = Shape::Ball { radius: 0.25 };
    let rod = Shape::Capsule { a: [-1.0, 0.0, 0.0], b: [1.0, 0.0, 0.0], radius: 0.25 };
    let [upright, across, on_edge] = [about_y(0.0), about_y(TAU / 4.0), about_z(PI / 4.0)];
    let on_other_edge = rotation(DQuat::from_rotation_x(TAU / 8.0));
    let separation = |first: (&Shape, Rotation), second: (&Shape, Rotation), position: [f32; 3]| {
        Hull::new(first.0, [0.0; 3], first.1).separation(&Hull::new(second.0, position, second.1))
    };
    for (separation, expected) in [
        (separation((&ball, upright), (&ball, upright), [0.0; 3]), -0.5),
        (separation((&rod, upright), (&rod, upright), [5.0, 0.0, 4.0]), 4.5),
        (separation((&rod, upright), (&rod, upright), [0.5, 0.0, 0.0]), -0.5),
        (separation((&rod, upright), (&rod, across), [0.3, 2.0, 0.4]), 1.5),
        (separation((&cube, upright), (&ball, upright), [1.5, 2.5, 2.5]), 2.75),
        (separation((&cube, upright), (&rod, upright), [0.0, 0.1, 0.2]), -0.55),
        (separation((&cube, upright), (&cube, upright), [0.1, 0.7, 0.2]), -0.3),
        (separation((&cube, upright), (&cube, upright), [4.0, 0.5, 5.0]), 5.0),
        (separation((&cube, on_edge), (&cube, on_other_edge), [0.1, 2.0, 0.2]), 2.0 - 2.0_f64.sqrt()),
        (separation((&cube, on_edge), (&cube, on_other_edge), [0.1, 1.375, 0.2]), 1.375 - 2.0_f64.sqrt()),
    ] {
        assert_within(separation, expected, 1e-6);
    }
}

/// The separation of two convex shapes is the largest separation of their projections onto any axis.
#[test]
fn the_reference_separation_is_the_largest_along_any_axis() {
    let rng = &mut rng(1);
    for _ in 0..200 {
        let [first, second] =
            [0; 2].map(|_| Hull::new(&random_shape(rng, 1.0), random_vector(rng, 1.0), random_rotation(rng)));
        let mut best = DVec3::X;
        let mut widest = f64::MIN;
        for attempt in 0..20_000 {
            let stride: f64 = [100.0, 0.1, 0.01, 0.001][attempt % 4];
            let axis = (best + stride * widen(random_vector(rng, 1.0))).normalize();
            let separation = first.separation_along(&second, axis);
            if separation > widest {
                (best, widest) = (axis, separation);
            }
        }
        assert!(
            (-1e-9..0.02).contains(&(first.separation(&second) - widest)),
            "{widest} {first:?} {second:?}"
        );
    }
}
