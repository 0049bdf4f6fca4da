//! The hull of all differences of two sets of points in space, where each is a point, a line's two ends or a
//! box's corners.
//!
//! Such a hull is one corner plus any share of each of at most six edges. Its surface is made of the points
//! where at most two of those shares are neither 0 nor 1, so trying all of those needs no tolerance, however
//! flat the hull is or however nearly parallel its edges are.

use super::*;

pub struct Differences {
    edges: Vec<DVec3>,
    /// Each bit of an index says whether that edge is added.
    corners: Vec<DVec3>,
    /// Every direction that a face may have, and how far the hull reaches along it.
    planes: Vec<(DVec3, f64)>,
}

/// Of points in the order of [`Differences::corners`].
fn edges_of(points: &[DVec3]) -> impl Iterator<Item = DVec3> {
    (0..points.len().ilog2()).map(|bit| points[1 << bit] - points[0])
}

impl Differences {
    pub fn new(own: &[DVec3], other: &[DVec3]) -> Self {
        let edges: Vec<DVec3> = edges_of(own).chain(edges_of(other).map(|edge| -edge)).collect();
        let corners: Vec<DVec3> =
            other.iter().flat_map(|&far| own.iter().map(move |&own| own - far)).collect();
        let reach = |normal: DVec3| -> f64 {
            corners.iter().map(|corner| corner.dot(normal)).max_by(f64::total_cmp).unwrap()
        };
        let normals = edges.iter().flat_map(|a| edges.iter().filter_map(|&b| a.cross(b).try_normalize()));
        let planes: Vec<(DVec3, f64)> = normals.map(|normal| (normal, reach(normal))).collect();
        Self { edges, corners, planes }
    }

    /// Negative inside. It takes a box to have an inside.
    pub fn distance(&self, point: DVec3) -> f64 {
        let heights = self.planes.iter().map(|(normal, reach)| normal.dot(point) - reach);
        match heights.max_by(f64::total_cmp) {
            Some(height) if height < 0.0 && self.edges.len() >= 3 => height,
            _ => self.distance_outside(point),
        }
    }

    fn distance_outside(&self, point: DVec3) -> f64 {
        let mut least: f64 = f64::INFINITY;
        let mut consider = |rest: DVec3| {
            if rest.length_squared() < least {
                least = rest.length_squared();
            }
        };
        for (bits, &corner) in self.corners.iter().enumerate() {
            let offset: DVec3 = point - corner;
            consider(offset);
            let unused = |from: usize| (from..self.edges.len()).filter(move |edge| bits >> edge & 1 == 0);
            for first in unused(0) {
                let a: DVec3 = self.edges[first];
                consider(offset - a * share(offset.dot(a), a.length_squared()));
                for b in unused(first + 1).map(|second| self.edges[second]) {
                    let normal: DVec3 = a.cross(b);
                    let along_b: f64 = share(a.cross(offset).dot(normal), normal.length_squared());
                    let rest: DVec3 = offset - b * along_b;
                    consider(rest - a * share(rest.dot(a), a.length_squared()));
                }
            }
        }
        least.sqrt()
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 }
}

#[test]
fn the_reference_gives_the_gaps_that_are_known() {
    let (cube, ball): (Shape, Shape) =
        (Shape::Cuboid { half_extents: [0.5; 3] }, Shape::Ball { radius: 0.25 });
    let rod: Shape = Shape::Capsule { a: [-1.0, 0.0, 0.0], b: [1.0, 0.0, 0.0], radius: 0.25 };
    let [upright, across, on_edge]: [Rotation; 3] = [about_y(0.0), about_y(TAU / 4.0), about_z(PI / 4.0)];
    let on_other_edge: Rotation = rotation(DQuat::from_rotation_x(TAU / 8.0));
    let gap = |first: (&Shape, Rotation), second: (&Shape, Rotation), position: [f32; 3]| -> f64 {
        Solid::new(first.0, [0.0; 3], first.1).gap(&Solid::new(second.0, position, second.1))
    };
    for (gap, expected) in [
        (gap((&ball, upright), (&ball, upright), [0.0; 3]), -0.5),
        (gap((&rod, upright), (&rod, upright), [5.0, 0.0, 4.0]), 4.5),
        (gap((&rod, upright), (&rod, upright), [0.5, 0.0, 0.0]), -0.5),
        (gap((&rod, upright), (&rod, across), [0.3, 2.0, 0.4]), 1.5),
        (gap((&cube, upright), (&ball, upright), [1.5, 2.5, 2.5]), 2.75),
        (gap((&cube, upright), (&rod, upright), [0.0, 0.1, 0.2]), -0.55),
        (gap((&cube, upright), (&cube, upright), [0.1, 0.7, 0.2]), -0.3),
        (gap((&cube, upright), (&cube, upright), [4.0, 0.5, 5.0]), 5.0),
        (gap((&cube, on_edge), (&cube, on_other_edge), [0.1, 2.0, 0.2]), 2.0 - 2.0_f64.sqrt()),
        (gap((&cube, on_edge), (&cube, on_other_edge), [0.1, 1.375, 0.2]), 1.375 - 2.0_f64.sqrt()),
    ] {
        assert_within(gap, expected, 1e-6);
    }
}

/// The gap between two convex shapes is the widest between their shadows on any line.
#[test]
fn no_direction_shows_a_wider_gap_than_the_reference_and_one_shows_as_wide() {
    let rng: &mut Pcg32 = &mut rng(1);
    for _ in 0..200 {
        let [first, second]: [Solid; 2] = [0; 2]
            .map(|_| Solid::new(&random_shape(rng, 1.0), random_vector(rng, 1.0), random_rotation(rng)));
        let (mut best, mut widest): (DVec3, f64) = (DVec3::X, f64::MIN);
        for attempt in 0..20_000 {
            let stride: f64 = [100.0, 0.1, 0.01, 0.001][attempt % 4];
            let axis: DVec3 = (best + stride * widen(random_vector(rng, 1.0))).normalize();
            let gap: f64 = first.gap_along(&second, axis);
            if gap > widest {
                (best, widest) = (axis, gap);
            }
        }
        assert!((-1e-9..0.02).contains(&(first.gap(&second) - widest)), "{widest} {first:?} {second:?}");
    }
}
