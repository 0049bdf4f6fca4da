//! The triangles of the convex hull of some points, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
//!
//! Whether a point is above a triangle is decided exactly, by Shewchuk's predicate, so no set of points can
//! break the hull. The result is the same on every platform, which a world's bits rely on.

use super::hull::Point;
use crate::{
    geometry::facet_normal,
    math::{
        cross, dot,
        vector64::{between, length, normalize},
    },
};

struct Triangle {
    /// Anticlockwise from outside.
    corners: [u32; 3],
    normal: Point,
    /// The points that are above it by more than the tolerance, and the height of the last, which is the
    /// highest.
    outside: Vec<u32>,
    height: f64,
}

/// Adds the highest point to the hull, until none is above the `tolerance` or there are `max_vertices`.
/// Returns `None` if the points are within the tolerance of a plane.
pub(super) fn triangles(points: &[Point], tolerance: f64, max_vertices: usize) -> Option<Vec<[u32; 3]>> {
    let [a, b, c, d] = first_tetrahedron(points, tolerance)?;
    let mut hull = Vec::new();
    add_triangles(
        &mut hull,
        [[a, b, c], [a, d, b], [b, d, c], [c, d, a]],
        0..points.len() as u32,
        points,
        tolerance,
    );
    for _ in 4..max_vertices {
        let highest = hull.iter().max_by(|a, b| a.height.total_cmp(&b.height));
        let Some(&apex) = highest.and_then(|triangle| triangle.outside.last()) else { break };
        let is_seen = |triangle: &mut Triangle| is_above(triangle.corners, apex, points);
        let seen: Vec<Triangle> = hull.extract_if(.., is_seen).collect();
        let mut edges: Vec<[u32; 2]> =
            seen.iter().flat_map(|&Triangle { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]).collect();
        edges.sort_unstable();
        let horizon = edges.iter().filter(|&&[from, to]| edges.binary_search(&[to, from]).is_err());
        let orphans = seen.into_iter().flat_map(|triangle| triangle.outside).filter(|&point| point != apex);
        add_triangles(&mut hull, horizon.map(|&[from, to]| [from, to, apex]), orphans, points, tolerance);
    }
    Some(hull.into_iter().map(|triangle| triangle.corners).collect())
}

/// Adds triangles to the `hull`, and gives each of the `orphans` to the one that it is highest above.
fn add_triangles(
    hull: &mut Vec<Triangle>,
    added: impl IntoIterator<Item = [u32; 3]>,
    orphans: impl Iterator<Item = u32>,
    points: &[Point],
    tolerance: f64,
) {
    let first = hull.len();
    hull.extend(added.into_iter().map(|corners| {
        let normal =
            normalize(facet_normal(&corners.map(|corner| points[corner as usize]))).unwrap_or([0.0; 3]);
        Triangle { corners, normal, outside: Vec::new(), height: 0.0 }
    }));
    for orphan in orphans {
        let heights = hull[first..].iter_mut().map(|triangle| {
            (
                dot(between(points[triangle.corners[0] as usize], points[orphan as usize]), triangle.normal),
                triangle,
            )
        });
        if let Some((height, triangle)) =
            heights.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > tolerance)
        {
            triangle.outside.push(orphan);
            if height > triangle.height {
                triangle.height = height;
            } else {
                let len = triangle.outside.len();
                triangle.outside.swap(len - 2, len - 1);
            }
        }
    }
}

fn is_above(corners: [u32; 3], point: u32, points: &[Point]) -> bool {
    let [a, b, c, d] = [corners[0], corners[1], corners[2], point].map(|index| {
        let [x, y, z] = points[index as usize];
        robust::Coord3D { x, y, z }
    });
    robust::orient3d(a, b, c, d) < 0.0
}

/// Four points that are far apart, with the last below the first three.
fn first_tetrahedron(points: &[Point], tolerance: f64) -> Option<[u32; 4]> {
    let farthest = |distance: &dyn Fn(Point) -> f64| {
        let distances = (0..).zip(points).map(|(index, &point)| (index, distance(point)));
        let (index, distance) = distances.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (distance > tolerance).then_some(index)
    };
    let at = |index: u32| points[index as usize];
    let a = farthest(&|point| length(between(points[0], point)))?;
    let b = farthest(&|point| length(between(at(a), point)))?;
    let line = normalize(between(at(a), at(b)))?;
    let c = farthest(&|point| length(cross(line, between(at(a), point))))?;
    let normal = normalize(cross(line, between(at(a), at(c))))?;
    let d = farthest(&|point| dot(normal, between(at(a), point)).abs())?;
    Some(if is_above([a, b, c], d, points) { [a, c, b, d] } else { [a, b, c, d] })
}
